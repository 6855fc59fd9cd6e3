"""CSV and TSV files, as people and programs save them."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mineru_spark.core.errors import InputError
from tests.support.sheets import read, tables, texts, values

TEXT = 'Name,Zip,Price\r\n"Größe, ""XL""\r\nblau",01067,1.125\r\nCafé €,80331,567\r\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", TEXT),
        ("a.csv", "sep=,\r\n" + TEXT),
        ("a.csv", TEXT.replace("01067", '="01067"')),
        *((name, TEXT.replace(",", "\t").replace("\t ", ", ")) for name in ("a.tsv", "a.csv", "a.xls")),
    ],
)
def test_a_file_is_one_table(name, text, encoding):
    document = read(text.encode(encoding), name)
    assert (document.status, document.page_count) == ("ok", 1)
    assert tables(document) == [["#Name|Zip|Price", 'Größe, "XL" blau|01067|1.125', "Café €|80331|567"]]
    assert values(document) == {"1.125": 1.125, "567": 567}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "A;B\n1.234,50;1.125\n-0,5;31.12.2024\n",
            {"1.234,50": 1234.5, "1.125": 1125, "-0,5": -0.5, "31.12.2024": "2024-12-31"},
        ),
        ("A;B\n1.125;x\n", {}),
        ("A,B\nx,１２．５\n", {"１２．５": 12.5}),
        ("Amount\n1,5\n2,25\n", {"1,5": 1.5, "2,25": 2.25}),
        ('A, B\n"1,234", "($5.50)"\n1E-05, 0\n', {"1,234": 1234, "($5.50)": -5.5, "1E-05": 1e-5, "0": 0}),
        ("Day,N\n03/04/2024,x\n13/04/2024,y\n", {"03/04/2024": "2024-04-03", "13/04/2024": "2024-04-13"}),
        ("Day,N\n03/04/2024,x\n", {}),
    ],
)
def test_numbers_and_dates_are_read_where_they_are_sure(text, expected):
    assert values(read(text.encode(), "a.csv")) == expected


def test_a_title_with_a_comma_does_not_choose_the_separator():
    document = read(b"Sales, May\n\nItem;Price\nRope;1,5\nTar;2,5\n", "a.csv")
    assert (texts(document), tables(document)) == (["Sales, May"], [["#Item|Price", "Rope|1,5", "Tar|2,5"]])


def test_an_open_quote_is_refused_unless_tabs_part_the_fields():
    with pytest.raises(InputError, match="line 2 is not closed"):
        read(b'A,B\n"pipe,1\nrope,2\n', "a.csv")
    assert tables(read(b'A\tB\n"pipe\t1\nrope\t2\n', "a.tsv")) == [["#A|B", '"pipe|1', "rope|2"]]


_FIELD = st.text('ab1 ,;"\n<&é', min_size=1, max_size=8).map(lambda text: f"x{text}")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.lists(_FIELD, min_size=3, max_size=3), min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_what_is_written_is_read(rows, separator):
    csv.writer(file := io.StringIO(), delimiter=separator).writerows(rows := [["A", "B", "C"], *rows])
    document = read(file.getvalue().encode(), "a.csv")
    assert document.status == "ok"
    assert [cell.text for cell in document.cells] == [" ".join(field.split()) for row in rows for field in row]
