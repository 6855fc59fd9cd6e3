"""Finds the order in which the shapes on a slide are read, from their places."""

from typing import TypeAlias

# Left, top, right and bottom, in points.
Box: TypeAlias = tuple[float, float, float, float]
_ACROSS, _DOWN = 0, 1
# Text boxes are drawn larger than their text, so neighbours often overlap by this many points.
_OVERLAP = 6
# Rows whose heights differ by less are entries of a list, such as labels with values. Others are parts of cards.
_LIKE_HEIGHTS = 1.5


def reading_order(boxes: dict[int, Box]) -> list[int]:
    """Returns the keys of the boxes in reading order, by cutting the slide into rows and columns."""
    rows, columns = _strips(boxes, _DOWN), _strips(boxes, _ACROSS)
    if len(rows) < 2 and len(columns) < 2:
        return sorted(boxes, key=lambda key: (boxes[key][1], boxes[key][0]))
    if len(columns) < 2:
        parts = _with_columns_joined(rows)
    else:
        heights = [max(box[3] for box in row.values()) - min(box[1] for box in row.values()) for row in rows]
        parts = rows if len(rows) > 1 and max(heights) < _LIKE_HEIGHTS * min(heights) else columns
    return [key for part in parts for key in reading_order(part)]


def _strips(boxes: dict[int, Box], way: int) -> list[dict[int, Box]]:
    """Parts the boxes at each gap that none of them reaches over."""
    strips: list[dict[int, Box]] = []
    end = float("-inf")
    for key, box in sorted(boxes.items(), key=lambda each: each[1][way]):
        if box[way] > end:
            strips.append({})
        strips[-1][key] = box
        end = max(end, box[way], box[way + 2] - _OVERLAP)
    return strips


def _with_columns_joined(rows: list[dict[int, Box]]) -> list[dict[int, Box]]:
    """Joins the neighbouring rows that share columns, as the headings of cards and the texts below them do."""
    joined = rows[:1]
    for row in rows[1:]:
        if len(_strips(joined[-1], _ACROSS)) > 1 and len(_strips(joined[-1] | row, _ACROSS)) > 1:
            joined[-1] = joined[-1] | row
        else:
            joined.append(row)
    return joined
