"""The library as MCP tools, on the official SDK."""

import asyncio
import json
import os
import signal
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import AcceptedElicitation, Context, Elicit, ElicitationResult, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations
from pydantic import BaseModel, Field

from jevdo import __version__
from jevdo.commands.workspace import Workspace
from jevdo.enums import Outcome
from jevdo.errors import JevError
from jevdo.integrations.mcp import results, tools
from jevdo.integrations.mcp.calls import Calls
from jevdo.masking import Masker
from jevdo.report.documents import Document
from jevdo.running.plan import Pick

_INSTRUCTIONS = (
    "This repository keeps its routine operations as reviewed Actions. Look at `list` before you work out a command, "
    "and prefer `run`: it leaves a receipt. Call `verify` before you say that a change is done. "
    "With `add`, save an operation that will be wanted again, unless the person "
    "says not to."
)
_READS = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
_RUNS = ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=False, open_world_hint=True)
_REPEATABLE = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=True)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=False, open_world_hint=False)


class Confirmation(BaseModel):
    confirm: bool = Field(description="Yes, run it")


class _StrictServer(MCPServer):
    """The SDK drops arguments that it does not know, so a misspelt `dry_run` would be a real run."""

    async def call_tool(self, name: str, arguments: dict[str, Any], *args: Any, **options: Any) -> Any:
        for tool in await self.list_tools():
            if tool.name == name:
                _require_known_arguments(tool, arguments)
        return await super().call_tool(name, arguments, *args, **options)


def _require_known_arguments(tool: Tool, arguments: Mapping[str, Any]) -> None:
    known = tool.input_schema["properties"]
    for argument in arguments:
        if argument not in known:
            raise ToolError(f"`{tool.name}` has no argument `{argument}`; it takes {', '.join(known) or 'none'}")


