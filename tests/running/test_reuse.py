"""One test for each rule of reuse. Each shows the hit first, then the miss that the rule causes."""

import sys
import time

import pytest
from support import Checkout

from jevdo.caller import Events
from jevdo.commands.do import Request, do
from jevdo.commands.verify import verify_worktree
from jevdo.commands.workspace import Workspace


class Explanations(Events):
    explaining = True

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


def prove(repo, env=None):
    with Workspace(repo.caller(env=repo.env | (env or {}))) as workspace:
        return verify_worktree(workspace).result


def proven(repo, env=None, **keys):
    repo.write(".gitignore", ".env\n.venv\nnode_modules\nlocal*\nout\n")
    repo.write("src/a.py", "1")
    repo.action("test", **{"effect": "check", "run": "true", "hooks": ["pre-push"], **keys})
    repo.action("gate", needs=["test"])
    repo.commit()
    assert prove(repo, env).outcome == "passed"
    assert gate(repo, env=env).startswith("reused")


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
    assert "the Action and the content changed since it passed: t.sh" in gate(repo)


def test_parameters(repo):
    proven(repo, inputs=["src"], params={"py": {"choices": ["a", "b"], "default": "a"}})
    repo.action("gate", needs=[{"action": "test", "params": {"py": "b"}}])
    assert "the parameters changed" in gate(repo)


def test_the_commit_if_it_reads_history(repo):
    proven(repo, run="git log -1 --format=%s")
    repo.commit("Another message")
    assert "the commit and a branch changed" in gate(repo)


def test_tools(repo, tmp_path):
    tool = repo.write("../bin/linter", "#!/bin/sh\n", executable=True)
    repo.env["PATH"] = f"{tmp_path}/bin:{repo.env['PATH']}"
    proven(repo, run="linter")
    tool.write_text("#!/bin/sh\n# 2.0\n")
    assert "the tool linter and a program on PATH changed" in gate(repo)


@pytest.mark.parametrize("package", ["{site}/six-1.0.dist-info/METADATA", "node_modules/left/package.json"])
def test_installed_packages(repo, package):
    site = venv(repo)
    repo.write(f"{site}/old/__init__.py", "")
    proven(repo, run="git --version")
    repo.write(f"{site}/old/__pycache__/x.pyc", "")
    assert gate(repo).startswith("reused")
    repo.write(package.format(site=site), "")
    assert "the installed packages changed" in gate(repo)


def test_a_package_that_is_removed_while_the_check_runs(repo, tmp_path):
    package = repo.write("../tool/lib/python3/site-packages/rules.py", "")
    repo.write("../tool/bin/linter", f"#!/bin/sh\nrm '{package}'\n", executable=True)
    repo.env["PATH"] = f"{tmp_path}/tool/bin:{repo.env['PATH']}"
    repo.action("test", run="linter", effect="check", hooks=["pre-push"])
    repo.commit()
    assert repo.jev("verify").code == 0
    again = repo.jev("verify")
    assert again.code == 1, again.text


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


def test_a_later_failure_on_the_same_content(repo, tmp_path):
    proven(repo, run=f"test ! -e {tmp_path}/broken")
    repo.write("../broken", "")
    run(repo, "test")
    assert "a later run on this content did not pass" in gate(repo)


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


def test_a_proven_check_does_not_vouch_for_the_checks_it_needs(repo, tmp_path):
    repo.action("audit", effect="check", run=f"test ! -e {tmp_path}/broken", reuse=False)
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


def test_an_excluded_pattern_reaches_the_top_directory(repo):
    proven(repo, inputs=["!**/*.md"])
    repo.write("README.md", "")
    assert gate(repo).startswith("reused")


def test_the_mode_of_a_script_outside_the_inputs(repo):
    script = repo.write("t.sh", "true\n", executable=True)
    proven(repo, inputs=["src"], run="./t.sh")
    script.chmod(0o644)
    assert "the content changed since it passed: t.sh" in gate(repo)


def test_arguments(repo):
    proven(repo, run="test -z")
    assert run(repo, "test", args=["one"])[0].outcome == "failed"
    assert gate(repo).startswith("reused")


@pytest.mark.parametrize("name", ["SKIP_SLOW", "PYTEST_ADDOPTS", "GIT_SSH_COMMAND", "EDITOR"])
def test_every_variable_that_reaches_it(repo, name):
    proven(repo, env_inputs=["EDITOR"])
    assert f"${name} changed" in gate(repo, env={name: "1"})


def test_a_proof_carries_to_another_terminal_whose_variables_no_check_sees(repo, tmp_path):
    elsewhere = {"TMUX_PANE": "%3", "VSCODE_PID": "7", "CLAUDECODE": "1", "GIT_LITERAL_PATHSPECS": "1", "COLUMNS": "9"}
    unseen = " && ".join(f"! printenv {name}" for name in elsewhere)
    proven(repo, env=elsewhere | {"TERM": "xterm"}, run=f"{unseen} && printenv TERM")
    path = f"{repo.env['PATH']}:{repo.env['PATH']}:{tmp_path}/absent"
    assert gate(repo, env={"TERM": "dumb", "SSH_AUTH_SOCK": "/x", "PATH": path}).startswith("reused")


