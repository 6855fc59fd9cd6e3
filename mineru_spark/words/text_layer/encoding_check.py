"""Detects fonts that map their glyphs to the wrong characters. No test here depends on a language."""

import ctypes
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
import pypdfium2.raw as raw

from mineru_spark.words.text_layer.fonts import Font
from mineru_spark.words.text_layer.glyphs import Glyphs


class Shape(NamedTuple):
    """A character of one font: how often it is used, and its ink in ems."""

    character: str
    uses: int
    rise: float
    drop: float


# Latin, Cyrillic and Greek letters that sit between the baseline and the x-height in any ordinary typeface.
_SHORT_LETTERS = frozenset("acemnorsuvwx" + "аегжиклмнопстхчшыьэюя" + "αεικνοπστυω")
# Capitals that have one height and no tail.
_CAPITALS = frozenset("ABCDEFGHIKLMNOPRSTUVWXYZ" + "АБВГЕЖЗИКЛМНОПРСТХЧШЫЭЮЯ")
# Whether a mark has its own shape: a quote hangs high, a hyphen floats, a stop lies low.
_SMALL_MARKS: dict[str, Callable[[Shape], bool]] = {
    **dict.fromkeys("\"'-*=^`", lambda shape: -shape.drop > 0.1 * shape.rise),
    **dict.fromkeys(".,", lambda shape: shape.rise < 0.4),
}
# Whether a digit can have holes at these heights, from 0 at its foot to 1. Any digit may be drawn with none.
_DIGIT_HOLES: dict[str, Callable[[list[float]], bool]] = {
    **dict.fromkeys("12357", lambda holes: not holes),
    "4": lambda holes: len(holes) < 2 and all(height > 0.4 for height in holes),
    "6": lambda holes: all(height < 0.45 for height in holes),
    "9": lambda holes: all(height > 0.55 for height in holes),
}
_OPEN_CAPITALS = frozenset("CEFGHIJKLMNSTUVWXYZ")
_COMMON_HAN_ENCODINGS = ("gb2312", "big5", "shift_jis")
_CJK_SCRIPTS = frozenset({"CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HANGUL", "IDEOGRAPHIC"})


def garbled_glyphs(glyphs: Glyphs, document: int) -> np.ndarray:
    """True for the glyphs whose characters are not the ones that they draw.

    A character map breaks for a whole font, or for its digits or capitals. `document` tells files apart, as what is
    learnt of a font is cached for the next page.
    """
    garbled = np.zeros(len(glyphs), bool)
    capital = glyphs.between(ord("A"), ord("Z"))
    in_capitals = capital & (np.roll(capital, 1) | np.roll(capital, -1))
    for number, shapes in _shapes_by_font(glyphs).items():
        font, in_font = glyphs.fonts[number], glyphs.font == number
        if font.math or font.symbol or font.pictograms:
            continue
        if (
            _has_meaningless_characters(shapes)
            or _has_wrong_heights(shapes)
            or _has_mixed_scripts(shapes, glyphs, in_font)
        ):
            garbled |= in_font
        elif _has_wrong_digits(font, shapes, document):
            garbled |= in_font & glyphs.between(ord("0"), ord("9"))
        elif (
            not font.italic
            and in_capitals[in_font].any()
            and _has_wrong_capitals(font, glyphs.take(in_font), in_capitals[in_font], document)
        ):
            garbled |= in_font & capital
    # No digit is as flat as a minus sign or as small as a stop.
    height = glyphs.rise + glyphs.drop
    return garbled | (glyphs.between(ord("0"), ord("9")) & (height > 0.01) & (height < 0.2) & ~glyphs.slanted)


def math_share(glyphs: Glyphs) -> float:
    """The share of glyphs that belong to formulas."""
    in_math_font = np.array([font.math for font in glyphs.fonts], bool)[glyphs.font]
    signs = glyphs.between(0x1D400, 0x1D7FF) | glyphs.between(0x2200, 0x22FF)
    # A minus sign is as much at home in a table of figures.
    everyday = np.isin(glyphs.code, list(map(ord, ".,•·−")))
    return np.count_nonzero((in_math_font | signs) & ~everyday) / max(1, len(glyphs))


def _shapes_by_font(glyphs: Glyphs) -> dict[int, list[Shape]]:
    """For each font's index, the Shape of each character that the page uses."""
    _, firsts, counts = np.unique((glyphs.font << 21) + glyphs.code, return_index=True, return_counts=True)
    rise = np.where(glyphs.slanted, 0, glyphs.rise)
    columns = (each[firsts].tolist() for each in (glyphs.font, glyphs.code, rise, glyphs.drop))
    shapes = defaultdict(list)
    for uses, font, code, above, below in zip(counts.tolist(), *columns, strict=True):
        shapes[font].append(Shape(chr(code), uses, above, below))
    return shapes


def _has_meaningless_characters(shapes: list[Shape]) -> bool:
    """Whether more than a fifth of a font's text is noise, as `is_noise` defines it."""
    noise = [shape for shape in shapes if is_noise(shape.character)]
    # One character alone is a bullet or a logo.
    return len(noise) > 1 and sum(shape.uses for shape in noise) > 0.2 * sum(shape.uses for shape in shapes)


@cache
def is_noise(character: str) -> bool:
    """Whether a character is a control code, private, unassigned, or a Han character that no common encoding holds."""
    if "\u3400" <= character <= "\u9fff":
        return not any(character.encode(encoding, "ignore") for encoding in _COMMON_HAN_ENCODINGS)
    return character == "\ufffd" or unicodedata.category(character) in ("Cc", "Co", "Cn", "Cs")


