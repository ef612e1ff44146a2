"""A workflow's jobs and steps once their expressions are evaluated, and the selection of them that lints."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from jevdo.ci.name_heuristics import says_lint
from jevdo.errors import Problem

_NOTHING_FOUND = "no lint, format, type or spelling step was found in the workflows that run on a push or pull request"
_ENDS_A_BLOCK = ("fi", "done", "esac", "}", ")", "'", '"', "EOF")
_USES = "uses: "


class Role(StrEnum):
    """What a step is to the reproduction of lint."""

    CHECK = "check"
    SETUP = "setup"
    SKIPPED = "skipped"


class SkipCause(StrEnum):
    """Why a step is skipped, where more follows from that than from any skip."""

    PUBLISHES = "publishes"
    UNSAFE = "unsafe"
    """It could do some other harm on this machine."""
    OTHER_CHECK = "other-check"
    """It checks something other than the content, such as links or advisories."""


class System(StrEnum):
    """A runner's operating system, as `runner.os` spells it."""

    LINUX = "Linux"
    MACOS = "macOS"
    WINDOWS = "Windows"


@dataclass(frozen=True)
class CiStep:
    """One command of a job. Expressions that only a run can fill, or nothing can, are still in its texts."""

    command: str
    """A script, or `uses: NAME` for an action that has no local form."""
    role: Role | None = None
    """None until the step is classified."""
    reason: str = ""
    """Why it is skipped, or how it differs from CI's step."""
    cause: SkipCause | None = None
    name: str = ""
    cwd: str = ""
    shell: str = ""
    """As the workflow gives it; empty for GitHub's default."""
    env: Mapping[str, str] = field(default_factory=dict)
    own_variables: tuple[str, ...] = ()
    """The names in `env` that the step sets itself, rather than inherits."""
    id: str = ""
    number: int = 0
    """Which of the job's steps it is, or is a piece of."""
    action_path: str = ""
    """The directory of the composite action that it is in."""
    condition: str = ""
    """Its `if`, with those of the composite actions around it, when the files do not decide it."""
    may_assume_condition: bool = False
    """To run it although its condition is false cannot turn a failure into a pass."""
    timeout: float | None = None
    optional: bool = False
    """As set-up, its failure does not stop the job."""
    installs: bool = False
    can_fail_the_job: bool = False
    """As set-up, it is run although no check follows it."""
    provides: str = ""
    """The program that this set-up step is for. Any version will do, so one that is already here is used."""
    unreproducible: bool = False
    """The lint verdict depends on it, and it cannot be run here."""
    harmless: bool = False
    """It is skipped for a reason that has no bearing on the verdict."""
    linters: frozenset[str] = frozenset()
    """The lint programs that a check reaches."""
    lint_commands: frozenset[tuple[str, ...]] = frozenset()
    """Their words."""
    runs_tests: bool = False
    may_rewrite: bool = False
    """It is a check, but no linter: to change tracked files is no failure."""
    asserts_on_files: bool = False
    """It can fail for what earlier steps did to the checkout, as `git diff --exit-code` does."""

    @property
    def is_check(self) -> bool:
        return self.role is Role.CHECK

    @property
    def is_setup(self) -> bool:
        return self.role is Role.SETUP

    @property
    def is_skipped(self) -> bool:
        return self.role is Role.SKIPPED

    @property
    def is_action(self) -> bool:
        """Whether its command is `uses: NAME`, and no script."""
        return self.command.startswith(_USES)

    @property
    def uses(self) -> str:
        """The action that its command names, or "" for a script."""
        return self.command.removeprefix(_USES) if self.is_action else ""

    @property
    def summary(self) -> str:
        """The command in one line: its last, or its first if the last only ends a block."""
        lines = self.command.replace("\\\n", "").splitlines() or [""]
        if lines[-1].strip() in _ENDS_A_BLOCK:
            return f"{lines[0]} …"
        return " ".join(lines[-1].split())

    @property
    def obstacle(self) -> str:
        """The reason why it is unreproducible, with its command unless that names an action already."""
        if not self.command or self.is_action:
            return self.reason
        return f"`{self.summary}` {self.reason}"

    def skipped(self, reason: str, *, cause: SkipCause | None = None, unreproducible: bool = False) -> "CiStep":
        """Return a copy that is not run. In a job that lints, that prevents a pass."""
        return replace(
            self, role=Role.SKIPPED, reason=reason, cause=cause, unreproducible=unreproducible, harmless=False
        )

    def ignored(self, reason: str, *, cause: SkipCause | None = None) -> "CiStep":
        """Return a copy that is not run, and that does not stand in the way of a pass."""
        return replace(self.skipped(reason, cause=cause), harmless=True)

    def with_note(self, note: str) -> "CiStep":
        """Return a copy with `note` added to its reason."""
        return replace(self, reason="; ".join(filter(None, [self.reason, note])))


