"""Files that are written aside and then put in place, so that a crash at any instant can be made good."""

import json
from collections.abc import Callable, Sequence
from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql.types import StructType

from mineru_spark.core.errors import MineruSparkError
from mineru_spark.spark.files.paths import literal, renames_atomically
from mineru_spark.spark.storage.locking.fence import SWAP_PLAN
from mineru_spark.spark.storage.table import Place


def write_parquet(place: Place, rows: DataFrame, folder: str, *by: str) -> list[str]:
    """Returns the files written."""
    rows.write.option("maxRecordsPerFile", 0).partitionBy(*by).parquet(folder)
    written = [path for path, _, _ in place.files.walk(folder) if path.endswith(".parquet")]
    if not written and not place.files.exists(folder):
        raise MineruSparkError(f"Spark wrote to {folder}, which this client cannot see. Use shared storage.")
    return written


def read_parquet(place: Place, folder: str, schema: StructType | None = None) -> DataFrame:
    """Staged rows. A run that has lost the output must fail on their absence, whatever the session is set to ignore."""
    reader = place.spark.read.option("ignoreMissingFiles", False)
    return (reader.schema(schema) if schema else reader).parquet(literal(folder))


def set_aside(place: Place, rows: DataFrame, rows_per_file: int = 0) -> tuple[DataFrame, Callable[[], None]]:
    """Compute the rows once, into the staging folder. Returns them, and a function that deletes them."""
    folder = place.fence.new_folder()
    rows.write.option("maxRecordsPerFile", rows_per_file).parquet(folder)
    staged = read_parquet(place, folder, rows.schema)
    place.fence.check()
    return staged, partial(place.files.delete, folder)


def may_overwrite(place: Place) -> bool:
    return renames_atomically(place.root)


def swap(place: Place, folder: str, moves: dict[str, str], outdated: Sequence[str]) -> None:
    """Move staged files to their targets, and only then delete those that they replace."""
    relative = {"moves": [[_within(place, path) for path in pair] for pair in moves.items()]}
    plan = json.dumps({**relative, "outdated": [_within(place, path) for path in outdated]})
    place.files.write(f"{folder}/{SWAP_PLAN}", plan.encode())
    place.fence.check()
    _carry_out(place, plan)
    place.files.delete(f"{folder}/{SWAP_PLAN}")
    place.files.delete(folder)


def finish_swaps(place: Place, left: Sequence[str]) -> None:
    """Carry out the swaps whose plans are among the files that earlier runs `left`."""
    for path in (path for path in left if path.endswith(f"/{SWAP_PLAN}")):
        if (plan := place.files.read(path).decode()).endswith("}"):  # else it was cut short, before any move
            _carry_out(place, plan)


def _within(place: Place, path: str) -> str:
    """An output may be copied or mounted elsewhere before its next run."""
    return path.removeprefix(f"{place.root}/")


def _carry_out(place: Place, plan: str) -> None:
    steps = json.loads(plan)
    moves = [(f"{place.root}/{source}", f"{place.root}/{target}") for source, target in steps["moves"]]
    place.files.swap(moves, [f"{place.root}/{path}" for path in steps["outdated"]])
