"""Imports in the scratch checkout lead to the commit, however the package was installed, and the venv is untouched."""

import json
import sys
import sysconfig

import pytest
from pushing import assert_allowed, assert_judges_the_commit, assert_refused, contents, guarded
from support import JEV, Checkout, need_program

GOOD, BROKEN = "def main():\n    print(42)\n", "def main():\n    print(41)\n"
RUNS, PLACES = ["pytest", ".venv/bin/pytest", "uv run pytest"], ["inside", "outside", "shared"]
MODULE = "src/sample/answer.py"
PYPROJECT = """
[project]
name = "sample"
version = "1"
requires-python = ">=3.11"
dependencies = []
scripts = {answer = "sample.answer:main"}

[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""
# A build backend in the project itself, so that no test needs a package index.
BACKEND = """
import pathlib, tomllib, zipfile

def write(directory, files):
    scripts = tomllib.loads(pathlib.Path("pyproject.toml").read_text())["project"]["scripts"]
    info = {
        "METADATA": "Metadata-Version: 2.1\\nName: sample\\nVersion: 1\\n",
        "WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n",
        "entry_points.txt": "[console_scripts]\\n" + "".join(f"{k} = {v}\\n" for k, v in scripts.items()),
    }
    files |= {f"sample-1.dist-info/{name}": text for name, text in info.items()}
    files["sample-1.dist-info/RECORD"] = "".join(f"{name},,\\n" for name in [*files, "sample-1.dist-info/RECORD"])
    with zipfile.ZipFile(f"{directory}/sample-1-py3-none-any.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
    return "sample-1-py3-none-any.whl"

def build_wheel(directory, *rest, **options):
    return write(directory, {str(p)[4:]: p.read_text() for p in pathlib.Path("src").rglob("*.py")})

def build_editable(directory, *rest, **options):
    return write(directory, {"sample.pth": str(pathlib.Path("src").resolve())})
"""
TEST = """
import subprocess, sys, pathlib
from sample.answer import main

def test_the_script():
    assert subprocess.check_output([pathlib.Path(sys.executable).with_name("answer")]) == b"42\\n"
"""
# Starting pytest itself would take most of each case's time, so one case does and the others only call the test.
QUICK_PYTEST = "import runpy; runpy.run_path('tests/test_answer.py')['test_the_script']()"
REAL_PYTEST = f"import sys; sys.path.append({sysconfig.get_path('purelib')!r}); import pytest; sys.exit(pytest.main())"


def python_project(repo, run, venv, editable=True, pytest_script=QUICK_PYTEST):
    uv = need_program("uv")
    repo.env |= {"UV_OFFLINE": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    files = {"pyproject.toml": PYPROJECT, "backend.py": BACKEND, "tests/test_answer.py": TEST, MODULE: GOOD}
    for name, text in (files | {"src/sample/__init__.py": "", ".gitignore": ".venv\n__pycache__\nuv.lock\n"}).items():
        repo.write(name, text)
    assert repo.run(uv, "venv", "--python", sys.executable, venv).code == 0
    assert repo.run(uv, "pip", "install", "--python", venv, *["-e"] * editable, ".").code == 0
    repo.write(venv / "bin/pytest", f"#!{venv}/bin/python\n{pytest_script}\n", executable=True)
    return guarded(repo, run=run)


def activate(repo, venv):
    repo.env |= {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{repo.env['PATH']}"}


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("where", PLACES)
def test_the_commits_package_is_the_one_tested(repo, tmp_path, where, run):
    editable = RUNS.index(run) != PLACES.index(where)  # Each way of running and each place gets both kinds of install.
    venv = tmp_path / "outside" if where == "outside" else repo.path / ".venv"
    project = python_project(repo, run, venv, editable)
    if where == "shared":
        project.git("worktree", "add", "-q", "../linked")
        project = Checkout(tmp_path / "linked", project.env)
    if where == "shared" and run != "pytest":
        (project.path / ".venv").symlink_to(venv)
    elif where != "inside":
        activate(project, venv)
        project.env["UV_PROJECT_ENVIRONMENT"] = str(venv)
    assert_judges_the_commit(project, MODULE, GOOD, BROKEN, venv)


def test_a_virtualenv_named_venv_need_not_be_active_unless_a_manager_keeps_its_own(repo):
    venv = repo.path / "venv"
    repo.write(".git/info/exclude", "venv\n")
    project = python_project(repo, "pytest", venv)
    assert_judges_the_commit(project, MODULE, GOOD, BROKEN, venv)

    project.action("where", run='echo "in $VIRTUAL_ENV"', effect="change")
    assert f"in {venv}" in project.jev("do", "where").out
    project.write("poetry.lock", "")
    assert f"in {venv}" not in project.jev("do", "where").out


def test_with_pytest_itself_and_spaces_in_every_path(tmp_path, env):
    repo = Checkout.create(tmp_path / "my project", env | {"XDG_CACHE_HOME": str(tmp_path / "my cache")})
    project = python_project(repo, "pytest -q", repo.path / ".venv", pytest_script=REAL_PYTEST)
    assert_judges_the_commit(project, MODULE, GOOD, BROKEN)


@pytest.mark.parametrize("editable", [True, False])
def test_a_module_that_the_commit_lacks_is_not_found(repo, editable):
    project = python_project(repo, "pytest", repo.path / ".venv", editable)
    assert_allowed(project)
    project.git("rm", "-q", "--cached", MODULE)
    project.git("commit", "-q", "--no-verify", "-m", "Forget a file")
    assert "No module named" in assert_refused(project)


def test_a_pass_on_an_old_installed_copy_is_not_reused(repo):
    project = python_project(repo, "pytest", repo.path / ".venv", editable=False)
    project.write(MODULE, BROKEN)
    project.commit()
    assert project.jev("do", "test").code == 0
    assert_refused(project)


def test_an_entry_point_is_the_commits(repo):
    project = python_project(repo, "pytest", repo.path / ".venv")
    assert_judges_the_commit(project, "pyproject.toml", PYPROJECT, PYPROJECT.replace(":main", ":gone"))
    project.commit()
    assert_refused(project)


def test_a_project_that_does_not_build_is_unverified(repo):
    project = python_project(repo, "pytest", repo.path / ".venv", editable=False)
    project.write("backend.py", "raise SystemExit('no compiler')\n")
    project.commit()
    assert_refused(project, because="unverified")


def test_a_shell_script_installs_the_project_only_if_it_may_start_python(repo):
    script = '#!/bin/sh\nset -e\nfound=$(grep -c good state | sed -n 1p)\n[ "$found" = 1 ]\n'
    repo.write("scripts/check", script, executable=True)
    project = python_project(repo, "scripts/check", repo.path / ".venv", editable=False)
    project.write("backend.py", "raise SystemExit('no compiler')\n")
    project.commit()
    assert_allowed(project)

    project.write("scripts/check", script + "${TOOL:-grep} -V\n", executable=True)
    project.approve()
    project.commit()
    assert_refused(project, because="no compiler")


def test_the_copy_follows_the_users_packages_and_the_commit_must_declare_them(repo):
    project = python_project(repo, "python -c 'import extra'", repo.path / ".venv")
    assert_refused(project)
    site = next(project.path.glob(".venv/lib/*/site-packages"))
    project.write(site / "extra.py", "")
    project.write(site / "extra-1.dist-info/RECORD", "extra.py,,\n")
    project.write("pyproject.toml", PYPROJECT.replace("dependencies = []", 'dependencies = ["extra"]'))
    assert_refused(project, because="pyproject.toml declares other dependencies")
    project.commit()
    assert_allowed(project)


def test_a_set_up_does_not_find_what_only_the_working_tree_declares(repo):
    project = python_project(repo, "true", repo.path / ".venv")
    project.action("setup", run="uv pip install -e .")
    project.action("test", run="python -c 'import extra'", effect="check", hooks=["pre-push"], needs=["setup"])
    project.commit()
    site = next(project.path.glob(".venv/lib/*/site-packages"))
    project.write(site / "extra.py", "")
    project.write(site / "extra-1.dist-info/RECORD", "extra.py,,\n")
    project.write("pyproject.toml", PYPROJECT.replace("dependencies = []", 'dependencies = ["extra"]'))
    before = contents(project.path)
    assert "No module named" in assert_refused(project)
    assert contents(project.path) == before


def test_an_environment_that_is_not_copied_is_overlaid(repo, tmp_path):
    venv = tmp_path / "shared"
    project = python_project(repo, "pytest", venv)
    config = venv / "pyvenv.cfg"
    config.write_text(config.read_text().replace("site-packages = false", "site-packages = true"))
    activate(project, venv)
    assert_judges_the_commit(project, MODULE, GOOD, BROKEN, venv)


def test_a_finder_in_the_users_site_packages_is_redirected_without_a_venv(repo, tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("python", "python3"):
        (tmp_path / "bin" / name).symlink_to(sys._base_executable)
    repo.env["PATH"] = f"{tmp_path}/bin:{repo.env['PATH']}"
    site = repo.run("python", "-m", "site", "--user-site").out.strip()
    repo.write(f"{site}/__editable__.sample.pth", "import __editable___sample_finder\n")
    repo.write(
        f"{site}/__editable___sample_finder.py", f"import sys\nsys.path.append({json.dumps(f'{repo.path}/src')})\n"
    )
    repo.write(MODULE, GOOD)
    project = guarded(repo, run="python -c 'from sample.answer import main; main()' | grep 42")
    assert_judges_the_commit(project, MODULE, GOOD, BROKEN, site)


def test_a_tool_linked_from_an_environment_that_is_not_active_is_redirected(repo, tmp_path):
    venv = tmp_path / "tools"
    project = python_project(repo, "pytest", venv)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/pytest").symlink_to(venv / "bin/pytest")
    project.env["PATH"] = f"{tmp_path}/bin:{project.env['PATH']}"
    assert_judges_the_commit(project, MODULE, GOOD, BROKEN, venv)


@pytest.mark.parametrize("run", ["{venv}/bin/pytest", '. "$HOME/env/bin/activate"; pytest'])
def test_an_environment_named_by_its_full_path_is_unverified(repo, tmp_path, run):
    venv = tmp_path / "home/env"
    assert_refused(python_project(repo, run.format(venv=venv), venv), because="would import the project from your own")


def test_a_copy_that_a_skipped_set_up_installed_is_brought_up_to_date(repo, tmp_path):
    project = python_project(repo, "true", tmp_path / "unused")
    project.action("setup", run=f"uv venv -p {sys.executable}; uv pip install -p .venv .", inputs=["pyproject.toml"])
    project.action("test", run=".venv/bin/answer | grep 42", effect="check", hooks=["pre-push"], needs=["setup"])
    assert_judges_the_commit(project, MODULE, GOOD, BROKEN)


def test_an_editable_install_of_another_clone_is_replaced(repo, tmp_path):
    venv = tmp_path / "outside"
    original = python_project(repo, "pytest", venv)
    original.git("clone", "-q", ".", "../clone")
    clone = Checkout(tmp_path / "clone", original.env)
    activate(clone, venv)
    clone.write(MODULE, BROKEN)
    clone.commit()
    assert (clone.run(JEV, "do", "test").code, clone.run(JEV, "verify").code) == (0, 1)


def test_a_virtualenv_that_the_set_up_first_makes_there_is_used(repo, tmp_path):
    project = python_project(repo, "true", tmp_path / "unused")
    project.action("setup", run=f"uv venv --clear -p {sys.executable} && uv pip install -p .venv -e .")
    project.action("test", run="answer | grep 42", effect="check", hooks=["pre-push"], needs=["setup"])
    assert_judges_the_commit(project, MODULE, GOOD, BROKEN)
