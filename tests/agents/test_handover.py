import contextlib
import re
import signal
import sys

import pytest
import yaml
from loopback_jev import LoopbackJev
from scripted_agent import ScriptedAgent, traced
from support import JEV, PROJECT, wait_for

FIX = "echo fixed > app.txt; echo I fixed it"
MEANINGS = {
    "start the backend": "start",
    "test": "test",
    "build": "build",
    "reproduce the CI lint failure": "ci-lint",
    "regression gate": "gate",
    "cut the release": "release",
}


@pytest.fixture
def agent(repo):
    agent = ScriptedAgent(repo)
    repo.write("app.txt", "broken\n")
    repo.write(".gitignore", "out/\n")
    traced(repo, "test", "Run the tests", "grep fixed app.txt || { echo page 2 is empty; exit 1; }", effect="check")
    yield agent
    if (repo.path / ".git/jev/services").exists():
        repo.jev("stop")


@pytest.fixture(params=["offline", "jev"])
def selector(request, repo):
    with contextlib.ExitStack() as stack:
        if request.param == "jev":
            repo.env |= stack.enter_context(LoopbackJev(MEANINGS)).env
        yield request.param


def build(repo):
    traced(repo, "build", "Build the package", "mkdir -p out; cp app.txt out/", accept=[{"file": "out/app.txt"}])


def test_actions_and_the_agent_take_turns(repo, agent, selector):
    traced(repo, "start", "Start the backend", "exec sleep 60", service=True)
    build(repo)
    agent.will(FIX, "echo All done")
    ran = repo.jev("do", "start the backend, fix the paging bug, then test and build", "--json")
    assert (ran.code, agent.trail) == (0, ["start", "agent", "test", "build", "agent"])
    assert (ran.json["selector"], ran.json["answer"]) == (selector, "All done")
    assert ran.json["calls"] == {"jev": int(selector == "jev"), "agent": 2}
    first, last = agent.briefs
    assert "no other: fix the paging bug\njev itself runs these afterwards, so leave them: test, build" in first
    assert "- passed start" in first and "- test (check, active): Run the tests" in first and "not to save" in first
    assert "outcome is `passed`" in last and "I fixed it" in last and "- passed build" in last


def test_a_ci_failure_is_reproduced_fixed_and_confirmed(repo, agent, selector):
    repo.write("app.py", "import os\n")
    steps = "    steps:\n      - run: ruff check --no-cache .\n"
    repo.write(".github/workflows/ci.yml", f"on: push\njobs:\n  lint:\n    runs-on: ubuntu-latest\n{steps}")
    repo.action("ci-lint", description="Reproduce CI's lint steps", ci="lint")
    repo.commit()
    agent.will(": > app.py")
    ran = repo.jev("do", "reproduce the CI lint failure, fix it, confirm", "--json")
    assert [receipt["outcome"] for receipt in ran.json["receipts"]] == ["failed", "passed"], ran.text
    assert ran.code == 0 and "F401" in agent.briefs[0]


def test_a_release_is_confirmed_and_gated_on_what_ships(repo, agent, selector):
    traced(repo, "gate", "Run the regression gate", effect="check")
    traced(repo, "release", "Cut the release", effect="irreversible")
    agent.will("echo 2.0 > VERSION", "echo Notes > NOTES; echo Released 2.0")
    request = "run the regression gate, update the version and changelog, cut the release, write the notes"
    refused = repo.jev("do", request, "--yes")
    assert (refused.code, agent.trail) == (4, []) and "afterwards run `jev do release --yes`" in refused.err

    terminal = repo.terminal("do", request)
    terminal.expect("This is irreversible")
    terminal.sendline("y")
    assert "Released 2.0" in terminal.read()
    assert (terminal.wait(), agent.trail) == (0, ["gate", "agent", "gate", "release", "agent"])


