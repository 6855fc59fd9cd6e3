"""Finds what stands apart from the body: possible headers and footers, and line numbers down a side."""

from itertools import pairwise

from mineru_spark.layout.block_types import is_prose
from mineru_spark.layout.judge.headings import numbering_of
from mineru_spark.layout.lines import lines_of, phrases_of
from mineru_spark.layout.parts import Line, Region
from mineru_spark.layout.tables.columns import is_numeric
from mineru_spark.words.parts import PageContent, Word, bounding_rect

# Of a page's height, but no more points than on the tallest ordinary paper.
_MARGIN_SHARE, _MAX_MARGIN = 0.13, 130
_MAX_MARGIN_PHRASES = 8
# Lines are numbered each, or in fives. So many numbers make a column.
_MIN_LINE_NUMBERS = {1: 8, 5: 4}


def margin_lines(phrases: list[Line], tables: list[Region], page: PageContent) -> tuple[list[Region], list[Region]]:
    """The regions at the top, and those at the bottom, that a space parts from the rest of the page."""
    height = page.size[1]
    depth = min(_MARGIN_SHARE * height, _MAX_MARGIN)
    items: list[Line | Region] = [*phrases, *tables]
    top = _lines_near_edge([(each.y0, each.y1, each) for each in items], depth, page.em)
    bottom = _lines_near_edge([(height - each.y1, height - each.y0, each) for each in items], depth, page.em)
    return _regions(top, page.em), _regions(bottom, page.em)


def _lines_near_edge(spans: list[tuple[float, float, Line | Region]], depth: float, em: float) -> list[Line]:
    """The phrases within `depth` of the page's edge that a space parts from the body.

    `spans` say how far from that edge each item begins and ends.
    """
    found: list[Line] = []
    waiting: list[Line] = []
    reach, phrases = 0.0, [item for *_, item in spans if isinstance(item, Line)]
    for start, end, item in sorted(spans, key=lambda span: span[0]):
        if waiting and start - reach > 0.8 * min(em, waiting[-1].size) and not _runs_on(waiting, item, phrases):
            if _is_title_or_table_row(waiting, em):
                break
            found, waiting = found + waiting, []
            if any(len(each.text) > 8 for each in found):  # only a page number stands further out than that
                break
        if isinstance(item, Region) or end > depth or item.size > 1.6 * em or len(waiting) > _MAX_MARGIN_PHRASES:
            break
        waiting.append(item)
        reach = max(reach, end)
    else:
        # A heading and the short line under it are a page's body, though nothing follows them.
        found += waiting if all(each.size < 1.25 * em for each in waiting) else []
    # Lines in a row are a paragraph.
    return found if len({round(each.base) for each in found if is_prose(each)}) < 3 else []


def _is_title_or_table_row(phrases: list[Line], em: float) -> bool:
    # A title stands alone on its line; a running header in large type has a part at each end.
    has_two_parts = len(phrases) > 1 and abs(phrases[0].base - phrases[1].base) < em / 2
    is_title = phrases[0].size > 1.25 * em and not has_two_parts
    return is_title or (len(phrases) > 2 and sum(is_numeric(each.text) for each in phrases) > 1)


def _runs_on(outer: list[Line], other: Line | Region, phrases: list[Line]) -> bool:
    """Whether the `outer` phrases and the next item are lines of a widely spaced paragraph, or rows of a list."""
    line = outer[-1]
    if isinstance(other, Region) or abs(line.size - other.size) > 0.2 or abs(line.base - other.base) > 2.5 * line.size:
        return False
    row = sorted((each for each in phrases if abs(each.base - other.base) < 1), key=lambda each: each.x0)
    if min(len(outer), len(row)) > 1 and not is_prose(row[-1]):
        return abs(row[0].x0 - min(each.x0 for each in outer)) < 2 * line.size
    upper, lower = sorted((line, other), key=lambda each: each.base)
    is_flush = upper.width > 0.8 * lower.width and abs(upper.x0 - lower.x0) < 2 * line.size
    return is_flush and is_prose(upper) and not lower.text.isdecimal()


