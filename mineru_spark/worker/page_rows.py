"""Single-page rows, for the lazy steps. A row carries its text layer as it was read among its neighbours."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from mineru_spark.core import ready_pages
from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import Status
from mineru_spark.core.options import Options
from mineru_spark.core.page_facts import PageFacts
from mineru_spark.core.records import Error, Page, Window
from mineru_spark.pdf import split
from mineru_spark.worker.furniture import mark_furniture
from mineru_spark.worker.job import Job
from mineru_spark.worker.ocr_steps import with_ocr
from mineru_spark.worker.parser import Parser
from mineru_spark.worker.pdf_steps import in_child
from mineru_spark.worker.window_text import WindowText, facts_of

_LAYER: TypeAdapter[PageFacts | Error] = TypeAdapter(PageFacts | Error)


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
    if ready_pages.are_ready(window.pdf):
        return []
    # The step that parses may have another mode.
    text = WindowText(window, options.model_copy(update={"mode": "text"}))

    def layer(index: int) -> PageFacts | Error:
        try:
            return text.facts(index)
        except InputError as error:
            return Error.caught(error)

    return [_LAYER.dump_json(layer(index)).decode() for index in window.pages]


async def parse_page_row(parser: Parser, job: Job, pdf: bytes | None, index: int, text_layer: str | None) -> Page:
    if pdf is None:
        return Page(int(index), Status.FAILED, Error.of(Code.CORRUPT, "The page could not be cut from its file."))

    def facts() -> PageFacts:
        if not job.options.uses_ocr:
            return carried()
        read = with_ocr(carried(), job.options, pdf, 0)
        if read.is_ocr_alone:
            mark_furniture(read.drafts, list)
        return read

    def carried() -> PageFacts:
        if text_layer is None:
            return facts_of(job.options, pdf, 0, with_text=False)
        layer = _LAYER.validate_json(text_layer)
        if isinstance(layer, Error):
            raise InputError(Code(layer.code), layer.message)
        return layer

    return await parser.page(job, pdf, int(index), int(index), facts)
