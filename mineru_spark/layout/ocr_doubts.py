"""Checks for pages read by OCR: specks, words of low confidence, fractions, and writing that the engine missed."""

import numpy as np
from PIL import Image

from mineru_spark.core.boxes import gap, share_inside, union
from mineru_spark.core.labels import Reason
from mineru_spark.layout.lines import phrases_of
from mineru_spark.layout.parts import Region
from mineru_spark.words import ink
from mineru_spark.words.parts import PageContent, Rect, Word

# Of a block's words. Clean print has about one in a hundred that is not sure.
_MAX_UNSURE_SHARE = 0.15
_MIN_UNREAD_LETTERS = 12


def is_speck(line: list[Word], min_confidence: float) -> bool:
    """Whether an OCR line is only dust, or a detail of a drawing, that was taken for a letter or two."""
    is_small = line[-1].x1 - line[0].x0 < 2 * line[0].size
    return is_small and len(line) == 1 and not line[0].text.isdecimal() and (line[0].confidence or 0) < min_confidence


def confidence_doubt(region: Region, low: float, high: float) -> Reason | None:
    """LOW_CONFIDENCE if a region has many uncertain words, a very uncertain one, or an uncertain number.

    `low` and `high` are the engine's confidences below which it is often wrong, and above which it seldom is. The
    test of numbers is stricter, as a person can see past a slip in a word but not past one in a number.
    """
    words = [(word.text, word.confidence) for word in region.words if word.confidence is not None]
    unsure = [(text, confidence) for text, confidence in words if confidence < high]
    has_bad_number = any(confidence < (low + high) / 2 and any(map(str.isdigit, text)) for text, confidence in unsure)
    has_bad_word = any(confidence < low / 2 for _, confidence in unsure)
    if has_bad_number or has_bad_word or len(unsure) > max(_MAX_UNSURE_SHARE * len(words), min(1, len(words) - 2)):
        return Reason.LOW_CONFIDENCE
    return None


def has_unread_letter(table: Region, page: PageContent) -> bool:
    """Whether a table has a drawing of a letter's size, which is probably a lone digit that OCR missed."""
    em = table.lines[0].size
    return any(
        0.55 * em < each.height < 1.4 * em
        and 0.4 * em < each.width < 4 * em
        and share_inside(each.rect, table.rect) == 1
        for each in page.graphics.in_frame(table.turns, page.size).drawings
    )


def fraction_words(page: PageContent) -> set[Word]:
    """The words centred just above and below a short rule. They are a fraction, which OCR reads as two lines."""
    phrases, found = phrases_of([word for word in page.words if not word.turns]), set[Word]()
    for bar in (rule for rule in page.graphics.horizontal_rules if rule.end - rule.start < 14 * page.em):
        on_it = [
            each
            for each in phrases
            if abs(each.middle - bar.at) < 1.1 * each.size
            and abs(each.x0 + each.x1 - bar.start - bar.end) < each.size
            and each.width < bar.end - bar.start + each.size
        ]
        fills_it = any(each.width > bar.end - bar.start - 1.5 * each.size for each in on_it)
        if fills_it and len({each.middle < bar.at for each in on_it}) == 2:
            found.update(word for each in on_it for word in each.words)
    return found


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
