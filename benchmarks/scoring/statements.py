"""A statement's row is right if one row that was found has its label and its signed numbers, in order."""

import math
import re
from collections import defaultdict

from benchmarks.scoring.icdar import key_of
from mineru_spark.core.records import Cell

# Each cell's text, and its number if it has one.
Row = list[tuple[str, float | None]]
_NUMBER = re.compile(r"[$€£]?(?P<minus>[-−–(])?[$€£]?(?P<digits>\d[\d,]*(?:\.\d+)?|\.\d+)%?\)?%?")
_YEAR = re.compile(r"(?:19|20)\d\d")


def signed_number(text: str) -> float | None:
    """The number that a cell shows in English notation. The truth and the peers' Markdown are read with this."""
    found = _NUMBER.fullmatch("".join(re.split(r"(?<!\d)\s+|\s+(?!\d)", text)))
    return float(found["digits"].replace(",", "")) * (-1 if found["minus"] else 1) if found else None


def rows_of_texts(rows: list[list[str]]) -> list[Row]:
    return [[(text, signed_number(text)) for text in row] for row in rows]


def rows_of_cells(cells: list[Cell]) -> list[Row]:
    rows = defaultdict(list)
    for cell in sorted(cells, key=lambda cell: cell.column_index):
        rows[cell.table_id, cell.row_index].append((cell.text, cell.number))
    return list(rows.values())


def rows_right(true_rows: list[list[str]], found: list[Row]) -> list[bool]:
    """A verdict for each true row that has numbers, other than the years of a header."""
    verdicts = []
    for label, *texts in true_rows:
        figures = [(text, number) for text in texts if (number := signed_number(text)) is not None]
        if not all(_YEAR.fullmatch(text) for text, _ in figures):
            numbers = [number for _, number in figures]
            verdicts.append(any(_is_row(row, label, numbers) for row in found))
    return verdicts


def _is_row(row: Row, label: str, numbers: list[float]) -> bool:
    row = [cell for cell in row if key_of(cell[0])]
    if key_of(label):
        if not row or key_of(row[0][0]) != key_of(label):
            return False
        row = row[1:]
    elif row and row[0][1] is None:
        return False
    given = [number for _, number in row if number is not None]
    return len(given) == len(numbers) and all(map(math.isclose, given, numbers))
