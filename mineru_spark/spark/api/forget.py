"""`forget`: erases documents from everything that an output holds."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from warnings import warn

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mineru_spark.core.errors import MineruSparkError, UsageError
from mineru_spark.core.records import INNER_MARK
from mineru_spark.spark.cluster import text_column
from mineru_spark.spark.files.access import locate
from mineru_spark.spark.storage.crops import delete_crops
from mineru_spark.spark.storage.declared import DOCUMENT_TABLES
from mineru_spark.spark.storage.erasures import Erasures
from mineru_spark.spark.storage.migrations import format_1
from mineru_spark.spark.storage.output import Output, open_output
from mineru_spark.spark.storage.run_tables import drop_from_skipped


@dataclass
class Forgotten:
    """What `forget` erased, and what it left. Ids are given as text."""

    erased: list[str] = field(default_factory=list)
    # For an erased document, another with the same bytes. That one keeps its rows, stored pages and crops.
    kept_for: dict[str, str] = field(default_factory=dict)
    still_in_input: list[str] = field(default_factory=list)
    # For an erased file inside another, the input file that still holds it.
    still_inside: dict[str, str] = field(default_factory=dict)
    results_erased: int = 0
    images_erased: int = 0
    # Counts of files whose pages an earlier release stored without a record of their document: erased, and left.
    ownerless_erased: int = 0
    ownerless_left: int = 0
    history_ended: bool = False
    # A sentence for each thing that a table format could not erase. While there is one, the erasure is not finished.
    remains: list[str] = field(default_factory=list)

    def warnings(self) -> list[str]:
        """A sentence for each thing that stays, or will come back."""
        return [
            *(f"The text of {each} stays, since {other} has the same bytes." for each, other in self.kept_for.items()),
            *(f"{each} is still in the input, so the next run parses it again." for each in self.still_in_input),
            *(f"{each} comes back when {root} is next read." for each, root in self.still_inside.items()),
            *([_about_ownerless(self.ownerless_left)] if self.ownerless_left else []),
            *self.remains,
        ]

    def __str__(self) -> str:
        lines = [
            f"Erased {len(self.erased)} documents, {self.results_erased} stored pages and {self.images_erased} crops."
        ]
        if self.ownerless_erased:
            lines.append(f"That includes the pages of {self.ownerless_erased} files whose document is no longer known.")
        if self.history_ended:
            lines.append("Time travel ends here: the tables' earlier versions are gone.")
        if self.remains:
            lines.append("Not everything could be erased. Mend what the warnings name, and repeat this.")
        return "\n".join(lines)


def forget(
    spark: SparkSession,
    output: str | os.PathLike[str],
    doc_ids: str | int | Iterable[str | int] = (),
    *,
    ownerless: bool = False,
    files_path: str | None = None,
) -> Forgotten:
    """Erase documents from every table, stored result and crop. In Delta and Iceberg this ends time travel.

    It also erases the files inside them, their earlier versions, and documents that `delete_missing` has removed.
    After a crash, repeat it.

    Args:
        spark: The session.
        output: The folder, or the name of the catalog's schema.
        doc_ids: One `doc_id` or several. Where ids are paths, a local one may lack `file:`.
        ownerless: Also erase the stored pages and crops of all files whose document is not known. The first release
            left such pages for each file that was replaced or removed.
        files_path: As given to `parse`, for catalog tables.

    Returns:
        What was erased. What stays, or will come back, is also given as a warning.
        The erasure is complete if `remains` is empty.

    Raises:
        UsageError: It is no output of ours, no id is given, or an id matches nothing. Nothing has changed then.
        OutputBusyError: A run is writing there.
    """
    names = list(dict.fromkeys(map(str, [doc_ids] if isinstance(doc_ids, str | int | os.PathLike) else doc_ids)))
    if not (names or ownerless):
        raise UsageError("Name at least one doc_id to forget.")
    opened = open_output(spark, output, files_path=files_path)
    with opened.writing():
        erasures = Erasures(opened.fence)
        ids = _with_inner_files(opened, _match(opened, names, erasures))
        wanted: list[str | None] = [*ids]  # None stands for the ownerless pages
        if ownerless and (_ownerless(opened) or erasures.unfinished([None])):
            wanted.append(None)
        if not wanted:
            return Forgotten()
        erasures.begin(wanted)
        opened.bring_up_to_date()
        done = _erase(opened, ids, ownerless=ownerless)
        if not done.remains:
            erasures.finish(wanted)
    for text in done.warnings():
        warn(text, RuntimeWarning, stacklevel=2)
    return done


def _match(output: Output, names: list[str], erasures: Erasures) -> list[str]:
    """The ids that the names stand for. It only reads, and raises UsageError if a name matches nothing."""
    spellings = {name: [name, _as_local_path(name)] for name in names}
    candidates = {each for both in spellings.values() for each in both}
    known = erasures.unfinished(candidates) | _among(output, output.owners.read(), "owner", candidates)
    # An output that is not migrated yet may have no `page_owners`, and may have ids outside `documents`.
    for table in map(output.table, format_1.TABLES):
        if not all(map(known.intersection, spellings.values())) and table.exists():
            known |= _among(output, table.read(), "doc_id", candidates)
    if missing := [name for name, both in spellings.items() if not known.intersection(both)]:
        hint = f" {_about_ownerless(count)}" if (count := len(_ownerless(output))) else ""
        raise UsageError(
            f"{output.name} has no document {', '.join(map(repr, missing))}, so nothing was erased. "
            f"The id is mistyped, or was erased before.{hint}"
        )
    return sorted({next(each for each in both if each in known) for both in spellings.values()})


def _as_local_path(name: str) -> str:
    """The id that a path on this machine has. What follows the outer file's path is only text."""
    path, mark, inner = name.partition(INNER_MARK)
    return f"file:{os.path.abspath(os.path.expanduser(path))}{mark}{inner}"


