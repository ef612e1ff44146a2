"""A repository of its own that borrows the user's objects. Nothing done in it reaches their refs, config or hooks."""

import functools
import os
import re
import shutil
from collections.abc import Iterable
from typing import NamedTuple

from jevdo.environment import without_git_variables
from jevdo.git.repo import GitError, Repo, split_z
from jevdo.git.urls import over_https, without_credentials

_SHARED_SETTINGS = r"^(filter\.|user\.(name|email)$|core\.(autocrlf|eol|symlinks|ignorecase|precomposeunicode)$)"
_ORIGIN = "remote.origin.url"
_REMOTE_SETTINGS = rf"^({_ORIGIN}|branch\..*\.(remote|merge))$"
_NOWHERE = f"{os.devnull}/jev-does-not-push/"
_SHARED_FILES = ("shallow", "info/attributes", "git-crypt/keys/default")
_CONVERSION_FILES = (":(glob)**/.gitattributes", ".gitmodules")
_PLAIN = (
    *("core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false", "core.untrackedCache=false"),
    *("core.fsmonitor=false", "core.ignoreStat=false", "core.fileMode=true", "core.trustctime=true"),
    *("core.checkStat=default", f"core.hooksPath={os.devnull}", "hook.post-index-change.enabled=false"),
    # A lazy fetch must not start a gc, which would take the mirror's index for the user's.
    *("gc.auto=0", "maintenance.auto=false"),
)
_OPTIONS = [word for setting in _PLAIN for word in ("-c", setting)]


class Listing(NamedTuple):
    files: list[str]
    submodules: dict[str, str]
    """The commit at each path."""


