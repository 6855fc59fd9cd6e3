"""Cuts a page into flows: runs of lines and regions that are read from top to bottom, in the order of reading."""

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
Strip = list[Item]
# In ems.
_LEAST_GUTTER = 0.7
_MAX_GUTTERS_TRIED = 8
_MAX_DEPTH = 40


@dataclass
class _Gutter:
    """White space from `left` to `right`, down the strips from `first` to before `stop`."""

    left: float
    right: float
    first: int
    stop: int


def flows(items: list[Item], em: float, rules: list[Rule], depth: int = 0) -> Iterator[list[Item]]:
    if not items:
        return
    strips = _strips(items)
    for gutter in _gutters(strips, em, rules)[:_MAX_GUTTERS_TRIED] if depth < _MAX_DEPTH else []:
        _trim(gutter, strips, em)
        sides = _sides(strips[gutter.first : gutter.stop], gutter)
        if not all(sides) or not (_are_columns(*sides) or _break_at_table(strips, gutter)):
            continue
        if split := _break_between_storeys(strips, gutter, em) or _break_at_table(strips, gutter):
            parts = [_flat(strips[:split]), _flat(strips[split:])]
        else:
            if not _sides([strips[gutter.first]], gutter)[1] and _ends_paragraph_above(strips, gutter.first):
                gutter.first += 1
                sides = _sides(strips[gutter.first : gutter.stop], gutter)
            right_to_left = (
                sum(isinstance(each, Line) and each.words[-1].right_to_left for each in items) > len(items) / 2
            )
            parts = [
                _flat(strips[: gutter.first]),
                *(sides[::-1] if right_to_left else sides),
                _flat(strips[gutter.stop :]),
            ]
        for part in parts:
            yield from flows(part, em, rules, depth + 1)
        return
    yield items


def _flat(strips: list[Strip]) -> list[Item]:
    return [item for strip in strips for item in strip]


def _strips(items: list[Item]) -> list[Strip]:
    """Items that stand beside each other, from the left."""
    strips: list[Strip] = []
    bottom = -1e9
    for item in sorted(items, key=lambda each: each.y0):
        if item.y0 > bottom - 1:
            strips.append([])
        strips[-1].append(item)
        bottom = max(bottom, item.y1)
    return [sorted(strip, key=lambda each: each.x0) for strip in strips]


def _gutters(strips: list[Strip], em: float, rules: list[Rule]) -> list[_Gutter]:
    """The tallest first. A rule across it ends a gutter."""
    least = _LEAST_GUTTER * em
    free = []
    for strip in strips:
        ends = [-1e9, *accumulate((item.x1 for item in strip), max)]
        free.append([(a, b) for a, b in zip(ends, [*(item.x0 for item in strip), 1e9], strict=True) if b - a > least])
    found: list[_Gutter] = []

    def is_open(gutter: _Gutter, below: int) -> bool:
        top, bottom = max(item.y1 for item in strips[below - 1]), min(item.y0 for item in strips[below])
        return not any(
            top < rule.at < bottom and rule.start < gutter.left - em and rule.end > gutter.right + em for rule in rules
        )

    for at, gaps in enumerate(free):
        for left, right in gaps[1:-1]:
            if any(each.first <= at < each.stop and left <= each.left and each.right <= right for each in found[-30:]):
                continue
            gutter = _Gutter(left, right, at, at + 1)
            while (
                gutter.stop < len(free) and is_open(gutter, gutter.stop) and _narrow(gutter, free[gutter.stop], least)
            ):
                gutter.stop += 1
            while gutter.first and is_open(gutter, gutter.first) and _narrow(gutter, free[gutter.first - 1], least):
                gutter.first -= 1
            found.append(gutter)
    return sorted(found, key=lambda each: strips[each.first][0].y0 - max(item.y1 for item in strips[each.stop - 1]))


def _narrow(gutter: _Gutter, gaps: list[tuple[float, float]], least: float) -> bool:
    """Columns are flush on their left, so of two ways down the right one is kept."""
    for left, right in reversed(gaps):
        if min(right, gutter.right) - max(left, gutter.left) > least:
            gutter.left, gutter.right = max(left, gutter.left), min(right, gutter.right)
            return True
    return False


def _sides(strips: list[Strip], gutter: _Gutter) -> tuple[list[Item], list[Item]]:
    items = _flat(strips)
    return [each for each in items if each.x0 < gutter.left], [each for each in items if each.x0 >= gutter.left]


def _orders(items: list[Item]) -> list[int]:
    lines = [line for each in items for line in ([each] if isinstance(each, Line) else each.lines[:1])]
    return [line.order for line in lines if line.order != NOT_DRAWN]


def _trim(gutter: _Gutter, strips: list[Strip], em: float) -> None:
    """What stands above or below the columns may happen to leave their gutter free. The order of drawing tells."""
    two_sided = [at for at in range(gutter.first, gutter.stop) if all(_sides([strips[at]], gutter))]
    left, right = map(_orders, _sides(strips[two_sided[0] : two_sided[-1] + 1], gutter)) if two_sided else ([], [])
    if not (left and right):
        # With no such order, a last line that is nearer to the text below the columns is that text's heading.
        last = gutter.stop - 1
        is_alone = two_sided and two_sided[-1] < last < len(strips) - 1 and not _orders(strips[last])
        if is_alone and _space_above(strips, last) > _space_above(strips, last + 1) + 0.3 * em:
            gutter.stop = last
        return
    for at in range(two_sided[-1] + 1, gutter.stop):
        ours = _orders(_sides([strips[at]], gutter)[0])
        if ours and min(ours) > median(right) and _space_above(strips, at) > 0.6 * em:
            gutter.stop = at
            break
    for at in reversed(range(gutter.first, two_sided[0])):
        ours, space = _orders(_sides([strips[at]], gutter)[1]), _space_above(strips, at + 1)
        if ours and max(ours) < median(left) and space > 0.6 * em:
            gutter.first = at + 1
            break


