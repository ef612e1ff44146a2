"""How jev's CPU time grows with ten times the checks, and with ten times the Makefile.

python benchmarks/growth.py
"""

import argparse
import functools
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from harness import JEV, Case, commit, cpu_seconds, make_repository, private_env, race, run, write_action

REVIEW = [JEV, "review", "--all", "--yes"]


def verify_checks(root: Path, checks: int, env: Mapping[str, str]) -> Case:
    make_repository(root, env, files=1)
    for number in range(checks):
        write_action(root, f"check-{number}", run="true", effect="check", hooks=["pre-push"])
    run(REVIEW, root, env)
    commit(root, env)
    return Case(f"{checks} checks", [JEV, "verify", "--fresh"], root)


def review_makefile(root: Path, targets: int, env: Mapping[str, str]) -> Case:
    make_repository(root, env, files=1)
    rules = [f"V{number} = {number}\n.PHONY: t{number}\nt{number}:\n\techo $(V{number})\n" for number in range(targets)]
    (root / "Makefile").write_text("".join(rules))
    commit(root, env)
    return Case(f"{targets} targets", REVIEW, root, functools.partial(draft_again, root, env))


def draft_again(root: Path, env: Mapping[str, str]) -> None:
    """Start from no Actions, approvals or caches."""
    for directory in (".jev", ".git/jev"):
        shutil.rmtree(root / directory, ignore_errors=True)
    run([JEV, "init"], root, env)


def compare(small: Case, large: Case, env: Mapping[str, str], rounds: int) -> None:
    seconds = race([small, large], env, rounds, clock=cpu_seconds)
    print(f"{large.name} against {small.name}: {seconds[large.name] / seconds[small.name]:.1f}x the CPU time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as directory:
        work = Path(directory)
        env = private_env(work / "home")
        compare(verify_checks(work / "few", 100, env), verify_checks(work / "many", 1000, env), env, rounds)
        compare(review_makefile(work / "short", 30, env), review_makefile(work / "long", 300, env), env, rounds)


if __name__ == "__main__":
    main()
