"""What a web page is taken apart into: paragraphs, pictures and tables, before they become blocks."""

from dataclasses import dataclass, field
from typing import TypeAlias

from mineru_spark.core.table import TableCell
from mineru_spark.core.text.inline import Span

Cell: TypeAlias = TableCell[Span]


@dataclass
class Paragraph:
    """A run of text, with the type and the depth of the block that it would be."""

    spans: list[Span]
    type: str = "text"
    level: int | None = None
    list_depth: int | None = None


@dataclass
class Picture:
    """A picture's description, and its file if the document holds that."""

    data: bytes | None
    description: str


@dataclass
class Grid:
    """A table of data, as its cells that hold text. Each knows its row and column."""

    cells: list[Cell]
    # Whether it was written as one or more tables of a single row, as mails write an order's lines.
    is_of_single_rows: bool = False

    @property
    def height(self) -> int:
        return max((cell.row + cell.row_span for cell in self.cells), default=0)

    @property
    def width(self) -> int:
        return max((cell.column + cell.column_span for cell in self.cells), default=0)


Piece: TypeAlias = Paragraph | Picture | Grid


@dataclass
class WrittenTable:
    """A <table>, which may hold data or only lay out a page. The `words` of its cells are the pieces in them."""

    has_border: bool
    rows: list[list[TableCell[Piece]]] = field(default_factory=list)
