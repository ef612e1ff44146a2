"""However a script is reached, it is part of the implementation. The real runner confirms that each route is one."""

import pytest
from routes import BY_PROGRAM, GOAL, READ_ONLY
from support import need_program

from jevdo.tasks.trace import follow

RUNNABLE = [
    pytest.param(program, *route, id=f"{program}: {name}")
    for program, routes in BY_PROGRAM.items()
    for name, route in routes.items()
]


def lay_out(repo, files):
    for path, text in files.items():
        repo.write(path, text.encode(), executable=True)
    repo.write(GOAL, f"#!/bin/sh\ntouch '{repo.path}/reached'\n", executable=True)


@pytest.mark.parametrize(
    ("program", "command", "files"),
    RUNNABLE + [pytest.param(None, *route, id=name) for name, route in READ_ONLY.items()],
)
def test_the_script_is_found_without_running_anything(repo, program, command, files):
    lay_out(repo, files)
    trace = follow(repo.snapshot(), command)
    assert GOAL in [part.path for part in trace.parts]
    assert trace.missing == ()
    assert not (repo.path / "reached").exists()


@pytest.mark.parametrize(("program", "command", "files"), RUNNABLE)
def test_the_real_runner_takes_the_route(repo, program, command, files):
    need_program(program)
    lay_out(repo, files)
    ran = repo.run("bash", "-c", command, env={"npm_config_update_notifier": "false"})
    assert (repo.path / "reached").exists(), ran.text
