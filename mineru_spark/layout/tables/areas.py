"""Proposes the areas that may be tables: what a grid of rules holds, and runs of lines that seem to belong together."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from statistics import median

from mineru_spark.core.boosted_trees import BoostedTrees
from mineru_spark.layout.block_types import CAPTION, is_prose
from mineru_spark.layout.judge.line_features import line_pair_features
from mineru_spark.layout.lines import lines_of
from mineru_spark.layout.parts import Line
from mineru_spark.layout.tables.frames import grids, large_boxes, stacks
from mineru_spark.words.parts import PageContent, Rect

# Two lines stay together if their chance is above one of these. The outer two give the judge a second choice.
_CUTS = (0.4, 0.08, 0.75)
_WORTH_READING = 0.25
# In ems: how far a header or a last row may stand outside a table's rules.
_OUTER_ROWS = 6


@dataclass
class Area:
    """Lines that may be a table. `frame` is the outline of its grid, if it was found by that."""

    lines: list[Line]
    frame: Rect | None = None
    # The least chance that two of its lines belong together, and the greatest that a line outside belongs to it.
    weakest_link: float = 1.0
    strongest_outside: float = 0.0


def framed_areas(phrases: list[Line], page: PageContent) -> Iterator[list[Area]]:
    """Yields for each grid of rules its area, with a second that lacks the caption and notes which the frame holds."""
    for frame in grids(page.graphics):
        if len(lines := lines_of([each for each in phrases if each.lies_in(frame)])) > 1:
            yield _with_trimmed(Area(lines, frame))


def zones(phrases: list[Line], page: PageContent) -> Iterator[list[Line]]:
    """Yields the phrases of the whole page, and then of each set of rules that has other text beside it."""
    yield phrases
    seen = set()
    frames = grids(page.graphics)
    for x0, y0, x1, y1 in (*frames, *large_boxes(frames, page.graphics), *stacks(page.graphics, page.em)):
        level = [each for each in phrases if y0 - _OUTER_ROWS * page.em < each.middle < y1 + _OUTER_ROWS * page.em]
        within = tuple(each for each in level if each.x1 > x0 and each.x0 < x1)
        is_beside = any(y0 < each.middle < y1 and not (each.x1 > x0 and each.x0 < x1) for each in level)
        if is_beside and len(within) > 3 and within not in seen:
            seen.add(within)
            yield list(within)


def aligned_areas(lines: list[Line], page: PageContent, trees: BoostedTrees) -> Iterator[list[Area]]:
    """Yields each run of lines that `trees` take for one table, with its shorter versions. They may overlap."""
    chances = trees.chances(line_pair_features(lines, page.graphics))
    runs = []
    for cut in _CUTS:
        for together, group in groupby(enumerate(chance > cut for chance in chances), itemgetter(1)):
            pairs = [at for at, _ in group]
            # A second choice is a likely run with a little more or less, and not a mere pair of lines.
            is_worth_it = cut == _CUTS[0] or (
                len(pairs) > 1 and median(chances[pairs[0] : pairs[-1] + 1]) > _WORTH_READING
            )
            runs += [(pairs[0], pairs[-1] + 1)] * (together and is_worth_it)
    for first, last in dict.fromkeys(runs):
        around = chances[max(0, first - 1) : first] + chances[last : last + 1]
        yield _with_trimmed(Area(lines[first : last + 1], None, min(chances[first:last]), max(around, default=0)))


def _with_trimmed(area: Area) -> list[Area]:
    """The area, and the same without a caption above its rows or notes below them, if it may have those."""
    lines = area.lines
    rows = [
        at
        for at, line in enumerate(lines)
        if len(line.phrases) > 1 + bool(CAPTION.match(line.text) or line.words[0].size < line.size)
    ]
    if len(rows) < 2:
        return [area]
    # A heading over columns stands further right, and the rest of a last row is no sentence.
    first = max(
        (at + 1 for at in range(rows[0]) if lines[at].x0 < lines[rows[-1]].phrases[0].x1 or is_prose(lines[at])),
        default=0,
    )
    stop = next((at for at in range(rows[-1] + 1, len(lines)) if not lines[at].text[0].islower()), len(lines))
    if stop - first == len(lines):
        return [area]
    frame = area.frame and (area.frame[0], lines[first].y0, area.frame[2], lines[stop - 1].y1)
    return [area, replace(area, lines=lines[first:stop], frame=frame)]
