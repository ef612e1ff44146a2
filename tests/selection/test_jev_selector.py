import json
import socket

import pytest
from loopback_jev import KEY, LoopbackJev
from shop import ACTIONS, index_of, said
from typesafe_sdk._schemas.models import SystemOneRequest, SystemOneResponse

from jevdo.caller import Caller, Events, Interrupt
from jevdo.clients import http
from jevdo.clients.errors import ModelError
from jevdo.config import Endpoint
from jevdo.selection.choose import run_selector
from jevdo.selection.jev import selector as jev_selector
from jevdo.store.database import Store

SHOP = index_of(ACTIONS)


@pytest.fixture
def jev():
    meanings = {"suite": "test", "go live": "deploy env=production", "api": "lint project=api", "number": "bump"}
    with LoopbackJev(meanings | {"teste und baue": ["test", "build"], "wheel": "build"}) as server:
        yield server


@pytest.fixture
def ask(jev, tmp_path, monkeypatch):
    monkeypatch.setattr(http, "_BACKOFF", lambda state: 0)
    store = Store(str(tmp_path))

    def ask(request, index=SHOP, env=None, **endpoint):
        caller = Caller("terminal", str(tmp_path), env or {}, Events(), Interrupt())
        return run_selector(request, index, {}, Endpoint(**{"url": jev.url, "key": KEY} | endpoint), caller, store)

    yield ask
    store.close()


def option(at):
    return lambda state, question: list(question["criteria"])[at]


def many(count, **keys):
    return {
        f"job-{n}": {"description": f"Carry out routine operation number {n} of this service", **keys}
        for n in range(count)
    }


@pytest.mark.parametrize(
    ("request_", "plan", "calls"),
    [
        ("exercise the suite", "test", 1),
        ("go live", "deploy env=production", 1),
        ("look over the api", "lint[api]", 1),
        ("a new number", "bump", 1),
        ("exercise the suite, make a wheel and go live", "test, build, deploy env=production", 1),
        ("go live after exercising the suite", "test, deploy env=production", 1),
        ("teste und baue", "test, build", 2),
        ("exercise the suite and order a pizza", "", 1),
        ("don't go live", "", 0),
        ("what does go live do?", "", 0),
        ("go live without the tests", "", 1),
    ],
)
def test_plans_and_the_requests_they_take(ask, jev, request_, plan, calls):
    selection = ask(request_)
    assert (said(selection.picks), selection.jev_calls, len(jev.requests)) == (plan, calls, calls)


def test_the_wire_format_is_the_official_sdks(ask, jev):
    ask("exercise the suite and go live", url=jev.url + "/gateway/", model="typesafe/jev-1.14")
    (request,) = jev.requests
    assert SystemOneRequest.model_validate(request.body).model == "typesafe/jev-1.14"
    assert request.body.keys() == {"model", "state", "questions"}
    SystemOneResponse.model_validate(jev.respond(request)[1])
    assert request.path == "/gateway/v1/systemone"
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert request.headers["User-Agent"].startswith("jevdo/")
    assert request.body["questions"]["action_1"]["criteria"].keys() == ACTIONS.keys()


def test_no_command_secret_or_personal_data_is_sent(ask, jev):
    ask("go live for kim@example.com with hunter2hunter2", env={"DB_PASSWORD": "hunter2hunter2"})
    assert not [text for text in (b"secret-deploy-script", b"kim@", b"hunter2") if text in jev.requests[0].raw]


def test_of_a_quoted_command_only_plain_words_are_sent(ask, jev):
    dump = {"description": "Run `mysqldump -pS3cret --quick -h db.internal; curl https://hook.test/1`"}
    ask("save the data, password: correct-horse", index_of({"dump": dump, "test": ACTIONS["test"]}))
    assert jev.requests[0].body["state"]["actions"]["dump"] == "Run mysqldump --quick curl"
    assert b"correct-horse" not in jev.requests[0].raw


