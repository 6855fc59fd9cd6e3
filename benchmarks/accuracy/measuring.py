"""Reads the files of a set and scores them."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.accuracy.document_set import DocumentSet, Scores
from benchmarks.accuracy.readers import Cache, Options, liteparse_readings, our_documents, pymupdf_readings
from benchmarks.accuracy.readings import Reading
from benchmarks.parsing import parse_all
from mineru_spark.core.labels import Status
from mineru_spark.core.records import Document

# A document that scores this much lower than under the baseline is listed.
WORSE_BY = 0.1


@dataclass
class Result:
    """Our reading of a file, with its scores."""

    pdf: Path
    document: Document
    scores: Scores
    is_wrong: bool

    @property
    def wrong_while_ok(self) -> bool:
        return self.is_wrong and self.document.status == Status.OK


@dataclass
class PeerResults:
    """A peer's scores for each file, once for each of its output formats. It gets the best of them.

    They are empty for a file of a kind that it does not read.
    """

    formats: list[list[Scores]]

    def total(self, document_set: DocumentSet) -> Scores:
        return _best_of([document_set.total(list(filter(None, scores))) for scores in self.formats])

    @property
    def by_file(self) -> list[Scores]:
        return [_best_of(list(alternatives)) for alternatives in zip(*self.formats, strict=True)]


def our_results(
    document_set: DocumentSet, folder: Path, pdfs: list[Path], tree: Path | None = None, **options: Any
) -> list[Result]:
    documents = our_documents(with_options(document_set, pdfs, options), tree)
    return [result_of(document_set, folder, *each) for each in zip(pdfs, documents, strict=True)]


def with_options(document_set: DocumentSet, pdfs: list[Path], options: Options) -> dict[Path, Options]:
    """A file that names a pipeline of its own takes none of the options that choose the mode and the model."""
    shared = {name: value for name, value in options.items() if name == "min_confidence"}
    own = {pdf: document_set.options(pdf) for pdf in pdfs}
    return {pdf: (shared if "pipeline" in own[pdf] else options) | own[pdf] for pdf in pdfs}


def result_of(document_set: DocumentSet, folder: Path, pdf: Path, document: Document) -> Result:
    scores = document_set.score(folder, pdf, Reading.of_document(document))
    return Result(pdf, document, scores, document_set.is_wrong(scores))


def peer_results(
    document_set: DocumentSet, folder: Path, files: list[Path], cache: Cache, pymupdf_python: Path | None
) -> dict[str, PeerResults]:
    """By the peer's name. A set that is scored by fields or statuses has none."""
    # The peers read Office files only by printing them with another program.
    pdfs = [file for file in files if file.suffix == ".pdf"]
    if not document_set.scores_markdown or not pdfs:
        return {}

    def scored(readings: list[Reading]) -> list[Scores]:
        by_file = dict(zip(pdfs, readings, strict=True))
        return [document_set.score(folder, file, by_file[file]) if file in by_file else {} for file in files]

    # liteparse's Markdown has its headings and tables, but its plain text sometimes has more of the words.
    formats = ("markdown", "text") if document_set.scores_text else ("markdown",)
    peers = {"liteparse": PeerResults([scored(liteparse_readings(pdfs, each, cache)) for each in formats])}
    if pymupdf_python:
        peers["PyMuPDF4LLM"] = PeerResults([scored(pymupdf_readings(pdfs, pymupdf_python, cache))])
    return peers


def worse_than(document_set: DocumentSet, now: Result, before: Result) -> dict[str, tuple[float, float]]:
    """The measures that fell by WORSE_BY or more, each with its old and new score.

    One that the baseline lacks, as where there was no table to score, counts as having been perfect.
    """
    names = (name for name in (*document_set.deciding, *document_set.also_compared) if name in now.scores)
    scores = {name: (before.scores.get(name, 1.0), now.scores[name]) for name in names}
    return {name: (old, new) for name, (old, new) in scores.items() if round(old - new, 6) >= WORSE_BY}


def seconds_to_parse(pdf: Path) -> float:
    started = time.monotonic()
    list(parse_all([pdf], mode="text"))
    return time.monotonic() - started


def _best_of(alternatives: list[Scores]) -> Scores:
    names = dict.fromkeys(name for scores in alternatives for name in scores)
    return {
        name: (min if name == "wrong" else max)(scores[name] for scores in alternatives if name in scores)
        for name in names
    }
