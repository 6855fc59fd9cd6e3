"""Tables of contents, which are neither tables nor headings."""

import re
from itertools import pairwise

from mineru_spark.layout.parts import Line

_PAGE_NUMBER = re.compile(r"(?:\s|\.\.|…)(\d{1,4}|[ivxl]{1,6})$")


def page_named_by(line: Line) -> str | None:
    """The page number at the end of an entry, after leading dots or a gap."""
    is_led = "..." in line.text or ". . ." in line.text or "……" in line.text
    if not (is_led or (len(line.phrases) > 1 and len(line.phrases[-1].words) == 1)):
        return None
    titles = sum(len(phrase.text) > 8 or any(map(str.isalpha, phrase.text)) for phrase in line.phrases[:-1])
    has_one_title = titles <= 2 and len(line.phrases) <= 3 + is_led and sum(map(str.isalpha, line.text)) > 2
    found = _PAGE_NUMBER.search(line.text)
    return found[1] if found and has_one_title else None


def is_contents(lines: list[Line]) -> bool:
    """Titles, each with a page number that is no smaller than the last."""
    pages = [page for line in lines if (page := page_named_by(line))]
    numbers = [int(page) for page in pages if page.isdecimal()]
    rising = sum(a <= b for a, b in pairwise(numbers))
    # In a table of figures, the middle column would be a figure too.
    with_figures = sum(len(line.phrases) > 2 and line.phrases[-2].text[-1].isdigit() for line in lines)
    in_columns = sum(len(line.phrases) > 1 for line in lines)
    is_list = len(numbers) >= 3 and len(pages) >= 0.8 * in_columns and with_figures < 0.3 * len(pages)
    return is_list and rising >= 0.85 * (len(numbers) - 1) and len(pages) >= 0.3 * len(lines)
