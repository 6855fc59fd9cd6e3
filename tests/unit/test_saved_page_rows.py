"""The rows of `explode_pages` parse alike, whichever release saved them."""

import json
from dataclasses import dataclass, make_dataclass

import pyarrow.parquet as pq
import pytest

from mineru_spark import Options
from mineru_spark.core.labels import Route, Status
from mineru_spark.worker import carried_layer
from mineru_spark.worker.file_steps import split_file
from mineru_spark.worker.job import Job
from mineru_spark.worker.page_rows import page_pdfs, parse_page_row, text_layers
from mineru_spark.worker.parser import Parser
from tests.support.page_rows import RUNNING_HEADER, SAVED, files
from tests.support.pdfs import PROSE, drawn, text_pdf, write_lines
from tests.support.running import parse_file


def parsed(rows, **options):
    parser, job = Parser(8), Job.of(Options.of(options))
    return list(parser.map(lambda row: parse_page_row(parser, job, *row), rows))


def exploded(content):
    (window,) = split_file(content, None, Options()).windows
    pages, layers = page_pdfs(window, Options()), text_layers(window, Options())
    return [(page.page_pdf, page.page_index, layer) for page, layer in zip(pages, layers, strict=True)]


def reading(page):
    blocks = [(block.type, block.content) for block in page.blocks]
    return page.status, page.route, blocks, [(field.name, field.value) for field in page.form_fields]


@pytest.mark.parametrize("records_have_changed", [False, True])
@pytest.mark.parametrize("release", sorted(folder.name for folder in SAVED.iterdir()))
def test_saved_rows_read_as_their_files_do(release, records_have_changed, model, monkeypatch):
    if records_have_changed:
        monkeypatch.setattr(carried_layer, "VERSION", "next")
    rows = [row for row in pq.read_table(SAVED / release / "explode_pages.parquet").to_pylist() if row["page_pdf"]]
    pages = parsed([(row["page_pdf"], row["page_index"], row["_text_layer"]) for row in rows], **model)
    whole = {name: parse_file(content, **model).pages for name, content in files().items()}
    assert list(map(reading, pages)) == [reading(whole[row["doc_id"]][row["page_index"]]) for row in rows]
    headers = [block.content for page in pages for block in page.blocks if block.type == "header"]
    assert headers == [RUNNING_HEADER] * 3


def test_a_later_release_keeps_what_neighbours_and_bookmarks_showed():
    def draw(canvas, index):
        canvas.drawString(72, 810, RUNNING_HEADER)
        write_lines(canvas, [("Soundings", "Moorings")[index]], top=730)
        write_lines(canvas, PROSE[index:])
        canvas.bookmarkPage(str(index))
        canvas.addOutlineEntry(("Soundings", "Moorings")[index], str(index))

    rows = exploded(drawn(draw, pages=2))
    changed = {"version": "other", "facts": {"of": "another form"}}
    later = parsed([(pdf, at, json.dumps(json.loads(layer) | changed)) for pdf, at, layer in rows], mode="text")
    assert [page.blocks for page in later] == [page.blocks for page in parsed(rows, mode="text")]
    assert [block.type for block in later[0].blocks] == ["header", "title", "text"]


def test_a_layer_of_this_version_is_not_read_again():
    ((_, _, layer),) = exploded(text_pdf(["Carried."]))
    assert parsed([(text_pdf(["Drawn."]), 0, layer)], mode="text")[0].markdown == "Carried."


def test_a_page_whose_saved_layer_is_an_error_is_tried_again():
    layer = json.dumps({"code": "timeout", "message": "PDFium took over 120 s."})
    assert parsed([(text_pdf(["Read."]), 0, layer)], mode="text")[0].markdown == "Read."


def test_the_version_follows_a_records_fields_but_not_its_name():
    @dataclass
    class Record:
        routes: list[Route] | None

    def shape(*fields):
        return carried_layer.shape_of(make_dataclass("Renamed", fields))

    before = carried_layer.shape_of(Record)
    assert shape(("routes", list[Route] | None)) == before
    assert before not in (shape(("ways", list[Route] | None)), shape(("routes", list[Status] | None)))
