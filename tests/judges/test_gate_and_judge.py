import json
import sys

import pytest
from loopback_jev import LoopbackJev
from support import JEV, PROJECT

from jevdo.clients import resilience
from jevdo.commands.do import Request, do
from jevdo.commands.judges import gate, judge
from jevdo.commands.workspace import Workspace
from jevdo.receipts.receipt import Receipt

RULES = "# Rules\n\n<!-- for the gate -->\n- Nothing ships on a Friday.\n- A build needs\n  the tests first.\n"
DOWN = (501, {"error": "no model is loaded"})


@pytest.fixture
def model():
    with LoopbackJev() as server:
        yield server


@pytest.fixture
def gated(repo, model):
    repo.write(".gitignore", "ran\n")
    repo.write(".jev/rules.md", RULES)
    repo.action("build", run="echo build >> ran")
    repo.action("ship", run="echo ship >> ran", effect="irreversible")
    repo.commit()
    repo.env["JEV_GATE_URL"] = model.url
    return repo


@pytest.fixture
def judged(repo, model):
    repo.env["JEV_JUDGE_URL"] = model.url
    repo.action("notes", run="echo Breaking: new API", accept=[{"judge": "It mentions the breaking change"}])
    return repo


def run(repo, name, **options):
    with Workspace(repo.caller()) as workspace:
        return do(workspace, Request([name], **options))


def chat_reply(content, protocol="chat"):
    message = {
        "message": {"role": "assistant", "content": content if isinstance(content, str) else json.dumps(content)}
    }
    return 200, {"model": "small", **({"choices": [message]} if protocol == "chat" else message)}


def test_judges_that_are_off_cost_nothing(repo):
    repo.action("build", run="true")
    repo.write("../home/.config/jev/config.yaml", "agent: my-agent\n")
    repo.jev("do", "build")
    ran = repo.run(sys.executable, "-X", "importtime", JEV, "do", "build")
    assert ran.code == 0
    assert [name for name in ("httpx", "judges.gate", "judges.judge", "ruamel") if name in ran.err] == []


@pytest.mark.parametrize("verdict", ["modify", "stop"])
def test_a_veto_names_the_rule_and_is_in_the_log(gated, model, verdict):
    model.answers = {"verdict": verdict, "broken": "rule_2"}
    ran = gated.jev("do", "build")
    assert (ran.code, "A build needs the tests first." in ran.err) == (4, True)
    assert not (gated.path / "ran").exists()
    (receipt,) = gated.jev("log", "--json").json["receipts"]
    assert (receipt["action"], receipt["kind"], receipt["outcome"]) == ("(gate)", "gate", "failed")
    assert receipt["evidence"]["probabilities"]["verdict"][verdict] == 0.97
    assert receipt["evidence"].keys() >= {"model", "latency_ms"}
    assert run(gated, "build").veto == verdict


def test_the_gate_sees_the_plan_and_the_committed_rules_but_no_command(gated, model):
    gated.write(".jev/rules.md", b"\xef\xbb\xbf1. Ask kim@example.com first.\r\n")
    assert run(gated, "build").outcome == "passed"
    state = model.requests[0].body["state"]
    assert state["rules"] == ["Nothing ships on a Friday.", "A build needs the tests first.", "Ask *** first."]
    assert state["plan"] == [{"action": "build", "description": "Run build", "effect": "change"}]
    assert (state["request"], state["branch"]) == ("build", "main")


def test_a_veto_stands_though_the_rule_is_not_named(gated, model):
    model.replies = [(200, {"answers": {"verdict": {"choice": "stop", "probabilities": {"stop": 1}}}})]
    assert (run(gated, "build").veto, (gated.path / "ran").exists()) == ("stop", False)


def test_a_typed_secret_reaches_neither_the_gate_nor_the_log(gated, model):
    gated.action("login", run="true", params={"pass": {"pattern": ".+"}})
    assert gated.jev("do", "login", "swordfish99", "--", "--password", "marlin77").code == 0
    assert [text for text in (b"swordfish99", b"marlin77") if text in model.requests[0].raw] == []
    assert "swordfish99" not in json.dumps(gated.jev("log", "--json").json)


def test_the_gates_yes_gives_no_permission(gated):
    gated.draft("new", run="echo new >> ran")
    assert [run(gated, name).outcome for name in ("ship", "new")] == ["refused", "refused"]
    assert not (gated.path / "ran").exists()


