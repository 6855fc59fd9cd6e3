"""How a sheet's rows become titles, headers and tables."""

import datetime
from itertools import zip_longest

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mineru_spark.core.errors import InputError
from mineru_spark.formats.sheets import sheet as sheet_module
from mineru_spark.formats.sheets import tables as tables_module
from tests.support.sheets import read, tables, texts, xlsx

NAMES, ROPE, TAR = ["Item", "Qty", "Price"], ["Rope", 2, 1.5], ["Tar", 3, 4]
TABLE = ["#Item|Qty|Price", "Rope|2|1.5", "Tar|3|4"]
HALVES = [["", "H1", "", "H2"], ["Region", "In", "Out", "In", "Out"], ["North", 1, 2, 3, 4], ["South", 5, 6, 7, 8]]


STAFF = [["Name", "Hours"], ["Ann", 8], ["Bo", 6], ["Cy", 7]]
STAFF_TABLE = ["#Name|Hours", "Ann|8", "Bo|6", "Cy|7"]


def beside(*sides):
    """The rows of these tables, with an empty column between two."""
    widths = [max(map(len, side)) + 1 for side in sides]
    return [
        [cell for part, width in zip(parts, widths, strict=True) for cell in [*part, *[""] * width][:width]]
        for parts in zip_longest(*sides, fillvalue=[])
    ]


@pytest.mark.parametrize(
    ("sides", "expected"),
    [
        (([NAMES, ROPE, TAR], STAFF), [TABLE, STAFF_TABLE]),
        ((STAFF, [NAMES, ROPE, TAR]), [STAFF_TABLE, TABLE]),
        ((STAFF, [[], [], NAMES, ROPE, TAR]), [STAFF_TABLE, TABLE]),
        ((STAFF, STAFF), [STAFF_TABLE, STAFF_TABLE]),
        ((STAFF, [NAMES, ROPE, TAR], STAFF), [STAFF_TABLE, TABLE, STAFF_TABLE]),
    ],
)
def test_tables_side_by_side_stay_apart(sides, expected):
    document = read(xlsx(beside(*sides)))
    assert (document.status, tables(document)) == ("ok", expected)


def test_each_of_two_tables_side_by_side_follows_its_title():
    document = read(xlsx(beside([["Stock"], NAMES, ROPE, TAR], [["Staff"], *STAFF])))
    assert [block.type if block.type == "table" else block.content for block in document.blocks] == [
        *("Stock", "table", "Staff", "table")
    ]


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (STAFF, [["In", "Out"], [1, 2], [3, 4]]),
        (STAFF, [["Boss", "Pay"], ["Di", 1], ["Ed", 2], ["Flo", 3]]),
        (STAFF, [["Remark", "Days"], ["Ill", 1], [], ["Away", 2]]),
        (STAFF, [["State", "Paid"], ["Done", 1], ["Done", 2]]),
        ([*STAFF, ["Total", 21]], [["Boss", "Pay"], ["Di", 1], ["Ed", 2], ["Flo", 3]]),
        (STAFF, [["In", "Out"], [1, 2], [3, 4], [5, 6], [9, 12]]),
    ],
    ids=["figures", "equal rows", "remarks", "states", "a total", "a bare total"],
)
def test_an_empty_column_does_not_cut_a_table(left, right):
    assert len(tables(read(xlsx(beside(left, right))))) == 1


@pytest.mark.parametrize(
    ("rows", "around", "expected"),
    [
        ([["Stock"], ["May"], NAMES, ROPE, TAR], ["Stock", "May"], [TABLE]),
        ([["", "Stock"], [], NAMES, [], ROPE, [], [], TAR, [], ["Net prices"]], ["Stock", "Net prices"], [TABLE]),
        ([["Date:", "today"], NAMES, ROPE, TAR], [], [["Date:|today"], TABLE]),
        ([["Invoice", 17], ["To", "Ann"], [], NAMES, ROPE, TAR], [], [["Invoice|17", "To|Ann"], TABLE]),
        ([["From", "Bo"], ["To", "Ann"], NAMES, ROPE, TAR], [], [["From|Bo", "To|Ann"], TABLE]),
        ([NAMES, ROPE, TAR, [], ["Sold"], NAMES, ROPE, TAR], ["Sold"], [TABLE, TABLE]),
        ([NAMES, ROPE, [], ["Fluids"], TAR, [], ["", "", 5.5]], [], [[*TABLE[:2], "Fluids||", TABLE[2], "||5.5"]]),
        ([NAMES, ROPE, [], ["Oar", "n/a", "-"], TAR], [], [[*TABLE[:2], "Oar|n/a|-", TABLE[2]]]),
        ([["A", "B"], ["c", "d"], [], ["e", "f"], ["g", "h"]], [], [["#A|B", "c|d", "e|f", "g|h"]]),
        ([ROPE, TAR], [], [TABLE[1:]]),
        ([["A", "", "B"], [*"cdef"], [*"ghij"]], [], [["#A||B|", "c|d|e|f", "g|h|i|j"]]),
        ([NAMES, ["", "-", "$"], ROPE, TAR], [], [[TABLE[0], "#|-|$", *TABLE[1:]]]),
        (
            [["What", "", "Sum"], [*NAMES, "Tax"], [*ROPE, 1]],
            [],
            [["#What|Sum", "#Item|Qty|Price|Tax", "Rope|2|1.5|1"]],
        ),
        ([NAMES, ["", "kg", "EUR"], ROPE, TAR], [], [[TABLE[0], "#|kg|EUR", *TABLE[1:]]]),
        ([["", 2023, 2024], ROPE, TAR], [], [["#|2023|2024", *TABLE[1:]]]),
        ([["Item", 2023, 2024], ["Rope", 2010, 5], TAR], [], [["#Item|2023|2024", "Rope|2010|5", TABLE[2]]]),
        ([["Stock"], [], ["Qty"], [1], [], [2]], ["Stock"], [["#Qty", "1", "2"]]),
        ([["Names"], ["Ann"], [], ["Bo"]], [], [["#Names", "Ann", "Bo"]]),
        ([["Only a note"]], ["Only a note"], []),
        (HALVES, [], [["#|H1|H2", "#Region|In|Out|In|Out", "North|1|2|3|4", "South|5|6|7|8"]]),
    ],
)
def test_rows_are_told_apart(rows, around, expected):
    document = read(xlsx(rows))
    assert (document.status, texts(document), tables(document)) == ("ok", around, expected)


