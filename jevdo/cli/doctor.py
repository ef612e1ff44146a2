"""`jev doctor`."""

import click

from jevdo.cli.session import echo, echo_json, json_option, out_style, session
from jevdo.commands.doctor import examine
from jevdo.enums import Outcome
from jevdo.integrations.git_hooks.status import hook_findings, jj_findings, wanted_hooks


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Check git, the library, the store, the hooks and each configured endpoint. Exits with 1 on a problem.

    \b
    Example:
      jev doctor
    """
    with session(as_json=as_json) as workspace:
        library = workspace.library()
        wanted = wanted_hooks(library)
        findings = list(examine(workspace, library))
        findings += hook_findings(workspace.repo, wanted)
        findings += jj_findings(workspace.repo, wanted)
        if as_json:
            echo_json({"findings": [finding._asdict() for finding in findings]})
        else:
            rows = [["ok" if finding.ok else "problem", finding.topic, finding.text] for finding in findings]
            echo(out_style().table(rows, [0]))
        if not all(finding.ok for finding in findings):
            raise SystemExit(Outcome.FAILED.exit_code)
