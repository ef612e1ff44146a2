"""Choosing without a model: a clause gets an Action only if exactly one matches it."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain, takewhile

from jevdo.enums import Effect
from jevdo.selection.implications import gives_verdict
from jevdo.selection.index import ActionIndex
from jevdo.selection.language.clauses import LIST_JOINTS, Clause, split_clauses
from jevdo.selection.language.lexicon import WordRole
from jevdo.selection.language.moods import Mood, as_request_to_check
from jevdo.selection.language.tokenizer import read_words
from jevdo.selection.language.words import Word, look_up_all
from jevdo.selection.offline.ellipsis import Neighbours, is_bare_fix
from jevdo.selection.offline.match import Match, Matcher
from jevdo.selection.offline.spelling import correct_spelling
from jevdo.selection.parts import MAX_CLAUSES, NOT_A_COMMAND, asks_to_make_pass, is_recheck, uncovered_part
from jevdo.selection.profiles import PATH
from jevdo.selection.prohibitions import apply_prohibitions
from jevdo.selection.ranking import related_actions
from jevdo.selection.selection import RequestPart, Selection, Selector, top_suggestions
from jevdo.selection.values import bind_values, make_pick, missing_value_reason

# How far the best match's score must lead the next one's.
_LEAD = 0.35
_LEAD_IF_IRREVERSIBLE = 1.0
_LEAD_IF_NAME_UNSAID = 3.0


def select_offline(request: str, index: ActionIndex, given: Mapping[str, str]) -> Selection:
    """Choose Actions by their words. `given` holds the values that the caller gave as options."""
    parts = _OfflineSelector(request, index, given).parts()
    return Selection.from_parts(Selector.OFFLINE, parts, "its words fit the request")


class _OfflineSelector:
    def __init__(self, request: str, index: ActionIndex, given: Mapping[str, str]) -> None:
        self._request = request
        self._index = index
        self._given = given
        self._speller = partial(correct_spelling, index=index)
        self._words = read_words(request, self._speller)
        self._clauses = split_clauses(request, self._speller)

        opening_remarks = list(takewhile(lambda clause: clause.mood is Mood.REMARK, self._clauses))
        self._asked = _without_prohibitions_and_reasons(self._clauses[len(opening_remarks) :])
        self._neighbours = Neighbours(self._asked, opening_remarks, index)

    def parts(self) -> list[RequestPart]:
        answer = self._match_example() or self._answer_by_check()
        if answer:
            return [answer]
        if not self._asked or len(self._asked) > MAX_CLAUSES:
            return [self._decline_whole_request()]

        parts = [self._part_for_clause(position) for position in range(len(self._asked))]
        whole = self._match_as_one_phrase(wants_fix=any(part.fix for part in parts))
        if whole and self._is_one_job(parts, whole):
            parts = [whole]
        return apply_prohibitions(parts, self._clauses, self._index, strict=True)

    def _is_one_job(self, parts: list[RequestPart], whole: RequestPart) -> bool:
        """Whether the one Action that fits all the clauses is meant, rather than one for each."""
        if not all(part.picks for part in parts):
            return True
        if len(parts) != 2 or parts[1].picks != whole.picks:
            return False
        # As two steps, "lint and fix" would stop at the problems that it is to fix.
        if is_bare_fix(self._asked[1]):
            return True
        match = self._best_match(self._words)  # "run the tests and collect coverage"
        return bool(match.example) and not match.extra

    def _match_example(self) -> RequestPart | None:
        """Pick the one Action that has the request as an example or as its description, word for word."""
        names = self._index.with_example(self._request)
        if len(names) != 1:
            return None
        profile = self._index[names[0]]
        binding = bind_values(self._words, profile, self._index, self._given)
        if binding is None or binding.missing:
            return None
        return RequestPart(self._request, (make_pick(profile, binding.values, self._given),))

    def _decline_whole_request(self) -> RequestPart:
        reason = "the request names no Action, or too many"
        if self._clauses:
            reason = NOT_A_COMMAND.get(self._clauses[-1].mood, reason)
        return uncovered_part(self._request, self._words, reason, self._index)

    def _match_as_one_phrase(self, *, wants_fix: bool) -> RequestPart | None:
        """Pick the one Action that the clauses describe between them: "drop and recreate the database"."""
        if len(self._clauses) < 2 or any(clause.mood is not Mood.COMMAND for clause in self._clauses):
            return None
        if any(clause.joint not in LIST_JOINTS for clause in self._clauses[1:]):
            return None
        whole = self._choose(self._request, [self._words])
        if not whole.picks:
            return None
        # Each job must be one that it states: to build the docs with tox is not to "build and test".
        profile = self._index[whole.picks[0].action]
        stated = look_up_all(chain(profile.verbs, *profile.names, *profile.examples))
        jobs = [clause.content[0] for clause in self._clauses if len(clause.content) == 1]
        if any(job.is_strong_operation and not job.is_like(stated) for job in jobs):
            return None
        # A check fixes nothing, so it is not all of "run the tests and fix the failures".
        if wants_fix and profile.effect is Effect.CHECK:
            return None
        return whole

    def _part_for_clause(self, position: int) -> RequestPart:
        clause = self._asked[position]
        if clause.mood is not Mood.COMMAND:
            return uncovered_part(clause.text, clause.words, NOT_A_COMMAND[clause.mood], self._index)
        if is_recheck(clause, self._asked[:position]):
            return RequestPart(clause.text, recheck=True)
        if asks_to_make_pass(clause.words):
            return uncovered_part(clause.text, clause.words, "this asks for new work", self._index)
        return self._choose(clause.text, self._neighbours.completions(position))

    def _answer_by_check(self) -> RequestPart | None:
        """Pick the check whose verdict a lone question asks for: "do the tests pass?"."""
        if len(self._clauses) != 1 or self._clauses[0].mood in (Mood.COMMAND, Mood.PROHIBITION):
            return None
        clause = self._clauses[0]
        words = as_request_to_check(clause.words)
        if words is None:
            return None
        part = self._choose(clause.text, [words])
        if not part.picks:
            return None
        match = self._best_match(words)
        effect = match.profile.effect
        if effect is Effect.CHECK or (effect is Effect.CHANGE and gives_verdict(match.example)):
            return part
        return None

    def _best_match(self, words: list[Word]) -> Match:
        """The match behind a pick that was made for these words."""
        return Matcher(words, self._index, self._given).matches()[0]

    def _choose(self, text: str, completions: Sequence[list[Word]]) -> RequestPart:
        """Pick the best match of the first completion that has any, unless there is a reason to doubt it."""
        matchers = [Matcher(words, self._index, self._given) for words in completions]
        matches: list[Match] = []
        for matcher in matchers:
            matches = matcher.matches()
            if matches:
                break

        words = completions[-1] + self._neighbours.remark_words
        reason = self._reason_to_decline(text, matches, fullest=matchers[0])
        if reason:
            likely = [match.profile.name for match in matches]
            return uncovered_part(text, words, reason, self._index, likely)
        pick = make_pick(matches[0].profile, matches[0].binding.values, self._given)
        return RequestPart(text, (pick,), suggestions=top_suggestions(related_actions(words, self._index)))

    def _reason_to_decline(self, text: str, matches: list[Match], fullest: Matcher) -> str | None:
        if not matches:
            return f'no Action covers "{text}"'
        best = matches[0]
        name = best.profile.name
        if len(matches) > 1 and not _leads_clearly(best, matches[1]):
            return f'"{text}" could mean `{name}` or `{matches[1].profile.name}`'
        if path := _unknown_path(text, best):
            return f'nothing says that `{name}` is about "{path}"'
        if best.unsaid:
            rival = fullest.rival_in_wording(best.profile)
            if rival:
                return f'"{text}" is worded more like `{rival}` than `{name}`'
        if best.profile.is_irreversible:
            is_exact = self._was_read_as_typed(text) and fullest.matches_strictly(best.profile, best.binding)
            if not is_exact:
                return f'`{name}` is irreversible, and "{text}" may not be quite what it does; if it is, ask by name'
        if best.binding.missing:
            return missing_value_reason(name, best.binding.missing[0])
        return None

    def _was_read_as_typed(self, text: str) -> bool:
        """Whether no spelling was corrected and no remark was passed over."""
        if any(clause.mood is Mood.REMARK for clause in self._clauses):
            return False
        return read_words(text) == read_words(text, self._speller)


def _unknown_path(text: str, match: Match) -> str | None:
    """A path in the clause that is neither a value nor the Action's own. Word by word, `src/app.py` says nothing."""
    known = " ".join([*match.profile.paths, *match.binding.values.values()]).lower()
    return next((path for path in PATH.findall(text) if path.lower() not in known), None)


