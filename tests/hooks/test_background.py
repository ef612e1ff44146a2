"""Background proofs, runs that join each other, and the quiet push. Checks wait at a gate that the test opens."""

import os
import signal
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from pushing import assert_allowed, assert_refused, commit_state, guarded, runs
from support import JEV, is_alive, wait_for

from jevdo.caller import Interrupt
from jevdo.commands.background import prove_in_background
from jevdo.integrations.git_hooks.install import install
from jevdo.process.process_tree import has_processes
from jevdo.process.runs import Run
from jevdo.store.background import BackgroundState

GATED = 'echo "state is $(cat state)"; echo $$ >"$RUNS.pid"; until test -e "$RUNS.open"; do sleep 0.02; done; '


@pytest.fixture
def repo(repo):
    guarded(repo, run=GATED + "grep -q good state")
    yield repo
    open_gate(repo)
    state_of(repo).want_nothing()


def in_background(repo):
    install(repo.snapshot().repo, JEV, background=True)


def state_of(repo):
    return BackgroundState(str(repo.path / ".git"))


def open_gate(repo):
    Path(f"{repo.env['RUNS']}.open").touch()


def waiting_check(repo):
    """The process of the next check that reaches the gate."""
    file = Path(f"{repo.env['RUNS']}.pid")
    pid = int(wait_for(lambda: file.exists() and file.read_text()))
    file.unlink()
    return pid


def wait_until_idle(repo):
    wait_for(lambda: not has_processes(Run(state_of(repo).mark)))


def start_joining(repo, *words):
    joiner = repo.start(*words, text=True)
    wait_for(lambda: "joining the run under way: test" in joiner.stderr.readline() or joiner.poll() is not None)
    assert joiner.poll() is None
    return joiner


def test_a_push_joins_the_background_run_and_a_later_one_waits_for_nothing(repo):
    assert "background" in repo.jev("install", "--background").out
    commit_state(repo, "good 1")  # It returns although the check waits, and its pipes are read to their end.
    waiting_check(repo)
    push = repo.terminal("push", "origin", "HEAD", program="git")
    push.expect("joining the run under way: test")
    push.expect("0:00:0")
    open_gate(repo)
    assert "reused" in push.read() and push.wait() == 0 and runs(repo) == 1

    repo.jev("install")  # A repair keeps it on.
    repo.write("state", "good 2\n")
    repo.git("-c", "core.abbrev=9", "commit", "-qam", "Two", env={"GIT_AUTHOR_NAME": "Other", "COLUMNS": "50"})
    wait_until_idle(repo)
    assert runs(repo) == 2
    assert "reused" in assert_allowed(repo) and runs(repo) == 2
    assert " background" in repo.jev("log", "test").out


def test_a_newer_commit_cancels_the_run_and_a_failure_is_told_once(repo):
    in_background(repo)
    commit_state(repo, "good 1")
    older = waiting_check(repo)
    commit_state(repo, "bad")
    waiting_check(repo)
    assert not is_alive(older)
    repo.git("commit", "-q", "--amend", "--no-verify", "-m", "The same content goes on")
    open_gate(repo)
    wait_until_idle(repo)

    told = repo.jev("list").err
    assert told.count("test failed in the background") == 1
    assert "state is bad" in repo.jev("log", told.split("`jev log ")[1].split("`")[0]).out
    assert "background" not in repo.jev("list").err
    commit_state(repo, "bad again")
    wait_until_idle(repo)
    assert "test failed in the background" in repo.run("git", "commit", "-n", "--allow-empty", "-m", "Next").err
    assert_refused(repo)


def test_a_joined_failure_is_shown_and_not_run_again(repo):
    in_background(repo)
    commit_state(repo, "bad")
    waiting_check(repo)
    joiner = start_joining(repo, "verify")
    open_gate(repo)
    assert "state is bad" in joiner.stderr.read() and joiner.wait() == 1 and runs(repo) == 1
    wait_until_idle(repo)
    assert "background" not in repo.jev("list").err


def test_whoever_joined_a_run_that_is_killed_runs_the_check_itself(repo):
    in_background(repo)
    commit_state(repo, "bad")
    orphan = waiting_check(repo)
    joiner = start_joining(repo, "verify")
    psutil.Process(orphan).parent().kill()
    waiting_check(repo)
    assert not is_alive(orphan)
    open_gate(repo)
    assert joiner.wait() == 1


def test_a_killed_run_leaves_no_process(repo):
    in_background(repo)
    commit_state(repo, "good 1")
    check = waiting_check(repo)
    os.killpg(psutil.Process(check).ppid(), signal.SIGKILL)
    wait_until_idle(repo)
    assert not is_alive(check)


def test_stop_ends_the_checks_of_a_run_that_was_killed_with_its_watchdog(repo):
    in_background(repo)
    commit_state(repo, "good 1")
    orphan = waiting_check(repo)
    prover = psutil.Process(orphan).parent()
    [watchdog] = [child for child in prover.children() if "jev-watchdog" in child.cmdline()]
    watchdog.kill()
    prover.kill()
    assert "stopped the background proof" in repo.jev("stop").out and not is_alive(orphan)


