"""Lists of objects: their rows, their columns, their confidence, and what examples teach about them."""

import io
from dataclasses import replace
from decimal import Decimal

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from mineru_spark.extraction.learned import Learned, NotFound, train
from mineru_spark.extraction.schema import load_schema
from tests.support.extracting import extract, rows_pdf, stored
from tests.support.office import workbook
from tests.support.pdfs import drawn

LINES = "lines array<struct<description: string, quantity: double, unit_price: double, amount: double>>"
HEADER = ("Description", "Qty", "Unit price", "Amount")
ROPE, CHAIN = ("Mooring rope", "2", "10.50", "21.00"), ("Anchor chain", "3", "40.00", "120.00")
PAINT = ("Total care paint", "4", "5.25", "21.00")


def rows_of(record, name="lines"):
    return [tuple(each.values()) for each in record[name]]


def doubted(cited):
    return [path for path, each in cited.items() if each.needs_review]


def typed_page(*lines):
    def draw(canvas, _):
        canvas.setFont("Courier", 9)
        for at, line in enumerate(lines):
            canvas.drawString(40, 780 - 11 * at, line)

    return stored(drawn(draw))


@pytest.mark.parametrize("has_cells", [True, False])
@pytest.mark.parametrize("repeats_header", [True, False])
def test_items_run_over_pages_without_their_sums_and_headers(has_cells, repeats_header):
    first = [HEADER, ROPE, ("braided, 12 mm",), CHAIN, ("Carried forward", "", "", "141.00")]
    second = [HEADER] * repeats_header + [("Brought forward", "", "", "141.00"), PAINT]
    second += [("", "", "Subtotal", "162.00"), ("", "", "VAT 20%", "32.40"), ("", "", "Total", "194.40")]
    document = stored(rows_pdf(first, second))
    record, cited = extract(LINES, document if has_cells else replace(document, cells=[]))
    assert rows_of(record) == [("Mooring rope braided, 12 mm", *ROPE[1:]), CHAIN, PAINT]
    amount = cited["lines[2].amount"]
    assert (amount.text, amount.page_index, amount.needs_review) == ("21.00", 1, False)
    assert amount.bbox[0] == pytest.approx(470 / 595, abs=0.01)


@pytest.mark.parametrize(
    "last", [[("", "", "Total", "162.00")], [("", "", "Subtotal", "141.00"), ("", "", "Total", "941.00")]]
)
def test_a_row_that_may_be_missing_sends_the_list_to_review(last):
    _, cited = extract(LINES, stored(rows_pdf([HEADER, ROPE, CHAIN, *last])))
    assert all("missing or extra" in each.reason for each in cited.values())


def test_arithmetic_overrules_a_misleading_header():
    rows = [("Product", "Amount", "Price", "Total"), ROPE, CHAIN, ("", "", "Total", "141.00")]
    record, cited = extract(LINES, stored(rows_pdf(rows)))
    assert (rows_of(record), doubted(cited)) == ([ROPE, CHAIN], [])


def test_a_receipt_needs_no_header():
    rows = [("2 x Rye bread", "5.00 A"), ("Apples", "3.60 A"), ("  3 x 1.20", ""), ("Milk 1L", "1.10 B")]
    rows += [("TOTAL", "9.70  "), ("Visa", "9.70  ")]
    record, _ = extract(LINES, typed_page("CORNER SHOP", "", *(f"{a:<24}{b:>8}" for a, b in rows)))
    assert rows_of(record) == [
        ("Rye bread", "2", None, "5.00"),
        ("Apples", "3", "1.20", "3.60"),
        ("Milk 1L", None, None, "1.10"),
    ]


def test_a_statement_has_signed_amounts_and_whole_dates():
    rows = [("Date", "Details", "Paid out", "Paid in", "Balance"), ("", "Opening balance", "", "", "100.00")]
    rows += [("30 Dec", "Cash deposit", "", "50.00", "150.00"), ("02 Jan", "Harbour dues", "20.00", "", "")]
    rows += [("", "Fuel dock", "5.50", "", "124.50"), ("", "Closing balance", "", "", "124.50")]
    page = typed_page("Statement of 5 January 2027", "", *("{:<9}{:<20}{:>10}{:>10}{:>10}".format(*it) for it in rows))
    record, cited = extract("transactions array<struct<date: date, description: string, amount: double>>", page)
    assert rows_of(record, "transactions") == [
        ("2026-12-30", "Cash deposit", "50.00"),
        ("2027-01-02", "Harbour dues", "-20.00"),
        ("2027-01-02", "Fuel dock", "-5.50"),
    ]
    assert not doubted(cited)


