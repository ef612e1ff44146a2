"""Times every command and entry point, on a small and a large repository, beside peers that do the same job.

    python benchmarks/speed.py --peers DIR [--chart docs/speed.svg]

DIR holds the programs pre-commit, prek, task, poe and just. The check that they all run does nothing, so what is
timed is each tool's own cost.
"""

import argparse
import contextlib
import json
import os
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from chart import bar_chart
from harness import JEV, Case, commit, make_repository, private_env, race, run, write_action
from mcp import Client, StdioServerParameters, stdio_client
from mcp.types import ElicitResult

SIZES = {"small": (100, 10, 10), "actions": (100, 1000, 10), "files": (50_000, 10, 10), "receipts": (100, 10, 100_000)}
"""Files, Actions and receipts."""
TITLES = {"small": "Small", "actions": "1,000 Actions", "files": "50,000 files", "receipts": "100,000 receipts"}

STANDARD_IMPORTS = "import contextlib, hashlib, json, re, signal, sqlite3, subprocess, typing"

PEER_FILES = {
    ".pre-commit-config.yaml": """
repos:
  - repo: local
    hooks:
      - {id: noop, name: noop, entry: "true", language: system, pass_filenames: false, always_run: true}
""",
    "Taskfile.yml": """
version: "3"
tasks:
  noop: {cmds: ["true"]}
  proven: {cmds: ["true"], sources: ["src/**/*.py"]}
""",
    "pyproject.toml": '[tool.poe]\nexecutor = "simple"\n[tool.poe.tasks]\nnoop = "true"\n',
    "justfile": "noop:\n    true\n",
    ".gitignore": ".task\n.claude\n",
    ".github/workflows/lint.yml": """
on: push
jobs:
  lint:
    runs-on: ubuntu-latest
    steps: [{uses: actions/checkout@v4}, {run: ruff check .}]
""",
}


def build(root: Path, env: Mapping[str, str], files: int, actions: int, receipts: int) -> Path:
    make_repository(root, env, files)
    for name, text in PEER_FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    run([JEV, "init"], root, env)
    for draft in (root / ".jev/actions").iterdir():
        draft.unlink()
    hooks = ["pre-commit", "pre-push"]
    write_action(root, "noop", description="Run the unit tests", effect="check", run="true", hooks=hooks)
    for number in range(1, actions):
        write_action(root, f"job{number}", description=f"Build component{number}", run=f"echo {number}")
    run([JEV, "review", "--all", "--yes"], root, env)
    commit(root, env)
    time.sleep(1)  # git hashes again every file that is as new as the index.
    run(["git", "update-index", "--really-refresh"], root, env)
    run([JEV, "install"], root, env)
    run([JEV, "install", "--agent", "claude"], root, env)
    run([JEV, "do", "noop"], root, env)
    with sqlite3.connect(root / ".git/jev/jev.db") as store:
        copy = "INSERT INTO receipts SELECT NULL, action, commit_id, ?, body FROM receipts WHERE id = 1"
        store.executemany(copy, [(f"other content {number}",) for number in range(receipts - 1)])
    store.close()
    return root


@contextlib.contextmanager
def mcp_session(root: Path, env: Mapping[str, str]) -> Iterator[Callable[..., None]]:
    """Calls a tool of `jev mcp` through the SDK's own client."""

    async def decline(context: object, request: object) -> ElicitResult:
        """A client that can ask the person costs a little more, and real ones can."""
        return ElicitResult(action="decline")

    server = StdioServerParameters(command=JEV, args=["mcp"], cwd=root, env=dict(env))
    client = Client(stdio_client(server), elicitation_callback=decline)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):

        def call(tool: str, **arguments: str) -> None:
            if (result := portal.call(client.call_tool, tool, arguments)).is_error:
                raise SystemExit(f"{tool}: {result.content}")

        yield call


