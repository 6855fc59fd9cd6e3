"""Single-page rows, for the lazy steps. A row carries its text layer as it was read among its neighbours."""

from dataclasses import dataclass

from mineru_spark.core import ready_pages
from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import Status
from mineru_spark.core.options import Options
from mineru_spark.core.page_facts import PageFacts
from mineru_spark.core.records import Error, Page, Window
from mineru_spark.formats.pdf import split
from mineru_spark.worker.carried_layer import CarriedLayer, layer_json
from mineru_spark.worker.job import Job
from mineru_spark.worker.pages.furniture import mark_furniture
from mineru_spark.worker.pages.ocr_steps import with_ocr
from mineru_spark.worker.pages.window_text import WindowText
from mineru_spark.worker.parser import Parser, charge
from mineru_spark.worker.pdf_steps import in_child


@dataclass
class PagePdf:
    page_index: int
    pdf: bytes | None


def page_pdfs(window: Window, options: Options) -> list[PagePdf]:
    if ready_pages.are_ready(window.pdf):
        ready = ready_pages.unpacked(window.pdf)
        return [PagePdf(index, ready_pages.packed([ready[index - window.first_page]])) for index in window.pages]
    pages = []
    for index in window.pages:
        try:
            pdf = in_child(options, split.some_pages)(window.pdf, [index - window.first_page])
        except InputError:
            pdf = None
        pages.append(PagePdf(index, pdf))
    return pages


def text_layers(window: Window, options: Options) -> list[str]:
    """The column `_text_layer` for each page of a window. An Office file has none."""
    if ready_pages.are_ready(window.pdf):
        return []
    # The step that parses may have another mode.
    text = WindowText(window, options.model_copy(update={"mode": "text"}))

    def layer(index: int) -> PageFacts | Error:
        try:
            return text.facts(index)
        except InputError as error:
            return Error.caught(error)

    layers = [layer(index) for index in window.pages]
    costs = (window.split_cpu_seconds + seconds for seconds in text.cpu_seconds(window.pages))
    return list(map(layer_json, layers, costs))


async def parse_page_row(parser: Parser, job: Job, pdf: bytes | None, index: int, text_layer: str | None) -> Page:
    if pdf is None:
        return Page(int(index), Status.FAILED, Error.of(Code.CORRUPT, "The page could not be cut from its file."))
    carried = CarriedLayer(text_layer)

    def facts() -> PageFacts:
        read = carried.facts(job.options, pdf)
        if job.options.uses_ocr:
            read = with_ocr(read, job.options, pdf, 0)
            if read.is_ocr_alone:
                mark_furniture(read.drafts, list)
        return read

    return charge([await parser.page(job, pdf, int(index), int(index), facts)], carried.cpu_seconds)[0]
