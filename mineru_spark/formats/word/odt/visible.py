"""The text that an OpenDocument text surely shows, taken without regard to its structure."""

import re
from collections.abc import Iterator

from mineru_spark.core.table import Element
from mineru_spark.formats.office.elements import attributes, local_name
from mineru_spark.formats.office.package import Package
from mineru_spark.formats.word.checking import UNSURE
from mineru_spark.formats.word.odt.runs import DRAW, is_hidden
from mineru_spark.formats.word.odt.styles import Styles
from mineru_spark.formats.word.story import Look
from mineru_spark.formats.word.symbols import is_symbol_font

_LEFT_OUT = {"tracked-changes", "forms", "covered-table-cell", "ruby-text", "script", "binary-data", "object"}
_LEFT_OUT |= {"fieldmark", "note-citation", "number", "sender-initials"}
# Elements of these namespaces describe a comment or a drawing.
_DESCRIBING = re.compile(r"purl\.org/dc/|:xmlns:(?:meta|svg)")


def visible_text(package: Package) -> str:
    """The body with its notes, comments and text boxes."""
    content = package.xml("content.xml")
    deletions = {attributes(each.getparent()).get("id") for each in content.iter("{*}deletion")}
    styles, pieces, is_deleted = Styles(package.xml("styles.xml"), content), [], False
    for piece in _text(content.find("{*}body"), styles):
        if isinstance(piece, str):
            pieces.append(UNSURE if is_deleted else piece)
        elif attributes(piece).get("change-id") in deletions:
            is_deleted = local_name(piece) == "change-start"
    return "".join(pieces)


def _text(element: Element, styles: Styles) -> Iterator[str | Element]:
    """Yields text, and the marks around tracked changes."""
    name = local_name(element)
    look = styles.look(Look(), "text" if name == "span" else "paragraph", attributes(element).get("style-name"))
    is_left_out = name in _LEFT_OUT or name.endswith("-source") or _DESCRIBING.search(element.tag)
    hides_itself = name in ("p", "h") and any(map(is_hidden, element.iterfind(".//{*}hidden-paragraph")))
    if name in ("change-start", "change-end"):
        yield element
    elif is_left_out or hides_itself or is_hidden(element) or look.hidden or look.struck or is_symbol_font(look.font):
        yield f" {UNSURE} " if name in ("p", "h") else UNSURE
    else:
        is_apart = name in ("note", "annotation") or element.tag.startswith(DRAW)
        edge = " " if name in ("p", "h", "s", "tab", "line-break") else UNSURE * is_apart
        yield edge + (element.text or "")
        for child in element:
            yield from _text(child, styles)
            yield child.tail or ""
        yield edge
