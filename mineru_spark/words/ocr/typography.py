"""Turns OCR lines into words, by measuring in the pixels what a text layer would state: boxes, sizes and weights."""

import re
from bisect import bisect
from dataclasses import dataclass
from itertools import chain, pairwise
from statistics import median

import numpy as np

from mineru_spark.core.boxes import share_inside
from mineru_spark.words.ocr.chances import UNREAD
from mineru_spark.words.ocr.results import OcrLine, Token
from mineru_spark.words.parts import ASCENT, DESCENT, Word, bounding_rect

# In ems, in most typefaces: the height of a capital, of an "x" and of a Han character, and the depth of a descender.
_TALL, _SHORT, _HAN, _DESCENDER = 0.7, 0.49, 0.9, 0.21
_HAS_TALL = re.compile(r"[\dA-Zbdfhkl/%&?!À-Þß]")
_HAS_DESCENDER = re.compile(r"[gjpqyQJ()\[\]{}@_|çßµ]")
_HAS_COMMA = re.compile(r"[,;$/]")
_IS_HAN = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]")
_MATH = re.compile(r"[=≤≥≈≠∑∏∫√∞∂∈α-ωΓΔΘΛΣΦΨΩ^]")
_TRAILING_DIGITS = re.compile(r"\d{1,3}(?=[.,;:)]?$)")
# A pixel is a twentieth of a capital's height, so sizes this near to each other are one.
_SAME_SIZE = 0.085
# A bold stroke is about 1.5 times as thick. Blur thickens both, and narrows that.
_BOLD = 1.23
# In heights of a line. Less ink than this between two letters is a tick box, an icon or a speck.
_LEAST_UNREAD = 1.1
# An engine gives a row of these shorter than it is.
_REPEATED_SIGNS = frozenset("*=#~<>|")


@dataclass
class _Superscript:
    """Raised digits at a word's end: their slice of its text, and their left and bottom edges."""

    first: int
    stop: int
    x0: float
    foot: float


@dataclass
class _MeasuredToken:
    """A token with the box of its ink, and the mean thickness of its strokes."""

    token: Token
    x0: float
    y0: float
    x1: float
    y1: float
    stroke: float
    mark: _Superscript | None = None


def words_of(lines: list[OcrLine], grey: np.ndarray, scale: float) -> list[list[Word]]:
    """The words of each line that has ink, with coordinates in points. `scale` is pixels a point."""
    measured = [(line, _measure_line(line, np.rot90(grey, line.turns))) for line in lines]
    measured = [(line, inked) for line, inked in measured if inked]
    sizes = _snap_sizes([_font_size(inked) for _, inked in measured], [_letter_count(inked) for _, inked in measured])
    strokes = [
        each.stroke / size**0.75
        for (_, inked), size in zip(measured, sizes, strict=True)
        for each in inked
        if len(each.token.text) > 2
    ]
    usual = float(np.percentile(strokes, 40)) if strokes else np.inf
    return _without_unread_twins(
        [
            _words(inked, line.turns, size, _bold_flags(inked, usual * size**0.75), scale)
            for (line, inked), size in zip(measured, sizes, strict=True)
        ]
    )


def _without_unread_twins(lines: list[list[Word]]) -> list[list[Word]]:
    """Drops the unread stretches that another line has read, as the boxes of two lines may overlap."""
    read = [word for line in lines for word in line if word.text != UNREAD]

    def is_twin(word: Word) -> bool:
        box = word.x0, word.y0, word.x1, word.y1
        return any(each.turns == word.turns and share_inside(box, bounding_rect([each])) > 0.15 for each in read)

    kept = ([word for word in line if word.text != UNREAD or not is_twin(word)] for line in lines)
    return [line for line in kept if line]


def _letter_count(inked: list[_MeasuredToken]) -> int:
    return sum(len(each.token.text) for each in inked)


