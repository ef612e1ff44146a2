"""Drafts for commit time: the configuration of the project's hook manager or, where it has none, its formatters."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from jevdo.enums import Effect
from jevdo.importers import formatters
from jevdo.importers.ci_usage import CiUsage
from jevdo.importers.discover import Discovery
from jevdo.importers.managers import declares_node_tool, is_installed, node_tool, python_tool
from jevdo.importers.model import Draft, key_of
from jevdo.tasks.data import table, text_of
from jevdo.tasks.project import Project
from jevdo.tasks.readers import lint_staged, precommit
from jevdo.tools.hook_managers import COMMITLINT, LINT_STAGED, PRE_COMMIT, manager

_BOTH_HOOKS = ("pre-commit", "pre-push")
_COMMITLINT_FILES = (".commitlintrc", ".commitlintrc.*", "commitlint.config.*")
_OTHER_MANAGERS_FILES = ("lefthook.*", ".lefthook.*", ".husky/pre-commit", "hk.pkl", ".overcommit.yml", ".nano-staged*")
_HOOK_TABLES = (("simple-git-hooks",), ("husky", "hooks"), ("gitHooks",))
"""Where package.json may hold git hooks."""
_SCRIPT_CALL = re.compile(r"\b(?:npm|pnpm|yarn|bun)(?: +(?:run|run-script|-\S+))* +(\S+)")
"""Finds the name of a package script. `npx NAME` starts a program, even where a script has that name."""
_COMMITLINT_MESSAGE_OPTION = re.compile(r"(^| )(--edit|-e|--env|-E)([ =][^- ]\S*)?(?= |$)")


def with_commit_hooks(drafts: Sequence[Draft], discovery: Discovery, search_path: str) -> list[Draft]:
    """Return the drafts with those for commit time. One with another's key takes its place."""
    found = discovery.guarded(lambda project, _: _pre_commit(project, search_path), "")
    found += discovery.guarded(partial(_lint_staged, ci=discovery.ci), "")
    if not found:
        found += discovery.guarded(lambda project, _: _formatters(project, drafts, search_path), "")
    found += discovery.guarded(lambda project, _: _commitlint(project, search_path), "")
    by_key = {draft.key: draft for draft in drafts}
    for draft in found:
        examples = by_key.get(draft.key, draft).keys.get("examples")
        by_key[draft.key] = draft._replace(keys={**draft.keys, "examples": examples})
    return list(by_key.values())


def _formatters(project: Project, drafts: Sequence[Draft], search_path: str) -> Iterator[Draft]:
    has_manager = any(project.paths(pattern, "") for pattern in _OTHER_MANAGERS_FILES)
    if not has_manager and not _hook_script(project, "pre-commit"):
        yield from formatters.drafts(project, drafts, search_path)


def _pre_commit(project: Project, search_path: str) -> Iterator[Draft]:
    file = precommit.load(project, "")
    if file is None:
        return
    writes = []
    for hook_id, generated in manager(PRE_COMMIT).writes.items():
        if hook_id in file.tasks:
            writes += generated
    keys = {
        "description": "Run the pre-commit hooks",
        "effect": Effect.FIX.value,
        "hooks": list(_BOTH_HOOKS),
        "run": f"{_pre_commit_program(project, file.path, search_path)} run",
        "writes": writes,
    }
    yield _draft(file.path, PRE_COMMIT, keys)


def _pre_commit_program(project: Project, path: str, search_path: str) -> str:
    """Return the program to name. On a machine that lacks it, the other one or jev's own prek stands in."""
    if path.endswith(".toml") or is_installed("prek", search_path):
        return "prek"
    if is_installed("pre-commit", search_path):
        return "pre-commit"
    locked = python_tool(project, "", "pre-commit")
    return "prek" if locked == "pre-commit" else locked


def _lint_staged(project: Project, cwd: str, *, ci: CiUsage) -> Iterator[Draft]:
    options = _options_in_hook(project, "pre-commit", LINT_STAGED)
    files = lint_staged.configurations(project, cwd)
    at_root = [path for path in files if "/" not in path]
    is_in_use = options is not None or declares_node_tool(project, cwd, LINT_STAGED)
    if not (at_root or (is_in_use and (files or options))):
        return
    keys = {
        "description": "Run the lint-staged commands",
        "effect": Effect.FIX.value,
        # It has only ever seen the files of commits. What all files have to pass, CI says.
        "hooks": ["pre-commit"] if ci.checks_anything else list(_BOTH_HOOKS),
        "run": f"{_node_program(project, LINT_STAGED)} {options or ''}".strip(),
    }
    yield _draft((*at_root, *files, "package.json")[0], LINT_STAGED, keys)


def _commitlint(project: Project, search_path: str) -> Iterator[Draft]:
    options = _options_in_hook(project, "commit-msg", COMMITLINT)
    files = []
    for pattern in _COMMITLINT_FILES:
        files += project.paths(pattern, "")
    if COMMITLINT in project.data("package.json"):
        files.append("package.json")
    can_run = _declares_commitlint(project) or is_installed(COMMITLINT, search_path)
    if options is None and not (files and can_run):
        return
    other_options = _COMMITLINT_MESSAGE_OPTION.sub("", options or "").strip()
    words = [_node_program(project, COMMITLINT), other_options, '--edit "$1"']
    keys = {
        "description": "Check the commit message with commitlint",
        "effect": Effect.CHECK.value,
        "hooks": ["commit-msg"],
        "run": " ".join(filter(None, words)),
    }
    yield _draft((*files, "package.json")[0], COMMITLINT, keys)


def _declares_commitlint(project: Project) -> bool:
    packages = table(project.data("package.json"), "devDependencies")
    return "@commitlint/cli" in packages or COMMITLINT in packages


def _node_program(project: Project, name: str) -> str:
    is_declared = _declares_commitlint(project) if name == COMMITLINT else declares_node_tool(project, "", name)
    return node_tool(project, "", name) if is_declared else name


def _options_in_hook(project: Project, hook: str, program: str) -> str | None:
    """Return the words that the project's git hook gives a program, itself or through a script. None if no call."""
    text = _hook_script(project, hook)
    scripts = table(project.data("package.json"), "scripts")
    called = [text_of(scripts[name]) for name in _SCRIPT_CALL.findall(text) if name in scripts]
    call = re.compile(rf"(?m)^[^#\n]*?(?<![\w.-]){program}(?![\w.:-])([^\n;&|#<>]*)")
    for script in (*called, text):
        if found := call.search(script):
            return found[1].strip().removesuffix(" 2").removeprefix("-- ")
    return None


def _hook_script(project: Project, hook: str) -> str:
    package = project.data("package.json")
    texts = [text_of(table(package, *keys).get(hook)) for keys in _HOOK_TABLES]
    return "\n".join(filter(None, [project.text(f".husky/{hook}"), *texts]))


def _draft(file: str, name: str, keys: dict[str, Any]) -> Draft:
    return Draft(key_of(file, name), (name, f"{name}-hook"), {**keys, "source": {"file": file, "task": name}})
