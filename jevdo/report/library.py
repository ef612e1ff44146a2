"""The library as text: `jev list`, `jev check`, `jev show` and reviews."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from jevdo.commands.check import ActionStatus, LibraryCheck
from jevdo.commands.differences import ActionDifference, DifferenceKind
from jevdo.enums import ReviewStatus
from jevdo.report.style import Style, count, one_line, visible

if TYPE_CHECKING:
    from jevdo.commands.inspect import Description
    from jevdo.library.changes import Change

LOST_TEXT = "the approved text is no longer in git; this is the current text, whole"


def entries_table(style: Style, entries: Sequence[ActionStatus]) -> str:
    rows = []
    for one in entries:
        if one.action is None:
            rows.append([one.name, "", one.status, one.reason])
        else:
            kind = "service" if one.action.service else one.action.effect
            rows.append([one.name, kind, one.status, one.action.description])
    return style.table(rows, statuses=[1, 2])


def difference_state(difference: ActionDifference) -> str:
    if difference.how:
        approved = "approved again" if difference.kind == DifferenceKind.CHANGED else "approved"
        return f"{difference.kind}, {approved} ({difference.how})"
    if difference.kind == DifferenceKind.REMOVED:
        return difference.kind
    return f"{difference.kind}, {difference.status}"


def checkup_text(style: Style, checkup: LibraryCheck) -> str:
    sections = []
    shown: dict[str, str] = {}
    for difference in checkup.differences:
        title = f"{difference.name}: {difference_state(difference)}"
        sections += [
            style.paint(visible(title), "bold"),
            changes_text(style, difference.name, difference.changes, shown),
        ]
    sections += [visible(str(problem)) for problem in checkup.problems]
    sections += [f"warning: {visible(str(problem))}" for problem in checkup.warnings]
    sections.append(_waiting_table(style, checkup))
    sections.append(_totals(checkup.entries))
    if checkup.blocking:
        sections.append(f"run `jev review {' '.join(one.name for one in checkup.blocking)}`, and commit .jev/")
    return "\n".join(filter(None, sections))


def _waiting_table(style: Style, checkup: LibraryCheck) -> str:
    """Return the table of the Actions that wait for review."""
    hooked_drafts = {one.name for one in checkup.blocking if one.status == ReviewStatus.DRAFT}
    rows = []
    by_name = {one.name: one for one in [*checkup.entries, *checkup.blocking]}
    for one in by_name.values():
        if one.status in (ReviewStatus.STALE, ReviewStatus.DRAFT):
            reason = "a hook would run it" if one.name in hooked_drafts else one.reason
            rows.append([one.status, one.name, reason])
    return style.table(rows, statuses=[0])


def _totals(entries: Sequence[ActionStatus]) -> str:
    text = count(len(entries), "Action")
    if entries:
        statuses = Counter(one.status for one in entries)
        text += ": " + ", ".join(f"{number} {status}" for status, number in sorted(statuses.items()))
    return text


def changes_text(style: Style, name: str, changes: Sequence["Change"], shown: dict[str, str]) -> str:
    """Return an Action's patches. Pass one `shown` for all Actions, so that a shared script's is printed once."""
    sections = []
    for patch, lost in changes:
        first = shown.setdefault(patch.text, name)
        heading = f"{one_line(patch.label)}  +{patch.added} -{patch.removed}"
        if first != name:
            sections.append(f"{heading}  (shown above, under {first})")
            continue
        notice = f"  ({LOST_TEXT})" if lost else ""
        # A text that is shown whole needs no headers to say where it belongs.
        body = patch.text
        if body.startswith("--- /dev/null") and patch.added:
            body = body.split("\n", 3)[-1]
        sections += [style.paint(heading, "bold") + notice, style.patch(body)]
    return "\n".join(sections)


def description_text(style: Style, description: "Description") -> str:
    action = description.action
    one = description.entry
    last = description.last_run
    inputs = [f"{spec}  ({count(files, 'file')})" for spec, files in description.inputs]
    sections = {
        action.file: description.source.rstrip("\n"),
        "Implementation": "\n".join(description.implementation) or "nothing beyond the definition",
        "Inputs": "\n".join(inputs) or "the whole tree",
        "History": "\n".join(f"{c.commit[:10]}  {c.date}  {c.author}  {c.subject}" for c in description.history),
        "Last run": f"{last.outcome}; see `jev log {last.id}`" if last else "",
        "Problems": "\n".join(map(str, description.problems)),
    }
    blocks = [f"{style.paint(action.name, 'bold')}  {style.status(one.status)}: {visible(one.reason)}"]
    for title, text in sections.items():
        if text:
            blocks.append(style.paint(title, "bold") + "\n" + textwrap.indent(visible(text), "  "))
    return "\n\n".join(blocks)
