"""Blocks of labels and values, in the ways that forms set them."""

from collections.abc import Callable
from dataclasses import replace

from benchmarks.generated.business.cells import Cell, Rows
from benchmarks.generated.business.design import TINTS, Design
from benchmarks.generated.business.fonts import DoesNotFit
from benchmarks.generated.business.parts import Pair, Part, Truth, framed, indented, one_line, side_by_side, stack
from benchmarks.generated.business.ruling import chosen_grid, rule_cells

# The room that a label and its value want side by side, and one above the other, in ems.
_EMS_BESIDE, _EMS_ABOVE = 19, 10


def any_block(design: Design, pairs: list[Pair]) -> Part:
    return design.pick(beside, beside, beside, beside, above, above, boxes, run_in, run_in)(design, pairs)


def beside(design: Design, pairs: list[Pair], *, style: str | None = None, across: int | None = None) -> Part:
    """Each value is right of its label, in columns, with `across` pairs to a line."""
    across = across or design.random.randint(1, _most_across(design, _EMS_BESIDE, min(3, len(pairs))))
    styles = ("bare", "bare", "bare", "bare", "underlines", "grid", "shaded", "frame", "lines", "leaders")
    style = style or design.pick(*(("bare", "bare", "leaders") if design.monospaced else styles))
    ending = _colon(design, 0.25 if style in ("grid", "shaded", "leaders") else 0.65)
    colon_apart = ": " * (not ending and style == "bare" and design.chance(0.7 if design.monospaced else 0.15))
    label, value = _looks(design)
    label.align = "left" if style == "leaders" or colon_apart else design.pick("left", "left", "left", "right")
    value.align = "right" if label.align == "left" and not colon_apart and design.chance(0.15) else "left"
    label.leader, value.edges = style == "leaders", "b" * (style == "underlines")
    label.fill = design.pick(*TINTS) if style == "shaded" else None
    case, rows = _case(design), []
    pairs = [(case(name), text) for name, text in pairs]
    for line in _lines(design, pairs, across, design.pick(0, 0, 0.3)):
        cells = [
            cell
            for name, text in line
            for cell in (replace(label, text=name + ending), replace(value, text=colon_apart + text))
        ]
        cells[-1].colspan += 2 * (across - len(line))
        rows.append(cells)
    rule_cells(design, [], rows, "grid" if style == "shaded" else style)
    grid = chosen_grid(design, tight=design.chance(0.3))
    if style in ("underlines", "leaders"):
        grid = replace(grid, pad_y=max(grid.pad_y, 0.15))
    wraps, fill = tuple(range(1, 2 * across, 2)), design.pick(0, 0.7, 1, 1)
    grid = grid.fitted(rows, design.width, wraps=wraps, fill=fill, even=design.random.random())
    return grid.part(rows).meaning(Truth.of_pairs(pairs))


