"""Finds the tables that rules mark out: grids, and stacks of horizontal rules."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from mineru_spark.core.boxes import share_inside
from mineru_spark.layout.block_types import CAPTION, NOTE, is_prose
from mineru_spark.layout.contents import entry_page_number, is_table_of_contents
from mineru_spark.layout.lines import MARKER, lines_of
from mineru_spark.layout.parts import Line, Region
from mineru_spark.layout.tables.columns import is_numeric, pieces_of
from mineru_spark.layout.tables.grid import table_of
from mineru_spark.words.parts import Graphics, PageContent, Rect, Rule

# In points: how near two rules must come to touch.
_TOUCH = 3.5
_MAX_CHART_LABELS = 60


def ruled_tables(phrases: list[Line], page: PageContent) -> list[Region]:
    """The page's ruled tables, as regions. Charts, framed passages and tables of contents are left out."""
    graphics, found = page.graphics, []
    if len(graphics.horizontal_rules) < 2:
        return []

    def take(table: Region | None) -> None:
        """Keeps a candidate that is a real table, and removes its phrases from those still to be placed."""
        nonlocal phrases
        if (
            table
            and not _is_chart(table, page)
            and not _lists_contents(table, phrases)
            and not _are_cards(table, page.em)
        ):
            taken = {id(phrase) for line in table.lines for phrase in line.phrases}
            phrases = [phrase for phrase in phrases if id(phrase) not in taken]
            found.append(table)

    frames = _grids(graphics, phrases)
    for at, frame in enumerate(frames):
        later = [each for each in frames[at + 1 :] if share_inside(frame, each) < 0.5]
        take(_table_in_grid(frame, [each for each in phrases if not any(map(each.lies_in, later))], graphics))
    free = [rule for rule in graphics.horizontal_rules if not any(_contains_rule(table.rect, rule) for table in found)]
    for stack in _stacks(free, page.em):
        for frame in list(_tabular_runs(stack, phrases, graphics)):
            take(_table_in_stack(frame, phrases, graphics))
    return found


def _are_cards(table: Region, em: float) -> bool:
    """Whether a grid is really framed passages side by side, each under a heading of its own."""
    headed = [
        cell
        for cell in table.cells
        if cell.row and cell.words and cell.words[0].size > 1.12 * em and cell.words[0].bold
    ]
    return (
        len(headed) > 1 and sum(len(cell.words) > 15 for cell in table.cells) >= len(headed) and len(table.cells) < 20
    )


def _lists_contents(table: Region, phrases: list[Line]) -> bool:
    """Whether a narrow table is part of a table of contents that the page's phrases make up."""
    return (
        all(cell.column < 3 for cell in table.cells)
        and any(map(entry_page_number, table.lines))
        and is_table_of_contents(lines_of(phrases))
    )


def _contains_rule(rect: Rect, rule: Rule) -> bool:
    return rect[1] - _TOUCH < rule.at < rect[3] + _TOUCH and rect[0] < (rule.start + rule.end) / 2 < rect[2]


def _grids(graphics: Graphics, phrases: list[Line]) -> list[Rect]:
    """The outline of each set of touching rules that has a vertical rule inside it, the smallest first."""
    if not graphics.vertical_rules:
        return []
    horizontal, vertical = np.array(graphics.horizontal_rules)[:, :3], np.array(graphics.vertical_rules)[:, :3]
    touches = (horizontal[:, 1, None] - _TOUCH < vertical[:, 0]) & (vertical[:, 0] < horizontal[:, 2, None] + _TOUCH)
    touches &= (vertical[:, 1] - _TOUCH < horizontal[:, 0, None]) & (horizontal[:, 0, None] < vertical[:, 2] + _TOUCH)
    frames, left = [], touches.any(axis=1)
    while left.any():
        connected = np.arange(len(horizontal)) == left.argmax()
        while ((grown := touches[:, touches[connected].any(axis=0)].any(axis=1)) != connected).any():
            connected = grown
        left &= ~connected
        across, down = horizontal[connected], vertical[touches[connected].any(axis=0)]
        x0, x1 = min(across[:, 1].min(), down[:, 0].min()), max(across[:, 2].max(), down[:, 0].max())
        y0, y1 = min(across[:, 0].min(), down[:, 1].min()), max(across[:, 0].max(), down[:, 2].max())
        if ((down[:, 0] > x0 + 2 * _TOUCH) & (down[:, 0] < x1 - 2 * _TOUCH)).any():
            frames.append((float(x0), float(y0), float(x1), float(y1)))
    return sorted(
        _join_stacked_frames(frames, phrases), key=lambda frame: (frame[2] - frame[0]) * (frame[3] - frame[1])
    )


