"""Dense orders, as report writers print them: small type, tight columns, and details under each line."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from benchmarks.generated import words
from benchmarks.generated.business import pairs
from benchmarks.generated.business.cells import Cell, Rows, table_truth
from benchmarks.generated.business.design import Design
from benchmarks.generated.business.grid import Grid
from benchmarks.generated.business.kinds.invoices import logo, small_print
from benchmarks.generated.business.parts import Line, Part, Text, Truth, framed, indented, outline, spread, stack
from benchmarks.generated.business.ruling import STYLES, chosen_grid, header_row, plain_table, rule_cells
from benchmarks.generated.business.vocabulary import listed

# For each kind of column: its alignment, and the headers that it may have.
_COLUMNS = {
    "line": ("right", "Line; Ln; #; Seq; Item"),
    "site": ("left", "Site; Plant; Loc; Outlet; Whse"),
    "from": ("left", "From; Begins; First Day; Order Date; Req. Date"),
    "to": ("left", "To; Ends; Last Day; Promised; Ship Date"),
    "text": ("left", "Description; Service; Placement; Material; Activity"),
    "hours": ("left", "Hours; Window; Time Slot; Shift"),
    "days": ("left", "Days; Pattern; Schedule"),
    "size": ("right", "Size; Dur.; Len; Wt"),
    "code": ("left", "Code; Lot No; Copy ID; Ticket; Job Ref"),
    "count": ("right", "Qty; Units; Per Week; Runs; Total Units"),
    "rate": ("right", "Rate; Unit Cost; Price; Tariff"),
    "flag": ("center", "Type; St; Cls; Tax; Pri"),
    "amount": ("right", "Amount; Extended; Total; Net Value"),
}
# One line of print: its cells, each with the left and right end of its column's texts.
Printed = list[tuple[Cell, float, float]]


@dataclass
class Band:
    """A set of columns, with the rows that are printed in them for each line of the order."""

    header: list[Cell]
    rows: list[Rows]
    grid: Grid
    x: float = 0

    @cached_property
    def extents(self) -> list[tuple[float, float]]:
        """The left and right end of each column's texts."""
        pad, lefts = self.grid.pad_x * self.grid.font.size, list(accumulate(self.grid.widths, initial=self.x))
        extents = []
        for index, column in enumerate(zip(*(row for own in self.rows for row in own), strict=True)):
            room = self.grid.widths[index] - 2 * pad
            width = min(room, max(1, *(cell.font(self.grid.font).width(cell.text) for cell in column)))
            left = lefts[index] + pad + (room - width) * {"left": 0, "center": 0.5, "right": 1}[column[0].align]
            extents.append((left, left + width))
        return extents

    def printed(self, rows: Rows) -> tuple[Part, list[Printed]]:
        lines = [[(cell, *extent) for cell, extent in zip(row, self.extents, strict=True)] for row in rows]
        return indented(self.grid.part(rows), self.x), lines


def dense_order(design: Design) -> Part:
    values = design.values
    title = design.pick("ORDER", "CONTRACT", "INVOICE", "Work Order", "Booking Confirmation", "Schedule of Services")
    stamp = pairs.run_in(design.share(0.3, 0.35), [values.pair("date")])
    parts = [spread([design.share(0.5, 0.6).heading(title, 1.6, design.pick("left", "right"), 1), stamp], design.width)]
    parts.append(design.pick(address_and_form, address_and_form, boxed_forms, _underlined_form)(design))
    parts.append(design.prose(1, 2) if design.chance(0.25) else None)
    parts.append(_small_tables(design) if design.chance(0.3) else None)
    count = design.random.randint(2, 7)
    lines = _nested_lines(design, count) if design.chance(0.65) else _plain_lines(design, 3 * count)
    gross = design.random.uniform(500, 90000)
    sums = {"subtotal": gross, "discount": gross * 0.15, "total": gross * 0.85}
    block = pairs.totals(design, [(values.word(name), values.money(amount)) for name, amount in sums.items()], fill=0.3)
    parts += [lines, indented(block, design.width - block.width) if design.chance(0.6) else None]
    if design.chance(0.3):
        parts.append(pairs.beside(design, [("Signature", ""), ("Date", "")], style="underlines", across=2))
    return stack(*parts, small_print(design), gap=design.ems(0.6, 2))


