"""Turns the tasks that were discovered into draft Actions."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from jevdo.enums import Effect, Trait
from jevdo.errors import Problem
from jevdo.importers import examples, gate, roles, setups
from jevdo.importers.built_imports import install_builds, reads_only_sources, tests_read_the_build
from jevdo.importers.commit_hooks import with_commit_hooks
from jevdo.importers.descriptions import describe
from jevdo.importers.discover import Discovery
from jevdo.importers.model import Candidate, ClassifiedTask, Draft, action_name, key_of
from jevdo.importers.per_package import per_package
from jevdo.importers.task_tools import comes_after
from jevdo.tasks.project import Project

PRE_PUSH = "verify-before-push"
CI_LINT = "repro-ci-lint"

# One task, or the tasks of one name in several parts of a monorepo.
Group = Sequence[ClassifiedTask]


class _Shared(NamedTuple):
    """What was decided among all of the tasks."""

    test: ClassifiedTask | None
    gate: Sequence[ClassifiedTask]
    examples: Mapping[str, list[str]]


def find_drafts(
    project: Project, here: str, search_path: str, *, has_ci_lint: bool
) -> tuple[list[Draft], list[Problem]]:
    """Return every draft that the repository suggests, in the order in which they pick names, and what went wrong.

    `here` is the directory that the user is in, and `search_path` has the programs that they have installed.
    """
    discovery = Discovery(project, here, search_path)
    groups = _groups(discovery)
    # Below the root, only a task that stands for all of the monorepo can be "the tests".
    general = [_leader(group) for group in groups if not _name_prefix(group, discovery)]
    test = roles.main_test(general, discovery.ci)
    checks = gate.before_push(general, test, discovery.ci)
    checks += _checks_of_subprojects(groups, discovery, has_tests=any(_is_test(task, test) for task in checks))
    root_setups = discovery.guarded(setups.setup_drafts, "")
    shared = _Shared(test, checks, examples.assign(general, test, checks, has_setup=bool(root_setups)))

    # The tests pick their name first, and a task called `setup` keeps its own.
    groups.sort(key=lambda group: _leader(group) != test)
    drafts = [_task_draft(group, discovery, shared) for group in groups]
    drafts += root_setups
    for cwd in discovery.subprojects:
        drafts += discovery.guarded(setups.setup_drafts, cwd)
    if requests := shared.examples.get(examples.HOOKS_AS_A_CHECK):
        drafts.append(_hooks_as_a_check(requests, general))
    if has_ci_lint:
        drafts.append(_ci_lint_draft())
    if checks:
        drafts.append(_pre_push_draft(checks, test))
    drafts = with_commit_hooks(per_package(drafts, project), discovery, search_path)
    return _without_requests_for_others(drafts), list(dict.fromkeys(discovery.problems))


def _without_requests_for_others(drafts: Sequence[Draft]) -> list[Draft]:
    """Take "run prettier" from a task that uses prettier, if a draft has that name."""
    by_name = {f"run {draft.names[0]}" for draft in drafts}
    kept = []
    for draft in drafts:
        if requests := draft.keys.get("examples"):
            own = [request for request in requests if request not in by_name]
            draft = draft._replace(keys={**draft.keys, "examples": own})
        kept.append(draft)
    return kept


def _groups(discovery: Discovery) -> list[Group]:
    groups: list[Group] = [[task] for task in discovery.root_tasks]
    by_name: dict[str, dict[str, ClassifiedTask]] = defaultdict(dict)
    for directory in (*discovery.members, *discovery.subprojects):
        is_part_of_a_whole = discovery.is_umbrella or directory in discovery.members
        for task in discovery.tasks_below(directory):
            if is_part_of_a_whole and not task.candidate.parameters:
                by_name[task.name].setdefault(directory, task)
            else:
                groups.append([task])
    groups.extend(list(by_directory.values()) for by_directory in by_name.values())
    return groups


def _checks_of_subprojects(groups: Sequence[Group], discovery: Discovery, *, has_tests: bool) -> list[ClassifiedTask]:
    """Return what the gate takes from projects beside the root's: what CI calls, and tests if it has none yet."""
    checks = []
    for directory in discovery.subprojects:
        tasks = [group[0] for group in groups if _name_prefix(group, discovery) == directory]
        test = roles.main_test(tasks, discovery.ci)
        for task in gate.before_push(tasks, test, discovery.ci):
            if discovery.ci.calls(task) or (not has_tests and _is_test(task, test)):
                checks.append(task)
    return checks


def _is_test(task: ClassifiedTask, main_test: ClassifiedTask | None) -> bool:
    return roles.tests(task) or task == main_test


def _leader(group: Group) -> ClassifiedTask:
    """Return the first task, with the most cautious effect of them all."""
    effects = {task.effect for task in group}
    if Effect.IRREVERSIBLE in effects:
        return group[0]._replace(effect=Effect.IRREVERSIBLE)
    if len(effects) > 1:
        return group[0]._replace(effect=Effect.CHANGE)
    return group[0]


def _name_prefix(group: Group, discovery: Discovery) -> str:
    """Beside a root with tasks of its own, `build` of the directory `web` is `web-build`."""
    cwd = group[0].candidate.cwd
    if cwd in discovery.subprojects and not discovery.is_umbrella:
        return cwd
    return ""


