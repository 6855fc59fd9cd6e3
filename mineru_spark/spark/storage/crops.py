"""The crops in an output's `images/`."""

import re
from collections.abc import Callable

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.spark.files import listing
from mineru_spark.spark.files.access import for_each_row
from mineru_spark.spark.storage.output import Output

# Anything else in the folder is the user's.
_OUR_CROP = r"/([0-9a-f]{16})-p\d+-b\d+-[0-9a-f]{8}\.jpg$"


def delete_crops(output: Output, choose: Callable[[DataFrame], DataFrame]) -> int:
    """`choose` picks among rows of `path` and `content`, the first 16 digits of the file's hash. Returns the count."""
    saved = (found for found in output.files.walk(f"{output.root}/images") if re.search(_OUR_CROP, found[0]))
    if not (packs := list(listing.packed(saved))):
        return 0
    on_executors = output.files_on_executors
    fence = output.fence.through(on_executors or output.files)
    crops = listing.paths_of(output.spark, packs).select(
        "path", F.regexp_extract("path", _OUR_CROP, 1).alias("content")
    )

    def delete(path: str) -> bool:
        fence.check()
        fence.files.delete(path)
        return True

    return len(for_each_row(choose(crops).select("path"), delete, "boolean", on_executors=bool(on_executors)))
