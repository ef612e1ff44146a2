"""Choosing as a user sees it: `jev do`, `jev forget`, `jev eval` and the settings."""

import json
import sys

import pytest
from loopback_jev import KEY, LoopbackJev
from shop import ACTIONS, harmless
from support import JEV, PROJECT

from jevdo.commands.workspace import Workspace
from jevdo.config import Endpoint, settings
from jevdo.errors import JevError
from jevdo.running.plan import Pick
from jevdo.selection.cache import remember_picks
from jevdo.selection.choose import choose

CONFIG = "../home/.config/jev/config.yaml"


@pytest.fixture
def shop(repo):
    harmless(repo, {name: ACTIONS[name] for name in ("test", "build", "bump", "deploy", "release")})
    return repo


@pytest.fixture
def jev():
    with LoopbackJev(
        {"suite": "test", "go live": "deploy env=production", "newest": "show file=notes/b.txt"}
    ) as server:
        yield server


def chosen(repo, request, env=None, **options):
    with Workspace(repo.caller(env=repo.env | (env or {}))) as workspace:
        return choose(request, workspace.library(), workspace.caller, workspace.store, {}, None, **options)


def test_an_offline_request_runs_without_loading_a_parser_or_an_http_client(shop):
    shop.jev("do", "run the tests, then bump the minor version")
    ran = shop.run(sys.executable, "-X", "importtime", JEV, "do", "bump the version")
    assert shop.read("ran") == "test\nbump minor\nbump patch\n"
    assert [name for name in ("httpx", "ruamel", "jsonschema", "tree_sitter") if name in ran.err] == []


def test_asked_to_roll_back_it_does_not_publish(shop, jev):
    jev.answers = {"action": "release"}
    for env in ({}, jev.env):
        ran = shop.jev("do", "roll back the release", "--yes", "--json", env=env)
        assert (ran.code, ran.json["plan"], len(ran.json["suggestions"])) == (3, [], 3)
    assert not (shop.path / "ran").exists()


def test_jev_is_asked_once_and_its_answer_is_in_the_receipt(shop, jev):
    def do(*words):
        result = shop.jev("do", *words, "--json", env=jev.env).json
        return result["outcome"], result["selector"], result["calls"]["jev"]

    assert do("exercise the suite") == ("passed", "jev", 1)
    evidence = shop.jev("log", "--json").json["receipts"][0]["evidence"]
    assert evidence.keys() >= {"probabilities", "model", "tokens", "latency_ms"}
    assert do("Exercise  the suite.") == ("passed", "remembered", 0)
    assert do("test") == ("passed", "name", 0)
    assert shop.jev("forget", "exercise", "the", "suite").out == "forgot 1 remembered choice\n"
    assert do("exercise the suite") == ("passed", "jev", 1)
    assert [shop.jev("forget").out for _ in range(2)] == ["forgot 1 remembered choice\n", "nothing to forget\n"]


def test_an_answer_lasts_only_as_long_as_the_library(shop, jev):
    assert [chosen(shop, "order a pizza", jev.env).selector for _ in range(2)] == ["jev", "remembered"]
    shop.draft("pizza", description="Order a pizza", run="true")
    assert chosen(shop, "order a pizza", jev.env).selector == "jev"
    assert chosen(shop, "order a pizza", jev.env, use_jev=False).picks == (Pick("pizza", None, {}),)
    assert len(jev.requests) == 2


def test_a_file_is_chosen_afresh_every_time(repo, jev):
    for name in ("a.txt", "b.txt"):
        repo.write(f"notes/{name}", "")
    repo.draft("show", description="Show a note", run='cat "$file"', params={"file": {"files": "notes/*"}})
    wanted = (Pick("show", None, {"file": "notes/b.txt"}),)
    assert [chosen(repo, "the newest note", jev.env).picks for _ in range(2)] == [wanted, wanted]
    assert len(jev.requests) == 2
    assert chosen(repo, "show b.txt").picks == chosen(repo, "show the note notes/b.txt").picks == wanted


def test_a_persons_pick_lapses_when_the_action_becomes_another_kind(shop):
    with Workspace(shop.caller()) as workspace:
        remember_picks("do the usual", [Pick("build", None, {})], workspace.library(), workspace.store)
    shop.draft("other", run="true")
    assert chosen(shop, "do the usual")[:2] == ("remembered", (Pick("build", None, {}),))
    shop.draft("build", run="true", effect="irreversible")
    assert chosen(shop, "do the usual").picks == ()


