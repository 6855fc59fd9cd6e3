"""Measures each line with the next, to tell whether both are in one table."""

from bisect import bisect
from itertools import pairwise
from statistics import median

from mineru_spark.core.boosted_trees import Features
from mineru_spark.layout.block_types import CAPTION, NOTE, is_prose
from mineru_spark.layout.lines import MARKER
from mineru_spark.layout.parts import Line
from mineru_spark.layout.tables.columns import is_numeric, pieces_of
from mineru_spark.words.parts import Graphics

# In lines: how far to look for a row with cells, past the wrapping of one cell.
_REACH = 7
# In points. Edges that are this close were aligned on purpose.
_FLUSH = 1.0
_NEIGHBOUR_FEATURES = ("pieces", "prose", "numbers", "width")


class _Shape:
    """A line's pieces, the gaps between them, and what can be measured of it alone."""

    def __init__(self, line: Line, zone_width: float) -> None:
        text, self.line = line.text, line
        self.pieces = (
            [line]
            if len(line.phrases) == 1 and is_prose(line) and sum(map(str.isdigit, text[-6:])) < 2
            else pieces_of(line)
        )
        is_item = bool(MARKER.fullmatch(self.pieces[0].text))
        self.gaps = [(a.x1, b.x0) for a, b in pairwise(self.pieces[is_item and len(self.pieces) < 3 :])]
        self.features: dict[str, float] = {
            "pieces": len(self.pieces),
            "numbers": sum(is_numeric(each.text) for each in self.pieces),
            "figures": sum(is_numeric(each.text) and len(each.text) > 3 for each in self.pieces),
            "prose": sum(map(is_prose, self.pieces)),
            "width": max(each.width for each in self.pieces) / zone_width,
            "widest_gap": max((end - start for start, end in self.gaps), default=0) / line.size,
            "bold": line.words[-1].bold,
            "caption": bool(CAPTION.match(text) or NOTE.match(text)),
            "lower_case": sum(each.text[0].islower() for each in self.pieces) / len(self.pieces),
        }

    def keeps_gaps_of(self, other: "_Shape | None") -> float:
        """The share of the other line's gaps that this one leaves free; -1 if there is no other."""
        if not other:
            return -1
        crossed = sum(any(each.x0 < a + 1 and each.x1 > b - 1 for each in self.pieces) for a, b in other.gaps)
        return 1 - crossed / len(other.gaps)

    def flush_with(self, others: "list[_Shape]") -> float:
        """The share of its pieces that have their left, right or middle in line with a piece of the others."""
        return sum(
            any(
                abs(a.x0 - b.x0) < _FLUSH or abs(a.x1 - b.x1) < _FLUSH or abs(a.x0 + a.x1 - b.x0 - b.x1) < _FLUSH
                for other in others
                for b in other.pieces
                if b.x0 < a.x1 and a.x0 < b.x1
            )
            for a in self.pieces
        ) / len(self.pieces)


def line_pair_features(lines: list[Line], graphics: Graphics) -> list[Features]:
    """The features of each line with the next. There are none unless a line has a gap."""
    width = max(1.0, max((line.x1 for line in lines), default=0) - min((line.x0 for line in lines), default=0))
    shapes = [_Shape(line, width) for line in lines]
    rows = [at for at, shape in enumerate(shapes) if shape.gaps]
    if not rows or len(lines) < 2:
        return []
    steps = [max(1.0, b.base - a.base) for a, b in pairwise(lines)]
    ruled = _ruled_shares(lines, graphics, width)
    found: list[Features] = []
    for at, (a, b) in enumerate(pairwise(shapes)):
        place = bisect(rows, at)
        up, down = rows[max(0, place - 1) : place], rows[place : place + 1]
        above = next((shapes[each] for each in up if at - each < _REACH), None)
        below = next((shapes[each] for each in down if each - at <= _REACH), None)
        earlier, later = shapes[max(0, at - 3) : at + 1], shapes[at + 1 : at + 5]
        features = {
            "step": steps[at] / min(a.line.size, b.line.size),
            "step_to_last": steps[at] / steps[max(0, at - 1)],
            "step_to_next": steps[at] / steps[min(len(steps) - 1, at + 1)],
            "step_to_earlier": steps[at] / max(steps[max(0, at - 4) : at] or steps[:1]),
            "step_to_later": steps[at] / median(steps[at + 1 : at + 6] or steps[-1:]),
            "size_change": b.line.size / a.line.size,
            "lines_up_to_row": at - up[0] if above else _REACH,
            "lines_down_to_row": down[0] - at - 1 if below else _REACH,
            "upper_keeps_gaps": a.keeps_gaps_of(below),
            "lower_keeps_gaps": b.keeps_gaps_of(above),
            "row_above_keeps_gaps": above.keeps_gaps_of(below) if above else -1,
            "row_below_keeps_gaps": below.keeps_gaps_of(above) if below else -1,
            "upper_flush": a.flush_with(later),
            "lower_flush": b.flush_with(earlier),
            "upper_indent": (a.line.x0 - min(each.line.x0 for each in later)) / a.line.size,
            "lower_indent": (b.line.x0 - min(each.line.x0 for each in earlier)) / b.line.size,
            "upper_overhang": (a.line.x1 - max(each.line.x1 for each in later)) / a.line.size,
            "lower_overhang": (b.line.x1 - max(each.line.x1 for each in earlier)) / b.line.size,
            "drawn_interleaved": a.line.words[-1].order > b.line.words[0].order,
            "rule_between": ruled[at + 1],
            "rule_above": max(ruled[max(0, at - 2) : at + 1]),
            "rule_below": max(ruled[at + 2 : at + 5]),
            "rules_through": sum(
                rule.start < a.line.middle and rule.end > b.line.middle for rule in graphics.vertical_rules
            ),
        }
        for side, shape, near in (("upper", a, earlier[:-1]), ("lower", b, later[1:])):
            features |= {f"{side}_{name}": value for name, value in shape.features.items()}
            for name in _NEIGHBOUR_FEATURES:
                features[f"beyond_{side}_{name}"] = max((each.features[name] for each in near), default=-1)
        found.append(features)
    return found


def _ruled_shares(lines: list[Line], graphics: Graphics, width: float) -> list[float]:
    """The share of the width that the longest rule has, just above each line and below the last."""
    middles, shares = [line.middle for line in lines], [0.0] * (len(lines) + 1)
    x0, x1 = min(line.x0 for line in lines), max(line.x1 for line in lines)
    for rule in graphics.horizontal_rules:
        if lines[0].y0 - 2 * lines[0].size < rule.at < lines[-1].y1 + 2 * lines[-1].size:
            at = bisect(middles, rule.at)
            shares[at] = max(shares[at], (min(x1, rule.end) - max(x0, rule.start)) / width)
    return shares
