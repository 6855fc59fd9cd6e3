"""Makes PDFs of business documents: drawn by reportlab, or laid out from HTML by Chromium or LibreOffice."""

import io
import re
from itertools import groupby
from random import Random

import pypdfium2 as pdfium
from reportlab.pdfgen.canvas import Canvas

from benchmarks.generated.business.documents import HTML_MARGIN, HTML_PAPER, BusinessDocument
from benchmarks.generated.business.fonts import MONOSPACED
from benchmarks.generated.business.parts import Line, Patch, Text
from benchmarks.generated.producers import print_html

# The order in which a page's texts are drawn, as keys to sort by.
_ORDERS = {
    "as written": lambda text: 0,
    "by line": lambda text: (round(text.y), text.x),
    "by column": lambda text: (text.x // 60, text.y),
    "labels first": lambda text: not text.fixed,
    "from the foot": lambda text: -round(text.y),
}


def drawn(document: BusinessDocument) -> bytes:
    """By reportlab, in one of the orders and manners that producers have."""
    random, file = Random(f"drawing {document.seed}"), io.BytesIO()
    canvas = Canvas(file, document.paper, invariant=True)
    canvas.translate(document.margin, document.paper[1] - document.margin)
    marks, rules_as_patches = document.part.marks, random.random() < 0.3
    for patch in (mark for mark in marks if isinstance(mark, Patch)):
        _fill(canvas, patch)
    texts = [mark for mark in marks if isinstance(mark, Text) and mark.text]
    if all(text.font.family in MONOSPACED for text in texts) and random.random() < 0.7:
        texts = _as_typed_lines(texts)
    elif random.random() < 0.1:
        texts = [word for text in texts for word in _as_words(text)]
    elif document.kind in ("statement", "bank", "invoice", "order", "form", "booking", "filing"):
        texts.sort(key=_ORDERS[random.choice([*_ORDERS, "as written", "as written", "labels first"])])
    # A watermark, which is the largest text, lies under the rest.
    _write(canvas, sorted(texts, key=lambda text: text.font.size < 30))
    _stroke(canvas, [mark for mark in marks if isinstance(mark, Line)], rules_as_patches)
    canvas.save()
    return file.getvalue()


def printed(documents: list[BusinessDocument], producer: str) -> list[bytes]:
    """As the pages of one file, which is then split, since a producer is slow to start."""
    if not documents:
        return []
    pdf = print_html(_html(documents), producer)
    if len(documents) == 1:
        return [pdf]
    with pdfium.PdfDocument(pdf) as whole:
        if len(whole) == len(documents):
            return [_page_alone(whole, index) for index in range(len(whole))]
    # One of them ran on to a second page.
    half = len(documents) // 2
    return printed(documents[:half], producer) + printed(documents[half:], producer)


def _html(documents: list[BusinessDocument]) -> str:
    """Each font is made a class: LibreOffice applies an attribute's font to letters, but not to a lone `€`."""
    classes: dict[str, int] = {}
    page_break = '<p class="gap" style="page-break-before: always">&nbsp;</p>'
    body = re.sub(
        r'<p style="(font[^"]*?); line-height',
        lambda found: f'<p class="c{classes.setdefault(found[1], len(classes))}" style="line-height',
        page_break.join(document.part.html for document in documents),
    )
    rules = [
        f"@page {{ size: {HTML_PAPER[0]}pt {HTML_PAPER[1]}pt; margin: {HTML_MARGIN}pt }}",
        "body { margin: 0; print-color-adjust: exact } table { border-collapse: collapse }",
        "p { font-size: 1pt; margin: 0pt }",
        *(f"p.c{number} {{ {style} }}" for style, number in classes.items()),
    ]
    return f'<!DOCTYPE html><html lang="en"><head><style>{" ".join(rules)}</style></head><body>{body}</body></html>'


def _page_alone(whole: pdfium.PdfDocument, index: int) -> bytes:
    with pdfium.PdfDocument.new() as single:
        single.import_pages(whole, [index])
        single.save(file := io.BytesIO())
    return file.getvalue()


def _fill(canvas: Canvas, patch: Patch) -> None:
    canvas.setFillColor(patch.colour)
    canvas.rect(patch.x, -patch.y - patch.height, patch.width, patch.height, stroke=0, fill=1)


def _stroke(canvas: Canvas, lines: list[Line], as_patches: bool) -> None:
    for (weight, colour, dotted), alike in groupby(dict.fromkeys(lines), lambda line: line[4:]):
        canvas.setLineWidth(weight)
        canvas.setStrokeColor(colour)
        canvas.setDash([1, 1.5] if dotted else [])
        for x, y, dx, dy, *_ in alike:
            if as_patches and not dotted and min(dx, dy) == 0:
                _fill(canvas, Patch(x - weight / 2, y - weight / 2, dx + weight, dy + weight, colour))
            else:
                canvas.line(x, -y, x + dx, -y - dy)


def _write(canvas: Canvas, texts: list[Text]) -> None:
    for font, alike in groupby(texts, lambda text: text.font):
        canvas.setFont(font.name, font.size)
        canvas.setFillColor(font.colour)
        for text in alike:
            if text.angle:
                canvas.saveState()
                canvas.translate(text.x, -text.y)
                canvas.rotate(text.angle)
                canvas.drawString(0, 0, text.text)
                canvas.restoreState()
            else:
                canvas.drawString(text.x, -text.y, text.text)


def _as_words(text: Text) -> list[Text]:
    """Each word placed by itself, with no space drawn between."""
    if text.angle:
        return [text]
    words, x = [], text.x
    for word in text.text.split():
        words.append(text._replace(x=x, text=word))
        x += text.font.width(f"{word} ")
    return words


def _as_typed_lines(texts: list[Text]) -> list[Text]:
    """Neighbours in one font become one string padded with spaces, as a line printer has them."""
    lines: list[Text] = []
    for text in sorted(texts, key=lambda text: (round(text.y, 1), text.x)):
        last = lines[-1] if lines else None
        if last and last.font == text.font and abs(last.y - text.y) < 0.1:
            place = max(int((text.x - last.x) / text.font.width(" ") + 0.01), len(last.text) + 1)
            lines[-1] = last._replace(text=last.text.ljust(place) + text.text)
        else:
            lines.append(text)
    return lines