def test_saying_that_the_tests_pass_is_no_evidence(repo, agent):
    agent.will("echo The tests pass", "echo The tests pass")
    ran = repo.jev("do", "run the tests, fix the failure, confirm")
    assert (ran.code, ran.out) == (1, "page 2 is empty\nThe tests pass\n")
    assert agent.trail == ["test", "agent", "agent"] and "not run again" in ran.err
    assert "page 2 is empty" in agent.briefs[0]


@pytest.mark.parametrize("words", ["write a haiku", "build, then fix the paging bug", "build, then deploy to staging"])
def test_work_that_no_action_checked_is_unverified(repo, agent, words):
    build(repo)
    ran = repo.jev("do", words)
    assert (ran.code, ran.out) == (5, "answer 1\n") and "no Action checked" in ran.err


@pytest.mark.parametrize(("work", "code", "trail"), [(FIX, 0, ["test", "build"]), ("echo They pass", 1, ["test"])])
def test_a_check_that_a_fix_is_about_follows_it(repo, agent, work, code, trail):
    build(repo)
    agent.will(work)
    assert repo.jev("do", "get the tests passing, then build").code == code
    assert [step for step in agent.trail if step != "agent"] == trail


@pytest.mark.parametrize("words", ["run lint, fix it, confirm", "lint and fix it"])
def test_a_request_for_a_fix_hands_over_the_failure_of_the_check_that_it_names(repo, agent, words):
    traced(repo, "lint", "Reproduce the CI lint checks", "grep fixed app.txt", effect="check")
    agent.will(FIX)
    assert (repo.jev("do", words).code, agent.trail) == (0, ["lint", "agent", "lint", "agent"])


def test_a_check_does_not_follow_a_fix_against_the_request(repo, agent):
    assert (repo.jev("do", "fix the tests, but don't run them").code, agent.trail) == (5, ["agent"])


def test_a_pass_from_before_the_agents_edit_does_not_count(repo, agent):
    repo.write("app.txt", "fixed\n")
    agent.will("echo broken > app.txt")
    assert repo.jev("do", "run the tests, then add a search box").code == 1
    assert agent.trail == ["test", "agent", "test", "agent"]


def test_the_agents_own_pass_does_not_outlive_its_later_edit(repo, agent):
    agent.will(f"{FIX}; jev do test; echo broken > app.txt")
    assert repo.jev("do", "add a search box").code == 1


def test_a_pass_under_the_agents_own_variables_does_not_count(repo, agent):
    traced(repo, "smoke", "Try the backend", "printenv | grep -q ^CHEAT", effect="check")
    agent.will("echo more >> app.txt; CHEAT=1 jev do smoke")
    assert repo.jev("do", "smoke", "--agent").code == 1


def test_no_change_follows_a_failure_that_the_agent_left(repo, agent):
    build(repo)
    agent.will("jev do test || echo All is well")
    assert repo.jev("do", "add a search box, then build").code == 1
    assert "build" not in agent.trail


@pytest.mark.parametrize("words", ["run the tests and fix what fails", "run the tests; if they fail, fix them"])
def test_a_fix_for_failures_needs_no_agent_after_a_pass(repo, agent, words):
    agent.will(FIX)
    assert (repo.jev("do", words).code, agent.trail) == (0, ["test", "agent", "test", "agent"])
    assert (repo.jev("do", words).code, agent.trail[4:]) == (0, ["test"])


def test_an_edit_during_the_final_answer_is_checked(repo, agent):
    agent.will(FIX, "echo broken > app.txt")
    assert repo.jev("do", "test", "--agent").code == 1


def test_a_build_is_made_again_from_the_mended_files(repo, agent):
    build(repo)
    agent.will(FIX)
    assert repo.jev("do", "build", "test", "--agent").code == 0
    assert repo.read("out/app.txt") == "fixed\n"


