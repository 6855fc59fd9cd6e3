"""Reads a chart of an xlsx workbook as its titles and a table of its values."""

from mineru_spark.core.table import Element
from mineru_spark.formats.office.charts import chart_labels
from mineru_spark.formats.office.drawings import paragraphs_in
from mineru_spark.formats.office.package import Part
from mineru_spark.formats.sheets.formatting.codes import number_format
from mineru_spark.formats.sheets.sheet import MOST_CHART_ROWS, Drawing, Sheet, area_of

# The text and the stored value of each point, by its number.
_Points = dict[int, tuple[str, str]]


def chart_of(part: Part, row: int, sheet: Sheet, sheets: dict[str, Sheet]) -> Drawing:
    """The chart, with a row for each category and a column for each series."""
    titles = []
    for title, _ in chart_labels(part):
        written = "".join(paragraphs_in(title)).strip()
        titles += paragraphs_in(title) if written else [text for text, _ in _points(title, sheets).values()]
    columns: list[tuple[str, _Points]] = []
    categories = None
    for series in part.root.iter("{*}ser"):
        own = _points(next(series.iterchildren("{*}cat", "{*}xVal"), None), sheets)
        if own and own != categories:
            columns.append(("", categories := own))
        name = " ".join(text for text, _ in _points(series.find("{*}tx"), sheets).values())
        columns.append((name, _points(next(series.iterchildren("{*}val", "{*}yVal"), None), sheets)))
    table = Sheet("", sheet.budget)
    table.add_row(-1, [(at, name, "") for at, (name, _) in enumerate(columns)])
    numbers = sorted({number for _, points in columns for number in points})
    for number in numbers:
        table.add_row(number, [(at, *points[number]) for at, (_, points) in enumerate(columns) if number in points])
    return Drawing(row, titles, table=table if 0 < len(numbers) <= MOST_CHART_ROWS else None)


def _points(source: Element | None, sheets: dict[str, Sheet]) -> _Points:
    """The points that a chart has saved, or else those in the cells that it refers to."""
    if source is None:
        return {}
    is_numeric = next(source.iter("{*}numCache", "{*}numLit"), None) is not None
    shown = number_format(source.findtext(".//{*}formatCode") or "")
    points: _Points = {}
    for value in source.iter("{*}v"):
        number, text = int(value.getparent().get("idx", 0)), value.text or ""
        try:
            point = shown.show(float(text)) if is_numeric else (text, "")
        except ValueError:  # such as #N/A
            point = text, ""
        # Categories may have several levels, the innermost first.
        points[number] = (f"{point[0]} {points[number][0]}", "") if number in points else point
    name, _, reference = (source.findtext(".//{*}f") or "").rpartition("!")
    sheet, area = sheets.get(name.strip("'").replace("''", "'")), area_of(reference)
    if not sheet or not area or (points and not is_numeric):
        return points
    # The cells know their formats and their calendar, which the saved copies often lack.
    in_cells = {
        row.index - area.top + column - area.left: (text, value)
        for row in sheet.rows
        if area.top <= row.index <= min(area.bottom, area.top + MOST_CHART_ROWS) and row.index not in sheet.hidden_rows
        for column, text, value in row.cells
        if area.left <= column <= area.right and column not in sheet.hidden_columns
        if (row.index, column) not in sheet.unsaved
    }
    return in_cells if len(in_cells) >= len(points) else points