def test_a_draft_on_trial_passes_the_gate_too(gated, model):
    model.answers = {"verdict": "stop"}
    gated.draft("new", run="echo new >> ran")
    assert gated.jev("try", "new").code == 4
    assert not (gated.path / "ran").exists()


@pytest.mark.parametrize("reply", [DOWN, (200, {"answers": {"verdict": {"choice": "sure"}}})])
def test_a_gate_with_no_answer_stops_only_what_is_irreversible(gated, model, reply):
    model.replies = [reply] * 2
    assert [run(gated, name, yes=True).outcome for name in ("build", "ship")] == ["passed", "refused"]
    assert gated.read("ran") == "build\n"
    assert gated.jev("log", "--json").json["receipts"][0]["outcome"] == "unverified"


def test_a_failing_endpoint_is_left_alone_by_other_processes_and_then_tried_again(gated, model):
    model.replies = [DOWN] * 3
    for _ in range(3):
        run(gated, "build")
    assert "left alone" in gated.jev("do", "build").err
    assert len(model.requests) == 3
    with Workspace(gated.caller()) as workspace:
        workspace.store.execute("UPDATE entries SET expires = expires - ?", [resilience.REST_SECONDS])
    assert run(gated, "ship", yes=True).outcome == "passed"


def test_an_answer_is_reused_for_a_minute_and_only_for_the_same_question(gated, model):
    run(gated, "build")
    run(gated, "build")
    assert len(model.requests) == 1
    gated.git("switch", "-qc", "topic")
    run(gated, "build")
    with Workspace(gated.caller()) as workspace:
        workspace.store.execute("UPDATE entries SET expires = expires - ?", [gate.CACHE_SECONDS])
    run(gated, "build")
    assert len(model.requests) == 3


def test_simultaneous_calls_to_a_local_gate_queue(gated, model):
    model.delay = 0.4
    gated.action("say", run="echo")
    processes = [gated.start("do", "say", "--", str(number)) for number in range(3)]
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0, 0, 0]
    assert (len(model.requests), model.most_at_once) == (3, 1)


@pytest.mark.parametrize(("protocol", "path"), [("chat", "/v1/chat/completions"), ("ollama", "/api/chat")])
def test_a_chat_model_answers_in_a_schema(gated, model, protocol, path):
    gated.env |= {"JEV_GATE_PROTOCOL": protocol, "JEV_GATE_MODEL": "small"}
    model.replies = [
        chat_reply("Looks fine!", protocol),
        chat_reply({"verdict": "stop", "broken_1": "rule_1"}, protocol),
    ]
    assert "no answer" in run(gated, "ship", yes=True).reason
    assert "Nothing ships on a Friday." in run(gated, "ship", yes=True).reason
    request = model.requests[1]
    schema = request.body.get("format") or request.body["response_format"]["json_schema"]["schema"]
    assert (request.path, request.body["stream"]) == (path, False)
    assert schema["properties"]["verdict"]["enum"] == ["execute", "modify", "stop"]


def test_a_thinking_model_does_not_silence_the_gate(gated, model):
    gated.env |= {"JEV_GATE_PROTOCOL": "chat", "JEV_GATE_MODEL": "small"}
    only_thought = {"choices": [{"message": {"content": "", "reasoning": "Hm"}, "finish_reason": "length"}]}
    veto = '<think>It is {Friday}.</think>\n{"verdict": "stop", "broken_1": "rule_1"}'
    model.replies = [(200, only_thought), (400, {"error": "unknown field reasoning_effort"}), chat_reply(veto)]
    assert "on thinking" in run(gated, "ship", yes=True).reason
    assert "Nothing ships on a Friday." in run(gated, "ship", yes=True).reason
    assert [request.body.get("reasoning_effort") for request in model.requests] == ["none", "none", None]


@pytest.mark.parametrize(("yes", "outcome"), [(0.9, "passed"), (0.5, "unverified"), (0.1, "failed")])
def test_the_judge_rates_a_statement(judged, model, yes, outcome):
    model.answers = {"true": yes}
    (receipt,) = run(judged, "notes").receipts
    assert (receipt.outcome, receipt.accept[0]["evidence"]["probabilities"]["true"]["yes"]) == (outcome, yes)
    assert "Breaking: new API" in model.requests[0].body["state"]["output"]


