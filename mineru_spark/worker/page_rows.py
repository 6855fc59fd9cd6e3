"""Single-page rows, for the lazy steps. A row carries its text layer as it was read among its neighbours."""

from dataclasses import dataclass

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import Status
from mineru_spark.core.options import Options
from mineru_spark.core.page_facts import PageFacts
from mineru_spark.core.records import Error, Page, Window
from mineru_spark.worker.carried_layer import CarriedLayer, layer_json
from mineru_spark.worker.child_calls import window_content
from mineru_spark.worker.job import Job
from mineru_spark.worker.pages.furniture import mark_furniture
from mineru_spark.worker.pages.ocr_steps import with_ocr
from mineru_spark.worker.pages.window_text import WindowText
from mineru_spark.worker.parser import Parser, charge

_NOT_CUT = Error.of(Code.CORRUPT, "The page could not be cut from its file.")


@dataclass
class PdfPage:
    """One page as a file of its own, or the error that took its place. These are the rows of SQL's `pdf_pages`."""

    page_index: int | None
    page_pdf: bytes | None
    error: Error | None = None


def page_pdfs(window: Window, options: Options) -> list[PdfPage]:
    """Cuts a window into its wanted pages."""
    content, pages = window_content(window.pdf, options), []
    for index in window.pages:
        try:
            pages.append(PdfPage(index, content.single_page(index - window.first_page)))
        except InputError:
            pages.append(PdfPage(index, None, _NOT_CUT))
    return pages


def text_layers(window: Window, options: Options) -> list[str]:
    """Returns the column `_text_layer` for each page of a window. Only PDF pages have one."""
    if not window_content(window.pdf, options).is_pdf:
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
    """Parses one row of `explode_pages`, using the text layer that the row carries."""
    if pdf is None:
        return Page(int(index), Status.FAILED, _NOT_CUT)
    carried = CarriedLayer(text_layer)

    def facts() -> PageFacts:
        read = carried.facts(job.options, pdf)
        if job.options.uses_ocr:
            read = with_ocr(read, job.options, pdf, 0)
            if read.is_ocr_alone:
                mark_furniture(read.drafts, list)
        return read

    return charge([await parser.page(job, pdf, int(index), int(index), facts)], carried.cpu_seconds)[0]
