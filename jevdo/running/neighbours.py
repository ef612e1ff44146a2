"""What a check meets in the scratch checkout though it does not ask for it, and may therefore have passed by.

A step that it does not need may have left files, installed packages or started a service, and another Action may carry
a file in. Its proof then holds only in a plan that has the same step on the same content, or carries the same file.
"""

import threading
from collections.abc import Collection, Mapping, Sequence

from jevdo.enums import Trait
from jevdo.files import digest_of
from jevdo.receipts.carried import carried_state
from jevdo.receipts.key import ProofKey
from jevdo.running.placed_step import PlacedStep
from jevdo.running.site import LeftFiles


class Neighbours:
    """The steps of one plan. Terms are digests, under the names that `--explain` shows."""

    def __init__(self, steps: Sequence[PlacedStep]) -> None:
        self._steps = steps
        self._lock = threading.Lock()
        self._running: set[PlacedStep] = set()
        self._left: dict[PlacedStep, set[str]] = {}
        """For each step that has started, the untracked paths that were written while it ran."""
        self._last_seen: LeftFiles | None = None
        self._carried: dict[str, dict[str, str]] = {}

    def note_started(self, step: PlacedStep) -> None:
        """Take note of a step that is about to run."""
        with self._lock:
            if self._last_seen is None:
                self._look(step)
                self._carried_terms(self._carry_of(self._steps))  # Before the user can change them.
            self._running.add(step)
            self._left[step] = set()

    def note_ended(self, step: PlacedStep) -> None:
        with self._lock:
            self._look(step)
            self._running.remove(step)

    def note_present(self, step: PlacedStep) -> None:
        """Take note of a set-up whose earlier result is still there."""
        with self._lock:
            self._left[step] = set()

    def terms_met_by(self, check: PlacedStep, key: ProofKey) -> dict[str, str]:
        """Return the terms of all that a check, which has just ended, may have used without asking for it."""
        own = [check, *(self._steps[position] for position in check.needs)]
        terms = self._carried_terms(self._carry_of(self._steps) - self._carry_of(own))
        with self._lock:
            others = {step: list(paths) for step, paths in self._left.items() if step not in own}
        for step, paths in others.items():
            if _provides_unseen(step, check) or any(map(key.looks_at, paths)):
                terms[_name_of(step)] = _digest_of(step)
        return terms

    def terms_now(self, names: Collection[str]) -> dict[str, str]:
        """Return those of these terms that this plan has."""
        terms = self._carried_terms(self._carry_of(self._steps))
        terms |= {_name_of(step): _digest_of(step) for step in self._steps if _name_of(step) in names}
        return {name: digest for name, digest in terms.items() if name in names}

    def _look(self, step: PlacedStep) -> None:
        """Put what has changed since the last look down to every step that is running."""
        seen = step.site.left_files() if len(self._steps) > 1 else {}
        written = _differing(self._last_seen or {}, seen)
        for running in self._running:
            self._left[running] |= written
        self._last_seen = seen

    @staticmethod
    def _carry_of(steps: Sequence[PlacedStep]) -> set[str]:
        patterns: set[str] = set()
        for step in steps:
            patterns.update(step.action.carry)
        return patterns

    def _carried_terms(self, patterns: Collection[str]) -> dict[str, str]:
        terms: dict[str, str] = {}
        for pattern in patterns:
            if pattern not in self._carried:
                self._carried[pattern] = carried_state(self._steps[0].site.content.repo.root, [pattern])
            if state := self._carried[pattern]:
                terms[f"{pattern}, which another Action carries in,"] = digest_of(state)[:16]
        return terms


def _differing(before: Mapping[str, object], after: Mapping[str, object]) -> set[str]:
    return {path for path in {*before, *after} if before.get(path) != after.get(path)}


def _name_of(step: PlacedStep) -> str:
    return f"`{step.step.label}`, whose leftovers it may have used,"


def _digest_of(step: PlacedStep) -> str:
    key = ProofKey(step.calls, step.key_source())
    return digest_of([key.digest, key.git_state(())])[:16]


def _provides_unseen(step: PlacedStep, check: PlacedStep) -> bool:
    """Return whether a step leaves something for the check where `left_files` does not look."""
    from jevdo.packages.usage import PackageUser
    from jevdo.tools import ecosystems

    if step.action.service:
        return True
    provider = PackageUser(step.action, step.implementation)
    user = PackageUser(check.action, check.implementation)
    for ecosystem in ecosystems.ecosystems():
        # A check that runs the builder itself has it bring the build up to date.
        if provider.programs.intersection(ecosystem.builders) and user.programs.isdisjoint(ecosystem.builders):
            return True
        installs_here = any(ecosystems.matches(program, ecosystem.installers) for program in provider.programs)
        if installs_here and Trait.INSTALLS in step.implementation.traits and user.may_use(ecosystem.name):
            return True
    return False
