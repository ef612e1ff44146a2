"""Finds a workspace's packages in some content, and makes projects of those that an Action chooses."""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from jevdo.monorepo import go, node, python, rust
from jevdo.monorepo.model import Package, PackageChoice, PackageProject
from jevdo.tasks.data import table
from jevdo.tasks.project import Project, upwards
from jevdo.tasks.readers import workspaces

READERS = {"node": node.packages, "python": python.packages, "rust": rust.packages, "go": go.packages}


def packages_of(project: Project, ecosystem: str, root: str) -> list[Package]:
    """Return the packages of the workspace in a directory; none if there is none. Raises Invalid."""
    return project.cached(READERS[ecosystem], root)


def chosen_projects(project: Project, choice: PackageChoice) -> dict[str, PackageProject]:
    """Return the chosen packages, each under its directory's last name, or its whole path where two share that."""
    packages = packages_of(project, choice.ecosystem, choice.root)
    chosen = [package for package in packages if package.directory not in choice.excluded]
    if choice.script:
        chosen = [package for package in chosen if _has_script(project, package, choice.script)]
    if choice.files:
        owners = _owners_of(project, packages, choice)
        chosen = [package for package in chosen if package.directory in owners]

    upstream = _upstream(packages)
    last_names = Counter(posixpath.basename(package.directory) for package in packages)
    projects = {}
    for package in chosen:
        last_name = posixpath.basename(package.directory)
        label = last_name if last_names[last_name] == 1 else package.directory
        label = re.sub(r"[\s\[\]]", "-", label) or "."
        while label in projects:
            label += "-"
        projects[label] = PackageProject(package.directory, package.name, sorted(upstream[package.directory]))
    return projects


def owner_of(path: str, directories: Mapping[str, object]) -> str | None:
    """Return the innermost of these directories that is, or is above, a path."""
    return next((directory for directory in upwards(path) if directory in directories), None)


def _has_script(project: Project, package: Package, name: str) -> bool:
    script = table(workspaces.manifest(project, package.directory), "scripts").get(name)
    return bool(script) and "no test specified" not in str(script)  # What `npm init` writes.


def _owners_of(project: Project, packages: Sequence[Package], choice: PackageChoice) -> set[str | None]:
    directories = dict.fromkeys(package.directory for package in packages)
    pathspecs = [f":(glob){posixpath.join(choice.root, '**', name)}" for name in choice.files]
    return {owner_of(path, directories) for path in project.snapshot.list(*pathspecs)}


def _upstream(packages: Sequence[Package]) -> dict[str, set[str]]:
    """Return all that each package depends on, however indirectly. A circle is cut where it closes."""
    direct = {package.directory: package.dependencies for package in packages}
    found: dict[str, set[str]] = {}
    entered = set()
    waiting = list(reversed(direct))
    while waiting:
        directory = waiting[-1]
        if directory not in entered:
            entered.add(directory)
            waiting.extend(dependency for dependency in direct[directory] if dependency not in entered)
            continue
        waiting.pop()
        if directory not in found:
            finished = [dependency for dependency in direct[directory] if dependency in found]
            found[directory] = set(finished).union(*(found[dependency] for dependency in finished))
    return found