def _with_inner_files(output: Output, ids: list[str]) -> list[str]:
    """These ids, and those of all files that have ever been inside them."""
    inner = output.owners.read().where(F.col("owner").contains(INNER_MARK)).select("owner")
    is_inside = F.col("owner").startswith(F.concat("outer", F.lit(INNER_MARK)))
    inner = inner.join(F.broadcast(text_column(output.spark, "outer", ids)), is_inside, "semi")
    # A row of the input may have such an id too.
    inputs = _documents(output).where(F.isnull("root_doc_id"))
    return sorted({*ids, *(row[0] for row in inner.join(inputs, "owner", "anti").distinct().collect())})


def _among(output: Output, rows: DataFrame, column: str, ids: Collection[str]) -> set[str]:
    """Those of the ids that are in this column."""
    there = rows.select(F.col(column).cast("string").alias("id"))
    return {row[0] for row in there.join(text_column(output.spark, "id", ids), "id", "semi").distinct().collect()}


def _erase(output: Output, ids: list[str], *, ownerless: bool) -> Forgotten:
    """Erase these documents. `page_owners` goes last, so that a repeat after a crash still finds their pages."""
    done, documents, named = Forgotten(ids), _documents(output), text_column(output.spark, "owner", ids)
    owned = output.owners.read().join(named, "owner", "semi").distinct().collect()
    contents = {row.content_sha256 for row in owned if row.content_sha256}
    others = documents.join(named, "owner", "anti").join(
        text_column(output.spark, "content_sha256", contents), "content_sha256"
    )
    needed = {row[0]: row[1] for row in others.groupBy("content_sha256").agg(F.min("owner")).collect()}
    done.kept_for = {row.owner: needed[row[1]] for row in owned if row[1] in needed}
    rows = documents.join(named, "owner", "semi").collect()
    paths = {row.owner: row.path for row in rows if row.root_doc_id is None}
    done.still_in_input = [each for each in done.erased if _exists(output.spark, paths.get(each) or each)]
    roots = {row.owner: row.root_doc_id for row in rows if row.root_doc_id is not None}
    done.still_inside = {each: root for each, root in roots.items() if root not in paths}
    contents -= set(needed)
    if ownerless:
        unowned = _ownerless(output)
        done.ownerless_erased, contents = len(unowned), contents | unowned
    else:
        done.ownerless_left = len(_ownerless(output))

    if rows:
        output.remove(documents.join(named, "owner", "semi").select("doc_id"))
    drop_from_skipped(output.tables, text_column(output.spark, "path", {*ids, *filter(None, paths.values())}))
    hashes = text_column(output.spark, "content_sha256", contents)
    prefixes = hashes.select(F.substring("content_sha256", 1, 16).alias("content"))
    done.images_erased = delete_crops(output, lambda crops: crops.join(prefixes, "content", "semi"))
    done.results_erased = output.page_results.delete(hashes)
    # After the crops and stored pages, so that no trouble with a table's history keeps them.
    output.drop_knowledge_of_removed()
    tables = [output.table(name) for name in (*DOCUMENT_TABLES, "skipped")]
    tables += [table for each in output.tables.extractions for table in (each.records, each.citations)]
    for table in (each for each in tables if each.exists()):
        done.remains += table.erase_history()
        done.history_ended = table.HAS_HISTORY and not done.remains
    output.owners.delete(named)
    return done


def _documents(output: Output) -> DataFrame:
    """The id, path and hash of each document; none if a killed first run made no tables."""
    names = ("doc_id", "path", "content_sha256", "root_doc_id")
    if not output.table("documents").exists():
        return output.spark.createDataFrame([], ", ".join(f"{name} string" for name in (*names, "owner")))
    return output.documents.select(*names, F.col("doc_id").cast("string").alias("owner"))


def _ownerless(output: Output) -> set[str]:
    """The hashes of the files that have stored pages, and that no document is known to have had."""
    if not output.page_results.exists():
        return set()
    stored = output.page_results.read().select("content_sha256").distinct()
    owned = output.owners.read().select("content_sha256").union(_documents(output).select("content_sha256"))
    return {row[0] for row in stored.join(owned, "content_sha256", "anti").collect()}


def _about_ownerless(count: int) -> str:
    """The warning about stored pages whose document is not known."""
    return (
        f"The stored pages of {count} replaced or removed files stay, since an earlier release did not record whose "
        "they were. To erase them all, give ownerless=True or --ownerless."
    )


def _exists(spark: SparkSession, path: object) -> bool:
    """Whether an id or a path names a file that is still there."""
    if isinstance(path, str) and ":/" in path:
        with suppress(MineruSparkError, OSError):
            files, located = locate(spark, path)
            return files.exists(located)
    return False
