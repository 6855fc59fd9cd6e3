"""The table record: its HTML parser and writer."""

import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mineru_spark.core.table import TableCell, all_text, parse_table, place_cells, table_html

texts = st.text("ab1é中<>&\"'$/; ", max_size=8).map(lambda text: html.escape(" ".join(text.split()), quote=False))
marked = st.builds("<{0}>{1}</{0}>".format, st.sampled_from(["b", "i", "del", "sup", "sub"]), texts)
linked = texts.map('<a href="https://example.org/?a=1&amp;b=2">{}</a>'.format)
cells = st.builds(
    TableCell,
    row_span=st.integers(1, 3),
    column_span=st.integers(1, 3),
    is_header=st.booleans(),
    html=st.lists(texts | marked | linked | st.just("<br>"), max_size=3).map("".join),
)


def described(rows):
    return [[(c.row, c.column, c.row_span, c.column_span, c.is_header, c.html) for c in row] for row in rows]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.lists(cells, max_size=4), max_size=4))
def test_a_written_table_is_parsed_as_the_same_table(rows):
    place_cells(rows)
    assert described(parse_table(table_html(rows), styled=True).rows) == described(rows)


def test_cells_are_placed_around_spans():
    table = parse_table('<table><tr><td rowspan="2">a<td colspan=2>b<td>c<tr><td>d<td>e</table>')
    assert [(cell.row, cell.column) for cell in table.cells] == [(0, 0), (0, 1), (0, 3), (1, 1), (1, 2)]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("no table", []),
        pytest.param("<table><tr><td>" + "<b>" * 1500 + "a</td><td>b", [["a", "b"]], id="deep"),
        ("<table><td>a</td><td>b", [["a", "b"]]),
        ("<table><tr><td><sup>a<td>b<tr><td>c</table>", [["<sup>a</sup>", "b"], ["c"]]),
        ("<table><tr><td><eq>a<b</eq></td><td><text>c</text></td></tr></table>", [["$a&lt;b$", "c"]]),
        ("<table><tr><td><title>a</td><td>b</td></tr></table>", [["a", "b"]]),
        ("<table><tr><td>a <table><tr><td>b</td></tr></table></td><td>c</td></tr></table>", [["a b", "c"]]),
        ('<table><tr><td><script>x</script><img src="http://x/y" onerror="z"><b>a</b></table>', [["<img>a"]]),
    ],
)
def test_malformed_and_unsafe_html(markup, expected):
    assert [[cell.html for cell in row] for row in parse_table(markup).rows] == expected


def test_the_texts_of_a_cell():
    markup = "<table><caption>Costs</caption><tr><td>12<sup>3</sup><br><del>old</del> &amp; x<sup>a</sup></table>"
    table = parse_table(markup, styled=True)
    (cell,) = table.cells
    assert (table.caption, cell.text, cell.text_without_struck()) == ("Costs", "123 old & xa", "123 & xa")
    assert cell.text_without_struck(mark_superscripts=True) == "12³ & x[a]"
    assert all_text(markup).split() == ["Costs", "123", "old", "&", "xa"]


@pytest.mark.parametrize(
    "inner", ["<p>12</p><p>34</p>", "<table><tr><td>12</td><td>34</td></tr></table>", "<Xmp>12 34"]
)
def test_numbers_in_a_cell_stay_apart_and_later_rows_stay(inner):
    table = parse_table(f"<table><tr><td>{inner}</td></tr><tr><td>next</td></tr></table>")
    assert [[cell.text for cell in row] for row in table.rows] == [["12 34"], ["next"]]
