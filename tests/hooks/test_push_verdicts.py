"""A push gets the verdict of the commits being pushed, whatever the working tree holds."""

import os
import shutil
import signal
import subprocess

import pytest
from pushing import assert_allowed, assert_refused, commit_state, guarded, install_hooks, push, runs, users_state
from support import Checkout, is_alive, wait_for

from jevdo.integrations.git_hooks.push import idle_warning

WAIT_FOR_GO = 'echo $$ >"$RUNS.$(cat state)"; until [ -e "$RUNS.go" ]; do sleep 0.05; done; grep -qx good state'


@pytest.fixture
def project(repo):
    return guarded(repo)


def start_push(repo, *refs):
    """A push whose check is now waiting, and the process id of that check."""
    command = ["git", "push", "origin", *(refs or ["HEAD"])]
    pushing = subprocess.Popen(command, cwd=repo.path, env=repo.env, start_new_session=True)
    started = repo.path.with_name(f"runs.{repo.git('show', 'HEAD:state')}")
    return pushing, int(wait_for(lambda: started.exists() and started.read_text()))


@pytest.mark.parametrize("fix", ["unstaged", "staged", "untracked"])
def test_a_fix_that_is_not_committed_does_not_count(project, fix):
    if fix == "untracked":
        project.write("needs-fix", "")
        project.commit()
        project.write("fix", "")
    else:
        commit_state(project, "broken")
        project.write("state", "good\n")
    if fix == "staged":
        project.git("add", "state")
    assert project.jev("do", "test").code == 0
    assert_refused(project)


def test_a_broken_working_tree_does_not_stop_a_good_commit(project):
    project.write("state", "broken\n")
    before = users_state(project)
    assert_allowed(project)
    assert users_state(project) == before


@pytest.mark.parametrize("refs", ["bad", "main bad", "bad main", "v1"])
def test_a_broken_ref_that_is_not_checked_out_is_named(project, refs):
    project.git("switch", "-qc", "bad")
    commit_state(project, "broken")
    project.git("tag", "-a", "v1", "-m", "One")
    project.git("switch", "-q", "main")
    verdict = assert_refused(project, *refs.split()).partition("push refused")[2]
    assert ("refs/tags/v1" if refs == "v1" else "refs/heads/bad") in verdict
    assert "refs/heads/main" not in verdict


def test_a_deletion_runs_nothing_but_a_mixed_push_checks_the_rest(project):
    project.git("push", "-q", "--no-verify", "origin", "main", "main:old", "main:older")
    commit_state(project, "broken")
    assert "deletion" in assert_allowed(project, ":old")
    assert runs(project) == 0
    assert_refused(project, ":older", "main")


def test_a_killed_push_loses_nothing_and_the_next_one_works(repo):
    project = guarded(repo, run=WAIT_FOR_GO)
    project.write("state", "stashed\n")
    project.git("stash", "-q")
    project.write("staged", "")
    project.git("add", "staged")
    project.write("state", "unstaged\n")
    before = users_state(project)
    pushing, check = start_push(project)
    os.killpg(pushing.pid, signal.SIGKILL)
    pushing.wait()
    assert users_state(project) == before
    project.write("../runs.go", "")
    assert_allowed(project)
    wait_for(lambda: not is_alive(check))


def test_an_interrupted_push_is_not_a_pass(repo):
    project = guarded(repo, run=WAIT_FOR_GO)
    pushing, check = start_push(project)
    os.killpg(pushing.pid, signal.SIGINT)
    assert pushing.wait() != 0
    wait_for(lambda: not is_alive(check))
    assert project.git("ls-remote", "origin") == ""


def test_files_saved_during_the_checks_are_kept_and_not_judged(repo):
    project = guarded(repo, run=WAIT_FOR_GO)
    pushing, _ = start_push(project)
    project.write("state", "half typed\n")
    project.write("../runs.go", "")
    assert pushing.wait() == 0
    assert project.read("state") == "half typed\n"


