"""Which hook managers give a push the verdict of the commits being pushed, in nine situations.

python benchmarks/verdicts.py --pre-commit PATH --prek PATH --lefthook PATH --husky PATH
"""

import argparse
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from harness import JEV, commit, private_env, run
from hook_setups import guard

CHECK = """
if [ -n "$PAUSE" ]; then touch "$PAUSE"; while [ -e "$PAUSE" ]; do sleep 0.1; done; fi
grep -qx good state && [ ! -e caller -o -e module ]
"""


class Trial:
    """A repository whose good HEAD is on its remote. Each case is true if the manager gets it right."""

    def __init__(self, manager: str, program: Path, root: Path, env: Mapping[str, str]) -> None:
        self.root, self.env = root, env
        root.mkdir()
        self.git("init", "-q", "-b", "main")
        self.write(state="good", notes="", check=CHECK)
        guard(manager, program, root, env, {"test": "sh check"})
        self.commit(notes="hooked")
        hook_works = self.pushes("main")
        self.commit(state="broken")
        hook_works &= not self.pushes("main")
        if not hook_works:
            raise SystemExit(f"{manager} does not judge even a clean checkout, so it is not set up properly")
        self.git("reset", "-q", "--hard", "HEAD~")

    def git(self, *args: str) -> str:
        return run(["git", *args], self.root, self.env)

    def write(self, **files: str) -> None:
        for name, text in files.items():
            (self.root / name).write_text(f"{text}\n")

    def commit(self, **files: str) -> None:
        self.write(**files)
        commit(self.root, self.env)

    def pushes(self, *refs: str) -> bool:
        command = ["git", "push", "origin", *refs]
        return subprocess.run(command, cwd=self.root, env=self.env, capture_output=True).returncode == 0

    def break_a_branch(self) -> None:
        self.git("switch", "-qc", "topic")
        self.commit(state="broken")
        self.git("switch", "-q", "main")
        self.commit(notes="more")


def broken_commit_with_an_unstaged_fix(trial: Trial) -> bool:
    trial.commit(state="broken")
    trial.write(state="good")
    return not trial.pushes("main")


def broken_commit_with_a_staged_fix(trial: Trial) -> bool:
    trial.commit(state="broken")
    trial.write(state="good")
    trial.git("add", "state")
    return not trial.pushes("main")


def broken_commit_with_an_untracked_fix(trial: Trial) -> bool:
    trial.commit(caller="")
    trial.write(module="")
    return not trial.pushes("main")


def good_commit_in_a_broken_working_tree(trial: Trial) -> bool:
    trial.commit(notes="more")
    trial.write(state="broken")
    return trial.pushes("main")


def broken_branch_that_is_not_checked_out(trial: Trial) -> bool:
    trial.break_a_branch()
    return not trial.pushes("topic")


def second_of_two_refs_is_broken(trial: Trial) -> bool:
    trial.break_a_branch()
    return not trial.pushes("main", "topic")


def annotated_tag_on_a_broken_commit(trial: Trial) -> bool:
    trial.break_a_branch()
    trial.git("tag", "-a", "v1", "-m", "One", "topic")
    return not trial.pushes("v1")


def deleting_a_branch_while_head_is_broken(trial: Trial) -> bool:
    trial.git("push", "-q", "--no-verify", "origin", "main:old")
    trial.commit(state="broken")
    return trial.pushes(":old")


def killed_in_the_middle_with_unstaged_edits(trial: Trial) -> bool:
    trial.commit(notes="more")
    trial.write(notes="not saved anywhere else")
    before = trial.git("diff"), trial.git("diff", "--cached"), trial.git("stash", "list")
    paused, quiet = trial.root.with_suffix(".paused"), subprocess.DEVNULL
    env = {**trial.env, "PAUSE": str(paused)}
    command = ["git", "push", "origin", "main"]
    pushing = subprocess.Popen(command, cwd=trial.root, env=env, stdout=quiet, stderr=quiet, start_new_session=True)
    while not paused.exists():
        if pushing.poll() is not None:
            return False
        time.sleep(0.05)
    os.killpg(pushing.pid, signal.SIGKILL)
    pushing.wait()
    paused.unlink()
    after = trial.git("diff"), trial.git("diff", "--cached"), trial.git("stash", "list")
    return after == before and trial.pushes("main")


CASES: list[Callable[[Trial], bool]] = [
    broken_commit_with_an_unstaged_fix,
    broken_commit_with_a_staged_fix,
    broken_commit_with_an_untracked_fix,
    good_commit_in_a_broken_working_tree,
    broken_branch_that_is_not_checked_out,
    second_of_two_refs_is_broken,
    annotated_tag_on_a_broken_commit,
    deleting_a_branch_while_head_is_broken,
    killed_in_the_middle_with_unstaged_edits,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for peer in ("pre-commit", "prek", "lefthook", "husky"):
        parser.add_argument(f"--{peer}", dest=peer, type=lambda path: Path(path).absolute(), help="the program")
    programs = {"jev": Path(JEV)} | {name: path for name, path in vars(parser.parse_args()).items() if path}
    print(f"| Situation | {' | '.join(programs)} |\n|{'---|' * (len(programs) + 1)}")
    scores = dict.fromkeys(programs, 0)
    with tempfile.TemporaryDirectory() as directory:
        env = private_env(Path(directory, "home"), *(path.parent for path in programs.values()))
        for number, case in enumerate(CASES):
            right = {
                name: case(Trial(name, path, Path(directory, f"{name}-{number}"), env))
                for name, path in programs.items()
            }
            scores = {name: score + right[name] for name, score in scores.items()}
            cells = " | ".join("right" if is_right else "wrong" for is_right in right.values())
            print(f"| {case.__name__.replace('_', ' ').capitalize()} | {cells} |", flush=True)
    print(f"| Right, of {len(CASES)} | {' | '.join(map(str, scores.values()))} |")


if __name__ == "__main__":
    main()
