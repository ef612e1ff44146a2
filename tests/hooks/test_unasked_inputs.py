"""What a check uses without saying so: its neighbours' leftovers, and git's own files."""

import json
import sys

import pytest
from pushing import assert_allowed, assert_refused, guarded, runs
from support import Checkout, need_program

HOOKED = {"effect": "check", "hooks": ["pre-push"]}
WAITS_FOR_THE_FILE = "for _ in $(seq 40); do test -e out/made && break; sleep 0.05; done; grep -q good out/made"


def with_generator(repo, generate="mkdir -p out; cp gen/source out/made", **keys):
    repo.write(".gitignore", "out/\n.env\n")
    repo.write("gen/source", "good\n")
    repo.write("src/app", "1\n")
    repo.action("generate", run=generate, inputs=["gen"], **(HOOKED | keys))


def test_a_pass_beside_a_check_that_left_files_holds_only_beside_that_check(repo):
    with_generator(repo)
    guarded(repo, run=WAITS_FOR_THE_FILE, inputs=["src"])
    assert_allowed(repo)
    repo.write("README.md", "Words\n")
    repo.commit()
    assert_allowed(repo)
    assert runs(repo) == 1

    repo.write("gen/source", "bad\n")
    repo.commit()
    explained = repo.jev("verify", "--explain")
    assert explained.code == 1 and "`generate`, whose leftovers it may have used, changed" in explained.text


def test_a_pass_after_another_checks_set_up_does_not_outlast_it(repo):
    with_generator(repo, generate="mkdir empty", effect="change", hooks=[])
    repo.action("a-user", run="true", needs=["generate"], **HOOKED)
    guarded(repo, run="test -d empty")
    assert repo.jev("verify").code == 0
    assert_refused(repo, env={"JEV_SKIP": "a-user"})


def test_a_file_that_another_action_carries_counts(repo):
    with_generator(repo, generate="true", carry=[".env"])
    repo.write(".env", "good\n")
    guarded(repo, run="grep -q good .env")
    assert repo.jev("verify").code == 0
    repo.write(".env", "bad\n")
    assert_refused(repo)


@pytest.mark.parametrize(("leftover", "expected_runs"), [("gen/report", 1), (".pytest_cache/v", 1), ("report", 2)])
def test_leftovers_that_it_does_not_use_cost_at_most_one_more_run(repo, leftover, expected_runs):
    with_generator(repo, generate=f"mkdir -p .pytest_cache; touch {leftover}; touch $RUNS.left")
    guarded(repo, run="until test -e $RUNS.left; do sleep 0.02; done", inputs=["src"])
    for source in ("one", "two", "three"):
        repo.write("gen/source", source)
        repo.commit()
        assert repo.jev("verify").code == 0
    assert runs(repo) == expected_runs


def test_a_path_in_a_carried_file_leads_to_the_commit(repo):
    repo.write(".gitignore", ".env\n")
    repo.write(".env", f"DATA=file://{repo.path}/state\n")
    guarded(repo, run='grep -q good "${DATA#file://}"', env_file=".env")
    assert_allowed(repo)
    repo.write("state", "bad\n")
    repo.commit()
    repo.write("state", "good\n")
    assert_refused(repo)


def test_a_link_to_the_users_checkout_proves_nothing(repo):
    (repo.path / "link").symlink_to(repo.path / "state")
    guarded(repo, run="grep -q good link")
    assert_refused(repo, because="make the link relative")


def test_another_repositorys_system_hook_does_not_import_the_working_tree(repo, tmp_path):
    need_program("prek")
    hooks = Checkout.create(tmp_path / "hooks", repo.env)
    hook = {"id": "own", "name": "own", "entry": "python3 -c 'import shop'", "language": "system"}
    hooks.write(".pre-commit-hooks.yaml", json.dumps([hook]))
    config = {"repos": [{"repo": str(hooks.path), "rev": hooks.commit(), "hooks": [{"id": "own"}]}]}
    repo.write(".pre-commit-config.yaml", json.dumps(config))
    repo.write("pyproject.toml", '[project]\nname = "shop"\nversion = "1"\n')
    repo.write("src/shop.py", "raise SystemExit('broken as staged')\n")
    repo.action("hooks", effect="fix", hooks=["pre-commit"], run="prek run")
    repo.git("add", "-A")
    repo.write("src/shop.py", "")
    venv = tmp_path / "venv"
    repo.run(sys.executable, "-m", "venv", "--without-pip", venv)
    repo.write(next(venv.glob("lib/*/site-packages")) / "shop.pth", f"{repo.path}/src\n")
    ran = repo.jev("verify", "--staged", env={"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{repo.env['PATH']}"})
    assert ran.code == 1 and "broken as staged" in ran.text, ran.text


@pytest.mark.parametrize("first", ["", "git ls-files; "], ids=["by itself", "after git has opened the same files"])
def test_a_check_that_opens_gits_files_is_keyed_on_the_branch(repo, first):
    repo.write("tests/branch.py", 'import os\nassert "main" in open(os.path.join(".git", "HEAD")).read()\n')
    guarded(repo, run=f"{first}{sys.executable} -S tests/bra*.py")
    assert repo.jev("verify").code == 0
    repo.git("checkout", "-qb", "topic")
    assert_refused(repo)


def test_an_installed_tool_that_reads_tags_through_a_library_is_keyed_on_them_beside_a_quick_check(repo, tmp_path):
    tool = f"#!{sys.executable}\nimport pygit2\nassert 'refs/tags/v1' not in pygit2.Repository('.').references\n"
    repo.write("../bin/untagged", tool, executable=True)
    repo.env["PATH"] += f":{tmp_path}/bin"
    repo.action("quick", run="true", **HOOKED)
    guarded(repo, run="untagged")
    assert repo.jev("verify").code == repo.jev("verify").code == 0
    assert runs(repo) == 1
    repo.git("tag", "v1")
    assert_refused(repo)


def test_neither_jevs_own_looks_nor_a_search_of_every_file_tie_a_proof_to_the_branch(repo):
    repo.write("notes", "Uses pygit2 elsewhere\n")
    repo.action("quick", run="true", **HOOKED)
    guarded(repo, run="sleep 0.2")
    assert repo.jev("verify").code == 0
    repo.git("checkout", "-qb", "topic")
    assert repo.jev("verify").code == 0
    assert runs(repo) == 1

    repo.write("notes", "Nothing\n")
    repo.action("quick", run="grep -r -l good .", **HOOKED)
    repo.commit()
    assert repo.jev("verify").code == 0
    repo.git("checkout", "-qb", "other")
    assert repo.jev("verify").code == 0
    assert runs(repo) == 2