def _join_stacked_frames(frames: list[Rect], phrases: list[Line]) -> list[Rect]:
    """Merges frames of one width that lie above each other, as rows that are boxed one by one do."""
    merged: list[Rect] = []
    for x0, y0, x1, y1 in sorted(frames, key=lambda frame: frame[1]):
        for at, above in enumerate(merged):
            if (
                abs(above[0] - x0) < _TOUCH
                and abs(above[2] - x1) < _TOUCH
                and _is_space_between_rows((x0, above[3], x1, y0), phrases)
            ):
                merged[at] = (x0, above[1], x1, max(y1, above[3]))
                break
        else:
            merged.append((x0, y0, x1, y1))
    return merged


def _is_space_between_rows(strip: Rect, phrases: list[Line]) -> bool:
    """Whether the strip between two frames is thin, or holds only a line such as a subheading."""
    height = strip[3] - strip[1]
    if height < 2 * _TOUCH:
        return True
    inside = [each for each in phrases if each.lies_in(strip)]
    return bool(inside) and all(height < 1.7 * each.size and not CAPTION.match(each.text) for each in inside)


def _table_in_grid(frame: Rect, phrases: list[Line], graphics: Graphics) -> Region | None:
    """Reads the table in a grid of rules. None if the grid is empty or holds columns of text."""
    lines = lines_of([phrase for phrase in phrases if phrase.lies_in(frame)])
    lines, rect = _without_caption_and_notes(lines, frame, graphics)
    rules = sum(
        rect[1] + _TOUCH < rule.at < rect[3] - _TOUCH
        for rule in graphics.horizontal_rules
        if _contains_rule(frame, rule)
    )
    if not lines or (
        rules < 2 and sum(map(is_prose, (each for line in lines for each in line.phrases))) > len(lines) > 5
    ):
        return None  # columns of text with a rule between them
    return table_of(_with_outer_rows(lines, rect, phrases, graphics), graphics, rect)


def _without_caption_and_notes(lines: list[Line], frame: Rect, graphics: Graphics) -> tuple[list[Line], Rect]:
    """Cuts a caption above the inner vertical rules, and notes below them, from a grid's lines and its frame."""
    x0, y0, x1, y1 = frame
    top, bottom = _extent_of_inner_rules(frame, graphics)
    above, below = [line for line in lines if line.middle < top], [line for line in lines if line.middle > bottom]
    if above and (CAPTION.match(above[0].text) or len(above) > 2) and all(len(line.phrases) < 3 for line in above):
        lines, y0 = lines[len(above) :], top
    are_rows = sum(len(line.phrases) > 2 for line in below) > 0.3 * len(below)
    if below and not are_rows and (NOTE.match(below[0].text) or any(map(is_prose, below))):
        lines, y1 = lines[: -len(below)], bottom
    return lines, (x0, y0, x1, y1)


def _extent_of_inner_rules(frame: Rect, graphics: Graphics) -> tuple[float, float]:
    """The top and the bottom of the vertical rules inside a frame, apart from its sides."""
    x0, y0, x1, y1 = frame
    inner = [rule for rule in graphics.vertical_rules if x0 + 2 * _TOUCH < rule.at < x1 - 2 * _TOUCH]
    inner = [rule for rule in inner if rule.start < y1 and rule.end > y0]
    return min(rule.start for rule in inner), max(rule.end for rule in inner)


