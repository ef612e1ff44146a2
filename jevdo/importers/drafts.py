"""Turns what a survey found into draft Actions."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from jevdo.errors import Problem
from jevdo.importers import managers, roles
from jevdo.importers.descriptions import describe
from jevdo.importers.model import Draft, Judged, action_name, key_of
from jevdo.importers.survey import Survey
from jevdo.tasks.project import Project

PRE_PUSH = "verify-before-push"
CI_LINT = "repro-ci-lint"
_CAUTION = ("check", "change", "irreversible")

# One task, or the tasks of one name in several parts of a monorepo.
Group = Sequence[Judged]


def find_drafts(project: Project, has_ci_lint: bool) -> tuple[list[Draft], list[Problem]]:
    """Every draft that the repository suggests, each after those that it needs."""
    survey = Survey(project)
    groups = [*([task] for task in survey.own), *_below(survey)]
    # Below the root, only a task that stands for all of the monorepo can be "the tests".
    general = {_leader(group): group for group in groups if not _prefix(group, survey)}
    test = roles.main_test(list(general))
    drafts = [draft for cwd in ("", *survey.others) for draft in survey.guarded(managers.setups, cwd)]
    tasks = [_draft(group, survey, is_test=_leader(group) == test) for group in groups]
    # The tests pick their name first, and a task called `setup` keeps its own.
    drafts = [*sorted(tasks, key=lambda draft: "examples" not in draft.keys), *drafts]
    pushed = roles.before_push(list(general), test)
    if has_ci_lint:
        keys = {"description": "Run the lint steps of the CI workflows locally", "effect": "check", "ci": "lint"}
        drafts.append(Draft(CI_LINT, (CI_LINT,), keys))
    if pushed:
        hook = {"description": "Run the checks that must pass before a push", "effect": "check", "hooks": ["pre-push"]}
        needs = tuple(key_of(task.offer.file, task.offer.task) for task in pushed)
        untested = not any("tests" in task.trace.traits for task in pushed)
        drafts.append(Draft(PRE_PUSH, (PRE_PUSH,), hook, needs=needs, untested=untested))
    return drafts, list(survey.problems)


def _below(survey: Survey) -> Iterator[Group]:
    shared: dict[str, dict[str, Judged]] = defaultdict(dict)
    for directory in (*survey.members, *survey.others):
        for task in survey.tasks_below(directory):
            if task.offer.parameters or not (survey.is_umbrella or directory in survey.members):
                yield [task]
            else:
                shared[action_name(task.offer.title)].setdefault(directory, task)
    yield from (list(tasks.values()) for tasks in shared.values())


def _leader(group: Group) -> Judged:
    """The first task, with the most cautious effect of them all."""
    return group[0]._replace(effect=max((task.effect for task in group), key=_CAUTION.index))


def _prefix(group: Group, survey: Survey) -> str:
    """Beside a root with tasks of its own, `build` of the directory `web` is `web-build`."""
    cwd = group[0].offer.cwd
    return cwd if cwd in survey.others and not survey.is_umbrella else ""


def _draft(group: Group, survey: Survey, is_test: bool) -> Draft:
    task = _leader(group)
    offer, prefix = task.offer, _prefix(group, survey)
    place = " in each package" if group[1:] else f" in {offer.cwd}" if offer.cwd else ""
    keys: dict[str, Any] = {
        "description": describe(task) + place,
        "examples": ["run the tests"] if is_test else None,
        "effect": task.effect,
        "params": {name: {"pattern": r"[^-].*"} for name in offer.parameters},
        "run": offer.run,
        "cwd": None if group[1:] else offer.cwd,
        "projects": _bindings(group) if group[1:] else None,
        "carry": _carried(group, survey) if task.effect == "check" else None,
        "source": {"file": offer.file, "task": offer.task},
    }
    name = action_name(prefix, offer.title) or action_name(offer.runner, "task")
    other = (
        offer.runner
        if offer.runner == "pytest"
        else action_name(posixpath.basename(offer.cwd) or offer.runner, offer.title)
    )
    aliases = [offer.task] if not (prefix or offer.name) else []
    runs_node = [task.offer.cwd for task in group if task.offer.file.endswith("package.json")]
    needs = [key for cwd in runs_node for key in survey.guarded(managers.node_setup, cwd)]
    return Draft(
        key_of(offer.file, offer.task),
        (name, other),
        {key: value for key, value in keys.items() if value},
        (*aliases, *(["test", "tests"] if is_test else [])),
        tuple(dict.fromkeys(needs)) if task.effect == "check" or name == "build" else (),
    )


def _carried(group: Group, survey: Survey) -> list[str]:
    return [path for task in group for path in survey.guarded(managers.generated_modules, task.offer.cwd)]


def _bindings(group: Group) -> dict[str, dict[str, str]]:
    short = [posixpath.basename(task.offer.cwd) for task in group]
    bindings = {}
    for name, (offer, _, _) in zip(short, group, strict=True):
        label = re.sub(r"[\s\[\]]", "-", name if short.count(name) == 1 else offer.cwd)
        bindings[label] = {"cwd": offer.cwd} | ({} if offer.run == group[0].offer.run else {"run": offer.run})
    return bindings
