"""Pages of statistical reports and papers, whose tables have captions and notes close by."""

from dataclasses import replace

from benchmarks.generated import words
from benchmarks.generated.business.design import Design
from benchmarks.generated.business.kinds.report_charts import bullet_box, chart_panels
from benchmarks.generated.business.kinds.report_tables import figure_tables, text_table
from benchmarks.generated.business.parts import Part, framed, indented, outline, spread, stack


def statistics(design: Design) -> Part:
    """One long table."""
    (table,) = figure_tables(design, [design.height * design.random.uniform(0.4, 0.75)])
    return _filled(design.scaled(1.2), _captioned(design, [table]), design.pick(0, 0, 1))


def report(design: Design) -> Part:
    """A table of text, or up to three small ones of figures, amid prose."""
    small = design.scaled(design.pick(0.8, 0.9, 1))
    match design.pick("text", "text", "text", "one", "alike", "alike", "unlike"):
        case "text":
            exhibits = _captioned(small, [text_table(small, design.height * design.random.uniform(0.25, 0.8))])
        case "one":
            exhibits = _captioned(small, figure_tables(small, [small.ems(5, 25)]))
        case "alike":
            exhibits = _captioned(small, figure_tables(small, [small.ems(3, 9) for _ in range(design.pick(2, 2, 3))]))
        case _:
            exhibits = [_small_exhibit(small) for _ in range(design.pick(2, 2, 3))]
    return _filled(design, exhibits, design.pick(0.4, 0.8, 1))


def paper(design: Design) -> Part:
    """Two columns of prose, with a table in one or each of them, or across both."""
    across = _small_exhibit(design.scaled(0.9)) if design.chance(0.4) else None
    height = design.height - (across.height + 14 if across else 0)
    column = design.but(width=(design.width - design.ems(1.2, 2.6)) / 2, height=height, justified=design.chance(0.7))
    sides = []
    for has_table in (False, False) if across else design.pick((True, False), (False, True), (True, True)):
        exhibits = [_small_exhibit(column.scaled(0.85)) for _ in range(design.pick(1, 1, 2) * has_table)]
        if not exhibits and height > 400 and design.chance(0.25):
            exhibits.append(_figure(column))
        sides.append(_filled(column, exhibits, 1))
    return stack(*[across, spread(sides, design.width)][:: design.pick(1, 1, -1)], gap=13)


def charts(design: Design) -> Part:
    """A chart or a box of bullets, and often another or a small table."""
    exhibits = [design.pick(_figure, _figure, _figure, bullet_box)(design)]
    if design.chance(0.75):
        exhibits.append(design.pick(_figure, bullet_box, _small_exhibit)(design.scaled(0.9)))
    return _filled(design, exhibits[:: design.pick(1, -1)], 0.8)


def _filled(design: Design, exhibits: list[Part], share: float) -> Part:
    """Paragraphs go in among the exhibits until they take this share of the height."""
    parts, gap, together = list(exhibits), design.ems(0.5, 1.4), design.chance(0.5)
    if together and exhibits:
        parts = [stack(*exhibits, gap=gap)]
    room = design.height * share - sum(part.height + gap for part in parts)
    while True:
        prose = design.prose(2, 6)
        if design.chance(0.15):
            prose = stack(design.heading(words.caption(design.random), 1.1), prose, gap=gap / 2)
        room -= prose.height + gap
        if room < 0:
            return stack(*parts, gap=gap)
        parts.insert(design.random.randint(0, len(parts)), prose)


def _small_exhibit(design: Design) -> Part:
    height = design.ems(4, 15)
    return _captioned(design, [text_table(design, height)] if design.chance(0.2) else figure_tables(design, [height]))[
        0
    ]


def _figure(design: Design) -> Part:
    caption = design.text(f"Figure {design.random.randint(1, 20)}. {_title(design)}", bold=design.chance(0.6))
    return stack(*[caption, chart_panels(design)][:: design.pick(1, 1, -1)], _notes(design), gap=design.ems(0.5, 1))


def _title(design: Design) -> str:
    random, year = design.random, design.values.year
    more = [f"by {words.phrase(random)} and {design.pick(*words.NOUNS)}" for _ in range(design.pick(0, 0, 1, 2, 4))]
    return ", ".join([words.caption(random), *more]) + design.pick("", "", f": {year - 9} to {year}", f", {year} (%)")


def _notes(design: Design) -> Part | None:
    small, sentence = design.scaled(design.pick(0.8, 0.9, 1)), design.values.sentence
    notes = (
        "† Not applicable.",
        "* p < 0.05; ** p < 0.01; *** p < 0.001.",
        f"{design.pick('a', '1', '(1)')} {sentence()}",
        f"{design.pick('Note:', 'NOTE:', 'Notes.')} {sentence()} {sentence()}",
        f"{design.pick('Source:', 'SOURCE:')} {design.values.company()}, {design.values.year}.",
    )
    italic = design.chance(0.2)
    chosen = [note for note, share in zip(notes, (0.15, 0.1, 0.25, 0.35, 0.55), strict=True) if design.chance(share)]
    return stack(*(small.text(note, italic=italic) for note in chosen)) if chosen else None


def _captioned(design: Design, tables: list[Part]) -> list[Part]:
    """Each with its caption and notes, all set alike, which may be within its frame."""
    form = design.pick("Table {}. ", "Table {}: ", "TABLE {}\n", "Exhibit {}\n", "Table A-{}  ", "", "")
    align, bold, number = design.pick("left", "left", "center"), design.chance(0.7), design.random.randint(1, 30)
    inside, below, shift = design.chance(0.22), design.chance(0.12), design.pick(0, 0.5)
    gap, italic, exhibits = design.ems(0.15, 0.9), design.chance(0.3), []
    for index, table in enumerate(tables):
        own = design.but(width=table.width - 6) if inside or design.chance(0.4) else design
        caption = own.text(form.format(number + index) + _title(design), align, bold=bold, italic=italic)
        if design.chance(0.15):
            caption = stack(caption, own.text(design.pick("[In thousands]", "(Percent of all replies)"), align))
        notes = _notes(own) if len(tables) == 1 or design.chance(0.3) else None
        if inside:
            whole = stack(framed(caption, 3), table, notes and framed(notes, 3))
            whole.marks += outline(0, 0, whole.width, whole.height)
        else:
            if own is design:
                table = replace(indented(table, (design.width - table.width) * shift), width=design.width)
            whole = stack(*[caption, table][:: -1 if below else 1], notes, gap=gap)
        exhibits.append(indented(whole, (design.width - whole.width) * shift))
    return exhibits
