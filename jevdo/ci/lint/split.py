"""Split one step into pieces, and give a role to each piece whose own commands show it."""

import re
from dataclasses import replace

from jevdo.ci.lint.analysis import ScriptAnalyser, ScriptAnalysis, is_shell, may_fail_on_purpose, only_fails
from jevdo.ci.lint.harmless import ENVIRONMENT_FILE, only_changes_the_machine, only_tests
from jevdo.ci.lint.localise import localised
from jevdo.ci.lint.statements import Coupling, Statement, statements
from jevdo.ci.model import CiStep, Role, SkipCause
from jevdo.ci.name_heuristics import mentions_lint, names_a_test_task, says_lint, says_release
from jevdo.enums import Trait
from jevdo.tools.linters import checks_links

_ONLY_PRINTS = re.compile(r"(echo|printf)\b[^>|&;`\n]*")
_IS_JEV = re.compile(r"\bjev(do)? ci lint|(?<![=,])\brepro-ci-lint")
_UPDATES_NPM = re.compile(r"\bnpm (i|install)\b.* npm(@\S*)?( -\S+)*$")
_BUILDS = re.compile(r"(?<![\w./-])(build|compile)\b")
_ONLY_FETCHES = re.compile(r"git fetch\b[^;&|\n]*(\|\| true)?")
_ERREXIT_OPTION = re.compile(r"\s-\w*e")


def split_step(step: CiStep, analyser: ScriptAnalyser, *, job_commits_fixes: bool) -> list[CiStep]:
    """Return a step's pieces. A piece has no role yet if that depends on the steps around it."""
    step = localised(step)
    if step.is_check:
        analysis = analyser.analyse(step)
        skipped = _skip_if_unwanted(step, analysis, job_commits_fixes=False)
        return [skipped or _as_check(step, analysis)]
    if step.role:
        return [step]

    pieces = _cut(step, analyser, job_commits_fixes=job_commits_fixes)
    pieces = [_classify_by_commands(piece, analyser) for piece in pieces]
    if says_lint(step.name) and not any(map(_explains_a_lint_name, pieces)):
        return [replace(piece, role=Role.CHECK) if _may_be_a_check(piece, analyser) else piece for piece in pieces]
    return pieces


def _cut(step: CiStep, analyser: ScriptAnalyser, *, job_commits_fixes: bool) -> list[CiStep]:
    """Return a piece for each statement that works on its own, and one for all from the first that does not."""
    pieces: list[CiStep] = []
    preamble: list[str] = []  # `cd`, `export` and the like, which every later piece repeats
    tied_together: list[str] = []
    preamble_has_run = True
    tied = _only_last_status_counts(step.shell)

    for statement in _statements_of(step, analyser):
        if statement.coupling is Coupling.TIED:
            tied = True
        directory_changes = filter(_changes_directory, tied_together)
        analysis = analyser.analyse(step, "\n".join([*preamble, *directory_changes, statement.text]))
        alone = replace(step, command=statement.text)
        skipped = _skip_if_unwanted(alone, analysis, job_commits_fixes=job_commits_fixes)
        if skipped:
            pieces.append(skipped)
        elif tied:
            tied_together.append(statement.text)
        elif statement.coupling is Coupling.SETS_STATE:
            preamble.append(statement.text)
            preamble_has_run = False
        elif _ONLY_PRINTS.fullmatch(statement.text):
            continue
        elif pieces and _may_give_the_verdict_of(pieces[-1], analysis, analyser):
            pieces[-1] = _extended(pieces[-1], preamble, statement.text)
            preamble_has_run = True
        else:
            pieces.append(replace(step, command="\n".join([*preamble, statement.text])))
            preamble_has_run = True

    # `source lint.sh` may be all that a step does.
    ends_by_sourcing = not preamble_has_run and analyser.analyse(step, "\n".join(preamble)).runs_project_code
    if tied_together or ends_by_sourcing:
        pieces.append(replace(step, command="\n".join([*preamble, *tied_together])))
    elif not preamble_has_run and pieces and _lints(pieces[-1], analyser):
        # A last `cd` or assignment can still fail the step.
        pieces[-1] = _extended(pieces[-1], preamble[:-1], preamble[-1])
    return pieces or [step.ignored("it only prints")]


def _statements_of(step: CiStep, analyser: ScriptAnalyser) -> list[Statement]:
    def worth_splitting(command: str) -> bool:
        analysis = analyser.analyse(step, command)
        return bool(analysis.forbidden) or Trait.TESTS in analysis.traits or Trait.INSTALLS in analysis.traits

    if not is_shell(step):
        return [Statement(step.command, Coupling.TIED)]
    return statements(step.command, worth_splitting)


def _only_last_status_counts(shell: str) -> bool:
    """Whether it is a custom shell without `-e`, such as `bash {0}`."""
    return "{0}" in shell and not _ERREXIT_OPTION.search(shell)


def _changes_directory(statement: str) -> bool:
    return statement.startswith(("cd ", "pushd ", "popd")) and "\n" not in statement and "&&" not in statement


def _lints(piece: CiStep, analyser: ScriptAnalyser) -> bool:
    """Whether a piece that has not been skipped runs a linter."""
    return not piece.role and bool(analyser.analyse(piece).linters)


