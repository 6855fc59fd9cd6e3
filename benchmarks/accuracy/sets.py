"""The sets of documents: which files each has, how one is scored, and how the scores add up."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import harmonic_mean, mean
from typing import Any

from benchmarks.accuracy.flags import is_left_for_the_model
from benchmarks.accuracy.readings import Reading
from benchmarks.scoring import dpbench, generated, icdar, olmocr, readoc, reported

Scores = dict[str, float]
# It has no true text: it is there to be timed.
SCATTERED_LABELS = "scattered_labels.pdf"


@dataclass(frozen=True)
class DocumentSet:
    # Takes the set's folder, one of its files, and the reading of that file.
    score: Callable[[Path, Path, Reading], Scores]
    total: Callable[[list[Scores]], Scores]
    # The document is wrong if one of these is low.
    deciding: tuple[str, ...]


def pdfs_of(folder: Path) -> list[Path]:
    return sorted(pdf for pdf in folder.rglob("*.pdf") if pdf.name != SCATTERED_LABELS)


def _against_markdown(scores: Callable[[str, str], Scores]) -> Callable[[Path, Path, Reading], Scores]:
    return lambda _, pdf, reading: scores(pdf.with_suffix(".md").read_text(), reading.markdown)


def _score_icdar(folder: Path, pdf: Path, reading: Reading) -> Scores:
    return _with_f1(icdar.cell_scores(folder / f"{pdf.stem}-str.xml", reading.tables))


def _score_olmocr(folder: Path, pdf: Path, reading: Reading) -> Scores:
    checks = [check for check in _json_lines(folder / "tests.jsonl") if folder / check["pdf"] == pdf]
    passed = sum(olmocr.passes(check, reading.markdown) for check in checks)
    return {"share": passed / len(checks), "passed": passed, "checks": len(checks)}


def _score_reported(folder: Path, pdf: Path, reading: Reading) -> Scores:
    (expected,) = (line for line in _json_lines(folder / "expected.jsonl") if line["file"] == pdf.name)
    right = reported.is_right(expected, reading.markdown)
    may_flag = not right and expected["may_flag"]
    flagged = may_flag and reading.document is not None and is_left_for_the_model(pdf, reading.document)
    accepted = right or flagged
    return {"share": float(accepted), "right": int(right), "flagged": int(flagged), "wrong": int(not accepted)}


def _json_lines(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text().splitlines() if line.strip()]


def _with_f1(scores: Scores) -> Scores:
    precision, recall = scores["precision"], scores["recall"]
    return {"f1": float(harmonic_mean([precision, recall])), "precision": precision, "recall": recall}


def _means(documents: list[Scores]) -> Scores:
    names = dict.fromkeys(name for scores in documents for name in scores)
    return {name: mean(scores[name] for scores in documents if name in scores) for name in names}


def _icdar_total(documents: list[Scores]) -> Scores:
    """The competition takes the F1 of the means, not the mean of the F1s."""
    return _with_f1(_means(documents))


def _olmocr_total(documents: list[Scores]) -> Scores:
    counts = _sums(documents, "passed", "checks")
    return {"share": counts["passed"] / counts["checks"], **counts}


def _reported_total(documents: list[Scores]) -> Scores:
    return {"share": _means(documents)["share"], **_sums(documents, "right", "flagged", "wrong")}


def _sums(documents: list[Scores], *names: str) -> Scores:
    return {name: sum(scores[name] for scores in documents) for name in names}


SETS = {
    "dpbench": DocumentSet(_against_markdown(dpbench.scores), _means, ("overall",)),
    "icdar2013": DocumentSet(_score_icdar, _icdar_total, ("f1",)),
    "olmocr": DocumentSet(_score_olmocr, _olmocr_total, ("share",)),
    "readoc": DocumentSet(_against_markdown(readoc.scores), _means, ("words", "headings")),
    "reported": DocumentSet(_score_reported, _reported_total, ("share",)),
    "generated": DocumentSet(_against_markdown(generated.scores), _means, ("words", "headings", "cells")),
}
