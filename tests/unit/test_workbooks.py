"""Workbooks of each kind give their stored values, their drawings, and an error where something is missing."""

import datetime
import io
import shutil
import subprocess
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from PIL import Image

from mineru_spark import parse_file
from mineru_spark.core.errors import InputError
from mineru_spark.formats.sheets.xlsx.cells import SheetReader
from tests.support.office import workbook
from tests.support.sheets import read, tables, texts, values, xlsx

STORED = {"1.125": 1.125, "13%": 0.125, "04/03/2024": "2024-03-04", "37:30": 1.5625, "($1,250)": -1249.5, "7": 7}


def fill(book, sheet):
    """A sheet with something of everything."""
    sheet.merge_range("A1:D1", "Harbour dues")
    sheet.write_row("A3", ["Item", "Secret", "Value", "Code"], book.add_format({"bold": True}))
    given = [(1.125, ""), (0.125, "0%"), (datetime.date(2024, 3, 4), "dd/mm/yyyy"), (1.5625, "[h]:mm")]
    for at, (value, code) in enumerate([*given, (-1249.5, '"$"#,##0;("$"#,##0)'), (99, "")], 3):
        sheet.write_row(at, 0, [f"Row {at}", "hush", None, f"00{at}"])
        sheet.write(at, 2, value, book.add_format({"num_format": code}))
    sheet.write_rich_string("A10", "Area m", book.add_format({"font_script": 1}), "2")
    sheet.write_formula("C10", "=3+4", None, 7)
    sheet.write_url("A11", "https://example.com/", string="Terms")
    sheet.write("C11", 55, book.add_format({"font_strikeout": True}))
    sheet.set_row(8, options={"hidden": True})
    sheet.set_column("B:B", options={"hidden": True})
    sheet.write_comment("C4", "Checked")
    sheet.insert_textbox("F14", "Valid until June.\nNo refunds.")
    Image.new("RGB", (20, 20), "red").save(picture := io.BytesIO(), "png")
    sheet.insert_image("F30", "a.png", {"image_data": picture})
    chart = book.add_chart({"type": "column"})
    chart.add_series({"categories": "=Data!$A$4:$A$5", "values": "=Data!$C$4:$C$5"})
    chart.set_title({"name": "Dues by row"})
    sheet.insert_chart("F40", chart)
    (hidden := book.add_worksheet()).write("A1", "hush")
    hidden.hide()


def check(document):
    assert (document.status, document.page_count, "hush" in document.markdown) == ("ok", 1, False), document.error
    rows = [f"Row {at}|{text}|00{at}" for at, text in enumerate(list(STORED)[:5], 3)]
    assert tables(document)[0] == ["#Item|Value|Code", *rows, "Area m²|7|", "Terms||"]
    assert STORED.items() <= values(document).items()
    assert not {"003", "55"} & values(document).keys()
    assert [cell.unit for cell in document.cells if cell.unit] == ["$"]
    assert '<a href="https://example.com/">Terms</a></td><td><del>55</del>' in document.markdown
    assert "Comment on C4: Checked" in texts(document)


def check_drawings(document):
    for text in ("Harbour dues", "Valid until June.", "No refunds.", "Dues by row"):
        assert document.markdown.count(text) == 1
    assert [block.type for block in document.blocks].count("image") == 1
    assert "Row 3|1.125" in tables(document)[1]


@pytest.mark.parametrize("options", [{}, {"date_1904": True}])
def test_a_workbook_is_read_as_it_is_shown(options):
    document = parse_file(xlsx(change=fill, **options), mode="text")
    check(document)
    check_drawings(document)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("kind", ["ods", "xls", "xlsx"])
def test_it_reads_the_same_when_libreoffice_saves_it(kind, tmp_path, tmp_path_factory):
    (source := tmp_path / "a.xlsx").write_bytes(xlsx(change=fill))
    profile = f"-env:UserInstallation={(tmp_path_factory.getbasetemp() / 'calc').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", tmp_path / "out", source]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    document = read(next((tmp_path / "out").iterdir()).read_bytes())
    check(document)
    check_drawings(document)


