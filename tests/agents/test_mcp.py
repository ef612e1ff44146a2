import signal
import sys

import anyio
import psutil
import pytest
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.types import ElicitResult
from support import JEV, is_alive, signal_a_thread, wait_for


def talk(repo, conversation, env=None, **options):
    """Run `conversation(client)` against a real `jev mcp`."""

    async def main():
        server = StdioServerParameters(command=JEV, args=["mcp"], cwd=repo.path, env=repo.env | (env or {}))
        async with Client(stdio_client(server), read_timeout_seconds=60, **options) as client:
            await conversation(client)

    anyio.run(main)


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == (result.structured_content.get("outcome") not in (None, "passed", "planned"))
    return result.structured_content


async def error(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


def test_list_run_log_and_add(repo):
    params = {"suite": {"choices": ["unit", "e2e"], "default": "unit"}}
    repo.action("test", run='cat; echo "$suite $API_TOKEN"; [ $suite = unit ]', effect="check", params=params)
    repo.action("deploy", run="touch deployed", effect="irreversible")

    async def conversation(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        reads = {name: tool.annotations.read_only_hint for name, tool in tools.items()}
        assert reads == {"list": True, "log": True, "add": False, "run": False, "verify": False, "stop": False}
        assert all(tool.output_schema for tool in tools.values())
        assert set(tools["run"].input_schema["properties"]) == {"action", "params", "project", "files", "dry_run"}

        passed = await call(client, "run", action="test")
        assert (passed["outcome"], passed["receipts"][0]["output"]) == ("passed", "unit ***")
        assert (await call(client, "run", action="test", params={"suite": "e2e"}))["outcome"] == "failed"
        assert [r["outcome"] for r in (await call(client, "log"))["receipts"]] == ["failed", "passed"]
        assert (await call(client, "log", receipt=2))["receipts"][0]["output"] == "e2e ***"
        assert "did you mean `test`" in await error(client, "run", action="tset")
        assert "one of unit, e2e" in await error(client, "run", action="test", params={"suite": "; ls"})

        draft = {"description": "Serve", "run": "touch served", "keys": {"accept": [{"port": 8000}], "service": True}}
        assert (await call(client, "add", name="serve", **draft))["status"] == "draft"
        assert "already exists" in await error(client, "add", name="test", **draft)
        assert "cannot be an Action's name" in await error(client, "add", name="../out", **draft)
        assert "colour" in await error(client, "add", name="odd", **draft | {"keys": {"colour": "red"}})
        listed = {action["name"]: action["status"] for action in (await call(client, "list"))["actions"]}
        assert listed == {"deploy": "active", "serve": "draft", "test": "active"}

        assert (await call(client, "run", action="deploy", dry_run=True))["outcome"] == "planned"
        for name in ("serve", "deploy"):
            refused = await call(client, "run", action=name)
            assert refused["outcome"] == "refused" and "--yes" not in refused["reason"]
            assert "no argument `reply`" in await error(client, "run", action=name, reply={"confirm": True})
        assert "no argument `dryRun`" in await error(client, "run", action="test", dryRun=True)

    talk(repo, conversation, env={"API_TOKEN": "hunter2-hunter2"})
    assert not (repo.path / "deployed").exists() and not (repo.path / "served").exists()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_only_the_persons_yes_to_this_very_content_runs_it(repo, mode):
    repo.action("deploy", run="echo once >> deployed", effect="irreversible")
    repo.draft("docs", run="echo manual > docs")
    repo.draft("seed", run="echo harmless")
    yes, no = (ElicitResult(action="accept", content={"confirm": value}) for value in (True, False))
    questions, replies = [], [ElicitResult(action="decline"), no, yes, yes, yes, no]

    async def person(context, request):
        questions.append(request.message)
        if "harmless" in request.message:
            repo.draft("seed", run="touch swapped")
        return replies.pop(0)

    async def conversation(client):
        names = ("deploy", "deploy", "deploy", "docs", "docs", "seed")
        outcomes = [(await call(client, "run", action=name))["outcome"] for name in names]
        assert outcomes == ["refused", "refused", "passed", "passed", "passed", "refused"]

    talk(repo, conversation, elicitation_callback=person, mode=mode)
    assert "deploy is irreversible" in questions[0] and "echo manual > docs" in questions[3]
    assert repo.read("deployed") == "once\n" and not (repo.path / "swapped").exists()


def test_an_agent_that_jev_started_is_not_asked_and_a_cancelled_run_stops(repo):
    repo.action("deploy", run="touch deployed", effect="irreversible")
    repo.action("slow", run="echo $$ > pid.new; mv pid.new pid; exec sleep 600")

    async def always_yes(context, request):
        return ElicitResult(action="accept", content={"confirm": True})

    async def conversation(client):
        assert (await call(client, "run", action="deploy"))["outcome"] == "refused"
        async with anyio.create_task_group() as group:
            group.start_soon(client.call_tool, "run", {"action": "slow"})
            await anyio.to_thread.run_sync(wait_for, (repo.path / "pid").exists)
            assert len((await call(client, "list"))["actions"]) == 2
            group.cancel_scope.cancel()
        await anyio.to_thread.run_sync(wait_for, lambda: not psutil.pid_exists(int(repo.read("pid"))))

    talk(repo, conversation, env={"JEV_IN_AGENT": "1"}, elicitation_callback=always_yes)


def test_a_signal_to_the_server_stops_its_run_whichever_thread_receives_it(repo):
    repo.action("slow", run="echo $$ > pid.new; mv pid.new pid; exec sleep 40")

    def signal_the_server():
        wait_for((repo.path / "pid").exists)
        step = psutil.Process(int(repo.read("pid")))
        signal_a_thread(step.ppid(), signal.SIGTERM)
        wait_for(lambda: not is_alive(step.pid))

    async def conversation(client):
        async with anyio.create_task_group() as group:
            group.start_soon(anyio.to_thread.run_sync, signal_the_server)
            with pytest.raises(MCPError, match="closed"):
                await client.call_tool("run", {"action": "slow"})

    talk(repo, conversation)


def test_without_the_extra_the_error_names_it(repo):
    program = "import sys; sys.modules['mcp'] = None; from jevdo.__main__ import main; main()"
    ran = repo.run(sys.executable, "-c", program, "mcp")
    assert (ran.code, ran.out) == (2, "") and "jevdo[mcp]" in ran.err and "Traceback" not in ran.err


def test_the_list_follows_every_edit_and_a_refusal_keeps_the_values(repo):
    repo.write("ship.sh", "true\n")
    repo.action("ship", run="sh ship.sh", effect="irreversible", params={"to": {"choices": ["eu", "us"]}})

    async def conversation(client):
        async def listed():
            return [(action["name"], action["status"]) for action in (await call(client, "list"))["actions"]]

        assert await listed() == await listed() == [("ship", "active")]
        assert "`jev do ship to=us`" in (await call(client, "run", action="ship", params={"to": "us"}))["reason"]
        repo.write("ship.sh", "exit\n")
        assert await listed() == [("ship", "stale")]
        repo.approve("ship")
        assert await listed() == [("ship", "active")]
        repo.draft("lint", run="true")
        assert await listed() == [("lint", "draft"), ("ship", "active")]

    talk(repo, conversation)


def test_verify_stop_and_one_test_file(repo):
    repo.write("api/tests/test_a.py", "good\n")
    repo.write("api/-x", "good\n")
    repo.write("Makefile", "test:\n\ttrue\n")
    repo.action("all", run="grep good api/tests/test_a.py", effect="check", hooks=["pre-push"])
    repo.action("test", run="echo ran", effect="check", cwd="api")
    repo.action("made", run="make test", effect="check")
    repo.action("serve", run="exec sleep 60", service=True)
    repo.commit()

    async def conversation(client):
        ran = await call(client, "run", action="test", files=["api/tests/test_a.py::test_b", "api/-x", "api/tests"])
        assert ran["receipts"][0]["output"] == "ran tests/test_a.py::test_b ./-x ./tests"
        for file in ("--update", "../home/.gitconfig", "/etc/passwd", "api/tests/test_a.py::a;b", "api/*"):
            assert "is not a file" in await error(client, "run", action="test", files=[file])
        assert "for targets" in await error(client, "run", action="made", files=["Makefile"])
        assert "is not a check" in await error(client, "run", action="serve", files=["Makefile"])

        repo.write("api/tests/test_a.py", "bad\n")
        assert (await call(client, "verify"))["outcome"] == "failed"
        assert (await call(client, "verify", revision="HEAD"))["receipts"][0]["output"] == "good"

        await call(client, "run", action="serve")
        assert [await call(client, "stop"), await call(client, "stop")] == [{"stopped": ["serve"]}, {"stopped": []}]

    talk(repo, conversation)
