"""Finds tables of items by how lines stand under a row of headers, whatever blocks they were put in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from mineru_spark.extraction.items.tables import Entry, IsHeader, ItemTable, Row, figure_in
from mineru_spark.extraction.page_text import DocumentText, Line

# In lines: the most room between two lines of one header, and how far apart two edges may be and still line up.
_HEADER_GAP, _IN_LINE = 0.55, 0.4
_MOST_HEADER_LINES = 6
# So many rows under a header show where its words part.
_ROWS_SAMPLED = 12
# In lines: a run of words is rather put so far from its column than into one that is taken.
_SHARING_COST = 6
_ENDS_IN_FIGURES = re.compile(r"\d[.,]\d\d\W{0,2}$")


@dataclass(slots=True)
class Run:
    """Some words of a line, with their left and right edges in points."""

    line: Line
    start: int
    end: int
    x0: float
    x1: float

    @property
    def text(self) -> str:
        return self.line.text[self.start : self.end]

    @property
    def entry(self) -> Entry:
        return Entry(self.text, [(self.line, self.start, self.end)])

    def part(self, start: int, end: int) -> "Run":
        """The run of `line.text[start:end]`."""
        piece = self.line.piece.part(start, end)
        return Run(self.line, start, end, piece.x0, piece.x1)

    def cuts(self) -> Iterator[tuple["Run", "Run"]]:
        """Each way to part it between two words."""
        for space in re.finditer(r"(?<=\S) (?=\S)", self.text):
            yield self.part(self.start, self.start + space.start()), self.part(self.start + space.end(), self.end)


@dataclass
class PrintedRow:
    """The lines at one height of a page, from the left."""

    runs: list[Run]
    size: float
    # In lines: the room above it.
    gap: float

    @property
    def has_figure(self) -> bool:
        return any(figure_in(run.text) for run in self.runs)


@dataclass
class _Column:
    header: str
    x0: float
    x1: float

    def overlap(self, run: "Run | _Column") -> float:
        """In points. It is negative, by their distance, if they do not overlap."""
        return min(self.x1, run.x1) - max(self.x0, run.x0)


def printed_rows(text: DocumentText) -> list[PrintedRow]:
    """All rows of a document from the top. Tables with no places of their own are left to `cells`."""
    rows: list[PrintedRow] = []
    own = (line for line in text.lines if not (line.piece.known_box and line.piece.block.type == "table"))
    for _, of_page in groupby(own, lambda line: line.page_index):
        bands: list[list[Line]] = []
        for line in sorted(of_page, key=lambda line: line.piece.y0 + line.piece.y1):
            first, piece = bands[-1][0].piece if bands else None, line.piece
            if first and piece.y0 + piece.y1 - first.y0 - first.y1 < 0.9 * min(first.size, piece.size):
                bands[-1].append(line)
            else:
                bands.append([line])
        bottom = float("-inf")
        for band in bands:
            runs = [Run(line, 0, len(line.text), line.piece.x0, line.piece.x1) for line in band]
            size, top = max(1.0, band[0].piece.size), band[0].piece.y0
            rows.append(PrintedRow(sorted(runs, key=lambda run: run.x0), size, min(99.0, (top - bottom) / size)))
            bottom = band[0].piece.y1
    return rows


def aligned_tables(rows: list[PrintedRow], is_header: IsHeader) -> Iterator[ItemTable]:
    """A table under each header. It runs on, over pages and other tables, until that header is printed again."""
    bands = list(_header_bands(rows, is_header))
    names = [
        {word for row in rows[first:last] for run in row.runs for word in run.text.split()} for first, last in bands
    ]
    starts = {first for first, _ in bands}
    for at, (first, last) in enumerate(bands):
        later = list(zip(bands[at + 1 :], names[at + 1 :], strict=True))
        # One table may hold two small ones between its rows, but not more.
        alike = (band[0] for count, (band, own) in enumerate(later) if count > 2 or own == names[at])
        end = next(alike, len(rows))
        columns = _columns(rows[first:last], list(rows[last : min(end, last + _ROWS_SAMPLED)]))
        table, last_item = ItemTable([column.header for column in columns], "alignment"), dict[int, _Column]()
        for number in range(last, end):
            table.rows.append(row := _row(rows[number], columns, last_item))
            row.is_other_header = number in starts
        yield table


def _header_bands(rows: list[PrintedRow], is_header: IsHeader) -> Iterator[tuple[int, int]]:
    """The first row of each header, and the first after it."""
    last = 0
    for at, row in enumerate(rows):
        texts = [run.text for run in row.runs]
        if at < last or not is_header(texts if len(texts) > 1 else texts[0].split()[:12]):
            continue
        first, floor, last = at, last, at + 1
        while first > max(floor, at - 2) and rows[first].gap < _HEADER_GAP and _is_within(rows[first - 1], row):
            first -= 1
        while last < min(len(rows), first + _MOST_HEADER_LINES) and rows[last].gap < _HEADER_GAP:
            # A lone line may as well be the first of a description.
            is_lone = len(rows[last].runs) == 1 and len(rows[last].runs[0].text.split()) > 1
            if is_lone or not _is_within(rows[last], row):
                break
            last += 1
        yield first, last


def _is_within(row: PrintedRow, header: PrintedRow) -> bool:
    """Whether a row may be another line of this header: short words in its type, each over one column at most."""
    for run in row.runs:
        crossed = sum(min(run.x1, each.x1) > max(run.x0, each.x0) for each in header.runs)
        is_like = run.line.piece.span.bold == header.runs[0].line.piece.span.bold
        if crossed > 1 or not is_like or len(run.text) > 24 or re.search(r"\d|:$|[-=_]{3}", run.text):
            return False
    return True


def _columns(header: list[PrintedRow], body: list[PrintedRow]) -> list[_Column]:
    full = sorted((row for row in body if row.has_figure), key=lambda row: -len(row.runs))[:3]
    runs = [each for row in header for run in row.runs for each in _parted_header(run, full + header)]
    columns: list[_Column] = []
    for run in runs:
        if (over := max(columns, key=lambda column: column.overlap(run), default=None)) and over.overlap(run) > 0:
            over.header, over.x0, over.x1 = f"{over.header} {run.text}", min(over.x0, run.x0), max(over.x1, run.x1)
        else:
            columns.append(_Column(run.text, run.x0, run.x1))
    return sorted(columns, key=lambda column: column.x0)


def _parted_header(run: Run, rows: list[PrintedRow]) -> list[Run]:
    """Parts headers that only a space separates, where a row has something else under each."""
    for row in rows if " " in run.text else ():
        under = [each for each in row.runs if each.x0 < run.x1 and run.x0 < each.x1 and len(each.text.strip("$€£"))]
        for a, b in pairwise(under):
            left, right = min(run.cuts(), key=lambda cut: min(abs(cut[0].x1 - a.x1), abs(cut[1].x0 - b.x0)))
            if a.x0 < left.x1 and right.x0 < b.x1:
                return _parted_header(left, rows) + _parted_header(right, rows)
    return [run]


def _parted(run: Run, columns: list[_Column], size: float) -> list[Run]:
    """Parts a run where a word starts at the left edge of a column, or a figure lies in another column."""
    if sum(column.overlap(run) > 0 for column in columns) < 2 or len(run.text) > 90:
        return [run]
    for left, right in run.cuts():
        for before, column in pairwise(columns):
            if left.x0 < before.x1 and column.overlap(right) > 0 >= column.overlap(left):
                is_in_line = abs(right.x0 - column.x0) < _IN_LINE * size / 2
                if is_in_line or figure_in(right.text) or (figure_in(left.text) and not figure_in(run.text)):
                    return [left, *_parted(right, columns, size)]
    return [run]


def _row(printed: PrintedRow, columns: list[_Column], last_item: dict[int, _Column]) -> Row:
    """Puts a row's runs in columns. `last_item` has where the last row with figures had its texts, and is updated."""
    runs = [run for run in printed.runs if run.text.strip("$€£|-=_ ")]
    if len(runs) > 1 or (runs and _ENDS_IN_FIGURES.search(runs[0].text)):
        runs = [each for run in runs for each in _parted(run, columns, printed.size)]
    row, is_item = Row({}, printed.gap), len(runs) > 1 and any(figure_in(run.text) for run in runs)
    for run, nearest in zip(runs, _in_order(runs, columns, printed.size), strict=True):
        at = nearest
        if not is_item:  # a wrapped line starts where its first line did
            above = (at for at, each in last_item.items() if -_IN_LINE < (run.x0 - each.x0) / printed.size < 1.2)
            at = next(above, nearest)
        row.entries[at] = row.entries[at].joined(run.entry) if at in row.entries else run.entry
        row.is_across |= any(column.overlap(run) > printed.size for column in columns[at + 1 :])
        row.is_across |= not is_item and at in last_item and run.x0 < last_item[at].x0 - printed.size and len(runs) == 1
        if is_item and len(row.entries[at].parts) == 1:
            last_item[at] = _Column("", run.x0, run.x1)
    return row


def _in_order(runs: list[Run], columns: list[_Column], size: float) -> list[int]:
    """The column of each run, such that they keep their order and lie as near to their headers as may be."""
    best: list[tuple[float, list[int]]] = [(0.0, [])] * len(columns)
    for count, run in enumerate(runs):
        earlier: tuple[float, list[int]] = (float("inf"), [])
        for at, column in enumerate(columns):
            cost, path = min(earlier, (best[at][0] + _SHARING_COST * size * bool(count), best[at][1]))
            earlier, overlap = min(earlier, best[at]), column.overlap(run)
            distance = -overlap if overlap < 0 else 0.01 * abs(run.x0 - column.x0) - size
            best[at] = cost + distance, [*path, at]
    return min(best)[1]
