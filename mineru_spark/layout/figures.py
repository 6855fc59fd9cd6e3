"""Finds pictures and charts, with the labels that belong to them."""

import re
from dataclasses import dataclass

from mineru_spark.core.boxes import area, gap, share_inside, union
from mineru_spark.layout.block_types import CAPTION, NOTE, is_prose
from mineru_spark.layout.lines import lines_of
from mineru_spark.layout.parts import Line, Region
from mineru_spark.words.parts import Drawing, PageContent, Rect, bounding_rect

# In ems. Anything smaller is an icon.
_MIN_SIDE = 2.5
# In ems: how far a label may be from its figure, a legend in small type, and a number from the next on its axis.
_LABEL_REACH, _LEGEND_REACH, _TICK_REACH = 1.4, 2.6, 7
_TICK = re.compile(r"\W{0,2}\d[\d., ]*\D{0,2}")
_MAX_PARTS = 400


@dataclass(eq=False)
class _Graphic(Drawing):
    """A drawing, a group of them, or an embedded picture, whose labels are in its pixels. Any may be a figure."""

    is_picture: bool


def figures(phrases: list[Line], tables: list[Region], page: PageContent) -> list[Region]:
    """Makes an image region of each picture or group of drawings, with the phrases that label it."""
    em = page.em
    if not (parts := _graphics_outside(tables, page)):
        return []
    running = _running_text(phrases, em)
    parts = sorted(parts, key=lambda each: -area(each.rect))[:_MAX_PARTS]
    parts = [each for each in parts if each.is_picture or not _is_background(each, phrases, running, tables, page)]
    free = [each for each in phrases if each not in running]
    found = []
    for graphic in _grouped(parts, running, em):
        if not graphic.is_picture and _is_background(graphic, phrases, running, tables, page):
            continue
        is_large = min(graphic.width, graphic.height) > _MIN_SIDE * em * (1 if graphic.is_picture else 1.6)
        if is_large and _shows_something(graphic, page):
            found.append(_with_labels(graphic, free, em))
            taken = {phrase for line in found[-1].lines for phrase in line.phrases}
            free = [phrase for phrase in free if phrase not in taken]
    return found


def _graphics_outside(tables: list[Region], page: PageContent) -> list[_Graphic]:
    """The pictures and drawings that are in no table, without thin drawings and the frames of pictures."""
    graphics = page.graphics
    parts = [_Graphic(rect, rect[2] - rect[0] + rect[3] - rect[1], True) for rect in graphics.pictures]
    for each in graphics.drawings:
        frames_picture = any(share_inside(each.rect, rect) > 0.7 for rect in graphics.pictures)
        if min(each.width, each.height) > 0.7 * page.em and not frames_picture:
            parts.append(_Graphic(each.rect, each.curves, False))
    return [each for each in parts if not any(share_inside(each.rect, table.rect) > 0.6 for table in tables)]


def _running_text(phrases: list[Line], em: float) -> set[Line]:
    """The phrases that cannot be a figure's labels: captions, prose, and the short lines that end them.

    One line of prose in small type may be a label.
    """
    running: set[Line] = set()
    above: list[Line] = []
    for phrase in sorted(phrases, key=lambda each: each.base):
        size = phrase.size
        above = [each for each in above if phrase.base - each.base < (1.7 if each in running else 1.4) * each.size]
        leading = [each for each in above if abs(each.size - size) < 0.3 and each.x0 - 2 * em < phrase.x0 < each.x1]
        is_labelled, is_long = CAPTION.match(phrase.text) or NOTE.match(phrase.text), is_prose(phrase)
        if leading or is_labelled or (is_long and size > 0.93 * em):
            running.update([*leading, phrase])
        if is_labelled or is_long:
            above.append(phrase)
    return running


def _is_background(
    part: _Graphic, phrases: list[Line], running: set[Line], tables: list[Region], page: PageContent
) -> bool:
    """Whether a graphic is a frame, a banner or a background on which the page's own text stands."""
    inside = [phrase for phrase in phrases if phrase.lies_in(part.rect)]
    holds_table = any(share_inside(each.rect, part.rect) > 0.9 for each in tables if each.cells)
    if holds_table or (inside and area(part.rect) > 0.8 * area((0, 0, *page.size))):
        return True
    covered = sum(each.width * each.size for each in inside) / max(1.0, area(part.rect))
    is_plain = part.curves < 0.5 * (part.width + part.height)
    are_titles = sum(len(each.text) > 12 and each.size > 0.95 * page.em for each in inside) > max(2, len(inside) / 3)
    if is_plain and (covered > 0.12 or are_titles or any(each.share("monospace") > 0.9 for each in inside)):
        return True
    long = [each.width for each in inside if each in running]
    return covered > 0.3 or (len(long) >= 4 and sum(long) > 0.6 * sum(each.width for each in inside))


