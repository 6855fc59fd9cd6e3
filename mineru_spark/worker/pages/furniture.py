"""Finds a page's furniture: its running headers, footers and page numbers, which the Markdown leaves out."""

import re
from collections.abc import Callable, Iterable

from mineru_spark.core.page_facts import Draft
from mineru_spark.core.records import Block

_PAGE_NUMBER = re.compile(
    r"(?i)[-–—|\[(\s]*(?:(?:page|p\.|seite|página|pagina|стр\.?|第)\s*)?(?:\d{1,3}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))"
    r"(?:\s*(?:/|of|von|sur|de|di|из)\s*\d{1,4})?\s*页?[-–—|\])\s]*"
)
_DIGITS = re.compile(r"\d{1,9}")
# Of the page's height.
_SAME_PLACE = 0.012


def mark_furniture(drafts: list[Draft], neighbours: Callable[[], Iterable[tuple[int, list[Draft]]]]) -> None:
    """Changes the type of each block in a margin that is a page number, or that other pages repeat.

    `neighbours` gives those pages with their distance from this one, and is read only as far as needed.
    """
    for draft in drafts:
        block = draft.block
        if not (draft.in_margin and block.content and block.type in ("text", "list_item", "title", "page_footnote")):
            continue
        if _PAGE_NUMBER.fullmatch(block.content) and not block.angle:
            block.type = "page_number"
        elif any(_repeats(block, each.block, away) for away, page in neighbours() for each in page if each.in_margin):
            middle = (block.bbox[1] + block.bbox[3]) / 2
            by_place = "header" if middle < 0.2 else "footer" if middle > 0.8 else "aside_text"
            block.type = "page_number" if block.content.isdecimal() else by_place
        else:
            continue
        block.level = block.list_depth = block.font_size = draft.doubt = None


def _repeats(block: Block, other: Block, pages_away: int) -> bool:
    """Whether two blocks have the same words at the same height. A number in them may count the pages."""
    ours, theirs = block.content or "", other.content or ""
    if abs(block.bbox[1] - other.bbox[1]) > _SAME_PLACE:
        return False
    if sorted(_DIGITS.sub(" ", ours).split()) != sorted(_DIGITS.sub(" ", theirs).split()):
        return False
    numbers = [list(map(int, _DIGITS.findall(text))) for text in (ours, theirs)]
    changed = [number for number in numbers[0] if number not in numbers[1]]
    return len(numbers[0]) == len(numbers[1]) and all(number + pages_away in numbers[1] for number in changed)
