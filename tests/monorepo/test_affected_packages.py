"""A change runs the checks of the packages that it can affect, and no others."""

import json
import os

import pytest
from support import need_program
from workspace_support import adopt, lock_with_npm, node_package, verify

from jevdo.commands.workspace import Workspace
from jevdo.git.entries import TreeListing
from jevdo.monorepo.reach import Reach
from jevdo.packages.install_inputs import reads_whole_tree
from jevdo.running.plan import Pick
from jevdo.selection.cache import remember_picks
from jevdo.store.database import Store


def test_an_npm_workspace_from_init_to_a_package_added_later(repo):
    root = {"private": True, "workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces --if-present"}}
    repo.write("package.json", json.dumps(root))
    repo.write(".gitignore", "node_modules\n")
    node_package(repo, "packages/lib")
    node_package(repo, "packages/app", dependencies={"@acme/lib": "*"}, test="assert.equal(require('@acme/lib'), 1)")
    node_package(repo, "packages/leaf")
    lock_with_npm(repo)
    adopt(repo)
    assert verify(repo) == (0, {"setup", "test[lib]", "test[app]", "test[leaf]"})

    # The new dependency is not declared, which npm allows.
    repo.write("packages/leaf/index.js", "require('assert').equal(require('@acme/lib'), 1);")
    assert verify(repo) == (0, {"test[leaf]"})
    repo.write("packages/lib/index.js", "module.exports = 2;")
    assert verify(repo) == (1, {"test[lib]", "test[app]", "test[leaf]"})

    node_package(repo, "packages/new")
    repo.commit()
    refused = repo.jev("verify")
    assert refused.code == 4 and "packages/new/package.json" in refused.text
    repo.approve()
    assert "test[new]" in repo.jev("do", "--dry-run", "test").text


def test_a_package_is_proven_apart_from_the_scripts_of_others_and_after_the_builds_that_it_loads(repo):
    root = {"workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces"}}
    repo.write("package.json", json.dumps(root))
    repo.write(".gitignore", "built\n")
    for name, scripts in {"lib": {"build": "x", "test": "x"}, "leaf": {"test": "x"}}.items():
        node_package(repo, f"packages/{name}", scripts=scripts)
        repo.write(f"packages/{name}/test.sh", "test -e index.js")
    repo.action("build", run="touch built", workspace={"ecosystem": "node", "script": "build"})
    keys = {"workspace": {"ecosystem": "node", "script": "test"}, "source": {"file": "package.json", "task": "test"}}
    repo.action("test", run="sh test.sh", effect="check", hooks=["pre-push"], needs=["^build", "build"], **keys)
    assert verify(repo) == (0, {"build[lib]", "test[lib]", "test[leaf]"})

    node_package(repo, "packages/leaf", scripts={"test": "other"}, main="other.js")
    repo.write("packages/leaf/test.sh", "test -e ../lib/built")
    repo.approve()
    assert verify(repo) == (0, {"build[lib]", "test[leaf]"})
    node_package(repo, "packages/leaf", scripts={"test": "other"}, bin="other.js")
    assert verify(repo) == (0, {"build[lib]", "test[lib]", "test[leaf]"})

    root["scripts"]["test"] += " && node e2e.js"
    repo.write("package.json", json.dumps(root))
    repo.commit()
    refused = repo.jev("verify")
    assert refused.code == 4 and "node e2e.js" in refused.text and "not run" in refused.text


def test_a_package_is_built_after_what_it_needs_and_goes_by_any_of_its_names(repo):
    repo.write("package.json", json.dumps({"workspaces": ["{apps,libs}/**"]}))
    build = {"build": "tsc"}
    node_package(repo, "apps/app", "@acme/shop", scripts=build, dependencies={"ui": "workspace:@acme/ui@*"})
    node_package(repo, "libs/ui", scripts={}, devDependencies={"core": "file:../deep/core"})
    node_package(repo, "libs/deep/core", scripts=build, devDependencies={"@acme/ui": "*"})
    node_package(repo, "libs/other", scripts=build)
    adopt(repo)
    for name in ("app", "apps/app/", "@acme/shop", "shop"):
        steps = repo.jev("do", "--dry-run", "--json", "build", name).json["steps"]
        assert [step["project"] for step in steps] == ["core", "app"]
    assert repo.jev("do", "--dry-run", "--json", "please build @acme/shop").json["steps"][-1]["project"] == "app"


