"""Reads what a text document holds in formats of its own: drawings, charts, diagrams and whole included files."""

from dataclasses import replace

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.table import Element
from mineru_spark.core.text.inline import Span
from mineru_spark.formats import finished_pages, registry
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.office.charts import chart_labels, chart_table, linked_text
from mineru_spark.formats.office.drawings import diagram_points, paragraphs_in
from mineru_spark.formats.office.package import Part
from mineru_spark.formats.pictures import WMF_STARTS
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.styled_blocks import table_block
from mineru_spark.formats.word.model import BULLET, Item, Paragraph, Unread


def chart(part: Part | None) -> list[Item]:
    """An OOXML chart's titles and labels, and its values as a table."""
    if not part:
        return [Unread("a chart")]
    texts = (text for label, _ in chart_labels(part) for text in drawn_texts(label) or [linked_text(label)])
    items: list[Item] = [Paragraph([Span(text)], "caption") for text in texts if text]
    if (markup := chart_table(part)) is None:
        return [*items, Unread("a chart's values")]
    return [*items, values(markup)] if markup else items


def values(markup: str) -> Item:
    """A chart's values, from their table in HTML."""
    return FinishedPage([table_block(markup, first_row_is_header=True)])


def old_equation(data: bytes) -> str | None:
    """The LaTeX of an object from MathType or the Equation Editor."""
    from docvortex.analyzers.native.office.equation.mtef import decode_equation_object

    return decode_equation_object(data)


def pictured_equation(data: bytes | None) -> str | None:
    """The LaTeX that MathType keeps within the picture of a formula."""
    if not data or not data.startswith((*WMF_STARTS, b"GIF")):
        return None
    from docvortex.analyzers.native.office.equation.image import decode_image_embedded_equation

    return decode_image_embedded_equation(data)


def diagram(part: Part | None) -> list[Item]:
    """The texts of a SmartArt diagram as a nested list."""
    if not part:
        return [Unread("a diagram")]
    points = diagram_points(part.root)
    return [
        Paragraph([Span(text)], label=BULLET, depth=depth) for point, depth in points for text in drawn_texts(point)
    ]


def drawn_texts(element: Element) -> list[str]:
    """The paragraphs of DrawingML within an element that have text, each on one line."""
    return [text.replace("\n", " ") for text in paragraphs_in(element) if text.strip()]


def word_art(*texts: str) -> list[Item]:
    """A paragraph for each text that is drawn as a shape."""
    return [Paragraph([Span(text)]) for text in texts]


def included_file(content: bytes, name: str, request: SplitRequest) -> list[Item]:
    """The pages of a file that Word merges into the document when it opens it, such as HTML or RTF."""
    request = replace(request, page_range=None, wants_windows=True)
    try:
        if name.lower().endswith((".mht", ".mhtml")):  # its headers may be those of a mail
            windows = registry.WEB.reader.split(content, "mhtml", request).windows
        else:
            windows = registry.split(content, name, request).windows
    except InputError as error:
        return [] if error.code == Code.EMPTY else [Unread(f"the included file {name} ({error.message})")]
    if not all(window.pdf.startswith(finished_pages.SIGNATURE) for window in windows):
        return [Unread(f"the included file {name}")]
    return [page for window in windows for page in finished_pages.unpack(window.pdf)]
