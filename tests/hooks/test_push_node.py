"""Workspace packages in the scratch checkout are the commit's, and its installs never touch the user's."""

import json

import pytest
from pushing import assert_judges_the_commit, guarded
from support import need_program

# What husky's `prepare` script does to the repository that it finds itself in.
PREPARE = "git config core.hooksPath .husky/_"


@pytest.mark.parametrize("set_up", [False, True])
@pytest.mark.parametrize("manager", ["npm", "pnpm"])
def test_a_workspace_is_judged_on_the_commit(repo, manager, set_up):
    need_program(manager)
    repo.env |= {"npm_config_offline": "true", "npm_config_audit": "false", "npm_config_update_notifier": "false"}
    version = "workspace:*" if manager == "pnpm" else "*"
    root = {"private": True, "scripts": {"prepare": PREPARE}}
    if manager == "pnpm":
        repo.write("pnpm-workspace.yaml", "packages: ['packages/*']\n")
    repo.write("package.json", json.dumps(root | ({"workspaces": ["packages/*"]} if manager == "npm" else {})))
    repo.write("packages/lib/package.json", json.dumps({"name": "lib", "version": "1.0.0"}))
    repo.write("packages/lib/index.js", "module.exports = 42\n")
    repo.write("packages/app/package.json", json.dumps({"name": "app", "dependencies": {"lib": version}}))
    repo.write("packages/app/test.js", "require('assert').equal(require('lib'), 42)\n")
    repo.write(".gitignore", "node_modules\n")
    installed = repo.run(manager, "install")
    assert installed.code == 0, installed.text
    repo.action("setup", run="npm ci" if manager == "npm" else "pnpm install --frozen-lockfile", inputs=["*lock*"])
    project = guarded(repo, run="node packages/app/test.js", needs=["setup"] * set_up)
    assert_judges_the_commit(project, "packages/lib/index.js", "module.exports = 42\n", "module.exports = 41\n")


def test_plans_with_and_without_an_install_step_do_not_discard_each_others_packages(repo):
    repo.env |= {"npm_config_offline": "true", "npm_config_audit": "false", "npm_config_update_notifier": "false"}
    repo.write("package.json", "{}")
    repo.write(".gitignore", "node_modules\n")
    assert repo.run(need_program("npm"), "install").code == 0
    repo.action("setup", run="npm ci", inputs=["*lock*"])
    repo.action("lint", run="node -e 0", effect="check", hooks=["pre-commit"])
    guarded(repo, run="node -e 0", needs=["setup"])

    installs = []
    for text in ("first", "second"):
        repo.write("notes.txt", text)
        repo.git("add", "notes.txt")
        committed = repo.run("git", "commit", "-m", text)
        assert committed.code == 0, committed.text
        installs.append("installing package-lock.json" in committed.text)
        assert repo.jev("verify").code == 0
    assert installs == [True, False]

    repo.write("package.json", '{"dependencies": {"unlocked": "1"}}')
    assert "could not install" in repo.run("git", "commit", "-am", "The lock file is forgotten").text
    repo.git("checkout", "package.json")
    repo.write("notes.txt", "third")
    repo.commit()
    verified = repo.jev("verify")
    assert verified.code == 0 and "running test" in verified.text and "running setup" not in verified.text