class Mirror:
    def __init__(self, source: Repo, root: str) -> None:
        self.source, self.root = source, root
        self.git_dir = os.path.join(root, ".git")
        self.objects_dir = os.path.join(self.git_dir, "objects")
        listing = ("--format=%(objectname) %(refname)%(HEAD)", "refs/heads", "refs/tags", "refs/remotes")
        self._refs = functools.cache(source.start("for-each-ref", *listing))
        """A line for each; that of the user's current branch ends in `*`, the others in a space."""
        wanted = f"{_SHARED_SETTINGS}|{_REMOTE_SETTINGS}"
        found = split_z(source.run("config", "-z", "--get-regexp", wanted, check=False))
        self.settings = [setting for setting in found if not setting.startswith(("remote.", "branch."))]
        """How the user's repository converts files as it checks them out."""
        urls = [setting.partition("\n")[2] for setting in found if setting.startswith(_ORIGIN)]
        self._origin = without_credentials(urls[0], source.root) if urls else ""
        self._upstreams = [setting for setting in found if re.match(r"branch\..*\.(merge\n|remote\norigin$)", setting)]

    def initialise(self, commit: str | None) -> None:
        """Write the git directory, in the layout of gitrepository-layout(5), around whatever index is there."""
        os.makedirs(os.path.join(self.git_dir, "refs"))
        self._write("objects/info/alternates", f"{self.source.objects_dir}\n")
        self._write("HEAD", f"{commit or 'ref: refs/heads/unborn'}\n")
        self._write("packed-refs", re.sub(r"[ *]\n", "\n", os.fsdecode(self._refs())))
        sha1 = self.source.object_format == "sha1"
        settings = [
            f"core.repositoryformatversion\n{0 if sha1 else 1}",
            *([] if sha1 else [f"extensions.objectformat\n{self.source.object_format}"]),
            *(setting.replace("=", "\n") for setting in _PLAIN if "hook" not in setting),
            *self.settings,
        ]
        if self._origin:
            settings += [f"{_ORIGIN}\n{self._origin}", "remote.origin.fetch\n+refs/heads/*:refs/remotes/origin/*"]
            settings += [f"remote.origin.pushurl\n{_NOWHERE}", _no_push_to(self._origin), *self._upstreams]
        self._write("config", "".join(map(_config_entry, settings)))
        for name in _SHARED_FILES:
            if os.path.isfile(original := os.path.join(self.source.common_dir, name)):
                shutil.copy(original, self._path(name))

    def attach(self, commit: str | None) -> None:
        """Point HEAD at a branch whose tip is `commit`, if there is one: the user's current branch before others."""
        branches = re.findall(rf"(?m)^{commit} (refs/heads/.+)([ *])$", os.fsdecode(self._refs()))
        if branches:
            self._write("HEAD", f"ref: {max(branches, key=lambda branch: branch[1] == '*')[0]}\n")

    def anonymous_config(self) -> str:
        """A global config under which no clone pushes to `origin`, and none reaches it with the user's SSH keys."""
        if not self._origin:
            return ""
        public = over_https(self._origin)
        settings = [f"url.{public}.insteadOf\n{self._origin}", _no_push_to(self._origin), _no_push_to(public)]
        return "".join(map(_config_entry, settings))

    def converts_differently(self, tree: str) -> bool:
        """Whether files that `tree` leaves unchanged may still belong on disk in another form."""
        try:
            return bool(self._as_source("diff-index", "--cached", "--name-only", tree, "--", *_CONVERSION_FILES))
        except GitError:
            return True

    def check_out(self, tree: str) -> Listing:
        self._as_source("read-tree", "--reset", "-u", "--no-recurse-submodules", "--no-sparse-checkout", tree)
        files = split_z(self._own("ls-files", "-z"))
        staged = os.fsdecode(self._own("ls-files", "-z", "--stage")) if ".gitmodules" in files else ""
        return Listing(files, {path: id for id, path in re.findall(r"(?:^|\0)160000 (\w+) 0\t([^\0]+)", staged)})

    def commit(self, tree: str, parent: str | None) -> None:
        """Make `tree` the mirror's HEAD, so that its status is clean."""
        author = ("-c", "user.name=jev", "-c", "user.email=jev@localhost")
        parents = ("-p", parent) if parent else ()
        commit = self._own(*author, "commit-tree", "--no-gpg-sign", "-m", "Uncommitted changes", *parents, tree)
        self._write("HEAD", commit.decode())

    def untracked(self) -> list[str]:
        """Everything that is not tracked, ignored or not. A directory with no tracked file is one entry."""
        return [path.removesuffix("/") for path in split_z(self._own("ls-files", "-z", "--others", "--directory"))]

    def ignore(self, paths: Iterable[str]) -> None:
        self._write("info/exclude", "".join("/" + re.sub(r"[\\*?\[]", r"\\\g<0>", path) + "\n" for path in paths))

    def _as_source(self, *args: str) -> bytes:
        """Run on the mirror's files in the user's repository, which has the filters, LFS objects and remotes."""
        env = self._places() | {"GIT_ALTERNATE_OBJECT_DIRECTORIES": self.objects_dir, "GIT_NO_REPLACE_OBJECTS": "1"}
        return self.source.run("-C", self.root, *_OPTIONS, *args, env=env | {"GIT_LFS_SKIP_SMUDGE": "0"})

    def _own(self, *args: str) -> bytes:
        return self.source.run("-C", self.root, *_OPTIONS, *args, env=self._places() | {"GIT_DIR": self.git_dir})

    def _places(self) -> dict[str, str]:
        return {"GIT_WORK_TREE": self.root, "GIT_INDEX_FILE": os.path.join(self.git_dir, "index")}

    def _path(self, name: str) -> str:
        path = os.path.join(self.git_dir, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        return path

    def _write(self, name: str, text: str) -> None:
        with open(self._path(name), "wb") as file:
            file.write(os.fsencode(text))


def _no_push_to(url: str) -> str:
    return f"url.{_NOWHERE}.pushInsteadOf\n{url}"


def _config_entry(setting: str) -> str:
    key, has_value, value = setting.partition("\n")
    section, *subsection, name = key.split(".")
    header = f"{section} {_quoted('.'.join(subsection))}" if subsection else section
    return f"[{header}]\n\t{name} = {_quoted(value if has_value else 'true')}\n"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def submodule(repo: Repo, mirror_root: str, path: str) -> Repo | None:
    """The user's repository for the submodule at `path` of the mirror; None if they never initialised it."""
    env = without_git_variables(repo.env)
    if os.path.exists(repo.path(f"{path}/.git")):
        return Repo(repo.path(path), env)
    # Not checked out now, as on another branch: its git directory goes by the submodule's name.
    modules = os.path.join(mirror_root, ".gitmodules")
    for entry in split_z(repo.run("config", "-z", "--file", modules, "--get-regexp", r"\.path$", check=False)):
        key, _, value = entry.partition("\n")
        name = key.removeprefix("submodule.").removesuffix(".path")
        for git_dir in (os.path.join(parent, "modules", name) for parent in (repo.git_dir, repo.common_dir)):
            if value == path and ".." not in name.split("/") and os.path.isdir(git_dir):
                return Repo(repo.root, env | {"GIT_DIR": git_dir, "GIT_WORK_TREE": repo.root})
    return None
