"""Reads a PPTX file, whose pages are its slides, hidden ones too."""

from collections.abc import Iterator
from dataclasses import dataclass

from docvortex.analyzers.native.office.equation.ooxml import OoxmlEquationDecoder
from lxml import etree

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Block
from mineru_spark.core.table import Element
from mineru_spark.core.text.inline import display_math
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.missing_letters import flag_missing_letters
from mineru_spark.formats.office.elements import attribute, is_on, local_name, number
from mineru_spark.formats.office.package import Package, Part
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.slides import pptx_figures, pptx_text
from mineru_spark.formats.slides.order import Box
from mineru_spark.formats.slides.shapes import Item, Picture, Shape, embedded_file, in_order, slide_page

_UNITS_PER_POINT = 12_700
_SHAPE_TAGS = ("{*}sp", "{*}pic", "{*}cxnSp", "{*}graphicFrame", "{*}grpSp")
_TYPE_OF_PLACEHOLDER = {
    "title": "title",
    "ctrTitle": "title",
    "hdr": "header",
    "ftr": "footer",
    "dt": "footer",
    "sldNum": "page_number",
}


def read_deck(content: bytes, request: SplitRequest) -> list[FinishedPage]:
    """Returns a page for each slide. Raises InputError if the deck is damaged."""
    deck = next(Part(Package(content), "").related("officeDocument"), None)
    slides = [deck.linked(each) for each in deck.root.iterfind("{*}sldIdLst/{*}sldId")] if deck else [None]
    request.limits.check_pages(len(slides))
    if not all(slides):
        raise InputError(Code.CORRUPT, "The deck lacks its list of slides, or a slide that is on it.")
    return [_Slide(slide, request).page() for slide in slides if slide]


