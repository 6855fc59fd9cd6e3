"""Tables: their cells, and four ways to draw them."""

from dataclasses import dataclass
from itertools import repeat
from random import Random

from benchmarks.generated import words
from benchmarks.generated.look import Look
from benchmarks.generated.parts import GAP, Part

STYLES = ("grid", "horizontal", "bare", "shaded")
_RULE = "0.75pt solid #000000"
# On the text, since LibreOffice drops the padding of a cell that has no border.
_CELL_MARGINS = "margin: 0pt 5pt 0pt 5pt"
# In larger type the widest table would run off the page.
_LARGEST_SIZE = 9


@dataclass(frozen=True)
class Cell:
    text: str
    align: str = "left"
    colspan: int = 1
    rowspan: int = 1


Rows = list[list[Cell]]


def data_table(random: Random, look: Look) -> Part:
    in_column = look.columns == 2 and random.random() < 0.4
    kinds = [random.choice(words.FIGURE_KINDS) for _ in range(2 if in_column else random.choice((2, 3, 4, 4)))]
    has_remarks = not in_column and len(kinds) < 4 and random.random() < 0.5
    align, empty_share = random.choice(("right", "right", "center")), random.choice((0, 0, 0.15))
    body = []
    for label in random.sample(words.NOUNS, random.randint(3, 14)):
        label = label if in_column or random.random() < 0.6 else f"{label} of {words.name(random)}"
        figures = ["" if random.random() < empty_share else words.figure(random, kind) for kind in kinds]
        remarks = [Cell(random.choice((words.sentence, words.caption))(random))] if has_remarks else []
        body.append([Cell(label[0].upper() + label[1:]), *(Cell(text, align) for text in figures), *remarks])
    header = _header(random, len(kinds), align, has_remarks)
    return table(random, look, header, body, wide=not in_column, full_width=has_remarks or random.random() < 0.6)


def _header(random: Random, figures: int, align: str, has_remarks: bool) -> Rows:
    stub, *names = (noun.capitalize() for noun in random.sample(words.NOUNS, figures + 1))
    remarks = ["Remarks"] if has_remarks else []
    if figures % 2 or random.random() < 0.5:
        return [[Cell(stub), *(Cell(name, align) for name in names), *map(Cell, remarks)]]
    year = random.randint(1995, 2030)
    groups = [Cell(name, "center", colspan=2) for name in names[: figures // 2]]
    top = [Cell(stub, rowspan=2), *groups, *(Cell(text, rowspan=2) for text in remarks)]
    return [top, [Cell(str(year + index % 2), align) for index in range(figures)]]


def table(random: Random, look: Look, header: Rows, body: Rows, *, wide: bool, full_width: bool) -> Part:
    """Everything is said on each cell, since LibreOffice reads little of a style sheet."""
    style, padding = random.choice(STYLES), random.choice((1, 2, 4))
    font = f"font-family: '{look.font}'; font-size: {min(look.size, _LARGEST_SIZE)}pt"
    rule_every_row = random.random() < 0.5
    rows = [*header, *body]
    widths = _widths(header, body, min(look.size, _LARGEST_SIZE), full_width)

    def drawing(index: int, cell: Cell) -> str:
        below = index + cell.rowspan
        if style == "grid":
            return f"border: {_RULE}"
        if style == "shaded" and (index < len(header) or (index - len(header)) % 2):
            return f"background: {'#c5d3e6' if index < len(header) else '#eeeeee'}"
        if style == "horizontal":
            ruled_below = rule_every_row or cell.colspan > 1 or below in (len(header), len(rows))
            return f"border-top: {_RULE if index == 0 else 'none'}; border-bottom: {_RULE if ruled_below else 'none'}"
        return "border: none"

    def printed(index: int) -> str:
        tag = "th" if index < len(header) else "td"
        cells = (
            f'<{tag}{_spans(cell)}{width} valign="top" style="{drawing(index, cell)}; padding: {padding}pt 0pt">'
            f'<p style="{font}; text-align: {cell.align}; {_CELL_MARGINS}">{cell.text}</p></{tag}>'
            for cell, width in zip(rows[index], repeat("") if tag == "th" else widths, strict=False)
        )
        return f"<tr>{''.join(cells)}</tr>"

    top, rest = ("".join(map(printed, span)) for span in (range(len(header)), range(len(header), len(rows))))
    if look.columns == 1:  # LibreOffice 7.4 can loop for ever on a header that repeats in a page with columns
        top = f"<thead>{top}</thead>"
    width = ' width="100%"' if full_width else ""
    html = f'<table{width} cellspacing="0" cellpadding="{padding}">{top}{rest}</table>'
    return Part(f"{html}{GAP}", f"<table>{_true_rows(header, 'th')}{_true_rows(body, 'td')}</table>", wide)


def _widths(header: Rows, body: Rows, size: float, full_width: bool) -> list[str]:
    """An attribute for each column. Left to itself, LibreOffice makes columns so narrow that words break."""
    longest_name = max(len(word) for row in header for cell in row for word in cell.text.split())
    lengths = [max(len(cell.text) for cell in column) for column in zip(*body, strict=True)]
    # Texts of over 12 letters wrap. A bold letter is under 0.95 pixels a point, and the margins take 16 pixels.
    pixels = [round(max(min(length, 12), longest_name) * size * 0.95) + 16 for length in lengths]
    wordiest = lengths.index(max(lengths)) if full_width else None
    return ["" if column == wordiest else f' width="{width}"' for column, width in enumerate(pixels)]


def _true_rows(rows: Rows, tag: str) -> str:
    cells = ("".join(f"<{tag}{_spans(cell)}>{cell.text}</{tag}>" for cell in row) for row in rows)
    return "".join(f"<tr>{row}</tr>" for row in cells)


def _spans(cell: Cell) -> str:
    spans = {"colspan": cell.colspan, "rowspan": cell.rowspan}
    return "".join(f' {name}="{count}"' for name, count in spans.items() if count > 1)
