"""The values in a page's form fields, which are not part of its text layer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mineru_spark.core.labels import FieldKind
from mineru_spark.core.records import Field
from mineru_spark.formats.pdf.annotations import read_utf16, rect_of, shown_annotations
from mineru_spark.layout.lines import phrases_of
from mineru_spark.layout.parts import Line
from mineru_spark.words.parts import TICKED, UNTICKED, Rect, Word
from mineru_spark.words.text_layer.page_objects import PageSpace

_KINDS = {
    raw.FPDF_FORMFIELD_CHECKBOX: FieldKind.CHECKBOX,
    raw.FPDF_FORMFIELD_RADIOBUTTON: FieldKind.RADIO,
    raw.FPDF_FORMFIELD_TEXTFIELD: FieldKind.TEXT,
    raw.FPDF_FORMFIELD_COMBOBOX: FieldKind.CHOICE,
    raw.FPDF_FORMFIELD_LISTBOX: FieldKind.CHOICE,
}
_TICKS = (FieldKind.CHECKBOX, FieldKind.RADIO)
# In points: how far a label may stand beside its field, or above it.
_REACH, _REACH_ABOVE = 180, 25


@dataclass
class Widget:
    """A form field on a page, with its value and the printed label nearest to it."""

    rect: Rect
    name: str
    value: str
    # None for a button or a signature.
    kind: FieldKind | None
    label: str

    @property
    def is_tick(self) -> bool:
        return self.kind in _TICKS

    def as_field(self, bbox: list[float]) -> Field:
        """Returns its row for the table `fields`."""
        value, checked = (None, self.value == TICKED) if self.is_tick else (self.value or None, None)
        label = self.label.rstrip(":： ") or self.name
        return Field(
            name=self.name, label=label, value=value, kind=self.kind or FieldKind.TEXT, checked=checked, bbox=bbox
        )


def widgets_of(document: pdfium.PdfDocument, page: pdfium.PdfPage, words: list[Word]) -> Iterator[Widget]:
    """Yields the page's visible form fields, each labelled from the page's words."""
    if not (form := document.formenv):
        return
    # Underscores are the line to write on.
    phrases = phrases_of([word for word in words if word.text.strip("_") and not word.turns])
    for widget in shown_annotations(page, raw.FPDF_ANNOT_WIDGET):
        rect, kind = rect_of(widget, PageSpace(page)), _KINDS.get(raw.FPDFAnnot_GetFormFieldType(form, widget))
        name = read_utf16(raw.FPDFAnnot_GetFormFieldName, form, widget)
        yield Widget(rect, name, _shown_value(form, widget, kind), kind, _label(phrases, rect, kind in _TICKS))


def word_of(widget: Widget, em: float) -> Word:
    """Returns a field's value as a word, so that it takes its place in the page's text."""
    word = Word.in_box(widget.value, widget.rect, em)
    word.is_value = not widget.is_tick
    word.field_name = None if widget.label else widget.name
    return word


def _shown_value(form: Any, widget: Any, kind: FieldKind | None) -> str:
    """Returns a field's value, a tick box's mark, or nothing for a password or a button."""
    if kind in _TICKS:
        return TICKED if raw.FPDFAnnot_IsChecked(form, widget) else UNTICKED
    if not kind or raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    return " ".join(read_utf16(raw.FPDFAnnot_GetFormFieldValue, form, widget).split())


def _label(phrases: list[Line], rect: Rect, is_tick: bool) -> str:
    """The nearest phrase on the field's line (after a tick box, before anything else), or else just above it."""
    x0, y0, x1, y1 = rect
    candidates = []
    for phrase in phrases:
        if y0 <= phrase.middle <= y1:
            before = phrase.x0 < x0
            distance = max(0.0, x0 - phrase.x1) if before else max(0.0, phrase.x0 - x1)
            candidates.append((distance + (_REACH / 3 if before == is_tick else 0), phrase.text))
        elif 0 < y0 - phrase.middle < _REACH_ABOVE and phrase.x0 < x1 and phrase.x1 > x0:
            candidates.append((_REACH / 4 + y0 - phrase.middle + abs(phrase.x0 - x0) / 10, phrase.text))
    distance, nearest = min(candidates, default=(_REACH, ""))
    return nearest.rstrip("_") if distance < _REACH else ""