def _measure_line(line: OcrLine, frame: np.ndarray) -> list[_MeasuredToken]:
    """Shares out a line's ink among its tokens, and measures each. `frame` is the image with the line upright."""
    x0, y0, x1, y1 = line.box
    part = frame[y0:y1, x0:x1].astype(np.float32)
    if min(part.shape) < 3:
        return []
    dark, light = np.percentile(part, (1, 99))
    edge = np.median(part[[0, -1]])
    background = edge if abs(edge - np.median(part)) > (light - dark) / 2 else np.median(part)
    ink = ((part - background) / ((dark if background > (dark + light) / 2 else light) - background or 1)).clip(0, 1)
    top, bottom = _own_rows(ink > 0.45)
    ink = ink[top:bottom]
    inked = np.flatnonzero((ink > 0.45).any(axis=0)) + x0
    if not inked.size:
        return []
    tokens = [each for token in line.tokens for each in _split_at_gaps(token, inked, bottom - top)]
    tokens = _with_unread(tokens, ink > 0.45, x0) if tokens else [Token(UNREAD, inked[0], inked[-1], 0.0)]
    # The box of a cell may reach into its neighbour.
    reach = 0.75 * (bottom - top)
    cuts = [tokens[0].left - reach, *(_widest_gap(a.right, b.left, inked) for a, b in pairwise(tokens))]
    found = []
    for token, (start, end) in zip(tokens, pairwise([*cuts, tokens[-1].right + reach]), strict=True):
        own = inked[(inked >= start) & (inked < end)]
        left, right = (own[0], own[-1] + 1) if own.size else (int(token.left), int(token.right) + 1)
        left = min(max(left, x0), x1 - 1)
        found.append(_measure_token(token, ink[:, left - x0 : max(right, left + 1) - x0], left, y0 + top))
    return found


def _with_unread(tokens: list[Token], ink: np.ndarray, x: int) -> list[Token]:
    """Adds a token for each stretch of writing in a line that no letter accounts for. `ink` begins at `x`.

    An engine passes over a script that it does not know, and is no less sure of the words around it.
    """
    height = len(ink)
    inked = np.flatnonzero(ink.any(axis=0))
    # Leaders and lines to write on are flat.
    is_tall = (height - ink[::-1].argmax(axis=0) - ink.argmax(axis=0))[inked] > 0.3 * height
    letters = [(middle, letter) for each in tokens for middle, letter in zip(each.middles, each.text, strict=False)]
    for (left, before), (right, after) in pairwise([(-np.inf, ""), *letters, (np.inf, "")]) if letters else ():
        if right - left < 2 * height or {before, after} & _REPEATED_SIGNS:
            continue
        between = (left + 0.5 * height < inked + x) & (inked + x < right - 0.5 * height)
        if between.sum() > _LEAST_UNREAD * height and is_tall[between].mean() > 0.25:
            first, last = inked[between][[0, -1]] + x
            parts = (
                each.split(bisect(each.middles, first)) if each.left < first < each.right else [each] for each in tokens
            )
            tokens = sorted([*chain(*parts), Token(UNREAD, first, last, 0.0)], key=lambda each: each.left)
    return tokens


def _own_rows(ink: np.ndarray) -> tuple[int, int]:
    """The first row of a line's own ink, and the row after its last.

    The line's box may also hold the descenders of the line above, and the ascenders of the line below.
    """
    counts, quarter = ink.sum(axis=1), len(ink) // 4
    core = quarter + int(counts[quarter : len(ink) - quarter].argmax())
    empty = np.flatnonzero(counts <= 0.012 * counts[core])
    above, below = empty[empty < core], empty[empty > core]
    # The dot of an "i" lies a little apart.
    return max(0, int(above[-1]) - 1) if above.size else 0, int(below[0]) + 1 if below.size else len(ink)


def _widest_gap(left: float, right: float, inked: np.ndarray) -> float:
    """The x at which the widest run of empty columns between `left` and `right` begins, or else their middle."""
    first, last = np.searchsorted(inked, (left, right))
    between = inked[max(0, first - 1) : last + 1]
    if len(between) < 2 or np.diff(between).max() < 2:
        return (left + right) / 2
    return float(between[np.diff(between).argmax()] + 1)