def test_a_picked_suggestion_keeps_the_value_that_the_request_states(shop):
    terminal = shop.terminal("do", "nudge the major version along")
    terminal.expect("bump")
    terminal.sendline("1")
    terminal.expect("remembered")
    terminal.read()
    assert shop.jev("do", "nudge the major version along").code == 0
    assert shop.read("ran") == "bump major\nbump major\n"


def test_without_jev_it_falls_back_and_says_why(shop, jev):
    jev.replies = [(402, {"detail": {"error_type": "billing_error"}})]
    ran = shop.jev("do", "run the tests", "--json", env=jev.env)
    assert (ran.code, ran.json["selector"], ran.json["calls"]["jev"]) == (0, "offline", 1)
    assert "no credit" in ran.err
    assert "offline" in ran.err


def test_yes_does_not_confirm_what_jev_chose(shop, jev):
    assert shop.jev("do", "go live", "--yes", env=jev.env).code == 4
    assert not (shop.path / "ran").exists()


def test_eval_scores_the_repositorys_own_library_and_runs_nothing(shop, jev):
    shop.write(
        "cases.yml",
        """
        cases:
          - {request: bump the version, expect: [bump], params: {part: patch}}
          - {request: bump the major version, expect: [bump], params: {part: minor}}
          - {request: go live, expect: [deploy], params: {env: production}}
          - {request: publish the package, expect: []}
        """,
    )
    keys = ("selector", "requests", "runnable", "exact", "top3", "wrong", "wrong_irreversible", "jev_calls")
    scores = [shop.jev("eval", "cases.yml", "--json", *flag, env=jev.env).json for flag in (["--offline"], [])]
    assert [[score["selection"][key] for key in keys] for score in scores] == [
        ["offline", 4, 3, 1, 3, 2, 1, 0],
        ["jev", 4, 3, 1, 3, 0, 0, 4],
    ]
    assert 'wrong: "publish the package" gave release; expected nothing' in shop.jev("eval", "cases.yml").out
    assert not (shop.path / "ran").exists()
    jev.replies = [(401, {})]
    assert shop.jev("eval", "cases.yml", env=jev.env).code == 5


@pytest.mark.parametrize(("cases", "exact", "top3"), [("requests.json", 0.74, 0.96), ("near-misses.json", 0.79, 0.97)])
def test_the_offline_selector_meets_its_targets_outside_any_repository(repo, cases, exact, top3):
    score = repo.jev("eval", PROJECT / "benchmarks/cases" / cases, "--json", cwd="..").json["selection"]
    assert (score["wrong"] <= 0.005 * score["requests"], score["wrong_irreversible"]) == (True, 0)
    assert score["exact"] >= exact * score["runnable"]
    assert score["top3"] >= top3 * score["runnable"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("cases:\n  - request: a\n    expect: [tset]\n", "cases.yaml:3: no Action is called `tset`"),
        ("cases:\n  - request: a\n", "has no `expect`"),
        ("{}", "no cases"),
    ],
)
def test_eval_names_the_fault_in_its_file(shop, content, words):
    shop.write("cases.yaml", content)
    ran = shop.jev("eval", "cases.yaml")
    assert (ran.code, words in ran.err) == (2, True), ran.err


def test_settings_come_from_the_environment_then_the_file(repo):
    assert settings(repo.env | {"TYPESAFE_API_KEY": " ", "TYPESAFE_DEFAULT_MODEL": "m"}) == (None, None, None, None)
    saved = {"jev": {"url": "http://127.0.0.1:1", "key": KEY}, "judge": {"model": "strict"}, "agent": "my-agent"}
    repo.write(CONFIG.replace(".yaml", ".yml"), json.dumps(saved))
    for _ in range(2):
        found = settings(repo.env | {"JEV_GATE_URL": "http://127.0.0.1:2"})
        assert (found.agent, found.judge) == ("my-agent", Endpoint("http://127.0.0.1:1", KEY, "strict"))
        assert found.gate.key == ""
    assert settings(repo.env | {"TYPESAFE_BASE_URL": "http://127.0.0.1:3"}).jev.key == ""
    assert (repo.path / "../home/.cache/jev/config.json").stat().st_mode & 0o077 == 0


def test_a_fault_in_the_settings_names_its_line(repo):
    repo.write(CONFIG, "gate:\n  url: localhost:8080\n")
    with pytest.raises(JevError, match=r"config\.yaml:2: `gate\.url` must be an address"):
        settings(repo.env)
