"""The table `fields`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mineru_spark import Options
from mineru_spark.assemble.document import assemble, finish_page
from mineru_spark.core.boxes import share_inside, turned
from mineru_spark.core.labels import BlockSource, FieldKind
from mineru_spark.core.records import Field, Page, Source, TextSpan
from mineru_spark.core.text.span_parts import even_edges
from tests.support.assembling import block, document, table
from tests.support.kinds import embedded, put
from tests.support.office import word_file
from tests.support.pdfs import PROSE, changed, drawn, picture_of, scan_of, text_pdf, write_lines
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
def test_each_form_field_is_a_row_filled_or_not(server, model, mode):
    server.answer = lambda _: "<doctag><text><loc_60><loc_70><loc_95><loc_85>Vessel:</text></doctag>"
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
            [table(("Invoice no", "Date", "Terms"), ("7", "1 May", "Net 30"))],
            [("invoice_no", "7"), ("date", "1 May"), ("terms", "Net 30")],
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


PARTICULARS = {
    "Voyage no.": "2031-0457",
    "Sailing date": "04/17/31",
    "Charterer": "Tern Shipping Ltd",
    "Berth ref": "",
    "IBAN": "DE89 3704 0044 0532 0130 00",
    "Hire period": "04/17/31 - 05/02/31",
}
FILLED = {label: value for label, value in PARTICULARS.items() if value}


def labelled(parsed):
    return {field.label: field.value for field in parsed.fields}


def four_columns(canvas, _=None):
    canvas.grid([60, 135, 310, 390, 540], [760, 740, 720, 700])
    for at, (label, value) in enumerate(PARTICULARS.items()):
        put(canvas, (64, 314)[at % 2], 746 - 20 * (at // 2), label, size=9)
        put(canvas, (139, 394)[at % 2], 746 - 20 * (at // 2), value, size=9)


def labels_above(canvas, _):
    for at, (label, value) in enumerate(PARTICULARS.items()):
        put(canvas, (60, 170, 380)[at % 3], 750 - 40 * (at // 3), label, "Times-Bold", 9)
        put(canvas, (60, 170, 380)[at % 3], 737 - 40 * (at // 3), value, "Times-Roman")


def boxes(canvas, _):
    for at, (label, value) in enumerate(PARTICULARS.items()):
        x, y = 60 + 170 * (at % 3), 730 - 30 * (at // 3)
        canvas.rect(x, y, 170, 30)
        put(canvas, x + 2, y + 22, label, size=7)
        put(canvas, x + 10, y + 7, value, size=9)


def typed(canvas, _):
    write_lines(canvas, [f"{label:<14}: {value}" for label, value in PARTICULARS.items()], font="Courier")


def run_in(canvas, _):
    said = [f"{label}: {value}" for label, value in PARTICULARS.items()]
    write_lines(canvas, ["     ".join(said[at : at + 2]) for at in (0, 2, 4)], font=embedded("Vera"))


def leaders(canvas, _):
    write_lines(canvas, [f"{label} {'.' * (40 - len(label))} {value}" for label, value in PARTICULARS.items()])


@pytest.mark.parametrize("draw", [four_columns, labels_above, boxes, typed, run_in, leaders])
def test_values_are_whole_and_an_empty_one_takes_no_label(draw):
    parsed = parse_file(drawn(draw), mode="text")
    assert labelled(parsed) == FILLED
    assert all(0.3 < field.confidence <= 1 and field.block_id for field in parsed.fields)


def assert_in_its_cell(box):
    assert share_inside(box, [390 / 595, 82 / 842, 540 / 595, 102 / 842]) > 0.9


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_value_has_its_own_box_however_the_page_is_turned(turn):
    parsed = parse_file(changed(drawn(four_columns), lambda writer: writer.pages[0].rotate(turn)), mode="text")
    assert labelled(parsed) == FILLED
    assert_in_its_cell(turned(next(each.bbox for each in parsed.fields if each.name == "sailing_date"), -turn))


def test_a_tilted_scan_gives_its_fields():
    pytest.importorskip("rapidocr")
    picture = picture_of(drawn(four_columns), 200).rotate(2, center=(1150, 255), fillcolor="white", resample=3)
    parsed = parse_file(scan_of(picture, 200), pipeline="ocr")
    assert labelled(parsed) == FILLED
    assert_in_its_cell(next(each.bbox for each in parsed.fields if each.name == "sailing_date"))


def test_an_address_and_totals_are_fields_and_line_items_are_not():
    address = ["Tern Shipping Ltd", "14 Quay Road", "Port Ellen PA42 7DU"]
    items = [("Description", "Qty", "Price", "Amount"), ("Rope", "2", "4.00", "8.00"), ("Tar", "1", "9.50", "9.50")]

    def invoice(canvas, _):
        put(canvas, 72, 714, "Bill to", "Helvetica-Bold")
        write_lines(canvas, address)
        for row, (name, *figures) in enumerate([*items, ("Paint", "3", "2.00", "6.00")]):
            put(canvas, 72, 620 - 18 * row, name)
            for column, figure in enumerate(figures):
                canvas.drawRightString(360 + 80 * column, 620 - 18 * row, figure)
        for y, label, amount in ((530, "Subtotal", "23.50"), (514, "VAT 20%", "4.70"), (498, "Total", "28.20")):
            put(canvas, 380, y, label)
            put(canvas, 460, y, "$")
            canvas.drawRightString(520, y, amount)

    fields = parse_file(drawn(invoice), mode="text").fields
    assert [(field.name, field.number or field.value) for field in fields] == [
        *(("bill_to", " ".join(address)), ("subtotal", 23.5), ("vat_20", 4.7), ("total", 28.2))
    ]


def test_a_page_that_is_read_from_the_right():
    rows = {"שם הלקוח": "דני כהן", "מספר חשבון": "48213"}

    def draw(canvas, _):
        canvas.setFont(embedded("DejaVu Sans"), 11)
        for at, (label, value) in enumerate(rows.items()):
            canvas.drawRightString(520, 700 - 20 * at, f"{label}:"[::-1])
            canvas.drawRightString(420, 700 - 20 * at, value if value.isdecimal() else value[::-1])

    assert labelled(parse_file(drawn(draw), mode="text")) == rows


def test_a_page_of_an_older_release_keeps_its_fields_and_gets_none_twice():
    blocks = [block("text", "Berth: 27", 0.1, source=BlockSource.TEXT), block("table", table(("Total:", "5.00")))]
    stored = Field(label="Berth", value="27", kind=FieldKind.PRINTED, bbox=[0.1, 0.1, 0.2, 0.15])
    page = finish_page(Page(0, reader_version=3, blocks=blocks, form_fields=[stored]))
    berth, total = assemble(Source("ab" * 32, 1, 1), [page], Options()).fields
    assert (berth.name, berth.bbox, berth.confidence) == ("berth", stored.bbox, None)
    assert (total.number, total.bbox) == (5, blocks[1].bbox)


def test_a_field_is_no_surer_than_its_block():
    sure, unsure = (document([block("text", "Due date: 1 May", confidence=each)]).fields[0] for each in (None, 0.5))
    assert sure.confidence > 0.9 and unsure.confidence == pytest.approx(sure.confidence / 2, abs=0.001)


WORDS = [
    "Total",
    "Date",
    "no.",
    ":",
    "Due:",
    "/",
    "-",
    "$",
    "12.50",
    "7",
    "[x]",
    "☐",
    "●",
    "○",
    "X",
    "of",
    "a,",
    "名：",
    "א",
]


@given(
    st.lists(st.tuples(st.lists(st.sampled_from(WORDS), min_size=1, max_size=5), *[st.integers(0, 3)] * 2)),
    st.booleans(),
)
def test_any_spans_give_fields_that_are_made_of_their_words(placed, has_spans):
    spans = [
        TextSpan(text, [x / 9, y / 60, x / 9 + 0.1, y / 60 + 0.012], word_edges=even_edges(text))
        for text, x, y in ((" ".join(words), x, y) for words, x, y in placed)
    ]
    content = "\n".join(span.text for span in spans)
    for field in document([block("text", content, spans=spans if has_spans else None)]).fields:
        assert set(field.label + (field.value or "")) <= {*content, " ", ":"} and len(field.bbox) == 4


def test_the_corpuss_forms(corpus):
    for expected in map(json.loads, (corpus / "forms/expected.jsonl").read_text().splitlines()):
        assert (
            labelled(parse_file((corpus / "forms" / expected["file"]).read_bytes(), mode="text")) == expected["fields"]
        )
