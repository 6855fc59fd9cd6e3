"""Finds a page's columns and their reading order, by cutting it at gutters again and again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median

from mineru_spark.layout.block_types import is_prose
from mineru_spark.layout.equations import EQUATION_NUMBER
from mineru_spark.layout.lines import MARKER
from mineru_spark.layout.parts import Line, Region
from mineru_spark.words.parts import NOT_DRAWN, Rule

Item = Line | Region
# Items that overlap in height, from the left.
Strip = list[Item]
# The narrowest gap between columns, in ems.
_MIN_GUTTER = 0.7
# These two bound the search on a page of scattered text.
_MAX_GUTTERS_TRIED = 8
_MAX_DEPTH = 40
# Of a section, a page or an equation: "4.1.2", "Article 5", "xii" or "(3)".
_NUMBER = re.compile(rf"{EQUATION_NUMBER.pattern}|(?:\S+ )?(?:\d[\d.]*|[IVX]+)[.:]?|[ivxl]+")


@dataclass
class _Gutter:
    """White space from `left` to `right`, down the strips from `first` to before `stop`."""

    left: float
    right: float
    first: int
    stop: int


def flows(items: list[Item], em: float, rules: list[Rule], depth: int = 0) -> Iterator[list[Item]]:
    """Yields the items in reading order, in flows: groups that are each read from top to bottom, as one column is.

    `rules` are the horizontal rules that may end a gutter, and `depth` counts the cuts made so far.
    """
    if not items:
        return
    strips = _strips(items)
    for gutter in _gutters(strips, em, rules)[:_MAX_GUTTERS_TRIED] if depth < _MAX_DEPTH else []:
        _trim(gutter, strips, em)
        sides = _sides(strips[gutter.first : gutter.stop], gutter)
        if not all(sides) or not _are_columns(*sides):
            continue
        if split := _break_between_sections(strips, gutter, em):
            parts = [_flat(strips[:split]), _flat(strips[split:])]
        else:
            if not _sides([strips[gutter.first]], gutter)[1] and _ends_paragraph_above(strips, gutter.first):
                gutter.first += 1
                sides = _sides(strips[gutter.first : gutter.stop], gutter)
            from_right = sum(isinstance(each, Line) and each.words[-1].right_to_left for each in items)
            columns = sides[::-1] if from_right > len(items) / 2 else sides
            parts = [_flat(strips[: gutter.first]), *columns, _flat(strips[gutter.stop :])]
        for part in parts:
            yield from flows(part, em, rules, depth + 1)
        return
    yield items


def _flat(strips: list[Strip]) -> list[Item]:
    return [item for strip in strips for item in strip]


def _strips(items: list[Item]) -> list[Strip]:
    """Groups items that overlap in height into strips, from the top, each sorted from the left."""
    strips: list[Strip] = []
    bottom = -1e9
    for item in sorted(items, key=lambda each: each.y0):
        if item.y0 > bottom - 1:
            strips.append([])
        strips[-1].append(item)
        bottom = max(bottom, item.y1)
    return [sorted(strip, key=lambda each: each.x0) for strip in strips]


def _gutters(strips: list[Strip], em: float, rules: list[Rule]) -> list[_Gutter]:
    """Finds the vertical runs of white space between items, the tallest first. A rule across a gutter ends it."""
    min_width = _MIN_GUTTER * em
    free = [_free_ranges(strip, min_width) for strip in strips]
    found: list[_Gutter] = []

    def reaches(gutter: _Gutter, at: int, below: int) -> bool:
        """Narrows a gutter to strip `at`, unless a rule crosses it just above strip `below` or no gap is left."""
        top, bottom = max(item.y1 for item in strips[below - 1]), min(item.y0 for item in strips[below])
        start, end = gutter.left - em, gutter.right + em
        if any(top < rule.at < bottom and rule.start < start and rule.end > end for rule in rules):
            return False
        for left, right in reversed(free[at]):  # columns are flush on their left, so the rightmost gap is taken
            if min(right, gutter.right) - max(left, gutter.left) > min_width:
                gutter.left, gutter.right = max(left, gutter.left), min(right, gutter.right)
                return True
        return False

    for at, gaps in enumerate(free):
        for left, right in gaps[1:-1]:
            if any(each.first <= at < each.stop and left <= each.left and each.right <= right for each in found[-30:]):
                continue
            gutter = _Gutter(left, right, at, at + 1)
            while gutter.stop < len(free) and reaches(gutter, gutter.stop, gutter.stop):
                gutter.stop += 1
            while gutter.first and reaches(gutter, gutter.first - 1, gutter.first):
                gutter.first -= 1
            found.append(gutter)
    return sorted(found, key=lambda each: strips[each.first][0].y0 - max(item.y1 for item in strips[each.stop - 1]))


def _free_ranges(strip: Strip, min_width: float) -> list[tuple[float, float]]:
    """The ranges of x that a strip leaves empty. The first and the last are the page's margins."""
    ends = [-1e9, *accumulate((item.x1 for item in strip), max)]
    return [(a, b) for a, b in zip(ends, [*(item.x0 for item in strip), 1e9], strict=True) if b - a > min_width]


