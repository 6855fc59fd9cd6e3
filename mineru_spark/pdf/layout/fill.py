"""Makes a block's text from the words in its region, whichever reader proposed that."""

import html
import re
from itertools import groupby, pairwise
from statistics import median

from mineru_spark.core.boxes import clamped
from mineru_spark.core.exponents import raised_or_lowered
from mineru_spark.core.inline import Span, inline_html, inline_markdown
from mineru_spark.core.labels import BlockSource
from mineru_spark.core.line_joins import Joint, joint
from mineru_spark.core.records import Block
from mineru_spark.pdf.layout.bidi import in_logical_order
from mineru_spark.pdf.layout.lines import BULLETS, MARKER, lines_of, phrases_of
from mineru_spark.pdf.layout.parts import Cell, Line, Region, Word, frame_size, upright

_LEADER = re.compile(r"(?:\s?[.·…]){5,}\s?")
_PLAIN = (False, False, False, False, None)


def block_of(region: Region, page_size: tuple[float, float], context: str) -> Block:
    """`context` is the page's whole text."""
    x0, y0, x1, y1 = upright(region.rect, -region.turns, frame_size(region.turns, page_size))
    width, height = page_size
    block = Block(type=region.type, bbox=clamped((x0 / width, y0 / height, x1 / width, y1 / height)))
    block.source, block.angle = BlockSource.TEXT, 90 * region.turns
    block.level, block.list_depth = region.level, region.list_depth
    if region.cells:
        block.content, block.markdown = _table(region.cells, context)
    elif region.type == "code" and not any(word.struck for word in region.words):
        block.content = _listing(region.lines)
    elif region.type == "equation" and region.lines:
        block.content = _formula(region)
    elif region.type in ("image", "table"):
        block.content = "\n".join(_text(_spans([line], context)) for line in region.lines) or None
    elif region.lines:
        block.type = "text" if region.type == "code" else region.type
        spans = _spans(region.lines, context, is_heading=region.type == "title", is_item=region.type == "list_item")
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


def _spans(
    lines: list[Line], context: str, *, is_heading: bool = False, is_item: bool = False, in_cell: bool = False
) -> list[Span]:
    spans: list[Span] = []
    style = None
    words = [word for line in lines for word in line.words]
    backwards = sum([len(word.text) for word in words if word.leftwards])
    leftwards = backwards > 0 and 2 * backwards > sum(len(word.text) for word in words if word.text.isalpha())
    # Where everything is in a typewriter's font, that marks nothing.
    marks_code = not all(word.typewriter for word in words)
    for before, line in zip([None, *lines], lines, strict=False):
        for at, word in enumerate(in_logical_order(line.words, leftwards) if backwards else line.words):
            text = word.text
            if word.size < 0.87 * line.size and abs(word.base - line.base) > 0.12 * line.size and not word.slanted:
                text = _as_script(word, line)
                word.spaced &= text[0] not in "^_"
            if word.field_name and not in_cell:
                text = f"{text} {word.field_name}" if text.startswith("[") else f"{word.field_name}: {text}"
            space = " " if word.spaced and at else ""
            if spans and not at:
                tail = spans[-1].text[-200:] if backwards or len(spans[-1].text) > 30 else before.text  # type: ignore[union-attr]
                joined = joint(tail, text if backwards else line.text, context)
                space = " " if joined == Joint.SPACE else ""
                spans[-1].text = spans[-1].text[:-1] if joined == Joint.DROP_HYPHEN else spans[-1].text
            ours = (
                word.bold and not is_heading,
                word.italic and not is_heading,
                word.struck,
                word.typewriter and marks_code,
                word.link,
            )
            if is_item and not spans and (text[0] in BULLETS or text in ("o", "§")):
                spans.append(Span("• "))
                text, style = text[1:], _PLAIN
            if is_item and not spans and MARKER.fullmatch(text):
                ours = _PLAIN
            if ours == style:
                spans[-1].text += text if spans[-1].text.endswith(" ") else space + text
            else:
                if space and not spans[-1].text.endswith(" "):
                    spans.append(Span(space))
                spans.append(Span(text, *ours))
                style = ours
    for span in spans:
        span.text = span.text.replace("\xad", "")
        if in_cell:
            span.text = _LEADER.sub(" ", span.text)
    return spans


def _as_script(word: Word, line: Line) -> str:
    """An exponent or index of a variable is written as in a formula, since few letters can be raised or lowered."""
    raised, at = word.base < line.base, line.words.index(word) if word in line.words else 0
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
    plain, styled = [], []
    for _, row in groupby(cells, lambda cell: cell.row):
        plain.append("<tr>")
        styled.append("<tr>")
        for cell in row:
            spans = _spans(_cell_lines(cell.words), context, is_heading=cell.is_header, in_cell=True)
            extent = f' rowspan="{cell.rows}"' * (cell.rows > 1) + f' colspan="{cell.columns}"' * (cell.columns > 1)
            tag = "th" if cell.is_header else "td"
            plain.append(f"<td{extent}>{html.escape(_text(spans), quote=False)}</td>")
            styled.append(f"<{tag}{extent}>{inline_html(spans).strip()}</{tag}>")
        plain.append("</tr>")
        styled.append("</tr>")
    return f"<table>{''.join(plain)}</table>", f"<table>{''.join(styled)}</table>"


def _cell_lines(words: list[Word]) -> list[Line]:
    if len(words) < 2:
        return [Line(words)] if words else []
    return [line for _, same in groupby(words, lambda word: word.turns) for line in lines_of(phrases_of(list(same)))]
