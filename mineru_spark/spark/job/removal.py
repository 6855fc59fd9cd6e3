"""What `delete_missing` removes: the documents that lay within this run's input and are really gone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from mineru_spark.core.errors import UsageError
from mineru_spark.core.options import Options
from mineru_spark.spark.files import listing
from mineru_spark.spark.files.access import locate
from mineru_spark.spark.files.base import Listed
from mineru_spark.spark.files.paths import scheme_of
from mineru_spark.spark.job.inner_documents import of_inputs
from mineru_spark.spark.job.pending import Pending
from mineru_spark.spark.job.snapshot import snapshot
from mineru_spark.spark.schemas import named
from mineru_spark.spark.sources import origin
from mineru_spark.spark.sources.search import Search
from mineru_spark.spark.storage.output import Output

# In a tiny output, half of the documents is an everyday change.
LEAST_DEFAULT_LIMIT = 3
# A file's path in full, as Spark's readers give it. A web address, or a bare name, only labels a table's row.
_FILE_PATH = r"^(?!https?:)[a-zA-Z][\w+.-]+:/"


@dataclass
class Removal:
    """The documents that a run is to remove, and how many it may."""

    doc_ids: DataFrame | None = None
    count: int = 0
    limit: int = 0

    @classmethod
    def plan(cls, pdfs: DataFrame, pending: Pending, output: Output, options: Options) -> "Removal":
        """Find the documents, and change nothing. There are none without `delete_missing`."""
        if not options.delete_missing or output.is_new or not output.table("documents").exists():
            return cls()
        stored, limit = output.documents.where(F.isnull("root_doc_id")), options.max_removed
        if limit is None:
            limit = max(LEAST_DEFAULT_LIMIT, int(stored.count()) // 2)
        missing = stored.join(pending.inventory.select("doc_id"), "doc_id", "anti")
        if missing.isEmpty():
            return cls(limit=limit)
        files, file_count = snapshot(_gone(missing, pdfs, pending).select("doc_id").distinct())
        doc_ids, count = snapshot(of_inputs(output.documents, files).select("doc_id").distinct())
        # The default limit is about the input's files, however many documents each holds.
        return cls(doc_ids, count, limit + (count - file_count if options.max_removed is None else 0))

    def check(self) -> None:
        """Raise UsageError if there are more documents than may be removed."""
        if self.count > self.limit:
            raise UsageError(
                f"delete_missing would remove {self.count} documents, and max_removed allows {self.limit}. "
                f"Nothing was changed. If the input is right, set max_removed to {self.count}."
            )

    def carry_out(self, output: Output) -> int:
        """Remove the documents that the output still has, and say how many they were."""
        if self.doc_ids is None or not self.count:
            return 0
        return output.remove(output.documents.select("doc_id").join(self.doc_ids, "doc_id", "semi"))


def _gone(missing: DataFrame, pdfs: DataFrame, pending: Pending) -> DataFrame:
    """Those of the documents that the input lacks which are to be removed."""
    name, search = origin.column_with(origin.SEARCH, pdfs) or "path", origin.search_of(pdfs)
    if name not in pdfs.columns or not isinstance(pdfs.schema[name].dataType, T.StringType):
        return missing  # a table of ids speaks for the whole output
    path = named(name) if name in missing.columns else F.lit(None)
    missing = missing.select("doc_id", path.cast("string").alias("path"))
    is_file = F.coalesce(F.col("path").rlike(_FILE_PATH), F.lit(False))
    given = pending.inventory.select(named(name).alias("path")).where(is_file)
    if not search and given.isEmpty():
        return missing.where(~is_file)
    # A file that the input has under another id, such as a new hash, has replaced its earlier document.
    replaced = missing.join(given, "path", "semi").select("doc_id")
    within = _within_input(missing.where(is_file), given, search)
    listed = _files_near(within, must_list=bool(search) or pending.inputs.is_listing)
    return (within.join(listed, "path", "anti") if listed else within).select("doc_id").union(replaced)


def _within_input(documents: DataFrame, given: DataFrame, search: Search | None) -> DataFrame:
    """The documents that the search covers, or that lie at or below the folder of a given file which it does not."""
    is_covered = _is_covered_by(search) if search else F.lit(False)
    folders = given.where(~is_covered).select(_folder().alias("folder")).distinct()
    above = F.expr("transform(sequence(1, size(split(path, '/'))), depth -> substring_index(path, '/', depth))")
    below_one = documents.withColumn("folder", F.explode(above)).join(folders, "folder", "semi")
    return documents.where(is_covered).unionByName(below_one.drop("folder"))


def _folder() -> Column:
    return F.regexp_replace("path", r"/[^/]*\z", "")


def _is_covered_by(search: Search) -> Column:
    search_json = search.to_json()

    @F.pandas_udf("boolean")  # type: ignore[call-overload]
    def is_covered(paths: pd.Series) -> pd.Series:
        covers = Search.from_json(search_json).covers
        return pd.Series([bool(path) and covers(path) for path in paths], dtype=bool)

    return is_covered("path")


def _files_near(documents: DataFrame, *, must_list: bool) -> DataFrame | None:
    """The paths that exist now in the documents' folders, or None if there are none.

    The input cannot say what exists, since it may be filtered, or listed long ago.
    """
    spark, folders = documents.sparkSession, documents.select(F.concat(_folder(), F.lit("/"))).distinct().collect()
    packs = list(listing.packed(_walk_all(spark, sorted(row[0] for row in folders), must_list)))
    return listing.paths_of(spark, packs) if packs else None


def _walk_all(spark: SparkSession, folders: Iterable[str], must_list: bool) -> Iterator[Listed]:
    """Each file below the folders, which are sorted and end with a slash, with its path spelled as they are."""
    walked = None
    for folder in folders:
        # On a disk the folder may be a link, whose files the walk of its parent gave under another path.
        if walked and folder.startswith(walked) and scheme_of(folder) != "file":
            continue
        walked = folder
        try:
            files, root = locate(spark, folder)
        except UsageError:
            if must_list:
                raise
            continue  # a table's own address, such as sharepoint://, of which the table is the only record
        for path, size, time in files.walk(root):
            yield folder + path.removeprefix(root).lstrip("/"), size, time
