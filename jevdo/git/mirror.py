"""A repository of its own that borrows the user's objects. Nothing done in it reaches their refs, config or hooks."""

import os
import re
import shutil
from collections.abc import Iterable
from typing import NamedTuple

from jevdo.files import read_text
from jevdo.git.config_file import GitSetting, alternate, as_options, config_text, read_settings
from jevdo.git.index import NO_HOOKS
from jevdo.git.repo import GitError, Repo, split_z
from jevdo.git.snapshot import Snapshot
from jevdo.git.state import Ref, branch_of, operation_of, refs_of
from jevdo.git.urls import over_https, without_credentials

_ORIGIN = "remote.origin.url"
_NOWHERE = f"{os.devnull}/jev-does-not-push/"
_CONVERSION_KEYS = r"^(filter\.|core\.(autocrlf|eol|symlinks|ignorecase|precomposeunicode)$)"
_OTHER_SHARED_KEYS = r"^(user\.(name|email)|remote\.origin\.url|branch\..*\.(remote|merge))$"
_SHARED_FILES = ("shallow", "info/attributes")
_GIT_CRYPT_KEYS = "git-crypt/keys"
_CONVERSION_FILES = (":(glob)**/.gitattributes", ".gitmodules")
_SUBMODULE_MODE = "160000"
_LINK_MODE = "120000"
_PLAIN_CHECKOUT = (
    GitSetting("core.sparseCheckout", "false"),
    GitSetting("index.sparse", "false"),
    GitSetting("core.splitIndex", "false"),
    GitSetting("core.untrackedCache", "false"),
    GitSetting("core.fsmonitor", "false"),
    GitSetting("core.ignoreStat", "false"),
    GitSetting("core.fileMode", "true"),
    GitSetting("core.trustctime", "true"),
    GitSetting("core.checkStat", "default"),
    # A lazy fetch must not start a gc, which would take the mirror's index for the user's.
    GitSetting("gc.auto", "0"),
    GitSetting("maintenance.auto", "false"),
)
_OPTIONS = as_options([*_PLAIN_CHECKOUT, *NO_HOOKS])


class Listing(NamedTuple):
    files: list[str]
    links: list[str]
    submodules: dict[str, str]
    """The commit at each path."""


def shared_settings(source: Repo) -> list[GitSetting]:
    """Return those of the user's settings that a mirror takes over."""
    return read_settings(source, f"{_CONVERSION_KEYS}|{_OTHER_SHARED_KEYS}")


