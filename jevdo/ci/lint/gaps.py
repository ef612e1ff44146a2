"""Which of the steps that are left out prevent a pass. In a job that lints, all do but those listed as harmless."""

from dataclasses import replace

from jevdo.ci.github.jobs import READS_AN_OUTPUT
from jevdo.ci.github.known_actions import name_of
from jevdo.ci.github.values import as_expression
from jevdo.ci.lint.analysis import ScriptAnalyser, may_fail_on_purpose
from jevdo.ci.lint.unknowns import unknown_expressions
from jevdo.ci.model import CiStep, Job
from jevdo.ci.name_heuristics import is_about_something_else
from jevdo.enums import Trait


def mark_gaps(job: Job, analyser: ScriptAnalyser) -> None:
    """Mark the steps of a classified job that the verdict may depend on, and that do not run."""
    if not job.lints:
        _mark_hidden_lint(job, analyser)
        return
    for index, step in enumerate(job.steps):
        if not step.is_skipped or step.unreproducible:
            continue
        later_checks = [later for later in job.steps[index:] if later.is_check]
        may_change_files = step.runs_tests or step.may_rewrite
        if step.harmless and may_change_files and any(check.asserts_on_files for check in later_checks):
            reason = "not reproduced: it is not lint, but a later step fails if it changes a file"
            job.steps[index] = step.skipped(reason, unreproducible=True)
        elif not step.harmless and (later_checks or not _may_end_a_job_unseen(step, analyser)):
            job.steps[index] = replace(step, unreproducible=True)
    _mark_services(job, analyser)


def mark_gates(jobs: list[Job], analyser: ScriptAnalyser) -> None:
    """Mark the steps that fail another job for what a job that lints handed on."""
    linting = [job for job in jobs if job.checks]
    for job in jobs:
        outputs_of_lint: set[str] = set()
        for other in linting:
            if other.workflow == job.workflow and other.id != job.id:
                outputs_of_lint |= _ids_from_the_first_check_on(other)
        for index, step in enumerate(job.steps):
            is_read = outputs_of_lint.intersection(READS_AN_OUTPUT.findall(f"{job.condition} {step.condition}"))
            if is_read and step.is_skipped and may_fail_on_purpose(step, analyser.analyse(step)):
                reason = "not reproduced: it fails for an output of another job's checks"
                job.steps[index] = step.skipped(reason, unreproducible=True)


def _ids_from_the_first_check_on(job: Job) -> set[str]:
    checks = job.checks
    return {step.id for step in job.steps if step.id and step.number >= checks[0].number}


def _may_end_a_job_unseen(step: CiStep, analyser: ScriptAnalyser) -> bool:
    """Whether a step after the last check cannot fail the job, or only for something that is not lint."""
    if step.optional or step.runs_tests:
        return True
    if step.is_action:
        return not _is_checkout(step) and _names_other_work(step)
    analysis = analyser.analyse(step)
    if analysis.asserts_on_files or "exit" in step.command:
        return False
    return not analysis.traits.isdisjoint((Trait.PUBLISHES, Trait.COMMITS)) or _names_other_work(step)


def _is_checkout(step: CiStep) -> bool:
    return step.uses.startswith("actions/checkout")


def _names_other_work(step: CiStep) -> bool:
    action = name_of(step.uses).removeprefix("docker://")
    return is_about_something_else(f"{step.name} {action}")


def _mark_services(job: Job, analyser: ScriptAnalyser) -> None:
    """Services are taken to be for a job's tests. Without tests, they are harmless only if jev knows every command."""
    if not job.services or any(step.is_skipped and step.runs_tests for step in job.steps):
        return
    if any(step.runs_tests or analyser.analyse(step).trace.unknown for step in job.steps_to_run):
        step = CiStep(f"services: {', '.join(job.services)}")
        job.steps.insert(0, step.skipped("not reproduced: its steps may use these services", unreproducible=True))


def _mark_hidden_lint(job: Job, analyser: ScriptAnalyser) -> None:
    """In a job with no lint in sight, name what cannot be read. It prevents a pass unless the job shows other work."""
    may_lint = job.named_as_lint or (job.has_checkout and not _shows_other_work(job, analyser))
    for index, step in enumerate(job.steps):
        is_left_out = step.is_skipped and not step.harmless and not step.is_action
        if job.named_as_lint and is_left_out and not _may_end_a_job_unseen(step, analyser):
            job.steps[index] = replace(step, unreproducible=True)
        reason = _why_unreadable(step)
        if not reason:
            continue
        if may_lint and not _names_other_work(step):
            job.steps[index] = step.skipped(reason, unreproducible=True)
        elif job.has_checkout and step.is_action and not _names_other_work(step):
            job.omissions.append(reason)


def _why_unreadable(step: CiStep) -> str | None:
    if step.is_action:
        is_unknown = not step.harmless and not _is_checkout(step)
        return step.reason if is_unknown else None
    if step.role or step.command.startswith("echo"):
        return None
    unknown = unknown_expressions(step.command)
    return f"not reproduced: {as_expression(unknown[0])} is not known here" if unknown else None


def _shows_other_work(job: Job, analyser: ScriptAnalyser) -> bool:
    if is_about_something_else(job.names) or job.runs_tests:
        return True
    scripts = [step for step in job.steps if not step.is_action]
    return any(analyser.analyse(step).traits & {Trait.BUILDS, Trait.PUBLISHES, Trait.COMMITS} for step in scripts)