def _leads_clearly(best: Match, second: Match) -> bool:
    if best.closeness < second.closeness:
        return True
    lead = best.score - second.score
    if best.unsaid >= 1:
        return lead >= _LEAD_IF_NAME_UNSAID
    if best.profile.is_irreversible:
        return lead >= _LEAD_IF_IRREVERSIBLE
    return lead >= _LEAD


def _without_prohibitions_and_reasons(clauses: list[Clause]) -> list[Clause]:
    """The clauses that ask for something. A reason is a remark after "because", with any joined to it by "and"."""
    asked: list[Clause] = []
    is_reason = False
    for clause in clauses:
        continues_reason = is_reason and clause.joint is WordRole.AND
        is_reason = clause.mood is Mood.REMARK and (clause.joint is WordRole.BECAUSE or continues_reason)
        if not is_reason and clause.mood is not Mood.PROHIBITION and not _asks_for_result(clause, asked):
            asked.append(clause)
    return asked


def _asks_for_result(clause: Clause, earlier: Sequence[Clause]) -> bool:
    """Whether it asks only for what any run shows: "and tell me what fails", "and show me the output"."""
    if not earlier or clause.joint not in LIST_JOINTS or is_recheck(clause, earlier):
        return False
    if any(word.text in ("why", "how", "explain") for word in clause.words):
        return False
    opening = clause.words[0]
    asks_for_verdict = opening.means("check") and clause.has(WordRole.PRONOUN) and clause.content[-1].means("pass")
    if not (asks_for_verdict or opening.text in ("tell me", "let me know") or opening.means("show", "report")):
        return False
    others = [word for word in clause.content if word is not opening]
    return all(word.may_mean("report", "problem", "pass", "fail", "all") for word in others)