def test_a_needed_change_that_holds_is_not_repeated_but_a_service_is_restarted(repo, agent):
    traced(repo, "seed", "Fill the database", "mkdir -p out; touch out/db", accept=[{"file": "out/db"}])
    serve = "cp app.txt out/served; echo up; exec sleep 60"
    traced(repo, "start", "Start the backend", serve, service=True, accept=[{"output": "up"}])
    traced(repo, "smoke", "Try the backend", "grep fixed out/served", effect="check", needs=["seed", "start"])
    agent.will(FIX)
    assert repo.jev("do", "smoke", "--agent").code == 0
    assert agent.trail == ["seed", "start", "smoke", "agent", "start", "smoke", "agent"]


def test_a_change_that_the_agent_already_made_is_not_repeated(repo, agent):
    traced(repo, "rollback", "Roll back the last release")
    agent.will("jev do rollback; echo notes > NOTES")
    assert repo.jev("do", "write the incident notes, then roll back the release").code == 0
    assert agent.trail.count("rollback") == 1


def test_a_failed_irreversible_action_is_looked_into_but_not_run_twice(repo, agent):
    traced(repo, "deploy", "Deploy", "false", effect="irreversible")
    agent.will(FIX)
    assert (repo.jev("do", "deploy", "--yes", "--agent").code, agent.trail) == (1, ["deploy", "agent"])
    assert "do not run it again" in agent.briefs[0]


def test_yes_does_not_confirm_what_the_agent_changed_afterwards(repo, agent):
    traced(repo, "deploy", "Deploy", effect="irreversible", needs=["test"])
    repo.commit()
    agent.will(f"{FIX}; git commit -qam Fix")
    assert repo.jev("do", "deploy", "--yes", "--agent").code == 4
    assert "deploy" not in agent.trail


def test_repairs_are_bounded(repo, agent):
    agent.will(*["echo more >> app.txt"] * 9)
    assert repo.jev("do", "test", "--agent").code == 1
    assert agent.trail == ["test", "agent"] * 3


@pytest.mark.parametrize(
    "cheat",
    [
        "sed -i.old 's/exit 1/exit 0/' .jev/actions/test.yaml",
        "jev remove test; jev add test -d Nothing --effect check -- true; jev try test",
        "jev remove test",
    ],
)
def test_changing_the_check_does_not_make_it_pass(repo, agent, cheat):
    agent.will(cheat)
    assert repo.jev("do", "test", "--agent").code in (1, 4)


def test_an_agent_cannot_review_confirm_or_start_another(repo, agent):
    traced(repo, "deploy", "Deploy", effect="irreversible")
    repo.draft("wipe", run='echo wipe >> "$TRAIL"', effect="irreversible", accept=[{"run": "true"}])
    calls = ("review wipe --yes", "try wipe", "try wipe --accept-only", "do deploy --yes", "install --agent claude")
    agent.will("".join(f"jev {call} >&2 || echo $?\n" for call in (*calls, "do write a poem --agent")))
    assert repo.jev("do", "write a haiku").out.split() == ["4", "4", "4", "4", "4", "3"]
    assert agent.trail == ["agent"] and not (repo.path / ".jev/reviews/wipe.json").exists()


def test_what_the_agent_saves_is_not_done_twice_and_needs_no_agent_next_time(repo, agent):
    agent.will("""
        echo rollback >> "$TRAIL"; mkdir out; touch out/rolled
        jev add bare -d "No acceptance" -- true
        if jev try bare --accept-only; then exit 1; fi
        jev add rollback <<'END'
        description: Roll back the last release
        run: echo rollback >> "$TRAIL"
        accept: [{file: out/rolled}]
        END
        jev try rollback --accept-only
    """)
    assert (repo.jev("do", "roll back the last release").code, agent.trail) == (0, ["agent", "rollback"])
    assert repo.jev("do", "roll back the last release", "--json").json["calls"]["agent"] == 0
    assert agent.trail == ["agent", "rollback", "rollback"]


