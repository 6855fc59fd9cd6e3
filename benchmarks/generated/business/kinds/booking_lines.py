"""The items of a booking, each printed on several lines: a main line, notes, and details or inner tables."""

from dataclasses import replace
from itertools import accumulate

from benchmarks.generated import words
from benchmarks.generated.business.cells import Cell, Rows, table_truth
from benchmarks.generated.business.design import TINTS, Design
from benchmarks.generated.business.grid import Grid
from benchmarks.generated.business.kinds.orders import Band, Printed, in_common_columns, order_columns
from benchmarks.generated.business.parts import Line, Part, outline, space, stack
from benchmarks.generated.business.ruling import chosen_grid

# One row as it is drawn, and as it is in the truth.
_Piece = tuple[Part, list[Printed]]
# More than fill a page.
_ITEMS = 22


def booked_items(design: Design, height: float, *, continued: bool) -> Part:
    """As many as fit the height. The page may begin and end in the middle of an item."""
    grid = replace(chosen_grid(design, tight=True), pad_x=design.pick(0.13, 0.16, 0.2, 0.3, 0.45))
    grid = replace(grid, pad_y=min(grid.pad_y, 0.12))
    return design.pick(_with_details, _with_inner_tables, _with_inner_tables)(design, grid, height, continued)


def boxed_header(design: Design, header: list[Cell]) -> None:
    """Rules the header alone: in boxes, in one box, or with a rule or two."""
    edges, tint = design.pick("tblr", "tblr", "tblr", "tb", "b", "b"), design.pick(None, None, design.pick(*TINTS))
    for cell in header:
        cell.edges, cell.fill = edges, tint
    if edges == "tb" and design.chance(0.5):
        header[0].edges, header[-1].edges = "tbl", "tbr"


def _outer_header(design: Design, names: list[str], aligns: list[str]) -> list[Cell]:
    bold, broken, left = design.chance(0.4), design.pick(0, 0.5, 1), design.chance(0.25)
    valigns = design.pick(("bottom",), ("bottom",), ("top",), ("middle",), ("bottom", "bottom", "top", "middle"))
    header = []
    for name, align in zip(names, aligns, strict=True):
        text = name.replace(" ", "\n") if design.chance(broken) else name
        header.append(Cell(text, "left" if left else align, bold=bold, valign=design.pick(*valigns), fixed=True))
    boxed_header(design, header)
    return header


def _some(design: Design, shares: dict[str, float]) -> list[str]:
    return [kind for kind, share in shares.items() if design.chance(share)]


def _description(design: Design, text: str, manner: str) -> str:
    """It may be printed twice, or run on to a second and third line."""
    more = [words.phrase(design.random).title() for _ in range(design.pick(0, 0, 1, 1, 2))]
    return "\n".join({"repeats": [text, text], "wraps": [text, *more]}.get(manner, [text]))


def _free_line(grid: Grid, x: float, texts: list[str], gap: float = 0) -> _Piece:
    """Texts that keep to no column."""
    cells = [Cell(text) for text in texts]
    widths = tuple(grid.font.width(text) + 2 * grid.pad_x * grid.font.size + gap + 0.1 for text in texts)
    return Band(cells, [[cells]], replace(grid, widths=widths), x).printed([cells])


def _ruled(piece: _Piece, x: float, width: float, pen: Line) -> _Piece:
    """With a rule below, from `x` on."""
    part, lines = piece
    return replace(part, marks=[*part.marks, Line(x, part.height, width - x, 0, *pen[4:])]), lines


