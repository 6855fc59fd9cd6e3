"""Adds the pictures of an Office file or a web page to a finished page, and finds the scans among them."""

import io

import numpy as np
import pybase64
from PIL import Image

from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import Block
from mineru_spark.formats import image
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.words import ink

# A pasted scan or screenshot has hundreds. A chart, with its dozens, stays a picture.
_LETTERS_OF_A_SCAN = 150
# In pixels: letters are counted at this size, at which those of a whole page still stand apart.
_COUNTING_EDGE = 1200
WMF_STARTS = (b"\xd7\xcd\xc6\x9a", b"\x01\x00\x09\x00", b"\x02\x00\x09\x00")
_EMF_SIGNATURE = slice(40, 44)


def add_picture(page: FinishedPage, data: bytes | None, description: str | None, request: SplitRequest) -> None:
    """Appends a picture's block to the page. `data` is the picture's file, if the document holds it.

    A picture that is a page of text is also kept in `scans`, so that it is read as any scan is.
    """
    position, data, description = len(page.blocks), _with_pixels(data), " ".join((description or "").split())
    page.blocks.append(Block(type="image", content=description or None, source=BlockSource.TEXT))
    try:
        flat = image.upright_on_white(Image.open(io.BytesIO(data or b"")))
        flat.load()
    except (OSError, Image.DecompressionBombError):  # a drawing in a format that has no pixels
        return
    if request.keeps_pictures:
        flat.save(jpeg := io.BytesIO(), "jpeg", quality=90)
        page.jpegs[position] = jpeg.getvalue()
    if data and is_scan(flat):
        page.scans[position] = image.as_pdf(data, request.limits)


def _with_pixels(data: bytes | None) -> bytes | None:
    """Draws a Windows metafile, since it may hold a scan or a pasted table. Other pictures stay as they are."""
    if not data or not (data.startswith(WMF_STARTS) or data[_EMF_SIGNATURE] == b" EMF"):
        return data
    from docvortex.analyzers.native.office.image import serialize_office_image

    drawn = serialize_office_image(data, part_name="a.wmf" if data.startswith(WMF_STARTS) else "a.emf")
    return pybase64.b64decode((drawn or "").partition(",")[2])


def is_scan(picture: Image.Image) -> bool:
    """Whether a picture holds so many letters that it is a document, and not a logo, a photograph or a chart."""
    grey = picture.convert("L")
    grey.thumbnail((_COUNTING_EDGE, _COUNTING_EDGE))
    return ink.label_letters(np.asarray(grey)) >= _LETTERS_OF_A_SCAN
