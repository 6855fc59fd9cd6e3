"""Tables as rows of cells: read from a block's HTML, and written as safe HTML."""

import html
import re
from dataclasses import dataclass, replace

import nh3
from markdown_it import MarkdownIt

from mineru_spark.core.records import Block
from mineru_spark.core.text.inline import safe_link

_TAGS = {"table", "tr", "td", "th", "sup", "sub", "br", "img"}
# Only the text layer knows styles and links. In a model's answer they would be the page's text, copied.
_STYLE_TAGS = {"b", "i", "del", "a"}
_ATTRIBUTES = {"td": {"rowspan", "colspan"}, "th": {"rowspan", "colspan"}, "img": {"src"}, "a": {"href"}}
_LEFT_TO_NH3 = _TAGS | _STYLE_TAGS | {"script", "style"}
_TAG = re.compile(r"</?([A-Za-z]\w*)[^<>]*>")
_FORMULA = re.compile(r"<eq>(.*?)</eq>", re.DOTALL)
_ROW = re.compile(r"<tr>(.*?)</tr>", re.DOTALL)
_CELL = re.compile(r"<t([dh])\b([^>]*)>(.*?)</t[dh]>", re.DOTALL)


@dataclass(frozen=True)
class Cell:
    html: str
    rowspan: int = 1
    colspan: int = 1
    is_header: bool = False

    @property
    def text(self) -> str:
        return " ".join(html.unescape(re.sub(r"<[^>]*>", "", self.html.replace("<br>", " "))).split())


Row = list[Cell]


def rows_of(block: Block) -> list[Row]:
    if block.markdown and block.markdown.startswith("<table"):
        return parse_rows(block.markdown, styled=True)
    if block.type == "chart" and _is_pipe_table(block.content or ""):  # as MinerU gives a chart's figures
        return parse_rows(MarkdownIt("zero").enable("table").render(block.content or ""))
    return parse_rows(block.content)


def _is_pipe_table(text: str) -> bool:
    """Markdown drops the cells that a row has beyond its header's."""
    lines = text.strip().splitlines()
    return len(lines) > 2 and all(line.startswith("|") and line.count("|") <= lines[0].count("|") for line in lines)


def parse_rows(content: str | None, *, styled: bool = False) -> list[Row]:
    # nh3 drops a tag that has a name of MathML or SVG, such as <eq> or <text>, with all that it holds.
    content = _FORMULA.sub(
        lambda found: f"${html.escape(html.unescape(found[1]).strip(), quote=False)}$", content or ""
    )
    content = _TAG.sub(lambda tag: tag[0] if tag[1].lower() in _LEFT_TO_NH3 else "", content)
    # After nh3 the markup is well formed and holds nothing but the tags above.
    clean = nh3.clean(
        content,
        tags=_TAGS | _STYLE_TAGS if styled else _TAGS,
        attributes=_ATTRIBUTES,
        url_schemes={"data", "http", "https", "mailto"},
        attribute_filter=_safe_attribute,
        link_rel=None,
    )
    clean = " ".join(clean.split())
    return [
        [
            Cell(inner.strip(), _span(given, "rowspan"), _span(given, "colspan"), is_header=kind == "h")
            for kind, given, inner in _CELL.findall(row)
        ]
        for row in _ROW.findall(clean)
    ]


def _safe_attribute(_tag: str, attribute: str, value: str) -> str | None:
    if attribute == "href":
        return safe_link(value)
    return value if attribute != "src" or re.fullmatch(r"data:image/(jpeg|png);base64,[\w+/=]+", value) else None


def _span(attributes: str, name: str) -> int:
    match = re.search(rf'{name}="([0-9]{{1,3}})"', attributes)
    return max(1, int(match[1])) if match else 1


def without_struck(html_text: str) -> str:
    return re.sub(r"<del>.*?</del>", "", html_text)


def row_html(row: Row) -> str:
    cells = []
    for cell in row:
        spans = "".join(f' {name}="{n}"' for name, n in (("rowspan", cell.rowspan), ("colspan", cell.colspan)) if n > 1)
        tag = "th" if cell.is_header else "td"
        cells.append(f"<{tag}{spans}>{cell.html}</{tag}>")
    return f"<tr>{''.join(cells)}</tr>"


def table_html(rows: list[Row]) -> str:
    return f"<table>{''.join(map(row_html, rows))}</table>"


def column_count(rows: list[Row]) -> int:
    return max((sum(cell.colspan for cell in row) for row in rows), default=0)


def row_groups(rows: list[Row]) -> list[list[Row]]:
    """The rows in the smallest groups that no cell spans out of."""
    groups: list[list[Row]] = []
    end = 0
    for index, row in enumerate(rows):
        if index >= end:
            groups.append([])
        groups[-1].append(row)
        end = max([end, *(index + cell.rowspan for cell in row)])
    return groups


def is_header(row: Row) -> bool:
    return any(cell.is_header for cell in row) and all(cell.is_header or not cell.text for cell in row)


def as_body(row: Row) -> Row:
    return [replace(cell, is_header=False) for cell in row]
