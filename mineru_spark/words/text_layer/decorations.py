"""Finds which glyphs are struck out, and which lie under a link. Either may hold for a part of a word."""

from typing import NamedTuple

import numpy as np

from mineru_spark.words.parts import Rect, rect_in_frame
from mineru_spark.words.strikes import are_struck
from mineru_spark.words.text_layer import scripts
from mineru_spark.words.text_layer.glyphs import Glyphs
from mineru_spark.words.text_layer.visibility import Rendering

# Of a word's letters. A link's area is often drawn roughly, so that it misses an end or touches a neighbour.
_NEARLY_ALL, _HARDLY_ANY = 0.65, 0.35
# Of a glyph's width: how much a link must cover of a letter, and of a stop or a bracket.
_LETTER_COVER, _SIGN_COVER = 0.5, 0.8


class Link(NamedTuple):
    """A web address, and one area on the page that leads to it."""

    target: str
    rect: Rect


def struck_glyphs(glyphs: Glyphs, drawn: Rendering) -> np.ndarray:
    """True for the glyphs that are struck out."""
    struck = np.zeros(len(glyphs), bool)
    if drawn.background is None:
        return struck
    places, is_mark = np.column_stack([glyphs.start, glyphs.end, glyphs.base, glyphs.size]), scripts.is_mark(glyphs)
    for turns in np.unique(glyphs.turns).tolist():
        ours = (glyphs.turns == turns) & ~glyphs.slanted & ~is_mark
        struck[ours] = are_struck(places[ours], np.rot90(drawn.background, turns), drawn.scale)
    return _as_their_letters(struck, is_mark)


def link_targets(glyphs: Glyphs, links: list[Link], page_size: tuple[float, float]) -> np.ndarray:
    """For each glyph, the target of the link that it lies under, or an empty string."""
    targets = np.full(len(glyphs), "", object)
    if not links or not len(glyphs):
        return targets
    is_letter = np.array([chr(code).isalnum() for code in glyphs.code.tolist()])
    middle, needed = glyphs.base - 0.3 * glyphs.size, np.where(is_letter, _LETTER_COVER, _SIGN_COVER)
    needed = needed * (glyphs.end - glyphs.start)
    touches = abs(glyphs.start[1:] - glyphs.end[:-1]) < 0.1 * glyphs.size[1:]
    word = np.cumsum(np.append(0, ~(touches & is_letter[1:] & is_letter[:-1] & (np.diff(glyphs.owner) == 0))))
    # Chinese and Thai put no spaces between their words.
    is_spaced_script, letters = glyphs.code < 0xE00, np.bincount(word)
    for turns in np.unique(glyphs.turns).tolist():
        for link in links:
            x0, y0, x1, y1 = rect_in_frame(link.rect, turns, page_size)
            near = np.flatnonzero((y0 <= middle) & (middle <= y1) & (glyphs.turns == turns))
            under = np.minimum(glyphs.end[near], x1) - np.maximum(glyphs.start[near], x0) >= needed[near]
            count = np.bincount(word[near], under)[word[near]]
            share = count / letters[word[near]]
            snapped = (share > _NEARLY_ALL) | (under & ((share > _HARDLY_ANY) | (count > 1)))
            targets[near[np.where(is_spaced_script[near], snapped, under)]] = link.target
    return _as_their_letters(targets, scripts.is_mark(glyphs))


def _as_their_letters(values: np.ndarray, is_mark: np.ndarray) -> np.ndarray:
    """The glyphs' values, with each combining mark's replaced by that of the letter before it."""
    return values[np.maximum.accumulate(np.where(is_mark, 0, np.arange(len(values))))]
