"""A newer file that fails leaves the rows of the last good one."""

import pytest

import mineru_spark as ms
from tests.support.pdfs import folder_of, text_pdf


@pytest.mark.parametrize("format", ["parquet", pytest.param("delta", marks=pytest.mark.slow)])
def test_a_truncated_upload_keeps_the_good_rows(spark, tmp_path, format):
    def parse(files):
        pdfs = ms.read_pdfs(spark, folder_of(tmp_path / "in", files))
        return ms.parse(pdfs, tmp_path / "out", mode="text", format=format)

    def by_name(table, *columns):
        return {row[0].rpartition("/")[2]: row[1:] for row in table.select("doc_id", *columns).collect()}

    first = parse({"a.pdf": text_pdf(["Good."]), "b.pdf": text_pdf(["Before."]), "c.pdf": b"Never good."})
    run = parse({"a.pdf": text_pdf(["Newer."])[:400], "b.pdf": text_pdf(["And after."]), "c.pdf": b"Still not good."})
    then, now = first.summary.run_id, run.summary.run_id
    assert by_name(run.documents, "status", "error.code", "markdown", "run_id") == {
        "a.pdf": ("stale", "corrupt", "Good.", now),
        "b.pdf": ("ok", None, "And after.", now),
        "c.pdf": ("failed", "not_pdf", None, now),
    }
    assert by_name(run.chunks, "text") == {"a.pdf": ("Good.",), "b.pdf": ("And after.",)}
    assert by_name(run.pages, "run_id") == {"a.pdf": (then,), "b.pdf": (now,)}
    assert run.summary.failed_share == pytest.approx(2 / 3)
    if format == "parquet":
        assert by_name(parse({"a.pdf": b""}).documents, "status", "error.code")["a.pdf"] == ("stale", "empty")
        run = parse({"a.pdf": text_pdf(["Newer."])})
        assert by_name(run.documents, "status", "error", "markdown")["a.pdf"] == ("ok", None, "Newer.")
