"""Masking of secrets in what is stored or published, and of personal data too in what goes to a model."""

import binascii
import functools
import json
import os
import re
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

from jevdo.secret_values import is_secret_name, secrets_in_arguments, secrets_in_text, secrets_in_variables

MASK = "***"
MIN_SECRET_LENGTH = 6
"""A shorter value is too likely to be an ordinary word of the text as well."""

_MIN_REGISTERED_LENGTH = 3
_MIN_TOKEN_LENGTH = 16
_BASE64_LINE_LENGTHS = (64, 76)
_QUOTED_WORDS = 3
_ADD_MASK = r"(?m)(?:^|\r)[ \t]*::add-mask::([^\r\n]+)"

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
# Whoever knows such an address may use it. The first group stays.
_SECRET_ADDRESSES = r"""(?i)
    ( https?:// (?:
          (?:[\w-]{1,63}\.){0,4} (?:web)?hooks? \. [\w.:-]{1,200} /
        | [^\s"'<>]{1,200}? / (?: (?:incoming|web|build_)?(?:web)?hooks?(?:b2)? / (?=[^\s"'<>]{0,200}\d) | bot(?=\d+:) )
      )
    ) [^\s"'<>]{8,}
  | ( [?&] (?:\w{0,30}(?:token|secret|password|signature)|(?:api_?)?key|sig) = ) [^\s"'<>&]{6,}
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


@functools.cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)


def _encodings(secret: str) -> set[str]:
    """Return a secret as it would stand in JSON, in an address, in hexadecimal and in base64."""
    data = os.fsencode(secret)
    in_address = "".join(map(_percent_encoded, data))
    forms = {json.dumps(secret)[1:-1], in_address, in_address.replace("%20", "+"), data.hex(), data.hex().upper()}
    for form in _base64_forms(data):
        forms |= {form, form.replace("+", "-").replace("/", "_")}
    return {form for form in forms if len(form) >= MIN_SECRET_LENGTH}


def _percent_encoded(byte: int) -> str:
    is_plain = bytes([byte]).isalnum() or byte in b"-._~"
    return chr(byte) if is_plain else f"%{byte:02X}"


def _base64_forms(data: bytes) -> list[str]:
    """Return the base64 characters that `data` alone decides, wherever in a longer text it begins, and its lines."""
    forms = []
    for bytes_before in range(3):
        encoded = binascii.b2a_base64(bytes(bytes_before) + data).decode()
        first = (bytes_before * 8 + 5) // 6
        end = (bytes_before + len(data)) * 8 // 6
        forms.append(encoded[first:end])
    alone = forms[0]
    for length in _BASE64_LINE_LENGTHS:
        forms += [alone[start : start + length] for start in range(0, len(alone), length)]
    return forms


def registrations(output: str) -> list[str]:
    """Return what a step has declared secret with GitHub's `::add-mask::`, as it was written."""
    if "::add-mask::" not in output:
        return []
    return [value for value in re.findall(_ADD_MASK, output) if value.strip()]