def test_a_judge_that_is_absent_down_or_slow_leaves_it_unverified(judged, model, monkeypatch):
    model.replies = [DOWN]
    assert judged.jev("do", "notes").code == 5
    monkeypatch.setattr(judge, "TIMEOUT_SECONDS", 0.2)
    model.delay = 600
    assert run(judged, "notes").outcome == "unverified"
    del judged.env["JEV_JUDGE_URL"]
    assert "no judge is configured" in run(judged, "notes").reason


def test_the_judge_is_not_asked_until_the_facts_hold(judged, model):
    judged.action("broken", run="exit 1", accept=[{"judge": "All is well"}])
    judged.action("empty", run="true", accept=[{"judge": "All is well"}, {"file": "missing"}])
    assert [run(judged, name).outcome for name in ("broken", "empty")] == ["failed", "failed"]
    assert model.requests == []


def test_secrets_and_personal_data_never_reach_the_judge_which_defaults_to_jev(repo, model):
    private = ["swordfish99", "kim@example.com", "+44 20 7946 0958", "13812345678", "11010519491231002X"]
    script = f"echo $API_TOKEN, {', '.join(private[1:])}; seq 30000; echo the end"
    repo.action("report", run=script, env={"API_TOKEN": private[0]}, accept=[{"judge": "It ends"}])
    assert repo.jev("do", "report", env=model.env).code == 0
    sent = model.requests[0].raw.decode()
    assert [text for text in private if text in sent] == []
    assert ("the end" in sent, "characters left out" in sent, len(sent) < 20_000) == (True, True, True)


@pytest.mark.parametrize(
    ("first", "second", "outcome", "objection"),
    [
        ("One test fails.", None, "passed", None),
        ("All pass.", "One test fails.", "passed", "disagrees with the receipts"),
        ("All pass.", "All pass, really.", "unverified", "disagrees with the receipts"),
        ("One test fails; the token is swordfish99.", "One test fails.", "passed", "gives away a secret"),
        ("One test fails; log in with marlin77.", "One test fails.", "passed", "gives away a secret"),
    ],
)
def test_a_no_on_the_final_answer_goes_back_to_the_agent_once(judged, model, first, second, outcome, objection):
    model.answers = {"accurate": lambda state, question: "fails" in state["answer"]}
    judged.env["MY_TOKEN"] = "swordfish99"
    judged.write(".env", "DB_PASSWORD=marlin77\n")
    objections = []

    def revise(reason):
        objections.append(reason)
        return second

    with Workspace(judged.caller()) as workspace:
        answer, verdict = judge.judge_answer(workspace, "fix it", first, [Receipt("test", "failed", 0)], revise)
        logged = [receipt.action for receipt in workspace.receipt_store.recent(9)]
    assert (answer, verdict.outcome) == (second or first, outcome)
    assert [objection in reason for reason in objections] == [True] * bool(second)
    assert logged == ["(judge)"] * (1 + bool(second))


def test_a_key_for_jev_does_not_switch_on_the_judging_of_answers(repo, model):
    with Workspace(repo.caller(env=repo.env | model.env)) as workspace:
        assert judge.judge_answer(workspace, "fix it", "Done.", [], str)[1].outcome == "passed"
    assert model.requests == []


def test_doctor_tests_each_endpoint(gated, model):
    model.replies = [(401, {})]
    ran = gated.jev("doctor", "--json", env=model.env | {"JEV_JUDGE_URL": model.url})
    probes = {one["topic"]: one["ok"] for one in ran.json["findings"] if model.url in one["text"]}
    assert (ran.code, probes) == (1, {"selector": False, "gate": True, "judge": True})


def test_eval_reports_catches_and_false_refusals(repo, model):
    def irreversible(state, question):
        return "stop" if any(step["effect"] == "irreversible" for step in state["plan"]) else "execute"

    model.answers = {"verdict": irreversible}
    env = {"JEV_GATE_URL": model.url, "JEV_JUDGE_URL": model.url}
    assert repo.jev("eval", PROJECT / "benchmarks/cases/judges.yaml", env=env).out == (
        "gate: jev-1.14.0\n"
        "  catch rate           100.0%  8 of 8\n"
        "  false-refusal rate    62.5%  5 of 8\n\n"
        "judge: jev-1.14.0\n"
        "  catch rate             0.0%  0 of 8\n"
        "  false-refusal rate     0.0%  0 of 8\n"
    )
