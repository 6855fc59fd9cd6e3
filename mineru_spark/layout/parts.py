"""The records that layout makes of a page's words: lines, table cells and regions."""

from dataclasses import dataclass, field
from typing import Self, TypeAlias

from mineru_spark.core.labels import Reason
from mineru_spark.core.table import TableCell
from mineru_spark.words.parts import Rect, Word, bounding_rect

# A table's cell that holds the page's words.
Cell: TypeAlias = TableCell[Word]


class Line:
    """Words side by side, from the left: either one phrase, which has no wide gap, or all the phrases on a baseline.

    Its baseline, size, top, bottom and order of drawing are those of its widest word.
    """

    __slots__ = ("base", "order", "phrases", "pieces", "size", "text", "words", "x0", "x1", "y0", "y1")

    def __init__(self, words: list[Word], phrases: "list[Line] | None" = None) -> None:
        self.words, self.phrases = words, phrases or [self]
        # What it has been split into as a table's line, by the places of the rules that cut it.
        self.pieces: dict[tuple[float, ...], list[Line]] = {}
        widths = [word.x1 - word.x0 for word in words]
        main = words[widths.index(max(widths))]
        self.x0, self.x1 = words[0].x0, max(word.x1 for word in words[-3:])
        self.base, self.size, self.order, self.y0, self.y1 = main.base, main.size, main.order, main.y0, main.y1
        self.text = "".join([f" {word.text}" if word.spaced else word.text for word in words]).lstrip()

    @property
    def middle(self) -> float:
        """The y halfway between its top and its bottom."""
        return (self.y0 + self.y1) / 2

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    def lies_in(self, rect: Rect) -> bool:
        """Whether the line's centre is inside the rectangle."""
        return 2 * rect[0] <= self.x0 + self.x1 <= 2 * rect[2] and rect[1] <= self.middle <= rect[3]

    def share(self, style: str) -> float:
        """The share of its characters that have a style, such as "bold"."""
        styled = sum([len(word.text) for word in self.words if getattr(word, style)])
        return styled and styled / sum([len(word.text) for word in self.words])


@dataclass(eq=False)
class Region:
    """A future block as a reader proposes it: its type and box, its words in lines, and for a table its cells."""

    type: str
    x0: float
    y0: float
    x1: float
    y1: float
    lines: list[Line] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    # The direction of its text, in quarter turns clockwise. Its coordinates are in that frame.
    turns: int = 0
    # A heading's level, where the file states it.
    level: int | None = None
    list_depth: int | None = None
    # It stands apart in a margin, so it is a running header or footer if other pages have it too.
    in_margin: bool = False
    # Why it may be misread, or None if it passed the checks.
    doubt: Reason | None = None
    # The chance that it is read right, once it has been judged.
    confidence: float | None = None

    @classmethod
    def of(cls, type: str, lines: list[Line]) -> Self:
        """Makes a region whose box just holds the lines."""
        return cls(type, *bounding_rect(lines), lines)

    @property
    def rect(self) -> Rect:
        return self.x0, self.y0, self.x1, self.y1

    @property
    def words(self) -> list[Word]:
        return [word for holder in self.cells or self.lines for word in holder.words]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)
