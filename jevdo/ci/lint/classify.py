"""Give every step of a job its role: a check, set-up for one, or skipped with a reason."""

import re
from dataclasses import replace

from jevdo.ci.lint.analysis import ScriptAnalyser, ScriptAnalysis, may_fail_on_purpose, only_fails
from jevdo.ci.lint.conditions import with_settled_conditions
from jevdo.ci.lint.gaps import mark_gaps
from jevdo.ci.lint.harmless import hands_values_on, is_about_test_results, only_informs
from jevdo.ci.lint.runner_tools import runner_tool_installs
from jevdo.ci.lint.split import split_step
from jevdo.ci.lint.unknowns import without_unknowns
from jevdo.ci.model import CiStep, Job, Role, SkipCause
from jevdo.ci.name_heuristics import says_benchmark_or_e2e
from jevdo.enums import Trait
from jevdo.tools.programs import Kind, tool

_COMMITS_FIXES = re.compile(r"git (commit|push)|autofix|auto-commit|add-and-commit|create-pull-request|lite-action")
_SETS_AN_OUTPUT = re.compile(r"(echo|printf) .*GITHUB_OUTPUT\W*")
_NOT_A_LINT_JOB = "no check of this job is run"


def classify_steps(job: Job, analyser: ScriptAnalyser) -> None:
    """Replace a job's steps with their pieces, each with a role."""
    commits_fixes = any(_COMMITS_FIXES.search(step.command) for step in job.steps)
    pieces = []
    for step in job.steps:
        pieces += split_step(step, analyser, job_commits_fixes=commits_fixes)
    job.steps = _without_repeated_installs(pieces)
    if says_benchmark_or_e2e(f"{job.id} {job.name}") and all(map(_only_compiles, job.checks)):
        job.steps = [step.ignored("its job is a benchmark or an end-to-end test") for step in job.steps]

    if job.lints or _checks_without_a_linter(job, analyser, commits_fixes=commits_fixes):
        job.steps = _with_roles(job, analyser)
        skip_trailing_setup(job)
        job.steps = [without_unknowns(step, job, analyser) for step in with_settled_conditions(job.steps)]
    mark_gaps(job, analyser)
    if job.checks:
        job.steps = [*runner_tool_installs(job, analyser), *job.steps]
    else:
        job.steps = [step if step.is_skipped else _left_out(step) for step in job.steps]


def skip_trailing_setup(job: Job) -> None:
    """Skip the set-up that nothing needs."""
    has_checks = bool(job.checks)
    for index, step in reversed(list(enumerate(job.steps))):
        if step.is_check or (has_checks and step.is_setup and step.can_fail_the_job):
            return
        if step.is_setup:
            job.steps[index] = step.ignored("no check follows it" if has_checks else _NOT_A_LINT_JOB)


def _only_compiles(check: CiStep) -> bool:
    return all(tool(name).kind is Kind.TYPESCRIPT_COMPILER for name in check.linters)


def _left_out(step: CiStep) -> CiStep:
    return step.skipped(step.reason, unreproducible=True) if step.unreproducible else step.ignored(_NOT_A_LINT_JOB)


def _checks_without_a_linter(job: Job, analyser: ScriptAnalyser, *, commits_fixes: bool) -> bool:
    """Whether it is there to check the content all the same: by its name, or since it generates and then compares."""
    undecided = [analyser.analyse(step) for step in job.steps if not step.role]
    if job.named_as_lint:
        return not all(map(only_informs, undecided))
    if commits_fixes or any(step.runs_tests or step.cause is SkipCause.PUBLISHES for step in job.steps):
        return False
    return any(analysis.asserts_on_files for analysis in undecided)


def _with_roles(job: Job, analyser: ScriptAnalyser) -> list[CiStep]:
    """Return the steps, with a role for those whose own commands showed none. By default they run."""
    steps: list[CiStep] = []
    for index, step in enumerate(job.steps):
        if step.role:
            steps.append(step)
            continue
        analysis = analyser.analyse(step)
        follows_tests = any(earlier.runs_tests for earlier in steps)
        precedes_a_check = any(later.is_check for later in job.steps[index:])
        if only_informs(analysis) or _output_is_unused(step, job.steps):
            steps.append(step.ignored("no check depends on it"))
        elif follows_tests and not precedes_a_check and _belongs_to_the_tests(step, analysis):
            steps.append(step.ignored("it belongs to the tests"))
        else:
            steps.append(_with_role(step, analysis, job, earlier=steps))
    return steps


def _belongs_to_the_tests(step: CiStep, analysis: ScriptAnalysis) -> bool:
    return is_about_test_results(step, analysis) and not analysis.asserts_on_files


def _with_role(step: CiStep, analysis: ScriptAnalysis, job: Job, earlier: list[CiStep]) -> CiStep:
    """Return a step that is no linter as a check if its failure is a verdict, and otherwise as set-up."""
    as_check = replace(step, role=Role.CHECK, may_rewrite=True, asserts_on_files=analysis.asserts_on_files)
    as_setup = replace(step, role=Role.SETUP)
    if step.optional:
        return as_setup
    if analysis.asserts_on_files:
        return replace(as_check, may_assume_condition=True)
    if may_fail_on_purpose(step, analysis) and not hands_values_on(analysis):
        return replace(as_check, may_assume_condition=not only_fails(step, analysis))
    is_all_that_a_lint_job_does = job.named_as_lint and not job.lints
    if hands_values_on(analysis) or (Trait.BUILDS in analysis.traits and not is_all_that_a_lint_job_does):
        return replace(as_setup, can_fail_the_job=not job.runs_tests)
    if any(each.is_skipped and each.runs_tests for each in earlier):
        # It may fail here only for lack of what the tests leave.
        return replace(as_setup, can_fail_the_job=True)
    if is_all_that_a_lint_job_does or any(each.is_check for each in earlier) or Trait.LINTS in analysis.traits:
        return as_check
    return as_setup


def _output_is_unused(step: CiStep, steps: list[CiStep]) -> bool:
    """Whether it only sets an output that no command reads, such as the key of a cache."""
    if not _SETS_AN_OUTPUT.fullmatch(step.command):
        return False
    for other in steps:
        texts = (other.command, other.cwd, other.condition, *other.env.values())
        if any(f"output.{step.id}." in text for text in texts):
            return False
    return True


def _without_repeated_installs(steps: list[CiStep]) -> list[CiStep]:
    """Drop an install that repeats the set-up just before it: each use of a lint action installs its tool."""
    kept = []
    last_setup = None
    for step in steps:
        if step.installs and (step.command, step.cwd) == last_setup:
            continue
        if step.is_setup or not step.role:
            last_setup = (step.command, step.cwd)
        kept.append(step)
    return kept
