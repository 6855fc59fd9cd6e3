"""Finds pictures and charts, with the labels that belong to them."""

from dataclasses import dataclass

from mineru_spark.core.boxes import area, gap, share_inside, union
from mineru_spark.layout.block_types import CAPTION, NOTE, is_prose
from mineru_spark.layout.lines import lines_of
from mineru_spark.layout.parts import Line, Region
from mineru_spark.words.parts import PageContent, Rect, bounding_rect

# In ems. Anything smaller is an icon.
_MIN_SIDE = 2.5
_LABEL_REACH = 1.4
_MAX_PARTS = 400


@dataclass(eq=False)
class _Graphic:
    """A picture, a drawing or a group of them that may be a figure. `curves` is as in Drawing."""

    rect: Rect
    curves: float
    # An embedded image, whose labels are in its pixels, and not a drawing.
    is_picture: bool

    @property
    def half_perimeter(self) -> float:
        return self.rect[2] - self.rect[0] + self.rect[3] - self.rect[1]


def figures(phrases: list[Line], tables: list[Region], page: PageContent) -> list[Region]:
    """Makes an image region of each picture or group of drawings, with the phrases that label it."""
    em = page.em
    if not (parts := _graphics_outside(tables, page)):
        return []
    running = _running_text(phrases)
    parts = sorted(parts, key=lambda each: -area(each.rect))[:_MAX_PARTS]
    parts = [each for each in parts if each.is_picture or not _is_background(each, phrases, running, tables, page)]
    free = [each for each in phrases if each not in running]
    found = []
    for graphic in _grouped(parts, running, em):
        if not graphic.is_picture and _is_background(graphic, phrases, running, tables, page):
            continue
        side = min(graphic.rect[2] - graphic.rect[0], graphic.rect[3] - graphic.rect[1])
        if side > _MIN_SIDE * em * (1 if graphic.is_picture else 1.6) and _shows_something(graphic, page):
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


def _running_text(phrases: list[Line]) -> set[Line]:
    """The phrases that cannot be a figure's labels: prose, captions, and the short lines that end them."""
    running = {each for each in phrases if is_prose(each) or CAPTION.match(each.text) or NOTE.match(each.text)}
    above: list[Line] = []
    for phrase in sorted(phrases, key=lambda each: each.base):
        above = [each for each in above if phrase.base - each.base < 1.7 * each.size]
        if phrase in running:
            above.append(phrase)
        elif any(
            abs(each.size - phrase.size) < 0.3 and each.x0 - 2 * each.size < phrase.x0 < each.x1 for each in above
        ):
            running.add(phrase)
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
    is_plain = part.curves < 0.5 * part.half_perimeter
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
    """Whether two graphics are close, and the box around both would take in no running text."""
    if gap(one.rect, other.rect) > 1.5 * em:
        return False
    both = _union([one.rect, other.rect])
    return not any(each.lies_in(both) and not (each.lies_in(one.rect) or each.lies_in(other.rect)) for each in running)


def _shows_something(graphic: _Graphic, page: PageContent) -> bool:
    """Whether a graphic has enough curves or rules to be more than an empty box."""
    x0, y0, x1, y1 = graphic.rect
    horizontal = sum(y0 <= rule.at <= y1 and x0 - 1 <= rule.start < x1 for rule in page.graphics.horizontal_rules)
    vertical = sum(x0 <= rule.at <= x1 and y0 - 1 <= rule.start < y1 for rule in page.graphics.vertical_rules)
    return graphic.curves > 0.3 * graphic.half_perimeter or horizontal + vertical > 7


def _with_labels(graphic: _Graphic, phrases: list[Line], em: float) -> Region:
    """Makes a graphic's image region, with the phrases inside it and the labels around it."""
    labels = [each for each in phrases if each.lies_in(graphic.rect) and each.size < 1.6 * em]
    others = [each for each in phrases if not each.lies_in(graphic.rect) and _may_be_label(each, graphic, em)]
    rect = graphic.rect
    while near := [each for each in others if gap(bounding_rect([each]), rect) < _LABEL_REACH * em]:
        rect = _union([rect, bounding_rect(near)])
        labels, others = labels + near, [each for each in others if each not in near]
    return Region("image", *rect, lines_of(labels))


def _may_be_label(phrase: Line, graphic: _Graphic, em: float) -> bool:
    """Whether a phrase near a graphic is short or small enough to label it.

    Beside a picture, only a number or a single letter is.
    """
    if gap(bounding_rect([phrase]), graphic.rect) > (2 if graphic.is_picture else 8) * em or phrase.size > 1.05 * em:
        return False
    if sum(map(str.isalpha, phrase.text)) < 2:
        return any(map(str.isalnum, phrase.text))
    return not graphic.is_picture and (phrase.size < 0.93 * em or (len(phrase.words) < 4 and not phrase.words[0].bold))
