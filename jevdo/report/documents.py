"""Results as JSON. The field names are a public contract: add to them, never rename."""

import json
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from jevdo.commands.result import Result
from jevdo.errors import Invalid, JevError
from jevdo.masking import Masker
from jevdo.receipts.receipt import Receipt
from jevdo.running.plan import Step

if TYPE_CHECKING:
    from jevdo.commands.check import ActionStatus, LibraryCheck
    from jevdo.commands.inspect import Description
    from jevdo.running.service_records import Service

Document = dict[str, Any]


def dumps(document: Document) -> str:
    return json.dumps(document, indent=2)


def receipt_document(receipt: Receipt) -> Document:
    fields = {name: value for name, value in receipt._asdict().items() if name != "proof"}
    started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(receipt.started))
    return fields | {"started": started, "reused": receipt.reused}


def result_document(result: Result) -> Document:
    """Return a run as JSON. `plan` is what was asked for; `steps` has their needs too, in running order."""
    return {
        "outcome": result.outcome,
        "selector": result.selector,
        "reason": result.reason,
        "plan": [_step_document(step) for step in result.plan.goals],
        "steps": [_step_document(step) for step in result.plan.steps],
        "suggestions": list(result.suggestions),
        "receipts": [receipt_document(receipt) for receipt in result.receipts],
        "calls": {"jev": result.jev_calls, "agent": result.agent_calls},
        "answer": result.answer,
    }


def _step_document(step: Step) -> Document:
    document = step.shown._asdict()
    if step.args:
        masker = Masker()
        masker.hide_typed(args=step.args, scripts=step.action.run)
        document["args"] = masker.arguments(step.args)
    return document


def error_document(error: JevError) -> Document:
    problems = [problem._asdict() for problem in error.problems] if isinstance(error, Invalid) else []
    return result_document(Result(error.outcome, reason=str(error))) | {"problems": problems}


def entry_document(entry: "ActionStatus") -> Document:
    action = entry.action
    data = action.data if action else {}
    return {
        "name": entry.name,
        "description": action.description if action else None,
        "effect": action.effect if action else None,
        "status": entry.status,
        "reason": entry.reason,
        "run": data.get("run"),
        "source": data.get("source"),
        "service": bool(action and action.service),
        "params": data.get("params", {}),
        "projects": list(action.projects) if action else [],
        "aliases": data.get("aliases", []),
        "needs": data.get("needs", []),
        "hooks": data.get("hooks", []),
    }


def entries_document(entries: Sequence["ActionStatus"]) -> Document:
    return {"actions": [entry_document(entry) for entry in entries]}


def service_document(service: "Service") -> Document:
    return {"action": service.action, "project": service.project, "checkout": service.root, "log": service.log}


def matrix_document(steps: Sequence[Step]) -> Document:
    """Return a `strategy.matrix`. Every field but `name` is in the form that the GitHub Action's inputs take."""
    jobs = [
        {
            "name": step.label,
            "action": step.action.name,
            "project": step.action.project or "",
            "params": "\n".join(f"{name}={value}" for name, value in step.params.items()),
        }
        for step in steps
    ]
    return {"include": jobs}


def checkup_document(checkup: "LibraryCheck") -> Document:
    differences = [
        {
            "action": difference.name,
            "kind": difference.kind,
            "status": difference.status,
            "patch": "".join(change.patch.text for change in difference.changes),
        }
        for difference in checkup.differences
    ]
    return {
        "outcome": checkup.outcome,
        **entries_document(checkup.entries),
        "blocking": [entry.name for entry in checkup.blocking],
        "problems": [problem._asdict() for problem in checkup.problems],
        "warnings": [problem._asdict() for problem in checkup.warnings],
        "changes": differences,
    }


def description_document(description: "Description") -> Document:
    return entry_document(description.entry) | {
        "file": description.action.file,
        "fingerprint": description.fingerprint,
        "implementation": list(description.implementation),
        "inputs": dict(description.inputs),
        "history": [commit._asdict() for commit in description.history],
    }
