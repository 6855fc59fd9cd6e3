"""Reads Excel's workbooks from before 2007, with the library xlrd."""

import io
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import olefile
import xlrd

from mineru_spark.core.text.exponents import raised_or_lowered
from mineru_spark.core.text.inline import Span, safe_link
from mineru_spark.formats.office.detection import OLE_SIGNATURE, encrypted_error
from mineru_spark.formats.sheets.formatting.codes import BUILT_IN, number_format
from mineru_spark.formats.sheets.pages import CheckedSheet
from mineru_spark.formats.sheets.sheet import Area, Budget, CellStyle, Sheet, Shown
from mineru_spark.formats.sheets.xls_records import add_drawings, survey

_SUPERSCRIPT = 1


def sheets(content: bytes) -> Iterator[CheckedSheet]:
    """Yields the sheets that are not hidden."""
    stream = content
    if content.startswith(OLE_SIGNATURE):
        with olefile.OleFileIO(io.BytesIO(content)) as streams:
            stream = streams.openstream("Workbook" if streams.exists("Workbook") else "Book").read()
    found = survey(stream)
    if found.is_encrypted:
        raise encrypted_error()
    book = xlrd.open_workbook(file_contents=stream, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    styles, budget = dict(enumerate(_style(book, each) for each in book.xf_list)), Budget()
    read = {each.name: _sheet(each, styles, budget) for each in book.sheets()}
    for name, sheet in add_drawings(stream, found, read, budget).items():
        cells = book.sheet_by_name(name) if name in read else None
        if not (cells and cells.visibility):
            rows = map(cells.row_values, range(cells.nrows)) if cells else []
            yield sheet, [each for row in rows for each in row if isinstance(each, str)]


def _style(book: Any, style: Any) -> CellStyle:
    key, font = style.format_key, book.font_list[style.font_index]
    own = book.format_map[key].format_str if key in book.format_map else ""
    # For a format that the file does not spell out, xlrd guesses at a currency and a date's order.
    is_guess = not own or own == xlrd.formatting.std_format_strings.get(key)
    code = BUILT_IN.get(key, own or "") if is_guess else own
    return CellStyle(number_format(code, bool(book.datemode)), font.weight > 400, bool(font.struck_out))


def _sheet(source: Any, styles: dict[int, CellStyle], budget: Budget) -> Sheet:
    sheet = Sheet(source.name, budget)
    sheet.hidden_rows = {at for at, row in source.rowinfo_map.items() if row.hidden}
    sheet.hidden_columns = {at for at, column in source.colinfo_map.items() if column.hidden or not column.width}
    sheet.merges = [Area(top, left, bottom - 1, right - 1) for top, bottom, left, right in source.merged_cells]
    sheet.links = {place: link for place, each in source.hyperlink_map.items() if (link := safe_link(each.url_or_path))}
    sheet.comments = {place: note.text for place, note in source.cell_note_map.items()}
    plain = CellStyle(number_format())
    for index in range(source.nrows):
        cells: list[Shown] = []
        is_bold = True
        for column, (kind, content) in enumerate(zip(source.row_types(index), source.row_values(index), strict=True)):
            if content == "":
                continue
            if kind == xlrd.XL_CELL_BOOLEAN:
                content = "TRUE" if content else "FALSE"
            elif kind == xlrd.XL_CELL_ERROR:
                content = xlrd.error_text_from_code.get(content, "#N/A")
            elif runs := source.rich_text_runlist_map.get((index, column)):
                sheet.left_out.append(content)
                content = _spans(content, runs, source.book.font_list)
            style = styles.get(source.cell_xf_index(index, column), plain)
            cells.append(sheet.shown((index, column), float(content) if isinstance(content, int) else content, style))
            is_bold = is_bold and style.is_bold
        sheet.add_row(index, cells, is_bold)
    return sheet


def _spans(text: str, runs: list[tuple[int, int]], fonts: list[Any]) -> list[Span]:
    """The spans of a text, given where each of its runs starts and that run's font."""
    spans = [Span(text[: runs[0][0]])]
    for (start, number), (end, _) in pairwise([*runs, (len(text), 0)]):
        font, part = fonts[number if number < len(fonts) else 0], text[start:end]
        part = raised_or_lowered(part, raised=font.escapement == _SUPERSCRIPT) if font.escapement else part
        spans.append(Span(part, font.weight > 400, bool(font.italic), bool(font.struck_out)))
    return spans