def address_and_form(design: Design) -> Part:
    values, left, right = design.values, design.share(0.3, 0.38), design.share(0.45, 0.6)
    addresses = pairs.party(left, ["", values.word("bill to"), values.word("ship to")][: design.pick(2, 3)])
    empty, blocks = design.pick(0, 0.15, 0.3), []
    manner = design.pick("boxes", "boxes", "shaded", "grid", "bare")
    if manner == "boxes":
        blocks.append(pairs.boxes(right, values.pairs(design.random.randint(7, 16), empty=empty)))
    else:
        blocks.append(pairs.beside(right, values.pairs(design.random.randint(6, 12), empty=empty), style=manner))
        if design.chance(0.5):
            block = pairs.beside(right.share(0.7, 0.8), values.pairs(5, empty=empty), style=manner, across=1)
            blocks.append(indented(block, max(0, blocks[0].width - block.width)))
    sides = [stack(logo(design), *addresses, gap=design.ems(0.8, 2)), stack(*blocks, gap=design.pick(0, 6))]
    return spread(sides, design.width)


def boxed_forms(design: Design) -> Part:
    count = design.pick(2, 3)
    column = design.but(width=(design.width - design.ems(0.8, 3) * count) / count)
    style, empty = design.pick("grid", "shaded", "frame", "bare"), design.pick(0, 0.2)

    def block() -> Part:
        return pairs.beside(
            column, design.values.pairs(design.random.randint(2, 6), empty=empty), style=style, across=1
        )

    return stack(*(spread([block() for _ in range(count)], design.width) for _ in range(design.pick(1, 2))), gap=7)


def _underlined_form(design: Design) -> Part:
    def block() -> Part:
        own = design.values.pairs(design.random.randint(5, 12), empty=0.15, long=0.04)
        return pairs.beside(design, own, style=design.pick("underlines", "underlines", "bare"), across=2)

    return stack(*(block() for _ in range(design.pick(1, 2))), gap=design.ems(1, 2))


def _small_tables(design: Design) -> Part:
    """Two side by side, or one in a box with some labels and values."""
    half = design.share(0.42, 0.48)

    def table(style: str) -> Part:
        kinds = [design.pick("from", "site", "code"), *["count", "rate", "amount"][design.pick(0, 1, 2) :]]
        names, aligns, make_row = order_columns(design, kinds)
        rows = [make_row(index) for index in range(design.random.randint(1, 4))]
        return plain_table(half, names, aligns, rows, style=style, fill=design.pick(0.6, 1), tight=True)

    if design.chance(0.4):
        form = pairs.beside(half, design.values.pairs(3), style="bare", across=1)
        return framed(spread([form, table(design.pick(*STYLES))], design.width - 10), 5)
    style = design.pick("grid", "frame", "columns", "header")
    return spread([table(style), table(style)], design.width)


def order_columns(design: Design, kinds: list[str]) -> tuple[list[str], list[str], Callable[[int], list[str]]]:
    """Headers and alignments for these kinds of column, and a function that makes a row of them."""
    values, random = design.values, design.random
    site, pattern, money = values.filled("????"), values.code_pattern(), design.pick(*[values.money] * 3, values.number)
    unused = design.pick(None, None, "days", "size", "flag", "code")
    clock = design.pick("{}a-{}p", "{}:00-{}:30", "{}:15 AM", "{}:00 AM-{}:00 PM")

    def row(index: int) -> list[str]:
        count, rate = random.randint(1, 14), random.randint(2, 400) * 5
        texts = {
            "line": str(index + 1),
            "site": site,
            "from": values.date(),
            "to": values.date(),
            "text": design.pick(values.goods(design.pick(0, 1)), words.phrase(random).title()),
            "hours": clock.format(random.randint(4, 11), random.randint(1, 11)),
            "days": "".join(design.pick(day, "-") for day in "MTWTFSS"),
            "size": design.pick("15", "30", "1:00", "2.5"),
            "code": values.filled(pattern),
            "count": str(count),
            "rate": money(rate),
            "flag": design.pick("A", "NC", "P2", "Y"),
            "amount": money(count * rate),
        }
        return ["" if kind == unused and len(kinds) > 6 else texts[kind] for kind in kinds]

    return [design.pick(*listed(_COLUMNS[kind][1])) for kind in kinds], [_COLUMNS[kind][0] for kind in kinds], row


def _outer_kinds(design: Design) -> list[str]:
    return [kind for kind in _COLUMNS if kind in ("line", "text", "amount") or design.chance(0.65)]


def _plain_lines(design: Design, count: int) -> Part:
    kinds = _outer_kinds(design)
    names, aligns, make_row = order_columns(design, kinds)
    rows = [make_row(index) for index in range(count)]
    if design.chance(0.5):
        gross = design.values.money(design.random.randint(900, 90000))
        rows.append([{"text": "Totals", "count": str(7 * count), "amount": gross}.get(kind, "") for kind in kinds])
    return plain_table(design, names, aligns, rows, wraps=(kinds.index("text"),), fill=1, tight=True)


