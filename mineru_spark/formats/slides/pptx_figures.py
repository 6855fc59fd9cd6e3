"""Reads the charts and the SmartArt diagrams of a PPTX file."""

from collections import defaultdict
from collections.abc import Iterator

from docvortex.analyzers.native.office.ooxml_chart import extract_chart_html_from_ooxml
from lxml import etree

from mineru_spark.core.errors import Code
from mineru_spark.core.records import Block, Error
from mineru_spark.core.table import Element, TableCell
from mineru_spark.core.text.inline import Span
from mineru_spark.formats.office.zipped_parts import Part, number, tag_of
from mineru_spark.formats.slides import shapes
from mineru_spark.formats.slides.pptx_text import spans_of
from mineru_spark.formats.styled_blocks import table_block


def chart(part: Part) -> list[shapes.Item]:
    """Returns a chart's title, its figures as a table, and then its axes' titles and other labels."""
    items: list[shapes.Item] = []
    labels: list[shapes.Item] = []
    for holder in part.root.iter("{*}title", "{*}dispUnitsLbl", "{*}dLbl"):
        is_title = tag_of(holder.getparent()) == "chart"
        # A field in a point's label only names what the table has, as in "[VALUE]".
        etree.strip_elements(holder, "{*}fld")
        lines = [spans_of(each, part) for each in holder.iter("{*}p")]
        spans = shapes.on_lines(lines) or [Span(" ".join(each.text or "" for each in holder.iter("{*}v")))]
        (items if is_title else labels).extend(shapes.paragraph("table_caption" if is_title else "text", spans))
    for drawing in part.related("chartUserShapes"):
        for paragraph in drawing.root.iter("{*}p"):
            labels += shapes.paragraph("text", spans_of(paragraph, drawing))
    return [*items, *_figures(part), *labels]


def diagram(part: Part) -> Iterator[Block]:
    """Yields the texts of a SmartArt diagram as a nested list, in the order of its text pane."""
    points = {point.get("modelId"): point for point in part.root.iterfind("{*}ptLst/{*}pt")}
    below: dict[str, list[str]] = defaultdict(list)
    for link in sorted(part.root.iter("{*}cxn"), key=lambda link: number(link, "srcOrd")):
        if link.get("type", "parOf") == "parOf":  # the arrows before and after a node may have text too
            below[link.get("srcId")] += [link.get("parTransId"), link.get("destId"), link.get("sibTransId")]
    # The root comes first, and then any node that it does not lead to.
    waiting = [(name, 0) for name in sorted(points, key=lambda name: points[name].get("type") != "doc")][::-1]
    while waiting:
        name, depth = waiting.pop()
        if (point := points.pop(name, None)) is not None:
            spans = shapes.on_lines([spans_of(each, part) for each in point.iter("{*}p")])
            yield from shapes.paragraph("text", spans, "• ", depth)
            waiting += [(child, depth + bool(spans)) for child in reversed(below[name])]


def _figures(part: Part) -> list[shapes.Item]:
    if part.root.find("{*}chartData") is not None:
        return _newer_figures(part.root)
    # The chart keeps a copy of what it shows. Its workbook may hold more, and is only needed where that is missing.
    source = etree.tostring(part.root)
    markup = extract_chart_html_from_ooxml(source, None)
    for workbook in () if markup else part.related("package"):
        markup = extract_chart_html_from_ooxml(source, workbook.content)
    if markup:
        return [table_block(markup, first_row_is_header=True)]
    has_figures = part.root.find(".//{*}ser") is not None
    return [Error.of(Code.MISSING_TEXT, "The figures of a chart were not read.")] if has_figures else []


def _newer_figures(root: Element) -> list[shapes.Item]:
    """The figures of a waterfall, funnel, treemap or another chart that came with Office 2016."""
    names = {
        data.get("val"): series.findtext("{*}tx//{*}v") or ""
        for series in root.iter("{*}series")
        for data in series.iterfind("{*}dataId")
    }
    columns: list[tuple[str, dict[int, str]]] = []
    for data in root.iterfind("{*}chartData/{*}data"):
        for dimension in data.iterchildren("{*}strDim", "{*}numDim"):
            name = names.get(data.get("id"), "") if tag_of(dimension) == "numDim" else ""
            for level in reversed(dimension.findall("{*}lvl")):
                column = name, {number(point, "idx"): point.text or "" for point in level}
                columns += [column] * (column not in columns)  # each series repeats the categories
    places = sorted({place for _, values in columns for place in values})
    texts = [[name for name, _ in columns], *([values.get(place, "") for _, values in columns] for place in places)]
    return shapes.table([[TableCell(0, 0, words=[Span(text)]) for text in row] for row in texts], has_header=True)
