"""Finds the texts and the saved values of a chart, which Word, Excel and PowerPoint store alike."""

import html
from collections.abc import Iterator

from lxml import etree

from mineru_spark.core.table import Element
from mineru_spark.formats.office.elements import local_name, number
from mineru_spark.formats.office.package import Part


def chart_labels(chart: Part) -> Iterator[tuple[Element, Part]]:
    """Yields the element of each title, label and paragraph drawn over the chart, with the part that holds it."""
    for holder in list(chart.root.iter("{*}title", "{*}dispUnitsLbl", "{*}dLbl")):
        if local_name(holder) == "dLbl":  # a field in a point's label only names what the table has, as in "[VALUE]"
            etree.strip_elements(holder, "{*}fld")
        yield holder, chart
    for drawing in chart.related("chartUserShapes"):
        yield from ((paragraph, drawing) for paragraph in drawing.root.iter("{*}p"))


def linked_text(label: Element) -> str:
    """The saved text of a label that shows a cell."""
    return " ".join(each.text or "" for each in label.iter("{*}v"))


def chart_table(chart: Part) -> str | None:
    """The HTML of the chart's values, under a row of names. It is empty if there are none, and None if unreadable."""
    from docvortex.analyzers.native.office.ooxml_chart import extract_chart_html_from_ooxml

    if chart.root.find("{*}chartData") is not None:
        return _newer_table(chart.root)
    # The chart keeps a copy of what it shows. Its workbook may hold more, and is only needed where that is missing.
    source = etree.tostring(chart.root)
    markup = extract_chart_html_from_ooxml(source, None)
    for workbook in () if markup else chart.related("package"):
        markup = extract_chart_html_from_ooxml(source, workbook.content)
    return markup or ("" if chart.root.find(".//{*}ser") is None else None)


def _newer_table(root: Element) -> str:
    """The values of a waterfall, funnel, treemap or another chart that came with Office 2016."""
    names = {
        data.get("val"): series.findtext("{*}tx//{*}v") or ""
        for series in root.iter("{*}series")
        for data in series.iterfind("{*}dataId")
    }
    columns: list[tuple[str, dict[int, str]]] = []
    for data in root.iterfind("{*}chartData/{*}data"):
        for dimension in data.iterchildren("{*}strDim", "{*}numDim"):
            name = names.get(data.get("id"), "") if local_name(dimension) == "numDim" else ""
            for level in reversed(dimension.findall("{*}lvl")):
                column = name, {number(point, "idx"): point.text or "" for point in level}
                columns += [column] * (column not in columns)  # each series repeats the categories
    places = sorted({place for _, values in columns for place in values})
    texts = [[name for name, _ in columns], *([values.get(place, "") for _, values in columns] for place in places)]
    rows = ("".join(f"<td>{html.escape(text)}</td>" for text in row) for row in texts)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>" if any(map(any, texts)) else ""
