"""Finds in the records of an xls workbook what xlrd passes over: text boxes, pictures, charts and unsaved formulas."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pybase64

from mineru_spark.formats.sheets.sheet import MOST_CHART_ROWS, TICKS, Budget, Drawing, Place, Sheet

_END, _SHEET, _PASSWORD, _FORMULA = 0x0A, 0x85, 0x2F, 0x06
_OBJECT, _TEXT_OBJECT, _CONTINUE, _SHAPE = 0x5D, 0x1B6, 0x3C, 0xEC
_CELLS = {0x203, 0x27E, 0xFD, 0x204, 0x205, _FORMULA}
_SEVERAL_NUMBERS, _CHART_TEXT, _CHART_LABEL = 0xBD, 0x100D, 0x1025
# The kinds of object.
_CHART, _PICTURE, _CHECK_BOX, _OPTION_BUTTON, _COMMENT = 5, 8, 11, 12, 25
# The part of such a box or button that says it is ticked. Excel and LibreOffice number it differently.
_TICKED = re.compile(rb"[\x12\x0a]\0\x08\0\x01\0")
_BIFF8 = b"\x00\x06"
_ANCHOR = b"\x10\xf0\x12\x00\x00\x00"
# A formula's result that is an empty text.
_NO_RESULT = b"\x03\x00\x00\x00\x00\x00\xff\xff"


@dataclass
class Survey:
    """What a pass over the records finds. A sheet is known by its name."""

    is_encrypted: bool = False
    has_figures: bool = False
    # The visible sheets in their order, with those that are only a chart.
    names: list[str] = field(default_factory=list)
    texts: dict[str, list[Drawing]] = field(default_factory=lambda: defaultdict(list))
    # The formulas whose result is an empty text, and whether any has another.
    empty_results: dict[str, set[Place]] = field(default_factory=lambda: defaultdict(set))
    has_results: bool = False


def survey(stream: bytes) -> Survey:
    """Raises InputError if the workbook has too many cells."""
    found, budget = Survey(), Budget()
    starts: dict[int, str] = {}
    name, row, object_kind, letters_left, in_label, tick = "", 0, 0, 0, False, ""
    for position, kind, data in _records(stream):
        budget.spend(len(data) // 6 - 1 if kind == _SEVERAL_NUMBERS else kind in _CELLS)
        if kind == _PASSWORD:
            return Survey(is_encrypted=True)
        if stream[4:6] != _BIFF8:  # older workbooks lay these records out otherwise
            continue
        name = starts.get(position, name)
        if kind == _SHEET:
            starts[int.from_bytes(data[:4], "little")] = _text(data[7:])[: data[6]]
            found.names += [] if data[4] & 3 else [_text(data[7:])[: data[6]]]
            found.has_figures |= data[5] == 2
        elif kind == _FORMULA and data[6:14] == _NO_RESULT:
            found.empty_results[name].add(struct.unpack_from("<HH", data))
        elif kind == _FORMULA:
            found.has_results = True
        elif kind == _SHAPE and (at := data.rfind(_ANCHOR)) >= 0:
            row = int.from_bytes(data[at + 12 : at + 14], "little")
        elif kind == _OBJECT:
            object_kind = int.from_bytes(data[4:6], "little")
            found.has_figures |= object_kind in (_CHART, _PICTURE)
            tick = TICKS[bool(_TICKED.search(data))] if object_kind in (_CHECK_BOX, _OPTION_BUTTON) else ""
        elif kind == _TEXT_OBJECT and object_kind != _COMMENT:
            letters_left = int.from_bytes(data[10:12], "little")
            found.texts[name].append(Drawing(row, [tick]))
        elif kind == _CONTINUE and letters_left > 0:
            found.texts[name][-1].texts[0] += (text := _text(data))[:letters_left]
            letters_left -= len(text.encode("utf-16-le")) // 2
        elif kind == _CHART_TEXT and in_label:
            found.texts[name].append(Drawing(row, [_text(data[3:])]))
        in_label = kind == _CHART_LABEL or (in_label and kind not in (_END, _CHART_TEXT))
    return found


def add_drawings(stream: bytes, found: Survey, sheets: dict[str, Sheet], budget: Budget) -> dict[str, Sheet]:
    """Completes the sheets that xlrd read, and returns them in order with those that are only a chart."""
    ordered = {name: sheets.get(name) or Sheet(name, budget) for name in found.names} | sheets
    for name, sheet in ordered.items():
        sheet.drawings += found.texts[name]
        # Programs that cannot calculate give every formula an empty result.
        sheet.unsaved |= set() if found.has_results else found.empty_results[name]
    if not found.has_figures:
        return ordered
    from docvortex.analyzers.native.office.xls.parser import parse_xls_workbook

    book = parse_xls_workbook(stream)
    for each in (each for each in book.sheets if each.name in ordered):
        sheet = ordered[each.name]
        for image in each.images:
            data = pybase64.b64decode(image.image_base64.partition(",")[2])
            sheet.drawings.append(Drawing(image.row, kind="image", picture=data))
        sheet.drawings += [Drawing(formula.row, [formula.latex], "equation") for formula in each.equations]
        sheet.drawings += [Drawing(chart.row, table=_charted(sheet, chart)) for chart in each.charts]
    for chart in (each for each in book.chart_sheets if each.name in ordered and each.source_sheet_name in sheets):
        ordered[chart.name].drawings.append(Drawing(0, table=_charted(sheets[chart.source_sheet_name], chart)))
    return ordered


def _charted(source: Sheet, chart: Any) -> Sheet | None:
    """The cells that a chart shows."""
    table, rows = Sheet("", source.budget), set(chart.source_rows) - source.hidden_rows
    columns = set(chart.source_cols) - source.hidden_columns
    for row in (each for each in source.rows if each.index in rows):
        table.add_row(row.index, [cell for cell in row.cells if cell[0] in columns])
    return table if len(table.rows) <= MOST_CHART_ROWS else None


def _records(stream: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Yields each record's position, kind and data."""
    position = 0
    while position + 4 <= len(stream):
        kind, length = struct.unpack_from("<HH", stream, position)
        yield position, kind, stream[position + 4 : position + 4 + length]
        position += 4 + length


def _text(data: bytes) -> str:
    """A text whose first byte says whether each letter takes two."""
    return data[1:].decode("utf-16-le" if data[:1] == b"\x01" else "latin-1", "replace")
