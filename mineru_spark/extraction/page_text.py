"""A document's text as extraction sees it: lines with their places and neighbours, and the passages that they form."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from statistics import median

import numpy as np

from mineru_spark.assemble.fields.pieces import Piece, placed_pieces
from mineru_spark.assemble.fields.typesetting import typeset
from mineru_spark.assemble.values.conventions import Conventions, conventions_of
from mineru_spark.assemble.values.numbers import parse_number
from mineru_spark.core.boxes import union
from mineru_spark.core.errors import Code
from mineru_spark.core.labels import FormatReason
from mineru_spark.core.records import Block, Cell, Error, Field, PageRow

_FIGURE = re.compile(r"[-($€£ ]*\d[\d.,' ]*[.,]\d\d[-)€ ]*")
_A4 = (595.0, 842.0)
# In lines: how far above or below a line its neighbour may be.
_REACH = 4
# So many lines are compared with all others at a time, to bound the memory that a crowded page takes.
_BAND = 256


@dataclass
class StoredDocument:
    """What extraction needs of a document's stored rows."""

    pages: list[PageRow] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    # The text of each XML file inside it.
    xml: list[str] = field(default_factory=list)
    error: Error | None = None

    @property
    def all_xml(self) -> list[str]:
        """The XML files inside it, and its own text if it is one."""
        own = {page.page_index for page in self.pages if page.route_reason == FormatReason.XML}
        return self.xml + [block.content for block in self.blocks if block.page_index in own and block.content]


@dataclass(slots=True, eq=False)
class Line:
    """A run of words with no wide gap in it."""

    piece: Piece
    text: str
    page_index: int
    # Whether its page has a picture, on which `piece.box` lies.
    has_place: bool
    # Its top left corner within the page's text, from 0 to 1, and its height beside that of most lines.
    x: float = 0.0
    y: float = 0.0
    size: float = 1.0
    # Its position among the document's lines, in reading order.
    number: int = 0
    left: "Line | None" = None
    right: "Line | None" = None
    above: "Line | None" = None
    below: "Line | None" = None


# A line, and the start and end of some of its text.
Part = tuple[Line, int, int]


class Passage:
    """The lines of a paragraph or of a table's cell as one text. A tab stands for a gap within a line."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        joints = ["\t" if a.right is b else " " for a, b in pairwise(lines)]
        self.text = "".join(line.text + joint for line, joint in zip(lines, [*joints, ""], strict=True))
        self.starts = [0, *accumulate(len(line.text) + 1 for line in lines[:-1])]

    def parts(self, start: int, end: int) -> list[Part]:
        """The lines that `text[start:end]` lies in."""
        found = range(bisect_right(self.starts, start) - 1, bisect_right(self.starts, end - 1))
        lines = ((self.lines[at], self.starts[at]) for at in found)
        return [(line, max(0, start - first), min(len(line.text), end - first)) for line, first in lines]


class DocumentText:
    """The lines and passages of a document, and how it writes numbers and dates."""

    def __init__(self, document: StoredDocument) -> None:
        # Spark gives a document's rows in any order.
        document.pages.sort(key=lambda page: page.page_index)
        document.blocks.sort(key=lambda block: (block.page_index, block.block_index))
        document.cells.sort(key=lambda cell: (cell.page_index, cell.table_id or "", cell.row_index, cell.column_index))
        document.fields.sort(key=lambda each: (each.page_index, each.field_index))
        self.document, self.lines, self.passages = document, list[Line](), list[Passage]()
        blocks, cells = defaultdict(list), defaultdict(list)
        for block in document.blocks:
            blocks[block.page_index].append(block)
        for cell in document.cells:
            cells[cell.block_id].append(cell)
        for page in (each for each in document.pages if each.route_reason != FormatReason.XML):
            lines = _lines_of(page, blocks[page.page_index], cells)
            self.passages += _passages_of(lines)
            self.lines += lines
        for number, line in enumerate(self.lines):
            line.number = number

    @cached_property
    def conventions(self) -> Conventions:
        texts = [line.text for line in self.lines]
        return conventions_of([each.text for each in self.passages], [], list(filter(None, map(parse_number, texts))))

    @cached_property
    def _by_page(self) -> dict[int, list[Line]]:
        return {index: list(lines) for index, lines in groupby(self.lines, lambda line: line.page_index)}

    def lines_in(self, page_index: int, box: list[float]) -> list[Line]:
        """The lines that cross a box at their middle height."""
        x0, y0, x1, y1 = box or (0, 0, 1, 1)
        boxes = ((line, line.piece.box) for line in self._by_page.get(page_index, ()))
        return [line for line, own in boxes if y0 <= (own[1] + own[3]) / 2 <= y1 and own[0] < x1 and x0 < own[2]]

    def line_at(self, page_index: int, box: list[float], text: str) -> Line | None:
        """A line with this text and box, and otherwise like the first line that lies there."""
        near = self.lines_in(page_index, box) or self._by_page.get(page_index, [])
        if not (line := next((each for each in near if text[:8] in each.text), near[0] if near else None)):
            return None
        return replace(line, text=text, piece=replace(line.piece, text=text, known_box=box or None))

    @property
    def is_partly_unread(self) -> bool:
        """Whether a value may be in a part of the document that was not read."""
        return self.document.error is not None and (not self.lines or self.document.error.code != Code.UNREAD_PICTURE)


def is_figure(line: Line) -> bool:
    """Whether a line is only an amount."""
    return bool(_FIGURE.fullmatch(line.text))


def box_of(parts: Sequence[Part]) -> list[float] | None:
    """The box of these parts on the page of the first, or None if that page has no picture."""
    if not parts[0][0].has_place:
        return None
    boxes = (
        (line.piece.part(start, end) if 0 < end - start < len(line.text) else line.piece).box
        for line, start, end in parts
        if line.page_index == parts[0][0].page_index
    )
    return [round(each, 4) for each in union(boxes)]


def _lines_of(page: PageRow, blocks: list[Block], cells: dict[str | None, list[Cell]]) -> list[Line]:
    """A page's lines in reading order. Blocks whose words have no boxes are set on an imaginary page."""
    placed, unplaced = [], []
    for block in (each for each in blocks if each.content and each.type != "equation"):
        in_cells = sum(len(each.text) for each in cells[block.block_id])
        # The words of a model's table may have been found only in part.
        if block.spans and 2 * sum(len(span.text) for span in block.spans) >= in_cells:
            placed += [(block, span) for span in block.spans]
        else:
            unplaced.append(block)
    size = (page.width, page.height) if page.width and page.height else _A4
    lines = []
    for pieces in (*placed_pieces(placed, size), typeset(unplaced, cells)):
        alike = [Line(each, each.text, page.page_index, page.has_layout) for each in pieces if each.text.strip()]
        if alike:
            _place(alike)
        lines += alike
    return sorted(lines, key=lambda line: line.piece.block.block_index)


