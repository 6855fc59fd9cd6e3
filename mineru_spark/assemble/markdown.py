"""The one Markdown renderer."""

import html
import re

from docvortex.content.text import merge_text_line_contents

from mineru_spark.assemble import tables
from mineru_spark.assemble.passages import LIST_MARKER, Passage
from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import FIGURE_TYPES, HEADING_TYPES, Block

_INLINE_MATH = re.compile(r"\\\(\s*(.+?)\s*\\\)", re.DOTALL)
# What would otherwise become a tag, an entity, a link, a heading, a quote, a rule or a fence.
_INLINE_MARKUP = re.compile(r"\\(?=[<&(\\])|<(?=[A-Za-z/!?])|&(?=#?\w+;)|(?<=\])\(|`")
_LINE_MARKUP = re.compile(r"^[ \t]*(?=#{1,6}(?:\s|$)|>|~~~|[-=_*]+\s*$|\[[^\]]+\]:)", re.MULTILINE)
_MATH_OR_TEXT = re.compile(r"(\$[^$\n]+\$)")
_NUMBERED_ITEM = re.compile(r"\d{1,3}[.)]\s")
_OWN_MARKER = re.compile(r"\(?\w{1,4}[.)]\s|\[\d+\]")


def render(passages: list[Passage]) -> str:
    return join(list(filter(None, map(render_passage, passages))))


def join(texts: list[str]) -> str:
    """Passages stand a blank line apart, but the items of a list follow each other closely."""
    parts, previous = [], None
    for text in texts:
        kind = "bullet" if text.startswith("- ") else "number" if _NUMBERED_ITEM.match(text) else None
        parts += ["\n" if kind and kind == previous else "\n\n", text]
        previous = kind
    return "".join(parts[1:])


def render_passage(passage: Passage) -> str:
    return with_annotations(passage, _body(passage))


def with_annotations(passage: Passage, body: str) -> str:
    before, after = ([_escaped(block.content or "") for block in side] for side in (passage.before, passage.after))
    return "\n\n".join(filter(None, [*before, body, *after]))


def _body(passage: Passage) -> str:
    block = passage.parts[0]
    content = block.content or ""
    if block.type in FIGURE_TYPES:
        return _figure(block, tables.table_html(passage.rows) if passage.rows else "")
    if block.type == "table":
        if passage.rows:
            return tables.table_html(passage.rows)
        return _fenced(html.unescape(content.removeprefix("<pre>").removesuffix("</pre>")))
    if block.type == "equation" and block.source == BlockSource.VLM:
        latex = "\n".join(filter(str.strip, _tagless(content).replace("$$", "$ $").splitlines()))
        return f"$$\n{latex}\n$$" if latex else ""
    if block.type == "code":
        return _fenced(content)
    if len(passage.parts) > 1:
        content = merge_text_line_contents([part.content or "" for part in passage.parts])
    if block.type in HEADING_TYPES:
        return f"{'#' * (block.level or 2)} {_escaped(' '.join(content.split()))}" if content.strip() else ""
    return _paragraph(block, content.strip())


def _paragraph(block: Block, text: str) -> str:
    if marker := LIST_MARKER.match(text):
        return f"- {_escaped(text[marker.end() :])}"
    in_list = block.type == "list_item" or (block.type == "text" and block.parent_index is not None)
    return f"- {_escaped(text)}" if in_list and text and not _OWN_MARKER.match(text) else _escaped(text)


def _figure(block: Block, table: str) -> str:
    link = f"![]({block.image_path})" if block.image_path else ""
    content = block.content or ""
    diagram = re.fullmatch(r"```(\w+)\n([^`]*)\n```", content.strip())
    described = table or (_fenced(diagram[2], diagram[1]) if diagram else _escaped(content))
    return "\n\n".join(filter(None, [link, described]))


def _fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code.strip(chr(10))}\n{fence}" if code.strip() else ""


def _escaped(text: str) -> str:
    """A page's text stays text."""
    parts = _MATH_OR_TEXT.split(_INLINE_MATH.sub(lambda match: f"${match[1]}$", text.strip()))
    parts[::2] = [_INLINE_MARKUP.sub(r"\\\g<0>", part) for part in parts[::2]]
    parts[1::2] = map(_tagless, parts[1::2])
    return _LINE_MARKUP.sub(r"\\", "".join(parts))


def _tagless(latex: str) -> str:
    """A space means nothing to LaTeX, and keeps a renderer without mathematics from seeing a tag or a link."""
    return re.sub(r"<(?=[A-Za-z/!?])|\](?=\()", r"\g<0> ", latex)
