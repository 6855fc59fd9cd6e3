"""Chooses a field's value among its candidates, by the schema's words and by what examples taught."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from mineru_spark.extraction.meaning import meaning_of
from mineru_spark.extraction.schema import SchemaField
from mineru_spark.extraction.single_values.candidates import Candidate
from mineru_spark.extraction.single_values.cues import NO_VALUE, WEIGHTS, cues_of
from mineru_spark.extraction.typed import is_alike, key_of

_MOST_ITEMS = 50
# Without examples nothing has checked the cues' weights on the user's documents, so their odds are discounted.
UNCHECKED = (0.75, -0.3)


@dataclass
class Ranker:
    """What examples taught about one field. It is stored as JSON."""

    # What each trait adds to a candidate's score, and what is added to each cue's weight.
    traits: dict[str, float] = field(default_factory=dict)
    cues: dict[str, float] = field(default_factory=dict)
    no_value: float = NO_VALUE
    # The slope and the offset that turn the log odds of a choice into those of its being right.
    calibration: tuple[float, float] = UNCHECKED
    examples: int = 0
    # Of a list: how much likelier than elsewhere it is to end after so many items.
    end_odds: list[float] = field(default_factory=list)

    def scores(self, pool: list[Candidate], wanted: SchemaField) -> list[float]:
        meaning, weight_of = meaning_of(wanted), self.traits.get
        weights = {name: weight + self.cues.get(name, 0) for name, weight in WEIGHTS.items()}
        return [
            sum(weights[name] * strength for name, strength in cues_of(each, meaning).items())
            + (sum([weight_of(trait, 0.0) for trait in each.traits]) if self.traits else 0)
            for each in pool
        ]

    def confidence(self, chance: float) -> float:
        """The chance that a choice is right, from its share among the choices."""
        slope, offset = self.calibration
        return round(1 / (1 + math.exp(-slope * log_odds(chance) - offset)), 3)

    def items_of(self, choices: list["Choice"]) -> list["Choice"]:
        """A list's items in reading order: the values that are likelier than its end, which is the last choice.

        A value that overlaps a likelier one is another cut of the same text.
        """
        none = next(each.chance for each in choices if not each.candidate)
        taken, passed, end = list[Choice](), 0.0, none
        for choice in choices[:_MOST_ITEMS]:
            if not choice.candidate or any(_overlap(choice.candidate, each.candidate) for each in taken):
                continue
            end = none * (self.end_odds[min(len(taken), len(self.end_odds) - 1)] if self.end_odds else 1)
            if choice.chance > end and not passed:
                taken.append(Choice(choice.candidate, choice.chance / (choice.chance + end)))
            else:
                passed += choice.chance
        taken.sort(key=lambda each: (each.candidate.line.number, each.candidate.parts[0][1]) if each.candidate else ())
        return [*taken, Choice(None, end / (end + passed) if passed else 1.0)]


@dataclass
class Choice:
    """A value at its best place, or None for no value, with its share of the odds."""

    candidate: Candidate | None
    chance: float


def log_odds(chance: float) -> float:
    return math.log((chance + 1e-4) / (1 - chance + 1e-4))


def ranked(pool: list[Candidate], scores: list[float], no_value: float, wanted: SchemaField) -> list[Choice]:
    """The distinct values, and no value, the likeliest first. A value that is printed twice has the odds of both."""
    top = max(no_value, *scores) if scores else no_value
    odds, best = defaultdict[str, float](float), dict[str, Candidate]()
    for at in sorted(range(len(pool)), key=scores.__getitem__, reverse=True):
        if (share := math.exp(scores[at] - top)) < 1e-6 and len(best) > _MOST_ITEMS:
            break
        best.setdefault(key := key_of(pool[at].value, wanted), pool[at])
        odds[key] += share
    leaders = sorted(odds, key=odds.__getitem__, reverse=True)[:8]
    for at, key in enumerate(leaders if wanted.type == "string" else ()):
        for other in (each for each in leaders[at + 1 :] if key in odds and each in odds and is_alike(each, key)):
            odds[key] += odds.pop(other)
    total = sum(odds.values()) + (none := math.exp(no_value - top))
    choices = [Choice(None, none / total), *(Choice(best[key], share / total) for key, share in odds.items())]
    return sorted(choices, key=lambda each: -each.chance)


def _overlap(one: Candidate, other: Candidate | None) -> bool:
    if other is None:
        return False
    short, long = sorted((one.value.casefold(), other.value.casefold()), key=len)
    in_place = any(a is b and a0 < b1 and b0 < a1 for a, a0, a1 in one.parts for b, b0, b1 in other.parts)
    return in_place or (short[:1].isalpha() and short in long)
