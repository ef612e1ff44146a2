"""Scratch checkouts share and keep packages, in no way that reaches the user's or changes a verdict."""

import json
from pathlib import Path

import pytest
from pushing import guarded
from support import Checkout, need_program
from test_push_dependencies import NODE_CHECK, PYTHON_CHECK, node_project, python_project, verify, wheel

PADDING = "/" * 20_000


def test_checkouts_share_a_copy_that_follows_the_users_file_by_file(tmp_path, env):
    need_program("node")
    places = []
    repos = [Checkout.create(tmp_path / name, env) for name in ("one", "two")]
    for repo in repos:
        repo.write(".gitignore", "node_modules\n")
        repo.write("node_modules/dep/index.js", f"module.exports = 1 {PADDING}")
        repo.write("node_modules/dep/small.js", "")
        guarded(repo, run=NODE_CHECK)
        assert verify(repo).code == 0
        places.append(next(Path(env["HOME"]).glob(f"jev-scratch/{repo.path.name}_*/shelf/*/*/dep")))

    assert (places[0] / "index.js").samefile(places[1] / "index.js")
    assert all((repo.path / "node_modules/dep/index.js").stat().st_nlink == 1 for repo in repos)

    (places[1] / "index.js").write_text("module.exports = 'edited by a step of the other repository'")
    assert verify(repos[0]).code == 0
    untouched = (places[0] / "small.js").stat().st_ctime_ns
    repos[0].write("node_modules/dep/index.js", "module.exports = 2")
    assert verify(repos[0]).code == 1
    assert (places[0] / "small.js").stat().st_ctime_ns == untouched


def test_checkouts_share_the_files_of_a_locked_python_package(tmp_path, env):
    copies = []
    for name in ("one", "two"):
        repo = Checkout.create(tmp_path / name, env)
        uv = python_project(repo)
        wheel(repo, 1, padding=f"# {PADDING}")
        source = "[tool.uv.sources]\ndep.path = 'dep-1-py3-none-any.whl'"
        repo.write("pyproject.toml", f"[project]\nname = 'app'\nversion = '1'\ndependencies = ['dep']\n{source}")
        assert repo.run(uv, "sync").code == 0
        guarded(repo, run=PYTHON_CHECK)
        assert verify(repo).code == 0
        copies.append(next(Path(env["HOME"]).glob(f"jev-scratch/{name}_*/**/site-packages/dep.py")))
        assert not copies[-1].samefile(next(repo.path.glob(".venv/**/dep.py")))
    assert copies[0].samefile(copies[1])


@pytest.mark.parametrize("setting", ["packageImportMethod: hardlink", "enableGlobalVirtualStore: true"])
def test_a_check_cannot_write_to_the_users_packages_by_way_of_pnpms_store(repo, setting):
    repo.write("pnpm-workspace.yaml", setting)
    node_project(repo, "pnpm")
    guarded(repo, run=f"{NODE_CHECK} && echo written >> node_modules/dep/index.js")
    assert verify(repo).code == 0
    assert "written" not in repo.read("node_modules/dep/index.js")


def test_a_locked_dependency_beside_the_repository_is_copied_and_keyed(repo):
    repo.env |= {"npm_config_offline": "true", "npm_config_audit": "false", "npm_config_update_notifier": "false"}
    repo.write("../dep/package.json", json.dumps({"name": "dep", "version": "1.0.0"}))
    repo.write("../dep/index.js", "module.exports = 1")
    repo.write("package.json", json.dumps({"dependencies": {"dep": "file:../dep"}}))
    repo.write(".gitignore", "node_modules\n")
    assert repo.run(need_program("npm"), "install").code == 0
    guarded(repo, run=f"{NODE_CHECK} && touch node_modules/dep/written")
    assert verify(repo).code == 0
    assert not (repo.path / "../dep/written").exists()
    repo.write("../dep/index.js", "module.exports = 2")
    assert repo.jev("verify").code == 1


def test_a_proof_is_about_the_extras_that_were_installed(repo):
    uv = python_project(repo)
    extra = "[project.optional-dependencies]\nfast = ['dep']\n[tool.uv.sources]\ndep.path = 'dep-2-py3-none-any.whl'"
    repo.write("pyproject.toml", f"[project]\nname = 'app'\nversion = '1'\n{extra}")
    assert repo.run(uv, "sync").code == 0
    guarded(repo, run="! python -c 'import dep' 2>/dev/null")
    assert verify(repo).code == 0
    assert repo.run(uv, "sync", "--extra", "fast").code == 0
    assert repo.jev("verify").code == 1
