"""`jev init`: draft Actions for the tasks that a project already has. Nothing of the project is executed."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from jevdo.commands.workspace import Workspace
from jevdo.environment import step_env
from jevdo.errors import Invalid, Problem
from jevdo.git.snapshot import Snapshot, inside
from jevdo.importers import merge
from jevdo.importers.discover import MAX_TASK_COMMANDS
from jevdo.importers.drafts import CI_LINT, PRE_PUSH, find_drafts
from jevdo.importers.gate import PACKAGING_CHECKS
from jevdo.importers.model import Draft
from jevdo.importers.roles import PLAIN_TEST_NAMES
from jevdo.library.action import Action
from jevdo.library.editing import add_draft, layout_of, render
from jevdo.library.house_style import uses
from jevdo.library.recording import Recording
from jevdo.tasks.project import Project
from jevdo.tasks.sources import is_in_test_suite, is_test


class Initialised(NamedTuple):
    drafts: list[Action]
    problems: list[Problem]
    """Task files that could not be read, and tasks that could not be drafted."""
    declined: int
    """How many tasks were drafted before and have been removed since."""
    untested_push: bool
    """The project has tests, and a push would not run them."""
    packaging_checks: list[str]
    """The project's tools that have to be told to ignore a new `.jev/`."""


def initialise(workspace: Workspace) -> Initialised:
    library = workspace.library()
    # As review will see it: a task in an ignored file is in no other checkout.
    view = Recording(library.snapshot)
    earlier = merge.offered(library.snapshot)
    project = Project(view, MAX_TASK_COMMANDS)
    here = inside(os.path.relpath(os.path.realpath(workspace.caller.cwd), workspace.repo.root)) or ""
    search_path = step_env(workspace.caller.env, workspace.repo.root)["PATH"]
    has_ci_lint = CI_LINT in earlier or _has_ci_lint(library.snapshot)
    drafts, problems = find_drafts(project, here, search_path, has_ci_lint=has_ci_lint)
    layout = layout_of(library.snapshot)
    written = []
    done = set(merge.counterparts(drafts, library))
    for draft, name, keys in merge.new_actions(drafts, library):
        try:
            written.append(add_draft(library, name, render(keys, layout)))
            done.add(draft.key)
        except Invalid as error:
            file, _, task = draft.key.partition("#")
            problems += [Problem(file, None, f"`{task}`: {problem.message}") for problem in error.problems]
    merge.remember(library.snapshot, done)
    is_gate_new = bool(written) and PRE_PUSH not in earlier
    untested = is_gate_new and _leaves_out_the_tests(drafts, library.snapshot)
    declined = (earlier - done) & {draft.key for draft in drafts}
    packaging_checks = [name for name in PACKAGING_CHECKS if not earlier and uses(library.snapshot, name)]
    return Initialised(written, problems, len(declined), untested, packaging_checks)


def _leaves_out_the_tests(drafts: Sequence[Draft], snapshot: Snapshot) -> bool:
    """Return whether the project has a test task or test files, while the pre-push checks are missing or run none."""
    if any(draft.key == PRE_PUSH and not draft.untested for draft in drafts):
        return False
    if any(name in PLAIN_TEST_NAMES for draft in drafts for name in draft.names):
        return True
    return any(is_test(path) or is_in_test_suite(path) for path in snapshot.list())


def _has_ci_lint(snapshot: Snapshot) -> bool:
    if not snapshot.children(".github/workflows"):
        return False
    from jevdo.ci.lint.planning import has_lint_steps

    return has_lint_steps(snapshot)
