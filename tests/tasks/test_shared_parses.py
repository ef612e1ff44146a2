"""A task file is parsed once for all of its Actions, and again as soon as anything that it read has changed."""

import json

import pytest

from jevdo.library.recording import Recording, SnapshotAnswers
from jevdo.tasks.model import TaskFile
from jevdo.tasks.readers import make_syntax
from jevdo.tasks.trace import follow

TASK_FILES = {
    "just": ("justfile", "a:\n    echo one\nb:\n    echo two\n"),
    "task": ("Taskfile.yml", "version: '3'\ntasks: {a: echo one, b: echo two}\n"),
    "npm run": ("package.json", json.dumps({"scripts": {"a": "echo one", "b": "echo two"}})),
    "tox -e": ("tox.ini", "[testenv:a]\ncommands = echo one\n[testenv:b]\ncommands = echo two\n"),
    "poe": ("pyproject.toml", '[tool.poe.tasks]\na = "echo one"\nb = "echo two"\n'),
    "mise run": ("mise.toml", '[tasks]\na = "echo one"\nb = "echo two"\n'),
}


def reached(repo, command):
    return {(part.path, part.task): part.content for part in follow(repo.snapshot(), command).parts}


def test_the_targets_of_one_makefile_share_a_parse(repo, monkeypatch):
    repo.write("Makefile", b"a:\n\techo a\nb:\n\techo b\n")
    assert reached(repo, "make a") == {("Makefile", "a"): b"a:\n\techo a\n"}

    monkeypatch.delattr(make_syntax._Parser, "parse")
    assert reached(repo, "make b") == {("Makefile", "b"): b"b:\n\techo b\n"}


@pytest.mark.parametrize("runner", TASK_FILES)
def test_a_shared_parse_still_makes_each_action_depend_on_its_file(repo, monkeypatch, runner):
    file, text = TASK_FILES[runner]
    repo.write(file, text.encode())
    assert b"one" in reached(repo, f"{runner} a")[file, "a"]

    with monkeypatch.context() as without_parsing:
        without_parsing.setattr(TaskFile, "__init__", None)
        view = Recording(repo.snapshot())
        assert any(b"two" in part.content for part in follow(view, f"{runner} b").parts)
    assert SnapshotAnswers(repo.snapshot()).confirm(view.reads)

    repo.write(file, text.replace("two", "three").encode())
    assert not SnapshotAnswers(repo.snapshot()).confirm(view.reads)
    assert b"three" in reached(repo, f"{runner} b")[file, "b"]


def test_an_edited_or_added_include_is_read(repo):
    repo.write("Makefile", b"include $(wildcard mk/*.mk)\n")
    repo.write("mk/a.mk", b"test:\n\techo one\n")
    assert b"one" in reached(repo, "make test")["mk/a.mk", "test"]

    repo.write("mk/a.mk", b"test:\n\techo two\n")
    assert b"two" in reached(repo, "make test")["mk/a.mk", "test"]

    repo.write("mk/b.mk", b"test: upload\n")
    assert ("mk/b.mk", "test") in reached(repo, "make test")


def test_a_wildcard_in_a_recipe_sees_new_files(repo):
    repo.write("Makefile", b"test:\n\tsh $(wildcard ci/*.sh)\n")
    assert ("ci/run.sh", None) not in reached(repo, "make test")

    repo.write("ci/run.sh", b"echo run\n")
    assert ("ci/run.sh", None) in reached(repo, "make test")


def test_a_loop_variable_may_have_any_name(repo):
    repo.write("Makefile", b"test:\n\t$(foreach text,a b,sh ci/$(text).sh;)\n")
    repo.write("ci/b.sh", b"echo b\n")
    assert ("ci/b.sh", None) in reached(repo, "make test")
