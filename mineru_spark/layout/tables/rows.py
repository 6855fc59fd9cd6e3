"""Which of a table's lines belong to one row."""

from bisect import bisect
from dataclasses import dataclass
from itertools import groupby, pairwise

from mineru_spark.layout.parts import Line
from mineru_spark.layout.tables.columns import is_numeric
from mineru_spark.words.parts import Word

MAX_HEADER_LINES = 8


@dataclass(eq=False)
class Entry:
    """What one line has in the columns from `first` to `last`."""

    first: int
    last: int
    words: list[Word]
    text: str
    x0: float
    x1: float
    is_numeric: bool


@dataclass(eq=False)
class TableLine:
    line: Line
    entries: list[Entry]

    @property
    def label(self) -> Entry | None:
        return self.entries[0] if self.entries[0].first == 0 else None

    @property
    def figures(self) -> set[int]:
        return {entry.first for entry in self.entries if entry.is_numeric and entry.first}


Row = list[TableLine]


def table_line(line: Line, pieces: list[Line], bounds: list[float]) -> TableLine:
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
    """The rows, and how many of them are the header."""
    header = lines[: _header_length(lines, full_rules)]
    body = lines[len(header) :]
    header_rows = [row for band in _bands(header, rules) for row in _header_rows(band)]
    bands = _bands(body, rules)
    every_row_is_ruled = len(bands) >= 2 and (len(bands) > 3 or max(map(len, bands)) <= 0.7 * len(body))
    # In a box, cells whose lines do not pair up are passages of their own.
    if is_boxed and len(bands) == 1 and not any(line.figures for line in body):
        every_row_is_ruled = sum(len(line.entries) == 1 for line in body) > 0.2 * len(body) and len(body) < 20
    rows = []
    for band in bands:
        is_one_row = len(band) == 1 or (every_row_is_ruled and not _holds_several_rows(band, is_boxed))
        rows += [band] if is_one_row else _unruled_rows(band, body)
    return header_rows + rows, len(header_rows)


def _bands(lines: list[TableLine], rules: list[float]) -> list[Row]:
    return [list(band) for _, band in groupby(lines, lambda each: bisect(rules, each.line.middle))]


def _header_length(lines: list[TableLine], full_rules: list[float]) -> int:
    records = [at for at, each in enumerate(lines) if at and each.label and each.figures and not _names_years(each)]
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
    figures = [entry.text for entry in line.entries if entry.is_numeric and entry.first]
    return len(figures) > 1 and all(text[:2] in ("19", "20") and text[:4].isdigit() for text in figures)


def _header_rows(band: Row) -> list[Row]:
    """A heading over several columns has their names in a row below it. Other lines are the wrapping of a name."""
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
    with_figures = [line for line in band if line.figures]
    if len(with_figures) < 2:
        return not is_boxed and _lists_records(band)
    shared = [a.figures & b.figures for a, b in pairwise(with_figures)]
    columns = {entry.first for line in band for entry in line.entries} - {0}
    labelled = sum(bool(line.label) or not line.entries[0].is_numeric for line in with_figures)
    return max(map(len, shared)) >= 0.5 * len(columns) and (labelled >= 2 or len(with_figures) > 2)


def _lists_records(band: Row) -> bool:
    """Several lines on which every cell begins afresh."""
    fresh = [
        line
        for line in band
        if line.label and len(line.entries) > 1 and not any(each.text[0].islower() for each in line.entries)
    ]
    return len(fresh) >= max(2, 0.4 * len(band))


def _unruled_rows(band: Row, body: Row) -> list[Row]:
    tight = _pitch_within_rows(body) if len(band) < 4 or _pitch_within_rows(band) else None
    right = max((line.label.x1 for line in body if line.label and line.label.last == 0), default=0.0)
    rows = [[band[0]]]
    for before, line in pairwise(band):
        pitch = line.line.base - before.line.base
        if any(line.figures & each.figures for each in rows[-1]):
            carries_on = False
        elif pitch < 0.8 * line.line.size:  # cells centred beside each other
            carries_on = True
        else:
            carries_on = pitch < tight if tight else _carries_on(rows[-1], line, right)
        if carries_on:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _pitch_within_rows(body: Row) -> float | None:
    """Where rows stand further apart than the lines of a cell, a distance between the two."""
    steps = [(b.line.base - a.line.base, a, b) for a, b in pairwise(body)]
    whole = [step for step in steps if step[0] >= 0.8 * step[2].line.size]
    if not whole:
        return None
    least = min(pitch for pitch, _, _ in whole)
    if len(whole) < len(steps):
        least = min(least, 1.25 * body[0].line.size)
    limit = 1.1 * least + 0.3
    close = [(a, b) for pitch, a, b in whole if pitch < limit]
    if any(a.figures & b.figures for a, b in close) or len(whole) - len(close) < max(2, 0.12 * len(whole)):
        return None
    return limit if least < 1.6 * body[0].line.size else None


def breaks_off(text: str) -> bool:
    """It ends in a comma, a hyphen or a little word such as "of"."""
    last = text.rpartition(" ")[2]
    return " " in text and (last[-1] in ",&/-" or (last.islower() and last.isalpha() and 1 < len(last) < 4))


def _carries_on(row: Row, line: TableLine, label_edge: float) -> bool:
    labels = [each.label for each in row if each.label]
    has_figures = any(each.figures for each in row)
    if not line.label:
        taken = {column for each in row for column in each.figures}
        return not any(taken & set(range(entry.first, entry.last + 1)) for entry in line.entries) and not (
            line.figures and taken
        )
    if not labels:
        return False
    above, label = labels[-1], line.label
    only_label = all(len(each.entries) == 1 for each in row)
    if (has_figures and line.figures) or above.text.endswith(":") or above.words[0].bold != label.words[0].bold:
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
        and (only_label or (has_figures and (len(line.entries) > 1 or label.x0 > above.x0 + 1)))
    )
