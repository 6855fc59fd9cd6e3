"""A page's text layer as arrays, with an entry for each glyph that is not a space."""

import ctypes
import sys
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mineru_spark.words.parts import rect_in_frame
from mineru_spark.words.text_layer import bulk
from mineru_spark.words.text_layer.fonts import Font, font_at
from mineru_spark.words.text_layer.page_objects import PageSpace

UNMAPPED = 0xFFFD
_SPACES = [0x20, 0x0D, 0x0A, 0x09, 0xA0, 0x3000, 0x202F, *range(0x2000, 0x200B)]
# Marks of direction and width, which draw nothing.
_CONTROLS = [0x200B, 0x200E, 0x200F, 0xFEFF, *range(0x202A, 0x202F)]
# In quarter turns: text up to 9 degrees off an axis is read along it.
_MAX_SKEW = 0.1


@dataclass
class Glyphs:
    """The glyphs of a page, as parallel arrays.

    `code` is the Unicode code point, and `font` an index into `fonts`. `ink` is the box on the page as shown. `start`,
    `end` and `base` are the left edge, right edge and baseline, in the frame in which the glyph is upright.
    """

    fonts: list[Font]
    code: np.ndarray
    ink: np.ndarray
    start: np.ndarray
    end: np.ndarray
    base: np.ndarray
    # How far its ink reaches above and below the baseline, in ems.
    rise: np.ndarray
    drop: np.ndarray
    size: np.ndarray
    # Quarter turns clockwise, and whether it lies between two of them.
    turns: np.ndarray
    slanted: np.ndarray
    font: np.ndarray
    # The address of the text object that draws it, and where that one's drawing of it begins.
    owner: np.ndarray
    origin: np.ndarray
    # Whether the file has a space before it, and whether PDFium guesses one.
    after_space: np.ndarray
    after_guessed_space: np.ndarray

    def __len__(self) -> int:
        return len(self.code)

    def take(self, chosen: np.ndarray) -> Self:
        """The glyphs that a mask or an array of indexes selects."""
        if chosen.dtype == bool and chosen.all():
            return self
        return replace(self, **{field.name: getattr(self, field.name)[chosen] for field in fields(self)[1:]})

    def between(self, first: int, last: int) -> np.ndarray:
        """True for the glyphs whose code point is from `first` to `last`, both included."""
        return (self.code >= first) & (self.code <= last)


def read_glyphs(page: pdfium.PdfPage) -> Glyphs:
    text_page = page.get_textpage()
    try:
        return _read(text_page, PageSpace(page))
    finally:
        text_page.close()


def _read(text_page: pdfium.PdfTextPage, space: PageSpace) -> Glyphs:
    """Asks PDFium for every glyph's character, font and position, and drops the glyphs that lie off the page."""
    count = text_page.count_chars()
    all_codes = np.array(bulk.return_values(raw.FPDFText_GetUnicode, text_page, range(count), ctypes.c_uint), np.int64)
    is_space = np.isin(all_codes, _SPACES)
    kept = np.flatnonzero(~is_space & ~np.isin(all_codes, _CONTROLS))
    places = kept.tolist()
    is_guess = np.zeros(count, bool)
    is_guess[is_space] = bulk.return_values(raw.FPDFText_IsGenerated, text_page, np.flatnonzero(is_space).tolist())

    def since_last_glyph(marked: np.ndarray) -> np.ndarray:
        """For each glyph, whether a marked character lies between it and the glyph before."""
        return np.diff(np.cumsum(marked)[kept], prepend=0) > 0

    edges = bulk.out_parameters(raw.FPDFText_GetCharBox, text_page, places, doubles=4).T
    advance = bulk.out_parameters(raw.FPDFText_GetLooseCharBox, text_page, places, floats=4)
    origin = bulk.out_parameters(raw.FPDFText_GetCharOrigin, text_page, places, doubles=2).T
    owner = np.array(bulk.return_values(raw.FPDFText_GetTextObject, text_page, places, ctypes.c_size_t), np.int64)

    # A text object has one font and one matrix.
    begins_run = np.diff(owner, prepend=-1) != 0
    run, firsts = np.cumsum(begins_run) - 1, kept[begins_run].tolist()
    matrix = bulk.out_parameters(raw.FPDFText_GetMatrix, text_page, firsts, floats=6)
    nominal = np.array(bulk.return_values(raw.FPDFText_GetFontSize, text_page, firsts, ctypes.c_double))
    addresses, font = np.unique(list(map(bulk.object_font, owner[begins_run].tolist())), return_inverse=True)
    a, b, c, d = matrix.T[:4] * nominal
    quarters = np.arctan2(-b, a) / (np.pi / 2) + space.turns
    turns, slanted = (np.round(quarters).astype(int) % 4)[run], (abs(quarters - np.round(quarters)) > _MAX_SKEW)[run]
    size = (abs(a * d - b * c) / np.maximum(np.hypot(a, b), 1e-9))[run]

    ink = np.column_stack(space.rect(edges[0], edges[2], edges[1], edges[3]))
    loose = np.column_stack(space.rect(*advance.T[[0, 3, 2, 1]]))
    begin = np.column_stack(space.rect(*origin, *origin))
    own_ink, loose, begin = (rects_in_frames(each, turns, space.size) for each in (ink, loose, begin))
    size = _corrected_sizes(size, own_ink[:, 3] - own_ink[:, 1], font[run])
    glyphs = Glyphs(
        fonts=[font_at(each) for each in addresses.tolist()],
        code=_characters(text_page, all_codes[kept], kept),
        ink=ink,
        # An italic letter's ink may begin before the letter does.
        start=np.where(abs(begin[:, 0] - loose[:, 0]) < 0.25 * size, begin[:, 0], loose[:, 0]),
        end=loose[:, 2],
        base=begin[:, 1],
        rise=(begin[:, 1] - own_ink[:, 1]) / size,
        drop=(own_ink[:, 3] - begin[:, 1]) / size,
        size=size,
        turns=turns,
        slanted=slanted,
        font=font[run],
        owner=owner,
        origin=begin[:, 0],
        after_space=since_last_glyph(is_space & ~is_guess),
        after_guessed_space=since_last_glyph(is_guess),
    )
    _correct_signs_by_shape(glyphs, (own_ink[:, 2] - own_ink[:, 0]) / size)
    # TeX's large signs hang from their baseline, though they are centred on the line.
    hangs = (glyphs.drop > 0.6) & (glyphs.rise < 0.2)
    glyphs.base[hangs] += (((glyphs.drop - glyphs.rise) / 2 + 0.25) * size)[hangs]
    on_page = (ink[:, 2] >= 0) & (ink[:, 3] >= 0) & (ink[:, 0] <= space.size[0]) & (ink[:, 1] <= space.size[1])
    return glyphs.take(on_page & np.isfinite(glyphs.rise + glyphs.start + glyphs.end) & ~glyphs.between(0xDC00, 0xDFFF))


