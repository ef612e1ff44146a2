"""The person at the terminal. Questions go to stderr, so that stdout stays the result's."""

import sys
from collections.abc import Sequence

import click

from jevdo.caller import Caller
from jevdo.cli.reviewing import NO, ReviewScreen
from jevdo.commands.approving import approve_all
from jevdo.commands.review import pending_reviews
from jevdo.commands.workspace import Workspace
from jevdo.errors import Invalid
from jevdo.report.style import one_line, visible


class TerminalPerson:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def confirm(self, question: str) -> bool:
        return click.confirm(visible(question), default=False, err=True)

    def choose(self, question: str, options: Sequence[str]) -> int | None:
        click.echo(visible(question), err=True)
        for number, option in enumerate(options, 1):
            click.echo(f"  {number}. {one_line(option)}", err=True)
        numbers = [str(number) for number in range(1, len(options) + 1)]
        while answer := self.ask("Pick one by its number (Enter for none)").strip():
            if answer in numbers:
                return numbers.index(answer)
        return None

    def ask(self, question: str) -> str:
        return str(click.prompt(visible(question), default="", show_default=False, err=True))

    def review(self, names: Sequence[str]) -> bool:
        with Workspace(self._caller) as workspace:
            return review_on_terminal(workspace, names)


def review_on_terminal(workspace: Workspace, names: Sequence[str]) -> bool:
    """Review as part of another command. Return True if every one was approved."""
    library = workspace.library()
    pending, problems = pending_reviews(library, names)
    if problems:
        raise Invalid(problems)
    screen = ReviewScreen(workspace, sys.stderr)
    screen.show(pending)
    chosen = screen.choose(pending, ask_letter)
    approve_all(workspace, library, [one.action.name for one in chosen])
    return len(chosen) == len(pending)


def ask_letter(question: str, letters: Sequence[str]) -> str:
    """Return the first letter of a typed answer. Enter alone is no."""
    while True:
        answer = str(click.prompt(question, NO, err=True)).strip().lower()
        if answer in ("yes", "no", *letters):
            return answer[0]
