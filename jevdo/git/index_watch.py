"""Notices what is staged while a commit hook runs. git reads the index again afterwards, and would commit it."""

from jevdo.files import signature
from jevdo.git.index import IndexCopy
from jevdo.git.repo import Repo, split_z
from jevdo.git.tree import Tree


class IndexWatch:
    """Remembers the index that is about to be committed, also under `commit -a` and `commit PATH`."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._signature = signature(repo.index_file)
        self._before = IndexCopy(repo, repo.objects_dir)

    def changed_paths(self) -> list[str]:
        """Return the paths that are staged differently by now. An index that was only refreshed has none."""
        if signature(self._repo.index_file) == self._signature:
            return []
        trees = (self._before.write_tree(), Tree.of_index(self._repo).tree)
        diff = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none")
        return split_z(self._repo.run(*diff, *trees))
