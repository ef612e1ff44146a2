"""From pre-commit, prek, husky with lint-staged, and commitlint to jev, with the real programs."""

import json
import os
from pathlib import Path

import pytest
import yaml
from pushing import add_remote, assert_allowed, assert_refused, contents
from support import BIN, need_program, use_the_oldest_git

TIDY = """
    #!/bin/sh
    echo "$PWD" >>"$RUNS"
    for file; do sed "s/ *$//" "$file" >"$RUNS.tmp" && cat "$RUNS.tmp" >"$file"; done
"""
LOCAL_HOOKS = [
    {"id": "tidy", "name": "tidy", "entry": "./tidy.sh", "language": "system", "files": r"\.txt$"},
    {
        "id": "no-commit-to-branch",
        "name": "not on main",
        "entry": """sh -c '[ "$(git symbolic-ref -q HEAD)" != refs/heads/main ]'""",
        "language": "system",
        "always_run": True,
    },
]


@pytest.fixture
def project(repo):
    repo.env |= {"RUNS": str(repo.path.with_name("runs")), "npm_config_update_notifier": "false"}
    repo.write("tidy.sh", TIDY, executable=True)
    repo.write("a.txt", "one\n")
    add_remote(repo)
    return repo


def move_over(repo):
    assert repo.jev("init").code == 0
    repo.approve()
    repo.commit("chore: add jev")
    assert repo.jev("install").code == 0


def commit(repo, content, message="feat: change"):
    """Commit a.txt. Return the result, and the places where the fixer ran."""
    runs = Path(repo.env["RUNS"])
    runs.write_text("")
    repo.write("a.txt", content)
    ran = repo.run("git", "commit", "-m", message, "a.txt")
    places = ["yours" if line == str(repo.path) else line for line in runs.read_text().splitlines()]
    return ran, ["scratch" if "jev-scratch" in place else place for place in places]


def assert_fixed_in_one_attempt(repo, word, places=("scratch", "scratch")):
    ran, seen = commit(repo, f"{word}  \n")
    assert ran.code == 0 and seen == list(places), ran.text
    assert repo.run("git", "show", "HEAD:a.txt").out == repo.read("a.txt") == f"{word}\n"


def assert_a_push_sees_all_files(repo):
    assert_allowed(repo, "main")
    repo.write("old.txt", "untidy  \n")
    repo.commit()
    repo.commit("An empty one on top")
    assert "+untidy\n" in assert_refused(repo, "HEAD:main")


@pytest.mark.parametrize(("manager", "git"), [("pre-commit", "any"), ("prek", "any"), ("prek", "oldest")])
def test_a_pre_commit_configuration_runs_once_in_the_scratch_checkout(project, manager, git):
    program = need_program(manager)
    if git == "oldest":
        use_the_oldest_git(project)
    project.write(".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": LOCAL_HOOKS}]}))
    project.commit()
    project.git("branch", "without-jev")
    project.write(".git/hooks/pre-commit", '#!/bin/sh\necho hand-made >>"$RUNS"\n', executable=True)
    project.run(program, "install")
    before = contents(project.path / ".git/hooks")
    project.jev("init")
    draft = project.path / ".jev/actions/pre-commit.yaml"
    draft.write_text(draft.read_text().replace("prek run", f"{manager} run"))
    move_over(project)

    assert project.jev("verify", "--worktree").code == 0
    assert "not on main" in commit(project, "two\n")[0].text and project.git("status", "--porcelain")
    project.git("switch", "-qc", "topic")
    assert_fixed_in_one_attempt(project, "two", ["scratch", "scratch", "hand-made"])

    project.run(program, "install")
    assert commit(project, "three\n")[0].code == 0
    assert commit(project, "four\n")[1] == ["scratch", "hand-made"]

    project.git("switch", "-q", "without-jev")
    assert commit(project, "five\n")[1] in (["hand-made", "yours"], ["yours", "hand-made"])
    project.git("switch", "-q", "main")
    assert_a_push_sees_all_files(project)
    assert project.jev("do", "pre-commit").code == 1 and project.read("old.txt") == "untidy\n"
    assert project.jev("do", "pre-commit").code == 0  # It is no commit, so it may run on main.

    project.jev("uninstall")
    assert contents(project.path / ".git/hooks") == before
    assert not (project.path / ".git/hooks.before-jev").exists()


