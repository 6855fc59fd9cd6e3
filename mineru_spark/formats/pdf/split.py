"""Cuts a file into windows: small, unencrypted PDFs of consecutive pages."""

import itertools
from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.page_range import selected_pages
from mineru_spark.core.records import Bookmark, Source, Split, Window
from mineru_spark.core.sections import section_number, section_of
from mineru_spark.formats.office.kinds import office_kind
from mineru_spark.formats.office.reading import split_office
from mineru_spark.formats.pdf.opening import FileLimits, as_pdf, open_pdf, open_window, saved, unpacked

# Pages that share resources make each cut nearly as large as the file. Then windows are widened.
MAX_GROWTH = 2.5
GROWTH_ALLOWED_ANYWAY = 4 << 20
MAX_CUT_BYTES = 2000 << 20
MAX_BOOKMARKS = 20_000


@dataclass(frozen=True)
class Splitting:
    password: str | None
    page_range: str | None
    limits: FileLimits
    # The file's name, or "". It only tells a web page from the one that a server gave in a PDF's place.
    name: str
    keeps_pictures: bool
    # Without it, the file is only described.
    cut: bool


def split(content: bytes, asked: Splitting) -> Split:
    password, page_range, limits = asked.password, asked.page_range, asked.limits
    if kind := office_kind(content, asked.name):
        return split_office(content, kind, page_range, limits, asked.keeps_pictures)
    pdf = unpacked(as_pdf(content, limits), password, limits)
    with open_pdf(pdf, password) as document:
        source, width = _source(document, pdf, page_range, limits), 1
        if not asked.cut:
            return Split(source)
        pages = selected_pages(page_range, source.page_count)
        while (windows := _windows(document, pdf, password, pages, width)) is None:
            width *= 2
        for bookmark in _bookmarks(document):
            at = bisect(windows, bookmark.page_index, key=lambda window: window.first_page) - 1
            if at >= 0 and bookmark.page_index in windows[at].pages:
                windows[at].bookmarks.append(bookmark)
        return Split(source, windows)


def some_pages(pdf: bytes, indexes: list[int]) -> bytes:
    return cut(open_window(pdf), pdf, None, indexes)


def _source(document: pdfium.PdfDocument, pdf: bytes, page_range: str | None, limits: FileLimits) -> Source:
    count = len(document)
    limits.check_pages(count)
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL or (count == 1 and b"/NeedsRendering true" in pdf):
        raise InputError(Code.XFA_FORM, "The file is an XFA form with no real pages. Print it to PDF first.")
    pages = selected_pages(page_range, count)
    if not pages:
        raise InputError(Code.EMPTY, f"page_range {page_range!r} picks none of the file's {count} pages.")
    return Source(page_count=count, pages_wanted=len(pages), title=_title(document))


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
    """None if windows of this width would outgrow the file by too much."""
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
    if len(span) == len(document) and raw.FPDF_GetSecurityHandlerRevision(document) == -1:
        return pdf
    with pdfium.PdfDocument.new() as part:
        try:
            part.import_pages(document, list(span))
            # Importing is quick, but it loses filled-in values and reveals hidden layers.
            if not keeps_tags and b"/Widget" not in (imported := saved(part)) and b"/OCG" not in imported:
                return imported
        except pdfium.PdfiumError:  # a broken page is reported when it is read, and spares its neighbours
            pass
    with open_pdf(pdf, password) as part:
        for index in reversed(range(len(part))):
            if index not in span:
                part.del_page(index)
        return saved(part)
