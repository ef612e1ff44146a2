"""Which edits change a fingerprint, and which do not."""

import json
import random
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import need_program

from jevdo.commands.workspace import Workspace
from jevdo.library.action import build_action
from jevdo.library.as_written import as_written
from jevdo.library.discovery import discover
from jevdo.library.recording import Recording
from jevdo.library.review import recorded_status
from jevdo.shell.parse import commands
from jevdo.tasks.versions import without_versions


def implementation(repo, run, files=None, name="a", **keys):
    for path, text in (files or {}).items():
        repo.write(path, text.encode())
    action = build_action(name, f"{name}.yaml", {"description": "Run", "run": run, **keys})
    return discover([action], Recording(repo.snapshot()), []).summary(action)


def reviewed(repo, run, files=None, **keys):
    return set(implementation(repo, run, files, **keys).parts) - {"(definition)"}


MAKEFILE = """\
VERSION = 1.0
COMMIT := $(shell git rev-parse HEAD)
LDFLAGS := -X v=$(VERSION) -X c=$(COMMIT)
LEVEL = quiet
FLAGS = --$(LEVEL)
ARGS_Linux = native
RUFF_VERSION ?= 0.6.1
export MODE = strict
LATE = passed
export LATE
CLEAN = $(shell echo tidy)
NOW := $(CLEAN)
SHELL = bash
define UNUSED
spare
endef
.PHONY: test
test:
\tpytest $(FLAGS) $(ARGS_$(OS))
\tuvx ruff@$(RUFF_VERSION) check && pip install mypy==1.1
dist:
\tgo build -ldflags '$(LDFLAGS)'
"""
JUSTFILE = """\
set shell := ['bash', '-c']
mod docs
version := "1.0"
level := "quiet"
flags := "--" + level
export MODE := "strict"
now := `date`
test:
  pytest {{flags}}
"""
TASKFILE = """\
version: '3'
env: {MODE: strict}
includes: {docs: {taskfile: docs.yml, dir: site}}
vars: {NAME: shop, LEVEL: quiet, FLAGS: '--{{.LEVEL}}', NOW: {sh: date}, LINT_VERSION: v1.2.3}
tasks:
  test: 'pytest {{.FLAGS}} {{.LINT_VERSION}}'
"""
NOXFILE = """\
'''Sessions.'''
import shutil
import nox
nox.options.error_on_missing_interpreters = True
PYTHONS = ["3.11", "3.12"]
DOCS = "site"
LEVEL = "quiet"
FLAGS = [LEVEL, "plugin>=1.5"]
@nox.session(python=PYTHONS)
def test(s):
    s.run("pytest", *FLAGS)
"""
MISE = '[env]\nMODE = "strict"\n[vars]\nname = "shop"\nlevel = "quiet"\n[tasks]\ntest = "pytest {{vars.level}}"\n'
TOX = "[tox]\nisolated_build = yes\nlevel = quiet\n[testenv]\nbasepython = python3.11\ncommands = pytest {level}\n"
PACKAGE = json.dumps(
    {"config": {"port": "80", "commitizen": {"path": "cz"}}, "scripts": {"test": "npx -y jest@29.1.0 --ci"}}
)
SCRIPT = """\
SHFMT=v3.1.0 NODE=20 LIMIT=0.5 HOST=10.0.0.1
pip install -q 'ruff>=0.6' \\
  black==24.1.0; ./check --min=0.8
docker run --rm -p 127.0.0.1:80:80 lint:1.2.3-alpine
"""

