"""Actions in order of likeness to some words. It orders suggestions and shortlists; it never decides."""

import math
from collections import defaultdict
from collections.abc import Sequence

from jevdo.selection.catalogue import Catalogue
from jevdo.selection.lexicon import lexicon
from jevdo.selection.profiles import NAME
from jevdo.selection.words import LOOSE, Word, content, is_character, meaning, word

_HINT, _VAGUE, _CHARACTER, _NAMED = 0.45, 0.4, 0.5, 2.0
_LOOKED_AT = 12


def related(words: Sequence[Word], catalogue: Catalogue) -> list[str]:
    """The Actions that have anything to do with the words, best first."""
    meant = content(words)
    scores: dict[str, float] = defaultdict(float)
    for part in {part.root: part for part in meant}.values():
        weights = _weights(part, catalogue)
        spread = sum(weights.values()) / max(weights.values(), default=1)
        rarity = math.log(1 + len(catalogue.names) / (1 + spread))
        share = _VAGUE if part.is_vague else _CHARACTER if is_character(part) else 1
        for name, weight in weights.items():
            scores[name] += share * rarity * weight
    ranked = sorted(scores, key=lambda name: -scores[name])
    best = sorted(ranked[:_LOOKED_AT], key=lambda name: -scores[name] - _NAMED * _share_named(name, meant, catalogue))
    return best + ranked[_LOOKED_AT:]


def ranked(words: Sequence[Word], catalogue: Catalogue) -> list[str]:
    """Every Action, the related ones first."""
    return list(dict.fromkeys([*related(words, catalogue), *catalogue.names]))


def _weights(part: Word, catalogue: Catalogue) -> dict[str, float]:
    hints = lexicon().hints
    hinted = {name for key in (part.root, *part.senses) for name in hints.get(key, ())} | set(part.implied())
    weights = catalogue.knowing(part)
    others = [(1.0, catalogue.offering(part)), *((_HINT, catalogue.knowing(meaning(name))) for name in sorted(hinted))]
    for share, found in others:
        for name, weight in found.items():
            weights[name] = max(weights.get(name, 0), share * min(weight, NAME))
    return weights


def _share_named(name: str, meant: list[Word], catalogue: Catalogue) -> float:
    """Between `test` and `test-watch`, prefer the one with less left unsaid."""
    parts = [word(text) for text in catalogue[name].names[0]]
    return (1 + sum(any(part.likeness(said) >= LOOSE for said in meant) for part in parts)) / (1 + len(parts))