def _sides(strips: list[Strip], gutter: _Gutter) -> tuple[list[Item], list[Item]]:
    """The items to the left of a gutter, and those to its right."""
    items = _flat(strips)
    return [each for each in items if each.x0 < gutter.left], [each for each in items if each.x0 >= gutter.left]


def _drawing_orders(items: list[Item]) -> list[int]:
    """The items' positions in the order of drawing, for those that have one."""
    lines = [line for each in items for line in ([each] if isinstance(each, Line) else each.lines[:1])]
    return [line.order for line in lines if line.order != NOT_DRAWN]


def _trim(gutter: _Gutter, strips: list[Strip], em: float) -> None:
    """Shortens a gutter past the strips above and below the columns that only happen to leave it free.

    The order of drawing tells which those are.
    """
    two_sided = [at for at in range(gutter.first, gutter.stop) if all(_sides([strips[at]], gutter))]
    if not two_sided:
        return
    left, right = map(_drawing_orders, _sides(strips[two_sided[0] : two_sided[-1] + 1], gutter))
    if not (left and right):
        # With no such order, a last line that is nearer to the text below the columns is that text's heading.
        last = gutter.stop - 1
        is_alone = two_sided[-1] < last < len(strips) - 1 and not _drawing_orders(strips[last])
        if is_alone and _space_above(strips, last) > _space_above(strips, last + 1) + 0.3 * em:
            gutter.stop = last
        return
    for at in range(two_sided[-1] + 1, gutter.stop):
        orders = _drawing_orders(_sides([strips[at]], gutter)[0])
        if orders and min(orders) > median(right) and _space_above(strips, at) > 0.6 * em:
            gutter.stop = at
            break
    for at in reversed(range(gutter.first, two_sided[0])):
        orders, space = _drawing_orders(_sides([strips[at]], gutter)[1]), _space_above(strips, at + 1)
        if orders and max(orders) < median(left) and space > 0.6 * em:
            gutter.first = at + 1
            break


def _ends_paragraph_above(strips: list[Strip], at: int) -> bool:
    """Whether strip `at` is the short last line of the paragraph above, and so no part of a column."""
    above, line = strips[at - 1][0], strips[at][0]
    if not (at and isinstance(above, Line) and isinstance(line, Line) and is_prose(above)):
        return False
    is_alike = abs(above.size - line.size) < 0.3 and abs(above.x0 - line.x0) < 3 * line.size
    return is_alike and _space_above(strips, at) < min(0.6 * line.size, _space_above(strips, at + 1) - 0.2 * line.size)


def _space_above(strips: list[Strip], at: int) -> float:
    """The height of the white space between strip `at` and the one before it."""
    return min(item.y0 for item in strips[at]) - max(item.y1 for item in strips[at - 1])


