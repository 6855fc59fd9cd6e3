"""`maintain`: compacts an output, and drops what nothing refers to."""

import os
import re
from dataclasses import dataclass

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from mineru_spark.spark.files import listing
from mineru_spark.spark.files.access import for_each_row
from mineru_spark.spark.job.results import without_superseded
from mineru_spark.spark.storage.declared import TABLE_KEYS
from mineru_spark.spark.storage.lock import writing
from mineru_spark.spark.storage.output import Output, open_output

# Anything else in the folder is the user's.
_OUR_IMAGE = re.compile(r"/[0-9a-f]{16}-p\d+-b\d+-[0-9a-f]{8}\.jpg$")


@dataclass
class Maintained:
    results_dropped: int = 0
    images_dropped: int = 0

    def __str__(self) -> str:
        return (
            f"The tables are compacted. {self.results_dropped} stored results that later ones had replaced, "
            f"and {self.images_dropped} images that no block links to, were dropped."
        )


def maintain(spark: SparkSession, output: str | os.PathLike[str], *, files_path: str | None = None) -> Maintained:
    """Merge an output's small files, and drop what nothing refers to. No page will be paid for again.

    Args:
        spark: The session.
        output: The folder, or the name of the catalog's schema.
        files_path: As given to `parse`, for catalog tables.

    Returns:
        Counts of what was dropped.

    Raises:
        UsageError: It is no output of ours, or one of a later release.
        OutputBusyError: A run is writing there.
    """
    opened, done = open_output(spark, output, files_path=files_path), Maintained()
    with writing(opened.files, opened.root):
        opened.finish_interrupted()
        for name, key in {**TABLE_KEYS, "runs": ["run_id"]}.items():
            if opened.table(name).exists():
                opened.table(name).compact(key)
        if opened.page_results.exists():
            stored = opened.page_results.read()
            before = stored.count()
            opened.page_results.keep_only(without_superseded(stored), by="content_sha256")
            done.results_dropped = int(before - opened.page_results.read().count())
        if opened.table("blocks").exists():
            done.images_dropped = _drop_unlinked_images(opened)
    return done


def _drop_unlinked_images(output: Output) -> int:
    saved = (found for found in output.files.walk(f"{output.root}/images") if _OUR_IMAGE.search(found[0]))
    if not (packs := list(listing.packed(saved))):
        return 0
    on_executors = output.files_on_executors
    store = on_executors or output.files
    images = listing.paths_of(output.spark, packs).select("path")
    linked = output.blocks.select(F.concat(F.lit(f"{output.root}/"), "image_path").alias("path"))

    def delete(path: str) -> bool:
        store.delete(path)
        return True

    return len(for_each_row(images.join(linked, "path", "anti"), delete, "boolean", on_executors=bool(on_executors)))
