"""Page rows that a release saved. `python -m tests.support.page_rows FOLDER` saves those of the installed package."""

import sys
from pathlib import Path

import pyarrow.parquet as pq

import mineru_spark as ms
from tests.support.office import word_file
from tests.support.pdfs import PROSE, ROOT, drawn, marked_pdf, write_lines

SAVED = ROOT / "tests" / "fixtures" / "page_rows"
RUNNING_HEADER = "Harbour survey of the eastern channel"
WORD_TEXT = "The pilots meet on Monday."


def _report_page(canvas, index):
    canvas.setFont("Helvetica", 9)
    canvas.drawString(72, 810, RUNNING_HEADER)
    canvas.setFont("Helvetica-Bold", 16)
    canvas.drawString(72, 740, ("Depths", "Tides", "Dues")[index])
    write_lines(canvas, [*PROSE[:2], f"large vessels may only enter after {('dawn', 'noon', 'dusk')[index]}."])
    if index == 2:
        canvas.setFont("Helvetica", 11)
        canvas.grid([72, 200, 300], [620, 600, 580, 560])
        for y, row in zip((606, 586, 566), [("Vessel", "Fee"), ("Barge", "120"), ("Tanker", "950")], strict=True):
            canvas.drawString(76, y, row[0])
            canvas.drawString(204, y, row[1])


def _form_page(canvas, _):
    write_lines(canvas)
    canvas.drawString(72, 604, "Vessel")
    canvas.acroForm.textfield(name="vessel", tooltip="Vessel", value="Albatross", x=120, y=598, width=120, height=18)


def files():
    """A file of each kind that gives a row another form. The Word file is bad input to a release that reads none."""
    return {
        "report.pdf": drawn(_report_page, pages=3),
        "form.pdf": drawn(_form_page),
        "scan.pdf": marked_pdf(1, 1),
        "blank.pdf": drawn(lambda *_: None),
        "bad.pdf": b"no",
        "note.docx": word_file(WORD_TEXT),
    }


def save(folder):
    spark = ms.get_spark(conf={"spark.master": "local[1]"})
    pages = ms.explode_pages(spark.createDataFrame(list(files().items()), "path string, content binary")).cache()
    folder.mkdir(parents=True)
    for name, rows in {"explode_pages": pages, "parse_pages": ms.parse_pages(pages, mode="text")}.items():
        pq.write_table(rows.toArrow(), folder / f"{name}.parquet", compression="zstd")


if __name__ == "__main__":
    save(Path(sys.argv[1]))