# A command, its file, edits that are no change, and edits that are.
EDITS = [
    (
        "make test",
        "Makefile",
        MAKEFILE,
        [("1.0", "1.1"), ("-X v", "-s -X v"), ("0.6.1", "0.7.0"), ("==1.1", "==1.2"), ("spare", "other")],
        [("quiet", "co"), ("native", "x"), ("strict", "x"), ("passed", "x"), ("tidy", "x"), ("HEAD", "x")],
    ),
    (
        "make test",
        "Makefile",
        MAKEFILE,
        [("LEVEL = quiet", "NEW = 1\nLEVEL = quiet")],
        [("bash", "true"), ("0.6.1", "0.6.1 --help"), ("mypy", "other"), ("export LATE", "export LATE\nexport")],
    ),
    ("make dist", "Makefile", MAKEFILE, [("quiet", "co")], [("1.0", "1.1")]),
    ("MODE=a make t", "Makefile", "MODE = b\nX = 1\nt:\n\tenv\n", [("1", "2")], [("= b", "= c")]),
    (
        "make t",
        "Makefile",
        "F = $(shell ls)\nifeq ($(shell uname),a)\nX = 1\nendif\nt:\n\ttrue\nu: $(F) v\n",
        [("1", "2")],
        [("uname", "./x"), ("ls", "./x")],
    ),
    ("make t", "Makefile", ".PRECIOUS: a\n%: V = 1\nt:\n\techo $(V)\n", [(": a", ": b")], [("1", "2")]),
    ("make a.o", "Makefile", "CC = cc\n", [], [("cc", "false")]),
    ("make", "Makefile", "CC = cc\nX = 1\na: a.o\n\tld a.o\n", [("1", "2")], [("cc", "false")]),
    (
        "just test",
        "justfile",
        JUSTFILE,
        [("1.0", "1.1"), ("mod docs", "mod site")],
        [("quiet", "co"), ("strict", "x"), ("date", "false"), ("bash", "true"), ("mod docs", "set export")],
    ),
    (
        "task test",
        "Taskfile.yml",
        TASKFILE,
        [("shop", "mall"), ("site", "www"), ("1.2.3", "1.3.0")],
        [("quiet", "co"), ("strict", "x"), ("date", "'false'")],
    ),
    (
        "nox -s test",
        "noxfile.py",
        NOXFILE,
        [("site", "www"), ("1.5", "1.6"), ('"3.12"', '"3.12", "3.13"'), ("shutil", "os"), ("Sessions", "Tasks")],
        [("quiet", "co"), ("True", "False"), ('"site"', 'exit("site")'), ("shutil", "plugin")],
    ),
    (
        "nox -s test",
        "noxfile.py",
        'import sys\n@nox.session(python=[\n    *ALL,\n    "pypy3.9",\n])\ndef test(s):\n    s.run(sys.platform)\n',
        [("import sys", "import platform, sqlite3, sys"), ('"pypy3.9",', '"pypy-3.11", "3.14t"')],
        [("import sys", "import os as sys"), ("pypy3.9", "./pypy")],
    ),
    ("mise run test", "mise.toml", MISE, [("shop", "mall")], [("quiet", "co"), ("strict", "x")]),
    ("tox -e py", "tox.ini", TOX, [("yes", "no"), ("3.11", "3.12")], [("quiet", "co"), ("python3.11", "./python")]),
    (
        "mise run test",
        "mise.toml",
        f'{MISE}[settings]\njobs = 4\nunix_default_inline_shell_args = "bash -c"\n',
        [("jobs = 4", "lockfile = true\npython.compile = false")],
        [("bash", "true"), ("jobs = 4", 'task_skip = ["test"]')],
    ),
    ("tox -e py", "tox.ini", TOX, [("python3.11", "py312, pypy3"), ("basepython = python3.11", "")], []),
    (
        "turbo run test",
        "turbo.json",
        '{"tasks": {"test": {"outputs": ["a/**"], "env": ["MODE"]}}}',
        [("a/**", "b/**"), ('"outputs"', '"inputs"')],
        [("MODE", "OTHER"), ('"outputs"', '"dependsOn"')],
    ),
    (
        "make lint",
        "Makefile",
        "LINT = bin/lint-v1.55.2\nlint: $(LINT) fmt_0.4.1\n\t$< run\n$(LINT):\n\tcp a $@\nfmt_0.4.1:\n\ttrue\n",
        [("1.55.2", "1.56.0"), ("0.4.1", "0.5.0")],
        [("cp a", "cp b"), ("true", "false")],
    ),
    ("npm test", "package.json", PACKAGE, [("cz", "other"), ("29.1.0", "30.0.0")], [("80", "81"), ("jest@", "x@")]),
    (
        "sh lint.sh",
        "lint.sh",
        SCRIPT,
        [("3.1.0", "3.2.0"), ("0.6", "0.7"), ("24.1.0", "25.1.0"), ("1.2.3", "1.3.0"), ("=20", "=22")],
        [("0.5", "0.4"), ("10.0", "10.1"), ("0.8", "0.1"), ("127.0.0.1", "0.0.0.0"), ("black", "other")],
    ),
]