def test_simultaneous_pushes_from_two_worktrees_get_their_own_verdicts(repo):
    project = guarded(repo, run=WAIT_FOR_GO)
    project.git("worktree", "add", "-q", "../other")
    other = Checkout(project.path.with_name("other"), project.env)
    commit_state(other, "broken")
    (good, _), (broken, _) = start_push(project), start_push(other)
    project.write("../runs.go", "")
    assert (good.wait(), broken.wait()) == (0, 1)


def test_a_script_changed_without_review_is_refused_with_its_diff(repo):
    repo.write("check.sh", "grep -qx good state\n")
    project = guarded(repo, run="sh check.sh")
    project.write("check.sh", "true\n")
    project.commit()
    project.approve("test")
    text = assert_refused(project, because="stale")
    assert "-grep -qx good state\n+true\n" in text
    assert runs(project) == 0
    project.commit("Approve")
    assert_allowed(project)


@pytest.mark.parametrize("edit", ["unhooked", "malformed", "unreviewed"])
def test_a_check_cannot_be_dropped_or_added_without_review(project, edit):
    if edit == "malformed":
        project.write(".jev/actions/test.yaml", "hooks: [pre-push\n")
    else:
        project.draft(
            "test" if edit == "unhooked" else "new",
            run="true",
            effect="check",
            **{"hooks": ["pre-push"]} if edit == "unreviewed" else {},
        )
    project.commit()
    assert_refused(project, because={"unhooked": "stale", "malformed": "test.yaml:", "unreviewed": "draft"}[edit])


def test_a_proof_from_before_the_commit_or_the_amend_is_reused(project):
    project.write("feature", "new\n")
    assert project.jev("verify", "--worktree").code == 0
    shutil.rmtree(f"{project.env['HOME']}/jev-scratch")
    project.commit()
    assert "reused" in assert_allowed(project)
    project.git("commit", "-q", "--no-verify", "--amend", "-m", "Reworded")
    assert_allowed(project, "+HEAD")
    assert runs(project) == 1
    assert not os.path.exists(f"{project.env['HOME']}/jev-scratch")


def test_only_a_change_to_its_inputs_runs_a_check_again(repo):
    project = guarded(repo, inputs=["state"])
    assert_allowed(project)
    project.write("README", "words\n")
    project.commit()
    assert_allowed(project)
    assert runs(project) == 1
    commit_state(project, "broken")
    assert_refused(project)


def test_a_linter_that_fixes_files_is_refused_with_the_patch(repo):
    project = guarded(repo, run="echo GOOD >state")
    before = users_state(project)
    assert "-good\n+GOOD\n" in assert_refused(project)
    assert users_state(project) == before


def test_a_refusal_shows_the_output_and_a_command_that_reproduces_it(repo):
    project = guarded(repo, run="echo expected 2, got 3; exit 1")
    text = assert_refused(project)
    assert "expected 2, got 3" in text
    again = project.jev(*text.partition("`jev ")[2].partition("`")[0].split())
    assert again.code == 1 and "expected 2, got 3" in again.text


def test_a_forced_push_over_a_tip_that_was_never_fetched_is_verified(project):
    remote = Checkout(project.git("remote", "get-url", "origin"), project.env)
    unknown = remote.git("commit-tree", "-m", "Theirs", remote.git("mktree"))
    remote.git("update-ref", "refs/heads/main", unknown)
    assert "fatal" not in assert_allowed(project, "+main")
    assert runs(project) == 1


def test_new_refs_on_pushed_commits_get_a_verdict_or_a_reason(project):
    commit_state(project, "broken")
    project.git("push", "-q", "--no-verify", "origin", "main")
    project.git("tag", "v1")
    project.git("tag", "key", "HEAD:state")
    text = assert_allowed(project, "v1", "key")
    assert "already has" in text and "not a commit" in text
    assert_refused(project, "main:refs/heads/copy")


