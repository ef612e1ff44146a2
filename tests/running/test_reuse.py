"""One test for each rule of reuse. Each shows the hit first, then the miss that the rule causes."""

import json
import sys
import time

import pytest
from support import Checkout

from jevdo.caller import Events
from jevdo.dispatch.do import Request, do
from jevdo.dispatch.workspace import Workspace


class Explanations(Events):
    def __init__(self):
        self.lines = {}

    def explain(self, label, text):
        self.lines[label.split()[0]] = text


def run(repo, *words, env=None, args=()):
    events = Explanations()
    with Workspace(repo.caller(events=events, env=repo.env | (env or {}))) as workspace:
        return do(workspace, Request(words, args=args)), events.lines


def gate(repo, **options):
    """Why `test` was or was not reused as a need."""
    return run(repo, "gate", **options)[1]["test"]


def proven(repo, env=None, **keys):
    repo.write(".gitignore", ".env\n.venv\nnode_modules\nlocal*\nout\n")
    repo.write("src/a.py", "1")
    repo.action("test", **{"effect": "check", "run": "true", **keys})
    repo.action("gate", needs=["test"])
    repo.commit()
    assert gate(repo, env=env).startswith("runs")
    assert gate(repo, env=env).startswith("reused")


def counts_for_commit(repo, **options):
    """The obstacle that a fresh pass in the working tree records; empty if there is none."""
    return run(repo, "test", **options)[0].receipts[-1].proof["obstacles"]["commit"]


def venv(repo):
    repo.write(".venv/pyvenv.cfg", "")
    return f".venv/lib/python3.{sys.version_info.minor}/site-packages"


def test_what_is_asked_for_always_runs_and_a_reused_pass_is_shown_as_one(repo):
    proven(repo, run="echo ran")
    assert repo.jev("do", "test").out == "ran\n"
    ran = repo.jev("do", "gate", "--explain", "--json")
    assert ran.json["receipts"][0]["reused"] and "ran\n" not in ran.err
    assert "test reused: receipt" in ran.err and "reused from receipt" in ran.err


def test_content(repo):
    proven(repo)
    repo.commit("Only the commit differs")
    assert gate(repo).startswith("reused")
    repo.write("untracked.py", "")
    assert "the content changed" in gate(repo)


def test_only_the_inputs_count(repo):
    proven(repo, inputs=["src/**/*.py"])
    repo.write("README", "")
    assert gate(repo).startswith("reused")
    repo.write("src/a.py", "2")
    assert "the content changed" in gate(repo)


def test_the_inputs_of_its_needs(repo):
    repo.write("schema/a", "1")
    repo.action("generate", run="true", inputs=["schema"])
    proven(repo, inputs=["src"], needs=["generate"])
    repo.write("schema/a", "2")
    assert "the content changed" in gate(repo)


def test_the_command_and_the_scripts_it_calls(repo):
    repo.write("t.sh", "true\n", executable=True)
    proven(repo, inputs=["src"], run="./t.sh")
    repo.write("t.sh", ": more\n")
    repo.approve("test")
    assert "the Action and a script changed" in gate(repo)


def test_parameters(repo):
    proven(repo, inputs=["src"], params={"py": {"choices": ["a", "b"], "default": "a"}})
    repo.action("gate", needs=[{"action": "test", "params": {"py": "b"}}])
    assert "the parameters changed" in gate(repo)


def test_arguments(repo):
    proven(repo)
    repo.write("src/a.py", "2")
    run(repo, "test", args=["-k", "one"])
    assert "the arguments changed" in gate(repo)


def test_the_commit_if_it_reads_history(repo):
    proven(repo, run="git log -1 --format=%s")
    repo.commit("Another message")
    assert "the commit changed" in gate(repo)


def test_tools(repo, tmp_path):
    tool = repo.write("../bin/linter", "#!/bin/sh\n", executable=True)
    repo.env["PATH"] = f"{tmp_path}/bin:{repo.env['PATH']}"
    proven(repo, run="linter")
    tool.write_text("#!/bin/sh\n# 2.0\n")
    assert "the tool linter changed" in gate(repo)


