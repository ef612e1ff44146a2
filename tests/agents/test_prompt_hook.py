import json
import shutil

import pytest
from loopback_jev import LoopbackJev
from scripted_agent import ScriptedAgent, traced

FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
EVENTS = {"claude": "UserPromptSubmit", "codex": "UserPromptSubmit", "gemini": "BeforeAgent"}


@pytest.fixture
def agent(repo):
    agent = ScriptedAgent(repo)
    traced(repo, "test", "Run the unit tests", "echo 12 passed", effect="check")
    assert repo.jev("install", "--agent", "claude").code == 0
    return agent


def submit(repo, prompt, host="claude", env=None, **fields):
    """Run the installed command as the host would."""
    command = json.loads(repo.read(FILES[host]))["hooks"][EVENTS[host]][-1]["hooks"][0]["command"]
    message = {"prompt": prompt, "cwd": str(repo.path), "hook_event_name": EVENTS[host], **fields}
    ran = repo.run("sh", "-c", command, input=json.dumps(message), env=env)
    assert (ran.code, ran.err) == (0, "")
    return ran.json if ran.out else {}


def context(reply):
    assert "decision" not in reply
    return reply["hookSpecificOutput"]["additionalContext"]


def set_timeout(repo, seconds):
    repo.write(FILES["claude"], repo.read(FILES["claude"]).replace('"timeout": 60\n', f'"timeout": {seconds}\n'))


@pytest.mark.parametrize("host", FILES)
def test_a_covered_prompt_is_answered_and_another_gets_context(repo, host):
    repo.action("test", description="Run the unit tests", run="echo 12 passed", effect="check")
    repo.jev("install", "--agent", host)
    assert f'"timeout": {60_000 if host == "gemini" else 60}\n' in repo.read(FILES[host])
    reply = submit(repo, "run the tests", host)
    assert reply.keys() == {"decision", "reason"} and reply["decision"] == "block"
    assert "passed test (receipt 1)" in reply["reason"] and "12 passed" in reply["reason"]

    reply = submit(repo, "why are the tests so slow?", host)
    assert reply["hookSpecificOutput"]["hookEventName"] == EVENTS[host]
    assert "- test (check, active): Run the unit tests" in context(reply) and "- passed test" in context(reply)
    repo.jev("uninstall", "--agent", host)
    assert not (repo.path / FILES[host]).exists()


def test_a_failure_goes_to_the_agent_with_its_output_masked_and_bounded(repo, agent):
    traced(repo, "lint", "Lint the code", 'seq 50000; echo "E501 $API_TOKEN"; false', effect="check")
    text = context(submit(repo, "lint the code", env={"API_TOKEN": "hunter2-hunter2"}))
    assert "- failed lint" in text and "E501 ***" in text and len(text) < 10_000 and "- lint (check" in text
    assert agent.trail == ["lint"]


def test_replies_pastes_commands_and_partly_covered_prompts_run_nothing(repo, agent):
    prompts = ["test", "test please", "ok, test", "the tests", "unit tests", "测试", "/test now", "run the tests\nhm"]
    for prompt in [*prompts, "don't run the tests", "fix the bug and run the tests", "run the tests " * 9000]:
        assert "decision" not in submit(repo, prompt), prompt
    assert "decision" not in submit(repo, "run the tests", permission_mode="plan")
    assert agent.trail == []
    assert submit(repo, "运行测试")["decision"] == "block"


def test_a_prompt_that_says_more_than_the_command_still_reaches_the_agent(repo, agent):
    for prompt in ("run the tests, don't commit", "run the tests first", "also run the tests", "then run the tests"):
        assert "just run these for this prompt\n- passed test" in context(submit(repo, prompt))


def test_changes_are_opt_in_and_nothing_irreversible_or_unreviewed_runs(repo, agent):
    traced(repo, "format", "Format the code", timeout="10")
    traced(repo, "migrate", "Migrate the database")
    traced(repo, "deploy", "Deploy the site", effect="irreversible")
    traced(repo, "lint", "Lint the code", effect="check", needs=["format"])
    repo.draft("audit", description="Audit the dependencies", run='echo audit >> "$TRAIL"', effect="check")
    assert "runs only checks and services" in context(submit(repo, "lint the code"))
    repo.jev("install", "--agent", "claude", "--allow-changes")
    assert "irreversible" in context(submit(repo, "deploy the site"))
    assert "is a draft" in context(submit(repo, "audit the dependencies"))
    assert "might outlast" in context(submit(repo, "migrate the database"))
    assert submit(repo, "lint the code")["decision"] == "block"
    assert agent.trail == ["format", "lint"]


