"""Measures for a generated business document, against its X.json."""

from collections import Counter
from statistics import harmonic_mean
from typing import Any

from benchmarks.scoring import tables
from benchmarks.scoring.grid import Grid, grids, rows_of
from benchmarks.scoring.icdar import key_of, shared_scores
from benchmarks.scoring.markup import plain

Truth = dict[str, Any]
# Of a found table's words: with so many from the page's labels and values, it is a form.
_MOSTLY = 0.8


def cell_f1(truth: Truth, found: list[Grid]) -> float | None:
    """None if neither side has a table. Forms are left out, and a page with a nested table is compared only across."""
    expected, given = _true_grids(truth), [grid for grid in found if not is_form(truth, grid)]
    if not (expected or given):
        return None
    sides = (tables.neighbours(side, across_only=_has_nested_table(truth)) for side in (expected, given))
    return float(harmonic_mean(shared_scores(*sides).values()))


def is_right(truth: Truth, found: Grid) -> bool:
    return tables.is_right(found, _true_grids(truth), across_only=_has_nested_table(truth))


def is_form(truth: Truth, found: Grid) -> bool:
    """Whether a found table is made of blocks of labels and values, which are as right so as in lines."""
    own = _tokens(rows_of(found))
    in_forms = (own & _tokens([pair for form in truth["forms"] for pair in form])).total()
    in_a_table = max(((own & _tokens(rows_of(grid))).total() for grid in _true_grids(truth)), default=0)
    return in_forms >= max(_MOSTLY * own.total(), in_a_table)


def pair_counts(true_pairs: list[tuple[str, str]], found_pairs: list[tuple[str, str]]) -> dict[str, int]:
    """How many pairs of a label and a value are true, found and both, ignoring case and punctuation."""
    expected, found = (
        Counter((key_of(label), key_of(value)) for label, value in pairs if value)
        for pairs in (true_pairs, found_pairs)
    )
    return {"pairs": expected.total(), "pairs_found": found.total(), "pairs_right": (expected & found).total()}


def _true_grids(truth: Truth) -> list[Grid]:
    return grids(plain("".join(truth["tables"])))


def _has_nested_table(truth: Truth) -> bool:
    return any(table.startswith('<table class="nested"') for table in truth["tables"])


def _tokens(rows: list[list[str]]) -> Counter[str]:
    return Counter(token for row in rows for text in row for token in tables.tokens_of(text))