def _task_draft(group: Group, discovery: Discovery, shared: _Shared) -> Draft:
    task = _leader(group)
    candidate = task.candidate
    prefix = _name_prefix(group, discovery)
    name = action_name(prefix, candidate.title) or action_name(candidate.runner, "task")

    aliases = []
    if not prefix and not candidate.name:
        aliases.append(candidate.task)
    if task == shared.test:
        aliases += ["test", "tests"]
    needs = []
    if task.effect == Effect.CHECK or name == "build":
        needs = _node_setups(group, discovery)

    keys = _action_keys(group, discovery)
    keys["examples"] = shared.examples.get(candidate.key)
    if task.effect == Effect.CHECK and len(group) == 1 and not candidate.cwd:
        needs += _needed_build(task, discovery)
    if roles.ships(task) and shared.gate:
        needs.append(PRE_PUSH)
    return Draft(candidate.key, (name, _second_name(candidate)), keys, tuple(aliases), tuple(needs))


def _second_name(candidate: Candidate) -> str:
    """Return the name for a task whose own is taken."""
    if candidate.from_ci or candidate.runner in ("pytest", "unittest", "jest", "vitest", "mocha", "ava"):
        return action_name(candidate.runner)
    return action_name(posixpath.basename(candidate.cwd) or candidate.runner, candidate.title)


def _action_keys(group: Group, discovery: Discovery) -> dict[str, Any]:
    task = _leader(group)
    candidate = task.candidate
    keys: dict[str, Any] = {"description": describe(task), "effect": task.effect.value}
    if all(map(roles.is_service, group)):
        keys["service"] = True
    if roles.ships(task):
        keys["clean"] = True
    if candidate.parameters:
        keys["params"] = {name: {"pattern": r"[^-].*"} for name in candidate.parameters}
    keys["run"] = candidate.run

    if len(group) > 1:
        keys["description"] += " in each package"
        keys["projects"] = _projects(group)
    elif candidate.cwd:
        keys["description"] += f" in {candidate.cwd}"
        keys["cwd"] = candidate.cwd

    if task.effect == Effect.CHECK and (generated := _generated_modules(group, discovery)):
        keys["carry"] = generated
    keys["source"] = {"file": candidate.file, "task": candidate.task}
    return keys


def _projects(group: Group) -> dict[str, dict[str, str]]:
    """Return an Action's `projects`: each directory under its last name, or its whole path where two share that."""
    last_names = [posixpath.basename(task.candidate.cwd) for task in group]
    projects = {}
    for last_name, task in zip(last_names, group, strict=True):
        binding = {"cwd": task.candidate.cwd}
        if task.candidate.run != group[0].candidate.run:
            binding["run"] = task.candidate.run
        label = last_name if last_names.count(last_name) == 1 else task.candidate.cwd
        projects[re.sub(r"[\s\[\]]", "-", label)] = binding
    return projects


def _node_setups(group: Group, discovery: Discovery) -> list[str]:
    keys = []
    for task in group:
        if task.candidate.file.endswith("package.json"):
            keys += discovery.guarded(setups.node_setup, task.candidate.cwd)
    return list(dict.fromkeys(keys))


def _needed_build(check: ClassifiedTask, discovery: Discovery) -> list[str]:
    """Return the key of package.json's `build`, if a check may read its output and does not run it itself."""
    key = key_of("package.json", "build")
    build = next((task for task in discovery.root_tasks if task.candidate.key == key), None)
    if build is None or build.effect != Effect.CHANGE or roles.tests(build) or check.candidate.file != "package.json":
        return []
    if set(build.trace.parts) <= set(check.trace.parts):
        return []
    # With no lock file nothing is installed in the scratch checkout, so `prepare` does not run there.
    if install_builds(discovery.project, "") and not setups.node_setup(discovery.project, ""):
        return [key]
    is_repeatable = build.trace.traits.isdisjoint({Trait.REWRITES, Trait.WATCHES})
    if is_repeatable and _follows_the_build(check, build, discovery) and not reads_only_sources(check.trace):
        return [key]
    if roles.tests(check) and Trait.BUILDS not in check.trace.traits:
        return [key] if tests_read_the_build(discovery.project, "", check.trace) else []
    return []


def _follows_the_build(check: ClassifiedTask, build: ClassifiedTask, discovery: Discovery) -> bool:
    """Return whether the project builds first where it runs the check: in its `test` script, or in CI."""
    for task in discovery.root_tasks:
        if task.name == "test" and comes_after(check.trace, build.trace, task.trace.commands):
            return True
    return discovery.ci.runs_only_after(check, build)


def _generated_modules(group: Group, discovery: Discovery) -> list[str]:
    paths = []
    for task in group:
        paths += discovery.guarded(setups.generated_modules, task.candidate.cwd)
    return paths


def _hooks_as_a_check(requests: list[str], tasks: Sequence[ClassifiedTask]) -> Draft:
    """As the need of a check, a fix runs in the scratch checkout, and fails with its patch."""
    keys = {
        "description": "Check what the pre-commit hooks say, and change no file",
        "examples": requests,
        "effect": "check",
    }
    hooks = tuple(task.candidate.key for task in tasks if examples.is_hook_manager(task))
    names = ("lint", examples.HOOKS_AS_A_CHECK) if "lint the code" in requests else (examples.HOOKS_AS_A_CHECK,)
    return Draft(examples.HOOKS_AS_A_CHECK, names, keys, needs=hooks)


def _ci_lint_draft() -> Draft:
    keys = {"description": "Run the lint steps of the CI workflows locally", "effect": "check", "ci": "lint"}
    return Draft(CI_LINT, (CI_LINT,), keys)


def _pre_push_draft(checks: Sequence[ClassifiedTask], test: ClassifiedTask | None) -> Draft:
    keys = {
        "description": "Run the checks that must pass before a push",
        "examples": list(examples.OF_THE_GATE),
        "effect": "check",
        "hooks": ["pre-push"],
    }
    needs = tuple(task.candidate.key for task in checks)
    runs_tests = any(_is_test(task, test) for task in checks)
    return Draft(PRE_PUSH, (PRE_PUSH,), keys, needs=needs, untested=not runs_tests)
