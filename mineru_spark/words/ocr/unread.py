"""Tells what on a scan is not print that OCR has read: specks, stamps and the like, and writing that it missed."""

import numpy as np
from PIL import Image

from mineru_spark.core.boxes import gap, share_inside, union
from mineru_spark.words import ink
from mineru_spark.words.ocr.chances import UNREAD
from mineru_spark.words.parts import Rect, Word

_MIN_UNREAD_LETTERS = 12
# Times the body's size, and in letters. Print that is larger or longer is seldom hard to read.
_OUTSIZE, _LONGEST_WORD = 1.4, 25


def is_speck(line: list[Word]) -> bool:
    """Whether an OCR line is only dust, or a detail of a drawing, that was taken for a letter or two."""
    is_small = line[-1].x1 - line[0].x0 < 2 * line[0].size
    return is_small and len(line) == 1 and not line[0].text.isdecimal() and (line[0].confidence or 0) < 0.5


def is_picture(line: list[Word], em: float) -> bool:
    """Whether an OCR line is probably no print: a stamp, a logo, handwriting, a barcode or a row of ornaments."""
    chances = [word.confidence for word in line if word.confidence is not None]
    if not chances or max(chances) >= 0.5:
        return False
    is_odd = line[0].size > _OUTSIZE * em or any(len(word.text) > _LONGEST_WORD for word in line)
    return is_odd or any(word.text == UNREAD for word in line)


def unread_writing(background: np.ndarray, scale: float, read: list[Rect]) -> list[Rect]:
    """The areas outside the `read` rectangles that still look like writing once the page's words are erased."""
    height, width = (side / scale for side in background.shape)
    groups: list[tuple[list[float], int]] = []
    for writing in ink.writing_in(ink.ink_of(Image.fromarray(background))):
        rect = [value * side for value, side in zip(writing.box, (width, height) * 2, strict=True)]
        if not any(share_inside(rect, each) > 0.5 for each in read):
            near = [group for group in groups if gap(group[0], rect) < 20]
            merged = union([rect, *(box for box, _ in near)]), writing.letters + sum(count for _, count in near)
            groups = [*(group for group in groups if group not in near), merged]
    return [(x0, y0, x1, y1) for (x0, y0, x1, y1), letters in groups if letters >= _MIN_UNREAD_LETTERS]
