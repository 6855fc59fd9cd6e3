"""A table's lines with their text divided among its columns, and the length of its header."""

import re
from bisect import bisect
from dataclasses import dataclass
from typing import TypeAlias

from mineru_spark.layout.parts import Line
from mineru_spark.layout.tables.columns import is_numeric
from mineru_spark.words.parts import Word

_MAX_HEADER_LINES = 8
_AMOUNT = re.compile(r"[1-9][\d,. ]*[.,]\d\d\b(?![./-])")


@dataclass(eq=False)
class Entry:
    """The text that one line has in the columns from `first` to `last`, both included."""

    first: int
    last: int
    words: list[Word]
    text: str
    x0: float
    x1: float
    is_numeric: bool


class TableLine:
    """A line of a table, whose pieces are assigned to the columns between `bounds`. Those in one column are joined."""

    def __init__(self, line: Line, pieces: list[Line], bounds: list[float]) -> None:
        entries: list[Entry] = []
        for piece in pieces:
            # A long word may stick out a little over its column.
            slack = min(0.3 * piece.size, piece.width / 2)
            first = bisect(bounds, piece.x0 + slack)
            last = max(first, bisect(bounds, piece.x1 - slack))
            if entries and first <= entries[-1].last:
                entry = entries[-1]
                entry.last, entry.x1, entry.text = max(last, entry.last), piece.x1, f"{entry.text} {piece.text}"
                entry.words, entry.is_numeric = entry.words + piece.words, is_numeric(entry.text)
            else:
                entries.append(Entry(first, last, piece.words, piece.text, piece.x0, piece.x1, is_numeric(piece.text)))
        self.line, self.entries = line, entries
        # The entry in the first column, and the other columns in which this line has a number.
        self.label = entries[0] if entries[0].first == 0 else None
        self.numbers = {entry.first for entry in entries if entry.is_numeric and entry.first}

    @property
    def has_amounts(self) -> bool:
        """Whether it has a sum of money, which no header has."""
        return any(each.is_numeric and _AMOUNT.search(each.text) for each in self.entries)


Row: TypeAlias = list[TableLine]


def header_length(lines: list[TableLine], rules: list[tuple[float, set[int]]], columns: int) -> int:
    """How many lines the header has: those above the first row of numbers, or else above the first full rule.

    `rules` has each horizontal rule's y, and the columns that it crosses.
    """
    records = [
        at
        for at, each in enumerate(lines)
        if at and each.numbers and (each.has_amounts or (each.label and not _names_years(each)))
    ]
    first_record = records[0] if records else len(lines)
    inner = [(y, crossed) for y, crossed in rules if lines[0].line.middle < y < lines[-1].line.middle]
    full = [y for y, crossed in inner if 0 in crossed and len(crossed) >= 0.7 * columns]
    full = full or [y for y, _ in inner if not records][-1:]
    above_rule = sum(each.line.middle < full[0] for each in lines) if full else len(lines)
    if above_rule <= min(_MAX_HEADER_LINES, len(lines) - 1) and sum(at < above_rule for at in records) < 2:
        return above_rule
    if first_record > min(_MAX_HEADER_LINES - 2, len(lines) - 1):
        return 1
    # A line with only a label heads the rows under it.
    while first_record > 1 and lines[first_record - 1].entries[-1].first == 0:
        first_record -= 1
    return first_record


def _names_years(line: TableLine) -> bool:
    """Whether a line's numbers are all years, as in a header."""
    numbers = [entry.text for entry in line.entries if entry.is_numeric and entry.first]
    return len(numbers) > 1 and all(text[:2] in ("19", "20") and text[:4].isdigit() for text in numbers)


def breaks_off(text: str) -> bool:
    """Whether the text seems unfinished: it ends in a comma, a hyphen or a short word such as "of"."""
    last = text.rpartition(" ")[2]
    return " " in text and (last[-1:] in ",&/-" or (last.islower() and last.isalpha() and 1 < len(last) < 4))
