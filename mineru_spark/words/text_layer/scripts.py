"""Corrects PDFium's glyphs for accents, and for scripts that have clusters or run right to left or downwards."""

import ctypes
import unicodedata
from collections import defaultdict
from itertools import groupby

import numpy as np
import pypdfium2.raw as raw

from mineru_spark.words.text_layer import bulk
from mineru_spark.words.text_layer.glyphs import Glyphs, rects_in_frames
from mineru_spark.words.text_layer.page_objects import PageObjects, as_object, bounds_of

_ACCENTS = dict(
    zip(
        map(ord, "´`¨ˆ˜ˇ˘˙˚˝¯¸"),
        "\u0301\u0300\u0308\u0302\u0303\u030c\u0306\u0307\u030a\u030b\u0304\u0327",
        strict=True,
    )
)
# Thai fonts for Windows keep their lowered and shifted marks, and two letters without tails, at these private codes.
_THAI_FORMS = 0xE00 + np.array(list(bytes.fromhex("10 34353637 48494A4B4C 48494A4B4C 0D 314D47 48494A4B4C 38393A")))
_FIRST_THAI_FORM, _SARA_AA, _SARA_AM, _NIKHAHIT = 0xF700, 0xE32, 0xE33, 0xE4D
_LAM, _ALEFS = 0x644, (0x622, 0x623, 0x625, 0x627)


def is_right_to_left(glyphs: Glyphs) -> np.ndarray:
    """True for the glyphs of Hebrew, Arabic and like scripts, but not for their digits."""
    digits = glyphs.between(0x660, 0x66C) | glyphs.between(0x6F0, 0x6F9)
    return (glyphs.between(0x590, 0x8FF) | glyphs.between(0xFB1D, 0xFDFF) | glyphs.between(0xFE70, 0xFEFC)) & ~digits


def is_cjk(glyphs: Glyphs) -> np.ndarray:
    """True for Chinese and Japanese characters and their full-width signs."""
    return glyphs.between(0x2E80, 0x9FFF) | glyphs.between(0xF900, 0xFAFF) | glyphs.between(0xFF00, 0xFF9F)


def has_clusters(glyphs: Glyphs) -> np.ndarray:
    """True for scripts that draw several characters as one cluster, from Hebrew to those of South-East Asia."""
    return glyphs.between(0x590, 0x1AFF)


def is_indic(glyphs: Glyphs) -> np.ndarray:
    """True for the scripts of India and South-East Asia, whose clusters run from left to right."""
    return glyphs.between(0x900, 0x1AFF)


def is_mark(glyphs: Glyphs) -> np.ndarray:
    """True for the accents, vowels and tones that combine with the letter before them."""
    codes = np.unique(glyphs.code[glyphs.between(0x300, 0x1AFF)]).tolist()
    return np.isin(glyphs.code, [code for code in codes if unicodedata.category(chr(code)) == "Mn"])


def with_whole_clusters(glyphs: Glyphs, objects: PageObjects) -> Glyphs:
    """Keeps one copy of each cluster's text, and widens its box to all the objects that draw it.

    Several objects may draw one cluster, whose ActualText PDFium puts on the first, and sometimes on more.
    """
    if not has_clusters(glyphs).any():
        return glyphs
    spans, places = defaultdict(list), defaultdict(list)
    for address in objects.texts:
        spans[_actual_text_mark(address)].append(address)
    for at, owner in enumerate(glyphs.owner.tolist()):
        places[owner].append(at)
    kept = np.ones(len(glyphs), bool)
    for mark, owners in spans.items():
        known = [owner for owner in owners if owner in places]
        if not (mark and known) or len(owners) == 1:
            continue
        for again in known[1:]:
            kept[places[again]] = False
        ours, own = places[known[0]], bounds_of(known[0])
        if glyphs.turns[ours[0]] == 0 and own[2] > own[0]:
            ink, bounds = glyphs.ink[ours], np.array([bounds_of(owner) for owner in owners])
            left, right, top, bottom = ink[:, 0].min(), ink[:, 2].max(), ink[:, 1].min(), ink[:, 3].max()
            scale = (right - left) / (own[2] - own[0])
            more = np.concatenate([own[:2] - bounds[:, :2].min(axis=0), bounds[:, 2:].max(axis=0) - own[2:]]) * scale
            glyphs.ink[ours] = left - more[0], top - more[3], right + more[2], bottom + more[1]
            glyphs.start[ours], glyphs.end[ours] = left - more[0], right + more[2]
    glyphs = glyphs.take(kept)
    if not is_indic(glyphs).any():
        return glyphs
    # An object that PDFium leaves out is a space, unless it is a part of a cluster.
    spaces = objects.places_of(np.array([address for address in spans[0] if address not in places], int))
    return _with_thai_letters(_with_marks_on_letters(glyphs, objects.places_of(glyphs.owner), spaces))


