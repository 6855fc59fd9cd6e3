"""What a report has that is ruled or framed, and yet no table: charts with legends, and boxes of bullets."""

from math import cos, radians, sin

from benchmarks.generated import words
from benchmarks.generated.business.design import TINTS, Design
from benchmarks.generated.business.kinds.drawings import chart_label, chart_series
from benchmarks.generated.business.kinds.tableless import hanging
from benchmarks.generated.business.parts import Line, Mark, Part, Patch, Text, Truth, framed, outline, spread, stack

_COLOURS = ("#7fa7d6", "#f0b27a", "#a9d18e", "#c9c9c9", "#d7a9d1", "#ffe08a")


def chart_panels(design: Design) -> Part:
    """One chart, or up to three side by side in one or two rows. Their words are no part of the truth."""
    small = design.scaled(design.pick(0.65, 0.75, 0.85))
    across = design.pick(1, 1, 2, 2, 3) if design.width > 400 else 1
    boxed, draw = design.chance(0.5), design.pick(_upright, _upright, _shares)
    inner = small.but(width=(design.width - design.pick(0, 12) * (across - 1)) / across - 10)
    colours, height = design.random.sample(_COLOURS, design.random.randint(2, 4)), small.ems(9, 16)

    def panel(letter: str) -> Part:
        title = inner.text(f"{letter}. {words.phrase(design.random).capitalize()}", "center", bold=True)
        legend = _legend(inner, colours) if across < 3 else None
        part = stack(title if across > 1 else None, draw(inner, colours, height), legend, gap=inner.font.size)
        return framed(part, 5) if boxed else part

    rows = ("ABC", "DEF")[: design.pick(1, 1, 2) if across > 1 else 1]
    return stack(*(spread(list(map(panel, row[:across])), design.width) for row in rows), gap=6).meaning(Truth())


def _upright(design: Design, colours: list[str], height: float) -> Part:
    """Bars or lines on a grid, with an upright title on one axis and often slanted labels on the other."""
    em, random = design.font.size, design.random
    left, angle = 5 * em, design.pick(0, 45, 90)
    width, ticks, step = design.width - left - em, random.randint(4, 7), design.pick(2, 10, 25, 500)
    count = random.randint(2, max(2, min(12, int(width / em / 4))))
    marks, grey = outline(left, 0, width, height), design.pick("#000000", "#888888", "#cccccc")
    for tick in range(ticks + 1):
        y = height * (1 - tick / ticks)
        marks += [Line(left, y, width, 0, 0.4, grey), chart_label(design, left - em / 2, y, str(tick * step), 1)]
    marks.append(Text(em, height * 0.7, design.pick("Percent", "Thousands", "Index"), design.font, angle=90))
    gridded = design.chance(0.4)
    for index in range(count):
        x = left + (index + 0.5) * width / count
        marks += [Line(left + index * width / count, 0, 0, height, 0.4, grey)] * gridded
        if angle:
            name = words.name(random)
            length, turn = design.font.width(name), radians(angle)
            marks.append(Text(x - length * cos(turn), height + em + length * sin(turn), name, design.font, angle=angle))
        else:
            marks.append(chart_label(design, x, height + em, str(design.values.year + index)))
    marks += chart_series(design, Patch(left, 0, width, height, ""), count, colours, ticks * step)
    return Part(design.width, height + em * (5.5 if angle else 2), marks)


def _shares(design: Design, colours: list[str], height: float) -> Part:
    """Lying bars that each add up to the whole, with a figure in every piece."""
    em, count, outlined = design.font.size, design.random.randint(3, 6), design.chance(0.6)
    left, pitch = 3.5 * em, height / count
    width = design.width - left - 1.6 * em
    marks = outline(left, 0, width, height)
    for tick in range(5):
        x = left + width * tick / 4
        marks += [Line(x, 0, 0, height, 0.3, "#999999"), chart_label(design, x, height + em, f"{25 * tick}%")]
    for index in range(count):
        x, y, weights = left, (index + 0.5) * pitch, [design.random.uniform(1, 3) for _ in colours]
        marks.append(chart_label(design, left - em / 2, y, str(design.values.year + 5 * index), 1))
        for weight, colour in zip(weights, colours, strict=True):
            share = weight / sum(weights)
            bar = Patch(x, y - 0.35 * pitch, share * width, 0.7 * pitch, colour)
            marks += [bar, *outline(*bar[:4]) * outlined]
            marks += [chart_label(design, x + bar.width / 2, y, f"{100 * share:.1f}")] * (bar.width > 2.4 * em)
            x += bar.width
    return Part(design.width, height + 2 * em, marks)


def _legend(design: Design, colours: list[str]) -> Part:
    """In two columns, centred, and mostly in a frame."""
    em, name = design.font.size, design.pick(words.phrase, words.caption) if design.width > 400 else words.phrase
    names = [name(design.random).capitalize() for _ in colours]
    column = max(map(design.font.width, names)) + design.ems(2, 3)
    left, height = (design.width - 2 * column) / 2, (len(names) + 1) // 2 * 1.4 * em + 0.6 * em
    if left < 0:
        return Part(0, 0)
    marks: list[Mark] = outline(left, 0, 2 * column, height) * design.chance(0.8)
    for index, (text, colour) in enumerate(zip(names, colours, strict=True)):
        x, y = left + index % 2 * column + em / 2, em + index // 2 * 1.4 * em
        marks += [Patch(x, y - em / 3, 0.7 * em, 0.7 * em, colour), chart_label(design, x + em, y, text, 0)]
    return Part(design.width, height, marks)


def bullet_box(design: Design) -> Part:
    inner, hang = design.but(width=design.width - 12), design.ems(1.2, 2.6)
    title = inner.text(words.caption(design.random), bold=True)
    text = design.pick(words.sentence, words.sentence, words.caption)
    items = [hanging(inner, "•", text(design.random), hang) for _ in range(design.random.randint(3, 6))]
    lead_in = inner.prose(1, 2) if design.chance(0.4) else None
    box = framed(stack(title, lead_in, *items, gap=design.ems(0, 0.7)), 6, design.pick(None, design.pick(*TINTS)))
    box.marks += outline(0, 0, box.width, box.height)
    box.marks += [Line(0, 6 + title.height, box.width, 0)] * design.chance(0.4)
    return box
