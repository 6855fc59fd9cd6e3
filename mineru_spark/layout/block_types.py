"""What a run of lines is: a heading, a caption, a note, a list's item or plain text."""

import re
from dataclasses import replace
from itertools import pairwise

from mineru_spark.layout.contents import is_contents, page_named_by
from mineru_spark.layout.lines import BULLETS, MARKER
from mineru_spark.layout.parts import Line, Region
from mineru_spark.words.parts import PageContent

CAPTION = re.compile(
    r"(?i:fig(?:ure|ura|\.)?|tab(?:le|elle|leau|la|ella|ela|\.)|abb(?:ildung|\.)|chart|exhibit|diagram|graph|listing"
    r"|algorithm|illustration|scheme|plate|рис(?:унок|\.)|таблица|图|表|図)\s*(?:[A-Z]{0,3}[-.–]?\d+(?:[-.–]\d+)*[a-zA-Z]?|[IVX]+\b)"
    r"(?:\s*[.:：|–—-]|\s*$|\s+[^a-z\s,)])"
)
NOTE = re.compile(r"(?i:sources?|notes?|quelle|fuente|注|资料来源|来源)\s*[:：.]")
SECTION_NUMBER = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[A-Z](?:\.\d{1,2})+\.?|[IVX]{1,5}\.|[A-Z]\.)\s+(?=[^\W\d])")
_FOOTNOTE_MARK = re.compile(r"\d{1,3}\b|\d{1,2}(?=[A-Zh])|[*†‡§¹²³⁴⁵⁶⁷⁸⁹∗]")
_MAX_HEADING_WORDS = 22


def is_prose(line: Line) -> bool:
    """Long enough to be a line of running text, and mostly letters."""
    if line.x1 - line.x0 < 10 * line.size or (len(line.words) < 4 and line.text.isascii()):
        return False
    return sum(map(str.isalpha, line.text[:30])) > 0.55 * min(30, len(line.text))


def classify(regions: list[Region], page: PageContent, knows_headings: bool) -> None:
    """Give each region of the type "text" its own type, among its neighbours in reading order."""
    texts = [region for region in regions if region.type == "text"]
    words = [word for region in texts for word in region.words]
    body_is_bold = sum(word.bold for word in words) > 0.6 * len(words) > 30
    for before, region, after in zip([None, *regions], regions, [*regions[1:], None], strict=False):
        if region.type != "text":
            continue
        first = region.lines[0]
        tag = first.words[-1].tag
        if tag and tag.heading_level and len(region.lines) <= 4 and not CAPTION.match(first.text):
            region.type, region.level, region.in_margin = "title", tag.heading_level, False
        elif CAPTION.match(first.text) and len(region.lines) < 12:
            region.type = "caption"
        elif NOTE.match(first.text) and before and before.type in ("table", "image", "caption", "footnote"):
            region.type = "footnote"
        elif (
            tag
            and tag.list_depth is not None
            and MARKER.match(first.text)
            and first.size < 1.15 * page.em
            and not first.words[-1].bold
        ):
            region.type = "list_item"
        elif _is_heading(region, after, page.em, body_is_bold) and (
            not knows_headings or is_plainly_heading(region, page.em)
        ):
            region.type = "title"
        elif first.size < 0.93 * page.em and region.y0 > 0.6 * page.size[1] and _FOOTNOTE_MARK.match(first.text):
            region.type = "page_footnote" if not _has_body_below(region, texts, page.em) else "text"
        elif (marker := MARKER.match(first.text)) and not marker[0].startswith("[") and marker.end() < len(first.text):
            region.type = "list_item"
    for region, after in reversed(list(pairwise(regions))):  # a note may run on from the last page or column
        if (
            (region.type, after.type) == ("text", "page_footnote")
            and abs(region.lines[0].size - after.lines[0].size) < 0.2
            and 0 < after.y0 - region.y1 < page.em
        ):
            region.type = "page_footnote"
    _demote_false_headings(regions)
    _join_wrapped_headings(regions)
    nest_lists(regions)


def is_plainly_heading(region: Region, em: float) -> bool:
    first = region.lines[0]
    stands_out = first.size > 1.12 * em or bool(SECTION_NUMBER.match(first.text))
    return stands_out and first.share("bold") > 0.5 and not region.in_margin


