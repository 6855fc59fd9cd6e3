"""Where type and rules leave it open what is a heading or a table, a dearer reader is asked for those two."""

from mineru_spark.core.boxes import share_inside
from mineru_spark.core.labels import Reason
from mineru_spark.layout.block_types import is_plainly_heading, is_prose
from mineru_spark.layout.parts import Region
from mineru_spark.words.parts import PageContent

# On a fuller page the body's type is plain to see, and the other reader is at its slowest.
_MAX_WORDS = 700
_MAX_HEADING_WORDS = 14


def needs_second_opinion(regions: list[Region], page: PageContent) -> bool:
    if len(page.words) > _MAX_WORDS or any(word.tag or word.right_to_left for word in page.words):
        return False
    if any(region.type in ("equation", "code") or region.turns for region in regions):
        return False
    if sum(len(region.words) for region in regions if region.cells) > 0.4 * len(page.words):
        return False
    return any(_may_go_either_way(region, page.em) for region in regions) or _has_unread_grid(regions, page)


def _may_go_either_way(region: Region, em: float) -> bool:
    if region.type not in ("title", "text") or len(region.lines) > 3:
        return False
    first, text = region.lines[0], region.text
    is_bold = first.share("bold") > 0.5
    if region.type == "title":
        return not is_plainly_heading(region, em) and not (
            is_bold and len(region.lines) == 1 and first.size > 0.97 * em and not region.in_margin
        )
    if text[-1] in ".,;" or not text[0].isupper() or text.count(" ") >= _MAX_HEADING_WORDS:
        return False
    if region.in_margin:  # more likely a running line, unless it stands just above the body
        return first.size > 1.15 * em or (
            len(text) < 30 and not any(map(str.isdigit, text)) and not text.isupper() and 5 * em < region.y0 < 12 * em
        )
    stands_out = is_bold or first.size > 1.03 * em or text.isupper() or first.share("italic") > 0.5
    return (stands_out and first.size > 0.9 * em) or not (is_prose(first) or first.size < 0.97 * em)


def _has_unread_grid(regions: list[Region], page: PageContent) -> bool:
    """Several long rules with short texts between them, and neither a table nor a chart there."""
    held = [region.rect for region in regions if region.type in ("table", "image")]
    long = [rule for rule in page.graphics.horizontal_rules if rule.end - rule.start > 8 * page.em]
    return (
        sum(
            not any(share_inside((rule.start, rule.at - 1, rule.end, rule.at + 1), rect) for rect in held)
            for rule in long
        )
        > 4
    )


def accepted_regions(theirs: list[Region], ours: list[Region]) -> list[Region]:
    """Their headings, and their tables where we have none; but nothing out of a table, a caption or a list of ours."""
    settled = {word for region in ours if _is_settled(region) for word in region.words}
    wanted = (each for each in theirs if each.cells or (each.type == "title" and _may_be_heading(each, ours)))
    return [region for region in wanted if not (region.turns or region.doubt) and settled.isdisjoint(region.words)]


def _may_be_heading(theirs: Region, ours: list[Region]) -> bool:
    """Part of a paragraph of ours is one only if its type differs from the rest."""
    if not any(map(str.isalpha, theirs.text)) or any(
        sum(len(each.text) > 8 for each in line.phrases) > 1 for line in theirs.lines
    ):
        return False
    first = theirs.words[0]
    home = next((region for region in ours if first in region.words), theirs)
    rest = [word for word in home.words if word not in theirs.words]
    return (
        not rest
        or home.type == "image"
        or (first.bold, first.italic, round(first.size)) != (rest[-1].bold, rest[-1].italic, round(rest[-1].size))
    )


def _is_settled(region: Region) -> bool:
    is_plain_item = region.type == "list_item" and not region.lines[0].words[-1].bold
    return bool(region.cells) or is_plain_item or region.type in ("aside_text", "caption")


def replace_doubtful_tables(ours: list[Region], theirs: list[Region]) -> list[Region]:
    """A table that we doubt gives way to one of the same words that holds."""
    sound = {frozenset(each.words): each for each in theirs if each.cells and not each.doubt}
    has_slanted_words = any(word.slanted for each in ours for word in each.words)
    mendable = [each for each in ours if each.doubt == Reason.DOUBTFUL_TABLE and not has_slanted_words]
    return [sound.get(frozenset(each.words), each) if each in mendable else each for each in ours]