class Mirror:
    def __init__(self, source: Repo, root: str) -> None:
        self.source = source
        self.root = root
        self.git_dir = os.path.join(root, ".git")
        self.objects_dir = os.path.join(self.git_dir, "objects")
        self._shared = shared_settings(source)
        urls = [value for key, value in self._shared if key == _ORIGIN]
        self._origin = without_credentials(urls[0], source.root) if urls else ""

    @property
    def conversions(self) -> list[GitSetting]:
        """How the user's repository converts files as it checks them out."""
        return [setting for setting in self._shared if re.match(_CONVERSION_KEYS, setting.key)]

    def initialise(self, snapshot: Snapshot) -> None:
        """Write the git directory, in the layout of gitrepository-layout(5), around whatever index is there."""
        os.makedirs(os.path.join(self.git_dir, "refs"))
        self._write("objects/info/alternates", f"{alternate(self.source.objects_dir)}\n")
        self._write("HEAD", f"{snapshot.commit or 'ref: refs/heads/unborn'}\n")
        self._write("config", config_text(self._settings()))
        self._write_refs(refs_of(snapshot))
        self._copy_files()

    def attach(self, snapshot: Snapshot) -> None:
        """Take on the state that `snapshot` is in for the user: its branch, and a merge or the like under way."""
        if branch := branch_of(snapshot):
            head = read_text(self._path("HEAD"))
            if not head.startswith("ref:"):
                self._write(branch, head)
            self._write("HEAD", f"ref: {branch}\n")
        for name, content in operation_of(snapshot).items():
            self._write(name, content)

    def anonymous_config(self) -> str:
        """Return a global config under which no clone pushes to `origin`, or reaches it with the user's SSH keys."""
        if not self._origin:
            return ""
        public = over_https(self._origin)
        use_public = GitSetting(f"url.{public}.insteadOf", self._origin)
        return config_text([use_public, _no_push_to(self._origin), _no_push_to(public)])

    def converts_differently(self, tree: str) -> bool:
        """Return whether files that `tree` leaves unchanged may still belong on disk in another form."""
        try:
            return bool(self._run_as_source("diff-index", "--cached", "--name-only", tree, "--", *_CONVERSION_FILES))
        except GitError:
            return True

    def check_out(self, tree: str) -> Listing:
        self._run_as_source("read-tree", "--reset", "-u", "--no-recurse-submodules", "--no-sparse-checkout", tree)
        entries = os.fsdecode(self._run("ls-files", "-z", "--format=%(objectmode)%(path)"))
        files = [entry[len(_LINK_MODE) :] for entry in entries.split("\0")[:-1]]
        links = re.findall(f"\0{_LINK_MODE}([^\0]+)", f"\0{entries}")
        return Listing(files, links, self._submodules() if ".gitmodules" in files else {})

    def commit(self, tree: str, parent: str | None) -> None:
        """Make `tree` the mirror's HEAD, so that its status is clean."""
        author = as_options([GitSetting("user.name", "jev"), GitSetting("user.email", "jev@localhost")])
        parents = ("-p", parent) if parent else ()
        commit = self._run(*author, "commit-tree", "--no-gpg-sign", "-m", "Uncommitted changes", *parents, tree)
        self._write("HEAD", commit)

    def untracked(self) -> list[str]:
        """Return everything that is not tracked, ignored or not. A directory with no tracked file is one entry."""
        entries = split_z(self._run("ls-files", "-z", "--others", "--directory"))
        return [entry.removesuffix("/") for entry in entries]

    def modified(self) -> list[str]:
        """Return the tracked files that are no longer as they were checked out."""
        return split_z(self._run("diff", "--name-only", "-z", "--ignore-submodules=all"))

    def refresh_index(self) -> None:
        """Note the new times of files whose content is the same."""
        self._run("update-index", "-q", "--refresh")

    def ignore(self, paths: Iterable[str]) -> None:
        escaped = [re.sub(r"[\\*?\[]", r"\\\g<0>", path) for path in paths]
        self._write("info/exclude", "".join(f"/{pattern}\n" for pattern in escaped))

    def _settings(self) -> list[GitSetting]:
        if self.source.object_format == "sha1":
            settings = [GitSetting("core.repositoryformatversion", "0")]
        else:
            settings = [
                GitSetting("core.repositoryformatversion", "1"),
                GitSetting("extensions.objectformat", self.source.object_format),
            ]
        identity = [setting for setting in self._shared if setting.key.startswith("user.")]
        return [*settings, *_PLAIN_CHECKOUT, *self.conversions, *identity, *self._origin_settings()]

    def _origin_settings(self) -> list[GitSetting]:
        """Return the settings for an `origin` that can be read and not pushed to, and for its branches."""
        if not self._origin:
            return []
        settings = [
            GitSetting(_ORIGIN, self._origin),
            GitSetting("remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*"),
            GitSetting("remote.origin.pushurl", _NOWHERE),
            _no_push_to(self._origin),
        ]
        for key, value in self._shared:
            if key.startswith("branch.") and (key.endswith(".merge") or value == "origin"):
                settings.append(GitSetting(key, value))
        return settings

    def _write_refs(self, refs: Iterable[Ref]) -> None:
        packed = []
        for ref in refs:
            if ref.target:
                self._write(ref.name, f"ref: {ref.target}\n")
            else:
                packed.append(f"{ref.object_id} {ref.name}\n")
        self._write("packed-refs", "".join(packed))

    def _copy_files(self) -> None:
        for name in _SHARED_FILES:
            original = os.path.join(self.source.common_dir, name)
            if os.path.isfile(original):
                shutil.copy(original, self._path(name))
        # A linked worktree may have been unlocked by itself.
        for git_dir in dict.fromkeys((self.source.common_dir, self.source.git_dir)):
            keys = os.path.join(git_dir, _GIT_CRYPT_KEYS)
            if os.path.isdir(keys):
                shutil.copytree(keys, self._path(_GIT_CRYPT_KEYS), dirs_exist_ok=True)

    def _submodules(self) -> dict[str, str]:
        commits = {}
        for entry in split_z(self._run("ls-files", "-z", "--stage")):
            details, _, path = entry.partition("\t")
            mode, object_id, _ = details.split()
            if mode == _SUBMODULE_MODE:
                commits[path] = object_id
        return commits

    def _run(self, *args: str) -> bytes:
        return self._run_with({"GIT_DIR": self.git_dir}, *args)

    def _run_as_source(self, *args: str) -> bytes:
        """Run on the mirror's files in the user's repository, which has the filters, LFS objects and remotes."""
        env = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": alternate(self.objects_dir), "GIT_LFS_SKIP_SMUDGE": "0"}
        return self._run_with(env, *args)

    def _run_with(self, env: dict[str, str], *args: str) -> bytes:
        places = {"GIT_WORK_TREE": self.root, "GIT_INDEX_FILE": os.path.join(self.git_dir, "index")}
        return self.source.run("-C", self.root, *_OPTIONS, *args, env=env | places)

    def _path(self, name: str) -> str:
        path = os.path.join(self.git_dir, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        return path

    def _write(self, name: str, content: str | bytes) -> None:
        with open(self._path(name), "wb") as file:
            file.write(os.fsencode(content))


def _no_push_to(url: str) -> GitSetting:
    return GitSetting(f"url.{_NOWHERE}.pushInsteadOf", url)
