"""A push in a workspace: one leaf of 20 packages against prek running all, and turbo's cache hits.

python benchmarks/monorepo.py --prek PATH --turbo PATH

It needs node and npm, and installs nothing. Each package's test computes for `--seconds`.
"""

import argparse
import itertools
import json
import re
import tempfile
from pathlib import Path

from harness import JEV, Case, commit, private_env, race, run

PACKAGES = 20
LEAF = f"packages/p{PACKAGES - 1}"
QUIET_TURBO = {"TURBO_TELEMETRY_DISABLED": "1", "TURBO_NO_UPDATE_NOTIFIER": "1", "TURBO_DAEMON": "false"}
TEST = """\
const {{ test }} = require("node:test");
test("it adds up", () => {{
  require("node:assert").equal(require("../index.js"), {expected});
  for (let used; (used = process.cpuUsage()).user + used.system < {microseconds}; );
  require("node:fs").appendFileSync({log}, "ran\\n");
}});
"""
PREK_CONFIG = """\
repos:
  - repo: local
    hooks:
      - {id: test, name: test, entry: npm test, language: system, pass_filenames: false, stages: [pre-push]}
"""


def write(file: Path, content: object) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))


def make_workspace(root: Path, env: dict[str, str], test_script: str, seconds: float) -> Path:
    """Return a repository with a remote, in which every package depends on the first."""
    npm = f"npm@{run(['npm', '--version'], None, env).strip()}"
    keys = {"name": "root", "packageManager": npm, "workspaces": ["packages/*"], "scripts": {"test": test_script}}
    write(root / "package.json", keys)
    write(root / ".gitignore", "node_modules\n.turbo\n")
    log = json.dumps(str(root.with_suffix(".log")))
    for number in range(PACKAGES):
        package = root / "packages" / f"p{number}"
        manifest = {"name": f"@bench/p{number}", "version": "1.0.0", "scripts": {"test": "node --test"}}
        if number:
            write(package / "package.json", manifest | {"dependencies": {"@bench/p0": "*"}})
            write(package / "index.js", f'module.exports = require("@bench/p0") + {number};\n')
        else:
            write(package / "package.json", manifest)
            write(package / "index.js", "module.exports = 0;\n")
        write(package / "test/index.test.js", TEST.format(expected=number, microseconds=seconds * 1e6, log=log))

    run(["npm", "install", "--offline", "--no-audit", "--no-fund"], root, env)
    run(["git", "init", "-q", "-b", "main"], root, env)
    run(["git", "init", "-q", "--bare", root.with_suffix(".git")], root, env)
    run(["git", "remote", "add", "origin", root.with_suffix(".git")], root, env)
    return root


def adopt_jev(root: Path, env: dict[str, str]) -> None:
    """Take the Actions as `jev init` drafts them."""
    commit(root, env)
    run([JEV, "init"], root, env)
    run([JEV, "review", "--yes"], root, env)
    commit(root, env)
    run([JEV, "install"], root, env)


def tests_run_by(command: list[str], root: Path, env: dict[str, str]) -> int:
    log = root.with_suffix(".log")
    log.write_text("")
    run(command, root, env)
    return len(re.findall("ran", log.read_text()))


def one_leaf(work: Path, env: dict[str, str], options: argparse.Namespace) -> None:
    with_jev = make_workspace(work / "jev", env, "npm test --workspaces", options.seconds)
    adopt_jev(with_jev, env)
    with_prek = make_workspace(work / "prek", env, "npm test --workspaces", options.seconds)
    write(with_prek / ".pre-commit-config.yaml", PREK_CONFIG)
    commit(with_prek, env)
    run([options.prek, "install", "--hook-type", "pre-push"], with_prek, env)

    edits = itertools.count()

    def change_leaf(root: Path) -> None:
        write(root / LEAF / "notes.js", f"// {next(edits)}\n")
        commit(root, env)

    push = ["git", "push", "-q", "origin", "main"]
    cases = [
        Case("jev", push, with_jev, lambda: change_leaf(with_jev)),
        Case("prek", push, with_prek, lambda: change_leaf(with_prek)),
    ]
    seconds = race(cases, env, rounds=options.rounds)
    change_leaf(with_jev)
    print(f"one leaf of {PACKAGES} changed: jev {seconds['jev']:.2f} s, prek {seconds['prek']:.2f} s")
    print(f"  ratio {seconds['jev'] / seconds['prek']:.3f}; jev ran {tests_run_by(push, with_jev, env)} test")


def turbo_hits(work: Path, env: dict[str, str]) -> None:
    root = make_workspace(work / "turbo", env, "turbo run test", 0)
    write(root / "turbo.json", {"tasks": {"test": {"dependsOn": ["^test"]}}})
    adopt_jev(root, env)
    changes = {"first run": "README.md", "docs only": "docs/guide.md", "one leaf": f"{LEAF}/notes.js"}
    for name, file in changes.items():
        write(root / file, "// New\n")
        commit(root, env)
        by_hand = PACKAGES - tests_run_by(["npm", "test"], root, env)
        in_push = PACKAGES - tests_run_by(["git", "push", "-q", "origin", "main"], root, env)
        print(f"turbo's cache hits of {PACKAGES}, {name}: {in_push} in the push, {by_hand} by hand")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prek")
    parser.add_argument("--turbo", type=Path)
    parser.add_argument("--seconds", type=float, default=0.5, help="CPU time of each package's test")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        work = Path(directory)
        if options.prek:
            one_leaf(work, private_env(work / "home"), options)
        if options.turbo:
            turbo_hits(work, private_env(work / "home", options.turbo.absolute().parent) | QUIET_TURBO)


if __name__ == "__main__":
    main()
