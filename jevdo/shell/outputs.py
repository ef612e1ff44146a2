"""What the commands with which scripts find their files would print."""

import posixpath
from collections.abc import Sequence

from jevdo.shell.options import operands
from jevdo.shell.parse import content_of, is_literal
from jevdo.shell.scope import ROOT, Scope, absolute


def printed(words: Sequence[str], scope: Scope) -> str | None:
    program, paths = words[0], operands(words[1:])
    if program == "git" and "rev-parse" in words:
        return ROOT if "--show-toplevel" in words else None
    if program == "pwd":
        return None if scope.cwd is None else absolute(scope.cwd)
    if not paths or not all(map(is_literal, paths)):
        return None
    match program:
        case "dirname":
            return posixpath.dirname(paths[0].rstrip("/")) or "."
        case "basename":
            return posixpath.basename(paths[0])
        case "realpath" | "readlink" | "greadlink" | "grealpath":
            return posixpath.normpath(posixpath.join(absolute(scope.cwd or ""), paths[0]))
        case "echo" | "ls":
            return " ".join(paths)
        case "which" | "command":
            return paths[0]
        case "cat":
            return content_of(paths[0])
        case "find":
            return found_by(words)
    return None


def found_by(find: Sequence[str]) -> str:
    """A glob for the files that a `find` command visits."""
    name = find[find.index("-name") + 1] if "-name" in find[:-1] else "*"
    return posixpath.join(find[1] if find[1:] and not find[1].startswith("-") else ".", "**", name)
