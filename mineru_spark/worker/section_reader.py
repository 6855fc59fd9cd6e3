"""Reads pages with MinerU 4, which takes several at once, as a PDF, and makes its own choices within them."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from mineru_spark.assemble.document import finish_page
from mineru_spark.core.docvortex_blocks import block_of
from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.options import Options
from mineru_spark.core.page_facts import Survey, SurveyDrawing
from mineru_spark.core.records import Error, Page
from mineru_spark.engine.chat import Reply, Request
from mineru_spark.worker.form_values import add_form_values
from mineru_spark.worker.page_reader import CPU_FALLBACK, SPECKS_INK_SHARE
from mineru_spark.worker.pdf_steps import call_pdfium

Surveyed = tuple[Page, Survey]
_PARSE_MODES = {"hybrid": "txt", "vlm": "ocr"}


@dataclass
class MinerU4Reader:
    options: Options
    pdf: bytes
    first_page: int
    off_loop: Callable[..., Awaitable[Any]]
    ask: Callable[[Request], Awaitable[Reply]]

    async def read(self, indexes: list[int]) -> list[Page]:
        """We judge each page's text layer, since MinerU gives one verdict for a whole PDF."""
        started, pages = time.monotonic(), [Page(index) for index in indexes]
        surveys = [await self.off_loop(survey_page, page, self.options, self.pdf, self.first_page) for page in pages]
        surveyed = list(zip(pages, surveys, strict=True))
        groups = ([each for each in surveyed if each[0].route == route] for route in _PARSE_MODES)
        await asyncio.gather(*map(self._read_together, filter(None, groups)))
        for page in pages:
            page.seconds = round(time.monotonic() - started, 3)
        return list(map(finish_page, pages))

    async def _read_together(self, group: list[Surveyed]) -> None:
        first, positions = group[0][0], [page.page_index - self.first_page for page, _ in group]
        try:
            pdf = await self.off_loop(call_pdfium, self.options, "split.some_pages", self.pdf, positions)
            reply = await self.ask(Request(pdf, "", sampling={"parse_mode": _PARSE_MODES[first.route]}))
            if len(found := json.loads(reply.text)) != len(group):
                raise InputError(Code.MODEL_OUTPUT, f"MinerU gave {len(found)} pages for {len(group)}.")
        except InputError as error:
            if len(group) == 1:
                first.error = Error.caught(error)
            else:  # one bad page must not cost its neighbours
                await asyncio.gather(*(self._read_together([each]) for each in group))
            return
        for (page, survey), entries in zip(group, found, strict=True):
            _fill(page, survey, entries)
            page.route_reason += CPU_FALLBACK * reply.cpu_fallback


def survey_page(page: Page, options: Options, pdf: bytes, first_page: int) -> Survey | None:
    """Give a page its size and route, or its error."""
    drawing = SurveyDrawing(options.max_image_megapixels)
    try:
        survey: Survey = call_pdfium(options, "survey.survey", pdf, page.page_index - first_page, drawing)
    except InputError as error:
        page.error = Error.caught(error)
        return None
    page.width, page.height = survey.width, survey.height
    if survey.blank:
        page.status = page.route_reason = "blank"
    elif reason := "mode_vlm" if options.mode == "vlm" else survey.unsound:
        page.route, page.route_reason = "vlm", reason
    else:
        page.route, page.route_reason = "hybrid", "mineru4"
    return survey


def _fill(page: Page, survey: Survey, entries: list[dict[str, Any]]) -> None:
    page.blocks = list(map(block_of, entries))
    for block in page.blocks:
        if page.route == "vlm" or block.type == "equation":
            block.source = "vlm"
        if block.type in ("equation", "table") and not block.content:
            block.error = Error.of(Code.MODEL_OUTPUT, f"MinerU found this {block.type} but did not read it.")
    add_form_values(page.blocks, survey.fields)
    if not page.blocks and survey.ink_share > SPECKS_INK_SHARE:
        page.error = Error.of(Code.MODEL_OUTPUT, "MinerU found nothing on a page that is not blank.")
    elif not page.blocks:
        page.status = "blank"