@dataclass
class _Slide:
    part: Part
    request: SplitRequest

    def page(self) -> FinishedPage:
        _keep_shown(self.part.root)
        shapes = [shape for tree in self.part.root.iterfind("{*}cSld/{*}spTree") for shape in self._shapes(tree)]
        if not any(shape.items for shape in shapes):  # a scanned deck may have its pages as backgrounds
            shapes = [Shape(None, [*self._pictures(each)]) for each in self.part.root.iterfind("{*}cSld/{*}bg")]
        page = slide_page(shapes, list(self._notes()), self.request)
        flag_missing_letters(page, list(self._visible_texts()))
        return page

    def _shapes(self, group: Element) -> Iterator[Shape]:
        for element in group.iterchildren(*_SHAPE_TAGS):
            models = list(self._models(element))
            box = next(filter(None, map(_box, [element, *models])), None)
            if local_name(element) == "grpSp":
                yield Shape(box, in_order(list(self._shapes(element))))
            elif local_name(element) == "graphicFrame":
                yield Shape(box, self._framed(element))
            else:
                sizes = (number(style, "sz") / 100 for style in element.iterfind("{*}txBody/{*}p/{*}r/{*}rPr"))
                yield Shape(box, [*self._pictures(element), *self._text(element, models)], max(sizes, default=0))

    def _models(self, shape: Element) -> Iterator[Element]:
        """Yields the shapes of the layout and the master from which a placeholder takes its place and its bullets."""
        if not (role := _role(shape)):
            return
        for layout in self.part.related("slideLayout"):
            offered = [each for each in layout.root.iter(*_SHAPE_TAGS) if _role(each)]
            same = [each for each in offered if _index(each) == _index(shape)]
            yield from (same or [each for each in offered if _role(each) == role])[:1]
            on_master = role if role in ("ftr", "dt", "sldNum") else _TYPE_OF_PLACEHOLDER.get(role, "body")
            for master in layout.related("slideMaster"):
                yield from (each for each in master.root.iter("{*}sp") if _role(each) == on_master)

    def _text(self, shape: Element, models: list[Element]) -> Iterator[Block]:
        styles = [style for model in models for style in model.iterfind("{*}txBody/{*}lstStyle")]
        if models and _role(shape) != "subTitle":
            styles += models[-1].getroottree().iterfind("{*}txStyles/{*}bodyStyle")
        for body in shape.iterfind("{*}txBody"):
            yield from pptx_text.text_blocks(body, _TYPE_OF_PLACEHOLDER.get(_role(shape), "text"), styles, self.part)

    def _pictures(self, shape: Element) -> Iterator[Picture]:
        """Yields the picture that a shape is, or is filled with."""
        names = shape.find("*/{*}cNvPr")
        for blip in shape.findall(".//{*}blipFill/{*}blip")[:1]:
            file = self.part.linked(blip, "embed")
            yield Picture(file.content if file else None, "" if names is None else names.get("descr", ""))

    def _framed(self, frame: Element) -> list[Item]:
        """Reads a table, a chart, a diagram or an embedded file."""
        items: list[Item] = []
        for element in frame.iterfind("{*}graphic/{*}graphicData/*"):
            tag = local_name(element)
            part = self.part.linked(element, "dm" if tag == "relIds" else "id")
            if tag == "tbl":
                items += pptx_text.table(element, self.part)
            elif tag in ("chart", "relIds"):
                if not part:
                    raise InputError(Code.CORRUPT, f"A chart or diagram of {self.part.name[:200]!r} is missing.")
                items += pptx_figures.chart(part) if tag == "chart" else pptx_figures.diagram(part)
            elif tag == "oleObj" and part and not is_on(attribute(element, "showAsIcon")):
                latex = OoxmlEquationDecoder().decode(part.content, prog_id=element.get("progId"))
                items += [Block(type="equation", content=latex, markdown=display_math(latex))] if latex else []
                items += embedded_file(part.content, self.request)
        return items or [*self._pictures(frame)]

    def _notes(self) -> Iterator[Item]:
        for notes in self.part.related("notesSlide"):
            for shape in notes.root.iter("{*}sp"):
                for body in shape.iterfind("{*}txBody") if _role(shape) not in _TYPE_OF_PLACEHOLDER else ():
                    yield from pptx_text.text_blocks(body, "page_footnote", (), notes)

    def _visible_texts(self) -> Iterator[str]:
        """Yields every run of text on the slide, in its charts and in its diagrams, wherever it stands."""
        root = self.part.root
        figures = [self.part.linked(each) for each in root.iter("{*}chart")]
        figures += [self.part.linked(each, "dm") for each in root.iter("{*}relIds")]
        for each in (root, *(figure.root for figure in figures if figure)):
            for run in each.iterfind(".//{*}p/{*}r"):
                is_covered = any(
                    is_on(attribute(cell, "hMerge")) or is_on(attribute(cell, "vMerge"))
                    for cell in run.iterancestors("{*}tc")
                )
                if not is_covered and not run.xpath("*[@strike and @strike != 'noStrike']"):
                    yield (run.findtext("{*}t") or "").replace("_x000B_", " ")


def _keep_shown(slide: Element) -> None:
    """Removes hidden shapes. Of what is written twice, for new programs and for old ones, it keeps one form."""
    for choices in list(slide.iter("{*}AlternateContent")):
        # Ink, 3D models and the like have a picture in their second form only.
        readable = (each for each in choices if next(each.iter("{*}t", "{*}chart", "{*}blip"), None) is not None)
        for element in list(next(readable, choices[0] if len(choices) else ())):
            choices.addprevious(element)
    etree.strip_elements(slide, "{*}AlternateContent")
    for shape in list(slide.iter(*_SHAPE_TAGS)):
        if is_on(attribute(shape.find("*/{*}cNvPr"), "hidden")):
            shape.getparent().remove(shape)


def _role(shape: Element) -> str:
    """The type of a placeholder, such as "title". It is empty for any other shape."""
    placeholder = shape.find("*/{*}nvPr/{*}ph")
    return "" if placeholder is None else placeholder.get("type", "obj")


def _index(placeholder: Element) -> int:
    return number(placeholder.find("*/{*}nvPr/{*}ph"), "idx")


def _box(shape: Element) -> Box | None:
    for place in (*shape.iterfind("{*}xfrm"), *shape.iterfind("*/{*}xfrm")):
        left, top = (number(place.find("{*}off"), name) / _UNITS_PER_POINT for name in "xy")
        width, height = (number(place.find("{*}ext"), name) / _UNITS_PER_POINT for name in ("cx", "cy"))
        if width or height:
            return left, top, left + max(width, 1), top + max(height, 1)
    return None
