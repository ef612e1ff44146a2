"""The reproduction as an Action with `ci: lint`, and as a hook of pre-commit."""

import json

import pytest
from ci_support import tool, with_linter, workflow
from support import BIN, JEV, PROJECT, need_program

from jevdo.yamlfile import load

SLOW_BUILD_SETTINGS = """
import sys, time

def delay(event, arguments):
    if event == "import" and arguments[0].startswith("_sysconfigdata"):
        time.sleep(1)

sys.addaudithook(delay)
"""


@pytest.fixture
def repo(repo):
    repo.git("init", "-q", "--bare", "../origin.git")
    repo.git("remote", "add", "origin", "../origin.git")
    return with_linter(repo)


def outcomes(ran):
    return [(receipt["action"], receipt["outcome"], receipt["reused"]) for receipt in ran.json["receipts"]]


def test_init_drafts_it_and_it_can_be_chosen_and_needed(repo):
    workflow(repo, "- run: flake8")
    repo.jev("init")
    repo.draft("ship", run="echo shipped", needs=["repro-ci-lint"])
    repo.draft("gate", effect="check", needs=["repro-ci-lint"], hooks=["pre-push"])
    repo.approve()
    assert outcomes(repo.jev("do", "repro-ci-lint", "--json")) == [("repro-ci-lint", "passed", False)]
    assert repo.jev("verify", "--worktree").code == 0
    assert outcomes(repo.jev("do", "ship", "--json")) == [("repro-ci-lint", "passed", True), ("ship", "passed", False)]
    repo.write("app.py", "BAD\n")
    ran = repo.jev("do", "ship")
    assert (ran.code, "app.py:1:BAD" in ran.text, "shipped" in ran.out) == (1, True, False)
    logged = {receipt["action"] for receipt in repo.jev("log", "--json").json["receipts"]}
    assert logged == {"repro-ci-lint", "gate", "ship"}


def test_the_commands_that_it_takes_are_its_implementation(repo):
    def status():
        return repo.jev("list", "--json").json["actions"][0]["status"]

    repo.write("check.sh", "flake8\n")
    workflow(repo, "- run: sh check.sh\n- run: pytest")
    repo.action("lint", ci="lint")
    workflow(repo, "- {name: Renamed, run: sh check.sh}\n- run: pytest -x")
    assert status() == "active"
    workflow(repo, "- {run: sh check.sh, env: {BASH_ENV: other.sh}}")
    assert status() == "stale"
    repo.approve()
    repo.write("check.sh", "flake8 --exit-zero\n")
    assert repo.jev("do", "lint").code == 4


def test_its_env_reaches_the_steps_and_its_timeout_stops_them(repo):
    workflow(repo, '- run: sleep "$PAUSE" && flake8')
    repo.action("quick", ci="lint", env={"PAUSE": "0"})
    repo.action("slow", ci="lint", env={"PAUSE": "600"}, timeout="1")
    assert outcomes(repo.jev("do", "quick", "slow", "--json")) == [
        ("quick", "passed", False),
        ("slow", "unverified", False),
    ]


def test_jobs_start_side_by_side_while_python_is_still_loading_its_build_settings(repo, tmp_path):
    workflow(repo, "- run: flake8")
    workflow(repo, "- {uses: actions/setup-python@v5, with: {python-version: 3.x}}\n- run: flake8 too", name="b.yml")
    repo.action("lint", ci="lint", hooks=["pre-push"])
    repo.commit()
    repo.write(tmp_path / "slow/sitecustomize.py", SLOW_BUILD_SETTINGS)
    ran = repo.jev("verify", env={"PYTHONPATH": str(tmp_path / "slow")})
    assert ran.code == 0, ran.text


def test_a_push_and_verify_judge_the_commit_in_jobs_side_by_side(repo):
    workflow(repo, "- run: flake8")
    workflow(repo, "- {uses: actions/setup-python@v5, with: {python-version: 3.x}}\n- run: flake8 too", name="b.yml")
    repo.action("lint", ci="lint", hooks=["pre-push"])
    good = repo.commit()
    repo.write("app.py", "BAD\n")
    repo.commit()
    repo.write("app.py", "fine = 2\n")
    repo.jev("install")
    pushed = repo.run("git", "push", "origin", "main")
    assert (pushed.code, pushed.text.count("app.py:1:BAD")) == (1, 2), pushed.text
    assert outcomes(repo.jev("verify", good, "--json")) == [("lint", "passed", False)]


def test_the_entry_point_is_the_same_command(repo):
    workflow(repo, "- run: flake8")
    assert repo.run(need_program("repro-ci-lint"), "--dry-run").out == repo.jev("ci", "lint", "--dry-run").out


def configure_pre_commit(repo, **overrides):
    """The published hook, run from this installation, beside a linter's."""
    published = load((PROJECT / ".pre-commit-hooks.yaml").read_text(), "hooks").typed
    hook = next(hook for hook in published if hook["id"] == "repro-ci-lint")
    hook |= {"language": "system", "additional_dependencies": [], **overrides}
    linter = {"id": "flake8", "name": "flake8", "entry": "flake8", "language": "system", "stages": ["manual"]}
    repo.write(".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": [hook, linter]}]}))
    tool(repo, "jev", f'#!/bin/sh\nexec {JEV} "$@"\n')
    tool(repo, "pre-commit", f'#!/bin/sh\nexec {BIN}/pre-commit "$@"\n')


@pytest.mark.parametrize("step", ["flake8", "pre-commit run --all-files --hook-stage manual"])
def test_under_pre_commit_it_checks_the_pushed_commit_also_when_ci_runs_pre_commit(repo, step):
    need_program("pre-commit")
    configure_pre_commit(repo)
    workflow(repo, f"- run: {step}")
    repo.commit()
    repo.git("branch", "good")
    repo.write("app.py", "BAD\n")
    repo.commit()
    repo.run("pre-commit", "install", "--hook-type", "pre-push")
    good, bad = (repo.run("git", "push", "origin", branch) for branch in ("good", "main"))
    assert (good.code, bad.code, "app.py:1:BAD" in bad.text) == (0, 1, True), good.text + bad.text


def test_at_the_commit_stage_it_checks_what_is_staged_and_does_not_start_itself_under_another_id(repo):
    need_program("pre-commit")
    configure_pre_commit(repo, id="renamed", stages=["pre-commit", "manual"])
    workflow(repo, "- run: pre-commit run --all-files --hook-stage manual")
    repo.git("add", "-A")
    repo.write("untracked.py", "BAD\n")
    repo.run("pre-commit", "install")
    committed = repo.run("git", "commit", "-m", "Start")
    assert (committed.code, "Passed" in committed.text) == (0, True), committed.text
