"""Single-page rows, for the lazy steps. A row carries its text layer as it was read among its neighbours."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import Status
from mineru_spark.core.options import Options
from mineru_spark.core.records import Block, Error, Page, Window
from mineru_spark.pdf import split
from mineru_spark.pdf.text_layer import text_blocks as read_text_layer
from mineru_spark.worker.job import Job
from mineru_spark.worker.parser import Parser
from mineru_spark.worker.pdf_steps import WindowText, in_child

_LAYER: TypeAdapter[list[Block] | Error] = TypeAdapter(list[Block] | Error)


@dataclass
class PagePdf:
    page_index: int
    pdf: bytes | None


def page_pdfs(window: Window, options: Options) -> list[PagePdf]:
    pages = []
    for index in window.pages:
        try:
            pdf = in_child(options, split.some_pages)(window.pdf, [index - window.first_page])
        except InputError:
            pdf = None
        pages.append(PagePdf(index, pdf))
    return pages


def text_layers(window: Window, options: Options) -> list[str]:
    text = WindowText(window, options)

    def layer(index: int) -> list[Block] | Error:
        try:
            return text.blocks(index)
        except InputError as error:
            return Error.caught(error)

    return [_LAYER.dump_json(layer(index)).decode() for index in window.pages]


async def parse_page_row(parser: Parser, job: Job, pdf: bytes | None, index: int, text_layer: str | None) -> Page:
    if pdf is None:
        return Page(int(index), Status.FAILED, Error.of(Code.CORRUPT, "The page could not be cut from its file."))

    def text_blocks() -> list[Block]:
        if text_layer is None:  # mode "vlm" wants it only after the model has looped
            return in_child(job.options, read_text_layer)(pdf, range(1))[0]
        layer = _LAYER.validate_json(text_layer)
        if isinstance(layer, Error):
            raise InputError(Code(layer.code), layer.message)
        return layer

    return await parser.page(job, pdf, int(index), int(index), text_blocks)
