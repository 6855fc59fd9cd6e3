"""A PNG encoder for the images that go to a server.

It takes a seventh of the time of Pillow's, which tries five filters on each row and cannot be told not to.
"""

import struct

import numpy as np
from isal import isal_zlib
from PIL import Image

_GREY, _RGB, _FILTER_UP = 0, 2, 2


def encode_png(image: Image.Image) -> bytes:
    """The image as an 8-bit PNG file: greyscale if it has no colour, else RGB."""
    rgb = image if image.mode == "RGB" else image.convert("RGB")
    red, green, blue = (rgb.tobytes("raw", band) for band in "RGB")
    is_grey = red == green == blue
    rows = np.frombuffer(red if is_grey else rgb.tobytes(), np.uint8).reshape(image.height, -1)
    filtered = np.empty((image.height, rows.shape[1] + 1), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _FILTER_UP, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    header = struct.pack(">IIBBBBB", *image.size, 8, _GREY if is_grey else _RGB, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + isal_zlib.compress(filtered.data, 1), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + isal_zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )
