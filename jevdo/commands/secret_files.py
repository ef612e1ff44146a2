"""The secrets in a checkout's files, which a step or an agent may read and print."""

import contextlib
import functools
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence

from jevdo.files import decode, names_in, read_file
from jevdo.git.repo import GitError, Repo, split_z
from jevdo.receipts.carried import carried_files
from jevdo.secret_values import is_secret_name, secrets_in_text, secrets_in_variables

_LARGEST_FILE_BYTES = 1024 * 1024
_LARGEST_KEY_BYTES = 16 * 1024
_MOST_CARRIED_FILES = 100
_KEY_FILE_ENDINGS = (".pem", "_rsa", "_ecdsa", "_ed25519")
_RANDOM_WORD = r"(?=.*\d)(?=.*[A-Za-z])[\w+=-][\w+/=-]{19,}"
_NETRC_PASSWORD = r"\bpassword\s+(\S+)"


class SecretFiles:
    """Every `.env*` file outside ignored directories, those in or just below `directories`, and what `carry` names."""

    def __init__(self, repo: Repo, directories: Iterable[str], carry: Sequence[str]) -> None:
        self._repo = repo
        self._directories = {repo.root, *directories}
        self._carry = carry

    def values(self) -> Iterator[str]:
        """Yield the secrets that they hold now: a step may have written one since the last look."""
        paths = {*self._listed_by_git, *self._carried()}
        for directory in self._directories:
            for place in ("", *names_in(directory)):
                parent = os.path.join(directory, place)
                paths.update(os.path.join(parent, name) for name in names_in(parent) if _is_dotenv(name))
        for path in set(map(self._repo.path, paths)):
            with contextlib.suppress(OSError):
                content = read_file(path, _LARGEST_FILE_BYTES)
                if content and b"\0" not in content:
                    yield from _secrets_in_file(os.path.basename(path), decode(content))

    def _carried(self) -> Iterator[str]:
        """Yield the carried files. Of a directory of data or built code, only those whose names suggest secrets."""
        for pattern in self._carry:
            paths = carried_files(self._repo.root, [pattern])
            for path in paths:
                name = os.path.basename(path)
                if len(paths) <= _MOST_CARRIED_FILES or name.startswith(".") or _is_named_as_secret(name):
                    yield path

    @functools.cached_property
    def _listed_by_git(self) -> list[str]:
        # These patterns outrank .gitignore. A directory called .env is a virtualenv.
        even_if_ignored = ("--exclude=!.env*", "--exclude=!*.env", "--exclude=.env/")
        everything = ("--cached", "--others", "--exclude-standard", *even_if_ignored)
        try:
            return split_z(self._repo.run("ls-files", "-z", *everything, ":(glob)**/.env*", "*.env"))
        except GitError:  # A step may have broken the index. Its receipt is still wanted.
            return []


def _is_dotenv(name: str) -> bool:
    return name.startswith(".env") or name.endswith(".env")


def _is_named_as_secret(name: str) -> bool:
    return is_secret_name(name) or name.endswith(_KEY_FILE_ENDINGS)


def _secrets_in_file(name: str, text: str) -> Iterator[str]:
    yield from secrets_in_text(text)
    if _is_dotenv(name):
        yield from _secrets_in_dotenv(text)
    elif name.endswith("netrc"):
        yield from re.findall(_NETRC_PASSWORD, text)
    elif len(text) <= _LARGEST_KEY_BYTES and _is_secret_as_a_whole(name, text):
        yield text
        yield from re.findall(r"""[=:]\s*["']?([^\s"',]+)""", text)


def _is_secret_as_a_whole(name: str, text: str) -> bool:
    """Return whether it is a file such as `token.txt`, `id_rsa` or `credentials.json`."""
    return _is_named_as_secret(name) or bool(re.fullmatch(_RANDOM_WORD, text.strip()))


def _secrets_in_dotenv(text: str) -> Iterator[str]:
    # Unlike `dotenv_values`, the parser keeps a value that a later line overrides, and prints no warnings.
    from dotenv.parser import parse_stream

    for binding in parse_stream(io.StringIO(text)):
        if binding.key and binding.value:
            yield from secrets_in_variables({binding.key: binding.value})
            if re.fullmatch(_RANDOM_WORD, binding.value):
                yield binding.value
