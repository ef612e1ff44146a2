"""The key of a proof: what is run, on which content, and under which state of the machine."""

import functools
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from jevdo.enums import FileScope
from jevdo.files import digest_of
from jevdo.git.entries import differing_paths
from jevdo.git.snapshot import Snapshot
from jevdo.git.state import branch_of
from jevdo.git.worktree import WorkTree
from jevdo.library.action import Action
from jevdo.library.implementation import Implementation
from jevdo.monorepo.model import PackageChoice
from jevdo.receipts.carried import carried_state
from jevdo.receipts.git_state import git_state
from jevdo.receipts.inputs import Inputs
from jevdo.receipts.package_inputs import PackageInputs
from jevdo.store.database import Store
from jevdo.tools.hook_managers import TAKES_STAGED_FILES

CONTENT = "the content"
_VERSION = 2
"""Part of every key, so that a pass which was stored under other rules is never found."""


class ActionCall(NamedTuple):
    """An Action with what stands behind it and the values that it is given."""

    action: Action
    implementation: Implementation
    params: Mapping[str, str]
    args: Sequence[str]
    scope: FileScope = FileScope.ALL

    @property
    def takes_staged_files(self) -> bool:
        """Whether its command finds its files in git's index, as `prek run` and `lint-staged` do."""
        return TAKES_STAGED_FILES in self.implementation.traits

    @property
    def sees_some_files_only(self) -> bool:
        return self.scope is not FileScope.ALL and (bool(self.action.paths) or self.takes_staged_files)


def call_identity(calls: Sequence[ActionCall]) -> dict[str, str]:
    """Return digests of what a step and its needs run, under the names that `--explain` shows."""
    actions = [[call.implementation.part_for(call.action).exact_digest, call.action.project] for call in calls]
    return {
        "the Action": digest_of(actions)[:16],
        "the parameters": digest_of([call.params for call in calls])[:16],
        "the arguments": digest_of([call.args for call in calls])[:16],
    }


class KeySource:
    """One content and the user's variables. What the keys of a plan have in common is worked out once."""

    def __init__(self, snapshot: Snapshot, env: Mapping[str, str], store: Store) -> None:
        self.snapshot = snapshot
        self.env = env
        self.inputs = Inputs(snapshot, store)
        self._store = store
        self._workspaces: dict[tuple[str, str], PackageInputs] = {}
        self._machine_states: dict[str, dict[str, str]] = {}

    def package_inputs(self, choice: PackageChoice) -> PackageInputs:
        workspace = (choice.ecosystem, choice.root)
        return self._workspaces.setdefault(workspace, PackageInputs(self.snapshot, self._store, *workspace))

    def machine_state(self, calls: Sequence[ActionCall], *, narrowed: bool) -> dict[str, str]:
        """Return digests of the variables, tools, packages and carried files that the calls would meet."""
        # `jev do` files its runs under keys too, but never comes here.
        from jevdo.packages.usage import PackageUser
        from jevdo.receipts.packages import package_state
        from jevdo.receipts.toolchain import tool_state
        from jevdo.receipts.variables import variable_state

        tools: set[str] = set()
        declared: set[str] = set()
        carry: set[str] = set()
        for call in calls:
            tools.update(call.implementation.tools)
            declared.update(call.action.env_inputs)
            carry.update(call.action.carry)

        action = calls[0].action
        env = {**self.env, **action.env}
        question = digest_of([sorted(tools), sorted(declared), sorted(carry), action.cwd, action.env])
        if question not in self._machine_states:
            root = self.snapshot.repo.root
            cwd = self.snapshot.repo.path(action.cwd)
            self._machine_states[question] = {
                **variable_state(self.env, declared, root),
                **tool_state([tool for tool in tools if not _is_in_checkout(tool)], env, root, cwd),
                **self._version_state,
                **carried_state(root, sorted(carry)),
            }
        steps = [PackageUser(call.action, call.implementation) for call in calls]
        return self._machine_states[question] | package_state(self.snapshot, steps, env, self._store, narrowed=narrowed)

    @functools.cached_property
    def _version_state(self) -> dict[str, str]:
        from jevdo.receipts.tool_versions import version_state

        return version_state(self.snapshot, self.env)


