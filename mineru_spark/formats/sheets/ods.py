"""Reads OpenDocument spreadsheets, which store each cell's text as it is shown beside its value."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import pybase64

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.stored_values import DATE, NUMBER, RESCALED
from mineru_spark.core.table import Element
from mineru_spark.core.text.inline import Span
from mineru_spark.formats.office.detection import encrypted_error
from mineru_spark.formats.office.elements import attribute, attributes, is_on, local_name, pieces, streamed
from mineru_spark.formats.office.package import Package
from mineru_spark.formats.sheets.formatting.digits import general
from mineru_spark.formats.sheets.ods_text import Styles, paragraph_spans, paragraph_texts
from mineru_spark.formats.sheets.pages import CheckedSheet
from mineru_spark.formats.sheets.sheet import (
    MAX_COLUMNS,
    MOST_CHART_ROWS,
    TICKS,
    Area,
    Budget,
    Drawing,
    Place,
    Sheet,
    Shown,
)

_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office"))
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
# More empty rows in a row are the unused rest of the sheet.
_MOST_HIDDEN_ROWS = 1 << 20


def sheets(content: bytes) -> Iterator[CheckedSheet]:
    """Yields the sheets that are not hidden."""
    package = Package(content)
    if package.xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise encrypted_error()
    if "content.xml" not in package:
        raise InputError(Code.CORRUPT, "The ods file has no content.")
    counted = Budget()
    for piece in pieces(package.open("content.xml"), b">"):
        counted.spend(piece.count(b"office:value-type="))
    yield from _Reader(package, Budget()).sheets("content.xml")


class _Reader:
    """Reads the tables in one part of the file, row by row."""

    def __init__(self, package: Package, budget: Budget) -> None:
        self._package, self._budget = package, budget
        self._styles = Styles()
        for style in package.xml("styles.xml").iter("{*}style"):
            self._styles.add(style)
        self._start_sheet()

    def _start_sheet(self) -> None:
        self._sheet, self._index = Sheet("", self._budget), 0
        self._column_styles: list[str | None] = []
        self._texts: list[str] = []
        # What each control of a form shows, by its id.
        self._controls: dict[str, str] = {}

    def sheets(self, part: str) -> Iterator[CheckedSheet]:
        names = ("style", "forms", "table-column", "table-row", "shapes", "table")
        for element in streamed(self._package.open(part), *names):
            name = local_name(element)
            if name == "style":
                self._styles.add(element)
            elif name == "forms":
                self._controls |= {attribute(each, "id"): _shown_by(each) for each in element.iterfind(".//{*}form/*")}
            elif name == "table-column":
                self._add_columns(attributes(element))
            elif name == "table":
                self._sheet.name = element.get(f"{_TABLE}name", "")
                if element.get(f"{_TABLE}style-name") not in self._styles.hidden:
                    yield self._sheet, self._texts
                self._start_sheet()
            else:
                self._texts.append(paragraph_texts(element))
                self._add_row(element) if name == "table-row" else self._add_drawings(element)

    def _add_columns(self, about: dict[str, str]) -> None:
        start = len(self._column_styles)
        count = min(int(about.get("number-columns-repeated", 1)), MAX_COLUMNS - start)
        self._column_styles += [about.get("default-cell-style-name")] * count
        if about.get("visibility", "visible") != "visible":
            self._sheet.hidden_columns.update(range(start, start + count))

    def _add_row(self, row: Element) -> None:
        cells: list[Shown] = []
        column, is_bold = 0, True
        for cell in row:
            count = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            if len(cell) or cell.get(f"{_OFFICE}value-type") or cell.get(f"{_TABLE}formula"):
                name = cell.get(f"{_TABLE}style-name") or next(iter(self._column_styles[column : column + 1]), None)
                style = self._styles.get(name)
                text, value = self._shown(cell, (self._index, column), style)
                cells += [(at, text, value) for at in range(column, min(column + count, MAX_COLUMNS)) if text]
                is_bold = is_bold and style.bold
            column += count
        count = int(row.get(f"{_TABLE}number-rows-repeated", 1))
        if row.get(f"{_TABLE}visibility", "visible") != "visible" and self._index < _MOST_HIDDEN_ROWS:
            self._sheet.hidden_rows.update(range(self._index, self._index + min(count, _MOST_HIDDEN_ROWS)))
        Budget().spend(count * len(cells))  # at once, and not after millions of copies
        for index in range(self._index, self._index + count) if cells else ():
            self._sheet.add_row(index, cells, is_bold)
        self._index += count

    def _shown(self, cell: Element, place: Place, style: Span) -> tuple[str, str]:
        """A cell's text and stored value. Its merge, its comment and its drawings are added to the sheet."""
        sheet, value = self._sheet, _stored_value(cell)
        down, across = cell.get(f"{_TABLE}number-rows-spanned"), cell.get(f"{_TABLE}number-columns-spanned")
        if down or across:
            sheet.merges.append(Area(*place, place[0] + int(down or 1) - 1, place[1] + int(across or 1) - 1))
        if len(cell) == 1 and not len(only := cell[0]) and only.tag.endswith("}p") and not style.struck:
            text = only.text or ""
        else:
            self._add_drawings(cell)
            for note in cell.iterchildren("{*}annotation"):
                sheet.comments[place] = paragraph_texts(note)
            spans = paragraph_spans(cell, replace(style, bold=False, italic=False), self._styles)
            text = sheet.styled_text(place, spans)
            if not spans:  # a program that is no spreadsheet may write the value alone
                text = _plain_text(cell, value)
        if not text and not value and cell.get(f"{_TABLE}formula") and cell.find("{*}p") is None:
            sheet.unsaved.add(place)
        return text, value

    def _add_drawings(self, holder: Element) -> None:
        """Adds the shapes within an element that are not a cell's own text."""
        for shape in holder.iterchildren("*"):
            name = local_name(shape)
            if name in ("g", "a"):
                self._add_drawings(shape)
            elif name == "control":
                self._sheet.drawings.append(Drawing(self._index, [self._controls.get(attribute(shape, "control"), "")]))
            elif name not in ("p", "h", "annotation"):
                self._sheet.drawings += self._drawings(shape)

    def _drawings(self, shape: Element) -> Iterator[Drawing]:
        folder = attributes(shape.find("{*}object")).get("href")
        if folder and (part := f"{folder}/content.xml") in self._package:
            root = self._package.xml(part)
            titles = [paragraph_texts(each) for each in root.iter("{*}title", "{*}subtitle")]
            formulas = [each.text or "" for each in root.iterfind(".//{*}semantics/{*}annotation")]
            table = next((sheet for sheet, _ in _Reader(self._package, self._budget).sheets(part)), None)
            is_short = table and len(table.rows) <= MOST_CHART_ROWS
            yield Drawing(self._index, titles + formulas, table=table if is_short else None)
        elif (image := shape.find("{*}image")) is not None:
            data = self._package.read(attributes(image).get("href", ""))
            data = data or pybase64.b64decode(image.findtext("{*}binary-data") or "")
            yield Drawing(self._index, [shape.findtext("{*}desc") or shape.findtext("{*}title") or ""], "image", data)
        yield Drawing(self._index, paragraph_texts(shape).split("\n"))


