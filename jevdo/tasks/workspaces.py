"""The packages of a JavaScript monorepo, and the tools that run one script across them."""

import posixpath
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from jevdo.shell.options import read_arguments
from jevdo.shell.scope import relative
from jevdo.tasks.model import Task, TaskFile, Use, as_glob, render, strings, table, text_of, without
from jevdo.tasks.project import Project, upwards

_VALUED = "--filter -F --scope --concurrency --ignore --cache-dir --log-order --output-logs --base --head --exclude -p"


def root(project: Project, directory: str) -> str:
    return next((parent for parent in upwards(directory) if _patterns(project, parent)), directory)


def members(project: Project, directory: str, filters: Sequence[str] = ()) -> list[str]:
    """The directories of the packages that the filters select; all of them where a filter cannot be told."""
    top = root(project, directory)
    everyone = project.once(_members, top)
    selected = [
        [member for member in (top, *everyone) if _selects(project, text, member, directory)] for text in filters
    ]
    return sorted({member for found in selected for member in found}) if selected and all(selected) else everyone


def _patterns(project: Project, directory: str) -> tuple[str, ...]:
    declared = project.data(posixpath.join(directory, "package.json")).get("workspaces")
    listed = strings(table(declared).get("packages", declared))
    for name in ("pnpm-workspace.yaml", "lerna.json"):
        listed += strings(project.data(posixpath.join(directory, name)).get("packages"))
    return listed


def _members(project: Project, top: str) -> list[str]:
    found: set[str] = set()
    for pattern in _patterns(project, top):
        manifests = project.paths(posixpath.join(pattern.lstrip("!"), "package.json"), top)
        found = found - set(manifests) if pattern.startswith("!") else found | set(manifests)
    return sorted(map(posixpath.dirname, found))


def _selects(project: Project, selector: str, member: str, cwd: str) -> bool:
    if "..." in selector or selector.startswith("!"):
        return False
    pattern = as_glob(selector).strip("{}")
    name = text_of(project.data(posixpath.join(member, "package.json")).get("name"))
    path = relative(pattern, cwd)
    by_path = path is not None and (fnmatchcase(member, path) or member.startswith(f"{path}/"))
    return by_path or fnmatchcase(name, pattern) or fnmatchcase(name.rpartition("/")[2], pattern)


def orchestrated(
    project: Project, words: Sequence[str], cwd: str, load: Callable[[Project, str], TaskFile | None]
) -> list[Use]:
    """turbo, nx and lerna: the named scripts of each package, and those that the pipeline runs before them."""
    found = read_arguments(words[1:], f"{_VALUED} -t --target --targets")
    names = [name for name in found.operands if name not in ("run", "run-many", "affected")]
    if words[0] == "lerna":
        names = names[:1] if found.operands[:1] == ["run"] else []
    elif words[0] == "nx":
        targets = [name for value in found.all("-t --target --targets") for name in value.split(",")]
        names += [*targets, *(name.partition(":")[2] for name in names if ":" in name)]
    if not names or names[0] in ("watch", "prune", "login", "release"):
        return []
    top = root(project, cwd)
    pipeline = _pipeline(project, posixpath.join(top, f"{words[0]}.json"))
    wanted = _with_dependencies(pipeline, names)
    filters = found.all("--filter -F --scope") if wanted == names else []
    result = [Use(pipeline, tuple(f"*{name}" for name in wanted), incidental=True)]
    for directory in members(project, cwd, filters) or [top]:
        if file := load(project, directory):
            result.append(Use(file, tuple(wanted), tuple(found.rest)))
    if (own := load(project, top)) and (at_root := tuple(name for name in wanted if f"//#{name}" in pipeline.tasks)):
        result.append(Use(own, at_root))
    return result


def _pipeline(project: Project, path: str) -> TaskFile:
    config = project.data(path)
    tasks = table(config, "tasks") or table(config, "pipeline") or table(config, "targetDefaults")
    return TaskFile(
        path,
        [
            Task(name, path, render(without(table(task), "description")), needs=strings(table(task).get("dependsOn")))
            for name, task in tasks.items()
        ],
    )


def _with_dependencies(pipeline: TaskFile, names: Sequence[str]) -> list[str]:
    wanted = [_script(name) for name in names]
    for name in wanted:
        for task in pipeline.tasks.values():
            if _script(task.name) == name:
                wanted += [need for need in dict.fromkeys(map(_script, task.needs)) if need not in wanted]
    return wanted


def _script(task: str) -> str:
    """`^build` and `web#build` are both the script `build`."""
    return re.sub(r"^\^|.*#", "", task)
