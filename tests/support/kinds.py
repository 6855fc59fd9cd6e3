"""Builders and readers shared by the tests of the kinds of page that a text layer gets wrong."""

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest
import reportlab
from pypdf.generic import (
    ArrayObject,
    DecodedStreamObject,
    DictionaryObject,
    FloatObject,
    NameObject,
    NumberObject,
    TextStringObject,
)
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from benchmarks.generated.producers import missing_producers, print_all
from tests.support.pdfs import changed, drawn
from tests.support.running import parse_file

BODY = [
    "The orchard keeps a record of every tree that was planted since the old wall fell,",
    "and the growers walk along the rows each week to count the buds and to look for",
    "signs of frost, so that the harvest can be planned well before the pickers arrive.",
]
TICKED, UNTICKED = r"(?:\[[xX]\]|[☑☒✓✔◉●])", r"(?:\[ \]|[☐○])"
HELVETICA = {"Type": "/Font", "Subtype": "/Type1", "BaseFont": "/Helvetica"}


def put(canvas, x, y, text, font="Helvetica", size=11):
    """Returns where the text ends."""
    canvas.setFont(font, size)
    canvas.drawString(x, y, text)
    return x + canvas.stringWidth(text, font, size)


def put_lines(canvas, lines=BODY, x=72, top=720, font="Helvetica", size=11, leading=None):
    for number, line in enumerate(lines):
        put(canvas, x, top - number * (leading or size * 1.27), line, font, size)


def under_body(draw):
    """One page with BODY at its top."""
    return drawn(lambda canvas, _: (put_lines(canvas), draw(canvas)))


def pdf_object(value):
    if isinstance(value, dict) and not isinstance(value, DictionaryObject):
        return DictionaryObject({NameObject(f"/{key}"): pdf_object(each) for key, each in value.items()})
    if isinstance(value, list | tuple):
        return ArrayObject(map(pdf_object, value))
    if isinstance(value, str):
        return NameObject(value) if value.startswith("/") else TextStringObject(value)
    return {int: NumberObject, float: FloatObject}.get(type(value), lambda same: same)(value)


def add_stream(writer, data, **entries):
    stream = DecodedStreamObject()
    stream.set_data(data.encode())
    stream.update(pdf_object(entries))
    return writer._add_object(stream)


def annotated(pdf, subtype, rect, shows=None, **entries):
    """`shows` is the text in the annotation's appearance."""

    def change(writer):
        annotation = {"Type": "/Annot", "Subtype": f"/{subtype}", "Rect": rect, "F": 4, **entries}
        if shows:
            form = {"Subtype": "/Form", "BBox": [0, 0, rect[2] - rect[0], rect[3] - rect[1]]}
            data = f"BT /F 12 Tf 0.7 0 0 rg 2 5 Td ({shows}) Tj ET"
            annotation["AP"] = {"N": add_stream(writer, data, **form, Resources={"Font": {"F": HELVETICA}})}
        writer.add_annotation(0, pdf_object(annotation))

    return changed(pdf, change)


@cache
def _installed_fonts():
    if not shutil.which("fc-list"):
        return {}
    listing = subprocess.run(["fc-list", "-f", "%{fullname[0]}\t%{file}\n"], capture_output=True, text=True, check=True)
    pairs = (line.split("\t") for line in listing.stdout.splitlines())
    return {name.removesuffix(" Regular"): file for name, file in pairs}


def font_file(name):
    if name.startswith("Vera"):
        return Path(reportlab.__file__).parent / "fonts" / f"{name}.ttf"
    return _installed_fonts().get(name) or pytest.skip(f"The font {name} is not installed.")


@cache
def embedded(name):
    pdfmetrics.registerFont(TTFont(name, font_file(name)))
    return name


def printed(html, producer, tagged=False):
    if producer in missing_producers():
        pytest.skip(f"{producer} is not installed.")
    return print_all([html], producer, tagged=tagged)[0]


def read(pdf):
    """The document, which must be `ok` with no model."""
    document = parse_file(pdf, mode="text")
    assert document.status == "ok", (document.error, [page.route_reason for page in document.pages], document.markdown)
    return document


def text_of(document, page=None):
    blocks = (block for block in document.blocks if page in (None, block.page_index))
    return " ".join(word for block in blocks for word in (block.content or "").split())


def headings_of(document):
    return [(text, len(marks)) for marks, text in re.findall(r"(?m)^(#+) (.*)$", document.markdown)]


def tables_of(markdown):
    """Each table as rows of plain cells."""

    def cells(row):
        found = re.findall(r"(?s)<t[dh][^>]*>(.*?)</t[dh]>", row)
        return [" ".join(re.sub(r"<[^>]+>", " ", cell).split()) for cell in found]

    tables = re.findall(r"(?s)<table.*?</table>", markdown)
    return [[cells(row) for row in re.findall(r"(?s)<tr.*?</tr>", table)] for table in tables]