@pytest.mark.parametrize(("run", "file", "text", "same", "changed"), EDITS, ids=[row[0] for row in EDITS])
def test_only_the_settings_in_use_count_and_versions_do_not(repo, run, file, text, same, changed):
    approved = implementation(repo, run, {file: text})
    for old, new in same + changed:
        assert old in text
        edited = implementation(repo, run, {file: text.replace(old, new)})
        assert (edited.fingerprint == approved.fingerprint) == ((old, new) in same), new
        assert edited.exact_digest != approved.exact_digest, new


@pytest.mark.parametrize("seed", range(6))
def test_a_fingerprint_changes_whenever_make_would_run_something_else(repo, seed):
    need_program("make")
    dice = random.Random(seed)
    forms = ["$(V{})", "${{V{}}}", "$(call V{})", "$(V{}:x=y)", "$(if $(V0),$(V{}))", "$($(strip V{}))"]

    def reference(below):
        return dice.choice(forms).format(dice.randrange(below))

    lines = ["V0 = value0"]
    for number in range(1, 6):
        export = dice.choice(["", "", "", "export "])
        lines.append(f"{export}V{number} {dice.choice(['=', ':=', '?=', '+='])} value{number} {reference(number)}")
    text = "\n".join([*lines, "UNUSED = value6", "test:", f"\t@echo {reference(6)}; env | grep ^V | sort", ""])

    def outcome(makefile):
        fingerprint = implementation(repo, "make test", {"Makefile": makefile}).fingerprint
        return fingerprint, subprocess.run(["make", "test"], cwd=repo.path, capture_output=True, check=True).stdout

    fingerprint, output = outcome(text)
    for number in range(7):
        new_fingerprint, new_output = outcome(text.replace(f"value{number}", "other"))
        assert new_output == output or new_fingerprint != fingerprint, text
    assert new_fingerprint == fingerprint or "$($(" in text


VERSIONS = st.from_regex(r"[0-9]{1,3}\.[0-9]{1,3}\.[0-9]{1,3}(rc[0-9]|-beta\.[0-9])?", fullmatch=True)
PINS = st.sampled_from(
    ["pip install a=={}", "npx a@{} b", "go install x.org/a@v{}", "cargo install a --version {}", "A_VERSION={}"]
)


@given(PINS, VERSIONS, VERSIONS, st.from_regex(r"(;| &&|\n) [a-z]{1,8} [0-9]\.[0-9]", fullmatch=True))
def test_a_version_is_taken_out_and_what_follows_it_stays(pin, one, other, rest):
    def masked(text):
        return without_versions("a.sh", text.encode(), certain_only=False).decode()

    assert masked(pin.format(one) + rest) == masked(pin.format(other)) + rest


def test_the_module_behind_an_irreversible_actions_own_command_counts(repo):
    files = {"pyproject.toml": '[project.scripts]\nship = "shop.deploy:main"\n', "src/shop/deploy.py": ""}
    assert reviewed(repo, "uv run ship", files, effect="irreversible") == {"src/shop/deploy.py"}
    assert reviewed(repo, "uv run ship", effect="check") == set()


def test_the_version_that_an_irreversible_action_ships_counts(repo):
    script = "pip install twine==5.0\nWEB_VERSION=1.2.3\nnpm unpublish shop@2.0.0\n"

    def fingerprint(text):
        return implementation(repo, "sh a.sh", {"a.sh": text}, effect="irreversible").fingerprint

    approved = fingerprint(script)
    assert fingerprint(script.replace("5.0", "6.0")) == approved
    assert approved not in (fingerprint(script.replace("1.2.3", "1.2.4")), fingerprint(script.replace("2.0", "2.1")))