def _with_marks_on_letters(glyphs: Glyphs, places: np.ndarray, spaces: np.ndarray) -> Glyphs:
    """Puts each mark of an Indic script after its letter, in that letter's box, and the spaces where they were typed.

    PDFium sorts a line's objects from the left, which moves a mark that is an object by itself. `places` has each
    glyph's object's position in the order drawn, and `spaces` the positions of the objects that are spaces.
    """
    if glyphs.between(0xE01, 0xE5B).any():
        private = glyphs.between(_FIRST_THAI_FORM, _FIRST_THAI_FORM + len(_THAI_FORMS) - 1)
        glyphs.code[private] = _THAI_FORMS[glyphs.code[private] - _FIRST_THAI_FORM]
    marks = is_mark(glyphs) & is_indic(glyphs)
    for at in np.flatnonzero((marks & glyphs.after_space)[:-1]).tolist():
        following = at + int(marks[at:].argmin())
        glyphs.after_space[at], glyphs.after_space[following] = False, True
    line = np.cumsum(np.append(0, abs(np.diff(glyphs.base)) > 0.7 * glyphs.size[1:]))
    order = np.lexsort((np.where(np.isin(line, line[is_indic(glyphs)]), places, 0), line))
    glyphs, marks = glyphs.take(order), marks[order]
    glyphs.after_space[1:] |= np.diff(np.searchsorted(spaces, places[order])) > 0
    letter = np.maximum.accumulate(np.where(marks, 0, np.arange(len(glyphs))))
    # PDFium shares out a cluster's width among its characters.
    np.maximum.at(glyphs.end, letter[marks], glyphs.end[marks])
    for edges in (glyphs.start, glyphs.end, glyphs.base):
        edges[marks] = edges[letter[marks]]
    glyphs.ink[marks, :2] = np.minimum(glyphs.ink[marks, :2], glyphs.ink[letter[marks], :2])
    glyphs.ink[marks, 2:] = np.maximum(glyphs.ink[marks, 2:], glyphs.ink[letter[marks], 2:])
    return glyphs


def _with_thai_letters(glyphs: Glyphs) -> Glyphs:
    """Makes one SARA AM of the ring and the AA that draw it, whatever the ring maps to: itself, AM or a space."""
    kept = np.ones(len(glyphs), bool)
    for at in (np.flatnonzero(np.isin(glyphs.code[1:], (_SARA_AA, _SARA_AM))) + 1).tolist():
        # A tone mark may stand between the two.
        ring = at - 2 if at > 1 and 0xE48 <= glyphs.code[at - 1] <= 0xE4B else at - 1
        has_ring = glyphs.code[ring] in (_NIKHAHIT, _SARA_AM)
        touches = abs(glyphs.start[at] - glyphs.end[at - 1]) < 0.1 * glyphs.size[at]
        if has_ring or (glyphs.after_space[at] and touches):
            glyphs.code[at], glyphs.after_space[at], kept[ring] = _SARA_AM, False, not has_ring
    return glyphs.take(kept)


def _actual_text_mark(address: int) -> int:
    """The address of the marked content that gives a text object its ActualText, or 0 if it has none."""
    text_object = as_object(address)
    for index in range(raw.FPDFPageObj_CountMarks(text_object)):
        mark = raw.FPDFPageObj_GetMark(text_object, index)
        if raw.FPDFPageObjMark_GetParamValueType(mark, ctypes.c_char_p(b"ActualText")) == raw.FPDF_OBJECT_STRING:
            return bulk.address(mark)
    return 0


def with_accents_placed(glyphs: Glyphs) -> Glyphs:
    """Combines each accent that is drawn by itself, as TeX draws them, with the letter under it."""
    kept, letters = (
        np.ones(len(glyphs), bool),
        glyphs.between(65, 90) | glyphs.between(97, 122) | (glyphs.code == 0x131),
    )
    for at in np.flatnonzero(np.isin(glyphs.code, list(_ACCENTS))).tolist():
        middle = (glyphs.start[at] + glyphs.end[at]) / 2
        is_under = (
            (glyphs.start < middle) & (middle < glyphs.end) & (abs(glyphs.base - glyphs.base[at]) < 0.5 * glyphs.size)
        )
        for letter in np.flatnonzero(is_under & letters)[:1].tolist():
            bare = chr(glyphs.code[letter]).replace("ı", "i")
            if len(whole := unicodedata.normalize("NFC", bare + _ACCENTS[glyphs.code[at]])) == 1:
                glyphs.code[letter], kept[at] = ord(whole), False
    return glyphs.take(kept)


