"""Which checks must pass before a push: those that the project's CI runs, or else those with the usual names."""

import re
from collections.abc import Sequence

from jevdo.ci.name_heuristics import says_benchmark_or_e2e
from jevdo.enums import Effect, Trait
from jevdo.importers.ci_usage import CiUsage
from jevdo.importers.model import ClassifiedTask
from jevdo.importers.roles import LINT_NAMES, PLAIN_TEST_NAMES, TEST_NAMES, by_preference, lints, main_test, tests
from jevdo.importers.task_tools import start_of, tools_of, work_of
from jevdo.shell.launchers import program, unwrap
from jevdo.shell.traits import traits
from jevdo.tools.linters import checks_links, is_audit
from jevdo.tools.programs import Checks, Kind, checks, tool

Tasks = Sequence[ClassifiedTask]

PACKAGING_CHECKS = ("check-manifest", "check-sdist")
"""They compare git's files with the package's, so `.jev/` fails them until the project's settings leave it out."""

# Such a task tries other versions of the dependencies than the project's own, and may fail on any day.
_OTHER_VERSIONS = re.compile(r"-(\w*dev|nightly|latest|next|upstream|head|\w*lowest|oldest|min(imum)?|\d+(-(\d+|x))?)$")


def before_push(tasks: Tasks, test: ClassifiedTask | None, ci: CiUsage) -> list[ClassifiedTask]:
    """Return the tests, linters and type checkers, leaving out any check that only repeats another."""
    usable = [task for task in tasks if task.effect == Effect.CHECK and not task.candidate.parameters]
    chosen = tests_for_gate(usable, test, ci)
    offline = [task for task in usable if not _asks_a_service(task) and not _only_starts_the_hooks(task, usable)]
    if ci.checks_anything:
        _add_linters_of_ci(chosen, offline, ci)
    else:
        _add_linters_by_name(chosen, offline)
        if test and test not in chosen:
            chosen += [task for task in offline if calls(test, task) and _examines_code(task) and task not in chosen]
    return outermost(chosen)


def tests_for_gate(usable: Tasks, test: ClassifiedTask | None, ci: CiUsage) -> list[ClassifiedTask]:
    """Return the main tests, those for another runner as in a project with two languages, and CI's further ones."""
    if test is None:
        return []
    chosen = _main_tests(usable, test, ci)
    for task in by_preference(list(filter(tests, usable)), TEST_NAMES):
        is_wanted = ci.runs(task) or not ci.runs_tests
        runners = _test_runners([task])
        if is_wanted and runners and runners.isdisjoint(_test_runners(chosen)) and task not in chosen:
            chosen.append(task)
    for task in usable:
        if chosen and _is_a_further_suite(task, chosen, ci):
            chosen.append(task)
    return chosen


def can_do_without(usual: ClassifiedTask, others: Tasks, ci: CiUsage) -> bool:
    """Return whether the other tasks give the gate all of the main tests, with the runner of a usual command."""
    test = main_test(others, ci)
    if test is None or says_benchmark_or_e2e(test.name):
        return False
    chosen = tests_for_gate([task for task in others if task.effect == Effect.CHECK], test, ci)
    has_its_runner = bool(_test_runners([usual]) & _test_runners(chosen))
    return has_its_runner and _test_commands([test]) <= _test_commands(chosen)


def _is_a_further_suite(task: ClassifiedTask, chosen: Tasks, ci: CiUsage) -> bool:
    """Return whether it has other tests, such as `test:esm`, that CI runs in the job of the main ones."""
    if not task.name.startswith("test") or not tests(task) or says_benchmark_or_e2e(task.name):
        return False
    # With a few more options, such as `--coverage`, they are the same tests.
    if any(start_of(other.trace, task.trace.commands) is not None for other in chosen):
        return False
    return ci.calls(task) and ci.runs_in_one_job(task, chosen[0]) and not _asks_a_service(task)


def outermost(tasks: Tasks) -> list[ClassifiedTask]:
    """Return those that none of the others calls."""
    return [task for task in tasks if not any(calls(other, task) for other in tasks)]


def _main_tests(usable: Tasks, test: ClassifiedTask, ci: CiUsage) -> list[ClassifiedTask]:
    """Return the test task that CI runs, else the main one, else the checks that it calls or another of its name."""
    testing = list(filter(tests, usable))
    parts = outermost([task for task in testing if calls(test, task) and not _asks_a_service(task)])
    parts_suffice = bool(parts) and _test_commands([test]) <= _test_commands(parts)
    if parts_suffice and (test not in usable or _asks_a_service(test)):
        parts_in_ci = list(filter(ci.calls, parts)) or list(filter(ci.runs, parts))
        if parts_in_ci:
            return parts_in_ci
    elif test in usable and ci.runs(test) and not _installs_in_place(test):
        return [test]

    if in_ci := by_preference(list(filter(ci.runs, testing)), (*TEST_NAMES, "(test-ci|ci-test)s?")):
        return [min(in_ci, key=_installs_in_place)]
    if test in usable and not (parts_suffice and _asks_a_service(test)):
        return [test]
    if parts_suffice:
        return parts
    return by_preference(testing, PLAIN_TEST_NAMES)[:1] or parts


