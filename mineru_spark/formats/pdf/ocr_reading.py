"""Reads a page, or a part of one, by OCR. Its words pass through the same readers and check as a text layer's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import compress

import cv2
import numpy as np

from mineru_spark.core.boxes import Box, clamped, in_pixels
from mineru_spark.core.labels import BlockSource, Reason
from mineru_spark.core.page_facts import Draft, Layer, OcrSettings
from mineru_spark.core.records import Block
from mineru_spark.formats.pdf import render
from mineru_spark.layout.check import check_regions
from mineru_spark.layout.filling.fill import block_of, text_spans
from mineru_spark.layout.geometry import regions_from_geometry
from mineru_spark.layout.lines import body_size, lines_of, phrases_of
from mineru_spark.layout.ocr_doubts import chance_of, fraction_words, has_unread_letter
from mineru_spark.layout.parts import Line, Region
from mineru_spark.words.graphics import graphics_in
from mineru_spark.words.marks import replace_letter_bullets, with_marks
from mineru_spark.words.ocr import paper
from mineru_spark.words.ocr.chances import set_chances
from mineru_spark.words.ocr.typography import words_of
from mineru_spark.words.ocr.unread import is_picture, is_speck, unread_writing
from mineru_spark.words.parts import PageContent, Rect, Word, bounding_rect, frame_size, rect_in_frame
from mineru_spark.words.spans import add_rules
from mineru_spark.words.strikes import are_struck

cv2.setNumThreads(1)
ENGINES = {"rapidocr": "rapid", "tesseract": "tesseract"}
# Sizes in pixels are those of a page drawn at this resolution, whatever `dpi` is.
DPI = 200
_SCALE = DPI / 72
_CROP_MARGIN_PIXELS = 6


@dataclass
class _Scan:
    """The words and rules that OCR found in a straightened picture of a page, or of a part of it."""

    content: PageContent
    background: np.ndarray
    # Takes a place in `content` to the page, in 0..1.
    to_page: np.ndarray
    # Where the engine found a line and could not read it.
    unread: list[Rect]

    def box_of(self, rect: Rect) -> list[float]:
        """Returns a rectangle of the straightened picture as a box on the page."""
        x0, y0, x1, y1 = rect
        corners = self.to_page @ np.array([(x0, x1, x0, x1), (y0, y0, y1, y1), (1, 1, 1, 1)])
        return clamped([*corners.min(axis=1).tolist(), *corners.max(axis=1).tolist()])

    def finish_spans(self, blocks: list[Block]) -> None:
        """Relates the blocks' spans to the rules, and moves them from the straightened picture onto the page."""
        add_rules(blocks, self.content)
        (width, height), tilt = self.content.size, math.degrees(math.atan2(-self.to_page[0, 1], self.to_page[0, 0]))
        for span in (span for block in blocks for span in block.spans or ()):
            x0, y0, x1, y1 = span.bbox
            span.bbox = self.box_of((x0 * width, y0 * height, x1 * width, y1 * height))
            span.angle = None if span.angle is None else round(span.angle + tilt, 2)

    def place_of(self, part: Region | Word) -> Rect:
        """Returns where a region or word lies in the straightened picture, whichever way it is turned."""
        return _place([part], self.content.size)


def read(pdf: bytes, index: int, settings: OcrSettings, box: Box | None = None) -> list[Draft]:
    """Returns the blocks on a page, or within `box`. Writing that OCR missed becomes a picture in doubt."""
    scan = _scan(pdf, index, settings, box)
    regions = check_regions(regions_from_geometry(scan.content, []), scan.content, settings.min_confidence)
    in_fractions = fraction_words(scan.content)
    for region in (each for each in regions if not each.doubt and each.type != "image"):
        if region.cells and has_unread_letter(region, scan.content):
            region.doubt = Reason.DOUBTFUL_TABLE
        elif not in_fractions.isdisjoint(region.words):
            region.doubt = Reason.DISPLAY_EQUATION
    read = [*map(scan.place_of, regions), *scan.unread]
    for rect in scan.unread + unread_writing(scan.background, _SCALE / 2, read):
        regions.append(Region("image", *rect, doubt=Reason.PICTURE_OF_TEXT))
    return _drafts(regions, scan, settings)


def read_labels(pdf: bytes, index: int, settings: OcrSettings, box: Box) -> list[Draft]:
    """Returns the figure in `box` as one block, whose content is its words, line by line."""
    scan = _scan(pdf, index, settings, box)
    (draft,) = _drafts([Region("image", 0, 0, *scan.content.size, _lines(scan))], scan, settings)
    draft.block.bbox = list(box)
    return [draft]


