"""The check on a reading. It needs no ground truth: it asks only whether the regions fit the page's words."""

from collections import Counter
from itertools import pairwise

from mineru_spark.core.labels import Reason
from mineru_spark.layout.block_types import is_prose
from mineru_spark.layout.contents import is_contents
from mineru_spark.layout.lines import lines_of, phrases_of
from mineru_spark.layout.parts import Cell, Line, Region
from mineru_spark.layout.tables.columns import is_numeric
from mineru_spark.words.parts import PageContent

_FLOWING = ("text", "list_item", "title", "caption", "footnote", "page_footnote")
# So many lines in a row make a pattern, and fewer may be chance.
_RUN = 3
_MAX_CELL_LINES = 20
_MAX_LOOSE_LABELS = 60


def check_regions(regions: list[Region], page: PageContent) -> list[Region]:
    """The regions with their doubts set, and with every word in exactly one of them."""
    held = Counter(id(word) for region in regions for word in region.words)
    if lost := [word for word in page.words if id(word) not in held]:
        for turns in {word.turns for word in lost}:
            regions.append(Region.of("text", lines_of(phrases_of([word for word in lost if word.turns == turns]))))
            regions[-1].turns, regions[-1].doubt = turns, Reason.DOUBTFUL_ORDER
    for region in regions:
        words = region.words
        if any(word.garbled or word.unreadable for word in words) and region.type != "equation":
            region.doubt = Reason.BROKEN_ENCODING if _matters(region) else region.doubt
        if held.total() > len(held) and any(held[id(word)] > 1 for word in words):
            region.doubt = Reason.DOUBTFUL_ORDER
        if region.type == "equation":
            region.doubt = Reason.DISPLAY_EQUATION
        elif region.type == "table" and not region.doubt and not _table_holds(region):
            region.doubt = Reason.DOUBTFUL_TABLE
        elif region.cells and not region.doubt and _holds_running_text(region):
            region.doubt = Reason.DOUBTFUL_ORDER
    _check_flow([region for region in regions if region.type in _FLOWING and not region.in_margin])
    return regions


def _matters(region: Region) -> bool:
    """A lone sign with no character, apart from any word, is an ornament."""
    return any(
        word.garbled or (word.unreadable and (len(word.text) > 1 or len(region.words) > 1)) for word in region.words
    )


def _table_holds(table: Region) -> bool:
    filled = [cell for cell in table.cells if cell.words]
    if not filled or any(_is_a_column_of_text(cell) for cell in filled):
        return False
    stacked, fused = Counter[int](), Counter[int]()
    for cell in filled:
        if len(cell.words) > 1 and not cell.is_header:
            down, across = _figures_in(cell)
            stacked[cell.row] += down > 2 or (down == 2 and not any("(" in word.text for word in cell.words))
            fused[cell.column] += across > 1
    # Labels strewn over a map or a plan fall into rows and columns too, but leave nearly all cells empty.
    if len(filled) < 0.2 * len(table.cells) and not any(cell.is_header and cell.words for cell in table.cells[1:3]):
        return False
    return max(stacked.values(), default=0) < 2 and max(fused.values(), default=0) < 2


def _holds_running_text(table: Region) -> bool:
    """Columns of prose taken for a table: in several of them, cell after cell begins within a sentence."""
    filled = [cell for cell in table.cells if cell.words]
    within = Counter(cell.column for cell in filled if len(cell.words) > 3 and cell.words[0].text[0].islower())
    return sum(count >= _RUN for count in within.values()) > 1 and within.total() > 0.4 * len(filled)


def _is_a_column_of_text(cell: Cell) -> bool:
    words = cell.words
    return (
        len(words) > 150
        and words[-1].base - words[0].base > _MAX_CELL_LINES * words[0].size
        and len({round(word.size) for word in words if word.text.isalpha()}) > 1
    )


def _figures_in(cell: Cell) -> tuple[int, int]:
    """How many figures stand under each other in a cell, and how many beside each other."""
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
    """No line of a paragraph crosses a gap between columns, and words that stand in a grid are in a table."""
    lines = [(line, region) for region in regions for line in region.lines]
    run: list[tuple[Line, Region]] = []
    for line, region in [*lines, (None, None)]:
        if line and region and len(line.phrases) > 1 and (not run or _shares_gap(run[-1][0], line)):
            run.append((line, region))
            continue
        if len(run) >= _RUN and (doubt := _doubt_in([each for each, _ in run])):
            for _, holder in run:
                holder.doubt = holder.doubt or doubt
        run = [(line, region)] if line and region and len(line.phrases) > 1 else []
    # Columns whose lines are not level are read across as lines that jump from one side to the other.
    jumps = [region for (above, _), (line, region) in pairwise(lines) if _jumps_across(above, line)]
    for region in jumps if len(jumps) >= _RUN else []:
        region.doubt = region.doubt or Reason.DOUBTFUL_ORDER
    # A table that was cut into its columns leaves figures alone on their lines, beside each other.
    figures = [(line, region) for line, region in lines if is_numeric(line.text)]
    rows = Counter(round(line.base) for line, _ in figures)
    if sum(count > 1 for count in rows.values()) >= _RUN:
        for line, region in figures:
            region.doubt = region.doubt or (Reason.DOUBTFUL_ORDER if rows[round(line.base)] > 1 else None)
    # Labels strewn over a map or a plan: short, many, and flush with nothing.
    loose = [(each, region) for line, region in lines for each in line.phrases if len(each.words) < 3]
    are_most = len(loose) > max(_MAX_LOOSE_LABELS, 0.5 * sum(len(line.phrases) for line, _ in lines))
    if are_most and len({round(each.x0) for each, _ in loose}) > 0.4 * min(len(loose), 300):
        for _, region in loose:
            region.doubt = region.doubt or Reason.DOUBTFUL_ORDER


def _jumps_across(above: Line, line: Line) -> bool:
    is_beside = (line.x0 > above.x1 or line.x1 < above.x0) and 0 < line.base - above.base < line.size
    return is_beside and is_prose(above) and is_prose(line)


def _shares_gap(above: Line, line: Line) -> bool:
    gaps = [[(a.x1, b.x0) for a, b in pairwise(each.phrases)] for each in (above, line)]
    is_next = 0 < line.base - above.base < 3 * line.size
    return is_next and any(min(a[1], b[1]) - max(a[0], b[0]) > 0.7 * line.size for a in gaps[0] for b in gaps[1])


def _doubt_in(lines: list[Line]) -> Reason | None:
    in_columns = sum(sum(map(is_prose, line.phrases)) > 1 for line in lines)
    in_grid = sum(sum(is_numeric(each.text) for each in line.phrases[1:]) > 1 for line in lines)
    return Reason.DOUBTFUL_ORDER if (in_columns >= _RUN or in_grid >= _RUN) and not is_contents(lines) else None
