"""Sections: the runs of pages whose text layer is read together, so that running headers can be seen.

They depend on the page count alone and are of even length. So no last section is short, and a page gives the same
blocks whichever pages were asked for and however the work was spread.
"""

import math

MAX_SECTION_PAGES = 12


def _section_count(page_count: int) -> int:
    return math.ceil(page_count / MAX_SECTION_PAGES)


def section_number(page_index: int, page_count: int) -> int:
    """Returns which section a page is in, counted from 0."""
    return page_index * _section_count(page_count) // page_count


def section_of(page_index: int, page_count: int) -> range:
    """Returns the indexes of the pages in this page's section."""
    number, sections = section_number(page_index, page_count), _section_count(page_count)
    start = math.ceil(number * page_count / sections)
    stop = math.ceil((number + 1) * page_count / sections)
    return range(start, stop)
