"""Runs `jev init` on copies of real repositories: its time, whether the drafts check, and what "run the tests" finds.

    python benchmarks/init_survey.py REPOSITORY...

Nothing of the repositories is executed, and they are not changed.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import JEV, cpu_seconds, private_env, run


def survey(repository: Path, scratch: Path) -> str:
    env, copy = private_env(scratch / "home"), scratch / "copy"
    run(["git", "clone", "-qs", repository, copy], None, env)

    def jev(*arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([JEV, *arguments], cwd=copy, env=env, input="", capture_output=True, text=True)

    began, used = time.perf_counter(), cpu_seconds()
    initialised = jev("init")
    timing = f"{time.perf_counter() - began:.2f} s ({cpu_seconds() - used:.2f} s of CPU)"
    faults = [
        done.stderr.strip() for done in (initialised, jev("review", "--all", "--yes"), jev("check")) if done.returncode
    ]
    actions = {action["name"]: action for action in json.loads(jev("list", "--json").stdout)["actions"]}
    plan = json.loads(jev("do", "--dry-run", "--json", "run the tests").stdout)["plan"]
    tests = actions[plan[-1]["action"]]["run"] if plan else "NOT FOUND"
    return f"{repository.name}: {len(actions)} drafts, {timing}, check {faults or 'passes'}, tests: {tests}"


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as directory:
            print(survey(Path(argument).resolve(), Path(directory)), flush=True)
