"""PDF as a kind of file: recognises one, merges a portfolio's files into it, and has it split."""

import re

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Split
from mineru_spark.formats import image
from mineru_spark.formats.pdf.opening import open_pdf, to_bytes
from mineru_spark.formats.pdf.split import split_pdf
from mineru_spark.formats.reader import FileLimits, SplitRequest

_HEADER_SEARCH_BYTES = 1 << 20
# Enough for the last marker, and the line ends or padding that follow it.
_TAIL_BYTES = 1024
_COLLECTION = re.compile(rb"/Collection\s*(?:<<|\d+ \d+ R)")
_OBJECT = re.compile(rb"\s\d{1,10} \d{1,5} obj\b")


def identify(content: bytes, extension: str) -> str | None:
    """Returns "pdf" for a file that has a PDF's header and objects, and that starts or ends as a PDF does.

    A text that mentions the header, or quotes a PDF, is none.
    """
    start = content.find(b"%PDF-", 0, _HEADER_SEARCH_BYTES)
    is_framed = start == 0 or (start > 0 and content[-_TAIL_BYTES:].rstrip(b"\0 \r\n").endswith(b"%%EOF"))
    return "pdf" if is_framed and _OBJECT.search(content, start) else None


def split(content: bytes, file_type: str, request: SplitRequest) -> Split:
    """Cuts a PDF into windows. Raises InputError, with the reason, for a file that is no PDF."""
    return split_pdf(_merge_portfolio(_from_header(content), request.password, request.limits), request)


def _from_header(content: bytes) -> bytes:
    """Returns the content from its PDF header on. Raises InputError if it has none, or is cut off."""
    start = content.find(b"%PDF-", 0, _HEADER_SEARCH_BYTES)
    if start < 0:
        kind = "an HTML or XML page" if content[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") else "not a PDF"
        raise InputError(Code.NOT_PDF, f"The file is {kind}: it has no %PDF header.")
    if _is_cut_off(content):
        raise InputError(Code.CORRUPT, "The file is cut off: its last objects have no cross-reference table.")
    return content[start:]


def _is_cut_off(pdf: bytes) -> bool:
    """Whether objects follow the last cross-reference table, as when a download has stopped early.

    PDFium opens the first part of a linearized or updated PDF, and gives wrong or blank pages for the rest.
    """
    last_table = pdf.rfind(b"startxref")
    return last_table >= 0 and bool(_OBJECT.search(pdf, last_table))


def _merge_portfolio(pdf: bytes, password: str | None, limits: FileLimits) -> bytes:
    """Returns a portfolio as one PDF: its cover, then the pages of each file in it. Any other PDF is unchanged."""
    with open_pdf(pdf, password) as document:
        if not document.count_attachments() or not _is_portfolio(document):
            return pdf
        for index in range(document.count_attachments()):
            attachment = document.get_attachment(index)
            try:
                with open_pdf(_attachment_as_pdf(bytes(attachment.get_data()), limits), password) as inner:
                    if inner.count_attachments() and _is_portfolio(inner):
                        raise InputError(Code.NOT_PDF, "It is a portfolio itself.")
                    _append(document, inner)
            except (InputError, pdfium.PdfiumError) as error:
                code, cause = (error.code, error.message) if isinstance(error, InputError) else (Code.CORRUPT, error)
                raise InputError(
                    code, f"The portfolio holds {attachment.get_name()!r}. {cause} Unpack it first."
                ) from None
        return to_bytes(document)


def _is_portfolio(document: pdfium.PdfDocument) -> bool:
    """Whether the catalog has a /Collection. PDFium has no call for that, but it saves the catalog uncompressed."""
    return bool(_COLLECTION.search(to_bytes(document)))


def _append(document: pdfium.PdfDocument, inner: pdfium.PdfDocument) -> None:
    """Adds the pages of `inner` to `document`, with its form values drawn into them."""
    if inner.get_formtype() != raw.FORMTYPE_NONE:  # importing would lose the filled values
        inner.init_forms()
        for page in inner:
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    document.import_pages(inner)


def _attachment_as_pdf(content: bytes, limits: FileLimits) -> bytes:
    return image.as_pdf(content, limits) if image.identify(content, "") else _from_header(content)
