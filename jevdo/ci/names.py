"""What the names of jobs, steps and actions say. They count only where a command itself says nothing."""

import re

_LINT = re.compile(
    r"lint|\bfmt\b|format|\bstyle\b|\btyp(ing|os)\b|(?<!-)\btypes\b|check.types|type.?check|spell|static.?(check|analysis)|pre.commit|\bprek\b"
    r"|\bvet\b|quality"
    r"|clippy|rustfmt|gofmt|shfmt|dprint|prettier|biome|mypy|pyright|flake8|\bruff\b|\bblack\b|isort|shellcheck|rubocop"
)
_ABOUT_SOMETHING_ELSE = re.compile(
    r"install|set.?up|prepare|cache|matcher|upload|download|comment|report|annotat|commitlint|(?<!pre.)commit|title"
    r"|\bpr\b|pull.request|changelog|information|\bfix|autofix|\bci.lite|lite.action"
)


def says_lint(name: str) -> bool:
    name = name.lower().replace("_", "-")
    return bool(_LINT.search(name)) and not _ABOUT_SOMETHING_ELSE.search(name)


def says_benchmark(name: str) -> bool:
    return bool(re.search(r"bench|\bperf", name.lower())) and not mentions_lint(name)


def mentions_lint(source: str) -> bool:
    return bool(_LINT.search(source.lower()))


def says_release(name: str) -> bool:
    return bool(re.search(r"\b(publish|deploy|release|upload|notify)\b", name.lower()))
