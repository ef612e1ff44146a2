"""The scratch checkout: any Snapshot laid out in a repository of its own, with the packages that it needs."""

import contextlib
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from jevdo.caller import Caller, Interface
from jevdo.environment import has_activated_venv, own_venv, step_env, with_own_venv
from jevdo.errors import Unverifiable, first_few
from jevdo.files import is_within, read_text
from jevdo.git.repo import GitError, Repo
from jevdo.git.snapshot import Snapshot
from jevdo.packages import siblings
from jevdo.process.locks import locked
from jevdo.scratch import layout, package_sets, pool, sweep, tool_versions
from jevdo.scratch.carrying import carried_in
from jevdo.scratch.copies import remove
from jevdo.scratch.dependencies import Dependencies, Packages, Situation
from jevdo.scratch.install_steps import install_steps
from jevdo.scratch.options import CheckoutOptions
from jevdo.scratch.paths import PathMap
from jevdo.scratch.task_caches import TaskCache, task_caches
from jevdo.scratch.tox_environments import ToxEnvironments
from jevdo.store.background import BackgroundState

# The user's own places, even where they lie inside the checkout.
_NEVER_TRANSLATED = ("HOME", "TMPDIR", "XDG_", "SSH_", "GIT_", "JEV_")
_CARGO_DIRECTORIES = ("CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR")
_CARGO_DIRECTORY_SETTING = re.compile(r"(?m)^[^#\n]*\b(target|build)-dir\b")
# The file system's clock may lag behind the system's.
_CLOCK_LAG_SECONDS = 0.05
_HANDOVER_SECONDS = 30
"""A cancelled run may first have to finish removing old packages. Another checkout would take longer still."""


class Scratch(NamedTuple):
    repo: Repo
    env: dict[str, str]
    """The user's variables, with every path into their checkouts and environments translated."""
    dependencies: Dependencies
    home: str
    """A private directory around the checkout, kept and removed with it."""
    awaits_venv: bool
    """The user has no virtualenv and has activated none, so one that a set-up makes here is the project's."""
    task_caches: Sequence[TaskCache]
    tox_environments: ToxEnvironments
    provided: Sequence[str]
    """The untracked paths that jev has put there."""

    def current_env(self) -> dict[str, str]:
        return with_own_venv(self.env, self.repo.root) if self.awaits_venv else self.env


@contextlib.contextmanager
def scratch_checkout(snapshot: Snapshot, caller: Caller, options: CheckoutOptions) -> Iterator[Scratch]:
    """Locked until the block ends. A checkout whose last user was killed, or failed to prepare it, is made afresh."""
    with contextlib.ExitStack() as lock, contextlib.ExitStack() as carried_files:
        try:
            if snapshot.staged and caller.interface == Interface.HOOK:
                _end_background_run(snapshot.repo, caller)
            depth = siblings.levels_above(snapshot) if options.steps else 0
            slot = lock.enter_context(pool.claim(snapshot.repo, options.purpose, caller, least_depth=depth))
            was_used = os.path.isdir(slot.root)
            try:
                scratch = _prepare(snapshot, slot, caller, options, carried_files)
            except (OSError, GitError):
                if not was_used or caller.interrupt.count:
                    raise
                # An earlier run may have left files that cannot be removed.
                slot.start_afresh()
                scratch = _prepare(snapshot, slot, caller, options, carried_files)
        except OSError as error:
            raise Unverifiable(f"cannot prepare the scratch checkout: {error}", "`jev clean` removes it") from None
        yield scratch
        carried_files.close()
        with contextlib.suppress(OSError):
            for cache in scratch.task_caches:
                cache.record(scratch.dependencies.strays())
            scratch.tox_environments.put_away()
            scratch.dependencies.put_away(caller.interrupt)
            pool.release(slot)


def _end_background_run(repo: Repo, caller: Caller) -> None:
    """Free the checkout of the background run, which the new commit would cancel anyway.

    Otherwise the commit would wait for a second checkout's packages, and share the processors with that run.
    """
    state = BackgroundState(repo.git_dir)
    if os.path.isdir(state.directory):
        state.want_nothing()
        with locked(state.lock, timeout=_HANDOVER_SECONDS, interrupt=caller.interrupt):
            pass  # The run gives up this lock after its checkout.