def _with_details(design: Design, grid: Grid, height: float, continued: bool) -> Part:
    """The main line fills the left columns, and rows of details fill the right ones."""
    random, values = design.random, design.values
    left = _some(design, {"line": 1, "site": 0.7, "text": 1, "hours": 0.7})
    right = _some(
        design, {"flag": 0.6, "from": 1, "size": 0.7, "to": 0.3, "code": 0.9, "rate": 1, "amount": 0.4, "count": 0.5}
    )
    names, aligns, make_row = order_columns(design, left + right)
    bold, manner, text_at = design.chance(0.8), design.pick("", "", "wraps"), left.index("text")
    detailed = [*right, design.pick("", "site")]

    def row(item: int, kinds: list[str], bold: bool) -> list[Cell]:
        texts = make_row(item)
        texts[text_at] = _description(design, texts[text_at], manner)
        columns = zip(left + right, texts, aligns, strict=True)
        return [Cell(text * (kind in kinds), align, bold=bold) for kind, text, align in columns]

    start, most = random.randint(1, 40) * continued, design.pick(2, 4, 7)
    rows = [
        [row(start + item, left, bold), *(row(0, detailed, False) for _ in range(random.randint(1, most)))]
        for item in range(_ITEMS)
    ]
    outer = _outer_band(design, grid, _outer_header(design, names, aligns), rows, text_at)
    grid, lefts = outer.grid, list(accumulate(outer.grid.widths, initial=0.0))
    noted, periods, note = design.pick(0, 0.6, 1, 1), design.chance(0.75), words.caption(random)
    rule_x, ruled = lefts[design.pick(len(left), len(left), 1)], design.pick("period", "period", "details", "")
    gap, blank, items = design.ems(0.5, 2.5), design.pick(0, design.ems(0.3, 1.2)), []
    for main, *details in rows:
        pieces = [outer.printed([main])]
        pieces += [_free_line(grid, lefts[1], [note])] if design.chance(noted) else []
        if periods:
            days = "".join(design.pick(day, "-") for day in "MTWTFSS")
            texts = [f"{values.date()} to {values.date()}", f"{len(details)}x", days]
            part, lines = _free_line(grid, lefts[len(left)], texts, gap)
            piece = stack(space(blank), part), lines
            pieces.append(_ruled(piece, rule_x, design.width, grid.pen) if ruled else piece)
        for detail in details:
            piece = outer.printed([detail])
            pieces.append(_ruled(piece, rule_x, design.width, grid.pen) if ruled == "details" else piece)
        items.append(pieces)
    parting = design.pick("", "", "rule")
    return _table(design, outer, items, height, continued=continued, parting=parting, nested=periods)


def _outer_band(design: Design, grid: Grid, header: list[Cell], rows: list[Rows], text_at: int) -> Band:
    every = [header, *(row for own in rows for row in own)]
    return Band(header, rows, grid.fitted(every, design.width, wraps=(text_at,), fill=1, even=design.pick(0, 0.4, 0.9)))


def _inner_band(design: Design, grid: Grid, kinds: list[str], most: int, room: float, *, wide: bool) -> Band:
    """Its first column has the word that leads its header or its rows, if there is one."""
    names, aligns, make_row = order_columns(design, kinds)
    underlined, bold = design.chance(0.75), design.chance(0.15)
    header = [Cell(*each, underlined=underlined, bold=bold, fixed=True) for each in zip(names, aligns, strict=True)]
    rows = [
        [list(map(Cell, make_row(index), aligns)) for index in range(design.random.randint(1, most))]
        for _ in range(_ITEMS)
    ]
    if place := design.pick("", "header", "header", "rows" * (not wide), "rows" * (not wide)):
        lead = design.pick("Week:", "Weeks:", "Period:", "Runs:", "Lots:", "Plan:")
        header.insert(0, Cell(lead * (place == "header")))
        rows = [[[Cell(lead * (place == "rows")), *row] for row in own] for own in rows]
    x = room * design.random.uniform(0, 0.04 if wide else 0.12)
    every, fill = [header, *(row for own in rows for row in own)], 1 if wide else design.pick(0, 0.5, 0.6, 0.75)
    wraps = (kinds.index("text") + bool(place),) if wide else ()
    return Band(header, rows, grid.fitted(every, room - x, wraps=wraps, fill=fill, even=0.7), x)


