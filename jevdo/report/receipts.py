"""Receipts as text, for `jev log`."""

import json
import shlex
import textwrap
import time
from collections.abc import Sequence

from jevdo.caller import Interface
from jevdo.receipts.receipt import Receipt
from jevdo.report.style import Style, visible


def _when(receipt: Receipt) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(receipt.started))


def _commit(receipt: Receipt) -> str:
    if not receipt.commit:
        return "no commit"
    mark = "+" if receipt.dirty else ""
    return receipt.commit[:10] + mark


def _remark(receipt: Receipt) -> str:
    return f"reused from {receipt.reused_from}" if receipt.reused else receipt.reason


def receipts_table(style: Style, receipts: Sequence[Receipt]) -> str:
    return style.table([_row(receipt) for receipt in receipts], statuses=[2])


def _row(receipt: Receipt) -> list[str]:
    return [
        str(receipt.id),
        _when(receipt),
        receipt.outcome,
        receipt.label,
        _commit(receipt),
        f"{receipt.seconds:.1f} s",
        receipt.door if receipt.door == Interface.BACKGROUND else receipt.selector,
        textwrap.shorten(_remark(receipt), 80, placeholder=" …"),
    ]


def receipt_text(style: Style, receipt: Receipt, log: str) -> str:
    rows = [
        ["receipt", f"{receipt.id}: {receipt.label} {shlex.join(receipt.args)}"],
        ["outcome", ": ".join(filter(None, [receipt.outcome, _remark(receipt)]))],
        ["exit code", "" if receipt.exit_code is None else str(receipt.exit_code)],
        *_acceptance_rows(receipt),
        ["started", f"{_when(receipt)}, for {receipt.seconds:.1f} s, in {receipt.place}"],
        ["commit", _commit(receipt)],
        ["content", receipt.digest or ""],
        ["fingerprint", receipt.fingerprint or ""],
        ["chosen by", f"{receipt.selector} ({receipt.door}): {receipt.why}"],
        ["request", receipt.request],
        ["evidence", json.dumps(receipt.evidence, ensure_ascii=False) if receipt.evidence else ""],
    ]
    sections = [style.table([row for row in rows if row[1]]), visible(log.replace("\r", "\n")).rstrip("\n")]
    if receipt.patch:
        sections.append(style.patch(receipt.patch))
    return "\n\n".join(filter(None, sections))


def _acceptance_rows(receipt: Receipt) -> list[list[str]]:
    rows = []
    for check in receipt.accept:
        rows.append(["accept", f"{check['outcome']}: {check['kind']} {check['value']} {check['reason']}"])
    for check in receipt.accept:
        if check.get("evidence"):
            rows.append(["judge", json.dumps(check["evidence"])])
    return rows
