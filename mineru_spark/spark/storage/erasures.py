"""The record of what `forget` has begun and not finished, by which a repeat knows an id whose rows are gone."""

import hashlib
from collections.abc import Iterable

from mineru_spark.spark.storage.locking.fence import Fence

_OWNERLESS = "ownerless"


class Erasures:
    """An empty file for each id, named by the id's hash. None stands for the pages that have no known owner."""

    def __init__(self, fence: Fence) -> None:
        self._fence, self._folder = fence, f"{fence.root}/_erasing"

    def unfinished(self, ids: Iterable[str | None]) -> set[str | None]:
        """Those of these ids whose erasure was begun and is not finished."""
        begun = {path.rpartition("/")[2] for path, _, _ in self._fence.files.walk(self._folder)}
        return {each for each in ids if _file_name(each) in begun}

    def begin(self, ids: Iterable[str | None]) -> None:
        for each in ids:
            self._fence.write(f"{self._folder}/{_file_name(each)}", b"")

    def finish(self, ids: Iterable[str | None]) -> None:
        for each in ids:
            self._fence.check()
            self._fence.files.delete(f"{self._folder}/{_file_name(each)}")


def _file_name(doc_id: str | None) -> str:
    return _OWNERLESS if doc_id is None else hashlib.sha256(doc_id.encode()).hexdigest()
