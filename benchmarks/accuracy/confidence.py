"""What `confidence` is worth: how many sure tables are right, and what flagging more would buy."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.accuracy.document_set import DocumentSet
from benchmarks.accuracy.flags import has_text_in_doubt
from benchmarks.accuracy.measuring import Result
from benchmarks.accuracy.readings import table_blocks
from benchmarks.scoring.grid import grids
from benchmarks.scoring.markup import plain

SURE = 0.95


@dataclass(frozen=True)
class Verdict:
    """Whether a table that has a confidence is right."""

    pdf: Path
    page_index: int
    confidence: float
    is_right: bool


def table_verdicts(document_set: DocumentSet, results: list[Result]) -> list[Verdict]:
    verdicts = []
    for result in results if document_set.is_table_right else ():
        for block in table_blocks(result.document):
            if block.confidence is None or not (found := grids(plain(block.content or ""))):
                continue
            cells = [cell for cell in result.document.cells if cell.block_id == block.block_id]
            if (is_right := document_set.is_table_right(result.pdf, found[0], cells)) is not None:
                verdicts.append(Verdict(result.pdf, block.page_index, block.confidence, is_right))
    return verdicts


def shares_at(min_confidence: float, results: list[Result]) -> tuple[float, float]:
    """The shares of documents that would have text in doubt, and that would be wrong without it.

    The results are of a reading with `min_confidence=0`. A flag for an unread picture excuses no wrong document.
    """
    flagged = [has_text_in_doubt(result.document) or _least_confidence(result) < min_confidence for result in results]
    unflagged_wrong = sum(result.is_wrong and not flag for result, flag in zip(results, flagged, strict=True))
    return sum(flagged) / len(results), unflagged_wrong / len(results)


def sweep(results: list[Result]) -> list[tuple[float, float]]:
    """`shares_at` each `min_confidence` from 0 to 1 at which they change."""
    return [shares_at(level, results) for level in sorted({0, 1, *map(_least_confidence, results)})]


def _least_confidence(result: Result) -> float:
    return min((block.confidence for block in result.document.blocks if block.confidence is not None), default=1)
