"""Running Actions: outcomes, receipts, parameters, arguments, needs and projects."""

import os
import subprocess
import time

import psutil
import pytest
from support import need_program

BUMP = {"bump": {"choices": ["patch", "minor"], "default": "patch"}}


def log_of(repo, *args):
    return repo.jev("log", "--json", *args).json["receipts"]


def test_a_run_leaves_a_receipt(repo):
    repo.action("test", effect="check", run="echo out; echo err >&2", accept=[{"output": "^out$"}])
    head = repo.commit()
    ran = repo.jev("do", "test", "--json")
    assert ran.code == 0 and "out\n" in ran.err
    assert {key: ran.json[key] for key in ("outcome", "selector", "plan", "suggestions", "calls")} == {
        "outcome": "passed",
        "selector": "name",
        "plan": [{"action": "test", "project": None, "params": {}}],
        "suggestions": [],
        "calls": {"jev": 0, "agent": 0},
    }
    (receipt,) = log_of(repo, "test", "--output")
    assert (receipt["commit"], receipt["digest"]) == (head, repo.git("rev-parse", "HEAD^{tree}"))
    assert (receipt["exit_code"], receipt["reused"], receipt["accept"][0]["outcome"]) == (0, False, "passed")
    assert sorted(receipt["log"].split()) == ["err", "out"]
    repo.commit()
    assert (len(log_of(repo, "--commit", head)), len(log_of(repo, "--commit", "HEAD"))) == (1, 0)
    assert "passed" in repo.jev("log").out and "out" in repo.jev("log", "1").out


@pytest.mark.parametrize(
    ("keys", "code", "reason"),
    [
        ({"run": "exit 3"}, 1, "exit code 3"),
        ({"run": "false | cat"}, 1, "exit code 1"),
        ({"run": ["false", "true"]}, 1, "exit code 1"),
        ({"run": "no-such-tool"}, 5, "no-such-tool was not found; PATH is "),
        ({"run": "x", "shell": "no-such-shell"}, 5, "no-such-shell was not found"),
        ({"run": "kill -9 $$"}, 5, "killed by SIGKILL"),
        ({"run": "true", "accept": [{"file": "dist/*.whl"}]}, 1, "no file matches dist/*.whl"),
        ({"run": "echo a", "accept": [{"output": "b"}]}, 1, "the output does not match b"),
        ({"run": "true", "accept": [{"run": "exit 2"}]}, 1, "`exit 2`: exit code 2"),
        ({"run": "print('x')", "shell": "python3"}, 0, "by name"),
    ],
)
def test_outcomes(repo, keys, code, reason):
    repo.action("a", **keys)
    ran = repo.jev("do", "a", "--json")
    assert ran.code == code and reason in ran.json["reason"]


def test_a_tool_missing_behind_make_is_unverified(repo):
    need_program("make")
    repo.write("Makefile", b"a:\n\tno-such-tool\n")
    repo.action("a", run="make a")
    assert repo.jev("do", "a").code == 5


def test_a_check_that_changes_tracked_files_fails_with_the_patch(repo):
    repo.write("a.txt", "committed\n")
    repo.action("lint", effect="check", run="echo fixed > a.txt; touch report.xml")
    repo.commit()
    repo.write("a.txt", "edited\n")
    ran = repo.jev("do", "lint")
    assert ran.code == 1 and "-edited\n+fixed" in ran.err
    assert repo.jev("do", "lint").code == 0


def test_an_irreversible_action_needs_confirmation(repo):
    repo.action("release", description="Release the package", effect="irreversible", run="touch out", params=BUMP)
    refused = repo.jev("do", "release", "minor")
    assert refused.code == 4 and "jev do release bump=minor --yes" in refused.err
    assert repo.jev("do", "release the package", "--yes").code == 4
    assert repo.jev("do", "release", "--dry-run", "--json").json["outcome"] == "planned"
    terminal = repo.terminal("do", "release")
    terminal.expect("irreversible")
    terminal.sendline("")
    terminal.read()
    assert terminal.wait() == 4
    assert not (repo.path / "out").exists()
    assert repo.jev("do", "release", "bump=minor", "--yes").code == 0


def test_an_irreversible_action_must_write_its_files_in_this_run(repo):
    repo.write("dist/old.whl", "")
    repo.action("release", effect="irreversible", run="true", accept=[{"file": "dist/*.whl"}])
    assert "this run did not write dist/*.whl" in repo.jev("do", "release", "--yes").err


