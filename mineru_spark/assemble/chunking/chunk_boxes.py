"""Where on the pages a piece of a chunk lies: whole blocks, some lines of a paragraph, or some rows of a table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from mineru_spark.core.boxes import union
from mineru_spark.core.records import Block, PageBox
from mineru_spark.core.table import Row

# A block, and the box of the part of it that is meant.
Place = tuple[Block, list[float]]
# In Markdown: struck words, a link's target, a tag, and all that is no letter or digit.
_NOT_OF_THE_PAGE = re.compile(r"~~.*?~~|<del>.*?</del>|\]\(\S*\)|</?\w+>|[\W_]")


def whole(blocks: Iterable[Block]) -> list[Place]:
    return [(block, block.bbox) for block in blocks]


def lines_with(markdown: str, blocks: Sequence[Block]) -> list[Place]:
    """The lines of these blocks that hold a part of their Markdown, or the whole blocks if it is not found."""
    lines = [(block, span.bbox, _NOT_OF_THE_PAGE.sub("", span.text)) for block in blocks for span in block.spans or ()]
    wanted = _NOT_OF_THE_PAGE.sub("", markdown)
    start = "".join(letters for *_, letters in lines).find(wanted)
    if start < 0 or not wanted:
        return whole(blocks)
    places, at = [], 0
    for block, box, letters in lines:
        if at < start + len(wanted) and at + len(letters) > start:
            places.append((block, box))
        at += len(letters)
    return places


def rows_in(rows: Sequence[Row], sources: Sequence[Sequence[Block]]) -> list[Place]:
    """The places of a table's rows, each given with its blocks. A row with no box counts as its whole blocks."""
    places = []
    for row, blocks in zip(rows, sources, strict=True):
        if boxes := [cell.bbox for cell in row if cell.bbox]:
            places += [(blocks[0], union(boxes)), *whole(blocks[1:])]
        elif any(cell.html for cell in row):
            places += whole(blocks)
    return places


def page_boxes(places: Iterable[Place]) -> list[PageBox]:
    """One box for each block among the places."""
    boxes = defaultdict(list)
    for block, box in places:
        boxes[block.page_index, block.block_index].append(box)
    return [PageBox(page_index, union(each)) for (page_index, _), each in boxes.items()]
