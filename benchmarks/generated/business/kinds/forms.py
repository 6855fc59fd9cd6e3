"""Filled forms, monospaced printouts and till receipts."""

from dataclasses import replace

from benchmarks.generated import words
from benchmarks.generated.business import pairs
from benchmarks.generated.business.cells import Cell, table_truth
from benchmarks.generated.business.design import TINTS, Design
from benchmarks.generated.business.grid import Grid
from benchmarks.generated.business.parts import Part, Truth, framed, indented, spread, stack
from benchmarks.generated.business.ruling import plain_table

_PADDING = 5


def form(design: Design) -> Part:
    title = f"{words.phrase(design.random)} {design.pick('application', 'record', 'request', 'notice')}".capitalize()
    parts = [design.heading(title, design.pick(1.2, 1.5, 1.8), design.pick("left", "center"), 1)]
    boxed = not design.monospaced and design.chance(0.25)
    inner = design.but(width=design.width - 2 * _PADDING * boxed)
    titled, numbered = design.chance(0.65), design.chance(0.4)
    for number in range(1, design.pick(1, 1, 2, 3, 3, 4) + 1):
        name = f"{number}. " * numbered + words.caption(design.random)
        section = stack(
            inner.heading(name, 1.1) if titled else None,
            inner.prose(1, 2) if design.chance(0.25) else None,
            _block(inner),
            _listing(inner) if design.chance(0.4 if boxed else 0.15) else None,
            gap=design.ems(0.5, 1.1),
        )
        if boxed:
            section = framed(replace(section, width=inner.width), _PADDING, design.pick(None, None, TINTS[-1]))
        parts += [_typed_rule(design) if design.monospaced and design.chance(0.5) else None, section]
    return stack(*parts, design.prose() if design.chance(0.4) else None, gap=design.ems(0.9, 2))


def receipt(design: Design) -> Part:
    values, random = design.values, design.random
    case, counted = design.pick(str, str.upper), design.pick("column", "below", "no")
    shop = design.text(case(f"{values.company()}\n{values.address()}"), "center")
    particulars = [
        values.pair(kind) for kind in random.sample(("code", "date", "person", "phone"), random.randint(2, 4))
    ]
    rows, net = [], 0.0
    for _ in range(random.randint(2, 9)):
        count, price = design.pick(1, 1, 2, 3), round(random.uniform(0.5, 40), 2)
        name = case(values.goods()) + f"\n{count} x {values.number(price)}" * (counted == "below" and count > 1)
        figures = [str(count), values.number(price)] * (counted == "column") + [values.number(count * price)]
        rows.append([Cell(name), *(Cell(text, "right") for text in figures)])
        net += count * price
    names = ["description", *["quantity", "price"] * (counted == "column"), "amount"]
    header = [[replace(cell, text=values.word(name).split()[0]) for cell, name in zip(rows[0], names, strict=True)]]
    header *= design.chance(0.8 if counted == "column" else 0.3)
    grid = Grid(design.font, 0.31, 0, design.leading, design.pick("top", "bottom"), slack=1)
    table = grid.fitted(header + rows, design.width, wraps=(0,), fill=1).part(header + rows)
    sums = {"subtotal": net, "tax": net * 0.1, "total": net * 1.1}
    totals = pairs.totals(design, [(case(values.word(key)), values.number(sums[key])) for key in sums], fill=1)
    details = design.pick(pairs.run_in, pairs.beside)(design, particulars)
    parts = [
        shop,
        details,
        table.meaning(table_truth(header, rows)),
        totals,
        design.text(values.word("terms"), "center"),
    ]
    parting = _typed_rule(design) if design.chance(0.75) else design.text("").meaning(Truth())
    return stack(*(each for part in parts for each in (part, parting)))


def _block(design: Design) -> Part:
    def some(least: int, most: int) -> list[tuple[str, str]]:
        count = design.random.randint(least, most)
        return design.values.pairs(count, empty=design.pick(0, 0, 0.2), long=design.pick(0, 0.15))

    if design.chance(0.2):
        half = design.share(0.44, 0.48)
        return spread([pairs.any_block(half, some(2, 5)) for _ in range(2)], design.width)
    if design.monospaced:
        return design.pick(pairs.beside, pairs.beside, pairs.run_in)(design, some(3, 9))
    block = pairs.any_block(design, some(2, 10))
    return indented(block, (design.width - block.width) * design.pick(0, 0, 0, 0.5))


def _listing(design: Design) -> Part:
    """A small table among a form's fields."""
    values = design.values
    kinds = design.random.sample(("person", "date", "code", "place", "count", "money"), design.random.randint(3, 4))
    rows = [list(map(values.value, kinds)) for _ in range(design.random.randint(2, 4))]
    aligns = ["right" if kind in ("count", "money") else "left" for kind in kinds]
    style = "bare" if design.monospaced else None
    return plain_table(design, list(map(values.label, kinds)), aligns, rows, style=style, fill=design.pick(0.7, 1))


def _typed_rule(design: Design) -> Part:
    return design.text(design.pick("-", "-", "=", "*") * int(design.width / design.font.width("-"))).meaning(Truth())
