"""MinerU 4, which takes several pages at once, as a PDF, and makes its own choices within them."""

import json

from mineru_spark.core.docvortex_blocks import block_of
from mineru_spark.core.errors import Code
from mineru_spark.core.labels import BlockSource, Reason
from mineru_spark.core.options import Options
from mineru_spark.core.records import Block, Error
from mineru_spark.engine.chat import Request
from mineru_spark.models.protocol import Ask


def protocol(_: Options) -> "MinerU4Protocol":
    return MinerU4Protocol()


class MinerU4Protocol:
    """Sends a PDF to the MinerU 4 package in the engine, and converts the blocks that come back."""

    reason = Reason.MINERU4

    async def read_pages(self, pdf: bytes, use_text_layer: bool, ask: Ask) -> list[list[Block]]:
        reply = await ask(Request(pdf, "", sampling={"parse_mode": "txt" if use_text_layer else "ocr"}))
        pages = [list(map(block_of, entries)) for entries in json.loads(reply.text)]
        for block in (block for blocks in pages for block in blocks):
            if not use_text_layer or block.type == "equation":
                block.source = BlockSource.VLM
            if block.type in ("equation", "table") and not block.content:
                block.error = Error.of(Code.MODEL_OUTPUT, f"MinerU found this {block.type} but did not read it.")
        return pages