def test_a_commit_without_a_library_passes_unless_the_ref_had_one(project):
    assert_allowed(project)
    project.git("rm", "-qr", ".jev")
    project.commit()
    assert_refused(project, "main:pages", because="`test` was removed")
    project.git("checkout", "-q", "--orphan", "pages")
    project.commit()
    assert "no Actions" in assert_allowed(project, "pages")
    assert_refused(project, "main", because="had Actions")


def test_a_replacement_ref_does_not_stand_in_for_the_pushed_commit(project):
    good = project.git("rev-parse", "HEAD")
    commit_state(project, "broken")
    project.git("replace", "HEAD", good)
    assert_refused(project)


def test_a_skipped_check_is_announced_and_records_no_pass(repo):
    project = guarded(repo, hooks=[])
    project.action("lint", run="true", effect="check")
    project.action("all", needs=["lint", "test"], effect="check", hooks=["pre-push"])
    project.action("of-messages", run="true", effect="check", hooks=["commit-msg"])
    project.write("state", "broken\n")
    project.commit()
    text = assert_allowed(project, env={"JEV_SKIP": "test, tset, of-messages"})
    assert "skipped test" in text and "tset" in text and "of-messages" not in text
    assert [receipt["action"] for receipt in project.jev("log", "--json").json["receipts"]] == ["lint"]
    assert_refused(project, "main:other")


def test_hooks_do_nothing_inside_a_check_but_verify_another_actions_push(project):
    project.action("probe", run="git push -q origin HEAD:probe", effect="check")
    project.action("publish", run="git push -q origin HEAD:published")
    project.write("state", "broken\n")
    project.commit()
    assert (project.jev("do", "probe").code, runs(project)) == (0, 0)
    assert (project.jev("do", "publish").code, runs(project)) == (1, 1)


def test_git_commands_in_checks_and_set_up_never_reach_the_users_repository(repo):
    meddle = "git config a.b c; git tag -f here; cd $(mktemp -d); git init; touch a; git add a; git commit -m a"
    repo.action("setup", run=meddle)
    project = guarded(repo, run=meddle, needs=["setup"], hooks=["pre-push", "pre-commit"])
    project.git("worktree", "add", "-q", "../other")
    other = Checkout(project.path.with_name("other"), project.env | {"TMPDIR": str(project.path.parent)})
    other.write("state", "edited\n")
    other.git("commit", "-qam", "Edit")
    assert other.git("show", "--format=", "--name-only") == "state"
    other.write("more", "")
    other.commit()
    before = users_state(other)
    assert_allowed(other)
    assert (users_state(other), runs(project), project.git("tag")) == (before, 2, "")


def test_a_repository_known_only_by_its_variables_is_verified(project, tmp_path):
    commit_state(project, "broken")
    (project.path / ".git").rename(tmp_path / "elsewhere.git")
    project.env |= {"GIT_DIR": str(tmp_path / "elsewhere.git"), "GIT_WORK_TREE": str(project.path)}
    assert_refused(project)


def test_set_up_and_services_run_in_the_scratch_checkout(repo):
    repo.write(".gitignore", "built\nready\n.env\n")
    repo.write(".env", "KEY=1\n")
    repo.action("build", run="cp state built", inputs=["state"])
    repo.action(
        "serve", run='echo $$ >"$RUNS.pid"; touch ready; exec sleep 600', service=True, accept=[{"file": "ready"}]
    )
    project = guarded(
        repo, run="grep -qx good built; test -e ready -a -e .env", needs=["build", "serve"], carry=[".env"]
    )
    assert_allowed(project)
    assert not is_alive(int(project.read("../runs.pid")))
    project.write("other", "")
    project.commit()
    assert_allowed(project)
    assert not (project.path / "built").exists()


