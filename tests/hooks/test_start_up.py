"""What the commonest commands import. Their time is nearly all imports, so this stands in for a timed test."""

import sys

from pushing import guarded
from support import JEV

HEAVY = set(
    """
    asyncio click dataclasses dotenv httpx inspect jsonschema logging packaging psutil pygit2 rich ruamel tomllib
    jevdo.agent jevdo.ci jevdo.importers jevdo.scratch jevdo.shell jevdo.tasks
    """.split()  # noqa: SIM905
)


def imported_by(repo, *words, input=""):
    for _ in ("fills the caches", "counts"):
        ran = repo.run(sys.executable, "-X", "importtime", JEV, *words, input=input)
        assert ran.code == 0, ran.text
    return {line.rpartition("|")[2].strip() for line in ran.err.splitlines() if line.startswith("import time:")}


def test_a_named_action_and_proven_hooks_import_nothing_heavy(repo):
    guarded(repo, hooks=["pre-commit", "pre-push"], run="echo fine")
    head = repo.git("rev-parse", "HEAD")
    update = f"refs/heads/main {head} refs/heads/main {'0' * len(head)}\n"

    by_name = imported_by(repo, "do", "test")
    assert "jevdo.commands.do" in by_name
    assert by_name & {*HEAVY, "jevdo.packages", "jevdo.sites.scratch", "jevdo.selection.choose"} == set()
    by_push = imported_by(repo, "hook", "pre-push", "origin", "url", input=update)
    assert by_push & {*HEAVY, "jevdo.running.invocation", "jevdo.commands.run", "jevdo.commands.check"} == set()
    assert imported_by(repo, "hook", "pre-commit") & HEAVY == set()
