"""Recognizes tables of contents, so that their entries are taken for neither table rows nor headings."""

import re
from itertools import pairwise

from mineru_spark.layout.parts import Line

_LEADER = re.compile(r"(?:[.·_-] ?){3}|… ?[….]")
# "12", "xii", and "B-4" where each part counts its own pages. Capitals such as "II" need a leader before them.
_PAGE_NUMBER = re.compile(r"(?:[\s…·_]|\.\.|--)((?:\w{1,2}-)?\d{1,4}|[ivxl]{1,6}|(?<![^.…·_-] )[IVXL]{1,6})$")
_PART_NUMBER = re.compile(r"(?:\S+ )?(?:[A-Za-z][.)]|[A-Z]$|[\dIVX]+)[\d.:)]*|\W")


def entry_page_number(line: Line) -> str | None:
    """The page number that ends a line after a leader or a gap, or None if the line is no entry of contents."""
    found, has_leader = _PAGE_NUMBER.search(line.text[-10:]), _LEADER.search(line.text[-16:])
    if not found or not (has_leader or (len(line.phrases) > 1 and len(line.phrases[-1].words) == 1)):
        return None
    is_numbered = len(line.phrases) == 3 and _PART_NUMBER.fullmatch(line.phrases[0].text)
    has_one_title = len(line.phrases) <= (4 if has_leader else 3 if is_numbered else 2)
    return found[1] if has_one_title and sum(map(str.isalpha, line.text)) > 2 else None


def is_table_of_contents(lines: list[Line]) -> bool:
    """Whether the lines are mostly titles, each with a page number that is no smaller than the last."""
    pages = [page for line in lines if (page := entry_page_number(line))]
    numbers = [int(page) for page in pages if page.isdecimal()]
    rising = sum(a <= b for a, b in pairwise(numbers))
    # In a table of numbers, the middle column would be a number too.
    with_numbers = sum(len(line.phrases) > 2 and line.phrases[-2].text[-1].isdigit() for line in lines)
    in_columns = sum(len(line.phrases) > 1 for line in lines)
    is_list = len(pages) >= max(3, 0.8 * in_columns, 0.3 * len(lines)) and with_numbers < 0.3 * len(pages)
    # A column of "x" is ticks, and one of "2-3" is ranges.
    are_pages = len(numbers) >= 3 or (len(set(pages)) >= 3 and any(_LEADER.search(line.text) for line in lines))
    return is_list and are_pages and rising >= 0.85 * (len(numbers) - 1)