def _prepare(
    snapshot: Snapshot, slot: pool.Slot, caller: Caller, options: CheckoutOptions, cleanup: contextlib.ExitStack
) -> Scratch:
    repo = snapshot.repo
    clock_has_moved = int(time.time() - _CLOCK_LAG_SECONDS) > int(slot.state["released"])
    if not os.path.isdir(slot.root):
        caller.events.note(f"making a scratch checkout in {slot.path}")
    laid_out = layout.lay_out(snapshot, slot.root, staged=options.staged)
    # A step with `paths` works on the files that it is given, and no link is among those.
    if options.steps is None or not all(step.action.paths for step in options.steps):
        layout.refuse_links_to_the_user(laid_out.links, slot.root, repo.root)
    mirror = laid_out.mirrors[0]
    if options.on_branch:
        mirror.attach(snapshot)
    sweep.sweep(laid_out.mirrors, laid_out.files, options.keep, clock_has_moved=clock_has_moved)

    # A file that is merely untracked is one that the commit lacks.
    carried = repo.ignored_among(options.carry) if options.carry else []
    carried += tool_versions.untracked_version_files(snapshot)
    situation = Situation(
        snapshot=snapshot,
        slot=slot,
        mirror=mirror,
        files=laid_out.files,
        steps=options.steps or (),
        installs=install_steps(snapshot, options.steps or ()),
        carried=carried,
        user_env=step_env(caller.env, repo.root),
        worktrees=PathMap(dict.fromkeys(repo.worktree_roots(), slot.root)),
        caller=caller,
    )
    sets = _package_sets(situation, options)
    tox_environments = ToxEnvironments(situation)
    expected = [*options.keep, *carried, *tox_environments.paths]
    moves = dict(situation.worktrees.places)
    for packages in sets:
        moves |= packages.moves
        expected += [os.path.relpath(place, slot.root) for place in packages.places if is_within(place, slot.root)]
    mirror.ignore(expected)
    paths = PathMap({**moves, slot.path: slot.path})
    cleanup.enter_context(carried_in(repo, carried, slot.root, paths))

    env = _scratch_env(situation, paths)
    for packages in sets:
        env = packages.variables(env)
    dependencies = Dependencies(slot, sets, env, strays=lambda: sweep.strays(laid_out.mirrors, expected))
    _install(dependencies, paths, slot)
    if dependencies.has_made_any and (modified := mirror.modified()):
        raise Unverifiable(f"installing the dependencies changed tracked files: {first_few(modified)}")

    tox_environments.bring_back()
    caches = task_caches(situation, options.store) if options.store else []
    for cache in caches:
        cache.prepare(fresh=options.fresh)

    awaits_venv = not has_activated_venv(caller.env) and not own_venv(repo.root)
    return Scratch(Repo(slot.root, env), env, dependencies, slot.path, awaits_venv, caches, tox_environments, expected)


def _install(dependencies: Dependencies, paths: PathMap, slot: pool.Slot) -> None:
    """Provide the packages. If that fails or is cancelled, the packages that other plans keep in the slot stay."""
    try:
        dependencies.prepare(paths)
    except Unverifiable:
        slot.end_processes()
        dependencies.discard_all()
        remove(slot.root)
        pool.release(slot)
        raise


def _package_sets(situation: Situation, options: CheckoutOptions) -> list[Packages]:
    if not options.borrow:
        return []
    if options.steps is None:
        return package_sets.copies_of_the_users(situation)
    return package_sets.packages_for_steps(situation)


def _scratch_env(situation: Situation, paths: PathMap) -> dict[str, str]:
    env = _translate(situation.user_env, paths, situation.user_root)
    env |= {"PWD": situation.root, pool.MARK: situation.slot.path}
    env |= _own_cargo_directories(env, situation.root)
    files = [*situation.files, *situation.carried]
    return env | tool_versions.select_tools(situation.snapshot.repo, situation.slot, files, situation.user_env)


def _translate(env: Mapping[str, str], paths: PathMap, user_root: str) -> dict[str, str]:
    # Where the checkout is the home directory, most paths in it are not the project's.
    is_home = is_within(os.path.realpath(env.get("HOME") or os.sep), user_root)

    def translate(part: str) -> str:
        translated = paths.text(part)
        return part if is_home and not os.path.exists(translated) else translated

    translated_env = dict(env)
    for name, value in env.items():
        if not name.startswith(_NEVER_TRANSLATED):
            translated_env[name] = ":".join(map(translate, value.split(":")))
    return translated_env


def _own_cargo_directories(env: Mapping[str, str], root: str) -> dict[str, str]:
    """In a directory that two checkouts share, cargo takes the other's newer build for this one's."""
    cargo_home = env.get("CARGO_HOME") or os.path.join(env.get("HOME", ""), ".cargo")
    is_configured = _CARGO_DIRECTORY_SETTING.search(read_text(os.path.join(cargo_home, "config.toml")))
    if is_configured or any(os.path.isabs(env.get(name, "")) for name in _CARGO_DIRECTORIES):
        return dict.fromkeys(_CARGO_DIRECTORIES, os.path.join(root, "target"))
    return {}
