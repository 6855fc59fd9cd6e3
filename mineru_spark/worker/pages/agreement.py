"""How far a model's reading of a block agrees with the text layer under it."""

import re
import unicodedata
from collections import Counter

from rapidfuzz.distance import Indel

from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import FIGURE_TYPES, Block
from mineru_spark.core.table import all_text
from mineru_spark.models.protocol import is_cut_off

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
# A model writes a Greek letter as LaTeX, and may drop a footnote's mark.
MAX_DIFFERING_LETTERS = 0.03


def check_against_layer(block: Block, layer_text: str | None) -> None:
    """Compares a block with the layer's text. Prose that the model did not finish is replaced by that text."""
    if layer_text and is_cut_off(block.error) and block.type not in ("table", "equation", "code", *FIGURE_TYPES):
        block.content, block.source, block.error = " ".join(layer_text.split()), BlockSource.TEXT, None
    else:
        record_agreement(block, layer_text)


def record_agreement(block: Block, layer_text: str | None) -> None:
    """Sets a block's `text_agreement` and `digits_differ` from the layer's text under it."""
    if not block.content or not layer_text or block.type in FIGURE_TYPES:
        return
    read, layer = _letters_and_digits(_plain(block)), _letters_and_digits(layer_text)
    block.text_agreement = round(Indel.normalized_similarity(read, layer), 4)
    digits, layer_digits = (re.findall(r"\d", text) for text in (read, layer))
    # A table's cells and a formula's parts may be stored in any order.
    unordered = block.type in ("table", "equation")
    block.digits_differ = sorted(digits) != sorted(layer_digits) if unordered else digits != layer_digits


def agrees_with_layer(blocks: list[Block], layer_text: str | None) -> bool:
    """Whether a reading has every number of the layer and no other, and nearly all its letters, in any order."""
    if not layer_text:
        return True
    texts = [unicodedata.normalize("NFKC", text) for text in (" ".join(map(_plain, blocks)), layer_text)]
    numbers, layer_numbers = map(_numbers, texts)
    letters, layer_letters = (Counter(filter(str.isalpha, text)) for text in texts)
    differing = (letters - layer_letters) + (layer_letters - letters)
    return numbers == layer_numbers and differing.total() <= MAX_DIFFERING_LETTERS * layer_letters.total()


def check_whole_page(blocks: list[Block], layer_text: str | None) -> None:
    """Compares blocks that have no boxes, taken together, with the page's text, and gives each that result."""
    read = [block for block in blocks if block.content and block.type not in FIGURE_TYPES]
    together = Block(content=" ".join(map(_plain, read)))
    check_against_layer(together, layer_text)
    for block in read:
        block.text_agreement, block.digits_differ = together.text_agreement, together.digits_differ


def invents_no_numbers(block: Block, layer_text: str | None) -> bool:
    """Whether every number in the block is also in the layer's text."""
    return not layer_text or _numbers(_plain(block)) <= _numbers(layer_text)


def keeps_all_numbers(blocks: list[Block], layer_text: str | None) -> bool:
    """Whether every number in the layer's text is also in the blocks."""
    return _numbers(layer_text or "") <= _numbers(" ".join(map(_plain, blocks)))


def _numbers(text: str) -> Counter[str]:
    return Counter(_NUMBER.findall(unicodedata.normalize("NFKC", text)))


def _plain(block: Block) -> str:
    """Returns a block's text without a table's tags and LaTeX's commands."""
    content = block.content or ""
    text = all_text(content) if block.type == "table" else content
    return re.sub(r"\\[A-Za-z]+", " ", text)


def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))
