"""One parsed table as a DataFrame with named, typed columns."""

import re
from collections import Counter, defaultdict
from itertools import product
from typing import Any

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F
from pyspark.sql import types as T

from mineru_spark.core.errors import UsageError

_NO_VALUE = re.compile(r"(?i)[-–—−.…]*|n[./]?a\.?")


def table_frame(cells: DataFrame, table_id: str) -> DataFrame:
    """The table with this id as a DataFrame. Raises UsageError if `cells` has none."""
    rows = cells.where(F.col("table_id") == table_id).collect()
    if not rows:
        raise UsageError(f"No table has the id {table_id!r}. The ids are in the column table_id of cells.")
    # Copies of a file share their ids.
    rows = sorted((row for row in rows if row.doc_id == rows[0].doc_id), key=lambda row: row.row_index)
    first_record = next((row.row_index for row in rows if not row.is_header), rows[-1].row_index + 1)
    headers: dict[int, list[str]] = defaultdict(list)
    body: dict[tuple[int, int], Row] = {}
    for cell in rows:
        columns = range(cell.column_index, cell.column_index + cell.column_span)
        if cell.row_index < first_record:
            for column in columns if cell.text else ():
                headers[column].append(cell.text)
        else:
            # A label holds for each row that it spans. A figure stands once, or sums would count it again.
            down = range(cell.row_index, cell.row_index + (cell.row_span if cell.number is None else 1))
            body.update(dict.fromkeys(product(down, columns[:1]), cell))
    width, records = (
        max(row.column_index + row.column_span for row in rows),
        range(first_record, rows[-1].row_index + 1),
    )
    typed = [_typed([body.get((row, column)) for row in records]) for column in range(width)]
    names = _distinct([" / ".join(headers[column]) or f"column_{column}" for column in range(width)])
    schema = T.StructType([T.StructField(name, kind) for name, (kind, _) in zip(names, typed, strict=True)])
    return cells.sparkSession.createDataFrame(list(zip(*(values for _, values in typed), strict=True)), schema)


def _typed(column: list[Row | None]) -> tuple[T.DataType, list[Any]]:
    """A column's type and values: numbers if that loses nothing but dashes, and else text."""
    filled = [cell for cell in column if cell and not _NO_VALUE.fullmatch(cell.text)]
    if not filled or any(cell.number is None for cell in filled):
        return T.StringType(), [cell.text or None if cell else None for cell in column]
    numbers = [cell.number if cell else None for cell in column]
    if all(cell.number.is_integer() and not re.search(r"[.,]\d{1,2}\b", cell.text) for cell in filled):
        return T.LongType(), [None if number is None else int(number) for number in numbers]
    return T.DoubleType(), numbers


def _distinct(names: list[str]) -> list[str]:
    """The names with a number added to each repeat. Spark ignores case, so this does too."""
    seen, distinct = Counter[str](), []
    for name in names:
        while seen[name.lower()]:
            seen[name.lower()] += 1
            name = f"{name}_{seen[name.lower()]}"
        seen[name.lower()] += 1
        distinct.append(name)
    return distinct