def test_a_spreadsheet_in_xml_is_read():
    xml = """<?xml version="1.0"?><?mso-application progid="Excel.Sheet"?>
    <Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
    xmlns:s="urn:schemas-microsoft-com:office:spreadsheet">
    <Styles><Style s:ID="p"><NumberFormat s:Format="Percent"/></Style></Styles><Worksheet s:Name="A"><Table>
    <Row><Cell s:MergeAcross="1"><Data s:Type="String">Rate</Data></Cell>
    <Cell><Data s:Type="String">Day</Data></Cell></Row>
    <Row s:Hidden="1"><Cell><Data s:Type="String">hush</Data></Cell></Row>
    <Row><Cell s:Index="2" s:StyleID="p"><Data s:Type="Number">0.125</Data></Cell>
    <Cell><Data s:Type="DateTime">2024-03-04T00:00:00.000</Data></Cell></Row></Table></Worksheet></Workbook>"""
    document = read(xml.encode(), "export.xls")
    assert (document.status, tables(document)) == ("ok", [["#Rate|Day", "|12.50%|2024-03-04"]])
    assert values(document) == {"12.50%": 0.125, "2024-03-04": "2024-03-04"}


@pytest.mark.parametrize("make", [xlsx, lambda rows: workbook(A=rows)], ids=["zero", "nothing"])
def test_a_formula_with_no_saved_value_is_flagged(make):
    document = read(make([["Qty", "Double"], [2, "=A2*2"]]))
    assert (document.status, tables(document)) == ("partial", [["#Qty|Double", "2|"]])
    assert "saved with no value: B2" in document.error.message


def test_a_chart_with_no_saved_points_takes_them_from_the_cells():
    book, chart = openpyxl.Workbook(), BarChart()
    for row in (["Item", "Qty"], ["Rope", 2], ["Tar", 3]):
        book.active.append(row)
    chart.add_data(Reference(book.active, 2, 1, 2, 3), titles_from_data=True)
    chart.set_categories(Reference(book.active, 1, 2, 1, 3))
    book.create_chartsheet("Chart").add_chart(chart)
    book.save(file := io.BytesIO())
    assert tables(read(file.getvalue()))[1] == ["#|Qty", "Rope|2", "Tar|3"]


def test_a_scale_is_not_applied_to_an_amount_that_is_stored_whole():
    def change(book, sheet):
        sheet.write("B4", 2_000_000, book.add_format({"num_format": "#,##0,"}))

    document = read(xlsx([["(in thousands)"], ["Item", "Amount"], ["Rope", 1500], ["Tar"]], change))
    assert [(cell.number, cell.scale) for cell in document.cells if cell.number] == [(1500, 1000), (2_000_000, None)]


def test_a_field_takes_its_cells_stored_value():
    def change(book, sheet):
        sheet.write("B2", datetime.date(2024, 3, 4), book.add_format({"num_format": "dd/mm/yyyy"}))

    fields = read(xlsx([["Rate:", 1.125], ["Due date:"]], change)).fields
    assert [(each.number, each.date) for each in fields] == [(1.125, None), (None, datetime.date(2024, 3, 4))]


@pytest.mark.parametrize("make", [xlsx, lambda rows: xlsx(rows, in_memory=False, constant_memory=True)])
def test_a_text_that_the_reader_loses_is_reported(monkeypatch, make):
    content = make([["Item", "Qty"], ["Tarred rope", 2]])
    assert read(content).status == "ok"
    add_row = SheetReader._add_row
    monkeypatch.setattr(SheetReader, "_add_row", lambda self, row: row.get("r") == "2" or add_row(self, row))
    assert "were not read: Tarred rope" in read(content).error.message