def _may_give_the_verdict_of(previous: CiStep, statement: ScriptAnalysis, analyser: ScriptAnalyser) -> bool:
    """Whether a statement may judge what a linter just wrote: `gofmt -l . > bad`, then `test ! -s bad`."""
    if not _lints(previous, analyser):
        return False
    return statement.is_plain_shell or (statement.runs_project_code and not statement.traits)


def _extended(piece: CiStep, preamble: list[str], statement: str) -> CiStep:
    """Return a piece with one more statement, and before that the part of the preamble that it lacks."""
    missing = [line for line in preamble if f"{line}\n" not in piece.command]
    return replace(piece, command="\n".join([piece.command, *missing, statement]))


def _skip_if_unwanted(step: CiStep, analysis: ScriptAnalysis, *, job_commits_fixes: bool) -> CiStep | None:
    """Return the step as skipped if it must not run or is not about lint."""
    if analysis.forbidden:
        return _never_run(step, analysis)
    if _IS_JEV.search(step.command):
        return step.ignored("it is this very reproduction")
    if _ONLY_FETCHES.fullmatch(step.command):
        return step.ignored("the scratch checkout has your refs")
    if analysis.checks_links:
        linters = {words[0] for words in analysis.lint_commands if not checks_links(words)}
        if linters:
            reason = f"not reproduced: it runs {', '.join(sorted(linters))}, but also checks links on the network"
            return step.skipped(reason, unreproducible=True)
        return step.ignored("not lint: it checks links on the network", cause=SkipCause.OTHER_CHECK)
    if analysis.linters:
        return None
    if Trait.TESTS in analysis.traits:
        step = replace(step, runs_tests=True)
        if only_tests(analysis):
            return step.ignored("it runs tests")
        return step.skipped("not reproduced: it runs tests, and changes what later steps see")
    if analysis.checks_outside_the_content:
        return step.ignored("not lint: it checks advisories or commit messages", cause=SkipCause.OTHER_CHECK)
    if analysis.formats and job_commits_fixes:
        return replace(step, may_rewrite=True).ignored("it makes fixes for CI to commit")
    return None


def _never_run(step: CiStep, analysis: ScriptAnalysis) -> CiStep:
    reason = f"never run: {analysis.forbidden}"
    cause = SkipCause.PUBLISHES if Trait.PUBLISHES in analysis.traits else SkipCause.UNSAFE
    if _is_mainly_lint(step, analysis):
        return step.skipped(reason, cause=cause, unreproducible=True)
    if only_changes_the_machine(step, analysis):
        return step.ignored(reason, cause=cause)
    return step.skipped(reason, cause=cause)


def _as_check(step: CiStep, analysis: ScriptAnalysis) -> CiStep:
    return replace(step, role=Role.CHECK, linters=analysis.linters, lint_commands=analysis.lint_commands)


def _is_mainly_lint(step: CiStep, analysis: ScriptAnalysis) -> bool:
    """Whether it is there to lint, unlike a release or a build that lints on its way."""
    if not analysis.linters or says_release(step.command):
        return False
    return says_lint(step.command) or analysis.traits.isdisjoint((Trait.TESTS, Trait.BUILDS))


def _classify_by_commands(piece: CiStep, analyser: ScriptAnalyser) -> CiStep:
    """Return the piece with a role, if what it runs decides that."""
    if piece.role:
        return piece
    analysis = analyser.analyse(piece)
    named_as_lint = says_lint(piece.summary) or says_lint(piece.name)
    named_as_build = bool(_BUILDS.search(piece.summary)) and not named_as_lint
    is_build_task = named_as_build and analysis.runs_project_code

    if analysis.linters or (_checks_format(piece, analysis) and not is_build_task):
        runs_tests = Trait.TESTS in analysis.traits and not named_as_lint
        return replace(_as_check(piece, analysis), runs_tests=runs_tests, may_rewrite=is_build_task)
    if Trait.INSTALLS in analysis.traits and not analysis.asserts_on_files:
        updates_npm = bool(_UPDATES_NPM.search(piece.summary))  # the newest may not suit this Node
        return replace(piece, role=Role.SETUP, installs=True, optional=piece.optional or updates_npm)
    if analysis.only_compiles and not named_as_build:
        return replace(piece, role=Role.CHECK)
    if not analysis.traits and names_a_test_task(piece.summary):
        return replace(piece, runs_tests=True).ignored("by its name it runs tests")
    if says_release(piece.name):
        return piece.skipped("never run: by its name it publishes")
    return piece


def _checks_format(piece: CiStep, analysis: ScriptAnalysis) -> bool:
    """Whether it runs a formatter for its own sake, unlike a generator that tidies its output."""
    if not analysis.formats:
        return False
    return mentions_lint(f"{piece.summary} {piece.name}") or not analysis.runs_project_code


def _explains_a_lint_name(piece: CiStep) -> bool:
    return piece.is_check or piece.unreproducible or piece.cause is SkipCause.OTHER_CHECK


def _may_be_a_check(piece: CiStep, analyser: ScriptAnalyser) -> bool:
    """Whether a piece of a step that is named as lint could be what the name means."""
    if piece.role or ENVIRONMENT_FILE.search(piece.command):
        return False
    analysis = analyser.analyse(piece)
    if only_fails(piece, analysis) or analysis.asserts_on_files:
        return False
    return not analysis.is_plain_shell or analysis.runs_project_code or may_fail_on_purpose(piece, analysis)
