"""What people expect of a command-line tool."""

import subprocess
import sys

import pytest
from support import JEV, Checkout

from jevdo.cli.main import SECTIONS


def test_add_list_show_remove(repo):
    repo.write("web/t.sh", "true\n", executable=True)
    added = repo.jev("add", "test", "-d", "Run: the #1 tests", "--effect", "check", "--", "./t.sh", "a b", cwd="web")
    assert added.code == 0 and "`jev try test`" in added.out
    assert repo.jev("add", "all", input="# keep me\ndescription: All\nneeds: [test]\n").code == 0
    assert repo.read(".jev/actions/all.yaml").startswith("# keep me")
    listed = repo.jev("list", "--json").json["actions"][1]
    assert (listed["run"], listed["status"], listed["source"]) == ("./t.sh 'a b'", "draft", None)
    assert repo.jev().out == "all   change  draft  All\ntest  check   draft  Run: the #1 tests\n"

    repo.approve()
    repo.commit("Add the test Action")
    shown = repo.jev("show", "test").out
    assert "Implementation\n  web/t.sh" in shown and "the whole tree" in shown and "Add the test Action" in shown

    assert "`all` needs `test`" in repo.jev("remove", "test").err
    assert repo.jev("remove", "all", "test").code == 0
    assert not list(repo.path.glob(".jev/*/*"))


@pytest.mark.parametrize(
    ("args", "source", "message"),
    [
        (["taken", "-d", "x", "--", "false"], "", "already exists"),
        (["../up", "-d", "x", "--", "true"], "", "cannot be an Action's name"),
        (["new", "--", "true"], "", "needs a description"),
        (["new"], "description: x\nrnu: y\n", "new.yaml:2: unknown key `rnu`"),
        (["new"], "", "no Action on stdin"),
    ],
)
def test_add_writes_nothing_on_bad_input(repo, args, source, message):
    repo.draft("taken", run="true")
    repo.commit()
    ran = repo.jev("add", *args, input=source)
    assert ran.code == 2 and message in ran.err
    assert repo.git("status", "--porcelain") == ""


def test_a_committed_link_cannot_lead_a_write_out_of_the_repository(repo, tmp_path):
    repo.draft("a", run="true")
    (repo.path / ".jev/reviews").symlink_to(tmp_path / "home")
    assert "leads outside" in repo.jev("review", "--yes").err
    assert not (tmp_path / "home/a.json").exists()


def test_an_example_is_saved_with_comments_and_the_approval_kept(repo):
    repo.write(".jev/actions/up.yaml", "# top\ndescription: Start it # why\nenv: {V: 3.10, W: 010}\nrun: echo $V $W\n")
    repo.approve()
    assert repo.jev("example", "up", "wake", "the", "kraken").code == 0
    assert "# top\ndescription: Start it # why\n" in repo.read(".jev/actions/up.yaml")
    assert repo.jev("do", "wake the kraken").out == "3.10 010\n"


def test_a_suggestion_picked_on_a_terminal_runs_and_is_remembered(repo):
    repo.action("test", description="Run the unit tests", run="echo tested")
    request = "exercise the frobnicator tests"
    declined = repo.jev("do", request)
    assert declined.code == 3 and "closest: test" in declined.err
    terminal = repo.terminal("do", request)
    terminal.expect("Pick one")
    terminal.sendline("1")
    assert "tested" in terminal.read()
    assert repo.jev("do", request, "--json").json["selector"] == "remembered"


def test_did_you_mean(repo):
    repo.draft("test", run="true")
    assert "did you mean `review`?" in repo.jev("reveiw").err
    assert "`jev do test`" in repo.jev("test").err
    assert "`jev do test -- -k 'a b'`" in repo.jev("run", "test", "--", "-k", "a b").err
    assert "`jev do --help`" in repo.jev("help", "do").err
    assert "did you mean `test`?" in repo.jev("show", "tset").err


def test_outside_a_repository(repo, tmp_path):
    outside = Checkout(tmp_path / "home", repo.env | {"GIT_CEILING_DIRECTORIES": str(tmp_path)})
    ran = outside.jev("do", "test", "--json")
    assert (ran.code, ran.json["outcome"]) == (2, "invalid") and "not in a git repository" in ran.err
    assert "Usage: jev" in outside.jev().err
    repo.action("where", run="pwd")
    assert outside.jev("-C", "..", "-C", "repo", "do", "where").out == f"{repo.path}\n"
    assert outside.jev("-C", "nowhere", "list").code == 2


def test_an_overlong_request_is_refused(repo):
    ran = repo.jev("do", "test " * 2000)
    assert ran.code == 2 and "longer than 4000 characters" in ran.err


def test_every_command_has_help_with_an_example():
    import click

    from jevdo.cli.main import jev

    for name in (name for section in SECTIONS.values() for name in section):
        command = jev.get_command(click.Context(jev), name)
        commands = [command, *getattr(command, "commands", {}).values()]
        assert any(f"jev {name}" in one.get_help(click.Context(one)) for one in commands), name


