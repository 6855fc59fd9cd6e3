"""Reads the form controls of an xlsx sheet, such as check boxes and buttons, which are kept in the old format VML."""

import re
from collections.abc import Iterator

from lxml import etree

from mineru_spark.core.table import Element
from mineru_spark.formats.office.elements import SAFE_PARSING, whole_number
from mineru_spark.formats.office.package import Part
from mineru_spark.formats.sheets.sheet import TICKS, Drawing, Sheet, area_of, tidy

# Excel writes this as in HTML, with no end tag.
_BREAK = re.compile(rb"(?i)<br\s*/?>")
_TICKABLE = ("Checkbox", "Radio")


def add_controls(sheet: Sheet, part: Part, sheets: dict[str, Sheet]) -> None:
    """Adds the text that each visible control of the sheet in `part` shows. A list's entries are cells of `sheets`."""
    controls, captions, found = [], set(), list(_settings_of_controls(part))
    ticks = iter(_ticks(part, [data for data in found if data.get("ObjectType") in _TICKABLE]))
    for data in found:
        tick, shape = next(ticks) if data.get("ObjectType") in _TICKABLE else "", data.getparent()
        # Its first column, how far into that it starts, its first row, and so on.
        row = whole_number("".join((data.findtext("{*}Anchor") or "").split(",")[2:3]).strip())
        if row not in sheet.hidden_rows and "visibility:hidden" not in shape.get("style", "").replace(" ", ""):
            caption = " ".join("".join(text for box in shape.iter("{*}textbox") for text in box.itertext()).split())
            controls.append(Drawing(row, [tick + caption + _chosen(data, sheet, sheets)]))
            captions.add(caption)
    # Some programs write a control as a plain shape too.
    kept = (each for each in sheet.drawings if each.kind != "text" or each.table or _line(each) not in captions)
    sheet.drawings = [*kept, *controls]


def _settings_of_controls(part: Part) -> Iterator[Element]:
    for drawing in part.related("vmlDrawing"):
        source = _BREAK.sub(b" ", drawing.content) or b"<xml/>"
        if (root := etree.fromstring(source, etree.XMLParser(recover=True, **SAFE_PARSING))) is not None:
            yield from (data for data in root.iterfind(".//{*}shape/{*}ClientData") if data.get("ObjectType") != "Note")


def _ticks(part: Part, boxes: list[Element]) -> list[str]:
    """The tick of each check box and option button. LibreOffice notes it only in a part of its own, in that order."""
    states = [_setting(data, "Checked") == 1 for data in boxes]
    apart = [each.root for each in part.related("ctrlProp") if each.root.get("objectType", "").title() in _TICKABLE]
    if not any(states) and len(apart) == len(boxes):
        states = [root.get("checked") == "Checked" for root in apart]
    return [TICKS[state] for state in states]


def _chosen(data: Element, sheet: Sheet, sheets: dict[str, Sheet]) -> str:
    """The entry that is chosen in a list. It is empty for any other control."""
    if (number := _setting(data, "Sel")) < 1:
        return ""
    name, _, reference = (data.findtext("{*}FmlaRange") or "").strip().rpartition("!")
    source, area = sheets.get(name.strip("'").replace("''", "'")) if name else sheet, area_of(reference)
    if not source or not area:
        return "".join(each.text or "" for each in data.findall("{*}ListItem")[number - 1 : number])
    rows = (row for row in source.rows if row.index == area.top + number - 1)
    return "".join(text for row in rows for column, text, _ in row.cells if column == area.left)


def _setting(data: Element, name: str) -> int:
    return whole_number((data.findtext(f"{{*}}{name}") or "").strip())


def _line(drawing: Drawing) -> str:
    return tidy(" ".join(drawing.texts))
