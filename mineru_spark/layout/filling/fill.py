"""Makes a block's text from the words in its region, whichever reader proposed that."""

import html
import re
from itertools import groupby, pairwise
from statistics import median

from mineru_spark.core.boxes import clamped
from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import Block
from mineru_spark.core.table import Row, table_html
from mineru_spark.core.text.exponents import raised_or_lowered
from mineru_spark.core.text.inline import Span, inline_html, inline_markdown
from mineru_spark.core.text.line_joins import SOFT_HYPHEN, LineJoin, line_join
from mineru_spark.layout.filling.bidi import in_logical_order
from mineru_spark.layout.lines import BULLETS, MARKER, lines_of, phrases_of
from mineru_spark.layout.parts import Cell, Line, Region
from mineru_spark.words.parts import TICKED, UNTICKED, Word, frame_size, rect_in_frame

_LEADER = re.compile(r"(?:\s?[.·…]){5,}\s?")
_CELLS = ("td", "th")
# As in a Span: bold, italic, struck, code and link.
_Style = tuple[bool, bool, bool, bool, str | None]
_PLAIN: _Style = (False, False, False, False, None)


def block_of(region: Region, page_size: tuple[float, float], context: str) -> Block:
    """`context` is the page's whole text."""
    x0, y0, x1, y1 = rect_in_frame(region.rect, -region.turns, frame_size(region.turns, page_size))
    width, height = page_size
    block = Block(type=region.type, bbox=clamped((x0 / width, y0 / height, x1 / width, y1 / height)))
    block.source, block.angle = BlockSource.TEXT, 90 * region.turns
    block.level, block.list_depth = region.level, region.list_depth
    if region.cells:
        block.content, block.markdown = _table(region.cells, context)
    elif region.type == "code" and not any(word.struck for word in region.words):
        block.content = _listing(region.lines)
    elif region.type == "equation" and len(region.lines) > 1:
        block.content = _formula(region)
    elif region.type in ("image", "table", "equation"):
        block.content = "\n".join(_text(_spans([line], context, region.type)) for line in region.lines) or None
    elif region.lines:
        block.type = "text" if region.type == "code" else region.type
        spans = _spans(region.lines, context, block.type)
        block.content, block.markdown = _text(spans), inline_markdown(spans)
        if region.type == "title":
            block.font_size = round(
                max(
                    word.size
                    for word in region.lines[0].words
                    if len(word.text) > 1 or word.size < 1.4 * region.lines[0].size
                ),
                1,
            )
    return block


def _text(spans: list[Span]) -> str:
    """Plain text cannot show a strike, so it leaves struck words out."""
    return " ".join("".join([span.text for span in spans if not span.struck]).split())


def _spans(lines: list[Line], context: str, kind: str) -> list[Span]:
    """`kind` is a block's type, or "td" or "th" for a cell."""
    words = [word for line in lines for word in line.words]
    backwards = sum([len(word.text) for word in words if word.right_to_left])
    if backwards:
        right_to_left = 2 * backwards > sum(len(word.text) for word in words if word.text.isalpha())
        lines = [Line(in_logical_order(line.words, right_to_left)) for line in lines]
    # Where everything is bold or in a typewriter's font, that marks nothing.
    marks_weight, marks_code = kind not in ("title", "th"), not all(word.monospace for word in words)
    spans: list[Span] = []
    last_style: _Style | None = None
    for number, line in enumerate(lines):
        for at, word in enumerate(line.words):
            text, space = _shown(word, line, kind), " " if word.spaced else ""
            if not at:
                space = _break_line(spans[-1], lines[number - 1], line, context) if number else ""
            elif word.is_value and not word.field_name and line.words[at - 1].text[-1].isalpha():
                space = ": "
            elif text[0] in "^_" and text != word.text:
                space = ""
            style: _Style = (
                word.bold and marks_weight,
                word.italic and marks_weight,
                word.struck,
                word.monospace and marks_code,
                word.link,
            )
            if kind == "list_item" and not spans and (text[0] in BULLETS or MARKER.fullmatch(text)):
                is_bullet = text[0] in BULLETS or text in ("o", "§")
                text, style = f"• {text[1:]}".rstrip() if is_bullet else text, _PLAIN
            if style == last_style:
                spans[-1].text += space + text
            else:
                spans += [Span(space), Span(text, *style)] if space else [Span(text, *style)]
            last_style = style
    for span in spans:
        span.text = (_LEADER.sub(" ", span.text) if kind in _CELLS else span.text).replace(SOFT_HYPHEN, "")
    return spans


