"""Makes version managers choose, in the scratch checkout, the tools that they choose in the user's."""

import os
from collections.abc import Iterable, Mapping

from jevdo.files import read_text, up_to
from jevdo.git.repo import Repo
from jevdo.git.snapshot import Snapshot
from jevdo.git.state import untracked_of
from jevdo.packages.install_inputs import parse_toml
from jevdo.scratch import mise
from jevdo.scratch.copies import remove
from jevdo.scratch.pool import Slot, parents_to_stand_in_for
from jevdo.tools import version_files


def untracked_version_files(snapshot: Snapshot) -> list[str]:
    """Return the user's version files that git does not track, to be carried into the scratch checkout."""
    return version_files.among_untracked(snapshot.repo.root, untracked_of(snapshot))


def select_tools(repo: Repo, slot: Slot, files: Iterable[str], user_env: Mapping[str, str]) -> dict[str, str]:
    """Give the slot the choices that the user made outside their checkout, and return the variables for them.

    `files` are those in the scratch checkout, tracked or carried.
    """
    counterparts = _link_parents_files(repo, slot)
    for path in mise.configs_among(files):
        counterparts[os.path.join(slot.root, path)] = repo.path(path)
    trust = mise.carry_trust(counterparts, os.path.join(slot.path, "mise-state"), user_env)
    return trust | _rustup_override(repo, slot, user_env)


def _link_parents_files(repo: Repo, slot: Slot) -> dict[str, str]:
    """Link the version files above the user's checkout into the directories above ours. Return the links' targets."""
    stand_ins = list(up_to(slot.path, os.path.dirname(slot.root)))
    for stand_in in stand_ins:
        for name in version_files.in_directory(stand_in):
            remove(os.path.join(stand_in, name))

    links = {}
    for parent, stand_in in zip(parents_to_stand_in_for(repo, slot.path), stand_ins, strict=False):
        for name in version_files.in_directory(parent):
            link = os.path.join(stand_in, name)
            links[link] = os.path.join(parent, name)
            os.makedirs(os.path.dirname(link), exist_ok=True)
            remove(link)
            os.symlink(links[link], link)
    return links


def _rustup_override(repo: Repo, slot: Slot, env: Mapping[str, str]) -> dict[str, str]:
    """Return the variable that stands for `rustup override set`, which rustup remembers by path."""
    rustup_home = env.get("RUSTUP_HOME") or os.path.join(env.get("HOME", ""), ".rustup")
    settings = read_text(os.path.join(rustup_home, "settings.toml"))
    if "RUSTUP_TOOLCHAIN" in env or not settings:
        return {}

    overrides = parse_toml(settings).get("overrides", {})
    for directory in up_to(os.sep, repo.root):
        if directory in overrides:
            return {"RUSTUP_TOOLCHAIN": overrides[directory]}
        holder = slot.root if directory == repo.root else directory
        if any(name.startswith("rust-toolchain") for name in version_files.in_directory(holder)):
            break
    return {}
