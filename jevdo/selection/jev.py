"""Choosing with Jev. Code splits the request and lists the options; one request asks about every part at once."""

from collections.abc import Mapping, Sequence
from typing import Any

from jevdo.clients import systemone
from jevdo.clients.errors import ModelError
from jevdo.clients.http import Client
from jevdo.clients.questions import Answer
from jevdo.running.plan import Pick
from jevdo.selection import offline
from jevdo.selection.catalogue import Catalogue
from jevdo.selection.clauses import Clause, split
from jevdo.selection.form import UNLISTED, UNSTATED, Form, Topic
from jevdo.selection.parts import MAX_CLAUSES, NOT_A_COMMAND, is_recheck, permitted, uncovered
from jevdo.selection.profiles import Profile
from jevdo.selection.selection import SUGGESTIONS, Part, Selection, from_parts
from jevdo.selection.values import as_pick, missing, wanting
from jevdo.selection.words import read
from jevdo.store.database import Store

DEADLINE_SECONDS = 10
THRESHOLDS = {"check": 0.6, "change": 0.7, "irreversible": 0.85}
"""The probability that a choice needs. A yes needs as much, and at least YES."""
YES, NO = 0.7, 0.3

_MAX_ACTIONS_PER_PART = 6
_TOO_MANY_OPTIONS = (400, 413, 422)
_LIMIT_SECONDS = 24 * 3600


class Unsure(Exception):
    """Why Jev's answer does not settle a part."""


def select(request: str, catalogue: Catalogue, given: Mapping[str, str], client: Client, store: Store) -> Selection:
    """Raises ModelError when Jev gives no usable answer."""
    inquiry = Inquiry(request, catalogue, given, client, store)
    selection = from_parts("jev", inquiry.parts(), "Jev chose it")
    return selection._replace(evidence=_merged(inquiry.evidence))


