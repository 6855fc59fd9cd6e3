"""Finds which glyphs are visible, by rendering the page with and without them."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np
import pypdfium2 as pdfium

from mineru_spark.words.parts import Rect
from mineru_spark.words.text_layer import bulk
from mineru_spark.words.text_layer.glyphs import Glyphs
from mineru_spark.words.text_layer.page_objects import PageObjects

# PDFium's cheapest way to draw a page. The flag 0x200 limits its image cache.
FAST_RENDERING = {"no_smoothpath": True, "no_smoothimage": True, "draw_annots": False, "extra_flags": 0x200}

# The least change of a pixel's value, out of 255, that shows a glyph. Light grey text makes about 30,
# and off-white on white under 6.
_MIN_CHANGE = 8
_SAMPLES = np.linspace(0.1, 0.9, 6)


@dataclass
class Rendering:
    """A page rendered in grey at `scale` pixels a point.

    `background` is the same without its text, or None where that is plain white. `text_ink` is True where they differ.
    """

    scale: float
    whole: np.ndarray
    background: np.ndarray | None
    text_ink: np.ndarray


class Renderer:
    """Renders a page with chosen text objects left out. `rough` turns off smoothing, for speed."""

    def __init__(self, page: pdfium.PdfPage, objects: PageObjects, scale: float, rough: bool) -> None:
        self._page, self._objects, self._scale, self._settings = page, objects, scale, FAST_RENDERING if rough else {}
        self._left_out: list[int] = []

    def draw(self) -> Rendering:
        """Renders the page with and without its text."""
        whole = self._render_without([])
        if not self._objects.has_graphics:
            return Rendering(self._scale, whole, None, whole < 255 - _MIN_CHANGE)
        background = self._render_without(self._objects.texts) if self._objects.texts else whole
        return Rendering(self._scale, whole, background, _differs(whole, background))

    def leave_out(self, objects: list[int], rendering: Rendering) -> Rendering:
        """Returns the rendering as it is without these objects, and leaves them out of all later ones."""
        self._left_out += objects
        whole, background = self._render_without([]), rendering.background
        text_ink = whole < 255 - _MIN_CHANGE if background is None else _differs(whole, background)
        return Rendering(self._scale, whole, background, text_ink)

    def background_without(self, graphics: list[int]) -> np.ndarray:
        """Renders the page without its text and these objects."""
        return self._render_without(self._objects.texts + graphics)

    def visible(self, glyphs: Glyphs, rendering: Rendering) -> np.ndarray:
        """True for the glyphs without which the page would look different."""
        boxes = pixel_boxes(glyphs, rendering)
        seen = _have_ink(boxes, rendering.text_ink)
        if not seen.all() and rendering.background is not None:  # red on green may be the same grey
            seen[~seen] = self._show_in_colour(boxes[~seen], len(rendering.whole))
        # Where two texts lie on each other, either may owe its ink to the other.
        for side in _overprinted(glyphs, seen):
            owners = np.unique(glyphs.owner[side])
            affected = np.isin(glyphs.owner, owners) & seen
            seen[affected] = _have_ink(
                boxes[affected], _differs(rendering.whole, self._render_without(owners.tolist()))
            )
        return seen

    def _show_in_colour(self, boxes: np.ndarray, height: int) -> np.ndarray:
        """True for the boxes in which text changes a colour. Only their rows are drawn, of the page's `height`."""
        top, bottom = max(0, int(boxes[:, 1].min()) - 1), min(height, int(boxes[:, 3].max()) + 1)
        # In points, which pypdfium2 rounds up to whole pixels.
        below, above = (max(0, rows - 0.5) / self._scale for rows in (height - bottom, top))
        with_text, without = (
            self._render_without(each, grey=False, crop=(0, below, 0, above)) for each in ([], self._objects.texts)
        )
        blue, green, red = _differs(with_text, without).transpose(2, 0, 1)[:3]
        return _have_ink(boxes - (0, top, 0, top), blue | green | red)

    def _render_without(self, texts: Sequence[int], *, grey: bool = True, crop: Rect = (0, 0, 0, 0)) -> np.ndarray:
        texts = [*texts, *self._left_out]
        deque(map(bulk.set_object_active, texts, repeat(0)), 0)
        try:
            pixels = self._page.render(scale=self._scale, grayscale=grey, crop=crop, **self._settings).to_numpy()
        finally:
            deque(map(bulk.set_object_active, texts, repeat(1)), 0)
        return pixels.reshape(pixels.shape[:2]) if grey else pixels


