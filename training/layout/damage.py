"""Damages good readings on purpose, so that the judge also meets the faults that our own proposers seldom make."""

from dataclasses import replace
from random import Random

from mineru_spark.core.table import TableCell
from mineru_spark.layout.lines import lines_of, phrases_of
from mineru_spark.layout.paragraphs import line_pitch, paragraphs
from mineru_spark.layout.parts import Cell, Region
from mineru_spark.words.parts import NOT_DRAWN, PageContent, Word


def with_merged_cells(table: Region, random: Random) -> Region:
    """The table with two neighbouring rows, or two neighbouring columns, made into one."""
    rows, columns = (max(getattr(cell, name) for cell in table.cells) for name in ("row", "column"))
    row, column = (
        (random.randint(1, rows), columns + 1) if random.random() < 0.5 else (rows + 1, random.randint(1, columns))
    )
    merged: dict[tuple[int, int], Cell] = {}
    for cell in table.cells:
        place = cell.row - (cell.row >= row), cell.column - (cell.column >= column)
        merged.setdefault(place, TableCell(*place, is_header=cell.is_header)).words += cell.words
    for cell in merged.values():
        cell.words = [word for line in lines_of(phrases_of(cell.words)) for word in line.words]
    return replace(table, cells=[merged[place] for place in sorted(merged)])


def as_worksheet(table: Region) -> Region:
    """The table with only its header and its first column filled in."""
    cells = [cell if cell.is_header or not cell.column else replace(cell, words=[]) for cell in table.cells]
    return replace(table, cells=cells, lines=lines_of(phrases_of([word for cell in cells for word in cell.words])))


def as_scanned(page: PageContent, random: Random) -> PageContent:
    """The page as OCR gives it: with no order of drawing and no bold, and with places and sizes a little off."""
    words = []
    for phrase in phrases_of(page.words):
        right, down, size = (random.gauss(0, spread * phrase.size) for spread in (0.06, 0.06, 0.04))
        plain = {"order": NOT_DRAWN, "bold": False, "monospace": False, "begins_text": False, "confidence": 1.0}
        words += [replace(_moved(word, right, down), size=word.size + size, **plain) for word in phrase.words]
    return replace(page, words=words)


def _moved(word: Word, right: float, down: float) -> Word:
    return replace(
        word, x0=word.x0 + right, x1=word.x1 + right, y0=word.y0 + down, y1=word.y1 + down, base=word.base + down
    )


def read_across(page: PageContent) -> list[Region]:
    """The page as paragraphs of whole lines, as if it had neither columns nor tables."""
    lines = lines_of(phrases_of(page.words))
    return paragraphs(lines, line_pitch([lines]), max(line.x1 for line in lines), True)


def scattered(page: PageContent, random: Random) -> PageContent:
    """The page with each word at a random place, like the labels of a map."""
    width, height = page.size
    words = [
        _moved(word, random.uniform(0, width) - word.x0, random.uniform(0, height) - word.y0) for word in page.words
    ]
    return replace(page, words=words)
