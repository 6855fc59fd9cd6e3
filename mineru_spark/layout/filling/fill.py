"""Makes a block's text from the words in its region, whichever reader proposed that."""

import html
import re
from itertools import groupby, pairwise
from statistics import median

from mineru_spark.core.boxes import clamped
from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import Block, TextSpan
from mineru_spark.core.table import Row, place_cells, table_html
from mineru_spark.core.text.exponents import raised_or_lowered
from mineru_spark.core.text.inline import Span, inline_html, inline_markdown
from mineru_spark.core.text.line_joins import SOFT_HYPHEN, LineJoin, line_join
from mineru_spark.layout.filling.bidi import in_logical_order
from mineru_spark.layout.lines import BULLETS, MARKER, lines_of, phrases_of
from mineru_spark.layout.parts import Cell, Line, Region
from mineru_spark.words.parts import TICKED, UNTICKED, Word, frame_size, rect_in_frame
from mineru_spark.words.spans import spans_of

_LEADER = re.compile(r"(?:\s?[.·…]){5,}\s?")
_CELLS = ("td", "th")
# As in a Span: bold, italic, struck, code and link.
_Style = tuple[bool, bool, bool, bool, str | None]
_PLAIN: _Style = (False, False, False, False, None)


def block_of(region: Region, page_size: tuple[float, float], context: str) -> Block:
    """Makes a region's Block, with its plain text, its Markdown and its spans.

    `context` is the page's whole text, which helps to tell whether a hyphen at a line's end belongs to its word.
    """
    x0, y0, x1, y1 = rect_in_frame(region.rect, -region.turns, frame_size(region.turns, page_size))
    width, height = page_size
    block = Block(type=region.type, bbox=clamped((x0 / width, y0 / height, x1 / width, y1 / height)))
    block.source, block.angle = BlockSource.TEXT, 90 * region.turns
    block.level, block.list_depth, block.confidence = region.level, region.list_depth, region.confidence
    if region.cells:
        block.content, block.markdown, block.spans = _table(region.cells, page_size, context)
        return block
    block.spans = text_spans(region.lines, page_size)
    is_aligned = region.type == "code" or (region.type == "table" and region.lines)
    if is_aligned and not any(word.struck or word.right_to_left for word in region.words):
        block.content = _listing(region.lines)
    elif region.type == "equation" and len(region.lines) > 1:
        block.content = _formula(region)
    elif region.type in ("image", "table", "equation"):
        block.content = "\n".join(_plain_text(_styled([line], context, region.type)) for line in region.lines) or None
    elif region.lines:
        block.type = "text" if region.type == "code" else region.type
        spans = _styled(region.lines, context, block.type)
        block.content, block.markdown = _plain_text(spans), inline_markdown(spans)
        if region.type == "title":
            first = region.lines[0]
            sizes = [word.size for word in first.words if len(word.text) > 1 or word.size < 1.4 * first.size]
            block.font_size = round(max(sizes), 1)
    return block


def text_spans(lines: list[Line], page_size: tuple[float, float]) -> list[TextSpan]:
    """The spans of these lines, each with its words in reading order."""
    phrases = _in_reading_order([phrase for line in lines for phrase in line.phrases])
    return [span for phrase in phrases for span in spans_of(phrase.words, page_size)]


def _plain_text(spans: list[Span]) -> str:
    """Joins spans without their styles. Struck words are left out, as plain text cannot show a strike."""
    return " ".join("".join([span.text for span in spans if not span.struck]).split())


def _styled(lines: list[Line], context: str, kind: str) -> list[Span]:
    """Joins lines into runs of text in one style each. `kind` is a block's type, or "td" or "th" for a cell."""
    # Where everything is bold or monospace, that marks nothing.
    marks_weight = kind not in ("title", "th")
    marks_code = not all(word.monospace for line in lines for word in line.words)
    lines = _in_reading_order(lines)
    spans: list[Span] = []
    last_style: _Style | None = None
    for number, line in enumerate(lines):
        for at, word in enumerate(line.words):
            text, style = _word_text(word, line, kind), _style_of(word, marks_weight, marks_code)
            if at:
                space = _separator(line.words[at - 1], word, text)
            else:
                space = _break_line(spans[-1], lines[number - 1], line, context) if number else ""
            if kind == "list_item" and not spans and (text[0] in BULLETS or MARKER.fullmatch(text)):
                text, style = _with_standard_bullet(text), _PLAIN
            if style == last_style:
                spans[-1].text += space + text
            else:
                spans += [Span(space), Span(text, *style)] if space else [Span(text, *style)]
            last_style = style
    for span in spans:
        span.text = (_LEADER.sub(" ", span.text) if kind in _CELLS else span.text).replace(SOFT_HYPHEN, "")
    return spans


