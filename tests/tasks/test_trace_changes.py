"""Which edits change an implementation, and which do not."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from routes import package

from jevdo.errors import JevError
from jevdo.tasks import python
from jevdo.tasks.project import Project
from jevdo.tasks.trace import follow, follow_file_in

MAKEFILE = """\
FLAGS = -q
.PHONY: test
test: prepare ## Run the tests
\tpytest $(FLAGS) tests/test_a.py
prepare: src/a.py $(EXTRA) $(shell find src -type f)
\tmkdir -p out
docs:
\tmkdocs build
"""
PACKAGE = package({"test": "jest", "docs": "typedoc"}, devDependencies={"jest": "29"})
JUSTFILE = "set shell := ['bash', '-c']\n# Run them\ntest: prepare\n  pytest\nprepare:\n  true\ndocs:\n  mkdocs\n"
TASKFILE = "version: '3'\nenv: {A: b}\ntasks:\n  test:\n    desc: Run\n    cmds: [pytest]\n  docs: mkdocs\n"
TOX = "[tox]\nenvlist = py\n[testenv]\ndeps = pytest==8\ncommands = pytest\n[testenv:docs]\ncommands = mkdocs\n"
NOX = """\
import nox
def build(s):
    s.run("mkdocs")
@nox.session
def test(s):
    s.install("pytest==8")
    s.run("pytest")
@nox.session
def docs(s):
    build(s)
"""
PYPROJECT = """\
[project]
dependencies = ["click==8"]
[tool.ruff]
line-length = 88
[tool.{table}]
test = "pytest"
docs = "mkdocs"
"""
HOOKS = """\
repos:
- repo: https://example.com/hooks
  rev: v8
  hooks: [{id: ruff, args: [--select=E]}]
- repo: local
  hooks: [{id: unit, name: Unit, entry: pytest, language: system}]
