"""Reads the cells of one sheet of an xlsx workbook, row by row."""

from typing import IO

from mineru_spark.core.stored_values import NUMBER
from mineru_spark.core.table import Element
from mineru_spark.core.text.inline import Span, safe_link
from mineru_spark.formats.office.elements import attributes, is_on, local_name, streamed
from mineru_spark.formats.sheets.formatting.codes import BUILT_IN, number_format
from mineru_spark.formats.sheets.formatting.dates import serial_of
from mineru_spark.formats.sheets.sheet import MAX_COLUMNS, CellStyle, Place, Sheet, Shown, area_of, column_of
from mineru_spark.formats.sheets.xlsx.shared import Shared, string_of, unescaped

_SHORT_DATE = 14


class SheetReader:
    """Fills `sheet` from its part of the workbook. `relations` are what that part refers to."""

    def __init__(self, sheet: Sheet, shared: Shared, relations: dict[str, tuple[str, str]]) -> None:
        self.sheet, self._shared, self._relations = sheet, shared, relations
        # The formulas whose saved result is 0, and whether any has another.
        self.zero_results: list[Place] = []
        self.has_results = self.has_pictures_in_cells = False
        self._index = -1

    def read(self, source: IO[bytes]) -> None:
        for element in streamed(source, "row", "col", "mergeCell", "hyperlink"):
            name = local_name(element)
            if name == "row" and local_name(element.getparent()) == "sheetData":
                self._add_row(element)
            elif name == "col" and (is_on(element.get("hidden")) or float(element.get("width") or 1) == 0):
                last = min(int(element.get("max")), MAX_COLUMNS)
                self.sheet.hidden_columns.update(range(max(0, int(element.get("min")) - 1), last))
            elif name == "mergeCell" and (area := area_of(element.get("ref", ""))):
                self.sheet.merges.append(area)
            elif name == "hyperlink" and (area := area_of(element.get("ref", ""))):
                _, target = self._relations.get(attributes(element).get("id", ""), ("", ""))
                if link := safe_link(target):
                    self.sheet.links[area.top, area.left] = link

    def _add_row(self, row: Element) -> None:
        self._index = index = int(row.get("r") or self._index + 2) - 1
        if is_on(row.get("hidden")) or (is_on(row.get("customHeight")) and float(row.get("ht") or 1) == 0):
            self.sheet.hidden_rows.add(index)
        cells: list[Shown] = []
        styles, column, is_bold = self._shared.styles, -1, True
        for cell in row:
            name = cell.get("r")
            column = column_of(name.rstrip("0123456789")) if name else column + 1
            if not len(cell):
                continue
            style = styles.get(cell.get("s")) or styles[None]
            content = self._content(cell, (index, column), style)
            if content is not None:
                cells.append(self.sheet.shown((index, column), content, style))
                is_bold = is_bold and style.is_bold
        self.sheet.add_row(index, cells, is_bold)

    def _content(self, cell: Element, place: Place, style: CellStyle) -> float | str | list[Span] | None:
        """What a cell stores, if anything."""
        kind, stored, formula = cell.get("t"), None, None
        for child in cell:
            ending = child.tag[-2:]  # quicker than the name without its namespace
            if ending in ("}v", "v"):
                stored = child.text or ""
            elif ending == "is":
                return string_of(child)
            elif ending in ("}f", "f"):
                formula = child.text or ""
        if (formula and "DISPIMG(" in formula) or (kind == "e" and cell.get("vm")):
            self.has_pictures_in_cells = True
            self.sheet.left_out.append(stored or "")
            return None
        if formula is not None:
            self._note_formula(place, stored, kind)
        if not stored or stored.isspace():
            return None
        if kind is None or kind == "n":
            return float(stored)
        if kind == "s":
            return self._shared.strings[int(stored)]
        if kind == "d":
            serial = serial_of(stored, self._shared.is_1904)
            is_dated = not style.format.show(serial)[1].startswith(NUMBER)
            return serial if is_dated else number_format(BUILT_IN[_SHORT_DATE], self._shared.is_1904).show(serial)[0]
        return ("TRUE" if is_on(stored) else "FALSE") if kind == "b" else unescaped(stored)

    def _note_formula(self, place: Place, result: str | None, kind: str | None) -> None:
        if result is None or not (result or kind == "str"):
            self.sheet.unsaved.add(place)
        elif result == "0" and kind != "s":
            self.zero_results.append(place)
        elif result:
            self.has_results = True
