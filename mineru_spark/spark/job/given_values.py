"""Finds the documents that users' examples and corrections are about."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any
from unicodedata import normalize

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from mineru_spark.core.errors import UsageError
from mineru_spark.extraction.given_rows import rows_of_file
from mineru_spark.spark.cluster import text_column
from mineru_spark.spark.storage.extractions import content_key

# A Spark or pandas DataFrame, a file on the driver, or dicts.
Given = DataFrame | str | os.PathLike[str] | Iterable[Mapping[str, Any]]


def rows_of(given: Any) -> list[Mapping[str, Any]]:
    if isinstance(given, str | os.PathLike):
        return list(rows_of_file(given))
    if hasattr(given, "collect"):
        return [row.asDict(True) for row in given.collect()]
    if hasattr(given, "to_dict"):
        return given.astype(object).where(given.notna(), None).to_dict("records")
    rows = [row.asDict(True) if isinstance(row, Row) else row for row in given]
    if not all(isinstance(row, Mapping) for row in rows):
        raise UsageError("Give the rows as a DataFrame, a CSV or JSON Lines file, or a list of dicts.")
    return rows


def documents_named(documents: DataFrame, names: Collection[str]) -> dict[str, Row]:
    """For each name that is a `doc_id`, a path or the end of one, the `doc_id` and `content_sha256` of its document.

    Raises UsageError if a name fits documents that differ.
    """
    # macOS stores an accent apart from its letter, and Windows writes folders with backslashes.
    spellings = {name: {normalize(form, name.replace("\\", "/")) for form in ("NFC", "NFD")} | {name} for name in names}
    ends = text_column(documents.sparkSession, "end", {_end(each) for some in spellings.values() for each in some})
    own_path = F.when(F.isnull("root_doc_id"), F.col("path"))
    known = F.explode(F.array(F.col("doc_id").cast("string"), own_path)).alias("known_as")
    rows = documents.select("doc_id", content_key().alias("content_sha256"), known)
    by_end = defaultdict(list)
    for row in rows.join(F.broadcast(ends), F.substring_index("known_as", "/", -1) == F.col("end"), "semi").collect():
        by_end[_end(row.known_as)].append(row)
    found = {}
    for name, some in spellings.items():
        near = [(each, row) for each in some for row in by_end[_end(each)]]
        exact = [row for each, row in near if row.known_as in (each, f"file:{os.path.abspath(each)}")]
        fitting = exact or [row for each, row in near if row.known_as.endswith(f"/{each.removeprefix('./')}")]
        if len({row.content_sha256 for row in fitting}) > 1:
            first, second, *_ = sorted({str(row.doc_id) for row in fitting})
            raise UsageError(f"{name!r} may be {first} or {second}. Give its folder too, or its doc_id.")
        if fitting:
            found[name] = fitting[0]
    return found


def _end(path: str) -> str:
    return path.rpartition("/")[2]
