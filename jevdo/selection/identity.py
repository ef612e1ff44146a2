"""Whether a clause says what an Action is. "The database" is covered by `reset-db`, but does not ask for it."""

from collections.abc import Iterable
from functools import cache

from jevdo.selection.profiles import Profile
from jevdo.selection.words import LOOSE, SAME, SYNONYM, Word, is_character, meaning, word

_CHECKING = {"test", "lint", "typecheck", "audit", "bench", "format"}
_REPORTING = {"show", "list", "diff", "measure"}
_LANGUAGES = {"rust", "java", "ruby", "php", "elixir", "go", "typescript"}
_SHIPPING = {"deploy", "release", "publish", "rollback"}
"""Operations that are asked for without an object: "cut a release", 上线."""
_ASSUMED = {"development", "local"}


class Said:
    """The words of a clause that one Action accounts for."""

    def __init__(self, words: list[Word], stated: list[Word], spare: list[Word], has_values: bool) -> None:
        """`stated`: those that it uses rather than implies. `spare`: the vague words that it does not account for."""
        self._words = words
        self._with_implied = [*words, *(part for said in words for part in _implications(said))]
        self._spare = {sense for part in spare if "vague things" in part.kinds for sense in part.senses}
        self._has_values = has_values
        self._particular = has_values or any(not part.is_operation and not part.is_vague for part in stated)
        self._has_operation = any(part.is_operation and not part.is_mild for part in words)
        self._stated = sum(not part.is_vague and not part.is_mild and not is_character(part) for part in stated)
        # A loose sense counts only when something else points the same way.
        self._least = LOOSE if self._particular or self._stated > 1 else SYNONYM

    def identifies(self, profile: Profile) -> bool:
        if profile.effect == "irreversible":
            return self._leaves_no_doubt(profile)
        names = [_essential(_words(name)) for name in (*profile.names, profile.summary)]
        if any(name and all(map(self._has, name)) for name in names):
            return True
        return self._says_operation(profile, names[0]) and self._says_subject(profile, names[0])

    def unsaid(self, profile: Profile) -> float:
        """How many words of its nearest name are left out; one that goes without saying counts half."""

        def cost(part: Word) -> float:
            return 0 if self._has(part) else 0.5 if part.is_vague or part.is_mild or _is_assumed(part) else 1

        return min(sum(map(cost, _words(name))) for name in profile.names)

    def _has(self, wanted: Word, least: float | None = None) -> bool:
        least = least or self._least
        return any(part.likeness(form) >= least for form in _forms(wanted) for part in self._with_implied)

    def _asks_for(self, operation: Word) -> bool:
        return self._has(operation) or (operation.is_mild and not self._has_operation)

    def _says_operation(self, profile: Profile, name: list[Word]) -> bool:
        """The operations in the name are asked for, or the description's own words for them."""
        operations, verbs = [part for part in name if part.is_operation], _words(profile.verbs)
        if any(_REPORTING.intersection(verb.senses) and not self._asks_for(verb) for verb in verbs[:1]):
            return False
        if not operations:
            return all(map(self._asks_for, verbs[:1])) and all(verb.is_mild or self._has(verb) for verb in verbs)
        left_out = [part for part in operations if not self._asks_for(part)]
        stand_ins = [verb for verb in verbs if not any(verb.likeness(part) >= SYNONYM for part in operations)]
        return not left_out or (len(left_out) <= sum(map(self._has, stand_ins)) and all(map(self._asks_for, verbs)))

    def _says_subject(self, profile: Profile, name: list[Word]) -> bool:
        """What the operation is done to is named, or there is nothing else that it could be done to."""
        nouns = [part for part in name if not (part.is_operation or part.is_vague or _is_assumed(part))]
        unsaid = [part for part in nouns if not self._has(part)]
        operations = [part for part in (*name, *_words(profile.verbs)) if part.is_operation and self._has(part)]
        senses = {sense for part in operations for sense in part.senses}
        if any("places" in part.kinds for part in unsaid) and "build" not in senses:
            return False
        if profile.subject and self._has(word(profile.subject)):
            return bool(operations or profile.verbs or not unsaid)
        if not operations:
            return bool(nouns) and not unsaid
        elsewhere = self._spare & {"service", "site"} and any(part.senses for part in unsaid)
        if len(unsaid) < len(nouns) or (senses & _CHECKING and not elsewhere):
            return True
        if "delete" in senses and not self._particular and self._stated < 2:
            return False
        if profile.subject:
            return not unsaid and (self._particular or len(self._words) > 1)
        general = bool(profile.summary) and not any(part.senses for part in unsaid)
        definite = self._has_operation or len(self._words) > 1
        return not unsaid or (definite and (general or self._particular))

    def _leaves_no_doubt(self, profile: Profile) -> bool:
        """An irreversible Action is named, or described by its verb and its subject, in words that mean just that."""
        names = [_essential(_words(name), keep="vague words") for name in profile.names]
        verbs = [verb for verb in _words(profile.verbs) if "operations" in verb.kinds] or _words(profile.verbs)[-1:]
        own = [part for part in names[0] if part.is_operation]
        subject = bool(profile.subject) and self._has(word(profile.subject), SYNONYM)
        if self._stops_short(profile, own, verbs[-1:]):
            return False
        if self._spare and profile.subject and not (subject or self._particular):
            return False
        operations = [*own, *verbs[-1:]]
        asked = any(self._has(part, _closeness(part)) for part in operations)
        if any(name and all(self._has(part, SAME) for part in name) for name in names):
            everyday = any(part.is_mild for part in own) and not self._particular
            return not everyday and (asked or not verbs or not any(part.senses for part in names[0]))
        if any(name and all(map(self._has, name)) for name in (*names, _essential(_words(profile.summary)))):
            literal = any(self._has(part, SAME) for part in operations)
            meant = [part for part in operations if self._has(part, SYNONYM)]
            exact = literal or any(len(self._words) > 1 or _SHIPPING.intersection(part.senses) for part in meant)
            whole = subject or not profile.subject or self._has_values or literal or len(self._words) == 1
            return asked and whole and (self._particular or exact)
        return self._describes(profile, names[0], verbs, subject)

    def _stops_short(self, profile: Profile, own: list[Word], last: list[Word]) -> bool:
        """To "build the release" is not to ask for "Build and publish the release"."""
        steps = [verb for verb in _words(profile.verbs) if all(verb.likeness(one) < SYNONYM for one in (*own, *last))]
        early = any(step.likeness(part) >= SYNONYM for step in steps for part in self._words)
        return early and not all(self._has(verb, SYNONYM) for verb in last)

    def _describes(self, profile: Profile, name: list[Word], verbs: list[Word], subject: bool) -> bool:
        narrowing = [part for part in name if "operations" not in part.kinds and not self._has(part)]
        if self._stated > 2:
            narrowing = [part for part in narrowing if part.kinds & {"places", "activities"}]
        if not profile.subject:
            # "Publish the package" will do; "push the code" is what people say of git.
            plain = self._particular or not any("push" in verb.senses for verb in verbs)
            arrives = not profile.destination or self._has(meaning(profile.destination))
            subject = len(self._words) > 1 and not self._spare and plain and arrives
        return bool(verbs) and subject and not narrowing and all(self._has(verb, SYNONYM) for verb in verbs)


