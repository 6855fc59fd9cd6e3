"""Prepares a scan for OCR and layout: corrects its skew, finds and removes its rules, and smooths away noise."""

import cv2
import numpy as np

from mineru_spark.words.parts import Rect

# In degrees. Under the least, turning would only blur the page.
_MAX_SKEW, _MIN_SKEW = 20, 0.08
# So many pixels of ink are sampled to measure the skew.
_MAX_POINTS = 40_000
# Of 255: how far ink and a rule must differ from their background, and how far noise may.
_INK, _RULE, _NOISE = 50, 30, 28
# In pixels at 200 dpi: the thickest stroke, and a length that no letter of ordinary type has.
_STROKE, _RULE_LENGTH = 9, 84


def skew_of(grey: np.ndarray) -> float:
    """The scan's skew in degrees, or 0 if it is too small or unclear to correct.

    It is the angle at which the ink falls into the sharpest rows, or for a page on its side, columns.
    """
    inked = np.argwhere(_strokes(grey) > _INK)
    if len(inked) < 500:
        return 0.0
    random = np.random.default_rng(0)
    # On whole pixels they would fall into rows at an angle of 0, whatever the page's is.
    y, x = (inked[random.integers(0, len(inked), _MAX_POINTS)] + random.random((_MAX_POINTS, 2))).T

    def sharpness(degrees: float, band: int) -> float:
        """How sharply the ink falls into rows or columns of `band` pixels when it is turned by this angle."""
        sin, cos = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
        counts = (np.bincount(((at - at.min()) / band).astype(int)) for at in (y * cos - x * sin, x * cos + y * sin))
        return max(float(np.square(np.diff(each)).sum()) for each in counts)

    # The cost of an angle outweighs a chart's slanted lines.
    rough = max(np.arange(-_MAX_SKEW, _MAX_SKEW, 0.4), key=lambda each: sharpness(each, 8) / (1 + abs(each) / 10))
    fine = float(max(rough + np.arange(-0.4, 0.4, 0.04), key=lambda each: sharpness(each, 2)))
    return fine if abs(fine) >= _MIN_SKEW and sharpness(fine, 2) > 1.05 * sharpness(0, 2) else 0.0


def deskew(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the straightened image, enlarged to keep its corners, and the matrix from it back to the original."""
    if not (angle := skew_of(grey)):
        return grey, np.eye(2, 3)
    size = np.array(grey.shape[::-1])
    matrix = cv2.getRotationMatrix2D((size / 2).tolist(), angle, 1)
    grown = abs(matrix[:, :2]) @ size
    matrix[:, 2] += (grown - size) / 2
    paper = float(np.median(grey[::8, ::8]))
    straightened = cv2.warpAffine(grey, matrix, grown.astype(int).tolist(), flags=cv2.INTER_CUBIC, borderValue=(paper,))
    return straightened, cv2.invertAffineTransform(matrix)


def rules_in(grey: np.ndarray) -> np.ndarray:
    """A mask that is True on the scan's thin straight lines.

    A short line counts only if it meets a long one, which the stem of a large letter does not.
    """
    strokes = _strokes(grey)
    long, short = (_straight_lines(strokes, length) for length in (_RULE_LENGTH, _RULE_LENGTH // 2))
    count, components = cv2.connectedComponents(short.view(np.uint8))
    return (np.bincount(components[long], minlength=count) > 0)[components] & short


def _straight_lines(strokes: np.ndarray, length: int) -> np.ndarray:
    """True on horizontal and vertical strokes that are at least `length` pixels long."""
    found = np.zeros(strokes.shape, bool)
    for along, across in (((1, length | 1), (2, 1)), ((length | 1, 1), (1, 2))):
        # A thin line steps from one row of pixels to the next.
        widened = cv2.dilate(strokes, np.ones(across, np.uint8))
        faintest = cv2.morphologyEx(widened, cv2.MORPH_OPEN, np.ones(along, np.uint8))
        # The feet of bold serifs run together too, but fade between the letters.
        found |= (faintest > _RULE) & (faintest > cv2.blur(widened, along[::-1]) // 2)
    return found & (strokes > _RULE / 2)


def without_rules(grey: np.ndarray, rules: np.ndarray) -> np.ndarray:
    """Paints over the rules, as an OCR engine would read a rule as a letter and run two cells together."""
    return np.where(cv2.dilate(rules.view(np.uint8), np.ones((3, 3), np.uint8)), _local_background(grey), grey)


def background_of(grey: np.ndarray, rules: np.ndarray, words: list[Rect]) -> np.ndarray:
    """Rebuilds the page without its words and its noise, at half the size, for finding graphics.

    `grey` is the scan without its rules. They are drawn back in from the mask `rules`.
    """
    bare = grey.copy()
    for rect in words:
        x0, y0, x1, y1 = (max(0, round(value + more)) for value, more in zip(rect, (-4, -4, 4, 4), strict=True))
        if (part := grey[y0:y1, x0:x1]).size:
            bare[y0:y1, x0:x1] = np.median(part[:, [0, -1]])
    small = _halved(bare)
    smoothed = cv2.medianBlur(small, 13)
    flat = np.where(cv2.absdiff(small, smoothed) > _NOISE, small, smoothed)
    flat[_halved(rules.view(np.uint8) * 255) > 0] = 0
    return flat


def _halved(grey: np.ndarray) -> np.ndarray:
    return cv2.resize(grey, [max(1, side // 2) for side in grey.shape[::-1]], interpolation=cv2.INTER_AREA)


def _local_background(grey: np.ndarray) -> np.ndarray:
    """The shade of the paper around each pixel, with strokes filled in."""
    return cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((_STROKE, _STROKE), np.uint8))


def _strokes(grey: np.ndarray) -> np.ndarray:
    """How much darker each pixel is than the paper around it."""
    return _local_background(grey) - grey
