"""Marks the regions that may be misread. It needs no ground truth: it asks only whether they fit the page's words."""

from collections import Counter
from itertools import pairwise

from mineru_spark.core.labels import Reason
from mineru_spark.layout.block_types import is_prose
from mineru_spark.layout.contents import is_table_of_contents
from mineru_spark.layout.lines import lines_of, phrases_of
from mineru_spark.layout.parts import Cell, Line, Region
from mineru_spark.layout.tables.columns import is_numeric
from mineru_spark.words.parts import PageContent, Word

_FLOWING = ("text", "list_item", "title", "caption", "footnote", "page_footnote")
# So many lines in a row make a pattern, and fewer may be chance.
_MIN_RUN = 3
_MAX_CELL_LINES = 20
_MAX_LOOSE_LABELS = 60
# A line, and the region that holds it.
_HeldLine = tuple[Line, Region]


def check_regions(regions: list[Region], page: PageContent) -> list[Region]:
    """Sets `doubt` on each region that may be misread, and returns the same list.

    Words that no region holds are added in a doubtful region of their own, so that none is lost.
    """
    held = Counter(id(word) for region in regions for word in region.words)
    regions += _regions_for_lost_words([word for word in page.words if id(word) not in held])
    for region in regions:
        if region.type != "equation" and _has_broken_text(region):
            region.doubt = Reason.BROKEN_ENCODING
        if held.total() > len(held) and any(held[id(word)] > 1 for word in region.words):
            region.doubt = Reason.DOUBTFUL_ORDER
        _check_by_type(region)
    _check_flow([region for region in regions if region.type in _FLOWING and not region.in_margin])
    return regions


def _regions_for_lost_words(lost: list[Word]) -> list[Region]:
    """A doubtful text region for each direction that the words have."""
    regions = []
    for turns in {word.turns for word in lost}:
        regions.append(Region.of("text", lines_of(phrases_of([word for word in lost if word.turns == turns]))))
        regions[-1].turns, regions[-1].doubt = turns, Reason.DOUBTFUL_ORDER
    return regions


def _check_by_type(region: Region) -> None:
    """Doubts every display equation, and each table whose cells are implausible or hold columns of prose."""
    if region.type == "equation":
        region.doubt = Reason.DISPLAY_EQUATION
    elif region.type == "table" and not region.doubt and not _is_plausible_table(region):
        region.doubt = Reason.DOUBTFUL_TABLE
    elif region.cells and not region.doubt and _holds_running_text(region):
        region.doubt = Reason.DOUBTFUL_ORDER


def _has_broken_text(region: Region) -> bool:
    """Whether a region has a garbled or unreadable word. A lone unreadable sign is an ornament, and does not count."""
    words = region.words
    return any(word.garbled or (word.unreadable and (len(word.text) > 1 or len(words) > 1)) for word in words)


def _is_plausible_table(table: Region) -> bool:
    """False for a table that is nearly empty, has a column of text in a cell, or has run numbers together."""
    filled = [cell for cell in table.cells if cell.words]
    if not filled or any(_is_a_column_of_text(cell) for cell in filled):
        return False
    stacked, fused = Counter[int](), Counter[int]()
    for cell in filled:
        if len(cell.words) > 1 and not cell.is_header:
            down, across = _numbers_in(cell)
            stacked[cell.row] += down > 2 or (down == 2 and not any("(" in word.text for word in cell.words))
            fused[cell.column] += across > 1
    # Labels strewn over a map or a plan fall into rows and columns too, but leave nearly all cells empty.
    if len(filled) < 0.2 * len(table.cells) and not any(cell.is_header and cell.words for cell in table.cells[1:3]):
        return False
    return max(stacked.values(), default=0) < 2 and max(fused.values(), default=0) < 2


def _holds_running_text(table: Region) -> bool:
    """Whether a table is really columns of prose: in several, cell after cell begins within a sentence."""
    filled = [cell for cell in table.cells if cell.words]
    within = Counter(cell.column for cell in filled if len(cell.words) > 3 and cell.words[0].text[0].islower())
    return sum(count >= _MIN_RUN for count in within.values()) > 1 and within.total() > 0.4 * len(filled)


def _is_a_column_of_text(cell: Cell) -> bool:
    """Whether a cell has so many words and lines, in several sizes, that it must be a page's column."""
    words = cell.words
    return (
        len(words) > 150
        and words[-1].base - words[0].base > _MAX_CELL_LINES * words[0].size
        and len({round(word.size) for word in words if word.text.isalpha()}) > 1
    )


