"""The styled text of an OpenDocument spreadsheet's cells and shapes."""

from collections.abc import Iterator
from dataclasses import replace

from mineru_spark.core.table import Element
from mineru_spark.core.text.exponents import raised_or_lowered
from mineru_spark.core.text.inline import Span, safe_link
from mineru_spark.formats.office.elements import attributes, local_name

_SPACES = {"s": " ", "tab": " ", "line-break": "\n"}
_PLAIN = Span("")


class Styles:
    """The file's styles by name: how they set text, and which of them hide a sheet."""

    def __init__(self) -> None:
        self._marks: dict[str | None, Span] = {}
        # Whether a style raises its text or lowers it.
        self.is_raised: dict[str | None, bool] = {}
        self.hidden: set[str | None] = set()

    def add(self, style: Element) -> None:
        about, font = attributes(style), attributes(style.find("{*}text-properties"))
        name, parent = about.get("name", ""), self.get(about.get("parent-style-name"))
        self._marks[name] = Span(
            "",
            bold=font["font-weight"] in ("bold", "700") if "font-weight" in font else parent.bold,
            italic=font.get("font-style") == "italic",
            struck=font.get("text-line-through-style", "none") != "none",
        )
        if not (height := font.get("text-position", "0")).startswith("0"):
            self.is_raised[name] = not height.startswith(("sub", "-"))
        if attributes(style.find("{*}table-properties")).get("display") == "false":
            self.hidden.add(name)

    def get(self, name: str | None) -> Span:
        return self._marks.get(name, _PLAIN)


def paragraph_spans(cell: Element, style: Span, styles: Styles) -> list[Span]:
    """A cell's own paragraphs, each on a line."""
    paragraphs = cell.iterchildren("{*}p", "{*}h")
    return [span for paragraph in paragraphs for span in (Span("\n"), *_spans(paragraph, style, styles))][1:]


def _spans(element: Element, style: Span, styles: Styles) -> Iterator[Span]:
    yield replace(style, text=element.text or "")
    for child in element:
        name, about = local_name(child), attributes(child)
        if name in _SPACES:
            yield replace(style, text=_SPACES[name])
        elif name:
            marks = styles.get(about.get("style-name")) if name == "span" else style
            inner = replace(marks, link=safe_link(about.get("href")) or style.link)
            is_raised = styles.is_raised.get(about.get("style-name"))
            for span in _spans(child, inner, styles):
                yield span if is_raised is None else replace(span, text=raised_or_lowered(span.text, raised=is_raised))
        yield replace(style, text=child.tail or "")


def paragraph_texts(element: Element) -> str:
    """All the paragraphs at any depth within an element, without their styles, each on a line."""
    return "\n".join([_text(each) if len(each) else each.text or "" for each in element.iter("{*}p", "{*}h")])


def _text(element: Element) -> str:
    inner = (_SPACES.get(local_name(child)) or _text(child) for child in element)
    return (element.text or "") + "".join(text + (child.tail or "") for text, child in zip(inner, element, strict=True))