def in_drawn_order(glyphs: Glyphs) -> Glyphs:
    """Sorts each line that has right-to-left text from the left. PDFium reorders such lines, but not reliably."""
    right_to_left = is_right_to_left(glyphs)
    if not right_to_left.any():
        return glyphs
    new_line = (abs(np.diff(glyphs.base)) > 0.7 * glyphs.size[1:]) | (np.diff(glyphs.turns) != 0)
    order: list[int] = []
    for line in np.split(np.arange(len(glyphs)), np.flatnonzero(new_line) + 1):
        if not right_to_left[line].any():
            order += line.tolist()
            continue
        clusters = _glyph_clusters(glyphs, line.tolist())
        for cluster in sorted(clusters, key=lambda each: glyphs.start[each].min() + glyphs.end[each].max()):
            glyphs.start[cluster], glyphs.end[cluster] = glyphs.start[cluster].min(), glyphs.end[cluster].max()
            order += cluster[::-1] if right_to_left[cluster].any() else cluster
        glyphs.after_space[line] = glyphs.after_guessed_space[line] = False
    return glyphs.take(np.array(order))


def _glyph_clusters(glyphs: Glyphs, line: list[int]) -> list[list[int]]:
    """Groups a line's indexes by drawn glyph: its characters in logical order, then the marks that lie on it."""
    clusters, marks = [], []
    for _, group in groupby(line, lambda at: (glyphs.owner[at], round(glyphs.origin[at], 2))):
        members = list(group)
        letters = [at for at in members if unicodedata.category(chr(glyphs.code[at])) != "Mn"]
        if not letters:
            marks += members
            continue
        # PDFium turns round the letters that a font's map gives for one glyph. No ligature begins with an alef.
        one_box = len(letters) > 1 and glyphs.end[letters[0]] == glyphs.end[letters[-1]]
        is_right = glyphs.code[letters[0]] == _LAM and glyphs.code[letters[-1]] in _ALEFS
        is_turned = glyphs.code[letters[0]] in _ALEFS or (one_box and glyphs.code[letters[0]] >= 0x590)
        ordered = letters[::-1] if is_turned and not is_right else letters
        clusters.append(ordered + [at for at in members if at not in letters])
    for mark in marks if clusters else []:
        middle = (glyphs.start[mark] + glyphs.end[mark]) / 2
        base_cluster = min(clusters, key=lambda each: abs((glyphs.start[each[0]] + glyphs.end[each[0]]) / 2 - middle))
        glyphs.start[mark], glyphs.end[mark] = glyphs.start[base_cluster[0]], glyphs.end[base_cluster[0]]
        glyphs.base[mark] = glyphs.base[base_cluster[0]]
        base_cluster.append(mark)
    return clusters or [marks]


def turn_vertical_writing(glyphs: Glyphs, page_size: tuple[float, float]) -> bool:
    """Changes columns of vertical CJK writing, in place, into lines of a page turned clockwise.

    Returns whether there were any.
    """
    cjk = is_cjk(glyphs) & (glyphs.turns == 0)
    if cjk.sum() < 3:
        return False
    step, size = np.diff(glyphs.base), glyphs.size[1:]
    centre = (glyphs.ink[:, 0] + glyphs.ink[:, 2]) / 2
    below = (glyphs.turns[1:] == 0) & (abs(np.diff(centre)) < 0.6 * size) & (step > 0.3 * size) & (step < 1.6 * size)
    column = np.cumsum(np.concatenate([[True], ~below]))
    # Three characters, since the last of one line may well stand above the only one of the next.
    vertical = np.bincount(column, cjk)[column] >= 3
    if vertical.sum() < cjk.sum() / 2:
        return False
    vertical |= cjk & (np.bincount(column)[column] < 3)
    glyphs.turns[vertical] = 1
    turned = rects_in_frames(glyphs.ink, glyphs.turns, page_size)
    along, across = (turned[:, 0] + turned[:, 2]) / 2, (turned[:, 1] + turned[:, 3]) / 2
    # A stop or a small kana lies in a corner of its square, so a column has one baseline.
    middle = np.bincount(column, across)[column] / np.bincount(column)[column]
    half = glyphs.size / 2
    glyphs.start[vertical], glyphs.end[vertical] = (along - half)[vertical], (along + half)[vertical]
    glyphs.base[vertical] = (middle + 0.3 * glyphs.size)[vertical]
    glyphs.rise[vertical] = glyphs.drop[vertical] = 0
    return True
