"""A working tree's digest is the tree that committing it gives, in every kind of repository."""

import os
import shutil
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import Checkout, need_git, need_program

from jevdo.git.tree import Tree

NAMES = ["a", "a/b", "d/x.py", "d/e/y.py", "sp ace", "$(x) [1]*", "new\nline", "é", os.fsdecode(b"\xff"), "o.log"]
KINDS = ["write", "write", "crlf", "delete", "chmod", "link", "add", "intend", "commit", "assume", "skip"]


def assert_digest_is_the_commits(repo):
    tree = repo.snapshot()
    before = (repo.path / ".git/index").read_bytes() if (repo.path / ".git/index").exists() else None
    objects = repo.git("count-objects")
    found = tree.tree, tree.digest(["d", "!d/e"]), tree.digest(["**/*.py"]), tree.list()
    assert before is None or (repo.path / ".git/index").read_bytes() == before
    assert repo.git("count-objects") == objects

    for flag in ("--no-assume-unchanged", "--no-skip-worktree") if tree.status.flags.hidden else ():
        repo.git("update-index", flag, "--", *tree.status.flags.hidden)
    commit = Tree.of_commit(tree.repo, repo.commit())
    assert found[:3] == (commit.tree, commit.digest(["d", "!d/e"]), commit.digest(["**/*.py"]))
    return found[3], commit


def apply(repo, kind, name, number):
    path = repo.path / name
    if kind in ("write", "crlf", "link", "delete"):
        for place in (path.parent, path):
            if place.is_symlink() or place.is_file():
                place.unlink()
        shutil.rmtree(path, ignore_errors=True)
    if kind in ("write", "crlf"):
        repo.write(name, f"{number}\r\n".encode() if kind == "crlf" else f"{number}\n")
    elif kind == "link":
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(f"nowhere{number}")
    elif kind == "chmod" and path.is_file():
        path.chmod(0o755)
    elif kind == "commit":
        repo.commit()
    elif kind in ("add", "intend"):
        repo.run("git", "--literal-pathspecs", "add", *["-N"] * (kind == "intend"), "--", name)
    elif kind in ("assume", "skip"):
        repo.run("git", "update-index", "--assume-unchanged" if kind == "assume" else "--skip-worktree", "--", name)


@settings(max_examples=40)
@given(
    steps=st.lists(
        st.tuples(st.sampled_from(KINDS), st.sampled_from(NAMES), st.integers(0, 2)), min_size=3, max_size=14
    ),
    object_format=st.sampled_from(["sha1", "sha256"]),
    autocrlf=st.sampled_from(["false", "true"]),
)
def test_the_digest_equals_gits_tree_id(env, tmp_path, steps, object_format, autocrlf):
    repo = Checkout.create(tempfile.mkdtemp(dir=tmp_path), env, f"--object-format={object_format}")
    repo.git("config", "core.autocrlf", autocrlf)
    repo.write(".gitignore", "*.log\n")
    for step in steps:
        apply(repo, *step)
    assert_digest_is_the_commits(repo)


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook_counts(repo, flag):
    repo.write("a", "1")
    repo.commit()
    committed = repo.snapshot().tree
    repo.git("update-index", flag, "a")
    repo.write("a", "2")
    assert repo.snapshot().tree != committed


def test_all_snapshots_read_alike(repo, tmp_path):
    repo.write("d/x.py", b"\xef\xbb\xbfa\r\n")
    (repo.path / "inside").symlink_to("d/x.py")
    (tmp_path / "secret").write_text("outside")
    (repo.path / "outside").symlink_to("../secret")
    listed, commit = assert_digest_is_the_commits(repo)
    for snapshot in (repo.snapshot(), commit, Tree.of_index(commit.repo)):
        assert snapshot.list() == listed == ["d/x.py", "inside", "outside"]
        assert snapshot.list("d/**/*.py") == ["d/x.py"]
        assert (snapshot.text("inside"), snapshot.read("d/x.py", 1)) == ("a\n", b"\xef")
        assert [snapshot.read(path) for path in ("outside", "../secret", "d", "absent")] == [None] * 4
        assert (snapshot.children(""), snapshot.children("absent")) == (["d", "inside", "outside"], [])
        assert snapshot.digest(["d", "absent"]).unmatched == ("absent",)


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
def test_the_main_job_works_in_newer_formats(env, tmp_path, option):
    if "reftable" in option:
        need_git(2, 45)
    repo = Checkout.create(tmp_path / "repo", env, option)
    repo.write("t.sh", "echo one\n", executable=True)
    repo.action("test", effect="check", run="./t.sh")
    head = repo.commit()
    assert repo.jev("do", "test", "--json").json["receipts"][0]["commit"] == head
    repo.write("t.sh", "echo two\n")
    assert "-echo one\n+echo two" in repo.jev("review", "--yes").out


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_clean_sparse_checkout_has_no_changes(repo, index):
    repo.write("in/a", "1")
    repo.write("out/b", "2")
    repo.commit()
    repo.git("sparse-checkout", "set", index, "in")
    assert repo.snapshot().clean and repo.snapshot().status.flags.sparse
    repo.write("in/a", "3")
    assert_digest_is_the_commits(repo)


def test_a_touched_lfs_file_is_clean(repo):
    need_program("git-lfs")
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "*.bin")
    repo.write("a.bin", "large")
    repo.commit()
    os.utime(repo.path / "a.bin", (1, 1))
    assert repo.snapshot().clean
    repo.write("b.bin", "new")
    assert_digest_is_the_commits(repo)
