"""Files inside files, from the first run to their removal."""

import shutil

import pytest
from pyspark.sql import functions as F

import mineru_spark as ms
from mineru_spark.spark.job import pending
from tests.support.containers import SENDER, mail, pdf_with_attachments, tarred, zipped
from tests.support.pdfs import ROOT, folder_of, marked_markdown, marked_pdf, text_pdf
from tests.support.running import assert_ledger_balances
from tests.support.server import Status, granite, mark_of

ONE, TWO, THREE = marked_pdf(1, 2), marked_pdf(2, 1), marked_pdf(3, 1)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "in"


@pytest.fixture
def rerun(spark, server, model, folder, tmp_path):
    """Writes these files and parses the folder; gives the run, and the pages that the server was asked for."""

    def run(files=None, **options):
        server.requests.clear()
        inbox = ms.read_pdfs(spark, folder_of(folder, files or {}), file_types="all")
        return ms.parse(inbox, tmp_path / "out", **model, **options), server.marks()

    return run


def short(doc_id):
    return doc_id and doc_id.partition("/in/")[2]


def by_name(run):
    return {short(row.doc_id): row for row in run.documents.collect()}


def statuses(run):
    return {name: row.status for name, row in by_name(run).items()}


def skipped(run):
    return {short(row.path): row.reason for row in run.skipped.collect()}


@pytest.mark.parametrize(
    "format", [pytest.param("parquet", marks=pytest.mark.long), pytest.param("delta", marks=pytest.mark.slow)]
)
def test_an_inbox_from_its_first_run_to_its_removal(spark, rerun, folder, tmp_path, format):
    nested = zipped([("a.pdf", ONE), ("a.pdf", TWO), ("../bad.pdf", b"no PDF"), ("tool.exe", b"MZ\0\0")])
    inbox = {"first.eml": mail(files={"all.zip": nested}), "second.eml": mail("Again.", {"ATT00001.bin": ONE})}
    run, asked = rerun(inbox | {"plain.bin": THREE}, format=format)
    rows, inner = by_name(run), "first.eml!/all.zip"
    good = ["first.eml", inner, f"{inner}!/a.pdf", f"{inner}!/a (2).pdf", "second.eml", "second.eml!/ATT00001.bin"]
    assert statuses(run) == dict.fromkeys([*good, "plain.bin"], "ok") | {f"{inner}!/../bad.pdf": "failed"}
    assert (len(asked), asked.total()) == (4, 4)
    assert rows[f"{inner}!/a.pdf"].markdown == rows["second.eml!/ATT00001.bin"].markdown == marked_markdown(1, 2)
    assert [short(rows[name].parent_id) for name in good[:3]] == [None, "first.eml", inner]
    assert (rows["second.eml"].markdown, rows["second.eml"].metadata.sender) == ("Again.", SENDER)
    assert rows["plain.bin"].metadata is None
    assert (run.summary.documents, run.summary.documents_written, run.summary.pages) == (8, 8, 8)
    assert_ledger_balances(run, 8)
    assert "data:image/jpeg" in ms.preview(run, "a (2).pdf").html

    # A member leaves its changed container, and a container that has gone takes its members along.
    (folder / "second.eml").unlink()
    changed = zipped({"a.pdf": ONE, "tool.exe": b"MZ\0\0"})
    run, asked = rerun({"first.eml": mail(files={"all.zip": changed})}, delete_missing=True)
    assert (asked, set(by_name(run))) == ({}, {*good[:3], "plain.bin"})
    assert (run.summary.documents_removed, run.summary.documents_unchanged) == (4, 1)
    assert skipped(run) == {f"{inner}!/tool.exe": "file_type"}
    assert_ledger_balances(run, 4)

    (folder / "first.eml").unlink()
    ms.forget(spark, tmp_path / "out", str(folder / "first.eml"))
    assert (set(by_name(run)), skipped(run)) == ({"plain.bin"}, {})
    # The pages of a former member go too.
    assert "Document 2" not in str(run.page_results.read().collect())


@pytest.mark.slow
def test_a_failed_member_is_tried_again_and_a_damaged_container_keeps_its_members(spark, rerun, server, tmp_path):
    server.answer = lambda request: Status(400) if mark_of(request.image) == "Document 2 page 0" else granite(request)
    archive = zipped({"a.pdf": ONE, "b.pdf": TWO, "note.ics": "BEGIN:VCALENDAR"})
    assert statuses(rerun({"x.zip": archive})[0])["x.zip!/b.pdf"] == "failed"
    server.answer = granite
    run, asked = rerun()
    assert (asked, set(statuses(run).values())) == ({"Document 2 page 0": 1}, {"ok"})

    run, _ = rerun()
    assert (run.summary.documents_unchanged, skipped(run)) == (3, {"x.zip!/note.ics": "file_type"})
    run, _ = rerun({"x.zip": archive[:20]})
    assert statuses(run) == {"x.zip": "stale", "x.zip!/a.pdf": "ok", "x.zip!/b.pdf": "ok"}