@pytest.mark.parametrize(
    ("line", "offers"),
    [("jev do rel", ["release"]), ("jev do release mi", ["minor"]), ("jev do release -p bump=p", ["bump=patch"])],
)
def test_completion(repo, line, offers):
    repo.draft("release", run="true", params={"bump": {"choices": ["patch", "minor"]}})
    script = f'eval "$(jev completion bash)"; COMP_WORDS=({line}); COMP_CWORD={line.count(" ")}'
    assert repo.run("bash", "-c", script + '; _jev_completion jev; echo "${COMPREPLY[@]}"').out.split() == offers


def test_colour_only_on_a_terminal_and_never_with_no_color(repo):
    repo.action("a", run="true")
    assert "\x1b[32m" in repo.terminal("list").read()
    assert "\x1b" not in repo.terminal("do", "a", env={"NO_COLOR": "1"}).read() + repo.jev("list").text


@pytest.mark.parametrize("command", ["do loud", "show loud"])
def test_quiet_when_the_reader_leaves(repo, command):
    repo.action("loud", run="yes" + "\n# padding" * 5000)
    ran = repo.run("bash", "-c", f"{JEV} {command} | head -1")
    assert ran.out.count("\n") == 1 and "Error" not in ran.err and "Exception" not in ran.err


def test_doctor(repo):
    repo.action("a", run="true")
    assert repo.jev("doctor").code == 0
    repo.write(".gitignore", ".jev\n")
    ran = repo.jev("doctor")
    assert ran.code == 1 and "git ignores .jev/" in ran.out


def test_a_warm_run_imports_nothing_heavy(repo):
    repo.write("t.sh", "true\n", executable=True)
    repo.write("../home/.config/jev/config.yaml", "agent: cat\n")
    repo.action("a", effect="check", run="./t.sh")
    repo.commit()
    repo.jev("do", "a")
    command = [sys.executable, "-X", "importtime", "-m", "jevdo", "do", "a"]
    done = subprocess.run(command, cwd=repo.path, env=repo.env, capture_output=True, text=True)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "jevdo" in imported
    assert not imported & {"ruamel", "jsonschema", "httpx", "pygit2", "tree_sitter", "psutil", "rich", "lark"}


def test_several_projects_by_name_and_never_two_values(repo):
    repo.action("build", run="true", projects=dict.fromkeys("abc"), params={"to": {"choices": ["x", "y"]}})
    plan = repo.jev("do", "build", "x", "a", "c", "--dry-run", "--json").json["plan"]
    assert [(pick["project"], pick["params"]) for pick in plan] == [("a", {"to": "x"}), ("c", {"to": "x"})]
    assert "is given two values" in repo.jev("do", "build", "a", "x", "to=y").err


def test_a_mistyped_value_or_a_stray_option_runs_nothing(repo):
    repo.action("release", run="touch ran", params={"bump": {"choices": ["minor", "major"]}})
    assert "`manor` is not a value for `bump`" in repo.jev("do", "release", "manor").err
    assert "options go after `--`" in repo.jev("do", "release", "minor", "--sign").err
    assert not (repo.path / "ran").exists()


def test_add_keeps_an_assignment_one(repo):
    repo.jev("add", "a", "-d", "Greet", "--", "WHO=you all", "printenv", "WHO")
    assert repo.jev("try", "a").out == "you all\n"


def test_a_name_that_is_not_utf8_is_only_unknown(repo):
    assert "no Action is called" in repo.jev("log", "\udcff").err


def test_check_names_a_file_that_is_not_read_and_a_conflict_in_the_index(repo):
    repo.write(".jev/actions/lint.json", "{}")
    assert "warning: .jev/actions/lint.json: not read" in repo.jev("check").out
    blob = repo.git("hash-object", "-w", "--stdin")
    repo.git("update-index", "--index-info", input=f"100644 {blob} 2\tboth\n100644 {blob} 3\tboth\n")
    assert "both has a merge conflict" in repo.jev("check", "--staged").err


def test_joiners_are_shown_in_words_and_spelled_out_in_code(repo):
    repo.draft("a", description="می\u200cسازد 👩\u200d🔧 ma\u200dke", run="true")
    assert "می\u200cسازد 👩\u200d🔧 ma\\u200dke" in repo.jev("list").out


def test_the_verdict_starts_a_line_where_both_streams_meet(repo):
    repo.action("a", run=r"printf '\033[31mred\033[0m'")
    assert "\npassed" in repo.run("sh", "-c", f"{JEV} do a 2>&1").out


def test_add_does_not_offer_a_trial_that_would_be_refused(repo):
    added = repo.jev("add", "ship", "-d", "Ship it", "--effect", "irreversible", "--", "true")
    assert "`jev review ship`" in added.out and "jev try" not in added.out
