"""What a release stored opens whole in every later one. Each numbered directory is a sample; none is ever edited."""

import json
import shutil
import sqlite3
from pathlib import Path

import pytest

SAMPLES = sorted(Path(__file__).parent.glob("[0-9]*"))


@pytest.fixture(params=SAMPLES, ids=lambda sample: sample.name)
def stored(request, repo):
    shutil.copytree(request.param / "repository", repo.path, dirs_exist_ok=True)
    repo.commit()
    (repo.path / ".git/jev").mkdir()
    store = sqlite3.connect(repo.path / ".git/jev/jev.db")
    store.executescript((request.param / "store.sql").read_text())
    repo.bodies = [json.loads(body) for (body,) in store.execute("SELECT body FROM receipts ORDER BY id DESC")]
    store.close()
    return repo


def test_actions_are_valid_and_their_approvals_hold(stored):
    checkup = stored.jev("check", "--json").json
    assert checkup["problems"] == []
    assert {action["status"] for action in checkup["actions"]} == {"active"}


def test_receipts_open_whole_and_new_ones_follow_them(stored):
    receipts = stored.jev("log", "--json").json["receipts"]
    for receipt, body in zip(receipts, stored.bodies, strict=True):
        kept = {field: value for field, value in body.items() if field not in ("started", "proof")}
        assert kept.items() <= receipt.items()
    assert "linted" in stored.jev("log", "1").out
    assert stored.jev("do", "lint", "--json").json["receipts"][0]["id"] == len(receipts) + 1
