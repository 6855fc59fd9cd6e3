"""Compares a page's text layer with its pixels, to decide whether the layer can be trusted."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from mineru_spark.core.boxes import Box, area, clamped
from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import Reason
from mineru_spark.core.page_facts import Survey, SurveyDrawing
from mineru_spark.formats.pdf.annotations import links_of, undrawn_typed_words, with_typed_text
from mineru_spark.formats.pdf.forms import Widget, widgets_of
from mineru_spark.formats.pdf.opening import ON_PAGE_CLOSE, open_page, open_window
from mineru_spark.formats.pdf.render import draw
from mineru_spark.layout.lines import body_size
from mineru_spark.words import ink
from mineru_spark.words.marks import replace_letter_bullets
from mineru_spark.words.parts import UNTICKED, Rect, Word
from mineru_spark.words.text_layer import scripts
from mineru_spark.words.text_layer.decorations import link_targets, struck_glyphs
from mineru_spark.words.text_layer.encoding_check import garbled_glyphs, math_share
from mineru_spark.words.text_layer.glyphs import Glyphs, read_glyphs
from mineru_spark.words.text_layer.page_objects import PageObjects, PageSpace, objects_of, require_decodable
from mineru_spark.words.text_layer.pieces import untangled
from mineru_spark.words.text_layer.visibility import Renderer, Rendering
from mineru_spark.words.text_layer.watermarks import as_one_word, find_watermarks, without_drawn_watermarks
from mineru_spark.words.text_layer.words import words_of

# A page is looked at as if it were A4 at 100 dpi, so that sizes in pixels mean the same. A long page or a poster
# gets more, up to a limit, so that an em of its text has about EM_PIXELS.
SURVEY_PIXELS = 1170
EM_PIXELS = 11
MAX_PIXELS = 30e6
THICK_MATH_SHARE = 0.2
SCAN_COVERAGE = 0.7


@dataclass
class Evidence:
    """What a page holds and what of it is visible: its objects, pixels, glyphs, words and form fields."""

    page: pdfium.PdfPage
    size: tuple[float, float]
    objects: PageObjects
    drawn: Rendering
    # The visible glyphs, and the number of hidden ones.
    glyphs: Glyphs
    hidden_glyphs: int
    garbled: np.ndarray
    is_vertical: bool
    words: list[Word]
    em: float
    widgets: list[Widget]
    # Each as one word. They are in neither `glyphs`, `words` nor `drawn`.
    watermarks: list[Word]

    def box_of(self, rect: Rect) -> list[float]:
        """Returns a rectangle in points as shares of the page's width and height."""
        width, height = self.size
        return clamped((rect[0] / width, rect[1] / height, rect[2] / width, rect[3] / height))

    @cached_property
    def stray_ink(self) -> np.ndarray:
        """The ink that no glyph and no form field accounts for."""
        if self.drawn.background is None:
            return np.zeros_like(self.drawn.text_ink)
        fields: list[Box] = [self.box_of(each.rect) for each in self.widgets]
        return ink.erase_boxes(ink.ink_of(Image.fromarray(self.drawn.background)), fields)

    @cached_property
    def stray_writing(self) -> list[ink.Writing]:
        """The parts of the stray ink that look like lines of letters."""
        return ink.writing_in(self.stray_ink)

    def has_stray_letters_over(self, count: int) -> bool:
        """Whether more than `count` letters are drawn on the page without being in its text layer."""
        # A letter takes at least a stroke, and strokes are much cheaper to count.
        if self.drawn.background is None or ink.strokes_in(self.drawn.background < 128) <= count:
            return False
        return sum(each.letters for each in self.stray_writing) > count


