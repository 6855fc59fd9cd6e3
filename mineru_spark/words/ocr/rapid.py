"""The OCR engine RapidOCR, with the two models in its wheel: one detects lines, and one recognizes each."""

from dataclasses import replace
from itertools import groupby
from statistics import fmean

import cv2
import numpy as np

from mineru_spark.words.ocr.networks import find_lines, read_line
from mineru_spark.words.ocr.results import OcrLine, Token
from mineru_spark.words.parts import rect_in_frame

# Lines are found as well at this scale as at full size, in two fifths of the time.
_DETECTION_SCALE, _MIN_DETECTION_EDGE = 0.62, 640
# So many of the longest lines, cut to so many times their height, tell which way up the text is.
_SAMPLE_LINES, _SAMPLE_LENGTH = 3, 10
# In pixels, at each end of a line that is cut out to be read.
_PADDING = 4


def read_lines(grey: np.ndarray, _languages: str) -> list[OcrLine]:
    """Detects and recognizes the lines in a grey image, in any direction. The models need no language."""
    groups = _boxes_by_direction(grey)
    # Lines are found better upright, which is worth finding them again.
    if turns := max(groups, key=lambda each: len(groups[each])):
        grey = np.rot90(grey, turns)
        groups = _boxes_by_direction(grey)
    lines = [_recognize_line(grey, box, own) for own, boxes in groups.items() for box in boxes]
    return [replace(line, turns=(line.turns + turns) % 4) for line in lines]


def _boxes_by_direction(grey: np.ndarray) -> dict[int, np.ndarray]:
    """Detects lines, and groups their boxes by the direction of their text, in quarter turns."""
    boxes = _detect_lines(grey)
    if not len(boxes):
        return {0: boxes}
    sides = boxes[:, 2:] - boxes[:, :2]
    # A lone digit is taller than it is wide, so only a long box shows its direction.
    is_long = sides.max(axis=1) > np.maximum(1.8 * sides.min(axis=1), 1.7 * np.median(sides.min(axis=1)))
    is_tall = sides[:, 1] > sides[:, 0]
    is_tall[~is_long] = sides[is_long & is_tall, 1].sum() > sides[is_long & ~is_tall, 0].sum()
    return {
        _best_orientation(grey, each, ways): each
        for each, ways in ((boxes[~is_tall], (0, 2)), (boxes[is_tall], (3, 1)))
    }


def _detect_lines(grey: np.ndarray) -> np.ndarray:
    """The box of each line of text, as a row of x0, y0, x1 and y1 in pixels."""
    scale = max(_DETECTION_SCALE, min(1.0, _MIN_DETECTION_EDGE / max(grey.shape)))
    size = np.maximum(32, np.round(np.array(grey.shape[::-1]) * scale / 32) * 32).astype(int)
    corners = find_lines(cv2.resize(grey, size.tolist(), interpolation=cv2.INTER_AREA)) * grey.shape[::-1] / size
    return np.hstack([corners.min(axis=1), corners.max(axis=1)]).round().astype(int)


def _best_orientation(grey: np.ndarray, boxes: np.ndarray, ways: tuple[int, int]) -> int:
    """Chooses between two opposite directions by reading the longest lines in both.

    The model can read many lines upside down too, but with less confidence.
    """
    longest = sorted(boxes, key=lambda box: -max(box[2:] - box[:2]))[:_SAMPLE_LINES]

    def mean_confidence(turns: int) -> float:
        lines = [_recognize_line(grey, box, turns, _SAMPLE_LENGTH) for box in longest]
        return fmean([token.confidence for line in lines for token in line.tokens] or [0])

    usual = mean_confidence(ways[0])
    return ways[1] if usual < 0.98 and mean_confidence(ways[1]) > max(usual + 0.02, 0.7) else ways[0]


def _recognize_line(grey: np.ndarray, box: np.ndarray, turns: int, longest: int = 10_000) -> OcrLine:
    """Reads the text in one box, cut to a length of at most `longest` times its height."""
    frame = np.rot90(grey, turns)
    x0, y0, x1, y1 = map(int, rect_in_frame(box.tolist(), turns, grey.shape[::-1]))
    x0, x1 = max(0, x0 - _PADDING), min(frame.shape[1], x1 + _PADDING, x0 + longest * (y1 - y0))
    read = read_line(np.ascontiguousarray(frame[y0:y1, x0:x1]))
    letters = [(text, x0 + middle * (x1 - x0), confidence) for text, middle, confidence in read]
    words = (list(word) for is_space, word in groupby(letters, lambda each: each[0].isspace()) if not is_space)
    return OcrLine((x0, y0, x1, y1), turns, list(map(_token, words)))


def _token(letters: list[tuple[str, float, float]]) -> Token:
    """Joins letters, each with its centre and confidence, into a word.

    The word's confidence is the lowest of its letters' and digits'. Punctuation is left out, as the model wavers
    between kinds of dashes and quotes.
    """
    text, middles, scores = zip(*letters, strict=True)
    confidence = min([score for letter, _, score in letters if letter.isalnum()] or [letters[0][2]])
    return Token("".join(text), middles[0], middles[-1], confidence, list(middles), list(scores))
