"""Reads a page's blocks from its text layer."""

from functools import lru_cache

import numpy as np

from mineru_spark.core.labels import Reason
from mineru_spark.core.options import MIN_CONFIDENCE
from mineru_spark.core.page_facts import Draft, Layer, SurveyDrawing
from mineru_spark.core.records import Block
from mineru_spark.formats.pdf.forms import word_of
from mineru_spark.formats.pdf.opening import ON_PAGE_CLOSE
from mineru_spark.formats.pdf.pictured_text import mark_pictures_of_text
from mineru_spark.formats.pdf.survey import Evidence, evidence
from mineru_spark.formats.pdf.tags import read_tags
from mineru_spark.layout.check import check_regions
from mineru_spark.layout.filling.fill import block_of, text_spans
from mineru_spark.layout.geometry import regions_from_geometry
from mineru_spark.layout.lines import lines_of, phrases_of
from mineru_spark.layout.parts import Line, Region
from mineru_spark.layout.proposed import confidence_in, regions_from_proposals
from mineru_spark.words.graphics import graphics_in
from mineru_spark.words.marks import with_marks
from mineru_spark.words.parts import Graphics, PageContent, bounding_rect, frame_size, rect_in_frame
from mineru_spark.words.spans import add_rules
from mineru_spark.words.text_layer.words import unmapped_words

# In ems: less ink than this, apart from rules, cannot spell anything.
_LEAST_CURVES_OF_WRITING = 15


def read_text(pdf: bytes, index: int, drawing: SurveyDrawing, min_confidence: float = MIN_CONFIDENCE) -> list[Draft]:
    """Returns a page's blocks. Those that are less sure than `min_confidence` are in doubt."""
    seen, content = evidence(pdf, index, drawing), page_content(pdf, index, drawing)
    regions = regions_from_geometry(content, read_tags(seen.page, content.words))
    return _drafts(check_regions(regions, content, min_confidence), content, seen)


def fill_layout(
    pdf: bytes, index: int, drawing: SurveyDrawing, layout: list[Block], min_confidence: float
) -> list[Draft]:
    """Returns blocks that hold the page's words in the boxes that a model has found."""
    content = page_content(pdf, index, drawing)
    regions = check_regions(regions_from_proposals(layout, content), content, min_confidence)
    return _drafts(regions, content, evidence(pdf, index, drawing))


def judge_table(pdf: bytes, index: int, drawing: SurveyDrawing, table: Block) -> float:
    """Returns the chance that a table which a model has read is right, judging by where the page has its words."""
    return confidence_in(table, page_content(pdf, index, drawing))


def layer(pdf: bytes, index: int, drawing: SurveyDrawing) -> Layer:
    """Returns a page's visible words with their centres, for checking a model's reading."""
    seen = evidence(pdf, index, drawing)
    rects = [
        rect_in_frame(bounding_rect([word]), -word.turns, frame_size(word.turns, seen.size)) for word in seen.words
    ]
    corners = np.array(rects).reshape(-1, 4)
    # Right-to-left words lie in the order drawn, so they cannot be compared either.
    usable = [not (word.garbled or word.unreadable or word.right_to_left) for word in seen.words]
    texts = [" " * word.spaced + word.text if ok else None for word, ok in zip(seen.words, usable, strict=True)]
    sound = [word for word in seen.words if not (word.garbled or word.slanted)]
    by_turns = ([word for word in sound if word.turns == turns] for turns in range(4))
    spans = [span for words in by_turns for span in text_spans(lines_of(phrases_of(words)), seen.size)]
    return Layer((corners[:, :2] + corners[:, 2:]) / 2 / seen.size, texts, spans)


@lru_cache(maxsize=1)
def page_content(pdf: bytes, index: int, drawing: SurveyDrawing) -> PageContent:
    """Gathers what layout needs: the page's words, with links, marks and form values, and its graphics."""
    seen = evidence(pdf, index, drawing)
    background, scale, em = seen.drawn.background, seen.drawn.scale, seen.em
    words, graphics = seen.words + unmapped_words(seen.glyphs, seen.words, seen.drawn, seen.size), Graphics()
    if background is not None:
        # A picture with words on it may be the paper of a form or a table.
        large = [
            each.rect
            for each in seen.objects.pictures
            if min(each.pixels) > 8 and min(each.rect[2] - each.rect[0], each.rect[3] - each.rect[1]) > 2 * em
        ]
        pictures = [rect for rect in large[:200] if sum(word.lies_in(rect) for word in words) < 3]
        graphics = graphics_in(background, scale, em, pictures + [each.rect for each in seen.widgets if each.is_tick])
        graphics.pictures = pictures
        words = with_marks(PageContent(seen.size, words, graphics, em), background, scale)
    words += [word_of(each, em) for each in seen.widgets if each.value]
    return PageContent(seen.size, words, graphics, em)


ON_PAGE_CLOSE.append(page_content.cache_clear)


def _drafts(regions: list[Region], content: PageContent, seen: Evidence) -> list[Draft]:
    """Turns regions into blocks with their doubts, and marks writing that is only drawn."""
    context = " ".join([word.text for word in content.words])
    drafts = []
    for region in regions:
        block = block_of(region, content.size, context)
        if seen.is_vertical and region.turns == 1:
            block.angle = 0
        if region.doubt == Reason.BROKEN_ENCODING and sum(
            len(word.text) for word in region.words if word.garbled
        ) > 0.2 * len(block.content or ""):
            block.content = block.markdown = None
        size = round(region.lines[0].size, 1) if region.lines else None
        drafts.append(Draft(block, region.doubt, region.in_margin, size))
    add_rules([draft.block for draft in drafts], content)
    graphics = content.graphics
    if graphics.pictures or sum(each.curves for each in graphics.drawings) > _LEAST_CURVES_OF_WRITING * content.em:
        mark_pictures_of_text(drafts, seen)
    watermarks = (Region("text", *bounding_rect([word]), [Line([word])], confidence=1.0) for word in seen.watermarks)
    return drafts + [Draft(block_of(each, content.size, context), in_margin=True) for each in watermarks]
