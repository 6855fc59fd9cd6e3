"""A scan apart from its words: its skew, its rules, and its drawings without the scanner's noise."""

import cv2
import numpy as np

from mineru_spark.words.parts import Rect

# In degrees. Under the least, turning would only blur the page.
_MAX_SKEW, _LEAST_SKEW = 20, 0.08
_MAX_POINTS = 40_000
# Of 255: how far ink differs from its ground, and how far noise may.
_INK, _RULE, _NOISE = 50, 30, 28
# In pixels at 200 dpi: the thickest stroke, and a length that no letter of ordinary type has.
_STROKE, _RULE_LENGTH = 9, 84


def skew_of(grey: np.ndarray) -> float:
    """The angle at which the ink falls into the sharpest rows, or for a page on its side, columns."""
    inked = np.argwhere(_strokes(grey) > _INK)
    if len(inked) < 500:
        return 0.0
    chance = np.random.default_rng(0)
    # On whole pixels they would fall into rows at an angle of 0, whatever the page's is.
    y, x = (inked[chance.integers(0, len(inked), _MAX_POINTS)] + chance.random((_MAX_POINTS, 2))).T

    def sharpness(degrees: float, band: int) -> float:
        sin, cos = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
        counts = (np.bincount(((at - at.min()) / band).astype(int)) for at in (y * cos - x * sin, x * cos + y * sin))
        return max(float(np.square(np.diff(each)).sum()) for each in counts)

    # The cost of an angle outweighs a chart's slanted lines.
    rough = max(np.arange(-_MAX_SKEW, _MAX_SKEW, 0.4), key=lambda each: sharpness(each, 8) / (1 + abs(each) / 10))
    fine = float(max(rough + np.arange(-0.4, 0.4, 0.04), key=lambda each: sharpness(each, 2)))
    return fine if abs(fine) >= _LEAST_SKEW and sharpness(fine, 2) > 1.05 * sharpness(0, 2) else 0.0


def deskew(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The page without its skew and with its corners, and the matrix that takes a place back to where it was."""
    if not (angle := skew_of(grey)):
        return grey, np.eye(2, 3)
    size = np.array(grey.shape[::-1])
    matrix = cv2.getRotationMatrix2D((size / 2).tolist(), angle, 1)
    grown = abs(matrix[:, :2]) @ size
    matrix[:, 2] += (grown - size) / 2
    paper = float(np.median(grey[::8, ::8]))
    level = cv2.warpAffine(grey, matrix, grown.astype(int).tolist(), flags=cv2.INTER_CUBIC, borderValue=(paper,))
    return level, cv2.invertAffineTransform(matrix)


def rules_in(grey: np.ndarray) -> np.ndarray:
    """True on thin straight lines. The stem of a large letter is a short one, but it meets no long one."""
    strokes = _strokes(grey)
    long, short = (_straight(strokes, length) for length in (_RULE_LENGTH, _RULE_LENGTH // 2))
    count, lumps = cv2.connectedComponents(short.view(np.uint8))
    return (np.bincount(lumps[long], minlength=count) > 0)[lumps] & short


def _straight(strokes: np.ndarray, length: int) -> np.ndarray:
    found = np.zeros(strokes.shape, bool)
    for along, across in (((1, length | 1), (2, 1)), ((length | 1, 1), (1, 2))):
        # A thin line steps from one row of pixels to the next.
        widened = cv2.dilate(strokes, np.ones(across, np.uint8))
        faintest = cv2.morphologyEx(widened, cv2.MORPH_OPEN, np.ones(along, np.uint8))
        # The feet of bold serifs run together too, but fade between the letters.
        found |= (faintest > _RULE) & (faintest > cv2.blur(widened, along[::-1]) // 2)
    return found & (strokes > _RULE / 2)


def without_rules(grey: np.ndarray, rules: np.ndarray) -> np.ndarray:
    """An engine would read a rule as a letter, and run two cells together."""
    return np.where(cv2.dilate(rules.view(np.uint8), np.ones((3, 3), np.uint8)), _ground(grey), grey)


def background_of(grey: np.ndarray, rules: np.ndarray, words: list[Rect]) -> np.ndarray:
    """At half the size: the page without its words, as flat as if it had been drawn. `grey` has no rules."""
    bare = grey.copy()
    for rect in words:
        x0, y0, x1, y1 = (max(0, round(value + more)) for value, more in zip(rect, (-4, -4, 4, 4), strict=True))
        if (part := grey[y0:y1, x0:x1]).size:
            bare[y0:y1, x0:x1] = np.median(part[:, [0, -1]])
    small = _halved(bare)
    ground = cv2.medianBlur(small, 13)
    flat = np.where(cv2.absdiff(small, ground) > _NOISE, small, ground)
    flat[_halved(rules.view(np.uint8) * 255) > 0] = 0
    return flat


def _halved(grey: np.ndarray) -> np.ndarray:
    return cv2.resize(grey, [max(1, side // 2) for side in grey.shape[::-1]], interpolation=cv2.INTER_AREA)


def _ground(grey: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((_STROKE, _STROKE), np.uint8))


def _strokes(grey: np.ndarray) -> np.ndarray:
    """How much darker than its ground each pixel is."""
    return _ground(grey) - grey
