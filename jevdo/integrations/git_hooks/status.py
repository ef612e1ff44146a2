"""Whether jev's git hooks would run in this clone, and if not, why."""

import os
from collections.abc import Collection
from pathlib import Path

from jevdo.commands.doctor import Finding
from jevdo.enums import GitHook
from jevdo.git import hook_config
from jevdo.git.repo import Repo
from jevdo.integrations.git_hooks.hook_files import (
    HOOKS,
    PROGRAM,
    content_of,
    hook_file,
    hooks_to_run,
    is_from_jev,
)
from jevdo.library.library import Library


def wanted_hooks(library: Library) -> set[str]:
    """Return the hooks that some Action is bound to."""
    hooks: set[str] = set()
    for action in library.actions():
        hooks.update(action.hooks)
    return hooks


def hook_findings(repo: Repo, wanted: Collection[str] = HOOKS) -> list[Finding]:
    """Return whether each hook would run. One that was never installed is a problem only if it is `wanted`."""
    directory = Path(hook_config.hooks_dir(repo))
    hooks = [hook for hook in hooks_to_run(repo) if hook != GitHook.COMMIT_MSG or hook in wanted]
    return [_examine_hook(repo, directory, hook, is_wanted=hook in wanted) for hook in hooks]


def jj_findings(repo: Repo, wanted: Collection[str]) -> list[Finding]:
    """Return a finding if Jujutsu shares this checkout, since it commits and pushes without git's hooks."""
    if not os.path.isdir(repo.path(".jj")):
        return []
    text = "jj runs no git hooks, so `jj git push` is not checked; run `jev verify` first, or use `git push`"
    return [Finding("jj", ok=not wanted, text=text)]


def _examine_hook(repo: Repo, directory: Path, hook: str, *, is_wanted: bool) -> Finding:
    program_file = Path(repo.common_dir, PROGRAM)
    file = hook_file(directory, hook)
    is_executable = os.access(file, os.X_OK)
    if not program_file.is_file():
        if is_executable and f"jev hook {hook}".encode() in content_of(file):
            return Finding(hook, ok=True, text=f"called from {file}")
        return Finding(hook, ok=not is_wanted, text="not installed; run `jev install`")

    program = os.fsdecode(program_file.read_bytes()).removesuffix("\n")
    if not os.access(program, os.X_OK):
        return Finding(hook, ok=False, text=f"it starts {program}, which is gone; run `jev install`")
    if is_from_jev(file) and is_executable:
        return Finding(hook, ok=True, text=str(file))

    if is_from_jev(file):
        cause = f"{file} is not executable"
    elif file.exists():
        cause = f"{file} is not jev's"
    else:
        cause = f"there is no {file}"
    if str(directory) != os.devnull and hook_config.runs_from_config(repo, f"jev-{hook}", hook):
        text = f"from git's config, which git before 2.54 ignores: {cause}; run `jev install`"
        return Finding(hook, ok=True, text=text)
    return Finding(hook, ok=False, text=f"would not run: {cause}; run `jev install`")