def _join_wrapped_headings(regions: list[Region]) -> None:
    for at in reversed(range(1, len(regions))):
        above, below = regions[at - 1 : at + 1]
        if above.type == below.type == "title" and below.text[:1].islower():
            last, first = above.lines[-1], below.lines[0]
            if abs(last.size - first.size) < 0.3 and 0 < first.base - last.base < 2 * first.size:
                regions[at - 1 : at + 1] = [replace(Region.of("title", above.lines + below.lines), level=above.level)]


def _demote_false_headings(regions: list[Region]) -> None:
    """The parts within a table of contents, and the two ends of a running line."""
    entries = [at for at, each in enumerate(regions) if each.lines and not each.cells and page_named_by(each.lines[-1])]
    is_listed = len(entries) > 3 and is_contents(
        [line for each in regions[entries[0] : entries[-1] + 1] for line in each.lines]
    )
    margin = [each for each in regions if each.in_margin]
    for at, region in enumerate(regions):
        if region.type == "title" and not region.level:
            has_partner = region.in_margin and any(
                each is not region and abs(each.y1 - region.y1) < 4 for each in margin
            )
            if has_partner or (is_listed and entries[0] <= at <= entries[-1]):
                region.type = "text"


def _has_body_below(region: Region, texts: list[Region], em: float) -> bool:
    below = (each for each in texts if each.y0 > region.y0 and each.x0 < region.x1 and each.x1 > region.x0)
    return any(each.lines[0].size > 0.97 * em and is_prose(each.lines[0]) for each in below)


def _is_heading(region: Region, after: Region | None, em: float, body_is_bold: bool) -> bool:
    lines, text = region.lines, region.text
    size, words = lines[0].size, text.count(" ") + 1
    letters = sum(map(str.isalpha, text))
    if len(lines) > 4 or words > _MAX_HEADING_WORDS or letters < max(2, 0.4 * len(text)) or text[0] in BULLETS:
        return False
    if text[0].islower() and words > 5:
        return False
    if any(len(line.phrases) > 2 for line in lines) or "...." in text or text[-1] in ",;" or "@" in text:
        return False
    if len(lines[0].phrases) == 2 and lines[0].phrases[1].text.isdecimal():  # an entry in a table of contents
        return False
    is_bold = all(line.share("bold") + line.share("math") > 0.85 for line in lines) and lines[0].share("bold") > 0.4
    is_sentence = text[-1] in ".。" and words > 4
    numbered = SECTION_NUMBER.match(text)
    if size > 1.15 * em or (
        size > 1.08 * em and len(lines) == 1 and words < 12 and text[0].isupper() and after and not region.in_margin
    ):
        return not (is_sentence and (len(lines) > 1 or not is_bold) and (words > 12 or size < 1.3 * em)) and (
            is_bold or size > 1.3 * em or len(lines) < 3
        )
    if after is None or len(lines) > 2 + bool(numbered) or size < 0.78 * em or text[0].islower() or region.in_margin:
        return False
    if is_bold and not body_is_bold:
        return size > 0.88 * em and (not is_sentence or bool(numbered and words < 9))
    is_capitals = text.isupper() and letters > 4
    is_italic = all(line.share("italic") + line.share("math") > 0.85 for line in lines)
    leads_text = after.type == "text" and (is_prose(after.lines[0]) or bool(SECTION_NUMBER.match(after.text)))
    if numbered and not is_sentence and words < 14:
        return (
            is_capitals
            or is_italic
            or size > 1.05 * em
            or (numbered[0].strip(". ").count(".") > 0 and len(lines) == 1 and text[-1] not in ".:")
        ) and leads_text
    return len(lines) == 1 and words < 9 and text[-1] not in ".:" and leads_text and (is_capitals or size > 1.07 * em)


def nest_lists(regions: list[Region]) -> None:
    """An item whose marker and text both stand further in than the last one's lies under it."""
    open_items: list[Region] = []
    for region in regions:
        if region.type != "list_item":
            if not (open_items and region.x0 > open_items[0].x0 + 2):
                open_items = []
            continue
        step = 0.6 * region.lines[0].size
        if open_items and (region.y0 < open_items[-1].y0 or region.lines[0].words[-1].right_to_left):
            open_items = []
        while open_items and (
            region.x0 < open_items[-1].x0 + step or _text_start(region) < _text_start(open_items[-1]) + step / 2
        ):
            open_items.pop()
        region.list_depth = len(open_items)
        open_items.append(region)


def _text_start(item: Region) -> float:
    return item.lines[0].words[min(1, len(item.lines[0].words) - 1)].x0
