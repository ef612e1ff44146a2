"""The plan and the result of `jev ci lint`, as text and as JSON."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from jevdo.ci.model import CiStep, Job
from jevdo.dispatch.reproduce import Reproduction, differences

if TYPE_CHECKING:
    from jevdo.ci.job_run import StepResult

_WIDTH = len("unverified")


def as_json(reproduction: Reproduction) -> str:
    document = {
        "outcome": reproduction.outcome,
        "reason": reproduction.reason,
        "steps": [
            _step_fields(job, step, done) for job in reproduction.plan.jobs for step, done in _steps(reproduction, job)
        ],
        "differences": differences(reproduction),
        "problems": [problem._asdict() for problem in reproduction.plan.problems],
        "patch": _patch(reproduction),
        "fixed": reproduction.fixed,
    }
    return json.dumps(document, indent=2)


def as_text(reproduction: Reproduction) -> str:
    planned = reproduction.outcome == "planned"
    jobs = reproduction.plan.jobs
    blocks = ["\n".join(_job_lines(reproduction, job, planned)) for job in jobs if job.lints]
    if planned:
        blocks.append(_other_jobs([job for job in jobs if not job.lints]))
    if notes := differences(reproduction):
        blocks.append("\n".join(["Differences from CI:", *(f"  {note}" for note in notes)]))
    blocks += [
        "\n".join(map(str, reproduction.plan.problems)),
        _patch(reproduction).rstrip("\n"),
        _closing(reproduction),
    ]
    return "\n\n".join(filter(None, blocks))


def _steps(reproduction: Reproduction, job: Job) -> list[tuple[CiStep, "StepResult | None"]]:
    done = next((result.steps for result in reproduction.results if result.job is job), {})
    return [(step, done.get(position)) for position, step in enumerate(job.steps)]


def _step_fields(job: Job, step: CiStep, done: "StepResult | None") -> dict[str, Any]:
    fields = {"workflow": job.workflow, "job": job.id, "matrix": job.row, "name": step.name, "role": step.role}
    fields |= {"command": step.command, "cwd": step.cwd or ".", "reason": step.reason}
    if not done:
        return fields
    reason = done.reason or step.reason
    return fields | {"outcome": done.outcome, "reason": reason, "exit_code": done.exit_code, "reused": done.reused}


def _job_lines(reproduction: Reproduction, job: Job, planned: bool) -> Iterator[str]:
    """A plan shows every step. A result shows the checks, and what was not done as in CI."""
    yield job.label
    for step, done in _steps(reproduction, job):
        if planned:
            yield _line(step.role or "", step, step.reason)
        elif done and step.role == "check":
            yield _line(done.outcome, step, done.reason or step.reason)
        elif done and done.outcome != "passed":
            yield _line("setup", step, done.reason)
        elif step.role == "skipped" and step.reason.startswith(("never run", "not reproduced")):
            yield _line("skipped", step, step.reason)


def _line(status: str, step: CiStep, reason: str) -> str:
    lines = step.command.splitlines() or [""]
    if status == "skipped" and lines[1:]:
        lines = [f"{lines[0]} …"]
    notes = "; ".join(filter(None, [step.cwd and f"in {step.cwd}", " ".join(reason.split())]))
    command = f"\n  {'':{_WIDTH}}  ".join(lines)
    return f"  {status:{_WIDTH}}  {command}" + (f"  ({notes})" if notes else "")


def _other_jobs(jobs: list[Job]) -> str:
    by_workflow: dict[str, list[str]] = {}
    for job in jobs:
        why = job.steps[0].reason if job.steps and job.steps[0].reason.startswith("not reproduced: the") else ""
        by_workflow.setdefault(job.workflow, []).append(f"{job.id} ({why})" if why else job.id)
    lines = [f"  {workflow}: {', '.join(names)}" for workflow, names in by_workflow.items()]
    return "\n".join(["Jobs with no lint step of their own to run (--json says why):", *lines]) if lines else ""


def _patch(reproduction: Reproduction) -> str:
    return "".join(patch.text for rewrite in reproduction.rewrites for patch in rewrite.patches)


def _closing(reproduction: Reproduction) -> str:
    count = len(reproduction.plan.checks)
    checks = f"{count} check{'s' * (count != 1)}"
    reasons = [f"  {line}" for line in reproduction.reason.splitlines()]
    if reproduction.outcome == "planned":
        return "\n".join([f"planned: {checks}" + ("; a run cannot pass, because" if reasons else ""), *reasons])
    lines = [f"{reproduction.outcome}: {checks}" if not reasons else f"{reproduction.outcome}:", *reasons]
    if reproduction.fixed:
        lines.append(
            f"Applied the patch to {', '.join(reproduction.fixed)}. Run `jev ci lint` again to check the result."
        )
    if reproduction.unfixed:
        lines.append(f"The patch no longer fits {', '.join(reproduction.unfixed)}. Run `jev ci lint --fix` again.")
    if reproduction.rewrites and not (reproduction.fixed or reproduction.unfixed):
        lines.append("Your files are unchanged. `jev ci lint --fix` applies what the checks would rewrite.")
    return "\n".join(lines)
