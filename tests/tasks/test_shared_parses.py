"""A makefile is parsed once for all of its Actions, and again as soon as anything that it read has changed."""

from jevdo.tasks.readers import make_syntax
from jevdo.tasks.trace import follow


def reached(repo, command):
    return {(part.path, part.task): part.content for part in follow(repo.snapshot(), command).parts}


def test_the_targets_of_one_makefile_share_a_parse(repo, monkeypatch):
    parsed = []
    parse = make_syntax._Parser.parse
    monkeypatch.setattr(make_syntax, "_recent_parses", {})
    monkeypatch.setattr(make_syntax._Parser, "parse", lambda self, path: parsed.append(path) or parse(self, path))
    repo.write("Makefile", b"a:\n\techo a\nb:\n\techo b\n")

    assert reached(repo, "make a") == {("Makefile", "a"): b"a:\n\techo a\n"}
    assert reached(repo, "make b") == {("Makefile", "b"): b"b:\n\techo b\n"}
    assert parsed == ["Makefile"]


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
