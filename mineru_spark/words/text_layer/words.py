"""Groups glyphs into words by the gaps between them.

PDFium's own spaces will not do: they break up spaced letters, clusters and rotated numbers.
"""

import numpy as np

from mineru_spark.core.boxes import union
from mineru_spark.words.ink import components_of
from mineru_spark.words.parts import ASCENT, DESCENT, Word, rect_in_frame
from mineru_spark.words.text_layer import scripts
from mineru_spark.words.text_layer.encoding_check import is_noise
from mineru_spark.words.text_layer.fonts import Font
from mineru_spark.words.text_layer.glyphs import Glyphs
from mineru_spark.words.text_layer.page_objects import PageObjects
from mineru_spark.words.text_layer.pieces import placed_apart
from mineru_spark.words.text_layer.symbols import readable
from mineru_spark.words.text_layer.visibility import Rendering, pixel_boxes

# In ems. Kerning stays under the first; the narrowest space of justified text is about 0.2.
SPACE = 0.15
_SPACE_IN_CJK = 0.6
# The narrowest and the widest gap that may be letter spacing.
_TRACKING = (0.07, 1.8)
# In ems. Only a badly justified line has wider spaces.
_WIDEST_SPACE = 0.8


def words_of(
    glyphs: Glyphs, objects: PageObjects, garbled: np.ndarray, struck: np.ndarray, links: np.ndarray
) -> list[Word]:
    """Makes a Word of each run of glyphs with no space and no change of style.

    `garbled` and `struck` have a flag for each glyph, and `links` a target or an empty string.
    """
    if not len(glyphs):
        return []
    spaced, begins_text, tracking = _spaces(glyphs, objects)
    styles = [(font.bold, font.italic, font.monospace, font.math, font.symbol) for font in glyphs.fonts]
    style = np.array([-at if font.pictograms else styles.index(styles[at]) + 1 for at, font in enumerate(glyphs.fonts)])
    right_to_left = scripts.is_right_to_left(glyphs)
    begins = spaced.copy()
    begins[1:] |= (np.diff(style[glyphs.font]) != 0) | (right_to_left[1:] != right_to_left[:-1])
    begins[1:] |= (struck[1:] != struck[:-1]) | (links[1:] != links[:-1])
    is_raised = (abs(np.diff(glyphs.base)) > 0.15 * glyphs.size[1:]) & ~glyphs.slanted[1:]
    begins[1:] |= is_raised | (abs(np.diff(glyphs.size)) > 0.12 * glyphs.size[1:])
    if right_to_left.any():  # a stop or a bracket takes its direction from its neighbours
        neutral = (glyphs.code < 48) | glyphs.between(58, 64) | glyphs.between(91, 96) | glyphs.between(123, 191)
        begins[1:] |= (neutral[1:] | neutral[:-1]) & (glyphs.code[1:] != glyphs.code[:-1])
    firsts = np.flatnonzero(begins)
    lasts = np.append(firsts[1:], len(glyphs)) - 1
    text = glyphs.code.astype("<u4").tobytes().decode("utf-32-le")
    columns = (
        *(firsts, lasts + 1, np.minimum.reduceat(glyphs.start, firsts), np.maximum.reduceat(glyphs.end, firsts)),
        *(glyphs.base[lasts], glyphs.size[lasts], glyphs.font[firsts], glyphs.turns[firsts], spaced[firsts]),
        *(glyphs.owner[firsts], np.logical_or.reduceat(garbled, firsts), right_to_left[firsts], glyphs.slanted[firsts]),
        *(tracking[firsts], begins_text[firsts], struck[firsts], links[firsts]),
    )
    words: list[Word] = []
    rows = zip(*(each.tolist() for each in columns), strict=True)
    for first, stop, x0, x1, base, em, number, turns, apart, owner, is_garbled, is_rtl, slanted, *more in rows:
        font, part = glyphs.fonts[number], text[first:stop]
        word = Word(part, x0, base - ASCENT * em, x1, base + DESCENT * em, base, em, len(words), apart, turns, owner)
        word.bold, word.italic, word.monospace, word.math = font.bold, font.italic, font.monospace, font.math
        word.tracking, word.begins_text, word.struck, link = more
        word.garbled, word.font, word.link = is_garbled, font.name, link or None
        if not part.isascii() or font.pictograms or font.symbol:
            _normalize_text(word, font, is_rtl)
        if slanted:
            ink = glyphs.ink[first:stop]
            word.x0, word.y0, word.x1, word.y1 = union(ink.tolist())
            word.slanted, word.turns, word.base = True, 0, word.y1
        words.append(word)
    return words