def _split_at_gaps(token: Token, inked: np.ndarray, height: int) -> list[Token]:
    """Splits a token at gaps about as wide as the line is high, as the model may give no space between cells."""
    for at, (left, right) in enumerate(pairwise(token.middles), 1):
        if right - left > height:
            first, last = np.searchsorted(inked, (left, right))
            if np.diff(inked[max(0, first - 1) : last + 1]).max(initial=0) > 0.8 * height:
                head, rest = token.split(at)
                return [head, *_split_at_gaps(rest, inked, height)]
    return [token]


def _measure_token(token: Token, ink: np.ndarray, x: int, y: int) -> _MeasuredToken:
    """Measures a token in its own ink, whose top left corner lies at x and y."""
    darkest = ink.max(axis=1)
    rows = np.flatnonzero(darkest > 0.45)
    first, last = (rows[0], rows[-1]) if rows.size else (0, len(ink) - 1)
    # The shade of the outermost rows tells how far into them the ink reaches.
    top = first + 1 - darkest[max(0, first - 1) : first + 1].sum()
    bottom = last + darkest[last : last + 2].sum()
    solid = (ink - 0.15).clip(0) / 0.85
    stroke = 2 * solid.sum() / max(1.0, abs(np.diff(solid, axis=1)).sum() + abs(np.diff(solid, axis=0)).sum())
    found = _MeasuredToken(token, x, y + float(top), x + ink.shape[1], y + float(bottom), float(stroke))
    if digits := token.middles and _TRAILING_DIGITS.search(token.text):
        found.mark = _raised_digits(token, digits, ink[first : last + 1] > 0.45, x, y + first)
    return found


def _raised_digits(token: Token, digits: re.Match[str], ink: np.ndarray, x: int, y: int) -> _Superscript | None:
    """Finds which of a token's last digits are printed as a superscript, if any.

    The model gives a footnote's mark or an exponent as a plain digit, which would make 2019⁴ into 20194.
    """
    letters = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False)).reshape(-1, 2)
    if token.text[digits.end() :]:
        letters = letters[:-1]
    mark = None
    for start, stop in letters[:0:-1].tolist():
        rows = np.flatnonzero(ink[:, start:stop].any(axis=1))
        at = int(np.searchsorted(token.middles, x + start - 2))
        if rows[-1] > 0.7 * len(ink) or np.ptp(rows) < 0.3 * len(ink) or not digits.start() <= at < digits.end():
            break
        mark = _Superscript(at, digits.end(), x + start, y + rows[-1] + 1.0) if at else None
    return mark


