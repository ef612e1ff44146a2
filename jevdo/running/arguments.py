"""Where the arguments after `--` go in an Action's scripts. None may be dropped in silence."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from jevdo.errors import JevError
from jevdo.library.action import Action
from jevdo.shell.parse import is_simple, source, syntax

_POSITIONAL = re.compile(r"\s*\$\{?([@*]|[1-9]\d*)")


def with_arguments(action: Action, args: Sequence[str]) -> tuple[str, ...]:
    """The scripts of an Action that a POSIX shell runs."""
    used = {name for script in action.run for name in _positionals(syntax(script))}
    if "@" in used or "*" in used:
        return action.run
    places = max(map(int, used), default=0)
    if len(args) <= places:
        return action.run
    if not places and len(action.run) == 1 and (command := _only_command(action.run[0])):
        return (f'{command} "$@"',)
    fault = f"has a place for only {places} of the arguments" if places else "has no place for arguments"
    raise JevError(f"`{action.name}` {fault}", f'put "$@" where they belong in {action.file}')


def _positionals(root: Node) -> Iterator[str]:
    """`@`, `*` and the numbers that the script itself expands. A function's are its own."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type in ("simple_expansion", "expansion") and (match := _POSITIONAL.match(source(node))):
            yield match[1]
        elif _walks_arguments(node):
            yield "@"
        if node.type != "function_definition":
            pending += node.named_children


def _walks_arguments(node: Node) -> bool:
    if node.type == "for_statement":
        return all(child.type != "in" for child in node.children)
    return node.type == "command_name" and source(node) in ("shift", "getopts")


def _only_command(script: str) -> str | None:
    """Without its comments, where appended words would be lost."""
    statements = [source(node) for node in syntax(script).named_children if node.type != "comment"]
    in_foreground = all(node.type != "&" for node in syntax(script).children)
    sound = len(statements) == 1 and in_foreground and not syntax(script).has_error
    return statements[0] if sound and is_simple(statements[0]) else None
