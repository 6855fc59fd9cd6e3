"""Decides what each region of text is: a heading, a caption, a note, a list item or plain text."""

import re
from dataclasses import replace
from itertools import pairwise

from mineru_spark.layout.contents import entry_page_number, is_table_of_contents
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
    """Whether a line is long enough to be running text, and is mostly letters."""
    if line.x1 - line.x0 < 10 * line.size or (len(line.words) < 4 and line.text.isascii()):
        return False
    return sum(map(str.isalpha, line.text[:30])) > 0.55 * min(30, len(line.text))


def classify(regions: list[Region], page: PageContent) -> None:
    """Gives each region of the type "text" a more exact type where one fits. The regions are in reading order."""
    texts = [region for region in regions if region.type == "text"]
    words = [word for region in texts for word in region.words]
    body_is_bold = sum(word.bold for word in words) > 0.6 * len(words) > 30
    for before, region, after in zip([None, *regions], regions, [*regions[1:], None], strict=False):
        if region.type != "text":
            continue
        first = region.lines[0]
        if level := _tagged_heading_level(region):
            region.type, region.level, region.in_margin = "title", level, False
        elif CAPTION.match(first.text) and len(region.lines) < 12:
            region.type = "caption"
        elif _is_source_note(first, before):
            region.type = "footnote"
        elif _is_tagged_list_item(first, page.em):
            region.type = "list_item"
        elif _is_heading(region, after, page.em, body_is_bold):
            region.type = "title"
        elif _looks_like_page_footnote(region, page):
            region.type = "page_footnote" if not _has_body_below(region, texts, page.em) else "text"
        elif _begins_list_item(first):
            region.type = "list_item"
    _mark_continued_footnotes(regions, page.em)
    _demote_false_headings(regions)
    _join_wrapped_headings(regions)
    nest_lists(regions)


def _tagged_heading_level(region: Region) -> int | None:
    """The heading level that the file's tags give a region, unless it is too long for a heading or is a caption."""
    first = region.lines[0]
    tag = first.words[-1].tag
    return tag.heading_level if tag and len(region.lines) <= 4 and not CAPTION.match(first.text) else None


def _is_source_note(line: Line, before: Region | None) -> bool:
    """Whether a line such as "Source: ..." follows a table, a figure, a caption or another such note."""
    return bool(NOTE.match(line.text) and before and before.type in ("table", "image", "caption", "footnote"))


def _is_tagged_list_item(line: Line, em: float) -> bool:
    """Whether the file's tags put the line in a list, and it has a marker and is not set like a heading."""
    tag = line.words[-1].tag
    is_tagged = tag is not None and tag.list_depth is not None
    return is_tagged and bool(MARKER.match(line.text)) and line.size < 1.15 * em and not line.words[-1].bold


def _looks_like_page_footnote(region: Region, page: PageContent) -> bool:
    """Whether a region is small, low on the page, and begins with a footnote's mark."""
    first = region.lines[0]
    return first.size < 0.93 * page.em and region.y0 > 0.6 * page.size[1] and bool(_FOOTNOTE_MARK.match(first.text))


def _begins_list_item(line: Line) -> bool:
    """Whether a line is a list's marker and some text. A reference's "[1]" and a tick box do not count."""
    marker = MARKER.match(line.text)
    return marker is not None and not marker[0].startswith("[") and marker.end() < len(line.text)


def _mark_continued_footnotes(regions: list[Region], em: float) -> None:
    """Makes a footnote of text in the same size just above one, as a note may run on from the last page or column."""
    for region, after in reversed(list(pairwise(regions))):
        if (
            (region.type, after.type) == ("text", "page_footnote")
            and abs(region.lines[0].size - after.lines[0].size) < 0.2
            and 0 < after.y0 - region.y1 < em
        ):
            region.type = "page_footnote"


def _join_wrapped_headings(regions: list[Region]) -> None:
    """Joins a heading that begins in lower case to a heading of the same size just above it."""
    for at in reversed(range(1, len(regions))):
        above, below = regions[at - 1 : at + 1]
        if above.type == below.type == "title" and below.text[:1].islower():
            last, first = above.lines[-1], below.lines[0]
            if abs(last.size - first.size) < 0.3 and 0 < first.base - last.base < 2 * first.size:
                regions[at - 1 : at + 1] = [replace(Region.of("title", above.lines + below.lines), level=above.level)]


