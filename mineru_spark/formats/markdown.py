"""Markdown files: CommonMark, with GitHub's tables and struck text. A file is one page.

It is read by way of HTML, so that the tags and tables which Markdown allows in it are read like the rest.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

import nh3
from lxml import etree
from markdown_it import MarkdownIt
from markdown_it.token import Token

from mineru_spark.core.labels import BlockSource, FormatReason
from mineru_spark.core.records import Block, Split
from mineru_spark.core.table import Element
from mineru_spark.core.text.inline import Span, display_math
from mineru_spark.formats.finished_pages import FinishedPage, split_finished
from mineru_spark.formats.plain_text import decode
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.registry import MARKDOWN
from mineru_spark.formats.styled_blocks import choose_title, html_spans, table_block, text_block

# The parser drops what is nested deeper than this, and by default that is the tenth level of a list.
_PARSER = MarkdownIt("commonmark", {"maxNesting": 200}).enable(["table", "strikethrough"])
_FRONT_MATTER = re.compile(r"---[ \t]*\n([\w-]+:.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_DISPLAY_MATH = re.compile(r"\$\$((?:(?!\$\$).)+)\$\$", re.DOTALL)
_TAG_START = re.compile(r"</?([A-Za-z][\w-]*)")
_KNOWN_TAGS = {*nh3.ALLOWED_TAGS, "font", "picture", "section", "source", "tfoot", "video"}
_UNSHOWN_TAGS = {"script", "style"}
_HEADING_TAGS = {f"h{level}" for level in range(1, 7)}
_CONTAINER_TAGS = {"p", "div", "blockquote", "section", "center", "details", "summary", "figure", "dl", "dt", "dd"}
_BLOCK_TAGS = {"ul", "ol", "li", "pre", "table", "hr", *_HEADING_TAGS, *_CONTAINER_TAGS}


def identify(content: bytes, extension: str) -> str | None:
    """Goes by the name alone, since any text is valid Markdown."""
    return extension if extension in MARKDOWN.extensions else None


def split(content: bytes, file_type: str, request: SplitRequest) -> Split:
    """Reads the whole file into one window."""
    text, blocks = decode(content), []
    if front_matter := _FRONT_MATTER.match(text):  # CommonMark would take it for a heading
        text, blocks = text[front_matter.end() :], [Block(type="code", content=front_matter[1])]
    blocks += _blocks_in(_as_html(text), 0)
    for block in blocks:
        block.source = BlockSource.TEXT
    choose_title(blocks)
    return split_finished([FinishedPage(blocks, reason=FormatReason.TEXT_FILE)], file_type, request)


def _as_html(text: str) -> Element:
    """Returns the Markdown as a tree of HTML, in which each picture is replaced by its description."""
    markup = _PARSER.renderer.render(list(map(_adjust, _PARSER.parse(text))), _PARSER.options, {})
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(f"<html><body>{markup}".encode(), parser)
    etree.strip_elements(root, *_UNSHOWN_TAGS, with_tail=False)
    for picture in list(root.iter("img")):
        picture.tag, picture.text = "span", picture.get("alt")
    return root.find("body")


def _adjust(token: Token) -> Token:
    """Makes a paragraph between "$$" a formula, and keeps a tag that HTML lacks, as in "List<String>", as text."""
    if token.type == "inline" and token.level == 1 and (formula := _DISPLAY_MATH.fullmatch(token.content)):
        return Token("fence", "code", 0, content=formula[1], info="math")
    if token.type in ("html_block", "html_inline"):
        known = _KNOWN_TAGS | _UNSHOWN_TAGS if token.block else _KNOWN_TAGS
        token.content = _TAG_START.sub(
            lambda tag: tag[0] if tag[1].lower() in known else html.escape(tag[0]), token.content
        )
    token.children = token.children and list(map(_adjust, token.children))
    return token


def _blocks_in(parent: Element, list_depth: int) -> Iterator[Block]:
    """Yields the blocks in an element. Each run of text between two block elements is a paragraph."""
    spans = [_span(parent.text)]
    for child in parent:
        if next(child.iter(*_BLOCK_TAGS), None) is None:
            spans += html_spans(child, Span(""))
        else:
            yield from text_block("text", spans)
            yield from _blocks_of(child, list_depth)
            spans = []
        spans.append(_span(child.tail))
    yield from text_block("text", spans)


def _blocks_of(element: Element, list_depth: int) -> Iterator[Block]:
    """Yields the blocks that a heading, list, listing, table or container gives."""
    if element.tag in _HEADING_TAGS:
        spans = [replace(span, bold=False, italic=False) for span in html_spans(element, Span(""))]
        yield from text_block("title", spans, level=int(element.tag[1]))
    elif element.tag in ("ul", "ol"):
        yield from _list_items(element, list_depth)
    elif element.tag == "table":
        for caption in element.iterfind("caption"):
            yield from text_block("table_caption", list(html_spans(caption, Span(""))))
        yield table_block(etree.tostring(element, method="html", encoding="unicode", with_tail=False), False)
    elif element.tag != "pre":
        yield from _blocks_in(element, list_depth)
    elif (listing := "".join(element.itertext()).strip("\n")).strip():
        if element.find("code[@class='language-math']") is None:
            yield Block(type="code", content=listing)
        else:
            yield Block(type="equation", content=listing, markdown=display_math(listing))


def _list_items(element: Element, depth: int) -> Iterator[Block]:
    """Yields a list's blocks. An item's first paragraph gets its marker, and the rest of the item follows it."""
    start = element.get("start", "")
    for number, item in enumerate(element, int(start) if start.isdecimal() else 1):
        marker = f"{number}. " if element.tag == "ol" else "• "
        blocks = list(_blocks_of(item, depth + 1))
        if blocks and (first := blocks[0]).type == "text":
            first.type, first.list_depth = "list_item", depth
            first.content, first.markdown = f"{marker}{first.content}", f"{marker}{first.markdown}"
        yield from blocks


def _span(text: str | None) -> Span:
    return Span(re.sub(r"\s+", " ", text or ""))