def _spaces(glyphs: Glyphs, objects: PageObjects) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each glyph: whether a space comes before it, whether it begins a text, and its letter spacing in points."""
    em = np.maximum(glyphs.size[1:], glyphs.size[:-1])
    gap = (glyphs.start[1:] - glyphs.end[:-1]) / em
    step = (glyphs.start[1:] - glyphs.start[:-1]) / em
    # The letters of a ligature share a box, and an index goes back under its exponent.
    elsewhere = (abs(np.diff(glyphs.base)) > 0.7 * em) | (np.diff(glyphs.turns) != 0) | (step < -0.9)
    places, along = objects.places_of(glyphs.owner), glyphs.slanted[1:] & glyphs.slanted[:-1]
    # PDFium leaves out a text object that is one space, which is how a browser draws every space.
    indic = scripts.is_indic(glyphs)[1:] & scripts.is_indic(glyphs)[:-1]
    typed = glyphs.after_space[1:] | ((np.diff(places) == 2) & ((gap > SPACE) | along) & ~scripts.is_indic(glyphs)[:-1])
    cjk, clustered = scripts.is_cjk(glyphs), scripts.has_clusters(glyphs)
    usual = (gap > SPACE) & (gap < _WIDEST_SPACE) & ~elsewhere
    types_spaces = 2 * np.count_nonzero(typed & usual) > np.count_nonzero(usual)
    # An italic letter leans into the space after it. PDFium measures that better, in plain horizontal text, but on a
    # browser's page it may guess a space after any letter.
    guessed = glyphs.after_guessed_space[1:] & (glyphs.turns[1:] == 0) & ~(clustered | cjk)[:-1]
    may_lean = (glyphs.origin[:-1] == glyphs.start[:-1]) & ((np.diff(glyphs.font) != 0) | (not types_spaces))
    ends_a_run = np.append(False, np.diff(places) == 0)[:-1]
    guessed &= gap > np.where(may_lean, 0.001, np.where(ends_a_run, 0.03, 0.1))
    spaced = (gap > np.where(cjk[1:] & cjk[:-1], _SPACE_IN_CJK, SPACE)) | (typed & (gap > -0.08)) | guessed
    if (
        indic.any() and typed.any()
    ):  # a cluster's box is only its ink, so there the typed spaces tell more than the gaps
        spaced = np.where(indic, typed | (gap > np.where(glyphs.after_guessed_space[1:], 0.2, 0.4)), spaced | typed)
    # Two or three digits that are spaced out, as in a page number, with no space typed between them.
    digits = glyphs.between(48, 57)
    in_number = digits[1:] & digits[:-1]
    touching = np.pad(in_number & (gap < _TRACKING[0]), 1)
    spaced &= ~(in_number & (gap < 0.22) & ~typed & ~touching[:-2] & ~touching[2:] & (np.diff(glyphs.base) == 0))
    spaced &= ~((gap < 0.08) & glyphs.between(44, 57)[1:] & glyphs.between(44, 57)[:-1])
    letters = glyphs.between(65, 90) | glyphs.between(97, 122) | glyphs.between(0xC0, 0x52F)
    letters &= np.array([not font.math for font in glyphs.fonts])[glyphs.font]
    wide = (gap > _TRACKING[0]) & (gap < _TRACKING[1]) & ~elsewhere & (np.diff(glyphs.font) == 0)
    tight = (gap <= _TRACKING[0]) & ~elsewhere & letters[1:] & letters[:-1]
    letter_spacing = np.zeros(len(glyphs))
    bounds = np.flatnonzero(np.diff(wide, prepend=False, append=False)).reshape(-1, 2)
    for first, stop in bounds[bounds[:, 1] - bounds[:, 0] >= 3].tolist():
        tracking = np.median(gap[first:stop])
        # In "John C J Smith" the run begins and ends within ordinary words.
        is_whole = (
            not (tight[first - 1 : first].any() or tight[stop : stop + 1].any()) or tracking < SPACE or stop - first > 7
        )
        if is_whole and letters[first : stop + 1].mean() >= 0.6 and tracking < 0.7:  # wider, they are a table's cells
            spaced[first:stop] = typed[first:stop] | (gap[first:stop] > tracking + SPACE)
            letter_spacing[first : stop + 1] = tracking * em[first]
    # Where a producer types its spaces, any other gap was made by placing a new text.
    ordinary = spaced & ~elsewhere & (gap < _WIDEST_SPACE)
    jumps = np.where(ordinary, types_spaces & ~typed & ~clustered[1:], spaced & (~typed | (np.diff(places) != 0)))
    begins_text = elsewhere | jumps | placed_apart(glyphs, gap, places)
    distance = np.hypot(*np.diff(glyphs.ink[:, :2], axis=0).T) / em
    spaced = np.where(along, typed | (distance > 1.4), spaced | begins_text)
    return np.append(True, spaced), np.append(True, begins_text & ~along), letter_spacing


def _normalize_text(word: Word, font: Font, is_rtl: bool) -> None:
    """Puts a word's text in reading order and ordinary characters, and sets the flags that follow from it."""
    text = readable(word.text[::-1] if is_rtl else word.text, font)
    word.text, word.right_to_left = text, is_rtl
    word.math |= font.symbol and text != "•"
    word.unreadable = not word.math and any(is_noise(each) and not "\u3400" <= each <= "\u9fff" for each in text)


