"""Orders and invoices for bookings, as report writers print them: a first page, or one that continues the items."""

from benchmarks.generated import words
from benchmarks.generated.business import pairs
from benchmarks.generated.business.cells import Cell, table_truth
from benchmarks.generated.business.design import Design
from benchmarks.generated.business.fonts import DoesNotFit
from benchmarks.generated.business.grid import Grid
from benchmarks.generated.business.kinds.booking_lines import booked_items, boxed_header
from benchmarks.generated.business.kinds.invoices import logo, small_print
from benchmarks.generated.business.kinds.orders import address_and_form, boxed_forms, order_columns
from benchmarks.generated.business.parts import Part, Truth, indented, side_by_side, spread, stack
from benchmarks.generated.business.ruling import chosen_grid, rule_cells

# With less room, in ems, a page has too few items.
_LEAST_ROOM = 14


def booking(design: Design) -> Part:
    values, continued, gap = design.values, design.chance(0.45), design.ems(0.5, 1.8)
    title = design.pick("ORDER", "CONTRACT", "INVOICE", "Confirmation", "Statement of Runs")
    page = design.snug(f"Page {design.random.randint(2, 5) if continued else 1} of {design.random.randint(5, 9)}")
    heading = design.share(0.5, 0.65).heading(title, 1.6, design.pick("left", "right"), 1)
    above = [spread([heading, page.meaning(Truth())], design.width)]
    if continued:
        above.append(design.pick(_reminder, _reminder, _address_and_boxes, address_and_form)(design))
    else:
        above.append(design.pick(_sections, _sections, _address_and_boxes, address_and_form, boxed_forms)(design))
        above += _titled_tables(design) if design.chance(0.5) else []
    below = [_small_table(design.share(0.45, 0.7), totalled=True)] if design.chance(0.3) else []
    if design.chance(0.3):
        sums = [(values.word(name), values.value("money")) for name in ("subtotal", "discount", "total")]
        block = pairs.totals(design, sums, fill=0.25)
        below.append(indented(block, (design.width - block.width) * design.pick(0.7, 1)))
    if design.chance(0.15):
        below.append(pairs.beside(design, [("Signature", ""), ("Date", "")], style="underlines", across=2))
    below += [small_print(design)] if design.chance(0.7) else []
    room = design.height - sum(part.height + gap for part in above + below)
    if room < _LEAST_ROOM * design.font.size:
        raise DoesNotFit("No room is left for the items.")
    return stack(*above, booked_items(design, room, continued=continued), *below, gap=gap)


def _reminder(design: Design) -> Part:
    """The few particulars that a later page repeats."""
    own = design.values.pairs(design.pick(4, 6))
    return pairs.beside(design.share(0.65, 0.9), own, style=design.pick("underlines", "underlines", "bare"), across=2)


def _address_and_boxes(design: Design) -> Part:
    """Stacks of boxes of differing widths, beside an address."""
    values, empty = design.values, design.pick(0.1, 0.3, 0.45)
    blocks = [
        pairs.boxes(design.share(0.3, 0.55), values.pairs(design.random.randint(2, 8), empty=empty))
        for _ in range(design.pick(2, 3))
    ]
    width = max(block.width for block in blocks)
    boxes = stack(*(indented(block, width - block.width) for block in blocks), gap=design.pick(0, 3, 7))
    addresses = pairs.party(design.share(0.3, 0.4), ["", values.word("bill to")][: design.pick(1, 2, 2)])
    return spread([stack(logo(design), *addresses, gap=design.ems(0.8, 3)), boxes], design.width)


def _sections(design: Design) -> Part:
    """Two columns of values on underlines, the second one sparse, with each section's name at the far left."""
    random, em = design.random, design.font.size
    margin, ending, edges = design.ems(7, 9), design.pick(":", ":", ""), design.pick("b", "b", "b", "")
    half = (design.width - margin) / 2
    label = min(half * 0.45, 11 * em)
    grid = Grid(design.font, 0.2, design.pick(0.12, 0.25, 0.35), widths=(label, half - label - design.ems(1, 2.5)))
    sections = []
    for name in random.sample(("Order", "Buyer", "Agent", "Client", "Billing", "Delivery"), design.pick(2, 3, 3)):
        count, sides = random.randint(3, 6), []
        for index, own in enumerate(design.values.pairs(n, empty=0.25) for n in (count, random.randint(1, count))):
            rows = [[Cell(key + ending, fixed=True), Cell(text, edges=edges)] for key, text in own]
            rows[0][0].bold = rows[0][1].bold = not index and design.chance(0.6)
            rows[:0] = [[Cell(), Cell()]] * random.randint(0, count - len(own))
            sides.append((margin + index * half, grid.part(rows).meaning(Truth.of_pairs(own))))
        sections.append(side_by_side((0, design.snug(name, bold=True)), *sides))
    return stack(*sections, gap=design.ems(0.8, 2))


def _titled_tables(design: Design) -> list[Part]:
    """Two side by side, and often a third below them, each close under its title."""

    def titled(own: Design, totalled: bool = False) -> Part:
        title = own.snug(design.pick(words.phrase(design.random).title(), "Summary", "Terms"), bold=True)
        return stack(title, _small_table(own, totalled=totalled), gap=design.ems(0.1, 0.4))

    left = design.share(0.42, 0.52)
    right = design.but(width=design.width - left.width - design.ems(1, 3))
    pair = spread([titled(left), titled(right, design.chance(0.6))], design.width)
    return [pair, titled(design.share(0.5, 0.75))] if design.chance(0.5) else [pair]


def _small_table(design: Design, *, totalled: bool) -> Part:
    """One or two rows, and a row of totals if asked for."""
    firsts = design.pick(["from"], ["from", "to"], ["code"], ["site", "code"])
    names, aligns, make_row = order_columns(design, [*firsts, *["count", "rate", "amount"][design.pick(0, 0, 1) :]])
    header = [[Cell(*each, valign="bottom", fixed=True) for each in zip(names, aligns, strict=True)]]
    rows = [make_row(index) for index in range(design.pick(1, 1, 2))]
    if totalled:
        figures = (make_row(0) if len(rows) > 1 else rows[0])[len(firsts) :]
        rows.append(["Totals", *[""] * (len(firsts) - 1), *figures])
    body = [list(map(Cell, row, aligns)) for row in rows]
    if design.chance(0.65):
        boxed_header(design, header[0])
    else:
        rule_cells(design, header, body, design.pick("grid", "frame", "lines", "columns"))
    grid = chosen_grid(design, tight=True).fitted(header + body, design.width, fill=1)
    return grid.part(header + body).meaning(table_truth(header, body))
