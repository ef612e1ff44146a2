"""`jev init` as a person or a script meets it."""

import json
import os

import pexpect
import pytest
from support import need_program

MAKEFILE = """\
STAMP := $(shell touch executed)
test: ## Check everything
\tpython -m unittest --quiet test_sum
lint:
\tbash -n run.sh
publish:
\ttwine upload dist/*
"""
TEST = "import unittest\nclass Sum(unittest.TestCase):\n    def test(self): assert 1 + 1 == 2\n"


def statuses(repo):
    return {action["name"]: action["status"] for action in repo.jev("list", "--json").json["actions"]}


def test_drafts_are_written_reviewed_and_then_found(repo):
    need_program("make")
    repo.write("Makefile", MAKEFILE)
    repo.write("test_sum.py", TEST)
    ran = repo.jev("init")
    assert (ran.code, ran.err) == (0, "")
    assert "publish             irreversible  make publish" in ran.out
    assert statuses(repo) == dict.fromkeys(["lint", "publish", "test", "verify-before-push"], "draft")
    assert not (repo.path / "executed").exists()
    assert not (repo.path / ".git/hooks/pre-push").exists()
    schema = repo.read(".jev/actions/test.yaml").splitlines()[0].partition("$schema=")[2]
    assert (repo.path / ".jev/actions" / schema).is_file()

    assert repo.jev("review", "--all", "--yes").code == 0
    assert repo.jev("check").code == 0
    repo.write(".gitignore", "executed\n__pycache__\n")
    done = repo.jev("do", "--json", "run the tests").json
    assert (done["outcome"], [step["action"] for step in done["plan"]]) == ("passed", ["test"])


def test_running_again_adds_only_what_is_new(repo):
    repo.write("Makefile", MAKEFILE)
    repo.draft("mine", run="make lint", effect="check")
    repo.draft("docs", run="true")
    repo.jev("init")
    assert "- mine" in repo.read(".jev/actions/verify-before-push.yaml")
    edited = repo.write(".jev/actions/test.yaml", "description: Mine now\nrun: pytest\neffect: check\n").read_text()
    repo.jev("remove", "publish")
    repo.write("Makefile", MAKEFILE + "docs:\n\tmkdocs build\n")

    assert "drafted 1 Action in" in repo.jev("init").out
    assert set(statuses(repo)) == {"docs", "make-docs", "mine", "test", "verify-before-push"}
    assert repo.read(".jev/actions/test.yaml") == edited

    repo.write(".jev/imported.txt", repo.read(".jev/imported.txt").replace("Makefile#publish\n", ""))
    repo.jev("init")
    assert "publish" in statuses(repo)


def test_a_malformed_file_is_reported_and_the_others_still_work(repo):
    repo.write("Makefile", MAKEFILE)
    repo.write("package.json", '{\n"scripts": {,}}')
    repo.write("pyproject.toml", "[tool")
    ran = repo.jev("init")
    assert ran.code == 0
    assert [line.split(": ")[0] for line in ran.err.splitlines()] == [
        "skipped pyproject.toml",
        "skipped package.json:2",
    ]
    assert "test" in statuses(repo)


@pytest.mark.parametrize(
    ("makefile", "file", "warns"),
    [
        ("test:\n\tpytest --snapshot-update\nlint:\n\truff check\n", "a.py", True),
        ("test:\n\tpytest --snapshot-update\n", "a.py", True),
        ("all:\n\tcc a.c\n", "tests/a.c", True),
        ("lint:\n\truff check\n", "a.py", False),
    ],
)
def test_it_warns_when_a_push_would_leave_out_the_tests(repo, makefile, file, warns):
    repo.write("Makefile", makefile)
    repo.write(file, "")
    assert ("a push will run no tests" in repo.jev("init").out) == warns


@pytest.mark.parametrize(
    ("run", "text", "stays"),
    [
        ("node test.js", "import test from 'node:test'\ntest('a', () => {})\n", True),
        ("python3 tests.py", "import unittest\nclass A(unittest.TestCase):\n    pass\n", True),
        ("python3 tests.py", "import pytest\npytest.main(['-x'])\n", False),
    ],
)
def test_an_edit_to_the_only_file_of_tests_needs_no_review(repo, run, text, stays):
    file = run.split()[1]
    repo.write(file, text)
    repo.action("test", run=run, effect="check")
    repo.write(file, f"{text}more()\n")
    assert (statuses(repo)["test"] == "active") == stays


def test_with_no_tasks_it_says_what_to_do_and_writes_nothing(repo):
    assert "jev add" in repo.jev("init").out
    assert repo.git("status", "--porcelain") == ""


