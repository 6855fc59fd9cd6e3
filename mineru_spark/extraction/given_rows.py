"""Reads the rows that users give as examples or corrections, as programs write them and spreadsheets save them."""

import csv
import io
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mineru_spark.assemble.values.dates import orders_of, parse_date
from mineru_spark.assemble.values.numbers import decimal_sign_of, parse_number
from mineru_spark.core.errors import InputError, UsageError
from mineru_spark.extraction.records import Values, split_path
from mineru_spark.extraction.schema import Schema, SchemaField
from mineru_spark.extraction.typed import bare, typed_whole
from mineru_spark.formats.plain_text import decode

# In a table of corrections an empty cell changes nothing, and this word says that there is no value.
_NO_VALUE = "null"
_SEPARATORS = ",;\t|"


@dataclass
class GivenRow:
    """One document's values, by a field's name or, for a part of a list, by its citation's `field`."""

    # Its `doc_id`, or its file's name.
    document: str
    values: Values


def rows_of_file(path: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """The rows of a CSV, JSON Lines or JSON file on this machine. Raises UsageError if it cannot be read."""
    try:
        text = decode(Path(path).expanduser().read_bytes()).strip()
        if text.startswith(("{", "[")):
            return _json_rows(text)
        return _csv_rows(text)
    except InputError as error:
        raise UsageError(f"{path}: {error.message} Give a CSV or JSON Lines file.") from None
    except (OSError, ValueError, csv.Error) as error:
        raise UsageError(f"{path} cannot be read: {error}") from None


def _json_rows(text: str) -> list[dict[str, Any]]:
    rows, at, decoder = [], 0, json.JSONDecoder()
    while at < len(text):
        found, at = decoder.raw_decode(text, at)
        rows += found if isinstance(found, list) else [found]
        at = re.compile(r"\s*").match(text, at).end()  # type: ignore[union-attr]
    if not all(isinstance(row, dict) for row in rows):
        raise ValueError("Each row must be a JSON object.")
    return rows


def _csv_rows(text: str) -> list[dict[str, Any]]:
    if named := re.match(r'"?sep=(.)"?\s*\n', text):
        separator, text = named[1], text[named.end() :]
    else:
        separator = max(_SEPARATORS, key=text.partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    header, rows = [each.strip() for each in next(reader, [])], []
    if twice := next((name for name in header if name and header.count(name) > 1), None):
        raise ValueError(f"The column {twice!r} is there twice.")
    for cells in (each for each in reader if any(map(str.strip, each))):
        if any(map(str.strip, cells[len(header) :])):
            raise ValueError(f"Line {reader.line_num} has more cells than the header. Put quotes around such a value.")
        rows.append(dict(zip(header, [*cells, *[""] * len(header)], strict=False)))
    return rows


def given_rows(rows: Sequence[Mapping[str, Any]], schema: Schema, *, are_corrections: bool = False) -> list[GivenRow]:
    """Rows with the schema's columns, or with `field` and `value`, and their values typed.

    Raises UsageError, which names the row and the field, for a value that does not fit.
    """
    cells = [
        (number, *cell) for number, row in enumerate(rows, 1) for cell in _cells(number, row, schema, are_corrections)
    ]
    texts = [(field.type, value) for *_, field, value in cells if isinstance(value, str)]
    sign = decimal_sign_of(filter(None, (parse_number(text) for kind, text in texts if kind == "number")))
    dates = filter(None, (parse_date(text, "date") for kind, text in texts if kind == "date"))
    orders = set(orders_of(dates).values())
    order, found = orders.pop() if len(orders) == 1 else None, dict[str, GivenRow]()
    for number, document, path, field, value in cells:
        try:
            new = typed_whole(_as_list(value, field) if field.is_list else value, field, sign, order)
        except ValueError as error:
            raise UsageError(f"Row {number} ({document}): {value!r:.80} in {path!r} {error}.") from None
        if found.setdefault(document, GivenRow(document, {})).values.setdefault(path, new) != new:
            raise UsageError(f"Row {number} gives {path!r} of {document} another value than an earlier row does.")
    if rows and not found and not are_corrections:
        raise UsageError(f"No column is one of the schema's: {', '.join(each.name for each in schema)}.")
    return list(found.values())


def _cells(
    number: int, row: Mapping[str, Any], schema: Schema, are_corrections: bool
) -> Iterator[tuple[str, str, SchemaField, Any]]:
    """The document, the path, the field and the value of each cell of a row. Headers may differ in case and spaces."""
    cells, fields = dict(_flat(row)), {bare(each.name): each for each in schema}
    named = {bare(name): value for name, value in cells.items()}
    keys = (named.get(key) for key in ("docid", "file", "filename", "path") if key not in fields)
    if not (document := next((str(each).strip() for each in keys if each not in (None, "")), "")):
        raise UsageError(f"Row {number} has no `doc_id` and no `file`. Its columns are {', '.join(map(str, row))}.")
    if is_long := "field" in named and "value" in named and "field" not in fields:
        cells = {str(named["field"]).strip(): named["value"]}
    has_column = False
    for column, value in cells.items():
        name, index, item = split_path(column)
        field, path = fields.get(bare(name)), ""
        if field and index is None:
            path = field.name
        elif field and field.is_list and are_corrections:
            part = next((each for each in field.items if bare(each.name) == bare(item)), None)
            path = f"{field.name}[{index}]" + (f".{part.name}" if part else "")
            field = part if field.items else replace(field, is_list=False)
        if not (field and path):
            if is_long or (
                are_corrections and bare(column) not in ("docid", "file", "filename", "path", "needsreview")
            ):
                raise UsageError(f"Row {number}: {column!r} is no field of the schema.")
            continue
        has_column = True
        if are_corrections and not is_long and (value is None or value != value or not str(value).strip()):
            continue
        yield document, path, field, None if str(value).strip().lower() == _NO_VALUE else value
    if are_corrections and not has_column:
        raise UsageError(f"Row {number} has neither a field of the schema, nor `field` and `value`.")


def _flat(row: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A row's cells, with those of its objects under dotted names. Cells with no header are left out."""
    for name, value in row.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{name}.")
        elif str(name).strip():
            yield f"{prefix}{name}", value.tolist() if hasattr(value, "tolist") else value


def _as_list(value: Any, field: SchemaField) -> Any:
    """A list as a cell holds it: in JSON, or with its values between semicolons, bars or line breaks."""
    if not isinstance(value, str):
        return None if value != value else value
    if not value.strip().startswith("["):
        return re.split(r"[;|\n]", value) if not field.items or value.strip() else []
    try:
        return json.loads(value)
    except ValueError:
        raise ValueError("is no valid JSON") from None