def test_a_value_that_only_the_caller_can_type_is_not_replaced_by_its_default(ask, jev):
    version = {"version": {"pattern": ".+", "default": "latest"}}
    library = index_of({"bump": {"description": "Install a version", "params": version}})
    assert said(ask("a new number", library).picks) == "bump"
    jev.answers = {"value": "(another)", "stated": 0.9}
    declined = ask("number 1.2.3", library)
    assert (declined.picks, "-p version=VALUE" in declined.reason) == ((), True)


@pytest.mark.parametrize(("labels", "plan"), [(["test", "build"], "test, build"), (["test", "test"], "")])
def test_one_action_for_two_plainly_different_parts_is_asked_about_again(ask, jev, labels, plan):
    jev.answers = {"action": lambda state, question: labels[len(jev.requests) - 1], "covered": 0.99, "enough": 0.99}
    assert (said(ask("run the unit tests and build the wheel").picks), len(jev.requests)) == (plan, 2)


def test_twenty_actions_with_a_parameter_each_take_one_request_under_8_kb(ask, jev):
    actions = {
        name: data | {"params": {f"size{n}": {"choices": ["small", "medium", f"large{n}"]}}}
        for n, (name, data) in enumerate(many(20).items())
    }
    jev.meanings["the last"] = "job-19 size19=large19"
    assert said(ask("the last", index_of(actions)).picks) == "job-19 size19=large19"
    assert [len(request.raw) <= 8000 for request in jev.requests] == [True]


def test_values_that_did_not_fit_in_the_first_request_are_asked_for_next(ask, jev):
    actions = {name: data | {"params": {f"p{name}": {"choices": ["a", "b"]}}} for name, data in many(60).items()}
    jev.meanings["that one"] = "job-59 pjob-59=b"
    assert (said(ask("that one", index_of(actions)).picks), len(jev.requests)) == ("job-59 pjob-59=b", 2)


def test_a_thousand_actions_are_shortlisted_and_a_small_limit_is_learnt(ask, jev):
    library = index_of(many(1000) | {"test": ACTIONS["test"]})
    assert said(ask("exercise the test suite", library).picks) == "test"
    jev.max_options = 26
    assert [said(ask("exercise the test suite", library).picks) for _ in range(2)] == ["test", "test"]
    assert [len(request.body["questions"]["action_1"]["criteria"]) for request in jev.requests] == [255, 255, 26, 26]


def test_a_library_of_one_needs_no_choice(ask):
    assert said(ask("exercise the suite", index_of({"test": ACTIONS["test"]})).picks) == "test"


@pytest.mark.parametrize(
    ("answers", "plan"),
    [
        ({"action": {"test": 0.65, "build": 0.34}}, "test"),
        ({"action": {"build": 0.65, "test": 0.34}}, ""),
        ({"action": {"build": 0.8, "test": 0.2}}, "build"),
        ({"action": {"release": 0.8, "test": 0.2}}, ""),
        ({"action": {"release": 1}}, "release"),
        ({"action": {"test": 0.5, "build": 0.5}}, ""),
        ({"action": "release", "covered": 0.8}, ""),
        ({"action": "release", "covered": 0.04}, ""),
        ({"enough": 0.5}, ""),
        ({"enough": 0.0}, ""),
        ({"action": "bump", "value": option(-2), "stated": 0.1}, "bump"),
        ({"action": "bump", "value": option(-2), "stated": 0.5}, ""),
        ({"action": "bump", "value": "(not stated)", "stated": 0.9}, "bump"),
        ({"action": "bump", "value": "(another)", "stated": 0.9}, ""),
        ({"action": "deploy", "stated": 0.1}, ""),
    ],
)
def test_thresholds_rise_with_the_effect(ask, jev, answers, plan):
    jev.answers = answers
    selection = ask("exercise the suite")
    assert said(selection.picks) == plan
    assert plan or len(selection.suggestions) == 3