def test_a_pick_is_remembered_and_forgotten_by_a_packages_full_name(repo):
    repo.write("package.json", json.dumps({"workspaces": ["packages/*"]}))
    node_package(repo, "packages/app")
    node_package(repo, "packages/lib")
    adopt(repo)
    request = "frobnicate @acme/app"
    with Workspace(repo.caller()) as workspace:
        remember_picks(request, [Pick("test", "app", {})], workspace.library(), workspace.store)
    assert repo.jev("do", "--dry-run", "--json", request).json["selector"] == "remembered"
    assert "forgot 1" in repo.jev("forget", request).out


def test_a_uv_workspace(repo):
    uv = need_program("uv")
    repo.write("pyproject.toml", "[tool.uv.workspace]\nmembers = ['libs/*']\n[dependency-groups]\ndev = ['pytest']\n")
    repo.write(".gitignore", ".venv\n__pycache__\n")
    for name, source in {"core": "VALUE = 1", "app": "from core import VALUE", "leaf": "VALUE = 1"}.items():
        build = "[build-system]\nrequires = ['uv_build']\nbuild-backend = 'uv_build'\n"
        repo.write(f"libs/{name}/pyproject.toml", f"[project]\nname = '{name}'\nversion = '1'\n{build}")
        repo.write(f"libs/{name}/src/{name}/__init__.py", source)
        repo.write(f"libs/{name}/tests/test_it.py", f"import {name}\ndef test_it():\n    assert {name}.VALUE == 1\n")
    assert repo.run(uv, "lock").code == 0
    adopt(repo)
    assert verify(repo) == (0, {"test[core]", "test[app]", "test[leaf]"})
    repo.write("data.txt", "A file at the root")
    assert verify(repo) == (0, {"test[core]", "test[app]", "test[leaf]"})
    repo.write("libs/core/src/core/__init__.py", "VALUE = 2")
    assert verify(repo) == (1, {"test[core]", "test[app]"})


def test_a_pnpm_workspace(repo):
    pnpm = need_program("pnpm")
    repo.env |= {"npm_config_offline": "true", "npm_config_update_notifier": "false"}
    repo.write("package.json", json.dumps({"private": True, "scripts": {"test": "pnpm -r test"}}))
    repo.write("pnpm-workspace.yaml", "packages: ['p/*']\n")
    repo.write(".gitignore", "node_modules\n")
    node_package(repo, "p/core")
    uses_core = "assert.equal(require('@acme/core'), 1)"
    node_package(repo, "p/app", dependencies={"@acme/core": "workspace:*"}, test=uses_core)
    node_package(repo, "p/leaf")
    assert repo.run(pnpm, "install").code == 0
    adopt(repo)
    assert verify(repo) == (0, {"setup", "test[core]", "test[app]", "test[leaf]"})
    repo.write("p/core/index.js", "module.exports = 2;")
    assert verify(repo) == (1, {"test[core]", "test[app]"})


def test_a_yarn_workspace(repo):
    yarn = need_program("yarn")
    repo.env |= {"YARN_DISABLE_SELF_UPDATE_CHECK": "true"}
    root = {"private": True, "workspaces": ["p/*"], "scripts": {"test": "yarn workspaces run test"}}
    repo.write("package.json", json.dumps(root))
    repo.write(".gitignore", "node_modules\n")
    node_package(repo, "p/core")
    node_package(repo, "p/app", dependencies={"@acme/core": "*"}, test="assert.equal(require('@acme/core'), 1)")
    node_package(repo, "p/leaf")
    assert repo.run(yarn, "install", "--offline").code == 0
    adopt(repo)
    assert verify(repo) == (0, {"setup", "test[core]", "test[app]", "test[leaf]"})
    repo.write("p/core/index.js", "module.exports = 2;")
    assert verify(repo) == (1, {"test[core]", "test[app]"})


