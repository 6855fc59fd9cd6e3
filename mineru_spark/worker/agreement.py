"""How far a model's reading of a block agrees with the text layer under it."""

import html
import re
import unicodedata

from rapidfuzz.distance import Indel

from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import FIGURE_TYPES, Block
from mineru_spark.models.protocol import ran_on


def check_against_layer(block: Block, layer_text: str | None) -> None:
    """Prose on which the model ran on is taken from the layer. Anything else is compared with it."""
    if layer_text and ran_on(block.error) and block.type not in ("table", "equation", "code", *FIGURE_TYPES):
        block.content, block.source, block.error = " ".join(layer_text.split()), BlockSource.TEXT, None
        return
    if not block.content or not layer_text or block.type in FIGURE_TYPES:
        return
    read = html.unescape(re.sub(r"<[^>]+>", " ", block.content)) if block.type == "table" else block.content
    read, layer = _letters_and_digits(re.sub(r"\\[A-Za-z]+", " ", read)), _letters_and_digits(layer_text)
    block.text_agreement = round(Indel.normalized_similarity(read, layer), 4)
    digits, layer_digits = (re.findall(r"\d", text) for text in (read, layer))
    # A table's cells and a formula's parts may be stored in any order.
    unordered = block.type in ("table", "equation")
    block.digits_differ = sorted(digits) != sorted(layer_digits) if unordered else digits != layer_digits


def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))
