"""Finds a page's rules and drawings in its pixels."""

import numpy as np
from docvortex.image import label_components

from mineru_spark.words.parts import Drawing, Graphics, Rect, Rule

# Of 255. The shading of a table's rows can be as light as this.
_MIN_EDGE = 6
# In pixels: the gaps of a dotted line, the thickness of a rule, and the squares in which ink is gathered.
_DOT_GAP = 4
_THICKNESS = 3
_SQUARE = 3
# In ems. Shorter lines are parts of tick boxes and icons.
_MIN_RULE = 1.5
# With more long edges than this in one direction, none is taken for a rule.
_MAX_RULES = 3000


def graphics_in(background: np.ndarray, scale: float, em: float, ignored: list[Rect]) -> Graphics:
    """Finds the rules and drawings in `background`, a grey image of the page without its text.

    `scale` is pixels a point, and `em` is the body text's size. `ignored` are the boxes of photographs and form fields,
    whose edges would be taken for rules.
    """
    horizontal_edges, vertical_edges = _edges(background), _edges(background.T).T
    for rect in ignored:
        x0, y0, x1, y1 = (max(0, round(value * scale)) for value in rect)
        horizontal_edges[max(0, y0 - 1) : y1 + 2, max(0, x0 - 1) : x1 + 2] = False
        vertical_edges[max(0, y0 - 1) : y1 + 2, max(0, x0 - 1) : x1 + 2] = False
    edges = horizontal_edges | vertical_edges
    if not edges.any():
        return Graphics()
    min_length = max(8, round(_MIN_RULE * em * scale))
    horizontal, vertical = _rules(horizontal_edges, min_length), _rules(vertical_edges.T, min_length)
    squares = _in_squares(edges)
    curved = squares.copy()
    for view, rules in ((curved, horizontal), (curved.T, vertical)):
        for first, last, start, end in rules:
            view[max(0, first - 1) // _SQUARE : (last + 1) // _SQUARE + 1, start // _SQUARE : end // _SQUARE + 1] = (
                False
            )
    count, labels, components = label_components(squares)[:3]
    curves = np.bincount(labels[curved], minlength=count)[1:] * _SQUARE / scale
    corners = np.hstack([components[1:, :2], components[1:, :2] + components[1:, 2:4]]) * _SQUARE / scale
    return Graphics(
        horizontal_rules=[
            Rule((a + b) / 2 / scale, start / scale, end / scale, b > a) for a, b, start, end in horizontal
        ],
        vertical_rules=[Rule((a + b) / 2 / scale, start / scale, end / scale, b > a) for a, b, start, end in vertical],
        drawings=[Drawing(tuple(rect), each) for rect, each in zip(corners.tolist(), curves.tolist(), strict=True)],
    )


def _edges(grey: np.ndarray) -> np.ndarray:
    """True where a pixel differs from the one above it."""
    edges = np.zeros_like(grey, bool)
    np.greater(np.maximum(grey[1:], grey[:-1]) - np.minimum(grey[1:], grey[:-1]), _MIN_EDGE, out=edges[1:])
    return edges


def _in_squares(mask: np.ndarray) -> np.ndarray:
    """Shrinks a mask to one value for each square of _SQUARE pixels, which is True if any of its pixels is."""
    height, width = (side - side % _SQUARE for side in mask.shape)
    rows = np.logical_or.reduce([mask[at:height:_SQUARE, :width] for at in range(_SQUARE)])
    return np.logical_or.reduce([rows[:, at::_SQUARE] for at in range(_SQUARE)])


def _rules(edges: np.ndarray, min_length: int) -> list[list[int]]:
    """Finds long horizontal edges, each as [first row, last row, start, end]. A line's two edges are one rule."""
    rows = np.flatnonzero(np.add.reduce(edges.view(np.uint8), axis=1, dtype=np.uint16) >= min_length // 2)
    if not rows.size:
        return []
    padded = np.zeros((len(rows), edges.shape[1] + _DOT_GAP + 2), bool)
    padded[:, 1 : edges.shape[1] + 1] = edges[rows]
    flat = padded.ravel()
    starts, ends = np.flatnonzero(flat[1:] != flat[:-1]).reshape(-1, 2).T
    firsts = np.flatnonzero(np.concatenate([[True], starts[1:] - ends[:-1] > _DOT_GAP]))
    starts, ends = starts[firsts], np.maximum.reduceat(ends, firsts)
    long = ends - starts >= min_length
    row, start = np.divmod(starts[long], padded.shape[1])
    runs = zip(rows[row].tolist(), start.tolist(), (start + (ends - starts)[long]).tolist(), strict=True)
    rules: list[list[int]] = []
    near: list[list[int]] = []
    for y, x0, x1 in runs if len(row) < _MAX_RULES else ():
        near = [rule for rule in near if y - rule[1] <= _THICKNESS and y - rule[0] <= 2 * _THICKNESS]
        touched = [rule for rule in near if x0 <= rule[3] and rule[2] <= x1]
        if not touched:
            rules.append([y, y, x0, x1])
            near.append(rules[-1])
            continue
        touched[0][1:] = y, min(x0, *(rule[2] for rule in touched)), max(x1, *(rule[3] for rule in touched))
        for joined in touched[1:]:
            near.remove(joined)
            rules.remove(joined)
    return rules
