"""What `jev init` drafts from each kind of project."""

import json
import shutil

import pytest

from jevdo.commands.init import initialise
from jevdo.commands.workspace import Workspace
from jevdo.importers.discover import MAX_TASK_COMMANDS
from jevdo.selection.index import ActionIndex
from jevdo.selection.offline.selector import select_offline


def scripts(keys=None, **bodies):
    return json.dumps({"scripts": {name.replace("__", ":"): body for name, body in bodies.items()}, **(keys or {})})


def drafted(repo, files):
    for path, text in files.items():
        repo.write(path, text, executable=text.startswith("#!"))
    with Workspace(repo.caller()) as workspace:
        found = initialise(workspace)
    assert found.problems == []
    return {action.name: action for action in found.drafts}


@pytest.mark.parametrize(
    ("files", "run", "source"),
    [
        ({"Makefile": "test:\n\tpytest\n"}, "make test", "Makefile"),
        ({"Justfile": "test *args:\n  pytest {{args}}\n"}, "just test", "Justfile"),
        ({"Taskfile.yaml": "tasks:\n  test: pytest\n"}, "task test", "Taskfile.yaml"),
        ({".mise.toml": 'tasks.test = "pytest"'}, "mise run test", ".mise.toml"),
        ({"mise-tasks/test.sh": "#!/bin/sh\npytest"}, "mise run test", "mise-tasks/test.sh"),
        ({"package.json": scripts(test="jest")}, "npm run test", "package.json"),
        ({"package.json": scripts(test="jest"), "yarn.lock": ""}, "yarn run test", "package.json"),
        ({"package.json": scripts({"packageManager": "pnpm@9"}, test="vitest")}, "pnpm run test --run", "package.json"),
        ({"package.json": scripts(test="bun test"), "bun.lock": ""}, "bun run test", "package.json"),
        ({"pyproject.toml": 'tool.poe.tasks.test = "pytest"'}, "poe test", "pyproject.toml"),
        ({"pyproject.toml": 'tool.pdm.scripts.test = "pytest"'}, "pdm run test", "pyproject.toml"),
        ({"hatch.toml": 'envs.default.scripts.test = "pytest {args}"'}, "hatch run test", "hatch.toml"),
        ({"noxfile.py": "@nox.session\ndef test(s): s.run('pytest')"}, "nox -s test", "noxfile.py"),
        ({"tox.ini": "[tox]\nenvlist = py3{11,12}\n[testenv]\ncommands = pytest"}, "tox -e py", "tox.ini"),
        ({"scripts/test": "#!/bin/sh\npytest"}, "scripts/test", "scripts/test"),
        ({"scripts/test.sh": "pytest"}, "bash scripts/test.sh", "scripts/test.sh"),
        ({"Cargo.toml": "[workspace]"}, "cargo test --workspace", "Cargo.toml"),
        ({"go.mod": "module a"}, "go test ./...", "go.mod"),
        ({"setup.py": "", "tests/test_a.py": ""}, "pytest", "setup.py"),
        (
            {
                "pyproject.toml": 'dependency-groups.test = ["pytest>=8"]',
                "uv.lock": 'name = "pytest"',
                "tests/test_a.py": "",
            },
            "uv run --group test pytest",
            "pyproject.toml",
        ),
    ],
)
def test_each_format_gives_the_tests_as_a_check(repo, files, run, source):
    actions = drafted(repo, files)
    test = actions["test"]
    assert (test.run, test.effect, test.source["file"]) == ((run,), "check", source)
    assert test.description.startswith("Run the tests")
    assert "test" in [need.action for need in actions["verify-before-push"].needs]


def test_effects_come_from_the_body(repo):
    bodies = {
        "format": ("prettier --check .", "check"),
        "typecheck": ("tsc", "check"),
        "lint": ("eslint --fix .", "change"),
        "build": ("tsc --noEmit && vite build", "change"),
        "watched": ("jest --watch", "change"),
        "check": ("eslint . && mystery", "change"),
        "release": ("vite build", "change"),
        "verify": ("jest && npm run out", "irreversible"),
        "out": ("npm publish", "irreversible"),
        "test": ("sh test.sh", "irreversible"),
        "deploy": ("node up.js", "irreversible"),
    }
    files = {"package.json": scripts(**{name: body for name, (body, _) in bodies.items()})}
    actions = drafted(repo, files | {"test.sh": "jest\ngit push"})
    assert {name: actions[name].effect for name in bodies} == {name: effect for name, (_, effect) in bodies.items()}
    assert [need.action for need in actions["verify-before-push"].needs] == ["typecheck", "format"]


