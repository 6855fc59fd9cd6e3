"""The record of a table, with the one parser and the one writer of its HTML."""

import html
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeAlias, TypeVar

import nh3
from lxml import etree

from mineru_spark.core.text.exponents import raised_or_lowered
from mineru_spark.core.text.inline import safe_link

WordT = TypeVar("WordT")
# An element of lxml, which has no type annotations.
Element: TypeAlias = Any

# A greater span is a model's mistake, and would cost memory for each column that it covers.
MAX_SPAN = 999
_CONTENT_TAGS = {"sup", "sub", "br", "img"}
_STYLE_TAGS = {"b", "i", "del", "a"}
_KNOWN_TAGS = _CONTENT_TAGS | _STYLE_TAGS | {"script", "style"}
# HTML takes all that follows one of these as text. A model that copies one from a page must not lose the later rows.
_RAW_TEXT_TAG = re.compile("(?i)<(?:title|textarea|xmp|iframe|noembed|noframes|plaintext)")
_BLOCK_TAGS = {"p", "div", "li"}
_EMBEDDED_IMAGE = re.compile(r"data:image/(jpeg|png);base64,[\w+/=]+")
_PARSER = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
_WRITTEN_CELL = re.compile(r'<t([dh])(?: rowspan="(\d+)")?(?: colspan="(\d+)")?>([^<]*(?:<(?!/t[dh]>)[^<]*)*)</t')
_ROWS_AND_CELLS = etree.XPath("//*[self::tr or self::td or self::th][count(ancestor::table) = 1]")


@dataclass(eq=False)
class TableCell(Generic[WordT]):
    """A cell: the row and column where it starts, how many of each it covers, and what it holds.

    While a file is being read, the content is in `words`. In a table that was parsed or is to be written, it is in
    `html`.
    """

    row: int = 0
    column: int = 0
    row_span: int = 1
    column_span: int = 1
    is_header: bool = False
    html: str = ""
    words: list[WordT] = field(default_factory=list)
    # Its box as shares of the page's width and height, where that is known.
    bbox: list[float] | None = None

    @cached_property
    def text(self) -> str:
        """All the text of `html`, on one line."""
        return _cell_text(self.html)

    def text_without_struck(self, *, mark_superscripts: bool = False) -> str:
        """The text without struck words. A marked superscript cannot be taken for a digit of the number before it."""
        if "<del>" in self.html or (mark_superscripts and "<sup>" in self.html):
            return _cell_text(self.html, drop_struck=True, mark_superscripts=mark_superscripts)
        return self.text

    def with_html(self, content: str, *, is_header: bool = False) -> "TableCell[WordT]":
        """A cell in the same place, with other HTML."""
        return TableCell(self.row, self.column, self.row_span, self.column_span, is_header, content, bbox=self.bbox)


Row: TypeAlias = list[TableCell[Any]]


@dataclass
class Table:
    """A table as rows. Each has the cells that start in it, from the left."""

    rows: list[Row]
    caption: str | None = None

    @property
    def cells(self) -> Row:
        return [cell for row in self.rows for cell in row]


def parse_table(
    markup: str,
    *,
    styled: bool = False,
    read_words: Callable[[Element], Iterable[Any]] | None = None,
    max_span: float = MAX_SPAN,
) -> Table:
    """Reads HTML, which may be malformed or cut off. It has no rows if there is no <table> in it.

    A cell's `html` keeps line breaks, superscripts, subscripts and embedded images, and with `styled` also styles and
    links. With `read_words`, a cell instead gets the `words` that this function makes of its element.
    A table within a cell is part of that cell's content.
    """
    root = _tree(markup)
    rows: list[Row] = []
    # From the end, so that a cell which a missing end tag left inside another is taken out before that one is read.
    cells: Row = []
    for element in reversed(_ROWS_AND_CELLS(root)):
        if element.tag == "tr":
            rows.append(cells[::-1])
            cells = []
            continue
        cell: TableCell[Any] = TableCell(is_header=element.tag == "th")
        if element.attrib:
            cell.row_span, cell.column_span = (_span(element.get(name), max_span) for name in ("rowspan", "colspan"))
        if read_words:
            cell.words = list(read_words(element))
        else:
            cell.html = _safe_html(element, styled)
        element.clear()
        cells.append(cell)
    rows = [*([cells[::-1]] if cells else []), *reversed(rows)]
    place_cells(rows)
    caption = next(root.iter("caption"), None)
    return Table(rows, None if caption is None else "".join(caption.itertext()))


def table_html(rows: Iterable[Row]) -> str:
    """Writes rows as a <table> on one line. As in any HTML, a cell's place follows from the order and the spans."""
    return f"<table>{''.join(map(row_html, rows))}</table>"


def row_html(row: Row) -> str:
    """The part of `table_html` that one row takes."""
    parts = []
    for cell in row:
        tag = "th" if cell.is_header else "td"
        down = f' rowspan="{cell.row_span}"' if cell.row_span > 1 else ""
        across = f' colspan="{cell.column_span}"' if cell.column_span > 1 else ""
        parts.append(f"<{tag}{down}{across}>{cell.html}</{tag}>")
    return f"<tr>{''.join(parts)}</tr>"


