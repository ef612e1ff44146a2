"""`jev verify`."""

import os
from collections.abc import Sequence
from typing import NoReturn

import click

from jevdo.cli.options import explain_option
from jevdo.cli.session import echo_json, exit_with, json_option, session
from jevdo.dispatch.verify import Judgement, combined, verify_revisions, verify_staged
from jevdo.dispatch.workspace import Workspace
from jevdo.doors.console import STDERR, style_for
from jevdo.errors import JevError
from jevdo.report.verdicts import verdicts_text


@click.command("verify")
@click.argument("revisions", nargs=-1, metavar="[REV]...")
@click.option("--staged", is_flag=True, help="Run the pre-commit checks on the staged content instead.")
@explain_option
@json_option
def command(revisions: tuple[str, ...], staged: bool, explain: bool, as_json: bool) -> None:
    """Run the pre-push checks on commits, HEAD by default, as a push would.

    Uncommitted changes play no part. A push that follows reuses the passes.

    \b
    Examples:
      jev verify
      jev verify main topic v1.2
    """
    with session(as_json, explain=explain) as workspace:
        if staged and revisions:
            raise JevError("`--staged` does not go with a revision", "give one or the other")
        judgements = [verify_staged(workspace)] if staged else verify_revisions(workspace, revisions or ["HEAD"])
        if as_json:
            from jevdo.report.documents import result_document

            refs = [{"name": one.name, "commit": one.commit, "outcome": one.result.outcome} for one in judgements]
            echo_json(result_document(combined(judgements)) | {"refs": refs})
        conclude(workspace, judgements)


def conclude(workspace: Workspace, judgements: Sequence[Judgement], refusal: str = "") -> NoReturn:
    if text := verdicts_text(style_for(STDERR, os.environ), judgements, refusal):
        click.echo(text, err=True, color=True)
    exit_with(workspace, combined(judgements).exit_code)
