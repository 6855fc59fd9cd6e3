"""Learns a field's ranker from documents whose right values are known, and checks it by cross-validation.

A ranker is a conditional logit: a document's candidates and "no value" compete, and any place that prints the right
value may win. Its weights start from the cues', so one example already helps, and other layouts keep the cues.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize, sparse, special

from mineru_spark.extraction.meaning import meaning_of
from mineru_spark.extraction.schema import SchemaField
from mineru_spark.extraction.single_values.candidates import Candidate
from mineru_spark.extraction.single_values.cues import NO_VALUE, WEIGHTS, cues_of
from mineru_spark.extraction.single_values.ranking import UNCHECKED, Ranker, log_odds, ranked
from mineru_spark.extraction.typed import is_alike, is_same, key_of

FOLDS = 5
# How firmly a weight is held at its start: that of a trait, of a cue, and of the calibration.
_HOLD_TRAIT, _HOLD_CUE, _HOLD_CALIBRATION = 0.5, 0.1, 2.0
_ITERATIONS = 40
# Most candidates are hopeless. So each of these rounds adds only so many of an example's best to those that are fitted.
_ROUNDS, _RIVALS_PER_ROUND = 3, 30
# A smaller weight changes no choice, and is not stored.
_LEAST_WEIGHT = 0.01
_CUES = {name: at for at, name in enumerate(WEIGHTS)}


@dataclass
class Example:
    """One document's candidates for a field, and the right value."""

    pool: list[Candidate]
    value: Any
    # For each candidate: which of the right values it is, or -1.
    matches: list[int]
    # The right values that no candidate has.
    missing: list[str]

    @classmethod
    def of(cls, pool: list[Candidate], value: Any, field: SchemaField) -> "Example":
        keys, matches, missing = [key_of(each.value, field) for each in pool], [-1] * len(pool), []
        for number, wanted in enumerate(value if isinstance(value, list) else [value] * bool(value)):
            key = key_of(wanted, field)
            found = [at for at, each in enumerate(keys) if each == key]
            if not found and field.type == "string":
                found = [at for at, each in enumerate(keys) if is_alike(each, key)]
            for at in found:
                matches[at] = number
            missing += [wanted] * (not found)
        return cls(pool, value, matches, missing)


def learn(field: SchemaField, examples: Sequence[Example]) -> tuple[Ranker, list[bool]]:
    """The ranker, and for each example whether a ranker that had not seen it got its value right."""
    problem = _Problem(field, examples)
    chances, are_right = [0.0] * len(examples), [False] * len(examples)
    ranker = problem.ranker(problem.fit_all())
    ranker.end_odds = _end_odds([len(each.value) for each in examples]) if field.is_list else []
    for fold in range(min(FOLDS, len(examples))):
        scores = problem.matrix @ problem.fit_without(fold)
        for at in range(fold, len(examples), FOLDS):
            own = scores[problem.starts[at] : problem.starts[at + 1]].tolist()
            choices = ranked(examples[at].pool, own[1:], own[0], field)
            chosen = ranker.items_of(choices) if field.is_list else choices[:1]
            values = [each.candidate.value for each in chosen if each.candidate]
            chances[at] = min(each.chance for each in chosen)
            are_right[at] = is_same(values if field.is_list else next(iter(values), None), examples[at].value, field)
    ranker.calibration, ranker.examples = _calibration(chances, are_right), len(examples)
    return ranker, are_right