def test_a_session_that_runs_something_unreadable_is_no_check(repo):
    helper = "def go(session, *words): session.run(*words)\n"
    session = "@nox.session\ndef test(session):\n  session.run('pytest')\n  go(session, 'twine', 'upload')\n"
    assert drafted(repo, {"noxfile.py": helper + session})["test"].effect == "change"


@pytest.mark.parametrize(
    ("files", "needed"),
    [
        ({"Makefile": "test:\n\tgo clean -testcache && go test ./..."}, ["test"]),
        ({"Makefile": "test: a b\n\tmystery\na: c\n\tjest a\nb:\n\tjest b\nc:\n\tjest c"}, ["a", "b"]),
        ({"Makefile": "test:\n\tmystery; go test ./...", "go.mod": ""}, ["go-test", "vet"]),
    ],
)
def test_a_push_runs_tests_also_when_the_main_test_task_is_no_check(repo, files, needed):
    actions = drafted(repo, files)
    assert [need.action for need in actions["verify-before-push"].needs] == needed
    assert actions["test"].run == ("make test",)


def test_names_aliases_and_what_is_no_task(repo):
    actions = drafted(
        repo,
        {
            "package.json": scripts(test__deno="deno test", test="jest", pretest="tsc", prepare="husky", preview="a"),
            "Makefile": "test: a.o\n\tpytest\na.o: a.c\n\tcc a.c\n%.x:\n\ttrue\n_hidden:\n\ttrue\nhelp:\n\techo\n",
            "justfile": "_a:\n  true\n[private]\nb:\n  true\n测试:\n  true\n",
            "scripts/common.sh": "A=1",
        },
    )
    assert set(actions) == {"test", "npm-test", "test-deno", "preview", "just-task", "verify-before-push"}
    assert actions["test-deno"].aliases == ("test:deno",)
    assert actions["just-task"].aliases == ("测试",)


def test_descriptions_come_from_help_comments_or_the_body(repo):
    actions = drafted(
        repo,
        {
            "Makefile": "a: ## Brew the tea. Slowly.\n\ttrue\n# Pour it\n.PHONY: b\nb:\n\ttrue\nlint:\n\tmypy .\n",
            "justfile": "# Stir it\nc:\n  true\n",
            "scripts/d.sh": "#!/bin/sh\n# shellcheck disable=all\n# Wash the cups\ntrue\n",
            "noxfile.py": '@nox.session\ndef e(s):\n  """\n  Dry them.\n\n  Twice.\n  """',
        },
    )
    described = [actions[name].description for name in ("a", "b", "c", "d", "e", "lint")]
    assert described == ["Brew the tea", "Pour it", "Stir it", "Wash the cups", "Dry them", "Check types with mypy"]


def test_a_required_argument_becomes_a_parameter(repo):
    action = drafted(repo, {"justfile": "tag VERSION note='':\n  git tag {{VERSION}}\n"})["tag"]
    assert (action.run, list(action.params)) == (('just tag "$version"',), ["version"])


def test_the_lockfile_gives_the_set_up(repo):
    package = scripts({"devDependencies": {"jest": "29"}}, test="jest")
    actions = drafted(repo, {"package.json": package, "package-lock.json": "{}", "uv.lock": "", "pyproject.toml": ""})
    assert (actions["setup"].run, actions["setup-npm"].run) == (("uv sync --locked",), ("npm ci",))
    assert actions["setup-npm"].inputs == ("package-lock.json", "package.json")
    assert [need.action for need in actions["test"].needs] == ["setup-npm"]


