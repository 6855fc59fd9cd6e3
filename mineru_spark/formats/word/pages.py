"""Turns the items of a text document into finished pages."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from mineru_spark.core.errors import Code
from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import Block, Error
from mineru_spark.core.table import Row, TableCell, table_html
from mineru_spark.core.text.inline import Span, display_math, inline_html, inline_markdown
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.pictures import add_picture
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.styled_blocks import plain_text, table_block, text_block
from mineru_spark.formats.word.embedded import pictured_equation
from mineru_spark.formats.word.grid import is_blank, rows_of
from mineru_spark.formats.word.model import BULLET, Aside, Cell, Item, Paragraph, Picture, Table, Unread


def finished_pages(sections: list[list[Item]], request: SplitRequest) -> list[FinishedPage]:
    """A page for each section. Footnotes, headers and footers end their page, and endnotes the last one."""
    request.limits.check_pages(len(sections))
    writers = [_PageWriter(request) for _ in sections]
    for writer, items in zip(writers, sections, strict=True):
        writer.write(items)
    for writer in writers:
        writer.write_asides("footnote", writer.asides)
    for writer in writers:
        writers[-1].write_asides("endnote", writer.asides)
    for writer in writers:
        writer.write_asides("header", writer.asides)
        writer.write_asides("footer", writer.asides)
        for block in writer.page.blocks:
            block.source = BlockSource.TEXT
    return [writer.page for writer in writers]


class _PageWriter:
    """Writes the blocks of one page, and keeps for later the asides that end it."""

    def __init__(self, request: SplitRequest) -> None:
        self.request, self.page = request, FinishedPage()
        self.asides: list[Aside] = []

    def write(self, items: Iterable[Item]) -> None:
        page = self.page
        for item in items:
            match item:
                case Paragraph():
                    self._paragraph(item)
                case Table():
                    self._table(item)
                case Picture() if latex := pictured_equation(item.data):
                    self._paragraph(Paragraph([Span(latex)], "equation"))
                case Picture():
                    add_picture(page, item.data, item.description, self.request)
                case Aside(kind="comment"):
                    self._comment(item)
                case Aside():
                    self.asides.append(item)
                case Unread():
                    page.error = Error.of(Code.MISSING_TEXT, f"This was not read: {item.what}.")
                case FinishedPage():
                    page.jpegs |= {len(page.blocks) + at: data for at, data in item.jpegs.items()}
                    page.scans |= {len(page.blocks) + at: data for at, data in item.scans.items()}
                    page.blocks += item.blocks
                    page.error = page.error or item.error

    def write_asides(self, kind: str, asides: list[Aside]) -> None:
        """Writes each aside of this kind as one block. A header that is the same on odd and even pages comes once."""
        seen = set()
        for aside in (each for each in asides if each.kind == kind):
            rest: list[Item] = []
            spans = _spans(aside.items, rest)
            if kind.endswith("note"):
                self.page.blocks += text_block("page_footnote", [Span(f"{aside.label} "), *spans])
                self.write(rest)
            elif (text := plain_text(spans)) not in seen:
                seen.add(text)
                self.page.blocks += text_block("page_number" if text.isdecimal() else kind, spans)
                self.write(item for item in rest if isinstance(item, Unread))

    def _comment(self, comment: Aside) -> None:
        """Its Markdown says that it is a comment, or it would read as part of the text."""
        rest: list[Item] = []
        spans = _spans(comment.items, rest)
        for block in text_block("comment", spans):
            lead = f"Comment by {comment.label}: " if comment.label else "Comment: "
            self.page.blocks.append(replace(block, markdown=inline_markdown([Span(lead), *spans])))
        self.write(rest)

    def _paragraph(self, paragraph: Paragraph) -> None:
        blocks, text = self.page.blocks, "".join(span.text for span in paragraph.spans)
        if paragraph.type == "code" and blocks and blocks[-1].type == "code":
            blocks[-1].content = f"{blocks[-1].content}\n{text}"
        elif not text.strip():
            return
        elif paragraph.type == "code":
            blocks.append(Block(type="code", content=text))
        elif paragraph.type == "equation":
            blocks.append(Block(type="equation", content=text, markdown=display_math(" ".join(text.split()))))
        elif paragraph.type == "title":
            spans = _labelled(replace(paragraph, label="") if paragraph.label == BULLET else paragraph)
            plain = [replace(span, bold=False, italic=False) for span in spans]
            blocks += text_block("title", plain, level=paragraph.level)
        elif paragraph.label:
            blocks += text_block("list_item", _labelled(paragraph), list_depth=paragraph.depth)
        else:
            blocks += text_block(paragraph.type, _labelled(paragraph))

    def _table(self, table: Table) -> None:
        """Writes a table, and then its pictures and comments. A row that only frames another table is no row."""
        for is_frame, group in groupby(table.rows, _is_frame):
            if is_frame:
                self.write(item for row in group for cell in row for item in cell.items)
                continue
            rest: list[Item] = []
            rows: list[Row] = [
                [
                    TableCell(
                        row_span=cell.bottom - cell.top,
                        column_span=cell.right - cell.left,
                        is_header=cell.is_header,
                        html=inline_html(_spans(cell.items, rest)),
                    )
                    for cell in row
                ]
                for row in rows_of(replace(table, rows=list(group)))
            ]
            if any(cell.html for row in rows for cell in row):
                self.page.blocks.append(table_block(table_html(rows), first_row_is_header=False))
            self.write(rest)


def _is_frame(row: list[Cell]) -> bool:
    filled = [cell for cell in row if cell.is_covered or not all(map(is_blank, cell.items))]
    return len(filled) == 1 and any(isinstance(item, Table) for item in filled[0].items)


def _labelled(paragraph: Paragraph) -> list[Span]:
    """The paragraph's spans after its number, with a space for each tab."""
    spans = [replace(span, text=span.text.replace("\t", " ")) for span in paragraph.spans]
    if paragraph.type == "equation":
        return [Span(f"${spans[0].text}$")]
    while spans and not spans[0].text.strip():
        del spans[0]
    if spans:
        spans[0].text = spans[0].text.lstrip()
    return [Span(f"{paragraph.label} "), *spans] if paragraph.label else spans


def _spans(items: list[Item], rest: list[Item]) -> list[Span]:
    """The items' text, with a line for each paragraph or row. What is no text is added to `rest`."""
    return [span for line in _lines(items, rest) for span in (Span("\n"), *line)][1:]


def _lines(items: list[Item], rest: list[Item]) -> Iterator[list[Span]]:
    for item in items:
        if isinstance(item, Paragraph):
            yield _labelled(item)
        elif isinstance(item, Table):
            for row in item.rows:
                cells = (_spans(cell.items, rest) for cell in row if not cell.is_covered)
                yield [span for cell in cells for span in (*cell, Span(" "))]
        else:
            rest.append(item)
