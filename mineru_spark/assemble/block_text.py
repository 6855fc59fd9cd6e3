"""Writes a block's text as inline Markdown, and joins the parts of a paragraph that a break divided."""

import re
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt

from mineru_spark.core.records import Block
from mineru_spark.core.text.inline import (
    Span,
    escape_inline,
    escape_line_starts,
    inline_markdown,
    tidy_lines,
    without_markup,
)
from mineru_spark.core.text.line_joins import LineJoin, line_join

_INLINE_MATH = re.compile(r"\\\(\s*(.+?)\s*\\\)", re.DOTALL)
_MATH_OR_TEXT = re.compile(r"(\$[^$\n]+\$)")
_STYLES = {"strong": "bold", "b": "bold", "em": "italic", "i": "italic", "s": "struck", "del": "struck", "code": "code"}


def block_text(block: Block) -> str:
    """A block's text as inline Markdown: the stored one, or else its content, escaped."""
    return text_with_math(block.content or "") if block.markdown is None else block.markdown


def text_with_math(text: str) -> str:
    """Escapes a model's text for Markdown, except for its formulas, which go between dollar signs."""
    text = _INLINE_MATH.sub(lambda match: f"${match[1]}$", text)
    parts = _MATH_OR_TEXT.split(f" {tidy_lines(text).strip()} ")
    parts[::2] = map(escape_inline, parts[::2])
    parts[1::2] = map(without_markup, parts[1::2])
    return escape_line_starts("".join(parts).strip())


def paragraph_text(parts: list[Block]) -> str:
    """The inline Markdown of a paragraph that is in several blocks."""
    text = block_text(parts[0])
    for last, part in pairwise(parts):
        how = line_join(last.content or "", part.content or "")
        text = escape_line_starts(_joined(text, block_text(part), how))
    return text


def _joined(before: str, after: str, how: LineJoin) -> str:
    """Joins two pieces of inline Markdown without breaking the styles where they meet."""
    if how == LineJoin.SPACE or not before or not after:
        return f"{before} {after}".strip()
    if after[0].isalnum() and (before[-1] in "-/" or not before[-1].isascii()):
        return (before[:-1] if how == LineJoin.DROP_HYPHEN else before) + after
    # Marks meet here, and written side by side they would run together.
    first, second = spans_of(before), spans_of(after)
    if first[-1].struck != second[0].struck:  # the joint was judged by the live words
        return f"{before} {after}"
    if how == LineJoin.DROP_HYPHEN:
        first[-1].text = first[-1].text.rstrip("-\u00ad\u2010\u2011")
    return inline_markdown(first + second)


def spans_of(markdown: str) -> list[Span]:
    """Parses inline Markdown into spans. It is the inverse of `inline_markdown`."""
    spans: list[Span] = []
    styles: dict[str, bool] = {}
    link = None
    for token in _parser().parseInline(markdown)[0].children or []:
        if token.type in ("link_open", "link_close"):
            link = str(token.attrs["href"]) if token.nesting > 0 else None
        elif token.nesting:
            styles[_STYLES[token.tag]] = token.nesting > 0
        elif token.type == "html_inline" and (style := _STYLES.get(token.content.strip("</>"))):
            styles[style] = not token.content.startswith("</")
        elif text := "\n" if token.type == "softbreak" else token.content:
            code = {"code": True} if token.type == "code_inline" else {}
            spans.append(Span(text, link=link, **styles | code))
    return spans


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt().enable("strikethrough")
