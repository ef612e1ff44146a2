"""The hooks of .pre-commit-hooks.yaml, installed from a git URL and run by real pre-commit and prek."""

import json
import sys
import sysconfig

import pytest
from pushing import add_remote, assert_allowed, assert_refused, commit_state
from support import PROJECT, Checkout, need_program

# The hook's virtualenv gets this jev and its dependencies through a .pth file, so that no package index is needed.
BACKEND = f"""
import zipfile

def build_wheel(directory, *rest, **options):
    files = {{
        "jevdo.pth": "import site; site.addsitedir({sysconfig.get_path("purelib")!r})",
        "hooks-1.dist-info/METADATA": "Metadata-Version: 2.1\\nName: hooks\\nVersion: 1\\n",
        "hooks-1.dist-info/WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n",
        "hooks-1.dist-info/entry_points.txt": "[console_scripts]\\njev = jevdo.cli.main:main\\n",
        "hooks-1.dist-info/RECORD": "",
    }}
    with zipfile.ZipFile(directory + "/hooks-1-py3-none-any.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
    return "hooks-1-py3-none-any.whl"
"""
WORKFLOW = {"on": "push", "jobs": {"lint": {"runs-on": "ubuntu-latest", "steps": [{"run": "sh lint.sh"}]}}}


@pytest.fixture(params=["pre-commit", "prek"])
def project(request, repo, tmp_path):
    manager = need_program(request.param)
    source = Checkout.create(tmp_path / "jevdo", repo.env)
    source.write(".pre-commit-hooks.yaml", (PROJECT / ".pre-commit-hooks.yaml").read_bytes())
    source.write("pyproject.toml", '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n')
    source.write("backend.py", BACKEND)
    hooks = [{"id": id, "additional_dependencies": []} for id in ("jev-check", "verify-before-push", "repro-ci-lint")]
    config = {"repos": [{"repo": f"file://{source.path}", "rev": source.commit(), "hooks": hooks}]}
    repo.write(".pre-commit-config.yaml", json.dumps(config))

    repo.write(".github/workflows/lint.yml", json.dumps(WORKFLOW))
    repo.write("lint.sh", "! grep untidy state\n")
    repo.write(".gitignore", ".venv\n")
    assert repo.run(sys.executable, "-m", "venv", "--without-pip", ".venv").code == 0
    repo.write(next(repo.path.glob(".venv/lib/*/site-packages")) / "only_in_the_project.py", "")
    repo.write("state", "good\n")
    repo.action(
        "test", run="python -c 'import only_in_the_project'; grep good state", effect="check", hooks=["pre-push"]
    )
    repo.commit()
    add_remote(repo)
    repo.env |= {"UV_OFFLINE": "1", "PIP_NO_INDEX": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    assert repo.run(manager, "install", "-t", "pre-commit", "-t", "pre-push").code == 0
    return repo


def test_all_three_hooks_judge_what_is_pushed_or_committed(project):
    project.git("branch", "first")
    commit_state(project, "broken")
    assert "passed on refs/heads/first only" in assert_allowed(project, "first")

    project.write("state", "good\n")
    project.git("add", "state")
    assert "test failed" in assert_refused(project, "main")

    commit_state(project, "good but untidy")
    project.write("state", "good\n")
    assert "sh lint.sh" in assert_refused(project, "main", because="repro-ci-lint")

    project.action("new", run="true", effect="check", hooks=["pre-push"])
    project.git("add", ".jev/actions")
    ran = project.run("git", "commit", "-m", "Without the review")
    assert ran.code == 1 and "jev review new" in ran.text, ran.text
    project.git("add", ".jev")
    project.git("commit", "-m", "With it")
