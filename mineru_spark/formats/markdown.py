"""Markdown files: CommonMark, with GitHub's tables and struck text. A file is one page.

It is read by way of HTML, so that the tags and tables which Markdown allows in it are read like the rest.
"""

import html
import re

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token

from mineru_spark.core.labels import FormatReason
from mineru_spark.core.records import Split
from mineru_spark.formats.finished_pages import split_finished
from mineru_spark.formats.plain_text import decode
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.registry import MARKDOWN
from mineru_spark.formats.styled_blocks import choose_title

# The parser drops what is nested deeper than this, and by default that is the tenth level of a list.
_PARSER = MarkdownIt("commonmark", {"maxNesting": 200}).enable(["table", "strikethrough"])
_FRONT_MATTER = re.compile(r"---[ \t]*\n([\w-]+:.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_DISPLAY_MATH = re.compile(r"\$\$((?:(?!\$\$).)+)\$\$", re.DOTALL)
_TAG_START = re.compile(r"</?([A-Za-z][\w-]*)")
_KNOWN_TAGS = {*nh3.ALLOWED_TAGS, "font", "picture", "section", "source", "tfoot", "video"}
_UNSHOWN_TAGS = {"script", "style"}


def identify(content: bytes, extension: str) -> str | None:
    """Goes by the name alone, since any text is valid Markdown."""
    return extension if extension in MARKDOWN.extensions else None


def split(content: bytes, file_type: str, request: SplitRequest) -> Split:
    """Reads the whole file into one window."""
    from selectolax.lexbor import LexborHTMLParser

    from mineru_spark.formats.web.html_reading import page_of

    text, markup = decode(content), ""
    if front_matter := _FRONT_MATTER.match(text):  # CommonMark would take it for a heading
        text, markup = text[front_matter.end() :], f"<pre>{html.escape(front_matter[1])}</pre>"
    markup += _PARSER.renderer.render(list(map(_adjust, _PARSER.parse(text))), _PARSER.options, {})
    tree = LexborHTMLParser(markup)
    for picture in tree.css("img"):
        picture.replace_with(picture.attrs.get("alt") or "")
    page = page_of(tree, request)
    page.reason = FormatReason.TEXT_FILE
    choose_title(page.blocks)
    return split_finished([page], file_type, request)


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
