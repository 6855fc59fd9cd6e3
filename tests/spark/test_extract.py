"""Records in an output: extracting, correcting, and what reruns and removals do to them."""

import json
from decimal import Decimal
from pathlib import Path

import pytest
from typer.testing import CliRunner

import mineru_spark as ms
from mineru_spark.cli import app
from tests.support.invoices import invoice_pdf, invoice_values
from tests.support.pdfs import folder_of

SCHEMA = "invoice_number STRING, invoice_date DATE, total DECIMAL(12,2), berth STRING"


@pytest.fixture
def parsed(spark, tmp_path):
    def parse(files=None, **options):
        inbox = ms.read_pdfs(spark, folder_of(tmp_path / "in", files or {}), file_types="all")
        return ms.parse(inbox, tmp_path / "out", mode="text", **options)

    return parse


def by_name(rows):
    return {Path(row.doc_id).name: row for row in rows.collect()}


def cited(run, file, field):
    return by_name(run.citations("bills").where(f"field = '{field}'"))[file]


def stored_text(tmp_path):
    return "".join(each.read_text() for each in (tmp_path / "out/_extractions").rglob("*.json"))


@pytest.mark.slow
@pytest.mark.parametrize("format", ["parquet", "delta"])
def test_a_correction_outlives_a_rename_and_goes_with_its_document(spark, parsed, tmp_path, format):
    run = parsed({f"{name}.pdf": invoice_pdf(seed) for seed, name in enumerate("abc")}, format=format)
    examples = [{"file": "c.pdf", "berth": invoice_values(2)["berth"]}]
    ms.extract(run, SCHEMA, name="bills", examples=examples)
    assert ms.correct(
        run, "bills", [{"file": "a.pdf", "total": "7,777.70"}, {"file": "b.pdf", "total": "8.88"}]
    ).is_in_tables
    assert by_name(run.records("bills"))["a.pdf"].total == Decimal("7777.70")

    (tmp_path / "in/a.pdf").rename(tmp_path / "in/z.pdf")
    run = parsed({"b.pdf": invoice_pdf(7)}, delete_missing=True)
    assert set(by_name(run.records("bills"))) == {"b.pdf", "c.pdf"}
    rows = by_name(ms.extract(run, SCHEMA, name="bills").records)
    assert (rows["z.pdf"].total, cited(run, "z.pdf", "total").source) == (Decimal("7777.70"), "correction")
    assert rows["z.pdf"].berth == invoice_values(0)["berth"]
    changed = cited(run, "b.pdf", "total")
    assert (rows["b.pdf"].total, changed.alternatives[0].value) == (invoice_values(7)["total"], "8.88")
    assert (rows["b.pdf"].needs_review, changed.reason) == (True, "The file has changed since this was corrected.")

    (tmp_path / "in/z.pdf").unlink()
    (tmp_path / "in/c.pdf").unlink()
    assert "7777.7" in stored_text(tmp_path) and examples[0]["berth"] in stored_text(tmp_path)
    ms.forget(spark, tmp_path / "out", str(tmp_path / "in/z.pdf"))
    assert "7777.7" not in stored_text(tmp_path)
    run = parsed(delete_missing=True)
    assert examples[0]["berth"].lower() not in stored_text(tmp_path).lower()
    assert set(by_name(run.records("bills"))) == set(by_name(run.citations("bills"))) == {"b.pdf"}

    assert ms.extract(run, "total DOUBLE", name="bills").records.columns == ["doc_id", "total", "needs_review"]
    ms.maintain(spark, tmp_path / "out")


@pytest.mark.long
def test_the_command_extracts_what_is_new_and_reports_on_its_examples(parsed, tmp_path):
    run = parsed({"a.pdf": invoice_pdf(0), "b.pdf": invoice_pdf(1), "bad.pdf": b"no PDF"})
    (tmp_path / "checked.csv").write_text(f"File;Berth;Total\r\na.pdf;{invoice_values(0)['berth']};0,07\r\nx.pdf;;\r\n")
    command = ["extract", str(tmp_path / "out"), SCHEMA, "--name", "bills", "--examples", str(tmp_path / "checked.csv")]
    printed = CliRunner().invoke(app, command).output
    assert "3 were extracted now" in printed and "a.pdf: total '0.07'" in printed and "x.pdf" in printed
    rows, right = by_name(run.records("bills")), invoice_values(1)
    assert rows["b.pdf"][1:5] == tuple(right[name] for name in ("invoice_number", "invoice_date", "total", "berth"))
    assert (rows["bad.pdf"].total, rows["bad.pdf"].needs_review) == (None, True)
    total = cited(run, "b.pdf", "total")
    assert (total.text, total.page_index, total.bbox[0] > 0.7) == (f"£{right['total']:,.2f}", 0, True)
    assert json.loads(CliRunner().invoke(app, [*command, "--json"]).output)["documents_written"] == 0

    with pytest.raises(ms.UsageError, match="no document 'y"):
        ms.correct(run, "bills", [{"file": "b.pdf", "total": 1}, {"file": "y.pdf", "total": 1}])
    with pytest.raises(ms.UsageError, match="kept for one of our own"):
        ms.extract(run, SCHEMA, name="pages")
    assert not run.extraction("bills").corrections()


def test_sql_extracts_from_one_file(spark):
    ms.register(spark, mode="text")
    spark.createDataFrame([(invoice_pdf(3),), (None,)], "content binary").createOrReplaceTempView("bills")
    found, null = (row[0] for row in spark.sql("SELECT mineru_extract(content, 'invoice') FROM bills").collect())
    record, right = json.loads(found, parse_float=Decimal)["record"], invoice_values(3)
    assert (record["total"], record["seller"], null) == (right["total"], right["seller"], None)