def _band(design: Design, grid: Grid, kinds: list[str], counts: list[int], *, inner: bool) -> Band:
    names, aligns, make_row = order_columns(design, kinds)
    header = header_row(design, names, aligns)
    rows = [
        [list(map(Cell, make_row(index if inner else item), aligns)) for index in range(count)]
        for item, count in enumerate(counts)
    ]
    if inner:
        underlined, bold = design.chance(0.6), design.chance(0.25)
        header = [replace(cell, underlined=underlined, bold=bold, valign=None) for cell in header]
    x = design.width * design.random.uniform(0.02, 0.2) * inner
    fill = design.pick(0, 0.5, 0.8, 1) if inner else 1
    every = [header, *(row for own in rows for row in own)]
    wraps = (kinds.index("text"),) if "text" in kinds else ()
    fitted = grid.fitted(every, design.width - x, wraps=wraps, fill=fill, even=design.random.random())
    return Band(header, rows, fitted, x)


def _nested_lines(design: Design, count: int) -> Part:
    """Each line is followed by notes, or by small tables with columns of their own, or by both."""
    grid, random = chosen_grid(design, tight=True), design.random
    outer = _band(design, grid, _outer_kinds(design), [1] * count, inner=False)
    inner = []
    for most in design.pick((), (2,), (1,), (4,), (1, 3)):
        kinds = [*sorted(random.sample(list(_COLUMNS)[:10], random.randint(3, 6)), key=list(_COLUMNS).index), "rate"]
        inner.append(_band(design, grid, kinds, [random.randint(1, most) for _ in range(count)], inner=True))
    noted, note_x = design.pick(0, 0.5, 1) if inner else design.pick(0.6, 1), design.width * random.uniform(0.04, 0.2)
    note_label, parting = design.pick("", "", "Note", "Remarks", "Instructions"), design.pick("", "rule", "rule", "box")
    rule_cells(design, [outer.header], [], design.pick("header", "header", "grid", "band", "three rules"))
    top, lines = outer.printed([outer.header])
    items, fields = [], []
    for index in range(count):
        pieces = [outer.printed(outer.rows[index])]
        if design.chance(noted):
            text = design.pick(words.caption(random), design.values.goods(2))
            shown = f"{note_label}: {text}" if note_label else text
            note = design.but(font=outer.grid.font, leading=grid.leading).snug(shown)
            pieces.append((indented(note, note_x), [[(Cell(shown), note_x, note_x + note.width)]]))
            fields += [(note_label, text)] * bool(note_label)
        pieces += [band.printed([band.header, *band.rows[index]]) for band in inner]
        item = stack(*(part for part, _ in pieces))
        borders = {"rule": [Line(0, item.height, design.width, 0)], "box": outline(0, 0, design.width, item.height)}
        items.append(replace(item, marks=item.marks + borders.get(parting, [])))
        lines += [line for _, own in pieces for line in own]
    header, *body = in_common_columns(lines)
    truth = table_truth([header], body, ' class="nested"' * bool(inner)) + Truth(fields=fields)
    return stack(top, *items, gap=design.pick(0, 2, 4)).meaning(truth)


def in_common_columns(lines: list[Printed]) -> Rows:
    """Puts the lines into the fewest columns that give every cell one. A cell spans each column that it lies over."""
    columns: list[float] = []
    for right, left in sorted({(right, left) for line in lines for _, left, right in line}):
        if not columns or columns[-1] < left:
            columns.append(right)
    rows = []
    for line in lines:
        row: list[Cell] = []
        for cell, left, right in line:
            covered = [index for index, x in enumerate(columns) if left <= x <= right]
            row += [Cell() for _ in range(covered[0] - sum(each.colspan for each in row))]
            row.append(Cell(cell.text, colspan=len(covered)))
        rows.append(row + [Cell() for _ in range(len(columns) - sum(each.colspan for each in row))])
    return rows


def watermark(design: Design) -> Text:
    """Large pale letters across the page, mostly on a slant. They are no part of the truth."""
    text, angle = design.pick("COPY", "DRAFT", "REPRINT", "NOT FINAL", "PAID"), design.pick(0, 30, 45, 45, 55)
    font = design.font.but(size=1, bold=True, colour=design.pick("#dddddd", "#cccccc", "#f3c9c9"))
    font = font.but(size=round(design.width * design.random.uniform(0.35, 0.7) / font.width(text)))
    y = design.height * (design.random.uniform(0.55, 0.8) if angle else design.random.uniform(0.15, 0.5))
    return Text(design.width * 0.2, y, text, font, angle=angle)
