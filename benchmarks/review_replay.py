"""Replays the last commits of real repositories, and counts how often review gets in the way.

    python benchmarks/review_replay.py [--commits N] [--show] REPOSITORY...

The library is what `jev init` drafts at the oldest commit, all approved. Each later commit on the first-parent line
then arrives as from a teammate who does not use jev, and whatever waits is approved before the next. A library
that has become invalid is drafted anew.
`--show` prints the reviews. Nothing of the repositories is executed or changed.
"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from harness import JEV, private_env, run

from jevdo.caller import Caller, Events, Interface, Interrupt
from jevdo.commands.approving import approve_all
from jevdo.commands.check import check
from jevdo.commands.hook_review import Unreviewed, hooked_actions
from jevdo.commands.review import Pending, pending_reviews
from jevdo.commands.workspace import Workspace
from jevdo.errors import JevError
from jevdo.library.action import Action
from jevdo.library.library import Library
from jevdo.report.review import full_text
from jevdo.report.style import Style
from jevdo.tasks.trace import follow

COLUMNS = ("commits", "ask for a review", "changed no command", "stop a commit", "stop a push")


class Replay:
    def __init__(self, copy: Path, env: Mapping[str, str], *, show: bool) -> None:
        self.counts: Counter[str] = Counter()
        self._copy = copy
        self._env = env
        self._show = show
        self._approved_commands: dict[str, object] = {}

    def start(self) -> int:
        """Draft and approve the library. Return how many lines its first review has."""
        shutil.rmtree(self._copy / ".jev", ignore_errors=True)
        run([JEV, "init"], self._copy, self._env)
        review = subprocess.run([JEV, "review", "--yes"], cwd=self._copy, env=self._env, capture_output=True)
        with self._workspace() as workspace:
            library = workspace.library()
            self._approved_commands = {action.name: commands(library, action) for action in library.actions()}
        return review.stdout.count(b"\n")

    def arrive(self, commit: str) -> None:
        run(["git", "checkout", "-qf", "--detach", commit], self._copy, self._env)
        self.counts["commits"] += 1
        with self._workspace() as workspace:
            library = workspace.library()
            checkup = check(library)
            if not (checkup.blocking or checkup.problems):
                return
            pending, _ = pending_reviews(library, [])
            found = {
                "ask for a review": True,
                "changed no command": not checkup.problems and not self._changed_a_command(library, pending),
                "stop a commit": refuses(workspace, "pre-commit"),
                "stop a push": refuses(workspace, "pre-push"),
            }
            facts = [column for column, is_so in found.items() if is_so]
            self.counts.update(facts)
            if self._show:
                print(f"== {commit[:10]}: {', '.join(facts)}", *checkup.problems, full_text(Style(), pending), sep="\n")
            approve_all(workspace, library, [one.action.name for one in pending])
            self._approved_commands |= {one.action.name: commands(library, one.action) for one in pending}
        if checkup.problems:
            self.start()

    def _changed_a_command(self, library: Library, pending: list[Pending]) -> bool:
        return any(commands(library, one.action) != self._approved_commands.get(one.action.name) for one in pending)

    def _workspace(self) -> Workspace:
        return Workspace(Caller(Interface.TERMINAL, str(self._copy), self._env, Events(), Interrupt()))


def commands(library: Library, action: Action) -> object:
    """Return the shell commands that an Action reaches, and the digests of its parts that are code."""
    reached = set()
    for bound in action.bindings():
        for script in bound.run:
            trace = follow(library.snapshot, script, bound.cwd, bound.shell, bound.env)
            reached.update((command.words, command.env, command.writes) for command in trace.commands)
    parts = library.implementation(action).parts
    return reached, {label: digest for label, digest in parts.items() if is_code(label)}


def is_code(label: str) -> bool:
    """Return whether a part is a script, a session in Python, a workflow's step or a hook, and not settings."""
    file, _, task = label.partition("#")
    if task:
        return file.endswith((".py", ".pre-commit-config.yaml")) or file.startswith(".github/workflows/")
    return not file.endswith((".json", ".toml", ".yaml", ".yml", ".ini", ".cfg", ".txt", ".md", ".lock"))


def refuses(workspace: Workspace, hook: str) -> bool:
    try:
        hooked_actions(workspace, workspace.library(), [hook])
    except (Unreviewed, JevError):
        return True
    return False


def replay(repository: Path, scratch: Path, length: int, *, show: bool) -> tuple[Counter[str], int]:
    """Return the counts for one repository, and the length of its first review."""
    env = private_env(scratch / "home")
    copy = scratch / "copy"
    run(["git", "clone", "-qs", "--no-checkout", repository, copy], None, env)
    log = run(["git", "rev-list", "--first-parent", "--reverse", f"--max-count={length + 1}", "HEAD"], copy, env)
    oldest, *later = log.split()
    run(["git", "checkout", "-qf", "--detach", oldest], copy, env)
    history = Replay(copy, env, show=show)
    first_review = history.start()
    for commit in later:
        history.arrive(commit)
    return history.counts, first_review


def row(counts: Counter[str]) -> str:
    return ", ".join(f"{counts[column]} {column}" for column in COLUMNS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()

    total: Counter[str] = Counter()
    first_reviews = []
    for repository in options.repositories:
        with tempfile.TemporaryDirectory() as scratch:
            counts, lines = replay(repository.resolve(), Path(scratch), options.commits, show=options.show)
        print(f"{repository}: {row(counts)}; a first review of {lines} lines", flush=True)
        total += counts
        first_reviews.append(lines)
    print(f"all: {row(total)}")
    print(f"first review: {statistics.median(first_reviews):g} lines at the median, {max(first_reviews)} at most")


if __name__ == "__main__":
    main()