def test_forty_tasks_take_four_answers(repo):
    repo.write("Makefile", MAKEFILE + "".join(f"job{number}:\n\techo {number}\n" for number in range(40)))
    terminal = repo.terminal("init")
    for question in (
        "Review 44 drafts now",
        "Approve 44 Actions",
        "Install the git hooks, which run",
        "in the background",
    ):
        terminal.expect(question)
        terminal.sendline("y")
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 0
    assert set(statuses(repo).values()) == {"active"}
    assert (repo.path / ".git/hooks/pre-push").exists()
    assert (repo.path / ".git/hooks/post-commit").exists()


def test_hooks_are_not_offered_while_their_checks_are_drafts(repo):
    repo.write("Makefile", MAKEFILE)
    terminal = repo.terminal("init")
    for question, answer in (("Review 4 drafts now", "y"), ("Approve 4 Actions", "n")):
        terminal.expect(question)
        terminal.sendline(answer)
    terminal.expect(pexpect.EOF)
    assert "Install" not in terminal.before
    assert set(statuses(repo).values()) == {"draft"}


def test_a_project_deeper_in_the_repository_is_drafted(repo):
    repo.write("code/web/package.json", '{"scripts": {"test": "jest"}}')
    assert "npm run test (in code/web)" in repo.jev("init").out
    repo.write("examples/a/b/c/Makefile", "build:\n\tcc a.c\n")
    assert "make build (in examples/a/b/c)" in repo.jev("init", cwd="examples/a/b/c").out


def test_a_drafted_dev_server_is_stopped_in_plain_words(repo):
    need_program("make")
    repo.write("Makefile", "serve:\n\tsh app.sh\n")
    repo.write("app.sh", "exec python3 -c 'import signal; signal.pause()'")
    repo.jev("init")
    repo.approve("serve")
    try:
        assert repo.jev("do", "start the dev server").code == 0
        assert repo.jev("do", "do not stop the dev server").code == 3
        assert repo.jev("do", "stop the database").code == 3
        assert "stopped serve" in repo.jev("do", "stop the dev server").err
    finally:
        left = repo.jev("stop").out
    assert left == "nothing was running\n"


def test_checks_that_share_a_build_take_turns(repo):
    need_program("make")
    build = "build:\n\tmkdir out\n\tsleep 0.2\n\trmdir out\n"
    repo.write("Makefile", f"{build}a: build\nb: build\n")
    repo.action("a", run="make a", effect="check")
    repo.action("b", run="make b", effect="check")
    assert repo.jev("do", "a", "b").code == 0


def test_checks_that_use_hatch_take_turns_since_it_creates_environments_without_a_lock(repo, tmp_path):
    hatch = tmp_path / "tools" / "hatch"
    hatch.parent.mkdir()
    hatch.write_text("#!/bin/sh\nmkdir environment && sleep 0.2 && rmdir environment\n")
    hatch.chmod(0o755)
    repo.write("hatch.toml", '[envs.lint.scripts]\nstyle = "ruff check"\n')
    repo.write("types.sh", "hatch run lint:mypy .\n")
    repo.action("a", run="hatch run lint:style", effect="check")
    repo.action("b", run="sh types.sh", effect="check")
    assert repo.jev("do", "a", "b", env={"PATH": f"{hatch.parent}:{os.environ['PATH']}"}).code == 0


def test_files_follow_the_projects_style_and_a_reformatting_stays(repo):
    repo.write("package.json", '{\n\t"scripts": {"test": "prettier --check . && yamllint . && jest"}\n}\n')
    repo.jev("init")
    repo.jev("review", "--all", "--yes")
    assert "requirePragma" in repo.read(".jev/.prettierrc.toml")
    assert repo.read(".jev/actions/test.yaml").startswith("# yamllint disable-file\n")
    record = repo.read(".jev/reviews/test.json")
    assert record.startswith('{\n\t"')

    reformatted = repo.write(".jev/reviews/test.json", record.replace("\t", "    ")).read_text()
    repo.jev("review", "test", "--yes")
    assert repo.read(".jev/reviews/test.json") == reformatted


@pytest.mark.parametrize("settings", [{}, {"useTabs": True, "singleQuote": True, "printWidth": 40}])
def test_prettier_accepts_what_jev_writes(repo, settings):
    prettier = need_program("prettier")
    repo.write("package.json", json.dumps({"scripts": {"test": "prettier --check . && jest"}, "prettier": settings}))
    repo.jev("init")
    repo.jev("review", "--all", "--yes")
    assert repo.read(".jev/reviews/test.json")
    checked = repo.run(prettier, "--check", ".jev")
    assert checked.code == 0, checked.text


def test_a_packaging_check_that_the_library_would_fail_is_named_and_not_hooked(repo):
    repo.write("tox.ini", "[testenv]\ncommands = pytest\n[testenv:manifest]\ncommands = check-manifest\n")
    repo.write(".github/workflows/a.yml", "on: push\njobs:\n  a:\n    steps:\n      - run: tox -e py,manifest\n")
    out = repo.jev("init").out
    assert "needs test\n" in out
    assert "check-manifest compares" in out
