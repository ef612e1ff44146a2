"""Every form of the package, installed outside the checkout, does the main job."""

import os
import sys
import tarfile
import zipfile

import pytest
from shipping import committed_copy
from support import PROJECT, Checkout, need_program


@pytest.fixture
def sources(tmp_path_factory, env):
    """Built by the first test that asks."""
    path = tmp_path_factory.getbasetemp() / "package-source"
    if not (path / "dist").exists():
        project = committed_copy(path, env)
        built = project.run(need_program("uv"), "build", "--python", sys.executable, "--sdist", "--wheel")
        assert built.code == 0, built.text
    (wheel,), (sdist,) = path.glob("dist/*.whl"), path.glob("dist/*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{path.as_uri()}"}


def with_pip(repo, source, sources):
    """uv supplies the dependencies. The GitHub Action's test has pip resolve them, and build from the sources."""
    uv, venv = need_program("uv"), repo.path.with_name("venv")
    yield uv, "venv", "--python", sys.executable, venv
    yield uv, "pip", "install", "--python", venv, "-r", sources["wheel"].parent.with_name("pyproject.toml")
    yield sys.executable, "-m", "pip", "--python", venv, "install", "--no-compile", source
    yield "ln", "-s", venv / "bin/jev", repo.path.with_name("bin")


def with_uv_tool(repo, source, sources):
    yield need_program("uv"), "tool", "install", "--python", sys.executable, source


def test_the_packages_hold_real_schemas_and_hooks(sources):
    with zipfile.ZipFile(sources["wheel"]) as wheel, tarfile.open(sources["sdist"]) as sdist:
        top = sources["sdist"].name.removesuffix(".tar.gz")
        assert all(member.isfile() for member in sdist)
        for name in ("schemas/action.schema.json", "hooks/pre-push"):
            content = (PROJECT / name).read_bytes()
            assert wheel.read(f"jevdo/{name}") == content
            assert sdist.extractfile(f"{top}/{name}").read() == content
            assert sdist.extractfile(f"{top}/jevdo/{name}").read() == content


@pytest.mark.parametrize(("installer", "form"), [(with_pip, "wheel"), (with_uv_tool, "sdist"), (with_uv_tool, "git")])
def test_it_reviews_runs_and_guards_a_push(repo, tmp_path, sources, installer, form):
    (tmp_path / "bin").mkdir()
    for command in installer(repo, sources[form], sources):
        ran = repo.run(*command, env={"UV_TOOL_BIN_DIR": str(tmp_path / "bin")}, timeout=600)
        assert ran.code == 0, ran.text
    others = [entry for entry in repo.env["PATH"].split(os.pathsep) if not os.path.exists(f"{entry}/jev")]
    repo.env["PATH"] = os.pathsep.join([str(tmp_path / "bin"), *others])
    remote = Checkout.create(tmp_path / "remote", repo.env, "--bare")

    repo.draft("test", description="Run the tests", effect="check", run="test ! -e bug", hooks=["pre-push"])
    for words in (["review", "test", "--yes"], ["do", "run the tests"], ["install"]):
        ran = repo.run("jev", *words)
        assert ran.code == 0, ran.text
    repo.write("bug", "")
    repo.commit()
    pushed = repo.run("git", "push", remote.path, "main")
    assert (pushed.code, remote.git("for-each-ref")) == (1, "")
    assert "exit code 1" in pushed.text
