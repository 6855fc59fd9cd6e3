"""Lists the objects that a PDF page draws, and converts their coordinates."""

import ctypes
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mineru_spark.core.errors import Code, InputError
from mineru_spark.words.parts import Rect
from mineru_spark.words.text_layer import bulk

# PDFium leaves out, without a word, an image with a longer edge.
_MAX_EDGE = 0x1FFFF
_RECTANGLE_SEGMENTS = 6


class PageSpace:
    """Turns PDF coordinates into points from the top left of the page as it is shown, cropped and rotated."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._left, bottom, right, self._top = page.get_bbox()
        self._unturned = (right - self._left) or 1, (self._top - bottom) or 1
        self.turns = page.get_rotation() // 90
        self.size = self._unturned[::-1] if self.turns % 2 else self._unturned

    def rect(self, left: Any, bottom: Any, right: Any, top: Any) -> tuple[Any, Any, Any, Any]:
        """Converts a PDF rectangle to x0, y0, x1 and y1. Takes numbers, or arrays of them."""
        x0, y0, x1, y1 = left - self._left, self._top - top, right - self._left, self._top - bottom
        width, height = self._unturned
        for _ in range(self.turns):
            x0, y0, x1, y1, width, height = height - y1, x0, height - y0, x1, height, width
        return x0, y0, x1, y1


@dataclass
class Picture:
    """An image on the page: its PDFium handle, its box in points, and its width and height in pixels."""

    image: Any
    rect: Rect
    pixels: tuple[int, int]


@dataclass
class PageObjects:
    """The addresses of a page's text objects in drawing order, its images, and whether it draws more than text."""

    texts: list[int] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    has_graphics: bool = False
    # The address of each path that is more than a rectangle, with the matrix of what holds it.
    shapes: list[tuple[int, pdfium.PdfMatrix]] = field(default_factory=list)

    def places_of(self, owners: np.ndarray) -> np.ndarray:
        """The position in drawing order of the text object at each of these addresses."""
        addresses = np.array(self.texts or [0])
        by_address = np.argsort(addresses)
        return by_address[np.searchsorted(addresses, owners, sorter=by_address).clip(0, len(addresses) - 1)]


def objects_of(page: pdfium.PdfPage, max_megapixels: int) -> PageObjects:
    """Lists a page's objects, including nested ones. Raises InputError if an image is too large to draw."""
    found, space = PageObjects(has_graphics=raw.FPDFPage_GetAnnotCount(page) > 0), PageSpace(page)

    def collect(addresses: list[int], matrix: pdfium.PdfMatrix) -> None:
        for address, kind in zip(addresses, map(bulk.object_type, addresses), strict=True):
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                found.texts.append(address)
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                form, inner = as_object(address), raw.FS_MATRIX()
                raw.FPDFPageObj_GetMatrix(form, inner)
                children = map(bulk.form_object, repeat(address), range(raw.FPDFFormObj_CountObjects(form)))
                collect(list(children), pdfium.PdfMatrix.from_raw(inner).multiply(matrix))
            else:
                found.has_graphics = True
                if kind == raw.FPDF_PAGEOBJ_IMAGE:
                    rect = space.rect(*matrix.on_rect(*bounds_of(address)))
                    found.pictures.append(Picture(as_object(address), rect, _checked_size(address, max_megapixels)))
                elif bulk.path_segments(address) > _RECTANGLE_SEGMENTS:
                    found.shapes.append((address, matrix))

    indexes = range(raw.FPDFPage_CountObjects(page))
    collect(bulk.return_values(raw.FPDFPage_GetObject, page, indexes, ctypes.c_size_t), pdfium.PdfMatrix())
    return found


def as_object(address: int) -> Any:
    """The PDFium handle of the page object at an address."""
    return ctypes.cast(address, raw.FPDF_PAGEOBJECT)


def bounds_of(address: int) -> list[float]:
    """Left, bottom, right and top, in the space of whatever holds the object."""
    edges = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(as_object(address), *edges)
    return [edge.value for edge in edges]


def _checked_size(image: int, max_megapixels: int) -> tuple[int, int]:
    """An image's width and height in pixels. Raises InputError if it is over the limits."""
    across, down = ctypes.c_uint(), ctypes.c_uint()
    raw.FPDFImageObj_GetImagePixelSize(as_object(image), across, down)
    width, height = across.value, down.value
    if width * height > max_megapixels * 10**6 or max(width, height) > _MAX_EDGE:
        limits = f"max_image_megapixels is {max_megapixels}, and an edge may have {_MAX_EDGE}"
        raise InputError(Code.TOO_LARGE, f"The page has an image of {width} by {height} pixels; {limits}.")
    return width, height


def require_decodable(pictures: list[Picture]) -> None:
    """Raises InputError if PDFium cannot decode one of the images, which would leave the page looking blank."""
    for picture in pictures:
        if not (bitmap := raw.FPDFImageObj_GetBitmap(picture.image)):
            width, height = picture.pixels
            code = Code.TOO_LARGE if width * height > 10**8 else Code.CORRUPT
            raise InputError(code, f"The page's image of {width} by {height} pixels cannot be decoded.")
        raw.FPDFBitmap_Destroy(bitmap)