@pytest.mark.parametrize("package", ["{site}/six-1.0.dist-info/METADATA", "node_modules/left/package.json"])
def test_installed_packages(repo, package):
    site = venv(repo)
    repo.write(f"{site}/old/__init__.py", "")
    proven(repo)
    repo.write(f"{site}/old/__pycache__/x.pyc", "")
    assert gate(repo).startswith("reused")
    repo.write(package.format(site=site), "")
    assert "the installed packages changed" in gate(repo)


@pytest.mark.parametrize("name", ["DECLARED", "MENTIONED", "PYTEST_ADDOPTS", "SKIP"])
def test_variables(repo, name):
    proven(repo, run='echo "$MENTIONED"', env_inputs=["DECLARED"])
    assert gate(repo, env={"UNRELATED": "1"}).startswith("reused")
    assert f"${name} changed" in gate(repo, env={name: "1"})


def test_declared_variables_are_stored_hashed(repo):
    proven(repo, env_inputs=["DATABASE"], env={"DATABASE": "plain-value"})
    assert not any(b"plain-value" in file.read_bytes() for file in (repo.path / ".git/jev").iterdir())


def test_carried_files(repo):
    repo.write(".env", "A=1")
    proven(repo, carry=[".env"])
    repo.write(".env", "A=2")
    assert "the carried file .env changed" in gate(repo)


def test_a_day(repo, monkeypatch):
    proven(repo)
    tomorrow = time.time() + 24 * 3600
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert "more than a day old" in gate(repo)


def test_a_later_failure_on_the_same_content(repo):
    proven(repo, run="test ! -e ../broken")
    repo.write("../broken", "")
    run(repo, "test")
    assert "a later run on this content did not pass" in gate(repo)


@pytest.mark.parametrize("edit", ["echo 2 > src/new.py", "sleep 1; echo 2 > src/a.py; printf 1 > src/a.py"])
def test_inputs_that_changed_while_it_ran(repo, edit):
    proven(repo, run=f"if test -e ../edit; then {edit}; fi")
    repo.write("src/b.py", "")
    repo.write("../edit", "")
    assert run(repo, "test")[0].outcome == "passed"
    (repo.path / "src/new.py").unlink(missing_ok=True)
    assert "its inputs changed while it ran" in gate(repo)


def test_reuse_false(repo):
    repo.action("test", effect="check", run="true", reuse=False)
    repo.action("gate", needs=["test"])
    gate(repo)
    assert "`reuse: false`" in gate(repo)


def test_an_input_that_matches_nothing_is_reported_and_never_a_hit(repo):
    proven(repo)
    repo.write(".env", "A=1")
    repo.action("test", effect="check", run="true", inputs=["src", ".env"])
    assert "the input .env matches no file" in repo.jev("do", "test").err
    assert gate(repo) == "runs: the input .env matches no file"


def test_a_dirty_submodule(repo, tmp_path):
    module = Checkout.create(tmp_path / "module", repo.env)
    module.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", module.path, "module")
    proven(repo)
    repo.write("module/new", "")
    assert "the submodule module has uncommitted changes" in gate(repo)


def test_a_change_earlier_in_the_plan(repo):
    proven(repo)
    repo.action("edit", run="echo 2 > src/a.py")
    repo.action("gate", needs=["edit", "test"])
    run(repo, "test")
    assert "the content changed" in gate(repo)


def test_a_proven_check_does_not_vouch_for_the_checks_it_needs(repo):
    repo.action("audit", effect="check", run="test ! -e ../broken", reuse=False)
    proven(repo, needs=["audit"])
    repo.write("../broken", "")
    assert run(repo, "gate")[0].outcome == "failed"


def test_set_up_is_skipped_while_its_inputs_and_its_acceptance_hold(repo):
    repo.write(".gitignore", "out\n")
    repo.write("lock", "1")
    repo.action("install", run="touch out", inputs=["lock"], accept=[{"file": "out"}])
    repo.action("gate", needs=["install"])

    def install():
        return run(repo, "gate")[1]["install"].partition(":")[0]

    assert [install(), install()] == ["runs", "reused"]
    (repo.path / "out").unlink()
    assert [install(), install()] == ["runs", "reused"]
    repo.write("lock", "2")
    assert install() == "runs"
    repo.write("lock", "1")
    assert install() == "runs"


