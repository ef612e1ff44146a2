"""What users of other task runners expect: env files, paths as typed, a watch, and being told what is missing."""

import signal
import time

import pytest
from support import Checkout, wait_for

SHOW_ARGS = 'printf "%s\\n" "$@"'


def test_env_file_sets_what_is_not_set_and_its_secrets_are_masked(repo):
    repo.write(".env", '\ufeffA=file\r\nB=file\r\nexport C="${A}-${B} two"\r\nAPI_TOKEN=FAKEaaaaaa1\r\n'.encode())
    repo.action("show", run='echo "$A $B $C $D $API_TOKEN"', env_file=[".env", ".env.absent"], env={"D": "own"})
    assert repo.jev("do", "show", env={"B": "shell"}).out == "file shell file-shell two own FAKEaaaaaa1\n"
    assert "own ***" in repo.jev("log", "show", "--output").out

    repo.write(".env", "A=1\nnot an assignment\n")
    ran = repo.jev("do", "show")
    assert ran.code == 5 and ".env:2: this is not NAME=VALUE" in ran.err


def test_an_ignored_env_file_is_carried_and_is_part_of_a_proof(repo):
    repo.write(".gitignore", ".env\n")
    repo.write(".env", "MODE=good\n")
    repo.action("test", effect="check", hooks=["pre-push"], run='test "$MODE" = good', env_file=".env")
    repo.commit()
    assert repo.jev("verify").code == 0
    repo.write(".env", "MODE=bad\n")
    assert repo.jev("verify").code == 1


@pytest.mark.parametrize(
    ("cwd", "typed_in", "args", "expected"),
    [
        (
            ".",
            "tests",
            ["test_a.py::test_x", "-k", "unit", "unit", "."],
            "tests/test_a.py::test_x -k unit tests/unit ./tests",
        ),
        (".", "tests", ["--config=../setup.cfg", "absent.py"], "--config=./setup.cfg absent.py"),
        ("tests", ".", ["tests/test_a.py", "test_a.py"], "test_a.py test_a.py"),
    ],
)
def test_paths_are_taken_from_where_they_were_typed(repo, cwd, typed_in, args, expected):
    for file in ("tests/test_a.py", "tests/unit/a", "setup.cfg"):
        repo.write(file, "")
    repo.action("show", run=SHOW_ARGS, cwd=cwd)
    assert repo.jev("do", "show", "--", *args, cwd=typed_in).out.split() == expected.split()


def test_a_file_parameter_is_taken_from_where_it_was_typed(repo):
    repo.write("tests/test_a.py", "")
    repo.action("show", run='echo "$file"', params={"file": {"files": "tests/*.py"}})
    assert repo.jev("do", "show", "-p", "file=test_a.py", cwd="tests").out == "tests/test_a.py\n"


def test_plans_confirmations_and_hints_show_every_argument(repo):
    repo.action("release", effect="irreversible", run=SHOW_ARGS)
    args = ["--", "1.2.0", "two words"]
    assert "release -- 1.2.0 'two words'" in repo.jev("do", "release", "-n", *args).out
    assert repo.jev("do", "release", "-n", "--json", *args).json["plan"][0]["args"] == args[1:]
    assert "run `jev do release --yes -- 1.2.0 'two words'`" in repo.jev("do", "release", *args).err
    terminal = repo.terminal("do", "release", *args)
    terminal.expect_exact("release -- 1.2.0 'two words': Run release")
    terminal.close()


