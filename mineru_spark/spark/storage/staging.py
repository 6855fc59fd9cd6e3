"""Files that are written aside and then put in place, so that a crash at any instant can be made good."""

import json
from collections.abc import Callable, Sequence
from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql.types import StructType

from mineru_spark.core.errors import MineruSparkError
from mineru_spark.spark.files.paths import literal, renames_atomically
from mineru_spark.spark.storage.locking.fence import SWAP_PLAN
from mineru_spark.spark.storage.table import Location


def write_parquet(location: Location, rows: DataFrame, folder: str, *by: str) -> list[str]:
    """Write the rows into a staging folder, partitioned `by` these columns. Returns the paths of the files."""
    rows.write.option("maxRecordsPerFile", 0).partitionBy(*by).parquet(folder)
    written = [path for path, _, _ in location.files.walk(folder) if path.endswith(".parquet")]
    if not written and not location.files.exists(folder):
        raise MineruSparkError(f"Spark wrote to {folder}, which this client cannot see. Use shared storage.")
    return written


def read_parquet(location: Location, folder: str, schema: StructType | None = None) -> DataFrame:
    """Staged rows. A run that has lost the output must fail on their absence, whatever the session is set to ignore."""
    reader = location.spark.read.option("ignoreMissingFiles", False)
    return (reader.schema(schema) if schema else reader).parquet(literal(folder))


def materialize(
    location: Location, rows: DataFrame, rows_per_file: int = 0, by: Sequence[str] = ()
) -> tuple[DataFrame, Callable[[], None]]:
    """Compute the rows once, into the staging folder. Returns them, and a function that deletes them."""
    folder = location.fence.new_folder()
    rows.write.option("maxRecordsPerFile", rows_per_file).partitionBy(*by).parquet(folder)
    staged = read_parquet(location, folder, rows.schema)
    location.fence.check()
    return staged, partial(location.files.delete, folder)


def may_overwrite(location: Location) -> bool:
    """Whether a table's file can be replaced under its own name, in one step."""
    return renames_atomically(location.root)


def swap(location: Location, folder: str, moves: dict[str, str], outdated: Sequence[str]) -> None:
    """Move staged files to their targets, and only then delete those that they replace."""
    relative = {"moves": [[_within(location, path) for path in pair] for pair in moves.items()]}
    plan = json.dumps({**relative, "outdated": [_within(location, path) for path in outdated]})
    location.files.write(f"{folder}/{SWAP_PLAN}", plan.encode())
    location.fence.check()
    _carry_out(location, plan)
    location.files.delete(f"{folder}/{SWAP_PLAN}")
    location.files.delete(folder)


def finish_swaps(location: Location, left: Sequence[str]) -> None:
    """Carry out the swaps whose plans are among the files that earlier runs `left`."""
    for path in (path for path in left if path.endswith(f"/{SWAP_PLAN}")):
        if (plan := location.files.read(path).decode()).endswith("}"):  # else it was cut short, before any move
            _carry_out(location, plan)


def _within(location: Location, path: str) -> str:
    """A path relative to the output, which may be copied or mounted elsewhere before its next run."""
    return path.removeprefix(f"{location.root}/")


def _carry_out(location: Location, plan: str) -> None:
    """Make the moves and deletions of a swap's plan. It can be repeated."""
    steps = json.loads(plan)
    moves = [(f"{location.root}/{source}", f"{location.root}/{target}") for source, target in steps["moves"]]
    location.files.swap(moves, [f"{location.root}/{path}" for path in steps["outdated"]])
