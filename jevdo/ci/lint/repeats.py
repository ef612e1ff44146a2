"""Run each check once, although matrix rows, events and other jobs repeat it."""

import re
from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from jevdo.ci.lint.classify import skip_trailing_setup
from jevdo.ci.model import CiStep, Job, System
from jevdo.ci.name_heuristics import mentions_lint
from jevdo.tools.programs import Checks, tool

_ONLY_ON_WINDOWS = "not reproduced: checks that run only on Windows"


class _CheckKeys(NamedTuple):
    """What a check may have in common with another. It is a repeat if the key that counts is among an earlier one's."""

    with_setup: Hashable
    """After other set-up, the same command is another check."""
    step: Hashable
    command: Hashable

    def deciding(self, *, on_main_system: bool) -> Hashable:
        """Return the key that counts. On another system, a variable or install that differs is about that system."""
        return self.with_setup if on_main_system else self.command


def without_identical_jobs(jobs: list[Job]) -> list[Job]:
    """Drop the rows and events that change nothing in a job's steps. Of each job, the Linux rows come first."""
    distinct: dict[Hashable, Job] = {}
    for job in sorted(jobs, key=_system_rank):
        steps = tuple((step.role, step_identity(step)) for step in job.steps)
        first = distinct.setdefault((job.workflow, job.id, steps), job)
        first.events = tuple(dict.fromkeys((*first.events, *job.events)))
        _note_other_row(first, job)

    positions: dict[tuple[str, str], int] = {}
    for position, job in enumerate(jobs):
        positions.setdefault((job.workflow, job.id), position)
    return sorted(distinct.values(), key=lambda job: positions[job.workflow, job.id])


def distinct_rows(rows: list[Job]) -> list[Job]:
    """Return the rows of one job that each bring a check that no earlier one has, and at least one row."""
    linting = [job for job in rows if job.lints]
    if not linting:
        return rows[:1]
    main_system = min(linting, key=_system_rank).system
    seen: set[Hashable] = set()
    kept: list[Job] = []
    for job in sorted(rows, key=_has_unreproducible_step):
        checks = [step for step in job.steps if step.is_check or (step.unreproducible and step.is_skipped)]
        if job.system is not main_system:
            checks = [step for step in checks if step.linters]
        elif job.runs_tests:
            checks = [step for step in checks if not _may_be_for_the_tests(step)]
        keys = [_check_keys(job, check) for check in checks]
        on_main_system = job.system is main_system
        brings_a_check = any(each.deciding(on_main_system=on_main_system) not in seen for each in keys)
        if brings_a_check:
            kept.append(job)
            seen.update(*keys)
        elif kept:
            _note_other_row(kept[0], job)
    return kept or rows[:1]


def skip_repeated_checks(jobs: list[Job]) -> None:
    """Skip the checks that add nothing to those of preferred jobs, or that cannot be had on this kind of system."""
    covered = _lint_commands_without_tests(jobs)
    first_job_with: dict[Hashable, Job] = {}
    for job in sorted(jobs, key=_preference):
        keys_by_index = {index: _check_keys(job, step) for index, step in enumerate(job.steps) if step.is_check}
        another_system_lints = any(other.system is not System.WINDOWS for other in first_job_with.values())
        is_needed_later = False
        for index, keys in reversed(keys_by_index.items()):
            check = job.steps[index]
            earlier = first_job_with.get(keys.deciding(on_main_system=job.system is System.LINUX))
            lint_commands = _lint_commands(check)
            if earlier and not is_needed_later:
                job.steps[index] = check.ignored(f"the same as in {earlier.label}")
            elif check.runs_tests and lint_commands and lint_commands <= covered and not is_needed_later:
                job.steps[index] = check.ignored("it runs tests, and another check has its linters")
            elif job.system is System.WINDOWS and another_system_lints:
                job.steps[index] = check.skipped(_ONLY_ON_WINDOWS, unreproducible=bool(check.linters))
            elif check.may_rewrite:  # no linter, so it may judge what an earlier check left
                is_needed_later = True
            covered |= lint_commands
        for keys in keys_by_index.values():
            for key in keys:
                first_job_with.setdefault(key, job)
        skip_trailing_setup(job)


def step_identity(step: CiStep) -> tuple[object, ...]:
    """Return all that decides what a step does."""
    return step.command, step.cwd, step.shell, step.condition, tuple(sorted(step.env.items()))


def without_platforms(text: str, job: Job) -> str:
    """Remove from a text the matrix values that only choose a system or a language's version."""
    for value in job.platforms:
        text = re.sub(rf"(?<![\d.]){re.escape(value)}(?!\d)", "", text)
    return text


def _check_keys(job: Job, check: CiStep) -> _CheckKeys:
    identity = step_identity(check)
    if check.may_rewrite:  # no linter, so a row's platform in its text does not make another check
        identity = step_identity(replace(check, command=without_platforms(check.command, job)))
    lines = []
    for step in job.steps[: job.steps.index(check)]:
        is_judged = step.is_check and check.may_rewrite
        if job.runs_tests and _may_be_for_the_tests(step) and not _loads_packages(check):
            continue
        if step.is_setup or step.may_rewrite or step.unreproducible or is_judged:
            lines.append(f"{step.cwd}: {step.command}")
    with_setup = (identity, without_platforms("\n".join(lines), job))
    return _CheckKeys(with_setup, identity, command=(without_platforms(check.command, job), check.cwd))


def _may_be_for_the_tests(step: CiStep) -> bool:
    """Whether it is a way in which the rows of a test matrix differ: in their language and packages."""
    if step.linters or step.asserts_on_files or step.unreproducible or mentions_lint(step.command):
        return False
    return step.installs or "GITHUB_PATH" in step.command or (step.is_check and step.may_rewrite)


def _loads_packages(check: CiStep) -> bool:
    """Whether the versions of the project's dependencies bear on its verdict."""
    return not check.linters or any(tool(name).checks is Checks.TYPES for name in check.linters)


def _lint_commands(check: CiStep) -> set[Hashable]:
    return {(check.cwd, words) for words in check.lint_commands}


def _lint_commands_without_tests(jobs: list[Job]) -> set[Hashable]:
    """Return the lint commands that some check reaches without also running tests."""
    commands: set[Hashable] = set()
    for job in jobs:
        for check in job.checks:
            if not check.runs_tests:
                commands |= _lint_commands(check)
    return commands


def _note_other_row(kept: Job, other: Job) -> None:
    note = "CI repeats it on other rows of its matrix"
    if other.row != kept.row and note not in kept.differences:
        kept.differences.append(note)


def _has_unreproducible_step(job: Job) -> bool:
    return any(step.unreproducible for step in job.steps)


def _system_rank(job: Job) -> int:
    return list(System).index(job.system)


def _preference(job: Job) -> tuple[int, ...]:
    """Sort first the job that should run a shared check: on Linux, named as lint, and with the least set-up."""
    setup_steps = sum(step.is_setup for step in job.steps)
    return _system_rank(job), not job.named_as_lint, setup_steps