def test_the_application_behind_start_is_not_reviewed(repo):
    scripts = {"start": "node scripts/env.js && node server.js", "e2e": "npm start", "seed": "node server.js"}
    files = {"package.json": json.dumps({"scripts": scripts}), "scripts/env.js": "", "routes.js": ""}
    files["server.js"] = "require('./scripts/log')"
    files["scripts/log.js"] = ""
    assert reviewed(repo, "npm start", files) == {"package.json#start", "scripts/env.js"}
    assert "server.js" in implementation(repo, "npm start").files
    assert "server.js" not in reviewed(repo, "npm run e2e")
    assert reviewed(repo, "node server.js", service="true") == set()
    assert reviewed(repo, "nodemon server.js") == reviewed(repo, "pm2 x server.js", name="start") == set()
    assert reviewed(repo, "node routes.js", name="start") == set()
    assert reviewed(repo, "node routes.js && next start", name="start") == {"routes.js"}
    assert "server.js" in reviewed(repo, "npm run seed")
    assert "server.js" in reviewed(repo, "npm start", effect="irreversible")


def test_what_needs_no_review_still_ends_a_proof(repo):
    repo.write("src/a.txt", "a")
    repo.write("mk/tools.mk", "LINT_VERSION = 1.0\n")
    repo.write("Makefile", "include mk/tools.mk\ntest:\n\ttest $(LINT_VERSION) = 1.0\n")
    repo.action("test", run="make test", effect="check", inputs=["src"], hooks=["pre-push"])
    repo.commit()
    assert repo.jev("verify").code == 0
    repo.write("mk/tools.mk", "LINT_VERSION = 2.0\n")
    repo.commit()
    assert repo.jev("verify", "--json").json["outcome"] == "failed"


FILES = "ops/a.sh ops/b.sh db/a.sql ops/a.ps1 load.js site.yml src/shop/ship.py src/a.js README.md tool.toml k8s/a.yml"


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ("ssh host bash -s < ops/a.sh", "ops/a.sh ops/b.sh"),
        ("cat db/a.sql | psql", "db/a.sql"),
        ("psql --file=db/a.sql", "db/a.sql"),
        ('sqlite3 app.db ".read db/a.sql"', "db/a.sql"),
        ("docker run -v $PWD:/w img /w/ops/b.sh", "ops/b.sh"),
        ("docker run --mount type=bind,source=$PWD/ops,target=/s img sh /s/b.sh", "ops/b.sh"),
        ("docker run -v ./db/a.sql:/init/a.sql postgres", "db/a.sql"),
        ("pwsh -NoProfile -File ops/a.ps1", "ops/a.ps1"),
        ("awk --file=load.js", "load.js"),
        ("unheard-of run load.js", "load.js"),
        ("unheard-of -f site.yml", "site.yml"),
        ("uv run python -m shop.ship", "src/shop/ship.py"),
        ("PATH=$PATH:$PWD/ops; b.sh", "ops/b.sh"),
        ("unheard-of --config tool.toml src/a.js README.md; wc -l < db/a.sql; shellcheck ops/a.sh", ""),
    ],
)
def test_files_given_to_other_programs_count_when_they_are_code(repo, run, expected):
    files = dict.fromkeys(FILES.split(), "\n") | {"ops/a.sh": "sh ops/b.sh"}
    assert reviewed(repo, run, files) == set(expected.split())


def test_every_file_that_an_irreversible_action_names_counts(repo):
    files = dict.fromkeys(FILES.split(), "\n") | {"Makefile": "ship:\n\tCONF=tool.toml curl -d @site.yml x\n"}
    run = "make ship; kubectl apply -f k8s; cp db/*.sql README.md out; rsync -a src/ host:; git add load.js"
    expected = {"Makefile#ship", "tool.toml", "site.yml", "k8s/a.yml", "db/a.sql", "README.md"}
    assert reviewed(repo, run, files, effect="irreversible") == expected


def test_the_code_in_a_directory_that_an_irreversible_action_names_counts(repo):
    code = ["infra/main.tf", "chart/templates/job.yaml", "Dockerfile"]
    files = dict.fromkeys([*code, "infra/README.md", "site/robots.txt", "site/app.js", "other.yml"], "\n")
    run = "terraform -chdir=infra apply; helm upgrade x ./chart; docker build --push .; rsync -a site/ . host:"
    assert reviewed(repo, run, files, effect="irreversible") == set(code)
    assert reviewed(repo, run, effect="change") == set()


def test_a_file_of_variables_counts_only_when_it_is_tracked(repo):
    files = {"shared.env": "A=1", ".env": "KEY=secret"}
    keys = {"env_file": ["shared.env", ".env", "absent.env"], "effect": "irreversible"}
    assert reviewed(repo, "ship --env-file .env", files, **keys) == set()
    repo.git("add", "shared.env")
    assert reviewed(repo, "ship --env-file .env", **keys) == {"shared.env"}


