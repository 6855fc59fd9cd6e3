"""Finds the marks that belong to the text: bullets, and printed tick boxes."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from docvortex.image import label_components

from mineru_spark.core.boxes import gap
from mineru_spark.words.parts import TICKED, UNTICKED, Drawing, PageContent, Rect, Word

# Of 255: how far a mark must differ from its background.
_CONTRAST = 40
# A filled circle inks 0.79 of its box.
_SOLID = 0.7
# In ems of the word beside them.
_BULLET_SIZES = (0.15, 0.62)
_BOX_SIZES = (0.62, 2.0)
# A page with more small drawings than this is not searched for bullets and tick boxes.
_MAX_MARKS = 600
_TICK_SIGNS = frozenset("✓✔✗✘✕✖×xX")
# In ems: the least and the most room that a tab leaves after a bullet.
_TAB = (0.6, 3.5)
_SECTION = re.compile(r"[\d(§]|[IVXL]+\b(?<!^I)")
# In ems: the sizes of a mark that stands in a grid of answers with no box, and the least gap to its question.
_LONE_SIZES, _LONE_GAP = (0.35, 2.0), 1.5


class _Mark(NamedTuple):
    """A small drawing on a line of text: its index, the box of its ink, and the nearest word with the gap to that."""

    at: int
    rect: Rect
    word: Word
    gap: float

    @property
    def side(self) -> float:
        return max(self.rect[2] - self.rect[0], self.rect[3] - self.rect[1])

    @property
    def centre(self) -> float:
        return (self.rect[0] + self.rect[2]) / 2

    def as_word(self, text: str) -> Word:
        return self.word.neighbour(text, self.rect[0], self.rect[2])


def with_marks(page: PageContent, background: np.ndarray, scale: float) -> list[Word]:
    """The page's words, plus a word for each drawn bullet and tick box.

    Also removes the bullets and boxes from the page's drawings.
    `background` is the page drawn without its text, at `scale` pixels a point.
    """
    words, parts = (
        list(page.words),
        [part for each in page.graphics.drawings for part in _within_grid(each, page, background, scale)],
    )
    page.graphics.drawings += parts
    for turns in sorted({word.turns for word in words}):
        in_frame = [word for word in page.words if word.turns == turns and not word.slanted]
        turned, drawings = np.rot90(background, turns), page.graphics.in_frame(turns, page.size).drawings
        found = _marks_as_words(in_frame, drawings, turned, scale) if in_frame else {}
        page.graphics.drawings = [each for at, each in enumerate(page.graphics.drawings) if at not in found]
        words += [word for word in found.values() if word not in in_frame]
    page.graphics.drawings = [each for each in page.graphics.drawings if each not in parts]
    return words


def _within_grid(drawing: Drawing, page: PageContent, background: np.ndarray, scale: float) -> list[Drawing]:
    """The tick boxes that lie so near to the rules of a table that they are one drawing with those."""
    if drawing.curves < 3 * page.em or drawing.width < 10 * page.em:
        return []
    (x0, y0, _, y1), graphics = drawing.rect, page.graphics
    across = [rule for rule in graphics.horizontal_rules if rule.end - rule.start > 0.8 * drawing.width]
    if sum(y0 <= rule.at <= y1 for rule in across) < 3:
        return []
    left, top, right, bottom = (round(value * scale) for value in drawing.rect)
    ink = np.zeros_like(background, bool)
    part = background[top:bottom, left:right]
    ink[top:bottom, left:right] = part < np.median(part[::5, ::5]) - _CONTRAST
    for view, rules in ((ink, graphics.horizontal_rules), (ink.T, graphics.vertical_rules)):
        for at, start, end in (np.multiply(rule[:3], scale).round().astype(int) for rule in rules):
            view[max(0, at - 2) : at + 2, max(0, start - 2) : end + 2] = False
    found = label_components(ink[top:bottom, left:right])[2][1:, :4] / scale
    is_box = (found[:, 2:].min(axis=1) > _BOX_SIZES[0] * page.em) & (found[:, 2:].max(axis=1) < _BOX_SIZES[1] * page.em)
    boxes = [(x0 + x, y0 + y, x0 + x + w, y0 + y + h) for x, y, w, h in found[is_box].tolist()[:_MAX_MARKS]]
    apart = [each.rect for each in graphics.drawings if each.width < 10 * page.em][:_MAX_MARKS]
    return [Drawing(box, 0) for box in boxes if all(gap(box, other) for other in apart)]


def replace_letter_bullets(words: list[Word]) -> None:
    """Turns each "o" and "§" that is set as a list's bullet into one. Elsewhere they are a word and a section sign.

    Word takes its bullet "o" from Courier, and its square is the "§" of a font whose name may be lost.
    """
    before_capitals = []
    for sign in (word for word in words if word.text in ("o", "§") and (word.begins_text or not word.owner)):
        line = [word for word in words if word.turns == sign.turns and abs(word.base - sign.base) < 0.3 * word.size]
        after = sorted((word for word in line if word.x0 > sign.x0), key=lambda word: word.x0)
        if not after or any(0 < sign.x0 - word.x0 < word.x1 - word.x0 + word.size for word in line):
            continue
        first = after[0]
        tab = (first.x0 - sign.x1) / first.size
        if tab > _TAB[1] or len(first.text) == len(after) == 1 or (sign.text == "§" and _SECTION.match(first.text)):
            continue
        space = min(((b.x0 - a.x1) / first.size for a, b in pairwise(after[:4]) if b.spaced), default=0)
        if tab > max(_TAB[0], 1.8 * space) or (sign.text == "o" and sign.monospace and not first.monospace):
            sign.text = "•"
        elif sign.text == "o" and first.text[0].isupper():
            before_capitals.append(sign)
    for sign in before_capitals:
        if sum(abs(each.x0 - sign.x0) < 2 for each in before_capitals) > 1:
            sign.text = "•"


def _marks_as_words(
    words: list[Word], drawings: list[Drawing], background: np.ndarray, scale: float
) -> dict[int, Word]:
    """Maps the index of each drawing that is a bullet or a tick box to the word that stands for it."""
    largest = _BOX_SIZES[1] * max(word.size for word in words)
    small = [(at, each) for at, each in enumerate(drawings) if max(each.width, each.height) <= largest + 4]
    if not small or len(small) > _MAX_MARKS:
        return {}
    places = np.array([(word.x0, word.x1, word.base, word.size) for word in words])
    bullets, boxes, others, solid = [], [], [], []
    for at, drawing in small:
        rect, shape = _ink_in(drawing.rect, background, scale)
        on_line = abs(places[:, 2] - 0.33 * places[:, 3] - (rect[1] + rect[3]) / 2) < 0.4 * places[:, 3]
        if not on_line.any():
            continue
        distance = np.where(on_line, np.maximum(places[:, 0] - rect[2], rect[0] - places[:, 1]), np.inf)
        mark = _Mark(at, rect, word := words[int(distance.argmin())], float(distance.min()))
        is_square, size = min(shape.shape) >= 0.75 * max(shape.shape) - 1, mark.side / word.size
        if is_square and _BULLET_SIZES[0] < size < _BULLET_SIZES[1] and 0 <= word.x0 - rect[2] < 2 * word.size:
            bullets.append((at, word.neighbour("•", rect[0], rect[2] - 0.2 * word.size)))
        elif is_square and word.text in _TICK_SIGNS and word.lies_in(rect) and _tick_state(shape) == UNTICKED:
            boxes.append((mark, word))
            word.text = TICKED
        elif is_square and _BOX_SIZES[0] <= size < _BOX_SIZES[1] and mark.gap >= 0 and (state := _tick_state(shape)):
            boxes.append((mark, mark.as_word(state)))
        elif mark.gap >= 0 and min(shape.shape) > 0.5 * max(shape.shape):
            others.append(mark)
            solid += [mark] * bool((abs(shape) > _CONTRAST).mean() > _SOLID)
    # A filled mark is an icon or a legend's key, unless there are empty ones to choose from.
    if empty := [mark for mark, word in boxes if word.text == UNTICKED]:
        # One ring may be a letter of a formula that is drawn as curves, and then its other letters are no ticks.
        filled = others if len(empty) > 1 else solid
        boxes += [(mark, mark.as_word(TICKED)) for mark in filled if any(_is_like(mark, each) for each in empty)]
    else:
        lone = [*others, *(mark for mark, _ in boxes)]
        boxes = [(mark, mark.as_word(TICKED)) for mark in lone] if _are_answers(lone, words) else []
    return dict(bullets) | {mark.at: word for mark, word in boxes}


def _is_like(mark: _Mark, empty: _Mark) -> bool:
    """Whether a mark is a box that was filled in or ticked over its edge: like an empty one, and in line with it."""
    in_line = abs(mark.word.base - empty.word.base) < 1 or abs(mark.centre - empty.centre) < 0.4 * empty.side
    return in_line and 0.8 < mark.side / empty.side < 1.6


def _are_answers(marks: list[_Mark], words: list[Word]) -> bool:
    """Whether marks with no boxes answer questions: they are alike, one to a line, and in named columns."""
    if len(marks) < 3 or len({round(mark.word.base) for mark in marks}) < len(marks):
        return False
    top, sides = min(mark.rect[1] for mark in marks), [mark.side for mark in marks]
    names = [word for word in words if 0 < top - word.base < 3 * word.size and word.text[0].isalnum()]
    columns = [
        next((word for word in names if word.x0 - word.size < mark.centre < word.x1 + word.size), None)
        for mark in marks
    ]
    stand_apart = all(
        _LONE_SIZES[0] < mark.side / mark.word.size < _LONE_SIZES[1]
        and mark.rect[0] - mark.word.x1 > _LONE_GAP * mark.word.size
        for mark in marks
    )
    return stand_apart and max(sides) < 1.3 * min(sides) and None not in columns and len(set(columns)) > 1


def _ink_in(rect: Rect, background: np.ndarray, scale: float) -> tuple[Rect, np.ndarray]:
    """The tight box of the ink in a rectangle, and how far each pixel in that box differs from the background."""
    x0, y0, x1, y1 = (round(value * scale) for value in rect)
    x0, y0 = max(0, x0 - 1), max(0, y0 - 1)
    part = background[y0 : y1 + 1, x0 : x1 + 1].astype(int)
    ink = abs(part - part[0, 0]) > _CONTRAST / 2
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    if not rows.size:
        return rect, np.zeros((1, 9), bool)
    left, top, right, bottom = int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1
    tight = ((x0 + left) / scale, (y0 + top) / scale, (x0 + right) / scale, (y0 + bottom) / scale)
    return tight, part[top:bottom, left:right] - part[0, 0]


def _tick_state(shape: np.ndarray) -> str | None:
    """TICKED or UNTICKED if the pixels show a tick box or a radio button, and otherwise None.

    A square or a ring has ink in the middle of each side. A ticked one also has some within, but is not solid.
    """
    ink = abs(shape) > _CONTRAST / 2
    height, width = ink.shape
    if not all(side.any() for side in (ink[:2, width // 2], ink[-2:, width // 2], ink[height // 2, :2])):
        return None
    inner = shape[round(height * 0.28) : -round(height * 0.28), round(width * 0.28) : -round(width * 0.28)]
    if not inner.size or (abs(inner) > _CONTRAST).mean() < 0.08:
        return UNTICKED
    middle = abs(shape[height // 2, 1:-1]), abs(inner)
    return TICKED if any(part.max() - part.min() > _CONTRAST for part in middle) else None