def test_a_gated_irreversible_action_refuses_uncommitted_changes(repo):
    repo.action("test", effect="check", run="true")
    repo.action("release", effect="irreversible", needs=["test"], run="true")
    repo.commit()
    repo.write("new.py", "")
    ran = repo.jev("do", "release", "--yes", "--json")
    assert (ran.code, ran.json["receipts"]) == (4, []) and "new.py" in ran.err
    repo.action("release", effect="irreversible", needs=["test"], run="true", clean=False)
    assert repo.jev("do", "release", "--yes").code == 0


def test_choices(repo):
    repo.action("bump", run='echo "$bump"', params=BUMP, aliases=["new version"])
    assert [repo.jev("do", *words).out for words in (["bump"], ["new version", "minor"])] == ["patch\n", "minor\n"]
    for words in (["-p", "bump=huge"], ["huge"]):
        ran = repo.jev("do", "bump", *words)
        assert (ran.code, ran.out) == (2, "") and "bump.yaml:5" in ran.err and "one of patch, minor" in ran.err
    assert "two values for bump" in repo.jev("do", "bump", "minor", "-p", "bump=patch").err
    assert "did you mean `bump`?" in repo.jev("do", "bump", "-p", "bmp=minor").err


@pytest.mark.parametrize(
    "name", ["a $(touch x) [1]*.txt", "new\nline.txt", "é.txt", os.fsdecode(b"\xff.txt"), "-n.txt"]
)
def test_a_file_name_arrives_exactly(repo, name):
    repo.write(f"docs/{name}", "content")
    repo.action("cat", cwd="docs", run='cat "$file"', params={"file": {"files": "*.txt"}})
    assert repo.jev("do", "cat", f"docs/{name}")[:2] == (0, "content")
    assert repo.jev("log").code == 0
    assert not (repo.path / "docs/x").exists()


def test_refs_and_patterns(repo):
    params = {"tag": {"refs": "v*"}, "note": {"pattern": "[^;]+"}}
    repo.action("back", run='echo "$tag $note"', params=params)
    repo.commit()
    repo.git("tag", "v1")
    assert repo.jev("do", "back", "v1", "-p", "note=$(id) `id`").out == "v1 $(id) `id`\n"
    assert repo.jev("do", "back", "-p", "tag=main", "-p", "note=a").code == 2
    assert repo.jev("do", "back", "v1", "-p", "note=a;b").code == 2
    assert "add `-p note=VALUE`" in repo.jev("do", "back", "v1").err


@pytest.mark.parametrize("run", ["printf '<%s>'", "printf '<%s>' \"$@\"; true"])
def test_arguments_arrive_unchanged(repo, run):
    repo.action("a", run=run)
    args = ["", "two words", "it's", '"q"', "$(touch x)", "--json", "--"]
    assert repo.jev("do", "a", "--", *args).out == "".join(f"<{arg}>" for arg in args)


def test_arguments_are_refused_where_they_have_no_place(repo):
    repo.action("a", run="echo one && echo two")
    repo.action("b", run="echo")
    assert repo.jev("do", "a", "--", "x")[:2] == repo.jev("do", "b", "a", "--", "x")[:2] == (2, "")


def test_needs_run_first_once_each_and_changes_in_order(repo):
    for name, needs in {"setup": [], "a": ["setup"], "b": ["setup"], "all": ["b", "a"]}.items():
        repo.action(name, run=f"echo {name}", needs=needs)
    assert repo.jev("do", "all").out.split() == ["setup", "b", "a", "all"]


def test_checks_run_in_parallel_with_whole_labelled_lines(repo, tmp_path):
    for me, other in (("a", "b"), ("b", "a")):
        meet = f"touch {tmp_path}/{me}; until test -e {tmp_path}/{other}; do sleep 0.02; done"
        repo.action(me, effect="check", run=f"printf half; {meet}; echo ' {me}'; printf end", timeout=30)
    ran = repo.jev("do", "a", "b")
    assert ran.code == 0
    assert sorted(ran.out.splitlines()) == ["a | end", "a | half a", "b | end", "b | half b"]


def test_a_parallel_line_appears_before_its_step_ends(repo, tmp_path):
    repo.action("a", effect="check", run=f"echo early; until test -e {tmp_path}/go; do sleep 0.02; done", timeout=30)
    repo.action("b", effect="check", run="true")
    with repo.start("do", "a", "b") as process:
        assert process.stdout.readline() == b"a | early\n"
        (tmp_path / "go").touch()
        assert process.wait() == 0


def test_a_failure_that_other_output_buried_is_repeated_at_the_end(repo):
    repo.action("lint", effect="check", run="echo unused import; touch ../said; sleep 0.5; false")
    repo.action("test", effect="check", run="until test -e ../said; do sleep 0.02; done; sleep 0.3; seq 99", timeout=30)
    assert "lint did not pass; its output ended:\nunused import\n" in repo.jev("do", "lint", "test").err


