"""`delete_missing` removes only what lay within the run's input and is really gone."""

import pytest
from pyspark.sql import functions as F

import mineru_spark as ms
from mineru_spark.core.options import Options
from mineru_spark.spark.job.pending import Pending
from mineru_spark.spark.job.removal import Removal, _walk_all
from mineru_spark.spark.sources.origin import search_of
from tests.support.pdfs import folder_of

KEPT = ["a/1.pdf", "a/2.pdf", "a/kept.docx", "ab/1.pdf", "b/1.pdf"]
GONE = ["a/gone.pdf", "a/gone.docx", "a/deep/gone.pdf", "ab/gone.pdf", "b/gone.pdf", "c/gone.pdf"]


@pytest.fixture(scope="module")
def lake(spark, tmp_path_factory):
    """A folder that was parsed whole into `out` beside it, and has since lost the files GONE."""
    lake = tmp_path_factory.mktemp("removal") / "lake"
    for name in KEPT + GONE:
        (lake / name).parent.mkdir(parents=True, exist_ok=True)
        (lake / name).touch()
    ms.parse(ms.read_pdfs(spark, lake, file_types="all"), lake.parent / "out", mode="text")
    for name in GONE:
        (lake / name).unlink()
    return lake


def binary_files(spark, folder):
    folder_of(folder, {"1.pdf": b"x"})  # Spark's reader omits an empty file
    return spark.read.format("binaryFile").load(str(folder))


INPUTS = {
    "folder": (lambda read, *_: read("a"), ["a/deep/gone.pdf", "a/gone.pdf"]),
    "other types": (lambda read, *_: read("a", file_types="docx"), ["a/gone.docx"]),
    "glob": (lambda read, *_: read("{a,b}/*.pdf"), ["a/gone.pdf", "b/gone.pdf"]),
    "file": (lambda read, *_: read("a/1.pdf"), []),
    "filtered": (lambda read, *_: read("a").where("path LIKE '%1.pdf'"), ["a/deep/gone.pdf", "a/gone.pdf"]),
    "union": (lambda read, *_: read("ab").union(read("b")), ["ab/gone.pdf", "b/gone.pdf"]),
    "emptied": (lambda read, *_: read("c", allow_empty=True), ["c/gone.pdf"]),
    "binaryFile": (lambda _, spark, lake: binary_files(spark, lake / "a"), sorted(GONE[:3])),
    "empty binaryFile": (lambda _, spark, lake: binary_files(spark, lake / "a").where("length < 0"), []),
    "table": (
        lambda _, spark, lake: spark.createDataFrame([("new", b"")], "doc_id string, content binary"),
        sorted(KEPT + GONE),
    ),
}


@pytest.mark.parametrize("kind", INPUTS)
def test_what_each_kind_of_input_removes(spark, lake, kind):
    make, expected = INPUTS[kind]
    pdfs = make(lambda name, **options: ms.read_pdfs(spark, f"{lake}/{name}", **options), spark, lake)
    output, options = ms.open_output(spark, lake.parent / "out"), Options.of({"mode": "text", "delete_missing": True})
    with Pending(pdfs, output, options, options.fingerprint()) as pending:
        removal = Removal.plan(pdfs, pending, output, options)
    assert sorted(row.doc_id.removeprefix(f"file:{lake}/") for row in removal.doc_ids.collect()) == expected
    assert (removal.count, removal.limit) == (len(expected), 5)


def test_a_file_behind_a_link_is_still_there(spark, tmp_path):
    (tmp_path / "current").symlink_to(folder_of(tmp_path / "v2", {"a.pdf": b"a"}))
    found = _walk_all(spark, [f"file://{tmp_path}/", f"file://{tmp_path}/current/"], must_list=True)
    assert f"file://{tmp_path}/current/a.pdf" in [path for path, _, _ in found]


@pytest.mark.slow
def test_too_many_are_refused_before_anything_changes(spark, tmp_path):
    folder, out = folder_of(tmp_path / "in", {f"{name}.pdf": b"" for name in "abcd"}), tmp_path / "out"
    ms.parse(ms.read_pdfs(spark, folder), out, mode="text")
    folder.rename(tmp_path / "moved")
    pdfs = ms.read_pdfs(spark, folder_of(folder, {"new.pdf": b"", "a.txt": b"abc", "._new.pdf": b"x"}))
    stored = {file: file.stat().st_mtime_ns for file in out.rglob("*.parquet")}
    with pytest.raises(ms.UsageError, match="remove 4 documents, and max_removed allows 3"):
        ms.parse(pdfs, out, mode="text", delete_missing=True)
    assert {file: file.stat().st_mtime_ns for file in out.rglob("*.parquet")} == stored
    assert "4 documents, of at most 3; parse would refuse" in str(
        ms.estimate(pdfs, out, mode="text", delete_missing=True)
    )

    run = ms.parse(pdfs.withColumn("source", F.lit("feed")), out, mode="text", delete_missing=True, max_removed=4)
    assert (run.summary.documents_removed, run.documents.count(), search_of(run.documents)) == (4, 1, None)
    assert sorted(map(tuple, run.skipped.select("path", "length", "reason").collect())) == [
        (f"file:{folder}/._new.pdf", 1, "companion"),
        (f"file:{folder}/a.txt", 3, "file_type"),
    ]
