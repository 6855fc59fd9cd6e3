"""The table `fields`."""

import pytest

from tests.support.assembling import block, document, table
from tests.support.office import word_file
from tests.support.pdfs import PROSE, drawn, text_pdf, write_lines
from tests.support.running import parse_file


def pairs(parsed):
    return [(field.name, field.value) for field in parsed.fields]


def form(canvas, _):
    for y, label in ((700, "Vessel:"), (670, "Flag:")):
        canvas.drawString(72, y + 5, label)
    canvas.acroForm.textfield(name="ship", value="Tern", x=130, y=700, width=150, height=18)
    canvas.acroForm.textfield(name="flag", x=130, y=670, width=150, height=18)
    for y, label, checked in ((640, "Insured", True), (610, "Laden", False)):
        canvas.acroForm.checkbox(checked, name=label.lower(), x=72, y=y, size=14)
        canvas.drawString(92, y + 3, label)


@pytest.mark.parametrize("mode", ["text", "vlm"])
def test_each_form_field_is_a_row_filled_or_not(model, mode):
    fields = parse_file(drawn(form), **model, mode=mode).fields
    assert [(each.name, each.label, each.kind, each.value, each.checked) for each in fields] == [
        ("ship", "Vessel", "text", "Tern", None),
        ("flag", "Flag", "text", None, None),
        ("insured", "Insured", "checkbox", None, True),
        ("laden", "Laden", "checkbox", None, False),
    ]
    assert fields[0].bbox == pytest.approx([130 / 595, 124 / 842, 280 / 595, 142 / 842], abs=0.002)


def test_an_invoices_particulars_and_sums_beside_its_address():
    def invoice(canvas, _):
        rows = [("Harbour Office", "Invoice no: 0042"), ("Pier Four", "Due date: 2031-03-31"), ("North Quay", "")]
        for at, (left, right) in enumerate(rows):
            canvas.drawString(72, 760 - 15 * at, left)
            canvas.drawRightString(520, 760 - 15 * at, right)
        write_lines(canvas, top=680)
        canvas.drawString(380, 600, "Total due")
        canvas.drawRightString(520, 600, "$1,234.50")

    parsed = parse_file(drawn(invoice), mode="text")
    assert pairs(parsed) == [("invoice_no", "0042"), ("due_date", "2031-03-31"), ("total_due", "$1,234.50")]
    assert [(field.number, field.unit) for field in parsed.fields] == [(None, None), (None, None), (1234.5, "$")]


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        (["Customer: Acme Ltd Due Date: 1 May"], [("customer", "Acme Ltd"), ("due_date", "1 May")]),
        (["Subtotal 10,00 € MwSt. 19% 1,90 €"], [("subtotal", "10,00 €"), ("mwst_19", "1,90 €")]),
        (["Total:", "12.00"], [("total", "12.00")]),
        (
            [table(("Invoice no", "Date", "Terms"), ("7", "1 May", "Net"))],
            [("invoice_no", "7"), ("date", "1 May"), ("terms", "Net")],
        ),
        ([table(("Item", "Tax", "Amount"), ("Rope", "1.00", "5.00"), ("Total", "1.00", "5.00"))], [("total", "5.00")]),
        ([table(("Quay", "2019", "2020"), ("North", "1", "5"), ("Total", "1", "5"))], []),
        (["We met at 10:30, see https://example.org for more.", "In short, as we said: nothing."], []),
    ],
)
def test_labels_in_a_models_blocks(blocks, expected):
    assert pairs(document([block("table" if text[0] == "<" else "text", text) for text in blocks])) == expected


def test_printed_ticks_and_an_office_file():
    fields = parse_file(word_file("Parking? ☐ Yes ☒ No", "Berth: 27"), mode="text").fields
    assert [(each.name, each.checked, each.number) for each in fields] == [
        ("parking_yes", False, None),
        ("parking_no", True, None),
        ("berth", None, 27),
    ]


def test_a_line_of_prose_that_begins_like_a_label_is_none():
    assert parse_file(text_pdf([PROSE[0], "Port Ellen says: " + PROSE[1], PROSE[2]]), mode="text").fields == []
