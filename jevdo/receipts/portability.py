"""Whether a pass in the working tree also speaks for a commit with the same content."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from jevdo.environment import is_venv
from jevdo.files import digest_of, names_in, read_text, signature, up_to
from jevdo.git.repo import Repo
from jevdo.git.worktree import WorkTree
from jevdo.installed import name_of, normal_name, origin_of
from jevdo.library.action import Action

_SOURCE_SUFFIXES = tuple(
    f".{suffix}"
    for suffix in """py pyi pyx pyc so pyd js jsx mjs cjs ts tsx mts cts vue svelte node wasm go rs c h cc cpp hpp java
    kt scala cs swift rb php ex exs lua pl sh bash mk proto sql""".split()  # noqa: SIM905
)
# Settings that tools read by themselves, so that an ignored one changes a verdict as a source file would.
_SETTINGS = (
    r"\.?(pytest\.ini|tox\.ini|setup\.cfg|pyproject\.toml|ruff\.toml|mypy\.ini|flake8|eslintrc.*|prettierrc.*"
    r"|go\.work|[jt]sconfig\.json|package\.json|(GNUm|[Mm])akefile.*|[Jj]ustfile)"
)
# Made by tools, and not imported by the project.
_BY_PRODUCTS = {"node_modules", "__pycache__", "target", "htmlcov", "coverage", "_build", "site", "wheels"}
_MAX_ENTRIES = 2000


def obstacle(
    tree: WorkTree, action: Action, carried: Sequence[str], sites: Sequence[str], env: Mapping[str, str]
) -> str:
    """Why it does not; empty if it does. `sites` are the Python package directories in use."""
    if tree.status.flags.sparse:
        return "it ran in a sparse checkout"
    if source := next(ignored_sources(tree, carried), None):
        return f"the ignored file {source} stood beside tracked ones"
    if elsewhere := next(_imports_from_elsewhere(tree, action, sites, env), None):
        return f"the project's imports led to {elsewhere}"
    return ""


def footing(tree: WorkTree, carried: Sequence[str]) -> str:
    """What a pass with an obstacle may rest on besides content: this checkout, and its ignored source files."""
    sources = {path: signature(tree.repo.path(path)) for path in ignored_sources(tree, carried)}
    return digest_of([tree.repo.root, tree.status.flags.sparse, sources])[:16]


def ignored_sources(tree: WorkTree, carried: Sequence[str]) -> Iterator[str]:
    """Of an ignored directory, only the first."""
    kept = {os.path.normpath(path) for path in carried}
    return filter(None, (_source_in(tree.repo.path(entry), tree.repo.root, kept) for entry in tree.status.ignored))


def what_it_lacked(user: Repo, scratch: Repo) -> str:
    """A generated module, such as `_version.py`, is the everyday reason for a check to fail only there."""
    absent = [path for path in ignored_sources(WorkTree(user), ()) if not os.path.lexists(scratch.path(path))]
    if not absent:
        return ""
    names = ", ".join(absent[:3]) + (f" and {len(absent) - 3} more" if absent[3:] else "")
    return f"\nit ran without your ignored {names}; if that is why, add what builds it to `needs`, or it to `carry`"


def _source_in(path: str, root: str, kept: set[str]) -> str | None:
    waiting, budget = [path.removesuffix("/")], _MAX_ENTRIES
    while waiting:
        path = waiting.pop()
        name, relative = os.path.basename(path), path[len(root) + 1 :]
        budget -= 1
        if relative in kept:
            continue
        if budget < 0:
            return relative
        if not os.path.isdir(path):
            if name.endswith(_SOURCE_SUFFIXES) or re.fullmatch(_SETTINGS, name):
                return relative
        elif not (name[0] == "." or name in _BY_PRODUCTS or _stands_alone(path)):
            waiting += [f"{path}/{child}" for child in names_in(path)]
    return None


def _stands_alone(directory: str) -> bool:
    """Husky's generated hooks, a virtualenv, or another checkout."""
    return directory.endswith("/.husky/_") or is_venv(directory) or os.path.exists(f"{directory}/.git")


def _imports_from_elsewhere(
    tree: WorkTree, action: Action, sites: Sequence[str], env: Mapping[str, str]
) -> Iterator[str]:
    root = tree.repo.root
    directories = list(up_to(root, tree.repo.path(action.cwd)))
    for directory in directories:
        if os.path.islink(modules := os.path.join(directory, "node_modules")):
            yield os.path.realpath(modules)
    if tree.read("package.json", 0) is not None and not os.path.isdir(f"{root}/node_modules"):
        yield from filter(os.path.isdir, (f"{parent}/node_modules" for parent in up_to("/", root)))

    paths = [entry for name in ("PYTHONPATH", "NODE_PATH") for entry in env.get(name, "").split(os.pathsep)]
    own_names = {name for directory in directories for name in _project_names(directory)}
    for site in sites:
        for entry in names_in(site):
            if entry.endswith((".pth", ".egg-link")):
                paths += read_text(f"{site}/{entry}").splitlines()
            elif entry.endswith(".dist-info"):
                origin, _, editable = origin_of(f"{site}/{entry}") or ("", False, False)
                checkout = _checkout_of(origin, tree) if origin else None
                if (checkout or name_of(entry) in own_names) and not (editable and checkout == root):
                    yield origin if editable else f"the copy installed in {site}"
    yield from (path for path in paths if os.path.isabs(path) and _checkout_of(path, tree) not in (None, root))


def _project_names(directory: str) -> Iterator[str]:
    for manifest in ("pyproject.toml", "setup.cfg", "setup.py"):
        if text := read_text(os.path.join(directory, manifest)):
            yield from map(normal_name, re.findall(r"""(?m)(?:^\s*|setup\()name\s*=\s*["']?([\w.-]+)""", text)[:1])


def _checkout_of(path: str, tree: WorkTree) -> str | None:
    """The root of this repository's worktree that holds the path, if one does."""
    for directory in up_to("/", os.path.realpath(path)):
        marker = os.path.join(directory, ".git")
        if directory == tree.repo.root:
            return directory
        if os.path.exists(marker):
            git_dir = os.path.realpath(
                os.path.join(directory, read_text(marker).removeprefix("gitdir:").strip() or ".git")
            )
            if tree.repo.common_dir in (git_dir, os.path.dirname(os.path.dirname(git_dir))):
                return directory
    return None
