"""Reads the body of an OpenDocument text, with its headings, lists and tables."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.table import Element
from mineru_spark.formats.office.detection import encrypted_error
from mineru_spark.formats.office.elements import attributes, local_name, whole_number
from mineru_spark.formats.office.package import Package
from mineru_spark.formats.word.grid import check_size
from mineru_spark.formats.word.model import BULLET, Aside, Cell, Item, Paragraph, Table
from mineru_spark.formats.word.numbering import Counters, Numbering
from mineru_spark.formats.word.odt.runs import DRAW, RunReader, is_hidden
from mineru_spark.formats.word.odt.styles import Styles
from mineru_spark.formats.word.story import Look


@dataclass
class _ListItem:
    """Where paragraphs stand in a list. Only an item's first one is numbered."""

    series: Hashable
    style: str | None
    depth: int
    start: str | None = None
    is_numbered: bool = False


class Document:
    """An odt file that is being read."""

    def __init__(self, package: Package) -> None:
        if next(package.xml("META-INF/manifest.xml").iter("{*}encryption-data"), None) is not None:
            raise encrypted_error()
        content, self._shared = package.xml("content.xml"), package.xml("styles.xml")
        if (body := content.find("{*}body/{*}text")) is None:
            raise InputError(Code.CORRUPT, "The OpenDocument file has no text.")
        self.package, self._body, self.styles = package, body, Styles(self._shared, content)
        forms = (each for root in (body, self._shared) for each in root.iterfind(".//{*}form/*"))
        self.controls = {attributes(each).get("id"): each for each in forms}
        self._deletions = {attributes(each.getparent()).get("id") for each in body.iter("{*}deletion")}
        # Deleted text is usually kept apart, but may stand between two marks.
        self.open_deletions: set[str | None] = set()
        self._counters = Counters()
        # The series of each list by its id, and that of the last list in each style.
        self._series: dict[tuple[str, str | None], Hashable] = {}

    def whole(self) -> list[Item]:
        """The body's items, and the headers and footers of the styles of page that it uses."""
        parts = filter(_is_text, self._body)
        pages = [self._page_style(each) for part in parts for each in part.iter("{*}p", "{*}h", "{*}table")]
        used = dict.fromkeys([next(iter(pages), "") or "Standard", *filter(None, pages)])
        items = self.items(self._body)
        self.styles = Styles(self._shared)  # the body's own styles may have the same names
        return [*items, *(aside for page in used for aside in self._furniture(page))]

    def _page_style(self, element: Element) -> str:
        """The style of page that a paragraph or a table turns to, if any."""
        family = "table" if local_name(element) == "table" else "paragraph"
        return self.styles.inherited(family, attributes(element).get("style-name")).get("master-page-name", "")

    def _furniture(self, name: str) -> Iterator[Aside]:
        """The headers and footers of a style of page, and of the style that follows it."""
        pages = {attributes(each).get("name"): each for each in self._shared.iter("{*}master-page")}
        page = pages.get(name, next(iter(pages.values()), None))
        for each in (page, pages.get(attributes(page).get("next-style-name"))):
            for part in () if each is None else each:
                kind = local_name(part).partition("-")[0]
                if kind in ("header", "footer") and attributes(part).get("display") != "false":
                    yield Aside(kind, self.items(part))

    def pass_change(self, mark: Element) -> None:
        """Notes the start or the end of a tracked change."""
        if (key := attributes(mark).get("change-id")) in self._deletions and local_name(mark) == "change-start":
            self.open_deletions.add(key)
        else:
            self.open_deletions.discard(key)

    def items(self, elements: Iterable[Element], within: _ListItem | None = None) -> list[Item]:
        """The items of paragraphs, lists and tables, through any sections and other wrappers."""
        items: list[Item] = []
        for element in elements:
            name = local_name(element)
            if is_hidden(element) or not _is_text(element):
                continue
            if name in ("p", "h"):
                items += self._paragraph(element, within)
            elif name in ("list", "numbered-paragraph"):
                items += self._list(element, within)
            elif name == "table":
                items.append(self._table(element))
            elif name.startswith("change-") or (element.tag.startswith(DRAW) and name not in ("text-box", "image")):
                (reader := RunReader(self)).element(element, Look())
                items += reader.story.rest()
            else:
                items += self.items(element, within)
        return items

    def _paragraph(self, element: Element, within: _ListItem | None) -> list[Item]:
        if any(map(is_hidden, element.iterfind(".//{*}hidden-paragraph"))):
            return []
        own, reader = attributes(element), RunReader(self)
        reader.read(element, look := self.styles.look(Look(), "paragraph", own.get("style-name")))
        if reader.story.is_empty and (look.hidden or self.open_deletions):
            return []
        paragraph = self.styles.paragraph(element)
        list_style = self.styles.inherited("paragraph", own.get("style-name")).get("list-style-name")
        if within and within.is_numbered:
            within.is_numbered, paragraph.depth = False, within.depth
            levels = self.styles.lists.get(within.style or list_style, self.styles.outline if paragraph.level else {})
            label = self._label(Numbering(within.series, levels), within.depth, within.start)
            paragraph.label = label if levels else BULLET
        elif not within and local_name(element) == "h" and list_style != "" and own.get("is-list-header") != "true":
            start = own.get("start-value", "1") if own.get("restart-numbering") == "true" else None
            depth = whole_number(own.get("outline-level"), 1) - 1
            paragraph.label = self._label(Numbering("outline", self.styles.outline), depth, start)
        return reader.story.end_paragraph(paragraph)

    def _label(self, numbering: Numbering, depth: int, start: str | None) -> str:
        restarts = {depth: whole_number(start)} if start else {}
        return self._counters.next_label(replace(numbering, restarts=restarts), depth)

    def _list(self, element: Element, outer: _ListItem | None) -> list[Item]:
        own = attributes(element)
        style = own.get("style-name")
        if local_name(element) == "numbered-paragraph":
            depth = whole_number(own.get("level"), 1) - 1
            return self.items(element, _ListItem(own.get("list-id"), style, depth, own.get("start-value"), True))
        if outer:
            place = _ListItem(outer.series, style or outer.style, outer.depth + 1)
            outer.is_numbered = False
        else:
            continues = "continue-list" not in own and own.get("continue-numbering") == "true"
            earlier = ("style", style) if continues else ("id", own.get("continue-list", ""))
            place = _ListItem(self._series.get(earlier, element), style, 0)
            self._series["id", own.get("id")] = self._series["style", style] = place.series
        items: list[Item] = []
        for entry in element:
            found, is_numbered = attributes(entry), local_name(entry) == "list-item"
            style = found.get("style-override", place.style)
            items += self.items(
                entry, _ListItem(place.series, style, place.depth, found.get("start-value"), is_numbered)
            )
        return items

    def _table(self, element: Element) -> Table:
        table, places = Table(), 0
        # The cells that reach down from rows above, each with the number of the row that it ends before.
        tall: list[tuple[Cell, int]] = []
        for row in _rows(element):
            tall = [(cell, end) for cell, end in tall if end > len(table.rows)]
            cells, left = [Cell([], cell.left, cell.right, is_covered=True) for cell, _ in tall], 0
            for each in row:
                found = attributes(each)
                repeats = _count(found, "columns-repeated")
                if local_name(each) == "table-cell" and (len(each) or repeats == 1 or each is not row[-1]):
                    check_size(places := places + repeats)
                    items, is_header = self.items(each), local_name(row.getparent()) == "table-header-rows"
                    for at in range(left, left + repeats):
                        right = at + _count(found, "columns-spanned")
                        cells.append(Cell(items or [Paragraph()], at, right, is_header=is_header))
                        tall.append((cells[-1], len(table.rows) + _count(found, "rows-spanned")))
                left += repeats
            repeats = _count(attributes(row), "rows-repeated") if any(map(len, row)) else 1
            check_size(places := places + (repeats - 1) * len(cells))
            table.rows += [sorted(cells, key=lambda cell: cell.left)] * repeats
        return table


def _is_text(element: Element) -> bool:
    """False for the record of changes, for declarations and for the template of an index."""
    return not local_name(element).endswith(("tracked-changes", "forms", "-decls", "-source"))


def _rows(table: Element) -> Iterator[Element]:
    for child in table:
        if local_name(child) != "table-row":
            yield from _rows(child)
        elif not is_hidden(child):
            yield child


def _count(found: dict[str, str], name: str) -> int:
    return max(1, whole_number(found.get(f"number-{name}")))
