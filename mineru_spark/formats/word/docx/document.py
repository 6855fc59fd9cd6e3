"""Reads the body of a docx file, with its sections, paragraphs and tables."""

from collections.abc import Iterator
from dataclasses import replace

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.table import Element
from mineru_spark.formats.office.elements import attributes, local_name, whole_number
from mineru_spark.formats.office.package import Package
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.word.docx.runs import R, RunReader, shown_children
from mineru_spark.formats.word.docx.styles import Styles, W, is_on, properties
from mineru_spark.formats.word.embedded import included_file
from mineru_spark.formats.word.model import Aside, Cell, Item, Paragraph, Table
from mineru_spark.formats.word.numbering import Counters
from mineru_spark.formats.word.story import Story

_MARGINS = ("header", "footer", "top", "bottom", "left", "right")


class Document:
    """A docx file that is being read."""

    def __init__(self, package: Package, request: SplitRequest) -> None:
        self.package, self.request, self.counters = package, request, Counters()
        self.main = package.related("", "officeDocument") or "word/document.xml"
        self.styles = Styles(self._part("styles"), self._part("numbering"))
        self._settings = self._part("settings")
        self._asides = {
            kind: {each.get(f"{W}id"): each for each in self._part(f"{kind}s")}
            for kind in ("footnote", "endnote", "comment")
        }
        # The headers and footers that a section takes over from earlier ones, by their kind and their pages.
        self._furniture: dict[tuple[str, str], str] = {}

    def _part(self, kind: str) -> Element:
        return self.package.xml(self.package.related(self.main, kind))

    def sections(self) -> list[list[Item]]:
        """The items of each section."""
        if (body := self.package.xml(self.main).find(f"{W}body")) is None:
            raise InputError(Code.CORRUPT, "The Word file has no body.")
        sections, reader = [], _StoryReader(self, self.main)
        elements: list[Element] = []
        for element in _blocks(body):
            elements.append(element)
            if (end := element.find(f"{W}pPr/{W}sectPr")) is not None and not _only_sets_columns(end, element):
                sections.append(self._section(reader, elements, end))
                elements = []
        return [*sections, self._section(reader, elements, body.find(f"{W}sectPr")) + reader.story.unended_field()]

    def _section(self, reader: "_StoryReader", elements: list[Element], layout: Element | None) -> list[Item]:
        layout = self.package.xml("") if layout is None else layout
        for kind, level in self.counters.note_levels.items():
            found = properties(self._settings.find(f"{W}{kind}Pr")) | properties(layout.find(f"{W}{kind}Pr"))
            start = whole_number(found.get("numStart"), 1)
            self.counters.note_levels[kind] = replace(level, form=found.get("numFmt", level.form), start=start)
            if found.get("numRestart") == "eachSect":
                self.counters.notes[kind] = 0
        items = reader.items(elements)
        inner = [each for element in elements for each in element.iterfind(f"{W}pPr/{W}sectPr")]
        for reference in (
            each for one in (*inner, layout) for each in one.iter(f"{W}headerReference", f"{W}footerReference")
        ):
            key = local_name(reference).removesuffix("Reference"), reference.get(f"{W}type", "default")
            self._furniture[key] = self.package.target(self.main, reference.get(f"{R}id"))
        switches = {
            "first": properties(layout).get("titlePg"),
            "even": properties(self._settings).get("evenAndOddHeaders"),
        }
        for (kind, pages), part in sorted(self._furniture.items()):
            if is_on(switches.get(pages, "1")):
                items.append(Aside(kind, self.story(self.package.xml(part), part)))
        return items

    def story(self, container: Element, part: str) -> list[Item]:
        """The items of a header, a note or a text box, which is in the named part."""
        return _StoryReader(self, part).items(list(_blocks(container)))

    def aside(self, kind: str, key: str | None) -> Aside:
        """The "footnote", "endnote" or "comment" with this id. Each is given once, so none can hold itself."""
        if (element := self._asides[kind].pop(key, None)) is None:
            return Aside(kind, [])
        items = self.story(element, self.package.related(self.main, f"{kind}s"))
        return Aside(kind, items, element.get(f"{W}author", ""))


