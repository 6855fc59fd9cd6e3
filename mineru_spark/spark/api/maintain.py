"""`maintain`: compacts an output, and drops what nothing refers to."""

import os
from dataclasses import dataclass, field
from warnings import warn

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from mineru_spark.spark.job.results import without_superseded
from mineru_spark.spark.storage.crops import delete_crops
from mineru_spark.spark.storage.declared import PUBLIC_TABLES
from mineru_spark.spark.storage.formats.history import RefusedError
from mineru_spark.spark.storage.output import open_output
from mineru_spark.spark.storage.repair import remove_doubled_rows
from mineru_spark.spark.storage.table import Table


@dataclass
class Maintained:
    """What `maintain` dropped, and what it had to leave."""

    results_dropped: int = 0
    images_dropped: int = 0
    # Documents whose rows two runs of an earlier release had doubled.
    documents_repaired: int = 0
    # A sentence for each step that a table's platform refused.
    remains: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = (
            f"The tables are compacted{', except as said below' if self.remains else ''}. "
            f"{self.results_dropped} stored results that later ones had replaced, "
            f"and {self.images_dropped} images that no block links to, were dropped."
        )
        if self.documents_repaired:
            counts += f" The doubled rows of {self.documents_repaired} documents were removed."
        return "\n".join([counts, *self.remains])


def maintain(spark: SparkSession, output: str | os.PathLike[str], *, files_path: str | None = None) -> Maintained:
    """Merge an output's small files, mend doubled rows, and drop what nothing refers to.

    No page will be paid for again.

    Args:
        spark: The session.
        output: The folder, or the name of the catalog's schema.
        files_path: As given to `parse`, for catalog tables.

    Returns:
        Counts of what was dropped. A step that a table's platform refuses is in `remains`, and is given as a warning.

    Raises:
        UsageError: It is no output of ours, or one of a later release.
        OutputBusyError: A run is writing there.
    """
    opened, done = open_output(spark, output, files_path=files_path), Maintained()
    with opened.writing():
        opened.bring_up_to_date()
        done.documents_repaired = remove_doubled_rows(opened.tables)
        for name, declared in PUBLIC_TABLES.items():
            if opened.table(name).exists():
                done.remains += _tidy(opened.table(name), name, declared.key)
        for extraction in opened.tables.extractions:
            tables = [*extraction.tables, (extraction.answers, ["content_sha256"])]
            for table, key in (each for each in tables if each[0].exists()):
                done.remains += _tidy(table, extraction.name, key)
        if opened.page_results.exists():
            stored = opened.page_results.read()
            before = stored.count()
            opened.page_results.keep_only(without_superseded(stored), by="content_sha256")
            done.results_dropped = int(before - opened.page_results.read().count())
        if opened.table("blocks").exists():
            linked = opened.blocks.select(F.concat(F.lit(f"{opened.root}/"), "image_path").alias("path"))
            done.images_dropped = delete_crops(opened, lambda crops: crops.join(linked, "path", "anti"))
        if opened.owners.exists():
            opened.owners.keep_only(opened.owners.read().distinct(), by="owner")
    for text in done.remains:
        warn(text, RuntimeWarning, stacklevel=2)
    return done


def _tidy(table: Table, name: str, key: list[str]) -> list[str]:
    """Compact a table and expire its old versions. Returns a sentence for each of the two that was refused."""
    refused = []
    try:
        table.compact(key)
    except RefusedError as error:
        refused.append(f"The table {name} was not compacted: {error}")
    return refused + table.expire_history()
