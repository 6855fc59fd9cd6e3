"""MinerU2.5's two steps: the layout of a page, then each block's content from its crop."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from loguru import logger
from mineru_vl_utils.mineru_client import DEFAULT_PROMPTS, DEFAULT_SAMPLING_PARAMS, MinerUClientHelper
from mineru_vl_utils.structs import ContentBlock
from mineru_vl_utils.vlm_client import DEFAULT_SYSTEM_PROMPT
from PIL import Image

from mineru_spark.core.boxes import share_inside
from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.options import Options
from mineru_spark.core.records import Block, Error
from mineru_spark.engine.chat import Reply, Request
from mineru_spark.models.loops import marked_if_looping
from mineru_spark.models.protocol import Ask, Reading, bare_latex, refuse_stripped_tokens, truncation, unparseable

# The helper would log every page's raw output.
logger.disable("mineru_vl_utils")

_PLAIN_SAMPLING = ("temperature", "top_p", "top_k", "presence_penalty", "frequency_penalty", "repetition_penalty")
# The penalties stay as they are, since a higher one would end a long table early, as if it were whole.
_RETRY_SAMPLING = {"temperature": 0.4, "top_p": 0.95, "top_k": 20, "seed": 0}
_END_TOKEN = "<|im_end|>"
_STRIPPED_LAYOUT = re.compile(r"\s*(\d{1,4} ){3}\d{1,4} ?[a-z]")


def protocol(options: Options) -> "MinerUProtocol":
    return MinerUProtocol(options.registered.describes_figures, options.max_tokens)


class MinerUProtocol:
    """Reads pages with MinerU2.5. With `pro`, the model also describes figures and marks formulas in tables."""

    def __init__(self, pro: bool, max_tokens: int | None = None) -> None:
        self._max_tokens = max_tokens
        self._helper = MinerUClientHelper(
            backend="mineru-spark",  # any name but "http-client" leaves the images unencoded
            prompts=DEFAULT_PROMPTS,
            sampling_params=DEFAULT_SAMPLING_PARAMS,
            layout_image_size=(1036, 1036),
            min_image_edge=28,
            max_image_edge_ratio=50,
            simple_post_process=False,
            handle_equation_block=True,
            abandon_list=False,
            abandon_paratext=False,
            image_analysis=pro,
            enable_table_formula_eq_wrap=pro,
            debug=False,
        )

    async def read_page(self, image: Image.Image, ask: Ask) -> Reading:
        layout, error = await self._layout(image, ask)
        return Reading(await self._extract(image, layout, ask), error)

    async def read_layout(self, image: Image.Image, ask: Ask) -> Reading:
        layout, error = await self._layout(image, ask)
        return Reading(list(map(_block, layout)), error)

    async def _layout(self, image: Image.Image, ask: Ask) -> tuple[list[Any], Error | None]:
        """Asks for a page's layout, and gives mineru-vl-utils' entries with any error of the whole."""
        # On the event loop, scaling page after page would hold back the requests that are being sent.
        small = await asyncio.to_thread(self._helper.prepare_for_layout, image)
        request = self._request(small, DEFAULT_PROMPTS["[layout]"], DEFAULT_SAMPLING_PARAMS["[layout]"])
        reply = await _ask_with_retry(request, ask)
        await refuse_stripped_tokens(request, reply, ask, _STRIPPED_LAYOUT.match)
        return self.parse_layout(reply)

    async def read_region(self, crop: Image.Image, block_type: str, ask: Ask) -> Reading:
        if block_type == "page":
            return await self.read_page(crop, ask)
        return Reading(await self._extract(crop, [ContentBlock(block_type, [0, 0, 1, 1], angle=0)], ask))

    def parse_layout(self, reply: Reply) -> tuple[list[Any], Error | None]:
        """The entries of a layout answer, and an error if it was cut off or some entries are invalid."""
        text = reply.text.removesuffix(_END_TOKEN)
        try:
            layout = self._helper.parse_layout_output(text)
        except ValueError:  # a coordinate of thousands of digits
            layout = []
        if not layout and text.strip():
            return [], unparseable(reply, "a MinerU layout")
        # The helper passes over an entry with a bad box or type. Read alone, such an entry gives nothing.
        entries = [f"<|box_start|>{entry}" for entry in text.split("<|box_start|>")[1:]]
        lost = [each for each in entries if "inline_formula" not in each and not self._helper.parse_layout_output(each)]
        if lost and not reply.truncated:
            return layout, Error.of(Code.MODEL_OUTPUT, f"{len(lost)} layout entries are invalid: {lost[0][:200]!r}")
        return layout, truncation(reply)

    async def _extract(self, image: Image.Image, layout: list[Any], ask: Ask) -> list[Block]:
        """Asks for the content of all the layout's entries at once, each from its crop."""
        crops, prompts, samplings, indexes = self._helper.prepare_for_extract(image, layout)
        requests = map(self._request, crops, prompts, samplings)
        await asyncio.gather(
            *(_read_block(layout[index], each, ask) for index, each in zip(indexes, requests, strict=True))
        )
        # Post-processing fuses the lines of an equation into a new block, which must inherit their faults.
        bad_lines = [entry for entry in layout if entry.type == "equation" and entry.get("error")]
        entries = self._helper.post_process(layout)
        for entry in entries:
            if entry.type == "equation" and "error" not in entry:
                inside = (line["error"] for line in bad_lines if share_inside(line.bbox, entry.bbox) > 0.9)
                entry["error"] = next(inside, None)
        return [_block(entry) for entry in entries]

    def _request(self, image: Image.Image, prompt: str, params: Any) -> Request:
        sampling = {name: getattr(params, name) for name in _PLAIN_SAMPLING}
        sampling["vllm_xargs"] = {"no_repeat_ngram_size": params.no_repeat_ngram_size, "debug": False}
        if self._max_tokens:
            sampling["max_tokens"] = self._max_tokens
        return Request(image, prompt, DEFAULT_SYSTEM_PROMPT, sampling)


async def _ask_with_retry(request: Request, ask: Ask) -> Reply:
    """Asks, and asks once more with other sampling if the answer loops or is cut off."""

    async def answer(request: Request) -> Reply:
        reply = await ask(request)
        # A table's rows, which end in <nl>, may rightly repeat.
        return marked_if_looping(reply, "" if "<nl>" in reply.text else reply.text)

    reply = await answer(request)
    if reply.truncated:
        with suppress(InputError):  # the first answer is better than none
            return await answer(replace(request, sampling={**request.sampling, **_RETRY_SAMPLING}))
    return reply


async def _read_block(entry: Any, request: Request, ask: Ask) -> None:
    """Sets a layout entry's content and error from the model's answer."""
    try:
        reply = await _ask_with_retry(request, ask)
        entry.content, entry["error"] = reply.text.removesuffix(_END_TOKEN), truncation(reply)
    except InputError as error:
        entry.content, entry["error"] = "", Error.caught(error)


def _block(entry: Any) -> Block:
    content, error = entry.content, entry.get("error")
    if content and entry.type == "equation":
        content = bare_latex(content)
    return Block(
        type=entry.type,
        bbox=[float(value) for value in entry.bbox],
        angle=entry.angle or 0,
        content=None if error and not content else content,
        error=error,
        continues_previous=entry.get("merge_prev", False),
        sub_type=entry.get("sub_type") or None,
    )