class Masker:
    """Masks the secrets that it was told of, and well-known token shapes. In a repository, `Workspace` makes it.

    It starts with the secrets among the variables of `envs`. `from_files` finds more when `read_files` is called.
    """

    def __init__(self, *envs: Mapping[str, str], from_files: Callable[[], Iterable[str]] = tuple) -> None:
        self.values: list[str] = []
        """Longest first, so that a secret which contains another is masked whole."""
        self._encoded: dict[str, list[str]] = {}
        self._typed: set[str] = set()
        self._from_files = from_files
        self._adding = threading.Lock()
        self.hide(*envs)

    @classmethod
    def of_values(cls, values: Iterable[str]) -> Self:
        """Return a masker that knows the `values` of another."""
        masker = cls()
        masker.hide_values(values)
        return masker

    def hide(self, *envs: Mapping[str, str]) -> None:
        """Learn the secrets among these variables."""
        for env in envs:
            self._add(secrets_in_variables(env), MIN_SECRET_LENGTH)

    def hide_typed(
        self,
        *,
        args: Sequence[str] = (),
        params: Mapping[str, str] = {},
        request: str = "",
        scripts: Sequence[str] = (),
    ) -> None:
        """Learn the secrets in what a user typed, such as `--password X` or `TOKEN=Y`. `scripts` get the `args`."""
        self.hide(params)
        in_arguments = set(secrets_in_arguments(args, scripts))
        self._typed |= in_arguments
        self._add(in_arguments, MIN_SECRET_LENGTH)
        for text in (request, *params.values()):
            self._add(secrets_in_text(text), MIN_SECRET_LENGTH)

    def hide_values(self, values: Iterable[str]) -> None:
        """Learn values that are known to be secret."""
        self._add(values, _MIN_REGISTERED_LENGTH)

    def register(self, written: Iterable[str]) -> None:
        """Learn what `registrations` found."""
        for value in written:
            unescaped = value.replace("%0D", "\r").replace("%0A", "\n").replace("%25", "%")
            self.hide_values([value, unescaped])

    def read_files(self) -> Self:
        """Learn the secrets that are in files now. This takes time, so it waits until there is text to mask."""
        self._add(self._from_files(), MIN_SECRET_LENGTH)
        return self

    def _add(self, values: Iterable[str], shortest: int) -> None:
        pieces = set()
        for value in values:
            # Line by line too, because a terminal changes line ends and a bounded log cuts between lines.
            for piece in (value, *value.splitlines()):
                if len(piece.strip()) >= shortest:
                    pieces.add(piece.strip())
        with self._adding:
            self.values = sorted(pieces.union(self.values), key=len, reverse=True)

    def secrets(self, text: str) -> str:
        """Return `text` with its secrets masked."""
        for value in self.values:
            text = text.replace(value, MASK)
        for value in self.values:
            if MIN_SECRET_LENGTH <= len(value) <= len(text):
                for form in self._encodings_of(value):
                    text = text.replace(form, MASK)
        # Compiling the patterns is a fair share of a quick run, whose texts are a few short words.
        has_address = "://" in text
        if has_address or "-----" in text or any(len(word) >= _MIN_TOKEN_LENGTH for word in text.split()):
            text = _compiled(_TOKEN_SHAPES).sub(MASK, text)
        if has_address:
            text = _compiled(_SECRET_ADDRESSES).sub(rf"\1\2{MASK}", text)
        return text

    def _encodings_of(self, value: str) -> list[str]:
        if value not in self._encoded:
            self._encoded[value] = sorted(_encodings(value), key=len, reverse=True)
        return self._encoded[value]

    def arguments(self, args: Sequence[str]) -> list[str]:
        """Return masked arguments. A secret that is too short to look for elsewhere is still masked in its place."""
        given = self._typed.union(secrets_in_arguments(args))
        masked = []
        for arg in args:
            name, _, value = arg.partition("=")
            if arg in given:
                masked.append(MASK)
            elif arg.startswith("-") and arg[2:] in given:
                masked.append(arg[:2] + MASK)
            elif value in given and is_secret_name(name):
                masked.append(f"{name}={MASK}")
            else:
                masked.append(self.secrets(arg))
        return masked

    def by_line(self, text: str) -> str:
        """Mask each line alone: in a diff, a comment that looks like the start of a key must not hide what follows."""
        return "\n".join(map(self.secrets, text.split("\n")))

    def for_model(self, text: str) -> str:
        """Return `text` with personal data masked too."""
        return _compiled(_PERSONAL_DATA).sub(MASK, self.secrets(text))

    def abridged(self, text: str, limit: int) -> str:
        """Return the start and the end for a model. It masks first, so that the cut cannot leave half of a secret."""
        text = self.for_model(text)
        if len(text) <= limit:
            return text
        start = text[: limit // 4]
        end = text[len(start) - limit :]
        return f"{start}\n[{len(text) - limit} characters left out]\n{end}"

    def within(self, value: Any, *, for_model: bool = False) -> Any:
        """Return JSON-like data with every string value masked."""
        if isinstance(value, str):
            return self.for_model(value) if for_model else self.secrets(value)
        if isinstance(value, dict):
            return {key: self.within(item, for_model=for_model) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.within(item, for_model=for_model) for item in value]
        return value

    def for_wire(self) -> "WireMasker":
        """Return a stricter masker that knows the same secrets, and those in files."""
        return WireMasker.of_values(self.read_files().values)


class WireMasker(Masker):
    """For what jev itself sends to a model. Unlike an agent, such a model has no use for code or commands."""

    def for_model(self, text: str) -> str:
        return _compiled(_ASSIGNED_SECRET).sub(rf"\1{MASK}", super().for_model(text))

    def description(self, text: str) -> str:
        """Mask an Action's description. Of a quoted command only plain words stay: no path, value or shell syntax."""
        return self.for_model(re.sub(r"`([^`]*)`", lambda quoted: " ".join(_plain_words(quoted[1])), text))


def _plain_words(command: str) -> list[str]:
    words = [word for word in command.split() if re.fullmatch(r"(--)?[a-z][a-z2-]*(:[a-z]+)?", word)]
    return words[:_QUOTED_WORDS]
