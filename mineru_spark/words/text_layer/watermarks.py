"""Finds the text, curves or picture that lies across a page and is no part of its lines, such as "DRAFT"."""

import ctypes
from dataclasses import replace
from itertools import islice

import numpy as np
import pypdfium2.raw as raw

from mineru_spark.core.boxes import area, union
from mineru_spark.words.parts import Rect, Word
from mineru_spark.words.text_layer import bulk
from mineru_spark.words.text_layer.glyphs import Glyphs
from mineru_spark.words.text_layer.page_objects import PageObjects, PageSpace, as_object, bounds_of
from mineru_spark.words.text_layer.visibility import Renderer, Rendering, pixel_boxes
from mineru_spark.words.text_layer.words import words_of

# Times the size of other text: large enough to be told from what it crosses, and larger than a pale heading is.
_LARGE, _HUGE = 1.7, 3.5
# Of 255: the most that pale text differs from the paper. A chart's grey labels differ more.
_PALE = 90
# Fewer glyphs are a drop cap, a chapter's number or a large bracket.
_MIN_GLYPHS = 3
# The share of its glyphs that must lie on other text. A map's slanted names touch each other less often.
_MIN_CROSSING_SHARE = 0.1
# So many glyphs are measured, of a watermark that is repeated all over the page.
_SAMPLE = 60
# Of 255: the most that a drawn watermark differs from the paper, which half-transparent grey does not exceed.
_FAINT = 130
# A drawn watermark has so many glyphs within its box, and inks this share of it. A frame inks less, and a panel more.
_MIN_GLYPHS_ON_IT, _INKED_SHARE = 20, (0.05, 0.6)
# More shapes are a drawing, and a panel with round corners has fewer segments than a round letter.
_MAX_SHAPES, _LETTER_SEGMENTS = 60, 20
# Of the page. A larger picture is its paper, which may have a form's rules.
_MAX_PICTURE_SHARE = 0.6
# Each candidate costs a drawing of the page.
_MAX_TRIALS = 2


def find_watermarks(glyphs: Glyphs, visible: np.ndarray, objects: PageObjects, drawn: Rendering) -> list[np.ndarray]:
    """The indexes of each watermark's glyphs in the order drawn, including those that the page partly covers."""
    if not visible.any():
        return []
    usual = float(np.median(glyphs.size[visible]))
    unusual = np.flatnonzero(glyphs.slanted | (glyphs.size > _LARGE * usual))
    if not _MIN_GLYPHS <= len(unusual) < len(glyphs):
        return []
    places = objects.places_of(glyphs.owner[unusual])
    order = np.argsort(places, kind="stable")
    unusual, places = unusual[order], places[order]
    # A space may be an object of its own between two glyphs.
    begins = (np.diff(places) > 2) | (abs(np.diff(glyphs.size[unusual])) > 0.1) | np.diff(glyphs.slanted[unusual])
    return [
        run
        for run in np.split(unusual, np.flatnonzero(begins) + 1)
        if len(run) >= _MIN_GLYPHS and visible[run].mean() > 0.5 and _is_watermark(glyphs, run, visible, drawn, usual)
    ]


