"""The scripts that people run by hand, as opposed to the libraries and one-off programs beside them."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator
from itertools import takewhile

from jevdo.files import decode
from jevdo.importers.managers import node_manager
from jevdo.importers.model import Offer, action_name, words_of
from jevdo.shell.interpreters import JAVASCRIPT, PYTHON, RUBY, SHELL, SUFFIXES, language_of
from jevdo.tasks.project import Project

_HOMES = ("scripts", "script")
_OTHER_PLACES = ("", "bin", "hack", "tools", "dev", "ci")
_TASK_WORDS = re.compile(
    r"(run)?tests?|lint|format|fmt|check|typecheck|verify|build|cibuild|docs?|cov(erage)?|release|publish|deploy"
    r"|setup|bootstrap|clean|bench(mark)?s?|generate|serve(r)?"
)
_LIBRARY = re.compile(r"(.*-)?(lib|common|utils?|helpers?|functions|env|vars|config|shared|entrypoint)")
_NOT_HELP = re.compile(
    r"!|-\*-|shellcheck|copyright|licen[sc]e|spdx|usage\b|vim?:|///|eslint|@ts-|ruff:|noqa|set -", re.I
)


def offers(project: Project, cwd: str) -> Iterator[Offer]:
    for place in (*_HOMES, *_OTHER_PLACES):
        directory = posixpath.join(cwd, place).rstrip("/")
        for name in project.children(directory):
            stem, suffix = posixpath.splitext(name)
            path = posixpath.join(directory, name)
            if stem[:1] in "._" or _LIBRARY.fullmatch(action_name(stem)) or (suffix and suffix not in SUFFIXES):
                continue
            named_as_task = any(map(_TASK_WORDS.fullmatch, words_of(stem)))
            if not (named_as_task or place in _HOMES):
                continue
            head = decode(project.snapshot.read(path, 2048) or b"")
            language = language_of(name, head) if suffix or head.startswith("#!") else ""
            # Elsewhere, `setup.py` and `test.js` are not tasks, whatever their names.
            wanted = language == SHELL or (place in _HOMES and (named_as_task or not suffix))
            if head and language and wanted and (run := _command(project, path, cwd, language, head)):
                yield Offer("script", path, stem, run, cwd, help=_help(head))


def _command(project: Project, path: str, cwd: str, language: str, head: str) -> str:
    word = shlex.quote(posixpath.relpath(path, cwd or "."))
    if head.startswith("#!") and os.access(project.snapshot.repo.path(path), os.X_OK):
        return word if "/" in word else f"./{word}"
    if language == PYTHON:
        return f"uv run {word}" if project.first(cwd, "uv.lock") else f"python3 {word}"
    if language == JAVASCRIPT:
        return f"{'bun' if node_manager(project, cwd) == 'bun' else 'node'} {word}"
    return {SHELL: f"bash {word}", RUBY: f"ruby {word}"}.get(language, "")


def _help(head: str) -> str:
    """The docstring or the comment that a script opens with, unless that is a licence."""
    if docstring := re.match(r'(?:#.*\n|\n)*r?"""\s*([^"]+)', head):
        return docstring[1]
    for block in re.split(r"\n[#/ *]*\n", re.sub(r"\A#!.*\n\s*", "", head)):
        lines = block.strip().splitlines()
        if not lines or not lines[0].startswith(("#", "//", "/*", "*")):
            break
        if re.search(r"copyright|licen[sc]e", block, re.I):
            break
        opening = takewhile(lambda line: line.lstrip().startswith(("#", "//", "/*", "*")), lines)
        comments = [line.strip("#/*=- \t") for line in opening]
        if text := "\n".join(line for line in comments if line and not _NOT_HELP.match(line)):
            return re.sub(r"^[\w./-]+(\.sh|/[\w-]+)\s*[:-]\s+", "", text)
        if len(comments) < len(lines):
            break
    return ""
