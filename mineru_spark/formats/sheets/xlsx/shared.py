"""What all the sheets of an xlsx workbook refer to: its texts and its cells' styles."""

import re
from dataclasses import dataclass

from mineru_spark.core.table import Element
from mineru_spark.core.text.exponents import raised_or_lowered
from mineru_spark.core.text.inline import Span
from mineru_spark.formats.office.elements import attributes, is_on, local_name, streamed
from mineru_spark.formats.office.package import Package
from mineru_spark.formats.sheets.formatting.codes import BUILT_IN, number_format
from mineru_spark.formats.sheets.sheet import CellStyle

_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")


@dataclass
class Shared:
    """The workbook's texts by their number, its styles by their number as it is written, and its settings."""

    strings: list[str | list[Span]]
    styles: dict[str | None, CellStyle]
    is_1904: bool
    wants_recalculation: bool


def shared_strings(package: Package, parts: list[str]) -> list[str | list[Span]]:
    return [string_of(each) for part in parts if part in package for each in streamed(package.open(part), "si")]


def string_of(element: Element) -> str | list[Span]:
    """The text of a string's element, or its spans if it has runs. A guide to its pronunciation is left out."""
    if len(element) == 1 and local_name(only := element[0]) == "t":
        return unescaped(only.text or "")
    spans = []
    for run in (element, *element.iterfind("{*}r")):
        text, font = unescaped(run.findtext("{*}t") or ""), run.find("{*}rPr")
        height = "baseline" if font is None else attributes(font.find("{*}vertAlign")).get("val", "baseline")
        text = text if height == "baseline" else raised_or_lowered(text, raised=height == "superscript")
        spans.append(Span(text, _has(font, "b"), _has(font, "i"), _has(font, "strike")))
    return spans


def unescaped(text: str) -> str:
    """A text with the characters restored that XML cannot hold, such as "_x000D_"."""
    if "_x" not in text:
        return text
    # Through UTF-16, so that the two halves of an emoji meet.
    return (
        _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text)
        .encode("utf-16", "surrogatepass")
        .decode("utf-16", "replace")
    )


def cell_styles(root: Element, is_1904: bool) -> dict[str | None, CellStyle]:
    """The styles in a style sheet. A cell that names none has the first."""
    own = {int(each.get("numFmtId")): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    codes, fonts = BUILT_IN | own, dict(enumerate(root.iterfind("{*}fonts/{*}font")))
    styles: dict[str | None, CellStyle] = {}
    for at, each in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        code, font = codes.get(int(each.get("numFmtId") or 0), ""), fonts.get(int(each.get("fontId") or 0))
        styles[str(at)] = CellStyle(number_format(code, is_1904), _has(font, "b"), _has(font, "strike"))
    return styles | {None: styles.get("0", CellStyle(number_format()))}


def _has(font: Element | None, name: str) -> bool:
    found = None if font is None else font.find(f"{{*}}{name}")
    return found is not None and is_on(found.get("val", "1"))
