"""The columns `date` and `scale`, and the numbers that a document's origin settles."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.assembling import block, document, table

MARCH_4, APRIL_3 = date(2026, 3, 4), date(2026, 4, 3)


def column(name, *texts, prose="", header="Entry"):
    cells = document(
        [block("text", prose, 0.1), block("table", table(("Item", header), *(("x", t) for t in texts)))]
    ).cells
    return [getattr(cell, name) for cell in cells if cell.column_index and cell.row_index]


def scales(*rows, before=()):
    blocks = [*(block("text", text, 0.1) for text in before), block("table", table(*rows))]
    return {cell.text: cell.scale for cell in document(blocks).cells if cell.number is not None}


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-04", "2026/3/4", "2026-03-04T10:22:01", "4 March 2026", "4th of March, 2026", "Mar. 4, 2026"),
        *("Wednesday, March 4, 2026", "04-MAR-26", "4. März 2026", "4 mars 2026", "4 de marzo de 2026", "2026年3月4日"),
    ],
)
def test_dates_that_need_no_context(text):
    assert column("date", text) == [MARCH_4]


@pytest.mark.parametrize(
    "text", ["March 2026", "02/30/2026", "20-12-34", "1.2.10", "4 Pumps 2026", "1/2/3", "5000-01-02"]
)
def test_what_is_no_date(text):
    assert column("date", text) == [None]


@pytest.mark.parametrize(
    ("others", "prose", "expected"),
    [
        ((), "", None),
        (("03/25/2026",), "", MARCH_4),
        (("25/03/2026",), "", APRIL_3),
        ((), "Payable by 25/04/2026.", APRIL_3),
        (("03/25/2026",), "Payable by 25/04/2026.", MARCH_4),
        (("03/25/2026", "25/03/2026"), "", None),
        ((), "Shipped on 25.04.2026.", None),
    ],
)
def test_other_dates_settle_an_ambiguous_one(others, prose, expected):
    assert column("date", "03/04/2026", *others, prose=prose)[0] == expected


def test_a_label_tells_a_date_from_a_code():
    assert column("date", "25.12.26", header="Due date") == [date(2026, 12, 25)]
    assert column("date", "2026-03-04", header="Order no.") == [None]


@given(
    st.lists(st.dates(date(1970, 1, 1), date(2060, 1, 1)), min_size=1, max_size=5),
    st.sampled_from(["%d/%m/%y", "%m/%d/%Y", "%d.%m.%Y"]),
)
def test_a_date_is_right_or_null_and_right_once_one_shows_the_order(days, form):
    found = column("date", *(day.strftime(form) for day in days))
    is_shown = any(day.day > 12 for day in days)
    assert found == [day if is_shown or day.day == day.month else None for day in days]


def test_a_field_has_its_date_and_its_block():
    read = document([block("text", "Invoice date: 03/04/2026", 0.1), block("text", "Due date: 03/25/2026", 0.3)])
    assert [(field.date, field.block_id) for field in read.fields] == [
        (MARCH_4, read.blocks[0].block_id),
        (date(2026, 3, 25), read.blocks[1].block_id),
    ]


@pytest.mark.parametrize(
    ("prose", "number"),
    [("As of December 31, 2025", 1250), ("Due 12/31/2025", 1250), ("Stand 31.12.2025", None), ("Precio: $ 5", None)],
)
def test_a_comma_groups_thousands_in_an_american_document(prose, number):
    assert column("number", "1,250", prose=prose) == [number]


@pytest.mark.parametrize(
    ("corner", "scale"),
    [
        *(("(in thousands)", 1e3), ("$'000", 1e3), ("in Tsd. €", 1e3), ("£m", 1e6), ("(Dollars in millions)", 1e6)),
        *(("EUR bn", 1e9), ("Distance in miles", None), ("Loans over $5 million", None), ("Up to 10,000", None)),
    ],
)
def test_a_scale_in_the_corner(corner, scale):
    assert scales((corner, "Amount"), ("Sales", "12")) == {"12": scale}


def test_percentages_and_amounts_per_share_are_not_scaled():
    rows = [("", "2025", "Change %"), ("Sales", "120", "4"), ("Margin", "9%", ""), ("Earnings per share", "1.25", "")]
    found = scales(*rows, ("Shares outstanding", "77", ""), before=["(in millions, except share and per share data)"])
    assert found == {"120": 1e6, "4": None, "9%": None, "1.25": None, "77": None}


def test_a_scale_holds_only_for_its_own_column_or_row():
    header = [("", "Number of units", "Fair value"), ("", "(in thousands)", "")]
    assert scales(*header, ("Granted", "132", "19.74")) == {"132": 1e3, "19.74": None}
    assert scales(("", "Total"), ("Sales (in millions)", "12"), ("Staff", "40")) == {"12": 1e6, "40": None}


def test_prose_states_a_scale_only_when_it_speaks_of_the_table():
    rows, filler = [("", "Total"), ("Sales", "12")], "The harbour was dredged in spring and again in autumn. " * 3
    assert scales(*rows, before=["Sales were as follows (in thousands):"]) == {"12": 1e3}
    assert scales(*rows, before=["The storm resulted in thousands of claims."]) == {"12": None}
    assert scales(*rows, before=["Sales were as follows (in thousands):", filler, filler]) == {"12": None}
    assert scales(*rows, before=["All amounts are in millions.", filler, filler]) == {"12": 1e6}