class _Problem:
    """The examples as one sparse matrix. Each has a row for no value, and then one for each candidate.

    The columns are no value's, the cues' and the traits'.
    """

    def __init__(self, field: SchemaField, examples: Sequence[Example]) -> None:
        meaning, first_trait = meaning_of(field), 1 + len(_CUES)
        self._traits: dict[str, int] = {}
        columns, values, ends = list[int](), list[float](), [0]
        for example in examples:
            columns.append(0)
            values.append(1)
            ends.append(len(columns))
            for candidate in example.pool:
                cues = cues_of(candidate, meaning)
                columns += [1 + _CUES[name] for name in cues]
                columns += [self._traits.setdefault(name, first_trait + len(self._traits)) for name in candidate.traits]
                values += [*cues.values(), *[1.0] * len(candidate.traits)]
                ends.append(len(columns))
        self.matrix = sparse.csr_array((values, columns, ends), (len(ends) - 1, first_trait + len(self._traits)))
        sizes = [1 + len(each.pool) for each in examples]
        self.starts, self._example = np.cumsum([0, *sizes]), np.repeat(np.arange(len(examples)), sizes)
        self._match = np.array([match for each in examples for match in (-1, *each.matches)])
        # An example whose value is not on the page teaches nothing, least of all that it has none.
        self._teaches = np.array([not each.missing for each in examples])
        self._is_list, self._is_fitted = field.is_list, np.zeros(len(self._match), bool)
        self._is_none = np.isin(np.arange(len(self._match)), self.starts)
        self._start = np.array([NO_VALUE, *WEIGHTS.values(), *[0.0] * len(self._traits)])
        self._hold = np.array([_HOLD_CUE] * first_trait + [_HOLD_TRAIT] * len(self._traits))

    def fit_all(self) -> np.ndarray:
        """The weights that all examples teach. It also chooses the rows that are fitted."""
        weights, teaches = self._start, self._teaches[self._example]
        for _ in range(_ROUNDS):
            ranks = np.empty(len(teaches), int)
            order = np.lexsort((-(self.matrix @ weights), self._example))
            ranks[order] = np.arange(len(teaches)) - self.starts[self._example]
            self._is_fitted |= teaches & (self._is_none | (self._match >= 0) | (ranks < _RIVALS_PER_ROUND))
            weights = self._fit(np.flatnonzero(self._is_fitted), weights)
        return weights

    def fit_without(self, fold: int) -> np.ndarray:
        """The weights that the examples outside a fold teach. It follows `fit_all`."""
        return self._fit(np.flatnonzero(self._is_fitted & (self._example % FOLDS != fold)), self._start)

    def _fit(self, rows: np.ndarray, first_guess: np.ndarray) -> np.ndarray:
        if not len(rows):
            return self._start
        whole, is_none = self.matrix[rows], self._is_none[rows]
        # A trait that only a wrong candidate or two have is noise, and they are most.
        is_kept = np.bincount(whole.indices, minlength=whole.shape[1]) > 2
        is_kept[whole[self._match[rows] >= 0].indices] = is_kept[: 1 + len(_CUES)] = True
        columns = np.flatnonzero(is_kept)
        matrix, start, hold = whole[:, columns], self._start[columns], self._hold[columns]
        example, match = self._example[rows], self._match[rows]
        # A contest is one right value against its example's wrong candidates. A list ends with no value winning.
        has_value = np.bincount(example, match >= 0)[example] > 0
        wins = (match >= 0) | (is_none & (self._is_list | ~has_value))
        contests, contest = np.unique(np.column_stack([example, match])[wins], axis=0, return_inverse=True)
        of_contest, count, contest = contests[:, 0], example.max() + 1, contest.ravel()
        may_lose, none_loses = (match < 0) & ~is_none, contests[:, 1] >= 0
        transposed = matrix.T.tocsr()

        def loss_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
            scores = matrix @ weights
            top = np.full(count, -np.inf)
            np.maximum.at(top, example, scores)
            odds = np.exp(np.maximum(scores - top[example], -200))
            right = np.bincount(contest, odds[wins])
            wrong, none = np.bincount(example, odds * may_lose, count), np.bincount(example, odds * is_none, count)
            total = right + wrong[of_contest] + none[of_contest] * none_loses
            pull = may_lose * np.bincount(of_contest, 1 / total, count)[example]
            pull += is_none * np.bincount(of_contest, none_loses / total, count)[example]
            pull[wins] += (1 / total - 1 / right)[contest]
            moved = weights - start
            return np.log(total / right).sum() + (hold * moved) @ moved / 2, transposed @ (odds * pull) + hold * moved

        options = {"maxiter": _ITERATIONS, "ftol": 1e-4, "maxcor": 6}
        weights = self._start.copy()
        weights[columns] = optimize.minimize(
            loss_and_slope, first_guess[columns], jac=True, method="L-BFGS-B", options=options
        ).x
        return weights

    def ranker(self, weights: np.ndarray) -> Ranker:
        moved = np.round(weights - self._start, 3).tolist()
        traits = {name: moved[at] for name, at in self._traits.items() if abs(moved[at]) >= _LEAST_WEIGHT}
        return Ranker(traits, {name: moved[1 + at] for name, at in _CUES.items()}, NO_VALUE + moved[0])


def _end_odds(lengths: list[int]) -> list[float]:
    """For each count of items, the odds that a list ends there, beside its odds of ending at any count."""
    usual = (len(lengths) + 1) / (sum(lengths) + 1)
    ends = ((lengths.count(count), sum(each > count for each in lengths)) for count in range(max(lengths) + 2))
    return [round((ended + usual) / (went_on + 1) / usual, 3) for ended, went_on in ends]


def _calibration(chances: list[float], are_right: list[bool]) -> tuple[float, float]:
    """The slope and offset that fit the chances of unseen examples to how often they were right."""
    odds, signs = np.array([log_odds(each) for each in chances]), np.where(are_right, 1, -1)

    def loss(guess: np.ndarray) -> float:
        held = _HOLD_CALIBRATION * ((guess - UNCHECKED) ** 2 @ (4, 1)) / 2
        return held - special.log_expit(signs * (guess[0] * odds + guess[1])).sum()

    slope, offset = optimize.minimize(loss, UNCHECKED, bounds=[(0.1, 1.5), (-5, 5)]).x
    return round(float(slope), 3), round(float(offset), 3)
