"""Kills, changing inputs and odd columns: nothing is lost, and nothing is paid for twice."""

import itertools
import threading
import time

import pytest
from pyspark.sql import functions as F

import mineru_spark as ms
from mineru_spark.spark.files.access import locate
from mineru_spark.spark.files.local import LocalFiles
from mineru_spark.spark.job import pending, results, update
from mineru_spark.spark.storage import staging
from mineru_spark.spark.storage.formats.delta import DeltaTable
from mineru_spark.spark.storage.formats.parquet import ParquetTable
from mineru_spark.spark.storage.locking import fence
from mineru_spark.spark.storage.locking.lock import writing
from tests.support.pdfs import folder_of, marked_markdown, marked_pdf, picture_of, scan_of, text_pdf
from tests.support.running import assert_ledger_balances, wait_until
from tests.support.server import Status, granite

pytestmark = pytest.mark.long
SLOW = pytest.mark.slow


class Killed(Exception):
    pass


@pytest.fixture
def folder(tmp_path):
    return folder_of(tmp_path / "in", {"a.pdf": marked_pdf(1, 3), "b.pdf": marked_pdf(2, 2)})


@pytest.fixture
def parse(spark, model, folder, tmp_path):
    return lambda **options: ms.parse(ms.read_pdfs(spark, folder), tmp_path / "out", **model | options)


def kill_at(patch, step, *methods):
    """The call with that number, counted over all these methods, and every later one fails."""
    calls = itertools.count()

    def dying(original):
        def call(*args):
            if next(calls) >= step:
                raise Killed
            return original(*args)

        return call

    for owner, name in methods:
        patch.setattr(owner, name, dying(getattr(owner, name)))


@pytest.mark.parametrize("format", ["parquet", pytest.param("delta", marks=SLOW)])
@pytest.mark.parametrize("step", [*(pytest.param(step, marks=SLOW) for step in range(3)), 3])
@pytest.mark.parametrize("change", [{"page_range": "1"}, pytest.param({"delete_missing": True}, marks=SLOW)], ids=str)
def test_a_kill_between_tables_loses_no_page(parse, server, folder, tmp_path, monkeypatch, format, step, change):
    parse(format=format)
    if "delete_missing" in change:
        (folder / "a.pdf").rename(tmp_path / "a.pdf")
    with monkeypatch.context() as patch, pytest.raises(Killed):
        kill_at(patch, step, (ParquetTable, "replace"), (DeltaTable, "replace"))
        parse(**change)
    if "delete_missing" in change:
        (tmp_path / "a.pdf").rename(folder / "a.pdf")
    run = parse()
    assert_ledger_balances(run, 2)
    assert (run.blocks.count(), len(server.requests)) == (5, 5)


@pytest.mark.parametrize("step", [1, *(pytest.param(step, marks=SLOW) for step in (0, 2, 3))])
def test_without_atomic_renames_nothing_is_overwritten_or_lost(parse, folder, tmp_path, monkeypatch, step):
    for module in (staging, fence):
        monkeypatch.setattr(module, "renames_atomically", lambda _: False)
    move = LocalFiles.move

    def move_to_a_new_name(files, source, target):
        assert not files.exists(target)
        move(files, source, target)

    monkeypatch.setattr(LocalFiles, "move", move_to_a_new_name)
    parse(commit_pages=100)
    folder_of(folder, {"a.pdf": marked_pdf(2, 2)})
    with monkeypatch.context() as patch, pytest.raises(Killed):
        delete, steps = LocalFiles.delete, itertools.count()

        def die_at_a_tables_file(files, path):
            if path.endswith(".parquet") and next(steps) >= step:
                raise Killed
            delete(files, path)

        patch.setattr(LocalFiles, "delete", die_at_a_tables_file)
        parse()
    run = parse()
    assert_ledger_balances(run, 2)
    assert [row.markdown for row in run.documents.collect()] == [marked_markdown(2, 2)] * 2 and run.blocks.count() == 4


def test_columns_named_like_sparks_or_ours_come_through(spark, folder, tmp_path, model):
    def parse():
        plain = spark.read.format("binaryFile").load(str(folder))
        pdfs = plain.select("*", "_metadata", F.lit("feed").alias("_source"), F.lit(7).alias("_file"))
        return ms.parse(pdfs, tmp_path / "out", **model)

    parse()
    folder_of(folder, {"a.pdf": marked_pdf(3, 1)})
    run = parse()
    rows = run.documents.orderBy("doc_id").collect()
    assert [(row["_metadata"].file_name, row["_source"], row["_file"]) for row in rows] == [
        ("a.pdf", "feed", 7),
        ("b.pdf", "feed", 7),
    ]
    assert {file.suffix for file in (tmp_path / "out/documents").iterdir()} == {".parquet"}


def test_a_run_without_the_password_keeps_what_one_with_it_read(spark, tmp_path):
    pdfs = ms.read_pdfs(spark, folder_of(tmp_path / "in", {"a.pdf": text_pdf(["Sealed."], encrypt="secret")}))
    ms.parse(pdfs, tmp_path / "out", mode="text", password="secret")
    with pytest.warns(RuntimeWarning, match="keep their earlier rows"):
        run = ms.parse(pdfs, tmp_path / "out", mode="text", chunk_size=60)
    assert [(row.status, row.markdown) for row in run.documents.collect()] == [("ok", "Sealed.")]


