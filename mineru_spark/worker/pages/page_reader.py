"""Reads one page: follows its route, and asks the model where that says so."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from PIL import Image

from mineru_spark.assemble.document import finish_page
from mineru_spark.core.boxes import clamped, in_pixels, share_inside, turned
from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import BlockSource, Reason, Route, Status, route_reason_of
from mineru_spark.core.page_facts import Draft, Layer
from mineru_spark.core.records import FIGURE_TYPES, FURNITURE_TYPES, Block, Error, Page
from mineru_spark.engine.chat import Reply, Request
from mineru_spark.models.protocol import Ask, ModelProtocol, Reading, is_cut_off
from mineru_spark.worker.child_calls import ChildThread
from mineru_spark.worker.pages.agreement import (
    agrees_with_layer,
    check_against_layer,
    check_whole_page,
    invents_no_numbers,
    keeps_all_numbers,
    record_agreement,
)
from mineru_spark.worker.pages.form_values import add_form_values
from mineru_spark.worker.pages.model_spans import add_model_spans
from mineru_spark.worker.pages.preparation import PagePreparer, PreparedPage
from mineru_spark.worker.pages.routing import SPECKS_INK_SHARE, needs_model_error, route_of_drafts

CROP_MARGIN_PIXELS = 4
_MISREAD = Error.of(Code.MODEL_OUTPUT, "The model's table does not have the words and figures that the page has.")
_DOUBTED = Error.of(Code.MODEL_OUTPUT, "The rows and columns of the model's table are in doubt too.")


class PageReader:
    """Produces one page's result. `model` gives the protocol and the function that sends requests.

    `model` is called only if the page needs the model, so that no engine is started in vain.
    """

    def __init__(
        self,
        page_index: int,
        preparer: PagePreparer,
        child: ChildThread,
        model: Callable[[], tuple[ModelProtocol, Ask]],
    ) -> None:
        self.page = Page(page_index)
        self._preparer = preparer
        self._child = child
        self._model = model
        self._model_gives_boxes = preparer.options.registered.gives_boxes
        self._reasons = [Reason.UNREADABLE]

    async def read(self) -> Page:
        """Returns the finished page. A fault of the page's becomes its `error`, and is not raised."""
        started, page = time.monotonic(), self.page
        try:
            await self._follow_route(await self._child.run(self._preparer.prepare))
        except InputError as error:
            page.error = Error.caught(error)
        page.route_reason = route_reason_of(self._reasons)
        page.seconds = round(time.monotonic() - started, 3)
        return finish_page(page)

    async def _follow_route(self, prepared: PreparedPage) -> None:
        """Fills in the page as its route says: from its drafts, from the model, or as blank."""
        page, survey, decision = self.page, prepared.survey, prepared.decision
        page.width, page.height, page.route = survey.width, survey.height, decision.route
        self._reasons, page.form_fields = decision.reasons, list(survey.fields)
        if decision.error:
            raise decision.error
        if decision.drafts:
            await self._read_from_drafts(decision.drafts, prepared.image, prepared.layer)
        elif prepared.image:
            await self._read_whole(prepared, prepared.image)
        else:
            page.status = Status.BLANK
        self._check_reading(prepared)
        add_model_spans(page.blocks, prepared.layer or prepared.ocr_layer)
        if page.route in (Route.VLM, Route.OCR):
            add_form_values(page.blocks, survey.fields)

    def _check_reading(self, prepared: PreparedPage) -> None:
        """Compares what the model read with the text layer, or on a scan with OCR's reading."""
        page = self.page
        if prepared.layer and page.route == Route.VLM and not self._model_gives_boxes:
            self._check_without_boxes(prepared.layer.text_in([0, 0, 1, 1]))
        elif prepared.layer:
            for block in page.blocks:
                if block.source == BlockSource.VLM:
                    check_against_layer(block, prepared.layer.text_in(block.bbox))
        elif prepared.ocr_layer and not self._model_gives_boxes:
            check_whole_page(page.blocks, prepared.ocr_layer.text_in([0, 0, 1, 1]))
        elif prepared.ocr_layer:
            for block in page.blocks:
                record_agreement(block, prepared.ocr_layer.text_in(block.bbox))

    def _check_without_boxes(self, page_text: str | None) -> None:
        """Checks a reading that has no boxes against the whole page, and flags a table with invented numbers."""
        check_whole_page(self.page.blocks, page_text)
        for block in self.page.blocks:
            if block.type == "table" and not invents_no_numbers(block, page_text):
                block.error = block.error or _MISREAD

    async def _read_whole(self, prepared: PreparedPage, image: Image.Image) -> None:
        """Has the model read the whole page. If its answer is cut off, a sound text layer is used instead."""
        page, angle = self.page, prepared.angle
        reading = await self._model()[0].read_page(image, self._ask)
        if is_cut_off(reading.error) and not prepared.survey.unsound:
            with suppress(InputError):
                if drafts := await self._child.run(self._preparer.text_layer_drafts):
                    page.route = route_of_drafts(drafts, self._preparer.options)
                    self._reasons[0] = Reason.MODEL_LOOPED
                    return await self._read_from_drafts(drafts, image.rotate(-angle, expand=True), prepared.layer)
        page.blocks, page.error = reading.blocks, reading.error
        for block in page.blocks:
            block.bbox, block.angle = turned(block.bbox, angle), (block.angle + angle) % 360
        if prepared.layer and self._model_gives_boxes:
            await self._replace_misread_tables(prepared.layer)
        if not page.blocks and not page.error:
            if prepared.survey.ink_share > SPECKS_INK_SHARE:
                raise InputError(Code.MODEL_OUTPUT, "The model found nothing on a page that is not blank.")
            page.status = Status.BLANK

    async def _replace_misread_tables(self, layer: Layer) -> None:
        """Replaces a table whose words or figures are not the page's with the text layer's, or else flags it."""
        blocks = self.page.blocks
        misread = [
            at
            for at, each in enumerate(blocks)
            if each.type == "table" and not agrees_with_layer([each], layer.text_in(each.bbox))
        ]
        drafts = await self._child.run(self._preparer.text_layer_drafts) if misread else []
        for at in misread:
            same = [each for each in drafts if share_inside(blocks[at].bbox, each.block.bbox) > 0.7]
            if same and same[0].doubt == Reason.PICTURE_OF_TEXT:
                continue
            if (
                same
                and same[0].block.type == "table"
                and not same[0].doubt
                and share_inside(same[0].block.bbox, blocks[at].bbox) > 0.7
            ):
                blocks[at] = same[0].block
            else:
                blocks[at].error = blocks[at].error or _MISREAD

    async def _read_from_drafts(self, drafts: list[Draft], image: Image.Image | None, layer: Layer | None) -> None:
        """Takes the drafts as the page's blocks. With an image, the model reads those that are in doubt."""
        if image and self._model_gives_boxes and any(draft.doubt == Reason.DOUBTFUL_ORDER for draft in drafts):
            drafts = await self._reorder_by_model(drafts, image)
        for draft in drafts:
            draft.block.error = (
                Error.caught(needs_model_error(draft.doubt, draft.block.source)) if draft.doubt else None
            )
        self.page.blocks = [draft.block for draft in drafts]
        if image:
            resolved = await asyncio.gather(*(self._resolve_doubt(draft, image, layer) for draft in drafts))
            self.page.blocks = [block for blocks in resolved for block in blocks]

    async def _reorder_by_model(self, drafts: list[Draft], image: Image.Image) -> list[Draft]:
        """Returns the text layer's words in the model's layout, or `drafts` if that order is in doubt too."""
        with suppress(InputError):
            layout = await self._model()[0].read_layout(image, self._ask)
            filled = [] if layout.error else await self._child.run(self._preparer.fill_layout, layout.blocks)
            if filled and not any(draft.doubt == Reason.DOUBTFUL_ORDER for draft in filled):
                furniture = {
                    each.block.content: each.block.type for each in drafts if each.block.type in FURNITURE_TYPES
                }
                for draft in filled:
                    draft.block.type = (
                        furniture.get(draft.block.content, draft.block.type) if draft.in_margin else draft.block.type
                    )
                return filled
        return drafts

    async def _resolve_doubt(self, draft: Draft, image: Image.Image, layer: Layer | None) -> list[Block]:
        """Returns the blocks that take a draft's place: its own, or the model's if it is in doubt."""
        block = draft.block
        if draft.doubt == Reason.DOUBTFUL_ORDER:
            block.error = Error.of(Code.MODEL_OUTPUT, "Neither the text layer nor the model's layout gives the order.")
        if draft.doubt in (None, Reason.DOUBTFUL_ORDER):
            return [block]
        found = await self._read_region(image, block)
        if draft.doubt == Reason.DOUBTFUL_TABLE and layer and found != [block]:
            tables, layer_text = [each for each in found if each.type == "table"], layer.text_in(block.bbox)
            if not (tables and agrees_with_layer(found, layer_text)):
                block.error = _MISREAD
                return [block]
            for table in tables if layer_text else ():
                # A lone table is held against all the region's words, whatever box the model gave it.
                judged = replace(table, bbox=block.bbox) if len(found) == 1 else table
                table.confidence = await self._child.run(self._preparer.judge_table, judged)
                if table.confidence < self._preparer.options.min_confidence:
                    block.error = _DOUBTED
                    return [block]
        return found

    async def _read_region(self, image: Image.Image, block: Block) -> list[Block]:
        """Returns the model's blocks for a block's box. If the model fails, that block stays, with the error."""
        protocol, pixels = self._model()[0], in_pixels(block.bbox, image.size, CROP_MARGIN_PIXELS)
        crop = image.crop(pixels).rotate(block.angle, expand=True)
        try:
            reading = await protocol.read_region(
                crop, block.type if block.type in ("equation", "table") else "page", self._ask
            )
        except InputError as error:
            reading = Reading(error=Error.caught(error))
        error_found = reading.error or next((each.error for each in reading.blocks if each.error), None)
        found = [each for each in reading.blocks if each.content]
        if not found or (error_found and (block.content or block.type in FIGURE_TYPES)):
            is_only_a_picture = block.type in FIGURE_TYPES and not error_found
            nothing = Error.of(Code.MODEL_OUTPUT, "The model found nothing in the region.")
            block.error = None if is_only_a_picture else error_found or nothing
            return [block]
        for each in found:
            _move_onto_page(each, pixels, block.angle, image.size)
        found[-1].error = found[-1].error or reading.error
        return _with_figure(block, found) if block.type in FIGURE_TYPES else found

    async def _ask(self, request: Request) -> Reply:
        """Sends one request, and adds its tokens to the page's."""
        reply = await self._model()[1](request)
        self.page.prompt_tokens += reply.prompt_tokens
        self.page.completion_tokens += reply.completion_tokens
        if reply.cpu_fallback:
            self._reasons.append(Reason.CPU_FALLBACK)
        return reply


def _move_onto_page(block: Block, crop: tuple[int, int, int, int], angle: int, page_size: tuple[int, int]) -> None:
    """Changes a block that was read in a crop, turned by `angle`, to the page's own coordinates."""
    (left, top, right, bottom), (width, height) = crop, page_size
    x0, y0, x1, y1 = turned(block.bbox, angle)
    xs = [(left + x * (right - left)) / width for x in (x0, x1)]
    ys = [(top + y * (bottom - top)) / height for y in (y0, y1)]
    block.bbox, block.angle = clamped((xs[0], ys[0], xs[1], ys[1])), (block.angle + angle) % 360
    # The edge of a crop is not the edge of the page.
    block.type = "text" if block.type in ("header", "footer", "page_number") else block.type


def _with_figure(figure: Block, found: list[Block]) -> list[Block]:
    """Puts a figure before the blocks that the model read in it, unless those can take its place."""
    # The labels that the text layer has are given up only for a reading that has their numbers too.
    figure.content, figure.error = None if keeps_all_numbers(found, figure.content) else figure.content, None
    is_described = any(each.type in FIGURE_TYPES for each in found)
    return found if is_described and not figure.content else [figure, *found]
