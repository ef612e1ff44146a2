"""Puts jev's git hooks beside whatever hooks are there, and takes them out again."""

import itertools
import os
import shutil
from collections.abc import Collection
from pathlib import Path

from jevdo.enums import GitHook
from jevdo.errors import JevError
from jevdo.files import PACKAGE, write_atomically
from jevdo.git import hook_config
from jevdo.git.repo import Repo
from jevdo.integrations.git_hooks.hook_files import (
    BACKGROUND,
    BACKGROUND_HOOKS,
    CONFIG,
    EARLIER,
    FORWARD,
    HOME,
    HOOKS,
    PROGRAM,
    content_of,
    hook_file,
    hooks_to_run,
    is_from_jev,
    is_from_pre_commit,
    proves_in_background,
)
from jevdo.integrations.git_hooks.status import hook_findings

_CLIENT_HOOKS = (
    "applypatch-msg",
    "pre-applypatch",
    "post-applypatch",
    "pre-merge-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
    "pre-rebase",
    "post-checkout",
    "post-merge",
    "post-rewrite",
    "pre-auto-gc",
    "sendemail-validate",
)


def install(
    repo: Repo, program: str, *, background: bool | None = None, replaces_pre_commit: bool = False
) -> list[str]:
    """Install or repair the hooks, which start the jev at `program`. Return the lines to tell the user.

    Unless `background` says otherwise, background proofs stay on or off as they are.
    With `replaces_pre_commit` an Action runs the pre-commit configuration, so jev takes that manager's hook file.
    """
    common = Path(repo.common_dir)
    if background is None:
        background = proves_in_background(repo)
    elif not background:
        _stop_background_runs(repo)
    _remove_installation(repo)
    _write_shared_files(common, program, background=background, replaces_pre_commit=replaces_pre_commit)

    hooks = hooks_to_run(repo)
    settings = _fallback_settings(hooks)
    if replaces_pre_commit:
        # With git 2.54 or later prek has no hook file. `takeover.sh` runs its command where no Action replaces it.
        settings["hook.prek-managed-pre-commit.enabled"] = "false"
    lines = [f"installed the git hooks: {', '.join(hooks)}"]
    hooks_are_elsewhere = hook_config.hooks_paths(repo) or (common / "hooks").is_symlink()
    # husky moves them there at the next install of the packages, which in a new clone may come after this.
    if hooks_are_elsewhere or os.path.isdir(repo.path(".husky")):
        directory = hook_config.hooks_dir(repo)
        settings |= _install_forwarders(repo, Path(directory))
        if hooks_are_elsewhere:
            lines.append(f"  your hooks in {directory} still run")
    else:
        for hook in hooks:
            if hook == GitHook.PRE_COMMIT and replaces_pre_commit and is_from_pre_commit(common / "hooks" / hook):
                lines += _take_over_hook_file(common, hook)
            else:
                lines += _install_hook_file(common, hook)
    hook_config.write_settings(repo, str(common / CONFIG), settings)
    hook_config.include(repo, CONFIG)
    _require_hooks_run(repo)
    if background:
        lines.append("each new commit is proven in the background; `jev install --no-background` ends that")
    return lines


def _write_shared_files(common: Path, program: str, *, background: bool, replaces_pre_commit: bool) -> None:
    """Write what every hook reads: where jev is, the scripts that start it, and an empty file for each option."""
    write_atomically(str(common / PROGRAM), os.fsencode(f"{program}\n"))
    for name in ("functions.sh", "takeover.sh", "takeover.cjs", "fallback"):
        _copy_script(name, common / HOME / name)
    if background:
        write_atomically(str(common / BACKGROUND), b"")
    if replaces_pre_commit:
        write_atomically(str(common / HOME / "replaces-pre-commit"), b"")


def _stop_background_runs(repo: Repo) -> None:
    """End the background run of every worktree."""
    from jevdo.commands.background import stop_background_run  # psutil is slow to import.

    common = Path(repo.common_dir)
    for git_dir in (common, *common.glob("worktrees/*")):
        stop_background_run(str(git_dir))


def _fallback_settings(hooks: Collection[str]) -> dict[str, str]:
    """Return the git settings that start jev even after another tool has replaced its hook files."""
    settings = {}
    for hook in hooks:
        settings[f"hook.jev-{hook}.event"] = hook
        settings[f"hook.jev-{hook}.command"] = f'"$(git rev-parse --git-common-dir)/{HOME}/fallback" {hook}'
    return settings


def _require_hooks_run(repo: Repo) -> None:
    for finding in hook_findings(repo):
        if not finding.ok:
            hint = f'call `jev hook {finding.topic} "$@"` from the {finding.topic} hook there'
            raise JevError(f"git takes its hooks from {hook_config.hooks_dir(repo)}, which jev cannot override", hint)


