"""Masking of secrets in what is stored or published, and of personal data too in what goes to a model."""

import contextlib
import functools
import os
import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from jevdo.files import decode, read_file

MASK = "***"
MIN_SECRET_LENGTH = 6

_QUOTED_WORDS = 3
_MIN_REGISTERED_LENGTH = 3
_ADD_MASK = r"(?m)(?:^|\r)[ \t]*::add-mask::([^\r\n]+)"
_SECRET_WORDS = ("SECRET", "TOKEN", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "APIKEY")
_SECRET_PARTS = {"KEY", "KEYS", "PASS", "PAT", "AUTH", "COOKIE", "DSN", "WEBHOOK"}
_NOT_SECRET_ENDINGS = ("_FILE", "_PATH", "_DIR", "_SOCK", "_PARALLELISM", "_TYPE", "_METHOD", "_MODE")

_TOKEN_SHAPES = r"""
    -----BEGIN[A-Z ]{0,30}PRIVATE\ KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END[A-Z ]{0,50}-----|\Z)
  | (?<![A-Za-z0-9_-])(?:
        (?:gh[pousr]_|github_pat_|glpat-|xox[abeoprs]-|pypi-|sk-|[sr]k_live_|[sr]k_test_|AIza)[A-Za-z0-9_-]{16,}
      | (?:npm|hf)_[A-Za-z0-9]{30,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}
      | eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*
    )
  | (?<=[Bb]earer\ )[A-Za-z0-9._~+/=-]{16,}
  | (?<=://)[^\s/:@]{0,200}:[^\s/@]{1,500}(?=@)
"""
_PERSONAL_DATA = r"""
    (?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+-]{1,64}@(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,}
  | (?<![A-Za-z0-9.-])(?:
        \d{17}[\dXx]                                # Chinese resident identity number
      | \d{3}-\d{2}-\d{4}                           # US social security number
      | \d{4}([ -]?)\d{4}\1\d{4}\1\d{3,4}           # payment card
      | \+\d(?:[ ().-]{0,2}\d){7,14}                # international phone number
      | 1[3-9]\d[ -]?\d{4}[ -]?\d{4}                # Chinese mobile number
      | (?:\(\d{3}\)\ ?|\d{3}[ .-])\d{3}[ .-]\d{4}  # North American phone number
      | 0\d{2,4}[ -]\d{3,4}[ -]?\d{3,4}             # phone number with a trunk prefix
    )(?![A-Za-z0-9])
"""
_ASSIGNED_SECRET = r"""(?i)
    (?<![\w-]) (
        [\w-]{0,60} (?:secret|token|passw(?:or)?d|passphrase|credential|apikey|[_-]key) s? ["']? [ ]* [=:] [ ]* ["']?
      | --[\w-]{0,60} (?:secret|token|password|-key) [ ]+ ["']?
    ) [^\s"']{6,}
"""

_DOTENV_LINE = r"""(?m)^[ \t]*(?:export +)?(\w+) *= *(?:(["'])(.*?)\2|(\S*))"""
_DOTENV_BYTES = 1024 * 1024


@functools.cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)


def is_secret_name(name: str) -> bool:
    name = name.upper()
    if name.endswith(_NOT_SECRET_ENDINGS) or name.startswith("GIT_CONFIG_KEY_"):
        return False
    return any(word in name for word in _SECRET_WORDS) or not _SECRET_PARTS.isdisjoint(name.split("_"))


def registrations(output: str) -> list[str]:
    """What a step has declared secret with GitHub's `::add-mask::`, as it was written."""
    return list(filter(str.strip, re.findall(_ADD_MASK, output))) if "::add-mask::" in output else []


def dotenv_values(directories: Iterable[str]) -> Iterator[dict[str, str]]:
    """What a step may load by itself and print."""
    for path in {os.path.join(directory, name) for directory in directories for name in (".env", ".env.local")}:
        with contextlib.suppress(OSError):
            pairs = re.findall(_DOTENV_LINE, decode(read_file(path, _DOTENV_BYTES) or b""))
            yield {name: quoted or bare for name, _, quoted, bare in pairs}


class Masker:
    """Masks the values of the secret-named variables in any of `envs`, and well-known token shapes."""

    def __init__(self, *envs: Mapping[str, str]) -> None:
        self._values: list[str] = []
        self._adding = threading.Lock()
        self.hide(*envs)

    def hide(self, *envs: Mapping[str, str]) -> None:
        self._add((value for env in envs for name, value in env.items() if is_secret_name(name)), MIN_SECRET_LENGTH)

    def register(self, written: Iterable[str]) -> None:
        """Mask `registrations` too."""
        for value in written:
            unescaped = value.replace("%0D", "\r").replace("%0A", "\n").replace("%25", "%")
            self._add([value, unescaped], _MIN_REGISTERED_LENGTH)

    def _add(self, values: Iterable[str], shortest: int) -> None:
        # Line by line, because a terminal changes line ends and a bounded log cuts between lines.
        lines = {line.strip() for value in values for line in value.splitlines()}
        with self._adding:
            known = {*self._values, *(line for line in lines if len(line) >= shortest)}
            self._values = sorted(known, key=len, reverse=True)

    def secrets(self, text: str) -> str:
        for value in self._values:
            text = text.replace(value, MASK)
        # Compiling the pattern is a fair share of a quick run, whose texts are a few short words.
        could_hold_token = "-----" in text or "://" in text or any(len(word) >= 16 for word in text.split())
        return _compiled(_TOKEN_SHAPES).sub(MASK, text) if could_hold_token else text

    def by_line(self, text: str) -> str:
        """For a diff under review, where a comment that looks like the start of a key must not hide what follows."""
        return "\n".join(map(self.secrets, text.split("\n")))

    def for_model(self, text: str) -> str:
        return _compiled(_PERSONAL_DATA).sub(MASK, self.secrets(text))

    def abridged(self, text: str, limit: int) -> str:
        """For a model: the start and the end. Masked first, so that the cut cannot leave half of a secret."""
        text = self.for_model(text)
        if len(text) <= limit:
            return text
        return f"{text[: limit // 4]}\n[{len(text) - limit} characters left out]\n{text[limit // 4 - limit :]}"

    def within(self, value: Any, for_model: bool = False) -> Any:
        """JSON-like data with every string value masked."""
        if isinstance(value, str):
            return self.for_model(value) if for_model else self.secrets(value)
        if isinstance(value, dict):
            return {key: self.within(item, for_model) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.within(item, for_model) for item in value]
        return value


class WireMasker(Masker):
    """For what jev itself sends to a model. Unlike an agent, such a model has no use for code or commands."""

    def for_model(self, text: str) -> str:
        return _compiled(_ASSIGNED_SECRET).sub(rf"\1{MASK}", super().for_model(text))

    def description(self, text: str) -> str:
        """Of a quoted command only the plain words stay: no path, address, value or shell syntax."""
        return self.for_model(re.sub(r"`([^`]*)`", lambda quoted: " ".join(_plain_words(quoted[1])), text))


def _plain_words(command: str) -> list[str]:
    return [word for word in command.split() if re.fullmatch(r"(--)?[a-z][a-z2-]*(:[a-z]+)?", word)][:_QUOTED_WORDS]
