"""Measures a page's pixels: whether it is blank, where there is writing, and which way up that is.

`ink` is always a mask that is True where a pixel differs from the paper.
"""

from dataclasses import dataclass

import numpy as np
from docvortex.image import label_components
from PIL import Image

from mineru_spark.core.boxes import Box, in_pixels

# Of 255: how far a pixel must differ from the paper to be ink.
_CONTRAST = 48
# Sizes are in pixels, on a page drawn at about 100 dpi.
_LINE_HEIGHTS = (4, 40)
_LETTER_GAP = 9
# In standard deviations: the least ascender bias that shows which way up a scan is.
_CLEAR_BIAS = 3
# Of 255: a step that is an edge, the least contrast of a label, and the most that a plain background around it varies.
_EDGE, _LABEL_CONTRAST, _PLAIN_BACKGROUND = 16, 70, 24
_LABEL_HEIGHTS = (5, 24)


@dataclass
class Writing:
    """A run of ink that looks like words, with an estimate of its letters and a count of its pixels."""

    box: Box
    letters: int
    pixels: int


def ink_of(image: Image.Image) -> np.ndarray:
    """True where a pixel differs from the paper, whatever the paper's shade."""
    grey = image.convert("L")
    paper = int(np.argmax(grey.histogram()))
    return np.asarray(grey.point(lambda shade: 255 * (abs(shade - paper) > _CONTRAST))) > 0


