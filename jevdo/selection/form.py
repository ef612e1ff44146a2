"""The questions that Jev is asked about a request, packed into as few bytes and requests as will do."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from jevdo.clients.http import encode
from jevdo.clients.questions import Question, choice, noul
from jevdo.clients.systemone import MAX_LOCAL_OPTIONS, MAX_QUESTIONS
from jevdo.masking import WireMasker
from jevdo.selection.catalogue import Catalogue
from jevdo.selection.profiles import PROJECT, Slot
from jevdo.selection.ranking import ranked
from jevdo.selection.values import likeliest
from jevdo.selection.words import Word

UNSTATED, UNLISTED = "(not stated)", "(another)"
"""Beside a slot's values. Without the second, "deploy to qa" would get the default."""
BODY_BYTES = 7800
_LEAST_ROOM = 2000
"""For parameters, when a large library has used up the budget by itself."""
_DESCRIPTION_BYTES = 200


class Topic(NamedTuple):
    """A part of the request that Jev is asked about."""

    text: str
    words: list[Word]
    planned: tuple[str, ...] = ()
    """The Actions already picked for it, when one was not enough."""
    settled: str | None = None
    """Its Action, when only that one's values are still to be asked for."""
    wants_more: bool = False
    """The settled Action is not its last."""


class Form:
    """Question ids end in the number of their topic. Every yes/no question is worded so that yes means go ahead."""

    def __init__(
        self, request: str, topics: Sequence[Topic], catalogue: Catalogue, limit: int, masker: WireMasker
    ) -> None:
        self._catalogue, self._limit, self._masker, self._topics = catalogue, limit, masker, topics
        self._ranked = [
            [topic.settled] if topic.settled else ranked(topic.words, catalogue)[:limit] for topic in topics
        ]
        self._ids: dict[tuple[int, str], dict[str, str]] = {}
        whole = len(topics) == 1 and topics[0].text == request
        self._fields = ["request"] if whole else [f"part_{number}" for number in range(1, len(topics) + 1)]
        listed = sorted({name for names in self._ranked for name in names})
        self.state: dict[str, Any] = {"request": request}
        self.state |= {field: topic.text for field, topic in zip(self._fields, topics, strict=True)}
        self.state["actions"] = {name: self._shortened(catalogue[name].description) for name in listed}
        self.questions: dict[str, Question] = {}
        for at, topic in enumerate(topics):
            if not topic.settled:
                self._ask_for_action(at)

    def fill(self, given: Mapping[str, str]) -> None:
        """Use the room that is left: first for parameters, the likeliest Actions' first, then for descriptions."""
        room = BODY_BYTES - len(encode([self.state, self.questions]))
        room = max(room, _LEAST_ROOM)
        for rank, names in enumerate(zip_longest(*self._ranked)):
            for at, name in enumerate(names):
                if name:
                    room -= self._ask_for_values(at, name, given, room if rank else None)
        for question in (self.questions.get(f"action_{at + 1}") for at in range(len(self._topics))):
            described = {name: self.state["actions"][name] for name in question["criteria"]} if question else {}
            room -= len(encode(described))
            if question and room > 0:
                question["criteria"] = described

    def slot_ids(self, at: int, action: str) -> dict[str, str] | None:
        """By slot, the number that follows `value_` and `stated_` in its questions. None if they did not fit."""
        return self._ids.get((at, action))

    def _ask_for_action(self, at: int) -> None:
        field, planned = f"`{self._fields[at]}`", self._topics[at].planned
        context = "" if field == "`request`" else f" {field} is one part of `request`; read it in that context."
        if planned:
            self.state[f"planned_{at + 1}"] = list(planned)
            context += f" The actions in `planned_{at + 1}` are done; consider only what remains after them."
        self.questions |= {
            f"action_{at + 1}": choice(
                f"Which of `actions` does {field} ask to run first?{context}", dict.fromkeys(sorted(self._ranked[at]))
            ),
            f"covered_{at + 1}": noul(
                f"Is {field} an instruction to do what one of `actions` does?{context}",
                "A listed action does that very thing, to that same target",
                "It is a question, a prohibition, a condition, a request to change code, or only like a listed action",
            ),
            f"enough_{at + 1}": noul(f"Is running one of `actions` enough to do all that {field} asks?{context}"),
        }

    def _ask_for_values(self, at: int, action: str, given: Mapping[str, str], room: int | None) -> int:
        """Add the questions for one Action's slots if they fit, and return the bytes used. Like slots share them."""
        added: dict[str, Question] = {}
        ids = {}
        for slot in self._catalogue[action].slots:
            if slot.name in given or (slot.source == "pattern" and slot.required):
                continue
            which, stated = self._slot_questions(at, action, slot)
            asked = self.questions | added
            number = next((key.removeprefix("value_") for key in asked if asked[key] == which), str(len(asked)))
            ids[slot.name] = number
            if f"value_{number}" not in asked:
                added |= {f"value_{number}": which, f"stated_{number}": stated}
        size = len(encode(added))
        crowded = len(self.questions) + len(added) > MAX_QUESTIONS and not self._topics[at].settled
        if added and (crowded or (room is not None and size > room)):
            return 0
        self.questions |= added
        self._ids[at, action] = ids
        return size if added else 0

    def _slot_questions(self, at: int, action: str, slot: Slot) -> tuple[Question, Question]:
        limit = self._limit if slot.source == "choices" else MAX_LOCAL_OPTIONS
        values = likeliest(self._topics[at].words, self._catalogue.values(action, slot), limit - 2)
        # A label has to come back as it was sent, so one that would be masked is not offered.
        offered = [value for value in values if self._masker.for_model(value) == value]
        what = "project" if slot.name == PROJECT else slot.name
        what += f" ({self._shortened(slot.description)})" if slot.description else ""
        field = f"`{self._fields[at]}`" + ("" if self._fields[at] == "request" else ", as part of `request`,")
        # Jev leans toward the first option, so that is the one that changes nothing.
        options = dict.fromkeys([UNSTATED, *offered, UNLISTED])
        return choice(f"Which {what} does {field} mean?", options), noul(f"Does {field} say which {what}?")

    def _shortened(self, text: str) -> str:
        """Masked first, so that no secret is cut down to something that is not recognised."""
        return " ".join(self._masker.description(text).split()).encode()[:_DESCRIPTION_BYTES].decode(errors="ignore")