class Assumption(NamedTuple):
    """A value that the plan took for `${{ env.NAME }}`. It is wrong if an earlier step exports another."""

    step_number: int
    name: str
    value: str


@dataclass
class Job:
    """One job of a workflow, on one row of its matrix."""

    workflow: str
    id: str
    name: str = ""
    callers: tuple[str, ...] = ()
    """The jobs that called this one's workflow."""
    row: str = ""
    platforms: tuple[str, ...] = ()
    """The row's values that only choose a system or a language's version."""
    system: System = System.LINUX
    architecture: str = "X64"
    events: tuple[str, ...] = ()
    """Those that start it."""
    workflow_name: str = ""
    condition: str = ""
    """Its `if`, when the files do not decide it."""
    services: tuple[str, ...] = ()
    has_checkout: bool = False
    assumed_env: list[Assumption] = field(default_factory=list)
    steps: list[CiStep] = field(default_factory=list)
    runtimes: dict[str, str] = field(default_factory=dict)
    """The version of each program that CI provides and jev does not install."""
    differences: list[str] = field(default_factory=list)
    """The ways in which running it here differs from CI."""
    omissions: list[str] = field(default_factory=list)
    """What it may check in CI and not here, without that standing in the way of a pass."""
    uses_local_dependencies: bool = False
    """None of its steps installs anything, so it gets copies of the user's dependencies."""
    checkout: str = ""
    """The name of its scratch checkout. Jobs with the same set-up share one."""

    @property
    def label(self) -> str:
        if self.row:
            return f"{self.workflow} / {self.id} ({self.row})"
        return f"{self.workflow} / {self.id}"

    @property
    def named_as_lint(self) -> bool:
        return says_lint(f"{self.id} {self.name}")

    @property
    def names(self) -> str:
        """All that it and its workflow are called."""
        return " ".join([self.workflow, *self.callers, self.id, self.name])

    @property
    def checks(self) -> list[CiStep]:
        return [step for step in self.steps if step.is_check]

    @property
    def installs(self) -> list[CiStep]:
        return [step for step in self.steps if step.is_setup and step.installs]

    @property
    def steps_to_run(self) -> list[CiStep]:
        return [step for step in self.steps if not step.is_skipped]

    @property
    def lints(self) -> bool:
        """Whether it has a check, here or only in CI."""
        return any(step.is_check or step.unreproducible for step in self.steps)

    @property
    def runs_tests(self) -> bool:
        return any(step.runs_tests for step in self.steps)


class LintPlan(NamedTuple):
    """The jobs that a push or a pull request starts, with every step classified."""

    jobs: list[Job]
    problems: list[Problem]
    """What is wrong with the files that could not be read."""

    @property
    def checks(self) -> list[CiStep]:
        return [step for job in self.jobs for step in job.checks]

    @property
    def obstacles(self) -> list[str]:
        """The reasons why running it cannot give a pass."""
        reasons = []
        for job in self.jobs:
            reasons += [f"{job.label}: {step.obstacle}" for step in job.steps if step.unreproducible]
        if not reasons and not self.checks:
            return [_NOTHING_FOUND]
        return list(dict.fromkeys(reasons))