def _has_wrong_heights(shapes: list[Shape]) -> bool:
    """Whether many of a font's glyphs have the wrong height for their characters.

    An "n" drawn with a descender, or taller than the "o" beside it, is not an "n". Nor is a low "H" an "H".
    """
    shapes = [shape for shape in shapes if shape.rise > 0]
    fits = [_SMALL_MARKS[shape.character](shape) for shape in shapes if shape.character in _SMALL_MARKS]
    verdicts = []
    for alike in (_SHORT_LETTERS, _CAPITALS):
        letters = [shape for shape in shapes if shape.character in alike]
        height = median([shape.rise for shape in letters] or [1])
        even = [abs(shape.rise / height - 1) <= 0.22 and shape.drop <= 0.25 * height for shape in letters]
        verdicts.append(even)
    short, capitals = fits + verdicts[0], verdicts[1]
    # Script and swash capitals are uneven too, but then the font also has sound small letters.
    judged = short if len(verdicts[0]) >= 6 else short + capitals
    return judged.count(False) >= max(2, 0.22 * len(judged))


def _has_mixed_scripts(shapes: list[Shape], glyphs: Glyphs, in_font: np.ndarray) -> bool:
    """Whether a font's words keep switching script, or look like UTF-8 that was read as Latin-1."""
    # A leader may be made of middle dots.
    upper_latin = sum(shape.uses for shape in shapes if "\xa1" <= shape.character <= "\xff" and shape.character != "·")
    is_mojibake = upper_latin > 0.5 * sum(shape.uses for shape in shapes)
    if not is_mojibake and len({_script(shape.character) for shape in shapes} - {""}) < 2:
        return False
    scripts = [_script(chr(code)) for code in glyphs.code[in_font].tolist()]
    spaced = (glyphs.after_space | glyphs.after_guessed_space)[in_font][1:].tolist()
    pairs = [pair for pair, apart in zip(pairwise(scripts), spaced, strict=True) if all(pair) and not apart]
    switches = sum(a != b and {a, b} != {"CJK", "LATIN"} for a, b in pairs)
    return len(pairs) >= 20 and (is_mojibake or switches > 0.25 * len(pairs))


@cache
def _script(character: str) -> str:
    """The script of a letter, such as "LATIN" or "CJK"; empty for any other character."""
    if not character.isalpha():
        return ""
    script = unicodedata.name(unicodedata.normalize("NFKC", character)[0], "").partition(" ")[0]
    return "CJK" if script in _CJK_SCRIPTS else script


def _has_wrong_digits(font: Font, shapes: list[Shape], document: int) -> bool:
    """Whether a digit's outline has holes where that digit has none, as a "7" with any hole would."""
    return any(_has_wrong_outline(document, font, each.character) for each in shapes if each.character in _DIGIT_HOLES)


def _has_wrong_capitals(font: Font, glyphs: Glyphs, in_capitals: np.ndarray, document: int) -> bool:
    """Whether a font's capitals draw something else, such as digits, which are just as tall.

    It looks for a hole in a capital that has none, and for a wide "I" in a font whose "i" is narrow.
    """
    capitals = set(map(chr, glyphs.code[in_capitals].tolist()))
    if len(capitals) > 2 and "I" in capitals and (small := glyphs.code == ord("i")).any():
        width, is_i = (glyphs.end - glyphs.start) / glyphs.size, glyphs.code == ord("I")
        others = np.median(width[in_capitals & ~is_i])
        if np.median(width[small]) < 0.65 * others < 0.67 * np.median(width[in_capitals & is_i]):
            return True
    return any(_has_wrong_outline(document, font, each) for each in capitals & _OPEN_CAPITALS)


@lru_cache(maxsize=1024)
def _has_wrong_outline(_document: int, font: Font, character: str) -> bool:
    """Whether the glyph for a digit, or for a capital without holes, has a hole where it should not."""
    outline = _outline(font, ord(character))
    # For a character that it cannot look up, PDFium gives the font's empty box.
    return not _DIGIT_HOLES.get(character, _DIGIT_HOLES["1"])(_holes(outline)) and outline != _outline(font, 0x10FFFF)


def _outline(font: Font, code: int) -> list[list[tuple[float, float]]]:
    """The points of each contour of the glyph that a font draws for a code point."""
    path = raw.FPDFFont_GetGlyphPath(ctypes.cast(font.address, raw.FPDF_FONT), code, 1)
    contours: list[list[tuple[float, float]]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(raw.FPDFGlyphPath_CountGlyphSegments(path) if path else 0):
        segment = raw.FPDFGlyphPath_GetGlyphPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not contours or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            contours.append([])
        contours[-1].append((x.value, y.value))
    return contours


def _holes(contours: list[list[tuple[float, float]]]) -> list[float]:
    """The height of each hole in a glyph, from 0 at its foot to 1.

    A hole is a contour that lies within the largest one and runs in the opposite direction.
    """
    if len(contours) < 2:
        return []
    areas = [sum(a[0] * b[1] - b[0] * a[1] for a, b in pairwise([*points, points[0]])) for points in contours]
    outer = max(areas, key=abs)
    heights = [[y for _, y in points] for points in contours]
    foot, head = min(map(min, heights)), max(map(max, heights))
    inner = [ys for ys, area in zip(heights, areas, strict=True) if area * outer < -0.03 * outer**2]
    return [((min(ys) + max(ys)) / 2 - foot) / (head - foot) for ys in inner if foot < min(ys) and max(ys) < head]
