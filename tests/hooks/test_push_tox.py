"""tox's virtualenvs outlast a push, without what a run left in them."""

from pathlib import Path

from pushing import assert_allowed, assert_refused, commit_state, guarded
from support import need_program

TOX_INI = "[testenv]\nskip_install = true\npassenv = MADE\ncommands = python check.py\n"
CHECK = """
import os, pathlib, sys, sysconfig

with open(os.environ["MADE"], "a") as made:
    print(os.stat(f"{sys.prefix}/pyvenv.cfg").st_mtime_ns, file=made)
pathlib.Path(sysconfig.get_path("purelib"), "left_behind.py").touch(exist_ok=False)
assert pathlib.Path("state").read_text().startswith("good"), "the state is bad"
"""


def test_a_virtualenv_is_kept_until_the_settings_change(repo, tmp_path):
    need_program("tox")
    repo.env |= {"MADE": str(tmp_path / "made"), "VIRTUALENV_NO_SEED": "1"}
    repo.write("tox.ini", TOX_INI)
    repo.write("check.py", CHECK)
    guarded(repo, run="tox -e py")
    assert "your own packages" not in assert_allowed(repo)

    commit_state(repo, "bad")
    assert "AssertionError: the state is bad" in assert_refused(repo)

    repo.write("requirements.txt", "# What the project declares has changed.\nsix\n")
    repo.write("state", "good\n")
    repo.commit()
    assert_allowed(repo)
    first, second, third = Path(repo.env["MADE"]).read_text().split()
    assert first == second != third