def test_a_failure_stops_what_follows_but_not_other_checks(repo):
    repo.action("a", effect="check", run="false")
    repo.action("b", effect="check", run="true")
    repo.action("ship", needs=["a", "b"], run="touch shipped")
    ran = repo.jev("do", "ship", "--json")
    assert [(r["action"], r["outcome"]) for r in ran.json["receipts"]] == [("a", "failed"), ("b", "passed")]
    assert ran.code == 1 and not (repo.path / "shipped").exists()


def test_a_cycle_is_named(repo):
    for name, need in (("a", "b"), ("b", "c"), ("c", "a")):
        repo.action(name, run="true", needs=[need])
    ran = repo.jev("do", "a")
    assert ran.code == 2 and "a -> b -> c -> a" in ran.err


def test_projects(repo):
    projects = {"api": {"cwd": "api"}, "web": {"cwd": "web", "env": {"WHO": "site"}}}
    for name in projects:
        repo.write(f"{name}/file", "")
    repo.action("test", effect="check", run='echo "test ${PWD##*/} $WHO"', env={"WHO": "all"}, projects=projects)
    repo.action("build", needs=["test"], run="echo build", projects=projects)
    assert repo.jev("do", "build", "web").out == "test web site\nbuild\n"
    assert sorted(repo.jev("do", "test").out.splitlines()) == ["test[api] | test api all", "test[web] | test web site"]
    ran = repo.jev("do", "build")
    assert ran.code == 2 and "api, web" in ran.err
    assert "did you mean `api`?" in repo.jev("do", "build", "--project", "apy").err


def test_a_need_takes_its_own_project_and_values(repo):
    repo.action("gen", run='echo "$WHO $bump"', params=BUMP, projects={"a": {"env": {"WHO": "a"}}, "b": None})
    repo.action("all", needs=[{"action": "gen", "project": "a", "params": {"bump": "minor"}}])
    assert repo.jev("do", "all").out == "a minor\n"


def test_a_cwd_that_is_a_link_out_of_the_repository_runs_nothing(repo, tmp_path):
    (repo.path / "out").symlink_to(tmp_path)
    repo.action("a", cwd="out", run="touch escaped")
    assert repo.jev("do", "a").code != 0
    assert not (tmp_path / "escaped").exists()


def test_stdin_reaches_a_change_but_never_holds_up_a_check(repo):
    repo.action("load", run="cat")
    repo.action("test", effect="check", run="cat")
    assert repo.jev("do", "load", input="rows").out == "rows"
    with repo.start("do", "test", stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0


def test_the_checkouts_virtualenv_is_used_without_activating_it(repo):
    repo.write(".gitignore", ".venv\n")
    repo.write(".venv/pyvenv.cfg", "")
    repo.write(".venv/bin/tool", "#!/bin/sh\necho from the venv\n", executable=True)
    repo.action("a", run="tool")
    assert repo.jev("do", "a").out == "from the venv\n"


def test_a_virtualenv_that_a_need_makes_is_used(repo):
    repo.write(".gitignore", ".venv\n")
    repo.action("setup", run="mkdir -p .venv/bin; touch .venv/pyvenv.cfg; ln -s /bin/echo .venv/bin/linter")
    repo.action("lint", effect="check", needs=["setup"], run="linter clean")
    assert repo.jev("do", "lint").out == "clean\n"


@pytest.mark.parametrize(
    ("run", "reason"),
    [
        ("python3 -m absent_tool", "the module absent_tool was not found"),
        ("./windows.sh", "its line ends"),
        ("$(echo absent-tool)", "absent-tool was not found"),
    ],
)
def test_what_kept_a_command_from_running_is_named(repo, run, reason):
    repo.write("windows.sh", b"#!/bin/sh\r\ntrue\r\n", executable=True)
    repo.action("a", run=run)
    ran = repo.jev("do", "a", "--json")
    assert ran.code == 5 and reason in ran.json["reason"]


def test_a_gigabyte_of_output_does_not_grow_memory(repo):
    repo.action("loud", run="echo first; head -c 1000000000 /dev/zero; echo; echo last")
    process = repo.start("do", "loud", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        peak = max(peak, psutil.Process(process.pid).memory_info().rss)
        time.sleep(0.05)
    assert process.returncode == 0 and peak < 80e6
    log = log_of(repo, "--output")[0]["log"]
    assert log.startswith("first\n") and log.endswith("last\n") and len(log) < 70_000


def test_output_is_matched_even_where_the_log_leaves_it_out(repo):
    repo.action("a", run="seq 400000; echo needle; seq 400000", accept=[{"output": "^needle$"}])
    assert repo.jev("do", "a").code == 0
    assert "needle" not in log_of(repo, "--output")[0]["log"]
