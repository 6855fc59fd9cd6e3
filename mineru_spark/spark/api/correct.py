"""`correct`: stores people's decisions about extracted values, and puts them into the tables."""

import time
from collections import defaultdict
from dataclasses import dataclass
from typing import Any
from warnings import warn

from pyspark.sql import functions as F

from mineru_spark.core.errors import OutputBusyError, UsageError
from mineru_spark.extraction.corrections import Correction, latest, with_parts_changed
from mineru_spark.extraction.given_rows import GivenRow, given_rows
from mineru_spark.extraction.records import split_path, values_of
from mineru_spark.extraction.schema import Schema
from mineru_spark.spark.job.extraction import ExtractionRun, Settings
from mineru_spark.spark.job.given_values import Given, documents_named, rows_of
from mineru_spark.spark.job.stored_documents import with_records
from mineru_spark.spark.schemas import adapter
from mineru_spark.spark.storage.output import Output
from mineru_spark.spark.udfs import plain_errors

NOT_YET_IN_TABLES = "Another run is writing to the output, so the next extract puts the corrections into the tables."


@dataclass
class Corrected:
    """What `correct` stored."""

    documents: int
    values: int
    # False if the output was busy. The corrections are stored all the same.
    is_in_tables: bool

    def __str__(self) -> str:
        stored = f"Stored {self.values} values of {self.documents} documents."
        return f"{stored} {'The next extract learns from them.' if self.is_in_tables else NOT_YET_IN_TABLES}"


def correct(run: Output, name: str, corrections: Given) -> Corrected:
    """Store the right values of some documents. They overrule what is extracted, and become examples.

    Args:
        run: The result of `parse` or `open_output`.
        name: The extraction's name.
        corrections: A DataFrame, a CSV or JSON Lines file, or a list of dicts. Each row has `doc_id` or `file`, and
            either `field` and `value`, or some of the schema's columns, of which the empty ones change nothing.

    Returns:
        Counts of what was stored.

    Raises:
        UsageError: A document, a field or a value is wrong. Nothing is stored then.
    """
    extraction, schema = run.extraction(name), settings_of(run, name).schema
    rows = given_rows(rows_of(corrections), schema, are_corrections=True)
    found = documents_named(with_records(run), [row.document for row in rows]) if rows else {}
    for row in (row for row in rows if row.document not in found):
        raise UsageError(f"{run.name} has no document {row.document!r}, so nothing was stored.")
    if rows:
        made = _as_corrections(run, name, schema, [(found[row.document], row) for row in rows])
        extraction.add_corrections(adapter(list[Correction]).dump_python(made, mode="json"))
    if not (is_in_tables := put_into_tables(run, name)):
        warn(NOT_YET_IN_TABLES, RuntimeWarning, stacklevel=2)
    return Corrected(len(rows), sum(len(row.values) for row in rows), is_in_tables)


def settings_of(run: Output, name: str) -> Settings:
    """What an extraction was last run with. Raises UsageError if the output has none of this name."""
    return adapter(Settings).validate_python(run.extraction(name).read("settings"))


def put_into_tables(run: Output, name: str) -> bool:
    """Brings the tables up to date with the stored corrections, without learning. False if the output is busy."""
    try:
        with run.writing(), plain_errors():
            run.bring_up_to_date()
            work = ExtractionRun(run, run.extraction(name), settings_of(run, name))
            work.extract(work.trained(keeps_stored=True))
    except OutputBusyError:
        return False
    return True


def _as_corrections(run: Output, name: str, schema: Schema, rows: list[tuple[Any, GivenRow]]) -> list[Correction]:
    """A correction for each row. One of a part of a list takes the rest of the list as it stands."""
    with_parts = [
        document.doc_id for document, row in rows if any(split_path(path)[1] is not None for path in row.values)
    ]
    citations = defaultdict(list)
    for each in run.citations(name).where(F.col("doc_id").isin(with_parts)).collect() if with_parts else ():
        citations[each.doc_id].append(each)
    made = adapter(list[Correction]).validate_python(run.extraction(name).corrections())
    earlier = len(made)
    for document, row in rows:
        own = citations[document.doc_id]
        values = values_of(schema, {each.field: each.value for each in own})
        in_doubt = {each.field for each in own if each.needs_review}
        # Those that were stored while the output was busy are not in the tables yet.
        for field, (value, by) in latest((it for it in made if it.content_sha256 == document[1]), schema).items():
            if isinstance(value, list):
                values[field] = value
                in_doubt = {path for path in in_doubt if split_path(path)[0] != field} | set(by.unchecked)
        try:
            changed = with_parts_changed(values, row.values)
        except ValueError as error:
            raise UsageError(f"{row.document}: {error}") from None
        unchecked = sorted(
            path for path in in_doubt - row.values.keys() if split_path(path)[0] in changed.keys() - row.values.keys()
        )
        made.append(Correction(document.content_sha256, time.time_ns(), changed, unchecked=unchecked))
    return made[earlier:]
