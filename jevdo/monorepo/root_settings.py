"""Files above the packages that list all of them. Only a part of each is settings, which a package's checks load."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from jevdo.tasks.data import json_object

TYPESCRIPT_SETTINGS = ("tsconfig*.json", "jsconfig*.json")

# A tsconfig may have comments, so it is not read as JSON.
_BASE_URL = re.compile(r'"baseUrl"\s*:\s*"([^"]*)"')
_PATHS = re.compile(r'"paths"\s*:\s*\{(?:"[^"]*"|[^"}])*\}')
_ALIAS = re.compile(r'"([^"]+)"\s*:\s*\[([^\[\]]*)\]')
_LISTS_OF_PROJECTS = re.compile(r'"(?:references|include|exclude)"\s*:\s*\[[^\[\]]*\]')
_DECLARATION_FILE = re.compile(r'"[^"*]*\.d\.ts"')
_PYTEST_PLUGIN = re.compile(r"""(?<![\w-])-p["',\s]*([\w.]+)""")
_PLUGIN_LIST = re.compile(r"(?m)^plugins\s*=\s*(\[[^\]]*\]|.*)")


class Alias(NamedTuple):
    """A name that stands for a path from the repository's root. A `*` in both is the same text."""

    name: str
    path: str


def settings_in(text: str, file: str) -> str:
    """Return the text of a root manifest or a shared tsconfig, less what only lists packages."""
    if posixpath.basename(file) == "package.json":
        return json.dumps({key: value for key, value in json_object(text).items() if not _is_a_list_of_packages(key)})
    if posixpath.basename(file).startswith(("tsconfig", "jsconfig")):
        declarations = _DECLARATION_FILE.findall(text)
        return " ".join([_LISTS_OF_PROJECTS.sub("", _PATHS.sub("", text)), *declarations])
    return json.dumps(list(python_plugins(text)))


def python_plugins(text: str) -> Iterator[str]:
    """Yield the modules that a file of settings has pytest or mypy load."""
    yield from _PYTEST_PLUGIN.findall(text)
    for listed in _PLUGIN_LIST.findall(text):
        yield from re.findall(r"[\w./-]+", listed)


def typescript_aliases(texts: Mapping[str, str]) -> Iterator[Alias]:
    """Yield what `baseUrl` and `paths` say in these tsconfigs, any of which may extend another."""
    base_urls: set[str] = set()
    for file, text in texts.items():
        base_urls.update(posixpath.join(posixpath.dirname(file), url) for url in _BASE_URL.findall(text))
    for base_url in base_urls:
        yield Alias("*", posixpath.join(base_url, "*"))

    for file, text in texts.items():
        for name, targets in _ALIAS.findall(" ".join(_PATHS.findall(text))):
            for target in re.findall(r'"([^"]+)"', targets):
                for base in {posixpath.dirname(file), *base_urls}:
                    yield Alias(name, posixpath.join(base, target))


def _is_a_list_of_packages(key: str) -> bool:
    return key in ("workspaces", "scripts", "lint-staged", "knip") or key.lower().endswith("dependencies")
