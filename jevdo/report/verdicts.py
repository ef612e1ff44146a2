"""The verdicts on commits and staged content as text."""

from collections.abc import Sequence

from jevdo.commands.verify import STAGED, Verification
from jevdo.enums import Outcome
from jevdo.report.style import Style, visible

_MOST_ALIKE = 5


def verdicts_text(style: Style, verifications: Sequence[Verification], refusal: str = "") -> str:
    """Return the changes that need review, then what passed, then under the heading `refusal` what did not."""
    lines = _reviews(style, verifications)
    lines += _passes(style, [one for one in verifications if one.result.outcome == Outcome.PASSED])
    not_passed = [one for one in verifications if one.result.outcome != Outcome.PASSED]
    if not_passed and refusal:
        lines.append(style.paint(refusal, "bold"))
    for verification in not_passed:
        lines.append(_verdict(style, verification))
        if refusal and (command := _command_to_reproduce(verification)):
            lines.append(f"  reproduce it with `{command}`")
    return "\n".join(lines)


def _passes(style: Style, verifications: Sequence[Verification]) -> list[str]:
    """Return a line for each pass, but one for all where many have the same reason, as in a push of old tags."""
    by_reason: dict[str, list[Verification]] = {}
    for verification in verifications:
        by_reason.setdefault(verification.result.reason, []).append(verification)
    lines = []
    for alike in by_reason.values():
        if len(alike) > _MOST_ALIKE:
            name = f"{alike[0].title} and {len(alike) - 1} more"
            lines.append(_verdict(style, alike[0]._replace(name=name, commit=None)))
        else:
            lines += [_verdict(style, one) for one in alike]
    return lines


def _reviews(style: Style, verifications: Sequence[Verification]) -> list[str]:
    """Return the reviews that are missing, once for each commit."""
    by_commit = {one.commit: one.waiting for one in verifications if one.waiting}
    if not by_commit:
        return []
    from jevdo.report.review import review_text

    return [review_text(style, waiting.pending) for waiting in by_commit.values()]


def _verdict(style: Style, verification: Verification) -> str:
    result = verification.result
    head = f"{style.status(result.outcome.ljust(7))} {visible(verification.title)}"
    if result.outcome == Outcome.PASSED:
        first, *notes = visible(result.reason).split("\n")
        return "\n  ".join([f"{head}: {first}", *map(str.lstrip, notes)])
    import textwrap

    return "\n".join([head, textwrap.indent(visible(result.reason), "  ")])


def _command_to_reproduce(verification: Verification) -> str:
    """Return the command that runs a hook's checks again, or "" if the hook stopped before it ran any."""
    if not verification.result.receipts:
        return ""
    if verification.commit:
        return f"jev verify {verification.commit[:10]}"
    return "jev verify --staged" if verification.name == STAGED else ""
