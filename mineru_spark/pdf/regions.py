"""Finds the regions of a sound page that its text layer cannot give."""

import re
from statistics import median

from mineru_spark.core.boxes import clamped, gap, share_inside, union
from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import BlockSource, Reason
from mineru_spark.core.page_facts import Region, SurveyDrawing, TextPage
from mineru_spark.core.reading_order import insert_in_reading_order
from mineru_spark.core.records import FIGURE_TYPES, FURNITURE_TYPES, HEADING_TYPES, Block
from mineru_spark.pdf import ink
from mineru_spark.pdf.glyphs import glyphs_in, text_of
from mineru_spark.pdf.soundness import reads_backwards
from mineru_spark.pdf.survey import Evidence, evidence

_TYPEWRITER_FONT = re.compile(r"Courier|Mono|Consol|Menlo|Monaco|Typewriter|Code|CMTT|SFTT", re.IGNORECASE)
MIN_PICTURED_LETTERS = 40
LOGO_WIDTH = 0.2
# A chart has labels too; in a picture of text, writing is most of the ink.
PICTURED_WRITING_SHARE = 0.6


def text_page(pdf: bytes, index: int, drawing: SurveyDrawing, blocks: list[Block]) -> TextPage:
    seen = evidence(pdf, index, drawing)
    if reads_backwards(seen.glyphs, " ".join(block.content or "" for block in blocks)):
        raise InputError(Code.NEEDS_MODEL, "The text layer gives right-to-left text backwards.")
    blocks = _without_equation_shreds(blocks)
    for block in blocks:
        glyphs = glyphs_in(seen.glyphs, block.bbox) if block.type in (*HEADING_TYPES, "equation") else []
        if block.type == "equation":
            block.content = text_of(glyphs) or None
            if glyphs and all(_TYPEWRITER_FONT.search(glyph.font) for glyph in glyphs):  # code, full of operators
                block.type = "code"
        elif glyphs:
            block.font_size = median(glyph.size for glyph in glyphs)
    for box in _unclaimed_writing(seen, blocks):
        insert_in_reading_order(blocks, Block(type="image", bbox=box, source=BlockSource.TEXT))
    reasons = [_why_not_text(seen, block) for block in blocks]
    return TextPage(blocks, [Region(position, reason) for position, reason in enumerate(reasons) if reason])


def _without_equation_shreds(blocks: list[Block]) -> list[Block]:
    equations = [block.bbox for block in blocks if block.type == "equation"]
    return [
        block
        for block in blocks
        if block.type != "text" or not any(share_inside(block.bbox, box) > 0.9 for box in equations)
    ]


def _unclaimed_writing(seen: Evidence, blocks: list[Block]) -> list[list[float]]:
    """Paragraphs drawn as curves, or lying in a background image, that no block covers."""
    groups: list[tuple[list[float], int]] = []
    for writing in seen.stray_writing:
        if not any(share_inside(writing.box, block.bbox) > 0.5 for block in blocks):
            near = [group for group in groups if gap(group[0], writing.box) < 0.025]
            merged = union([writing.box, *(box for box, _ in near)]), writing.letters + sum(n for _, n in near)
            groups = [*(group for group in groups if group not in near), merged]
    return [clamped(box) for box, _ in groups if _pictures_text(seen, box)]


def _why_not_text(seen: Evidence, block: Block) -> Reason | None:
    if block.type in FURNITURE_TYPES:
        return None
    if block.type == "equation":
        return Reason.DISPLAY_EQUATION
    if block.type in FIGURE_TYPES:
        return Reason.PICTURE_OF_TEXT if _pictures_text(seen, block.bbox) else None
    if len(glyphs_in(seen.garbled, block.bbox)) > max(3, 0.2 * len(block.content or "")):
        return Reason.BROKEN_ENCODING
    if block.type == "table" and (not (block.content or "").startswith("<table") or _pictures_text(seen, block.bbox)):
        return Reason.DOUBTFUL_TABLE
    return None


def _pictures_text(seen: Evidence, box: list[float]) -> bool:
    inside = [writing for writing in seen.stray_writing if share_inside(writing.box, box) > 0.5]
    return (
        sum(writing.letters for writing in inside) >= MIN_PICTURED_LETTERS * (3 if box[2] - box[0] < LOGO_WIDTH else 1)
        and sum(writing.pixels for writing in inside) > PICTURED_WRITING_SHARE * ink.within(seen.stray_ink, box).sum()
    )