def test_the_prek_beside_jev_stands_in_and_the_projects_python_is_left_alone(project):
    need_program("prek")
    project.env["PATH"] = os.pathsep.join(entry for entry in project.env["PATH"].split(os.pathsep) if entry != str(BIN))
    hook = {"id": "todo", "name": "todo", "entry": "TODO", "language": "pygrep", "files": "txt"}
    project.write(".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]}))
    project.write("pyproject.toml", '[project]\nname = "sample"\nversion = "1"\n')
    project.write("uv.lock", "not a lock file that could be installed\n")
    project.write(".gitignore", ".venv\n")
    project.write(".venv/pyvenv.cfg", "home = /usr/bin\n")
    move_over(project)
    ran, _ = commit(project, "TODO\n")
    assert ran.code == 1 and "a.txt:1:TODO" in ran.text and "install" not in ran.text, ran.text


def test_husky_keeps_its_other_commands_while_lint_staged_and_commitlint_run_once(project):
    husky, *_ = map(need_program, ["husky", "lint-staged", "commitlint"])
    project.write("package.json", json.dumps({"lint-staged": {"*.txt": "./tidy.sh"}}))
    project.write(".commitlintrc.json", json.dumps({"rules": {"type-empty": [2, "never"]}}))
    project.write(".husky/pre-commit", 'echo before >>"$RUNS"\nlint-staged\necho "then $(cat a.txt)." >>"$RUNS"\n')
    project.write(".husky/commit-msg", 'commitlint --edit "$1"\n')
    project.commit()
    project.run(husky)
    move_over(project)
    assert_fixed_in_one_attempt(project, "two", ["before", "scratch", "scratch", "then two."])

    project.run(husky)  # as `npm install` does
    ran, places = commit(project, "three\n", message="no type")
    assert ran.code == 1 and ran.text.count("type may not be empty") == 1 and "commitlint failed" in ran.text, ran.text
    assert places == ["before", "scratch", "then three."]
    assert_a_push_sees_all_files(project)

    project.write("package.json", json.dumps({"lint-staged": {"*.txt": "true"}}))
    assert "stale" in project.jev("check").text
    project.git("checkout", "package.json")
    project.jev("uninstall")
    assert_fixed_in_one_attempt(project, "four", ["before", "yours", "then four."])


@pytest.mark.parametrize(
    ("files", "name", "run"),
    [
        ({"ruff.toml": "", "pyproject.toml": ""}, "format", "ruff format --force-exclude"),
        ({"go.mod": "module m\n"}, "format", "gofmt -w"),
        ({"Cargo.toml": '[package]\nedition = "2021"\n'}, "format", "rustfmt --edition 2021"),
        (
            {"package.json": '{"devDependencies": {"prettier": "3"}}', ".prettierrc": "{}"},
            "prettier",
            "npx prettier --write --ignore-unknown",
        ),
    ],
)
def test_plain_formatters_become_fixes_only_without_a_hook_manager(repo, files, name, run):
    for path, content in files.items():
        repo.write(path, content)
    repo.jev("init")
    action = yaml.safe_load(repo.read(f".jev/actions/{name}.yaml"))
    assert (action["effect"], action["hooks"], action["run"]) == ("fix", ["pre-commit"], run) and action["paths"]

    repo.git("clean", "-qdf", ".jev")
    repo.write("lefthook.yml", "{}")
    repo.jev("init")
    assert not any(b"effect: fix" in file.read_bytes() for file in repo.path.glob(".jev/actions/*"))


@pytest.mark.parametrize(
    ("hook", "options"),
    [
        ("npx --no-install commitlint --edit $1", ""),
        ("pnpm exec commitlint --edit $1", ""),
        ("npm run -s commitlint -- --edit $1", "--strict "),
        ("yarn commitlint --edit $1", "--strict "),
    ],
)
def test_a_script_lends_its_options_only_where_the_hook_calls_it(repo, hook, options):
    package = {"scripts": {"commitlint": "commitlint --strict"}, "devDependencies": {"@commitlint/cli": "1"}}
    repo.write("package.json", json.dumps(package))
    repo.write(".husky/commit-msg", hook)
    repo.write(".commitlintrc.json", "{}")
    repo.jev("init")
    assert f'run: npx commitlint {options}--edit "$1"' in repo.read(".jev/actions/commitlint-hook.yaml")


def test_jev_takes_its_hook_file_back_after_pre_commit_has_overwritten_it(project):
    program = need_program("pre-commit")
    project.write(".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": LOCAL_HOOKS[:1]}]}))
    project.commit()
    move_over(project)
    project.run(program, "install", "--overwrite")
    assert commit(project, "two\n")[0].code == 0
    project.git("push", "-q", "origin", "main")  # With git before 2.54, this is where jev notices.
    assert_fixed_in_one_attempt(project, "three")


def test_jev_stays_on_when_husky_is_set_up_after_it(project):
    husky = need_program("husky")
    use_the_oldest_git(project)
    project.write(".husky/pre-commit", 'echo husky >>"$RUNS"\n')
    project.action("tidy", effect="fix", paths=["*.txt"], hooks=["pre-commit"], run="./tidy.sh")
    project.commit()
    project.jev("install")
    assert_fixed_in_one_attempt(project, "two")
    assert project.run(husky).code == 0
    assert_fixed_in_one_attempt(project, "three", ["husky", "scratch", "scratch"])
    project.jev("uninstall")
    assert commit(project, "four\n")[1] == ["husky"]
