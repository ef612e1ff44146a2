"""The diffs that a reviewer sees."""

import sys

SHOWS_A_DIFF = r"""
from jevdo.git.patch import make_patch
print(make_patch("a.sh", b"echo \0 kept\nold\n" * 9, b"echo \0 kept\nnew\n" * 9).text, end="")
"""


def test_a_diff_never_shows_freed_memory(repo):
    """A NUL makes jev hand pygit2 copies, and Python's debug allocator overwrites whatever is freed."""
    ran = repo.run(sys.executable, "-c", SHOWS_A_DIFF, env={"PYTHONMALLOC": "debug"})
    assert ran.out.splitlines()[3:] == [" echo \\0 kept", "-old", "+new"] * 9, ran.text