class ProofKey:
    """`calls` is a check, followed by all that it needs."""

    def __init__(self, calls: Sequence[ActionCall], source: KeySource) -> None:
        self.action = calls[0].action
        self.snapshot = source.snapshot
        self._calls = calls
        self._source = source
        self._machine_state: dict[str, str] | None = None

    @functools.cached_property
    def identity(self) -> dict[str, str]:
        """What is run, on which content."""
        identity = call_identity(self._calls)
        check, *needs = self._calls
        setups = [need for need in needs if not (need.action.is_check or need.action.is_fix)]
        if any(call.sees_some_files_only for call in (check, *setups)):
            # The two trees decide which files are given. A pass on two clean files says nothing of the rest.
            identity["the list of files"] = digest_of([self.snapshot.base_tree, self.snapshot.tree])[:16]
        if not self._is_narrowed:
            return identity | {CONTENT: self.snapshot.tree}

        digests = [self._source.inputs.digest(pathspecs, cwd).id for pathspecs, cwd in self._narrowed]
        digests += [inputs.digest(directory) for inputs, directory in self._packages]
        identity[CONTENT] = digest_of(digests)[:32]
        return identity

    @property
    def digest(self) -> str:
        """What the runs of this check on this content are filed under."""
        return digest_of([_VERSION, self.identity])

    @property
    def not_reusable(self) -> str:
        """Why no pass counts for this key; empty if one may."""
        if not self.action.reuse:
            return "it has `reuse: false`"
        if isinstance(self.snapshot, WorkTree) and self.snapshot.status.dirty_submodules:
            return f"the submodule {self.snapshot.status.dirty_submodules[0]} has uncommitted changes"
        for call in self._calls:
            if not call.action.inputs:
                continue
            if unmatched := self._source.inputs.digest(call.action.inputs, call.action.cwd).unmatched:
                return f"the input {unmatched[0]} matches no file"
        return ""

    def machine_state(self) -> dict[str, str]:
        """Return the state as it was when first asked for, which is before the check runs."""
        if self._machine_state is None:
            self._machine_state = self._source.machine_state(self._calls, narrowed=self._is_narrowed)
        return self._machine_state

    def git_state(self, observed_traits: Collection[str]) -> dict[str, str]:
        """Return digests of what the check asks git, going by its commands and by what it was seen to do."""
        traits = set(observed_traits)
        for call in self._calls:
            traits.update(call.implementation.traits)
        state = git_state(self.snapshot, traits)
        # A hook manager's guards judge the branch, and one that is built in reads it unseen.
        if self.snapshot.staged and self._calls[0].takes_staged_files:
            state["the current branch"] = digest_of(branch_of(self.snapshot))[:16]
        return state

    def changed_files(self, earlier_tree: str) -> list[str]:
        """Return the files that count for this key and that differ from an earlier tree."""
        changed = differing_paths(self.snapshot, earlier_tree)
        if not self._is_narrowed:
            return changed
        counted: set[str] = set()
        for pathspecs, cwd in self._narrowed:
            counted.update(entry.path for entry in self._source.inputs.files(pathspecs, cwd))
        for inputs, directory in self._packages:
            counted.update(entry.path for entry in inputs.files(directory))
        return [path for path in changed if path in counted]

    def looks_at(self, untracked: str) -> bool:
        """Return whether an untracked path lies among the files that count for this key, or in a directory above."""
        if not self._is_narrowed:
            return True
        if any(inputs.reaches(directory, untracked) for inputs, directory in self._packages):
            return True
        return bool(self._narrowed) and self._source.inputs.tracked_parent(untracked) in self._input_directories

    @functools.cached_property
    def _input_directories(self) -> set[str]:
        directories: set[str] = set()
        for pathspecs, cwd in self._narrowed:
            directories |= self._source.inputs.directories(pathspecs, cwd)
        return directories

    @functools.cached_property
    def _readers(self) -> list[ActionCall]:
        """The parts that read files."""
        check, *needs = self._calls
        return [check, *(need for need in needs if not need.action.is_aggregate)]

    @property
    def _is_narrowed(self) -> bool:
        """None of them reads the whole tree."""
        if any(call.takes_staged_files or (call.action.paths and not call.action.inputs) for call in self._readers):
            return False
        return all(call.action.inputs or call.action.package for call in self._readers)

    @functools.cached_property
    def _packages(self) -> list[tuple[PackageInputs, str]]:
        """The workspace and directory of each package that a part runs in, or runs a script of."""
        found = []
        for call in self._readers:
            if call.action.workspace and call.action.package:
                inputs = self._source.package_inputs(call.action.workspace)
                others = inputs.owners(call.implementation.part_for(call.action).files)
                found += [(inputs, directory) for directory in sorted({call.action.package.directory, *others})]
        return found

    @functools.cached_property
    def _narrowed(self) -> list[tuple[Sequence[str], str]]:
        """The pathspecs and directory of each part that has `inputs`."""
        readers = [call for call in self._readers if call.action.inputs]
        narrowed: list[tuple[Sequence[str], str]] = [(call.action.inputs, call.action.cwd) for call in readers]
        # A fingerprint leaves out a script's mode and line ends, which decide whether it runs at all.
        for call in readers:
            if call.action.paths:
                narrowed.append(((*call.action.paths, *call.action.writes), call.action.cwd))
            if scripts := call.implementation.files:
                narrowed.append(([f":(literal){path}" for path in scripts], call.action.cwd))
        return narrowed


def _is_in_checkout(tool: str) -> bool:
    """Return whether a program is named by a relative path. It is then content, a carried file or a package."""
    return "/" in tool and not tool.startswith(("/", "~", "$"))
