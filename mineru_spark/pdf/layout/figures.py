"""Finds pictures and charts, with the labels that belong to them."""

from mineru_spark.core.boxes import area, gap, share_inside, union
from mineru_spark.pdf.layout.kinds import CAPTION, NOTE, is_prose
from mineru_spark.pdf.layout.lines import lines_of
from mineru_spark.pdf.layout.parts import Drawing, Line, Rect, Region, Sheet

# In ems. Anything smaller is an icon.
_LEAST_SIDE = 2.5
_LABEL_REACH = 1.4
_MAX_PARTS = 400


def figures(phrases: list[Line], tables: list[Region], sheet: Sheet) -> list[Region]:
    em, graphics = sheet.em, sheet.graphics
    parts = [Drawing(rect, rect[2] - rect[0] + rect[3] - rect[1]) for rect in graphics.pictures]
    parts += [each for each in graphics.drawings if min(each.width, each.height) > 0.7 * em]
    parts = [each for each in parts if not any(share_inside(each.rect, table.rect) > 0.6 for table in tables)]
    parts = sorted(parts, key=lambda each: -area(each.rect))[:_MAX_PARTS]
    prose = [phrase for phrase in phrases if is_prose(phrase)] if parts else []
    parts = [each for each in parts if not _is_backdrop(each, phrases, prose, tables, sheet)]
    found = []
    for drawing in _gathered(parts, prose, em):
        if min(drawing.width, drawing.height) > _LEAST_SIDE * em and _shows_something(drawing, sheet):
            figure = _with_labels(drawing.rect, phrases, em)
            taken = {id(phrase) for line in figure.lines for phrase in line.phrases}
            phrases = [phrase for phrase in phrases if id(phrase) not in taken]
            found.append(figure)
    return found


def _is_backdrop(part: Drawing, phrases: list[Line], prose: list[Line], tables: list[Region], sheet: Sheet) -> bool:
    """A frame, a banner or a background, on which the page's own text stands."""
    inside = [phrase for phrase in phrases if phrase.lies_in(part.rect)]
    if area(part.rect) > 0.8 * area((0, 0, *sheet.size)) or any(
        share_inside(each.rect, part.rect) > 0.9 for each in tables
    ):
        return bool(inside or tables)
    covered = sum(each.width * each.size for each in inside) / max(1.0, area(part.rect))
    long = [each for each in prose if each.lies_in(part.rect)]
    is_plain = part.curves < 0.5 * (part.width + part.height)
    if is_plain and (covered > 0.12 or any(each.share("typewriter") > 0.9 for each in inside)):
        return True
    return covered > 0.3 or (
        len(long) >= 4 and sum(each.width for each in long) > 0.6 * sum(each.width for each in inside)
    )


def _gathered(parts: list[Drawing], prose: list[Line], em: float) -> list[Drawing]:
    """Bars, slices and panels lie apart. They are one figure unless that would swallow running text."""
    groups: list[Drawing] = []
    for part in parts:
        while near := next((each for each in groups if _belong_together(each, part, prose, em)), None):
            groups.remove(near)
            x0, y0, x1, y1 = union([near.rect, part.rect])
            part = Drawing((x0, y0, x1, y1), near.curves + part.curves + em)
        groups.append(part)
    return groups


def _belong_together(one: Drawing, other: Drawing, prose: list[Line], em: float) -> bool:
    if gap(one.rect, other.rect) > 1.5 * em:
        return False
    x0, y0, x1, y1 = union([one.rect, other.rect])
    return not any(
        each.lies_in((x0, y0, x1, y1)) and not (each.lies_in(one.rect) or each.lies_in(other.rect)) for each in prose
    )


def _shows_something(drawing: Drawing, sheet: Sheet) -> bool:
    """More than an empty box."""
    x0, y0, x1, y1 = drawing.rect
    level = sum(y0 <= rule.at <= y1 and x0 - 1 <= rule.start < x1 for rule in sheet.graphics.level)
    upright = sum(x0 <= rule.at <= x1 and y0 - 1 <= rule.start < y1 for rule in sheet.graphics.upright)
    return drawing.curves > 0.3 * (drawing.width + drawing.height) or level + upright > 7


def _with_labels(rect: Rect, phrases: list[Line], em: float) -> Region:
    free = [each for each in phrases if not CAPTION.match(each.text) and not NOTE.match(each.text)]
    labels = [each for each in free if each.lies_in(rect)]
    others = [each for each in free if not each.lies_in(rect) and _may_be_label(each, rect, phrases, em)]
    box = list(rect)
    while near := [each for each in others if gap((each.x0, each.y0, each.x1, each.y1), box) < _LABEL_REACH * em]:
        box = union([box, *((each.x0, each.y0, each.x1, each.y1) for each in near)])
        labels, others = labels + near, [each for each in others if each not in near]
    return Region("image", box[0], box[1], box[2], box[3], lines_of(labels))


def _may_be_label(phrase: Line, rect: Rect, phrases: list[Line], em: float) -> bool:
    """Short, no larger than the body, and not the end of a paragraph or a heading."""
    if gap((phrase.x0, phrase.y0, phrase.x1, phrase.y1), rect) > 8 * em or is_prose(phrase):
        return False
    is_small, has_letters = phrase.size < 0.93 * em, any(map(str.isalpha, phrase.text))
    if phrase.size > 1.05 * em or (has_letters and not is_small and (phrase.words[0].bold or len(phrase.words) > 3)):
        return False
    return not any(
        abs(each.base - phrase.base) < 1.5 * phrase.size
        and abs(each.size - phrase.size) < 0.3
        and each.x0 - 2 * em < phrase.x0 < each.x1 + 2 * em
        and (is_prose(each) or CAPTION.match(each.text))
        and not each.lies_in(rect)
        for each in phrases
    )
