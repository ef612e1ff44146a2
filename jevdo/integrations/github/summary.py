"""A CI job as Markdown.

Text that is not jev's own is only ever written as code, where nothing is markup. Escaping it instead would alter
secrets, which the runner then no longer recognises and masks.
"""

import re
from collections.abc import Iterator

from jevdo.commands.check import LibraryCheck
from jevdo.commands.differences import ActionDifference
from jevdo.enums import Outcome
from jevdo.integrations.github.result import Failure, JobReport
from jevdo.masking import Masker
from jevdo.receipts.receipt import Receipt
from jevdo.report.library import LOST_TEXT, checkup_text, difference_state
from jevdo.report.style import Style, count, visible

MAX_BYTES = 900 * 1024
"""GitHub drops a summary of more than 1 MiB, and the steps may add to it."""
_BLOCK_CHARACTERS = 100_000
_LOG_LINES = 40
_SIGNS = {Outcome.PASSED: "✅", Outcome.FAILED: "❌", Outcome.INVALID: "❌"}


def summary(job: JobReport, masker: Masker) -> str:
    """Return the job summary, cut between two sections if it is too long."""
    kept = []
    size = 0
    for section in _Page(masker).sections(job):
        size += len(section.encode()) + 2
        if size > MAX_BYTES:
            kept.append("**The rest is left out: a summary holds no more.** The job's log has everything.")
            break
        kept.append(section)
    return "\n\n".join(kept) + "\n"


class _Page:
    def __init__(self, masker: Masker) -> None:
        self._masker = masker
        self._shown: dict[str, str] = {}
        """For each patch, the Action under which it was first shown."""

    def sections(self, job: JobReport) -> Iterator[str]:
        yield f"## {_sign(job.outcome)} jev: {job.outcome}"
        if job.request:
            yield self._request(job)
        if job.obstacle:
            yield self._block(job.obstacle)
        if job.result and job.result.receipts:
            yield "### Receipts"
            yield from map(self._receipt, job.result.receipts)
        for warning in job.warnings:
            yield f"⚠️ {self._code(warning)}"
        if job.checkup:
            yield from self._library(job.checkup)
        for failure in job.failures:
            yield from self._failure(failure)

    def _request(self, job: JobReport) -> str:
        line = f"Request: {self._code(job.request)}"
        if job.result is None:
            return f"{line} (not run)"
        if job.result.selector:
            return f"{line} (selector: {job.result.selector})"
        return line

    def _receipt(self, receipt: Receipt) -> str:
        how = f"reused from receipt {receipt.reused_from}" if receipt.reused else f"{receipt.seconds:.1f} s"
        content = f"commit {(receipt.commit or 'none')[:10]}"
        if receipt.dirty:
            content += " with changes"
        facts = [how, content]
        if receipt.accept:
            facts.append(count(len(receipt.accept), "acceptance check"))
        line = f"- {_sign(receipt.outcome)} {self._code(receipt.label)} **{receipt.outcome}** ({', '.join(facts)})"
        if receipt.reason:
            line += f": {self._code(receipt.reason)}"
        return line

    def _failure(self, failure: Failure) -> Iterator[str]:
        label = self._code(failure.receipt.label)
        if log := self._masker.secrets(failure.log).rstrip():
            yield f"### The end of the output of {label}"
            yield self._block("\n".join(log.split("\n")[-_LOG_LINES:]))
        if failure.receipt.patch:
            yield f"### What {label} changed"
            yield self._patch(failure.receipt.patch)

    def _library(self, checkup: LibraryCheck) -> Iterator[str]:
        yield "### Library"
        yield self._block(checkup_text(Style(), checkup._replace(differences=())))
        if checkup.differences:
            yield "### Actions that this change touches"
            # Named first, so that a long diff cannot push a later Action off the page.
            yield from (f"- {self._code(one.name)}: {difference_state(one)}" for one in checkup.differences)
            for difference in checkup.differences:
                yield from self._difference(difference)

    def _difference(self, difference: ActionDifference) -> Iterator[str]:
        yield f"#### {self._code(difference.name)}"
        for patch, lost in difference.changes:
            heading = f"{self._code(patch.label)} +{patch.added} -{patch.removed}"
            first = self._shown.setdefault(patch.text, difference.name)
            if first != difference.name:
                yield f"{heading} (shown above, under {self._code(first)})"
                continue
            if lost:
                heading += f" ({LOST_TEXT})"
            yield heading
            yield self._patch(patch.text)

    def _patch(self, text: str) -> str:
        return _fenced(self._masker.by_line(text), "diff")

    def _block(self, text: str) -> str:
        return _fenced(self._masker.secrets(text), "text")

    def _code(self, text: str) -> str:
        """Return `text` as inline code."""
        text = _printable(self._masker.secrets(text).strip().replace("\n", " "))
        if text and "`" not in text:
            return f"`{text}`"
        delimiter = _delimiter(text, shortest=1)
        return f"{delimiter} {text} {delimiter}"


def _sign(outcome: Outcome) -> str:
    return _SIGNS.get(outcome, "⚠️")


def _fenced(text: str, language: str) -> str:
    notice = ""
    if len(text) > _BLOCK_CHARACTERS:
        # Between lines, since part of a secret would not be masked.
        kept = text[:_BLOCK_CHARACTERS].rpartition("\n")[0]
        notice = f"\n\n**{count(len(text) - len(kept), 'more character')} left out.** The job's log has everything."
        text = kept
    text = _printable(text.removesuffix("\n"))
    fence = _delimiter(text, shortest=3)
    return f"{fence}{language}\n{text}\n{fence}{notice}"


def _printable(text: str) -> str:
    """Spell out control characters, and runs of backticks too long for a renderer to delimit."""
    return re.sub(r"`{40,}", lambda run: f"[{len(run[0])} backticks]", visible(text))


def _delimiter(text: str, *, shortest: int) -> str:
    """Return more backticks than `text` has in a row."""
    longest = max(map(len, re.findall(r"`+", text)), default=0)
    return "`" * max(shortest, longest + 1)
