"""Reads an ODP file, whose pages are its slides, without the hidden ones."""

import re
from collections.abc import Iterator

from docvortex.content.mathml import mathml_to_latex
from lxml import etree

from mineru_spark.core.errors import Code
from mineru_spark.core.records import Block, Error
from mineru_spark.core.table import Element
from mineru_spark.core.text.inline import display_math
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.missing_letters import flag_missing_letters
from mineru_spark.formats.office.detection import encrypted_error
from mineru_spark.formats.office.elements import attribute, is_on, local_name
from mineru_spark.formats.office.package import Package, linked_part
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.slides.odp_text import TextReader, is_stand_in
from mineru_spark.formats.slides.order import Box
from mineru_spark.formats.slides.shapes import Item, Picture, Shape, in_order, on_lines, paragraph, slide_page

_MANIFEST, _STYLES = "META-INF/manifest.xml", "styles.xml"
_TYPE_OF_CLASS = {
    "title": "title",
    "header": "header",
    "footer": "footer",
    "date-time": "footer",
    "page-number": "page_number",
}
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "pc": 12, "px": 0.75}
_LENGTH = re.compile(rf"(-?\d*\.?\d+)({'|'.join(_POINTS)})")


def read_deck(content: bytes, request: SplitRequest) -> list[FinishedPage]:
    """Returns a page for each slide that is shown. Raises InputError if the deck is damaged or encrypted."""
    parts = Package(content)
    if parts.xml(_MANIFEST).find(".//{*}encryption-data") is not None:
        raise encrypted_error()
    root = parts.needed_xml("content.xml")
    text = TextReader(parts.xml(_STYLES), root)
    slides = [
        slide
        for slide in root.iterfind("{*}body/*/{*}page")
        if "hidden" not in (attribute(each, "visibility") for each in (slide, text.style(slide, "drawing-page")))
    ]
    request.limits.check_pages(len(slides))
    return [_Deck(parts, text).page(slide, request) for slide in slides]


class _Deck:
    def __init__(self, parts: Package, text: TextReader) -> None:
        self._parts, self._text = parts, text

    def page(self, slide: Element, request: SplitRequest) -> FinishedPage:
        etree.strip_elements(slide, "{*}annotation", with_tail=False)
        around_notes = slide.findall("{*}notes/*")
        for element in list(slide.iterdescendants()):
            is_around_notes = element in around_notes and attribute(element, "class") in _TYPE_OF_CLASS
            if (
                is_around_notes
                or is_on(attribute(element, "placeholder"))
                or attribute(element, "display") in ("none", "printer")
            ):
                element.clear(keep_tail=True)
        notes = [
            block
            for holder in slide.iterfind("{*}notes//*")
            if local_name(holder) not in ("list-item", "list-header")
            for spans, _, _ in self._text.paragraphs(holder)
            for block in paragraph("page_footnote", spans)
        ]
        page = slide_page(list(self._shapes(slide)), [*notes], request)
        flag_missing_letters(page, list(self._visible_texts(slide)))
        return page

    def _shapes(self, group: Element) -> Iterator[Shape]:
        for element in group:
            if local_name(element) in ("g", "a"):
                shapes = list(self._shapes(element))
                yield Shape(_around([shape.box for shape in shapes if shape.box]), in_order(shapes))
            elif local_name(element) != "notes":
                styles = (self._text.style(span, "text") for span in element.iter("{*}span"))
                size = max((length for each in styles for length in _lengths(attribute(each, "font-size"))), default=0)
                yield Shape(_box(element), [*self._figure(element), *self._blocks(element)], size)

    def _blocks(self, shape: Element) -> Iterator[Block]:
        kind = _TYPE_OF_CLASS.get(attribute(shape, "class"), "text")
        holders = (shape, *shape.iterchildren("{*}text-box", "{*}image", "{*}object"))
        found = [each for holder in holders for each in self._text.paragraphs(holder)]
        if kind == "title":
            found = [(on_lines([spans for spans, _, _ in found]), "", 0)]
        for spans, marker, depth in found:
            yield from paragraph(kind, spans, marker, depth)

    def _figure(self, frame: Element) -> list[Item]:
        """Reads a frame's table, object or picture. Whatever follows the first of them is only its preview."""
        for element in frame.iterchildren("{*}table", "{*}object", "{*}image"):
            name = linked_part("", attribute(element, "href"))
            if local_name(element) == "table":
                return self._text.table(element)
            if local_name(element) == "image":
                pictures = (self._parts.read(linked_part("", attribute(each, "href"))) for each in frame)
                description = frame.findtext("{*}desc") or frame.findtext("{*}title") or ""
                # A drawing in SVG comes first, and then the same as pixels.
                return [Picture([None, *filter(None, pictures)][-1], description)]
            if f"{name}/content.xml" in self._parts:
                return list(_embedded(self._parts.xml(f"{name}/content.xml")))
        return []

    def _visible_texts(self, slide: Element) -> Iterator[str]:
        """Yields the bare text of every paragraph, wherever it stands."""
        for text in slide.xpath(".//*[local-name()='p' or local-name()='h']//text()"):
            holder = text.getparent().getparent() if text.is_tail else text.getparent()
            around = [holder, *holder.iterancestors()]
            if not any(
                is_stand_in(e) or self._text.is_struck(e) or local_name(e) == "covered-table-cell" for e in around
            ):
                yield text


def _embedded(root: Element) -> Iterator[Item]:
    """Yields what a formula, a chart or a sheet shows. A chart has its title, its figures and its axes' titles."""
    if local_name(root) == "math":
        if latex := mathml_to_latex(root):
            yield Block(type="equation", content=latex, markdown=display_math(latex))
        return
    text = TextReader(root)
    if root.find("{*}body/{*}chart") is None and root.find("{*}body/{*}spreadsheet") is None:
        yield Error.of(Code.MISSING_TEXT, "A document that is embedded in the slide was not read.")
        return

    def labels(path: str, kind: str) -> Iterator[Block]:
        for holder in root.iterfind(path):
            yield from paragraph(kind, on_lines([spans for spans, _, _ in text.paragraphs(holder)]))

    yield from labels(".//{*}chart/{*}title", "table_caption")
    yield from labels(".//{*}chart/{*}subtitle", "table_caption")
    for gap in root.xpath("//*[@*[local-name()='value']='NaN']"):
        gap.clear()
    for table in root.iter("{*}table"):
        yield from text.table(table)
    yield from labels(".//{*}axis/{*}title", "text")
    yield from labels(".//{*}chart/{*}custom-shape", "text")
    yield from labels(".//{*}chart/{*}frame/{*}text-box", "text")


def _lengths(text: str) -> list[float]:
    """The lengths in an attribute, in points."""
    return [float(amount) * _POINTS[unit] for amount, unit in _LENGTH.findall(text)]


def _box(shape: Element) -> Box | None:
    # A shape that is turned has its place in `transform`.
    lengths = _lengths(" ".join(attribute(shape, name) for name in ("width", "height", "x", "y", "transform")))
    if len(lengths) >= 4:
        width, height, left, top = lengths[:4]
        return left, top, left + max(width, 1), top + max(height, 1)
    ends = _lengths(" ".join(attribute(shape, name) for name in ("x1", "y1", "x2", "y2")))
    return (min(ends[::2]), min(ends[1::2]), max(ends[::2]) + 1, max(ends[1::2]) + 1) if len(ends) == 4 else None


def _around(boxes: list[Box]) -> Box | None:
    if not boxes:
        return None
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