def outcome_of_tests(repo):
    """Verify, and leave the linters out of the steps that ran."""
    code, steps = verify(repo)
    return code, {step for step in steps if step.startswith("test")}


def test_a_cargo_workspace(repo):
    cargo = need_program("cargo")
    repo.env |= {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))}
    repo.env |= {"RUSTUP_AUTO_INSTALL": "0", "CARGO_NET_OFFLINE": "true"}
    repo.write("Cargo.toml", "[workspace]\nmembers = ['p/*']\nresolver = '2'\n")
    repo.write(".gitignore", "target\n")
    for name in ("base", "app", "leaf"):
        dependencies = "[dependencies]\nbase = {path = '../base'}" if name == "app" else ""
        repo.write(f"p/{name}/Cargo.toml", CRATE.format(name, f"version = '1.0.0'\nedition = '2021'\n{dependencies}"))
        repo.write(f"p/{name}/src/lib.rs", "pub const VALUE: u8 = 1;\n")
    repo.write("p/app/tests/value.rs", "#[test]\nfn value() {\n    assert_eq!(base::VALUE, 1);\n}\n")
    assert repo.run(cargo, "generate-lockfile").code == 0
    adopt(repo)
    assert outcome_of_tests(repo) == (0, {"test[base]", "test[app]", "test[leaf]"})
    repo.write("p/base/src/lib.rs", "pub const VALUE: u8 = 2;\n")
    assert outcome_of_tests(repo) == (1, {"test[base]", "test[app]"})