def _words(texts: Iterable[str]) -> list[Word]:
    return [word(text) for text in texts]


def _essential(name: list[Word], keep: str = "") -> list[Word]:
    """A name without its vague words, but for those of one kind."""
    return [part for part in name if not part.is_vague or part.is_operation or keep in part.kinds] or name


def _closeness(operation: Word) -> float:
    """People call shipping many things. But `pulumi up` is no way to start a server, nor `destroy` to stop one."""
    return SAME if operation.is_mild else LOOSE if operation.senses & {"deploy", "publish", "release"} else SYNONYM


def _is_assumed(part: Word) -> bool:
    return not _ASSUMED.isdisjoint(part.senses)


@cache
def _forms(wanted: Word) -> list[Word]:
    """A tool's name stands for what the tool is for: `brakeman` for security."""
    purposes = [meaning(name) for name in wanted.implied()[:1] if not wanted.senses and name not in _LANGUAGES]
    return [wanted, *(purpose for purpose in purposes if not purpose.is_mild)]


def _implications(said: Word) -> list[Word]:
    """To say "e2e" is to say "test", and to lint is to check; but to package is not to ask for a build."""
    implied = map(meaning, said.implied())
    return [
        part
        for part in implied
        if not (said.is_operation and part.is_operation) or part.is_mild or "apply" in part.senses
    ]
