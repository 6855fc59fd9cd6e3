"""Heading levels, and the path of headings above each block."""

import re
from collections import Counter, defaultdict

from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import FURNITURE_TYPES, HEADING_TYPES, Block

_NUMBERING = re.compile(r"(\d{1,2}(?:\.\d{1,2})*|[A-Z](?:\.\d{1,2})+)\.?(?:\s+\S|(?=[^\W\d_]{2}))")


def set_headings(blocks: list[Block]) -> None:
    """Level 1 is the document's title. Below it numbering decides, then type size, then the model's word."""
    headings = [block for block in blocks if block.type in HEADING_TYPES and block.content]
    titled = bool(headings) and _is_document_title(headings[0])
    sections = headings[titled:]
    by_size = _levels_by_size(sections)
    for heading in sections:
        level = _numbered_level(heading) or by_size.get(round(heading.font_size or 0)) or heading.level or 2
        heading.level = min(6, max(2, level))
    if titled:
        headings[0].level = 1

    above: list[Block] = []
    for block in blocks:
        if block.type in HEADING_TYPES and block.content:
            above = [*(heading for heading in above if (heading.level or 0) < (block.level or 0)), block]
        if block.type not in FURNITURE_TYPES:
            block.heading_path = [" ".join((heading.content or "").split()) for heading in above]


def _is_document_title(first: Block) -> bool:
    if first.level == 1 or first.type == "doc_title":
        return True
    opens_document = first.page_index == 0 and first.bbox[1] < 0.35
    return opens_document and first.source == BlockSource.VLM and first.type == "title" and not _numbered_level(first)


def _numbered_level(heading: Block) -> int | None:
    match = _NUMBERING.match(heading.content or "")
    return match[1].count(".") + 2 if match else None


def _levels_by_size(headings: list[Block]) -> dict[int, int]:
    """A size has the level of the numbered headings set in it, or else one below the next larger size."""
    numbered: dict[int, Counter[int]] = defaultdict(Counter)
    for heading in headings:
        if heading.font_size:
            numbered[round(heading.font_size)].update(filter(None, [_numbered_level(heading)]))
    levels, level = {}, 1
    for size in sorted(numbered, reverse=True):
        levels[size] = level = numbered[size].most_common(1)[0][0] if numbered[size] else level + 1
    return levels
