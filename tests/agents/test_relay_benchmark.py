import sys

from support import PROJECT


def test_later_rounds_need_no_agent_and_then_no_jev(repo):
    ran = repo.run(sys.executable, PROJECT / "benchmarks/relay.py")
    assert ran.code == 0, ran.text
    rows = [line.split(" | ") for line in ran.out.splitlines() if line[2:3].isdigit()]
    assert [(row[2], row[3]) for row in rows[4:]] == [("0", "1")] * 4 + [("0", "0")] * 4
    assert all(int(row[2]) >= 1 for row in rows[:4])
