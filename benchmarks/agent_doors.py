"""What the prompt hook and an MCP call cost, beside `jev do NAME` for an Action that does nothing."""

import argparse
import json
import tempfile
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from harness import JEV, Case, commit, make_repository, private_env, race, run, write_action
from mcp import Client, StdioServerParameters, stdio_client
from mcp.types import ElicitResult

PROMPTS = {
    "prompt: new work": "add paging to the orders endpoint and update the tests for it",
    "prompt: a question": "why does the build take so long?",
    "prompt: a reply": "yes",
}


async def decline(context: object, request: object) -> ElicitResult:
    """A client that can ask the person costs a little more, and real ones can."""
    return ElicitResult(action="decline")


def measure(directory: Path, files: int, actions: int, rounds: int) -> dict[str, float]:
    env = private_env(directory / "home")
    root = make_repository(directory / "repo", env, files)
    for name in ("test", "build", *(f"task-{number}" for number in range(actions - 2))):
        write_action(root, name, run="true", effect="check")
    run([JEV, "review", "--all", "--yes"], root, env)
    run([JEV, "install", "--agent", "claude"], root, env)
    commit(root, env)
    server = StdioServerParameters(command=JEV, args=["mcp"], cwd=root, env=env)
    client = Client(stdio_client(server), elicitation_callback=decline)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):

        def call(tool: str, **arguments: str) -> None:
            if (result := portal.call(client.call_tool, tool, arguments)).is_error:
                raise SystemExit(f"{tool}: {result.content}")

        cases = [Case("jev do NAME", [JEV, "do", "test"], root)]
        for name, prompt in PROMPTS.items():
            message = json.dumps({"prompt": prompt, "hook_event_name": "UserPromptSubmit"})
            if "additionalContext" not in run([JEV, "hook", "prompt"], root, env, message) and prompt != "yes":
                raise SystemExit(f"the hook gave no context for: {prompt}")
            cases.append(Case(name, [JEV, "hook", "prompt"], root, stdin=message))
        cases.append(Case("MCP: run", lambda: call("run", action="test")))
        cases += [Case(f"MCP: {tool}", lambda tool=tool: call(tool)) for tool in ("list", "log")]
        return race(cases, env, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in (("--files", 200), ("--actions", 20), ("--rounds", 15)):
        parser.add_argument(option, type=int, default=default)
    with tempfile.TemporaryDirectory() as directory:
        medians = measure(Path(directory), **vars(parser.parse_args()))
    print("| Case | Median ms | Ratio |\n|---|---|---|")
    for name, seconds in medians.items():
        print(f"| {name} | {seconds * 1000:.0f} | {seconds / medians['jev do NAME']:.2f} |")


if __name__ == "__main__":
    main()