_PARTS = zipfile.ZipFile(io.BytesIO(xlsx(change=fill)))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.sampled_from(_PARTS.namelist()), st.integers(0, 3000), st.sampled_from([b"", b"9" * 12, b"<", b"-"]))
def test_a_damaged_part_gives_a_document_or_a_clear_error(damaged, at, filling):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name in _PARTS.namelist():
            data = _PARTS.read(name)
            copy.writestr(name, data[:at] + filling + data[at + 1 :] if name == damaged else data)
    try:
        assert read(file.getvalue()).markdown
    except InputError as error:
        assert error.code in ("corrupt", "empty", "too_large")


def with_controls():
    """A workbook with a button, a ticked box, an empty one, a hidden one and a list, written as Excel does."""

    def add(book, sheet):
        for row, caption in enumerate(["Send", "Paid", "Late", "Secret", "List"], 5):
            sheet.insert_button(3 * row, 0, {"caption": caption})

    source = zipfile.ZipFile(io.BytesIO(xlsx([["Item", "Qty"], ["Rope", 2], ["Tar", 3]], add)))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name in source.namelist():
            data = source.read(name)
            if name.endswith(".vml"):
                head, send, paid, late, secret, choice = data.decode().split("<v:shape ")
                paid = paid.replace('"Button">', '"Checkbox"><x:Checked>1</x:Checked>').replace("Paid", "Paid<br>up")
                late = late.replace('"Button"', '"Checkbox"')
                secret = secret.replace('style="', 'style="visibility:hidden;', 1)
                entries = '"Drop"><x:FmlaRange>$A$2:$A$3</x:FmlaRange><x:Sel>2</x:Sel>'
                choice = choice.replace('"Button">', entries).replace("List", "")
                data = "<v:shape ".join([head, send, paid, late, secret, choice])
            copy.writestr(name, data)
    return file.getvalue()


def test_form_controls_give_their_captions_ticks_and_choices():
    document = read(with_controls())
    assert (document.status, texts(document)) == ("ok", ["Send", "☒ Paid up", "☐ Late", "Tar"])


_FORM = """<?xml version="1.0"?>
<office:document xmlns:office="{0}office:1.0" xmlns:table="{0}table:1.0" xmlns:text="{0}text:1.0"
xmlns:form="{0}form:1.0" xmlns:draw="{0}drawing:1.0" xmlns:svg="{0}svg-compatible:1.0" office:version="1.2"
office:mimetype="application/vnd.oasis.opendocument.spreadsheet"><office:body><office:spreadsheet>
<table:table table:name="A"><office:forms><form:form form:name="F">
<form:checkbox form:name="a" form:id="a" form:label="Paid" form:current-state="checked" form:state="checked"/>
<form:checkbox form:name="b" form:id="b" form:label="Late"/></form:form></office:forms><table:shapes>
<draw:control draw:control="a" svg:x="1cm" svg:y="2cm" svg:width="3cm" svg:height="1cm"/>
<draw:control draw:control="b" svg:x="1cm" svg:y="4cm" svg:width="3cm" svg:height="1cm"/></table:shapes>
<table:table-row><table:table-cell><text:p>Dues</text:p></table:table-cell></table:table-row>
</table:table></office:spreadsheet></office:body></office:document>""".format("urn:oasis:names:tc:opendocument:xmlns:")


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("kind", ["ods", "xls", "xlsx"])
def test_check_boxes_are_read_as_libreoffice_saves_them(kind, tmp_path, tmp_path_factory):
    (source := tmp_path / "a.fods").write_text(_FORM)
    profile = f"-env:UserInstallation={(tmp_path_factory.getbasetemp() / 'calc').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", tmp_path, source]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    document = read((tmp_path / f"a.{kind}").read_bytes())
    assert (document.status, texts(document)) == ("ok", ["Dues", "☒ Paid", "☐ Late"])