class Inquiry:
    def __init__(self, request: str, catalogue: Catalogue, given: Mapping[str, str], client: Client, store: Store):
        self._request, self._catalogue, self._given = request, catalogue, given
        self._client, self._store = client, store
        self.evidence: list[dict[str, Any]] = []

    def parts(self) -> list[Part]:
        clauses = split(self._request)
        asked = _with_remarks([clause for clause in clauses if clause.mood != "prohibition"])
        if not asked and clauses:
            return [uncovered(self._request, read(self._request), NOT_A_COMMAND["prohibition"], self._catalogue)]
        if not asked or len(asked) > MAX_CLAUSES or len(clauses) == 1:
            mood = clauses[0].mood if len(clauses) == 1 else "command"
            asked = [Clause(self._request, read(self._request), mood, "stop")]
        parts: dict[int, Part] = {}
        for at, clause in enumerate(asked):
            if clause.mood == "question":
                parts[at] = uncovered(clause.text, clause.words, NOT_A_COMMAND["question"], self._catalogue)
            elif is_recheck(clause, asked[:at]):
                parts[at] = Part(clause.text, recheck=True)
        topics = {at: Topic(clause.text, clause.words) for at, clause in enumerate(asked) if at not in parts}
        picks: dict[int, list[Pick]] = {at: [] for at in topics}
        while topics:
            form, answers = self._ask(list(topics.values()))
            outcomes = {
                at: self._read(form, answers, number, topic, picks[at])
                for number, (at, topic) in enumerate(topics.items())
            }
            for at, part in outcomes.items():
                earlier = (parts | outcomes).get(at - 1)
                if isinstance(part, Part) and isinstance(earlier, Part) and self._echoes(part, earlier):
                    outcomes[at], picks[at] = self._again(topics[at], part), []
            parts |= {at: outcome for at, outcome in outcomes.items() if isinstance(outcome, Part)}
            topics = {at: outcome for at, outcome in outcomes.items() if isinstance(outcome, Topic)}
        return permitted([parts[at] for at in sorted(parts)], clauses, self._catalogue, strict=False)

    def _echoes(self, part: Part, earlier: Part) -> bool:
        """Jev gave two parts one Action, though the second has the very words of another. Half would go undone."""
        if not part.picks or part.picks != earlier.picks:
            return False
        plain = offline.select(part.text, self._catalogue, self._given).picks
        return any(pick.action != part.picks[0].action for pick in plain)

    def _again(self, topic: Topic, echo: Part) -> Part | Topic:
        name = echo.picks[0].action
        if name not in topic.planned:
            return Topic(topic.text, topic.words, (name,))
        return uncovered(topic.text, topic.words, f'Jev is not sure what "{topic.text}" means', self._catalogue)

    def _ask(self, topics: Sequence[Topic]) -> tuple[Form, dict[str, Answer]]:
        """No server states its option limit, so a refusal of a long list is taken as the sign of a short one."""
        endpoint = self._client.endpoint
        server = f"{endpoint.url} {endpoint.model}"
        is_small = ":11434" in endpoint.url or self._store.get("option-limit", server)
        try:
            return self._send(topics, systemone.MAX_LOCAL_OPTIONS if is_small else systemone.MAX_OPTIONS)
        except ModelError as error:
            if is_small or error.status not in _TOO_MANY_OPTIONS or not self._has_long_lists():
                raise
        answered = self._send(topics, systemone.MAX_LOCAL_OPTIONS)
        self._store.put("option-limit", server, True, _LIMIT_SECONDS)
        return answered

    def _has_long_lists(self) -> bool:
        names = self._catalogue.names
        slots = (slot for name in names for slot in self._catalogue[name].slots)
        return len(names) > systemone.MAX_LOCAL_OPTIONS or any(
            len(slot.choices) + 2 > systemone.MAX_LOCAL_OPTIONS for slot in slots
        )

    def _send(self, topics: Sequence[Topic], limit: int) -> tuple[Form, dict[str, Answer]]:
        form = Form(self._request, topics, self._catalogue, limit, self._client.masker)
        form.fill(self._given)
        answered = systemone.ask(self._client, form.state, form.questions)
        self.evidence.append(answered.evidence())
        return form, answered.answers

    def _read(
        self, form: Form, answers: Mapping[str, Answer], at: int, topic: Topic, picks: list[Pick]
    ) -> Part | Topic:
        """The part once it is settled, else what to ask next. `picks` gathers its Actions."""
        chosen = answers.get(f"action_{at + 1}")
        likely = list(chosen.probabilities) if chosen else []
        try:
            profile = self._catalogue[topic.settled or _action(topic, at, answers, self._catalogue)]
            more = topic.wants_more if topic.settled else _wants_more(topic, answers[f"enough_{at + 1}"])
            values = self._values(form, answers, at, profile)
        except Unsure as doubt:
            likely = [*(pick.action for pick in picks), *([topic.settled] if topic.settled else likely)]
            return uncovered(topic.text, topic.words, str(doubt), self._catalogue, likely)
        if values is None:
            return topic._replace(settled=profile.name, wants_more=more)
        pick = as_pick(profile, values, self._given)
        if pick in picks:
            return uncovered(
                topic.text, topic.words, f'no Action covers all of "{topic.text}"', self._catalogue, likely
            )
        picks.append(pick)
        if more:
            return Topic(topic.text, topic.words, (*topic.planned, " ".join([pick.action, *values.values()])))
        return Part(topic.text, tuple(picks), suggestions=tuple(likely[:SUGGESTIONS]))

    def _values(self, form: Form, answers: Mapping[str, Answer], at: int, profile: Profile) -> dict[str, str] | None:
        """None when the form had no room for this Action's questions."""
        numbers = form.slot_ids(at, profile.name)
        if numbers is None:
            return None
        values, needed = {}, THRESHOLDS[profile.effect]
        for name, number in numbers.items():
            stated, value = answers[f"stated_{number}"].yes, answers[f"value_{number}"]
            if value.probabilities.get(UNLISTED, 0) > 0.5:
                flag = f"-p {name}=VALUE" if name else "--project"
                raise Unsure(f"the request gives a {name or 'project'} that `{profile.name}` does not list; see {flag}")
            if stated <= NO or (value.label == UNSTATED and value.probability >= needed):
                continue
            if stated < max(YES, needed) or value.probability < needed:
                raise Unsure(f"Jev is not sure which {name or 'project'} is meant for `{profile.name}`")
            values[name] = value.label
        for slot in missing(profile, {**values, **self._given}):
            raise Unsure(wanting(profile.name, slot))
        return values


def _action(topic: Topic, at: int, answers: Mapping[str, Answer], catalogue: Catalogue) -> str:
    chosen, covered = answers[f"action_{at + 1}"], answers[f"covered_{at + 1}"].yes
    needed = THRESHOLDS[catalogue[chosen.label].effect]
    if covered <= NO:
        raise Unsure(f'no Action covers "{topic.text}"')
    if covered < max(YES, needed) or chosen.probability < needed:
        figures = f"chosen {chosen.probability:.2f}, covered {covered:.2f}"
        raise Unsure(f'Jev is not sure enough that "{topic.text}" means `{chosen.label}` ({figures})')
    return chosen.label


def _wants_more(topic: Topic, enough: Answer) -> bool:
    if NO < enough.yes < YES or (enough.yes <= NO and len(topic.planned) + 1 >= _MAX_ACTIONS_PER_PART):
        raise Unsure(f'Jev is not sure how many Actions "{topic.text}" asks for')
    return enough.yes <= NO


def _with_remarks(clauses: Sequence[Clause]) -> list[Clause]:
    """A remark is asked about together with the command beside it."""
    joined: list[Clause] = []
    for clause in clauses:
        if joined and "remark" in (clause.mood, joined[-1].mood) and "question" not in (clause.mood, joined[-1].mood):
            last = joined.pop()
            mood = last.mood if clause.mood == "remark" else clause.mood
            clause = Clause(f"{last.text}, {clause.text}", last.words + clause.words, mood, last.joint)
        joined.append(clause)
    return joined


def _merged(evidence: list[dict[str, Any]]) -> dict[str, Any] | None:
    """The first request's facts, with those of any further ones beside them."""
    return (evidence[0] | ({"follow_ups": evidence[1:]} if evidence[1:] else {})) if evidence else None
