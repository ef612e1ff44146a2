"""Decides which sets of installed packages one use of the scratch checkout needs.

Each ecosystem's code is imported only where it is used: most commit hooks use none, and it is slow to import.
"""

import glob
import os

from jevdo.environment import which
from jevdo.files import is_within, read_text
from jevdo.packages import projects
from jevdo.packages.projects import LockedProject
from jevdo.scratch.dependencies import Packages, Situation
from jevdo.tools.ecosystems import NODE, PYTHON, matching
from jevdo.tools.hook_managers import PRE_COMMIT, manager


def packages_for_steps(situation: Situation) -> list[Packages]:
    """Return what the content locks, and copies of the user's packages for the rest. Later ones go first on PATH."""
    sets: list[Packages] = []
    if any(step.may_use(PYTHON) for step in situation.steps) or _hooks_could_import_the_working_tree(situation):
        sets += _python_packages(situation)
    if any(step.may_use(NODE) for step in situation.steps) and _may_have_node_packages(situation):
        sets += _node_packages(situation)
    if not sets:
        return sets
    from jevdo.scratch.locked import LockedPackages

    if first_locked := next((packages for packages in sets if isinstance(packages, LockedPackages)), None):
        first_locked.take_in_siblings()
    return sets


def _hooks_could_import_the_working_tree(situation: Situation) -> bool:
    """Return whether pre-commit runs, and the Python on PATH has the user's checkout as an editable install.

    Another repository's hook may have `language: system`, which the configuration does not show. A virtualenv inside
    the checkout is out of its reach, since PATH is translated.
    """
    if all(step.programs.isdisjoint(manager(PRE_COMMIT).programs) for step in situation.steps):
        return False
    python = which("python3", situation.user_env, situation.user_root)
    if python is None or is_within(python, situation.user_root):
        return False
    prefix = glob.escape(os.path.dirname(os.path.dirname(python)))
    for name in ("*.pth", "__editable__*.py"):
        for file in glob.glob(f"{prefix}/lib/python*/site-packages/{name}"):
            if situation.user_root in read_text(file):
                return True
    return False


def _python_packages(situation: Situation) -> list[Packages]:
    from jevdo.scratch.borrowed_python import BorrowedPython
    from jevdo.scratch.locked_python import LockedVenv

    locked = _locked_projects(situation, PYTHON)
    venvs = [LockedVenv(situation, project, locked) for project in locked]
    replaced: dict[str, str] = {}
    for venv in venvs:
        replaced |= venv.moves
    return [BorrowedPython(situation, locked, replaced), *(venv for venv in venvs if venv.is_wanted())]


def _may_have_node_packages(situation: Situation) -> bool:
    has_manifest = bool(matching(situation.files, ("package.json",)))
    has_own = any(os.path.lexists(os.path.join(situation.user_root, name)) for name in ("package.json", "node_modules"))
    return has_manifest or has_own or bool(situation.installs)


def _node_packages(situation: Situation) -> list[Packages]:
    from jevdo.scratch.borrowed_node import BorrowedNodeModules
    from jevdo.scratch.locked_node import LockedNodeModules

    locked = _locked_projects(situation, NODE)
    node_modules = [LockedNodeModules(situation, project, locked) for project in locked]
    return [BorrowedNodeModules(situation, locked), *(modules for modules in node_modules if modules.is_wanted())]


def copies_of_the_users(situation: Situation) -> list[Packages]:
    from jevdo.scratch.borrowed_node import BorrowedNodeModules
    from jevdo.scratch.borrowed_python import BorrowedPython

    return [BorrowedPython(situation, (), {}), BorrowedNodeModules(situation, ())]


def _locked_projects(situation: Situation, ecosystem: str) -> list[LockedProject]:
    programs: set[str] = set()
    for step in situation.steps:
        programs |= step.programs
    return projects.locked_projects(situation.snapshot, ecosystem, programs)
