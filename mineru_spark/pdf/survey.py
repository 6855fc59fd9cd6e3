"""Compares a page's text layer with its pixels, to decide whether the layer can be trusted."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
from PIL import Image

from mineru_spark.core.boxes import area
from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import Reason
from mineru_spark.core.page_facts import Field, Layer, Survey, SurveyDrawing
from mineru_spark.pdf import ink
from mineru_spark.pdf.forms import filled_fields
from mineru_spark.pdf.glyphs import Glyph, read_glyphs
from mineru_spark.pdf.opening import open_page, open_window
from mineru_spark.pdf.pictures import Picture, pictures_of, refuse_undrawn
from mineru_spark.pdf.render import draw
from mineru_spark.pdf.soundness import garbled_glyphs, math_share

# Every page is looked at as if it were A4 at 100 dpi, so that sizes in pixels mean the same.
SURVEY_PIXELS = 1170
THICK_MATH_SHARE = 0.2
SCAN_COVERAGE = 0.7


@dataclass
class Evidence:
    glyphs: list[Glyph]
    glyph_boxes: np.ndarray
    garbled: list[Glyph]
    fields: list[Field]
    pictures: list[Picture]
    grey: Image.Image
    all_ink: np.ndarray

    @cached_property
    def stray_ink(self) -> np.ndarray:
        """The ink that no glyph accounts for."""
        return ink.without(self.all_ink, np.vstack([self.glyph_boxes, *(field.bbox for field in self.fields)]))

    @cached_property
    def stray_writing(self) -> list[ink.Writing]:
        return ink.writing_in(self.stray_ink) if self.glyphs else []

    def has_stray_letters_over(self, count: int) -> bool:
        # A letter takes at least a stroke, and strokes are much cheaper to count.
        return ink.strokes_in(self.stray_ink) > count and sum(each.letters for each in self.stray_writing) > count


@lru_cache(maxsize=1)
def evidence(pdf: bytes, index: int, drawing: SurveyDrawing) -> Evidence:
    page = open_page(pdf, index)
    pictures, glyphs = pictures_of(page, drawing.max_image_megapixels), read_glyphs(page)
    boxes = np.fromiter(chain.from_iterable([glyph.box for glyph in glyphs]), float).reshape(-1, 4)
    fields = filled_fields(open_window(pdf), page, glyphs)
    grey = _grey(pdf, index, drawing)
    return Evidence(glyphs, boxes, garbled_glyphs(glyphs), fields, pictures, grey, ink.ink_of(grey))


def survey(pdf: bytes, index: int, drawing: SurveyDrawing) -> Survey:
    if index >= len(open_window(pdf)):
        raise InputError(Code.CORRUPT, "The page is missing from the file's page tree.")
    page, seen = open_page(pdf, index), evidence(pdf, index, drawing)
    inked_glyphs = any(not each.invisible and ink.within(seen.all_ink, each.box).any() for each in seen.glyphs)
    blank = not inked_glyphs and not seen.fields and ink.is_blank(seen.all_ink) and not _has_pale_text(seen)
    if blank and not seen.all_ink.any():
        refuse_undrawn(seen.pictures)
    return Survey(
        width=page.get_width(),
        height=page.get_height(),
        blank=blank,
        unsound=None if blank else _why_unsound(seen),
        thick_with_math=len(seen.glyphs) > 100 and math_share(seen.glyphs) > THICK_MATH_SHARE,
        ink_share=np.count_nonzero(seen.all_ink) / seen.all_ink.size,
        fields=seen.fields,
    )


def layer(pdf: bytes, index: int, drawing: SurveyDrawing) -> Layer:
    seen = evidence(pdf, index, drawing)
    garbled = set(map(id, seen.garbled))
    return Layer(
        centres=(seen.glyph_boxes[:, :2] + seen.glyph_boxes[:, 2:]) / 2,
        texts=[None if id(each) in garbled else " " * each.starts_word + each.character for each in seen.glyphs],
    )


def scan_angle(pdf: bytes, index: int, drawing: SurveyDrawing) -> int:
    return ink.scan_angle(draw(pdf, index, 2 * _survey_dpi(pdf, index), drawing.rough))


def _survey_dpi(pdf: bytes, index: int) -> float:
    return 72 * SURVEY_PIXELS / max(open_page(pdf, index).get_size())


def _grey(pdf: bytes, index: int, drawing: SurveyDrawing) -> Image.Image:
    """Where the model's picture must be drawn anyway and is no smaller, it serves for the survey too."""
    dpi = _survey_dpi(pdf, index)
    if not drawing.model_dpi or drawing.model_dpi < dpi:
        return draw(pdf, index, dpi, drawing.rough).convert("L")
    grey = draw(pdf, index, drawing.model_dpi, drawing.rough).convert("L")
    if 1.8 < max(grey.size) / SURVEY_PIXELS < 2.2:
        return grey.reduce(2)
    grey.thumbnail((SURVEY_PIXELS, SURVEY_PIXELS), Image.Resampling.BOX, reducing_gap=None)
    return grey


def _has_pale_text(seen: Evidence) -> bool:
    """Light grey text is too faint to count as ink, but it is there to be read."""
    darkest, lightest = np.asarray(seen.grey.getextrema())
    return bool(lightest - darkest > 10) and not all(glyph.invisible for glyph in seen.glyphs)


def _why_unsound(seen: Evidence) -> Reason | None:
    pictures, glyph_count = seen.pictures, len(seen.glyphs)
    if not glyph_count:
        return Reason.SCAN if pictures else Reason.TEXT_AS_CURVES
    scanned = sum(area(each.box) for each in pictures) > SCAN_COVERAGE
    hidden = scanned and sum(area(each.box) for each in pictures if each.hides_text()) > SCAN_COVERAGE
    if sum(glyph.invisible for glyph in seen.glyphs) > glyph_count / 2 or hidden:
        return Reason.OCR_LAYER
    if len(seen.garbled) > 0.25 * glyph_count:
        return Reason.BROKEN_ENCODING
    if seen.has_stray_letters_over(max(50, 3 * glyph_count)):
        return Reason.SCAN if pictures else Reason.TEXT_AS_CURVES
    # A stamp or a number added to a scan is text, but it is not the page's.
    return Reason.SCAN if scanned and glyph_count < 100 and seen.has_stray_letters_over(glyph_count) else None
