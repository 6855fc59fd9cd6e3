"""Groups a table's lines into rows, and finds its header."""

from bisect import bisect
from dataclasses import dataclass
from itertools import groupby, pairwise

from mineru_spark.layout.parts import Line
from mineru_spark.layout.tables.columns import is_numeric
from mineru_spark.words.parts import Word

MAX_HEADER_LINES = 8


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


@dataclass(eq=False)
class TableLine:
    """A line of a table, with its text divided among the columns."""

    line: Line
    entries: list[Entry]

    @property
    def label(self) -> Entry | None:
        """The entry in the first column, if there is one."""
        return self.entries[0] if self.entries[0].first == 0 else None

    @property
    def numeric_columns(self) -> set[int]:
        """The columns after the first in which this line has a number."""
        return {entry.first for entry in self.entries if entry.is_numeric and entry.first}


Row = list[TableLine]


def table_line(line: Line, pieces: list[Line], bounds: list[float]) -> TableLine:
    """Assigns a line's pieces to the columns between `bounds`, and joins the pieces that share a column."""
    entries: list[Entry] = []
    for piece in pieces:
        # A long word may stick out a little over its column.
        slack = min(0.3 * piece.size, piece.width / 2)
        first, last = bisect(bounds, piece.x0 + slack), bisect(bounds, piece.x1 - slack)
        if entries and first <= entries[-1].last:
            entry = entries[-1]
            entry.last, entry.x1, entry.text = max(last, entry.last), piece.x1, f"{entry.text} {piece.text}"
            entry.words, entry.is_numeric = entry.words + piece.words, is_numeric(entry.text)
        else:
            entries.append(
                Entry(first, max(first, last), piece.words, piece.text, piece.x0, piece.x1, is_numeric(piece.text))
            )
    return TableLine(line, entries)


def rows_of(
    lines: list[TableLine], rules: list[float], full_rules: list[float], is_boxed: bool
) -> tuple[list[Row], int]:
    """Groups a table's lines into rows, and returns them with the number of header rows.

    `rules` has the y of each horizontal rule, and `full_rules` of those that cross most columns. A table `is_boxed` if
    vertical rules part at least half of its columns.
    """
    header = lines[: _header_length(lines, full_rules)]
    body = lines[len(header) :]
    header_rows = [row for band in _bands(header, rules) for row in _header_rows(band)]
    bands = _bands(body, rules)
    every_row_is_ruled = len(bands) >= 2 and (len(bands) > 3 or max(map(len, bands)) <= 0.7 * len(body))
    # In a box, cells whose lines do not pair up are passages of their own.
    if is_boxed and len(bands) == 1 and not any(line.numeric_columns for line in body):
        every_row_is_ruled = sum(len(line.entries) == 1 for line in body) > 0.2 * len(body) and len(body) < 20
    rows = []
    for band in bands:
        is_one_row = len(band) == 1 or (every_row_is_ruled and not _holds_several_rows(band, is_boxed))
        rows += [band] if is_one_row else _unruled_rows(band, body)
    return header_rows + rows, len(header_rows)


def _bands(lines: list[TableLine], rules: list[float]) -> list[Row]:
    """Groups the lines that no horizontal rule separates."""
    return [list(band) for _, band in groupby(lines, lambda each: bisect(rules, each.line.middle))]


def _header_length(lines: list[TableLine], full_rules: list[float]) -> int:
    """How many lines the header has: those above the first full rule, or else above the first row of numbers."""
    records = [
        at for at, each in enumerate(lines) if at and each.label and each.numeric_columns and not _names_years(each)
    ]
    first_record = records[0] if records else len(lines)
    first_band = len(_bands(lines, full_rules)[0])
    if first_band < len(lines) and first_band <= MAX_HEADER_LINES and sum(at < first_band for at in records) < 2:
        return first_band
    if first_record > min(MAX_HEADER_LINES - 2, len(lines) - 1):
        return 1
    # A line with only a label heads the rows under it.
    while first_record > 1 and lines[first_record - 1].entries[-1].first == 0:
        first_record -= 1
    return first_record


def _names_years(line: TableLine) -> bool:
    """Whether a line's numbers are all years, as in a header."""
    numbers = [entry.text for entry in line.entries if entry.is_numeric and entry.first]
    return len(numbers) > 1 and all(text[:2] in ("19", "20") and text[:4].isdigit() for text in numbers)


def _header_rows(band: Row) -> list[Row]:
    """Splits a band of header lines into rows.

    A heading over several columns has their names in a row below it. Other lines are the wrapping of a name.
    """
    rows = [[band[0]]]
    for line in band[1:]:
        above = [entry for each in rows[-1] for entry in each.entries]
        narrows = any(
            wide.first <= entry.first and entry.last <= wide.last and entry.last - entry.first < wide.last - wide.first
            for wide in above
            for entry in line.entries
        )
        is_spaced = line.line.base - rows[-1][-1].line.base > 1.8 * line.line.size
        if (narrows or is_spaced) and len(line.entries) > 1:
            rows.append([line])
        else:
            rows[-1].append(line)
    return rows


