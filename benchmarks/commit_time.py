"""The CPU time of a commit under jev: beside pre-commit and prek on click, and beside `git status` on many files.

python benchmarks/commit_time.py --click CLONE --hooks DIRECTORY --pre-commit PATH --prek PATH
"""

import argparse
import functools
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from harness import JEV, Case, commit, cpu_seconds, make_repository, private_env, race, run, write_action

COMMIT = ["git", "commit", "-q", "-m", "Change"]
WARM_UP = 2
CLICK_FILES = ("src/click/globals.py", "src/click/utils.py", "src/click/parser.py")
# What the managers need in order to install the hooks from the user's own package index.
INDEX_VARIABLES = ("PIP_", "UV_INDEX", "UV_DEFAULT_INDEX", "SSL_", "REQUESTS_CA")


def stage_edits(root: Path, files: Sequence[str], env: Mapping[str, str]) -> None:
    for name in files:
        with (root / name).open("a") as stream:
            stream.write("\n\n# edited\n" if "# edited" not in (root / name).read_text() else "# edited\n")
    run(["git", "add", *files], root, env)


def copy_of_click(clone: Path, hooks: Path, root: Path, env: Mapping[str, str]) -> Path:
    """Return a clone whose hooks come from `hooks`, less uv-lock, which asks the package index."""
    run(["git", "clone", "-q", clone, root], None, env)
    file = root / ".pre-commit-config.yaml"
    config = re.sub(r"  - repo: \S+/uv-pre-commit\n(    .*\n)+", "", file.read_text())
    file.write_text(re.sub(r"repo: https://\S+/", f"repo: {hooks}/", config))
    commit(root, env)
    return root


def on_click(options: argparse.Namespace, work: Path, env: Mapping[str, str]) -> None:
    programs = {"jev": JEV, "pre-commit": options.pre_commit, "prek": options.prek}
    cases = []
    for name, program in programs.items():
        root = copy_of_click(options.click, options.hooks, work / name, env)
        if name == "jev":
            write_action(root, "pre-commit", run="prek run", effect="fix", hooks=["pre-commit"])
            run([JEV, "review", "--all", "--yes"], root, env)
            commit(root, env)
        run([program, "install"], root, env)
        cases.append(Case(name, COMMIT, root, functools.partial(stage_edits, root, CLICK_FILES, env)))
    times = race(cases, env, options.rounds, WARM_UP, clock=cpu_seconds)
    print(f"click, against pre-commit: {times['jev'] / times['pre-commit']:.2f}x")
    print(f"click, against prek: {times['jev'] / times['prek']:.2f}x")
    show_times(times)


def on_many_files(options: argparse.Namespace, work: Path, env: Mapping[str, str]) -> None:
    root = make_repository(work / "many", env, options.files)
    write_action(root, "format", run="true", effect="fix", paths=["*.py"], hooks=["pre-commit"])
    run([JEV, "review", "--all", "--yes"], root, env)
    commit(root, env)
    run([JEV, "install"], root, env)
    edit = functools.partial(stage_edits, root, [f"src/d0/d0/f{number}.py" for number in range(3)], env)
    cases = [
        Case("jev", COMMIT, root, edit),
        Case("no hook", [*COMMIT, "--no-verify"], root, edit),
        Case("git status", ["git", "status"], root),
    ]
    times = race(cases, env, options.rounds, WARM_UP, clock=cpu_seconds)
    ratio = (times["jev"] - times["no hook"]) / times["git status"]
    print(f"{options.files} files, added to a commit: {ratio:.2f}x git status")
    show_times(times)


def show_times(times: Mapping[str, float]) -> None:
    print("  " + ", ".join(f"{name} {seconds:.3f} s" for name, seconds in times.items()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--click", type=Path, help="a clone of pallets/click; needs the next three")
    parser.add_argument("--hooks", type=Path, help="a directory with clones of click's hook repositories, by name")
    for peer in ("pre-commit", "prek"):
        parser.add_argument(f"--{peer}", type=lambda path: Path(path).absolute(), help="the program")
    parser.add_argument("--files", type=int, default=50_000, help="0 leaves that part out")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    if options.click and not (options.hooks and options.pre_commit and options.prek):
        parser.error("give --click with --hooks, --pre-commit and --prek")
    with tempfile.TemporaryDirectory() as directory:
        work = Path(directory)
        env = {name: value for name, value in os.environ.items() if name.startswith(INDEX_VARIABLES)}
        env |= private_env(work / "home", *([options.prek.parent] if options.prek else []))
        if options.click:
            on_click(options, work, env)
        if options.files:
            on_many_files(options, work, env)


if __name__ == "__main__":
    main()
