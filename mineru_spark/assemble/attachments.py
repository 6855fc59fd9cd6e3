"""Ties captions and notes to their figure or table, and list items to their list."""

from mineru_spark.core.boxes import gap, share_inside
from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import Block

# As a share of the page. A caption that is farther from every figure or table belongs to none.
MAX_CAPTION_GAP = 0.1
# For each type of block that can have a caption, the word that begins the caption's type.
_FAMILIES = {"table": "table", "image": "image", "chart": "image", "image_block": "image", "code": "code"}
_FAMILIES["algorithm"] = "code"


def attach(blocks: list[Block]) -> None:
    """Sets `parent_index` on one page's captions, notes and list items, and names a caption's type after its owner."""
    lists = [block for block in blocks if block.type == "list"]
    for block in blocks:
        family, _, role = block.type.rpartition("_")
        if role in ("caption", "footnote") and family != "page":
            owners = [each for each in blocks if each.type in _FAMILIES and family in ("", _FAMILIES[each.type])]
            if block.bbox == [0, 0, 1, 1]:  # a model gave no boxes, so only the order tells
                owners = [each for each in owners if abs(each.block_index - block.block_index) == 1]
            near = [each for each in owners if gap(each.bbox, block.bbox) <= MAX_CAPTION_GAP]
            if near:
                owner = min(
                    near, key=lambda each: (_has_paragraph_between(block, each, blocks), gap(each.bbox, block.bbox))
                )
                block.parent_index = owner.block_index
                if (_FAMILIES[owner.type], role) != ("code", "footnote"):
                    block.type = f"{_FAMILIES[owner.type]}_{role}"
        elif block.type in ("text", "list_item"):
            holders = (each.block_index for each in lists if share_inside(block.bbox, each.bbox) > 0.8)
            block.parent_index = next(holders, None)


def _has_paragraph_between(note: Block, owner: Block, blocks: list[Block]) -> bool:
    """Whether a model read a paragraph between a caption or note and its possible owner."""
    first, last = sorted((note.block_index, owner.block_index))
    return note.source == BlockSource.VLM and any(
        first < each.block_index < last and each.type == "text" for each in blocks
    )