def serve(cwd: str, env: Mapping[str, str]) -> None:
    """Serve on stdin and stdout, until the client leaves."""
    calls = Calls(cwd, env)
    server = _StrictServer("jev", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    _add_library_tools(server, calls)
    _add_run_tool(server, calls)
    _add_verify_and_stop_tools(server, calls)
    try:
        asyncio.run(_serve_until_signalled(server, calls))
    finally:
        calls.stop()


async def _serve_until_signalled(server: MCPServer, calls: Calls) -> None:
    def leave(number: int) -> None:
        calls.stop()
        os._exit(128 + number)  # An ordinary exit would wait for the SDK's thread, which is reading stdin.

    # Unlike `signal.signal`, this wakes the loop whichever thread receives the signal.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, leave, number)
    await server.run_stdio_async()


async def _answer(calls: Calls, work: Callable[[Workspace], Document]) -> CallToolResult:
    """Return the masked result of `work`. Whatever is not a pass is an error, so that no client takes it for one."""
    masker = Masker(calls.env)
    try:
        document = masker.within(await calls.perform(work), for_model=True)
    except JevError as error:
        raise ToolError(masker.for_model(str(error))) from None
    text = TextContent(type="text", text=json.dumps(document, ensure_ascii=False))
    is_error = Outcome(document.get("outcome", Outcome.PASSED)).exit_code != 0
    return CallToolResult(content=[text], structured_content=document, is_error=is_error)


def _add_library_tools(server: MCPServer, calls: Calls) -> None:

    @server.tool("list", title="List the Actions", annotations=_READS)
    async def list_actions() -> Annotated[CallToolResult, results.ActionListSchema]:
        """Every Action, with its effect, its parameters and its status. Only active ones run without the person."""
        return await _answer(calls, tools.listing)

    @server.tool(title="Read receipts", annotations=_READS)
    async def log(
        action: Annotated[str | None, Field(description="Only this Action's runs")] = None,
        receipt: Annotated[int | None, Field(description="One receipt's id, to get its output", ge=1, lt=2**63)] = None,
        limit: Annotated[int, Field(ge=1, le=200)] = 10,
    ) -> Annotated[CallToolResult, results.ReceiptListSchema]:
        """Past runs, newest first. Each is about the content that it ran on, which may have changed since."""
        return await _answer(calls, lambda workspace: tools.read_log(workspace, action, receipt, limit))

    @server.tool(title="Add a draft Action", annotations=_ADDS)
    async def add(
        name: Annotated[str, Field(description="Lower-case letters, digits and -")],
        description: Annotated[str, Field(description="What it does; requests are matched against this")],
        run: Annotated[str, Field(description="A bash script, run from the repository's root")],
        effect: Literal["check", "fix", "change", "irreversible"] = "change",
        keys: Annotated[
            dict[str, Any] | None,
            Field(description='More keys, such as {"needs": ["build"], "service": true, "accept": [{"port": 8000}]}'),
        ] = None,
    ) -> Annotated[CallToolResult, results.ActionSchema]:
        """Save a new Action as a draft. Nothing is run, and no Action is replaced. A check changes no tracked file."""
        action = {"description": description, "effect": effect, "run": run, **(keys or {})}
        return await _answer(calls, lambda workspace: tools.add_draft(workspace, name, action))


def _add_run_tool(server: MCPServer, calls: Calls) -> None:
    """Add `run`. The SDK resolves its last three arguments first, and so asks the person before the tool starts."""

    async def call_of(
        action: str, params: dict[str, str] | None, project: str | None, files: list[str] | None, dry_run: bool
    ) -> tools.RunCall:
        return tools.RunCall(Pick(action, project, params or {}), dry_run, files or ())

    async def question_of(call: Annotated[tools.RunCall, Resolve(call_of)], context: Context) -> str:
        if not _can_ask(context):
            return ""
        try:
            return await calls.perform(lambda workspace: tools.question_for(workspace, call))
        except JevError:
            return ""  # The tool meets the same error, and reports it.

    async def ask(question: Annotated[str, Resolve(question_of)]) -> Confirmation | Elicit[Confirmation]:
        return Elicit(question, Confirmation) if question else Confirmation(confirm=False)

    @server.tool(title="Run an Action", annotations=_RUNS)
    async def run(
        action: Annotated[str, Field(description="An Action's name")],
        params: Annotated[dict[str, str] | None, Field(description="Values for its parameters")] = None,
        project: Annotated[str | None, Field(description="One of its projects")] = None,
        files: Annotated[
            list[str] | None,
            Field(description="For a check: only these files, from the root. One test is FILE::NAME"),
        ] = None,
        dry_run: Annotated[bool, Field(description="Only show the plan")] = False,
        *,
        call: Annotated[tools.RunCall, Resolve(call_of)],
        question: Annotated[str, Resolve(question_of)],
        reply: Annotated[ElicitationResult[Confirmation], Resolve(ask)],
    ) -> Annotated[CallToolResult, results.RunSchema]:
        """Run an Action after what it needs. A draft, or anything irreversible, runs only if the person confirms it."""
        confirmed = question if isinstance(reply, AcceptedElicitation) and reply.data.confirm else ""
        return await _answer(calls, lambda workspace: tools.run_action(workspace, call, confirmed))


def _add_verify_and_stop_tools(server: MCPServer, calls: Calls) -> None:

    @server.tool(title="Prove the changes", annotations=_REPEATABLE)
    async def verify(
        revision: Annotated[str | None, Field(description="A commit, instead of the working tree")] = None,
        fresh: Annotated[bool, Field(description="Ignore earlier proofs")] = False,
    ) -> Annotated[CallToolResult, results.RunSchema]:
        """Run the hooks' checks on what `git add -A` would commit. A pass counts for that commit and its push."""
        return await _answer(calls, lambda workspace: tools.verify(workspace, revision, fresh=fresh))

    @server.tool(title="Stop services", annotations=_REPEATABLE)
    async def stop(
        action: Annotated[str | None, Field(description="Only this service")] = None,
        project: Annotated[str | None, Field(description="Only this project's")] = None,
    ) -> Annotated[CallToolResult, results.StoppedSchema]:
        """Stop the services that jev started from this checkout."""
        return await _answer(calls, lambda workspace: tools.stop(workspace, action, project))


def _can_ask(context: Context) -> bool:
    """Return whether the client can show the person a form."""
    capabilities = context.client_capabilities
    if capabilities is None or capabilities.elicitation is None:
        return False
    # A client that names no mode supports forms.
    return capabilities.elicitation.form is not None or capabilities.elicitation.url is None