@pytest.mark.parametrize("corner", ["", "Area"])
@pytest.mark.parametrize("is_merged", [False, True])
def test_a_figure_stands_under_its_group_and_its_name(is_merged, corner):
    def merge(_, sheet):
        sheet.merge_range("A1:E1", "Flows")
        sheet.write("A2", corner)
        for place, text in {"B2:C2": "H1", "D2:E2": "H2"}.items() if is_merged else ():
            sheet.merge_range(place, text)

    document = read(xlsx([[], *HALVES], merge))
    last = document.cells[-1]
    assert (texts(document), last.column_header, last.row_header) == (["Flows"], ["H2", "Out"], ["South"])


def test_under_a_bold_header_a_plain_row_of_words_is_no_header():
    def embolden(book, sheet):
        sheet.write_row(0, 0, NAMES, book.add_format({"bold": True}))

    document = read(xlsx([[], ROPE, [], ["Oar", "few", "ask"], TAR], embolden))
    assert tables(document) == [[*TABLE[:2], "Oar|few|ask", TABLE[2]]]


def test_what_is_hidden_stays_out_and_a_merged_cell_keeps_its_text():
    def hide(book, sheet):
        sheet.merge_range("A2:A4", "North")
        sheet.set_row(1, options={"hidden": True})
        sheet.set_column("C:C", options={"hidden": True})
        (secret := book.add_worksheet()).write("A1", "secret")
        secret.hide()

    rows = [["Area", "Item", "Cost", "Qty"], ["", "Old", 9, 9], ["", "Rope", 9, 2], ["", "Tar", 9, 3]]
    document = read(xlsx(rows, hide))
    assert (document.status, document.page_count) == ("ok", 1)
    assert tables(document) == [["#Area|Item|Qty", "North|Rope|2", "Tar|3"]]
    assert (document.cells[-1].column_index, document.cells[-1].row_header) == (2, ["North", "Tar"])


def test_a_long_sheet_is_several_blocks_and_one_table(monkeypatch):
    monkeypatch.setattr(tables_module, "CELLS_IN_A_BLOCK", 30)
    rows = [NAMES, *([f"Item {at}", at, at / 8] for at in range(95))]
    document = read(xlsx(rows, lambda _, sheet: sheet.merge_range("A11:A12", "Item 9")))
    assert [block.continues_previous for block in document.blocks] == [False] + [True] * 9
    assert all(block.content.startswith("<table><tr><th>Item") for block in document.blocks)
    assert (len(tables(document)), document.markdown.count("<th>"), document.cells[-1].row_index) == (1, 3, 95)
    assert [cell.number for cell in document.cells if cell.column_header == ["Price"]] == [at / 8 for at in range(95)]
    assert sum(chunk.text.count("<tr><td") for chunk in document.chunks) == 95


def test_a_cell_in_the_far_corner_costs_nothing():
    document = read(xlsx([NAMES, ROPE, TAR], lambda _, sheet: sheet.write("XFD1048576", "end")))
    assert (tables(document), texts(document)) == ([TABLE], ["end"])


@pytest.mark.parametrize("rows", [[[1] * 11] * 10, [[""] * at + [1, 2] for at in range(11)]], ids=["full", "sparse"])
def test_too_many_cells_are_refused(monkeypatch, rows):
    monkeypatch.setattr(sheet_module, "MAX_CELLS", 100)
    with pytest.raises(InputError, match="over 100 cells") as raised:
        read(xlsx(rows))
    assert raised.value.code == "too_large"


_CELLS = st.sampled_from([None, None, "a", "Name:", "b <i> & c", 2024, 1.125, -3, datetime.date(2024, 3, 5)])


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(_CELLS, max_size=5), max_size=9))
def test_every_cell_is_read_once_and_in_order(rows):
    rows = [*rows, ["end"]]
    document = read(xlsx(rows, default_date_format="yyyy-mm-dd"))
    found = []
    for block in document.blocks:
        cells = [cell.text for cell in document.cells if cell.block_id == block.block_id and cell.text]
        found += cells or [block.content]
    assert (document.status, found) == ("ok", [str(cell) for row in rows for cell in row if cell is not None])