@pytest.mark.slow
def test_a_budget_writes_a_container_whole_or_not_at_all(spark, rerun, model, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(pending, "ROUND_DOCUMENTS", 1)
    run, first = rerun({"a.pdf": THREE, "x.tar": tarred({"b.pdf": TWO, "c.pdf": ONE})}, max_pages=3)
    assert (set(by_name(run)), run.summary.documents_deferred, run.summary.pages_reused) == ({"a.pdf"}, 1, 0)
    planned = ms.estimate(ms.read_pdfs(spark, folder, file_types="all"), tmp_path / "out", **model)
    assert (planned.documents, planned.documents_done, planned.pages_to_parse) == (4, 1, 1)
    run, second = rerun()
    assert (first + second).total() == 4
    assert_ledger_balances(run, 4)


@pytest.mark.long
def test_a_stream_reads_inner_files(spark, folder, tmp_path):
    folder_of(folder, {"x.zip": zipped({"a.txt": "Seven crates."})})
    stream = ms.read_pdfs(spark, folder, file_types="all", streaming=True)
    ms.parse_stream(stream, tmp_path / "out", mode="text").awaitTermination()
    assert by_name(ms.open_output(spark, tmp_path / "out"))["x.zip!/a.txt"].markdown == "Seven crates."


def test_the_callers_own_columns_keep_their_names_and_reach_inner_files(spark, tmp_path):
    rows = [("m", mail(files={"a.txt": "Seven crates."}), "theirs", 5)]
    files = spark.createDataFrame(rows, "doc_id string, content binary, metadata string, parent_id int")
    found = ms.parse(files, tmp_path / "out", mode="text").documents.orderBy("doc_id")
    names = ("doc_id", "metadata", "parent_id", "mineru_metadata.subject", "mineru_parent_id")
    expected = [("m", "theirs", 5, "Invoice 17", None), ("m!/a.txt", "theirs", 5, None, "m")]
    assert list(map(tuple, found.select(*names).collect())) == expected
    lazy = ms.assemble_documents(ms.parse_pages(ms.explode_pages(files), mode="text"))
    assert list(map(tuple, lazy.orderBy("doc_id").select(*names).collect())) == expected

    clash = files.union(files.withColumn("doc_id", F.lit("m!/a.txt")))
    with pytest.raises(ms.UsageError, match="also that of a file inside another"):
        ms.parse(clash, tmp_path / "other", mode="text")


def test_an_id_that_is_a_number_cannot_name_an_attachment_so_its_file_is_flagged(spark, tmp_path):
    rows = [(1, pdf_with_attachments({"b.pdf": text_pdf()})), (2, zipped({"a.txt": "Seven crates."}))]
    run = ms.parse(spark.createDataFrame(rows, "doc_id int, content binary"), tmp_path / "out", mode="text")
    first, second = run.documents.orderBy("doc_id").collect()
    assert (first.status, second.status) == ("partial", "failed")
    assert "'b.pdf'" in first.error.message
    assert "Cast the id column to a string" in second.error.message


@pytest.mark.slow
def test_refresh_reads_again_what_the_last_release_misread_or_refused(spark, tmp_path):
    stored = ROOT / "tests/fixtures/format-1-inbox"
    output = shutil.copytree(stored / "parquet", tmp_path / "out")
    rows = [(file.name, file.read_bytes()) for file in (stored / "files").iterdir()]
    files = spark.createDataFrame(rows, "path string, content binary")
    assert ms.open_output(spark, output).documents.where("parent_id IS NULL").count() == 5

    run = ms.parse(files, output, mode="text", refresh="text")
    read = {row.doc_id: row.markdown for row in run.documents.where("status = 'ok'").collect()}
    assert set(read) == {*dict(rows), "cover.pdf!/terms.txt", "scans!/a.pdf", "scans!/b.pdf"}
    assert read["letter.rtf"] == "We deliver seven crates."
    assert read["mail.eml"] == "Please find our invoice attached."
    assert (read["scans"], read["scans!/a.pdf"][-14:]) == ("", "First invoice.")
    assert run.cells.where("number = 2.5").first().text == "2.50"
    assert_ledger_balances(run, 8)
    assert ms.parse(files, output, mode="text", refresh="text").summary.documents_written == 0
