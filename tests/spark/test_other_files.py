"""Office files and OCR in a job."""

import pytest
from pyspark.sql import functions as F

import mineru_spark as ms
from benchmarks.accuracy.scans import scanned
from tests.support.office import deck, word_file
from tests.support.pdfs import PROSE, drawn, folder_of, marked_pdf, picture_of, text_pdf, write_lines


def test_office_files_are_named_and_then_taken(spark, model, tmp_path):
    picture = picture_of(marked_pdf(1, 1))
    files = {"a.pdf": text_pdf(), "b.docx": word_file("Text.", picture=picture), "c.PPTX": deck("One", "Two")}
    folder = folder_of(tmp_path / "in", files | {"~$b.docx": b"lock", "d.txt": b"x", "e.pdf": word_file("Misnamed.")})
    summary = ms.parse(ms.read_pdfs(spark, folder), tmp_path / "out", mode="text", images=True).summary
    assert summary.files_passed_over_by_type == {"docx": 1, "pptx": 1, "txt": 1, "other": 1}
    assert "--file-types all" in str(summary) and "takes docx, pptx" in str(summary)
    pdfs = ms.read_pdfs(spark, folder, file_types="all")
    run = ms.parse(pdfs, tmp_path / "out", mode="text", images=True)
    assert (run.summary.documents_by_status, run.summary.pages_parsed, run.summary.images_failed) == ({"ok": 5}, 4, 0)
    assert len(list((tmp_path / "out/images").iterdir())) == 1 and "About Two" in ms.preview(run, "c.PPTX", 1).html
    slides = ms.read_pdfs(spark, folder, file_types=["pptx"])
    (lazy,) = ms.assemble_documents(ms.parse_pages(ms.explode_pages(slides), mode="vlm", **model)).collect()
    assert lazy.markdown == ms.parse_file(folder / "c.PPTX").markdown
    with pytest.raises(ms.UsageError, match="columns of its own named"):
        ms.assemble_documents(ms.parse_pages(ms.explode_pages(slides.withColumn("cells", F.lit(1))), mode="text"))


@pytest.mark.long
def test_a_model_takes_over_only_the_pages_that_ocr_flagged(spark, server, model, tmp_path):
    clear = scanned(drawn(lambda canvas, _: write_lines(canvas, top=150), size=(595, 220)))
    pdfs = ms.read_pdfs(spark, folder_of(tmp_path / "in", {"clear.pdf": clear, "unread.pdf": marked_pdf(1, 1)}))
    assert ms.parse(pdfs, tmp_path / "out", pipeline="ocr").summary.pages_by_error == {"needs_model": 1}
    run = ms.parse(pdfs, tmp_path / "out", **model, keep_ocr=True)
    assert (run.summary.pages_by_route, run.summary.pages_by_status) == ({"ocr": 1, "vlm": 1}, {"ok": 2})
    assert (len(server.requests), run.blocks.where("source = 'ocr'").first().content) == (1, " ".join(PROSE))
    assert ms.parse(pdfs, tmp_path / "out", **model).summary.pages_parsed == 1


def test_the_same_bytes_are_read_as_each_name_says(spark, tmp_path):
    folder = folder_of(tmp_path / "in", dict.fromkeys(["a.html", "a.md", "a.txt"], b"# One <b>two</b>"))
    run = ms.parse(ms.read_pdfs(spark, folder, file_types="all"), tmp_path / "out", mode="text")
    stored = [row.markdown for row in run.documents.orderBy("doc_id").collect()]
    assert stored == [ms.parse_file(file).markdown for file in sorted(folder.iterdir())] and len(set(stored)) == 3
