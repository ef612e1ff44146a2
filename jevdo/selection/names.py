"""Selection by name: the words are Actions' names or aliases, each perhaps followed by a project and values."""

from collections.abc import Sequence

from jevdo.errors import Invalid, JevError
from jevdo.library.library import Library
from jevdo.library.params import allows, checked
from jevdo.running.plan import Pick


def by_name(words: Sequence[str], library: Library) -> list[Pick] | None:
    """None if the words are anything else."""
    picks: list[Pick] = []
    rest = list(words)
    while rest:
        if picks and (extended := _with_value(picks[-1], rest[0], library)):
            picks[-1], used = extended, 1
        elif named := _named(rest, library):
            picks.append(Pick(named[0], None, {}))
            used = named[1]
        elif picks and rest[0] in library.get(picks[-1].action).projects:
            picks.append(picks[-1]._replace(project=rest[0]))
            used = 1
        elif picks and (extended := _first_fit(picks[-1], rest[0], library, typed=True)):
            picks[-1], used = extended, 1
        else:
            if len(words) == 2 and picks:
                _refuse_near_miss(picks[0], rest[0], library)
            return None
        del rest[:used]
    return picks


def _named(words: Sequence[str], library: Library) -> tuple[str, int] | None:
    """The Action that the first words name, and how many of them that takes."""
    if library.has(words[0]) and (len(words) == 1 or library.has(words[1]) or _takes_values(words[0], library)):
        return words[0], 1
    for length in range(min(len(words), 8), 0, -1):
        phrase = " ".join(words[:length])
        if library.has(phrase):
            return phrase, length
        if owners := library.aliases.get(phrase):
            if len(owners) > 1:
                from jevdo.library.links import alias_problems

                raise Invalid(alias_problems([library.get(owner) for owner in owners]))
            return owners[0], length
    return None


def _takes_values(name: str, library: Library) -> bool:
    action = library.get(name)
    return bool(action.params or action.projects)


def _with_value(pick: Pick, word: str, library: Library) -> Pick | None:
    """`name=value`, a project, or one of the values that a parameter lists."""
    action = library.get(pick.action)
    name, equals, value = word.partition("=")
    if equals and name in action.params:
        if pick.params.get(name, value) != value:
            raise JevError(f"`{name}` of `{action.name}` is given two values", "give one")
        return _set(pick, name, checked(action, name, value, library.snapshot))
    if pick.project is None and word in action.projects:
        return pick._replace(project=word)
    return _first_fit(pick, word, library, typed=False)


def _first_fit(pick: Pick, word: str, library: Library, typed: bool) -> Pick | None:
    """`typed`: among the parameters with a pattern, rather than those that list their values."""
    action = library.get(pick.action)
    for name, param in action.params.items():
        if name not in pick.params and bool(param.pattern) == typed and allows(param, word, library.snapshot):
            return _set(pick, name, word)
    return None


def _refuse_near_miss(pick: Pick, word: str, library: Library) -> None:
    """A mistyped value is not left to a selector's guess: `manor` is as close to `major` as to `minor`."""
    import difflib

    action = library.get(pick.action)
    for name, param in action.params.items():
        choices = [choice.lower() for choice in param.choices]
        if not word.lower().startswith(tuple(choices)) and difflib.get_close_matches(word.lower(), choices, cutoff=0.8):
            checked(action, name, word, library.snapshot)


def _set(pick: Pick, name: str, value: str) -> Pick:
    return pick._replace(params={**pick.params, name: value})


def misspelt_value(words: Sequence[str], library: Library) -> JevError | None:
    """The error for `NAME VALUE` where the value is not one that the Action takes."""
    if len(words) == 2 and library.is_valid(words[0]) and (action := library.get(words[0])).params:
        try:
            checked(action, next(iter(action.params)), words[1], library.snapshot)
        except JevError as error:
            return error
    return None
