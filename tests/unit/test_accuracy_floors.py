"""A small sample of each set must not score worse than it did. benchmarks/accuracy has the whole sets."""

import pytest

from benchmarks.accuracy.measuring import our_results
from benchmarks.accuracy.sets import SETS, pdfs_of
from benchmarks.common import sample
from benchmarks.generated.files import write_documents
from benchmarks.generated.producers import missing_producers

# For each set: how many documents, and the least that each measure may be, in mode "text".
FLOORS = {
    "dpbench": (12, {"overall": 0.9}),
    "icdar2013": (5, {"f1": 0.95}),
    "olmocr": (8, {"share": 0.5}),
    "readoc": (3, {"words": 0.9, "headings": 0.72}),
    "reported": (30, {"share": 1.0}),
    "layouts": (5, {"share": 1.0}),
    "forms": (4, {"fields_recall": 1.0}),
    "statements": (12, {"f1": 0.98, "rows": 0.97}),
    "generated": (6, {"words": 0.98, "headings": 0.95, "cells": 0.86}),
}
# Two columns, three columns and an invoice, from seeds that nobody tuned on.
SEEDS = (1003, 1005, 1007)


def assert_above_floors(name, folder):
    count, floors = FLOORS[name]
    results = our_results(SETS[name], folder, sample(pdfs_of(folder), count), mode="text")
    total = SETS[name].total([result.scores for result in results])
    print(name, total)
    assert all(total[measure] >= floor for measure, floor in floors.items()), {
        result.pdf.stem: result.scores for result in results
    }


@pytest.mark.parametrize("name", [name for name in FLOORS if name != "generated"])
def test_real_documents(corpus, name):
    if not (corpus / name).is_dir():
        pytest.skip(f"The corpus has no {name}.")
    assert_above_floors(name, corpus / name)


def test_generated_documents(tmp_path):
    if missing := missing_producers():
        pytest.skip(f"Install {' and '.join(missing)} to print the generated documents.")
    write_documents(tmp_path, SEEDS)
    assert_above_floors("generated", tmp_path)
