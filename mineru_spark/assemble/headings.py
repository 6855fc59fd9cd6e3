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
# How far down the first page a title may start, as a share of its height. The largest type is evidence too, so it may
# start lower than a heading whose size a model does not tell.
_MODEL_TITLE_TOP, _LARGEST_TITLE_TOP = 0.35, 0.6


def set_headings(blocks: list[Block]) -> None:
    """Sets each heading's level and each block's `heading_path`.

    Level 1 is the document's title. Below it tags and bookmarks decide, then numbering, then type size.
    """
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
    _set_heading_paths(blocks)


def _set_heading_paths(blocks: list[Block]) -> None:
    above: list[Block] = []
    for block in blocks:
        if block.type in HEADING_TYPES and block.content:
            above = [*(heading for heading in above if (heading.level or 0) < (block.level or 0)), block]
        if block.type not in FURNITURE_TYPES:
            block.heading_path = [" ".join((heading.content or "").split()) for heading in above]


def _demote_authors(blocks: list[Block]) -> None:
    """Makes text of the headings above a paper's abstract, other than its title. They are the authors' names."""
    first_page = [block for block in blocks if block.page_index == 0]
    abstract = next((at for at, block in enumerate(first_page) if _ABSTRACT.match(block.content or "")), 0)
    front = [block for block in first_page[:abstract] if block.type == "title" and block.font_size]
    title = max(front, key=lambda block: block.font_size or 0, default=None)
    for block in front:
        if block is not title and not block.level and not _numbered_level(block):
            block.type, block.font_size = "text", None


def _document_title(headings: list[Block]) -> Block | None:
    """The heading that is the document's title, if one is."""
    if not headings:
        return None
    first = headings[0]
    if first.source == BlockSource.VLM or not first.font_size:
        return first if _is_title_without_size(first) else None
    # A journal's name or a kicker may stand above it.
    largest = max(headings[:3], key=lambda each: (each.page_index == 0, each.font_size or 0))
    least = (largest.font_size or 0) - 0.3
    rivals = [each for each in headings if each is not largest and (each.font_size or 0) > least]
    is_declared = largest.level == 1 and not any(each.level == 1 for each in rivals)
    opens_document = largest.page_index == 0 and _top(largest) < _LARGEST_TITLE_TOP and not _numbered_level(largest)
    return largest if is_declared or (opens_document and not rivals) else None


def _is_title_without_size(first: Block) -> bool:
    """Whether the first heading is the title, where no type size can tell: it is marked so, or opens the document."""
    if first.level == 1 or first.type == "doc_title":
        return True
    opens_document = first.page_index == 0 and _top(first) < _MODEL_TITLE_TOP and first.source == BlockSource.VLM
    return opens_document and first.type == "title" and not _numbered_level(first)


def _top(block: Block) -> float:
    """How far down a block starts on the upright page, as a share of its height."""
    return turned(block.bbox, -block.angle)[1]


def _known_levels(sections: list[Block]) -> list[int | None]:
    """Each heading's level as the file states it, with the top one moved to 2, or else as its numbering implies."""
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
    """The level that a heading's number implies: 2 for "3", and 3 for "3.1"."""
    match = _NUMBERING.match(heading.content or "")
    return match[1].count(".") + 2 if match else None


def _size(heading: Block) -> float:
    """A heading's type size, to the nearest half point."""
    return round(2 * (heading.font_size or 0)) / 2


def _levels_by_size(headings: list[Block], known: list[int | None]) -> dict[float, int]:
    """A level for each type size: that of the known headings in it, or else one below the next larger size's."""
    votes: dict[float, Counter[int]] = defaultdict(Counter)
    for heading, stated in zip(headings, known, strict=True):
        if heading.font_size:
            votes[_size(heading)].update([stated] if stated and not _ABSTRACT.fullmatch(heading.content or "") else [])
    levels, level = {}, 1
    for size in sorted(votes, reverse=True):
        levels[size] = level = votes[size].most_common(1)[0][0] if votes[size] else level + 1
    return levels