@pytest.mark.parametrize("how", ["add -p", "commit -a", "commit PATH"])
@pytest.mark.parametrize("committed", ["good", "broken"])
def test_pre_commit_judges_what_is_committed(repo, how, committed):
    gap = "\n" * 9
    project = guarded(repo, run="! grep broken state notes", hooks=["pre-commit"])
    project.write("notes", f"a{gap}b\n")
    project.commit()
    left_out = "broken" if committed == "good" else "good"
    if how == "add -p":
        project.write("notes", f"{committed}{gap}{left_out}\n")
        project.git("add", "-p", input="y\nn\n")
    else:
        other = "notes" if how == "commit -a" else "state"
        project.write(other, f"{left_out}\n")
        project.git("add", other)
        project.write("notes", f"{committed}\n")
    notes = project.read("notes")
    ran = project.run("git", "commit", "-m", "Try", *{"add -p": [], "commit -a": ["-a"], "commit PATH": ["notes"]}[how])
    assert (ran.code == 0, runs(project), project.read("notes")) == (committed == "good", 1, notes), ran.text


def test_pre_commit_refuses_an_action_whose_review_is_not_staged(project):
    project.action("test", run="true", effect="check", hooks=["pre-commit"])
    project.git("add", ".jev/actions")
    ran = project.run("git", "commit", "-m", "Try")
    assert ran.code == 1 and "stale" in ran.text
    project.git("commit", "-am", "With its review")


def test_verify_does_by_hand_what_the_push_would(project):
    commit_state(project, "broken")
    ran = project.jev("verify", "HEAD~", "HEAD", "--json")
    assert (ran.code, ran.json["outcome"]) == (1, "failed")
    commits = project.git("rev-parse", "HEAD~", "HEAD").split()
    assert [(r["commit"], r["outcome"]) for r in ran.json["receipts"]] == list(
        zip(commits, ["passed", "failed"], strict=True)
    )
    assert_allowed(project, "HEAD~:refs/heads/main")
    assert runs(project) == 2
    assert project.jev("verify", "no-such-branch").code == 2


def test_clean_removes_the_scratch_checkout(project):
    assert push(project).code == 0
    assert "removed" in project.jev("clean").out
    assert os.listdir(f"{project.env['HOME']}/jev-scratch") == ["CACHEDIR.TAG"]


def test_a_long_wait_on_ssh_says_that_pushing_again_is_quick():
    assert "push again" in idle_warning("git@example.com:team/app.git", 400)
    assert idle_warning("ssh://example.com/app.git", 400)
    assert not idle_warning("git@example.com:team/app.git", 1)
    assert not idle_warning("https://example.com/app.git", 400)
    assert not idle_warning("/srv/a:b.git", 400)


def test_a_repositorys_first_commit_is_checked(repo):
    repo.write("state", "broken\n")
    repo.action(
        "test", run="git diff --cached --name-only | grep state; grep good state", effect="check", hooks=["pre-commit"]
    )
    install_hooks(repo)
    repo.git("add", "-A")
    assert "jev verify --staged" in repo.run("git", "commit", "-m", "First").text
    repo.write("state", "good\n")
    repo.git("commit", "-am", "First")


def test_a_check_sees_the_branch_and_its_upstream(repo):
    project = guarded(repo, run='git rev-parse "@{u}" && test "$(git branch --show-current)" != main', reuse=False)
    project.git("push", "-q", "--no-verify", "-u", "origin", "main")
    commit_state(project, "newer")
    assert_refused(project)
    project.git("switch", "-q", "--create", "topic", "--track=inherit")
    assert_allowed(project)


def test_a_refusal_names_the_ignored_sources_that_the_check_lacked(repo):
    repo.write(".gitignore", "_version.py\n")
    repo.write("_version.py", "")
    assert "without your ignored _version.py" in assert_refused(guarded(repo, run="cat _version.py"))


def test_a_range_is_not_a_commit(project):
    assert "`main..main` is not a commit" in project.jev("verify", "main..main").err


def test_a_push_of_many_old_tags_is_told_in_one_line(repo):
    guarded(repo)
    assert_allowed(repo)
    for number in range(7):
        repo.git("tag", f"v{number}")
    [line] = repo.run("git", "push", "-q", "--tags", "origin").err.splitlines()
    assert line.startswith("passed  refs/tags/v0 (") and " and 6 more: the remote already has" in line
