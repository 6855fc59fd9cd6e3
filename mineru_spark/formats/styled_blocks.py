"""Makes blocks from styled text and from HTML, for the kinds of file that state their own structure."""

import html
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from mineru_spark.core.records import Block
from mineru_spark.core.table import Element, Row, TableCell, parse_table, table_html
from mineru_spark.core.text.exponents import raised_or_lowered
from mineru_spark.core.text.inline import Span, inline_html, inline_markdown

_STYLE_OF_TAG = {
    "b": "bold",
    "strong": "bold",
    "i": "italic",
    "em": "italic",
    "s": "struck",
    "del": "struck",
    "code": "code",
}
_BREAKING_TAGS = ("p", "br", "li", "div", "address", "tr", "td", "th")
_ROMAN_PLACES = (
    ("", "m", "mm", "mmm"),
    *(("", a, a * 2, a * 3, a + b, b, b + a, b + a * 2, b + a * 3, a + c) for a, b, c in ("cdm", "xlc", "ivx")),
)


def text_block(kind: str, spans: list[Span], **more: Any) -> Iterator[Block]:
    """Yields one block of this type, with `more` as its other fields, unless the spans hold only white space."""
    if any(span.text.strip() for span in spans):
        yield Block(type=kind, content=plain_text(spans), markdown=inline_markdown(spans), **more)


def plain_text(spans: list[Span]) -> str:
    """Returns the spans' text on one line, without what is struck out."""
    return " ".join("".join(span.text for span in spans if not span.struck).split())


def table_block(markup: str, first_row_is_header: bool) -> Block:
    """Returns the block of an HTML table: plain cells as its content, and styled ones as its Markdown.

    A table within a cell becomes that cell's text.
    """
    rows = parse_table(markup, read_words=lambda element: html_spans(element, Span("")), max_span=math.inf).rows
    # Not every format can say which row is the header.
    if rows and (first_row_is_header or all(span.bold for cell in rows[0] for span in cell.words if span.text.strip())):
        for cell in rows[0]:
            cell.is_header = True
    return block_of_rows(rows)


def block_of_rows(rows: list[Row]) -> Block:
    """Returns the block of a table whose cells have spans as their `words`."""
    plain = ([cell.with_html(html.escape(plain_text(cell.words), quote=False)) for cell in row] for row in rows)
    styled = (list(map(_styled_cell, row)) for row in rows)
    return Block(type="table", content=table_html(plain), markdown=table_html(styled))


def _styled_cell(cell: TableCell[Span]) -> TableCell[Span]:
    """Returns the cell with its spans written as HTML. A header is not also marked bold."""
    shown = [replace(span, bold=False) for span in cell.words] if cell.is_header else cell.words
    return cell.with_html(inline_html(shown), is_header=cell.is_header)


def html_spans(element: Element, style: Span) -> Iterator[Span]:
    """Yields an element's text, in `style` and the styles and links that its tags add."""
    if element.tag in _STYLE_OF_TAG:
        style = replace(style, **{_STYLE_OF_TAG[element.tag]: True})  # type: ignore[arg-type]
    style = replace(style, link=element.get("href") or style.link)
    if element.tag in ("sup", "sub"):
        yield replace(style, text=raised_or_lowered("".join(element.itertext()), raised=element.tag == "sup"))
        return
    edge = [Span("\n")] if element.tag in _BREAKING_TAGS else []
    yield from [*edge, replace(style, text=re.sub(r"\s+", " ", element.text or ""))]
    for child in element:
        yield from html_spans(child, style)
        yield replace(style, text=re.sub(r"\s+", " ", child.tail or ""))
    yield from edge


def item_number(number: int, style: str) -> str:
    """Writes a list item's number in a style that is named as in HTML: "1", "a", "A", "i" or "I"."""
    if style.lower() not in ("a", "i") or not 0 < number < 4000:  # Roman numerals end there
        return str(number)
    if style.lower() == "i":
        text = "".join(place[int(digit)] for place, digit in zip(_ROMAN_PLACES, f"{number:04}", strict=True))
    else:
        before, last = divmod(number - 1, 26)
        text = (item_number(before, "a") if before else "") + chr(ord("a") + last)
    return text.upper() if style.isupper() else text


def choose_title(blocks: list[Block], *, always: bool = False) -> None:
    """Gives level 1 to the first heading if it outranks all others, or `always`, and to no other heading."""
    if headings := [block for block in blocks if block.level]:
        first, *others = headings
        is_title = always or all((each.level or 0) > (first.level or 0) for each in others)
        for each in headings:
            each.level = 1 if each is first and is_title else max(2, each.level or 0)