def _stacks(rules: list[Rule], em: float) -> list[list[Rule]]:
    """Groups long horizontal rules that have the same ends, the longest first. Pieces of one rule are joined first."""
    joined: list[Rule] = []
    for rule in sorted(rules, key=lambda each: (round(each.at / 2), each.start)):
        if joined and abs(rule.at - joined[-1].at) < 2 and rule.start - joined[-1].end < em:
            joined[-1] = joined[-1]._replace(end=max(rule.end, joined[-1].end))
        else:
            joined.append(rule)
    stacks: list[list[Rule]] = []
    for rule in (each for each in joined if each.end - each.start > 6 * em):
        alike = (each for each in stacks if abs(each[0].start - rule.start) < em and abs(each[0].end - rule.end) < em)
        if stack := next(alike, None):
            stack.append(rule)
        else:
            stacks.append([rule])
    return sorted((stack for stack in stacks if len(stack) > 1), key=lambda stack: stack[0].start - stack[0].end)


def _tabular_runs(stack: list[Rule], phrases: list[Line], graphics: Graphics) -> Iterator[Rect]:
    """Yields the outline of each stretch of a stack in which the text between the rules looks like table rows."""
    x0, x1 = min(rule.start for rule in stack), max(rule.end for rule in stack)
    top, rows = None, 0
    for upper, lower in pairwise([*stack, stack[-1]._replace(at=stack[-1].at + 0.01)]):
        beside = [each for each in phrases if upper.at <= each.middle < lower.at and each.x1 > x0 and each.x0 < x1]
        lines = lines_of(beside)
        is_last = lower.at > stack[-1].at
        fits = all(each.x0 > x0 - each.size and each.x1 < x1 + each.size for each in beside)
        if not is_last and fits and _is_tabular(lines, lower.at - upper.at, x1 - x0, graphics):
            if lines:
                top, rows = upper.at if top is None else top, rows + sum(len(pieces_of(each, [])) > 1 for each in lines)
        elif top is not None:
            if rows:
                yield x0, top, x1, upper.at
            top, rows = None, 0


def _is_tabular(lines: list[Line], height: float, width: float, graphics: Graphics) -> bool:
    """Whether the lines between two rules, in a space of this height and width, may be rows of a table."""
    if not lines:
        return height < 12
    if (
        CAPTION.match(lines[0].text)
        or CAPTION.match(lines[-1].text)
        or height > 4 * sum(each.size for each in lines) + 20
    ):
        return False
    with_cells = [line for line in lines if _has_cells(line)]
    wide = sum(any(each.width > 0.75 * width and is_prose(each) for each in line.phrases) for line in lines)
    if len(lines) <= 2:
        return bool(with_cells) or not wide
    in_columns = sum(sum(map(is_prose, line.phrases)) > 1 and len(line.phrases) <= 3 for line in lines)
    return (
        wide <= 0.15 * len(lines)
        and len(with_cells) >= 0.12 * len(lines)
        and (in_columns < 0.4 * len(lines) or len(lines) < 8)
    )


def _has_cells(line: Line) -> bool:
    """Whether a line has several phrases or several numbers, and is not a list item."""
    pieces = line.phrases if len(line.phrases) > 1 else pieces_of(line, [])
    if len(pieces) == 2 and MARKER.fullmatch(pieces[0].text):
        return False
    return len(line.phrases) > 1 or sum(is_numeric(each.text) for each in pieces) > 1


def _table_in_stack(frame: Rect, phrases: list[Line], graphics: Graphics) -> Region | None:
    """Reads the table between horizontal rules. None if the lines are contents, code, or too sparse."""
    lines = lines_of([phrase for phrase in phrases if phrase.lies_in(frame)])
    if (
        not lines
        or is_table_of_contents(lines)
        or sum(line.share("monospace") > 0.9 and not _has_cells(line) for line in lines) > 0.3 * len(lines)
    ):
        return None
    lines = _with_outer_rows(lines, frame, phrases, graphics)
    table = table_of(lines, graphics, frame) if sum(map(_has_cells, lines)) >= 2 else None
    return table if table and is_filled(table) else None


def _with_outer_rows(lines: list[Line], frame: Rect, phrases: list[Line], graphics: Graphics) -> list[Line]:
    """A table's lines, with a header that stands above its first rule and any rows that follow its last."""
    x0, y0, x1, y1 = frame
    widest = max((pieces_of(line, graphics.vertical_rules) for line in lines), key=len)
    gaps = [(a.x1, b.x0) for a, b in pairwise(widest)]
    outside = lines_of([each for each in phrases if each.x1 > x0 and each.x0 < x1 and not y0 <= each.middle <= y1])
    above: list[Line] = []
    below: list[Line] = []
    for line in [each for each in outside if each.middle < y0][::-1]:
        if not _is_outer_row(line, (above[0].y0 if above else y0) - line.y1, frame, gaps, may_be_wrapped=False):
            break
        above.insert(0, line)
    for line in [each for each in outside if each.middle > y1]:
        distance = line.y0 - (below[-1].y1 if below else y1)
        if not _is_outer_row(line, distance, frame, gaps, may_be_wrapped=bool(above or below)):
            break
        below.append(line)
    return above + lines + below


