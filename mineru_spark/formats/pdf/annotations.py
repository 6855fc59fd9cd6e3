"""Reads a page's annotations: typed text, stamps and links."""

import codecs
import ctypes
from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mineru_spark.core.boxes import share_inside
from mineru_spark.formats.pdf.opening import open_window
from mineru_spark.words.parts import Rect, Word
from mineru_spark.words.text_layer.decorations import Link
from mineru_spark.words.text_layer.page_objects import PageSpace

_WITH_TEXT = (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_WATERMARK)
_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def shown_annotations(page: pdfium.PdfPage, *kinds: int) -> Iterator[Any]:
    """Yields the page's visible annotations of these subtypes. Each is closed when the next is asked for."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            if raw.FPDFAnnot_GetSubtype(annotation) in kinds and not raw.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN:
                yield annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def rect_of(annotation: Any, space: PageSpace) -> Rect:
    """Returns an annotation's rectangle on the page as it is shown."""
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    return space.rect(left, bottom, right, top)


def read_utf16(getter: Any, *arguments: Any) -> str:
    """Returns the string from a PDFium function that is called first for the length, and then to fill a buffer."""
    buffer = ctypes.create_string_buffer(getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, getter.argtypes[-2]), len(buffer))
    return buffer.raw.decode("utf-16-le", errors="replace").rstrip("\0")


def with_typed_text(pdf: bytes, index: int, page: pdfium.PdfPage) -> pdfium.PdfPage:
    """Returns the page, or a copy in which its typed annotations and stamps are part of the text layer."""
    if not list(shown_annotations(page, *_WITH_TEXT)):
        return page
    copy = open_window.__wrapped__(pdf)
    flattened = copy[index]
    for at in reversed(range(raw.FPDFPage_GetAnnotCount(flattened))):
        annotation = raw.FPDFPage_GetAnnot(flattened, at)
        # Form values are read from their fields.
        unwanted = raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_WIDGET
        unwanted = unwanted or raw.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN
        raw.FPDFPage_CloseAnnot(annotation)
        if unwanted:
            raw.FPDFPage_RemoveAnnot(flattened, at)
    raw.FPDFPage_Flatten(flattened, raw.FLAT_NORMALDISPLAY)
    flattened.close()
    return copy[index]


def undrawn_typed_words(page: pdfium.PdfPage, words: list[Word], em: float) -> list[Word]:
    """Returns, as words, the typed annotations that have no appearance and are left to the viewer to draw."""
    found = []
    for annotation in shown_annotations(page, raw.FPDF_ANNOT_FREETEXT):
        rect = rect_of(annotation, PageSpace(page))
        text = " ".join(read_utf16(raw.FPDFAnnot_GetStringValue, annotation, b"Contents").split())
        if text and not any(word.lies_in(rect) and word.text in text for word in words):
            found.append(Word.in_box(text, rect, em))
    return found


def links_of(document: pdfium.PdfDocument, page: pdfium.PdfPage) -> list[Link]:
    """Returns the page's links to web addresses. One that wraps over several lines gives a Link for each."""
    space, links = PageSpace(page), []
    for annotation in shown_annotations(page, raw.FPDF_ANNOT_LINK):
        link = raw.FPDFAnnot_GetLink(annotation)
        action = raw.FPDFLink_GetAction(link)
        if action and raw.FPDFAction_GetType(action) == raw.PDFACTION_URI:
            whole, target = rect_of(annotation, space), _target_of(document, action)
            # As in a viewer, areas that lie outside the annotation are ignored.
            areas = [rect for rect in _quadrilaterals(link, space) if share_inside(rect, whole) > 0.5]
            links += [Link(target, rect) for rect in areas or [whole]]
    return links


def _quadrilaterals(link: Any, space: PageSpace) -> Iterator[Rect]:
    """Yields the box of each area that a link's QuadPoints give."""
    corners = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFLink_CountQuadPoints(link)):
        if raw.FPDFLink_GetQuadPoints(link, index, corners):
            xs, ys = ([getattr(corners, f"{axis}{number}") for number in range(1, 5)] for axis in "xy")
            yield space.rect(min(xs), min(ys), max(xs), max(ys))


def _target_of(document: pdfium.PdfDocument, action: Any) -> str:
    """Returns a URI action's address. It should be ASCII, but producers write it in three other encodings."""
    buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(document, action, None, 0))
    raw.FPDFAction_GetURIPath(document, action, buffer, len(buffer))
    written = buffer.raw[:-1]
    try:
        target = written.decode("utf-16" if written.startswith(codecs.BOM_UTF16_BE) else "utf-8-sig")
    except UnicodeDecodeError:
        target = written.decode("latin-1")
    target = target.strip("\0 \r\n\t")
    return f"http://{target}" if target.lower().startswith("www.") else target