def _correct_signs_by_shape(glyphs: Glyphs, width: np.ndarray) -> None:
    """Recognizes a minus, plus, equals sign or bracket by its shape, and corrects its code.

    Some fonts map these signs to nothing, and publishers' fonts for mathematics map them to letters.
    """
    code, rise, drop = glyphs.code, glyphs.rise, glyphs.drop
    is_bar = (rise + drop < 0.15) & (drop < -0.12) & (rise < 0.5) & (width > 0.15) & (width < 0.8)
    code[(code == UNMAPPED) & is_bar] = ord("−")
    code[(code == ord("¼")) & (drop < -0.08) & (rise < 0.5)] = ord("=")
    code[(code == ord("þ")) & (rise < 0.62) & (drop < 0.11)] = ord("+")
    code[(code == ord("ð")) & (drop > 0.15) & (width < 0.3)] = ord("(")
    code[(code == ord("Þ")) & (drop > 0.15) & (width < 0.3)] = ord(")")


def rects_in_frames(rects: np.ndarray, turns: np.ndarray, page_size: tuple[float, float]) -> np.ndarray:
    """Converts each rectangle on the page to the frame of its own number of turns."""
    turned = rects.copy()
    for quarter in np.unique(turns[turns > 0]).tolist():
        turned[turns == quarter] = np.column_stack(rect_in_frame(rects[turns == quarter].T, quarter, page_size))
    return turned


def _corrected_sizes(size: np.ndarray, height: np.ndarray, font: np.ndarray) -> np.ndarray:
    """The font sizes, rescaled for each font whose glyphs are far larger or smaller than it states.

    A Type 3 font may be drawn at any scale, whatever size it states. Then its tall glyphs tell the size.
    """
    size = np.maximum(size, 0.01)
    for each in range(font.max(initial=-1) + 1):
        ours = font == each
        tall = np.sort(height[ours] / size[ours])[ours.sum() * 9 // 10]
        if tall > 3.5 or (0 < tall < 0.08 and len(np.unique(height[ours].round(1))) > 4):
            size[ours] *= tall / 0.72
    return size


def _characters(text_page: pdfium.PdfTextPage, codes: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Corrects PDFium's codes: restores hyphens, joins surrogate pairs, and marks unmapped glyphs as UNMAPPED."""
    unusual = np.flatnonzero((codes < 32) | (codes > 126))
    unmapped = bulk.return_values(raw.FPDFText_HasUnicodeMapError, text_page, places[unusual].tolist())
    for at, is_unmapped in zip(unusual.tolist(), unmapped, strict=True):
        code, place = int(codes[at]), int(places[at])
        if code == 2 and raw.FPDFText_IsHyphen(text_page, place):
            codes[at] = ord("-")
        elif 0xD800 <= code <= 0xDBFF and at + 1 < len(codes) and 0xDC00 <= codes[at + 1] <= 0xDFFF:
            codes[at] = 0x10000 + ((code - 0xD800) << 10) + codes[at + 1] - 0xDC00
        # Where a font has no map, PDFium passes on the glyph's number, which only looks like a letter.
        elif code < 32 or 0xD800 <= code <= 0xDBFF or code > sys.maxunicode or is_unmapped:
            codes[at] = UNMAPPED
    return codes