def test_a_go_workspace(repo):
    need_program("go")
    repo.env |= {"GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}
    repo.write("go.work", "go 1.19\nuse (\n\t./p/core\n\t./p/app\n\t./p/leaf\n)\n")
    for name in ("core", "app", "leaf"):
        repo.write(f"p/{name}/go.mod", f"module x.test/{name}\n\ngo 1.19\n")
        repo.write(f"p/{name}/value.go", f"package {name}\n\nconst Value = 1\n")
    test = """\
package app

import (
\t"testing"

\t"x.test/core"
)

func TestValue(t *testing.T) {
\tif core.Value != 1 {
\t\tt.Fail()
\t}
}
"""
    repo.write("p/app/value_test.go", test)
    adopt(repo)
    assert outcome_of_tests(repo) == (0, {"test[core]", "test[app]", "test[leaf]"})
    repo.write("p/core/value.go", "package core\n\nconst Value = 2\n")
    assert outcome_of_tests(repo) == (1, {"test[core]", "test[app]"})


CRATE = "[package]\nname = '{}'\n{}"
WORKSPACES = {
    "node": {
        "pnpm-workspace.yaml": "packages: ['p/**']",
        **{f"p/{name}/package.json": json.dumps({"name": f"@x/{name}", "bin": {f"{name}-cli": "x"}}) for name in "abc"},
        "p/b/src/index.js": "",
    },
    "python": {
        "pyproject.toml": "[tool.uv.workspace]\nmembers = ['p/*']",
        **{f"p/{name}/pyproject.toml": f"[project]\nname = 'x-{name}'" for name in "abc"},
        **{f"p/{name}/src/acme/{name}_mod/__init__.py": "" for name in "abc"},
    },
    "rust": {
        "Cargo.toml": "[workspace]\nmembers = ['p/*']\n[workspace.dependencies]\nbee = {path = 'p/b', package = 'x-b'}",
        **{f"p/{name}/Cargo.toml": CRATE.format(f"x-{name}", "") for name in "abc"},
    },
    "go": {
        "go.work": "go 1.22\nuse (\n\t./p/a // one\n\t./p/b\n)\nuse ./p/c\n",
        **{f"p/{name}/go.mod": f"module x.test/{name}\n" for name in "abc"},
    },
}
BASE_URL = '{"baseUrl": "p"}'
PYTEST_PLUGIN = "\n[tool.pytest]\naddopts = ['-p', 'acme.b_mod']\n[tool.coverage.run]\nsource = ['acme.c_mod']"
ROUTES_FROM_A_TO_B = [
    ("node", {"p/a/x.ts": "import x from '@x/b/sub'"}),
    ("node", {"p/a/test/x.js": "require('../../b')"}),
    ("node", {"p/a/test/x.js": "read(path.join(__dirname, '..', '..', 'b', 'data.json'))"}),
    ("node", {"p/a/package.json": '{"name": "@x/a", "scripts": {"test": "b-cli check"}}'}),
    ("node", {"p/a/x.js": "require('../../tools/helper')", "tools/helper.js": "require('../p/b/src')"}),
    ("node", {"p/a/x.ts": "import '#bee/x'", "tsconfig.json": '{"paths": {"#bee/*": ["p/b/src/*"], "c": ["p/c"]}}'}),
    ("node", {"jest.config.js": "module.exports = {setupFiles: ['./p/b/src/index.js']}"}),
    ("node", {"package.json": '{"devDependencies": {"@x/b": "*"}}', ".prettierignore": "p/c"}),
    ("node", {"p/a/x.js": "// See `@x/c`.\nimport(`@y/${name}`)", "p/b/package.json": '{"name": "@y/b"}'}),
    ("node", {"p/a/link": "->../b/src"}),
    ("node", {"p/a/link": "->../../node_modules/@x/b"}),
    ("node", {"p/a/x.ts": "import 'b/src'", "tsconfig.json": '{"baseUrl": "p", "include": ["p/c", "p/*/src"]}'}),
    ("node", {"p/a/x.ts": "import 'b'", "tsconfig.json": '{"paths": {"*": ["p/*/src"]}}'}),
    ("node", {"p/a/x.ts": "import '$b'", "tsconfig.json": '{"paths": {"$b": ["b/src"]}}', "tsconfig.a.json": BASE_URL}),
    ("node", {"p/a/x.ts": "import '~/x'", "tsconfig.json": '{"paths": {"~/*": ["s/*"]}}', "s/x.ts": "import '@x/b'"}),
    ("node", {"tsconfig.json": '{"typeRoots": ["./p/b/src"], "references": [{"path": "./p/c"}]}'}),
    ("node", {"tsconfig.json": '{"include": ["p/b/src/globals.d.ts", "p/c/src"]}'}),
    ("node", {"package.json": '{"mocha": {"require": "./p/b/src"}, "scripts": {"c": "pnpm -F @x/c test"}}'}),
    ("node", {"p/a/x.js": "execSync('npx b-cli check')", "knip.json": '{"ignoreWorkspaces": ["@x/c"]}'}),
    ("node", {"eslint.config.js": "import b from './p/b/src'; export default [{files: ['p/c/x.js'], plugins: {b}}]"}),
    ("python", {"p/a/pyproject.toml": "[tool.pyright]\nvenvPath = '../..'", "p/a/t.py": "import acme.b_mod"}),
    ("python", {"p/a/t.py": "import helper", "tools/helper.py": "import acme.b_mod", "other.py": "import acme.c_mod"}),
    ("python", {"p/a/t.py": "os.system('python -m acme.b_mod')"}),
    ("python", {"pytest.ini": "[pytest]\naddopts = -p acme.b_mod.fixtures"}),
    ("python", {"pyproject.toml": WORKSPACES["python"]["pyproject.toml"] + PYTEST_PLUGIN}),
    ("python", {"p/a/t.py": "from acme import (\n    b_mod,\n)"}),
    ("python", {"p/a/t.py": "importlib.import_module('acme.b_mod.x')"}),
    ("python", {"p/a/t.py": "Path(__file__).parents[1] / 'b'"}),
    ("python", {"p/a/pyproject.toml": "[project]\nname = 'x-a'\n[dependency-groups]\ndev = ['X_B>=1']"}),
    ("python", {"p/a/tests/__init__.py": "import tests, acme.b_mod", "p/c/tests/__init__.py": ""}),
    ("node", {"p/a/guide.md": "See `@x/c`.\n\n```js\nimport {\n  b,\n} from '@x/b'\n```\n"}),
    ("python", {"p/a/guide.md": "See `acme.c_mod`.\n\n```py\nfrom acme import (\n    b_mod,\n)\n```\n"}),
    ("python", {"p/a/guide.rst": ">>> import acme.b_mod\n"}),
    ("python", {"p/a/t.py": "from acme import a_mod, \\\n    b_mod\n"}),
    ("python", {"p/a/t.py": "from acme import (  # noqa (x)\n    b_mod,\n)\n"}),
    ("python", {"tox.ini": "[pytest]\naddopts = -p acme.b_mod"}),
    ("python", {"conftest.py": "import acme.b_mod"}),
    ("rust", {"p/a/Cargo.toml": CRATE.format("x-a", "[target.'cfg(unix)'.dev-dependencies]\nbee.workspace = true")}),
    ("rust", {"p/a/Cargo.toml": CRATE.format("x-a", "[lib]\npath = '../b/lib.rs'")}),
    ("rust", {"p/a/src/lib.rs": 'include_str!("../../b/data.txt");'}),
    ("rust", {"p/a/tests/t.rs": 'Command::new("cargo").args(["run", "-p", "x-b"])', "p/a/src/lib.rs": '"x-c"'}),
    ("go", {"p/a/a.go": 'import "x.test/b/sub"'}),
    ("go", {"p/c/go.mod": "module x.test/c\nreplace other.test/y => ../b\n"}),
]


@pytest.mark.parametrize(("ecosystem", "files"), ROUTES_FROM_A_TO_B)
def test_every_way_of_reading_another_package_is_a_dependency(repo, ecosystem, files):
    for name, content in (WORKSPACES[ecosystem] | files).items():
        if content.startswith("->"):
            os.symlink(content.removeprefix("->"), repo.path / name)
        else:
            repo.write(name, content)
    snapshot = repo.snapshot()
    reach = Reach(snapshot, TreeListing(snapshot), Store(snapshot.repo.common_dir), ecosystem, "")
    assert reach.from_package("p/a").intersection(reach.files) == {"p/a", "p/b"}


@pytest.mark.parametrize(
    ("scripts", "is_split"),
    [
        ({"test": "pnpm --color -r run test"}, True),
        ({"test": 'pnpm --filter "@acme/*" test', "pretest": "pnpm run build"}, True),
        ({"test": "pnpm --filter @acme/lib test"}, False),
        ({"test": "pnpm -r --filter '!@acme/lib' test"}, False),
        ({"test": "pnpm -r test", "pretest": "pnpm run build && eslint ."}, False),
        ({"test": "pnpm -r test", "pretest": "pnpm run build", "build": "pnpm -r build && rollup -c"}, False),
    ],
)
def test_a_root_script_is_split_only_if_nothing_is_lost_or_added(repo, scripts, is_split):
    repo.write("package.json", json.dumps({"scripts": {"build": "pnpm --filter './packages/*' run build"} | scripts}))
    repo.write("pnpm-workspace.yaml", "packages: ['packages/*']\n")
    for name in ("lib", "app"):
        node_package(repo, f"packages/{name}", scripts={"build": "tsc", "test": "node --test"})
    adopt(repo)
    steps = repo.jev("do", "--dry-run", "--json", "test").json["steps"]
    projects = {step["project"] for step in steps if step["action"] == "test"}
    assert (projects == {"lib", "app"}) == is_split
    if is_split and "pretest" in scripts:
        assert {step["project"] for step in steps if step["action"] == "build"} == {"lib", "app"}


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("get-caller-file: 2.0.5", False),
        ("'@web3-react/injected-connector': 6.0.7", False),
        ("copied: file:packages/app", True),
    ],
)
def test_only_a_copied_directory_in_the_lock_file_ties_the_install_to_every_file(repo, entry, expected):
    repo.write("package.json", "{}")
    repo.write("pnpm-lock.yaml", f"snapshots:\n  yargs@17.7.2:\n    dependencies:\n      {entry}\n")
    repo.commit()
    assert reads_whole_tree(repo.snapshot(), "node", "") == expected
