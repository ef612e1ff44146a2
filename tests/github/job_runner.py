"""Runs action.yml's steps as GitHub's runner does, and reads what they leave by the runner's rules."""

import json
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from ruamel.yaml import YAML
from support import PROJECT

ACTION = YAML(typ="safe").load(PROJECT / "action.yml")
BASH = ("bash", "--noprofile", "--norc", "-e", "-o", "pipefail")
COMMAND = re.compile(r"^\s*::([^: ]+) ?(.*?)::(.*)|##\[([^\] ]+) ?([^\]]*)\](.*)")


class Command(NamedTuple):
    name: str
    properties: dict
    message: str

    @property
    def place(self):
        return self.name, self.properties.get("file"), self.properties.get("line")


class Used(NamedTuple):
    code: int
    log: str
    outputs: dict
    summary: str

    @property
    def commands(self):
        return obeyed(self.log)

    @property
    def html(self):
        return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(self.summary)

    @property
    def receipts(self):
        return json.loads(self.outputs["receipts"])


def obeyed(log):
    commands, token = [], None
    for match in filter(None, map(COMMAND.search, re.split(r"\r\n|\r|\n", log))):
        name, properties, message = (group for group in match.groups() if group is not None)
        if token:
            token = None if name == token else token
        elif name == "stop-commands":
            token = message
        else:
            pairs = (pair.partition("=") for pair in properties.split(",") if pair)
            commands.append(Command(name, {key: unquote(value) for key, _, value in pairs}, unquote(message)))
    assert token is None, "commands were left off"
    return commands


class Job:
    """`source`: the copy of jev to install. Without one, the Python that runs the tests stands in for that step."""

    def __init__(self, checkout, event=None, source=None, **variables):
        self.checkout, self.source = checkout, source
        self.temp = Path(tempfile.mkdtemp(dir=checkout.path.parent))
        (self.temp / "event.json").write_text(json.dumps(event or {"ref": "refs/heads/main"}))
        self.env = {
            "CI": "true",
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_PATH": str(self.temp / "event.json"),
            "GITHUB_RUN_ATTEMPT": "1",
            "GITHUB_RUN_ID": "7",
            "GITHUB_WORKSPACE": str(checkout.path),
            "PATH": checkout.env["PATH"],
            "RUNNER_TEMP": str(self.temp),
            **variables,
        }

    def use(self, **inputs):
        given = {name.replace("_", "-"): value for name, value in inputs.items()}
        assert given.keys() <= ACTION["inputs"].keys()
        context = {f"inputs.{name}": given.get(name, spec["default"]) for name, spec in ACTION["inputs"].items()}
        context |= {"steps.python.outputs.python-path": sys.executable, "steps.install.outputs.python": sys.executable}

        def fill(text):
            def value(match):
                return next(filter(None, (context.get(name.strip()) for name in match[1].split("||"))), "")

            return re.sub(r"\$\{\{(.*?)\}\}", value, text)

        log = summary = ""
        for step in ACTION["runs"]["steps"]:
            if "run" in step and (self.source or step["id"] != "install"):
                env = {name: fill(text) for name, text in step["env"].items()}
                env["GITHUB_ACTION_PATH"] = str(self.source or PROJECT)
                done = self.run(fill(step["run"]), env, fill(step.get("working-directory", ".")))
                context |= {f"steps.{step['id']}.outputs.{name}": value for name, value in done.outputs.items()}
                log, summary = log + done.log, summary + done.summary
                if done.code:
                    break
        return Used(done.code, log, {name: fill(spec["value"]) for name, spec in ACTION["outputs"].items()}, summary)

    def run(self, script, env=None, cwd="."):
        """A `run` step with `shell: bash`."""
        directory = Path(tempfile.mkdtemp(dir=self.temp))
        files = {name: directory / name for name in ("GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY")}
        for file in files.values():
            file.touch()
        (directory / "step.sh").write_text(script)
        env = self.env | {name: str(file) for name, file in files.items()} | (env or {})
        ran = self.checkout.run(*BASH, directory / "step.sh", env=env, cwd=cwd, timeout=600)
        assert "Traceback" not in ran.text, ran.text
        outputs, paths, summary = (file.read_text() for file in files.values())
        self.env["PATH"] = os.pathsep.join([*paths.split("\n")[:-1], self.env["PATH"]])
        return Used(ran.code, ran.text, dict(line.split("=", 1) for line in outputs.split("\n") if line), summary)