@pytest.mark.parametrize("lock_file", ["package-lock.json", "yarn.lock", "pnpm-lock.yaml"])
@pytest.mark.parametrize("is_staged", [False, True])
def test_a_lock_file_that_an_install_left_behind_gives_no_set_up(repo, lock_file, is_staged):
    repo.write("package.json", scripts({"devDependencies": {"jest": "29"}}, test="jest"))
    repo.commit()
    repo.write(lock_file, "{}")
    if is_staged:
        repo.git("add", lock_file)
    actions = drafted(repo, {})
    assert ("setup" in actions, bool(actions["test"].needs)) == (is_staged, is_staged)


@pytest.mark.parametrize(
    "setting",
    [
        'hatch.build.hooks.vcs.version-file = "src/a/_version.py"',
        'setuptools_scm.write_to = "src/a/_version.py"',
        'pdm.version.write_to = "a/_version.py"',
    ],
)
def test_checks_carry_a_generated_version_module(repo, setting):
    files = {".gitignore": "_version.py", "src/a/__init__.py": "", "src/a/_version.py": "", "tests/test_a.py": ""}
    assert drafted(repo, files | {"pyproject.toml": f"[tool]\n{setting}"})["test"].carry == ("src/a/_version.py",)


def test_a_monorepo_gets_one_action_with_projects(repo):
    files = {"package.json": '{"workspaces": ["packages/*", "examples/*"]}'}
    files |= {f"{path}/package.json": scripts(test="jest") for path in ("packages/a", "packages/b", "examples/c")}
    test = drafted(repo, files | {"api/go.mod": "module a"})["test"]
    bindings = {bound.project: (bound.cwd, *bound.run) for bound in test.bindings()}
    assert bindings == {
        "a": ("packages/a", "npm run test"),
        "b": ("packages/b", "npm run test"),
        "api": ("api", "go test ./..."),
    }


def test_lint_steps_in_a_workflow_give_repro_ci_lint(repo):
    workflow = "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - run: ruff check .\n"
    assert drafted(repo, {".github/workflows/ci.yml": workflow})["repro-ci-lint"].ci == "lint"


def test_an_ignored_task_file_is_left_alone(repo):
    assert drafted(repo, {".gitignore": "justfile\n", "justfile": "test:\n  pytest\n"}) == {}


def test_a_tool_that_only_another_packages_extra_names_is_not_locked(repo):
    lock = '[[package]]\nname = "pytest"\n[package.extras]\ndev = ["ruff"]\n'
    actions = drafted(repo, {"pyproject.toml": "[tool.ruff]\n[tool.pytest]", "poetry.lock": lock})
    assert (actions["test"].run, actions["lint"].run) == (("poetry run pytest",), ("ruff check",))


def test_a_vast_task_is_reported_and_the_others_are_drafted(repo):
    repo.write("vast.sh", "true\n" * (MAX_TASK_COMMANDS + 1))
    repo.write("Makefile", "a:\n\tsh vast.sh\nb:\n\tsh vast.sh\nlint:\n\truff check\n")
    with Workspace(repo.caller()) as workspace:
        found = initialise(workspace)
    assert {action.name for action in found.drafts} == {"lint", "verify-before-push"}
    assert [problem.message.split()[:3] for problem in found.problems] == [
        ["`a`", "reaches", "too"],
        ["`b`", "reaches", "too"],
    ]


def workflow(*commands):
    steps = "".join(f"      - run: {json.dumps(command)}\n" for command in commands)
    return {".github/workflows/ci.yml": f"on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n{steps}"}


def gate(actions):
    return [actions[need.action].run[0] for need in actions["verify-before-push"].needs]


