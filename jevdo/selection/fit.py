"""Whether a clause asks for exactly what one Action does.

Two things must hold. The Action accounts for every word of the clause, so "delete the test database" is not `test`.
And the clause says what the Action is, so "the database" is not `reset-db`.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from jevdo.selection.catalogue import Catalogue
from jevdo.selection.caution import Restatement
from jevdo.selection.identity import Said
from jevdo.selection.phrasing import chinese_verb, destination, is_plural, opens_with_verb, origin
from jevdo.selection.profiles import COMMAND, IMPLIED, Profile
from jevdo.selection.values import Binding, bind
from jevdo.selection.words import LOOSE, SYNONYM, Word, content, is_han, tokens, word

_VALUE_SCORE = 3.0
_IMPLIED_WEIGHTS = (IMPLIED * SYNONYM, IMPLIED * LOOSE)
_TOOL_VERBS = {"install", "uninstall", "update", "downgrade", "delete"}
_WHOLESALE = {"stop", "restart", "deploy", "publish", "release", "setup", "watch", "bump", "preview"}
"""Operations that are done to the whole project, whatever one calls it."""
_REMOVING = {"delete", "clean", "destroy", "reset", "cancel", "uninstall"}
_MAKING = {"build", "create"}
_RUNNABLE = {"service", "app", "site", "environment"}


class Fit(NamedTuple):
    profile: Profile
    binding: Binding
    unsaid: float
    """How much of the Action's name the clause leaves out."""
    score: float


class Reading:
    """A clause's words, prepared once for comparison with many Actions."""

    def __init__(self, words: Sequence[Word], catalogue: Catalogue, given: Mapping[str, str]) -> None:
        self.words = _with_light_verb_resolved(words)
        self.meant = content(self.words)
        self.verb = _verb(self.words)
        self.optional = _optional(self.words, self.verb)
        self.known = {part: catalogue.knowing(part) for part in self.meant}
        self._catalogue, self._given = catalogue, given

    def fits(self) -> list[Fit]:
        """Best first."""
        found = [fit for name in sorted(self._candidates()) if (fit := self._fit(self._catalogue[name]))]
        return sorted(found, key=lambda fit: (fit.unsaid, -fit.score))

    def restates(self, profile: Profile, binding: Binding) -> bool:
        words = [part for part in self.words if part not in binding.used]
        verb = self.verb or next((part for part in content(words)[-1:] if part.is_operation), None)
        return Restatement(words, verb, profile).is_faithful()

    def closer_in_words(self, profile: Profile) -> str | None:
        """An Action that has every word besides the verb as it was typed, where this one has only synonyms."""
        typed = [part for part in self.words if part is not self.verb and (not part.role or part.text == "all")]
        roots = {token.root for part in typed if "run" not in part.senses for token in tokens(part.text)}

        def has_them(other: Profile) -> bool:
            return roots <= {token.root for token in tokens(f"{other.name} {other.description}")}

        if len(roots) < 2 or has_them(profile):
            return None
        related = set.intersection(
            *(set(self.known[part]) for part in typed if self.known.get(part)), set(self._catalogue.names)
        )
        return next((name for name in sorted(related) if has_them(self._catalogue[name])), None)

    def _candidates(self) -> set[str]:
        typed = " ".join(self._given.values()).lower()
        required = [part for part in self.meant if part not in self.optional and part.text not in typed]
        groups = [{*self.known[part], *self._catalogue.offering(part)} for part in required]
        covering = set.intersection(*groups) if groups else {name for names in self.known.values() for name in names}
        return covering | set(self._catalogue.open_ended())

    def _fit(self, profile: Profile) -> Fit | None:
        if not any(profile.name in names for names in self.known.values()):
            return None
        binding = bind(self.words, profile, self._catalogue, self._given)
        if binding is None:
            return None
        free = [part for part in self.meant if part not in binding.used]
        hits = [part for part in free if profile.name in self.known[part]]
        loose_ends = [part for part in free if part not in hits]
        if not hits or any(part not in self.optional for part in loose_ends):
            return None
        stated = [part for part in hits if self.known[part][profile.name] not in _IMPLIED_WEIGHTS]
        said = Said(hits, stated, loose_ends, bool(binding.used))
        if (self.verb in hits and not _does(self.verb, profile)) or self._asks_for_one(profile):
            return None
        if not (said.identifies(profile) or (profile.effect == "irreversible" and self.restates(profile, binding))):
            return None
        if self._goes_elsewhere(profile, binding) or self._is_about_the_tool(profile):
            return None
        score = sum(self.known[part][profile.name] for part in hits) + _VALUE_SCORE * len(binding.values)
        return Fit(profile, binding, said.unsaid(profile) + len(binding.missing), score)

    def _is_about_the_tool(self, profile: Profile) -> bool:
        """To install Poetry is not to run `poetry install`."""
        if self.verb is None or _TOOL_VERBS.isdisjoint(self.verb.senses):
            return False
        after = [part for part in self.words[self.words.index(self.verb) + 1 :] if part.role in ("", "in")]
        if len(after) != 1 or after[0] not in self.known:
            return False
        only_in_command = not after[0].senses and self.known[after[0]].get(profile.name) == COMMAND
        return only_in_command or after[0].text in profile.programs

    def _goes_elsewhere(self, profile: Profile, binding: Binding) -> bool:
        """Copying staging to production has the same words as copying production to staging."""
        free = [part for part in self.words if part not in binding.used and not part.is_vague]

        def is_there(part: Word) -> bool:
            return any(part.likeness(word(text)) for text in profile.destination)

        return bool(profile.destination) and (
            any(map(is_there, origin(free))) or not all(map(is_there, destination(free)))
        )

    def _asks_for_one(self, profile: Profile) -> bool:
        """To "create a topic" is not to create the topics, nor is "a client" the client that gets generated."""
        if self.verb is None or not any(part.text in ("a", "an", "一个") for part in self.words):
            return False
        wanted = self.meant[-1]
        alike = [part for part in map(word, (*profile.names[0], *profile.summary)) if wanted.likeness(part) >= SYNONYM]
        is_new = "create" in self.verb.senses and not wanted.is_operation and " the " in profile.description
        return bool(alike) and (is_new or all(map(is_plural, alike)))


