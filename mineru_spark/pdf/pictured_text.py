"""Finds writing that is only pixels or curves on a page whose other text is sound."""

from mineru_spark.core.boxes import clamped, gap, share_inside, union
from mineru_spark.core.labels import BlockSource, Reason
from mineru_spark.core.page_facts import Draft
from mineru_spark.core.reading_order import position_for
from mineru_spark.core.records import FIGURE_TYPES, Block
from mineru_spark.pdf import ink
from mineru_spark.pdf.survey import Evidence

MIN_PICTURED_LETTERS = 40
LOGO_WIDTH = 0.2
# A chart has labels too; in a picture of text, writing is most of the ink.
PICTURED_WRITING_SHARE = 0.6


def mark_pictured_text(drafts: list[Draft], seen: Evidence) -> None:
    holders = [draft for draft in drafts if draft.block.type in (*FIGURE_TYPES, "table")]
    for draft in holders:
        if _pictures_text(seen, draft.block.bbox):
            draft.doubt = Reason.PICTURE_OF_TEXT
    for box in _unclaimed_writing(seen, [draft.block for draft in drafts]):
        block = Block(type="image", bbox=box, source=BlockSource.TEXT)
        drafts.insert(position_for(block, [draft.block for draft in drafts]), Draft(block, Reason.PICTURE_OF_TEXT))


def _unclaimed_writing(seen: Evidence, blocks: list[Block]) -> list[list[float]]:
    """Paragraphs drawn as curves, or lying in a background image, that no block covers."""
    groups: list[tuple[list[float], int]] = []
    for writing in seen.stray_writing:
        if not any(share_inside(writing.box, block.bbox) > 0.5 for block in blocks):
            near = [group for group in groups if gap(group[0], writing.box) < 0.025]
            merged = union([writing.box, *(box for box, _ in near)]), writing.letters + sum(n for _, n in near)
            groups = [*(group for group in groups if group not in near), merged]
    return [clamped(box) for box, _ in groups if _pictures_text(seen, box)]


def _pictures_text(seen: Evidence, box: list[float]) -> bool:
    inside = [writing for writing in seen.stray_writing if share_inside(writing.box, box) > 0.5]
    return (
        sum(writing.letters for writing in inside) >= MIN_PICTURED_LETTERS * (3 if box[2] - box[0] < LOGO_WIDTH else 1)
        and sum(writing.pixels for writing in inside) > PICTURED_WRITING_SHARE * ink.within(seen.stray_ink, box).sum()
    )
