"""Heading levels, and the path of headings above each block."""

import re
from collections import Counter, defaultdict

from mineru_spark.core.boxes import turned
from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import FURNITURE_TYPES, HEADING_TYPES, Block

_NUMBERING = re.compile(r"(\d{1,2}(?:\.\d{1,2})*|[A-Z](?:\.\d{1,2})+)\.?(?:\s+\S|(?=[^\W\d_]{2}))")


_ROMAN = re.compile(r"(?=[IVX])X{0,3}(?:IX|IV|V?I{0,3})\.\s")
_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT|Zusammenfassung|Résumé|Resumen|摘\s*要)\s*(?:$|[.:：—–-]|[A-Z])")
_LETTERED = re.compile(r"[A-Z]\.\s")


def set_headings(blocks: list[Block]) -> None:
    """Level 1 is the document's title. Below it tags and bookmarks decide, then numbering, then type size."""
    _demote_authors(blocks)
    headings = [block for block in blocks if block.type in HEADING_TYPES and block.content]
    title = _document_title(headings)
    sections = [heading for heading in headings if heading is not title]
    known = _known_levels(sections)
    by_size = _levels_by_size(sections, known)
    for heading, level in zip(sections, known, strict=True):
        heading.level = min(6, max(2, level or by_size.get(_size(heading)) or heading.level or 2))
    if title:
        title.level = 1

    above: list[Block] = []
    for block in blocks:
        if block.type in HEADING_TYPES and block.content:
            above = [*(heading for heading in above if (heading.level or 0) < (block.level or 0)), block]
        if block.type not in FURNITURE_TYPES:
            block.heading_path = [" ".join((heading.content or "").split()) for heading in above]


def _demote_authors(blocks: list[Block]) -> None:
    """Between a paper's title and its abstract, large type is names and not headings."""
    first_page = [block for block in blocks if block.page_index == 0]
    abstract = next((at for at, block in enumerate(first_page) if _ABSTRACT.match(block.content or "")), 0)
    front = [block for block in first_page[:abstract] if block.type == "title" and block.font_size]
    title = max(front, key=lambda block: block.font_size or 0, default=None)
    for block in front:
        if block is not title and not block.level and not _numbered_level(block):
            block.type, block.font_size = "text", None


def _document_title(headings: list[Block]) -> Block | None:
    if not headings:
        return None
    first = headings[0]
    if first.source == BlockSource.VLM or not first.font_size:
        opens_document = first.page_index == 0 and _top(first) < 0.35 and first.source == BlockSource.VLM
        is_title = first.level == 1 or first.type == "doc_title"
        return first if is_title or (opens_document and first.type == "title" and not _numbered_level(first)) else None
    # A journal's name or a kicker may stand above it.
    largest = max(headings[:3], key=lambda each: (each.page_index == 0, each.font_size or 0))
    rivals = [
        each for each in headings if each is not largest and (each.font_size or 0) > (largest.font_size or 0) - 0.3
    ]
    if largest.level == 1 and not any(each.level == 1 for each in rivals):
        return largest
    return (
        largest
        if largest.page_index == 0 and _top(largest) < 0.6 and not rivals and not _numbered_level(largest)
        else None
    )


def _top(block: Block) -> float:
    """On the page as it is read, which may lie on its side or head."""
    return turned(block.bbox, -block.angle)[1]


def _known_levels(sections: list[Block]) -> list[int | None]:
    """What the file states, moved so that its top level is 2; or else what the numbering implies."""
    stated = sorted({each.level for each in sections if each.level and each.source != BlockSource.VLM})
    has_romans = any(_ROMAN.match(each.content or "") and (each.content or "").startswith("II") for each in sections)
    levels: list[int | None] = []
    for heading in sections:
        text = heading.content or ""
        numbered = _numbered_level(heading)
        if heading.level in stated and heading.source != BlockSource.VLM and (len(stated) > 1 or not numbered):
            levels.append(stated.index(heading.level) + 2)
        elif _ABSTRACT.fullmatch(text):
            levels.append(2)
        elif has_romans and (_ROMAN.match(text) or _LETTERED.match(text)):
            levels.append(2 if _ROMAN.match(text) else 3)
        else:
            levels.append(numbered)
    return levels


def _numbered_level(heading: Block) -> int | None:
    match = _NUMBERING.match(heading.content or "")
    return match[1].count(".") + 2 if match else None


def _size(heading: Block) -> float:
    return round(2 * (heading.font_size or 0)) / 2


def _levels_by_size(headings: list[Block], known: list[int | None]) -> dict[float, int]:
    """A size has the level of the known headings set in it, or else one below the next larger size."""
    votes: dict[float, Counter[int]] = defaultdict(Counter)
    for heading, stated in zip(headings, known, strict=True):
        if heading.font_size:
            votes[_size(heading)].update([stated] if stated and not _ABSTRACT.fullmatch(heading.content or "") else [])
    levels, level = {}, 1
    for size in sorted(votes, reverse=True):
        levels[size] = level = votes[size].most_common(1)[0][0] if votes[size] else level + 1
    return levels
