"""What is peculiar to format 1. Two releases wrote it: d75e703, and fe8fdf4 with more tables and columns."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from mineru_spark.spark.storage.locking.fence import STAGING, SWAP_PLAN
from mineru_spark.spark.storage.table import Location

# The tables about documents that both releases wrote.
TABLES = ("documents", "pages", "blocks", "chunks")
# fe8fdf4 set these in the manifest in place of raising the version. They stand for the steps 2 and 3.
MARKS = ("whole_commits", "has_cells")


def version_of(manifest: Mapping[str, Any]) -> int:
    """The format that an output really has, which says that it has format 1."""
    return 1 if not manifest.get("whole_commits") else 3 if manifest.get("has_cells") else 2


@contextmanager
def unfinished_changes(location: Location) -> Iterator[list[str]]:
    """The files of the swaps and commits that a killed run of fe8fdf4 left. It staged them without a token."""
    staging, commits = f"{location.root}/{STAGING}", f"{location.root}/_commits"
    plan = re.compile(rf"{re.escape(staging)}/[^/]+/{re.escape(SWAP_PLAN)}")
    swaps = [path for path, _, _ in location.files.walk(staging) if plan.fullmatch(path)]
    yield swaps + [path for path, _, _ in location.files.walk(commits)]
    location.files.delete(commits)
