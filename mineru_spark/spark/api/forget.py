"""`forget`: erases documents from everything that an output holds."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from warnings import warn

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from mineru_spark.core.errors import MineruSparkError, UsageError
from mineru_spark.spark.cluster import frame_of
from mineru_spark.spark.files.access import locate
from mineru_spark.spark.storage.crops import delete_crops
from mineru_spark.spark.storage.declared import TABLE_KEYS
from mineru_spark.spark.storage.output import Output, open_output


@dataclass
class Forgotten:
    """Ids are given as text."""

    erased: list[str] = field(default_factory=list)
    not_found: list[str] = field(default_factory=list)
    # For an erased document, another with the same bytes. That one keeps its rows, stored pages and crops.
    kept_for: dict[str, str] = field(default_factory=dict)
    still_in_input: list[str] = field(default_factory=list)
    results_erased: int = 0
    images_erased: int = 0
    # Files that an earlier release parsed and no longer has a row of. Any of them may have been a named one.
    unowned_contents: int = 0
    history_ended: bool = False
    # What a table format could not erase.
    remains: list[str] = field(default_factory=list)

    def warnings(self) -> list[str]:
        return [
            *(f"{each} is not in the output. It may have been erased before." for each in self.not_found),
            *(f"The text of {each} stays, since {other} has the same bytes." for each, other in self.kept_for.items()),
            *(f"{each} is still in the input, so the next run parses it again." for each in self.still_in_input),
            *self.remains,
        ]

    def __str__(self) -> str:
        lines = [
            f"Erased {len(self.erased)} documents, {self.results_erased} stored pages and {self.images_erased} crops."
        ]
        if self.unowned_contents:
            lines.append(f"That includes the pages of {self.unowned_contents} files whose document is no longer known.")
        if self.history_ended:
            lines.append("Time travel ends here: the tables' earlier versions are gone.")
        return "\n".join(lines)


def forget(
    spark: SparkSession,
    output: str | os.PathLike[str],
    doc_ids: str | int | Iterable[str | int],
    *,
    files_path: str | None = None,
) -> Forgotten:
    """Erase documents from every table, stored result and crop. In Delta and Iceberg this ends time travel.

    It also erases their earlier versions, and documents that `delete_missing` has removed. After a crash, repeat it.

    Args:
        spark: The session.
        output: The folder, or the name of the catalog's schema.
        doc_ids: One `doc_id` or several. Where ids are paths, a local one may lack `file:`.
        files_path: As given to `parse`, for catalog tables.

    Returns:
        What was erased. What stays, or will come back, is also given as a warning.

    Raises:
        UsageError: It is no output of ours, or no id is given.
        OutputBusyError: A run is writing there.
    """
    names = list(dict.fromkeys(map(str, [doc_ids] if isinstance(doc_ids, str | int | os.PathLike) else doc_ids)))
    if not names:
        raise UsageError("Name at least one doc_id to forget.")
    opened = open_output(spark, output, files_path=files_path)
    with opened.writing():
        opened.bring_up_to_date()
        done = _erase(opened, names)
    for text in done.warnings():
        warn(text, RuntimeWarning, stacklevel=2)
    return done


def _erase(output: Output, names: list[str]) -> Forgotten:
    """The record of who had which content goes last, so a repeat finds all that a crash left."""
    owners, documents = output.owners.read(), _documents(output)
    spellings = {name: [name, f"file:{os.path.abspath(os.path.expanduser(name))}"] for name in names}
    candidates = _column(output, "owner", [each for both in spellings.values() for each in both])
    owned = owners.join(candidates, "owner", "semi").distinct().collect()
    known = {row.owner for row in owned}
    found = {name: next((each for each in spellings[name] if each in known), None) for name in names}
    done = Forgotten(sorted(set(filter(None, found.values()))), [name for name in names if not found[name]])
    named = _column(output, "owner", done.erased)

    contents = {row.content_sha256 for row in owned if row.owner in done.erased and row.content_sha256}
    others = documents.join(named, "owner", "anti").join(_column(output, "content_sha256", contents), "content_sha256")
    needed = {row[0]: row[1] for row in others.groupBy("content_sha256").agg(F.min("owner")).collect()}
    done.kept_for = {row.owner: needed[row[1]] for row in owned if row.owner in done.erased and row[1] in needed}
    paths = {row.owner: row.path for row in documents.join(named, "owner", "semi").collect()}
    done.still_in_input = [each for each in done.erased if _exists(output.spark, paths.get(each) or each)]
    unowned = _unowned(output, owners)
    if not (done.erased or unowned):
        return done
    done.unowned_contents, contents = len(unowned), (contents - set(needed)) | unowned

    if paths:
        output.remove(documents.join(named, "owner", "semi").select("doc_id"))
    for table in (table for name in TABLE_KEYS if (table := output.table(name)).exists()):
        done.remains += table.erase_history()
        done.history_ended = table.HAS_HISTORY
    hashes = _column(output, "content_sha256", contents)
    starts = hashes.select(F.substring("content_sha256", 1, 16).alias("content"))
    done.images_erased = delete_crops(output, lambda crops: crops.join(starts, "content", "semi"))
    done.results_erased = output.page_results.delete(hashes)
    output.owners.delete(named)
    return done


def _documents(output: Output) -> DataFrame:
    """A first run may have been killed before it made the tables."""
    if not output.table("documents").exists():
        return output.spark.createDataFrame([], "doc_id string, owner string, path string, content_sha256 string")
    return output.documents.select("doc_id", F.col("doc_id").cast("string").alias("owner"), "path", "content_sha256")


def _unowned(output: Output, owners: DataFrame) -> set[str]:
    if not output.page_results.exists():
        return set()
    stored = output.page_results.read().select("content_sha256").distinct()
    return {row[0] for row in stored.join(owners, "content_sha256", "anti").collect()}


def _column(output: Output, name: str, values: Iterable[str]) -> DataFrame:
    return frame_of(output.spark, [{name: each} for each in values], T.StructType().add(name, T.StringType()))


def _exists(spark: SparkSession, path: object) -> bool:
    if isinstance(path, str) and ":/" in path:
        with suppress(MineruSparkError, OSError):
            files, located = locate(spark, path)
            return files.exists(located)
    return False