def test_watch_runs_again_for_a_change_to_its_inputs_only(repo, tmp_path):
    runs = tmp_path / "runs"
    repo.write(".gitignore", "*.log\n")
    repo.write("src/a", "one\n")
    repo.action("test", effect="check", inputs=["src"], run=f"cat src/a >> {runs}; date +%N > src/out.log")
    watching = repo.start("do", "test", "--watch", text=True)
    try:
        assert any("watching for changes" in line for line in watching.stderr)
        repo.write("docs/page", "")
        time.sleep(1)  # Or both changes would be noticed together.
        repo.write("src/b.tmp.log", "two\n").rename(repo.path / "src/a")
        assert any("watching for changes" in line for line in watching.stderr)
        assert runs.read_text() == "one\ntwo\n"

        repo.draft("test", effect="check", inputs=["src"], run=f"echo unreviewed >> {runs}")
        assert any("is stale" in line for line in watching.stderr)
        assert runs.read_text() == "one\ntwo\n"
    finally:
        watching.send_signal(signal.SIGINT)
    assert "Traceback" not in watching.communicate()[1]


def first_watched_run(repo, *args, cwd=""):
    """Return what the first run printed."""
    watching = repo.start("do", "--watch", *args, cwd=cwd, text=True)
    try:
        assert any("watching for changes" in line for line in watching.stderr)
    finally:
        watching.send_signal(signal.SIGINT)
    return watching.communicate()[0]


def test_watch_gives_arguments_to_every_project(repo):
    for name in "ab":
        repo.write(f"{name}/file", "")
    repo.action("test", effect="check", run="echo got", projects={"a": {"cwd": "a"}, "b": {"cwd": "b"}})
    assert first_watched_run(repo, "test", "--", "-k", "x").count("got -k x") == 2


def test_watch_takes_a_file_parameter_from_where_it_was_typed(repo):
    repo.write("a/x.txt", "")
    repo.write("a/a/x.txt", "")
    repo.action("show", run='echo "$file"', params={"file": {"files": "*.txt"}})
    assert first_watched_run(repo, "show", "-p", "file=x.txt", cwd="a") == "a/x.txt\n"


def test_nothing_irreversible_is_watched(repo):
    repo.action("release", effect="irreversible", run="true")
    ran = repo.jev("do", "release", "--watch", "--yes")
    assert ran.code == 2 and "irreversible" in ran.err


def test_doctor_names_each_action_whose_tool_is_missing(repo):
    repo.write("Makefile", "lint:\n\tno-such-linter .\n")
    repo.write("node_modules/.bin/local-tool", "#!/bin/sh\n", executable=True)
    repo.write("package.json", '{"scripts": {"style": "local-tool"}}')
    repo.action("lint", run="make lint")
    repo.action("style", run="npm run style")
    repo.action("optional", run="if command -v no-such-tool; then no-such-tool; fi")
    repo.action("types", run="uv run no-such-checker")
    repo.action("status", run="true; status=$?; ulimit -c 0; exit $status")
    problems = [one["text"] for one in repo.jev("doctor", "--json").json["findings"] if one["topic"] == "tools"]
    assert [text for text in problems if "npm" not in text] == ["`lint` needs no-such-linter, which is not on PATH"]


def test_a_teammate_is_told_once_that_the_hooks_are_not_installed(repo, tmp_path):
    repo.action("test", effect="check", hooks=["pre-push"], run="true")
    repo.commit()
    for name in ("clone", "installed"):
        repo.git("clone", "-q", ".", tmp_path / name)
    clone = Checkout(tmp_path / "clone", repo.env)
    assert "jev install" in clone.jev("do", "test").err
    assert "jev install" not in clone.jev().err

    installed = Checkout(tmp_path / "installed", repo.env)
    installed.jev("install")
    assert "jev install" not in installed.jev().err


def test_jev_shows_the_services_of_every_worktree(repo, tmp_path):
    repo.action("web", service=True, run="echo up; sleep 300", accept=[{"output": "up"}])
    repo.commit()
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    assert repo.jev("do", "web").code == 0
    try:
        assert "running web: `jev stop web`" in repo.jev().out
        assert f"running web, from {repo.path}" in Checkout(tmp_path / "linked", repo.env).jev().out
    finally:
        repo.jev("stop")
    wait_for(lambda: "running web" not in repo.jev().out)
