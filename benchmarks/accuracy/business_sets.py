"""The sets of business documents: statements, orders, forms, receipts, and the generated ones."""

import json
from pathlib import Path

from benchmarks.accuracy.document_set import DocumentSet, Scores, line_about, means, sums, with_f1
from benchmarks.accuracy.flags import has_text_in_doubt, is_flagged
from benchmarks.accuracy.readings import Reading
from benchmarks.scoring import business, icdar, statements, values
from benchmarks.scoring.grid import Grid, grid_of, grids, rows_of
from benchmarks.scoring.markup import plain
from mineru_spark.core.labels import Status
from mineru_spark.core.records import Cell, Document


def _score_statement(_: Path, pdf: Path, reading: Reading) -> Scores:
    true_rows, found_grids = line_about(pdf, "tables.jsonl")["rows"], reading.grids
    if reading.document:
        found = statements.rows_of_cells(reading.document.cells)
    else:
        found = statements.rows_of_texts([row for grid in found_grids for row in rows_of(grid)])
    right = statements.rows_right(true_rows, found)
    cells = with_f1(icdar.grid_scores([grid_of(true_rows)], found_grids))
    return cells | {"rows": sum(right) / len(right) if right else 1.0, "rows_right": sum(right), "of": len(right)}


def _statements_total(documents: list[Scores]) -> Scores:
    counts = sums(documents, "rows_right", "of")
    return with_f1(means(documents)) | {"rows": counts["rows_right"] / max(1, counts["of"])} | counts


def _has_every_row(pdf: Path, _: Grid, cells: list[Cell]) -> bool:
    return all(statements.rows_right(line_about(pdf, "tables.jsonl")["rows"], statements.rows_of_cells(cells)))


def _score_order(_: Path, pdf: Path, reading: Reading) -> Scores:
    """Every page of a peer's counts as `ok`, since it flags none."""
    document = reading.document
    if document:
        texts = [
            [cell.text for cell in document.cells if cell.page_index == page.page_index] for page in document.pages
        ]
    else:
        texts = [[cell.text for grid in grids(plain(page)) for cell in grid.values()] for page in reading.pages]
    fused = [any(map(values.is_fused, page)) for page in texts]
    ok = [page.status == Status.OK for page in document.pages] if document else [True] * len(texts)
    scores = {
        "unfused": 1 - sum(fused) / max(1, len(fused)),
        "pages": len(texts),
        "with_table": sum(map(bool, texts)),
        "ok": sum(ok),
        "ok_fused": sum(map(all, zip(ok, fused, strict=True))),
    }
    return scores | _order_fields(pdf, document) if document else scores


def _order_fields(pdf: Path, document: Document) -> Scores:
    labels, found = line_about(pdf, "labels.jsonl"), [field.value for field in document.fields if field.value]
    held = {
        name: float(values.is_among(labels[name], found, is_name=name == "advertiser"))
        for name in ("contract_number", "advertiser")
        if labels.get(name)
    }
    return held | {"flagged": sum(map(is_flagged, document.pages))}


def _orders_total(documents: list[Scores]) -> Scores:
    """A reader that finds no tables fuses no cells, so the share of pages with a table stands beside that."""
    counts = sums(documents, "pages", "with_table", "ok", "ok_fused", "flagged")
    shares = {name: counts[name] / max(1, counts["pages"]) for name in ("with_table", "flagged")}
    fused = {"ok_pages_fused": counts["ok_fused"] / max(1, counts["ok"])}
    ok_files = [scores["ok_fused"] > 0 for scores in documents if scores["ok"] == scores["pages"]]
    fused["ok_files_fused"] = sum(ok_files) / max(1, len(ok_files))
    return fused | shares | means(documents, "contract_number", "advertiser")


def _has_no_fused_cell(_: Path, grid: Grid, __: list[Cell]) -> bool:
    return not any(values.is_fused(cell.text) for cell in grid.values())


def _pairs(document: Document) -> list[tuple[str, str]]:
    return [(field.label, field.value or "") for field in document.fields]


def _score_form(_: Path, pdf: Path, reading: Reading) -> Scores:
    counts = business.pair_counts(list(line_about(pdf, "expected.jsonl")["fields"].items()), _pairs(reading.document))
    return _pairs_total([counts]) | counts


def _pairs_total(documents: list[Scores]) -> Scores:
    counts = sums(documents, "pairs", "pairs_found", "pairs_right")
    shares = {"fields_precision": counts["pairs_found"], "fields_recall": counts["pairs"]}
    return {name: counts["pairs_right"] / whole for name, whole in shares.items() if whole}


def _score_receipt(_: Path, __: Path, reading: Reading) -> Scores:
    return {"text_sure": float(not has_text_in_doubt(reading.document))}


def _receipts_total(documents: list[Scores]) -> Scores:
    return {"text_in_doubt": 1 - means(documents)["text_sure"]}


def _truth(pdf: Path) -> business.Truth:
    return json.loads(pdf.with_suffix(".json").read_text())


def _score_generated(_: Path, pdf: Path, reading: Reading) -> Scores:
    truth = _truth(pdf)
    f1 = business.cell_f1(truth, reading.grids)
    counts = business.pair_counts(truth["fields"], _pairs(reading.document)) if reading.document else {}
    return ({} if f1 is None else {"cells": f1}) | _pairs_total([counts]) | counts


def _generated_total(documents: list[Scores]) -> Scores:
    return means(documents, "cells") | _pairs_total(documents)


def _is_generated_table_right(pdf: Path, grid: Grid, _: list[Cell]) -> bool | None:
    truth = _truth(pdf)
    return None if business.is_form(truth, grid) else business.is_right(truth, grid)


BUSINESS_SETS = {
    "statements": DocumentSet(
        _score_statement,
        _statements_total,
        ("rows",),
        wrong_below=1,
        also_compared=("f1",),
        is_table_right=_has_every_row,
        scores_text=False,
    ),
    "tv-orders": DocumentSet(
        _score_order,
        _orders_total,
        ("unfused",),
        wrong_below=1,
        also_compared=("contract_number", "advertiser"),
        is_table_right=_has_no_fused_cell,
        scores_text=False,
    ),
    "forms": DocumentSet(
        _score_form, _pairs_total, ("fields_recall",), wrong_below=1, scores_text=False, scores_markdown=False
    ),
    "receipts": DocumentSet(
        _score_receipt,
        _receipts_total,
        (),
        also_compared=("text_sure",),
        options=lambda _: {"pipeline": "ocr"},
        pattern="*.jpg",
        scores_text=False,
        scores_markdown=False,
    ),
    "business": DocumentSet(
        _score_generated,
        _generated_total,
        ("cells",),
        also_compared=("fields_recall",),
        is_table_right=_is_generated_table_right,
        scores_text=False,
    ),
}
