"""The cells of a table or a form before they are laid out, and their true HTML."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from benchmarks.generated.business.fonts import Font
from benchmarks.generated.business.parts import Truth, one_line


@dataclass
class Cell:
    """A text with its place in the grid and its look."""

    text: str = ""
    align: str = "left"
    colspan: int = 1
    rowspan: int = 1
    # A currency sign that stands at the column's left edge, and a `)` or `%` that hangs to the right of the digits.
    sign: str = ""
    hang: str = ""
    # What hangs is small and raised, as a footnote's mark is.
    raised: bool = False
    # In ems: of all lines, and of those after the first.
    indent: float = 0
    turnover: float = 0
    bold: bool = False
    italic: bool = False
    underlined: bool = False
    scale: float = 1
    colour: str = "#000000"
    fill: str | None = None
    # Which edges are ruled, as letters of "tblr". With a "d" the bottom one is double, and an "s" is a short one.
    edges: str = ""
    valign: str | None = None
    # Dots run from the text to the cell's right edge.
    leader: bool = False
    dot: str = "."
    # The lines that begin with it are items of a list, whose texts start at the turnover.
    bullet: str = ""
    # It is a label or a header.
    fixed: bool = False

    @property
    def whole(self) -> str:
        return one_line(self.sign + self.text + self.hang)

    def font(self, body: Font) -> Font:
        return Font(body.family, round(body.size * self.scale, 1), self.bold, self.italic, self.colour)


Rows = list[list[Cell]]


def placed(rows: Rows) -> Iterator[tuple[int, int, Cell]]:
    """Each cell with its row and column."""
    taken = set()
    for y, row in enumerate(rows):
        x = 0
        for cell in row:
            while (y, x) in taken:
                x += 1
            yield y, x, cell
            taken |= {(y + down, x + across) for down in range(1, cell.rowspan) for across in range(cell.colspan)}
            x += cell.colspan


def column_count(rows: Rows) -> int:
    return max(x + cell.colspan for _, x, cell in placed(rows))


def table_truth(header: Rows, body: Rows, attributes: str = "") -> Truth:
    """Rows that are there only as space are no part of it."""
    rows = [("th", row) for row in header] + [("td", row) for row in body if any(cell.whole for cell in row)]
    inner = "".join(f"<tr>{''.join(_true_cell(tag, cell) for cell in row)}</tr>" for tag, row in rows)
    html = f"<table{attributes}>{inner}</table>"
    return Truth([html], [html])


def spans(colspan: int, rowspan: int) -> str:
    return "".join(f' {name}="{count}"' for name, count in (("colspan", colspan), ("rowspan", rowspan)) if count > 1)


def _true_cell(tag: str, cell: Cell) -> str:
    return f"<{tag}{spans(cell.colspan, cell.rowspan)}>{escape(cell.whole, False)}</{tag}>"
