"""Takes a parsed web page apart into paragraphs, pictures and tables, in the order of its text."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from selectolax.lexbor import LexborNode

from mineru_spark.core.table import MAX_SPAN, TableCell
from mineru_spark.core.text.exponents import raised_or_lowered
from mineru_spark.core.text.inline import Span
from mineru_spark.formats.web import tables
from mineru_spark.formats.web.looks import Look, is_block, is_spaced, look_of, role_of, whole_number
from mineru_spark.formats.web.pieces import Paragraph, Picture, Piece, WrittenTable
from mineru_spark.formats.web.styles import Styles

# In pixels. A smaller picture only makes room, or counts a mail's readers.
_LEAST_PICTURE = 4
_SPACES = re.compile(r"\s+")
_INVISIBLE = dict.fromkeys(map(ord, "\xad\u200b\ufeff\u034f"))


@dataclass
class Flow:
    """Reads one page. It keeps a stack of its own, since tags that are never closed nest thousands deep."""

    styles: Styles
    # Gives a picture's file from its address, if the document holds it.
    find_picture: Callable[[str], bytes | None]
    # Where pieces go: the page, and then each cell that is open.
    _places: list[list[Piece]] = field(default_factory=lambda: [[]])
    _tables: list[WrittenTable] = field(default_factory=list)
    _spans: list[Span] = field(default_factory=list)
    # The pictures within the paragraph that is being read. They follow it.
    _pictures: list[Picture] = field(default_factory=list)
    # The marker and depth of the list item whose first paragraph is still to come.
    _item: tuple[str, int] | None = None

    def read(self, body: LexborNode) -> list[Piece]:
        """Returns the pieces of the page with this body."""
        # Each open element, its look, the next node in it, and whether it is a block.
        stack = [(body, Look(), body.first_child, True)]
        while stack:
            element, look, node, ends_block = stack.pop()
            if node is None:
                self._close(element, look, ends_block)
                continue
            stack.append((element, look, node.next, ends_block))
            if node.is_text_node:
                self._add_text(node.text_content or "", look)
            elif node.is_element_node:
                style = self.styles.get(node.mem_id, {})
                if starts_block := is_block(node.tag or "", style, self.styles.get(element.mem_id, {})):
                    self._end_paragraph(look)
                inner = look_of(node, style, look)
                self._open(node, style, inner)
                stack.append((node, inner, node.first_child, starts_block))
        return self._places[0]

    def _open(self, element: LexborNode, style: dict[str, str], look: Look) -> None:
        tag = role_of(element, self.styles)
        if tag == "br":
            self._break_line(look)
        elif tag in ("img", "image"):
            self._add_picture(element)
        elif tag == "li" and look.items:
            marker = look.items.next_marker(element, style)
            self._item = (marker, look.items.depth) if marker else None
        elif tag == "table":
            border = element.attrs.get("border", "0") or "1"
            self._tables.append(WrittenTable(has_border=whole_number(border, 1) > 0))
        elif tag == "tr" and self._tables:
            self._tables[-1].rows.append([])
        elif tag in ("td", "th"):
            self._places.append([])
        elif is_spaced(tag, style, "left"):
            self._spans.append(Span(" "))

    def _close(self, element: LexborNode, look: Look, ends_block: bool) -> None:
        tag = role_of(element, self.styles)
        if ends_block:
            self._end_paragraph(look)
        elif is_spaced(tag, self.styles.get(element.mem_id, {}), "right"):
            self._spans.append(Span(" "))
        if tag == "li":
            self._item = None
        elif tag == "table":
            tables.append(self._places[-1], tables.pieces_of(self._tables.pop()))
        elif tag in ("td", "th"):
            self._add_cell(element, self._places.pop(), look)

    def _add_cell(self, element: LexborNode, pieces: list[Piece], look: Look) -> None:
        if not (self._tables and self._tables[-1].rows):  # within a drawing, the tag makes no cell
            self._places[-1] += pieces
            return
        down, across = (whole_number(element.attrs.get(name), 1) for name in ("rowspan", "colspan"))
        # No rows at all means all that are left.
        spans = max(1, down or MAX_SPAN), min(max(1, across), MAX_SPAN)
        self._tables[-1].rows[-1].append(TableCell(0, 0, *spans, look.in_head or element.tag == "th", words=pieces))

    def _add_text(self, text: str, look: Look) -> None:
        text = text.translate(_INVISIBLE)
        if look.type not in ("code", "equation"):
            lines = text.split("\n") if look.keeps_lines else [text]
            text = "\n".join(_SPACES.sub(" ", line) for line in lines)
            if not self._spans or self._spans[-1].text[-1:].isspace():
                text = text.lstrip(" ")
        if look.raised is not None:
            text = raised_or_lowered(text, raised=look.raised)
        if text:
            self._spans.append(Span(text, look.bold, look.italic, look.struck, look.code, look.link))

    def _break_line(self, look: Look) -> None:
        """Starts a new line. An empty line starts a new paragraph."""
        if self._spans and self._spans[-1].text == "\n" and look.type == "text":
            self._end_paragraph(look)
        elif self._spans:
            self._spans.append(Span("\n"))

    def _add_picture(self, element: LexborNode) -> None:
        attributes = element.attributes
        if all(whole_number(attributes.get(side), _LEAST_PICTURE) >= _LEAST_PICTURE for side in ("width", "height")):
            address = attributes.get("src") or attributes.get("xlink:href") or attributes.get("href") or ""
            picture = Picture(self.find_picture(address.strip()), " ".join((attributes.get("alt") or "").split()))
            self._pictures += [picture] if picture.data or picture.description else []

    def _end_paragraph(self, look: Look) -> None:
        spans, self._spans = self._spans, []
        while spans and not spans[-1].text.strip():
            spans.pop()
        if spans:
            paragraph = Paragraph(spans, look.type, look.level)
            if self._item and look.type == "text":
                spans.insert(0, Span(self._item[0]))
                paragraph.type, paragraph.list_depth = "list_item", self._item[1]
            elif self._item and look.level and self._item[0] != "• ":
                spans.insert(0, Span(self._item[0]))
            self._item = None
            if look.level:
                paragraph.spans = [replace(span, bold=False, italic=False) for span in spans]
            self._places[-1].append(paragraph)
        self._places[-1] += self._pictures
        self._pictures = []
