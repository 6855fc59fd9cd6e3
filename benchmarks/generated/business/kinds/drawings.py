"""Pages with charts and diagrams, whose labels line up as a table's cells do."""

from itertools import pairwise

from benchmarks.generated import words
from benchmarks.generated.business import vocabulary
from benchmarks.generated.business.design import INKS, TINTS, Design
from benchmarks.generated.business.fonts import DoesNotFit
from benchmarks.generated.business.parts import Line, Mark, Part, Patch, Text, Truth, outline, spread, stack


def drawings(design: Design) -> Part:
    """The words inside a drawing are no part of the truth."""
    parts = [design.heading(words.caption(design.random), 1.3), design.prose(1, 4)]
    for number in range(1, design.pick(1, 1, 2) + 1):
        draw, small = design.pick(_chart, _chart, _chart, _lying_bars, _diagram), design.scaled(0.8)
        if draw is not _diagram and design.chance(0.3):
            drawing = spread([draw(small.share(0.45, 0.48)) for _ in range(2)], design.width)
        else:
            drawing = draw(small.share(0.65, 1))
        caption = design.text(f"Figure {number}. {words.caption(design.random)}", italic=design.chance(0.5))
        parts += [*[drawing.meaning(Truth()), caption][:: design.pick(1, -1)], design.prose(1, 3)]
    return stack(*parts, gap=design.ems(0.6, 1.4))


def chart_label(design: Design, x: float, y: float, text: str, anchor: float = 0.5) -> Text:
    """Centred on `y`. An anchor of 0 puts its left end at `x`, and one of 1 its right end."""
    return Text(x - design.font.width(text) * anchor, y + design.font.size * 0.33, text, design.font)


def _chart(design: Design) -> Part:
    """Upright bars, stacked bars or lines."""
    random, em = design.random, design.font.size
    left, height, width = 4.5 * em, design.ems(11, 19), design.width - 8.5 * em
    count, ticks = random.randint(3, max(3, min(12, int(width / em / 4.5)))), random.randint(4, 7)
    step, unit, gridded = (
        design.pick(5, 10, 20, 250, 1000),
        design.pick("{:,}", "{:,}", "{}%", "${:,}"),
        design.chance(0.6),
    )
    marks = outline(left, 0, width, height) if design.chance(0.4) else [Line(left, height, width, 0)]
    second_axis, slot = design.chance(0.25), width / count
    for tick in range(ticks + 1):
        y = height * (1 - tick / ticks)
        marks.append(chart_label(design, left - em / 2, y, unit.format(tick * step), 1))
        marks.append(Line(left, y, width if gridded else -2, 0, 0.4, "#bbbbbb"))
        marks += [chart_label(design, left + width + em / 2, y, f"{tick * 2.5}", 0)] * second_axis
    months = [month[:3] for month in vocabulary.WORDS["months"]["en"]]
    names = design.pick(months, [str(design.values.year + index) for index in range(count)])
    marks += [chart_label(design, left + (index + 0.5) * slot, height + em, names[index]) for index in range(count)]
    colours = random.sample(("#7fa7d6", "#f0b27a", "#a9d18e", "#c9c9c9"), random.randint(1, 3))
    marks += chart_series(design, Patch(left, 0, width, height, ""), count, colours, ticks * step)
    for index, colour in enumerate(colours):
        x, y = left + index * width / 3, height + 2.8 * em
        marks += [
            Patch(x, y - em / 3, em * 0.7, em * 0.7, colour),
            chart_label(design, x + em, y, words.name(random), 0),
        ]
    return Part(design.width, height + 4 * em, marks)


def chart_series(design: Design, plot: Patch, count: int, colours: list[str], top: float) -> list[Mark]:
    manner, slot, em = design.pick("bars", "bars", "stacked", "lines"), plot.width / count, design.font.size
    labelled = design.chance(0.6) and (manner == "stacked" or len(colours) == 1 or (manner == "bars" and slot > 9 * em))
    floors, marks = [plot.height] * count, []
    for series, colour in enumerate(colours):
        shares = [design.random.uniform(0.4, 0.9) / (len(colours) if manner == "stacked" else 1) for _ in range(count)]
        points = []
        for index, share in enumerate(shares):
            rise, bar = share * plot.height, 0.7 * slot / (len(colours) if manner == "bars" else 1)
            x, y = plot.x + (index + 0.15) * slot + series * bar * (manner == "bars"), floors[index] - rise
            points.append((x + bar / 2, y))
            marks += [Patch(x, y, bar, rise, colour)] * (manner != "lines")
            label_y = y + rise / 2 if manner == "stacked" else y - 0.8 * em
            marks += [chart_label(design, x + bar / 2, label_y, f"{share * top:,.0f}")] * labelled
            floors[index] -= rise * (manner == "stacked")
        if manner == "lines":
            marks += [Line(x, y, x2 - x, y2 - y, 1.5, colour) for (x, y), (x2, y2) in pairwise(points)]
    return marks


def _lying_bars(design: Design) -> Part:
    em, colour, pitch = design.font.size, design.pick(*INKS), design.ems(1.6, 2.6)
    names = [noun.capitalize() for noun in design.random.sample(words.NOUNS, design.random.randint(4, 8))]
    left, width, height = 8 * em, design.width - 11 * em, pitch * len(names)
    marks: list[Mark] = [Line(left, 0, 0, height)]
    for index, name in enumerate(names):
        y, share = (index + 0.5) * pitch, design.random.uniform(0.1, 0.95)
        marks += [
            chart_label(design, left - em / 2, y, name, 1),
            Patch(left, y - 0.3 * pitch, share * width, 0.6 * pitch, colour),
        ]
        marks.append(chart_label(design, left + share * width + em / 2, y, f"{share:.0%}", 0))
    if design.chance(0.6):
        marks += [chart_label(design, left + width * tick / 4, height + em, str(25 * tick)) for tick in range(5)]
    return Part(design.width, height + 2 * em, marks)


def _diagram(design: Design) -> Part:
    """Rows of boxes, joined by lines."""
    across, rows, tint = design.pick(2, 3, 3, 4), design.pick(2, 3), design.pick(None, *TINTS)
    slot, height, drop = design.width / across, design.ems(4.6, 5.5), design.ems(1.5, 3)
    width, tree = slot * design.random.uniform(0.65, 0.85), design.chance(0.4)
    marks: list[Mark] = []
    for row in range(rows):
        y, count = row * (height + drop), 1 if tree and not row else across
        for column in range(count):
            x = (design.width - count * slot) / 2 + column * slot + (slot - width) / 2
            text = design.but(width=width - 6).text(words.phrase(design.random).capitalize(), "center")
            if text.height > height:
                raise DoesNotFit("The box is too small for its words.")
            marks += [Patch(x, y, width, height, tint)] if tint else []
            marks += outline(x, y, width, height) + text.marks_at(x + 3, y + (height - text.height) / 2)
            if row:
                marks.append(Line(x + width / 2, y, (design.width - width - 2 * x) / 2 * (tree and row == 1), -drop))
            if column and not tree:
                marks.append(Line(x, y + height / 2, width - slot, 0))
    return Part(design.width, rows * (height + drop) - drop, marks)