def _baseline(inked: list[_MeasuredToken]) -> float:
    """Estimates the y of a line's baseline, allowing for descenders and commas."""
    worded = [each for each in inked if any(map(str.isalnum, each.token.text))] or inked
    plain = [
        each.y1 for each in worded if not (_HAS_DESCENDER.search(each.token.text) or _HAS_COMMA.search(each.token.text))
    ]
    if plain and (len(plain) > 1 or len(worded) < 3):
        return sorted(plain)[len(plain) // 2]
    feet = []
    for each in worded:
        text = each.token.text
        depth = _DESCENDER if _HAS_DESCENDER.search(text) else 0.13 if _HAS_COMMA.search(text) else 0
        feet.append(each.y1 - (each.y1 - each.y0) * depth / (depth + (_TALL if _is_tall(text) else _SHORT)))
    return sorted(feet)[len(feet) // 2]


def _is_tall(text: str) -> bool:
    """Whether the text has a character that reaches above the x-height."""
    return bool(_HAS_TALL.search(text)) or any(each in "ijt()[]" or not each.isascii() for each in text)


def _font_size(inked: list[_MeasuredToken]) -> float | None:
    """Estimates a line's font size in pixels. None for a line of signs alone, such as a dash."""
    base = _baseline(inked)
    worded = [each for each in inked if any(map(str.isalnum, each.token.text))]
    if han := [(each.y1 - each.y0) / _HAN for each in worded if _IS_HAN.search(each.token.text)]:
        return median(han)
    tall = [(base - each.y0) / _TALL for each in worded if _HAS_TALL.search(each.token.text)]
    others = [(base - each.y0) / (0.65 if _is_tall(each.token.text) else _SHORT) for each in worded]
    return max(4.0, median(tall or others)) if others else None


def _snap_sizes(sizes: list[float | None], letters: list[int]) -> list[float]:
    """Gives lines of nearly equal size one size, and lines of unknown size the commonest.

    The commonest size takes in those near it, and then the commonest of the rest.
    """
    logs, weights = np.log([size or np.nan for size in sizes]), np.array(letters, float)
    snapped, is_left = logs.copy(), ~np.isnan(logs)
    # The fewer its letters, the less exact a line's size is.
    reach = _SAME_SIZE * np.where(weights < 8, 1.6, 1)
    commonest = None
    while is_left.any():
        values, counts = logs[is_left], weights[is_left]
        peak = values[((abs(values[:, None] - values) < _SAME_SIZE / 2) @ counts).argmax()]
        near = abs(values - peak) < _SAME_SIZE / 2
        peak = np.average(values[near], weights=counts[near])
        taken = is_left & (abs(logs - peak) < reach)
        snapped[taken], is_left, commonest = peak, is_left & ~taken, commonest or peak
    return np.exp(np.nan_to_num(snapped, nan=commonest or 3.0)).tolist()


def _bold_flags(inked: list[_MeasuredToken], usual: float) -> list[bool]:
    """Whether each token is bold, judged by its strokes against the `usual` thickness.

    One word is too little evidence, so a line is bold as a whole, or in the words that begin it.
    """
    weights = np.array([len(each.token.text) * any(map(str.isalnum, each.token.text)) for each in inked]) + 1e-6
    excess = np.cumsum(weights * (np.array([each.stroke for each in inked]) / usual - _BOLD).clip(-0.3, 0.3))
    stop = len(inked) if excess[-1] > max(0.0, excess.max() - 0.6) else int(excess.argmax()) + 1
    stop *= excess[stop - 1] > (0 if stop == len(inked) else 0.4)
    return [at < stop for at in range(len(inked))]


def _words(inked: list[_MeasuredToken], turns: int, size: float, bold: list[bool], scale: float) -> list[Word]:
    """Makes a line's Words from its measured tokens. Raised digits become smaller words of their own."""
    base, words = _baseline(inked), []
    has_math = any(_MATH.search(each.token.text) for each in inked)

    def add(text: str, x0: float, x1: float, foot: float, em: float, spaced: bool) -> Word:
        """Appends a word, converting from pixels to points."""
        x0, x1, foot, em = (float(value / scale) for value in (x0 - 0.03 * em, x1 + 0.03 * em, foot, em))
        words.append(Word(text, x0, foot - ASCENT * em, x1, foot + DESCENT * em, foot, em, spaced=spaced, turns=turns))
        return words[-1]

    for each, is_bold in zip(inked, bold, strict=True):
        text, first = each.token.text, len(words)
        if (mark := each.mark) and base - mark.foot > 0.2 * size:
            add(text[: mark.first], each.x0, mark.x0, base, size, True)
            add(text[mark.first : mark.stop], mark.x0, each.x1, mark.foot, 0.7 * size, False)
            if text[mark.stop :]:
                add(text[mark.stop :], each.x1 - 0.2 * size, each.x1, base, size, False)
        elif text.isdecimal() and base - each.y1 > 0.22 * size and each.y1 - each.y0 < 0.6 * size:
            add(text, each.x0, each.x1, each.y1, 0.7 * size, True)
        else:
            add(text, each.x0, each.x1, base, size, True)
        for word in words[first:]:
            word.bold, word.confidence = bool(is_bold), each.token.confidence
            word.letter_scores = tuple(each.token.scores)
            word.math = has_math and not re.search(r"[^\W\d_]{3}|^[\d.,%]+$", text)
    return words
