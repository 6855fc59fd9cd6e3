"""Pages that have no table, though their text lines up as if they had."""

from dataclasses import replace

from benchmarks.generated import words
from benchmarks.generated.business import pairs
from benchmarks.generated.business.cells import Cell
from benchmarks.generated.business.design import Design
from benchmarks.generated.business.grid import Grid
from benchmarks.generated.business.parts import Part, Truth, indented, rule, side_by_side, space, spread, stack


def letter(design: Design) -> Part:
    values, half = design.values, design.share(0.4, 0.45)
    sender = half.text(values.party(), design.pick("left", "right"))
    dated = half.snug(f"{values.value('place')}\n{values.date()}")
    if design.chance(0.4):
        dated = design.pick(pairs.beside, pairs.run_in)(half, [values.pair(kind) for kind in ("code", "date", "phone")])
    return stack(
        spread([half.heading(values.company(), 1.4), sender], design.width),
        spread([half.snug(values.party()), dated], design.width),
        design.text(words.caption(design.random), bold=True),
        design.text(f"Dear {values.person()},"),
        *(design.prose(2, 4) for _ in range(design.random.randint(1, 3))),
        _list(design) if design.chance(0.3) else None,
        design.text("Yours sincerely,"),
        _signatures(design),
        gap=design.ems(0.7, 1.6),
    )


def clauses(design: Design) -> Part:
    parts = [design.heading(f"{words.phrase(design.random).title()} Agreement", 1.3, design.pick("left", "center"), 1)]
    hang, gap = design.ems(2.6, 5), design.pick(0, design.ems(0.3, 0.9), design.ems(0.3, 0.9))
    for number in range(1, design.random.randint(2, 3) + 1):
        name = words.caption(design.random)
        title = hanging(design, f"{number}.", name, hang, bold=True).meaning(Truth([f"## {number}. {name}"]))
        items = []
        for item in range(1, design.random.randint(2, 3) + 1):
            items.append(hanging(design, f"{number}.{item}", design.values.sentence(), hang))
            inner = design.but(width=design.width - hang)
            for mark in "abc" * design.chance(0.3):
                items.append(indented(hanging(inner, f"({mark})", f"{words.clause(design.random)};", hang), hang))
        parts.append(stack(title, *(_definitions(design) if design.chance(0.3) else items), gap=gap))
    return stack(*parts, _signatures(design) if design.chance(0.4) else None, gap=design.ems(0.8, 1.5))


def contents(design: Design) -> Part:
    leader, numbering = design.chance(0.5), design.pick("none", "run in", "apart", "apart")
    word, bold, page = design.pick("", "", "Item ", "Chapter "), design.chance(0.5), 1
    rows = []
    for chapter in range(1, design.random.randint(4, 9)):
        for section in range(design.pick(1, 1, 3, 4)):
            number, name = f"{chapter}.{section}" if section else f"{word}{chapter}", words.caption(design.random)
            look, page = Cell(bold=bold and not section), page + design.random.randint(0, 9)
            name = f"{number} {name}" if numbering == "run in" else name
            row = [replace(look, text=name, indent=1.2 * bool(section), leader=leader), Cell(str(page), "right")]
            rows.append([replace(look, text=number)] * (numbering == "apart") + row)
    grid = Grid(design.font, design.pick(0.15, 0.4), design.pick(0, 0.15, 0.3), design.leading, "bottom")
    listing = grid.fitted(rows, design.width, wraps=(len(rows[0]) - 2,), fill=design.pick(0.75, 1, 1)).part(rows)
    listing = listing.meaning(Truth([" ".join(cell.text for cell in row) for row in rows]))
    title = design.heading(design.pick("Contents", "Table of Contents", "INDEX", "In this report"), 1.5, level=1)
    return stack(title, listing, design.prose() if design.chance(0.3) else None, gap=design.ems(1, 2))


def columns(design: Design) -> Part:
    """Prose in two or three columns, and lists in up to four."""
    parts = [design.heading(words.caption(design.random), 1.6, level=1)]
    for _ in range(design.pick(1, 2, 2)):
        listed = design.chance(0.45)
        count = design.pick(2, 3, 4) if listed else design.pick(2, 2, 3)
        column = design.but(width=(design.width - design.ems(1, 2.5) * (count - 1)) / count)
        marker, titled, kind = (
            design.pick("•", "–", "", ""),
            design.chance(0.4),
            design.pick("phrase", "person", "place"),
        )
        sides = []
        for _ in range(count):
            title = column.heading(words.phrase(design.random).capitalize(), 1.05, level=3) if titled else None
            body = [_list(column, marker, kind)] if listed else [column.prose(1, 6 - count) for _ in range(2)]
            sides.append(stack(title, *body, gap=design.pick(0, design.font.size * design.leading)))
        parts += [design.prose(1, 3) if design.chance(0.6) else None, spread(sides, design.width)]
    return stack(*parts, gap=design.ems(0.8, 1.5))


def hanging(design: Design, marker: str, text: str, hang: float, *, bold: bool = False) -> Part:
    align = "justify" if design.justified else "left"
    left = design.but(width=hang * 0.9).text(marker, bold=bold)
    right = design.but(width=design.width - hang).text(text, align, bold=bold)
    return side_by_side((0, left), (hang, right)).meaning(Truth([f"{'-' if marker in '•–' else marker} {text}"]))


def _definitions(design: Design) -> list[Part]:
    hang, form = design.ems(10, 14), design.pick("“{}”", '"{}"', "{}")
    terms = sorted(design.random.sample(words.NOUNS, design.random.randint(3, 5)))
    meanings = (f"means {words.clause(design.random)}, and {words.clause(design.random)};" for _ in terms)
    return [hanging(design, form.format(term.title()), text, hang) for term, text in zip(terms, meanings, strict=True)]


def _list(design: Design, marker: str = "•", kind: str = "phrase") -> Part:
    items = [design.values.value(kind) for _ in range(design.random.randint(4, 8))]
    hang = design.font.size * 1.3
    return stack(*(hanging(design, marker, item, hang) if marker else design.text(item) for item in items))


def _signatures(design: Design) -> Part:
    values, count, labelled = design.values, design.pick(1, 2, 2, 3), design.chance(0.4)
    column = design.but(width=design.width * (0.3 if count == 3 else 0.42))
    blocks = []
    for _ in range(count):
        role = design.pick("Director", "Secretary", "Chief Financial Officer", "Witness")
        if labelled:
            own = [("By", ""), ("Name", values.person()), ("Title", role), ("Date", values.date())]
            below = pairs.beside(column, own, style=design.pick("bare", "underlines"), across=1)
        else:
            below = stack(space(20), rule(column.width * 0.9), column.text(f"{values.person()}\n{role}"))
        blocks.append(stack(column.text(values.company(), bold=True), below, gap=4))
    return spread(blocks, design.width)
