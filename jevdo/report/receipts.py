"""Receipts as text, for `jev log`."""

import json
import shlex
import textwrap
import time
from collections.abc import Sequence

from jevdo.receipts.receipt import Receipt
from jevdo.report.style import Style, visible


def _when(receipt: Receipt) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(receipt.started))


def _commit(receipt: Receipt) -> str:
    return receipt.commit[:10] + "+" * receipt.dirty if receipt.commit else "no commit"


def _remark(receipt: Receipt) -> str:
    return f"reused from {receipt.reused_from}" if receipt.reused else receipt.reason


def _brief(receipt: Receipt) -> str:
    """`jev log RECEIPT` has the rest."""
    return textwrap.shorten(_remark(receipt), 80, placeholder=" …")


def receipts_table(style: Style, receipts: Sequence[Receipt]) -> str:
    rows = [
        [str(r.id), _when(r), r.outcome, r.label, _commit(r), f"{r.seconds:.1f} s", r.selector, _brief(r)]
        for r in receipts
    ]
    return style.table(rows, statuses=[2])


def receipt_text(style: Style, receipt: Receipt, log: str) -> str:
    rows = [
        ["receipt", f"{receipt.id}: {receipt.label} {shlex.join(receipt.args)}"],
        ["outcome", ": ".join(filter(None, [receipt.outcome, _remark(receipt)]))],
        ["exit code", "" if receipt.exit_code is None else str(receipt.exit_code)],
        *(["accept", f"{c['outcome']}: {c['kind']} {c['value']} {c['reason']}"] for c in receipt.accept),
        *(["judge", json.dumps(c["evidence"])] for c in receipt.accept if c.get("evidence")),
        ["started", f"{_when(receipt)}, for {receipt.seconds:.1f} s, in {receipt.place}"],
        ["commit", _commit(receipt)],
        ["content", receipt.digest or ""],
        ["fingerprint", receipt.fingerprint or ""],
        ["chosen by", f"{receipt.selector} ({receipt.door}): {receipt.why}"],
        ["request", receipt.request],
        ["evidence", json.dumps(receipt.evidence, ensure_ascii=False) if receipt.evidence else ""],
    ]
    sections = [style.table([row for row in rows if row[1]]), visible(log.replace("\r", "\n")).rstrip("\n")]
    return "\n\n".join(filter(None, [*sections, style.patch(receipt.patch) if receipt.patch else ""]))
