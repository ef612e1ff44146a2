"""The same four requests, three rounds running, from an empty library: how many model calls does each round take?

Neither model is real. The agent is relay_agent.py, and Jev is the tests' loopback stand-in, answering after 300 ms.
"""

import json
import os
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from harness import JEV, commit, private_env, run

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "tests"))

from loopback_jev import LoopbackJev  # noqa: E402

START, TEST_AND_BUILD, RELEASE, ROLL_BACK = REQUESTS = (
    "start the service",
    "run the tests and build the archive",
    "make a local release",
    "roll back the last release",
)
MEANINGS = {START: "start", "tests": "test", "build": "build", RELEASE: "release", ROLL_BACK: "rollback"}
MOST_JEV_REQUESTS = {2: 6, 3: 0}
"""By round, for the first three requests."""


class Cost(NamedTuple):
    agent: int
    jev: int
    seconds: float


def current_release(root: Path) -> int:
    link = root / "releases" / "current"
    return int(os.readlink(link)) if link.is_symlink() else 0


def took_effect(request: str, root: Path, env: Mapping[str, str], release_before: int) -> bool:
    if request == START:
        return run([sys.executable, "scripts/health.py"], root, env) == ""
    if request == TEST_AND_BUILD:
        built = run([sys.executable, "dist/greeter.pyz", "--version"], root, env)
        return bool(built) and (root / "var/test-report.txt").read_text().rstrip().endswith("OK")
    return current_release(root) == release_before + (1 if request == RELEASE else -1)


def ask(request: str, root: Path, env: Mapping[str, str], jev: LoopbackJev) -> Cost:
    if request == ROLL_BACK:  # Far enough from the first release that rolling back twice would succeed, and show.
        run(["bash", "-c", "scripts/release.sh && scripts/release.sh"], root, env)
    release_before, requests_before, began = current_release(root), len(jev.requests), time.perf_counter()
    result = json.loads(run([JEV, "do", request, "--json"], root, env))
    cost = Cost(result["calls"]["agent"], len(jev.requests) - requests_before, time.perf_counter() - began)
    if not took_effect(request, root, env, release_before):
        raise SystemExit(f'"{request}" passed, but its effect is not on disk')
    return cost


def play_round(root: Path, env: Mapping[str, str], jev: LoopbackJev) -> list[Cost]:
    for output in ("var", "dist", "releases"):
        shutil.rmtree(root / output, ignore_errors=True)
    try:
        return [ask(request, root, env, jev) for request in REQUESTS]
    finally:
        run([JEV, "stop"], root, env)


def replay(directory: Path) -> dict[int, list[Cost]]:
    root = directory / "greeter"
    shutil.copytree(HERE.parent / "examples/python-service", root, ignore=shutil.ignore_patterns(".jev"))
    with LoopbackJev(MEANINGS, delay=0.3) as jev:
        agent = shlex.join([sys.executable, str(HERE / "relay_agent.py")])
        env = private_env(directory / "home") | jev.env | {"JEV_AGENT": agent, "PORT": "0"}
        run(["git", "init", "-q"], root, env)
        commit(root, env)
        return {number: play_round(root, env, jev) for number in (1, 2, 3)}


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        rounds = replay(Path(directory))
    print("A scripted agent, and a loopback Jev at 300 ms. Every effect was checked on disk.\n")
    print("| Round | Request | Agent calls | Jev requests | Seconds |\n|---|---|---|---|---|")
    for number, costs in rounds.items():
        for request, cost in zip(REQUESTS, costs, strict=True):
            print(f"| {number} | {request} | {cost.agent} | {cost.jev} | {cost.seconds:.2f} |")
    for number, most in MOST_JEV_REQUESTS.items():
        costs = rounds[number]
        if any(cost.agent for cost in costs) or sum(cost.jev for cost in costs[:3]) > most:
            raise SystemExit(f"round {number} should take no agent call, and at most {most} Jev requests")


if __name__ == "__main__":
    main()
