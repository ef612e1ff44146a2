"""The person at the terminal. Questions go to stderr, so that stdout stays the result's."""

from collections.abc import Callable, Sequence

import click

from jevdo.report.style import one_line, visible


class TerminalPerson:
    def __init__(self, review: Callable[[Sequence[str]], bool]) -> None:
        self._review = review

    def confirm(self, question: str) -> bool:
        return click.confirm(visible(question), default=False, err=True)

    def choose(self, question: str, options: Sequence[str]) -> int | None:
        click.echo(visible(question), err=True)
        for number, option in enumerate(options, 1):
            click.echo(f"  {number}. {one_line(option)}", err=True)
        kind = click.IntRange(0, len(options))
        answer: int = click.prompt("Pick one (Enter for none)", 0, type=kind, show_default=False, err=True)
        return answer - 1 if answer else None

    def ask(self, question: str) -> str:
        return str(click.prompt(visible(question), default="", show_default=False, err=True))

    def review(self, names: Sequence[str]) -> bool:
        return self._review(names)
