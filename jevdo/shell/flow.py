"""Walks a script without running it, and reports each command with the directory and values it would have."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from fnmatch import fnmatchcase
from functools import partial

from tree_sitter import Node

from jevdo.shell.options import operands
from jevdo.shell.outputs import printed
from jevdo.shell.parse import SPLIT, Command, is_literal, readings, source, split, syntax, values
from jevdo.shell.scope import Scope, absolute, relative
from jevdo.shell.traits import HARMLESS, traits

MAX_NESTING = 24
MAX_UNROLLED_LOOPS = 2
MAX_REPEATS = 200  # Commands walked again with other values. Past it, a loop or a function is walked just once.
_SUBSHELLS = frozenset({"subshell", "command_substitution", "process_substitution"})
_BRANCHES = frozenset({"if_statement", "while_statement", "c_style_for_statement"})


class Flow:
    """`visit` is told of each command; `glob` gives the repository's paths that match a pattern."""

    def __init__(self, visit: Callable[[Command, Scope], None], glob: Callable[[str], list[str]]) -> None:
        self._visit = visit
        self._glob = glob
        self._calls: set[tuple[int, tuple[str, ...], str | None, bool]] = set()
        self._called: set[tuple[int, bool]] = set()
        self._trees: list[Node] = []  # Node ids are addresses: they are unique only while their tree lives.
        self._nesting = 0
        self._loops = 0
        self._walked: set[int] = set()
        self._repeats = 0

    def run(self, script: str, scope: Scope) -> None:
        """Walk a whole process: the script, then the functions that it was not seen to call."""
        self.include(script, scope)
        for name, (body, file) in list(scope.functions.items()):
            if self._called.isdisjoint([(body.id, False), (body.id, True)]):
                inner = scope.fork()
                inner.conditional = True
                inner.dormant |= file != scope.file
                self._call((name,), inner)

    def include(self, script: str, scope: Scope) -> None:
        """Walk text in the current shell, as `source` and `eval` do."""
        self._trees.append(syntax(script))
        self._walk(self._trees[-1], scope)

    def _walk(self, node: Node, scope: Scope) -> None:
        match node.type:
            case "command":
                self._command(node, scope)
            case "variable_assignment":
                self._assign(node, scope)
            case "function_definition" if body := node.child_by_field_name("body"):
                scope.functions[source(node.child_by_field_name("name"))] = (body, scope.file)
            case "list":
                self._list(node, scope)
            case "for_statement":
                self._loop(node, scope)
            case "case_statement":
                self._case(node, scope)
            case kind if kind in _BRANCHES:
                with _maybe(scope):
                    self._children(node, scope)
            case kind:
                self._children(node, scope.fork() if kind in _SUBSHELLS else scope)

    def _children(self, node: Node, scope: Scope) -> None:
        for child in node.named_children:
            if child.named_child_count:
                self._walk(child, scope)

    def _list(self, node: Node, scope: Scope) -> None:
        later: list[Node] = []
        guarded = re.search(r"\|\||(^|&&)\s*(\[|!|test |command |type |which )", source(node))
        while node.type == "list":
            node, *rest = node.named_children
            later += reversed(rest)
        self._walk(node, scope)
        with _maybe(scope) if guarded else nullcontext():
            for item in reversed(later):
                self._walk(item, scope)

    def _assign(self, node: Node, scope: Scope) -> None:
        self._children(node, scope)
        name = source(node.child_by_field_name("name"))
        assigned = self._values(node.child_by_field_name("value"), scope)
        if node.children[1].type == "+=":
            assigned = [old + SPLIT + assigned[0] for old in scope.lookup(name) or [""]]
        scope.assign(name, assigned)

    def _loop(self, node: Node, scope: Scope) -> None:
        name, body = source(node.child_by_field_name("variable")), node.child_by_field_name("body")
        items = []
        for item in node.children_by_field_name("value"):
            self._walk(item, scope)
            for value in values(item, partial(self._expand, scope)):
                items += [path for word in split(value) for path in self._paths(word, scope)]
        remaining = list(dict.fromkeys(items))
        self._loops += 1
        with _maybe(scope):
            while body:
                count = 1 if self._loops <= MAX_UNROLLED_LOOPS and self._repeats < MAX_REPEATS else len(remaining)
                scope.variables[name], remaining = remaining[:count], remaining[count:]
                self._walk(body, scope)
                if not remaining:
                    break
        self._loops -= 1

    def _paths(self, word: str, scope: Scope) -> list[str]:
        pattern = relative(word, scope.cwd or "") if "*" in word else None
        found = self._glob(pattern) if pattern else []
        start = None if word.startswith("/") else absolute(scope.cwd or "")
        return [posixpath.relpath(absolute(path), start) if start else absolute(path) for path in found] or [word]

    def _case(self, node: Node, scope: Scope) -> None:
        subjects = self._values(node.child_by_field_name("value"), scope)
        known, taken, dormant = len(subjects) == 1 and is_literal(subjects[0]), False, scope.dormant
        with _maybe(scope):
            for item in node.named_children:
                patterns = [values(pattern)[0] for pattern in item.children_by_field_name("value")]
                matches = not taken and any(fnmatchcase(subjects[0], pattern) for pattern in patterns)
                # In a loop, `shift` brings the other arguments to the same `case`.
                scope.dormant = dormant or (known and bool(patterns) and not matches and not _in_loop(node))
                taken |= matches
                self._walk(item, scope)
        scope.dormant = dormant

    def _command(self, node: Node, scope: Scope) -> None:
        self._repeats += node.id in self._walked
        self._walked.add(node.id)
        if re.search(r"[$<>]\(|`", source(node)):
            for child in node.named_children:
                self._children(child, scope)
        for command in _telling(readings(node, partial(self._expand, scope))):
            if command.words[0] in scope.functions:
                if not self._call(command.words, scope) and command.words[1:]:
                    # It may be a wrapper, such as `retry ./x.sh`.
                    wrapped = scope.fork()
                    wrapped.dormant = True
                    self._visit(Command(command.words[1:]), wrapped)
                continue
            self._builtin(command.words, scope)
            self._visit(command._replace(stdin=command.stdin or self._piped(node, scope)), scope)

    def _builtin(self, words: Sequence[str], scope: Scope) -> None:
        if words[0] in ("builtin", "command"):
            words = words[1:] or words
        if words[0] == "popd" or tuple(words) == ("cd", "-"):
            scope.cwd = scope.visited.pop() if len(scope.visited) > 1 else None
        elif words[0] in ("cd", "pushd"):
            scope.enter(_directory(words, scope))
        elif tuple(words) == ("shift",):
            scope.pass_arguments(split((scope.lookup("@") or [""])[0])[1:])

    def _call(self, words: tuple[str, ...], scope: Scope) -> bool:
        """False when a limit kept the function from being walked with these arguments."""
        body, file = scope.functions[words[0]]
        call = (body.id, words, scope.cwd, scope.dormant)
        if call in self._calls:
            return True
        if self._nesting >= MAX_NESTING or (self._repeats >= MAX_REPEATS and (body.id, scope.dormant) in self._called):
            return False
        self._calls.add(call)
        self._called.add((body.id, scope.dormant))
        outer, outer_file = scope.lookup("@"), scope.file
        scope.pass_arguments(words[1:])
        scope.file = file
        self._nesting += 1
        self._walk(body, scope)
        self._nesting -= 1
        scope.file = outer_file
        scope.pass_arguments(split(outer[0]) if outer else None)
        return True

    def _piped(self, node: Node, scope: Scope) -> str | None:
        writer = node.prev_named_sibling if node.parent and node.parent.type == "pipeline" else None
        return self._output(writer, scope.fork()) if writer and writer.type == "command" else None

    def _values(self, node: Node | None, scope: Scope) -> list[str]:
        return values(node, partial(self._expand, scope), quoted=True)

    def _expand(self, scope: Scope, node: Node) -> list[str] | None:
        if node.type not in _SUBSHELLS:
            return scope.expand(source(node))
        output = self._output(node, scope.fork())
        return None if output is None else [output]

    def _output(self, node: Node, scope: Scope) -> str | None:
        """What a substitution prints, for the commands with which scripts find files."""
        if node.type == "command":
            for command in readings(node, partial(self._expand, scope))[:1]:
                self._builtin(command.words, scope)
                return printed(command.words, scope)
        children = node.named_children[:1] if node.type in ("pipeline", "redirected_statement") else node.named_children
        outputs = [self._output(child, scope) for child in children]
        return next((output for output in outputs if output is not None), None)


@contextmanager
def _maybe(scope: Scope) -> Iterator[None]:
    before, scope.conditional = scope.conditional, True
    yield
    scope.conditional = before


def _telling(alternatives: list[Command]) -> list[Command]:
    """Other values for a message or a condition lead nowhere new."""
    return [
        command
        for index, command in enumerate(alternatives)
        if not index or traits(command) != HARMLESS or command.words[0] in (".", "source")
    ]


def _in_loop(node: Node) -> bool:
    return node.parent is not None and node.parent.type == "do_group"


def _directory(words: Sequence[str], scope: Scope) -> str | None:
    target = next(iter(operands(words[1:])), "~")
    if not is_literal(target) or (scope.cwd is None and not target.startswith("/")):
        return None
    return relative(target, scope.cwd or "")
