"""Reads what stands within a paragraph of an OpenDocument text: text, fields, notes and drawings."""

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from mineru_spark.core.table import Element
from mineru_spark.formats.office.elements import attributes, local_name, whole_number
from mineru_spark.formats.word.model import Aside, Item, Picture
from mineru_spark.formats.word.odt import drawings
from mineru_spark.formats.word.story import Look, Story

if TYPE_CHECKING:
    from mineru_spark.formats.word.odt.document import Document

DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_SIGNS = {"tab": "\t", "line-break": "\n"}
# No line has room for more.
_MOST_SPACES = 200


@dataclass
class RunReader:
    """Adds the content of paragraphs to a story."""

    document: "Document"
    story: Story = field(default_factory=Story)

    def read(self, parent: Element, look: Look) -> None:
        self._text(parent.text, look)
        for element in parent:
            self.element(element, look)
            self._text(element.tail, look)

    def _text(self, text: str | None, look: Look) -> None:
        if text and not self.document.open_deletions:
            self.story.add(re.sub("[ \t\r\n]+", " ", text), look)

    def element(self, element: Element, look: Look) -> None:
        name, found, story, document = local_name(element), attributes(element), self.story, self.document
        if name in ("change-start", "change-end"):
            document.pass_change(element)
        elif name == "span":
            self.read(element, document.styles.look(look, "text", found.get("style-name")))
        elif name == "a" and not element.tag.startswith(DRAW):
            self.read(element, replace(look, link=found.get("href")))
        elif look.hidden or document.open_deletions or is_hidden(element) or name in ("ruby-text", "number", "script"):
            return
        elif name == "s":
            story.add(" " * min(whole_number(found.get("c"), 1), _MOST_SPACES), look)
        elif name in _SIGNS:
            story.add(_SIGNS[name], look)
        elif name == "note":
            kind = "endnote" if found.get("note-class") == "endnote" else "footnote"
            story.add_note(
                kind, element.findtext("{*}note-citation", ""), document.items(element.iterfind("{*}note-body"))
            )
        elif name == "annotation":
            story.attach([Aside("comment", document.items(element), element.findtext("{*}creator", ""))])
        elif name == "fieldmark":
            story.add(drawings.shown_by_field(element) or "", replace(look, font=""))
        elif element.tag.startswith(DRAW):
            self._drawing(element)
        else:
            self.read(element, look)

    def _drawing(self, element: Element) -> None:
        name, document = local_name(element), self.document
        if name in ("g", "a"):
            for inner in element.iterchildren(f"{DRAW}*"):
                self.element(inner, Look())
        elif name == "control":
            if (control := document.controls.get(attributes(element).get("control"))) is not None:
                self.story.add(f" {drawings.shown_by_control(control)} ", Look())
        elif name != "frame":
            self.story.attach(document.items(element))
        elif (embedded := element.find(f"{DRAW}object")) is None:
            self.story.attach(self._framed(element))
        elif latex := drawings.formula(root := drawings.object_root(document.package, embedded)):
            self.story.add_formula(latex, Look())
        else:
            self.story.attach(self._chart(root) or self._framed(element))

    def _framed(self, frame: Element) -> list[Item]:
        """A frame's text, or its picture. Of a picture in several formats, the last has pixels."""
        items = self.document.items(frame.iterchildren(f"{DRAW}text-box", f"{DRAW}image", "{*}table"))
        if images := frame.findall(f"{DRAW}image"):
            description = frame.findtext("{*}desc") or frame.findtext("{*}title")
            items.insert(0, Picture(drawings.picture_data(self.document.package, images[-1]), description))
        return items

    def _chart(self, root: Element) -> list[Item]:
        """The titles and the values of a chart, or the tables of an embedded sheet."""
        return self.document.items(root.iter("{*}title", "{*}subtitle", "{*}table"))


def is_hidden(element: Element) -> bool:
    """Whether a section, a field, a row or a shape says of itself that it is not shown."""
    found = attributes(element)
    hides_all = found.get("is-hidden") == "true" or found.get("display") == "none"
    return hides_all or found.get("visibility") in ("collapse", "filter")
