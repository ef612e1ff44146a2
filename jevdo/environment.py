"""The variables that a step starts with: the user's own, however jev was started."""

import os
from collections.abc import Mapping, Sequence

# `git rev-parse --local-env-vars`, and what git adds for hooks. They would aim a step's git at the user's checkout.
_GIT_VARIABLES = frozenset(
    "GIT_" + name
    for name in (
        "ALTERNATE_OBJECT_DIRECTORIES",
        "COMMON_DIR",
        "CONFIG",
        "CONFIG_PARAMETERS",
        "DIR",
        "EXEC_PATH",
        "GRAFT_FILE",
        "IMPLICIT_WORK_TREE",
        "INDEX_FILE",
        "INTERNAL_SUPER_PREFIX",
        "NO_REPLACE_OBJECTS",
        "OBJECT_DIRECTORY",
        "PREFIX",
        "REPLACE_REF_BASE",
        "SHALLOW_FILE",
        "WORK_TREE",
    )
)
# What pre-commit and prek tell their own hooks. A step that inherited it would take itself for one.
_HOOK_MANAGER_VARIABLES = (
    "PRE_COMMIT",
    "PRE_COMMIT_FROM_REF",
    "PRE_COMMIT_TO_REF",
    "PRE_COMMIT_ORIGIN",
    "PRE_COMMIT_SOURCE",
    "PRE_COMMIT_LOCAL_BRANCH",
    "PRE_COMMIT_REMOTE_BRANCH",
    "PRE_COMMIT_REMOTE_NAME",
    "PRE_COMMIT_REMOTE_URL",
    "PRE_COMMIT_RUNNING_LEGACY",
    "PREK_RUNNING_LEGACY",
)
# Most of these managers would take an active virtualenv for their own, even a forgotten one.
_MANAGERS_LOCK_FILES = ("Pipfile.lock", "pdm.lock", "pixi.lock", "poetry.lock", "uv.lock")
_HOOK_VENV_MARKS = (".install_state_v1", ".install_state_v2", ".prek-hook.json")


def without_git_variables(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in _GIT_VARIABLES}


def is_venv(directory: str) -> bool:
    return os.path.isfile(os.path.join(directory, "pyvenv.cfg"))


def which(tool: str, env: Mapping[str, str], cwd: str) -> str | None:
    """Return the program that a shell would run from `cwd`. `shutil.which` knows only this process's directory."""
    directories = [""] if "/" in tool else env.get("PATH", os.defpath).split(os.pathsep)
    for directory in directories:
        path = os.path.join(cwd, directory, tool)
        if os.access(path, os.X_OK) and not os.path.isdir(path):
            return path
    return None


def step_env(env: Mapping[str, str], root: str) -> dict[str, str]:
    """Return `env` without what git and hook managers added, and with the project's virtualenv active.

    That is the one already active, else the checkout's own, else the one that PATH takes Python from.
    """
    cleaned = {name: value for name, value in without_git_variables(env).items() if name not in _HOOK_MANAGER_VARIABLES}
    path = env.get("PATH", os.defpath).split(os.pathsep)
    # Each git puts it in front again, as when `git pull` starts `git merge`.
    while path and path[0] == env.get("GIT_EXEC_PATH"):
        del path[0]

    venv = cleaned.pop("VIRTUAL_ENV", "")
    if _belongs_to_hook_manager(venv):
        path = [entry for entry in path if os.path.dirname(entry) != venv]
        venv = ""
    cleaned["PATH"] = os.pathsep.join(path)

    venv = venv or _venv_on(path)
    if venv:
        cleaned["VIRTUAL_ENV"] = venv
    if venv and has_activated_venv(env):
        return cleaned
    return with_own_venv(cleaned, root)


def has_activated_venv(env: Mapping[str, str]) -> bool:
    venv = env.get("VIRTUAL_ENV", "")
    if _belongs_to_hook_manager(venv):
        # It overwrites VIRTUAL_ENV, but not the prompt that activating one leaves.
        return "VIRTUAL_ENV_PROMPT" in env
    return bool(venv)


def own_venv(root: str) -> str | None:
    """Return the checkout's virtualenv: `.venv`, else `venv` unless a package manager keeps one of its own."""
    if is_venv(hidden := os.path.join(root, ".venv")):
        return hidden
    plain = os.path.join(root, "venv")
    if is_venv(plain) and not any(os.path.exists(os.path.join(root, name)) for name in _MANAGERS_LOCK_FILES):
        return plain
    return None


def with_own_venv(env: dict[str, str], root: str) -> dict[str, str]:
    """Return `env` with the checkout's virtualenv active, if there is one by now."""
    own = own_venv(root)
    if not own:
        return env
    return activated(env, own)


def activated(env: Mapping[str, str], venv: str) -> dict[str, str]:
    """Return `env` with a virtualenv active."""
    return {**env, "VIRTUAL_ENV": venv, "PATH": os.pathsep.join([os.path.join(venv, "bin"), env["PATH"]])}


def _belongs_to_hook_manager(venv: str) -> bool:
    return bool(venv) and any(os.path.exists(os.path.join(venv, mark)) for mark in _HOOK_VENV_MARKS)


def _venv_on(path: Sequence[str]) -> str:
    """Return the virtualenv that PATH takes Python from; empty if that Python is in none."""
    for entry in path:
        if os.path.exists(f"{entry}/python3"):
            prefix = os.path.dirname(entry)
            return prefix if is_venv(prefix) else ""
    return ""