def _is_watermark(glyphs: Glyphs, run: np.ndarray, visible: np.ndarray, drawn: Rendering, usual: float) -> bool:
    """Whether a run of large or slanted glyphs crosses other text, or is too pale to be read as the page's own."""
    size, is_slanted = glyphs.size[run[0]], glyphs.slanted[run[0]]
    others = visible & ~glyphs.slanted & (is_slanted | (_LARGE * glyphs.size < size))
    if not others.any() or glyphs.fonts[glyphs.font[run[0]]].math:
        return False
    sample = glyphs.take(run[:: 1 + len(run) // _SAMPLE])
    x, y = (glyphs.ink[others, :2] + glyphs.ink[others, 2:]).T / 2
    # A title's tails and swashes may reach into the next line.
    x0, y0, x1, y1 = sample.ink[sample.slanted | (sample.drop < 0.1)].T[:, :, None]
    crossing = ((x0 < x) & (x < x1) & (y0 < y) & (y < y1)).any(axis=1)
    if crossing.sum() >= max(2, _MIN_CROSSING_SHARE * len(sample)):
        return True
    lies_among_text = size > _HUGE * usual and y.min() < sample.ink[:, 1].min()
    return bool(is_slanted or lies_among_text) and _contrast(sample, drawn) < _PALE


def _contrast(glyphs: Glyphs, drawn: Rendering) -> float:
    """How far a typical one of the glyphs differs from the paper under it, of 255."""
    contrasts = []
    for x0, y0, x1, y1 in pixel_boxes(glyphs, drawn).tolist():
        paper = 255 if drawn.background is None else drawn.background[y0:y1, x0:x1]
        contrasts.append(abs(drawn.whole[y0:y1, x0:x1].astype(int) - paper).max())
    return float(np.median(contrasts))


def without_drawn_watermarks(
    glyphs: Glyphs, objects: PageObjects, space: PageSpace, painter: Renderer, drawn: Rendering
) -> Rendering:
    """The rendering without the pale curves and pictures that lie across text, whose edges would be taken for rules.

    Such pictures are also removed from `objects`.
    """
    if drawn.background is None or len(glyphs) < _MIN_GLYPHS_ON_IT:
        return drawn
    least = _LARGE * float(np.median(glyphs.size))
    large = (
        each
        for each in objects.pictures[:_MAX_SHAPES]
        if area(each.rect) < _MAX_PICTURE_SHARE * space.size[0] * space.size[1]
    )
    pictures = [{bulk.address(each.image): each.rect} for each in large if each.rect[3] - each.rect[1] > least]
    x, y = (glyphs.ink[:, :2] + glyphs.ink[:, 2:]).T / 2

    def has_text_on_it(group: dict[int, Rect]) -> bool:
        x0, y0, x1, y1 = union(list(group.values()))
        return int(np.count_nonzero((x0 < x) & (x < x1) & (y0 < y) & (y < y1))) >= _MIN_GLYPHS_ON_IT

    groups = filter(None, [_pale_letters(objects, space, least), *pictures])
    for group in islice(filter(has_text_on_it, groups), _MAX_TRIALS):
        background = painter.background_without(list(group))
        change = np.maximum(background, drawn.background) - np.minimum(background, drawn.background)
        share = np.count_nonzero(change > 4) / drawn.scale**2 / sum(map(area, group.values()))
        if change.max() <= _FAINT and _INKED_SHARE[0] < share < _INKED_SHARE[1]:
            objects.pictures = [each for each in objects.pictures if bulk.address(each.image) not in group]
            return painter.leave_out(list(group), replace(drawn, background=background))
    return drawn


def _pale_letters(objects: PageObjects, space: PageSpace, least_height: float) -> dict[int, Rect]:
    """The box of each large shape with a pale fill, by its address, if any of them may be a letter."""
    found: dict[int, Rect] = {}
    colour = [ctypes.c_uint() for _ in range(4)]
    for address, matrix in objects.shapes if len(objects.shapes) <= _MAX_SHAPES else ():
        raw.FPDFPageObj_GetFillColor(as_object(address), *colour)
        *shades, opacity = (each.value for each in colour)
        if 0 < (255 - sum(shades) / 3) * opacity / 255 <= _FAINT:
            rect = space.rect(*matrix.on_rect(*bounds_of(address)))
            found |= {address: rect} if rect[3] - rect[1] > least_height else {}
    return found if any(bulk.path_segments(each) >= _LETTER_SEGMENTS for each in found) else {}


def as_one_word(watermark: Glyphs, objects: PageObjects) -> Word:
    """A watermark's whole text as one word, with its box on the page. Text that is repeated is given once."""
    none = np.zeros(len(watermark), bool)
    words = words_of(watermark, objects, none, none, np.full(len(watermark), ""))
    texts = "".join(" " * word.spaced + word.text for word in words).split()
    if len(texts) >= 2 * len(distinct := dict.fromkeys(texts)):
        # The page's edges cut some of the copies short.
        texts = [text for text in distinct if not any(text in other for other in distinct if other != text)]
    x0, y0, x1, y1 = union(watermark.ink.tolist())
    unreadable = any(word.unreadable for word in words)
    return replace(words[0], text=" ".join(texts), x0=x0, y0=y0, x1=x1, y1=y1, base=y1, turns=0, unreadable=unreadable)
