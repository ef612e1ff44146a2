"""What `origin` has: its default branch, and commits past the edge of a shallow clone."""

from jevdo.git.repo import Repo


def parents(repo: Repo, commit: str) -> list[str]:
    """From the commit's own text, because `rev-parse` hides the parents that a shallow clone lacks."""
    header = repo.text("cat-file", "commit", commit).partition("\n\n")[0]
    return [line.removeprefix("parent ") for line in header.split("\n") if line.startswith("parent ")]


def is_shallow(repo: Repo) -> bool:
    return repo.text("rev-parse", "--is-shallow-repository") == "true"


def fetch_commit(repo: Repo, commit: str) -> None:
    """Get a commit from `origin` unless it is here. No ref moves, and a full clone stays full."""
    if not repo.commit(commit):
        quietly = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")
        depth = ["--depth=1"] if is_shallow(repo) else []
        repo.run("fetch", *quietly, *depth, "--end-of-options", "origin", commit, env={"GIT_TERMINAL_PROMPT": "0"})


def default_branch(repo: Repo) -> str | None:
    """The branch of `origin` that a pull request would aim at."""
    named = repo.text("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD", check=False)
    candidates = (named.removeprefix("refs/remotes/origin/"), "main", "master")
    return next((name for name in candidates if name and repo.commit(f"refs/remotes/origin/{name}")), None)
