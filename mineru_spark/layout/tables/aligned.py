"""Finds the tables that have no rules to mark them out: lines that keep to the same gaps."""

import re
from collections import defaultdict
from itertools import pairwise

import numpy as np

from mineru_spark.layout.block_types import CAPTION, NOTE, is_prose
from mineru_spark.layout.contents import is_table_of_contents
from mineru_spark.layout.lines import MARKER, phrases_of
from mineru_spark.layout.parts import Line, Region
from mineru_spark.layout.tables.columns import is_numeric, pieces_of
from mineru_spark.layout.tables.grid import table_of
from mineru_spark.layout.tables.rows import breaks_off
from mineru_spark.layout.tables.ruled import is_filled
from mineru_spark.words.parts import TICKED, UNTICKED, PageContent

Gap = tuple[float, float]
_NUMBERING = re.compile(r"[A-Z]?\d{0,2}(?:\.\d{1,2})*\.?|[IVX]+\.?|[*†‡]+")
# So many lines in a row may be the wrapping of one cell.
_MAX_WRAPPED_LINES = 6
_MAX_LINES_RETRIED = 20


def aligned_tables(lines: list[Line], page: PageContent) -> list[Line | Region]:
    """Returns a column's lines, with those of each table replaced by one region."""
    gaps = [_gaps(line) for line in lines]
    if not any(gaps) or is_table_of_contents(lines):
        return list(lines)
    parts: list[Line | Region] = []
    at = 0
    while at < len(lines):
        stop = _end_of_run(lines, gaps, at) if gaps[at] else at
        first = at
        while stop > at and first and parts[at - first - 1 :][:1] == [lines[first - 1]] and at - first < 2:
            ends_paragraph = (
                first > 1 and is_prose(lines[first - 2]) and lines[first - 1].y0 - lines[first - 2].y1 < 0.4 * page.em
            )
            if ends_paragraph or not _heads_columns(lines[first - 1], lines[first], gaps[at]):
                break
            first -= 1
        if stop - at > 1 and (table := _plausible_table(lines[first:stop], page)):
            parts[len(parts) - (at - first) :] = [table]
            at = stop
        else:
            # A table may begin a line later. Trying that all down a long run would take quadratic time.
            skipped = (stop - at) // 2 if stop - at > _MAX_LINES_RETRIED else 1
            stop = max(at + skipped, stop if is_table_of_contents(lines[at:stop]) else 0)
            parts += lines[at:stop]
            at = stop
    return parts


def _gaps(line: Line) -> list[Gap]:
    """The ranges of x in a line that may separate cells; none for a list item or a justified line."""
    pieces = line.phrases
    if len(line.words) > 2 and line.words[-1].text[-1].isdigit() and line.words[-2].text[-1] in "0123456789%)":
        pieces = max(pieces, pieces_of(line, []), key=len)
    elif "....." in line.text:
        pieces = pieces_of(line, [])
    if len(pieces) == 2 and MARKER.fullmatch(pieces[0].text):
        return []
    gaps = [(a.x1, b.x0) for a, b in pairwise(pieces)]
    is_justified = len(line.words) > 3 and all(end - start < 1.6 * line.size for start, end in gaps)
    return [] if is_justified and sum(is_numeric(each.text) for each in pieces) < 2 else gaps


def _end_of_run(lines: list[Line], gaps: list[list[Gap]], first: int) -> int:
    """The index after the last line that keeps to the column gaps of line `first`. `gaps` has those of every line."""
    common, last, pitch = gaps[first], first, 0.0
    for at in range(first + 1, len(lines)):
        line, step = lines[at], lines[at].base - lines[at - 1].base
        if step > max(3.2 * line.size, 1.3 * pitch) or line.size > 1.3 * lines[first].size or CAPTION.match(line.text):
            break
        kept = _gaps_left_free(common, pieces_of(line, []) if gaps[at] else line.phrases)
        if not gaps[at]:
            crosses = len(kept) < len(common) and (is_prose(line) or not kept)
            if crosses or NOTE.match(line.text) or at - last > _MAX_WRAPPED_LINES:
                break
            if last == at - 1 and _is_wrapped_cell(lines[at - 1], line, common, pitch):
                last = at
        elif len(kept) < len(common) / 2 or (
            last > first + 2 and step > 2 * pitch and step > 2.4 * line.size and len(gaps[at]) != len(common)
        ):
            break
        else:
            common, last, pitch = max(gaps[at], kept, key=len), at, max(pitch, step)
    return last + 1


def _gaps_left_free(gaps: list[Gap], pieces: list[Line]) -> list[Gap]:
    return [gap for gap in gaps if not any(each.x0 < gap[0] + 1 and each.x1 > gap[1] - 1 for each in pieces)]


def _is_wrapped_cell(above: Line, line: Line, gaps: list[Gap], pitch: float) -> bool:
    """Whether a line without gaps is the rest of a cell in the row above. `pitch` is the distance between rows."""
    step = line.base - above.base
    continues = line.x0 > gaps[0][0] or step < 0.85 * pitch or breaks_off(above.phrases[0].text)
    return continues and step < 1.7 * line.size


def _heads_columns(line: Line, below: Line, gaps: list[Gap]) -> bool:
    """Whether a short line just above a table, and right of its first column, is a heading over its columns."""
    is_close = below.base - line.base < 2 * line.size and line.size < 1.1 * below.size
    return (
        is_close
        and line.x0 > gaps[0][0]
        and not is_prose(line)
        and not CAPTION.match(line.text)
        and line.x1 < below.x1 + line.size
    )


def _plausible_table(lines: list[Line], page: PageContent) -> Region | None:
    """The lines as a table; None if they are too sparse or ragged for one, or are contents, code or a list."""
    if is_table_of_contents(lines) or not (table := table_of(lines, page.graphics)) or not is_filled(table):
        return None
    texts = [(cell.column, " ".join(word.text for word in cell.words)) for cell in table.cells if cell.words]
    rows, columns = (1 + max(getattr(cell, name) for cell in table.cells) for name in ("row", "column"))
    if len(texts) < 0.25 * rows * columns or not _is_flush(table):
        return None
    return table if _reads_as_table(lines, texts, rows, columns) else None


def _reads_as_table(lines: list[Line], texts: list[tuple[int, str]], rows: int, columns: int) -> bool:
    """Whether the cells' texts, each with its column, are a table's, and not code, tick boxes or a numbered list."""
    numbers = sum(is_numeric(text) for column, text in texts if column)
    if sum(line.share("monospace") > 0.8 for line in lines) > len(lines) / 2 and numbers < rows:
        return False
    if sum(text.startswith((TICKED + " ", UNTICKED + " ")) for _, text in texts) > len(texts) / 2:
        return False
    if columns > 2:
        return rows > 2 or numbers >= 2
    markers = sum(bool(MARKER.fullmatch(text) or _NUMBERING.fullmatch(text)) for column, text in texts if not column)
    return rows > 2 and (numbers >= rows / 2 or markers <= rows / 2)


def _is_flush(table: Region) -> bool:
    """Whether enough phrases share their column's left edge, right edge or middle, which scattered labels do not."""
    columns = defaultdict(list)
    for cell in table.cells:
        for each in [] if cell.is_header else phrases_of(cell.words):
            columns[cell.column].append((each.x0, each.x1, (each.x0 + each.x1) / 2))
    flush, slack = 0, 0.3 * table.lines[0].size
    for phrases in columns.values():
        edges = np.array(phrases)
        flush += int((abs(edges - np.median(edges, axis=0)) < slack).sum(axis=0).max())
    return flush >= 0.45 * sum(map(len, columns.values()))