POETRY = {
    "pyproject.toml": '[tool.ruff]\n[tool.poetry.group.dev.dependencies]\npytest = "^8"\nmypy = "^1"\n',
    "tests/test_a.py": "",
}
RUFF_HOOK = {".pre-commit-config.yaml": "repos:\n- repo: ../ruff\n  rev: v1\n  hooks:\n  - id: ruff\n"}
TYPESCRIPT = {"devDependencies": {"typescript": "5", "vitest": "3"}}
TWO_LANGUAGES = ["npm run test", "poetry run pytest"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            POETRY
            | {"tox.ini": "[testenv]\ncommands = pytest\n[testenv:lint]\ncommands = flake8"}
            | workflow("poetry run pytest -m 'not slow' --cov src --junitxml=a.xml", "poetry run mypy src"),
            ["poetry run pytest -m 'not slow'", "poetry run mypy src"],
        ),
        (
            {"setup.cfg": "", "requirements.txt": "flake8"} | workflow("flake8 . --select=E9,F63"),
            ["flake8 . --select=E9,F63 --extend-exclude=.venv,venv,.tox,.nox"],
        ),
        (
            {"setup.cfg": "[flake8]\nextend-exclude = env\n", "requirements.txt": "flake8"} | workflow("flake8"),
            ["flake8"],
        ),
        ({"setup.cfg": "", "requirements.txt": "flake8"} | workflow("flake8 src"), ["flake8 src"]),
        (
            {
                "Makefile": "test:\n\tpip install -e .\n\tpytest\nlint:\n\tpylint a\n",
                "tox.ini": "[tox]\nenvlist=py311,types\n[testenv]\ncommands=pytest\n[testenv:types]\ncommands=mypy",
            }
            | workflow("tox"),
            ["tox -e py", "tox -e types"],
        ),
        (
            {"package.json": scripts(TYPESCRIPT, test="vitest", build="tsc && vite build", audit="npm audit")}
            | workflow("npm test", "npm run build", "npm run audit"),
            ["npm run test -- --run", "npx tsc --noEmit"],
        ),
        (
            {"package.json": scripts(test="jest", a="tsc --noEmit", b="prettier -w .", all="npm run a && npm run b")}
            | workflow("npm test", "npm run all"),
            ["npm run test", "npm run a"],
        ),
        (
            {"package.json": scripts(test="own-runner", lint="own-linter", check="eslint .")}
            | workflow("npm test", "npm run lint", "npx prettier --check ."),
            ["npm run test", "npm run lint"],
        ),
        ({"package.json": scripts(TYPESCRIPT, test="vitest watch"), "src/a/b.test.ts": ""}, ["npx vitest run"]),
        ({"package.json": scripts(test="node test.js"), "test.js": ""}, ["npm run test"]),
        ({"Makefile": "lint:\n\txo", "web/package.json": scripts(test="jest")}, ["make lint", "npm run test"]),
        ({"tests/test_a.py": "class A(unittest.TestCase): pass"}, ["python3 -m unittest discover -s tests"]),
        (
            {"package.json": scripts(test="xo --fix && npm run test-api", **{"test-api": "node test/index.js"})},
            ["npm run test-api"],
        ),
        (
            {"package.json": scripts({"devDependencies": {"tap": "1"}}, test="xo --fix && TZ=UTC tap 'test/*.js'")},
            ["TZ=UTC npx tap 'test/*.js'"],
        ),
        (
            {
                "package.json": scripts(
                    {"devDependencies": {"mocha": "1"}},
                    test="xo --fix && npm run a && npm run b && npm run c",
                    a="mocha -r set-up a",
                    b="mocha -r set-up b",
                    c="mocha -r set-up c",
                ),
                "test/a.js": "",
            }
            | workflow("npm run a", "npm run b"),
            ["npm run a", "npm run b"],
        ),
        (
            {"package.json": scripts(test="npm run unit", posttest="npm audit", unit="jest", lint="xo && npm audit")}
            | workflow("npm test", "npm run lint"),
            ["npm run unit"],
        ),
        (
            {"package.json": scripts(test="jest a", test__b="jest b", test__cov="jest a --coverage", test__c="jest c")}
            | workflow("npm test", "npm run test:b", "npm run test:cov"),
            ["npm run test", "npm run test:b"],
        ),
        (POETRY | {"package.json": scripts(test="jest")} | workflow("npm test", "poetry run pytest"), TWO_LANGUAGES),
        (
            POETRY | workflow("poetry run pytest", "! poetry run mypy bad.py", "poetry run mypy a || true"),
            ["poetry run pytest"],
        ),
        (POETRY | workflow("poetry run pytest || exit 1", "if poetry run mypy a; then :; fi"), ["poetry run pytest"]),
        (
            RUFF_HOOK
            | {"tox.ini": "[testenv]\ncommands = pytest\n[testenv:lint]\ncommands = pre-commit run --all-files"}
            | workflow("tox -e py,lint"),
            ["tox -e py", "pre-commit run"],
        ),
    ],
)
def test_the_gate_is_what_ci_runs_and_has_the_tests(repo, files, expected):
    assert [run.replace("prek", "pre-commit") for run in gate(drafted(repo, files))] == expected


