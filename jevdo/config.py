"""The user's settings. They come from the environment or the user's config file, never from a repository."""

import contextlib
import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from jevdo.errors import Invalid, JevError
from jevdo.files import code_stamp, read_file, sha256, write_atomically

JEV_URL, JEV_MODEL = "https://api.typesafe.ai", "jev-latest"
PROTOCOLS = ("systemone", "chat", "ollama")

_FIELDS = ("url", "key", "model", "protocol")
_JEV_VARIABLES = {
    "url": ("TYPESAFE_BASE_URL",),
    "key": ("TYPESAFE_API_KEY", "JEV_API_KEY"),
    "model": ("TYPESAFE_DEFAULT_MODEL",),
}


class Endpoint(NamedTuple):
    url: str = JEV_URL
    key: str = ""
    model: str = JEV_MODEL
    protocol: str = "systemone"


class Settings(NamedTuple):
    agent: str | None = None
    jev: Endpoint | None = None
    gate: Endpoint | None = None
    judge: Endpoint | None = None
    """Only when the user set one up. `accept: [{judge: …}]` falls back to Jev; nothing else does."""


def _user_dir(env: Mapping[str, str], variable: str, default: str) -> str:
    base = env.get(variable, "")
    if not os.path.isabs(base):
        base = os.path.join(env.get("HOME") or os.path.expanduser("~"), default)
    return os.path.join(base, "jev")


def cache_dir(env: Mapping[str, str]) -> str:
    return _user_dir(env, "XDG_CACHE_HOME", ".cache")


def config_file(env: Mapping[str, str]) -> str:
    usual, short = (
        os.path.join(_user_dir(env, "XDG_CONFIG_HOME", ".config"), f"config.{end}") for end in ("yaml", "yml")
    )
    return short if os.path.isfile(short) and not os.path.isfile(usual) else usual


def settings(env: Mapping[str, str]) -> Settings:
    saved = _read(env)
    fields = _fields(env, _JEV_VARIABLES, saved.get("jev", {}))
    jev = Endpoint(**fields) if fields.keys() & {"url", "key"} else None
    agent = env.get("JEV_AGENT", "").strip() or saved.get("agent")
    return Settings(agent, jev, _judge("gate", env, saved, None), _judge("judge", env, saved, jev))


def _judge(role: str, env: Mapping[str, str], saved: Mapping[str, Any], default: Endpoint | None) -> Endpoint | None:
    prefix = f"JEV_{role.upper()}_"
    fields = _fields(env, {field: (prefix + field.upper(),) for field in _FIELDS}, saved.get(role, {}))
    if fields.get("protocol", PROTOCOLS[0]) not in PROTOCOLS:
        raise JevError(f"{prefix}PROTOCOL is `{fields['protocol']}`", f"set it to one of {', '.join(PROTOCOLS)}")
    if "url" in fields:
        return Endpoint(**fields)
    return default._replace(**fields) if default and (fields or role in saved) else None


def _fields(
    env: Mapping[str, str], variables: Mapping[str, tuple[str, ...]], saved: Mapping[str, str]
) -> dict[str, str]:
    """The environment outranks the file, and a blank is unset. A key that was saved with one address stays with it."""
    values = ((field, env.get(name, "").strip()) for field, names in variables.items() for name in reversed(names))
    given = {field: value for field, value in values if value}
    moved = "url" in given and saved.get("url", given["url"]).rstrip("/") != given["url"].rstrip("/")
    return given if moved else {**saved, **given}


def _read(env: Mapping[str, str]) -> dict[str, Any]:
    """The validated form is kept, because parsing and validating cost more than all the rest of a quick command."""
    path = config_file(env)
    if (source := read_file(path)) is None:
        return {}
    kept, stamp = os.path.join(cache_dir(env), "config.json"), f"{code_stamp()} {sha256(source)}"
    with contextlib.suppress(OSError, ValueError, KeyError), open(kept, "rb") as file:
        return dict(json.load(file)[stamp])
    data = _validated(source, path)
    with contextlib.suppress(OSError):
        write_atomically(kept, json.dumps({stamp: data}).encode(), 0o600)
    return data


def _validated(source: bytes, path: str) -> dict[str, Any]:
    from jevdo import yamlfile
    from jevdo.validation import schema_problems

    document = yamlfile.load(source, path)
    if problems := schema_problems(document, "config"):
        raise Invalid(problems)
    return document.data or {}