def cases(root: Path, env: Mapping[str, str], call: Callable[..., None]) -> Iterator[Case]:
    head = run(["git", "rev-parse", "HEAD"], root, env).strip()
    prompt = {
        "prompt": "add paging to the orders endpoint and update the tests for it",
        "cwd": str(root),
        "hook_event_name": "UserPromptSubmit",
    }
    edited = root / "src/d0/d0/f0.py"
    runner_files = [f"GITHUB_{name}={os.devnull}" for name in ("OUTPUT", "STEP_SUMMARY")]

    def jev(*words: str, name: str = "", **options) -> Case:
        return Case(name or f"jev {' '.join(words)}", [JEV, *words], root, **options)

    def edit() -> None:
        edited.write_text(f"value = {time.time_ns()}\n")

    def restore() -> None:
        (root / ".jev/actions/extra.yaml").unlink(missing_ok=True)
        edited.write_text("value = 0\n")
        os.utime(edited, (0, 1))  # An old time, so that the index settles at once.
        run(["git", "update-index", "--refresh"], root, env)

    yield Case("python -c pass", [sys.executable, "-c", "pass"])
    yield Case("python, with the standard modules that a hook needs", [sys.executable, "-c", STANDARD_IMPORTS])
    yield Case("git status", ["git", "status", "--porcelain"], root)
    yield jev("do", "noop", name="jev do NAME")
    yield Case("pre-commit run", ["pre-commit", "run", "noop"], root)
    yield Case("poe", ["poe", "noop"], root)
    yield Case("prek run", ["prek", "run", "noop"], root)
    yield Case("task", ["task", "noop"], root)
    yield Case("just", ["just", "noop"], root)
    yield jev("do", "run the unit tests", name="jev do REQUEST, offline")
    push = f"refs/heads/main {head} refs/heads/main {'0' * len(head)}\n"
    yield Case("pre-push hook, proven", [".git/hooks/pre-push", "origin", "url"], root, stdin=push)
    prek_hook = ["prek", "hook-impl", "--hook-type=pre-push", "--", "origin", "url"]
    yield Case("prek's pre-push hook", prek_hook, root, stdin=push)
    yield Case("task, up to date", ["task", "proven"], root)
    yield jev("hook", "pre-commit", name="pre-commit hook, proven")
    yield jev("verify", name="jev verify, proven")
    yield jev("hook", "prompt", name="prompt hook, passed on", stdin=json.dumps(prompt))
    yield Case("MCP run", lambda: call("run", action="noop"))
    yield Case("MCP list", lambda: call("list"))
    yield Case("GitHub Action's step", ["env", *runner_files, "JEV_INPUT_REQUEST=noop", JEV, "github"], root)
    yield jev("ci", "lint", "--dry-run")
    yield from (jev(word) for word in ("list", "check", "log", "review", "init", "stop", "doctor", "--help"))
    yield jev("show", "noop", name="jev show")
    yield jev("do", "noop", name="jev do NAME, one file edited", before=edit)
    yield jev("add", "extra", "-d", "Say hello", "--", "echo", name="jev add", before=restore)
    yield jev("try", "extra", name="jev try")
    yield jev("remove", "extra", name="jev remove")


def peak_megabytes(root: Path, env: Mapping[str, str]) -> float:
    """Measured from a bare parent, because a child inherits its parent's high-water mark."""
    report = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:]); print(r.getrusage(-1).ru_maxrss)"
    peak = int(run([sys.executable, "-c", report, JEV, "do", "noop"], root, env))
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def report(times: Mapping[tuple[str, str], float], megabytes: float) -> None:
    unit = times["small", "jev do NAME"]
    print(f"Times as multiples of `jev do NAME` in the small repository ({unit * 1000:.0f} ms, {megabytes:.0f} MB).\n")
    print(f"| | {' | '.join(TITLES.values())} |\n|---|{'---:|' * len(TITLES)}")
    for name in dict.fromkeys(name for _, name in times):
        print(f"| {name} | {' | '.join(f'{times[size, name] / unit:.2f}' for size in SIZES)} |")
    print("\n| Ratio | Measured |\n|---|---:|")
    for size, name, other_size, other in (
        ("small", "jev do NAME", "small", "pre-commit run"),
        ("small", "jev do NAME", "small", "poe"),
        ("actions", "jev do NAME", "small", "jev do NAME"),
        ("files", "jev do NAME", "files", "git status"),
        ("small", "jev do REQUEST, offline", "small", "jev do NAME"),
        ("actions", "jev do REQUEST, offline", "actions", "jev do NAME"),
        ("small", "pre-push hook, proven", "small", "prek's pre-push hook"),
        ("files", "pre-push hook, proven", "files", "task, up to date"),
        ("small", "prompt hook, passed on", "small", "jev do NAME"),
        ("small", "MCP run", "small", "jev do NAME"),
    ):
        against = other if other_size == size else "the same, small"
        ratio = times[size, name] / times[other_size, other]
        print(f"| {name} ({TITLES[size].lower()}) to {against} | {ratio:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peers", required=True, type=Path)
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--chart", type=Path)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as directory, contextlib.ExitStack() as stack:
        env = private_env(Path(directory, "home"), options.peers.resolve())
        roots = {size: build(Path(directory, size), env, *counts) for size, counts in SIZES.items()}
        servers = {size: stack.enter_context(mcp_session(root, env)) for size, root in roots.items()}
        everything = [
            case._replace(name=(size, case.name))
            for size, root in roots.items()
            for case in cases(root, env, servers[size])
        ]
        times = race(everything, env, options.rounds)
        report(times, peak_megabytes(roots["small"], env))

    if options.chart:
        runners = ("just", "prek run", "task", "jev do NAME", "poe", "pre-commit run")
        proofs = ("git status", "pre-push hook, proven", "task, up to date")
        groups = {
            "One check that does nothing, 100 files": {name: times["small", name] for name in runners},
            "Already proven, 50,000 files": {name: times["files", name] for name in proofs},
        }
        options.chart.write_text(bar_chart(groups, highlighted=("jev do NAME", "pre-push hook, proven")))


if __name__ == "__main__":
    main()
