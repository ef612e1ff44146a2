"""The user's settings. They come from the environment or the user's config file, never from a repository."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple


class Settings(NamedTuple):
    agent: str | None = None


def _user_dir(env: Mapping[str, str], variable: str, default: str) -> str:
    base = env.get(variable, "")
    if not os.path.isabs(base):
        base = os.path.join(env.get("HOME") or os.path.expanduser("~"), default)
    return os.path.join(base, "jev")


def cache_dir(env: Mapping[str, str]) -> str:
    return _user_dir(env, "XDG_CACHE_HOME", ".cache")


def config_file(env: Mapping[str, str]) -> str:
    return os.path.join(_user_dir(env, "XDG_CONFIG_HOME", ".config"), "config.yaml")


def settings(env: Mapping[str, str]) -> Settings:
    return Settings(agent=env.get("JEV_AGENT", "").strip() or _read(config_file(env)).get("agent"))


def _read(path: str) -> dict[str, Any]:
    if not os.path.isfile(path):
        return {}
    from jevdo import yamlfile

    with open(path, "rb") as file:
        return yamlfile.load(file.read(), path).data or {}