def _test_runners(tasks: Tasks) -> set[str]:
    runners: set[str] = set()
    for task in tasks:
        runners.update(tools_of(task.trace, Trait.TESTS))
    return runners


def _test_commands(tasks: Tasks) -> set[tuple[str, ...]]:
    commands: set[tuple[str, ...]] = set()
    for task in tasks:
        commands.update(command.words for command in task.trace.commands if Trait.TESTS in traits(command))
    return commands


def _asks_a_service(task: ClassifiedTask) -> bool:
    """Return whether it audits or checks links. That needs the network, and may fail on any day."""
    for command in task.trace.commands:
        name, *arguments = unwrap(command.words)
        words = [program(name), *arguments]
        if is_audit(words) or (Trait.LINTS in traits(command) and checks_links(words)):
            return True
    return False


def _only_starts_the_hooks(task: ClassifiedTask, usable: Tasks) -> bool:
    """Return whether all that it does is `pre-commit run`, which is hooked to a push as an Action of its own."""
    hooks = next((other for other in usable if other.candidate.runner in ("pre-commit", "prek")), None)
    if hooks is None or task is hooks or not calls(task, hooks):
        return False
    for words in work_of(task.trace) - work_of(hooks.trace):
        if tool(program(words[0])).kind != Kind.HOOK_RUNNER or "manual" in " ".join(words):
            return False
    return True


def _installs_in_place(task: ClassifiedTask) -> bool:
    """Return whether it installs packages into whichever environment is active."""
    return Trait.INSTALLS in task.trace.traits and not task.candidate.has_own_environment


def _add_linters_of_ci(chosen: list[ClassifiedTask], usable: Tasks, ci: CiUsage) -> None:
    named_as_lint = by_preference(usable, (*LINT_NAMES, "ci|validate|qa"))
    linters = [task for task in usable if _examines_code(task) or (task in named_as_lint and task.trace.unknown)]
    linters = [task for task in linters if task in named_as_lint or not tests(task)]
    linters = [task for task in linters if not _OTHER_VERSIONS.search(task.name)]
    linters.sort(key=lambda task: (tests(task), task not in named_as_lint))

    for task in linters:
        if (ci.calls(task) or task.candidate.from_ci) and _adds_a_command(task, chosen):
            chosen.append(task)
    for task in linters:
        is_whole_job = task in named_as_lint or task.name == "pre-commit"
        if is_whole_job and ci.runs(task) and not task.candidate.may_be_missing and _adds_a_tool(task, chosen):
            chosen.append(task)


def _add_linters_by_name(chosen: list[ClassifiedTask], usable: Tasks) -> None:
    # What the project says about linting beats what its ecosystem usually does.
    all_linters = by_preference(usable, LINT_NAMES)
    own_linters = [task for task in all_linters if not task.candidate.conventional]
    for linters in (own_linters, by_preference(usable, ["pre-commit"]), all_linters):
        for task in linters:
            if _adds_a_tool(task, chosen):
                chosen.append(task)
        if any(map(lints, chosen)):
            break


def _examines_code(task: ClassifiedTask) -> bool:
    """Return whether it lints, or checks types or format. An audit or a link check asks a service instead."""
    linters = [name for name in tools_of(task.trace, Trait.LINTS) if name not in PACKAGING_CHECKS]
    if any(checks(name.split()) != Checks.OTHER for name in linters):
        return True
    return any(tool(name).checks == Checks.TYPES for name in tools_of(task.trace, Trait.BUILDS))


def _adds_a_command(task: ClassifiedTask, chosen: Tasks) -> bool:
    if task.candidate.from_ci:
        return _adds_a_tool(task, chosen)
    new_commands = work_of(task.trace)
    for other in chosen:
        new_commands -= work_of(other.trace)
    return bool(new_commands)


def _adds_a_tool(task: ClassifiedTask, chosen: Tasks) -> bool:
    if chosen and tests(task):
        return False
    new_tools = set(tools_of(task.trace))
    if not new_tools:
        return task not in chosen
    for other in chosen:
        new_tools.difference_update(tools_of(other.trace))
    return bool(new_tools)


def calls(outer: ClassifiedTask, inner: ClassifiedTask) -> bool:
    """Return whether one task reaches all that the other does, and more."""
    return bool(inner.trace.parts) and set(inner.trace.parts) < set(outer.trace.parts)
