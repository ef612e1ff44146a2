"""Reproducing CI's lint steps, for `jev ci lint` and for an Action with `ci: lint`."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from jevdo.caller import CI_MARK, Caller, Events
from jevdo.ci.lint.planning import plan_lint
from jevdo.ci.lint.scripts import scripts
from jevdo.ci.lint.steps import NAME, command_steps, group_name, jobs_by_checkout
from jevdo.ci.model import CiStep, Job, LintPlan
from jevdo.commands.workspace import Workspace
from jevdo.enums import Outcome, worst
from jevdo.errors import Unverifiable
from jevdo.files import decode, digest_of
from jevdo.git.changes import Changes, apply_changes
from jevdo.git.repo import Repo
from jevdo.git.snapshot import Snapshot
from jevdo.receipts.receipt import SCRATCH, UNFINISHED, Receipt, Verdict
from jevdo.running.capture import Capture
from jevdo.running.command_executor import execute_commands
from jevdo.running.command_plan import CommandResult, CommandSite, CommandStep, Conclusion, Expansion, Results
from jevdo.selection.selection import Selector
from jevdo.sites.job.site import JobSite


class StepFault(NamedTuple):
    """A step that did not pass."""

    job: Job
    step: CiStep
    result: CommandResult

    @property
    def outcome(self) -> Outcome:
        """What it means for the run. Set-up gives no verdict on the content."""
        return self.result.outcome if self.step.is_check else Outcome.UNVERIFIED

    @property
    def headline(self) -> str:
        if self.step.is_check:
            return f"{self.job.label}: `{self.step.summary}` {self.result.outcome}: {self.result.reason}"
        kind = "install" if self.step.installs else "set-up"
        return f"{self.job.label}: its {kind} `{self.step.summary}` did not pass ({self.result.reason})"


class JobOutcome(NamedTuple):
    job: Job
    results: Mapping[int, CommandResult] = {}
    """By position in the job. After a run, every check has one."""
    machine_differences: Sequence[str] = ()

    @property
    def steps(self) -> list[tuple[CiStep, CommandResult | None]]:
        return [(step, self.results.get(index)) for index, step in enumerate(self.job.steps)]

    @property
    def faults(self) -> list[StepFault]:
        """The steps that stand in the way of a pass, without those that only followed a failed set-up."""
        lacked_something = any(
            step.is_check and result and result.outcome == Outcome.UNVERIFIED for step, result in self.steps
        )
        faults = []
        for step, result in self.steps:
            if not result or result.outcome == Outcome.PASSED or result.blocked or step.unreproducible:
                continue
            may_fail = step.is_setup and step.optional and result.outcome == Outcome.FAILED
            if not may_fail or (step.installs and lacked_something):
                faults.append(StepFault(self.job, step, result))
        return faults

    @property
    def differences(self) -> list[str]:
        """The ways in which it is not CI's."""
        if not self.job.checks:
            return self.job.omissions
        failed_setup = []
        for step, result in self.steps:
            if step.is_setup and step.optional and result and result.outcome != Outcome.PASSED:
                failed_setup.append(f"the optional set-up `{step.summary}` did not pass ({result.reason})")
        return [*self.machine_differences, *failed_setup, *self.job.differences, *self.job.omissions]


class Reproduction(NamedTuple):
    outcome: Outcome
    reason: str
    plan: LintPlan
    jobs: Sequence[JobOutcome]
    """One for each job of the plan."""
    fixed: Sequence[str] = ()
    """The user's files that `--fix` changed."""
    unfixed: Sequence[str] = ()
    """Those whose patch no longer fitted."""

    @property
    def faults(self) -> list[StepFault]:
        return [fault for job in self.jobs for fault in job.faults]

    @property
    def rewrites(self) -> list[Changes]:
        """What the checks changed. Each comes once, although two jobs may make the same."""
        by_patch: dict[bytes, Changes] = {}
        for job in self.jobs:
            by_patch |= {each.changes.patch: each.changes for each in job.results.values() if each.changes.patch}
        return list(by_patch.values())

    @property
    def patch(self) -> str:
        return "".join(decode(changes.patch) for changes in self.rewrites)

    @property
    def differences(self) -> list[str]:
        """The ways in which this run is not CI's, each with the jobs that it is about."""
        job_ids: dict[str, list[str]] = {}
        for each in self.jobs:
            for difference in each.differences:
                job_ids.setdefault(difference, []).append(each.job.id)
        return [f"{difference} [{', '.join(dict.fromkeys(ids))}]" for difference, ids in job_ids.items()]


def preview(plan: LintPlan) -> Reproduction:
    """Return the result of a dry run."""
    return Reproduction(Outcome.PLANNED, "\n".join(plan.obstacles), plan, [JobOutcome(job) for job in plan.jobs])


