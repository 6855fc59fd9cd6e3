"""Every set of documents by its name, and the scoring of those that are not business documents."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from benchmarks.accuracy.business_sets import BUSINESS_SETS
from benchmarks.accuracy.document_set import DocumentSet, Scores, json_lines, line_about, means, sums, with_f1
from benchmarks.accuracy.flags import is_rightly_flagged
from benchmarks.accuracy.readings import Reading
from benchmarks.scoring import dpbench, generated, icdar, olmocr, readoc, reported, statements, tables
from benchmarks.scoring.grid import Grid, grids
from benchmarks.scoring.markup import plain
from mineru_spark.core.records import Cell

# It has no true text: it is there to be timed.
SCATTERED_LABELS = "scattered_labels.pdf"


def pdfs_of(folder: Path, pattern: str = "*.pdf") -> list[Path]:
    return sorted(pdf for pdf in folder.rglob(pattern) if pdf.name != SCATTERED_LABELS and pdf.suffix != ".jsonl")


def _against_markdown(scores: Callable[[str, str], Scores]) -> Callable[[Path, Path, Reading], Scores]:
    return lambda _, pdf, reading: scores(pdf.with_suffix(".md").read_text(), reading.markdown)


def _is_table_of_markdown(pdf: Path, grid: Grid, _: list[Cell]) -> bool:
    return tables.is_right(grid, grids(plain(pdf.with_suffix(".md").read_text())))


def _is_generated_table(pdf: Path, grid: Grid, cells: list[Cell]) -> bool | None:
    return None if generated.is_form(grid) else _is_table_of_markdown(pdf, grid, cells)


def _structure_file(pdf: Path) -> Path:
    return pdf.with_name(f"{pdf.stem}-str.xml")


def _score_icdar(_: Path, pdf: Path, reading: Reading) -> Scores:
    return with_f1(icdar.cell_scores(_structure_file(pdf), "\n\n".join(reading.pages)))


def _is_icdar_table(pdf: Path, grid: Grid, _: list[Cell]) -> bool:
    return tables.is_right(grid, icdar.true_grids(_structure_file(pdf)))


def _score_olmocr(folder: Path, pdf: Path, reading: Reading) -> Scores:
    checks = [check for check in json_lines(folder / "tests.jsonl") if folder / check["pdf"] == pdf]
    passed = sum(olmocr.passes(check, reading.markdown) for check in checks)
    return {"share": passed / len(checks), "passed": passed, "checks": len(checks)}


def _score_reported(_: Path, pdf: Path, reading: Reading) -> Scores:
    expected = line_about(pdf, "expected.jsonl")
    right = reported.is_right(expected, reading.markdown) and reported.has_values(expected, _typed_values(reading))
    may_flag = not right and expected["may_flag"]
    flagged = may_flag and reading.document is not None and is_rightly_flagged(pdf, reading.document)
    accepted = right or flagged
    return {"share": float(accepted), "right": int(right), "flagged": int(flagged), "wrong": int(not accepted)}


def _typed_values(reading: Reading) -> list[float | str]:
    """The cells' numbers and ISO dates. A peer's numbers are read from its text."""
    if reading.document:
        cells = reading.document.cells
        typed = [*(cell.number for cell in cells), *(cell.date and cell.date.isoformat() for cell in cells)]
    else:
        typed = [statements.signed_number(cell.text) for grid in reading.grids for cell in grid.values()]
    return [value for value in typed if value is not None]


def _icdar_total(documents: list[Scores]) -> Scores:
    """The competition takes the F1 of the means, not the mean of the F1s."""
    return with_f1(means(documents))


def _olmocr_total(documents: list[Scores]) -> Scores:
    counts = sums(documents, "passed", "checks")
    return {"share": counts["passed"] / counts["checks"], **counts}


def _reported_total(documents: list[Scores]) -> Scores:
    return means(documents, "share") | sums(documents, "right", "flagged", "wrong")


_BY_PATTERNS = DocumentSet(
    _score_reported,
    _reported_total,
    ("share",),
    options=lambda pdf: line_about(pdf, "expected.jsonl").get("options", {}),
)
SETS = {
    "dpbench": DocumentSet(
        _against_markdown(dpbench.scores), means, ("overall",), is_table_right=_is_table_of_markdown
    ),
    "icdar2013": DocumentSet(_score_icdar, _icdar_total, ("f1",), is_table_right=_is_icdar_table, scores_text=False),
    "olmocr": DocumentSet(_score_olmocr, _olmocr_total, ("share",)),
    "readoc": DocumentSet(_against_markdown(readoc.scores), means, ("words", "headings")),
    "reported": _BY_PATTERNS,
    "reported-2": replace(_BY_PATTERNS, pattern="*.*"),
    "layouts": _BY_PATTERNS,
    "generated": DocumentSet(
        _against_markdown(generated.scores), means, ("words", "headings", "cells"), is_table_right=_is_generated_table
    ),
    **BUSINESS_SETS,
}