def _grouped(parts: list[_Graphic], running: set[Line], em: float) -> list[_Graphic]:
    """Merges nearby graphics, such as a chart's bars or panels, into figures."""
    groups: list[_Graphic] = []
    for part in parts:
        while near := next((each for each in groups if _belong_together(each, part, running, em)), None):
            groups.remove(near)
            is_picture = max(near, part, key=lambda each: area(each.rect)).is_picture
            part = _Graphic(_union([near.rect, part.rect]), near.curves + part.curves, is_picture)
        groups.append(part)
    return groups


def _union(rects: list[Rect]) -> Rect:
    x0, y0, x1, y1 = union(rects)
    return x0, y0, x1, y1


def _belong_together(one: _Graphic, other: _Graphic, running: set[Line], em: float) -> bool:
    """Whether two graphics are close or are a chart's bars, and the box around both takes in no running text."""
    width = min(one.width, other.width)
    stand_level = abs(one.rect[3] - other.rect[3]) < 0.3 * em < abs(one.rect[1] - other.rect[1])
    are_bars = stand_level and not (one.is_picture or other.is_picture) and width < 8 * em
    if gap(one.rect, other.rect) > max(1.5 * em, 2.5 * width * are_bars):
        return False
    both = _union([one.rect, other.rect])
    return not any(each.lies_in(both) and not (each.lies_in(one.rect) or each.lies_in(other.rect)) for each in running)


def _shows_something(graphic: _Graphic, page: PageContent) -> bool:
    """Whether a graphic has enough curves or rules to be more than an empty box."""
    x0, y0, x1, y1 = graphic.rect
    horizontal = sum(y0 <= rule.at <= y1 and x0 - 1 <= rule.start < x1 for rule in page.graphics.horizontal_rules)
    vertical = sum(x0 <= rule.at <= x1 and y0 - 1 <= rule.start < y1 for rule in page.graphics.vertical_rules)
    return graphic.curves > 0.3 * (graphic.width + graphic.height) or horizontal + vertical > 7


def _with_labels(graphic: _Graphic, phrases: list[Line], em: float) -> Region:
    """Makes a graphic's image region, with the phrases inside it and the labels around it."""
    labels: list[Line] = []
    others = [each for each in phrases if _may_be_label(each, graphic, em)]
    rect = graphic.rect
    while near := [each for each in others if _is_within_reach(each, rect, labels, em)]:
        rect = _union([rect, bounding_rect(near)])
        labels, others = labels + near, [each for each in others if each not in near]
    return Region("image", *rect, lines_of(labels))


def _is_within_reach(phrase: Line, rect: Rect, labels: list[Line], em: float) -> bool:
    """Whether a phrase is near a figure's box, or is a further number on an axis of which `labels` has one."""
    distance = gap(bounding_rect([phrase]), rect) / em
    in_line = (each for each in labels if abs(each.x1 - phrase.x1) < 1 or abs(each.base - phrase.base) < 1)
    is_tick = _TICK.fullmatch(phrase.text) and any(_TICK.fullmatch(each.text) for each in in_line)
    return distance < (_TICK_REACH if is_tick else _LEGEND_REACH if phrase.size < 0.93 * em else _LABEL_REACH)


def _may_be_label(phrase: Line, graphic: _Graphic, em: float) -> bool:
    """Whether a phrase is in a graphic, or is near it and short or small. Beside a picture, only a number can be."""
    if phrase.lies_in(graphic.rect):
        return phrase.size < 1.6 * em
    distance, is_number = gap(bounding_rect([phrase]), graphic.rect) / em, sum(map(str.isalpha, phrase.text)) < 2
    if graphic.is_picture:
        return distance < _LABEL_REACH and is_number and phrase.size < 1.05 * em and any(map(str.isalnum, phrase.text))
    is_short = phrase.size < 1.05 * em and (is_number or (len(phrase.words) < 4 and not phrase.words[0].bold))
    return distance < (20 if is_number else 8) and (is_short or phrase.size < 0.93 * em)
