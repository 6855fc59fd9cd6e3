"""Checks of the regions that OCR has read: their chance of being right, missed digits, and fractions."""

import re
from math import prod

from mineru_spark.core.boxes import gap, share_inside
from mineru_spark.layout.lines import phrases_of
from mineru_spark.layout.parts import Region
from mineru_spark.words.parts import PageContent, Word, bounding_rect

_AMOUNT = re.compile(r"\d[.,]\d\d")


def chance_of(region: Region) -> float | None:
    """The chance that all of a region's words are right, and its layout too. None if it has no words."""
    chances = [word.confidence for word in region.words if word.confidence is not None]
    return prod(chances, start=1.0 if region.confidence is None else region.confidence) if chances else None


def has_unread_letter(table: Region, page: PageContent) -> bool:
    """Whether a drawing of a digit's size stands by itself on a row of a table, where OCR probably missed one."""
    em, words = table.lines[0].size, table.words
    return any(
        0.6 * em < each.height < 1.2 * em
        and 0.25 * em < each.width < 2 * em
        and share_inside(each.rect, table.rect) == 1
        and any(abs(word.base - each.rect[3]) < 0.2 * em for word in words)
        and all(gap(each.rect, bounding_rect([word])) > 0.5 * em for word in words)
        for each in page.graphics.in_frame(table.turns, page.size).drawings
    )


def fraction_words(page: PageContent) -> set[Word]:
    """The words centred just above and below a short rule. They are a fraction, which OCR reads as two lines."""
    phrases, found = phrases_of([word for word in page.words if not word.turns]), set[Word]()
    rules = page.graphics.horizontal_rules
    for bar in (rule for rule in rules if rule.end - rule.start < 14 * page.em):
        # Several in a row underline the names of columns, or are the pieces of one broken line.
        if sum(abs(each.at - bar.at) < 0.3 * page.em for each in rules) > 2:
            continue
        on_it = [
            each
            for each in phrases
            if abs(each.middle - bar.at) < 1.1 * each.size
            and abs(each.x0 + each.x1 - bar.start - bar.end) < each.size
            and each.width < bar.end - bar.start + each.size
        ]
        fills_it = any(each.width > bar.end - bar.start - 1.5 * each.size for each in on_it)
        # A rule also stands between a column's amounts and their sum, and under its name.
        if (
            fills_it
            and not any(_AMOUNT.search(each.text) for each in on_it)
            and len({each.middle < bar.at for each in on_it}) == 2
        ):
            found.update(word for each in on_it for word in each.words)
    return found
