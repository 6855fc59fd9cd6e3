"""Reads the XML spreadsheets of Excel 2003, which many business programs still write and call .xls."""

import io
import re
from collections.abc import Iterator

from mineru_spark.core.table import Element
from mineru_spark.core.text.inline import safe_link
from mineru_spark.formats.office.elements import attributes, is_on, local_name, streamed
from mineru_spark.formats.sheets.formatting.codes import BUILT_IN, number_format
from mineru_spark.formats.sheets.formatting.dates import serial_of
from mineru_spark.formats.sheets.pages import CheckedSheet
from mineru_spark.formats.sheets.sheet import MAX_COLUMNS, Area, Budget, CellStyle, Place, Sheet, Shown

_NAMED_FORMATS = {
    "General Number": "",
    "Fixed": BUILT_IN[2],
    "Standard": BUILT_IN[4],
    "Currency": BUILT_IN[7],
    "Euro Currency": '"€"#,##0.00',
    "Percent": BUILT_IN[10],
    "Scientific": BUILT_IN[11],
    "General Date": BUILT_IN[22],
    "Short Date": BUILT_IN[14],
    "Medium Date": BUILT_IN[15],
    "Long Date": "dddd, mmmm d, yyyy",
    "Short Time": BUILT_IN[20],
    "Medium Time": BUILT_IN[18],
    "Long Time": BUILT_IN[19],
    "Yes/No": '"Yes";"Yes";"No"',
    "True/False": '"True";"True";"False"',
    "On/Off": '"On";"On";"Off"',
}
_NUMBER = re.compile(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*")
_MOST_ROWS = 1 << 20


def sheets(content: bytes) -> Iterator[CheckedSheet]:
    """Yields the sheets that are not hidden."""
    Budget().spend(content.count(b"Data>"))
    return _Reader().sheets(content.lstrip())


class _Reader:
    """Reads a file row by row."""

    def __init__(self) -> None:
        # By a style's id: its format's code, and whether it is bold and struck.
        self._styles: dict[str | None, tuple[str, bool, bool]] = {}
        self._budget = Budget()
        self._start_sheet()

    def _start_sheet(self) -> None:
        self._sheet = Sheet("", self._budget)
        self._next_row = self._next_column = 0
        self._column_styles: dict[int, str | None] = {}
        self._texts: list[str] = []

    def sheets(self, content: bytes) -> Iterator[CheckedSheet]:
        for element in streamed(io.BytesIO(content), "Style", "Column", "Row", "Worksheet"):
            name, about = local_name(element), attributes(element)
            if name == "Style":
                self._add_style(element, about)
            elif name == "Worksheet":
                self._sheet.name = about.get("Name", "")
                if "Hidden" not in (element.findtext("{*}WorksheetOptions/{*}Visible") or ""):
                    yield self._sheet, self._texts
                self._start_sheet()
            elif local_name(element.getparent()) != "Table":  # a page break names its row and column too
                continue
            elif name == "Column":
                columns = _range(about, self._next_column, MAX_COLUMNS)
                self._next_column = columns.stop
                self._column_styles.update(dict.fromkeys(columns, about.get("StyleID")))
                self._sheet.hidden_columns.update(columns if is_on(about.get("Hidden")) else ())
            else:
                self._add_row(element, about)

    def _add_style(self, style: Element, about: dict[str, str]) -> None:
        code, is_bold, _ = self._styles.get(about.get("Parent"), ("", False, False))
        code, font = attributes(style.find("{*}NumberFormat")).get("Format", code), attributes(style.find("{*}Font"))
        is_bold = is_on(font["Bold"]) if "Bold" in font else is_bold
        self._styles[about.get("ID", "")] = _NAMED_FORMATS.get(code, code), is_bold, is_on(font.get("StrikeThrough"))

    def _add_row(self, row: Element, of_row: dict[str, str]) -> None:
        rows = _range(of_row, self._next_row, _MOST_ROWS)
        self._next_row, index = rows.stop, rows.start
        self._sheet.hidden_rows.update(rows if is_on(of_row.get("Hidden")) else ())
        strings = (each for each in row.iter("{*}Data") if attributes(each).get("Type", "String") == "String")
        self._texts.append("\n".join("".join(each.itertext()) for each in strings))
        cells: list[Shown] = []
        column, is_bold = 0, True
        for cell in row.iterchildren("{*}Cell"):
            about = attributes(cell)
            column = int(about.get("Index", column + 1)) - 1
            down, across = int(about.get("MergeDown", 0)), int(about.get("MergeAcross", 0))
            if down or across:
                self._sheet.merges.append(Area(index, column, index + down, column + across))
            name = about.get("StyleID") or of_row.get("StyleID") or self._column_styles.get(column) or "Default"
            style = self._styles.get(name, ("", False, False))
            if shown := self._shown(cell, about, (index, column), style):
                cells.append(shown)
                is_bold = is_bold and style[1]
            column += across + 1
        self._sheet.add_row(index, cells, is_bold)

    def _shown(self, cell: Element, about: dict[str, str], place: Place, style: tuple[str, bool, bool]) -> Shown | None:
        if link := safe_link(about.get("HRef")):
            self._sheet.links[place] = link
        if (comment := cell.find("{*}Comment")) is not None:
            self._sheet.comments[place] = "".join(comment.itertext())
        data, code = cell.find("{*}Data"), style[0]
        kind, text = attributes(data).get("Type"), "" if data is None else "".join(data.itertext())
        if not text.strip():
            if about.get("Formula") and kind != "String":
                self._sheet.unsaved.add(place)
            return None
        content: float | str = text
        if kind == "DateTime":
            # Excel writes a time alone as one on the day before its first.
            content = (
                serial_of(text.strip().removeprefix("1899-12-31"), False) if "T" in text else serial_of(text, False)
            )
            code = BUILT_IN[22 if content % 1 else 14] if code in ("", "General") else code
        elif kind == "Number" and _NUMBER.fullmatch(text):
            content = float(text)
        elif kind == "Boolean":
            content = "TRUE" if is_on(text) else "FALSE"
        return self._sheet.shown(place, content, CellStyle(number_format(code), *style[1:]))


def _range(about: dict[str, str], start: int, most: int) -> range:
    """The rows or columns that an element describes. Without an index they follow the last."""
    start = int(about.get("Index", start + 1)) - 1
    return range(start, max(start + 1, min(start + 1 + int(about.get("Span", 0)), most)))