def _ends_paragraph_above(strips: list[Strip], at: int) -> bool:
    """A paragraph's short last line leaves a gutter free. It is nearer to the line above than to what follows."""
    above, line = strips[at - 1][0], strips[at][0]
    if not (at and isinstance(above, Line) and isinstance(line, Line) and is_prose(above)):
        return False
    is_alike = abs(above.size - line.size) < 0.3 and abs(above.x0 - line.x0) < 3 * line.size
    return is_alike and _space_above(strips, at) < min(0.6 * line.size, _space_above(strips, at + 1) - 0.2 * line.size)


def _space_above(strips: list[Strip], at: int) -> float:
    return min(item.y0 for item in strips[at]) - max(item.y1 for item in strips[at - 1])


def _are_columns(left: list[Item], right: list[Item]) -> bool:
    """Columns are drawn one after the other and hold running text; a table is drawn row by row."""
    lines = [[each for each in side if isinstance(each, Line)] for side in (left, right)]
    if not all(lines):
        return True
    if len(lines[1]) == len(right) and all(EQUATION_NUMBER.fullmatch(line.text) for line in lines[1]):
        return False
    if sum(bool(MARKER.fullmatch(line.text)) or len(line.text) < 5 for line in lines[0]) > 0.7 * len(left):
        return False
    width = min(each.x0 for each in right) - max(each.x1 for each in left)
    if len(left) + len(right) == sum(map(len, lines)):
        rows = min(len({round(line.base / line.size) for line in side}) for side in lines)
        if rows < (2 if width > 2 * lines[0][0].size else 3):  # the wide spaces of a justified line or two
            return False
        if not any(map(is_prose, lines[0] + lines[1])) and all(
            any(line.share("math") for line in side) for side in lines
        ):
            return False
    running = [sum(map(is_prose, side)) for side in lines]
    is_text = [long >= max(2, 0.4 * len(side)) for long, side in zip(running, lines, strict=True)]
    crossings, count = _crossings(lines), sum(map(len, lines))
    fewer, more = sorted(lines, key=len)
    bases = {round(line.base) + off for line in more for off in (-1, 0, 1)}
    in_rows = sum(round(line.base) in bases for line in fewer) / len(fewer)
    if not _orders(left + right):  # OCR knows no order of drawing
        is_beside_art = len(left) + len(right) > len(fewer) + len(more)
        is_longer = any(is_text) and min(running) > 1 and len(more) > 4
        return all(is_text) or is_beside_art or is_longer or (len(fewer) > 1 and in_rows < 0.5)
    if (
        min(running) > 1
        and _crossings([list(filter(is_prose, side)) for side in lines]) <= 3
        and crossings < 0.6 * len(fewer) + 3
    ):
        return True
    if all(is_text):
        is_solid = all(long > max(4, 0.75 * len(side)) for long, side in zip(running, lines, strict=True))
        return crossings < 6 or is_solid or crossings < 0.15 * count or in_rows < 0.5
    if crossings > 3 and crossings > 0.12 * count:
        return False
    if len(left) + len(right) > len(fewer) + len(more):  # a figure or a table beside text
        return True
    return len(fewer) > 1 and (any(is_text) or in_rows < 0.7 or (crossings == 1 and not _are_values(lines[1])))


def _crossings(sides: list[list[Line]]) -> int:
    """How often the drawing goes from one side to the other."""
    drawn = [side for _, side in sorted((line.order, at) for at, side in enumerate(sides) for line in side)]
    return sum(a != b for a, b in pairwise(drawn))


def _are_values(lines: list[Line]) -> bool:
    return sum(len(line.words) <= 2 and any(map(str.isdigit, line.text)) for line in lines) > 0.4 * len(lines)


def _break_between_storeys(strips: list[Strip], gutter: _Gutter, em: float) -> int | None:
    """A wide space across all columns, above which everything was drawn earlier."""
    for at in range(gutter.first + 1, gutter.stop):
        if _space_above(strips, at) > 1.2 * em:
            upper = _sides(strips[gutter.first : at], gutter)
            above, below = _orders(upper[0] + upper[1]), _orders(_flat(strips[at : gutter.stop]))
            if all(map(_orders, upper)) and below and max(above) < min(below):
                return at
    return None


def _break_at_table(strips: list[Strip], gutter: _Gutter) -> int | None:
    """A table across the columns may leave their gutter free, but it is drawn row by row and they are not."""
    rows, running = [], []
    for at in range(gutter.first, gutter.stop):
        left, right = ([each for each in side if isinstance(each, Line)] for side in _sides([strips[at]], gutter))
        if left and right and right[0].words[0].order == left[-1].words[-1].order + 1:
            rows.append(at)
        elif any(map(is_prose, left)) and any(map(is_prose, right)):
            running.append(at)
    if len(rows) < 3 or not running:
        return None
    if running[0] < rows[0]:
        at = rows[0]
    else:
        last_row = max(at for at in rows if at < running[0])
        at = max(range(last_row + 1, running[0] + 1), key=lambda each: _space_above(strips, each))
    first = strips[at][0]
    is_apart = _space_above(strips, at) > 0.6 * min(first.y1 - first.y0, 12)
    return at if is_apart and not any(rows[0] < each < rows[2] for each in running) else None