def test_codes_and_dates_go_by_their_headers_and_a_bad_one_is_flagged():
    rows = [("Artikelnummer", "Bestelldatum", "Lieferdatum", "Menge"), ("00417", "01.03.2026", "15.03.2026", "4")]
    rows += [("00533", "02.03.2026", "20.03.2026", "12"), ("00534", "02.03.2026", "KW 14", "1")]
    schema = "lines array<struct<delivery_date: date, item_code: string, quantity: int>>"
    record, cited = extract(schema, stored(rows_pdf(rows, lefts=(60, 180, 300, 420))))
    assert rows_of(record) == [("2026-03-15", "00417", "4"), ("2026-03-20", "00533", "12"), (None, "00534", "1")]
    assert "KW 14" in cited["lines[2].delivery_date"].reason


def test_a_word_file_has_items():
    document, rows = docx.Document(), [HEADER, ROPE, CHAIN, ("", "", "Total", "141.00")]
    for row, texts in zip(document.add_table(len(rows), 4).rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    document.save(file := io.BytesIO())
    record, cited = extract(LINES, stored(file.getvalue()))
    assert (rows_of(record), doubted(cited)) == ([ROPE, CHAIN], [])


@settings(max_examples=12)
@given(
    st.lists(st.tuples(st.integers(1, 40), st.integers(100, 99999)), min_size=1, max_size=45), st.permutations(range(4))
)
def test_a_sheet_gives_every_row_whatever_the_order_of_its_columns(figures, order):
    items = [
        (f"Part {at}", str(n), f"{cents / 100:.2f}", f"{n * cents / 100:.2f}") for at, (n, cents) in enumerate(figures)
    ]
    total = ("Total", None, None, f"{sum(Decimal(each[3]) for each in items)}")
    rows = [["Invoice no.", "A-17"], [], *([row[at] for at in order] for row in (HEADER, *items, total))]
    record, cited = extract(LINES, stored(workbook(Invoice=rows)))
    assert (rows_of(record), doubted(cited)) == (items, [])


def test_rows_inside_an_item_are_doubted_where_no_sum_is_printed():
    schema, rows = "lines array<struct<description: string, amount: double>>", [["Pos", "Description", "Amount"]]
    rows += [["1", "Refit", "90.00"], ["2", "Survey", "40.00"]]
    assert not doubted(extract(schema, stored(workbook(A=rows)))[1])
    assert doubted(extract(schema, stored(workbook(A=[*rows, [None, "Hull", "15.00"]])))[1])


def test_a_page_with_no_figures_has_no_items():
    record, cited = extract(LINES, stored(rows_pdf([("Thank you for your letter.",)])))
    assert (record, doubted(cited)) == ({"lines": []}, [])


def test_examples_teach_columns_whose_headers_mean_nothing():
    def log(seed):
        rows = [(f"Skiff {name}", f"{seed}{at}", f"{at + 2}{seed}") for at, name in enumerate(("Ada", "Bea", "Cy"))]
        return stored(rows_pdf([("Zq", "Xw", "Yv"), *rows])), [{"boat": a, "berth": c} for a, _, c in rows]

    schema, logs = "calls array<struct<boat: string, berth: int>>", [log(seed) for seed in range(5, 9)]
    logs[2][1][1]["berth"] = "999"
    examples = [(str(at), document, {"calls": calls}) for at, (document, calls) in enumerate(logs[:3])]
    learned, not_found = train(load_schema(schema), examples)
    learned = TypeAdapter(Learned).validate_json(TypeAdapter(Learned).dump_json(learned))
    assert extract(schema, logs[3][0])[0]["calls"] != logs[3][1]
    assert extract(schema, logs[3][0], learned)[0]["calls"] == logs[3][1]
    assert (learned.checked, not_found) == ({"calls": (3, 2)}, [NotFound("2", "calls[1].berth", "999")])