def above(design: Design, pairs: list[Pair]) -> Part:
    """Each value is under its label, in columns."""
    most = _most_across(design, _EMS_ABOVE, min(6, len(pairs)))
    across, style = design.random.randint((most + 1) // 2, most), design.pick("bare", "bare", "boxed", "grid", "lines")
    (label, value), ending, case = _looks(design), _colon(design, 0.25), _case(design)
    label.scale = 1 if design.monospaced else design.pick(1, 1, 0.85, 0.75)
    label.align = value.align = design.pick("left", "left", "left", "center")
    label.edges, value.edges = {"boxed": ("tlr", "blr"), "grid": ("tblr",) * 2, "lines": ("", "b")}.get(style, ("", ""))
    label.fill = design.pick(None, *TINTS) if style == "grid" else None
    pairs = [(case(name), text) for name, text in pairs]
    bands = [_band(line, label, value, ending) for line in _lines(design, pairs, across, 0)]
    grid = replace(chosen_grid(design), broken_rules=style == "lines")
    if style != "grid":
        grid = replace(grid, pad_y=0.08)
    rows, wraps = [row for band in bands for row in band], tuple(range(across))
    grid = grid.fitted(rows, design.width, wraps=wraps, fill=design.pick(0.6, 1, 1))
    parts = [replace(grid, widths=grid.widths[: len(band[0])]).part(band) for band in bands]
    return stack(*parts, gap=0 if style in ("boxed", "grid") else design.ems(0.4, 1.2)).meaning(Truth.of_pairs(pairs))


def boxes(design: Design, pairs: list[Pair]) -> Part:
    """Boxes whose sides do not line up from row to row, each with its label above its value."""
    (label, value), ending = _looks(design), _colon(design, 0.15)
    label.scale, label.underlined = design.pick(1, 0.9, 0.75), design.chance(0.3)
    label.edges, value.edges, value.indent = "tlr", "blr", design.pick(0, 0, 0.6)
    grid, ragged, parts = replace(chosen_grid(design, tight=True), slack=1.04), design.chance(0.3), []
    for line in _lines(design, pairs, _most_across(design, _EMS_ABOVE, 5), 0.6):
        band, fill = _band(line, label, value, ending), 0.7 if ragged and design.chance(0.5) else 1
        part = grid.fitted(band, design.width, wraps=tuple(range(len(line))), fill=fill).part(band)
        parts.append(indented(part, design.width - part.width))
    return stack(*parts).meaning(Truth.of_pairs(pairs))


def run_in(design: Design, pairs: list[Pair]) -> Part:
    """Each value follows its label after a space. Several to a line stand in columns, or where the last one ended."""
    across = design.random.randint(1, _most_across(design, _EMS_BESIDE, min(3, len(pairs))))
    bold, in_columns, gap = design.chance(0.5), design.chance(0.6), design.ems(1.2, 4)
    ending, share, lines = _colon(design, 0.9 if bold else 1), design.width / across, []
    for line in _lines(design, pairs, across, 0):
        x, placed = 0.0, []
        for name, text in line:
            needed = design.font.but(bold=True).width(f"{name}{ending} {one_line(text)}") * 1.04 + 2
            column = design.but(width=min(needed, share - gap * (across > 1)))
            if design.font.but(bold=True).width(name + ending) > column.width:
                raise DoesNotFit(name)
            placed.append((x, column.text(text, lead=name + ending, bold_lead=bold)))
            x += share if in_columns else column.width + gap
        lines.append(side_by_side(*placed))
    return stack(*lines, gap=design.pick(0, 0, design.ems(0.2, 0.7))).meaning(Truth.of_pairs(pairs))


def totals(design: Design, pairs: list[Pair], *, fill: float = 0) -> Part:
    """Amounts right of their labels, the last one set off."""
    ending, align = _colon(design, 0.4), "left" if fill == 1 else design.pick("left", "right")
    rows = [[Cell(name + ending, align, fixed=True), Cell(text, "right")] for name, text in pairs]
    if not design.monospaced:
        rule_cells(design, [], rows, design.pick("bare", "bare", "bare", "lines", "grid", "frame"))
        edges, tint = design.pick("", "t", "tb", "tbd"), design.pick(None, None, design.pick(*TINTS))
        for cell in rows[-1]:
            cell.bold, cell.edges, cell.fill = True, cell.edges + edges, tint
    grid = chosen_grid(design).fitted(rows, design.width, fill=fill)
    return grid.part(rows).meaning(Truth.of_pairs(pairs))


def party(design: Design, labels: list[str]) -> list[Part]:
    """An address for each label, all set alike. One whose label is empty is a mere paragraph."""
    ending, bold, case = _colon(design, 0.6), design.chance(0.7), _case(design)
    boxed, left, indent = design.chance(0.2), design.chance(0.15), design.pick(0, 0, 0, design.ems(0.5, 3))
    gap, parts = design.pick(0, 0, design.ems(0.2, 0.8)), []
    for label in map(case, labels):
        text = design.values.party()
        part = design.snug(text)
        if label:
            name = design.snug(label + ending, bold=bold)
            name.marks = [mark._replace(fixed=True) for mark in name.marks]
            if left:
                part = side_by_side((0, name), (name.width + design.font.size, part))
            else:
                part = stack(name, indented(part, indent), gap=gap)
            part = part.meaning(Truth.of_pairs([(label, text)]))
        parts.append(framed(part, design.font.size * 0.5) if boxed else part)
    return parts


def _most_across(design: Design, ems_each: float, limit: int) -> int:
    ems_each *= 1.3 if design.monospaced else 1
    return max(1, min(limit, int(design.width / design.font.size / ems_each)))


def _lines(design: Design, pairs: list[Pair], across: int, short: float) -> list[list[Pair]]:
    """Deals the pairs into lines. The first is full, and the share `short` of the others may not be."""
    lines: list[list[Pair]] = []
    while pairs:
        count = design.random.randint(1, across) if lines and design.chance(short) else across
        lines.append(pairs[:count])
        pairs = pairs[count:]
    return lines


def _band(line: list[Pair], label: Cell, value: Cell, ending: str) -> Rows:
    return [[replace(label, text=name + ending) for name, _ in line], [replace(value, text=text) for _, text in line]]


def _looks(design: Design) -> tuple[Cell, Cell]:
    """Patterns for a label's cell and a value's."""
    contrast = design.pick("none", "none", "label", "label", "label", "value", "grey")
    if design.monospaced and design.chance(0.8):
        contrast = "none"
    label = Cell(bold=contrast == "label", colour="#666666" if contrast == "grey" else "#000000", fixed=True)
    return label, Cell(bold=contrast == "value")


def _colon(design: Design, share: float) -> str:
    return (" :" if design.values.language == "fr" else ":") * design.chance(share)


def _case(design: Design) -> Callable[[str], str]:
    """How the block capitalises its labels."""
    titled = _title_case if design.values.language == "en" else str
    return design.pick(str, str, str, titled, titled, str.upper)


def _title_case(label: str) -> str:
    return " ".join(word[0].upper() + word[1:] for word in label.split())
