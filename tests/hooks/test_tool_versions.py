"""Checks run the tools that the user's checkout selects, and a change behind a shim is a miss."""

import os

import pytest
from support import Checkout, need_program


def program(repo, path, code):
    repo.write(path, f"#!/bin/sh\nexit {code}\n", executable=True)


def verdict(repo):
    return repo.jev("verify").code


@pytest.fixture
def project(tmp_path, env):
    """A checkout two directories down, whose check runs a tool that its text does not name."""
    repo = Checkout.create(tmp_path / "work/team/repo", env)
    repo.write(".gitignore", ".fake-version\n.python-version\nmise.local.toml\n")
    repo.action("test", effect="check", hooks=["pre-push"], run="$(echo no)de")
    repo.commit()
    return repo


def test_a_tool_that_only_a_test_calls_is_in_the_key(project, tmp_path):
    project.env["PATH"] = f"{tmp_path}/bin:{project.env['PATH']}"
    program(project, tmp_path / "bin/node", 0)
    assert verdict(project) == 0
    program(project, tmp_path / "bin/node", 1)
    assert verdict(project) == 1


SHIM = """
    #!/bin/sh
    root=$(dirname "$0")/..
    here=$PWD
    until [ -z "$here" ] || [ -f "$here/.python-version" ]; do here=${here%/*}; done
    exec "$root/versions/$(cat "$here/.python-version" 2>/dev/null || cat "$root/version")/bin/node"
    """


def test_whatever_selects_the_version_behind_a_shim_counts(project, tmp_path):
    project.env["PATH"] = f"{tmp_path}/manager/shims:{project.env['PATH']}"
    project.write(tmp_path / "manager/shims/node", SHIM, executable=True)
    program(project, tmp_path / "manager/versions/good/bin/node", 0)
    program(project, tmp_path / "manager/versions/bad/bin/node", 1)
    nearer_and_nearer = [
        (tmp_path / "manager/version", "good", 0),
        (tmp_path / "work/.python-version", "bad", 1),
        (tmp_path / "work/team/.python-version", "good", 0),
        (".python-version", "bad", 1),
        (".python-version", "good", 0),
    ]
    for file, version, code in nearer_and_nearer:
        project.write(file, version)
        assert verdict(project) == code, file
    program(project, tmp_path / "manager/versions/good/bin/node", 1)
    assert verdict(project) == 1


@pytest.fixture
def mise(project, tmp_path):
    """Runs the real mise, which has node 1 (passes) and node 2 (fails) behind its shims."""
    path = need_program("mise")
    project.env |= {"MISE_OFFLINE": "1", "MISE_USE_VERSIONS_HOST": "0", "MISE_AUTO_INSTALL": "0"}
    project.env["PATH"] = f"{tmp_path}/home/.local/share/mise/shims:{project.env['PATH']}"

    def run(*args, cwd="."):
        ran = project.run(path, *args, cwd=cwd)
        assert ran.code == 0, ran.text

    for version, code in (("1", 0), ("2", 1)):
        program(project, tmp_path / f"node-{version}/bin/node", code)
        run("link", f"node@{version}.0.0", tmp_path / f"node-{version}")
    return run


def choose(repo, file, version):
    repo.write(file, f'[tools]\nnode = "{version}.0.0"\n')


def test_mises_global_parent_and_local_choices_count(project, mise):
    choose(project, "../../../home/.config/mise/config.toml", 1)
    assert verdict(project) == 0
    choose(project, "../../../home/.config/mise/config.toml", 2)
    assert verdict(project) == 1
    choose(project, "../.config/mise/conf.d/team.toml", 1)
    mise("trust", cwd="..")
    assert verdict(project) == 0
    choose(project, "mise.local.toml", 2)
    mise("trust")
    assert verdict(project) == 1


def test_mises_older_file_name_counts_too(project, mise):
    choose(project, "../.rtx.toml", 1)
    mise("trust", "../.rtx.toml")
    assert verdict(project) == 0
    choose(project, "../.rtx.toml", 2)
    assert verdict(project) == 1


def test_only_what_the_user_trusts_in_mise_runs(project, mise, tmp_path):
    loads = f"[env]\nLOADED = \"{{{{ exec(command='touch {tmp_path}/loaded') }}}}\"\n"
    project.write(".config/mise.toml", f'[tools]\nnode = "1.0.0"\n{loads}')
    project.commit()
    assert verdict(project) != 0
    assert not (tmp_path / "loaded").exists()
    mise("trust")
    decisions = os.listdir(tmp_path / "home/.local/state/mise/trusted-configs")
    assert verdict(project) == 0
    assert os.listdir(tmp_path / "home/.local/state/mise/trusted-configs") == decisions

    project.write("inner/mise.toml", loads.replace("loaded", "inner-loaded"))
    project.action("test", effect="check", hooks=["pre-push"], run="cd inner; node")
    project.commit()
    assert verdict(project) != 0
    assert not (tmp_path / "inner-loaded").exists()


def test_paranoid_trust_is_of_the_content(project, mise):
    project.env["MISE_PARANOID"] = "1"
    project.write("mise.toml", '[tools]\nnode = "1.0.0"\n# not trusted\n')
    project.commit()
    choose(project, "mise.toml", 1)
    mise("trust")
    assert verdict(project) != 0
    project.commit()
    assert verdict(project) == 0
