"""What the simulated model answers. Equal pixels get equal answers."""

import itertools
import random
import zlib

from PIL import Image

PIXELS_PER_IMAGE_TOKEN = 28 * 28
PIXELS_PER_WORD = 2800
TOKENS_PER_LAYOUT_ENTRY = 20


def layout(chance: random.Random, count: int) -> list[str]:
    """Blocks of uneven heights in two columns."""
    entries = []
    for left, blocks in ((80, count - count // 2), (520, count // 2)):
        edges = sorted(chance.sample(range(100, 920, 20), max(blocks - 1, 0)))
        for top, bottom in itertools.pairwise([80, *edges, 920] if blocks else []):
            box = f"<|box_start|>{left} {top} {left + 400} {bottom - 6}<|box_end|>"
            entries.append(f"{box}<|ref_start|>text<|ref_end|><|rotate_up|>")
    return entries


def answer(prompt: str, image: Image.Image) -> tuple[str, int, int]:
    """The text, the image tokens and the generated tokens. Of a crop, only the size is looked at."""
    pixels = image.width * image.height
    if "Layout" in prompt:
        chance = random.Random(zlib.crc32(image.convert("L").tobytes()))
        entries = layout(chance, chance.randint(6, 22))
        return "\n".join(entries), pixels // PIXELS_PER_IMAGE_TOKEN, len(entries) * TOKENS_PER_LAYOUT_ENTRY
    chance = random.Random(pixels)
    words = [f"w{chance.randrange(9999)}" for _ in range(1 + pixels // PIXELS_PER_WORD)]
    return " ".join(words) + ".", pixels // PIXELS_PER_IMAGE_TOKEN, len(words)
