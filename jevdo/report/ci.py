"""The plan and the result of `jev ci lint`, as text and as JSON."""

import re
from typing import Any

from jevdo.ci.model import CiStep, Job, Role
from jevdo.commands.reproduce import JobOutcome, Reproduction
from jevdo.enums import Outcome
from jevdo.masking import Masker
from jevdo.report.style import Style, count, one_line, visible
from jevdo.running.command_plan import CommandResult

_STATUS_WIDTH = len(Outcome.UNVERIFIED)
_MOST_ERROR_LINES = 5
_LONGEST_ERROR_LINE = 200
_NAMES_AN_ERROR = re.compile(
    r"(?i)\w\.\w+[:(]\d+|\berr(or)?\b|\bfailed\b|would (be )?reformat|\[warn\]|^\s*\d+:\d+ |^[A-Z]+\d{3}\b"
)


def reproduction_document(found: Reproduction) -> dict[str, Any]:
    steps = []
    for each in found.jobs:
        steps += [_step_fields(each.job, step, result) for step, result in each.steps]
    return {
        "outcome": found.outcome,
        "reason": found.reason,
        "steps": steps,
        "differences": found.differences,
        "problems": [problem._asdict() for problem in found.plan.problems],
        "patch": found.patch,
        "fixed": list(found.fixed),
    }


def reproduction_text(style: Style, found: Reproduction, masker: Masker) -> str:
    is_dry_run = found.outcome == Outcome.PLANNED
    blocks = [_job_block(style, each, is_dry_run=is_dry_run) for each in found.jobs if each.job.lints]
    if is_dry_run:
        blocks.append(visible(_other_jobs([job for job in found.plan.jobs if not job.lints])))
    if found.differences:
        blocks.append(visible("\n  ".join(["Differences from CI:", *found.differences])))
    blocks.append(visible("\n".join(map(str, found.plan.problems))))
    blocks.append(style.patch(found.patch))
    blocks.append(style.status(found.outcome) + visible("\n".join(_closing_lines(found, masker))))
    return "\n\n".join(filter(None, blocks))


def _step_fields(job: Job, step: CiStep, result: CommandResult | None) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "workflow": job.workflow,
        "job": job.id,
        "matrix": job.row,
        "name": step.name,
        "role": step.role,
        "command": step.command,
        "cwd": step.cwd or ".",
        "reason": step.reason,
    }
    if result:
        fields["outcome"] = result.outcome
        fields["reason"] = result.reason or step.reason
        fields["exit_code"] = result.exit_code
        fields["reused"] = result.reused
    return fields


def _job_block(style: Style, outcome: JobOutcome, *, is_dry_run: bool) -> str:
    """Return a job's lines. A dry run shows every step; a run shows the checks, and what was not done as in CI."""
    lines = [style.paint(one_line(outcome.job.label), "bold")]
    for step, result in outcome.steps:
        if is_dry_run:
            lines.append(_step_line(style, step.role or "", step, step.reason))
        elif result and (step.is_check or result.outcome != Outcome.PASSED):
            lines.append(_step_line(style, result.outcome, step, result.reason or step.reason))
        elif step.is_skipped and (step.runs_tests or step.cause or not step.harmless):
            lines.append(_step_line(style, Role.SKIPPED, step, step.reason))
    return "\n".join(lines)


def _step_line(style: Style, status: str, step: CiStep, reason: str) -> str:
    lines = visible(step.command).splitlines() or [""]
    if step.is_skipped and len(lines) > 1:
        lines = [f"{lines[0]} …"]
    command = f"\n  {'':{_STATUS_WIDTH}}  ".join(lines)
    line = f"  {style.status(status.ljust(_STATUS_WIDTH))}  {command}"

    place = f"in {step.cwd}" if step.cwd else ""
    notes = one_line("; ".join(filter(None, [place, reason])))
    if notes:
        line += style.paint(f"  ({notes})", "dim")
    return line


def _other_jobs(jobs: list[Job]) -> str:
    if not jobs:
        return ""
    by_workflow: dict[str, list[str]] = {}
    for job in jobs:
        by_workflow.setdefault(job.workflow, []).append(job.id)
    lines = [f"  {workflow}: {', '.join(dict.fromkeys(ids))}" for workflow, ids in by_workflow.items()]
    return "\n".join(["Jobs with no check of their own (--json lists their steps):", *lines])


def _closing_lines(found: Reproduction, masker: Masker) -> list[str]:
    """Return what follows the outcome. The first line continues it."""
    checks = count(len(found.plan.checks), "check")
    if not found.reason:
        lines = [f": {checks}"]
    elif found.outcome == Outcome.PLANNED:
        lines = [f": {checks}; a run cannot pass, because"]
    else:
        lines = [":"]
    for fault in found.faults:
        lines.append(f"  {fault.headline}")
        lines += [f"      {line}" for line in _first_errors(masker.secrets(fault.result.output))]
    lines += [f"  {obstacle}" for obstacle in found.plan.obstacles]
    if found.fixed:
        lines.append(f"Applied the patch to {', '.join(found.fixed)}. Run `jev ci lint` again to check the result.")
    if found.unfixed:
        lines.append(f"The patch does not fit {', '.join(found.unfixed)} as it is now. Run `jev ci lint --fix` again.")
    if found.patch and not (found.fixed or found.unfixed):
        lines.append("Your files are unchanged. `jev ci lint --fix` applies the patch.")
    return lines


def _first_errors(output: str) -> list[str]:
    """Return the first lines that name an error or a place, or else the last lines."""
    lines = [line.rstrip()[:_LONGEST_ERROR_LINE] for line in output.splitlines() if line.strip()]
    errors = [line for line in lines if _NAMES_AN_ERROR.search(line)]
    return errors[:_MOST_ERROR_LINES] or lines[-_MOST_ERROR_LINES:]
