"""Side-by-side timing: commands take turns, round after round, so that the machine's noise hits all alike."""

import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

JEV = str(Path(sys.executable).parent / "jev")


class Case(NamedTuple):
    name: str
    command: Sequence[str] | Callable[[], object]
    cwd: Path | None = None
    before: Callable[[], object] | None = None
    """Untimed set-up for each round."""
    stdin: str = ""
    code: int = 0
    """The exit code expected: a command that fails early must not look fast."""


def private_env(home: Path, *bin_dirs: str | Path) -> dict[str, str]:
    """An environment with its own home, config and cache, and `bin_dirs` first on PATH."""
    home.mkdir(parents=True, exist_ok=True)
    (home / ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n")
    path = os.pathsep.join([*map(str, bin_dirs), str(Path(JEV).parent), os.environ["PATH"]])
    temporary = home.with_name(f"{home.name}-tmp")  # pytest would spend time emptying what other runs have left.
    temporary.mkdir(exist_ok=True)
    return {"HOME": str(home), "TMPDIR": str(temporary), "PATH": path, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}


def run(command: Sequence[str | Path], cwd: Path | None, env: Mapping[str, str], stdin: str = "", code: int = 0) -> str:
    done = subprocess.run(command, cwd=cwd, env=env, input=stdin, capture_output=True, text=True)
    if done.returncode != code:
        raise SystemExit(f"{' '.join(map(str, command))} exited with {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


def cpu_seconds() -> float:
    """Return the CPU time of all child processes so far."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def race(
    cases: Sequence[Case],
    env: Mapping[str, str],
    rounds: int = 15,
    warm_up: int = 1,
    clock: Callable[[], float] = time.perf_counter,
) -> dict[str, float]:
    """Each case's median time in seconds: wall time, unless another `clock` is given."""
    times: dict[str, list[float]] = {case.name: [] for case in cases}
    for _ in range(warm_up + rounds):
        for case in cases:
            if case.before:
                case.before()
            began = clock()
            if callable(case.command):
                case.command()
            else:
                run(case.command, case.cwd, env, case.stdin, case.code)
            times[case.name].append(clock() - began)
    return {name: statistics.median(seconds[warm_up:]) for name, seconds in times.items()}


def write_action(root: Path, name: str, **keys: object) -> None:
    file = root / ".jev" / "actions" / f"{name}.yaml"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"description": f"Run {name}", **keys}, indent=1))


def make_repository(root: Path, env: Mapping[str, str], files: int) -> Path:
    """A repository of small files, 20 to a directory, not yet committed."""
    for number in range(files):
        file = root / "src" / f"d{number // 1000}" / f"d{number // 20}" / f"f{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"value = {number}\n")
    root.mkdir(parents=True, exist_ok=True)
    run(["git", "init", "-q", "-b", "main"], root, env)
    return root


def commit(root: Path, env: Mapping[str, str]) -> None:
    run(["git", "add", "-A"], root, env)
    run(["git", "commit", "-q", "--no-verify", "--allow-empty", "-m", "Change"], root, env)