def _regions(phrases: list[Line], em: float) -> list[Region]:
    """Groups a margin's phrases into text regions that are marked `in_margin`."""
    groups: list[list[Line]] = []
    for line in lines_of(phrases):
        # A page number stands far from the running title, and a heading's number a tab from its words.
        is_heading = numbering_of(line.text) and (line.size > 1.05 * em or line.words[0].bold)
        above = groups[-1][-1] if groups else line
        if any(b.x0 - a.x1 > (8 if is_heading else 2.5) * line.size for a, b in pairwise(line.phrases)):
            groups += [[phrase] for phrase in line.phrases]
        elif is_prose(above) and 0 < line.base - above.base < 1.7 * line.size and line.x0 < above.x1:
            groups[-1].append(line)
        else:
            groups.append([line])
    return [Region("text", *bounding_rect(lines), lines, in_margin=True) for lines in groups]


def line_numbers(words: list[Word], page: PageContent) -> Region | None:
    """Finds a column of numbers down the left or right side that count the page's lines, as in a legal filing."""
    numbers = sorted((word for word in words if word.text.isdecimal() and len(word.text) < 5), key=lambda word: word.x1)
    if len(numbers) < min(_MIN_LINE_NUMBERS.values()):
        return None
    for outermost in (numbers[0], numbers[-1]):
        column = [each for each in numbers if each.x0 < outermost.x1 + 1 and each.x1 > outermost.x0 - 1]
        column.sort(key=lambda each: each.base)
        steps = [int(b.text) - int(a.text) for a, b in pairwise(column)]
        every = max(_MIN_LINE_NUMBERS, key=steps.count)
        is_counting = len(column) >= _MIN_LINE_NUMBERS[every] and steps.count(every) >= 0.85 * len(steps)
        if is_counting and _counts_lines(column, every, words, page.size[1]):
            return Region.of("aside_text", [Line([word]) for word in column])
    return None


def _counts_lines(column: list[Word], every: int, words: list[Word], page_height: float) -> bool:
    """Whether a column of numbers has running text on one side only, with about `every` lines for each number."""
    x0, x1 = min(each.x0 for each in column), max(each.x1 for each in column)
    beside = [word for word in words if column[0].y0 < word.base < column[-1].y1 and word not in column]
    is_outside = all(word.x0 > x1 for word in beside) or all(word.x1 < x0 for word in beside)
    is_tall = column[-1].base - column[0].base > 0.45 * page_height
    lines = lines_of(phrases_of(beside))
    # The rows of a numbered table have cells, and the items of a list begin with capitals.
    has_cells = sum(len(line.phrases) > 1 for line in lines) >= 0.4 * len(lines)
    has_right_count = (is_tall or len(lines) <= every * len(column)) and len(lines) < 2.2 * every * len(column)
    return is_outside and has_right_count and not has_cells and any(line.text[0].islower() for line in lines)


def listing_numbers(words: list[Word]) -> list[Word]:
    """Finds the small line numbers down the left side of a code listing."""
    largest = max((word.size for word in words if word.monospace), default=0)
    numbers = [word for word in words if word.text.isdecimal() and len(word.text) < 5 and word.size < 0.95 * largest]
    found: list[Word] = []
    for number in sorted(numbers, key=lambda word: word.base):
        on_line = (word for word in words if abs(word.base - number.base) < 0.5 * word.size and word is not number)
        near = (word for word in on_line if abs(word.x0 - number.x1) < 20 * word.size)
        if code := min(near, key=lambda word: word.x0, default=None):
            is_small = number.size < 0.95 * code.size and number.base > code.base - 0.15 * code.size
            found += [number] if code.monospace and is_small and code.x0 > number.x1 + 0.3 * code.size else []
        elif found and int(number.text) == int(found[-1].text) + 1 and abs(number.x1 - found[-1].x1) < 1:
            found.append(number)  # that of a blank line
    return found