def _does(verb: Word, profile: Profile) -> bool:
    """A loose likeness will not do: "publish" is not a `release` that assembles a tarball."""
    own = [word(text) for text in profile.does]
    makes = not _MAKING.isdisjoint(verb.senses) and any(_MAKING.intersection(part.senses) for part in own)
    return makes or any(verb.likeness(part) >= SYNONYM for part in own)


def _with_light_verb_resolved(words: Sequence[Word]) -> list[Word]:
    """The verb says nothing in "run the tests" or "make test", and everything in "run the app" or "make migrations"."""
    meant = content(words)
    if len(meant) > 1 and "run" in meant[0].senses and _RUNNABLE.intersection(meant[-1].senses):
        verb = word("start")
    elif len(meant) > 1 and meant[0].text == "make" and "migrate" in meant[1].senses:
        verb = word("create")
    elif len(meant) > 1 and meant[0].text == "cut" and "release" in meant[-1].senses:
        verb = word("run")
    else:
        return list(words)
    return [verb._replace(start=part.start, end=part.end) if part is meant[0] else part for part in words]


def _verb(words: list[Word]) -> Word | None:
    """The word that says what to do: the first, but "build" in "release build" and in "start a build"."""
    meant = content(words)
    if any(is_han(part.text) for part in words):
        return chinese_verb(words)
    if not meant:
        return None
    if not meant[0].is_operation:
        return meant[0] if opens_with_verb(words[words.index(meant[0]) :]) else None
    first, last = meant[0], meant[-1]
    compound = len(meant) == 2 and last.start <= first.end + 1 and not first.is_mild and not last.text.endswith("s")
    if compound and "activities" in last.kinds:
        return last
    return last if first.text in ("start", "launch") and last.is_operation and not last.is_mild else first


def _optional(words: list[Word], verb: Word | None) -> list[Word]:
    """The words that an Action need not account for: vague ones, unless their place gives them a point."""
    meant = content(words)
    light = [part for part in meant[:1] if "start" in part.senses and verb is not None and part is not verb]
    pointed = list(_pointed(words, verb))
    return light + [part for part in meant if part.is_vague and part is not verb and part not in pointed]


def _pointed(words: list[Word], verb: Word | None) -> Iterator[Word]:
    meant = content(words)
    for one, two in pairwise(meant):
        if one.is_operation and one is not verb and _RUNNABLE & two.senses:  # "the test server"
            yield two
    for one, two in pairwise(words):
        if (one.text, two.text) in (("a", "new"), ("make a", "new"), ("this", "file"), ("that", "file")):
            yield two
    if len(meant) < 2:
        return
    senses, last = verb.senses if verb else frozenset(), meant[-1]
    narrowed = meant[0].text == "new" or any(part.role == "only" for part in words)  # "run only the new tests"
    if narrowed or senses & _REMOVING or "create" in senses:  # "delete the latest checkpoint"
        yield from (part for part in meant if "new" in part.senses)
    if last.text == "fresh" or (last.root in ("script", "脚本") and "run" not in meant[0].senses):
        yield last
    alters = verb is not None and ("operations" in verb.kinds or "migrate" in senses)
    if alters and "vague things" in last.kinds and not senses & _WHOLESALE:
        yield last  # "delete the project", "revert my changes", "compress the code"
