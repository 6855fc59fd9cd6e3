"""Whether one table that was found is right, given the true tables of its document."""

import re
from collections import Counter

from rapidfuzz import fuzz

from benchmarks.scoring.grid import Grid, rows_of
from benchmarks.scoring.icdar import key_of, relations

# As the F1 of which cell lies next to which. It forgives a header that is split differently, but not a lost column.
RIGHT_FROM = 0.9
# Labels that are less than this many percent alike are not one label misread.
_SAME_LABEL = 50
_YEAR = re.compile(r"(?:19|20)\d\d")


def is_right(found: Grid, true_tables: list[Grid], *, across_only: bool = False) -> bool:
    """Whether it matches one of them closely, with no number in a wrong row.

    `across_only` is for a table with small tables inside it, where no one way of putting cells under others is true.
    """
    given = neighbours([found], across_only=across_only)
    scored = [(_f1(neighbours([true], across_only=across_only), given), true) for true in true_tables]
    f1, best = max(scored, key=lambda each: each[0], default=(0, {}))
    return f1 >= RIGHT_FROM and not has_number_in_wrong_row(found, best)


def neighbours(tables: list[Grid], *, across_only: bool = False) -> Counter[tuple[str, str, str]]:
    found = relations(tables)
    return Counter({each: count for each, count in found.items() if each[0] == "across"}) if across_only else found


def has_number_in_wrong_row(found: Grid, true: Grid) -> bool:
    """Whether a row has the numbers of two true rows, or those of one with the label of another or with none."""
    true_rows = [_figures_and_label(row) for row in rows_of(true)]
    known = set().union(*(figures for figures, _ in true_rows))
    for figures, label in map(_figures_and_label, rows_of(found)):
        if figures := figures & known:
            likeness = [(fuzz.ratio(label, true_label), figures <= own) for own, true_label in true_rows]
            best, holds_the_figures = max(likeness)
            if best < _SAME_LABEL or not holds_the_figures:
                return True
    return False


def tokens_of(text: str) -> list[str]:
    return list(filter(None, map(key_of, text.split())))


def _figures_and_label(row: list[str]) -> tuple[set[str], str]:
    """The tokens of the cells that hold only numbers, and the other cells' text. A year, as in a header, is text."""
    figures, label = set(), ""
    for text in row:
        tokens = tokens_of(text)
        if all(map(str.isdecimal, tokens)) and not _YEAR.fullmatch(text):
            figures.update(tokens)
        else:
            label += "".join(tokens)
    return figures, label


def _f1(expected: Counter[tuple[str, str, str]], found: Counter[tuple[str, str, str]]) -> float:
    return 2 * (expected & found).total() / max(1, expected.total() + found.total())
