"""jev's hooks stand beside any others: each runs once, with its arguments and the whole of stdin."""

import json
import os
import shutil

import pytest
from pushing import assert_allowed, assert_refused, commit_state, contents, guarded, runs
from support import JEV, Checkout, need_git, need_program, use_the_oldest_git

from jevdo.integrations.git_hooks.install import uninstall

RECORD = 'echo "$(basename "$0") $1 $(grep -c refs/heads)" >>"$RUNS.other"'
HUSKY_HOOK = (
    '#!/bin/sh\nscript="$(dirname "$(dirname "$0")")/$(basename "$0")"\n[ ! -f "$script" ] || sh -e "$script" "$@"\n'
)


@pytest.fixture
def project(repo):
    guarded(repo)
    uninstall(repo.snapshot().repo)
    return repo


def install(repo, times=1):
    for _ in range(times):
        ran = repo.jev("install")
        assert ran.code == 0, ran.text


def assert_both_run_once(repo, other="pre-push origin 2\n"):
    assert_allowed(repo, "HEAD:refs/heads/one", "HEAD:refs/heads/two")
    assert (repo.read("../runs.other"), runs(repo)) == (other, 1)
    commit_state(repo, "broken")
    assert assert_refused(repo).count("push refused") == 1


def doctor(repo):
    return next(line for line in repo.jev("doctor").text.splitlines() if "pre-push" in line)


def husky(repo):
    """What husky does on every `npm install`."""
    repo.git("config", "core.hooksPath", ".husky/_")
    repo.write(".husky/_/.gitignore", "*")
    for hook in ("pre-push", "commit-msg"):
        repo.write(f".husky/_/{hook}", HUSKY_HOOK, executable=True)


def test_a_hand_made_hook_keeps_its_name_and_neighbours_and_comes_back(project):
    project.write("scripts/hook", '#!/bin/sh\n. "$(dirname "$0")/helper.sh"\n', executable=True)
    project.write(".git/hooks/helper.sh", RECORD)
    (project.path / ".git/hooks/pre-push").symlink_to("../../scripts/hook")
    before = contents(project.path / ".git/hooks", project.path / "scripts"), project.read(".git/config")
    install(project, times=2)
    assert_both_run_once(project)
    assert project.jev("uninstall").code == 0
    assert (contents(project.path / ".git/hooks", project.path / "scripts"), project.read(".git/config")) == before
    assert not list(project.path.glob(".git/*jev-*")) + list(project.path.glob(".git/hooks.*"))


def test_the_other_hooks_refusal_stands(project):
    project.write(".git/hooks/pre-push", "#!/bin/sh\necho not on Fridays; exit 1\n", executable=True)
    install(project)
    assert_refused(project, because="not on Fridays")


def test_what_the_other_hook_stages_is_judged(repo):
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho broken >state; git add state\n", executable=True)
    project = guarded(repo, hooks=["pre-commit"])
    assert project.run("git", "commit", "--allow-empty", "-m", "Try").code == 1


@pytest.mark.parametrize("manager", ["pre-commit", "prek"])
def test_beside_pre_commit_and_prek_whichever_is_installed_last(project, manager):
    need_program(manager)
    entry = """sh -c 'echo managed >>"$RUNS.other"'"""
    hook = {"id": "other", "name": "other", "entry": entry, "language": "system", "always_run": True}
    config = {"repos": [{"repo": "local", "hooks": [hook | {"pass_filenames": False, "stages": ["pre-push"]}]}]}
    project.write(".pre-commit-config.yaml", json.dumps(config))
    project.commit()
    for who in ("jev", "manager", "jev", "manager"):
        assert project.run(*([JEV, "install"] if who == "jev" else [manager, "install", "-t", "pre-push"])).code == 0
    assert "would not run" not in doctor(project)
    assert_both_run_once(project, "managed\n")


def test_beside_lefthook_also_when_it_rewrites_its_hooks(project):
    need_program("lefthook")
    command = {"run": 'grep -c refs/heads >>"$RUNS.other"', "use_stdin": True}
    project.write(".lefthook/pre-push/other.sh", command["run"], executable=True)
    config = {"pre-push": {"scripts": {"other.sh": {"runner": "sh", "use_stdin": True}}}}
    project.write("lefthook.yml", json.dumps(config))
    assert project.run("lefthook", "install").code == 0
    install(project)
    os.utime(project.write("lefthook.yml", json.dumps(config | {"colors": False})), (2**31, 2**31))
    project.commit()
    assert_both_run_once(project, "2\n")