def _demote_false_headings(regions: list[Region]) -> None:
    """Turns back into text the headings within a table of contents, or at one end of a running header."""
    entries = [
        at for at, each in enumerate(regions) if each.lines and not each.cells and entry_page_number(each.lines[-1])
    ]
    is_listed = len(entries) > 3 and is_table_of_contents(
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
    """Whether there is prose of the body's size below a region, which then is no footnote."""
    below = (each for each in texts if each.y0 > region.y0 and each.x0 < region.x1 and each.x1 > region.x0)
    return any(each.lines[0].size > 0.97 * em and is_prose(each.lines[0]) for each in below)


def _is_heading(region: Region, after: Region | None, em: float, body_is_bold: bool) -> bool:
    """Whether a region's wording and font make it a heading. `after` is the next region in reading order."""
    if not _is_worded_like_heading(region):
        return False
    lines, text = region.lines, region.text
    size, words = lines[0].size, _word_count(text)
    is_one_short_line = len(lines) == 1 and words < 12 and text[0].isupper()
    if size > 1.15 * em or (size > 1.08 * em and is_one_short_line and after and not region.in_margin):
        return _is_large_heading(region, em)
    numbered = SECTION_NUMBER.match(text)
    if after is None or len(lines) > 2 + bool(numbered) or size < 0.78 * em or text[0].islower() or region.in_margin:
        return False
    if _are_bold(lines) and not body_is_bold:
        return size > 0.88 * em and (not _is_sentence(text) or bool(numbered and words < 9))
    return _is_subtle_heading(region, em) and _begins_section(after)


def _is_worded_like_heading(region: Region) -> bool:
    """Whether a region is short, mostly letters, and no list item, table row, address or entry of contents."""
    lines, text = region.lines, region.text
    words, letters = _word_count(text), sum(map(str.isalpha, text))
    if len(lines) > 4 or words > _MAX_HEADING_WORDS or letters < max(2, 0.4 * len(text)) or text[0] in BULLETS:
        return False
    if text[0].islower() and words > 5:
        return False
    if any(len(line.phrases) > 2 for line in lines) or "...." in text or text[-1] in ",;" or "@" in text:
        return False
    ends_in_page_number = len(lines[0].phrases) == 2 and lines[0].phrases[1].text.isdecimal()
    return not ends_in_page_number


def _is_large_heading(region: Region, em: float) -> bool:
    """Whether text that is larger than the body is a heading, and not a sentence or a paragraph in large type."""
    lines, text = region.lines, region.text
    size, is_bold = lines[0].size, _are_bold(lines)
    if _is_sentence(text) and (len(lines) > 1 or not is_bold) and (_word_count(text) > 12 or size < 1.3 * em):
        return False
    return is_bold or size > 1.3 * em or len(lines) < 3


def _is_subtle_heading(region: Region, em: float) -> bool:
    """Whether text that neither size nor weight sets apart is a heading by its number, capitals or italics."""
    lines, text = region.lines, region.text
    size, words = lines[0].size, _word_count(text)
    is_capitals = text.isupper() and sum(map(str.isalpha, text)) > 4
    is_one_open_line = len(lines) == 1 and text[-1] not in ".:"
    if (numbered := SECTION_NUMBER.match(text)) and not _is_sentence(text) and words < 14:
        is_italic = all(line.share("italic") + line.share("math") > 0.85 for line in lines)
        is_subsection = numbered[0].strip(". ").count(".") > 0
        return is_capitals or is_italic or size > 1.05 * em or (is_subsection and is_one_open_line)
    return is_one_open_line and words < 9 and (is_capitals or size > 1.07 * em)


def _begins_section(region: Region) -> bool:
    """Whether a region is what follows a heading: running text, or a numbered subheading."""
    return region.type == "text" and (is_prose(region.lines[0]) or bool(SECTION_NUMBER.match(region.text)))


def _are_bold(lines: list[Line]) -> bool:
    """Whether the lines are bold apart from their formulas."""
    return all(line.share("bold") + line.share("math") > 0.85 for line in lines) and lines[0].share("bold") > 0.4


def _is_sentence(text: str) -> bool:
    return text[-1] in ".。" and _word_count(text) > 4


def _word_count(text: str) -> int:
    return text.count(" ") + 1


def nest_lists(regions: list[Region]) -> None:
    """Sets each list item's depth. An item is nested if its marker and text are both indented from the last one's."""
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
    """The x at which a list item's text begins, after its marker."""
    return item.lines[0].words[min(1, len(item.lines[0].words) - 1)].x0
