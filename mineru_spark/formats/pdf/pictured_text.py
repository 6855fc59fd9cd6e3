"""Finds writing that is only pixels or curves on a page whose other text is sound."""

import numpy as np

from mineru_spark.core.boxes import area, clamped, gap, share_inside, union
from mineru_spark.core.labels import BlockSource, Reason
from mineru_spark.core.page_facts import Draft
from mineru_spark.core.reading_order import position_for
from mineru_spark.core.records import FIGURE_TYPES, Block
from mineru_spark.formats.pdf.survey import Evidence
from mineru_spark.words import ink

MIN_PICTURED_LETTERS = 40
MIN_LETTERS_IN_THE_FLOW = 8
LOGO_WIDTH = 0.2
# A chart has labels too; in a picture of text, writing is most of the ink.
PICTURED_WRITING_SHARE = 0.6
# The corpus's charts have more, and most of its photographs fewer.
MIN_LABEL_LETTERS = 12
# Of the page's height. A picture that keeps to this margin is a logo or a letterhead.
LETTERHEAD_DEPTH = 0.15
# Of the page's height and area. So is a small picture that begins in that margin and ends by this depth.
LOGO_DEPTH, LOGO_AREA = 0.25, 0.035


def mark_pictures_of_text(drafts: list[Draft], seen: Evidence) -> None:
    """Puts in doubt the figures and tables that hold drawn writing, and adds a draft for such writing elsewhere."""
    holders = [draft for draft in drafts if draft.block.type in (*FIGURE_TYPES, "table")]
    for draft in holders:
        # A table's own doubt is the graver one.
        if not (draft.doubt and draft.block.content) and _is_picture_of_text(seen, draft.block.bbox):
            draft.doubt = Reason.PICTURE_OF_TEXT
        elif draft.block.type != "table" and not draft.doubt and _has_drawn_labels(seen, draft.block.bbox):
            draft.doubt = Reason.LABELLED_PICTURE
    for box in _uncovered_writing(seen, [draft.block for draft in drafts]):
        block = Block(type="image", bbox=box, source=BlockSource.TEXT)
        drafts.insert(position_for(block, [draft.block for draft in drafts]), Draft(block, Reason.PICTURE_OF_TEXT))


def _has_drawn_labels(seen: Evidence, box: list[float]) -> bool:
    """Whether a figure has labels that are pixels or curves, and so are not among its words."""
    if seen.drawn.background is None or _is_letterhead(seen, box):
        return False
    return ink.label_letters(ink.crop(seen.drawn.background, box)) >= MIN_LABEL_LETTERS


def _is_letterhead(seen: Evidence, box: list[float]) -> bool:
    """Whether a box keeps to the page's top or bottom margin, where a picture is a logo."""
    # Vertical writing counts as turned, on a page that is upright.
    page_is_sideways = not seen.is_vertical and sum(word.turns % 2 for word in seen.words) > len(seen.words) / 2
    start, end = box[::2] if page_is_sideways else box[1::2]
    near, far = min((start, end), (1 - end, 1 - start))
    return far < LETTERHEAD_DEPTH or (near < LETTERHEAD_DEPTH and far < LOGO_DEPTH and area(box) < LOGO_AREA)


def _uncovered_writing(seen: Evidence, blocks: list[Block]) -> list[list[float]]:
    """Returns the boxes of paragraphs that no block covers, as they are curves or part of a background image."""
    groups: list[tuple[list[float], int]] = []
    for writing in seen.stray_writing:
        if not any(share_inside(writing.box, block.bbox) > 0.5 for block in blocks):
            near = [group for group in groups if gap(group[0], writing.box) < 0.025]
            merged = union([writing.box, *(box for box, _ in near)]), writing.letters + sum(n for _, n in near)
            groups = [*(group for group in groups if group not in near), merged]
    return [
        clamped(_with_ink_around(seen, box))
        for box, _ in groups
        if _is_picture_of_text(seen, box, _is_in_the_flow(box, blocks))
    ]


def _is_in_the_flow(box: list[float], blocks: list[Block]) -> bool:
    """Whether a low box lies between two paragraphs. There even a short line is content, and no logo."""
    near = [
        each.bbox
        for each in blocks
        if each.content and gap(each.bbox, box) < 0.05 and each.bbox[0] < box[2] and each.bbox[2] > box[0]
    ]
    is_low = box[3] - box[1] < 0.06
    return (
        is_low and any(each[3] <= box[1] + 0.005 for each in near) and any(each[1] >= box[3] - 0.005 for each in near)
    )


def _with_ink_around(seen: Evidence, box: list[float]) -> list[float]:
    """Widens a box over the ink beside it, since a formula's signs and single letters do not look like writing."""
    band = np.logical_or.reduce(ink.crop(seen.stray_ink, (0, box[1], 1, box[3])))
    inked = np.flatnonzero(band) / len(band)
    runs = np.split(inked, np.flatnonzero(np.diff(inked) > 0.04) + 1)
    return union(
        [box, *((run[0], box[1], run[-1], box[3]) for run in runs if len(run) and run[0] < box[2] and run[-1] > box[0])]
    )


def _is_picture_of_text(seen: Evidence, box: list[float], in_the_flow: bool = False) -> bool:
    """Whether a box holds enough drawn letters, and little enough other ink, to be a picture of text."""
    inside = [writing for writing in seen.stray_writing if share_inside(writing.box, box) > 0.5]
    least = (
        MIN_LETTERS_IN_THE_FLOW if in_the_flow else MIN_PICTURED_LETTERS * (3 if box[2] - box[0] < LOGO_WIDTH else 1)
    )
    if sum(writing.letters for writing in inside) < least:
        return False
    all_ink = ink.pixels_without_grid(ink.crop(seen.stray_ink, box))
    return sum(writing.pixels for writing in inside) > PICTURED_WRITING_SHARE * all_ink
