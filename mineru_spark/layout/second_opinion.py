"""Decides when a page is worth a second, slower layout reader, and which of its headings and tables to take."""

from mineru_spark.core.boxes import share_inside
from mineru_spark.core.labels import Reason
from mineru_spark.layout.block_types import is_obvious_heading, is_prose
from mineru_spark.layout.parts import Region
from mineru_spark.words.parts import PageContent

# On a fuller page the body's font is plain to see, and the other reader is at its slowest.
_MAX_WORDS = 700
_MAX_HEADING_WORDS = 14


def needs_second_opinion(regions: list[Region], page: PageContent) -> bool:
    """Whether a sparse, untagged page has a borderline heading, or rules that may be a missed table."""
    if len(page.words) > _MAX_WORDS or any(word.tag or word.right_to_left for word in page.words):
        return False
    if any(region.type in ("equation", "code") or region.turns for region in regions):
        return False
    if sum(len(region.words) for region in regions if region.cells) > 0.4 * len(page.words):
        return False
    return any(_is_borderline_heading(region, page.em) for region in regions) or _has_unread_grid(regions, page)


def _is_borderline_heading(region: Region, em: float) -> bool:
    """Whether a short region is a heading that barely stands out, or text that nearly does."""
    if region.type not in ("title", "text") or len(region.lines) > 3:
        return False
    if region.type == "text":
        return _is_nearly_heading(region, em)
    first = region.lines[0]
    is_bold_line = first.share("bold") > 0.5 and len(region.lines) == 1 and first.size > 0.97 * em
    return not is_obvious_heading(region, em) and not (is_bold_line and not region.in_margin)


def _is_nearly_heading(region: Region, em: float) -> bool:
    """Whether a text region is worded like a heading, and either stands out or is too short for prose."""
    first, text = region.lines[0], region.text
    if text[-1] in ".,;" or not text[0].isupper() or text.count(" ") >= _MAX_HEADING_WORDS:
        return False
    if region.in_margin:  # more likely a running header, unless it stands just above the body
        return first.size > 1.15 * em or (
            len(text) < 30 and not any(map(str.isdigit, text)) and not text.isupper() and 5 * em < region.y0 < 12 * em
        )
    stands_out = first.share("bold") > 0.5 or first.size > 1.03 * em or text.isupper() or first.share("italic") > 0.5
    return (stands_out and first.size > 0.9 * em) or not (is_prose(first) or first.size < 0.97 * em)


def _has_unread_grid(regions: list[Region], page: PageContent) -> bool:
    """Whether several long horizontal rules lie outside every table and figure."""
    held = [region.rect for region in regions if region.type in ("table", "image")]
    long = [rule for rule in page.graphics.horizontal_rules if rule.end - rule.start > 8 * page.em]
    return (
        sum(
            not any(share_inside((rule.start, rule.at - 1, rule.end, rule.at + 1), rect) for rect in held)
            for rule in long
        )
        > 4
    )


def accepted_regions(second_reading: list[Region], first_reading: list[Region]) -> list[Region]:
    """The headings and tables of the second reading that use no word which the first reading has settled."""
    settled = {word for region in first_reading if _is_settled(region) for word in region.words}
    wanted = (
        each for each in second_reading if each.cells or (each.type == "title" and _may_be_heading(each, first_reading))
    )
    return [region for region in wanted if not (region.turns or region.doubt) and settled.isdisjoint(region.words)]


def _may_be_heading(heading: Region, first_reading: list[Region]) -> bool:
    """Whether a proposed heading is credible. Part of a paragraph is one only if its font differs from the rest."""
    if not any(map(str.isalpha, heading.text)) or any(
        sum(len(each.text) > 8 for each in line.phrases) > 1 for line in heading.lines
    ):
        return False
    first = heading.words[0]
    holder = next((region for region in first_reading if first in region.words), heading)
    rest = [word for word in holder.words if word not in heading.words]
    return (
        not rest
        or holder.type == "image"
        or (first.bold, first.italic, round(first.size)) != (rest[-1].bold, rest[-1].italic, round(rest[-1].size))
    )


def _is_settled(region: Region) -> bool:
    """Whether a region is of a kind that a second reading may not change, such as a table or a caption."""
    is_plain_item = region.type == "list_item" and not region.lines[0].words[-1].bold
    return bool(region.cells) or is_plain_item or region.type in ("aside_text", "caption")


def replace_doubtful_tables(first_reading: list[Region], second_reading: list[Region]) -> list[Region]:
    """Replaces each doubtful table with one of the same words that the second reading does not doubt."""
    trusted = {frozenset(each.words): each for each in second_reading if each.cells and not each.doubt}
    has_slanted_words = any(word.slanted for each in first_reading for word in each.words)
    replaceable = [each for each in first_reading if each.doubt == Reason.DOUBTFUL_TABLE and not has_slanted_words]
    return [trusted.get(frozenset(each.words), each) if each in replaceable else each for each in first_reading]
