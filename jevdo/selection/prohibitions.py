"""Whether picks respect what a request rules out. Code checks this whichever selector picked them."""

from collections.abc import Iterator, Sequence

from jevdo.running.plan import Pick
from jevdo.selection.catalogue import Catalogue
from jevdo.selection.clauses import Clause
from jevdo.selection.profiles import NAME, PROJECT, Profile
from jevdo.selection.words import SYNONYM, Word, content, read, word


def objection(picks: Sequence[Pick], clauses: Sequence[Clause], catalogue: Catalogue, strict: bool) -> str | None:
    """Why the picks may do something that the request forbids. `strict`: no model has read the prohibitions."""
    wanted = [part for clause in clauses if clause.mood != "prohibition" for part in content(clause.words)]
    for clause in clauses:
        if clause.mood != "prohibition":
            continue
        words = [part for part in content(clause.words) if not part.is_vague] or content(clause.words)[-1:]
        banned = [part for part in words if not any(part.likeness(other) >= SYNONYM for other in wanted)]
        banned = [part for part in banned if "operations" in part.kinds] or banned
        for pick in picks:
            if not banned or any(_does(pick, part, catalogue) for part in banned):
                return f'`{pick.action}` may do what "{clause.text}" rules out'
        if strict and picks and not any(_is_separate(part, picks, catalogue) for part in banned):
            return f'nothing says that `{picks[0].action}` can run "{clause.text}"'
    return None


def _does(pick: Pick, banned: Word, catalogue: Catalogue) -> bool:
    profile = catalogue[pick.action]
    filled = {**pick.params, PROJECT: pick.project}
    for slot in profile.slots:
        value = filled.get(slot.name) or slot.default
        for choice in [value] if value else slot.choices:
            if any(banned.likeness(part) >= SYNONYM for part in read(choice)):
                return True
    if pick.action in catalogue.offering(banned):
        return False
    least = 0 if profile.effect == "irreversible" else SYNONYM
    keys = [key for key, strength in banned.wants().items() if strength >= least]
    return any(step.name in catalogue.posted(key) for step in _with_needs(profile, catalogue) for key in keys)


def _is_separate(banned: Word, picks: Sequence[Pick], catalogue: Catalogue) -> bool:
    """It is another operation, a value or a sibling Action, not a way of running these, as "without the cache" is."""
    if "write" in (*banned.senses, *banned.loose):
        return all(catalogue[pick.action].effect == "check" for pick in picks)
    if banned.is_operation or "places" in banned.kinds or catalogue.offering(banned):
        return True
    named = [name for name, weight in catalogue.knowing(banned).items() if weight >= NAME * SYNONYM]
    done = {text for pick in picks for text in catalogue[pick.action].does}
    return any(all(text in done or not word(text).is_operation for text in catalogue[name].names[0]) for name in named)


def _with_needs(profile: Profile, catalogue: Catalogue) -> Iterator[Profile]:
    names = [profile.name]
    for name in names:
        yield catalogue[name]
        names += [need for need in catalogue[name].needs if need in catalogue and need not in names]
