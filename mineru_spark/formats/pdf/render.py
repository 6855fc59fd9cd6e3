"""Draws a PDF's pages and figures."""

import io
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import Image

from mineru_spark.core.boxes import Box, in_pixels
from mineru_spark.formats.pdf.opening import open_page
from mineru_spark.words.text_layer.visibility import FAST_RENDERING

MAX_EDGE_PIXELS = 3500
MIN_EDGE_PIXELS = 64


@lru_cache(maxsize=1)
def pixels(pdf: bytes, index: int, dpi: float, angle: int, rough: bool) -> np.ndarray:
    """Draws a page as rows of RGBX. `angle` is how far its content is turned clockwise, which is undone."""
    page = open_page(pdf, index)
    longest = max(page.get_size())
    scale = min(max(dpi / 72, MIN_EDGE_PIXELS / longest), MAX_EDGE_PIXELS / longest)
    settings = {"rev_byteorder": True, "prefer_bgrx": True, **(FAST_RENDERING if rough else {})}
    return page.render(scale=scale, rotation=-angle % 360, **settings).to_numpy()


def draw(pdf: bytes, index: int, dpi: float, rough: bool = False) -> Image.Image:
    """Draws a page as a Pillow image."""
    drawn = pixels(pdf, index, dpi, 0, rough)
    return Image.frombuffer("RGBX", drawn.shape[1::-1], drawn, "raw", "RGBX", 0, 1)


def figures(pdf: bytes, index: int, dpi: float, places: Sequence[tuple[Box, int]]) -> list[bytes]:
    """Returns a JPEG of each box of a page, set upright by the angle that comes with the box."""
    image, jpegs = draw(pdf, index, dpi).convert("RGB"), []
    for box, angle in places:
        buffer = io.BytesIO()
        image.crop(in_pixels(box, image.size)).rotate(angle, expand=True).save(buffer, "jpeg", quality=90)
        jpegs.append(buffer.getvalue())
    return jpegs
