"""Page ranges as people type them: "1-3, 7", "5-". Page numbers start at 1."""

import re
import sys

_PART = re.compile(r"(\d{1,9})?(-)?(\d{1,9})?")


def parse_page_range(text: str) -> list[tuple[int, int]]:
    """The first and last page number of each part of a range. Raises ValueError if the text is no range."""
    spans = []
    tidy = re.sub(r"\s*(?:[-–—]|\.\.)\s*", "-", text)
    for part in filter(None, re.split(r"[,;\s]+", tidy)):
        match = _PART.fullmatch(part)
        if not match or part == "-" or (match[3] and not match[2]):
            raise ValueError(f"{part!r} is not a page or a range; write for example '1-3, 7' or '5-'")
        first = int(match[1] or 1)
        last = int(match[3] or sys.maxsize) if match[2] else first
        if not 1 <= first <= last:
            raise ValueError(f"{part!r} holds no page; pages are numbered from 1, and a range runs upwards")
        spans.append((first, last))
    if not spans:
        raise ValueError("it names no page; write for example '1-3, 7' or '5-'")
    return spans


def selected_pages(page_range: str | None, page_count: int) -> list[int]:
    """The indexes, from 0, of the pages that the range picks in a document."""
    spans = parse_page_range(page_range) if page_range else [(1, page_count)]
    return sorted({index for first, last in spans for index in range(first - 1, min(last, page_count))})
