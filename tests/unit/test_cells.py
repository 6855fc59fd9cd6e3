"""The table `cells`, and the figures in it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.assembling import block, document, table
from tests.support.running import parse_file


def numbers(*texts, prose="", header="Amount"):
    rows = [("Item", header), *(("x", text) for text in texts)]
    cells = document([block("text", prose), block("table", table(*rows))]).cells
    return [cell.number for cell in cells if cell.column_index and cell.row_index]


@pytest.mark.parametrize(
    ("text", "number", "unit"),
    [
        *(
            ("1,234.5", 1234.5, None),
            ("1.234,5", 1234.5, None),
            ("1 234", 1234, None),
            ("1\u202f234,56", 1234.56, None),
        ),
        *(("1'234.50", 1234.5, None), ("12,34,567", 1234567, None), ("0,125", 0.125, None), (".5", 0.5, None)),
        *(("(12)", -12, None), ("−3", -3, None), ("– 3", -3, None), ("+7", 7, None), ("12,50-", -12.5, None)),
        *(("4.2%", 4.2, "%"), ("(4.2)%", -4.2, "%"), ("4,2 %", 4.2, "%"), ("12 kg", 12, "kg")),
        *(("$1,234", 1234, "$"), ("$ (1,234.50)", -1234.5, "$"), ("-£5", -5, "£"), ("12,50 €", 12.5, "€")),
        *(("CHF 12.-", 12, "CHF"), ("9.99 EUR", 9.99, "EUR")),
        *(("12.5*", 12.5, None), ("87²", 87, None), ("87<sup>2</sup>", 87, None), ("3.1%(a)", 3.1, "%")),
        *(
            ("15 [2]", 15, None),
            ("7<sup>a</sup>", 7, None),
            ("$130,000 (1)", 130000, "$"),
            ("(5)<sup>(2)</sup>", -5, None),
        ),
        *(("$ 624", 624, "$"), ("$(1,234)", -1234, "$"), ("$ (1,234 )", -1234, "$"), ("($1,234)", -1234, "$")),
        *(("(3.2 )%", -3.2, "%"), ("(3.2%)", -3.2, "%"), ("(3.2) %", -3.2, "%"), ("$-5", -5, "$")),
    ],
)
def test_figures_as_reports_print_them(text, number, unit):
    cell = document([block("table", table(("Item", "Amount"), ("x", text)))]).cells[-1]
    assert (cell.number, cell.unit) == (number, unit)


@pytest.mark.parametrize(
    "text",
    [
        *("1,234", "1.234", "-", "—", "n/a", "", "2020-01-02", "01.02.2020", "3/4/2021", "12:30", "2010-11", "007"),
        *("A-42", "12A", "1.2.3", "10⁵", "5m", "(12", "65-", "1,23,4", "12 34", "4111111111111111", "<5", "3 (4.2)"),
    ],
)
def test_what_is_no_sure_number_is_null(text):
    assert numbers(text) == [None]


def test_the_column_decides_the_separator_and_else_the_document():
    assert numbers("1,234", "5.5") == [1234, 5.5] and numbers("1,234", "5,5") == [1.234, 5.5]
    assert numbers("1.234", "567") == [1234, 567]
    assert numbers("1.234", prose="It cost 12,50 € in all.") == [1234]
    assert numbers("1.234", "5.5", prose="It cost 12,50 € in all.") == [1.234, 5.5]
    assert numbers("1.234", prose="See section 2.1 of 12.03.2020.") == [None]
    assert numbers("1,234", "5,5", "6.5") == [None, 5.5, 6.5]


def test_in_english_a_comma_groups_thousands():
    prose = "The wages of the year, and other costs:"
    assert numbers("158,371", prose=prose) == [158371] and numbers("158.371", prose=prose) == [None]
    assert numbers("158,371", prose="Die Löhne und other Kosten:") == [None]


def test_signs_in_cells_of_their_own():
    rows = ("", "", "Result", ""), ("Loss", "$", "(1,234", ")"), ("Margin", "", "(3.2", ")%"), ("Gain", "$", "7", "")
    cells = document([block("table", table(*rows))]).cells
    found = [(cell.number, cell.unit) for cell in cells if cell.number is not None]
    assert found == [(-1234, "$"), (-3.2, "%"), (7, "$")]


@pytest.mark.parametrize(
    ("top", "second", "is_header"),
    [
        (("", "Year ended", ""), ("(in thousands)", "2019", "2018"), True),
        (("", "2019", "2018"), ("", "£m", "£m"), True),
        (("", "Due", ""), ("Obligations", "Up to 1 year", "1-3 years"), True),
        (("Firm", "North", "South"), ("Founded", "1998", "2001"), False),
        (("", "Year ended", ""), ("Grants", "—", "n/a"), False),
    ],
)
def test_a_header_that_is_not_marked_may_have_several_rows(top, second, is_header):
    cells = document([block("table", table(top, second, ("Sales", "12", "14")))]).cells
    assert cells[-1].column_header[-1:] == ([second[2]] if is_header else [top[2]] * bool(top[2]))
    assert (cells[4].is_header, cells[-1].row_header) == (is_header, ["Sales"])


def test_a_header_amid_the_body_names_the_rows_that_are_divided_like_it():
    item, detail = "<tr><td>{}<td colspan=2>Tide tables<td>9.50", "<tr><td><td>{}<td colspan=2>4"
    inner = "<tr><td><th>Week<th colspan=2>Copies"
    rows = ["<tr><th>Line<th colspan=2>Title<th>Amount", item.format("A"), inner, detail.format("First")]
    cells = document([block("table", "".join(["<table>", *rows, item.format("B"), detail.format("Last")]))]).cells
    assert [(cell.number, cell.column_header) for cell in cells if cell.number] == [
        (9.5, ["Amount"]),
        (4, ["Copies"]),
    ] * 2
    assert {cell.row_index for cell in cells if cell.is_header} == {0, 2}


def test_codes_and_years_are_no_numbers():
    assert numbers("10115", "01067") == numbers("10115", "80331", header="ZIP code") == [None, None]
    assert numbers("2019", "2020", header="Year") == [None, None] and numbers("2019", "2020") == [2019, 2020]


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=6),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.integers(0, 3),
)
def test_a_printed_column_reads_back_or_is_null_but_never_wrong(amounts, signs, decimals):
    values = [amount / 10**decimals for amount in amounts]
    read = numbers(*(f"{value:,.{decimals}f}".translate(str.maketrans(",.", signs)) for value in values))
    assert all(number in (value, None) for number, value in zip(read, values, strict=True))
    assert decimals not in (1, 2) or read == values


def test_a_table_over_two_pages_is_one_with_its_headers_above_and_beside():
    head = "<tr><td rowspan=2>Sea<td rowspan=2>Quay<td colspan=2>Depth<tr><td>2019<td>2020"
    first = f"<table>{head}<tr><td rowspan=2>North<td>A<td>1<td>2<tr><td>B<td>3<td>4</table>"
    second = table(("South", "C", "5", "6"))
    built = document([block("table", first, top=0.9)], [block("table", second, top=0.1)])
    assert {cell.table_id for cell in built.cells} == {built.blocks[0].block_id}
    by_number = {cell.number: cell for cell in built.cells}
    four, five = by_number[4], by_number[5]
    assert (four.row_index, four.column_index, four.row_header, four.column_header) == (
        3,
        3,
        ["North", "B"],
        ["Depth", "2020"],
    )
    assert (five.row_index, five.row_header, five.page_index, five.block_id) == (
        4,
        ["South", "C"],
        1,
        built.blocks[1].block_id,
    )
    headers = [(cell.text, cell.row_span, cell.column_span, cell.number) for cell in built.cells if cell.is_header]
    assert headers[1:4] == [("Quay", 2, 1, None), ("Depth", 1, 2, None), ("2019", 1, 1, None)]


def test_a_row_with_only_a_label_heads_those_under_it():
    rows = ("", "2019", "2020"), ("Assets", "", ""), ("Cash", "1", "2"), ("Debts", "", ""), ("Loans", "3", "4")
    cells = document([block("table", table(*rows))]).cells
    assert [cell.row_header for cell in cells if cell.number in (1, 4)] == [["Assets", "Cash"], ["Debts", "Loans"]]


def test_a_real_reports_columns_add_up_to_what_its_pages_show(corpus):
    (path,) = (corpus / "awkward").glob("pdfplumber_WARN*")
    cells = [cell for cell in parse_file(path.read_bytes(), mode="text").cells if not cell.is_header]
    affected = {cell.row_header[0]: cell.number for cell in cells if cell.column_header == ["Employees Affected"]}
    assert affected.pop("Total") == sum(affected.values()) == 53_454
    # The summary leaves out one notice that was cancelled.
    assert sum(cell.number for cell in cells if cell.column_header == ["No. Of"]) == 53_454 + 61
