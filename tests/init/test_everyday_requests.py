"""Everyday requests, on the Actions that `jev init` drafts."""

import json

from jevdo.commands.do import Request, select
from jevdo.commands.init import initialise
from jevdo.commands.workspace import Workspace


def assert_choices(repo, files, expected):
    """`expected` has each request's plan as one line, which is empty where the request is to be declined."""
    for path, text in files.items():
        repo.write(path, text)
    with Workspace(repo.caller()) as workspace:
        assert initialise(workspace).problems == []
    chosen = {}
    with Workspace(repo.caller()) as workspace:
        library = workspace.library()
        for request in expected:
            picks = select(workspace, library, Request([request]), use_jev=False).picks
            chosen[request] = ", ".join(pick.action + (f"[{pick.project}]" if pick.project else "") for pick in picks)
    assert chosen == expected


def package(scripts, **keys):
    return json.dumps({"scripts": scripts, **keys})


def test_the_narrowest_task_is_chosen_over_one_that_also_does_the_job(repo):
    scripts = {
        "test": "npm run check && npm run test:unit",
        "test:unit": "vitest run",
        "coverage": "vitest run --coverage",
        "check": "npm run check:lint && npm run check:types",
        "check:lint": "eslint .",
        "check:types": "tsc --noEmit",
        "deps": "knip",
        "fix": "npm run fix:lint && npm run fix:format",
        "fix:lint": "eslint --fix .",
        "fix:format": "prettier --write .",
        "build": "rollup -c",
        "dev": "vitest --watch",
    }
    expected = {
        "please run the tests": "test",
        "run vitest": "test-unit",
        "check for lint errors": "check-lint",
        "show me the lint warnings": "check-lint",
        "make sure there are no type errors": "check-types",
        "run the typescript compiler": "check-types",
        "reformat everything": "fix-format",
        "apply formatting": "fix-format",
        "run prettier": "fix-format",
        "eslint --fix": "fix-lint",
        "lint and fix": "fix-lint",
        "does it compile?": "build",
        "check everything before I push": "verify-before-push",
        "is my branch good to merge?": "verify-before-push",
        # Several Actions only for several jobs.
        "check test coverage": "coverage",
        "run the tests and collect coverage": "coverage",
        "ok, run the tests and let me know if anything fails": "test",
        "run the tests to check that I didn't break anything": "test",
        "check test": "check, test",
        "build and test": "build, test",
        # No Action does these.
        "check the formatting": "",
        "start the dev server": "",
        "check the version": "",
        "format src/app.js": "",
        "show the tests": "",
        "run only the failing tests": "",
        "run the tests and tell me why they fail": "",
    }
    assert_choices(repo, {"package.json": package(scripts)}, expected)


def test_a_task_for_a_part_of_the_project_does_not_stand_for_the_whole(repo):
    makefile = (
        "test:\n\t./run-suite\n"
        "test-cov:\n\tpytest --cov\n"
        "shell-lint:\n\tshellcheck bin/*\n"
        "website-tidy:\n\tprettier --write website\n"
        "run:\n\t./shop --help\n"
        "bump-version: ## Bump the package version\n\t./bump\n"
    )
    tox = "[testenv:docs]\ncommands = sphinx-build docs out\n[testenv:dev]\ndescription = generate a dev environment\n"
    hooks = "repos:\n- {repo: https://example.com/hooks, rev: v1, hooks: [{id: black}, {id: mypy}, {id: committed}]}\n"
    expected = {
        "run tests": "test",
        "are any tests failing?": "test",
        "lint the shell scripts": "shell-lint",
        "format the code": "pre-commit",
        "run mypy": "pre-commit-check",
        "generate the documentation": "docs",
        "fix the type errors": "",
        "is the code formatted?": "pre-commit-check",
        "commit everything": "",
        "start the dev server": "",
        "update the dependencies": "",
        "test the docs": "",
    }
    files = {"Makefile": makefile, "tox.ini": tox + "commands = python -V\n", ".pre-commit-config.yaml": hooks}
    assert_choices(repo, files, expected)


def test_where_only_the_hooks_lint_a_request_to_check_starts_no_fix(repo):
    hooks = "repos:\n- {repo: https://example.com/hooks, rev: v1, hooks: [{id: ruff}, {id: black}, {id: mypy}]}\n"
    expected = {
        "run the linter": "lint",
        "any type errors?": "lint",
        "check the formatting": "lint",
        "fix the lint errors": "pre-commit",
        "run black": "pre-commit",
        "run the tests with coverage": "test",
        "rerun the tests after my changes": "test",
        "will CI pass?": "verify-before-push",
        "did CI pass?": "",
    }
    assert_choices(repo, {".pre-commit-config.yaml": hooks, "Makefile": "test:\n\tpytest --cov=app\n"}, expected)
    assert "effect: check\nneeds:\n  - pre-commit\n" in repo.read(".jev/actions/lint.yaml")


def test_a_tool_that_has_an_action_of_its_own_is_not_run_through_a_task(repo):
    manifest = package({"fix": "eslint --fix . && prettier --write ."}, devDependencies={"prettier": "3"})
    files = {"package.json": manifest, ".prettierrc": "{}"}
    assert_choices(repo, files, {"run prettier": "prettier", "run eslint": "fix"})


def test_separate_names_stay_a_list_even_if_they_spell_an_example(repo):
    assert_choices(repo, {"package.json": package({"build": "tsc", "docs": "typedoc"})}, {"build docs": "docs"})
    repo.jev("review", "--all", "--yes")
    plan = repo.jev("do", "build", "docs", "--dry-run", "--json").json["plan"]
    assert [step["action"] for step in plan] == ["build", "docs"]


def test_a_package_of_a_workspace_can_be_named(repo):
    files = {"package.json": package({}, workspaces=["packages/*"])}
    for name in ("app", "lib"):
        files[f"packages/{name}/package.json"] = package({"test": "node --test"}, name=f"@shop/{name}")
    expected = {
        "run the tests for app": "test[app]",
        "run the tests in @shop/lib": "test[lib]",
        "run the tests": "test",
        "build the package": "",
    }
    assert_choices(repo, files, expected)


def test_a_name_with_arguments_is_told_how_to_pass_them(repo):
    repo.draft("test", description="Run the tests", run="pytest", effect="check")
    assert "to pass arguments: jev do test -- tests/a.py" in repo.jev("do", "test", "tests/a.py").err
    assert "arguments" not in repo.jev("do", "test", "the", "login", "page").err


def test_a_task_that_runs_no_tests_is_not_taken_for_them(repo):
    scripts = {"test": "jest", "coverage-html": "coverage html"}
    expected = {
        "run the tests": "test",
        "generate a coverage report": "coverage-html",
        "run the tests with coverage": "",
    }
    assert_choices(repo, {"package.json": package(scripts)}, expected)