class _StoryReader:
    """Reads the paragraphs and tables of one flow of text."""

    def __init__(self, document: Document, part: str) -> None:
        self.document, self.styles, self.part, self.story = document, document.styles, part, Story()

    def items(self, elements: list[Element], table_style: str = "") -> list[Item]:
        items: list[Item] = []
        for element in elements:
            name = local_name(element)
            if name == "p":
                items += self._paragraph(element, table_style)
            elif name == "tbl":
                items += [*self.story.rest(), self._table(element)]
            elif name == "altChunk":
                target = self.document.package.target(self.part, element.get(f"{R}id"))
                items += included_file(self.document.package.read(target) or b"", target, self.document.request)
            else:  # a run or a formula that stands outside any paragraph
                RunReader(self.document, self.part, self.story, self.styles.normal, table_style).read([element])
        return items + self.story.rest()

    def _paragraph(self, element: Element, table_style: str) -> list[Item]:
        own = properties(element.find(f"{W}pPr"))
        style = own.get("pStyle", self.styles.normal)
        RunReader(self.document, self.part, self.story, style, table_style).read(element)
        mark = element.find(f"{W}pPr/{W}rPr")
        is_hidden = self.styles.look(mark, style, table_style).hidden
        # An end of a section that has no text shows no number.
        if self.story.runs_on(bool(properties(mark).keys() & {"del", "moveFrom"}), is_hidden or "sectPr" in own):
            return []
        outline = (self.styles.inherited(style, f"{W}pPr") | own).get("outlineLvl")
        paragraph = Paragraph.in_style(self.styles.name(style), whole_number(outline) if outline else None)
        numbering, paragraph.depth = self.styles.place_in_list(own, style)
        paragraph.label = self.document.counters.next_label(numbering, paragraph.depth)
        return self.story.end_paragraph(paragraph)

    def _table(self, element: Element) -> Table:
        table, style = Table(), properties(element.find(f"{W}tblPr")).get("tblStyle", "")
        for row in _within(element, ("tr",)):
            of_row = properties(row.find(f"{W}trPr"))
            if "del" in of_row:
                continue
            is_header = is_on(of_row.get("tblHeader")) or (
                not table.rows and self.styles.has_header_row(element, style)
            )
            cells: list[Cell] = []
            right = whole_number(of_row.get("gridBefore"))
            for cell in _within(row, ("tc",)):
                found = properties(cell.find(f"{W}tcPr"))
                left, right = right, right + max(1, whole_number(found.get("gridSpan")))
                items = [] if "cellDel" in found else self.items(list(_blocks(cell)), style)
                if found.get("hMerge", "restart") != "restart" and cells:
                    cells[-1].right = right
                    cells[-1].items += items
                else:
                    cells.append(Cell(items, left, right, found.get("vMerge", "restart") != "restart", is_header))
            table.rows.append(cells)
        return table


def _blocks(container: Element) -> Iterator[Element]:
    return _within(container, ("p", "tbl", "altChunk", "r", "oMath", "oMathPara"))


def _within(container: Element, names: tuple[str, ...]) -> Iterator[Element]:
    """The nearest elements with these names, through any content controls and other wrappers."""
    for child in shown_children(container):
        if local_name(child) in names:
            yield child
        else:
            yield from _within(child, names)


def _only_sets_columns(layout: Element, paragraph: Element) -> bool:
    """Converters from PDF place text with many such breaks, which have no margins and start no page."""
    margins = layout.find(f"{W}pgMar")
    has_no_margins = margins is not None and all(attributes(margins).get(each, "0") == "0" for each in _MARGINS)
    is_empty = not "".join(paragraph.itertext()).strip()
    return has_no_margins and is_empty and properties(layout).get("type", "continuous") == "continuous"
