"""Finds the tables that have no rules to mark them out: lines that keep to the same gaps."""

import re
from collections import defaultdict
from itertools import pairwise

import numpy as np

from mineru_spark.layout.block_types import CAPTION, NOTE, is_prose
from mineru_spark.layout.contents import is_contents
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
    """The lines of one column of text, with each table among them as a region."""
    gaps = [_gaps(line) for line in lines]
    if not any(gaps) or is_contents(lines):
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
        if stop - at > 1 and (table := _checked(lines[first:stop], page)):
            parts[len(parts) - (at - first) :] = [table]
            at = stop
        else:
            # A table may begin a line later. Trying that all down a long run would take quadratic time.
            skipped = (stop - at) // 2 if stop - at > _MAX_LINES_RETRIED else 1
            stop = max(at + skipped, stop if is_contents(lines[at:stop]) else 0)
            parts += lines[at:stop]
            at = stop
    return parts


def _gaps(line: Line) -> list[Gap]:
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
    common, last, pitch = gaps[first], first, 0.0
    for at in range(first + 1, len(lines)):
        line, step = lines[at], lines[at].base - lines[at - 1].base
        if step > max(3.2 * line.size, 1.3 * pitch) or line.size > 1.3 * lines[first].size or CAPTION.match(line.text):
            break
        pieces = pieces_of(line, []) if gaps[at] else line.phrases
        kept = [gap for gap in common if not any(each.x0 < gap[0] + 1 and each.x1 > gap[1] - 1 for each in pieces)]
        if not gaps[at]:
            crosses = len(kept) < len(common) and (is_prose(line) or not kept)
            if crosses or NOTE.match(line.text) or at - last > _MAX_WRAPPED_LINES:
                break
            # A last row's wrapped cell follows closely, and away from the left edge.
            is_wrapped = line.x0 > common[0][0] or step < 0.85 * pitch or breaks_off(lines[at - 1].phrases[0].text)
            if last == at - 1 and is_wrapped and step < 1.7 * line.size:
                last = at
        elif len(kept) < len(common) / 2 or (
            last > first + 2 and step > 2 * pitch and step > 2.4 * line.size and len(gaps[at]) != len(common)
        ):
            break
        else:
            common, last, pitch = max(gaps[at], kept, key=len), at, max(pitch, step)
    return last + 1


def _heads_columns(line: Line, below: Line, gaps: list[Gap]) -> bool:
    is_close = below.base - line.base < 2 * line.size and line.size < 1.1 * below.size
    return (
        is_close
        and line.x0 > gaps[0][0]
        and not is_prose(line)
        and not CAPTION.match(line.text)
        and line.x1 < below.x1 + line.size
    )


def _checked(lines: list[Line], page: PageContent) -> Region | None:
    if is_contents(lines) or not (table := table_of(lines, page.graphics)) or not is_filled(table):
        return None
    texts = [(cell, " ".join(word.text for word in cell.words)) for cell in table.cells if cell.words]
    rows, columns = (1 + max(getattr(cell, name) for cell in table.cells) for name in ("row", "column"))
    figures = sum(is_numeric(text) for cell, text in texts if cell.column)
    if len(texts) < 0.25 * rows * columns or not _is_flush(table):
        return None
    if sum(line.share("monospace") > 0.8 for line in lines) > len(lines) / 2 and figures < rows:
        return None
    if sum(text.startswith((TICKED + " ", UNTICKED + " ")) for _, text in texts) > len(texts) / 2:
        return None
    if columns > 2:
        return table if rows > 2 or figures >= 2 else None
    is_list = (
        sum(bool(MARKER.fullmatch(text) or _NUMBERING.fullmatch(text)) for cell, text in texts if not cell.column)
        > rows / 2
    )
    return table if rows > 2 and (figures >= rows / 2 or not is_list) else None


def _is_flush(table: Region) -> bool:
    """Most phrases share their column's left edge, right edge or middle. Strewn labels only fall into columns."""
    columns = defaultdict(list)
    for cell in table.cells:
        for each in [] if cell.is_header else phrases_of(cell.words):
            columns[cell.column].append((each.x0, each.x1, (each.x0 + each.x1) / 2))
    flush, slack = 0, 0.3 * table.lines[0].size
    for phrases in columns.values():
        edges = np.array(phrases)
        flush += int((abs(edges - np.median(edges, axis=0)) < slack).sum(axis=0).max())
    return flush >= 0.45 * sum(map(len, columns.values()))
