"""The main layout reader, which finds a page's regions from the positions and styles of its words and rules."""

from dataclasses import replace
from itertools import groupby

from mineru_spark.core.boxes import gap, share_inside
from mineru_spark.layout.block_types import classify, is_prose
from mineru_spark.layout.drop_caps import join_drop_caps
from mineru_spark.layout.equations import equations
from mineru_spark.layout.figures import figures
from mineru_spark.layout.judge.judge import Judge, shipped_judge
from mineru_spark.layout.lines import body_size, lines_of, phrases_of
from mineru_spark.layout.margins import line_numbers, listing_numbers, margin_lines
from mineru_spark.layout.order import Item, flows
from mineru_spark.layout.paragraphs import line_pitch, paragraphs
from mineru_spark.layout.parts import Cell, Line, Region
from mineru_spark.layout.table_search import TableSearch
from mineru_spark.words.parts import PageContent, Rect, Word, bounding_rect, frame_size, rect_in_frame


def regions_from_geometry(page: PageContent, tagged: list[Region], judge: Judge | None = None) -> list[Region]:
    """Groups a page's words into regions, in reading order.

    Text of each direction is read in its own frame, beginning with the direction of most words. `tagged` are the
    tables that the file declares, which are judged like any other reading.
    """
    judge = judge or shipped_judge()
    by_turns: dict[int, list[Word]] = {}
    for word in page.words:
        by_turns.setdefault(word.turns, []).append(word)
    regions: list[Region] = []
    for turns in sorted(by_turns, key=lambda each: -len(by_turns[each])):
        join_drop_caps(by_turns[turns])
        graphics = page.graphics.in_frame(turns, page.size)
        if regions:
            regions = _without_turned_grids(
                regions, PageContent(frame_size(turns, page.size), by_turns[turns], graphics, page.em), judge
            )
        if not (words := _absorb_turned_words(regions, by_turns[turns], page)):
            continue
        frame = PageContent(frame_size(turns, page.size), words, graphics, body_size(words) if regions else page.em)
        found = _read_frame(frame, [] if turns else tagged, judge, is_main=not regions)
        for region in found:
            region.turns = turns
        regions = _insert_turned(regions, found, page) if regions else found
    return regions


def _without_turned_grids(regions: list[Region], turned: PageContent, judge: Judge) -> list[Region]:
    """Drops each image region that is really the rules of a table in the `turned` frame.

    A ruled table on its side looks like a drawing with no words, until it is seen in its own frame.
    """
    turns = turned.words[0].turns
    empty = [each for each in regions if each.type == "image" and not each.lines]
    tables = TableSearch(phrases_of(turned.words), turned, judge).on_page([]) if empty else []
    places = [rect_in_frame(table.rect, regions[0].turns - turns, turned.size) for table in tables]
    return [
        each
        for each in regions
        if each not in empty or not any(share_inside(each.rect, place) > 0.7 for place in places)
    ]


def _absorb_turned_words(regions: list[Region], words: list[Word], page: PageContent) -> list[Word]:
    """Adds words of another direction to the tables and figures that they label, and returns the rest."""
    left = []
    holders = [region for region in regions if region.type in ("table", "image")]
    for phrase in phrases_of(words) if holders else []:
        turns = phrase.words[0].turns
        places = [
            (rect_in_frame(bounding_rect([phrase]), each.turns - turns, frame_size(turns, page.size)), each)
            for each in holders
        ]
        rect, holder = min(places, key=lambda place: gap(place[0], place[1].rect))
        if gap(rect, holder.rect) > (2.5 * phrase.size if holder.type == "image" else 0):
            left += phrase.words
        elif holder.cells:
            _cell_at(holder, rect).words += phrase.words
        else:
            holder.lines.append(phrase)
    return left if holders else words


def _cell_at(table: Region, rect: Rect) -> Cell:
    """The cell of a table whose row and column are nearest to the rectangle."""
    filled = [
        (cell, bounding_rect(cell.words)) for cell in table.cells if cell.words and cell.words[0].turns == table.turns
    ]
    row = min(filled, key=lambda each: abs(each[1][1] + each[1][3] - rect[1] - rect[3]))[0].row
    nearest, _ = min(filled, key=lambda each: abs(each[1][0] + each[1][2] - rect[0] - rect[2]) * each[0].column_span)
    in_row = (each for each in table.cells if 0 <= row - each.row < each.row_span)
    return next((each for each in in_row if 0 <= nearest.column - each.column < each.column_span), filled[0][0])


def _insert_turned(regions: list[Region], turned: list[Region], page: PageContent) -> list[Region]:
    """Inserts the regions of another direction, together, after the last region that begins above them."""
    main = regions[0].turns
    top = min(rect_in_frame(each.rect, main - each.turns, frame_size(each.turns, page.size))[1] for each in turned)
    at = max((at + 1 for at, each in enumerate(regions) if each.turns == main and each.y0 < top), default=0)
    if len(turned) < 4 and not any(each.cells for each in turned):  # a note up the margin interrupts nothing
        at = len(regions)
        for each in turned:
            each.type, each.in_margin = "text", True
    return [*regions[:at], *turned, *regions[at:]]


