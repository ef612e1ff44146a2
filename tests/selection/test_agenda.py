import pytest
from shop import ACTIONS, index_of

from jevdo.agent.agenda import Agenda
from jevdo.selection.offline.selector import select_offline

SHOP = index_of(ACTIONS)


def walk(request, bad=(), fix=False):
    """The moves for a request, when those at the positions in `bad` go badly."""
    agenda = Agenda(
        select_offline(request, SHOP, {}).parts, lambda pick: SHOP[pick.action].effect != "irreversible", fix=fix
    )
    moves = [agenda.next()]
    while moves[-1].kind != "done":
        moves.append(agenda.next(went_well=len(moves) - 1 not in bad))
    return [
        move.pick.action if move.kind == "action" else f"{move.kind}:{move.pick.action if move.pick else ''}"
        for move in moves
    ]


@pytest.mark.parametrize(
    ("request_", "bad", "moves"),
    [
        ("spin everything up, fix the paging bug, then test and build", (), "start agent: test build done:"),
        ("fix the paging bug, then test and build", (1,), "agent: test agent:test test build done:"),
        ("fix the paging bug, then test and build", (1, 3, 5), "agent: test agent:test test agent:test test done:test"),
        ("fix the paging bug, then test", (0,), "agent: done:"),
        ("reproduce the test failure, fix it, confirm", (0,), "test agent:test test done:"),
        ("run the tests and fix what breaks, then build", (0,), "test agent:test test build done:"),
        ("test, write the changelog and the announcement, cut the release", (), "test agent: release done:"),
        ("test and build", (0, 1), "test ask:test done:test"),
        ("test and build", (0,), "test ask:test agent:test test build done:"),
        ("fix the typo and cut the release", (1,), "agent: release done:release"),
    ],
)
def test_what_comes_next(request_, bad, moves):
    assert walk(request_, bad) == moves.split()


def test_a_failure_is_handed_over_unasked_when_the_caller_says_so():
    assert walk("run the tests", (0,), fix=True) == ["test", "agent:test", "test", "done:"]