def _is_outer_row(
    line: Line, distance: float, frame: Rect, gaps: list[tuple[float, float]], *, may_be_wrapped: bool
) -> bool:
    """Whether a line at `distance` from a table belongs to it, by leaving the gaps between its columns free.

    With `may_be_wrapped`, the line may also be the rest of a cell in the row above.
    """
    kept = sum(not any(each.x0 < a and each.x1 > b for each in line.phrases) for a, b in gaps)
    keeps_all = kept == len(gaps) > 1
    if distance > (2.2 if keeps_all else 1.2) * line.size or CAPTION.match(line.text) or NOTE.match(line.text):
        return False
    is_inside = line.x0 > frame[0] - line.size and line.x1 < frame[2] + line.size
    is_row = _has_cells(line) and len(line.phrases) >= (len(gaps) + 1) / 2 and kept >= 0.7 * len(gaps)
    is_columns_of_text = sum(each.text[0].islower() and len(each.words) > 3 for each in line.phrases) >= 2
    is_wrapped = may_be_wrapped and keeps_all and line.x0 > gaps[0][0] and distance < 0.6 * line.size
    return is_inside and ((is_row and not is_columns_of_text) or is_wrapped)


def is_filled(table: Region) -> bool:
    """Whether enough rows have something in several columns."""
    rows: dict[int, int] = {}
    for cell in table.cells:
        rows[cell.row] = rows.get(cell.row, 0) + bool(cell.words)
    return sum(count > 1 for count in rows.values()) >= max(2, 0.4 * len(rows))


def _is_chart(table: Region, page: PageContent) -> bool:
    """Whether a table is really a chart, which has grid lines and labels too, but an axis, curves or few full cells."""
    x0, y0, x1, y1 = table.rect
    inside = [
        each
        for each in page.graphics.drawings
        if each.rect[0] < x1 and each.rect[2] > x0 and each.rect[1] < y1 and each.rect[3] > y0
    ]
    curves = sum(each.curves for each in inside if max(each.width, each.height) > 3 * page.em)
    filled = sum(bool(cell.words) for cell in table.cells) / len(table.cells)
    first_row = [cell for cell in table.cells if cell.row == 0]
    is_headed = sum(bool(cell.words) for cell in first_row) >= max(2, 0.7 * len(first_row))
    if _has_axis(table) or (filled < 0.75 and _is_ragged(table)):
        return True
    if curves > 0.5 * (x1 - x0 + y1 - y0):
        return (filled < 0.7 and filled * len(table.cells) < _MAX_CHART_LABELS) or not is_headed
    return filled < 0.4 and not is_headed and not (filled > 0.2 and is_filled(table))


def _has_axis(table: Region) -> bool:
    """Whether the lines begin with numbers that fall in equal steps, with little beside them."""
    labels = [line.phrases[0].text.rstrip("%").replace(",", "").replace("−", "-") for line in table.lines]
    values = [float(text) for text in labels if re.fullmatch(r"-?\d+(\.\d+)?", text)]
    steps = [round(a - b, 6) for a, b in pairwise(values)]
    even = sum(a == b > 0 for a, b in pairwise(steps))
    return even >= max(2, 0.6 * len(steps)) and sum(bool(cell.words) for cell in table.cells) < 0.7 * len(table.cells)


def _is_ragged(table: Region) -> bool:
    """Whether no row has most columns filled and many cells span, as with bars or the boxes of a diagram."""
    columns = max(cell.column + cell.column_span for cell in table.cells)
    fullest = max(Counter(cell.row for cell in table.cells if cell.words).values())
    return fullest < 0.7 * columns and sum(cell.row_span * cell.column_span > 1 for cell in table.cells) > 0.25 * len(
        table.cells
    )