def _numbers_in(cell: Cell) -> tuple[int, int]:
    """How many numbers stand under each other in a cell, and how many beside each other."""
    if sum(is_numeric(word.text) for word in cell.words) < 0.7 * len(cell.words):
        return 0, 0
    lines = lines_of(phrases_of(cell.words))
    apart = (
        sum(
            b.x0 - a.x1 > 0.6 * a.size and a.text[-1].isdigit() and b.text[-1].isdigit()
            for a, b in pairwise(line.words)
        )
        for line in lines
    )
    return sum(is_numeric(line.text) and line.text[-1] not in "-–" for line in lines), 1 + max(apart)


def _check_flow(regions: list[Region]) -> None:
    """Doubts the order of text regions that seem to be columns, a table or scattered labels, read as paragraphs."""
    lines = [(line, region) for region in regions for line in region.lines]
    for find in (_read_across_a_gap, _jumping_between_columns, _with_numbers_in_rows, _with_scattered_labels):
        for region in find(lines):
            region.doubt = region.doubt or Reason.DOUBTFUL_ORDER


def _read_across_a_gap(lines: list[_HeldLine]) -> list[Region]:
    """The regions in which several lines in a row cross one gap, between columns of prose or of numbers."""
    runs: list[list[_HeldLine]] = [[]]
    for line, region in lines:
        has_gap = len(line.phrases) > 1
        if runs[-1] and not (has_gap and _shares_gap(runs[-1][-1][0], line)):
            runs.append([])
        if has_gap:
            runs[-1].append((line, region))
    doubtful = (run for run in runs if len(run) >= _MIN_RUN and _are_columns_or_grid([line for line, _ in run]))
    return [region for run in doubtful for _, region in run]


def _jumping_between_columns(lines: list[_HeldLine]) -> list[Region]:
    """The regions whose lines jump from side to side, as they do when columns with unaligned lines are read across."""
    jumps = [region for (above, _), (line, region) in pairwise(lines) if _jumps_across(above, line)]
    return jumps if len(jumps) >= _MIN_RUN else []


def _with_numbers_in_rows(lines: list[_HeldLine]) -> list[Region]:
    """The regions with lone numbers beside other lone numbers, which is what a table cut into its columns leaves."""
    numbers = [(line, region) for line, region in lines if is_numeric(line.text)]
    rows = Counter(round(line.base) for line, _ in numbers)
    if sum(count > 1 for count in rows.values()) < _MIN_RUN:
        return []
    return [region for line, region in numbers if rows[round(line.base)] > 1]


def _with_scattered_labels(lines: list[_HeldLine]) -> list[Region]:
    """The regions with labels that are scattered over a map or a plan: short, many, and aligned with nothing."""
    loose = [(each, region) for line, region in lines for each in line.phrases if len(each.words) < 3]
    are_most = len(loose) > max(_MAX_LOOSE_LABELS, 0.5 * sum(len(line.phrases) for line, _ in lines))
    if are_most and len({round(each.x0) for each, _ in loose}) > 0.4 * min(len(loose), 300):
        return [region for _, region in loose]
    return []


def _jumps_across(above: Line, line: Line) -> bool:
    """Whether two lines of prose are side by side, but at slightly different heights."""
    is_beside = (line.x0 > above.x1 or line.x1 < above.x0) and 0 < line.base - above.base < line.size
    return is_beside and is_prose(above) and is_prose(line)


def _shares_gap(above: Line, line: Line) -> bool:
    """Whether a line closely follows the one above, and has a gap between phrases in the same place."""
    gaps = [[(a.x1, b.x0) for a, b in pairwise(each.phrases)] for each in (above, line)]
    is_next = 0 < line.base - above.base < 3 * line.size
    return is_next and any(min(a[1], b[1]) - max(a[0], b[0]) > 0.7 * line.size for a in gaps[0] for b in gaps[1])


def _are_columns_or_grid(lines: list[Line]) -> bool:
    """Whether several of the lines have two phrases of prose, or two numbers, and they are no table of contents."""
    in_columns = sum(sum(map(is_prose, line.phrases)) > 1 for line in lines)
    in_grid = sum(sum(is_numeric(each.text) for each in line.phrases[1:]) > 1 for line in lines)
    return (in_columns >= _MIN_RUN or in_grid >= _MIN_RUN) and not is_table_of_contents(lines)
