"""Searching the tracked files of a checkout."""

from collections.abc import Iterable, Sequence

from jevdo.git.repo import Repo


def mentions_word(repo: Repo, words: Iterable[str], pathspecs: Sequence[str] = ()) -> bool:
    """Return whether a tracked text file has one of the words."""
    patterns = "".join(f"{word}\n" for word in words).encode()
    if not patterns:
        return False
    options = ("--fixed-strings", "--word-regexp", "-f", "-")
    return bool(repo.run("grep", "-I", "-l", *options, "--", *pathspecs, input=patterns, check=False))


def mentions_pattern(repo: Repo, pattern: str, pathspecs: Sequence[str] = ()) -> bool:
    """Return whether a tracked text file matches an extended regular expression."""
    return bool(repo.run("grep", "-I", "-l", "--extended-regexp", "-e", pattern, "--", *pathspecs, check=False))
