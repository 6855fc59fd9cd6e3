"""PNG, JPEG and TIFF files. Each becomes a PDF with one picture on a page, and is then read like any scanned PDF."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import pypdfium2 as pdfium
from PIL import ExifTags, Image, ImageOps, ImageSequence

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Split
from mineru_spark.formats.pdf.opening import to_bytes
from mineru_spark.formats.pdf.split import split_pdf
from mineru_spark.formats.reader import FileLimits, SplitRequest

_SIGNATURES = {b"\x89PNG\r\n": "png", b"\xff\xd8\xff": "jpeg", b"II*\x00": "tiff", b"MM\x00*": "tiff"}
_ASSUMED_SCAN_DPI = 200
_MAX_JPEG_EDGE = 65_500


def identify(content: bytes, extension: str) -> str | None:
    """Returns the image's type by its signature, whatever its name is; None for any other file."""
    return next((file_type for start, file_type in _SIGNATURES.items() if content.startswith(start)), None)


def split(content: bytes, file_type: str, request: SplitRequest) -> Split:
    """Converts the image to a PDF, and cuts that into windows."""
    return split_pdf(as_pdf(content, request.limits), request)


def as_pdf(content: bytes, limits: FileLimits) -> bytes:
    """Returns a PDF with a page for each of the image's. Raises InputError if the image is over a limit."""
    document = pdfium.PdfDocument.new()
    with _without_pillows_limit(), Image.open(io.BytesIO(content)) as scan:
        # These come from the headers, so nothing is decoded for a file that is refused.
        limits.check_pages(sum(1 for _ in _pages_of(scan)))
        for frame in _pages_of(scan):
            _check_size(*frame.size, limits)
        for frame in _pages_of(scan):
            flat = upright_on_white(frame)
            dpi_x, dpi_y = (float(dpi) for dpi in frame.info.get("dpi", (0, 0)))
            if not (dpi_x > 96 and dpi_y > 72):  # screen resolutions are a default, not a measurement
                dpi_x = dpi_y = _ASSUMED_SCAN_DPI
            width, height = flat.width * 72 / dpi_x, flat.height * 72 / dpi_y
            jpeg = io.BytesIO()
            flat.save(jpeg, "jpeg", quality=95)
            jpeg.seek(0)
            picture = pdfium.PdfImage.new(document)
            picture.load_jpeg(jpeg, inline=True)
            picture.set_matrix(pdfium.PdfMatrix().scale(width, height))
            page = document.new_page(width, height)
            page.insert_obj(picture)
            page.gen_content()
    return to_bytes(document)


@contextmanager
def _without_pillows_limit() -> Iterator[None]:
    """Lifts Pillow's own limit of 179 megapixels, so that ours decides."""
    theirs, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    try:
        yield
    finally:
        Image.MAX_IMAGE_PIXELS = theirs


def _pages_of(scan: Image.Image) -> Iterable[Image.Image]:
    """Returns a TIFF's frames, or any other image by itself."""
    # A camera's JPEG may carry previews as further frames; only a TIFF has pages.
    return ImageSequence.Iterator(scan) if scan.format == "TIFF" else [scan]


def upright_on_white(picture: Image.Image) -> Image.Image:
    """Returns the picture in RGB, turned as its EXIF data says, and with white behind what is transparent.

    It makes no copy that it can do without, as each costs up to four bytes a pixel.
    """
    if picture.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith("I;16"):
        picture = picture.point(lambda value: value / 257)
    if not picture.has_transparency_data:
        return picture if picture.mode == "RGB" else picture.convert("RGB")
    flat = Image.new("RGB", picture.size, "white")
    flat.paste(colour := picture if picture.mode == "RGBA" else picture.convert("RGBA"), mask=colour)
    return flat


def _check_size(width: int, height: int, limits: FileLimits) -> None:
    """Raises InputError if an image has too many pixels, or an edge too long for a JPEG."""
    if width * height > limits.max_megapixels * 10**6 or max(width, height) > _MAX_JPEG_EDGE:
        allowed = f"max_image_megapixels is {limits.max_megapixels}, and an edge may have {_MAX_JPEG_EDGE}"
        raise InputError(Code.TOO_LARGE, f"The image has {width} x {height} pixels; {allowed}.")
