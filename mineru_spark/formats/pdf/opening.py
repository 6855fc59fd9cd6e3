"""Opens and saves PDFs, and keeps the current window and page open from one call to the next."""

import io
from collections.abc import Callable
from functools import lru_cache

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mineru_spark.core.errors import Code, InputError

_open_pages: list[pdfium.PdfPage] = []
# A cache that refers to the open page adds here the function that clears it.
ON_PAGE_CLOSE: list[Callable[[], None]] = []


def open_pdf(pdf: bytes, password: str | None = None) -> pdfium.PdfDocument:
    """Opens a PDF with the password, or else with none. Raises InputError if it is locked or corrupt."""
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
    """Opens a window so that its form values are drawn, and keeps it open for its next page."""
    document = open_pdf(pdf)
    if document.get_formtype() != raw.FORMTYPE_NONE:
        document.init_forms()
        raw.FPDF_SetFormFieldHighlightAlpha(document.formenv, 0)
    return document


@lru_cache(maxsize=1)
def open_page(pdf: bytes, index: int) -> pdfium.PdfPage:
    """Opens a page and closes the one before. While it is open, its content and images are decoded only once."""
    for page in _open_pages:
        page.close()
    _open_pages.clear()
    for clear_cache in (open_page.cache_clear, *ON_PAGE_CLOSE):
        clear_cache()
    _open_pages.append(open_window(pdf)[index])
    return _open_pages[0]


def to_bytes(document: pdfium.PdfDocument) -> bytes:
    """Returns the document as a PDF file, without encryption."""
    buffer = io.BytesIO()
    document.save(buffer, flags=raw.FPDF_REMOVE_SECURITY)
    return buffer.getvalue()
