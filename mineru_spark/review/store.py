"""What a review needs of an output: documents to show, their files, and a place for decisions."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Protocol

from mineru_spark.extraction.corrections import Correction
from mineru_spark.extraction.page_text import StoredDocument
from mineru_spark.extraction.records import Citation
from mineru_spark.extraction.schema import Schema


@dataclass
class StoredRecord:
    """A document with its extracted values, as an output holds them."""

    doc_id: str
    # What its corrections are stored under.
    content_sha256: str
    # That of the input file, which may hold the document inside it.
    path: str | None
    document: StoredDocument
    citations: list[Citation]
    # Those of this content. The citations may not show them yet.
    corrections: list[Correction] = field(default_factory=list)


class Store(Protocol):
    """One extraction of an output. Its methods are called from several threads."""

    name: str
    schema: Schema

    def count_in_doubt(self) -> int:
        """How many contents have a value that needs review, and that no stored correction settles."""

    def least_sure(self, count: int, without: Collection[str], with_sure: bool) -> list[StoredRecord]:
        """The first of those, leaving out the contents in `without`. With `with_sure`, the other documents follow."""

    def read_file(self, path: str) -> bytes | None:
        """An input file's bytes, or None if it cannot be had."""

    def save(self, correction: Correction) -> str:
        """Stores a correction for good, and returns what `withdraw` takes."""

    def withdraw(self, receipt: str) -> None:
        """Deletes a correction that `save` stored."""
