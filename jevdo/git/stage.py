"""Staging whole files from inside a commit hook."""

import os
from collections.abc import Mapping

from jevdo.git.config_file import as_options
from jevdo.git.index import NO_HOOKS
from jevdo.git.repo import Repo, join_z


def stage(repo: Repo, files: Mapping[str, bytes | None]) -> None:
    """Give the commit under way these contents, whatever the working tree has. None removes a file."""
    entries = []
    for path, content in files.items():
        if content is None:
            entries.append(f"0 {'0' * len(repo.empty_tree)}\t{path}")
        else:
            blob = repo.run("hash-object", "-w", "--stdin", f"--path={path}", input=content).decode().strip()
            entries.append(f"100644 {blob}\t{path}")
    update = (*as_options(NO_HOOKS), "update-index", "-z", "--index-info")
    committed, *afterwards = indexes_of_commit(repo)
    # If its lock file were made anew here, git would replace the user's index with these entries alone.
    for index in [committed, *filter(os.path.exists, afterwards)]:
        repo.run(*update, input=join_z(entries), env={"GIT_INDEX_FILE": index})


def indexes_of_commit(repo: Repo) -> list[str]:
    """Return the index that is being committed and, under `commit PATH`, the one that is left afterwards."""
    if os.path.basename(repo.index_file).startswith("next-index-"):
        return [repo.index_file, os.path.join(repo.git_dir, "index.lock")]
    return [repo.index_file]
