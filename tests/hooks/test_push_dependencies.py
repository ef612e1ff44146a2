"""A check gets the packages that the commit locks, or else the user's, held against what the commit declares."""

import io
import json
import sys
import tarfile
import zipfile
from base64 import urlsafe_b64encode
from hashlib import sha256

import pytest
from pushing import assert_allowed, assert_refused, guarded
from support import need_program

NODE_CHECK = "node -e \"require('assert').equal(require('dep'), 1)\""
PYTHON_CHECK = "python -c 'import dep; exit(dep.value != 1)'"


def tarball(repo, version):
    files = {"package.json": json.dumps({"name": "dep", "version": f"{version}.0.0"})}
    files["index.js"] = f"module.exports = {version}"
    with tarfile.open(repo.path / f"dep-{version}.tgz", "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))


def wheel(repo, version, padding=""):
    code = f"value = {version}\n{padding}"
    info = f"dep-{version}.dist-info"
    digest = urlsafe_b64encode(sha256(code.encode()).digest()).decode().rstrip("=")
    with zipfile.ZipFile(repo.path / f"dep-{version}-py3-none-any.whl", "w") as archive:
        archive.writestr("dep.py", code)
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: dep\nVersion: {version}\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/RECORD", f"dep.py,sha256={digest},{len(code)}\n{info}/METADATA,,\n{info}/WHEEL,,\n")


def depend_on(repo, spec, **more):
    repo.write("package.json", json.dumps({"name": "app", "dependencies": {"dep": spec}, **more}))


def node_project(repo, manager="npm", ignored="", **more):
    need_program(manager)
    repo.env |= {"npm_config_offline": "true", "npm_config_audit": "false", "npm_config_update_notifier": "false"}
    repo.write(".gitignore", f"node_modules\n{ignored}\n")
    tarball(repo, 1)
    tarball(repo, 2)
    depend_on(repo, "file:dep-1.tgz", **more)
    installed = repo.run(manager, "install")
    assert installed.code == 0, installed.text


def python_project(repo):
    repo.env |= {"UV_OFFLINE": "1", "UV_PYTHON": sys.executable, "UV_LINK_MODE": "hardlink"}
    repo.write(".gitignore", ".venv\n__pycache__\n")
    wheel(repo, 1)
    wheel(repo, 2)
    return need_program("uv")


def verify(repo):
    repo.write("changes.txt", repo.commit())
    repo.commit()
    return repo.jev("verify")


@pytest.mark.parametrize("manager", ["npm", "pnpm"])
def test_what_is_locked_is_installed_once_and_must_fit_the_manifest(repo, manager):
    node_project(repo, manager)
    (repo.path / "node_modules/dep/index.js").unlink()
    guarded(repo, run=f"test ! -e node_modules/.cache && mkdir node_modules/.cache && {NODE_CHECK}")
    first = verify(repo)
    second = verify(repo)
    assert (first.code, second.code) == (0, 0), first.text + second.text
    assert ("installing" in first.text, "installing" in second.text) == (True, False)
    depend_on(repo, "file:dep-2.tgz")
    repo.commit()
    assert_refused(repo, because="could not install")


def test_an_install_is_repeated_after_a_check_altered_it_or_its_scripts_could_differ(repo):
    repo.write("schema.txt", "good")
    node_project(repo, scripts={"postinstall": "cp schema.txt node_modules/schema"})
    repo.action("setup", run="npm ci", inputs=["package-lock.json"])
    check = "grep good node_modules/schema && echo bad > node_modules/schema"
    guarded(repo, run=check, needs=["setup"])
    assert [repo.jev("verify", "--fresh").code for _ in range(2)] == [0, 0]
    repo.write("schema.txt", "bad")
    repo.commit()
    assert_refused(repo)


def test_an_install_is_repeated_for_a_changed_patch(repo):
    patch = (
        "diff --git a/index.js b/index.js\n--- a/index.js\n+++ b/index.js\n@@ -1 +1,2 @@\n+{}\n module.exports = 1\n"
    )
    repo.write("patches/dep.patch", patch.format("// patched"))
    node_project(repo, "pnpm", pnpm={"patchedDependencies": {"dep": "patches/dep.patch"}})
    guarded(repo, run=f"grep patched node_modules/dep/index.js && {NODE_CHECK}")
    assert_allowed(repo)
    repo.write("patches/dep.patch", patch.format("throw 1"))
    repo.commit()
    assert_refused(repo, because="could not install")


def test_an_install_is_repeated_for_a_changed_manifest_of_a_member(repo):
    repo.write("member/package.json", json.dumps({"name": "member"}))
    node_project(repo, workspaces=["member"])
    guarded(repo, run=NODE_CHECK)
    assert_allowed(repo)
    repo.write("member/package.json", json.dumps({"name": "member", "dependencies": {"other": "file:../dep-2.tgz"}}))
    repo.commit()
    assert_refused(repo, because="could not install")


def test_malformed_conflicts_are_left_to_uv_to_report(repo):
    uv = python_project(repo)
    project = "[project]\nname = 'app'\nversion = '1'\n[project.optional-dependencies]\nfast = []\n"
    repo.write("pyproject.toml", project)
    assert repo.run(uv, "sync").code == 0
    repo.write("pyproject.toml", f"{project}[tool.uv]\nconflicts = [1]\n")
    guarded(repo, run="python -c pass")
    assert_refused(repo, because="Failed to parse: pyproject.toml")


def test_a_checks_time_begins_after_the_install(repo, tmp_path):
    installed_at = tmp_path / "installed-at"
    node_project(repo, scripts={"postinstall": f"sleep 1 && date -u +%FT%TZ > {installed_at}"})
    guarded(repo, run=NODE_CHECK)
    assert "installing" in verify(repo).text
    [receipt] = json.loads(repo.jev("log", "--json").out)["receipts"]
    assert receipt["started"] >= installed_at.read_text().strip()


def test_a_needed_install_leaves_the_users_packages_until_the_lock_file_changes(repo):
    node_project(repo)
    repo.action("setup", run="npm ci")
    repo.action("test", run="true", effect="check", needs=["setup"])
    linked = repo.write("node_modules/linked/index.js", "")
    assert repo.jev("do", "test").code == 0
    assert linked.exists()
    repo.write("package-lock.json", repo.read("package-lock.json") + "\n")
    assert repo.jev("do", "test").code == 0
    assert not linked.exists()


def test_without_a_lock_file_the_users_node_packages_must_fit(repo):
    node_project(repo, ignored="package-lock.json")
    depend_on(repo, ">=1 <2")
    guarded(repo, run=NODE_CHECK)
    assert "your own packages (node_modules)" in verify(repo).text
    repo.write("node_modules/dep/index.js", "module.exports = 3")
    assert repo.jev("verify").code == 1
    depend_on(repo, "^2.0.0")
    assert "asks for dep@^2.0.0, and you have 1.0.0" in verify(repo).text
    repo.write("package.json", "{}")
    assert "declares other dependencies" in repo.jev("verify").text


def test_uv_installs_the_users_extras_without_their_edits_and_the_manifest_must_fit(repo):
    uv = python_project(repo)
    pyproject = """
        [project]
        name = "app"
        version = "1"
        requires-python = ">=3.11"
        optional-dependencies.test = ["dep==1"]
        [tool.uv]
        no-index = true
        find-links = ["."]
        """
    repo.write("pyproject.toml", pyproject)
    assert repo.run(uv, "sync", "--extra=test").code == 0
    next(repo.path.glob(".venv/lib/*/site-packages/dep.py")).write_text("value = 3\n")
    assert_allowed(guarded(repo, run=PYTHON_CHECK))
    repo.write("pyproject.toml", pyproject.replace("==1", "==2"))
    repo.commit()
    assert_refused(repo, because="to fit pyproject.toml")


def test_a_pin_in_an_included_file_is_held_against_the_users_packages(repo):
    uv = python_project(repo)
    repo.write("requirements.txt", "-c pins.txt\ndep\nabsent; python_version < '3'\n")
    repo.write("pins.txt", "dep==1\n")
    repo.run(uv, "venv")
    repo.run(uv, "pip", "install", "-p", ".venv", "dep-1-py3-none-any.whl")
    assert_allowed(guarded(repo, run=PYTHON_CHECK))
    repo.write("pins.txt", "dep==2\n")
    repo.commit()
    assert_refused(repo, because="pins.txt asks for dep==2, and you have 1")


@pytest.mark.parametrize("manager", ["poetry", "pipenv"])
def test_the_virtualenv_that_a_manager_keeps_elsewhere_is_found(repo, tmp_path, manager):
    uv = python_project(repo)
    venv = tmp_path / "managed"
    repo.run(uv, "venv", venv)
    repo.run(uv, "pip", "install", "-p", venv, "dep-1-py3-none-any.whl")
    # Like the real ones, it has a virtualenv only for the user's own directory, and prefers one that is active.
    script = f'#!/bin/sh\n[ "$1" = run ] && shift && exec "$VIRTUAL_ENV/bin/$@"\n[ . -ef {repo.path} ] && echo {venv}\n'
    repo.write(tmp_path / "bin" / manager, script, executable=True)
    repo.env["PATH"] = f"{tmp_path}/bin:/usr/bin:/bin"
    guarded(repo, run=f"{manager} run {PYTHON_CHECK}")
    assert verify(repo).code == 0
    next(venv.glob("lib/*/site-packages/dep.py")).write_text("value = 3\n")
    assert repo.jev("verify").code == 1


def test_a_step_that_cannot_use_packages_does_not_wait_for_them(repo):
    repo.write("package.json", "{}")
    repo.write("package-lock.json", "not a lock file")
    guarded(repo, run="grep -q lock package-lock.json")
    verified = verify(repo)
    assert (verified.code, "installing" in verified.text) == (0, False)