def _are_columns(left: list[Item], right: list[Item]) -> bool:
    """Whether the items on the two sides of a gutter are columns, to be read one after the other.

    Columns are drawn one after the other and hold running text; a table is drawn row by row.
    """
    sides = [[each for each in side if isinstance(each, Line)] for side in (left, right)]
    if not all(sides) or all(any(isinstance(each, Region) for each in side) for side in (left, right)):
        return True
    has_regions = len(left) + len(right) > sum(map(len, sides))  # a figure or a table beside text
    if _one_side_is_labels(left, right, sides) or (not has_regions and _is_gap_within_lines(*sides)):
        return False
    prose = [list(filter(is_prose, side)) for side in sides]
    is_text = [len(long) >= max(2, 0.4 * len(side)) for long, side in zip(prose, sides, strict=True)]
    (fewer, more), in_rows = sorted(map(len, sides)), _share_in_rows(sides)
    if not _drawing_orders(left + right):  # OCR knows no order of drawing
        has_long_side = any(is_text) and min(map(len, prose)) > 1 and more > 4
        return all(is_text) or has_regions or has_long_side or (fewer > 1 and in_rows < 0.5)
    crossings = _crossings(sides)
    if min(map(len, prose)) > 1 and _crossings(prose) <= 3 and crossings < 0.6 * fewer + 3:
        return True
    if all(is_text):
        is_solid = all(len(long) > max(4, 0.75 * len(side)) for long, side in zip(prose, sides, strict=True))
        return is_solid or crossings < max(6, 0.15 * (fewer + more)) or in_rows < 0.5
    values = sum(len(line.words) <= 2 and any(map(str.isdigit, line.text)) for line in sides[1])
    are_apart = any(is_text) or in_rows < 0.7 or (crossings == 1 and values <= 0.4 * len(sides[1]))
    return crossings <= max(3, 0.12 * (fewer + more)) and (has_regions or (fewer > 1 and are_apart))


def _one_side_is_labels(left: list[Item], right: list[Item], sides: list[list[Line]]) -> bool:
    """Whether the right side is only numbers, or the left is mostly markers. `sides` are their lines."""
    if sum(bool(_NUMBER.fullmatch(line.text)) for line in sides[1]) == len(right):
        return True
    markers = (len(line.text) < 5 or MARKER.fullmatch(line.text) or _NUMBER.fullmatch(line.text) for line in sides[0])
    return sum(map(bool, markers)) > 0.7 * len(left)


def _is_gap_within_lines(left: list[Line], right: list[Line]) -> bool:
    """Whether the gutter is only the wide spaces of a justified line or two, or a gap within formulas."""
    width = min(each.x0 for each in right) - max(each.x1 for each in left)
    rows = min(len({round(line.base / line.size) for line in side}) for side in (left, right))
    have_math = all(any(line.share("math") for line in side) for side in (left, right))
    return rows < (2 if width > 2 * left[0].size else 3) or (have_math and not any(map(is_prose, left + right)))


def _share_in_rows(sides: list[list[Line]]) -> float:
    """The share of the shorter side's lines that have a line of the other side on their baseline."""
    fewer, more = sorted(sides, key=len)
    bases = {round(line.base) + off for line in more for off in (-1, 0, 1)}
    return sum(round(line.base) in bases for line in fewer) / len(fewer)


def _crossings(sides: list[list[Line]]) -> int:
    """How often the order of drawing goes from one side to the other."""
    drawn = [side for _, side in sorted((line.order, at) for at, side in enumerate(sides) for line in side)]
    return sum(a != b for a, b in pairwise(drawn))


def _break_between_sections(strips: list[Strip], gutter: _Gutter, em: float) -> int | None:
    """The strip at which a new set of columns begins along the gutter, or None.

    It follows a wide space across all columns, above which everything was drawn earlier.
    """
    for at in range(gutter.first + 1, gutter.stop):
        if _space_above(strips, at) > 1.2 * em:
            upper = _sides(strips[gutter.first : at], gutter)
            above, below = _drawing_orders(upper[0] + upper[1]), _drawing_orders(_flat(strips[at : gutter.stop]))
            if all(map(_drawing_orders, upper)) and below and max(above) < min(below):
                return at
    return None
