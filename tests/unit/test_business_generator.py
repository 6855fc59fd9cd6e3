"""The generated business documents show what their truth says."""

import html
import json
import re
from collections import Counter
from itertools import combinations

import pypdfium2 as pdfium
import pytest

from benchmarks.generated.business.documents import KINDS, business_document
from benchmarks.generated.business.files import write_business_documents
from benchmarks.generated.business.parts import Text
from benchmarks.generated.producers import missing_producers
from benchmarks.scoring import tables
from benchmarks.scoring.grid import grids, rows_of
from benchmarks.scoring.statements import signed_number

SEEDS = [*range(62), *range(1000, 1029)]


@pytest.fixture(scope="module")
def documents():
    return [business_document(seed) for seed in SEEDS]


def words(text):
    return Counter(re.findall(r"[^\W_]+", text))


def assert_shows_its_truth(pdf):
    with pdfium.PdfDocument(pdf) as file:
        assert len(file) == 1
        # PDFium marks a hyphen at a line's end with a character of its own.
        shown = words(file[0].get_textpage().get_text_range().replace("\ufffe", "-"))
    true = html.unescape(re.sub("<[^>]*>", " ", pdf.with_suffix(".md").read_text()))
    fields = json.loads(pdf.with_suffix(".json").read_text())["fields"]
    assert not words(true) - shown, pdf.name
    assert not words(" ".join(f"{label} {value}" for label, value in fields)) - shown, pdf.name
    assert not any(label.endswith(":") or not value for label, value in fields)


def test_a_seed_gives_one_document_and_the_kinds_go_round(documents):
    assert business_document(2) == documents[2]
    assert {document.kind for document in documents} == set(KINDS)
    tableless = ("letter", "clauses", "contents", "columns", "drawings")
    assert not any(document.part.truth.tables for document in documents if document.kind in tableless)


def test_texts_stay_within_the_margins_and_clear_of_each_other(documents):
    for document in documents:
        # Without the watermarks, which are large, and the slanted labels of charts.
        texts = [
            mark for mark in document.part.marks if isinstance(mark, Text) and mark.font.size < 30 and not mark.angle
        ]
        boxes = [(t.x, t.y - 0.7 * t.font.size, t.x + t.font.width(t.text.rstrip()), t.y) for t in texts]
        width, height = (side - 2 * document.margin for side in document.paper)
        assert all(x0 > -1 and x1 < width + 1 and y1 < height for x0, _, x1, y1 in boxes), document.name
        overlaps = (a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3] for a, b in combinations(boxes, 2))
        assert not any(overlaps), document.name


def test_true_tables_are_rectangles_that_score_as_right(documents):
    for grid in (grid for document in documents for grid in grids("".join(document.part.truth.tables))):
        rows, columns = (max(places) + 1 for places in zip(*grid, strict=True))
        assert len(grid) == rows * columns
        assert tables.is_right(grid, [grid])


def test_a_statements_total_is_the_sum_of_its_items(documents):
    checked = 0
    for grid in grids("".join("".join(each.part.truth.tables) for each in documents if each.kind == "statement")):
        *rows, total = rows_of(grid)
        items = [row for row in rows if len(row) == len(total) and row[0] and not row[0].startswith("Total")]
        if total[0] == "Total" and not total[1].endswith("%") and (whole := signed_number(total[1])):
            figures = (row[1] for row in items if not re.fullmatch(r"20\d\d", row[1]))
            assert sum(signed_number(text) or 0 for text in figures) == pytest.approx(whole)
            checked += 1
    assert checked > 2


def test_drawn_pages_show_their_truth(tmp_path, documents):
    seeds = [document.seed for document in documents[:31] + documents[-12:] if document.producer == "reportlab"]
    for pdf in write_business_documents(tmp_path, seeds):
        assert_shows_its_truth(pdf)


@pytest.mark.slow
@pytest.mark.parametrize("producer", ["chromium", "libreoffice"])
def test_printed_pages_show_their_truth(tmp_path, documents, producer):
    if producer in missing_producers():
        pytest.skip(f"Install {producer} to print the generated documents.")
    seeds = [document.seed for document in documents if document.producer == producer]
    written = write_business_documents(tmp_path, seeds)
    assert len(written) == len(seeds) > 1
    for pdf in written:
        assert_shows_its_truth(pdf)