def reproduce(plan: LintPlan, snapshot: Snapshot, workspace: Workspace) -> Reproduction:
    """Run the plan on `snapshot`, with a receipt for each group of jobs that share a checkout."""
    run = _LintRun(plan, snapshot, workspace.caller)
    caller = workspace.caller._replace(events=_Recorder(plan, snapshot, workspace))
    return run.reproduction(execute_commands(run.steps, caller))


def expand_lint(snapshot: Snapshot, caller: Caller, env: Mapping[str, str]) -> Expansion:
    """Return the steps that a `ci: lint` Action stands for. Its `env` reaches each of them."""
    plan = plan_lint(snapshot)
    for job in plan.jobs:
        job.steps = [replace(step, env={**step.env, **env}) for step in job.steps]
    run = _LintRun(plan, snapshot, caller)
    return Expansion(run.steps, lambda results: _conclusion(run.reproduction(results)))


def fix(reproduction: Reproduction, repo: Repo) -> Reproduction:
    """Apply what the checks would rewrite to the user's working tree."""
    fixed: set[str] = set()
    unfixed: set[str] = set()
    for changes in reproduction.rewrites:
        if apply_changes(repo, changes):
            fixed.update(changes.paths)
        else:
            unfixed.update(changes.paths)
    return reproduction._replace(fixed=sorted(fixed), unfixed=sorted(unfixed))


class _LintRun:
    """The steps of a lint plan at their sites, and what their results come to."""

    def __init__(self, plan: LintPlan, snapshot: Snapshot, caller: Caller) -> None:
        if caller.env.get(CI_MARK):
            raise Unverifiable("a step of `jev ci lint` cannot start another `jev ci lint`")
        self._plan = plan
        self._sites = {id(job): JobSite(job, snapshot, caller) for job in plan.jobs}
        self.steps: Sequence[CommandStep] = command_steps(plan, lambda job: self._sites[id(job)])

    def _by_job(self, results: Results) -> list[JobOutcome]:
        by_site: dict[CommandSite, dict[int, CommandResult]] = {site: {} for site in self._sites.values()}
        for position, result in sorted(results.items()):
            step = self.steps[position]
            by_site[step.site][step.number] = result
        return [JobOutcome(site.job, by_site[site], site.differences) for site in self._sites.values()]

    def reproduction(self, results: Results) -> Reproduction:
        jobs = self._by_job(results)
        faults = [fault for job in jobs for fault in job.faults]
        outcomes = [fault.outcome for fault in faults]
        if self._plan.obstacles:
            outcomes.append(Outcome.UNVERIFIED)
        reasons = [*(fault.headline for fault in faults), *self._plan.obstacles]
        return Reproduction(worst(outcomes), "\n".join(reasons), self._plan, jobs)


def _conclusion(reproduction: Reproduction) -> Conclusion:
    notes = [str(problem) for problem in reproduction.plan.problems]
    notes += [f"differs from CI: {difference}" for difference in reproduction.differences]
    if reproduction.patch:
        notes.append(f"{reproduction.patch}`jev ci lint --fix` applies this patch")
    return Conclusion(Verdict(reproduction.outcome, reproduction.reason.replace("\n", "; ")), notes)


class _Recorder(Events):
    """Passes progress on, and keeps a receipt and a log of each group of jobs, for `jev log`."""

    def __init__(self, plan: LintPlan, snapshot: Snapshot, workspace: Workspace) -> None:
        self._events = workspace.caller.events
        self._receipt_store = workspace.receipt_store
        self._masker = workspace.masker
        self._receipts: dict[str, Receipt] = {}
        self._logs: dict[str, Capture] = {}
        is_commit = snapshot.commit and snapshot.tree == snapshot.repo.tree_of(snapshot.commit)
        opening = Receipt(
            NAME,
            Outcome.UNVERIFIED,
            started=0,
            reason=UNFINISHED,
            fingerprint=digest_of(scripts(plan)),
            commit=snapshot.commit,
            digest=snapshot.tree,
            dirty=not is_commit,
            place=SCRATCH,
            door=workspace.caller.interface,
            selector=Selector.NAME,
            why="jev ci lint",
        )
        for label, jobs in jobs_by_checkout(plan).items():
            self._receipts[label] = opening._replace(project=group_name(jobs))

    def started(self, label: str, alone: bool) -> None:
        self._logs[label] = Capture()
        self._receipts[label] = self._receipt_store.add(
            self._receipts[label]._replace(started=time.time()), self._masker
        )
        self._events.started(label, alone)

    def output(self, label: str, data: bytes, stream: int) -> None:
        self._logs[label].add(data)
        self._events.output(label, data, stream)

    def finished(self, label: str, outcome: str, detail: str, seconds: float | None) -> None:
        log = self._logs[label]
        self._masker.register(log.secrets)
        receipt = self._receipts[label]._replace(outcome=Outcome(outcome), reason=detail, seconds=seconds or 0)
        self._receipt_store.complete(receipt, self._masker, log.text())
        self._events.finished(label, outcome, detail, seconds)
