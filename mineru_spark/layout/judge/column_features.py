"""Measures each gap that runs down a table, to tell whether it parts two columns."""

from bisect import bisect
from itertools import pairwise
from statistics import median

from mineru_spark.core.boosted_trees import Features
from mineru_spark.layout.lines import MARKER
from mineru_spark.layout.parts import Line
from mineru_spark.layout.tables.columns import is_numeric


def column_features(rows: list[list[Line]], ruled: list[float], gaps: list[float]) -> list[Features]:
    """The features of each gap. `rows` are the lines' pieces, and `ruled` and `gaps` the x of rules and of gaps."""
    bounds, em = sorted(ruled + gaps), rows[0][0].size
    # The pieces that each column has in each line, and the lines in which a piece crosses each bound.
    columns: list[dict[int, Line]] = [{} for _ in range(len(bounds) + 1)]
    crossed: list[list[int]] = [[] for _ in bounds]
    beside: list[list[tuple[Line, Line]]] = [[] for _ in bounds]
    for number, row in enumerate(rows):
        places = [(bisect(bounds, piece.x0), bisect(bounds, piece.x1), piece) for piece in row]
        for first, last, piece in places:
            for at in range(first, last):
                crossed[at].append(number)
            if first == last:
                columns[first][number] = piece
        for (_, at, a), (after, _, b) in pairwise(places):
            if after == at + 1:
                beside[at].append((a, b))
    found: list[Features] = []
    for at in (bisect(bounds, x) - 1 for x in gaps):
        left, right, pairs, count = columns[at], columns[at + 1], beside[at], max(1, len(beside[at]))
        widths = [(b.x0 - a.x1) / em for a, b in pairs] or [-1]
        features = {
            "pairs": min(8, len(pairs)),
            "share_of_lines": len(pairs) / len(rows),
            "share_of_fewer": len(pairs) / max(1, min(len(left), len(right))),
            "crossing": sum(len(rows[each]) > 1 for each in crossed[at]) / count,
            "crossing_alone": sum(len(rows[each]) == 1 for each in crossed[at]) / count,
            "first_crossing": min(4, crossed[at][0]) if crossed[at] else -1,
            "least_width": min(widths),
            "usual_width": median(widths),
            "spread_of_widths": max(widths) - min(widths),
            "begins_text": sum(b.words[0].begins_text for _, b in pairs) / count,
            "share_ruled": len(ruled) / len(bounds),
            "is_first": not at,
        }
        found.append(features | _of_column("left", left, len(rows)) | _of_column("right", right, len(rows)))
    return found


def _of_column(side: str, column: dict[int, Line], rows: int) -> dict[str, float]:
    """The features of the pieces on one side of a gap, which are given by the number of their line."""
    pieces, count = column.values(), max(1, len(column))
    features = {
        "filled": len(column) / rows,
        "first_line": min(4, min(column, default=4)),
        "last_line": max(column, default=0) / rows,
        "numeric": sum(is_numeric(each.text) for each in pieces) / count,
        "markers": sum(not any(map(str.isalnum, each.text)) or bool(MARKER.fullmatch(each.text)) for each in pieces)
        / count,
        "lower_case": sum(each.text[:1].islower() for each in pieces) / count,
        "different": len({each.text for each in pieces}) / count,
        "flush_left": 1 - len({round(each.x0) for each in pieces}) / count,
        "flush_right": 1 - len({round(each.x1) for each in pieces}) / count,
    }
    return {f"{side}_{name}": value for name, value in features.items()}