def unmapped_words(glyphs: Glyphs, words: list[Word], rendering: Rendering, size: tuple[float, float]) -> list[Word]:
    """Makes words for text ink that no glyph accounts for: a minus sign if it is flat, else an unreadable word.

    PDFium does not report a glyph that maps to no character.
    """
    if not words:
        return []
    boxes, rest = pixel_boxes(glyphs, rendering), rendering.text_ink.copy()
    # Glyphs with no room for another between them are wiped together.
    gap = abs(glyphs.start[1:] - glyphs.end[:-1]) / glyphs.size[1:]
    apart = (gap > 0.26) | (abs(np.diff(glyphs.base)) > 1) | (np.diff(glyphs.turns) != 0)
    firsts = np.flatnonzero(np.concatenate([[True], apart]))
    low, high = np.minimum.reduceat(boxes[:, :2], firsts) - 1, np.maximum.reduceat(boxes[:, 2:], firsts) + 1
    for x0, y0, x1, y1 in np.hstack([low.clip(0), high]).tolist():
        rest[y0:y1, x0:x1] = False
    if not len(components := components_of(rest)):
        return []
    places = np.array([(word.x0, word.x1, word.base, word.size, word.turns) for word in words])
    found = []
    for x, y, width, height, pixels in components[np.argsort(-components[:, 4])][:200].tolist():
        rect = tuple(value / rendering.scale for value in (x, y, x + width, y + height))
        beside = _word_beside(rect, places, size)
        if beside is not None and pixels >= 3:
            word = words[beside]
            x0, y0, x1, y1 = rect_in_frame(rect, word.turns, size)
            is_flat, is_mid_height = y1 - y0 < 0.25 * word.size, 0.1 < (word.base - (y0 + y1) / 2) / word.size < 0.5
            if is_flat and is_mid_height and 0.15 < (x1 - x0) / word.size < 1.1:
                found.append(word.neighbour("−", x0, x1))
            elif min(x1 - x0, y1 - y0) > 0.2 * word.size and not word.math:
                found.append(word.neighbour("\ufffd", x0, x1))
                found[-1].unreadable = True
    return found


def _word_beside(rect: tuple[float, ...], places: np.ndarray, size: tuple[float, float]) -> int | None:
    """The index of the nearest word on the rectangle's line, or None if there is none within an em.

    Each row of `places` holds a word's x0, x1, baseline, size and turns.
    """
    for turns in np.unique(places[:, 4]).astype(int).tolist():
        x0, y0, x1, y1 = rect_in_frame(rect, turns, size)
        on_line = (places[:, 4] == turns) & (abs(places[:, 2] - 0.3 * places[:, 3] - (y0 + y1) / 2) < places[:, 3] / 2)
        distance = np.where(on_line, np.maximum(places[:, 0] - x1, x0 - places[:, 1]) / places[:, 3], np.inf)
        if distance.min() < 1:
            return int(distance.argmin())
    return None