def _shown_by(control: Element) -> str:
    """The caption or the text of a form's control, after its tick."""
    about, kind = attributes(control), local_name(control)
    is_ticked = about.get("current-state") == "checked" or is_on(about.get("current-selected"))
    tick = TICKS[is_ticked] if kind in ("checkbox", "radio") else ""
    return "" if kind == "password" else tick + about.get("label", about.get("current-value", ""))


def _stored_value(cell: Element) -> str:
    kind = cell.get(f"{_OFFICE}value-type")
    if kind in ("float", "currency", "percentage") and (number := cell.get(f"{_OFFICE}value")):
        return f"{RESCALED if kind == 'percentage' else NUMBER}{float(number)!r}"
    if kind == "date" and re.match(r"(?!0000)\d{4}-", day := cell.get(f"{_OFFICE}date-value", "")):
        return f"{DATE}{date.fromisoformat(day[:10])}"
    if kind == "time" and (found := _DURATION.fullmatch(cell.get(f"{_OFFICE}time-value", ""))):
        days = sum(
            float(part or 0) / count for part, count in zip(found.groups()[1:], (1, 24, 1440, 86400), strict=True)
        )
        return f"{RESCALED}{found[1]}{days!r}"
    return ""


def _plain_text(cell: Element, value: str) -> str:
    """The text of a cell that has a value and no paragraph."""
    if value:
        return value[1:] if value.startswith(DATE) else general(float(value[1:]))
    return cell.get(f"{_OFFICE}string-value") or cell.get(f"{_OFFICE}boolean-value", "").upper()
