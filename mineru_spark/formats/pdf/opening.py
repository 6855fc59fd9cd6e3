"""Opens a file as a PDF, or says why it is not one."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import ExifTags, Image, ImageOps, ImageSequence

from mineru_spark.core.errors import Code, InputError

_IMAGE_SIGNATURES = (b"\x89PNG\r\n", b"\xff\xd8\xff", b"II*\x00", b"MM\x00*")
_HEADER_SEARCH_BYTES = 1 << 20
_ASSUMED_SCAN_DPI = 200
_MAX_JPEG_EDGE = 65_500
_COLLECTION = re.compile(rb"/Collection\s*(?:<<|\d+ \d+ R)")
_OBJECT = re.compile(rb"\s\d{1,10} \d{1,5} obj\b")
_open_pages: list[pdfium.PdfPage] = []
# Whoever keeps anything that refers to the open page adds the function that forgets it.
WHEN_THE_PAGE_CLOSES: list[Callable[[], None]] = []


@dataclass(frozen=True)
class FileLimits:
    max_pages: int
    max_megapixels: int

    def check_pages(self, count: int) -> None:
        if count > self.max_pages:
            raise InputError(Code.TOO_LARGE, f"The file has {count} pages; max_document_pages is {self.max_pages}.")

    def check_scan(self, width: int, height: int) -> None:
        if width * height > self.max_megapixels * 10**6 or max(width, height) > _MAX_JPEG_EDGE:
            limits = f"max_image_megapixels is {self.max_megapixels}, and an edge may have {_MAX_JPEG_EDGE}"
            raise InputError(Code.TOO_LARGE, f"The image has {width} x {height} pixels; {limits}.")


def as_pdf(content: bytes, limits: FileLimits) -> bytes:
    """The content from its PDF header on. A PNG, JPEG or TIFF scan becomes a PDF."""
    if content.startswith(_IMAGE_SIGNATURES):
        return _scan_as_pdf(content, limits)
    start = content.find(b"%PDF-", 0, _HEADER_SEARCH_BYTES)
    if start < 0:
        kind = "an HTML or XML page" if content[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") else "not a PDF"
        raise InputError(Code.NOT_PDF, f"The file is {kind}: it has no %PDF header.")
    if _is_cut_off(content):
        raise InputError(Code.CORRUPT, "The file is cut off: its last objects have no cross-reference table.")
    return content[start:]


def _is_cut_off(pdf: bytes) -> bool:
    """PDFium opens the first part of a linearized or updated PDF, and gives wrong or blank pages for the rest."""
    last_table = pdf.rfind(b"startxref")
    return last_table >= 0 and bool(_OBJECT.search(pdf, last_table))


def unpacked(pdf: bytes, password: str | None, limits: FileLimits) -> bytes:
    """A portfolio as one PDF: its cover, and then the pages of each file in it. Any other PDF as it is."""
    with open_pdf(pdf, password) as document:
        if not document.count_attachments() or not _is_portfolio(document):
            return pdf
        for index in range(document.count_attachments()):
            attachment = document.get_attachment(index)
            try:
                with open_pdf(as_pdf(bytes(attachment.get_data()), limits), password) as inner:
                    if inner.count_attachments() and _is_portfolio(inner):
                        raise InputError(Code.NOT_PDF, "It is a portfolio itself.")
                    _append(document, inner)
            except (InputError, pdfium.PdfiumError) as error:
                code, cause = (error.code, error.message) if isinstance(error, InputError) else (Code.CORRUPT, error)
                raise InputError(
                    code, f"The portfolio holds {attachment.get_name()!r}. {cause} Unpack it first."
                ) from None
        return saved(document)


def _is_portfolio(document: pdfium.PdfDocument) -> bool:
    """PDFium has no call for the catalog's /Collection, but it saves the catalog uncompressed."""
    return bool(_COLLECTION.search(saved(document)))


def _append(document: pdfium.PdfDocument, inner: pdfium.PdfDocument) -> None:
    if inner.get_formtype() != raw.FORMTYPE_NONE:  # importing would lose the filled values
        inner.init_forms()
        for page in inner:
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    document.import_pages(inner)


def open_pdf(pdf: bytes, password: str | None = None) -> pdfium.PdfDocument:
    # A job's password must not lock out the files that have only an owner's password.
    for attempt in dict.fromkeys([password, None]):
        try:
            return pdfium.PdfDocument(pdf, password=attempt)
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_SECURITY:
                raise InputError(Code.ENCRYPTED, "The file uses a kind of encryption that PDFium lacks.") from None
            if error.err_code != raw.FPDF_ERR_PASSWORD:
                raise InputError(Code.CORRUPT, str(error)) from None
    advice = "The password does not open it." if password else "Give password or password_column."
    raise InputError(Code.ENCRYPTED, f"The file is encrypted. {advice}")


@lru_cache(maxsize=1)
def open_window(pdf: bytes) -> pdfium.PdfDocument:
    """A window, ready to draw its form values, and kept open for its next page."""
    document = open_pdf(pdf)
    if document.get_formtype() != raw.FORMTYPE_NONE:
        document.init_forms()
        raw.FPDF_SetFormFieldHighlightAlpha(document.formenv, 0)
    return document


@lru_cache(maxsize=1)
def open_page(pdf: bytes, index: int) -> pdfium.PdfPage:
    """Kept open, so that its content is parsed and its images decoded once. Closing it frees both."""
    for page in _open_pages:
        page.close()
    _open_pages.clear()
    for forget in (open_page.cache_clear, *WHEN_THE_PAGE_CLOSES):
        forget()
    _open_pages.append(open_window(pdf)[index])
    return _open_pages[0]


def _scan_as_pdf(content: bytes, limits: FileLimits) -> bytes:
    document = pdfium.PdfDocument.new()
    with _without_pillows_limit(), Image.open(io.BytesIO(content)) as scan:
        # These come from the headers, so nothing is decoded for a file that is refused.
        limits.check_pages(sum(1 for _ in _pages_of(scan)))
        for frame in _pages_of(scan):
            limits.check_scan(*frame.size)
        for frame in _pages_of(scan):
            flat = _upright_on_white(frame)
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
    return saved(document)


@contextmanager
def _without_pillows_limit() -> Iterator[None]:
    """Pillow refuses more than 179 megapixels, whatever our own limit is."""
    theirs, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    try:
        yield
    finally:
        Image.MAX_IMAGE_PIXELS = theirs


def _pages_of(scan: Image.Image) -> Iterable[Image.Image]:
    # A camera's JPEG may carry previews as further frames; only a TIFF has pages.
    return ImageSequence.Iterator(scan) if scan.format == "TIFF" else [scan]


def _upright_on_white(picture: Image.Image) -> Image.Image:
    """Makes no copy that it can do without, as each costs up to four bytes a pixel."""
    if picture.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith("I;16"):
        picture = picture.point(lambda value: value / 257)
    if not picture.has_transparency_data:
        return picture if picture.mode == "RGB" else picture.convert("RGB")
    flat = Image.new("RGB", picture.size, "white")
    flat.paste(colour := picture if picture.mode == "RGBA" else picture.convert("RGBA"), mask=colour)
    return flat


def saved(document: pdfium.PdfDocument) -> bytes:
    buffer = io.BytesIO()
    document.save(buffer, flags=raw.FPDF_REMOVE_SECURITY)
    return buffer.getvalue()
