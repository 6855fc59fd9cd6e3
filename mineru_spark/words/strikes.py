"""Finds the text that is struck out, whether by a drawn line or by an annotation, in the page's pixels."""

import numpy as np

# Of 255: how far a line must differ from the paper, and how far plain paper may.
_CONTRAST, _PLAIN = 40, 12
# In ems above the baseline: where the paper is sampled. A strike lies among the inner ones.
_HEIGHTS, _INNER = np.linspace(-0.02, 0.72, 16), slice(4, 13)
# In ems beyond the text. A line that is still there is a rule or a chart's grid line.
_BEYOND = np.array([0.5, 1.0, 1.5])
_WORD_GAP = 0.15


def are_struck(places: np.ndarray, background: np.ndarray, scale: float) -> np.ndarray:
    """For each glyph or word, whether a thin line passes through it that ends where the text does.

    Each row of `places` holds an x0, x1, baseline and size in points, in reading order. `background` is the page
    without its text, upright for this text, at `scale` pixels a point.
    """
    x0, x1, base, em = places.T * scale
    height, width = background.shape

    def column(at: np.ndarray, x: np.ndarray, heights: np.ndarray = _HEIGHTS) -> np.ndarray:
        rows = (base[at, None] - em[at, None] * heights).astype(int).clip(0, height - 1)
        return background[rows, x.astype(int).clip(0, width - 1)[:, None]]

    def line_rows(at: np.ndarray, x: np.ndarray) -> np.ndarray:
        """For these places, at which inner heights a thin line on plain paper passes through the column `x`."""
        shades = column(at, x)
        off = abs(shades - np.median(shades, axis=1, keepdims=True))
        is_thin = ((off < _PLAIN).sum(axis=1) >= 8) & ((off[:, 1:3].min(axis=1) < _PLAIN) & (off[:, -1] < _CONTRAST))
        return (off[:, _INNER] > _CONTRAST) & is_thin[:, None]

    struck = np.zeros(len(places), bool)
    inked = np.flatnonzero(np.ptp(column(np.arange(len(places)), (x0 + x1) / 2, _HEIGHTS[3:13]), axis=1) > _CONTRAST)
    if not inked.size:
        return struck
    along = [line_rows(inked, (x0 + share * (x1 - x0))[inked]) for share in (0.25, 0.5, 0.75)]
    crossed = inked[np.logical_and.reduce(along).any(axis=1)]
    gap = np.where(abs(np.diff(base)) < 0.5 * em[1:], abs(x0[1:] - x1[:-1]) / em[1:], np.inf)
    gap = np.concatenate([[np.inf], gap, [np.inf]])
    ends = np.flatnonzero((np.diff(crossed) > 1) | np.isinf(gap[crossed[1:]])) + 1
    for run in np.split(crossed, ends) if crossed.size else ():
        first, last = run[0], run[-1]
        on_left = line_rows(np.full(3, first), x0[first] - _BEYOND * em[first]).any(axis=1).all()
        on_right = line_rows(np.full(3, last), x1[last] + _BEYOND * em[last]).any(axis=1).all()
        # A line that comes from afar and ends within a word only points at it.
        is_whole = min(gap[first], gap[last + 1]) > _WORD_GAP
        struck[run] = not (on_left or on_right) or (is_whole and on_left != on_right)
    return struck
