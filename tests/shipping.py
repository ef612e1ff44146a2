"""Copies of this project, as its users get it."""

import os
import shutil
import subprocess

import pytest
from support import PROJECT, Checkout


def copy_tracked(destination, directory="."):
    """The files of a directory of this project that git tracks or would add, as they are in the work tree."""
    source = PROJECT / directory
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = subprocess.run(listing, cwd=source, capture_output=True, text=True).stdout
    if not listed:
        pytest.skip("the project is not a git checkout")
    for name in listed.split("\0")[:-1]:
        if os.path.lexists(source / name):
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / name, destination / name, follow_symlinks=False)
    return destination


def committed_copy(destination, env, directory="."):
    checkout = Checkout.create(copy_tracked(destination, directory), env)
    checkout.commit("Start")
    return checkout
