"""The selector that needs no model: it picks an Action only for a clause that exactly one Action fits."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import takewhile

from jevdo.selection.catalogue import Catalogue
from jevdo.selection.clauses import Clause, split
from jevdo.selection.fit import Fit, Reading
from jevdo.selection.parts import MAX_CLAUSES, NOT_A_COMMAND, is_recheck, permitted, uncovered, wants_a_pass
from jevdo.selection.ranking import related
from jevdo.selection.selection import SUGGESTIONS, Part, Selection, from_parts
from jevdo.selection.spelling import respell
from jevdo.selection.values import as_pick, bind, wanting
from jevdo.selection.words import Word, content, read

_MARGINS = {"check": 0.35, "change": 0.35, "irreversible": 1.0}
"""How far the best fit's score must lead the next one's."""
_MARGIN_IF_UNNAMED = 3.0


def select(request: str, catalogue: Catalogue, given: Mapping[str, str]) -> Selection:
    return from_parts("offline", Offline(request, catalogue, given).parts(), "its words fit the request")


class Offline:
    def __init__(self, request: str, catalogue: Catalogue, given: Mapping[str, str]) -> None:
        self._request, self._catalogue, self._given = request, catalogue, given
        self._respell = partial(respell, catalogue=catalogue)
        self._clauses = split(request, self._respell)
        # Remarks before the first command set the scene: "the docs are stale, rebuild them".
        self._scene = list(takewhile(lambda clause: clause.mood == "remark", self._clauses))
        rest = self._clauses[len(self._scene) :]
        self._asked = [clause for clause in rest if clause.mood != "prohibition" and not _is_aside(clause, rest)]

    def parts(self) -> list[Part]:
        everything = read(self._request, self._respell)
        if example := self._as_example(everything):
            return [example]
        if not self._asked or len(self._asked) > MAX_CLAUSES:
            mood = self._clauses[-1].mood if self._clauses else "command"
            reason = NOT_A_COMMAND.get(mood, "the request names no Action, or too many")
            return [uncovered(self._request, everything, reason, self._catalogue)]
        parts = [self._part(at) for at in range(len(self._asked))]
        if not all(part.picks for part in parts) and self._is_one_phrase():
            whole = self._decide(self._request, [everything])
            # A check mends nothing, so it is not all of "run the tests and fix the failures".
            mends = any(part.fix for part in parts)
            if any(not mends or self._catalogue[pick.action].effect != "check" for pick in whole.picks):
                parts = [whole]
        return permitted(parts, self._clauses, self._catalogue, strict=True)

    def _as_example(self, words: list[Word]) -> Part | None:
        """A request that one Action has as an example or as its description, word for word."""
        names = list(self._catalogue.exemplified_by(self._request))
        if len(names) != 1:
            return None
        profile = self._catalogue[names[0]]
        binding = bind(words, profile, self._catalogue, self._given)
        if binding is None or binding.missing:
            return None
        return Part(self._request, (as_pick(profile, binding.values, self._given),))

    def _is_one_phrase(self) -> bool:
        """Whether the clauses may describe one Action between them: "drop and recreate the database"."""
        joined = all(clause.joint in ("and", "comma") for clause in self._clauses[1:])
        return len(self._clauses) > 1 and joined and all(clause.mood == "command" for clause in self._clauses)

    def _part(self, at: int) -> Part:
        clause = self._asked[at]
        if clause.mood != "command":
            return uncovered(clause.text, clause.words, NOT_A_COMMAND[clause.mood], self._catalogue)
        if is_recheck(clause, self._asked[:at]):
            return Part(clause.text, recheck=True)
        if wants_a_pass(clause.words):
            return uncovered(clause.text, clause.words, "this asks for new work", self._catalogue)
        return self._decide(clause.text, list(self._readings(at)))

    def _readings(self, at: int) -> Iterator[list[Word]]:
        """The clause with what it borrows from its neighbours, then without, where that is a safe way to take it."""
        clause = self._asked[at]
        words = clause.words + [part for remark in self._scene for part in remark.words if "places" in part.kinds]
        meant = content(clause.words)
        lone_verb = len(meant) == 1 and (meant[0].is_operation or clause.has("it"))
        if at and _is_bare_fix(meant):
            yield words + [part for part in content(self._asked[at - 1].words) if not (part.is_vague or part.is_mild)]
            return
        if at and (verb := self._borrowed_verb(at)):
            yield [verb, *words]
            if clause.joint == "and" and not verb.is_mild:
                return
        elif clause.has("it") or (lone_verb and self._scene):
            earlier = self._antecedent(at)
            yield words + earlier
            if any(not part.is_operation and not self._catalogue.offering(part) for part in earlier):
                return
        elif lone_verb and " " not in clause.text and (shared := self._shared_object(at)):
            yield words + shared
        yield words

    def _borrowed_verb(self, at: int) -> Word | None:
        """The "stop" that "stop the api and the worker" leaves out of its second half."""
        clause = self._asked[at]
        meant = content(clause.words)
        if clause.joint not in ("and", "comma") or not meant:
            return None
        is_noun = clause.words[0].role == "the" or meant[0].text.endswith("s") or not any(map(_is_verb, meant))
        if not is_noun or (len(meant) > 1 and meant[0] is clause.words[0] and meant[0].text in self._catalogue):
            return None
        before = content(self._asked[at - 1].words)
        verb = next((part for part in before[:-1] if part.is_operation), None)
        return verb or (self._borrowed_verb(at - 1) if at > 1 else None)

    def _antecedent(self, at: int) -> list[Word]:
        """What "it" stands for: the last thing that was acted on, or remarked on."""
        for clause in reversed(self._asked[:at]):
            if found := _objects(clause):
                return [part for part in found if "vague words" not in part.kinds]
        subjects = (takewhile(lambda part: part.role not in ("is", "tells"), remark.words) for remark in self._scene)
        return [part for subject in subjects for part in subject if not part.role and not part.is_vague]

    def _shared_object(self, at: int) -> list[Word]:
        """The "backend" that "lint and test the backend" leaves out of its first half."""
        for clause in takewhile(lambda clause: clause.joint in ("and", "comma"), self._asked[at + 1 :]):
            if (found := _objects(clause)) and _is_verb(content(clause.words)[0]):
                return [part for part in found if not part.is_operation]
        return []

    def _decide(self, text: str, readings: Sequence[list[Word]]) -> Part:
        words = readings[-1] + [part for remark in self._scene for part in remark.words]
        ways = [Reading(one, self._catalogue, self._given) for one in readings]
        fits = next(filter(None, (way.fits() for way in ways)), [])
        if doubt := self._doubt(text, fits, ways[0]):
            return uncovered(text, words, doubt, self._catalogue, [fit.profile.name for fit in fits])
        pick = as_pick(fits[0].profile, fits[0].binding.values, self._given)
        return Part(text, (pick,), suggestions=tuple(related(words, self._catalogue)[:SUGGESTIONS]))

    def _doubt(self, text: str, fits: list[Fit], fullest: Reading) -> str | None:
        if not fits:
            return f'no Action covers "{text}"'
        best, *others = fits
        name, effect = best.profile.name, best.profile.effect
        margin = _MARGINS[effect] if best.unsaid < 1 else _MARGIN_IF_UNNAMED
        for other in others[:1]:
            if other.unsaid == best.unsaid and best.score - other.score < margin:
                return f'"{text}" could mean `{name}` or `{other.profile.name}`'
        if best.unsaid and (rival := fullest.closer_in_words(best.profile)):
            return f'"{text}" is worded more like `{rival}` than `{name}`'
        if effect == "irreversible" and not (self._is_literal(text) and fullest.restates(best.profile, best.binding)):
            return f'`{name}` is irreversible, and "{text}" may not be quite what it does; if it is, ask by name'
        return wanting(name, best.binding.missing[0]) if best.binding.missing else None

    def _is_literal(self, text: str) -> bool:
        """No spelling was repaired and no remark was passed over."""
        return read(text) == read(text, self._respell) and all(clause.mood != "remark" for clause in self._clauses)


def _is_aside(clause: Clause, clauses: list[Clause]) -> bool:
    """A reason given after the command, with whatever is joined to it by "and"."""
    at = clauses.index(clause)
    follows = at > 0 and clause.joint == "and" and _is_aside(clauses[at - 1], clauses)
    return clause.mood == "remark" and (clause.joint == "because" or follows)


def _is_bare_fix(meant: list[Word]) -> bool:
    """In "run the tests and fix any errors" the errors are the tests', whatever an Action called `fix` mends."""
    return any("fix" in part.senses for part in meant) and all(
        part.is_vague or part.senses & {"fix", "problem"} for part in meant
    )


def _is_verb(part: Word) -> bool:
    return part.is_operation or "run" in part.senses


def _objects(clause: Clause) -> list[Word]:
    meant = content(clause.words)
    verb = next(filter(_is_verb, meant), None)
    return [part for part in meant if part is not verb] if verb else []