def layer(pdf: bytes, index: int, settings: OcrSettings) -> Layer:
    """Returns a page's words in reading order, for checking a model's reading."""
    scan = _scan(pdf, index, settings, None)
    words = [
        word for region in check_regions(regions_from_geometry(scan.content, []), scan.content) for word in region.words
    ]
    corners = np.array([scan.box_of(scan.place_of(word)) for word in words]).reshape(-1, 4)
    texts: list[str | None] = [" " * word.spaced + word.text for word in words]
    page = Block()
    page.spans = text_spans(_lines(scan), scan.content.size)
    scan.finish_spans([page])
    return Layer((corners[:, :2] + corners[:, 2:]) / 2, texts, page.spans)


def _lines(scan: _Scan) -> list[Line]:
    """All the words of a scan in lines, whatever regions they belong to."""
    by_turns = ([word for word in scan.content.words if word.turns == turns] for turns in range(4))
    return [line for words in by_turns for line in lines_of(phrases_of(words))]


def _scan(pdf: bytes, index: int, settings: OcrSettings, box: Box | None) -> _Scan:
    """Draws and straightens a page or a part of it, finds its rules, and has the OCR engine read the rest."""
    engine = import_module(f"mineru_spark.words.ocr.{ENGINES[settings.engine]}")
    page = cv2.cvtColor(render.pixels(pdf, index, DPI, 0, settings.rough), cv2.COLOR_RGBA2GRAY)
    x0, y0, x1, y1 = in_pixels(box or (0, 0, 1, 1), page.shape[::-1], _CROP_MARGIN_PIXELS)
    level, back = paper.deskew(np.ascontiguousarray(page[y0:y1, x0:x1]))
    rules = paper.rules_in(level)
    bare = paper.without_rules(level, rules)
    lines = words_of(engine.read_lines(bare, settings.languages), bare, _SCALE)
    size = (level.shape[1] / _SCALE, level.shape[0] / _SCALE)
    lines = [line for line in lines if not is_speck(line)]
    set_chances(lines, settings.engine)
    background = paper.background_of(bare, rules, [_in_pixels(_place([word], size)) for line in lines for word in line])
    em = body_size([word for line in lines for word in line])
    unread = [_place(line, size) for line in lines if is_picture(line, em)]
    words = [word for line in lines if not is_picture(line, em) for word in line]
    replace_letter_bullets(words)
    content = PageContent(size, words, graphics_in(background, _SCALE / 2, em, []), em)
    content.words = with_marks(content, background, _SCALE / 2)
    _doubt_struck_words(words, background)
    to_page = (back * (_SCALE, _SCALE, 1) + [(0, 0, x0), (0, 0, y0)]) / np.array(page.shape[::-1])[:, None]
    return _Scan(content, background, to_page, unread)


def _doubt_struck_words(words: list[Word], background: np.ndarray) -> None:
    """Gives no chance to the words that a rule runs through: they are struck out, or lost a part when it was wiped."""
    for turns in {word.turns for word in words}:
        ours = [word for word in words if word.turns == turns]
        places = np.array([(word.x0, word.x1, word.base, word.size) for word in ours])
        for word in compress(ours, are_struck(places, np.rot90(background, turns), _SCALE / 2)):
            word.confidence = 0.0


def _place(parts: Sequence[Region | Word], size: tuple[float, float]) -> Rect:
    """Returns where regions or words of one direction lie in a picture of this size."""
    return rect_in_frame(bounding_rect(parts), -parts[0].turns, frame_size(parts[0].turns, size))


def _in_pixels(rect: Rect) -> Rect:
    x0, y0, x1, y1 = (value * _SCALE for value in rect)
    return x0, y0, x1, y1


def _drafts(regions: Sequence[Region], scan: _Scan, settings: OcrSettings) -> list[Draft]:
    """Turns regions into blocks on the page, each with its chance of being right and any reason to doubt it."""
    context, drafts = " ".join(word.text for word in scan.content.words), []
    for region in regions:
        block = block_of(region, scan.content.size, context)
        block.source, block.bbox = BlockSource.OCR, scan.box_of(scan.place_of(region))
        doubt, chance = region.doubt, chance_of(region)
        if chance is not None:
            block.confidence = round(chance, 3)
            if not doubt and block.confidence < settings.min_confidence:
                # One doubtful sign by itself is a tick or a blot.
                is_drawn = region.type == "image" or len(block.content or "") < 2
                doubt = Reason.PICTURE_OF_TEXT if is_drawn else Reason.LOW_CONFIDENCE
        size = round(region.lines[0].size, 1) if region.lines else None
        drafts.append(Draft(block, doubt, region.in_margin, size))
    scan.finish_spans([draft.block for draft in drafts])
    return drafts
