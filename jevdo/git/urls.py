"""The forms of a remote's URL."""

import os
import re

_SSH = re.compile(r"(?:(?:git\+)?ssh(?:\+git)?://(?:[^/]*@)?([^/]+?)(?::\d*)?/|(?:[^/]*@)?([^/:]+):(?!//|:)/?)(.*)")


def is_ssh(url: str) -> bool:
    return bool(_SSH.fullmatch(url))


def over_https(url: str) -> str:
    """An SSH URL as hosts serve it to anyone. Any other stays as it is."""
    found = _SSH.fullmatch(url)
    return f"https://{found[1] or found[2]}/{found[3]}" if found else url


def without_credentials(url: str, root: str) -> str:
    """A path is made absolute from `root`. Empty for `helper::address`, which may hold anything."""
    if not url or re.match(r"[\w+.-]+::", url):
        return ""
    if is_ssh(url):
        return re.sub(r"(://[^/:]*):[^/]*@", r"\1@", url)
    if "://" in url:
        return re.sub(r"(?<=://)[^/]*@|[?#].*", "", url)
    return url if url.startswith("~") else os.path.normpath(os.path.join(root, url))
