"""The values in a page's form fields, which are not part of its text layer."""

import ctypes
from collections.abc import Callable
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mineru_spark.core.boxes import clamped
from mineru_spark.core.page_facts import Field
from mineru_spark.pdf.glyphs import Glyph, PageSpace, text_of

_TICKS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def filled_fields(document: pdfium.PdfDocument, page: pdfium.PdfPage, glyphs: list[Glyph]) -> list[Field]:
    fields: list[Field] = []
    if not document.formenv:
        return fields
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        widget = raw.FPDFPage_GetAnnot(page, index)
        if value := _shown_value(document.formenv, widget):
            rect = raw.FS_RECTF()
            raw.FPDFAnnot_GetRect(widget, rect)
            box = clamped(PageSpace(page).box(rect.left, rect.bottom, rect.right, rect.top))
            ticked = raw.FPDFAnnot_GetFormFieldType(document.formenv, widget) in _TICKS
            label = _label(glyphs, box, ticked) or _string(raw.FPDFAnnot_GetFormFieldName, document.formenv, widget)
            fields.append(Field(label, value, box, ticked))
        raw.FPDFPage_CloseAnnot(widget)
    return fields


def _shown_value(form: Any, widget: Any) -> str:
    if raw.FPDFAnnot_GetSubtype(widget) != raw.FPDF_ANNOT_WIDGET or raw.FPDFAnnot_GetFlags(widget) & _NOT_SHOWN:
        return ""
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in _TICKS:
        return "[x]" if raw.FPDFAnnot_IsChecked(form, widget) else ""
    if kind not in _TYPED or raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    return " ".join(_string(raw.FPDFAnnot_GetFormFieldValue, form, widget).split())


def _string(getter: Callable[..., int], form: Any, widget: Any) -> str:
    buffer = ctypes.create_string_buffer(getter(form, widget, None, 0))
    getter(form, widget, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return buffer.raw.decode("utf-16-le", errors="replace").rstrip("\0")


def _label(glyphs: list[Glyph], box: list[float], ticked: bool) -> str:
    """The nearest phrase on the field's line (after a tick box, before anything else), or else just above it."""
    x0, y0, x1, y1 = box
    candidates = []
    for phrase in _phrases(glyphs):
        left, right = min(glyph.box[0] for glyph in phrase), max(glyph.box[2] for glyph in phrase)
        middle = (phrase[0].box[1] + phrase[0].box[3]) / 2
        if y0 <= middle <= y1:
            before = left < x0
            distance = max(0.0, x0 - right) if before else max(0.0, left - x1)
            candidates.append((distance + (0.1 if before == ticked else 0), phrase))
        elif 0 < y0 - middle < 0.03 and left < x1 and right > x0:
            candidates.append((0.08 + y0 - middle + abs(left - x0) / 10, phrase))
    distance, nearest = min(candidates, key=lambda candidate: candidate[0], default=(1.0, []))
    return text_of(nearest) if distance < 0.3 else ""


def _phrases(glyphs: list[Glyph]) -> list[list[Glyph]]:
    phrases: list[list[Glyph]] = []
    for glyph in glyphs:
        if glyph.character == "_":  # the line to write on
            continue
        last = phrases[-1][-1].box if phrases else None
        if last and -0.01 < glyph.box[0] - last[2] < 0.02 and abs(glyph.box[3] - last[3]) < 0.01:
            phrases[-1].append(glyph)
        else:
            phrases.append([glyph])
    return phrases
