"""Reads the files of a set and scores them."""

import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.accuracy.readings import LITEPARSE_FORMATS, Reading
from benchmarks.accuracy.sets import DocumentSet, Scores
from benchmarks.parsing import parse_all
from mineru_spark.core.labels import Status
from mineru_spark.core.records import Document

# Under this, about a fifth of a document is amiss, and nobody would call it right.
WRONG_BELOW = 0.8


@dataclass
class Result:
    pdf: Path
    document: Document
    scores: Scores
    wrong_while_ok: bool


def our_results(document_set: DocumentSet, folder: Path, pdfs: list[Path], **options: str | None) -> list[Result]:
    return [result_of(document_set, folder, *each) for each in zip(pdfs, list(parse_all(pdfs, **options)), strict=True)]


def result_of(document_set: DocumentSet, folder: Path, pdf: Path, document: Document) -> Result:
    scores = document_set.score(folder, pdf, Reading.of_document(document))
    wrong = any(scores[name] < WRONG_BELOW for name in document_set.deciding if name in scores)
    return Result(pdf, document, scores, wrong and document.status == Status.OK)


def liteparse_scores(document_set: DocumentSet, folder: Path, pdfs: list[Path]) -> list[list[Scores]]:
    """Each file's scores, once for each of liteparse's formats."""
    return [
        [document_set.score(folder, pdf, Reading.of_liteparse(pdf, output_format)) for pdf in pdfs]
        for output_format in LITEPARSE_FORMATS
    ]


def best_of(alternatives: list[Scores]) -> Scores:
    names = dict.fromkeys(name for scores in alternatives for name in scores)
    return {
        name: (min if name == "wrong" else max)(scores[name] for scores in alternatives if name in scores)
        for name in names
    }


def seconds_to_parse(pdf: Path) -> float:
    started = time.monotonic()
    list(parse_all([pdf], mode="text"))
    return time.monotonic() - started
