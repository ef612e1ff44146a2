"""What a check meets in the scratch checkout though it does not ask for it, and may therefore have passed by.

A step that it does not need may have left files, installed packages or started a service, and another Action may carry
a file in. Its proof then holds only in a plan that has the same step on the same content, or carries the same file.
"""

import functools
import threading
from collections.abc import Collection, Iterable, Sequence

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
        """The untracked paths that were written while a step ran. One with none is not listed."""
        self._providers: list[PlacedStep] = []
        """The steps so far that leave something where `left_files` does not look."""
        self._last_seen: LeftFiles | None = None
        self._digest_of = functools.cache(_digest_of)

    def note_started(self, step: PlacedStep) -> None:
        """Take note of a step that is about to run."""
        self.note_present(step)
        with self._lock:
            if self._last_seen is None:
                self._look(step)
                self._carried_terms(own=())  # Fills the cache now, before the user can change those files.
            self._running.add(step)

    def note_ended(self, step: PlacedStep) -> None:
        with self._lock:
            self._look(step)
            self._running.remove(step)

    def note_present(self, step: PlacedStep) -> None:
        """Take note of a step whose result is there, or soon will be."""
        if len(self._steps) > 1 and _provides_unseen(step):
            self._providers.append(step)

    def terms_met_by(self, check: PlacedStep, key: ProofKey) -> dict[str, str]:
        """Return the terms of all that a check, which has just ended, may have used without asking for it."""
        own = {check, *(self._steps[position] for position in check.needs)}
        with self._lock:
            left = {step: list(paths) for step, paths in self._left.items() if step not in own}
        met = [step for step, paths in left.items() if any(map(key.looks_at, paths))]
        met += [step for step in self._providers if step not in own and _provides_unseen(step, check)]
        return self._carried_terms(own) | {_name_of(step): self._digest_of(step) for step in met}

    def terms_now(self, names: Collection[str]) -> dict[str, str]:
        """Return those of these terms that this plan has."""
        terms = {name: digest for name, digest in self._carried_terms(own=()).items() if name in names}
        return terms | {name: self._digest_of(self._by_name[name]) for name in names if name in self._by_name}

    def _look(self, step: PlacedStep) -> None:
        """Put what has changed since the last look down to every step that is running."""
        before = self._last_seen or {}
        after = step.site.left_files() if len(self._steps) > 1 else {}
        if written := {path for path in {*before, *after} if before.get(path) != after.get(path)}:
            for running in self._running:
                self._left.setdefault(running, set()).update(written)
        self._last_seen = after

    def _carried_terms(self, own: Iterable[PlacedStep]) -> dict[str, str]:
        """Return the terms of the files that the plan carries in, and the `own` steps do not."""
        asked_for = _carry_of(own)
        others = {pattern: digest for pattern, digest in self._carried.items() if pattern not in asked_for}
        return {f"{pattern}, which another Action carries in,": digest for pattern, digest in others.items()}

    @functools.cached_property
    def _carried(self) -> dict[str, str]:
        """A digest for each pattern that matches a file."""
        root = self._steps[0].site.content.repo.root
        states = {pattern: carried_state(root, [pattern]) for pattern in _carry_of(self._steps)}
        return {pattern: digest_of(state)[:16] for pattern, state in states.items() if state}

    @functools.cached_property
    def _by_name(self) -> dict[str, PlacedStep]:
        return {_name_of(step): step for step in self._steps}


def _carry_of(steps: Iterable[PlacedStep]) -> set[str]:
    patterns: set[str] = set()
    for step in steps:
        patterns.update(step.action.carry)
    return patterns


def _name_of(step: PlacedStep) -> str:
    return f"`{step.step.label}`, whose leftovers it may have used,"


def _digest_of(step: PlacedStep) -> str:
    key = ProofKey(step.calls, step.key_source())
    return digest_of([key.digest, key.git_state(())])[:16]


def _provides_unseen(step: PlacedStep, check: PlacedStep | None = None) -> bool:
    """Return whether a step leaves a service, a build cache or packages that `check` could use; without one, any."""
    from jevdo.packages.usage import PackageUser
    from jevdo.tools import ecosystems

    if step.action.service:
        return True
    provider = PackageUser(step.action, step.implementation)
    user = PackageUser(check.action, check.implementation) if check else None
    for ecosystem in ecosystems.ecosystems():
        # A check that runs the builder itself has it bring the build up to date.
        builds = not provider.programs.isdisjoint(ecosystem.builders)
        if builds and (user is None or user.programs.isdisjoint(ecosystem.builders)):
            return True
        installs = provider.installs and any(ecosystems.matches(name, ecosystem.installers) for name in provider.tools)
        if installs and (user is None or user.may_use(ecosystem.name)):
            return True
    return False