def test_an_input_that_changes_during_a_run(spark, tmp_path, monkeypatch):
    """A row that has gone is unreadable, and one that has come is left for the next run."""
    lots = pending.Pending.round_inputs

    def changed(self, slots):
        later = spark.createDataFrame([(name, text_pdf()) for name in "bc"], "path string, content binary")
        self.inputs.frame = later.withColumn("doc_id", F.col("path"))
        return lots(self, slots)

    monkeypatch.setattr(pending.Pending, "round_inputs", changed)
    pdfs = spark.createDataFrame([(name, text_pdf()) for name in "ac"], "path string, content binary")
    documents = ms.parse(pdfs, tmp_path, mode="text").documents
    assert dict(documents.select("doc_id", "error.code").collect()) == {"a": "unreadable", "c": None}


def test_a_raised_limit_retries_what_it_refused(spark, tmp_path, model):
    pdfs = ms.read_pdfs(spark, folder_of(tmp_path / "in", {"a.pdf": scan_of(picture_of(text_pdf()))}))
    assert ms.parse(pdfs, tmp_path / "out", **model, max_image_megapixels=1).summary.pages_by_error == {"too_large": 1}
    assert ms.parse(pdfs, tmp_path / "out", **model).summary.pages_by_status == {"ok": 1}


def test_another_model_behind_the_url_is_told_and_not_paid_for(parse, server):
    parse()
    server.models = ["another"]
    with pytest.warns(RuntimeWarning, match="now serves another, but stored pages came from scripted"):
        assert parse().summary.pages_parsed == 0


def test_a_stream_waits_for_a_batch_beside_it(spark, model, folder, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("mineru_spark.spark.api.stream.BUSY_PAUSE_SECONDS", 0.2)
    caplog.set_level("INFO", "mineru_spark")
    with writing(*locate(spark, tmp_path / "out")):
        query = ms.parse_stream(ms.read_pdfs(spark, folder, streaming=True), tmp_path / "out", **model)
        assert wait_until(lambda: "The stream waits" in caplog.text, 120)
    query.awaitTermination()
    assert_ledger_balances(ms.open_output(spark, tmp_path / "out"), 2)


def test_rounds_overlap_and_a_copy_in_a_later_round_costs_nothing(parse, server, folder, monkeypatch):
    monkeypatch.setattr(pending, "ROUND_DOCUMENTS", 2)
    monkeypatch.setattr(update, "LEAST_PAGES_PER_SLOT", 1)
    monkeypatch.setattr(update, "FIRST_PIECE_BATCHES", 1)
    monkeypatch.setattr(results, "FILES_WORTH_MERGING", 1)
    folder_of(folder, {"c.pdf": marked_pdf(1, 3), "d.pdf": marked_pdf(4, 3), "e.pdf": marked_pdf(2, 2)})
    later_round_began, overlapped = threading.Event(), []

    def answer(request):
        if "Document 4" in granite(request):
            later_round_began.set()
        elif "Document 2 page 0" in granite(request):
            overlapped.append(later_round_began.wait(120))
        return granite(request)

    server.answer = answer
    run = parse(max_in_flight=1)
    assert_ledger_balances(run, 5)
    assert (overlapped, set(server.marks().values()), run.summary.pages_parsed) == ([True], {1}, 8)
    assert len(run.page_results.read().inputFiles()) == 2  # one for each round with new pages
    summary = parse(chunk_size=60).summary
    assert (summary.documents_written, summary.pages_parsed) == (5, 0)


def test_a_fatal_error_costs_only_the_pieces_under_way(spark, server, model, tmp_path, monkeypatch):
    monkeypatch.setattr(update, "PIECE_DEADLINE_SECONDS", 0.5)
    pdfs = ms.read_pdfs(spark, folder_of(tmp_path / "in", {"a.pdf": marked_pdf(1, 8)}))

    def answer(request):
        time.sleep(0.3)
        return Status(401) if len(server.requests) > 5 else granite(request)

    server.answer = answer
    with pytest.raises(ms.EngineError):
        ms.parse(pdfs, tmp_path / "out", **model, max_in_flight=1)
    server.answer = granite
    run = ms.parse(pdfs, tmp_path / "out", **model)
    assert_ledger_balances(run, 1)
    assert run.summary.pages_reused >= 4


@pytest.mark.parametrize("format", ["parquet", pytest.param("delta", marks=SLOW)])
def test_maintain_compacts_and_keeps_every_paid_page(spark, parse, server, folder, tmp_path, format):
    server.answer = lambda request: Status(400) if "1 page 1" in granite(request) else granite(request)
    parse(format=format)
    server.answer = granite
    folder_of(folder, {"c.pdf": marked_pdf(3, 1)})
    before = sorted(parse().pages.collect())
    stale, theirs = (tmp_path / "out/images" / name for name in ("0123456789abcdef-p0-b0-01234567.jpg", "logo.jpg"))
    folder_of(stale.parent, {stale.name: b"", theirs.name: b""})

    done = ms.maintain(spark, tmp_path / "out")
    assert (done.results_dropped, done.images_dropped, stale.exists(), theirs.exists()) == (1, 1, False, True)
    output = ms.open_output(spark, tmp_path / "out")
    assert sorted(output.pages.collect()) == before
    assert [len(table.inputFiles()) for table in (output.runs, output.page_results.read())] == [1, 1]
    server.requests.clear()
    assert (parse(chunk_size=60).summary.documents_written, server.requests) == (3, [])
