"""turbo's and nx's caches last from push to push, and change no verdict."""

import json
import os

import pytest
from support import need_program
from workspace_support import adopt, lock_with_npm, node_package, verify


def use_turbo(repo):
    repo.env["PATH"] += os.pathsep + os.path.dirname(need_program("turbo"))
    repo.env |= {"TURBO_TELEMETRY_DISABLED": "1", "TURBO_NO_UPDATE_NOTIFIER": "1"}
    repo.write("turbo.json", json.dumps({"tasks": {"test": {}}}))
    return "turbo test"


def use_nx(repo):
    # nx looks for its own package from the workspace, which has no copy here.
    global_modules = os.path.realpath(need_program("nx")).rpartition("/nx/")[0]
    repo.env["NODE_PATH"] = global_modules
    settings = {"analytics": False, "neverConnectToCloud": True, "targetDefaults": {"test": {"cache": True}}}
    repo.write("nx.json", json.dumps(settings))
    return "nx run-many -t test"


@pytest.mark.parametrize("use_runner", [use_turbo, use_nx])
def test_there_are_hits_after_a_change_to_docs_and_none_for_what_is_not_hashed(repo, tmp_path, use_runner):
    scripts = {"test": use_runner(repo)}
    root = {"name": "root", "packageManager": "npm@10.0.0", "workspaces": ["p/*"], "scripts": scripts}
    repo.write("package.json", json.dumps(root))
    repo.write(".gitignore", "node_modules\n.turbo\n.nx\n")
    repo.write("limit.json", "1")
    log = tmp_path / "log"
    note = f"require('fs').appendFileSync('{log}', require('path').basename(process.cwd()) + ' ');"
    node_package(repo, "p/lib", test=note)
    check = "assert(require('@acme/lib') <= require('../../../limit.json'));"
    node_package(repo, "p/app", dependencies={"@acme/lib": "*"}, test=note + check)
    lock_with_npm(repo)
    adopt(repo)

    def tests_run(file, content, *options):
        repo.write(file, content)
        log.write_text("")
        code, _ = verify(repo, *options)
        return code, set(log.read_text().split())

    assert tests_run("README.md", "One") == (0, {"lib", "app"})
    assert tests_run("README.md", "Two") == (0, set())
    # Without `dependsOn`, turbo's hash of app lacks lib's files. Neither tool hashes the root's.
    for file, broken in {"p/lib/index.js": "module.exports = 2;", "limit.json": "0"}.items():
        sound = repo.read(file)
        code, ran = tests_run(file, broken)
        assert code == 1 and "app" in ran
        assert tests_run(file, sound, "--fresh") == (0, {"lib", "app"})