def plain_row_html(texts: Iterable[str]) -> str:
    """What `row_html` writes for cells that hold only these texts, which have no tabs. It is much quicker."""
    cells = html.escape("\t".join(texts), quote=False).replace("\t", "</td><td>")
    return f"<tr><td>{cells}</td></tr>"


def written_rows(markup: str) -> list[str]:
    """The HTML of each row in a table that `table_html` wrote. A long sheet is too costly to parse as any HTML."""
    return [f"<tr>{row}" for row in markup.removesuffix("</table>").split("<tr>")[1:]]


def written_cells(row: str) -> list[tuple[bool, int, int, str]]:
    """For each cell in one of `written_rows`: whether it is a header, its rows, its columns and its unstruck text."""
    return [
        (
            tag == "h",
            int(down) if down else 1,
            int(across) if across else 1,
            _cell_text(content, drop_struck=True) if "<" in content or "&" in content else content,
        )
        for tag, down, across, content in _WRITTEN_CELL.findall(row)
    ]


def place_cells(rows: list[Row]) -> None:
    """Sets each cell's row and column: the first column that no cell to its left or above it covers."""
    free_from: dict[int, int] = {}
    for number, row in enumerate(rows):
        column = 0
        for cell in row:
            while free_from.get(column, 0) > number:
                column += 1
            cell.row, cell.column = number, column
            if cell.row_span > 1 or (free_from and cell.column_span > 1):
                free_from.update(dict.fromkeys(range(column, column + cell.column_span), number + cell.row_span))
            column += cell.column_span


def all_text(markup: str) -> str:
    """Every word of a table block, in a cell or not, with a space for each tag but a superscript's or subscript's."""
    root = _tree(markup)
    etree.strip_tags(root, "sup", "sub")
    return " ".join(root.itertext())


def _tree(markup: str) -> Element:
    """Parses a table block's HTML, first escaping what an HTML parser would misread."""
    return _fragment(_with_formulas_escaped(_RAW_TEXT_TAG.sub("<span", markup)))


def _fragment(markup: str) -> Element:
    return etree.fromstring(f"<html><body>{markup}".encode(errors="replace"), _PARSER)


def _with_formulas_escaped(markup: str) -> str:
    """Escapes the LaTeX between <eq> and </eq>, in which a model may leave a "<" that starts no tag."""
    parts = []
    *closed, rest = markup.split("</eq>")
    for part in closed:
        before, opening, latex = part.partition("<eq>")
        parts.append(f"{before}<eq>{html.escape(html.unescape(latex))}</eq>" if opening else before)
    return "".join([*parts, rest])


def _span(given: str | None, most: float) -> int:
    """The value of a rowspan or colspan attribute, or 1 if it is missing or out of range."""
    # int() refuses thousands of digits.
    return int(given) if given and given.isdecimal() and len(given) < 10 and 1 <= int(given) <= most else 1


def _safe_attribute(_tag: str, attribute: str, value: str) -> str | None:
    """The value for nh3 to keep, or None. Links may lead only to the web or mail, and images must be embedded."""
    if attribute == "href":
        return safe_link(value)
    return value if attribute != "src" or _EMBEDDED_IMAGE.fullmatch(value) else None


def _cleaner(tags: set[str]) -> nh3.Cleaner:
    return nh3.Cleaner(
        tags=tags,
        attributes={"img": {"src"}, "a": {"href"}},
        url_schemes={"data", "http", "https", "mailto"},
        attribute_filter=_safe_attribute,
        link_rel=None,
    )


_PLAIN_CLEANER, _STYLED_CLEANER = _cleaner(_CONTENT_TAGS), _cleaner(_CONTENT_TAGS | _STYLE_TAGS)


def _safe_html(cell: Element, styled: bool) -> str:
    """A cell's content on one line, with only the allowed tags, and formulas between dollar signs."""
    if not len(cell):
        return " ".join(html.escape(cell.text or "", quote=False).replace("\xa0", "&nbsp;").split())
    inner_cells = set(cell.iterfind(".//table//tr/*"))
    for element in cell.iterdescendants():
        if element.tag == "eq":
            element.text = f"${(element.text or '').strip()}$"
        # Or else two paragraphs or inner cells, "12" and "34", would become one number.
        if element.tag in _BLOCK_TAGS or element in inner_cells:
            element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
        if element.tag not in _KNOWN_TAGS:
            # nh3 drops a tag that MathML or SVG knows, such as <text>, with its content. Of a <span> it keeps that.
            element.tag = "span"
    children = (etree.tostring(child, method="html", encoding="unicode") for child in cell)
    content = "".join([html.escape(cell.text or ""), *children])
    return " ".join((_STYLED_CLEANER if styled else _PLAIN_CLEANER).clean(content).split())


def _cell_text(content: str, *, drop_struck: bool = False, mark_superscripts: bool = False) -> str:
    """The text of a cell's HTML, on one line."""
    if "<" not in content:
        return " ".join(html.unescape(content).split())
    root = _fragment(content)
    for line_break in root.iter("br"):
        line_break.text = " "
    for raised in list(root.iter("sup")) if mark_superscripts else ():
        if not len(raised) and (raised.text or "").isdecimal():
            raised.text = raised_or_lowered(raised.text, raised=True)
        else:
            raised.text, raised.tail = f"[{raised.text or ''}", f"]{raised.tail or ''}"
    if drop_struck:
        etree.strip_elements(root, "del", with_tail=False)
    return " ".join("".join(root.itertext()).split())
