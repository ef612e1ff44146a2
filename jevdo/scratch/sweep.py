"""Takes out of the scratch checkout what earlier runs left. Only what is keyed by content may stay."""

import os
import re
from collections.abc import Collection, Container, Sequence

from jevdo.files import is_real_directory, is_within, names_in, read_text
from jevdo.git.mirror import Mirror
from jevdo.packages.inventory import BYTECODE, walk
from jevdo.scratch.copies import remove
from jevdo.tools import ecosystems

_MYPY_ENTRY = re.compile(r"/\d+\.\d+/(.*\.(data|meta|meta_ex)\.(json|ff)|cache[.\d]*\.db|@[^/]*\.json)")
_CARGO_CACHES = ("deps", "incremental", "build", ".fingerprint")
_CARGO_PACKAGE = re.compile(r"""(?m)^\s*name\s*=\s*["']([\w-]+)""")
_HUSKY_HOOKS = ".husky/_"


def untracked(mirrors: Sequence[Mirror]) -> list[str]:
    """Return what is not tracked in a checkout or its submodules. A directory with no tracked file is one entry."""
    paths = []
    for mirror in mirrors:
        for path in mirror.untracked():
            paths.append(os.path.relpath(os.path.join(mirror.root, path), mirrors[0].root))
    return paths


def strays(mirrors: Sequence[Mirror], expected: Collection[str]) -> list[str]:
    """Return the untracked paths that are neither `expected` nor caches and reports, which nothing depends on."""
    dispensable = (*ecosystems.caches(), *ecosystems.by_products(), _HUSKY_HOOKS)
    root = mirrors[0].root
    found = []
    pending = untracked(mirrors)
    while pending:
        path = pending.pop()
        if path in expected or ecosystems.matches(path, dispensable):
            continue
        if is_real_directory(os.path.join(root, path)) and any(is_within(one, path) for one in expected):
            pending.extend(f"{path}/{name}" for name in os.listdir(os.path.join(root, path)))
        else:
            found.append(path)
    return found


def sweep(mirrors: Sequence[Mirror], files: Sequence[str], keep: Collection[str], *, clock_has_moved: bool) -> None:
    """Remove what is untracked, except `keep` and the valid entries of Python's, mypy's and cargo's caches.

    mypy hashes a source only if its size or its time in whole seconds differs. So its cache stays only if
    `clock_has_moved`: a new second has begun since the last run ended.
    """
    root = mirrors[0].root
    tracked = {f"{root}/{file}" for file in files}
    pending = untracked(mirrors)
    while pending:
        path = pending.pop()
        full = os.path.join(root, path)
        name = os.path.basename(path)
        if path in keep:
            continue
        if not is_real_directory(full):
            remove(full)
        elif name == BYTECODE:
            prune_bytecode(full, sources=tracked)
        elif name == ".mypy_cache" and clock_has_moved:
            _prune_mypy_cache(full)
        elif name == "target" and os.path.isfile(os.path.join(full, ".rustc_info.json")):
            _prune_cargo_target(full, _cargo_packages(tracked))
        elif any(is_within(kept, path) for kept in keep):
            pending.extend(f"{path}/{child}" for child in os.listdir(full))
        else:
            remove(full)


def prune_bytecode(directory: str, sources: Container[str]) -> None:
    """Keep only the bytecode that was written after its source, one of `sources`, last changed.

    Python's own test, by size and time in whole seconds, takes a quick edit for no edit.
    """
    if not is_real_directory(directory):
        remove(directory)
        return
    for name in os.listdir(directory):
        compiled = os.path.join(directory, name)
        source = os.path.join(os.path.dirname(directory), f"{name.partition('.')[0]}.py")
        if not (name.endswith(".pyc") and source in sources and _is_newer(compiled, source)):
            remove(compiled)
    if not os.listdir(directory):
        os.rmdir(directory)


def _is_newer(compiled: str, source: str) -> bool:
    try:
        source_changed = max(os.lstat(source).st_ctime_ns, os.stat(source).st_ctime_ns)
        return os.lstat(compiled).st_ctime_ns > source_changed
    except OSError:
        return False


def _prune_mypy_cache(cache: str) -> None:
    for entry in list(walk(cache)):
        is_own = entry.name in (".gitignore", "CACHEDIR.TAG") or _MYPY_ENTRY.fullmatch(entry.path.removeprefix(cache))
        if not (is_own or entry.is_dir(follow_symlinks=False)):
            remove(entry.path)


def _cargo_packages(tracked: Collection[str]) -> set[str]:
    names = set()
    for file in tracked:
        if file.endswith("/Cargo.toml"):
            names.update(_CARGO_PACKAGE.findall(read_text(file)))
    return names


def _prune_cargo_target(directory: str, own_packages: Collection[str]) -> None:
    """Keep other people's crates, which are keyed by version, and rustc's incremental cache.

    cargo judges the project's own crates by their files' times, and never empties a build script's output.
    """
    for name in names_in(directory):
        path = os.path.join(directory, name)
        if name in (".rustc_info.json", "CACHEDIR.TAG"):
            continue
        if not is_real_directory(path):
            remove(path)
        elif name not in _CARGO_CACHES:
            _prune_cargo_target(path, own_packages)
            if not os.listdir(path):
                os.rmdir(path)
        elif name in ("build", ".fingerprint"):
            for unit in os.listdir(path):
                if unit in own_packages or unit.rpartition("-")[0] in own_packages:
                    remove(os.path.join(path, unit))