def pixel_boxes(glyphs: Glyphs, rendering: Rendering) -> np.ndarray:
    """Each glyph's box in the rendering's pixels, at least one pixel wide and high."""
    ink = glyphs.ink.copy()
    # Some fonts do not say where their ink is.
    unknown = (ink[:, 2] - ink[:, 0] < 0.01) | (ink[:, 3] - ink[:, 1] < 0.01)
    ink[unknown] += np.outer(glyphs.size[unknown], (-0.2, -0.6, 0.6, 0.2))
    height, width = rendering.whole.shape
    first = np.floor(ink[:, :2] * rendering.scale).clip(0, (width - 1, height - 1))
    last = np.ceil(ink[:, 2:] * rendering.scale).clip(first + 1, (width, height))
    return np.hstack([first, last]).astype(int)


def _differs(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """True where two renderings differ visibly."""
    return np.maximum(one, other) - np.minimum(one, other) > _MIN_CHANGE


def _have_ink(boxes: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """True for the boxes that hold any ink. Their middle rows are tried first, which is quick and settles most."""
    x0, y0, x1, y1 = boxes.T
    samples = (x0[:, None] + (x1 - x0)[:, None] * _SAMPLES).astype(int)
    found = ink[((y0 + y1) // 2)[:, None], samples].any(axis=1)
    for at, (left, top, right, bottom) in zip(np.flatnonzero(~found), boxes[~found].tolist(), strict=True):
        # A glyph is drawn on whole pixels, so a flat one may lie a row off, and a thin one a column.
        rows, columns = bottom - top <= 3, right - left <= 2
        found[at] = ink[max(0, top - rows) : bottom + rows, max(0, left - columns) : right + columns].any()
    return found


def _overprinted(glyphs: Glyphs, seen: np.ndarray) -> list[np.ndarray]:
    """Finds letters or digits drawn over each other: the indexes of those drawn first, then of those drawn over them.

    The list is empty if there are none.
    """
    plain = glyphs.between(48, 57) | glyphs.between(65, 90) | glyphs.between(97, 122) | glyphs.between(0x370, 0x52F)
    candidates = np.flatnonzero(seen & (plain | glyphs.between(0x3040, 0xD7FF)))
    if len(candidates) < 2:
        return []
    ink, band = glyphs.ink[candidates], np.median(glyphs.size)
    pairs = []
    for shift in (0, 0.5):  # two glyphs on either side of a band's edge share a band once it is shifted
        order = np.argsort(np.floor((ink[:, 1] + ink[:, 3]) / 2 / band + shift) * 1e6 + ink[:, 0], kind="stable")
        left, right = ink[order, 0], ink[order, 2]
        near = np.flatnonzero(right[:-1] - left[1:] > 0.1 * band)
        first, second = order[near], order[near + 1]
        one, other = ink[first], ink[second]
        common = np.minimum(one[:, 2:], other[:, 2:]) - np.maximum(one[:, :2], other[:, :2])
        smaller = np.minimum(one[:, 2:] - one[:, :2], other[:, 2:] - other[:, :2])
        pairs.append(np.column_stack([first, second])[(common > 0.6 * smaller).all(axis=1)])
    both = np.sort(candidates[np.vstack(pairs)], axis=1)
    both = both[glyphs.owner[both[:, 0]] != glyphs.owner[both[:, 1]]]
    return [both[:, 0], both[:, 1]] if len(both) else []
