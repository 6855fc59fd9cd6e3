"""Writes passages as Markdown. Documents, pages, blocks and chunks all get theirs here."""

import html
import re
from dataclasses import replace

from mineru_spark.assemble import lists
from mineru_spark.assemble.block_text import block_text, paragraph_text, text_with_math
from mineru_spark.assemble.passages import Passage, passage_of
from mineru_spark.assemble.tables import ParsedTables, sheet_html
from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import FIGURE_TYPES, HEADING_TYPES, Block
from mineru_spark.core.table import table_html
from mineru_spark.core.text.inline import NUMBER_MARKER, display_math, escape_line_starts

# In Markdown a leading "-" or "*" is escaped. Outside a list, "*" marks a note and "- 5" is a number.
_BULLET = re.compile(r"[•·▪■●○◦‣►➢✓\uf0a7\uf0b7]\s*(?=\S)|(?:\\-|–)\s+(?=[^\s\d])")
_BULLET_IN_LIST = re.compile(rf"{_BULLET.pattern}|(?:\\[-*+]|–)\s+(?=\S)")
_OWN_MARKER = re.compile(r"\(?\w{1,4}[.)]\s|\[\d+\]")
# An answer that was cut off has no closing fence.
_MODELS_FENCE = re.compile(r"\s*(`{3,}) ?(?P<language>[\w+#.-]*)[^\n`]*\n(?P<code>.*?)(\n?\1\s*)?", re.DOTALL)
_NEXT_ITEM = re.compile(r"\n(?=(?:[-•]|[0-9]{1,3}[.)]) )")


def render(passages: list[Passage]) -> str:
    return lists.join([(text, list_depth(passage)) for passage in passages if (text := render_passage(passage))])


def render_passage(passage: Passage) -> str:
    return with_annotations(passage, body(passage))


def with_annotations(passage: Passage, text: str) -> str:
    """The text between the passage's captions and notes."""
    return "\n\n".join(filter(None, [*map(block_text, passage.before), text, *map(block_text, passage.after)]))


def of_block(block: Block, parsed: ParsedTables) -> str:
    """The value of a block's column `markdown`: the block by itself, without a heading's or an item's marker."""
    return block_text(block) if is_text(block) else body(passage_of(replace(block, image_path=None), parsed))


def is_text(block: Block) -> bool:
    """Whether a block is running text, and not a figure, a table, code or LaTeX."""
    is_latex = block.type == "equation" and block.source == BlockSource.VLM
    return not is_latex and block.type not in (*FIGURE_TYPES, "table", "code")


def list_depth(passage: Passage) -> int | None:
    """The depth that a passage has if it starts with a list's marker. None if it cannot be an item."""
    block = passage.parts[0]
    return block.list_depth or 0 if is_text(block) and not (passage.before or passage.after) else None


def body(passage: Passage) -> str:
    """A passage's Markdown without its captions and notes."""
    block = passage.parts[0]
    content = block.content or ""
    if block.type in FIGURE_TYPES:
        return _figure(block, table_html(passage.rows) if passage.rows else "")
    if block.stored_cells:
        return sheet_html(passage.parts)
    if block.type == "table" and passage.rows:
        return table_html(passage.rows)
    if block.type in ("table", "code"):
        return fenced(verbatim_text(passage), code_of(block)[1])
    if block.type == "equation" and (block.markdown or "").startswith("$$\n"):  # an Office file's, which is LaTeX
        return block.markdown or ""
    if not is_text(block):
        return display_math(content)
    text = paragraph_text(passage.parts)
    if block.type in HEADING_TYPES:
        # A closing run of "#" would be dropped.
        line = re.sub(r"(?<= )(?=#+$)", r"\\", " ".join(text.split()))
        return f"{'#' * (block.level or 2)} {line}" if line else ""
    if block.markdown is None and len(passage.parts) == 1 and _NEXT_ITEM.match(f"\n{content}"):
        # A model may give a whole list as one block.
        return "\n".join(_paragraph(block, text_with_math(item)) for item in _NEXT_ITEM.split(content))
    return _paragraph(block, text)


def verbatim_text(passage: Passage) -> str:
    """The unformatted text of code, or of a table that came without cells."""
    text = "\n".join(code_of(part)[0].strip("\n") for part in passage.parts)
    return html.unescape(text.removeprefix("<pre>").removesuffix("</pre>")) if passage.type == "table" else text


def code_of(block: Block) -> tuple[str, str]:
    """The code and its language, without the fence that a model may have put around it. A page's own fence stays."""
    content = block.content or ""
    found = _MODELS_FENCE.fullmatch(content) if (block.type, block.source) == ("code", BlockSource.VLM) else None
    return (found["code"], found["language"]) if found else (content, "")


def fenced(code: str, language: str = "") -> str:
    """A fenced code block, whose fence is longer than any run of backticks in the code. Empty if the code is blank."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code.strip(chr(10))}\n{fence}" if code.strip() else ""


def _paragraph(block: Block, text: str) -> str:
    """The text as a paragraph, or as a list's item with Markdown's bullet in place of the printed one."""
    in_list = block.type == "list_item" or (block.type == "text" and block.parent_index is not None)
    if bullet := (_BULLET_IN_LIST if in_list else _BULLET).match(text):
        text = text[bullet.end() :]
    elif not in_list or not text or NUMBER_MARKER.match(text):
        return text
    elif block.list_depth is None and _OWN_MARKER.match(text):
        # CommonMark has no "(a)". It takes a bullet before it only where the item has a place in a nested list.
        return text
    return f"- {escape_line_starts(text, keep_number=False)}"


def _figure(block: Block, table: str) -> str:
    """A figure's Markdown: the link to its crop, then its table, diagram or description."""
    link = f"![]({block.image_path})" if block.image_path else ""
    content = block.content or ""
    diagram = re.fullmatch(r"```(\w+)\n([^`]*)\n```", content.strip())
    described = table or (fenced(diagram[2], diagram[1]) if diagram else block_text(block))
    return "\n\n".join(filter(None, [link, described]))
