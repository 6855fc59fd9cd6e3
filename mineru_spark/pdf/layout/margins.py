"""What stands apart from the body: the first and last lines of a page, and numbers down its side."""

from itertools import pairwise

from mineru_spark.pdf.layout.lines import lines_of, phrases_of
from mineru_spark.pdf.layout.parts import Line, Region, Sheet, Word

# Of a page's height, but no more points than on the tallest ordinary paper.
_MARGIN_SHARE, _MAX_MARGIN = 0.13, 130
_LEAST_LINE_NUMBERS = 8


def margin_lines(phrases: list[Line], sheet: Sheet) -> tuple[list[Region], list[Region]]:
    """The phrases at the top and at the bottom that a space parts from the rest."""
    height = sheet.size[1]
    depth = min(_MARGIN_SHARE * height, _MAX_MARGIN)
    top = _apart([(each.y0, each.y1, each) for each in phrases], depth, sheet.em)
    bottom = _apart([(height - each.y1, height - each.y0, each) for each in phrases], depth, sheet.em)
    return _regions(top), _regions(bottom)


def _apart(spans: list[tuple[float, float, Line]], depth: float, em: float) -> list[Line]:
    spans = sorted(spans, key=lambda span: span[0])
    reach, found = 0.0, 0
    for at, (start, end, phrase) in enumerate([*spans, (1e9, 1e9, spans[0][2])] if spans else []):
        if at and start - reach > 0.9 * em:
            found = at
            # Only a page number stands further out than the running line.
            if any(len(each.text) > 8 for _, _, each in spans[:at]):
                break
        if end > depth or phrase.size > 1.25 * em or at > 8:
            break
        reach = max(reach, end)
    return [phrase for _, _, phrase in spans[:found]]


def _regions(phrases: list[Line]) -> list[Region]:
    regions = []
    for line in lines_of(phrases):
        # A heading's number stands close to its words; a page number far from the running title.
        is_one = all(b.x0 - a.x1 < 2.5 * line.size for a, b in pairwise(line.phrases))
        regions += [Region.of("text", [each]) for each in ([line] if is_one else line.phrases)]
    for region in regions:
        region.in_margin = True
    return regions


def line_numbers(words: list[Word], sheet: Sheet) -> Region | None:
    """Numbers that count the lines, with all the body's text on their other side."""
    numbers = sorted((word for word in words if word.text.isdecimal() and len(word.text) < 5), key=lambda word: word.x1)
    if len(numbers) < _LEAST_LINE_NUMBERS:
        return None
    for outermost in (numbers[0], numbers[-1]):
        column = sorted(
            (each for each in numbers if each.x0 < outermost.x1 + 1 and each.x1 > outermost.x0 - 1),
            key=lambda each: each.base,
        )
        steps = [(int(b.text) - int(a.text), b.base - a.base) for a, b in pairwise(column)]
        if len(column) < _LEAST_LINE_NUMBERS or sum(count == 1 for count, _ in steps) < 0.85 * len(steps):
            continue
        x0, x1 = min(each.x0 for each in column), max(each.x1 for each in column)
        beside = [word for word in words if column[0].y0 < word.base < column[-1].y1 and word not in column]
        is_outside = all(word.x0 > x1 for word in beside) or all(word.x1 < x0 for word in beside)
        is_tall = column[-1].base - column[0].base > 0.45 * sheet.size[1]
        lines = lines_of(phrases_of(beside))
        # The rows of a numbered table have cells, and the items of a list begin with capitals.
        is_running = sum(len(line.phrases) > 1 for line in lines) < 0.4 * len(lines) and any(
            line.text[0].islower() for line in lines
        )
        if is_outside and is_running and (is_tall or len(lines) <= len(column)) and len(lines) < 2.2 * len(column):
            return Region.of("aside_text", [Line([word]) for word in column])
    return None
