"""The simple commands of a shell script, as they are written."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import islice, product
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

MAX_ALTERNATIVES = 32
SPLIT = "\x1f"  # Where the shell would break an expanded value into words.
COMMANDS = frozenset({"command", "declaration_command", "unset_command"})
EXPANSIONS = frozenset({"simple_expansion", "expansion", "command_substitution", "process_substitution"})

Expander = Callable[[Node], list[str] | None]


class Command(NamedTuple):
    """One simple command. Quotes are gone from `words`; an expansion whose value is unknown stays as written."""

    words: tuple[str, ...]
    text: str = ""
    line: int = 1
    env: tuple[tuple[str, str], ...] = ()
    stdin: str | None = None
    writes: tuple[str, ...] = ()


def commands(script: str) -> list[Command]:
    """Every simple command in source order, also those inside conditions, functions and substitutions."""
    return [command for node in descendants(syntax(script)) if node.type in COMMANDS for command in readings(node)]


def is_simple(script: str) -> bool:
    """Whether the script is one simple command and nothing more, so that arguments may be appended."""
    root = syntax(script)
    return not root.has_error and [child.type for child in root.children] == ["command"]


def content_of(path: str) -> str:
    """Stands for a file's text where a command is fed or given it."""
    return f"$(<{path})"


def file_behind(word: str) -> str | None:
    """The path, when the word is `content_of` one."""
    return match[1] if (match := re.fullmatch(r"\$\(<\s*(.+)\)", word.strip())) else None


def is_literal(word: str) -> bool:
    return "$" not in word and "`" not in word


@lru_cache(maxsize=512)
def syntax(script: str) -> Node:
    return Parser(_bash()).parse(script.replace("\r\n", "\n").encode(errors="replace")).root_node


@cache
def _bash() -> Language:
    return Language(tree_sitter_bash.language())


def source(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def descendants(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.named_children))


def readings(node: Node, expand: Expander | None = None) -> list[Command]:
    """A command node as Commands: one for each combination of the values that `expand` allows."""
    redirects = _redirects(node)
    assignments = [child for child in node.children if child.type == "variable_assignment" and node.type == "command"]
    arguments = [child for child in node.children if child not in assignments and child not in redirects]
    # The grammar files the words that follow `> file` under the redirect.
    arguments += [extra for redirect in redirects for extra in redirect.children_by_field_name("destination")[1:]]
    env = tuple(
        (source(child.child_by_field_name("name")), values(child.child_by_field_name("value"), expand, True)[0])
        for child in assignments
    )
    stdin, writes = _streams(redirects, expand)
    choices = islice(product(*(values(argument, expand) for argument in arguments)), MAX_ALTERNATIVES)
    found = (tuple(word for value in choice for word in split(value)) for choice in choices)
    return [Command(words, source(node), node.start_point[0] + 1, env, stdin, writes) for words in found if words]


def split(value: str) -> list[str]:
    return [word for word in value.split(SPLIT) if word] if SPLIT in value else [value]


def values(node: Node | None, expand: Expander | None = None, quoted: bool = False) -> list[str]:
    """What a word may stand for."""
    if node is None:
        return [""]
    text = source(node)
    if node.type in EXPANSIONS:
        known = expand(node) if expand else None
        if not known:
            return [text]
        return known if quoted else [SPLIT.join(value.split()) or SPLIT for value in known]
    if node.type == "raw_string":
        return [text[1:-1]]
    if node.type == "ansi_c_string":
        return [text[2:-1]]
    if node.type == "string":
        return _joined(_string_pieces(node, expand))
    if node.type == "array":
        return [SPLIT.join(values(item, expand)[0] for item in node.named_children if item.type != "comment")]
    if node.type in ("concatenation", "command_name", "variable_assignment"):
        return _joined([values(child, expand, quoted) for child in node.children])
    return [re.sub(r"\\(.)", r"\1", text)]


def _string_pieces(node: Node, expand: Expander | None) -> list[list[str]]:
    raw, offset = node.text or b"", node.start_byte
    pieces, position = [], 1
    for child in node.named_children:
        if child.type in EXPANSIONS:
            # A node may take in the blanks before it.
            start = raw.index((child.text or b"").lstrip(), child.start_byte - offset)
            pieces += [[_unescaped(raw[position:start])], values(child, expand, quoted=True)]
            position = child.end_byte - offset
    return [*pieces, [_unescaped(raw[position:-1])]]


def _unescaped(raw: bytes) -> str:
    return re.sub(r'\\(?:(["\\$`])|\n)', lambda match: match[1] or "", raw.decode(errors="replace"))


def _joined(pieces: list[list[str]]) -> list[str]:
    return ["".join(choice) for choice in islice(product(*pieces), MAX_ALTERNATIVES)]


def _redirects(node: Node) -> list[Node]:
    own = node.children_by_field_name("redirect")
    # The grammar hangs the redirect of `a && b > file` on the whole list.
    while (parent := node.parent) and parent.type in ("list", "pipeline") and parent.end_byte == node.end_byte:
        node = parent
    if parent and parent.type == "redirected_statement":
        own += parent.children_by_field_name("redirect")
    return own


def _streams(redirects: list[Node], expand: Expander | None) -> tuple[str | None, tuple[str, ...]]:
    stdin, writes = None, []
    for redirect in redirects:
        operator = next((child.type for child in redirect.children if not child.is_named), "")
        target = values(redirect.child_by_field_name("destination"), expand, quoted=True)[0]
        if redirect.type == "heredoc_redirect":
            stdin = "".join(source(child) for child in redirect.children if child.type == "heredoc_body")
        elif redirect.type == "herestring_redirect":
            stdin = values(redirect.children[-1], expand, quoted=True)[0]
        elif operator == "<":
            stdin = content_of(target)
        elif operator in (">", ">>", "&>", "&>>", ">|") and not target.startswith("/dev/"):
            writes.append(target)
    return stdin, tuple(writes)