def _in_reading_order(lines: list[Line]) -> list[Line]:
    """The lines with their words in logical order, if any are right-to-left. Most letters set the base direction."""
    words = [word for line in lines for word in line.words]
    if not (rtl_letters := sum([len(word.text) for word in words if word.right_to_left])):
        return lines
    right_to_left = 2 * rtl_letters > sum(len(word.text) for word in words if word.text.isalpha())
    return [Line(in_logical_order(line.words, right_to_left)) for line in lines]


def _style_of(word: Word, marks_weight: bool, marks_code: bool) -> _Style:
    """A word's style, without bold and italic unless `marks_weight`, and without code unless `marks_code`."""
    bold, italic = word.bold and marks_weight, word.italic and marks_weight
    return bold, italic, word.struck, word.monospace and marks_code, word.link


def _separator(before: Word, word: Word, text: str) -> str:
    """What goes between two words of a line. `text` is the second word as it will be written."""
    if word.is_value and not word.field_name and before.text[-1].isalpha():  # a form's value after its label
        return ": "
    is_script = text[0] in "^_" and text != word.text
    return " " if word.spaced and not is_script else ""


def _with_standard_bullet(marker: str) -> str:
    """A list item's first word, with any kind of bullet replaced by "•". A number or a letter stays as it is."""
    return f"• {marker[1:]}".rstrip() if marker[0] in BULLETS else marker


def _break_line(last: Span, above: Line, line: Line, context: str) -> str:
    """What goes between two lines: a space or nothing. A hyphen that only breaks a word is taken off `last`."""
    joined = line_join(above.text, line.text, context)
    if joined == LineJoin.DROP_HYPHEN:
        last.text = last.text[:-1]
    return " " if joined == LineJoin.SPACE else ""


def _word_text(word: Word, line: Line, kind: str) -> str:
    """A word as it is written out: raised or lowered if it is a script, or with its form field's name."""
    if word.size < 0.87 * line.size and abs(word.base - line.base) > 0.12 * line.size and not word.slanted:
        return _as_script(word, line)
    if word.field_name and kind not in _CELLS:
        return (
            f"{word.text} {word.field_name}" if word.text in (TICKED, UNTICKED) else f"{word.field_name}: {word.text}"
        )
    return word.text


def _as_script(word: Word, line: Line) -> str:
    """The text of a superscript or subscript.

    An exponent or index of a variable is written as in a formula, since few letters can be raised or lowered.
    """
    raised, at = word.base < line.base, line.words.index(word)
    before = line.words[at - 1] if at else None
    if before and (word.math or before.math) and word.x0 - before.x1 < 0.2 * line.size:
        carries_on = abs(before.base - word.base) < 0.1 * word.size
        return word.text if carries_on else f"{'^' if raised else '_'}{word.text}"
    return raised_or_lowered(word.text, raised=raised)


def _formula(region: Region) -> str:
    """An equation's words in the order drawn, which for most producers is the order written."""
    words = sorted(region.words, key=lambda word: word.order)
    return " ".join(
        "".join(
            word.text if not word.spaced and abs(word.base - before.base) < 1 else f" {word.text}"
            for before, word in pairwise([words[0], *words])
        ).split()
    )


def _listing(lines: list[Line]) -> str:
    """The text of code or of a table in doubt, with its indents and alignment rebuilt from the words' positions."""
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


def _table(cells: list[Cell], page_size: tuple[float, float], context: str) -> tuple[str, str, list[TextSpan]]:
    """A table's HTML with plain cells, its HTML with headers, styles and links, and its spans."""
    plain: list[Row] = []
    styled: list[Row] = []
    lines, placed = {cell: _cell_lines(cell.words) for cell in cells}, []
    for _, row in groupby(cells, lambda cell: cell.row):
        read = [(cell, _styled(lines[cell], context, "th" if cell.is_header else "td")) for cell in row]
        plain.append([cell.with_html(html.escape(_plain_text(spans), quote=False)) for cell, spans in read])
        styled.append([cell.with_html(inline_html(spans).strip(), is_header=cell.is_header) for cell, spans in read])
    place_cells(plain)
    for cell, written in zip(cells, (each for row in plain for each in row), strict=True):
        for span in text_spans(lines[cell], page_size) if cell.words else ():
            span.row, span.column = written.row, written.column
            placed.append(span)
    return table_html(plain), table_html(styled), placed


def _cell_lines(words: list[Word]) -> list[Line]:
    if len(words) < 2:
        return [Line(words)] if words else []
    return [line for _, same in groupby(words, lambda word: word.turns) for line in lines_of(phrases_of(list(same)))]
