"""The ways to rule, shade and space a table."""

from benchmarks.generated.business.cells import Cell, Rows, column_count, placed, table_truth
from benchmarks.generated.business.design import INKS, TINTS, Design
from benchmarks.generated.business.grid import Grid
from benchmarks.generated.business.parts import Line, Part

STYLES = ("bare", "header", "three rules", "lines", "stripes", "grid", "columns", "band", "frame")


def chosen_grid(design: Design, *, tight: bool = False) -> Grid:
    """In a tight one the gaps between columns go down to 0.4 em."""
    pad_x = design.pick(0.2, 0.25, 0.3, 0.4) if tight else design.pick(0.35, 0.5, 0.6, 0.8, 1.1)
    pad_y = design.pick(0, 0.05, 0.1, 0.2) if tight else design.pick(0.03, 0.1, 0.15, 0.2, 0.3, 0.45)
    colour = design.pick("#000000", "#000000", "#000000", "#777777", "#bbbbbb")
    pen = Line(0, 0, 0, 0, design.pick(0.25, 0.5, 0.5, 0.75, 1), colour, design.chance(0.04))
    if design.monospaced:  # a whole character, at least, parts its columns
        pad_x = max(pad_x, 0.62)
    leading = min(design.leading, design.pick(1.15, 1.2, 1.3))
    return Grid(design.font, pad_x, pad_y, leading, pen=pen, slack=1 if tight else 1.04)


def header_row(design: Design, names: list[str], aligns: list[str]) -> list[Cell]:
    """A header whose cells may wrap."""
    bold, valign = design.chance(0.7), design.pick("bottom", "bottom", "top", "middle")
    same, capitals = design.pick(*[None] * 7, "center", "center", "left"), design.chance(0.15)
    return [
        Cell(name.upper() if capitals else name, same or align, bold=bold, valign=valign, fixed=True)
        for name, align in zip(names, aligns, strict=True)
    ]


def rule_cells(design: Design, header: Rows, body: Rows, style: str) -> None:
    """Gives the cells the edges and fills of one of STYLES."""
    rows = header + body
    last_column, tint, ink = column_count(rows), design.pick(*TINTS), design.pick(*INKS)
    tinted_header = style in ("grid", "columns", "frame", "lines") and design.chance(0.4)
    parity, lined = design.pick(0, 1), style == "lines" or (style == "band" and design.chance(0.5))
    for y, x, cell in placed(rows):
        below, in_header = y + cell.rowspan, y < len(header)
        top, bottom = "t" * (y == 0), "b" * (below == len(rows))
        under_header = "b" * (below == len(header) or (in_header and cell.colspan > 1 and bool(cell.text)))
        sides = "l" * (x == 0) + "r" * (x + cell.colspan == last_column)
        edges = {
            "header": under_header,
            "three rules": top + under_header + bottom,
            "grid": "tblr",
            "columns": top + under_header + bottom + "lr",
            "frame": top + under_header + bottom + sides,
        }
        cell.edges += edges.get(style, "b" * lined)
        if style == "band" and in_header:
            cell.fill, cell.colour = ink, "#ffffff"
        elif tinted_header if in_header else style == "stripes" and (y - len(header)) % 2 == parity:
            cell.fill = tint


def plain_table(
    design: Design,
    names: list[str],
    aligns: list[str],
    rows: list[list[str]],
    *,
    style: str | None = None,
    wraps: tuple[int, ...] = (),
    fill: float = 0,
    tight: bool = False,
) -> Part:
    """A table with one row of headers, or none if there are no names."""
    header = [header_row(design, names, aligns)] if names else []
    body = [[Cell(text, align) for text, align in zip(row, aligns, strict=True)] for row in rows]
    rule_cells(design, header, body, style or design.pick(*STYLES))
    grid = chosen_grid(design, tight=tight)
    grid = grid.fitted(header + body, design.width, wraps=wraps, fill=fill, even=design.random.random())
    return grid.part(header + body).meaning(table_truth(header, body))