def _holds_several_rows(band: Row, is_boxed: bool) -> bool:
    """Whether the lines between two rules are several rows, and not one row whose cells wrap."""
    with_numbers = [line for line in band if line.numeric_columns]
    if len(with_numbers) < 2:
        return not is_boxed and _lists_records(band)
    shared = [a.numeric_columns & b.numeric_columns for a, b in pairwise(with_numbers)]
    columns = {entry.first for line in band for entry in line.entries} - {0}
    labelled = sum(bool(line.label) or not line.entries[0].is_numeric for line in with_numbers)
    return max(map(len, shared)) >= 0.5 * len(columns) and (labelled >= 2 or len(with_numbers) > 2)


def _lists_records(band: Row) -> bool:
    """Whether several of the lines have a label and more cells, none of which begins in lower case."""
    fresh = [
        line
        for line in band
        if line.label and len(line.entries) > 1 and not any(each.text[0].islower() for each in line.entries)
    ]
    return len(fresh) >= max(2, 0.4 * len(band))


def _unruled_rows(band: Row, body: Row) -> list[Row]:
    """Splits a band into rows by its spacing and its text. `body` is all the table's lines below the header."""
    tight = _pitch_within_rows(body) if len(band) < 4 or _pitch_within_rows(band) else None
    right = max((line.label.x1 for line in body if line.label and line.label.last == 0), default=0.0)
    rows = [[band[0]]]
    for before, line in pairwise(band):
        pitch = line.line.base - before.line.base
        if any(line.numeric_columns & each.numeric_columns for each in rows[-1]):
            continues = False
        elif pitch < 0.8 * line.line.size:  # cells centred beside each other
            continues = True
        else:
            continues = pitch < tight if tight else _continues_row(rows[-1], line, right)
        if continues:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _pitch_within_rows(body: Row) -> float | None:
    """A distance between baselines below which two lines are one row; None if the spacing does not tell."""
    steps = [(b.line.base - a.line.base, a, b) for a, b in pairwise(body)]
    whole = [step for step in steps if step[0] >= 0.8 * step[2].line.size]
    if not whole:
        return None
    least = min(pitch for pitch, _, _ in whole)
    if len(whole) < len(steps):
        least = min(least, 1.25 * body[0].line.size)
    limit = 1.1 * least + 0.3
    close = [(a, b) for pitch, a, b in whole if pitch < limit]
    if any(a.numeric_columns & b.numeric_columns for a, b in close) or len(whole) - len(close) < max(
        2, 0.12 * len(whole)
    ):
        return None
    return limit if least < 1.6 * body[0].line.size else None


def breaks_off(text: str) -> bool:
    """Whether the text seems unfinished: it ends in a comma, a hyphen or a short word such as "of"."""
    last = text.rpartition(" ")[2]
    return " " in text and (last[-1] in ",&/-" or (last.islower() and last.isalpha() and 1 < len(last) < 4))


def _continues_row(row: Row, line: TableLine, label_edge: float) -> bool:
    """Whether a line is more of the row above, judged by its text. `label_edge` is the first column's right edge."""
    if not line.label:
        taken = {column for each in row for column in each.numeric_columns}
        overlaps = any(taken & set(range(entry.first, entry.last + 1)) for entry in line.entries)
        return not overlaps and not (line.numeric_columns and taken)
    labels = [each.label for each in row if each.label]
    return bool(labels) and _continues_label(labels[-1], line.label, row, line, label_edge)


def _continues_label(above: Entry, label: Entry, row: Row, line: TableLine, label_edge: float) -> bool:
    """Whether `label`, the first column's text in `line`, is the rest of `above`, the last such text in `row`."""
    has_numbers = any(each.numeric_columns for each in row)
    only_label = all(len(each.entries) == 1 for each in row)
    if (has_numbers and line.numeric_columns) or above.text.endswith(":") or above.words[0].bold != label.words[0].bold:
        return False
    if label.text[0].islower() or label.text[0] == "(":
        is_name = above.text[0].islower() and len(line.entries) >= len(row[0].entries) > 1
        return not is_name
    if breaks_off(above.text):
        return True
    was_full = above.x1 + label.words[0].x1 - label.words[0].x0 > label_edge and " " in above.text
    return (
        was_full
        and above.last == 0
        and (only_label or (has_numbers and (len(line.entries) > 1 or label.x0 > above.x0 + 1)))
    )
