"""Statements as filings set them: a wide column of long labels, and narrow columns of amounts far to its right."""

from dataclasses import replace

from benchmarks.generated import words
from benchmarks.generated.business import vocabulary
from benchmarks.generated.business.cells import Cell, Rows, table_truth
from benchmarks.generated.business.design import Design
from benchmarks.generated.business.kinds.statement_columns import units_line
from benchmarks.generated.business.parts import Part, stack
from benchmarks.generated.business.ruling import chosen_grid, rule_cells


def filing(design: Design) -> Part:
    parts = []
    for _ in range(design.pick(1, 1, 2)):
        lead_in = design.pick("", f"The {words.phrase(design.random)} consisted of the following:")
        parts += [design.prose(1, 5, lead_in), _table(design)]
    return stack(*parts, *(design.prose(1, 4) for _ in range(design.pick(1, 1, 2))), gap=design.ems(0.4, 1.3))


def _table(design: Design) -> Part:
    count, style = design.pick(2, 2, 2, 3, 3, 4, 5), design.pick("bare", "bare", "stripes", "lines")
    grid = replace(chosen_grid(design), valign=design.pick("bottom", "top", "middle"), broken_rules=style == "bare")
    grid = replace(grid, pad_x=min(grid.pad_x, 0.5))
    amount = design.ems(6.4, 7.2 if count > 3 else 9)
    grid = replace(grid, widths=(design.width - count * amount, *[amount] * count))
    header, body = _header(design, count), _body(design, count, grid.widths[0] - 3 * design.font.size)
    rule_cells(design, header, body, style)
    return grid.part(header + body).meaning(table_truth(header, body))


def _header(design: Design, count: int) -> Rows:
    """What is meant for all columns is set in one of them, and wraps there."""
    look = Cell("", design.pick("right", "right", "center"), bold=design.chance(0.6), valign="bottom", fixed=True)
    place = design.pick(0, 0, count // 2, count - 1)

    def in_one_column(text: str) -> list[Cell]:
        return [Cell(), *(replace(look, text=text * (index == place)) for index in range(count))]

    years, edges = [str(design.values.year - back) for back in range(count)], design.pick("", "b", "b")
    short = [name for name in vocabulary.MEASURES if max(map(len, name.split())) < 10]
    names = design.pick(years, years, [f"June 30, {year}" for year in years], design.random.sample(short, count))
    rows = [[Cell(units_line(design) * design.chance(0.2)), *(replace(look, text=name, edges=edges) for name in names)]]
    if design.chance(0.7):
        rows.insert(0, in_one_column(design.pick("Year Ended March 31,", "As of June 30,", "Fiscal years ended")))
    if not rows[-1][0].text and design.chance(0.3):
        rows.append(in_one_column(design.pick("(In millions)", "(dollars in millions)")))
    return rows


def _label(design: Design, room: float) -> str:
    """As many of its words as fit the room."""
    ending = design.pick("", words.clause(design.random), " ".join(design.random.sample(vocabulary.QUALIFIERS, 2)))
    return design.font.wrap(f"{design.pick(*vocabulary.ACCOUNTS)} {ending}", room)[0]


def _body(design: Design, count: int, room: float) -> Rows:
    random, sections = design.random, design.pick(1, 1, 2, 3)
    titled, indent, digits = design.chance(0.8 if sections > 1 else 0.3), design.pick(0, 1), random.randint(2, 5)
    section = Cell(bold=design.chance(0.3), colspan=design.pick(1, 1, count + 1))
    hanging, ruled, bold = design.chance(0.6), design.chance(0.65), design.chance(0.3)
    negative, unlabelled = design.pick(0, 0.15, 0.3), design.pick(0, 1, 1)

    def row(label: Cell, figures: list[int], signed: bool, edges: str = "") -> list[Cell]:
        cells = [label]
        for figure in figures:
            text, after = (f"({-figure:,}", ")") if figure < 0 else (f"{figure:,}" if figure else "—", "")
            cell = Cell(text, "right", hang=after) if hanging else Cell(text + after, "right")
            cells.append(replace(cell, sign="$" * signed, edges=edges * ruled, bold=bold and bool(edges)))
        return cells

    rows: Rows = []
    for index in range(sections):
        if titled:
            name = design.pick(design.pick(*vocabulary.SECTIONS), _label(design, 1.7 * room), _label(design, room))
            rows.append([replace(section, text=f"{name}:"), *(Cell() for _ in range(count + 1 - section.colspan))])
        items = []
        for number in range(random.randint(2, 8 - sections)):
            size = 10 ** random.uniform(digits - 2, digits) * (-1 if design.chance(negative) else 1)
            items.append([round(size * random.uniform(0.5, 1.2)) * design.chance(0.92) for _ in range(count)])
            rows.append(row(Cell(_label(design, room), indent=indent * titled), items[-1], not (index or number)))
        if design.chance(0.85):
            label, last = f"Total {words.phrase(random)}" * (not unlabelled), index == sections - 1
            sums = list(map(sum, zip(*items, strict=True)))
            rows.append(row(Cell(label, bold=bold), sums, last or design.chance(0.5), "tbd" if last else "t"))
    return rows