def _place(lines: list[Line]) -> None:
    """Gives lines of one direction their positions and neighbours."""
    x0, y0, x1, y1 = np.array([(each.piece.x0, each.piece.y0, each.piece.x1, each.piece.y1) for each in lines]).T
    middle, height = (y0 + y1) / 2, y1 - y0
    em, width = max(1.0, median(height.tolist())), max(1.0, x1.max() - x0.min())
    xs, ys = (x0 - x0.min()) / width, (y0 - y0.min()) / max(width, y1.max() - y0.min())
    for line, x, y, size in zip(lines, xs.tolist(), ys.tolist(), (height / em).tolist(), strict=True):
        line.x, line.y, line.size = x, y, size
    for first in range(0, len(lines), _BAND):
        own = np.s_[first : first + _BAND, None]
        down, across = middle - middle[own], x0 - x0[own]
        in_line = np.abs(down) < 0.6 * np.minimum(height, height[own]) + 0.1 * em
        in_column = (x0 < x1[own] + 0.3 * em) & (x1 > x0[own] - 0.3 * em) & ~in_line
        in_column &= np.abs(down) < _REACH * em + height[own]
        # Of two neighbours on one line, the one that starts nearer wins.
        near = np.abs(down) + 0.02 * np.abs(across)
        for side, fits, distance in (
            ("left", in_line & (across < 0), x0[own] - x1 + 3 * np.abs(down)),
            ("right", in_line & (across > 0), across + 3 * np.abs(down)),
            ("above", in_column & (down < 0), near),
            ("below", in_column & (down > 0), near),
        ):
            nearest = np.where(fits, distance, np.inf).argmin(axis=1).tolist()
            for at in np.flatnonzero(fits.any(axis=1)).tolist():
                setattr(lines[first + at], side, lines[nearest[at]])


def _passages_of(lines: list[Line]) -> Iterator[Passage]:
    for _, of_block in groupby(lines, lambda line: line.piece.block.block_index):
        by_cell = defaultdict(list)
        for line in of_block:
            by_cell[line.piece.span.row, line.piece.span.column].append(line)
        yield from map(Passage, by_cell.values())


def find_text(text: DocumentText, wanted: str) -> list[Part] | None:
    """The first place where the document prints this text as whole words, whatever its case, spaces and punctuation."""
    if not (words := re.findall(r"\w+", wanted)):
        return None
    pattern = re.compile(r"(?<!\w)" + r"\W*".join(map(re.escape, words)) + r"(?!\w)", re.IGNORECASE)
    for passage in text.passages:
        if found := pattern.search(passage.text):
            return passage.parts(*found.span())
    return None