def _read_frame(page: PageContent, tagged: list[Region], judge: Judge, *, is_main: bool) -> list[Region]:
    """Reads the words of one direction: line numbers, tables, margins and figures first, and then the body.

    Figures are looked for only in the page's main direction.
    """
    words = [word for word in page.words if not word.slanted]
    numbers, words = _split_off_line_numbers(words, page)
    phrases = phrases_of(words)
    search = TableSearch(phrases, page, judge)
    tables = search.on_page(tagged)
    phrases = _without(phrases, tables)
    if tables and (prose := [word for each in phrases if is_prose(each) for word in each.words]):
        page = replace(page, em=max(page.em, body_size(prose)) if len(prose) > 30 else page.em)
    top, bottom = margin_lines(phrases, tables, page)
    pictures = figures(_without(phrases, top + bottom), tables, page) if is_main else []
    fixed = tables + pictures
    regions = [*top, *_read_body([*_without(phrases, top + bottom + pictures), *fixed], page, search), *bottom]
    classify(regions, page)
    # The notes of one column would interrupt the sentence that runs on into the next.
    regions.sort(key=lambda each: 2 if each in bottom else each.type == "page_footnote")
    return regions + _place_slanted_words([word for word in page.words if word.slanted], fixed) + numbers


def _split_off_line_numbers(words: list[Word], page: PageContent) -> tuple[list[Region], list[Word]]:
    """Returns the region of the page's or a listing's line numbers, if there is one, and the other words."""
    if numbers := line_numbers(words, page):
        return [numbers], [word for word in words if word not in numbers.words]
    if counted := listing_numbers(words):
        numbers = Region.of("aside_text", [Line([word]) for word in counted])
        return [numbers], [word for word in words if word not in counted]
    return [], words


def _without(phrases: list[Line], regions: list[Region]) -> list[Line]:
    """The phrases that none of the regions holds."""
    taken = {word for region in regions for line in region.lines for word in line.words}
    return [phrase for phrase in phrases if phrase.words[0] not in taken]


def _read_body(items: list[Item], page: PageContent, search: TableSearch) -> list[Region]:
    """Puts the body's phrases, tables and figures in reading order, and groups the phrases into regions."""
    wide_rules = [rule for rule in page.graphics.horizontal_rules if rule.end - rule.start > page.size[0] / 2]
    runs = [run for flow in flows(items, page.em, wide_rules) for run in _read_column(flow, search)]
    texts = [run[0] for run in runs if isinstance(run, tuple)]
    pitch = line_pitch(texts)
    monospace = [line for lines in texts for line in lines if line.words[0].monospace]
    all_monospace = sum(len(line.words) for line in monospace) > 0.9 * len(page.words) - 40 and _is_running_text(
        monospace
    )
    return [
        each
        for run in runs
        for each in (paragraphs(run[0], pitch, run[1], all_monospace) if isinstance(run, tuple) else [run])
    ]


def _read_column(flow: list[Item], search: TableSearch) -> list[tuple[list[Line], float] | Region]:
    """Finds a column's equations and its remaining tables.

    Returns its regions from the top, and between them each run of other lines with the column's right edge.
    """
    lines = lines_of([each for each in flow if isinstance(each, Line)])
    right = max((line.x1 for line in lines), default=0.0)
    parts: list[Item] = [*lines, *(each for each in flow if isinstance(each, Region))]
    parts.sort(key=lambda each: each.y0 if isinstance(each, Region) else each.base - 0.7 * each.size)
    for finder in (equations, search.in_column):
        parts = [found for run in _runs(parts) for found in (finder(run) if isinstance(run, list) else [run])]
    return [(run, right) if isinstance(run, list) else run for run in _runs(parts)]


def _is_running_text(lines: list[Line]) -> bool:
    """Whether monospace lines are typewritten prose and not code, which has many brackets and operators."""
    text = " ".join(line.text for line in lines)
    return (
        len(lines) > 5
        and sum(map(text.count, "{}=_<>#/\\[]")) < 0.01 * len(text)
        and sum(map(is_prose, lines)) > 0.3 * len(lines)
    )


def _runs(parts: list[Item]) -> list[list[Line] | Region]:
    """Gathers consecutive lines into lists, and leaves each region by itself."""
    runs: list[list[Line] | Region] = []
    for _, group in groupby(parts, lambda each: isinstance(each, Line) or id(each)):
        run = list(group)
        runs.append(run[0] if isinstance(run[0], Region) else [each for each in run if isinstance(each, Line)])
    return runs


def _place_slanted_words(words: list[Word], fixed: list[Region]) -> list[Region]:
    """Adds slanted words to the figure that they label, and returns regions for the rest, such as stamps.

    A table in `fixed` that has slanted words beside it loses its confidence.
    """
    regions: list[Region] = []
    for word in words:
        # The slanted names of a table's columns cannot be put into their cells.
        for table in (
            each for each in fixed if each.cells and gap(bounding_rect([word]), each.rect) < 2 * word.size < 30
        ):
            table.confidence, table.y0, table.x1 = 0.0, min(table.y0, word.y0), max(table.x1, word.x1)
        near = [
            each
            for each in fixed
            if each.type == "image" and gap(bounding_rect([word]), each.rect) < 3 * word.size < 45
        ]
        if near:
            near[0].lines.append(Line([word]))
        elif regions and regions[-1].lines[-1].words[-1].order == word.order - 1:
            regions[-1] = Region.of("text", [*regions[-1].lines, Line([word])])
        else:
            regions.append(Region.of("text", [Line([word])]))
    for region in regions:
        region.in_margin = True
    return regions
