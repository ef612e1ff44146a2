"""Python source as a syntax tree."""

import ast
import threading
import warnings
from functools import lru_cache

_parse_lock = threading.Lock()
"""The warning filters belong to the whole process, and so does the depth count of Python 3.11's `ast.parse`."""


@lru_cache(maxsize=32)
def parse(text: str) -> ast.Module | None:
    """Return the syntax tree, or None when this Python cannot parse the text."""
    try:
        with _parse_lock, warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
