"""Puts a Snapshot's files in the scratch checkout."""

import os
from typing import NamedTuple

from jevdo.errors import Unverifiable
from jevdo.files import is_real_directory, is_within, read_file, write_atomically
from jevdo.git.config_file import config_text
from jevdo.git.mirror import Mirror
from jevdo.git.repo import Repo
from jevdo.git.snapshot import Snapshot
from jevdo.git.submodules import find_submodule
from jevdo.git.tree import Tree
from jevdo.scratch.copies import remove

_SETTINGS = "jev-settings"


class Layout(NamedTuple):
    mirrors: list[Mirror]
    """The checkout's own, then its submodules'."""
    files: list[str]
    """Sorted, with those of the submodules."""
    links: list[str]


def lay_out(snapshot: Snapshot, root: str, *, staged: bool) -> Layout:
    """Move the checkout at `root` to a Snapshot. Content that is in no commit stays `staged`, or else gets one."""
    mirror = Mirror(snapshot.repo, root)
    same_conversions = _renew_git_directory(mirror, snapshot)
    tree = snapshot.store_tree(mirror.objects_dir)
    if not same_conversions or mirror.converts_differently(tree):
        _empty(root, but=".git")
        remove(os.path.join(mirror.git_dir, "index"))
    listing = mirror.check_out(tree)
    is_committed = snapshot.commit is not None and tree == snapshot.repo.tree_of(snapshot.commit)
    if not staged and not is_committed:
        mirror.commit(tree, snapshot.commit)

    layout = Layout([mirror], listing.files, listing.links)
    for path, commit in listing.submodules.items():
        if inner := _lay_out_submodule(snapshot.repo, root, path, commit):
            layout.mirrors.extend(inner.mirrors)
            layout.files.extend(f"{path}/{file}" for file in inner.files)
            layout.links.extend(f"{path}/{link}" for link in inner.links)
    layout.files.sort()
    return layout


def refuse_links_to_the_user(links: list[str], root: str, user_root: str) -> None:
    """Raise Unverifiable if a link would have a check read the working tree in place of the content."""
    # Where the checkout is the home directory, its links to other files there are meant.
    if is_within(root, user_root):
        return
    for link in links:
        if is_within(os.path.realpath(os.path.join(root, link)), user_root):
            problem = f"the link {link} names your checkout by its full path, so checks would not read the commit"
            raise Unverifiable(problem, "make the link relative")


def _renew_git_directory(mirror: Mirror, snapshot: Snapshot) -> bool:
    """Write all of it anew but the index. Return whether files are converted as they were last time."""
    record = os.path.join(mirror.git_dir, _SETTINGS)
    conversions = os.fsencode(config_text(mirror.conversions))
    unchanged = read_file(record) == conversions
    _empty(mirror.git_dir, but="index")
    mirror.initialise(snapshot)
    write_atomically(record, conversions)
    return unchanged


def _lay_out_submodule(parent: Repo, root: str, path: str, commit: str) -> Layout | None:
    repo = find_submodule(parent, root, path)
    if repo is None:
        _empty(os.path.join(root, path))
        return None
    if not repo.commit(commit):
        raise Unverifiable(f"submodule {path} does not have commit {commit[:10]}", f"run `git -C {path} fetch`")
    return lay_out(Tree.of_commit(repo, commit), os.path.join(root, path), staged=False)


def _empty(directory: str, but: str = "") -> None:
    if not is_real_directory(directory):
        remove(directory)
        return
    for name in set(os.listdir(directory)) - {but}:
        remove(os.path.join(directory, name))
