"""Reads what lies over the cells of an xlsx sheet: text boxes, pictures, charts, diagrams and comments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from mineru_spark.core.table import Element
from mineru_spark.formats.office.drawings import diagram_points, paragraphs_in
from mineru_spark.formats.office.elements import attributes, is_on, local_name
from mineru_spark.formats.office.package import Package, Part
from mineru_spark.formats.sheets.sheet import Drawing, Sheet, area_of
from mineru_spark.formats.sheets.xlsx.charts import chart_of
from mineru_spark.formats.sheets.xlsx.shared import string_of

# What Excel puts before a thread of comments, for its older versions to show.
_THREAD_NOTICE = re.compile(r"(?s)\A\[[^\]]*].*?linkid=870924\s*\S+:")
# The parts that list the pictures within cells, as Excel and WPS Office write them.
_PICTURE_LISTS = ("xl/richData/richValueRel.xml", "xl/cellimages.xml")


def add_drawings(sheet: Sheet, package: Package, part: str, sheets: dict[str, Sheet]) -> None:
    """Adds the drawings and comments of the sheet in `part`. `sheets` has the cells that charts may refer to."""
    for name in package.all_related(part, "drawing"):
        reader = _Reader(Part(package, name), sheet, sheets)
        for anchor in package.xml(name):
            row = int(anchor.findtext(".//{*}from/{*}row") or 0)
            # It shrinks with its rows, so it is hidden with them.
            rows = range(row, int(anchor.findtext(".//{*}to/{*}row") or row) + 1)
            if anchor.get("editAs", "twoCell") == "twoCell" and len(rows) > 1 and sheet.hidden_rows.issuperset(rows):
                sheet.left_out += paragraphs_in(anchor)
            else:
                sheet.drawings += reader.drawings(anchor, row)
    for comment in (
        each for name in package.all_related(part, "comments") for each in package.xml(name).iter("{*}comment")
    ):
        if (area := area_of(comment.get("ref", ""))) and (body := comment.find("{*}text")) is not None:
            text = "".join(each if isinstance(each, str) else each.text for each in string_of(body))
            sheet.comments[area.top, area.left] = _THREAD_NOTICE.sub("", text)


def add_pictures_in_cells(sheet: Sheet, package: Package) -> None:
    """Adds all the pictures that the workbook holds within cells, after the sheet's last row."""
    end = max((row.index for row in sheet.rows), default=0)
    names = (name for listing in _PICTURE_LISTS for name in package.all_related(listing, "image"))
    sheet.drawings += [Drawing(end, kind="image", picture=package.read(name)) for name in names]


@dataclass
class _Reader:
    """Reads the shapes of one drawing part."""

    part: Part
    sheet: Sheet
    sheets: dict[str, Sheet]

    def drawings(self, element: Element, row: int) -> Iterator[Drawing]:
        name, about = local_name(element), attributes(element.find("*/{*}cNvPr"))
        if is_on(about.get("hidden")) and name in ("sp", "pic", "grpSp", "graphicFrame"):
            self.sheet.left_out += paragraphs_in(element)
        elif name == "AlternateContent":
            # The first form is the newer. Of a formula, the other is what any program can show.
            forms = list(element)
            yield from self.drawings(forms[-1 if element.find(".//{*}oMath") is not None else 0], row) if forms else ()
        elif name == "txBody":
            yield Drawing(row, paragraphs_in(element))
        elif name == "pic":
            file = self.part.linked(element.find(".//{*}blip"), "embed")
            # Programs fill in the file's name, or just "Picture".
            description = re.sub(r"(?is)^(?:picture|.*\.(?:png|jpe?g|gif|bmp|emf))$", "", about.get("descr", ""))
            yield Drawing(row, [description], "image", file.content if file else None)
        elif name == "chart" and (chart := self.part.linked(element)):
            yield chart_of(chart, row, self.sheet, self.sheets)
        elif name == "relIds" and (diagram := self.part.linked(element, "dm")):  # SmartArt
            yield Drawing(row, [text for point, _ in diagram_points(diagram.root) for text in paragraphs_in(point)])
        else:
            for child in element.iterchildren("*"):
                yield from self.drawings(child, row)
