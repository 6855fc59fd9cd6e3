"""Schemas for extraction in all their forms, and the rows that people give as examples and corrections."""

import json
from datetime import date
from decimal import Decimal
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field
from pyspark.sql import types as T

from mineru_spark import UsageError
from mineru_spark.extraction.corrections import with_parts_changed
from mineru_spark.extraction.given_rows import given_rows, rows_of_file
from mineru_spark.extraction.records import paths_of, values_of
from mineru_spark.extraction.schema import SchemaField, load_schema
from mineru_spark.extraction.typed import typed


class Line(BaseModel):
    amount: Decimal


class Seller(BaseModel):
    name: str | None = None


class Bill(BaseModel):
    total: Decimal = Field(description="With tax")
    due: date | None = None
    kind: Literal["invoice", "credit note"] = "invoice"
    seller: Seller
    tags: list[str] = []
    lines: list[Line] = []


DDL = """total DECIMAL NOT NULL COMMENT 'With tax', `due` date, kind STRING, seller STRUCT<name: STRING>,
tags ARRAY<STRING>, lines ARRAY<STRUCT<amount: DECIMAL(24, 6)>>"""
STRUCT = (
    T.StructType()
    .add("total", T.DecimalType(24, 6), False, {"comment": "With tax"})
    .add("due", T.DateType())
    .add("kind", T.StringType())
    .add("seller", T.StructType().add("name", T.StringType()))
    .add("tags", T.ArrayType(T.StringType()))
    .add("lines", T.ArrayType(T.StructType().add("amount", T.DecimalType(24, 6))))
)
SCHEMA = load_schema(Bill)


@pytest.mark.parametrize("form", [Bill, Bill.model_json_schema(), json.dumps(Bill.model_json_schema()), DDL, STRUCT])
def test_every_form_gives_the_same_fields(form):
    total, due, _, seller, tags, lines = load_schema(form)
    assert total == SchemaField("total", "number", "With tax", is_required=True, sql_type="decimal(24,6)")
    assert (due.type, due.is_required, seller.name, tags.type, tags.is_list) == (
        "date",
        False,
        "seller.name",
        "string",
        True,
    )
    assert [(each.name, each.sql_type) for each in lines.items] == [("amount", "decimal(24,6)")]


def test_a_schemas_file_as_windows_saves_it(tmp_path):
    (tmp_path / "bill.json").write_text(json.dumps(Bill.model_json_schema()), "utf-16")
    assert load_schema(tmp_path / "bill.json") == SCHEMA
    with pytest.raises(UsageError, match="is no file"):
        load_schema(tmp_path / "bill.json", reads_files=False)


@pytest.mark.parametrize(
    "schema",
    [
        "a STRING, odd MAP<STRING, INT>",
        "odd TIMESTAMP",
        "a STRING, odd",
        "odd STRING, ODD INT".lower(),
        "odd ARRAY<ARRAY<INT>>",
        "odd ARRAY<STRUCT<inner: ARRAY<INT>>>",
        "odd DECIMAL(50,2)",
        {"properties": {"odd": {"type": ["string", "integer"]}}},
        {"properties": {"odd": {"$ref": "#"}}},
        {"properties": {"odd": {"$ref": "https://example.com/x.json"}}},
        {"properties": {"odd": {"type": "object"}}},
        {"properties": {"odd": {"type": "integer", "enum": ["a"]}}},
        {"properties": {"odd.name": {"type": "string"}}},
    ],
)
def test_a_schema_that_cannot_be_served_is_refused_in_one_line_that_names_the_field(schema):
    with pytest.raises(UsageError, match=r"^[^\n]*'odd[^\n]*$"):
        load_schema(schema)


@given(
    st.lists(
        st.sampled_from(["a", " ", "INT", "ARRAY", "STRUCT", "<", ">", ",", ":", "`", "'", "COMMENT", "NOT", "(1)"])
    )
)
def test_any_ddl_is_read_or_refused(tokens):
    try:
        assert load_schema(" ".join(tokens))
    except UsageError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('file,total,due,tags\nä.pdf,"1,234.50",2026-03-25,a;b\n', "utf-8"),
        ('File;Total ;Due;Tags;Note\r\nä.pdf;1.234,50 €;25.03.2026;"[""a"", ""b""]";x\r\n;;;;\r\n', "cp1252"),
        ("sep=;\nfile;total;due;tags\nä.pdf;1234,50;3/25/2026;a|b\n", "utf-8-sig"),
        ("file\ttotal\tdue\ttags\nä.pdf\t$1,234.50\t25 Mar 2026\ta; b\n", "utf-16"),
        ('{"file": "ä.pdf", "total": "1234.50", "due": "2026-03-25", "tags": ["a", "b"]}\r\n\r\n', "utf-8-sig"),
    ],
)
def test_examples_as_spreadsheets_and_programs_save_them(tmp_path, text, encoding):
    (tmp_path / "rows").write_bytes(text.encode(encoding))
    (row,) = given_rows(rows_of_file(tmp_path / "rows"), SCHEMA)
    assert (row.document, row.values) == ("ä.pdf", {"total": "1234.50", "due": "2026-03-25", "tags": ["a", "b"]})


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"due": "03/04/2026"}, "day or the month first"),
        ({"total": "1,234"}, "decimal comma or a thousands"),
        ({"total": "many"}, "is no number"),
        ({"total": "0.1234567"}, "is not of the type"),
        ({"kind": "letter"}, "one of invoice, credit note"),
        ({"sum": "1"}, "'sum' is no field"),
        ({"field": "lines[0].price", "value": "1"}, "is no field"),
    ],
)
def test_a_correction_that_is_ambiguous_or_wrong_is_refused_with_its_cause(cells, cause):
    with pytest.raises(UsageError, match=cause):
        given_rows([{"file": "a.pdf", **cells}], SCHEMA, are_corrections=True)


def test_other_rows_settle_an_ambiguous_value():
    rows = [{"file": "a", "due": "03/04/2026", "total": "1.234"}, {"file": "b", "due": "25/04/2026", "total": "7,50"}]
    assert given_rows(rows, SCHEMA)[0].values == {"due": "2026-04-03", "total": "1234"}


def test_an_empty_cell_is_no_value_in_an_example_and_no_change_in_a_correction():
    rows = [{"file": "a", "total": "", "due": "NULL"}]
    assert given_rows(rows, SCHEMA)[0].values == {"total": None, "due": None}
    assert given_rows(rows, SCHEMA, are_corrections=True)[0].values == {"due": None}


def test_a_part_of_a_list_is_changed_added_or_dropped():
    current = {"lines": [{"amount": "1"}, {"amount": "2"}], "tags": ["a"]}
    parts = {"lines[2].amount": "3", "lines[0].amount": None, "tags[0]": "b"}
    assert with_parts_changed(current, parts) == {"lines": [{"amount": "2"}, {"amount": "3"}], "tags": ["b"]}
    with pytest.raises(ValueError, match="has 1 items"):
        with_parts_changed(current, {"tags[2]": "c"})


@given(st.decimals(-(10**14), 10**14, places=4))
def test_money_stays_exact(amount):
    assert Decimal(typed(amount, SCHEMA[0])) == Decimal(typed(f"{amount:,}", SCHEMA[0])) == amount


@given(
    st.lists(st.text(min_size=1), max_size=12), st.lists(st.fixed_dictionaries({"amount": st.none() | st.just("1")}))
)
def test_values_come_back_from_their_citations(tags, lines):
    found = values_of(SCHEMA, paths_of("tags", tags) | paths_of("lines", lines))
    assert (found["tags"], found["lines"], found["total"]) == (tags, lines, None)
