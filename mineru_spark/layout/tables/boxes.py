"""Reads a grid of rules box by box, as in a form whose boxes each hold a label and its value."""

from bisect import bisect

from mineru_spark.core.table import TableCell
from mineru_spark.layout.parts import Cell, Line
from mineru_spark.layout.tables.columns import pieces_of
from mineru_spark.layout.tables.frames import TOUCH
from mineru_spark.words.parts import Graphics, Rect


def cells_by_box(lines: list[Line], frame: Rect, rules: Graphics) -> list[Cell]:
    """A cell for the words between the same four rules, and empty ones for the rest."""
    horizontal, vertical = rules.horizontal_rules, rules.vertical_rules
    boxes: dict[Rect, list[Line]] = {}
    for piece in (piece for line in lines for piece in pieces_of(line, vertical)):
        x, y = piece.x0 + min(piece.size, piece.width) / 2, piece.middle
        left, right = _around(x, [rule.at for rule in vertical if rule.start < y < rule.end], frame[0], frame[2])
        top, bottom = _around(y, [rule.at for rule in horizontal if rule.start < x < rule.end], frame[1], frame[3])
        boxes.setdefault((left, top, right, bottom), []).append(piece)
    xs, ys = _distinct([box[0] for box in boxes]), _distinct([box[1] for box in boxes])
    places: dict[tuple[int, int], Cell] = {}
    for (left, top, _, _), pieces in boxes.items():
        place = bisect(ys, top) - 1, bisect(xs, left) - 1
        places.setdefault(place, TableCell(*place)).words += [word for piece in pieces for word in piece.words]
    for left, top, right, bottom in boxes:
        cell = places[bisect(ys, top) - 1, bisect(xs, left) - 1]
        down, across = bisect(ys, bottom - TOUCH) - cell.row, bisect(xs, right - TOUCH) - cell.column
        covered = [(cell.row + y, cell.column + x) for y in range(down) for x in range(across)]
        if len(covered) > cell.row_span * cell.column_span and all(places.get(each, cell) is cell for each in covered):
            places |= dict.fromkeys(covered, cell)
            cell.row_span, cell.column_span = max(down, cell.row_span), max(across, cell.column_span)
    every = (places.get((y, x)) or TableCell(y, x) for y in range(len(ys)) for x in range(len(xs)))
    return list(dict.fromkeys(every))


def _around(at: float, rules: list[float], start: float, end: float) -> tuple[float, float]:
    """The nearest rule before a place and the nearest after it, or else the frame's sides."""
    return max([start, *(each for each in rules if each < at)]), min([end, *(each for each in rules if each > at)])


def _distinct(edges: list[float]) -> list[float]:
    """The edges in order, with only the first of those that touch."""
    kept: list[float] = []
    for edge in sorted(edges):
        if not kept or edge - kept[-1] > TOUCH:
            kept.append(edge)
    return kept
