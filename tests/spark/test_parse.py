"""The main job on a real Spark."""

import json
import random
import time
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest
from chispa import assert_df_equality
from PIL import Image
from pyspark.sql import functions as F

import mineru_spark as ms
from tests.support.pdfs import EXAMPLES, folder_of, marked_markdown, marked_pdf, text_pdf
from tests.support.running import wait_until
from tests.support.server import granite


def by_name(frame, column):
    return {Path(row["doc_id"]).name: row[column] for row in frame.collect()}


def test_each_page_is_sent_once_and_bad_files_get_rows(spark, server, model, tmp_path):
    files = {
        "long.pdf": marked_pdf(1, 26),
        "sub folder/100% é+[1] #2.PDF": marked_pdf(2, 2),
        "_underscore.pdf": marked_pdf(3, 1),
        "no-extension at 10:30": marked_pdf(4, 1),
        "empty.pdf": b"",
        "corrupt.pdf": b"%PDF-1.4 and no more",
        "locked.pdf": text_pdf(encrypt="secret"),
        "notes.txt": b"not a document",
    }
    run = ms.parse(ms.read_pdfs(spark, folder_of(tmp_path / "in [x]", files)), tmp_path / "out [x]", **model)
    for table in (run.documents, run.pages, run.blocks, run.chunks):
        table.show(1)
        assert table.count() == len(table.orderBy("doc_id").collect())
    assert Counter(server.marks().values()) == {1: 30}
    codes = {name: error and error.code for name, error in by_name(run.documents, "error").items()}
    assert codes == dict.fromkeys(["long.pdf", "100% é+[1] #2.PDF", "_underscore.pdf", "no-extension at 10:30"]) | {
        "empty.pdf": "empty",
        "corrupt.pdf": "corrupt",
        "locked.pdf": "encrypted",
    }
    assert by_name(run.documents, "markdown")["long.pdf"] == marked_markdown(1, 26)
    (row,) = run.runs.collect()
    assert (row.documents_by_status, row.pages_by_route) == ({"ok": 4, "failed": 3}, {"vlm": 30})
    assert (row.files_passed_over, row.prompt_tokens, row.documents_by_error["encrypted"]) == (1, 300, 1)
    assert "4 ok" in repr(run) and "4 ok" in run._repr_html_()


def test_the_callers_columns_come_through_and_passwords_do_not(spark, model, tmp_path):
    schema = "id long, file binary, key string, `big.number` long, tags map<string,string>, price decimal(20,2)"
    rows = [
        (2**60 + 1, marked_pdf(1, 2, encrypt="hunter2"), "hunter2", 2**53 + 1, {"a": "b"}, Decimal("0.10")),
        (2, None, None, None, None, None),
    ]
    pdfs = spark.createDataFrame(rows, schema)
    columns = {"id_column": "id", "content_column": "file", "password_column": "key"}
    expected = pdfs.drop("file", "key")
    lazy = ms.assemble_documents(ms.parse_pages(ms.explode_pages(pdfs, **columns), **model))
    run = ms.parse(pdfs, tmp_path, **columns, **model)
    for documents in (lazy, run.documents):
        found = sorted(documents.collect(), key=lambda row: -row.doc_id)
        assert [tuple(row[name] for name in expected.columns) for row in found] == list(map(tuple, expected.collect()))
        assert [row.status for row in found] == ["ok", "failed"] and "hunter2" not in repr(found)
    assert "<h" not in ms.preview(run, 2**60 + 1, 1, pdfs=pdfs, **columns).html


