"""Arguments after `--` get past a task runner to the test runner, or are refused."""

import json
import os

import pytest
from support import need_program

from jevdo.errors import JevError
from jevdo.library.action import build_action
from jevdo.running.forwarding import forward

ARGS = ("-k", "a or $b")
NOXFILE = "@nox.session\ndef test(session):\n  session.run('pytest', *session.posargs)\n"
TOX = "[testenv]\nskip_install = true\nallowlist_externals = pytest\ncommands = pytest {posargs}\n"
STAND_IN = '#!/bin/sh\neval "set -- $PYTEST_ADDOPTS \\"\\$@\\""\nprintf "<%s>" "$@"\n'


def package(**scripts):
    return {"package.json": json.dumps({"scripts": scripts})}


def delivered(repo, files, run, args=ARGS):
    for path, text in files.items():
        repo.write(path, text)
    return forward(build_action("a", "a.yaml", {"description": "A", "run": run}), args, repo.snapshot()).args


@pytest.mark.parametrize(
    ("run", "files"),
    [
        ("make test", {"Makefile": "test:\n\t@pytest $(PYTEST_ARGS)\n"}),
        ("make test", {"Makefile": "test:\n\t@pytest\n"}),
        ("just test", {"justfile": "test:\n  @pytest\n"}),
        ("just test", {"justfile": "test *args:\n  @pytest {{args}}\n"}),
        ("just test", {"justfile": 'set positional-arguments\ntest *args:\n  @pytest "$@"\n'}),
        ("just test", {"justfile": "test a b:\n  @pytest {{a}} {{quote(b)}}\n"}),
        ("npm run test", package(test="true && npm run unit", unit="pytest")),
        ("tox -e py", {"tox.ini": TOX}),
        ("nox -s test", {"noxfile.py": f"import nox\nnox.options.default_venv_backend = 'none'\n{NOXFILE}"}),
    ],
)
def test_they_reach_the_test_runner(repo, run, files):
    need_program(run.split()[0])
    for path, text in files.items():
        repo.write(path, text)
    repo.write("bin/pytest", STAND_IN, executable=True)
    repo.action("test", run=run)
    ran = repo.jev("do", "test", "--", *ARGS, env={"PATH": f"{repo.path / 'bin'}:{os.environ['PATH']}"})
    assert "<-k><a or $b>" in ran.out


@pytest.mark.parametrize(
    ("run", "files", "separator"),
    [
        ("uv run tox -e py", {"tox.ini": "[testenv]\ncommands = pytest {posargs}"}, ("--",)),
        ("nox -s test", {"noxfile.py": NOXFILE}, ("--",)),
        ("task test", {"Taskfile.yml": "tasks:\n  test: jest {{.CLI_ARGS}}\n"}, ("--",)),
        ("npm run test -- --run", package(test="vitest"), ()),
        ("pnpm run test", package(test="eslint . && jest"), ()),
    ],
)
def test_a_runner_gets_the_separator_that_it_needs(repo, run, files, separator):
    assert delivered(repo, files, run) == (*separator, *ARGS)


def test_a_runners_own_spelling_is_kept(repo):
    assert delivered(repo, package(test="jest"), "npm test", ("--", "-t")) == ("--", "-t")
    assert delivered(repo, {"Makefile": "test:\n\tjest\n"}, "make test", ("V=1", "-j2")) == ("V=1", "-j2")


@pytest.mark.parametrize(
    ("run", "files"),
    [
        ("tox -e py", {"tox.ini": "[testenv]\ncommands = pytest"}),
        ("make test", {"Makefile": "test:\n\tcc $(CFLAGS) a.c\n\tgo test\n"}),
        ("just test", {"justfile": "test:\n  jest\n"}),
        ("npm run test", package(test="jest && eslint .")),
        ("npm run test", package(test="run-s unit", unit="jest")),
    ],
)
def test_a_task_with_no_place_for_them_is_refused(repo, run, files):
    with pytest.raises(JevError, match="would not pass the arguments on"):
        delivered(repo, files, run)