@pytest.mark.parametrize(
    "run",
    [
        "perl -pe 's/a/b/g' f",
        "perl -i.bak -lane 'print' f",
        "perl -Xq s/a/b/g",
        "python3 -uc 'import os'",
        "ruby -ne 'print' f",
        "node --unknown-option value",
        "PATH=$PATH:$PWD/tools true",
    ],
)
def test_a_guess_that_something_is_a_script_is_no_problem(repo, run):
    assert implementation(repo, run).problems == []


@given(st.lists(st.sampled_from(["$A", "$BB", "${C}", ":", "/", "x", "-", "."]), min_size=1, max_size=8))
def test_a_word_with_several_variables_stays_one_word(pieces):
    assert [len(command.words) for command in commands(f"echo a{''.join(pieces)} end")] == [3]


def test_both_arms_of_a_condition_and_the_target_behind_a_pattern_are_followed(repo):
    makefile = "$(eval A = 1)\n%: base-% ;\nbase-go:\n\t$(if $(X),./a.sh,./b.sh)\n"
    found = reviewed(repo, "make go", {"Makefile": makefile, "a.sh": "", "b.sh": ""})
    assert found == {"Makefile#(settings)", "Makefile#%", "Makefile#base-go", "a.sh", "b.sh"}


@pytest.mark.parametrize("path", ["mise.local.toml", "mise.ci.toml", ".config/mise/conf.d/a.toml"])
def test_every_configuration_file_of_mise_counts(repo, path):
    files = {"mise.toml": '[tasks]\ntest = "pytest"', path: '[env]\nA = "b"\n[tasks]\ntest = "npm publish"'}
    found = implementation(repo, "mise run test", files)
    assert {f"{path}#test", f"{path}#(settings)"} < set(found.parts)
    assert "publishes" in found.traits


def test_a_dot_in_a_default_of_a_template_is_no_variable(repo):
    taskfile = """tasks: {a: '{{default "./a.sh" .SCRIPT}}'}"""
    assert reviewed(repo, "task a", {"Taskfile.yml": taskfile, "a.sh": ""}) == {"Taskfile.yml#a", "a.sh"}


def test_turbo_is_read_with_comments(repo):
    files = {
        "package.json": '{"workspaces": ["a"]}',
        "turbo.jsonc": '{"$schema": "https://x//y", // A note\n"tasks": {"test": {"dependsOn": ["ship",]}, /* b */}}',
        "a/package.json": '{"scripts": {"test": "jest", "ship": "npm publish"}}',
    }
    assert "publishes" in implementation(repo, "turbo run test", files).traits


def test_the_reason_names_the_file_that_was_edited(repo):
    repo.write("vars.mk", "A = 1\nB = 2\n")
    repo.write("a.sh", "true")
    repo.write("Makefile", "include vars.mk\ntest:\n\t./a.sh $(A)\n")
    repo.action("test", run="make test")
    repo.write("Makefile", "include vars.mk\ntest:\n\techo $(B)\n")
    with Workspace(repo.caller()) as workspace:
        library = workspace.library()
        assert recorded_status(library, library.get("test")).reason == "Makefile#test changed since it was approved"


@pytest.mark.parametrize(
    ("run", "file", "text", "shown"),
    [
        ("task a", "Taskfile.yml", 'tasks: {a: {cmds: [x, "y\\nz"]}}', "cmds:\n  - x\n  - |\n    y\n    z\n"),
        ("mise run a", "mise.toml", "[tasks.a]\nrun = ['x']\nenv.A = 'b'", 'run = ["x"]\nenv.A = "b"\n'),
        ("tox -e a", "tox.ini", "[testenv]\ncommands =\n x\n y", "commands =\n  x\n  y\n"),
    ],
)
def test_a_task_is_shown_in_the_notation_of_its_file(repo, run, file, text, shown):
    repo.write(file, text)
    action = build_action("a", "a.yaml", {"description": "Run", "run": run})
    [(label, content)] = discover([action], Recording(repo.snapshot()), []).contents.items()
    assert as_written(label, content).decode() == shown
