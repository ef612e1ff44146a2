"""The hooks of a pre-commit configuration, as pre-commit and prek run them."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import Any

from jevdo.shell.options import read_arguments
from jevdo.shell.scope import Scope
from jevdo.tasks.data import items, render, strings, table, text_of, without
from jevdo.tasks.model import Task, TaskCall, TaskFile
from jevdo.tasks.project import Project
from jevdo.tasks.shell_text import as_script
from jevdo.tools.hook_managers import PRE_COMMIT, manager

NAMES = (".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml")
# Versions are dependencies. A hook's name and the files that it looks at are linter settings.
_NOT_REVIEWED = "name description additional_dependencies language_version files exclude types types_or exclude_types"

Hook = dict[str, Any]


def calls(project: Project, words: Sequence[str], scope: Scope) -> list[TaskCall]:
    arguments = read_arguments(_without_files(words[1:]), manager(PRE_COMMIT).value_options)
    command = arguments.operands[0] if arguments.operands else "run"
    if command != "run" or arguments.has("--version --help"):
        return []

    named = project.paths(arguments.last("-c --config") or "", scope.cwd)
    path = named[0] if named else project.nearest(scope.cwd or "", *NAMES)
    if not path:
        return []
    stage = _short_stage(arguments.last("--hook-stage --stage") or "commit")
    hook_ids = tuple(arguments.operands[1:]) or ("*",)
    return [TaskCall(project.shared(_read, path, stage), hook_ids, incidental=True, muted=True)]


def _without_files(words: Sequence[str]) -> list[str]:
    """`--files` takes all of the words up to the next option."""
    kept = []
    last_option = ""
    for word in words:
        if word.startswith("-"):
            last_option = word
        if last_option != "--files":
            kept.append(word)
    return kept


def load(project: Project, directory: str) -> TaskFile | None:
    path = project.first(directory, *NAMES)
    return project.shared(_read, path, "commit") if path else None


def _short_stage(stage: str) -> str:
    """`pre-push` and `push` are one stage."""
    return stage.removeprefix("pre-")


def _read(project: Project, path: str, stage: str) -> TaskFile:
    hooks_by_id: dict[str, list[Hook]] = {}
    for hook in _hooks_at_stage(project.data(path), stage):
        hooks_by_id.setdefault(text_of(hook.get("id")), []).append(hook)

    file = TaskFile(path)
    for hook_id, hooks in hooks_by_id.items():
        file.add(_task(hook_id, hooks, path))
        for hook in hooks:
            if "alias" in hook:
                file.aliases[text_of(hook["alias"])] = hook_id
    return file


def _hooks_at_stage(config: dict[str, Any], stage: str) -> Iterator[Hook]:
    """Yield the hooks that run at a stage, each with the address of its repository."""
    for repository in map(table, items(config.get("repos"))):
        for hook in map(table, items(repository.get("hooks"))):
            stages = [_short_stage(name) for name in strings(hook.get("stages", config.get("default_stages")))]
            if not stages or stage in stages:
                yield {"repo": repository.get("repo"), **hook}


def _task(hook_id: str, hooks: list[Hook], path: str) -> Task:
    commands = [_command(hook) for hook in hooks]
    return Task(
        name=hook_id,
        file=path,
        content=render([_reviewed_keys(hook) for hook in hooks]),
        scripts=tuple(command for command in commands if command),
        cwd=posixpath.dirname(path),
        listed=False,
    )


def _command(hook: Hook) -> str | None:
    """Return the command that a hook runs, when the configuration gives it."""
    entry = text_of(hook.get("entry")).strip()
    language = hook.get("language")
    # Another repository's hook that runs among the project's packages usually has its program's name.
    if not entry and (language in ("system", "unsupported") or hook.get("id") in manager(PRE_COMMIT).project_hooks):
        return as_script([text_of(hook.get("id"))])
    if not entry or language in ("pygrep", "fail"):
        return None
    if language in ("script", "unsupported_script"):
        entry = f"./{entry}"
    return f"{entry} {as_script(strings(hook.get('args')))}"


def _reviewed_keys(hook: Hook) -> Hook:
    # A local hook's arguments are part of its command. Another repository's hook takes them as settings.
    if "entry" in hook:
        return without(hook, _NOT_REVIEWED)
    return without(hook, f"{_NOT_REVIEWED} args")