def test_a_formatter_is_not_skipped_when_the_same_text_comes_back(repo):
    repo.action("format", run="echo tidy > a.py", inputs=["a.py"])
    repo.action("gate", needs=["format"])
    for _ in range(2):
        repo.write("a.py", "messy")
        run(repo, "gate")
        assert repo.read("a.py") == "tidy\n"


def test_an_ignored_source_file_keeps_a_pass_from_counting_for_the_commit(repo):
    proven(repo, carry=["src/local_ok.py"])
    repo.write("src/local_ok.py", "")
    repo.write("local.log", "")
    repo.write("node_modules/a/index.js", "")
    assert counts_for_commit(repo) == ""
    repo.write("out/deep/index.js", "")
    assert "out/deep/index.js" in counts_for_commit(repo)


@pytest.mark.parametrize(
    ("place", "editable", "counts"), [("repo", True, True), ("repo", False, False), ("linked", True, False)]
)
def test_imports_that_lead_elsewhere_keep_a_pass_from_counting_for_the_commit(repo, tmp_path, place, editable, counts):
    proven(repo)
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    origin = {"url": (tmp_path / place).as_uri(), "dir_info": {"editable": editable}}
    repo.write(f"{venv(repo)}/app-1.0.dist-info/direct_url.json", json.dumps(origin))
    assert (counts_for_commit(repo) == "") is counts


def test_pythonpath_and_a_sparse_checkout_keep_a_pass_from_counting_for_the_commit(repo, tmp_path):
    proven(repo)
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    assert "linked/src" in counts_for_commit(repo, env={"PYTHONPATH": f"{tmp_path}/linked/src"})
    repo.git("sparse-checkout", "set", ".jev")
    assert "sparse" in counts_for_commit(repo)


def test_a_file_that_git_put_back_while_it_ran(repo):
    proven(repo, run="if test -e ../edit; then echo 2 > src/a.py; git checkout -q -- src; fi")
    repo.write("src/b.py", "")
    repo.write("../edit", "")
    run(repo, "test")
    assert "its inputs changed while it ran" in gate(repo)


def test_an_excluded_pattern_reaches_the_top_directory(repo):
    proven(repo, inputs=["!**/*.md"])
    repo.write("README.md", "")
    assert gate(repo).startswith("reused")


def test_the_mode_of_a_script_outside_the_inputs(repo):
    script = repo.write("t.sh", "true\n", executable=True)
    proven(repo, inputs=["src"], run="./t.sh")
    script.chmod(0o644)
    assert "a script changed" in gate(repo)


def test_an_ignored_program(repo):
    repo.write("local-tool", "true\n", executable=True)
    proven(repo, run="./local-tool")
    repo.write("local-tool", "false\n")
    assert "the tool ./local-tool changed" in gate(repo)


def test_a_pass_that_rests_on_an_ignored_source_file_stays_with_it(repo, tmp_path):
    repo.write("src/local_settings.py", "1")
    proven(repo)
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    assert "src/local_settings.py" in gate(Checkout(tmp_path / "linked", repo.env))
    repo.write("src/b.py", "")
    run(repo, "test")
    repo.write("src/local_settings.py", "22")
    assert "src/local_settings.py" in gate(repo)


@pytest.mark.parametrize(
    ("check", "step"),
    [
        ("! git grep BAD -- src", "add"),
        ("! git -C src ls-files | grep new", "add"),
        ("! git diff --cached | grep BAD", "add"),
        ("git diff --quiet HEAD -- src/a.py || ! grep BAD src/new.py", "edit"),
    ],
)
def test_what_git_tracks_and_stages_if_it_asks_git(repo, check, step):
    proven(repo, run=check)
    repo.write("src/new.py", "BAD")
    if step == "edit":
        repo.write("src/a.py", "2")
        repo.commit()
    assert run(repo, "test")[0].outcome == "passed"
    repo.git(*(["add", "src"] if step == "add" else ["reset", "-q", "--soft", "HEAD~"]))
    assert run(repo, "gate")[0].outcome == "failed"


@pytest.mark.parametrize("check", ["git grep -q . src", "cd $(git rev-parse --show-toplevel)"])
def test_a_pass_on_an_edit_counts_for_its_commit_though_it_runs_git(repo, check):
    proven(repo, run=check, hooks=["pre-push"])
    repo.write("src/a.py", "2")
    run(repo, "test")
    repo.commit()
    assert repo.jev("verify", "--json").json["receipts"][0]["reused"]