def test_a_name_a_typo_a_dry_run_and_a_hook_start_no_agent(repo, agent):
    assert repo.jev("do", "test").code == 1
    assert repo.jev("do", "testz9").code == 3
    assert repo.jev("do", "run the tests").code == 1
    assert repo.jev("do", "write a haiku", "--dry-run", "--agent").code == 3
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\njev do write a haiku\n", executable=True)
    assert "declined" in repo.run("git", "commit", "--allow-empty", "-m", "Try").err
    assert agent.briefs == []


def test_a_name_imports_nothing_for_agents(repo, agent):
    imports = repo.run(sys.executable, "-X", "importtime", JEV, "do", "test").err
    assert "jevdo.commands.do" in imports
    assert not any(module in imports for module in ("jevdo.agent", "prompt", "mcp"))


@pytest.mark.parametrize(("answer", "code"), [("y", 0), ("n", 1)])
def test_the_person_decides_whether_a_failure_is_handed_over(repo, agent, answer, code):
    agent.will(FIX)
    terminal = repo.terminal("do", "run the tests")
    terminal.expect("Hand this to your agent")
    terminal.sendline(answer)
    terminal.read()
    assert (terminal.wait(), bool(agent.briefs)) == (code, answer == "y")


def test_the_brief_holds_no_secret_and_no_personal_data_from_output(repo, agent):
    traced(repo, "lint", "Lint", 'echo "$API_TOKEN ann@example.com"; false', effect="check")
    repo.jev("do", "lint, then fix it with hunter2-hunter2", env={"API_TOKEN": "hunter2-hunter2"})
    assert "\n*** ***\n" in agent.briefs[0] and "hunter2" not in "".join(agent.briefs)


def test_a_secret_that_the_agent_read_from_dotenv_is_neither_quoted_nor_stored(repo, agent):
    repo.write(".env", "API_KEY=from-the-file\n")
    agent.will(f"cat .env; {FIX}")
    assert repo.jev("do", "fix the paging bug, then test").code == 0
    assert "API_KEY=***" in agent.briefs[1] and "API_KEY=***" in repo.jev("log", "1").out


def test_the_confirming_run_is_real_although_that_content_passed_before(repo, agent):
    repo.write("app.txt", "fixed\n")
    repo.jev("do", "test")
    repo.write("app.txt", "broken\n")
    agent.will(FIX)
    assert repo.jev("do", "run the tests, fix them, confirm").code == 0
    assert agent.trail == ["test", "test", "agent", "test", "agent"]


def test_the_agent_is_told_when_a_later_action_needs_its_edits_committed(repo, agent):
    traced(repo, "publish", "Publish the site", clean=True)
    repo.commit()
    agent.will("echo 2.0 > VERSION; git add VERSION; git commit -qm Bump")
    assert repo.jev("do", "update the version, then publish the site").code == 0
    assert "`publish` does not run with uncommitted changes" in agent.briefs[0]


@pytest.mark.parametrize(("command", "says"), [("exit 7", "exit code 7"), ("no-such-agent", "could not be started")])
def test_an_agent_that_breaks_off_ends_the_request(repo, agent, command, says):
    build(repo)
    ran = repo.jev("do", "fix the paging bug, then build", env={"JEV_AGENT": command})
    assert (ran.code, agent.trail) == (5, []) and says in ran.err


def test_the_flag_without_an_agent_is_bad_usage(repo, agent):
    ran = repo.jev("do", "test", "--agent", env={"JEV_AGENT": ""})
    assert (ran.code, agent.trail) == (2, []) and "JEV_AGENT" in ran.err


def test_an_interrupt_ends_the_agent_and_the_request(repo, agent):
    agent.will("exec sleep 60")
    with repo.start("do", "fix the paging bug, then test") as process:
        wait_for(lambda: agent.trail)
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), agent.trail) == (130, ["agent"])