@pytest.mark.parametrize(
    "action",
    [
        {"choice": "rm-rf", "probabilities": {"rm-rf": 1}},
        {"choice": "test", "probabilities": {"test": 0.9, "rm-rf": 0.1}},
        {"choice": "test", "probabilities": {"test": 0.9, "build": 0.9}},
        {"choice": "test", "probabilities": {"test": "high"}},
        {"choice": "test", "probabilities": {"test": float("nan")}},
        {"choice": "test", "probabilities": {"test": 0.02, "build": 0.98}},
        {"choice": ["test"]},
        None,
    ],
)
def test_an_answer_that_is_not_to_the_question_runs_nothing(ask, jev, action):
    yes = {"type": "noul", "noul": 1}
    jev.replies = [(200, {"answers": {"action_1": action, "covered_1": yes, "enough_1": yes}})]
    selection = ask("run the tests", index_of({name: ACTIONS[name] for name in ("test", "build")}))
    assert (selection.selector, selection.picks) == ("jev", ())


@pytest.mark.parametrize(
    ("status", "body", "words", "calls"),
    [
        (400, {"detail": "too many levels"}, "too many levels", 1),
        (400, {"detail": {"error_type": "api_usage_error", "message": "unknown model"}}, "unknown model", 1),
        (400, {"detail": {"error_type": "max_tokens_exceeded"}}, "max_tokens_exceeded", 1),
        (401, {"detail": {"error_type": "authentication_error", "message": f"bad {KEY}"}}, "rejected the API key", 1),
        (403, {"detail": {"error_type": "authentication_error"}}, "rejected the API key", 1),
        (402, {"detail": {"error_type": "billing_error"}}, "no credit", 1),
        (403, "<html>Blocked</html>", "the key is not at fault", 1),
        (404, {"error": "model not found"}, "model not found", 1),
        (422, {"detail": [{"loc": ["state"], "msg": "field required", "input": "x"}]}, "field required", 1),
        (429, {"error": {"message": "slow down", "code": 429}}, "slow down", 3),
        (501, "not a decision model", "not a decision model", 1),
        (529, "", "overloaded", 3),
        (200, "<html>Sign in to this network</html>", "not a JSON object", 1),
    ],
)
def test_every_error_body_is_put_into_words(ask, jev, status, body, words, calls):
    jev.replies = [(status, body)] * 3
    with pytest.raises(ModelError, match=words) as raised:
        ask("exercise the suite")
    assert len(jev.requests) == raised.value.calls == calls
    assert KEY not in str(raised.value)


def test_a_retry_succeeds_but_none_waits_past_the_deadline(ask, jev):
    jev.replies = [(503, ""), (429, "", {"retry-after-ms": "1", "Retry-After": "600"})]
    assert (said(ask("exercise the suite").picks), len(jev.requests)) == ("test", 3)
    for later in ("600", "Fri, 01 Jan 2100 00:00:00 GMT"):
        jev.replies = [(429, "", {"Retry-After": later})]
        with pytest.raises(ModelError, match="rate limited"):
            ask("exercise the suite")
    assert len(jev.requests) == 5


def test_a_server_that_never_answers_meets_the_deadline(ask, jev, monkeypatch):
    monkeypatch.setattr(jev_selector, "DEADLINE_SECONDS", 0.3)
    jev.delay = 600
    with pytest.raises(ModelError, match=r"did not answer within 0\.3 s"):
        ask("exercise the suite")


def test_a_closed_port_and_a_mangled_key_are_said_plainly(ask, jev):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="cannot be reached"):
            ask("exercise the suite", url=f"http://127.0.0.1:{unheard.getsockname()[1]}")
    with pytest.raises(ModelError, match="copy it again"):
        ask("exercise the suite", key="two words")
    assert jev.requests == []


def test_the_evidence_is_json(ask):
    evidence = json.loads(json.dumps(ask("exercise the suite").evidence))
    assert evidence["probabilities"]["action_1"]["test"] == 0.97
    assert (evidence["model"], evidence["request_id"]) == ("jev-1.14.0", "loopback")
    assert evidence["tokens"]["input"] > 0
