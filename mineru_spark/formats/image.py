"""Image files. Each becomes a PDF with one picture on a page, and is then read like any scanned PDF."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import pypdfium2 as pdfium
from PIL import ExifTags, Image, ImageOps, ImageSequence

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Split
from mineru_spark.formats.members import damage_reported
from mineru_spark.formats.pdf.opening import to_bytes
from mineru_spark.formats.pdf.split import split_pdf
from mineru_spark.formats.reader import FileLimits, SplitRequest

_SIGNATURES = {
    "png": rb"\x89PNG\r\n",
    "jpeg": rb"\xff\xd8\xff",
    "tiff": rb"II\*\0|MM\0\*",
    "webp": rb"RIFF.{4}WEBP",
    # A text may start with "BM" or "GIF89a" too, so the size of the header, or a zero, must follow.
    "bmp": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "gif": rb"GIF8[79]a.{0,800}?\0",
}
_ASSUMED_SCAN_DPI = 200
_MAX_JPEG_EDGE = 65_500


def identify(content: bytes, extension: str) -> str | None:
    """Returns the image's type by its signature, whatever its name is; None for any other file."""
    return next((file_type for file_type, start in _SIGNATURES.items() if re.match(start, content, re.DOTALL)), None)


def split(content: bytes, file_type: str, request: SplitRequest) -> Split:
    """Converts the image to a PDF, and cuts that into windows."""
    with damage_reported("The image"):
        pdf = as_pdf(content, request.limits, with_frames=True)
    return split_pdf(pdf, request)


def as_pdf(content: bytes, limits: FileLimits, *, with_frames: bool = False) -> bytes:
    """Returns a PDF with a page for each of the image's. Raises InputError if the image is over a limit.

    `with_frames` makes a page of each frame of a GIF or WebP, and not only of the first.
    """
    document = pdfium.PdfDocument.new()
    with _without_pillows_limit(), Image.open(io.BytesIO(content)) as scan:
        # These come from the headers, so nothing is decoded for a file that is refused.
        is_animated = with_frames and scan.format in ("GIF", "WEBP")
        if is_animated:
            _check_frames(scan, limits)
        else:
            limits.check_pages(sum(1 for _ in _pages_of(scan)))
            for frame in _pages_of(scan):
                _check_size(*frame.size, limits)
        for frame in ImageSequence.Iterator(scan) if is_animated else _pages_of(scan):
            _check_size(*frame.size, limits)  # a GIF's frame may be larger than its header says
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


def _check_frames(animation: Image.Image, limits: FileLimits) -> None:
    """Raises InputError if the frames together have too many pixels. A few bytes can make a frame."""
    _check_size(*animation.size, limits)
    limits.check_pages(count := getattr(animation, "n_frames", 1))
    if count * animation.width * animation.height > limits.max_megapixels * 10**6:
        allowed = f"max_image_megapixels is {limits.max_megapixels}, for all of them"
        raise InputError(Code.TOO_LARGE, f"The image has {count} frames; {allowed}.")


def _check_size(width: int, height: int, limits: FileLimits) -> None:
    """Raises InputError if an image has too many pixels, or an edge too long for a JPEG."""
    if width * height > limits.max_megapixels * 10**6 or max(width, height) > _MAX_JPEG_EDGE:
        allowed = f"max_image_megapixels is {limits.max_megapixels}, and an edge may have {_MAX_JPEG_EDGE}"
        raise InputError(Code.TOO_LARGE, f"The image has {width} x {height} pixels; {allowed}.")
