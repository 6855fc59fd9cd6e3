"""Which files of `page_results` may hold a content's pages, so that a round opens only those."""

import itertools
import threading
from collections.abc import Collection, Iterable

import numpy as np

# An entry is the first nine digits of a hash and a file's number: eight bytes for each document. Among ten million
# documents, a round of 20,000 then opens about three files in vain.
HASH_DIGITS = 9
_NUMBER_BITS = 64 - 4 * HASH_DIGITS
_LAST_NUMBER = np.uint64((1 << _NUMBER_BITS) - 1)


class ResultIndex:
    """A compact map from the hashes of input files to the names of the Parquet files that hold their pages."""

    def __init__(self) -> None:
        self._entries = np.empty(0, np.uint64)
        self._unsorted: list[np.ndarray] = []
        self._names: dict[int, str] = {}
        self._numbers = itertools.count()
        self._lock = threading.Lock()

    def add(self, name: str, hashes: Iterable[str]) -> None:
        """Record that the file `name` has pages of the contents with these hashes."""
        with self._lock:
            number = next(self._numbers)
            self._names[number] = name
            self._unsorted.append(_first_entries(hashes) | np.uint64(number))

    def remove(self, names: Collection[str]) -> None:
        with self._lock:
            self._sort()
            gone = [number for number, name in self._names.items() if name in names]
            self._entries = self._entries[~np.isin(self._entries & _LAST_NUMBER, np.array(gone, np.uint64))]
            self._names = {number: name for number, name in self._names.items() if name not in names}

    def files_of(self, hashes: Iterable[str]) -> set[str]:
        """The files that may have pages of these contents. A few of them may have none."""
        firsts = _first_entries(hashes)
        with self._lock:
            self._sort()
            starts = np.searchsorted(self._entries, firsts)
            ends = np.searchsorted(self._entries, firsts | _LAST_NUMBER, side="right")
            found = (self._entries[start:end] & _LAST_NUMBER for start, end in zip(starts, ends, strict=True))
            return {self._names[number] for numbers in found for number in numbers.tolist()}

    def _sort(self) -> None:
        if self._unsorted:
            self._entries, self._unsorted = np.concatenate([self._entries, *self._unsorted]), []
            self._entries.sort(kind="stable")  # which is quick where most is in order


def _first_entries(hashes: Iterable[str]) -> np.ndarray:
    """For each hash, its lowest possible entry: the hash's first digits, followed by the file number 0."""
    return np.fromiter({int(each[:HASH_DIGITS], 16) << _NUMBER_BITS for each in hashes}, np.uint64)