def _break_line(last: Span, above: Line, line: Line, context: str) -> str:
    """What stands between two lines. A hyphen that only breaks a word is taken off."""
    joined = line_join(above.text, line.text, context)
    if joined == LineJoin.DROP_HYPHEN:
        last.text = last.text[:-1]
    return " " if joined == LineJoin.SPACE else ""


def _shown(word: Word, line: Line, kind: str) -> str:
    if word.size < 0.87 * line.size and abs(word.base - line.base) > 0.12 * line.size and not word.slanted:
        return _as_script(word, line)
    if word.field_name and kind not in _CELLS:
        return (
            f"{word.text} {word.field_name}" if word.text in (TICKED, UNTICKED) else f"{word.field_name}: {word.text}"
        )
    return word.text


def _as_script(word: Word, line: Line) -> str:
    """An exponent or index of a variable is written as in a formula, since few letters can be raised or lowered."""
    raised, at = word.base < line.base, line.words.index(word)
    before = line.words[at - 1] if at else None
    if before and (word.math or before.math) and word.x0 - before.x1 < 0.2 * line.size:
        carries_on = abs(before.base - word.base) < 0.1 * word.size
        return word.text if carries_on else f"{'^' if raised else '_'}{word.text}"
    return raised_or_lowered(word.text, raised=raised)


def _formula(region: Region) -> str:
    """Its signs in the order drawn, which for most producers is the order written."""
    words = sorted(region.words, key=lambda word: word.order)
    return " ".join(
        "".join(
            word.text if not word.spaced and abs(word.base - before.base) < 1 else f" {word.text}"
            for before, word in pairwise([words[0], *words])
        ).split()
    )


def _listing(lines: list[Line]) -> str:
    """Each word in the column and on the line where a typewriter would have it."""
    words = [word for line in lines for word in line.words]
    pitch = max(0.5, median((word.x1 - word.x0) / len(word.text) for word in words))
    left = min(line.x0 for line in lines)
    spacing = min((b.base - a.base for a, b in pairwise(lines)), default=1.0)
    spacing = min(max(spacing, lines[0].size), 1.7 * lines[0].size)
    rows = []
    for before, line in zip([lines[0], *lines], lines, strict=False):
        rows += [""] * min(2, round((line.base - before.base) / spacing) - 1)
        row, end = " " * round((line.x0 - left) / pitch), line.x0
        for word in line.words:
            row += " " * max(round((word.x0 - end) / pitch), word.spaced and word is not line.words[0]) + word.text
            end = word.x1
        rows.append(row)
    return "\n".join(rows)


def _table(cells: list[Cell], context: str) -> tuple[str, str]:
    """As plain cells, and with headers, styles and links."""
    plain: list[Row] = []
    styled: list[Row] = []
    for _, row in groupby(cells, lambda cell: cell.row):
        read = [(cell, _spans(_cell_lines(cell.words), context, "th" if cell.is_header else "td")) for cell in row]
        plain.append([cell.holding(html.escape(_text(spans), quote=False)) for cell, spans in read])
        styled.append([cell.holding(inline_html(spans).strip(), is_header=cell.is_header) for cell, spans in read])
    return table_html(plain), table_html(styled)


def _cell_lines(words: list[Word]) -> list[Line]:
    if len(words) < 2:
        return [Line(words)] if words else []
    return [line for _, same in groupby(words, lambda word: word.turns) for line in lines_of(phrases_of(list(same)))]
