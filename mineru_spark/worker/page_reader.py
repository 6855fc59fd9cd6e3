"""Reads one page: follows its route, and asks the model where that says so."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from PIL import Image

from mineru_spark.assemble.document import finish_page
from mineru_spark.core.boxes import clamped, in_pixels, turned
from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import BlockSource, Reason, Route, Status, written
from mineru_spark.core.page_facts import TextPage
from mineru_spark.core.records import FIGURE_TYPES, Block, Error, Page
from mineru_spark.engine.chat import Reply, Request
from mineru_spark.models.protocol import Ask, ModelProtocol, Reading, ran_on
from mineru_spark.worker.agreement import check_against_layer
from mineru_spark.worker.form_values import add_form_values
from mineru_spark.worker.pdf_steps import PdfiumThread
from mineru_spark.worker.routing import PageRouter, Routed, needs_model

# A model that finds nothing on a page with less ink than this is believed.
SPECKS_INK_SHARE = 0.001
CROP_MARGIN_PIXELS = 4
_REGION_TYPES = {Reason.DISPLAY_EQUATION: "equation", Reason.DOUBTFUL_TABLE: "table"}


class PageReader:
    def __init__(
        self,
        page_index: int,
        router: PageRouter,
        pdfium: PdfiumThread,
        model: Callable[[], tuple[ModelProtocol, Ask]],
    ) -> None:
        """`model` is only called if it is needed."""
        self.page = Page(page_index)
        self._router = router
        self._pdfium = pdfium
        self._model = model
        self._reasons = [Reason.UNREADABLE]

    async def read(self) -> Page:
        started, page = time.monotonic(), self.page
        try:
            await self._follow(await self._pdfium.run(self._router.route))
        except InputError as error:
            page.error = Error.caught(error)
        page.route_reason = written(self._reasons)
        page.seconds = round(time.monotonic() - started, 3)
        return finish_page(page)

    async def _follow(self, routed: Routed) -> None:
        page, survey = self.page, routed.survey
        page.width, page.height, page.route = survey.width, survey.height, routed.route
        self._reasons = routed.reasons
        if routed.error:
            raise routed.error
        if routed.text_page:
            await self._complete(routed.text_page, routed.image)
        elif routed.image:
            await self._read_whole(routed, routed.image)
        else:
            page.status = Status.BLANK
        if routed.layer:
            for block in page.blocks:
                if block.source == BlockSource.VLM:
                    check_against_layer(block, routed.layer.text_in(block.bbox))
        add_form_values(page.blocks, survey.fields)

    async def _read_whole(self, routed: Routed, image: Image.Image) -> None:
        page, angle = self.page, routed.angle
        reading = await self._model()[0].read_page(image, self._ask)
        if ran_on(reading.error) and not routed.survey.unsound:
            with suppress(InputError):
                text_page = await self._pdfium.run(self._router.text_page, routed.survey)
                page.route = Route.HYBRID if text_page.regions else Route.TEXT
                self._reasons[0] = Reason.MODEL_LOOPED
                return await self._complete(text_page, image.rotate(-angle, expand=True))
        page.blocks, page.error = reading.blocks, reading.error
        for block in page.blocks:
            block.bbox, block.angle = turned(block.bbox, angle), (block.angle + angle) % 360
        if not page.blocks and not page.error:
            if routed.survey.ink_share > SPECKS_INK_SHARE:
                raise InputError(Code.MODEL_OUTPUT, "The model found nothing on a page that is not blank.")
            page.status = Status.BLANK

    async def _complete(self, text_page: TextPage, image: Image.Image | None) -> None:
        """Take the text layer's blocks. With an image, the model reads the regions that the layer cannot give."""
        blocks, regions = text_page.blocks, text_page.regions
        self.page.blocks = blocks
        for region in regions:
            block = blocks[region.block_index]
            block.error = Error.caught(needs_model(region.reason))
            if region.reason == Reason.BROKEN_ENCODING:
                block.content = None
        if not image:
            return
        read = await asyncio.gather(*(self._region(image, blocks[each.block_index], each.reason) for each in regions))
        for region, replacement in reversed(list(zip(regions, read, strict=True))):
            blocks[region.block_index : region.block_index + 1] = replacement

    async def _region(self, image: Image.Image, block: Block, reason: Reason) -> list[Block]:
        """The model's blocks for a region. If it fails, the text layer's block stays, with the error."""
        protocol, pixels = self._model()[0], in_pixels(block.bbox, image.size, CROP_MARGIN_PIXELS)
        crop = image.crop(pixels).rotate(block.angle, expand=True)
        try:
            reading = await protocol.read_region(crop, _REGION_TYPES.get(reason, "page"), self._ask)
        except InputError as error:
            reading = Reading(error=Error.caught(error))
        error_found = reading.error or next((each.error for each in reading.blocks if each.error), None)
        found = [each for each in reading.blocks if each.content]
        if not found or (error_found and block.content):
            is_only_a_picture = block.type in FIGURE_TYPES and not error_found
            nothing = Error.of(Code.MODEL_OUTPUT, "The model found nothing in the region.")
            block.error = None if is_only_a_picture else error_found or nothing
            return [block]
        left, top, right, bottom = pixels
        for each in found:
            x0, y0, x1, y1 = turned(each.bbox, block.angle)
            xs = [(left + x * (right - left)) / image.width for x in (x0, x1)]
            ys = [(top + y * (bottom - top)) / image.height for y in (y0, y1)]
            each.bbox, each.angle = clamped((xs[0], ys[0], xs[1], ys[1])), (each.angle + block.angle) % 360
            # The edge of a crop is not the edge of the page.
            each.type = "text" if each.type in ("header", "footer", "page_number") else each.type
        found[-1].error = found[-1].error or reading.error
        if block.type in FIGURE_TYPES:
            block.content = block.error = None
            return [block, *found]
        return found

    async def _ask(self, request: Request) -> Reply:
        reply = await self._model()[1](request)
        self.page.prompt_tokens += reply.prompt_tokens
        self.page.completion_tokens += reply.completion_tokens
        if reply.cpu_fallback:
            self._reasons.append(Reason.CPU_FALLBACK)
        return reply