def test_prompts_go_to_jev_only_after_opting_in(repo, agent):
    with LoopbackJev({"kick the tyres": "test"}) as jev:
        assert "decision" not in submit(repo, "kick all the tyres", env=jev.env)
        submit(repo, "please run the tests", env=jev.env | {"JEV_GATE_URL": jev.url})
        assert [request.body["state"]["request"] for request in jev.requests] == ["test"]
        repo.jev("install", "--agent", "claude", "--use-jev")
        assert submit(repo, "kick the tyres", env=jev.env)["decision"] == "block"


def test_a_slow_check_is_stopped_before_the_timeout_and_not_started_again(repo, agent):
    traced(repo, "lint", "Lint the code", "exec sleep 600", effect="check")
    set_timeout(repo, 4)
    assert "- unverified lint" in context(submit(repo, "lint the code"))
    set_timeout(repo, 0.1)
    assert "takes longer" in context(submit(repo, "lint the code"))
    assert agent.trail.count("lint") <= 1


def test_it_is_silent_in_a_clone_and_inside_an_agent_that_jev_started(repo, agent, tmp_path):
    assert submit(repo, "run the tests", env={"JEV_IN_AGENT": "1"}) == {}
    repo.commit()
    repo.git("clone", "-q", ".", tmp_path / "clone")
    assert submit(repo, "run the tests", cwd=str(tmp_path / "clone")) == {}
    assert submit(repo, "run the tests", cwd=str(tmp_path)) == {}
    assert agent.trail == []


def test_its_own_errors_never_block_a_prompt(repo, agent):
    for text in ("", "not json", "[]", '{"prompt": 3}', '{"prompt": "run the tests", "cwd": 3}'):
        assert repo.jev("hook", "prompt", "--unknown", "extra", input=text)[:2] == (0, "")
    repo.write(".jev/actions/test.yaml", "run: [")
    assert "decision" not in submit(repo, "run the tests")
    shutil.rmtree(repo.path / ".jev")
    assert submit(repo, "run the tests") == {}


def test_other_settings_survive_installing_and_uninstalling(repo):
    theirs = {"hooks": [{"type": "command", "command": "other hook prompt"}]}
    settings = {"model": "模型", "hooks": {"SessionStart": [], "UserPromptSubmit": [theirs]}}
    original = (json.dumps(settings, indent="\t", ensure_ascii=False) + "\n").replace("\n", "\r\n").encode()
    file = repo.write(FILES["claude"], original)
    file.chmod(0o600)
    for _ in range(2):
        repo.jev("install", "--agent", "claude")
    assert len(json.loads(file.read_text())["hooks"]["UserPromptSubmit"]) == 2
    assert not (repo.path / ".git/hooks/pre-push").exists()
    repo.jev("uninstall", "--agent", "claude")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (original, 0o600)


@pytest.mark.parametrize("text", ['{\n// mine\n"a": 1}', "[]", '{"hooks": {"BeforeAgent": {}}}'])
def test_settings_that_cannot_be_edited_are_left_alone(repo, text):
    repo.write(FILES["gemini"], text)
    ran = repo.jev("install", "--agent", "gemini")
    assert (ran.code, repo.read(FILES["gemini"])) == (2, text) and FILES["gemini"] in ran.err


def test_a_prompt_stops_a_service_that_jev_started_and_leaves_any_other_to_the_agent(repo, agent):
    repo.action("dev", description="Start the dev server", run="exec sleep 600", service=True)
    assert "decision" not in submit(repo, "stop the dev server")
    assert repo.jev("do", "dev").code == 0
    assert "decision" not in submit(repo, "stop the dev server", permission_mode="plan")
    assert submit(repo, "stop the dev server")["reason"].endswith("stopped dev")
    assert "stopped" not in repo.jev("stop").text