def _with_inner_tables(design: Design, grid: Grid, height: float, continued: bool) -> Part:
    """Under each main line is a table of its periods, and in half of the bookings one of its deliveries too."""
    random, two = design.random, design.chance(0.5)
    shares = {"line": 1, "site": 0.6, "from": 0.9, "to": 0.9, "text": 1, "hours": 0.8, "days": 0.6, "size": 0.7}
    kinds = _some(design, shares | {"rate": 0.7, "flag": 0.7, "count": 1, "amount": 0.5 if two else 1})
    names, aligns, make_row = order_columns(design, kinds)
    manner, text_at, start = design.pick("", "wraps", "repeats"), kinds.index("text"), random.randint(1, 40) * continued
    rows = [[list(map(Cell, make_row(start + item), aligns))] for item in range(_ITEMS)]
    for (row,) in rows:
        row[text_at].text = _description(design, row[text_at].text, manner)
    outer = _outer_band(design, grid, _outer_header(design, names, aligns), rows, text_at)
    grid, thick = outer.grid, not two and design.chance(0.65)
    room = sum(grid.widths[: -design.pick(1, 2, 2)]) if thick else design.width
    periods = _some(design, {"from": 1, "to": 0.9, "days": 0.9, "count": 0.9, "rate": 1, "size": 0.25})
    bands = [_inner_band(design, grid, periods, design.pick(1, 1, 3), room, wide=False)]
    if two:
        shares = {"line": 1, "site": 0.7, "from": 1, "hours": 0.7, "text": 1, "size": 0.7, "code": 0.9, "rate": 1}
        bands.append(
            _inner_band(design, grid, _some(design, shares | {"flag": 0.6}), design.pick(2, 4), room, wide=True)
        )
    noted, note_x, troubled = design.pick(0, 0, 0.5, 1), room * random.uniform(0.03, 0.12), design.pick(0, 0.15, 0.4)
    items = []
    for index, own in enumerate(rows):
        pieces = [outer.printed(own)]
        if design.chance(noted):
            pieces.append(_free_line(grid, note_x, [design.pick(str, str.upper)(words.caption(random))]))
        for band in bands:
            pieces.append(band.printed([band.header]))
            for row in band.rows[index]:
                pieces.append(band.printed([row]))
                if band is not bands[0] and design.chance(troubled):
                    status = design.pick("Cancelled", "Credited", "Moved", "Pending", "Replaced", "Missed")
                    pieces.append(_free_line(grid, band.extents[2][0], [status]))
        items.append(pieces)
    parting = design.pick("box", "box", "rule") if two else design.pick("rule", "rule", "box", "")
    return _table(design, outer, items, height, continued=continued, parting=parting, thick_x=room * thick)


def _table(
    design: Design,
    outer: Band,
    items: list[list[_Piece]],
    height: float,
    *,
    continued: bool,
    parting: str,
    nested: bool = True,
    thick_x: float = 0,
) -> Part:
    """The header, the items that fit, and often a row of totals. A thick rule runs down the items at `thick_x`."""
    (top, lines), parts = outer.printed([outer.header]), []
    ends, gap = design.chance(0.65 if continued else 0.35), design.pick(0, 0, 1.5, 3)
    room = max(height * design.random.uniform(0.35, 1) if ends else height, 12 * design.font.size)
    room -= top.height + 2.5 * design.font.size * ends
    if continued:
        items[0] = items[0][design.random.randrange(len(items[0])) :]
    for pieces in items:
        fitting = sum(bottom <= room - gap for bottom in accumulate(part.height for part, _ in pieces))
        if not fitting or (ends and parts and fitting < len(pieces)):
            break
        item = stack(*(part for part, _ in pieces[:fitting]), space(gap))
        borders = {"rule": [Line(0, item.height, design.width, 0)], "box": outline(0, 0, design.width, item.height)}
        parts.append(replace(item, marks=item.marks + borders.get(parting, [])))
        lines += [line for _, own in pieces[:fitting] for line in own]
        room = room - item.height if fitting == len(pieces) else 0
    body = stack(*parts)
    body.marks += [Line(thick_x, 0, 0, body.height, design.pick(1.2, 1.8, 2.5))] * bool(thick_x)
    totals = None
    if ends:
        totals, own = _totals(design, outer)
        lines += own
    header, *rows = in_common_columns(lines)
    return stack(top, body, totals).meaning(table_truth([header], rows, ' class="nested"' * nested))


def _totals(design: Design, outer: Band) -> _Piece:
    """A word, and the sums of the last two columns."""
    last = next(row for own in outer.rows for row in own if row[-1].text)
    bold, edges = design.chance(0.5), design.pick("", "t", "t", "tb")
    row = [Cell("", cell.align, edges=edges) for cell in last]
    for cell, above in zip(row[-2:], last[-2:], strict=True):
        cell.text = above.text * (above.align == "right")
    roomy = [x for x, width in enumerate(outer.grid.widths[:-2]) if width > 5 * outer.grid.font.size]
    label = row[design.pick(*roomy[-2:])]
    label.text, label.bold = design.pick("Totals", "Total", "Total:"), bold
    return outer.printed([row])