def test_hooks_that_lefthook_writes_over_are_taken_back_at_the_next_commit(project):
    need_program("lefthook")
    use_the_oldest_git(project)
    project.action("tidy", effect="check", hooks=["pre-commit"], run="test ! -e untidy")
    jobs = {"jobs": [{"run": "true"}]}
    project.write("lefthook.yml", json.dumps({"pre-commit": jobs, "pre-push": jobs}))
    commit_state(project, "broken")
    project.commit()
    install(project)
    assert project.run("lefthook", "install").code == 0
    project.write("untidy", "")
    project.git("add", "untidy")
    ran = project.run("git", "commit", "-m", "Change")
    assert ran.code != 0 and "tidy failed" in ran.text, ran.text
    assert_refused(project)


def test_beside_husky_in_every_worktree_after_it_regenerates_and_the_repository_moves(project, tmp_path):
    husky(project)
    project.write(".husky/pre-push", RECORD)
    project.write(".husky/commit-msg", 'echo Signed >>"$1"')
    project.commit()
    install(project, times=2)
    husky(project)
    assert project.git("status", "--porcelain") == ""
    project.path = project.path.rename(tmp_path / "moved")
    assert_both_run_once(project)
    project.git("commit", "--allow-empty", "-m", "Change")
    assert project.git("log", "-1", "--format=%B").endswith("Signed")
    install(project)
    project.git("worktree", "add", "-q", "../linked")
    assert_refused(Checkout(tmp_path / "linked", project.env))
    project.jev("uninstall")
    assert project.git("config", "core.hooksPath") == ".husky/_"


def test_a_global_hooks_path_is_left_as_it_is(project):
    project.write("../home/hooks/pre-push", f"#!/bin/sh\n{RECORD}\n", executable=True)
    project.git("config", "--global", "core.hooksPath", "~/hooks")
    before = contents(project.env["HOME"])
    install(project)
    assert contents(project.env["HOME"]) == before
    assert_both_run_once(project)


@pytest.mark.parametrize("displace", [husky, lambda repo: repo.write(".git/hooks/pre-push", "#!/bin/sh\n", True)])
def test_doctor_says_when_another_tool_has_displaced_the_hook(project, displace):
    assert "not installed" in doctor(project)
    install(project)
    assert "jev install" not in doctor(project)
    displace(project)
    assert "run `jev install`" in doctor(project)
    install(project)
    assert "jev install" not in doctor(project)


def test_a_newer_git_runs_the_displaced_hook_from_its_config(project):
    need_git(2, 54)
    install(project)
    project.write(".git/hooks/pre-push", f"#!/bin/sh\n{RECORD}\n", executable=True)
    assert_both_run_once(project)


def test_once_the_installing_worktree_is_gone_another_jev_runs_or_the_push_says_how_to_repair(project, tmp_path):
    project.git("worktree", "add", "-q", "../linked")
    linked = Checkout(tmp_path / "linked", project.env)
    assert linked.run(shutil.copy(JEV, linked.path), "install").code == 0
    project.git("worktree", "remove", "--force", "../linked")
    assert "is gone" in doctor(project)
    assert_refused(project, because="jev install", env={"PATH": os.defpath})
    assert_allowed(project)
    assert runs(project) == 1


def test_a_bare_path_finds_jev_and_names_a_missing_tool(repo):
    project = guarded(repo)
    bare = {"PATH": f"{os.path.dirname(shutil.which('git'))}:{os.defpath}"}
    assert_allowed(project, env=bare)
    project.action("test", run="sample-linter", effect="check", hooks=["pre-push"])
    project.commit()
    text = assert_refused(project, because="unverified", env=bare)
    assert "sample-linter" in text and bare["PATH"] in text


@pytest.mark.parametrize("broken", ["#!/gone/python\n", "#!/bin/sh\necho No module named jevdo >&2; exit 1\n"])
def test_a_hook_whose_python_is_gone_finds_another_jev_or_says_how_to_repair_it(repo, broken):
    guarded(repo)
    old = repo.write("../old/jev", broken.encode(), executable=True)
    repo.write(".git/jev-hooks/program", f"{old}\n")
    bare = f"{old.parent}:{os.path.dirname(shutil.which('git'))}"
    assert_refused(repo, because="run `jev install` again", env={"PATH": bare})
    assert "passed" in assert_allowed(repo, env={"PATH": f"{old.parent}:{repo.env['PATH']}"})
