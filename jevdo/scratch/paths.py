"""Translates paths in the user's checkouts and environments into their places in the scratch checkout."""

import os
import re
from collections.abc import Mapping

_PATH_CHARACTER = r"""[^\s'"`:;,()=]"""


class PathMap:
    """The deepest known directory decides, so a venv or a worktree inside a checkout has a place of its own."""

    def __init__(self, places: Mapping[str, str]) -> None:
        self.places = {os.path.realpath(source): target for source, target in places.items()}
        known = "|".join(map(re.escape, sorted({*places, *self.places}, key=len, reverse=True)))
        # The known directories are spelled out because they may hold spaces. -I and -L are compiler flags.
        self._paths = re.compile(rf"(?:(?<![\w.}}/])|(?<=-[IL]))(?:{known}|/){_PATH_CHARACTER}*")
        self._real: dict[str, str] = {}

    def path(self, path: str) -> str:
        """Return the counterpart of an absolute path, whatever links spell it; the path itself if it has none."""
        if not os.path.isabs(path):
            return path
        normal = os.path.normpath(path)
        head = normal
        while head.strip("/"):
            if head not in self._real:
                self._real[head] = os.path.realpath(head)
            if target := self.places.get(self._real[head]):
                return target + normal[len(head) :]
            head = os.path.dirname(head)
        return path

    def text(self, text: str) -> str:
        """Return a text with each path in it translated."""
        return self._paths.sub(lambda found: self._keeping_slashes(found[0]), text)

    def _keeping_slashes(self, path: str) -> str:
        """The path of `sqlite:////home/me/app/db` starts at the last of the four."""
        from_last_slash = f"/{path.lstrip('/')}"
        return path.removesuffix(from_last_slash) + self.path(from_last_slash)

    def appears_in(self, file: str) -> bool:
        """Return whether a text file holds a path that has a counterpart."""
        content = _text_of(file)
        return self.text(content) != content

    def rewrite(self, file: str) -> None:
        """Translate the paths in a text file of a copy. Binaries and links are left alone."""
        if os.path.islink(file):
            return
        content = _text_of(file)
        translated = self.text(content)
        if translated != content:
            replace_text(file, translated)


def _text_of(file: str) -> str:
    if not os.path.isfile(file):
        return ""
    with open(file, "rb") as stream:
        head = stream.read(1024)
        return "" if b"\0" in head else os.fsdecode(head + stream.read())


def replace_text(file: str, text: str) -> None:
    """Give a file new content and keep its mode, even a read-only one."""
    mode = os.stat(file).st_mode
    os.unlink(file)
    with open(file, "wb") as stream:
        stream.write(os.fsencode(text))
    os.chmod(file, mode)