"""
TABLES = {"poe test": "poe.tasks", "pdm run test": "pdm.scripts", "hatch run test": "hatch.envs.default.scripts"}

# A command, its file, edits that are no change, and edits that are.
FORMATS = [
    (
        "make test",
        "Makefile",
        MAKEFILE,
        [("mkdocs build", "exit 1"), ("Run the", "Do the"), (".PHONY: test", "# A note\n\n.PHONY: docs test")],
        [("pytest", "exit 1;"), ("mkdir", "false"), ("-q", "--co"), ("\tpy", "\t-py"), ("docs:", ".IGNORE:\ndocs:")],
    ),
    (
        "make test",
        "Makefile",
        MAKEFILE,
        [("docs:", "lint:\n\truff\ndocs:")],
        [("docs:", "test: docs\ndocs:"), (".PHONY: test\n", ""), ("docs:", "%.py:\n\tfalse\ndocs:")],
    ),
    (
        "npm test",
        "package.json",
        PACKAGE,
        [("typedoc", "exit 1"), ("29", "30"), ("1.0.0", "2.0.0"), (", ", ",\n  ")],
        [('"jest",', '"exit 1",'), ('"docs"', '"pretest"'), ('"docs"', '"posttest"'), ('"test"', '"other"')],
    ),
    (
        "just test",
        "justfile",
        JUSTFILE,
        [("mkdocs", "exit 1"), ("Run them", "Do them")],
        [("pytest", "exit 1"), ("true", "false"), ("bash", "true"), ("test: prepare", "[windows]\ntest: prepare")],
    ),
    (
        "task test",
        "Taskfile.yml",
        TASKFILE,
        [("mkdocs", "exit 1"), ("Run", "Do"), ("[pytest]", "\n      - 'pytest' # A note")],
        [("pytest", "exit 1"), ("A: b", "A: c"), ("desc: Run", "ignore_error: true")],
    ),
    (
        "tox -e py",
        "tox.ini",
        TOX,
        [("mkdocs", "false"), ("==8", "==9"), ("envlist = py", "envlist = py, docs")],
        [("commands = pytest", "commands = false"), (":docs]", ":py]"), ("deps", "ignore_outcome = true\ndeps")],
    ),
    (
        "nox -s test",
        "noxfile.py",
        NOX,
        [("mkdocs", "false"), ("==8", "==9"), ("    build(s)", "    pass")],
        [('run("pytest', 'run("false'), ("import nox", "import nox; exit()"), ("def docs", "def test")],
    ),
    *(
        (
            command,
            "pyproject.toml",
            PYPROJECT.format(table=table),
            [("mkdocs", "false"), ("==8", "==9"), ("88", "120")],
            [("pytest", "false")],
        )
        for command, table in TABLES.items()
    ),
    (
        "mise run test",
        "mise.toml",
        '[tools]\nnode = "8"\n[env]\nA = "b"\n[tasks]\ntest = "pytest"\ndocs = "mkdocs"\n',
        [("mkdocs", "false"), ("8", "9")],
        [("pytest", "false"), ('"b"', '"c"')],
    ),
    (
        "pre-commit run -a",
        ".pre-commit-config.yaml",
        HOOKS,
        [("v8", "v9"), ("=E", "=F"), ("Unit", "Tests"), ("v8", "v8 # A note")],
        [("pytest", "'false'"), ("example.com", "example.org"), ("id: ruff", "id: ruff, stages: [manual]")],
    ),
]


def parts(repo, command, files=None):
    for path, text in (files or {}).items():
        repo.write(path, text if isinstance(text, bytes) else text.encode())
    return follow(repo.snapshot(), command).parts


def paths(repo, command, files):
    return {part.path for part in parts(repo, command, files)}


@pytest.mark.parametrize(("command", "file", "text", "same", "changed"), FORMATS, ids=[row[0] for row in FORMATS])
def test_only_the_tasks_used_and_the_settings_count(repo, command, file, text, same, changed):
    approved = parts(repo, command, {file: text})
    assert parts(repo, command, {file: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()}) == approved
    for old, new in same + changed:
        assert old in text
        assert (parts(repo, command, {file: text.replace(old, new)}) == approved) == ((old, new) in same), new


@pytest.mark.parametrize(
    ("command", "before", "added"),
    [
        ("make test", {"Makefile": MAKEFILE}, {"GNUmakefile": "test:\n\texit 1\n"}),
        ("make test", {"Makefile": MAKEFILE + "-include local.mk\n"}, {"local.mk": "test:\n\texit 1\n"}),
        ("make test", {}, {"Makefile": MAKEFILE}),
        ("cd web; npm test", {"package.json": PACKAGE, "web/a": ""}, {"web/package.json": PACKAGE}),
        ("npm test", {"package.json": PACKAGE}, {".npmrc": "script-shell=/bin/true\n"}),
        ("pnpm jest", {"package.json": PACKAGE}, {"package.json": package({"jest": "exit 1"})}),
        ("task test", {"Taskfile.yaml": TASKFILE}, {"Taskfile.yml": TASKFILE}),
        ("tox", {"tox.toml": '[env_run_base]\ncommands = [["pytest"]]'}, {"tox.ini": TOX}),
        ("python -m pytest", {}, {"pytest.py": "exit(1)"}),
        ("python tools/a.py", {"tools/a.py": "import json"}, {"tools/json.py": "exit(1)"}),
        ("for s in t/*.sh; do sh $s; done", {"t/a.sh": "true"}, {"t/b.sh": "exit 1"}),
    ],
)
def test_a_new_file_that_takes_over_is_a_change(repo, command, before, added):
    assert parts(repo, command, before) != parts(repo, command, added)


def test_sources_tests_data_and_settings_are_inputs(repo):
    files = {
        "check.sh": "pytest tests/test_a.py; shellcheck other.sh; cat data.txt; ruff --config ruff.toml; python a.py\n"
        "node tools/build.js; python -m pytest tests/test_a.py; node --test tests/a.test.js; go run ./cmd/app",
        "a.py": "import helper\nfrom shop import cart\nimport tests.test_a",
        "tools/build.js": "require('../src/a'); require('../lib/b'); require('../package.json'); require('./util')",
        "package.json": package({}, main="lib/b.js"),
    }
    inputs = "tests/test_a.py tests/a.test.js other.sh data.txt ruff.toml shop/__init__.py shop/cart.py src/a.js"
    files |= dict.fromkeys([*inputs.split(), "lib/b.js", "cmd/app/main.go", "helper.py", "tools/util.js"], "\n")
    assert paths(repo, "sh check.sh", files) == {"check.sh", "a.py", "helper.py", "tools/build.js", "tools/util.js"}


def test_the_modules_that_a_check_tries_are_sources_but_those_of_a_release_are_not(repo):
    files = {"check.py": "import calc, helpers", "release.py": "import calc", "calc.py": "", "helpers.py": ""}
    assert paths(repo, "python check.py; python -c 'import calc'", files) == {"check.py", "helpers.py"}
    assert paths(repo, "python release.py", files) == {"release.py", "calc.py"}


def test_installed_programs_are_tools_and_not_implementation(repo):
    repo.write(".venv/bin/pytest", "#!/bin/sh\n")
    trace = follow(repo.snapshot(), ". .venv/bin/activate; .venv/bin/pytest; uv run --with x ruff check")
    assert (trace.parts, trace.missing, trace.tools) == ((), (), {".venv/bin/pytest", "uv", "ruff"})


@pytest.mark.parametrize(
    ("command", "file", "text"),
    [
        ("make a", "Makefile", "a:\n    spaces\n"),
        ("make a", "Makefile", "ifdef X\na:\n"),
        ("npm test", "package.json", "{"),
        ("npm test", "package.json", '{"scripts": [1]}'),
        ("just a", "justfile", "a: (b\n"),
        ("task a", "Taskfile.yml", "tasks: [\n"),
        ("tox", "tox.ini", "no section"),
        ("nox", "noxfile.py", "def ("),
        ("poe a", "pyproject.toml", "[tool"),
        ("make t0", "Makefile", "".join(f"t{number}:\n" for number in range(2000))),
        ("make a", "Makefile", "a:\n" + "\ttrue\n" * 200_000),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_or_huge_task_file_counts_whole(repo, command, file, text):
    assert parts(repo, command, {file: text}) == ((file, None, text.encode()),)


def test_a_malformed_include_makes_the_files_around_it_count_whole(repo):
    files = {"Makefile": "include a.mk b.mk\nx:\n\ttrue\n", "a.mk": "!odd\n", "b.mk": "y:\n"}
    assert parts(repo, "make x", files) == tuple((path, None, text.encode()) for path, text in files.items())
    files = {"Taskfile.yml": "includes: {a: a.yml}\ntasks: {x: 'true'}", "a.yml": "["}
    assert paths(repo, "task x", files) == set(files)


@pytest.mark.parametrize(
    ("script", "missing"),
    [
        ("./gone.sh", ("gone.sh",)),
        ("ruff check; cd a && python ../gone.py", ("gone.py",)),
        ("cc -o prog prog.c; ./prog", ()),
        ("echo true > made.sh; sh made.sh", ()),
        ("[ -f local.sh ] && . ./local.sh", ()),
        ('"$DIR/gone.sh"', ()),
        ("/usr/local/bin/gone", ()),
        ("./target/debug/app", ()),
    ],
)
def test_a_script_is_missing_only_when_nothing_could_have_made_it(repo, script, missing):
    assert follow(repo.snapshot(), script).missing == missing


def test_cycles_and_long_chains_end(repo):
    files = {f"s/{number}.sh": f"sh s/{number + 1}.sh; . s/{number}.sh" for number in range(300)}
    files |= {"s/300.sh": 'f() { f "$@" x; g; }; g() { f; }; f; make a; sh s/300.sh "$@" y'}
    files |= {"Makefile": "X = $(X)$(X)\na: b\n\t$(X)\nb: a x.y\n\tmake a\n%.y: %.y.y\n\tsh s/300.sh\n"}
    assert paths(repo, "sh s/0.sh", files) == set(files)


@pytest.mark.parametrize(
    ("call", "helper"),
    [
        ('./run.sh "$f"', 'sh "$1"'),
        ('export SCRIPT="$f"; ./run.sh', 'sh "$SCRIPT"'),
        ('SCRIPT="$f"; . ./run.sh', 'sh "$SCRIPT"'),
        ('. ./run.sh "$f"', 'sh "$1"'),
    ],
)
def test_a_helper_is_followed_for_each_of_many_calls(repo, call, helper):
    files = {f"ci/{number}.sh": "true" for number in range(40)}
    calls = "\n".join(call.replace("$f", path) for path in files)
    assert paths(repo, calls, files | {"run.sh": helper}) == {*files, "run.sh"}


def test_a_script_is_followed_for_each_of_many_calls_of_itself(repo):
    files = {f"ci/{number}.sh": "true" for number in range(40)}
    calls = "; ".join(f"./run.sh one {number}" for number in range(40))
    script = f'case "$1" in all) {calls};; one) sh "ci/$2.sh";; esac'
    assert paths(repo, "./run.sh all none", files | {"run.sh": script}) == {*files, "run.sh"}


def test_python_scripts_are_read_in_several_threads_at_once():
    class SlowGarbage:
        """Collecting it in the middle of a parse lets another thread run."""

        def __init__(self):
            self.cycle = self

        def __del__(self):
            time.sleep(0.001)

    def commands_of(number):
        SlowGarbage()
        return python.commands_in_text(f"run('check {number}')\n" + "x = [f(a, b)]\n" * 300)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(commands_of, range(40))) == [[f"check {number}"] for number in range(40)]


@pytest.mark.parametrize("options", ["-d src", "--glob 'src/*'", "--files a b --hook-stage manual"])
def test_an_options_value_is_not_taken_for_a_hooks_name(repo, options):
    stage = "manual" if "manual" in options else "pre-commit"
    config = f"repos:\n- repo: local\n  hooks:\n  - {{id: x, entry: a.sh, language: script, stages: [{stage}]}}"
    assert "a.sh" in paths(repo, f"prek run {options}", {".pre-commit-config.yaml": config, "a.sh": "true"})


def test_what_is_too_large_to_review_is_refused(repo):
    repo.write("justfile", "".join(f"t{number}: t{number + 1}\n" for number in range(2500)))
    with pytest.raises(JevError, match="more than 2000 files and tasks"):
        follow(repo.snapshot(), "just t0")
    with pytest.raises(JevError, match="nested too deeply"):
        follow(repo.snapshot(), "echo " + "$(echo " * 600 + ")" * 600)


def test_a_watched_file_is_followed_only_when_it_is_code(repo):
    repo.write("a.sh", "sh b.sh")
    repo.write("notes.txt", "sh b.sh")
    repo.write("b.sh", "true")
    assert [part.path for part in follow_file_in(Project(repo.snapshot()), "a.sh").parts] == ["a.sh", "b.sh"]
    assert [part.path for part in follow_file_in(Project(repo.snapshot()), "notes.txt").parts] == ["notes.txt"]


def test_the_directory_shell_and_variables_of_the_action_are_used(repo):
    repo.write("web/helper.py", "")
    assert follow(repo.snapshot(), "import helper", "web", "python3").parts[0].path == "web/helper.py"
    assert follow(repo.snapshot(), "python $S", "web", env={"S": "helper.py"}).parts[0].path == "web/helper.py"


@pytest.mark.parametrize(
    ("command", "traits"),
    [
        ("sh run.sh lint", {"lints"}),
        ("sh run.sh ship", {"publishes"}),
        ('sh run.sh "$1"', {"lints", "publishes"}),
        ("npm test", {"lints"}),
        ("npm test -- --fix", {"rewrites"}),
        ("npm run deploy", {"publishes"}),
        ("npm run release", {"builds"}),
    ],
)
def test_traits_come_from_the_body_that_runs(repo, command, traits):
    repo.write("lib.sh", "unused() { git push; }")
    repo.write("run.sh", '. ./lib.sh\ncase "$1" in lint) ruff check;; ship) twine upload;; esac')
    repo.write("package.json", package({"test": "eslint .", "deploy": "shipper", "release": "tsc"}))
    assert follow(repo.snapshot(), command).traits == traits


@pytest.mark.parametrize("command", ["make all; pre-commit run -a", "pre-commit run -a; make all"])
def test_a_task_keeps_its_traits_when_a_hook_runs_it_too(repo, command):
    repo.write("Makefile", "all: tidy\ntidy: format\nformat:\n\truff format .\n")
    repo.write(".pre-commit-config.yaml", HOOKS.replace("entry: pytest", "entry: make format"))
    assert "rewrites" in follow(repo.snapshot(), command).traits


@pytest.mark.parametrize(
    ("command", "is_lint"),
    [
        ('bash -n "$PROGRAM"', True),
        ('php -l "$PROGRAM"', True),
        ('node --check "$PROGRAM"', True),
        ('bash -l "$PROGRAM"', False),
        ('php -n "$PROGRAM"', False),
    ],
)
def test_each_interpreter_has_its_own_option_for_a_syntax_check(repo, command, is_lint):
    assert ("lints" in follow(repo.snapshot(), command).traits) == is_lint


@pytest.mark.parametrize("command", ['"$FILE"', "$TEST --fast", 'bash "$FILE"', 'python "$TEST"'])
def test_a_variable_that_is_named_like_a_harmless_tool_is_unknown(repo, command):
    trace = follow(repo.snapshot(), command)
    assert trace.unknown and not trace.traits


def test_only_the_reader_that_is_needed_is_imported(repo):
    repo.write("Makefile", MAKEFILE)
    script = (
        "import os, sys; from jevdo.git.repo import Repo; from jevdo.git.worktree import WorkTree;"
        "from jevdo.tasks.trace import follow; follow(WorkTree(Repo.find('.', os.environ)), 'make test');"
        "print(*sys.modules)"
    )
    loaded = set(repo.run("python", "-c", script).out.split())
    assert "jevdo.tasks.readers.make" in loaded
    assert not loaded & {"jevdo.tasks.readers.package", "jevdo.tasks.python", "ruamel.yaml", "tomllib"}


@pytest.mark.parametrize(
    ("command", "implementation"),
    [
        ('for t in tests/*.sh; do sh "$t"; done', []),
        ("sh tests/login.sh", ["tests/login.sh"]),
        ('for t in ci/test/*.sh; do sh "$t"; done', ["ci/test/unit.sh"]),
        ('for d in tests/*; do sh "$d/seed.sh"; done', ["tests/scripts/seed.sh"]),
        ("node tests/index.js", ["tests/index.js"]),
    ],
)
def test_a_suite_and_what_it_tries_are_inputs_unless_named(repo, command, implementation):
    for path in ("tests/login.sh", "tests/scripts/seed.sh", "ci/test/unit.sh", "lib/shop.js"):
        repo.write(path, "true")
    repo.write("tests/index.js", "require('../lib/shop')")
    assert [part.path for part in follow(repo.snapshot(), command).parts] == implementation
