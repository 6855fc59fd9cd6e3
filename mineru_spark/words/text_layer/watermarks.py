"""Finds text that lies across a page and is no part of its lines, such as "DRAFT" or a stamp."""

from dataclasses import replace

import numpy as np

from mineru_spark.core.boxes import union
from mineru_spark.words.parts import Word
from mineru_spark.words.text_layer.glyphs import Glyphs
from mineru_spark.words.text_layer.page_objects import PageObjects
from mineru_spark.words.text_layer.visibility import Rendering, pixel_boxes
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
