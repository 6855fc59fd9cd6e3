"""Cuts a PDF into windows: small, unencrypted PDFs of consecutive pages."""

import itertools
from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import suppress

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Bookmark, Source, Split, Window
from mineru_spark.core.sections import section_number, section_of
from mineru_spark.formats.pdf.opening import open_pdf, open_window, to_bytes
from mineru_spark.formats.reader import FileLimits, SplitRequest

# Pages that share resources make each cut nearly as large as the file. Then windows are widened.
MAX_GROWTH = 2.5
GROWTH_ALLOWED_ANYWAY = 4 << 20
MAX_CUT_BYTES = 2000 << 20
MAX_BOOKMARKS = 20_000


def split_pdf(pdf: bytes, request: SplitRequest) -> Split:
    """Describes a PDF, and cuts the wanted pages into windows, each with the bookmarks that point into it."""
    password = request.password
    with open_pdf(pdf, password) as document:
        _check_readable(document, pdf, request.limits)
        pages, width = request.wanted_pages(len(document)), 1
        source = Source(page_count=len(document), pages_wanted=len(pages), title=_title(document))
        if not request.wants_windows:
            return Split(source)
        while (windows := _windows(document, pdf, password, pages, width)) is None:
            width *= 2
        for bookmark in _bookmarks(document):
            at = bisect(windows, bookmark.page_index, key=lambda window: window.first_page) - 1
            if at >= 0 and bookmark.page_index in windows[at].pages:
                windows[at].bookmarks.append(bookmark)
        return Split(source, windows)


def extract_pages(pdf: bytes, indexes: list[int]) -> bytes:
    """Returns a PDF of these pages of a window."""
    return cut(open_window(pdf), pdf, None, indexes)


def _check_readable(document: pdfium.PdfDocument, pdf: bytes, limits: FileLimits) -> None:
    """Raises InputError if the PDF has too many pages, or is an XFA form with no pages of its own."""
    count = len(document)
    limits.check_pages(count)
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL or (count == 1 and b"/NeedsRendering true" in pdf):
        raise InputError(Code.XFA_FORM, "The file is an XFA form with no real pages. Print it to PDF first.")


def _title(document: pdfium.PdfDocument) -> str | None:
    try:
        return document.get_metadata_value("Title").strip() or None
    except UnicodeDecodeError:
        return None


def _bookmarks(document: pdfium.PdfDocument) -> Iterator[Bookmark]:
    for entry in itertools.islice(document.get_toc(), MAX_BOOKMARKS):
        target = entry.get_dest()
        if target and (page_index := target.get_index()) is not None:
            with suppress(UnicodeDecodeError):
                yield Bookmark(page_index, entry.get_title().replace("\0", ""), entry.level)


def _windows(
    document: pdfium.PdfDocument, pdf: bytes, password: str | None, pages: list[int], sections_wide: int
) -> list[Window] | None:
    """Cuts windows that each span `sections_wide` sections. Returns None if together they would be too large."""
    windows, count = [], len(document)
    budget = min(max(MAX_GROWTH * len(pdf), GROWTH_ALLOWED_ANYWAY), MAX_CUT_BYTES)
    # Tags survive only in a cut that is about as large as the file.
    sections = section_number(count - 1, count) + 1
    keeps_tags = bool(raw.FPDFCatalog_IsTagged(document)) and sections * len(pdf) <= budget
    for _, group in itertools.groupby(pages, key=lambda page: section_number(page, count) // sections_wide):
        wanted = list(group)
        span = range(section_of(wanted[0], count).start, section_of(wanted[-1], count).stop)
        windows.append(Window(span.start, count, wanted, cut(document, pdf, password, span, keeps_tags)))
        budget -= len(windows[-1].pdf)
        if budget < 0 and len(windows) > 1:
            return None
    return windows


def cut(
    document: pdfium.PdfDocument, pdf: bytes, password: str | None, span: Sequence[int], keeps_tags: bool = False
) -> bytes:
    """Returns an unencrypted PDF of the pages in `span`, with their form values and hidden layers as they were."""
    if len(span) == len(document) and raw.FPDF_GetSecurityHandlerRevision(document) == -1:
        return pdf
    with pdfium.PdfDocument.new() as part:
        try:
            part.import_pages(document, list(span))
            # Importing is quick, but it loses filled-in values and reveals hidden layers.
            if not keeps_tags and b"/Widget" not in (imported := to_bytes(part)) and b"/OCG" not in imported:
                return imported
        except pdfium.PdfiumError:  # a broken page is reported when it is read, and spares its neighbours
            pass
    with open_pdf(pdf, password) as part:
        for index in reversed(range(len(part))):
            if index not in span:
                part.del_page(index)
        return to_bytes(part)