@pytest.mark.parametrize(("ci", "hooks"), [({}, ("pre-commit", "pre-push")), (workflow("npm test"), ("pre-commit",))])
def test_lint_staged_sees_all_files_only_where_no_ci_says_what_they_must_pass(repo, ci, hooks):
    package = scripts({"lint-staged": {"*.md": "prettier --write"}}, test="jest")
    assert drafted(repo, {"package.json": package} | ci)["lint-staged"].hooks == hooks


@pytest.mark.parametrize(
    ("body", "run"),
    [("s.run('pytest')", "nox -s tests --force-python python3"), ("s.run('pytest', s.python)", "nox -s tests")],
)
def test_a_session_for_several_pythons_runs_on_the_one_at_hand(repo, body, run):
    noxfile = f"ALL = ['3.9', '3.10']\n@nox.session(python=ALL)\ndef tests(s): {body}"
    assert gate(drafted(repo, {"noxfile.py": noxfile})) == [run]


@pytest.mark.parametrize(
    ("bodies", "is_guessed"),
    [
        ({"test": "node build && npm run test-spec", "test-spec": "mocha spec/*.js"}, False),
        ({"test-spec": "mocha spec/*.js"}, False),
        ({"test-e2e": "mocha e2e"}, True),
        ({"test": "mocha --watch"}, True),
    ],
)
def test_a_bare_runner_is_guessed_only_if_no_script_runs_its_tests(repo, bodies, is_guessed):
    package = scripts({"devDependencies": {"mocha": "1"}}, **bodies)
    actions = drafted(repo, {"package.json": package, "build.js": "", "spec/a.js": ""})
    assert any(action.run == ("npx mocha",) for action in actions.values()) == is_guessed
    assert gate(actions) == ["npx mocha" if is_guessed else "npm run test-spec"]


@pytest.mark.parametrize("build", ["node build", "rm -rf out && node ./build.js && cp a b"])
def test_tests_that_follow_the_projects_own_build_script_need_it(repo, build):
    package = scripts(build=build, test="npm run build && xo --fix && npm run unit", unit="mocha")
    actions = drafted(repo, {"package.json": package, "build.js": ""})
    assert [need.action for need in actions["unit"].needs] == ["build"]


def test_a_script_for_node_is_not_taken_for_a_tool_of_the_same_name(repo):
    package = scripts(build="node build", test="node node_modules/.bin/jest")
    actions = drafted(repo, {"package.json": package, "build.js": ""})
    assert actions["build"].description == "Build the project"
    assert "build the wheel" not in actions["build"].examples
    assert "jest" in actions["test"].description