@pytest.mark.parametrize("seed", [1, 2])
def test_pages_come_back_to_their_place_whatever_the_order_of_replies(spark, server, model, seed):
    chance = random.Random(seed)
    counts = {document: chance.choice([1, 2, 5, 13, 25]) for document in range(1, 9)}

    def answer(request):
        wait_until(lambda: server.most_documents >= 3)
        time.sleep(chance.random() / 3)
        return granite(request)

    server.answer = answer
    pdfs = spark.createDataFrame(
        [(str(n), marked_pdf(n, pages)) for n, pages in counts.items()], "path string, content binary"
    )
    blocks = pdfs.transform(ms.explode_pages).transform(ms.parse_pages, **model, mode="vlm")
    blocks = blocks.transform(ms.assemble_documents).transform(ms.explode_blocks).orderBy("doc_id")
    expected = [(str(n), page, f"Document {n} page {page}.") for n, pages in counts.items() for page in range(pages)]
    assert_df_equality(
        blocks.select("doc_id", "page_index", "content"),
        spark.createDataFrame(expected, "doc_id string, page_index int, content string"),
        ignore_row_order=True,
    )
    assert set(server.marks().values()) == {1}
    assert server.most_documents >= 3


@pytest.mark.slow
def test_figures_are_saved_on_a_hadoop_file_system_and_exported(spark, server, model, tmp_path):
    report = (EXAMPLES / "pump-report.pdf").read_bytes()
    ids = ["/2025/report.pdf", "/2026/report.pdf", "../../escape.pdf"]
    pdfs = spark.createDataFrame([(each, report) for each in ids], "path string, content binary")
    ms.parse(pdfs, "viewfs://lake/data/figures", **model)
    run = ms.parse(pdfs, "viewfs://lake/data/figures", **model, images=True)
    assert len(server.requests) == 1 and run.documents.count() == 3
    (link,) = {row.image_path for row in run.blocks.where("type = 'image'").collect()}

    exported = ms.export(run, tmp_path / "a/b/old")
    assert len(set(exported.folders.values())) == 3 and [each.name for each in tmp_path.iterdir()] == ["a"]
    folder = tmp_path / "a/b/old/escape/vlm"
    assert f"![]({link})" in (folder / "escape.md").read_text()
    assert (70, 130, 180) in [tuple(round(v, -1) for v in rgb) for _, rgb in Image.open(folder / link).getcolors(10**6)]
    content_list = json.loads((folder / "escape_content_list.json").read_text())
    assert content_list[0]["text_level"] == 1 and all(0 <= n <= 1000 for each in content_list for n in each["bbox"])
    assert [each["table_caption"] for each in content_list if each["type"] == "table"] == [
        ["Table 1: Mean readings at rated speed"]
    ]

    from docvortex.render.markdown import render_markdown
    from docvortex.schema import MiddleJson

    ms.export(run, tmp_path / "new", layout="4")
    rendered = render_markdown(MiddleJson.model_validate_json((tmp_path / "new/escape/middle_json.json").read_text()))
    assert "Pump Station Report" in rendered and link in rendered and (tmp_path / "new/escape" / link).exists()


def test_a_model_that_cannot_load_stops_the_run_once_and_stores_no_rows(spark, vllm, tmp_path):
    pdfs = ms.read_pdfs(spark, folder_of(tmp_path / "in", {f"{n}.pdf": marked_pdf(n, 2) for n in range(4)}))
    with pytest.raises(ms.EngineError, match=r"(?s)weights are damaged.*granite-docling'\.$"):
        ms.parse(pdfs, tmp_path / "out", **vllm.options, engine_args="--fail-to-load")
    assert len(vllm.starts()) == 1 and not (tmp_path / "out/pages").exists()
    assert ms.open_output(spark, tmp_path / "out").runs.first().status == "failed"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda pdfs: pdfs.drop("content"), "no column 'content'"),
        (lambda pdfs: pdfs.withColumn("content", F.lit("text")), "must be binary"),
        (lambda pdfs: pdfs.union(pdfs), "not the only one"),
        (lambda pdfs: pdfs.withColumn("title", F.lit("ours")), "Rename yours"),
        (lambda pdfs: ms.read_pdfs(pdfs.sparkSession, EXAMPLES / "*.nothing"), "Nothing is at"),
    ],
)
def test_bad_input_names_its_cause(spark, tmp_path, change, message):
    with pytest.raises(ms.UsageError, match=message):
        ms.parse(change(ms.read_pdfs(spark, EXAMPLES)), tmp_path, mode="text")
