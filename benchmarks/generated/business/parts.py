"""The pieces of a page, each with its marks, its HTML and its truth, and the ways to put them together."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from benchmarks.generated.business.fonts import DoesNotFit, Font

Pair = tuple[str, str]


class Text(NamedTuple):
    """A run of text. Lengths are in points from the top left, and `y` is the baseline."""

    x: float
    y: float
    text: str
    font: Font
    # It is printed on the blank form, as a label or a column's header is.
    fixed: bool = False
    angle: float = 0


class Line(NamedTuple):
    """A straight stroke, from a point to another that lies `dx` and `dy` from it."""

    x: float
    y: float
    dx: float
    dy: float
    weight: float = 0.5
    colour: str = "#000000"
    dotted: bool = False


class Patch(NamedTuple):
    """A filled rectangle."""

    x: float
    y: float
    width: float
    height: float
    colour: str


Mark = Text | Line | Patch


@dataclass
class Truth:
    """What a right reading holds. `files.py` says what each list means."""

    markdown: list[str] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    forms: list[list[Pair]] = field(default_factory=list)
    fields: list[Pair] = field(default_factory=list)

    def __add__(self, other: "Truth") -> "Truth":
        return Truth(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    @classmethod
    def of_pairs(cls, pairs: list[Pair]) -> "Truth":
        pairs = [(one_line(label), one_line(value)) for label, value in pairs]
        lines = [f"{label}: {value}".strip() for label, value in pairs]
        return cls(lines, [], [pairs], [pair for pair in pairs if pair[1]])


@dataclass
class Part:
    """A rectangle of a page. reportlab draws its marks, and the other producers lay out its HTML."""

    width: float
    height: float
    marks: list[Mark] = field(default_factory=list)
    html: str = ""
    truth: Truth = field(default_factory=Truth)

    def meaning(self, truth: Truth) -> "Part":
        return replace(self, truth=truth)

    def marks_at(self, x: float, y: float) -> list[Mark]:
        return [type(mark)(mark.x + x, mark.y + y, *mark[2:]) for mark in self.marks]


def one_line(text: str) -> str:
    return " ".join(text.split())


def pixels(points: float) -> int:
    return max(1, round(points / 0.75))


def space(height: float) -> Part:
    style = f"font-size: 1pt; line-height: 100%; margin: 0pt 0pt {max(0, height - 1):.1f}pt 0pt"
    return Part(0, height, html=f'<p style="{style}">&nbsp;</p>')


def rule(width: float, weight: float = 0.5) -> Part:
    style = f"font-size: 1pt; line-height: 100%; margin: 0pt 0pt 2pt 0pt; border-bottom: {weight}pt solid #000000"
    return Part(width, 4, [Line(0, 2, width, 0, weight)], f'<p style="{style}">&nbsp;</p>')


def stack(*parts: Part | None, gap: float = 0) -> Part:
    """One under another. None is left out."""
    whole = Part(0, 0)
    for index, part in enumerate(filter(None, parts)):
        for each in (space(gap), part) if index and gap else (part,):
            whole.marks += each.marks_at(0, whole.height)
            whole.width, whole.height = max(whole.width, each.width), whole.height + each.height
            whole.html += each.html
            whole.truth += each.truth
    return whole


def side_by_side(*placed: tuple[float, Part]) -> Part:
    """Each part at its distance from the left, with their tops level."""
    whole, cells = Part(0, 0), []
    for x, part in placed:
        if x < whole.width - 0.01:
            raise DoesNotFit("Parts would overlap.")
        if x > whole.width + 1:
            cells.append((x - whole.width, space(1)))
        cells.append((part.width, part))
        whole.marks += part.marks_at(x, 0)
        whole.width, whole.height = x + part.width, max(whole.height, part.height)
        whole.truth += part.truth
    row = "".join(f'<td valign="top">{part.html}</td>' for _, part in cells)
    whole.html = html_table([width for width, _ in cells], f"<tr>{row}</tr>")
    return whole


def spread(parts: list[Part], width: float) -> Part:
    """Side by side from edge to edge, with equal gaps."""
    gap = (width - sum(part.width for part in parts)) / max(1, len(parts) - 1)
    starts = [sum(part.width + gap for part in parts[:index]) for index in range(len(parts))]
    return side_by_side(*zip(starts, parts, strict=True))


def indented(part: Part, x: float) -> Part:
    return side_by_side((x, part)) if x > 1 else part


def framed(part: Part, padding: float, fill: str | None = None) -> Part:
    """In a box, or on a tint if there is a fill."""
    width, height = part.width + 2 * padding, part.height + 2 * padding
    around = [Patch(0, 0, width, height, fill)] if fill else outline(0, 0, width, height)
    look = f"background: {fill}" if fill else "border: 0.5pt solid #000000"
    html = html_table([width], f'<tr><td style="{look}; padding: {padding:.1f}pt">{part.html}</td></tr>')
    return Part(width, height, [*around, *part.marks_at(padding, padding)], html, part.truth)


def outline(x: float, y: float, width: float, height: float) -> list[Mark]:
    return [Line(x, y, width, 0), Line(x, y + height, width, 0), Line(x, y, 0, height), Line(x + width, y, 0, height)]


def html_table(widths: list[float], rows: str) -> str:
    columns = "".join(f'<col width="{pixels(width)}">' for width in widths)
    return f'<table width="{pixels(sum(widths))}" cellspacing="0" cellpadding="0">{columns}{rows}</table>'