def uninstall(repo: Repo) -> list[str]:
    """Remove jev's hooks and restore the earlier ones. Return the lines to tell the user."""
    common = Path(repo.common_dir)
    was_installed = (common / HOME).exists()
    _stop_background_runs(repo)
    restored = _remove_installation(repo)
    lines = ["removed jev's hooks" if was_installed else "jev's hooks are not installed"]
    lines += [f"put back the earlier {file}" for file in restored]
    if (common / EARLIER).exists():
        lines.append(f"hooks that another tool has since replaced are kept in {common / EARLIER}")
    return lines


def _take_over_hook_file(common: Path, hook: str) -> list[str]:
    """Move the manager's hook file aside, with the hook that it runs first, and write jev's in its place."""
    file = common / "hooks" / hook
    (common / EARLIER).mkdir(exist_ok=True)
    for name in (hook, f"{hook}.legacy"):
        earlier = common / EARLIER / name
        if os.path.lexists(file.with_name(name)):
            if os.path.lexists(earlier):
                earlier.rename(_unused_backup_path(earlier))
            file.with_name(name).rename(earlier)
    _copy_script(hook, file)
    return ["  the pre-commit configuration now runs through jev, which stages what it fixes"]


def _install_hook_file(common: Path, hook: str) -> list[str]:
    """Write jev's hook, moving aside the one that is there. Return the lines to tell the user."""
    file = hook_file(common / "hooks", hook)
    earlier = common / EARLIER / hook
    lines = []
    if os.path.lexists(earlier):
        kept = earlier.rename(_unused_backup_path(earlier))
        lines.append(f"  a {hook} hook that another tool had replaced no longer runs; it is kept as {kept}")
    if os.path.lexists(file):
        earlier.parent.mkdir(exist_ok=True)
        file.rename(earlier)
        lines.append(f"  the {hook} hook that was there runs first, from {earlier}")
    _copy_script("new-tip" if hook in BACKGROUND_HOOKS else hook, file)
    return lines


def _unused_backup_path(file: Path) -> Path:
    backups = (file.with_name(f"{file.name}.replaced-{number}") for number in itertools.count(1))
    return next(backup for backup in backups if not os.path.lexists(backup))


def _install_forwarders(repo: Repo, theirs: Path) -> dict[str, str]:
    """Make a directory of scripts that call the hooks in `theirs`. Return the settings that make git use it."""
    common = Path(repo.common_dir)
    # Others, such as reference-transaction, are started so often that they get a script only where they exist.
    present = [file.name for file in theirs.glob("*-*") if "." not in file.name and os.access(file, os.X_OK)]
    for hook in {*HOOKS, *_CLIENT_HOOKS, *present}:
        _copy_script("forward", common / FORWARD / hook)
    absolute = {"core.hooksPath": str(common / FORWARD)}
    if common.name != ".git":
        return absolute
    # A relative path survives moving the repository, but only the main worktree can use it.
    hook_config.write_settings(repo, str(common / HOME / "linked"), absolute)
    return {"core.hooksPath": f".git/{FORWARD}", "includeIf.gitdir:**/.git/worktrees/*.path": "linked"}


def _remove_installation(repo: Repo) -> list[Path]:
    """Remove everything that `install` made, and list the hooks that went back to their places."""
    common = Path(repo.common_dir)
    hook_config.exclude(repo, CONFIG)
    restored = []
    _remove_links(common / EARLIER)
    for hook in (*HOOKS, *BACKGROUND_HOOKS):
        earlier = common / EARLIER / hook
        # lefthook sets a hook that it does not know aside as HOOK.old.
        for suffix in ("", ".legacy", ".old"):
            file = common / "hooks" / f"{hook}{suffix}"
            if is_from_jev(file):
                file.unlink()
        if is_from_pre_commit(earlier) and is_from_pre_commit(common / "hooks" / hook):
            earlier.unlink()  # The manager has been installed again.
        restored += _restore(earlier, hook_file(common / "hooks", hook))
        legacy = earlier.with_name(f"{hook}.legacy")
        restored += _restore(legacy, common / "hooks" / legacy.name)
    _remove_links(common / EARLIER)
    if (common / HOME).exists():
        shutil.rmtree(common / HOME)
    return restored


def _restore(earlier: Path, file: Path) -> list[Path]:
    """Put a hook back if its place is free, and list it if so."""
    if os.path.lexists(earlier) and not os.path.lexists(file):
        file.parent.mkdir(exist_ok=True)
        return [earlier.rename(file)]
    if earlier.is_file() and not earlier.is_symlink() and content_of(earlier) == content_of(file):
        earlier.unlink()
    return []


def _remove_links(directory: Path) -> None:
    """Remove the links from `directory` back into hooks/, and the directory itself if that empties it."""
    if not directory.is_dir():
        return
    for file in list(directory.iterdir()):
        if file.is_symlink() and os.readlink(file) == f"../hooks/{file.name}":
            file.unlink()
    if not any(directory.iterdir()):
        directory.rmdir()


def _copy_script(name: str, target: Path) -> None:
    write_atomically(str(target), Path(PACKAGE, "hooks", name).read_bytes(), 0o777)