def test_a_pass_in_the_users_checkout_is_never_reused(repo):
    proven(repo)
    repo.write("src/a.py", "2")
    assert run(repo, "test")[0].outcome == "passed"
    assert "a pass in your own checkout is no proof" in gate(repo)
    repo.commit()
    assert not repo.jev("verify", "--json").json["receipts"][0]["reused"]


@pytest.mark.parametrize("check", ["true", "git grep -q . src", "cd $(git rev-parse --show-toplevel)"])
def test_a_proof_of_the_working_tree_counts_for_its_commit(repo, check):
    proven(repo, run=check)
    repo.write("src/a.py", "2")
    repo.write("src/new.py", "")
    status = repo.git("status", "--porcelain")
    assert prove(repo).outcome == "passed"
    assert repo.git("status", "--porcelain") == status
    repo.commit()
    assert repo.jev("verify", "--json").json["receipts"][0]["reused"]
    assert not repo.jev("verify", "--fresh", "--json").json["receipts"][0]["reused"]


def test_a_proof_of_the_working_tree_has_no_ignored_file_and_no_empty_directory(repo):
    repo.write(".gitignore", "*.csv\n")
    repo.write("users.csv", "")
    (repo.path / "logs").mkdir()
    repo.action("data", effect="check", run="cat users.csv", hooks=["pre-push"])
    repo.action("logs", effect="check", run="test -d logs", hooks=["pre-commit"])
    assert repo.jev("do", "data", "logs").code == 0
    ran = repo.jev("verify", "--worktree")
    assert ran.code == 1 and "data failed" in ran.err and "logs failed" in ran.err
    assert "it ran without your ignored users.csv" in ran.err


def test_the_explanation_names_the_files_that_differ(repo):
    proven(repo, inputs=["src"])
    repo.write("src/a.py", "2")
    repo.write("docs/page", "")
    assert "the content changed since it passed: src/a.py\n" in repo.jev("verify", "--worktree", "--explain").err


@pytest.mark.parametrize(
    "above", ["package.json", "packages/new-tool.config.js", ".cargo/config.toml", "requirements.txt"]
)
def test_inputs_take_in_the_settings_above_them(repo, above):
    repo.write("packages/api/a.js", "")
    proven(repo, inputs=["packages/api"])
    repo.write("packages/web/package.json", "{}")
    repo.write("NOTES.md", "")
    assert gate(repo).startswith("reused")
    repo.write(above, "{}")
    assert "the content changed" in gate(repo)


@pytest.mark.parametrize("target", ["../shared/v1/schema", "../shared/v1", "../shared/current/schema"])
def test_inputs_take_in_the_targets_of_links(repo, target):
    repo.write("shared/v1/schema", "1")
    repo.write("src/a.py", "1")
    (repo.path / "shared/current").symlink_to("v1")
    (repo.path / "src/link").symlink_to(target)
    proven(repo, inputs=["src"])
    repo.write("shared/other", "")
    assert gate(repo).startswith("reused")
    repo.write("shared/v1/schema", "2")
    assert "the content changed" in gate(repo)


def test_the_checks_of_an_irreversible_action_are_proven_for_the_commit(repo):
    repo.write(".gitignore", "*.csv\nout\n")
    repo.write("users.csv", "")
    repo.action("build", run="touch out")
    repo.action("test", effect="check", run="test -e out && cat users.csv", needs=["build"])
    repo.action("release", effect="irreversible", run="cp out ../released", needs=["test"])
    repo.commit()
    assert repo.jev("do", "test").code == 0
    assert repo.jev("do", "release", "--yes").code == 1
    assert not (repo.path / "../released").exists()

    repo.git("add", "-f", "users.csv")
    repo.commit()
    (repo.path / "out").unlink()
    receipts = repo.jev("do", "release", "--yes", "--json").json["receipts"]
    assert [(one["action"], one["outcome"]) for one in receipts[-2:]] == [("test", "passed"), ("release", "passed")]
    assert (repo.path / "../released").exists()


def test_a_release_is_proven_on_the_commit_that_an_earlier_need_made(repo):
    repo.write("VERSION", "1")
    repo.action("lint", effect="check", run="true")
    repo.action("bump", run="echo 2 > VERSION && git commit -qam bump")
    repo.action("test", effect="check", run="grep -q 1 VERSION")
    repo.action("release", effect="irreversible", run="true", needs=["lint", "bump", "test"])
    repo.commit()
    ran = repo.jev("do", "release", "--yes")
    assert ran.code == 1 and "failed  test" in ran.err and "skipped release" in ran.err


def test_a_pass_in_the_last_releases_form_stays_in_the_log_and_proves_nothing(repo):
    proven(repo)
    with Workspace(repo.caller()) as workspace:
        receipt = workspace.receipt_store.get(1)
        old_form = {
            "identity": receipt.proof["identity"],
            "conditions": {},
            "obstacles": {"commit": "", "worktree": ""},
        }
        workspace.receipt_store.complete(receipt._replace(proof=old_form, place=str(repo.path)), workspace.masker, "")
    assert repo.jev("log", "--json").json["receipts"][-1]["outcome"] == "passed"
    assert not repo.jev("verify", "--json").json["receipts"][0]["reused"]
