"""What a pull request's reviewer is shown, from the shallow clone that actions/checkout makes."""

import pytest
from job_runner import Job
from support import Checkout


@pytest.fixture
def origin(repo):
    repo.write("deploy.sh", "echo old\n")
    repo.action("deploy", run="sh deploy.sh")
    repo.action("untouched", run="true")
    repo.commit()
    return repo


def pull_request(origin, change, checked_out="merge"):
    """A job for a branch with `change`. The base branch has moved on since the event was made."""
    base = origin.git("rev-parse", "HEAD")
    origin.git("switch", "-qc", "head")
    change()
    head = origin.commit()
    origin.git("switch", "-q", "main")
    origin.action("from-main", run="true")
    origin.commit()
    origin.git("switch", "-qc", "merge")
    origin.git("merge", "-q", "--no-ff", "--no-edit", "head")
    clone = origin.path.with_name("clone")
    origin.git("clone", "-q", "--depth=1", "--branch", checked_out, origin.path.as_uri(), clone)
    return Job(Checkout(clone, origin.env), {"pull_request": {"base": {"sha": base}, "head": {"sha": head}}})


def edit_and_approve(origin):
    origin.write("deploy.sh", "echo new\n")
    origin.approve("deploy")


def test_the_summary_has_the_diff_of_what_was_approved_again(origin):
    job = pull_request(origin, lambda: edit_and_approve(origin))
    refs = job.checkout.git("show-ref")

    used = job.use()

    assert (used.code, used.commands) == (0, [])
    assert "<code>deploy</code>: changed, approved again (reviewed)" in used.html
    assert "-echo old\n+echo new\n" in used.html
    assert "untouched" not in used.summary
    assert "from-main" not in used.summary
    assert job.checkout.git("show-ref") == refs


def test_an_approval_with_no_edit_is_shown_too(origin):
    origin.write("deploy.sh", "echo slipped in earlier\n")
    origin.commit()
    used = pull_request(origin, lambda: origin.approve("deploy")).use()
    assert "<code>deploy</code>: unchanged, approved (reviewed)" in used.html
    assert "+echo slipped in earlier" in used.html


def test_an_edit_with_no_approval_fails_and_is_shown(origin):
    used = pull_request(origin, lambda: origin.write("deploy.sh", "echo new\n")).use()
    assert (used.code, used.outputs["outcome"], used.outputs["matrix"]) == (4, "refused", "")
    assert "<code>deploy</code>: changed, stale" in used.html
    assert "+echo new" in used.html


def test_a_checkout_of_the_head_is_compared_with_the_events_base(origin):
    used = pull_request(origin, lambda: edit_and_approve(origin), checked_out="head").use()
    assert used.code == 0
    assert "-echo old\n+echo new\n" in used.html


def test_a_base_that_cannot_be_fetched_is_said_to_be_missing(origin):
    job = pull_request(origin, lambda: edit_and_approve(origin))
    job.checkout.git("remote", "set-url", "origin", origin.path.with_name("gone"))
    used = job.use(request="deploy")
    assert (used.code, [command.name for command in used.commands]) == (0, ["warning"])
    assert "Changed Actions are not shown" in used.summary


def test_an_event_with_no_base_costs_only_the_diffs(origin):
    used = Job(origin, {"pull_request": {"number": 1}}).use(request="deploy")
    assert used.code == 0 and "no usable event" in used.summary


def test_long_diffs_are_cut_to_fit_and_hide_no_action(origin):
    def add_many():
        for number in range(11):
            origin.write(f"long-{number}.txt", f"{number}{' word' * 400}\n" * 60)
            origin.draft(f"long-{number}", run="true", watch=[f"long-{number}.txt"])
        origin.draft("zz-last", run="true")

    used = pull_request(origin, add_many).use()
    assert len(used.summary.encode()) < 1024 * 1024
    assert "<code>zz-last</code>: added, draft" in used.html
    assert "<strong>The rest is left out" in used.html
