"""Typed access to parsed JSON, YAML and TOML, where any value may have the wrong shape."""

import json
from collections.abc import Mapping
from typing import Any


def table(value: object, *keys: str) -> dict[str, Any]:
    """Return the table at these keys, or an empty one when anything else is there."""
    for key in keys:
        if not isinstance(value, dict):
            return {}
        value = value.get(key)
    return value if isinstance(value, dict) else {}


def json_object(text: str) -> dict[str, Any]:
    """Return the object in a JSON text; an empty one if it is malformed or holds anything else."""
    try:
        return table(json.loads(text))
    except ValueError:
        return {}


def items(value: object) -> list[Any]:
    """Return a list, for a key that takes either one value or several."""
    if value is None:
        return []
    if isinstance(value, list):
        return value
    return [value]


def strings(value: object) -> tuple[str, ...]:
    """Return the strings among one value or several."""
    return tuple(item for item in items(value) if isinstance(item, str))


def text_of(value: object) -> str:
    """Return the value if it is a string, and otherwise an empty string."""
    return value if isinstance(value, str) else ""


def variables(value: object) -> tuple[tuple[str, str], ...]:
    """Return the names and values of a table's entries that are strings."""
    return tuple((name, text) for name, text in table(value).items() if isinstance(text, str))


def without(mapping: Mapping[str, Any], keys: str) -> dict[str, Any]:
    """Return a copy without these space-separated keys."""
    dropped = keys.split()
    return {key: value for key, value in mapping.items() if key not in dropped}


def render(value: object) -> str:
    """Return data as a reviewer reads it, which is the same for any layout, quoting or comments in the file.

    Fingerprints are made from this text: a change to it makes every review stale.
    """
    if isinstance(value, str):
        return value
    if not value:
        return ""
    text = json.dumps(value, indent=2, ensure_ascii=False, default=str)
    return text.replace("\\n", "\\n\n")
