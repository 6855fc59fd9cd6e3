"""Reads the charts and the SmartArt diagrams of a PPTX file."""

from collections.abc import Iterator

from mineru_spark.core.errors import Code
from mineru_spark.core.records import Block, Error
from mineru_spark.core.table import Element
from mineru_spark.core.text.inline import Span
from mineru_spark.formats.office.charts import chart_labels, chart_table, linked_text
from mineru_spark.formats.office.drawings import diagram_points
from mineru_spark.formats.office.elements import local_name
from mineru_spark.formats.office.package import Part
from mineru_spark.formats.slides import shapes
from mineru_spark.formats.slides.pptx_text import spans_of
from mineru_spark.formats.styled_blocks import table_block


def chart(part: Part) -> list[shapes.Item]:
    """Returns a chart's title, its figures as a table, and then its axes' titles and other labels."""
    items: list[shapes.Item] = []
    labels: list[shapes.Item] = []
    for label, owner in chart_labels(part):
        is_title = local_name(label.getparent()) == "chart"
        spans = _lines(label, owner) or [Span(linked_text(label))]
        (items if is_title else labels).extend(shapes.paragraph("table_caption" if is_title else "text", spans))
    if (markup := chart_table(part)) is None:
        items.append(Error.of(Code.MISSING_TEXT, "The figures of a chart were not read."))
    elif markup:
        items.append(table_block(markup, first_row_is_header=True))
    return items + labels


def diagram(part: Part) -> Iterator[Block]:
    """Yields the texts of a SmartArt diagram as a nested list."""
    for point, depth in diagram_points(part.root):
        yield from shapes.paragraph("text", _lines(point, part), "• ", depth)


def _lines(holder: Element, part: Part) -> list[Span]:
    return shapes.on_lines([spans_of(each, part) for each in holder.iter("{*}p")])
