"""Selection by name: the words are Actions' names or aliases, each perhaps followed by a project and values."""

from collections.abc import Sequence
from typing import NamedTuple

from jevdo.errors import Invalid, JevError
from jevdo.library.library import Library
from jevdo.library.params import allows, checked
from jevdo.running.plan import Pick

_MAX_WORDS_IN_ALIAS = 8
_NEAR_MISS_SIMILARITY = 0.8
_ARTICLES = ("the", "a", "an")


class _Named(NamedTuple):
    action: str
    word_count: int


def by_name(words: Sequence[str], library: Library, *, is_phrase: bool) -> list[Pick] | None:
    """The picks that the words name, or None if one of the words is neither a name nor a value.

    Where a word could be both, a listed value comes first, then a name, then a value that fits a pattern.
    With `is_phrase`, the words were typed as one text, and so may be a sentence made of names.
    """
    picks: list[Pick] = []
    position = 0
    while position < len(words):
        word = words[position]
        if picks and (extended := _with_listed_value(picks[-1], word, library)):
            picks[-1] = extended
            position += 1
        elif named := _action_named_first(words[position:], library):
            picks.append(Pick(named.action, None, {}))
            position += named.word_count
        elif not picks:
            return None
        elif project := library.get(picks[-1].action).project_named(word):  # a second project: `jev do lint api web`
            picks.append(picks[-1]._replace(project=project))
            position += 1
        elif extended := _with_value(picks[-1], word, library, by_pattern=True):
            picks[-1] = extended
            position += 1
        else:
            if len(words) == 2:
                _refuse_near_miss(picks[0], word, library)
            return None
    if len(picks) > 1 and (words[0] == "run" or (is_phrase and _spells_an_example(words, library))):
        return None
    return picks


def misspelt_value(words: Sequence[str], library: Library) -> JevError | None:
    """The error for `NAME VALUE` where the value is not one that the Action takes."""
    if len(words) != 2 or not library.is_valid(words[0]):
        return None
    action = library.get(words[0])
    if not action.params:
        return None
    first_param = next(iter(action.params))
    try:
        checked(action, first_param, words[1], library.snapshot)
    except JevError as error:
        return error
    return None


def _spells_an_example(words: Sequence[str], library: Library) -> bool:
    """Whether the words are an example less its articles."""
    for example in library.derived("examples", lambda: _examples(library)):
        if len(example) == len(words) and all(map(str.startswith, example, words)):  # `format` begins "formatting"
            return True
    return False


def _examples(library: Library) -> list[list[str]]:
    """The words of every example, less the articles."""
    examples = []
    for action in library.actions():
        for example in action.examples:
            examples.append([word for word in example.lower().split() if word not in _ARTICLES])
    return examples


def _action_named_first(words: Sequence[str], library: Library) -> _Named | None:
    """The Action whose name or alias the words begin with."""
    first = words[0]
    # Aliases cost a read of the whole library, so they are not looked at where the name plainly stands for itself.
    if library.has(first) and (len(words) == 1 or library.has(words[1]) or _takes_values(first, library)):
        return _Named(first, 1)
    for word_count in range(min(len(words), _MAX_WORDS_IN_ALIAS), 0, -1):
        phrase = " ".join(words[:word_count])
        if library.has(phrase):
            return _Named(phrase, word_count)
        owners = library.aliases.get(phrase, [])
        if len(owners) > 1:
            from jevdo.library.graph import alias_problems

            raise Invalid(alias_problems([library.get(owner) for owner in owners]))
        if owners:
            return _Named(owners[0], word_count)
    return None


def _takes_values(name: str, library: Library) -> bool:
    action = library.get(name)
    return bool(action.params or action.projects)


def _with_listed_value(pick: Pick, word: str, library: Library) -> Pick | None:
    """The pick with the word added, if that is `name=value`, a project, or a value that a parameter lists."""
    action = library.get(pick.action)
    name, equals, value = word.partition("=")
    if equals and name in action.params:
        if pick.params.get(name, value) != value:
            raise JevError(f"`{name}` of `{action.name}` is given two values", "give one")
        return _with_param(pick, name, checked(action, name, value, library.snapshot))
    if pick.project is None and (project := action.project_named(word)):
        return pick._replace(project=project)
    return _with_value(pick, word, library, by_pattern=False)


def _with_value(pick: Pick, word: str, library: Library, *, by_pattern: bool) -> Pick | None:
    """The pick with the word as the value of the first free parameter that allows it: with a pattern, or without."""
    for name, param in library.get(pick.action).params.items():
        if name in pick.params or bool(param.pattern) != by_pattern:
            continue
        if allows(param, word, library.snapshot):
            return _with_param(pick, name, word)
    return None


def _with_param(pick: Pick, name: str, value: str) -> Pick:
    return pick._replace(params={**pick.params, name: value})


def _refuse_near_miss(pick: Pick, word: str, library: Library) -> None:
    """Raise for a mistyped value rather than let a selector guess: `manor` is as close to `major` as to `minor`."""
    import difflib

    action = library.get(pick.action)
    for name, param in action.params.items():
        choices = tuple(choice.lower() for choice in param.choices)
        if word.lower().startswith(choices):
            continue
        if difflib.get_close_matches(word.lower(), choices, cutoff=_NEAR_MISS_SIMILARITY):
            checked(action, name, word, library.snapshot)