def test_a_tool_that_only_a_task_runner_installs_is_not_hooked_bare(repo, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    repo.env["PATH"] = str(tmp_path)
    pyproject = '[tool.ruff]\n[tool.hatch.envs.test]\ndependencies = ["pytest", "ruff"]\nscripts.default = "pytest"'
    files = {"pyproject.toml": pyproject, "tests/test_a.py": ""} | workflow("hatch run +py=3.12 test:default")
    actions = drafted(repo, files)
    assert gate(actions) == ["hatch run test:default"]
    assert [name for name, action in actions.items() if action.hooks] == ["verify-before-push"]


@pytest.mark.parametrize(
    "runner",
    [
        {"tox.ini": "[testenv:style]\ndeps = ruff\ncommands = ruff check src\n"},
        {"hatch.toml": '[envs.qa]\ndependencies = ["ruff"]\nscripts.style = "ruff check ."\n'},
    ],
)
def test_a_linter_that_only_a_task_runner_has_is_not_drafted_bare(repo, tmp_path, runner):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    repo.env["PATH"] = str(tmp_path)
    actions = drafted(repo, {"pyproject.toml": "[tool.ruff]\n"} | runner)
    commands = ["".join(action.run) for action in actions.values()]
    assert [command for command in commands if command.endswith("style")]
    assert not [command for command in commands if command.startswith("ruff")]


def test_tasks_run_in_poetrys_environment_and_a_hooks_tool_is_not_drafted_bare(repo):
    actions = drafted(repo, POETRY | RUFF_HOOK | {"Makefile": "test:\n\tpytest\ntypes:\n\tpoetry run mypy .\n"})
    assert (actions["test"].run, actions["types"].run) == (("poetry run make test",), ("make types",))
    assert not [action.name for action in actions.values() if "".join(action.run).startswith("ruff")]


@pytest.mark.parametrize(
    ("imported", "needs"), [("../dist/a.js", ["build"]), ("..", ["build"]), ("own", ["build"]), ("../src/a.js", [])]
)
def test_tests_that_load_the_build_need_it(repo, imported, needs):
    package = scripts({"name": "own", "main": "./dist/a.js"}, build="tsup", test="mocha")
    actions = drafted(repo, {"package.json": package, "src/a.js": "", "test/a.js": f"require('{imported}')"})
    assert [need.action for need in actions["test"].needs] == needs


@pytest.mark.parametrize(
    ("steps", "needing"),
    [
        (["npm run build", "npm run lint && npm run lint:package", "npm test -- --ci"], {"lint-package", "test"}),
        (["npm test && npm run build && npm run lint:package"], {"lint-package"}),
    ],
)
def test_a_check_that_ci_runs_after_the_build_needs_it_unless_it_reads_only_sources(repo, steps, needing):
    package = scripts(build="tsup", lint="eslint .", lint__package="publint", test="jest")
    actions = drafted(repo, {"package.json": package} | workflow(*steps))
    assert {name for name, action in actions.items() if "build" in [need.action for need in action.needs]} == needing


def test_the_parts_of_a_test_script_keep_its_build_and_its_type_check(repo):
    script = "npm run build && npm run dts && npm run spec"
    actions = drafted(repo, {"package.json": scripts(test=script, build="node make", dts="tsc --noEmit", spec="mocha")})
    assert gate(actions) == ["npm run spec", "npm run dts"]
    assert [need.action for need in actions["spec"].needs] == ["build"]


def test_checks_need_the_build_that_an_unlocked_install_runs(repo):
    actions = drafted(repo, {"package.json": scripts(prepare="npm run build", build="tsup", lint="eslint")})
    assert [need.action for need in actions["lint"].needs] == ["build"]


def test_servers_are_services_and_a_release_needs_the_gate(repo):
    package = scripts(
        dev="vite",
        start="node src/server.js",
        dev__test="vitest dev",
        test="jest",
        release="npm publish",
        rollback="kubectl rollback",
    )
    actions = drafted(repo, {"package.json": package})
    assert {name for name, action in actions.items() if action.service} == {"dev", "start"}
    assert actions["release"].clean
    assert [need.action for need in actions["release"].needs] == ["verify-before-push"]
    assert (actions["rollback"].effect, actions["rollback"].needs) == ("irreversible", ())


def test_everyday_requests_find_the_task_that_does_the_job(repo):
    package = scripts(format="prettier -c .", format__fix="prettier -w .", changeset="changeset", size="size-limit")
    tox = "[testenv]\ncommands = pytest\n[testenv:static]\ndescription = be strict\ncommands = mypy"
    index = ActionIndex.of(drafted(repo, {"package.json": package, "tox.ini": tox}).values())
    expected = {
        "run mypy": ["static"],
        "are there type errors?": ["static"],
        "format the code": ["format-fix"],
        "is the code formatted?": ["format"],
        "add a changeset": ["changeset"],
        "am I ready to push?": ["verify-before-push"],
        "ready to push?": ["verify-before-push"],
        "do the tests pass?": ["test"],
        "lint the code": [],
        "does the formatter fix errors?": [],
        "should I add a changeset?": [],
    }
    chosen = {request: [pick.action for pick in select_offline(request, index, {}).picks] for request in expected}
    assert chosen == expected
