"""Places a new block among blocks that are already in reading order."""

import math

from mineru_spark.core.boxes import gap
from mineru_spark.core.records import FURNITURE_TYPES, Block


def position_for(new: Block, blocks: list[Block]) -> int:
    """The index at which to insert a block: after the nearest one that starts above or beside it, or else 0."""
    middle = (new.bbox[1] + new.bbox[3]) / 2
    nearest, position = math.inf, 0
    for index, block in enumerate(blocks):
        comes_earlier = block.bbox[1] < middle and block.bbox[0] < new.bbox[2]
        if comes_earlier and block.type not in FURNITURE_TYPES and gap(block.bbox, new.bbox) <= nearest:
            nearest, position = gap(block.bbox, new.bbox), index + 1
    return position
