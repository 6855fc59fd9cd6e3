"""`maintain`: compacts an output, and drops what nothing refers to."""

import os
import re
from dataclasses import dataclass

from pyspark.sql import SparkSession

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
            done.results_dropped = before - opened.page_results.read().count()
        if opened.table("blocks").exists():
            done.images_dropped = _drop_unlinked_images(opened)
    return done


def _drop_unlinked_images(output: Output) -> int:
    linked = {row[0] for row in output.blocks.select("image_path").dropna().distinct().toLocalIterator()}
    saved = (path for path, _, _ in output.files.walk(f"{output.root}/images"))
    unlinked = [
        path for path in saved if _OUR_IMAGE.search(path) and path.removeprefix(f"{output.root}/") not in linked
    ]
    for path in unlinked:
        output.files.delete(path)
    return len(unlinked)