def is_blank(ink: np.ndarray) -> bool:
    """Whether the page has nothing but specks, and the shadows that a scanner leaves along the edges."""
    if not ink.any():
        return True
    height, width = ink.shape
    if ink[height // 10 : -height // 10, width // 10 : -width // 10].mean() > 0.01:
        return False
    x, y, w, h, pixels = components_of(ink).T
    at_edge = (x == 0) | (y == 0) | (x + w == width) | (y + h == height)
    shadow = at_edge & (np.maximum(w / width, h / height) > 0.2) & (pixels < 0.15 * ink.size)
    marks = pixels[~shadow & (np.maximum(w, h) > 3)]
    return bool(marks.sum() < 60)


def erase_boxes(ink: np.ndarray, boxes: list[Box]) -> np.ndarray:
    """A copy of the mask with the boxes, given in 0..1, and a small margin around them cleared."""
    rest = ink.copy()
    for box in boxes:
        x0, y0, x1, y1 = in_pixels(box, (ink.shape[1], ink.shape[0]), margin=2)
        rest[y0:y1, x0:x1] = False
    return rest


def crop(ink: np.ndarray, box: Box) -> np.ndarray:
    """The part of the mask inside a box that is given in 0..1."""
    x0, y0, x1, y1 = in_pixels(box, (ink.shape[1], ink.shape[0]))
    return ink[y0:y1, x0:x1]


def strokes_in(ink: np.ndarray) -> int:
    """Counts the changes from paper to ink along all rows."""
    return int(np.count_nonzero(ink[:, 1:] > ink[:, :-1]))


def writing_in(ink: np.ndarray) -> list[Writing]:
    """Finds what looks like writing in any script: low bands of ink that are crossed by many strokes."""
    if np.count_nonzero(ink) < 100:
        return []
    height, width = ink.shape
    # Rules and frames would tie the writing beside them into one component.
    ink = without_rules(ink)
    found = []
    for x, y, w, h, _ in components_of(~_vertical_runs(~ink.T, _LETTER_GAP).T).tolist():
        if _LINE_HEIGHTS[0] <= h <= _LINE_HEIGHTS[1] and w >= 2 * h:
            band = ink[y : y + h, x : x + w]
            strokes = int((band[:, 1:] & ~band[:, :-1]).sum(axis=1).max())
            if strokes >= max(4, 0.8 * w / h) and 0.12 < band.mean() < 0.8:
                box = (x / width, y / height, (x + w) / width, (y + h) / height)
                found.append(Writing(box, max(1, strokes * 2 // 3), int(band.sum())))
    return found


def label_letters(grey: np.ndarray) -> int:
    """Estimates how many letters, horizontal or vertical, stand on a plain background, as a chart's labels do."""
    edges = np.zeros(grey.shape, bool)
    edges[1:] = np.maximum(grey[1:], grey[:-1]) - np.minimum(grey[1:], grey[:-1]) > _EDGE
    edges[:, 1:] |= np.maximum(grey[:, 1:], grey[:, :-1]) - np.minimum(grey[:, 1:], grey[:, :-1]) > _EDGE
    components = components_of(without_rules(edges))
    width, height, pixels = components.T[2:]
    dense = components[pixels > 0.45 * width * height]
    return max(_horizontal_letters(grey, dense[:, :4]), _horizontal_letters(grey.T, dense[:, [1, 0, 3, 2]]))


def _horizontal_letters(grey: np.ndarray, components: np.ndarray) -> int:
    """Estimates the letters in those components that are as high as a label and have a plain background."""
    width, height = components.T[2:]
    letters = 0
    for x, y, w, h in components[(_LABEL_HEIGHTS[0] <= height) & (height <= _LABEL_HEIGHTS[1]) & (width > 2)].tolist():
        # An edge is marked on its lower side, so a component's last row is background. A panel may follow it.
        above_and_below = grey[[max(0, y - 1), y + h - 1], x : x + w]
        if np.ptp(grey[y : y + h, x : x + w]) > _LABEL_CONTRAST and np.ptp(above_and_below) < _PLAIN_BACKGROUND:
            letters += max(1, round(1.3 * w / h))
    return letters


def without_rules(ink: np.ndarray) -> np.ndarray:
    """The mask without its long horizontal and vertical runs of ink."""
    return ink & ~_vertical_runs(ink.T, 60).T & ~_vertical_runs(ink, 45)


def pixels_without_grid(ink: np.ndarray) -> int:
    """Counts the pixels of ink, leaving out thin rules. Solid shapes such as a chart's bars count."""
    solid = _vertical_runs(ink, 5) & _vertical_runs(ink.T, 5).T
    return int(np.count_nonzero(without_rules(ink) | solid))


def _vertical_runs(mask: np.ndarray, length: int) -> np.ndarray:
    """True on the pixels in vertical runs of at least `length`. Steps that double keep it to a few passes."""
    steps = [min(1 << power, length - (1 << power)) for power in range((length - 1).bit_length())]
    starts = mask
    for step in steps:
        starts = starts[:-step] & starts[step:]
    runs = np.zeros_like(mask)
    runs[: len(starts)] = starts
    for step in steps:
        runs[step:] |= runs[:-step].copy(order="K")
    return runs


def components_of(mask: np.ndarray) -> np.ndarray:
    """The connected components of a mask, each as a row of x, y, width, height and pixel count."""
    # Most rows are empty. One of each stretch is enough to keep components apart.
    inked = mask.any(axis=1)
    rows = np.flatnonzero(inked | np.roll(inked, 1))
    if not rows.size:
        return np.zeros((0, 5), int)
    components = label_components(mask[rows])[2][1:]
    components[:, 1] = rows[components[:, 1]]
    return components


def scan_angle(image: Image.Image) -> int:
    """How far a scan is turned clockwise; 0 unless its lines show that clearly.

    An upright line has more ink above its x-height than below, as capitals and ascenders outnumber descenders.
    Seen sideways there is no such bias, nor is there in some scripts, which are left as they lie.
    """
    ink = ink_of(image)
    biases = {0: _ascender_bias(ink), 90: _ascender_bias(np.rot90(ink))}
    angle = 90 if abs(biases[90]) > 1.5 * abs(biases[0]) else 0
    return 0 if abs(biases[angle]) < _CLEAR_BIAS else angle + 180 * (biases[angle] < 0)


def _ascender_bias(ink: np.ndarray) -> float:
    """How clearly the lines have more ink above their x-height than below, in standard deviations.

    It is positive for upright text, negative for text that is upside down, and 0 where the lines do not tell.
    """
    votes = []
    # In strips this narrow, columns and skew do not blur the lines.
    step = max(16, max(ink.shape) // 16)
    for strip in (ink[:, start : start + step] for start in range(0, ink.shape[1], step)):
        rows, strokes = strip.sum(axis=1), (strip[:, 1:] & ~strip[:, :-1]).sum(axis=1)
        edges = np.flatnonzero(np.diff(np.concatenate([[0], rows > 1, [0]])))
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            line = rows[start:end]
            if 8 <= len(line) <= len(rows) / 20 and np.median(strokes[start:end]) >= 5:
                core = np.flatnonzero(line > line.max() * 0.45)
                votes.append(np.sign(line[: core[0]].sum() - line[core[-1] + 1 :].sum()))
    bias = float(np.sum(votes))
    # On a page of figures, a slight bias adds up and means nothing.
    return bias / len(votes) ** 0.5 if abs(bias) > 0.2 * len(votes) else 0.0
