"""Gives each region its confidence, and marks those that may be misread."""

from collections import Counter

from mineru_spark.core.labels import Reason
from mineru_spark.core.options import MIN_CONFIDENCE
from mineru_spark.layout.judge.judge import Judge, confidence_of, shipped_judge
from mineru_spark.layout.judge.text_features import text_features
from mineru_spark.layout.lines import lines_of, phrases_of
from mineru_spark.layout.parts import Line, Region
from mineru_spark.words.parts import PageContent, Word

_FLOWING = ("text", "list_item", "title", "caption", "footnote", "page_footnote")


def check_regions(
    regions: list[Region], page: PageContent, min_confidence: float = MIN_CONFIDENCE, judge: Judge | None = None
) -> list[Region]:
    """Judges the regions of text, sets `doubt` on each region that may be misread, and returns the same list.

    A table in doubt loses its cells, so that its lines stay as they stand. Words that no region holds are added in a
    doubtful region of their own, so that none is lost.
    """
    held = Counter(id(word) for region in regions for word in region.words)
    texts = flowing_text(regions)
    for region, chance in zip(
        texts, (judge or shipped_judge()).text_right.chances(text_features(texts, page)), strict=True
    ):
        region.confidence = confidence_of(chance)
    regions += _regions_for_lost_words([word for word in page.words if id(word) not in held])
    for region in regions:
        if region.type == "equation":
            region.doubt = Reason.DISPLAY_EQUATION
        elif _has_broken_text(region):
            region.doubt = Reason.BROKEN_ENCODING
        elif region.confidence is not None and region.confidence < min_confidence:
            region.doubt = Reason.DOUBTFUL_TABLE if region.type == "table" else Reason.DOUBTFUL_ORDER
        if region.cells and (region.confidence or 0) < min_confidence:
            region.lines, region.cells = lines_by_direction(region.words, region.turns), []
    return regions


def flowing_text(regions: list[Region]) -> list[Region]:
    """The regions that are read as running text."""
    return [region for region in regions if region.type in _FLOWING and region.lines]


def _regions_for_lost_words(lost: list[Word]) -> list[Region]:
    """A text region without confidence for each direction that the words have."""
    regions = []
    for turns in {word.turns for word in lost}:
        regions.append(Region.of("text", lines_by_direction([word for word in lost if word.turns == turns], turns)))
        regions[-1].turns, regions[-1].confidence = turns, 0.0
    return regions


def _has_broken_text(region: Region) -> bool:
    """Whether a region has a garbled or unreadable word. A lone unreadable sign is an ornament, and does not count."""
    words = region.words
    return any(word.garbled or (word.unreadable and (len(word.text) > 1 or len(words) > 1)) for word in words)


def lines_by_direction(words: list[Word], main_turns: int) -> list[Line]:
    """Groups words into lines, one direction after another, beginning with `main_turns`."""
    return [
        line
        for turns in sorted({word.turns for word in words}, key=lambda turns: turns != main_turns)
        for line in lines_of(phrases_of([word for word in words if word.turns == turns]))
    ]
