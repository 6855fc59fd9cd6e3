"""Decides what each region of text is: a heading, a caption, a note, a list item or plain text."""

import re
from dataclasses import replace
from itertools import pairwise

from mineru_spark.layout.judge.headings import headings_among, numbering_of
from mineru_spark.layout.lines import MARKER
from mineru_spark.layout.parts import Line, Region
from mineru_spark.words.parts import PageContent

CAPTION = re.compile(
    r"(?i:fig(?:ure|ura|\.)?|tab(?:le|elle|leau|la|ella|ela|\.)|abb(?:ildung|\.)|chart|exhibit|diagram|graph|listing"
    r"|algorithm|illustration|scheme|plate|рис(?:унок|\.)|таблица|图|表|図)"
    r"\s*(?:[A-Z]{0,3}[-.–]?\d+(?:[-.–]\d+)*[a-zA-Z]?|[IVX]+\b|(?=: \S))"
    r"(?:\s*[.:：|–—-]|\s*$|\s+[^a-z\s,)])"
)
NOTE = re.compile(r"(?i:sources?|notes?|quelle|fuente|注|资料来源|来源)\s*[:：.]")
_FOOTNOTE_MARK = re.compile(r"\d{1,3}\b|\d{1,2}(?=[A-Zh])|[*†‡§¹²³⁴⁵⁶⁷⁸⁹∗]")


def is_prose(line: Line) -> bool:
    """Whether a line is long enough to be running text, and is mostly letters."""
    if line.x1 - line.x0 < 10 * line.size or (len(line.words) < 4 and line.text.isascii()):
        return False
    return sum(map(str.isalpha, line.text[:30])) > 0.55 * min(30, len(line.text))


def classify(regions: list[Region], page: PageContent) -> None:
    """Gives each region of the type "text" a more exact type where one fits. The regions are in reading order."""
    texts = [region for region in regions if region.type == "text"]
    for before, region in pairwise([None, *regions]):
        if region and region.type == "text":
            _mark_by_tag_or_label(region, before)
    for region in headings_among(regions, page):
        region.type = "title"
    for region in (each for each in texts if each.type == "text"):
        if _is_page_footnote(region, texts, page):
            region.type = "page_footnote"
        elif _begins_list_item(region.lines[0]):
            region.type = "list_item"
    _mark_continued_footnotes(regions, page.em)
    _join_wrapped_headings(regions)
    nest_lists(regions)


def _mark_by_tag_or_label(region: Region, before: Region | None) -> None:
    """Marks a caption, a heading that the file's tags declare, or a note such as "Source: ..." below a figure."""
    first = region.lines[0]
    if CAPTION.match(first.text) and len(region.lines) < 12:
        region.type = "caption"
    elif (tag := first.words[-1].tag) and tag.heading_level and len(region.lines) <= 4:
        region.type, region.level, region.in_margin = "title", tag.heading_level, False
    elif NOTE.match(first.text) and before and before.type in ("table", "image", "caption", "footnote"):
        region.type = "footnote"


def _is_page_footnote(region: Region, texts: list[Region], page: PageContent) -> bool:
    """Whether a region is small, low on the page, begins with a footnote's mark, and has none of the body below it."""
    first = region.lines[0]
    if not (first.size < 0.93 * page.em and region.y0 > 0.6 * page.size[1] and _FOOTNOTE_MARK.match(first.text)):
        return False
    below = (each.lines[0] for each in texts if each.y0 > region.y0 and each.x0 < region.x1 and each.x1 > region.x0)
    return not any(line.size > 0.97 * page.em and is_prose(line) for line in below)


def _begins_list_item(line: Line) -> bool:
    """Whether a line is a list's marker and some text. A reference's "[1]" and a tick box do not count."""
    marker = MARKER.match(line.text)
    return marker is not None and not marker[0].startswith("[") and marker.end() < len(line.text)


def _mark_continued_footnotes(regions: list[Region], em: float) -> None:
    """Makes a footnote of text in the same size just above one, as a note may run on from the last page or column."""
    for region, after in reversed(list(pairwise(regions))):
        is_just_above = (region.type, after.type) == ("text", "page_footnote") and 0 < after.y0 - region.y1 < em
        if is_just_above and abs(region.lines[0].size - after.lines[0].size) < 0.2:
            region.type = "page_footnote"


def _join_wrapped_headings(regions: list[Region]) -> None:
    """Joins a heading to the one just above it, if they are set as two lines of one."""
    for at in reversed(range(1, len(regions))):
        above, below = regions[at - 1 : at + 1]
        if above.type == below.type == "title" and not numbering_of(below.text):
            last, first = above.lines[-1], below.lines[0]
            # A title in capitals may size each line to fill its width.
            is_alike = abs(last.size - first.size) < 0.3 or (last.text + first.text).isupper()
            goes_on = first.text[0].islower() or (below.level and last.words[-1].tag is first.words[0].tag)
            leading = (2 if goes_on else 0 if below.level else 1.45) * first.size
            if is_alike and last.words[-1].font == first.words[0].font and 0 < first.base - last.base < leading:
                regions[at - 1 : at + 1] = [replace(Region.of("title", above.lines + below.lines), level=above.level)]


def nest_lists(regions: list[Region]) -> None:
    """Sets each list item's depth."""
    open_items: list[Region] = []
    for region in regions:
        if region.type != "list_item":
            if not (open_items and region.x0 > open_items[0].x0 + 2):
                open_items = []
            continue
        if open_items and (region.y0 < open_items[-1].y0 or region.lines[0].words[-1].right_to_left):
            open_items = []
        while open_items and not _is_indented(region, open_items[-1]):
            open_items.pop()
        region.list_depth = len(open_items)
        open_items.append(region)


def _is_indented(item: Region, outer: Region) -> bool:
    """Whether both a list item and the text after its marker begin to the right of another's."""
    step, (text, outer_text) = 0.6 * item.lines[0].size, (each.lines[0].words[:2][-1] for each in (item, outer))
    return item.x0 >= outer.x0 + step and text.x0 >= outer_text.x0 + step / 2
