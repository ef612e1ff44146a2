"""Selectors know a workspace's package by its project's name. People also say `@acme/app` or `apps/app`."""

import re

from jevdo.library.library import Library

_COMPOUND_WORD = re.compile(r"(?<![@\w./-])[@\w.]+[-/][\w./-]*[\w/]|\b[^\W_]+_\w+")


def with_project_names(request: str, library: Library) -> str:
    """Return the request with each package's name or directory replaced by the name of its project."""

    def project_name(word: re.Match[str]) -> str:
        if not library.has(word[0]):
            for action in library.actions():
                if action.packages and (project := action.project_named(word[0])):
                    return project
        return word[0]

    return _COMPOUND_WORD.sub(project_name, request)
