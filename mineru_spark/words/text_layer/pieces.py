"""Tells apart pieces of text that touch or overlap but were placed separately, as neighbouring cells' texts are.

A new text object is no proof of that, since many producers begin one within a word, to kern it or to change its style.
"""

import numpy as np

from mineru_spark.words.text_layer.glyphs import Glyphs
from mineru_spark.words.text_layer.page_objects import PageObjects

# In ems: more than rounding moves a glyph, more than kerning pulls one back, and the kerning of "11".
_JUMP, _COLLISION, _DIGIT_KERNING = 0.065, -0.35, -0.12
# In ems: a gap under this may lie within a word.
_TOUCHING = 0.15
# Of a page's text objects. If more begin within a word, its producer draws words in fragments.
_MAX_FRAGMENT_SHARE = 0.02
# In points: how exactly the texts of one column begin at the same place.
_ALIGNED = 0.02


def untangled(glyphs: Glyphs, objects: PageObjects) -> Glyphs:
    """Puts each line on which two texts overlap back in the order drawn.

    PDFium sorts a line's objects from the left, which shuffles two texts together if each letter is an object.
    """
    places, size = objects.places_of(glyphs.owner), glyphs.size[1:]
    same_line = (abs(np.diff(glyphs.base)) < 0.5 * size) & (np.diff(glyphs.turns) == 0)
    plain = _letters_and_digits(glyphs) & np.array([not font.math for font in glyphs.fonts], bool)[glyphs.font]
    overlaps = glyphs.start[1:] - glyphs.end[:-1] < -0.2 * size
    goes_back = same_line & (np.diff(places) < 0) & plain[1:] & plain[:-1]
    if not goes_back.any():
        return glyphs
    line = np.cumsum(np.append(0, ~same_line))
    # After a step back the other text goes on, with the object that follows its last.
    resumes = np.isin(places[1:] - 1, places[:-1][goes_back]) | np.isin(places[1:] - 2, places[:-1][goes_back])
    collides = same_line & overlaps & (abs(np.diff(places)) > 2) & plain[1:] & plain[:-1]
    tangled = np.intersect1d(line[1:][collides], line[1:][resumes & same_line & (np.diff(places) > 2)])
    return glyphs.take(np.lexsort((np.where(np.isin(line, tangled), places, 0), line)))


def placed_apart(glyphs: Glyphs, gap: np.ndarray, places: np.ndarray) -> np.ndarray:
    """For each glyph but the first, whether it begins another text although it touches the glyph before.

    `gap` is the room before each of them in ems, and `places` each glyph's object's position in the order drawn.
    """
    new_object = np.diff(places) != 0
    level = (abs(np.diff(glyphs.base)) < 0.25 * glyphs.size[1:]) & (abs(np.diff(glyphs.size)) < 0.2 * glyphs.size[1:])
    touches = new_object & level & (gap < _TOUCHING)
    if not touches.any():
        return touches
    plain, small, digit = _letters_and_digits(glyphs), glyphs.between(97, 122), glyphs.between(48, 57)
    # The gap after an italic letter or a formula's sign depends on how far it leans.
    upright = np.array([not (font.math or font.italic) for font in glyphs.fonts])[glyphs.font]
    ends = (plain | np.isin(glyphs.code, list(b")%*"))) & upright
    begins = (plain | np.isin(glyphs.code, list(b"$-"))) & upright
    candidates = touches & ends[:-1] & begins[1:]
    # The letters of a ligature share a box, and a bold letter may be drawn twice.
    collides = (gap < _COLLISION) & (abs(np.diff(glyphs.start)) > 0.1 * glyphs.size[1:])
    if np.count_nonzero(touches & small[:-1] & small[1:]) > _MAX_FRAGMENT_SHARE * np.count_nonzero(new_object):
        return candidates & collides
    inner = np.pad(np.where(new_object | (gap > _TOUCHING), 0, gap), 1)
    jumps = gap - np.maximum(inner[:-2], inner[2:]) > _JUMP
    may_begin = ~small[1:] & ~(digit[:-1] & digit[1:] & (gap > _DIGIT_KERNING) & (gap < _JUMP))
    unsure = np.flatnonzero(candidates & may_begin & ~jumps & ~collides)
    jumps[unsure] = _begin_a_column(glyphs, unsure + 1, np.flatnonzero(new_object & ~touches) + 1)
    return candidates & (collides | (may_begin & jumps))


def _begin_a_column(glyphs: Glyphs, asked: np.ndarray, clear: np.ndarray) -> np.ndarray:
    """For each glyph in `asked`, whether two of the `clear` beginnings of texts lie exactly above or below it."""
    edges, at = np.sort(glyphs.origin[clear]), glyphs.origin[asked]
    # In monospace type every letter lies under another.
    proportional = np.array([not font.monospace for font in glyphs.fonts])[glyphs.font[asked - 1]]
    return proportional & (np.searchsorted(edges, at + _ALIGNED) - np.searchsorted(edges, at - _ALIGNED) >= 2)


def _letters_and_digits(glyphs: Glyphs) -> np.ndarray:
    """True for digits and for Latin, Greek and Cyrillic letters."""
    latin = glyphs.between(65, 90) | glyphs.between(97, 122) | glyphs.between(0xC0, 0x24F)
    return latin | glyphs.between(48, 57) | glyphs.between(0x386, 0x481)