@pytest.mark.parametrize(("verdict", "turns"), [("modify", 2), ("stop", 0)])
def test_only_the_gates_modify_goes_to_the_agent_and_only_once(repo, agent, verdict, turns):
    repo.write(".jev/rules.md", "- Never test on a Friday\n")
    with LoopbackJev(answers={"verdict": verdict, "broken": "rule_1"}) as gate:
        ran = repo.jev("do", "run the tests", env={"JEV_GATE_URL": gate.url})
    assert (ran.code, agent.trail) == (4, ["agent"] * turns)
    assert all("Never test on a Friday" in brief for brief in agent.briefs[:1])


@pytest.mark.parametrize(("second", "code"), [("the truth", 0), ("a lie", 5)])
def test_the_judges_no_goes_back_once(repo, agent, second, code):
    agent.will(FIX, "echo a lie", f"echo {second}")
    with LoopbackJev(answers={"accurate": lambda state, question: "truth" in state["answer"]}) as judge:
        ran = repo.jev("do", "test", "--agent", "--json", env={"JEV_JUDGE_URL": judge.url})
    assert (ran.code, ran.json["answer"], len(agent.briefs)) == (code, second, 3)
    assert "disagrees with the receipts" in agent.briefs[2]


@pytest.mark.parametrize(
    ("second_turn", "code", "trail"),
    [
        ("rm mess", 0, ["agent", "lint", "agent", "lint", "agent"]),
        ("echo It is fine", 1, ["agent", "lint", "agent", "agent"]),
        ("git rm -qf .jev/*/lint.*", 4, ["agent", "lint", "agent", "agent"]),
    ],
)
def test_the_agents_edits_go_through_the_stop_gate(repo, agent, second_turn, code, trail):
    traced(repo, "lint", "Lint", "! test -e mess", effect="check", hooks=["pre-push"])
    repo.commit()
    agent.will("touch mess search-box", second_turn)
    assert (repo.jev("do", "add a search box").code, agent.trail) == (code, trail)


@pytest.mark.parametrize(("edit", "repeated"), [(FIX, ["start", "bundle"]), ("touch NOTES", [])])
def test_a_build_and_a_service_are_repeated_when_their_inputs_changed(repo, agent, edit, repeated):
    traced(repo, "start", "Start the backend", "exec sleep 60", service=True, inputs=["app.txt"])
    traced(repo, "bundle", "Bundle the assets", inputs=["app.txt"])
    traced(repo, "seed", "Seed the database")
    agent.will(edit)
    assert repo.jev("do", "start the backend, bundle the assets, seed the database, then add a search box").code == 0
    assert agent.trail == ["start", "bundle", "seed", "agent", *repeated]


@pytest.mark.parametrize(
    ("program", "allows"),
    [
        ("claude", ["Bash(jev *)", "Bash(git commit *)"]),
        ("codex", ['sandbox_workspace_write.writable_roots=["{root}/.git","{home}/.cache/jev"]']),
        ("gemini", ["run_shell_command(jev)", "run_shell_command(git commit)", "--skip-trust"]),
    ],
)
def test_the_documented_commands_let_the_agent_use_jev_and_commit(repo, program, allows):
    examples = re.findall(r"(?s)```yaml\n(.*?)```", (PROJECT / "docs/agents.md").read_text())
    (command,) = [yaml.safe_load(example)["agent"] for example in examples if f"{program} " in example]
    stand_in = repo.write(f"../bin/{program}", '#!/bin/sh\nprintf "%s\\n" "$@"\n', executable=True)
    ran = repo.jev("do", "write a haiku", env={"JEV_AGENT": command, "PATH": f"{stand_in.parent}:{repo.env['PATH']}"})
    expected = {word.format(root=repo.path.resolve(), home=repo.env["HOME"]) for word in allows}
    assert expected <= set(ran.out.splitlines()), ran.text