@pytest.mark.parametrize("command", ["stop", "uninstall"])
def test_ending_a_run_leaves_no_process_and_no_pass(repo, command):
    repo.write(".git/hooks/post-commit", '#!/bin/sh\necho theirs >>"$RUNS.theirs"\n', executable=True)
    repo.action("test", effect="check", hooks=["pre-push"], run=f"trap 'exit 0' TERM; {GATED} false")
    in_background(repo)
    repo.commit()
    check = waiting_check(repo)
    assert repo.jev(command).code == 0
    assert not is_alive(check) and not has_processes(Run(state_of(repo).mark))
    open_gate(repo)
    verified = repo.jev("verify")
    assert verified.code == 1 and "background" not in verified.err
    assert Path(f"{repo.env['RUNS']}.theirs").read_text() == "theirs\n"
    assert ("theirs" in repo.read(".git/hooks/post-commit")) == (command == "uninstall")


def test_only_the_tip_of_a_rebase_a_cherry_pick_or_a_pull_is_proven(repo):
    open_gate(repo)
    for branch, files in (("topic", "ab"), ("picks", "cd"), ("other", "e"), ("main", "f")):
        repo.git("checkout", "-qB", branch, "main")
        for file in files:
            repo.write(file, file)
            repo.commit()
    in_background(repo)
    commands = ["rebase main topic", "cherry-pick picks~1 picks", "pull -q --no-rebase --no-edit . other"]
    for number, command in enumerate(commands, 1):
        repo.git(*command.split())
        wait_until_idle(repo)
        assert runs(repo) == number
    assert len(repo.jev("log", "--json").json["receipts"]) == 3
    assert "reused" in assert_allowed(repo)


def test_services_daemons_and_unreviewed_actions_stay_out_of_the_background(repo):
    open_gate(repo)
    repo.action("db", service=True, run='touch "$RUNS.db"; sleep 60')
    repo.action("e2e", effect="check", hooks=["pre-push"], needs=["db"], run='touch "$RUNS.db"')
    repo.action("lint", effect="check", hooks=["pre-push"], run='sleep 60 >/dev/null 2>&1 & echo $! >"$RUNS.daemon"')
    in_background(repo)
    repo.commit()
    wait_until_idle(repo)
    assert runs(repo) == 1 and not os.path.exists(f"{repo.env['RUNS']}.db")
    assert not is_alive(int(Path(f"{repo.env['RUNS']}.daemon").read_text()))

    repo.draft("test", effect="check", hooks=["pre-push"], run='echo unreviewed >>"$RUNS"')
    repo.commit()
    wait_until_idle(repo)
    assert runs(repo) == 1


def test_nothing_starts_on_battery(repo, monkeypatch):
    open_gate(repo)
    state_of(repo).want(repo.git("rev-parse", "HEAD^{tree}"))
    for is_plugged in (False, True):
        monkeypatch.setattr(
            psutil, "sensors_battery", lambda plugged=is_plugged: SimpleNamespace(power_plugged=plugged)
        )
        prove_in_background(repo.git("rev-parse", "HEAD"), str(repo.path), repo.env, Interrupt())
        assert runs(repo) == is_plugged


def test_two_verifications_at_once_run_a_check_and_its_setup_once(repo):
    repo.action("build", run='echo built >>"$RUNS"')
    repo.action("test", effect="check", hooks=["pre-push"], needs=["build"], run=f'echo ran >>"$RUNS"; {GATED} true')
    repo.commit()
    first = repo.start("verify")
    waiting_check(repo)
    second = start_joining(repo, "verify")
    open_gate(repo)
    assert (first.wait(), second.wait(), runs(repo)) == (0, 0, 2)


@pytest.mark.parametrize(("ending", "spoils"), [(signal.SIGINT, False), (signal.SIGKILL, False), (None, True)])
def test_a_pass_is_spoiled_by_an_overlapping_failure_but_not_by_a_cancelled_run(repo, ending, spoils):
    script = f'if mkdir "$RUNS.first"; then {GATED} false; fi'
    repo.action("test", effect="check", hooks=["pre-push"], run=script)
    repo.commit()
    other = repo.start("verify", "--fresh")
    check = waiting_check(repo)
    assert repo.jev("verify").code == 0
    if ending:
        other.send_signal(ending)
    else:
        open_gate(repo)
    assert other.wait() != 0
    assert ("reused" in repo.jev("verify").err) != spoils
    open_gate(repo)
    wait_for(lambda: not is_alive(check))


def test_a_push_shows_only_the_output_of_checks_that_fail(repo):
    open_gate(repo)
    repo.action("lint", effect="check", hooks=["pre-push"], run="echo chatter; echo chatter >&2")
    repo.commit()
    lines = assert_allowed(repo).splitlines()
    assert sum("lint" in line for line in lines) == 1 and not any("chatter" in line for line in lines)
    assert "chatter" in repo.jev("log", "lint", "--output").out
    commit_state(repo, "bad")
    refusal = assert_refused(repo)
    assert "state is bad" in refusal and "chatter" not in refusal


def test_a_commit_hook_takes_over_the_checkout_of_the_run_for_the_commit_before(repo):
    repo.action("where", effect="check", hooks=["pre-commit"], run='pwd >>"$RUNS.places"')
    in_background(repo)
    repo.git("add", "-A")
    repo.git("commit", "-qm", "One")
    older = waiting_check(repo)
    repo.write("state", "good 2\n")
    repo.git("commit", "-qam", "Two")
    first, second = Path(f"{repo.env['RUNS']}.places").read_text().splitlines()
    assert first == second and not is_alive(older)
    open_gate(repo)
    wait_until_idle(repo)
    assert "reused" in assert_allowed(repo)
