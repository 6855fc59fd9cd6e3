"""Reads what stands within a docx paragraph: text, fields, controls, notes, formulas and drawings."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from lxml import etree

from mineru_spark.core.table import Element
from mineru_spark.formats.office.elements import attributes, local_name, whole_number
from mineru_spark.formats.office.package import Part
from mineru_spark.formats.word import embedded
from mineru_spark.formats.word.docx.styles import W, is_on, properties
from mineru_spark.formats.word.model import Item, Picture
from mineru_spark.formats.word.story import Field, Look, Story, box

if TYPE_CHECKING:
    from mineru_spark.formats.word.docx.document import Document

R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_SHOWN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"}


def shown_children(element: Iterable[Element]) -> Iterator[Element]:
    """An element's children, without what is deleted. Of content that is given in several forms, one is taken."""
    for child in element:
        name = local_name(child)
        if name == "AlternateContent":
            # The first is the richest, unless it is a kind of drawing that only a newer Word knows.
            known = (each for each in child if each.get("Requires", "w").startswith(("w", "v", "a14")))
            yield from shown_children(next(known, ()))
        elif name not in _NOT_SHOWN:
            yield child


@dataclass
class RunReader:
    """Adds the content of a paragraph in these styles to a story."""

    document: "Document"
    part: str
    story: Story
    paragraph_style: str
    table_style: str

    def read(self, elements: Iterable[Element], link: str | None = None) -> None:
        for element in shown_children(elements):
            name = local_name(element)
            if name == "r":
                look = self._look(element)
                for child in shown_children(element):
                    self._run_part(child, replace(look, link=link) if link else look)
            elif name == "hyperlink":
                address = self._target(element.get(f"{R}id"))
                self.read(element, address and "#".join(filter(None, [address, element.get(f"{W}anchor")])))
            elif name == "fldSimple":
                self.story.fields.append(Field(self._look(element), instruction=element.get(f"{W}instr", "")))
                self.story.begin_result()
                self.read(element, link)
                self.story.end_field()
            elif name == "oMath":
                self.story.add_formula(_latex(element), self._look(next(element.iter("{*}r"), element)))
            elif name == "sdt" and (state := element.find(f"{W}sdtPr/{{*}}checkbox")) is not None:
                checked = state.find("{*}checked")
                look = replace(self._look(next(element.iter(f"{W}r"), element)), font="")
                text = "".join(element.itertext(f"{W}t", with_tail=False))
                if len(text.strip()) > 1:  # more than the box
                    self.read(element, link)
                else:
                    self.story.add(box(checked is not None and is_on(attributes(checked).get("val", "1"))), look)
            else:
                self.read(element, link)

    def _look(self, run: Element) -> Look:
        return self.document.styles.look(run.find(f"{W}rPr"), self.paragraph_style, self.table_style)

    def _target(self, relation: str | None) -> str:
        return self.document.package.target(self.part, relation)

    def _run_part(self, element: Element, look: Look) -> None:
        name, story = local_name(element), self.story
        if name == "t" or (name == "instrText" and not story.is_shown):
            story.add((element.text or "").replace("\n", " "), look)
        elif name in _SIGNS:
            story.add(_SIGNS[name], look)
        elif name == "sym":
            story.add(_character(element.get(f"{W}char", "")), replace(look, font=element.get(f"{W}font", "")))
        elif name == "fldChar":
            self._field_mark(element, look)
        elif name == "commentReference":  # older Words hide the mark of every comment
            story.attach([self.document.aside("comment", element.get(f"{W}id"))])
        elif look.hidden or not story.is_shown:
            return
        elif name in ("footnoteReference", "endnoteReference"):
            kind = name.removesuffix("Reference")
            # A mark of the writer's own is ordinary text, here and in the note.
            mark = "" if is_on(element.get(f"{W}customMarkFollows")) else self.document.counters.next_mark(kind)
            story.add_note(kind, mark, self.document.aside(kind, element.get(f"{W}id")).items)
        elif name == "object" and (latex := self._old_equation(element)):
            story.add_formula(latex, look)
        elif name in ("drawing", "pict", "object"):
            story.attach(list(self._drawn(element, None)))
        else:
            self.read([element], look.link)

    def _field_mark(self, element: Element, look: Look) -> None:
        kind = element.get(f"{W}fldCharType")
        if kind == "begin":
            self.story.fields.append(Field(look, _form_value(element)))
        elif kind == "separate":
            self.story.begin_result()
        else:
            # Word saves the number of a LISTNUM field only here.
            if (number := element.find(f"{W}numberingChange")) is not None and self.story.fields:
                self.story.fields[-1].value = number.get(f"{W}original") or None
            self.story.end_field()

    def _old_equation(self, element: Element) -> str | None:
        """The LaTeX of an object from MathType or the Equation Editor."""
        found = attributes(element.find("{*}OLEObject"))
        if not found.get("ProgID", "").startswith("Equation"):
            return None
        return embedded.old_equation(self.document.package.read(self._target(found.get("id"))) or b"")

    def _drawn(self, parent: Element, description: str | None) -> Iterator[Item]:
        """The text boxes, pictures, charts and diagrams of a drawing."""
        package = self.document.package
        for element in shown_children(parent):
            name, found = local_name(element), attributes(element)
            described = attributes(element.find("{*}docPr")) or attributes(element.find("{*}cNvPr"))
            if is_on(described.get("hidden")) or "visibility:hidden" in found.get("style", "").replace(" ", ""):
                continue
            if name == "txbxContent":
                yield from self.document.story(element, self.part)
            elif name in ("blip", "imagedata"):
                if relation := found.get("embed") or found.get("id") or found.get("link"):
                    yield Picture(package.read(self._target(relation)), description)
            elif name == "textpath":
                yield from embedded.word_art(found.get("string", ""))
            elif name == "chart":
                yield from embedded.chart(Part(package, self.part).linked(element))
            elif name == "relIds":
                yield from embedded.diagram(Part(package, self.part).linked(element, "dm"))
            elif name == "txBody":
                yield from embedded.word_art(*embedded.drawn_texts(element))
            else:
                yield from self._drawn(element, described.get("descr") or found.get("alt") or description)


def _character(code: str) -> str:
    try:
        return chr(int(code, 16))
    except (ValueError, OverflowError):
        return "\ufffd"


def _form_value(mark: Element) -> str | None:
    """What a check box or a drop-down shows. None for any other field."""
    if (state := mark.find(f"{W}ffData/{W}checkBox")) is not None:
        found = properties(state)
        return box(is_on(found.get("checked", found.get("default"))))
    if (choices := mark.find(f"{W}ffData/{W}ddList")) is not None:
        found, entries = properties(choices), dict(enumerate(choices.iter(f"{W}listEntry")))
        return attributes(entries.get(whole_number(found.get("result", found.get("default"))))).get("val")
    return None


def _latex(formula: Element) -> str:
    from docvortex.analyzers.native.office.equation.omml import oMath2Latex

    formula = deepcopy(formula)
    etree.strip_elements(formula, f"{W}del", f"{W}moveFrom")
    etree.strip_tags(formula, f"{W}ins", f"{W}moveTo")
    return str(oMath2Latex(formula))
