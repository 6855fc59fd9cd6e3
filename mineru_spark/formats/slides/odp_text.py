"""Reads the text of a shape or a table in an ODP file."""

from collections.abc import Iterator
from dataclasses import replace

from mineru_spark.core.table import MAX_SPAN, Element, Row, TableCell
from mineru_spark.core.text.exponents import raised_or_lowered
from mineru_spark.core.text.inline import Span
from mineru_spark.formats.office.elements import attribute, is_on, local_name, number
from mineru_spark.formats.slides import shapes
from mineru_spark.formats.styled_blocks import item_number

# No slide has room for more copies of a row or a cell.
_MOST_COPIES = 100


class TextReader:
    """Reads texts with the styles that the given parts define. Of two styles with one name, the last counts."""

    def __init__(self, *roots: Element) -> None:
        styles = (style for root in roots for style in root.iter("{*}style", "{*}list-style"))
        self._styles = {attribute(style, "name"): style for style in styles}

    def style(self, element: Element, kind: str) -> Element | None:
        """Returns the properties of this kind, such as "text", in the style that an element names."""
        style = self._styles.get(name) if (name := attribute(element, "style-name")) else None
        return None if style is None else style.find(f"{{*}}{kind}-properties")

    def is_struck(self, element: Element) -> bool:
        return attribute(self.style(element, "text"), "text-line-through-style") not in ("", "none")

    def paragraphs(self, holder: Element) -> Iterator[tuple[list[Span], str, int]]:
        """Yields each paragraph in a text box, shape or cell, with its bullet or number and its depth."""
        for child in holder:
            if local_name(child) in ("p", "h"):
                yield list(self._spans(child, Span(""))), "", 0
            elif local_name(child) == "list":
                yield from self._items(child, self._styles.get(attribute(child, "style-name") or "no style"), 0)

    def table(self, element: Element) -> list[shapes.Item]:
        """Returns the block of a table."""
        rows: list[Row] = []
        for row in element.iter("{*}table-row"):
            cells = [cell for cell in row.iterfind("{*}table-cell") for _ in _copies(cell, "columns")]
            rows += [list(map(self._cell, cells)) for _ in _copies(row, "rows")]
        has_header = (
            is_on(attribute(element, "use-first-row-styles")) or element.find("{*}table-header-rows") is not None
        )
        return shapes.table(rows, has_header)

    def _cell(self, cell: Element) -> TableCell[Span]:
        down, across = (min(max(1, number(cell, f"number-{way}-spanned")), MAX_SPAN) for way in ("rows", "columns"))
        lines = [[Span(marker), *spans] for spans, marker, _ in self.paragraphs(cell) if spans]
        return TableCell(0, 0, down, across, words=shapes.on_lines(lines))

    def _items(self, items: Element, style: Element | None, depth: int) -> Iterator[tuple[list[Span], str, int]]:
        level = next((each for each in (() if style is None else style) if number(each, "level") == depth + 1), None)
        count = number(level, "start-value") or 1
        for item in items:
            count = number(item, "start-value") or count
            marker = "" if local_name(item) == "list-header" else _marker(level, count)
            for child in item:
                if local_name(child) == "list":
                    yield from self._items(child, style, depth + 1)
                elif spans := list(self._spans(child, Span(""))):
                    yield spans, marker, depth
                    marker, count = "", count + bool(marker)

    def _spans(self, element: Element, outer: Span) -> Iterator[Span]:
        style = self.style(element, "text")
        weight, slant = attribute(style, "font-weight"), attribute(style, "font-style")
        look = replace(
            outer,
            bold=weight in ("bold", "600", "700", "800", "900") if weight else outer.bold,
            italic=slant != "normal" if slant else outer.italic,
            struck=outer.struck or self.is_struck(element),
            link=attribute(element, "href") or outer.link,
        )
        position = attribute(style, "text-position")
        if position and not position.startswith("0"):
            is_raised = not position.startswith(("sub", "-"))
            yield replace(look, text=raised_or_lowered("".join(element.itertext()), raised=is_raised))
            return
        if local_name(element) in ("s", "tab", "line-break"):
            yield Span("\n" if local_name(element) == "line-break" else " ")
        elif element.text and not is_stand_in(element):
            yield replace(look, text=element.text.replace("\n", " "))
        for child in element:
            yield from self._spans(child, look)
            if child.tail:
                yield replace(look, text=child.tail.replace("\n", " "))


def is_stand_in(element: Element) -> bool:
    """Whether the element's text, such as "<number>", only stands for what is filled in when the slide is shown."""
    return local_name(element) in ("page-number", "page-count", "page-name") and (element.text or "").startswith("<")


def _marker(level: Element | None, count: int) -> str:
    if level is None or local_name(level) != "list-level-style-number":
        return "• "
    if not (style := attribute(level, "num-format")):
        return ""
    return f"{attribute(level, 'num-prefix')}{item_number(count, style)}{attribute(level, 'num-suffix') or '.'} "


def _copies(element: Element, way: str) -> range:
    return range(min(max(1, number(element, f"number-{way}-repeated")), _MOST_COPIES))
