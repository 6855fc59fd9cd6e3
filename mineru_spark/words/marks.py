"""Finds the marks that belong to the text: bullets, and printed tick boxes."""

import re
from itertools import pairwise

import numpy as np

from mineru_spark.words.parts import TICKED, UNTICKED, Drawing, PageContent, Rect, Word

# Of 255: how far a mark must differ from its background.
_CONTRAST = 40
# In ems of the word beside them.
_BULLET_SIZES = (0.15, 0.62)
_BOX_SIZES = (0.62, 2.0)
# A page with more small drawings than this is not searched for bullets and tick boxes.
_MAX_MARKS = 600
_TICK_SIGNS = frozenset("✓✔✗✘✕✖×xX")
# In ems: the least and the most room that a tab leaves after a bullet.
_TAB = (0.6, 3.5)
_SECTION = re.compile(r"[\d(§]|[IVXL]+\b(?<!^I)")


def with_marks(page: PageContent, background: np.ndarray, scale: float) -> list[Word]:
    """The page's words, plus a word for each drawn bullet and tick box.

    Also removes the bullets and boxes from the page's drawings.
    `background` is the page drawn without its text, at `scale` pixels a point.
    """
    words = list(page.words)
    for turns in sorted({word.turns for word in words}):
        in_frame = [word for word in page.words if word.turns == turns and not word.slanted]
        turned, drawings = np.rot90(background, turns), page.graphics.in_frame(turns, page.size).drawings
        found = _marks_as_words(in_frame, drawings, turned, scale) if in_frame else {}
        page.graphics.drawings = [each for at, each in enumerate(page.graphics.drawings) if at not in found]
        words += [word for word in found.values() if word not in in_frame]
    return words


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
        gap = (first.x0 - sign.x1) / first.size
        if gap > _TAB[1] or len(first.text) == len(after) == 1 or (sign.text == "§" and _SECTION.match(first.text)):
            continue
        space = min(((b.x0 - a.x1) / first.size for a, b in pairwise(after[:4]) if b.spaced), default=0)
        if gap > max(_TAB[0], 1.8 * space) or (sign.text == "o" and sign.monospace and not first.monospace):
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
    bullets, boxes = [], []
    for at, drawing in small:
        rect, shape = _ink_in(drawing.rect, background, scale)
        side = max(rect[2] - rect[0], rect[3] - rect[1])
        on_line = abs(places[:, 2] - 0.33 * places[:, 3] - (rect[1] + rect[3]) / 2) < 0.4 * places[:, 3]
        if not on_line.any() or min(shape.shape) < 0.75 * max(shape.shape) - 1:
            continue
        distance = np.where(on_line, np.maximum(places[:, 0] - rect[2], rect[0] - places[:, 1]), np.inf)
        word = words[int(distance.argmin())]
        leads = 0 <= word.x0 - rect[2] < 2 * word.size
        if _BULLET_SIZES[0] < side / word.size < _BULLET_SIZES[1] and leads:
            bullets.append((at, word.neighbour("•", rect[0], rect[2] - 0.2 * word.size)))
        elif word.text in _TICK_SIGNS and word.lies_in(rect) and _tick_state(shape) == UNTICKED:
            boxes.append((at, word))
            word.text = TICKED
        elif (
            _BOX_SIZES[0] <= side / word.size < _BOX_SIZES[1] and distance.min() >= 0 and (state := _tick_state(shape))
        ):
            boxes.append((at, word.neighbour(state, rect[0], rect[2])))
    # A filled mark is an icon or a legend's key, unless there are empty ones to choose from.
    return dict(bullets + (boxes if any(word.text == UNTICKED for _, word in boxes) else []))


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
