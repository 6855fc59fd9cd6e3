"""Finds the drawn marks that belong to the text: lines through words, bullets, and printed tick boxes."""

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


def with_marks(page: PageContent, background: np.ndarray, scale: float) -> list[Word]:
    """The page's words, plus a word for each drawn bullet and tick box.

    Also sets `struck` on words that a line crosses, and removes the bullets and boxes from the page's drawings.
    `background` is the page drawn without its text, at `scale` pixels a point.
    """
    words = list(page.words)
    for turns in sorted({word.turns for word in words}):
        in_frame = [word for word in page.words if word.turns == turns and not word.slanted]
        turned, drawings = np.rot90(background, turns), page.graphics.in_frame(turns, page.size).drawings
        _mark_struck(in_frame, turned, scale)
        found = _marks_as_words(in_frame, drawings, turned, scale) if in_frame else {}
        page.graphics.drawings = [each for at, each in enumerate(page.graphics.drawings) if at not in found]
        words += [word for word in found.values() if word not in in_frame]
    return words


def _mark_struck(words: list[Word], background: np.ndarray, scale: float) -> None:
    """Sets `struck` on the words that have a thin line through their small letters.

    The line must end where the words do. One that runs on at both ends is a chart's grid line.
    """
    words = [word for word in words if word.x1 - word.x0 > 0.2 * word.size]
    if not words:
        return
    x0, x1, base, em = (np.array([(word.x0, word.x1, word.base, word.size) for word in words]) * scale).T
    height, width = background.shape
    rows = (base[:, None] - em[:, None] * np.linspace(-0.02, 0.72, 16)).astype(int).clip(0, height - 1)

    def has_line(x: np.ndarray) -> np.ndarray:
        """For each word, whether a thin line passes at mid-height through the pixel column `x`."""
        column = background[rows, x.astype(int).clip(0, width - 1)[:, None]].astype(int)
        inner = column[:, 4:13]
        return ((abs(inner - column[:, :1]) > _CONTRAST) & (abs(inner - column[:, -1:]) > _CONTRAST)).any(axis=1)

    crossed = has_line((x0 + x1) / 2)
    if not crossed.any():
        return
    crossed &= has_line(0.8 * x0 + 0.2 * x1) & has_line(0.2 * x0 + 0.8 * x1)
    runs_on = has_line(x0 - 1.5 * em), has_line(x1 + 1.5 * em)
    ends = np.flatnonzero(np.diff(crossed, prepend=False, append=False)).reshape(-1, 2)
    for first, stop in ends.tolist():
        if not (runs_on[0][first] and runs_on[1][stop - 1]):
            for word in words[first:stop]:
                word.struck = True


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
