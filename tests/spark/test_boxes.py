"""An older output has null boxes, and gets them from `refresh`."""

import shutil

import pytest

import mineru_spark as ms
from tests.support.pdfs import ROOT
from tests.support.running import parse_file

FE8FDF4 = ROOT / "tests/fixtures/format-1-fe8fdf4"
NEW_COLUMNS = {"blocks": "spans", "cells": "bbox", "chunks": "boxes", "fields": "confidence"}


@pytest.mark.parametrize("format", ["parquet", pytest.param("delta", marks=pytest.mark.slow)])
def test_refresh_gives_an_older_output_its_spans_and_boxes(spark, server, model, tmp_path, format):
    def filled(output):
        columns = (getattr(output, name).where("doc_id = 'invoice'").select(each) for name, each in NEW_COLUMNS.items())
        return [{row[0] is not None for row in column.collect()} for column in columns]

    folder, content = shutil.copytree(FE8FDF4 / format, tmp_path / "out"), (FE8FDF4 / "invoice.pdf").read_bytes()
    assert filled(ms.open_output(spark, folder)) == [{False}] * len(NEW_COLUMNS)
    pdfs = spark.createDataFrame([("invoice", content)], "path string, content binary")
    run = ms.parse(pdfs, folder, **model, refresh="text")
    assert (filled(run), server.requests) == ([{True}] * len(NEW_COLUMNS), [])
    stored = run.blocks.where("doc_id = 'invoice'").selectExpr("inline(spans)").select("text", "bbox", "word_edges")
    read = [span for block in parse_file(content, mode="text").blocks for span in block.spans]
    assert sorted(map(tuple, stored.collect())) == sorted((span.text, span.bbox, span.word_edges) for span in read)
    assert len(ms.export(run, tmp_path / "exported").folders) == 2 and ms.preview(run, "invoice", pdfs=pdfs).html
