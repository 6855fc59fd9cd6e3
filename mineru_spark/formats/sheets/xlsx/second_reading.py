"""Finds the texts of an xlsx sheet by patterns alone, to check the reader against."""

import html
import re
from collections.abc import Iterator

from mineru_spark.core.text.inline import Span
from mineru_spark.formats.office.elements import pieces
from mineru_spark.formats.office.package import Package
from mineru_spark.formats.sheets.xlsx.shared import unescaped

_SHARED = re.compile(rb"""t=["']s["'][^<>/]*>\s*<(?:\w+:)?v>(\d+)<""")
_RESULT = re.compile(
    rb"""t=["']str["'][^<>/]*>(?:\s*<(?:\w+:)?f\b[^>]*>(?:[^<]*</[^>]*>)?)?\s*<(?:\w+:)?v\b[^>]*>([^<]*)"""
)
_TEXT = re.compile(r"<(?:\w+:)?t(?: [^>]*)?>([^<]*)")
# Pronunciations are not shown, and a drawing may be stored in two forms.
_NOT_SHOWN = re.compile(r"(?s)<((?:\w+:)?(?:rPh|AlternateContent))\b.*?</\1>")


def texts_in(package: Package, part: str, strings: list[str | list[Span]]) -> Iterator[str]:
    """Yields the texts of a sheet's cells and of its drawings, hidden ones too."""
    for piece in pieces(package.open(part), b"row>"):
        found = (strings[int(number)] for number in _SHARED.findall(piece))
        yield "\n".join(each if isinstance(each, str) else "".join(span.text for span in each) for each in found)
        yield unescaped(html.unescape(b"\n".join(_RESULT.findall(piece)).decode(errors="replace")))
        if b"is>" in piece:
            yield _runs_in(piece)
    for drawing in package.all_related(part, "drawing"):
        yield _runs_in(package.read(drawing) or b"")


def _runs_in(xml: bytes) -> str:
    """The text of all runs, with a line for each string or paragraph."""
    text = re.sub(r"</(?:\w+:)?(?:is|p)>|<a:br\b", "<t>\n<", _NOT_SHOWN.sub("", xml.decode(errors="replace")))
    return unescaped(html.unescape("".join(_TEXT.findall(text))))