@lru_cache(maxsize=1)
def evidence(pdf: bytes, index: int, drawing: SurveyDrawing) -> Evidence:
    """Reads and draws a page. The result is kept until another page is opened."""
    if index >= len(open_window(pdf)):
        raise InputError(Code.CORRUPT, "The page is missing from the file's page tree.")
    original_page = open_page(pdf, index)
    page = original_page if drawing.rough else with_typed_text(pdf, index, original_page)
    size, objects = PageSpace(page).size, objects_of(page, drawing.max_image_megapixels)
    glyphs = scripts.with_whole_clusters(read_glyphs(page), objects)
    painter = Renderer(page, objects, _scale(size, glyphs), drawing.rough)
    drawn = without_drawn_watermarks(glyphs, objects, PageSpace(page), painter, painter.draw())
    visible = painter.visible(glyphs, drawn)
    runs = find_watermarks(glyphs, visible, objects, drawn)
    watermarks = [word for run in runs if not (word := as_one_word(glyphs.take(run), objects)).unreadable]
    if runs:  # hidden text may have owed its ink to them
        owners = np.unique(glyphs.owner[np.concatenate(runs)])
        glyphs, drawn = glyphs.take(~np.isin(glyphs.owner, owners)), painter.leave_out(owners.tolist(), drawn)
        visible = painter.visible(glyphs, drawn)
    glyphs = scripts.in_drawn_order(scripts.with_accents_placed(untangled(glyphs.take(visible), objects)))
    is_vertical = scripts.turn_vertical_writing(glyphs, size)
    garbled = garbled_glyphs(glyphs, hash(pdf))
    links = link_targets(glyphs, links_of(open_window(pdf), original_page), size)
    words = words_of(glyphs, objects, garbled, struck_glyphs(glyphs, drawn), links)
    replace_letter_bullets(words)
    em = body_size(words)
    words += undrawn_typed_words(original_page, words, em)
    widgets = list(widgets_of(open_window(pdf), original_page, words))
    hidden = int((~visible).sum())
    return Evidence(page, size, objects, drawn, glyphs, hidden, garbled, is_vertical, words, em, widgets, watermarks)


ON_PAGE_CLOSE.append(evidence.cache_clear)


def _scale(size: tuple[float, float], glyphs: Glyphs) -> float:
    """Returns the pixels per point at which a page is drawn to be surveyed."""
    for_text = EM_PIXELS / max(7.0, float(np.median(glyphs.size))) if len(glyphs) else 0
    return max(SURVEY_PIXELS / max(size), min(for_text, (MAX_PIXELS / (size[0] * size[1])) ** 0.5))


def survey(pdf: bytes, index: int, drawing: SurveyDrawing) -> Survey:
    """Returns a page's size and form fields, and whether it is blank or its text layer is unsound."""
    seen = evidence(pdf, index, drawing)
    filled = [each for each in seen.widgets if each.value not in ("", UNTICKED)]
    blank = not seen.words and not filled and ink.is_blank(seen.stray_ink)
    if blank and not seen.stray_ink.any():
        require_decodable(seen.objects.pictures)
    # With words on it a page has ink enough, so the rest need not be counted.
    all_ink = seen.drawn.text_ink if len(seen.glyphs) > 100 else seen.drawn.text_ink | seen.stray_ink
    return Survey(
        width=seen.page.get_width(),
        height=seen.page.get_height(),
        blank=blank,
        unsound=None if blank else _why_unsound(seen),
        thick_with_math=len(seen.glyphs) > 100 and bool(math_share(seen.glyphs) > THICK_MATH_SHARE),
        ink_share=np.count_nonzero(all_ink) / all_ink.size,
        fields=[each.as_field(seen.box_of(each.rect)) for each in seen.widgets if each.kind],
    )


def scan_angle(pdf: bytes, index: int, drawing: SurveyDrawing) -> int:
    """Returns how far a page's writing is turned, in degrees, judging by its pixels."""
    dpi = 2 * 72 * SURVEY_PIXELS / max(open_page(pdf, index).get_size())
    return ink.scan_angle(draw(pdf, index, dpi, drawing.rough))


def _why_unsound(seen: Evidence) -> Reason | None:
    """Returns why the text layer cannot stand for the page, or None if it can."""
    pictures, glyph_count = seen.objects.pictures, len(seen.glyphs)
    no_layer_reason = Reason.SCAN if pictures else Reason.TEXT_AS_CURVES
    scanned = sum(area(seen.box_of(each.rect)) for each in pictures) > SCAN_COVERAGE
    if seen.hidden_glyphs > glyph_count and (not glyph_count or seen.has_stray_letters_over(glyph_count)):
        return Reason.OCR_LAYER
    if not glyph_count:
        return None if seen.words else no_layer_reason
    if seen.garbled.sum() > 0.25 * glyph_count or all(word.unreadable for word in seen.words):
        return Reason.BROKEN_ENCODING
    if seen.has_stray_letters_over(max(50, 3 * glyph_count)):
        return no_layer_reason
    # A stamp or a number added to a scan is text, but it is not the page's.
    return Reason.SCAN if scanned and glyph_count < 100 and seen.has_stray_letters_over(glyph_count) else None
