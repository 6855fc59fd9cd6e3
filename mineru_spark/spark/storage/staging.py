"""Files that are written aside and then put in place, so that a crash at any instant can be made good."""

import json
import uuid
from collections.abc import Callable, Sequence
from functools import partial

from pyspark.sql import DataFrame

from mineru_spark.core.errors import MineruSparkError
from mineru_spark.spark.files.paths import literal, renames_atomically
from mineru_spark.spark.storage.table import Place

_STAGING = "_staging"
_SWAP = "swap.json"


def new_folder(place: Place) -> str:
    return f"{place.root}/{_STAGING}/{uuid.uuid4().hex}"


def write_parquet(place: Place, rows: DataFrame, folder: str, *by: str) -> list[str]:
    """Returns the files written."""
    rows.write.option("maxRecordsPerFile", 0).partitionBy(*by).parquet(folder)
    written = [path for path, _, _ in place.files.walk(folder) if path.endswith(".parquet")]
    if not written and not place.files.exists(folder):
        raise MineruSparkError(f"Spark wrote to {folder}, which this client cannot see. Use shared storage.")
    return written


def set_aside(place: Place, rows: DataFrame, rows_per_file: int = 0) -> tuple[DataFrame, Callable[[], None]]:
    """The rows, computed once, and how to drop them."""
    folder = new_folder(place)
    rows.write.option("maxRecordsPerFile", rows_per_file).parquet(folder)
    return place.spark.read.schema(rows.schema).parquet(literal(folder)), partial(place.files.delete, folder)


def may_overwrite(place: Place) -> bool:
    return renames_atomically(place.root)


def swap(place: Place, folder: str, moves: dict[str, str], outdated: Sequence[str]) -> None:
    """Move staged files to their targets, and only then delete those that they replace."""
    relative = {"moves": [[_within(place, path) for path in pair] for pair in moves.items()]}
    plan = json.dumps({**relative, "outdated": [_within(place, path) for path in outdated]})
    place.files.write(f"{folder}/{_SWAP}", plan.encode())
    _carry_out(place, plan)
    place.files.delete(f"{folder}/{_SWAP}")
    place.files.delete(folder)


def finish_swaps(place: Place) -> None:
    """Finish what a killed run had begun to put in place, and drop what it had only staged. The lock must be held."""
    staging = f"{place.root}/{_STAGING}"
    for path in [path for path, _, _ in place.files.walk(staging) if path.endswith(f"/{_SWAP}")]:
        if (plan := place.files.read(path).decode()).endswith("}"):  # else it was cut short, before any move
            _carry_out(place, plan)
        place.files.delete(path)
    place.files.delete(staging)


def _within(place: Place, path: str) -> str:
    """An output may be copied or mounted elsewhere before its next run."""
    return path.removeprefix(f"{place.root}/")


def _carry_out(place: Place, plan: str) -> None:
    steps = json.loads(plan)
    moves = [(f"{place.root}/{source}", f"{place.root}/{target}") for source, target in steps["moves"]]
    place.files.swap(moves, [f"{place.root}/{path}" for path in steps["outdated"]])
