"""Reads what a text document holds in formats of its own: drawings, charts, diagrams and whole included files."""

import email
import email.policy
from dataclasses import replace

import pybase64
from lxml import etree

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.table import Element
from mineru_spark.core.text.inline import Span
from mineru_spark.formats import finished_pages, registry
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.styled_blocks import table_block
from mineru_spark.formats.word.model import BULLET, Item, Paragraph, Picture, Unread

_WMF_STARTS = (b"\xd7\xcd\xc6\x9a", b"\x01\x00\x09\x00", b"\x02\x00\x09\x00")
_EMF_SIGNATURE = slice(40, 44)


def with_pixels(picture: Picture) -> tuple[bytes | None, str | None]:
    """A picture's file and its description. A Windows metafile is drawn first, since it may hold a scan or a table."""
    data = picture.data
    if data and (data.startswith(_WMF_STARTS) or data[_EMF_SIGNATURE] == b" EMF"):
        from docvortex.analyzers.native.office.image import serialize_office_image

        drawn = serialize_office_image(data, part_name="a.wmf" if data.startswith(_WMF_STARTS) else "a.emf")
        data = pybase64.b64decode((drawn or "").partition(",")[2])
    return data, " ".join((picture.description or "").split())


def chart(root: Element) -> list[Item]:
    """An OOXML chart's titles, and its values as a table."""
    from docvortex.analyzers.native.office.ooxml_chart import extract_chart_html_from_ooxml

    titles = [
        text
        for title in root.iter("{*}title")
        for text in drawn_texts(title) or title.xpath(".//*[name()='c:v']/text()")
    ]
    markup = extract_chart_html_from_ooxml(etree.tostring(root), None)
    table = values(markup) if markup else Unread("a chart's values")
    return [*(Paragraph([Span(str(text))], "caption") for text in titles), table]


def values(markup: str) -> Item:
    """A chart's values, from their table in HTML."""
    return FinishedPage([table_block(markup, first_row_is_header=True)])


def old_equation(data: bytes) -> str | None:
    """The LaTeX of an object from MathType or the Equation Editor."""
    from docvortex.analyzers.native.office.equation.mtef import decode_equation_object

    return decode_equation_object(data)


def pictured_equation(data: bytes | None) -> str | None:
    """The LaTeX that MathType keeps within the picture of a formula."""
    if not data or not data.startswith((*_WMF_STARTS, b"GIF")):
        return None
    from docvortex.analyzers.native.office.equation.image import decode_image_embedded_equation

    return decode_image_embedded_equation(data)


def diagram(root: Element) -> list[Item]:
    """The texts of a SmartArt diagram as a nested list, in the order of its text pane."""
    points = {point.get("modelId"): drawn_texts(point) for point in root.iter("{*}pt")}
    links = [link for link in root.iter("{*}cxn") if link.get("type", "parOf") == "parOf"]
    children: dict[str, list[str]] = {}
    for link in sorted(links, key=lambda link: link.get("srcOrd", "").zfill(9)):
        children.setdefault(link.get("srcId"), []).append(link.get("destId"))
    items: list[Item] = []

    def add(point: str, depth: int) -> None:
        if (texts := points.pop(point, None)) is not None:
            items.extend(Paragraph([Span(text)], label=BULLET, depth=depth) for text in texts)
            for child in children.get(point, ()):
                add(child, depth + bool(texts))

    below = {link.get("destId") for link in links}
    for point in sorted(points, key=below.__contains__):
        add(point, 0)
    return items


def drawn_texts(element: Element) -> list[str]:
    """The paragraphs of DrawingML within an element."""
    paragraphs = ("".join(each.text or " " for each in p.iter("{*}t", "{*}br")) for p in element.iter("{*}p"))
    return list(filter(str.strip, paragraphs))


def word_art(*texts: str) -> list[Item]:
    """A paragraph for each text that is drawn as a shape."""
    return [Paragraph([Span(text)]) for text in texts]


def included_file(content: bytes, name: str, request: SplitRequest) -> list[Item]:
    """The pages of a file that Word merges into the document when it opens it, such as HTML or RTF."""
    if name.lower().endswith((".mht", ".mhtml")):
        body = email.message_from_bytes(content, policy=email.policy.default).get_body(("html",))
        content, name = body.get_content().encode("utf-8-sig") if body else b"", "included.html"
    try:
        windows = registry.split(content, name, replace(request, page_range=None, wants_windows=True)).windows
    except InputError as error:
        return [] if error.code == Code.EMPTY else [Unread(f"the included file {name} ({error.message})")]
    if not all(window.pdf.startswith(finished_pages.SIGNATURE) for window in windows):
        return [Unread(f"the included file {name}")]
    return [page for window in windows for page in finished_pages.unpack(window.pdf)]
