"""A page as HTML: its picture with the blocks boxed and numbered, beside its rendered Markdown."""

import base64
import html
import re
from dataclasses import dataclass

import nh3
from markdown_it import MarkdownIt

from mineru_spark.core.records import FIGURE_TYPES, FURNITURE_TYPES, HEADING_TYPES, Block, Page

_COLOURS = {
    **dict.fromkeys(HEADING_TYPES, "#7b2cbf"),
    **dict.fromkeys(FIGURE_TYPES, "#2b8a3e"),
    **dict.fromkeys(FURNITURE_TYPES, "#868e96"),
    "table": "#d9480f",
    "equation": "#0b7285",
}
_STYLE = """<style>
.mineru-preview {display: flex; flex-wrap: wrap; gap: 24px; align-items: flex-start; font-family: sans-serif}
.mineru-preview > div {flex: 1 1 360px; min-width: 0}
.mineru-preview .page {position: relative; outline: 1px solid #ced4da}
.mineru-preview .page img {display: block; width: 100%}
.mineru-preview .box {position: absolute; outline: 1.5px solid}
.mineru-preview .box b {position: absolute; right: 100%; padding: 0 3px; font-size: 11px; color: white}
.mineru-preview .text {overflow-x: auto}
.mineru-preview table {border-collapse: collapse}
.mineru-preview td, .mineru-preview th {border: 1px solid #ced4da; padding: 2px 6px}
</style>"""


@dataclass(repr=False)
class Preview:
    """The HTML of a page's preview, which a notebook shows by itself."""

    html: str

    def _repr_html_(self) -> str:
        return self.html


def page_preview(title: str, page: Page, jpeg: bytes | None) -> Preview:
    """Builds the preview of a page. Without a picture of the page, it has only the Markdown."""
    picture = ""
    if jpeg:
        image = f'<img alt="The page" src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}">'
        picture = f'<div class="page">{image}{"".join(map(_box, page.blocks))}</div>'
    facts = f"{title} · page index {page.page_index} · {page.status} · route {page.route} ({page.route_reason})"
    facts += f" · {page.error.code}: {page.error.message}" if page.error else ""
    return Preview(
        f'<meta charset="utf-8">{_STYLE}<p>{html.escape(facts)}</p><div class="mineru-preview">'
        f'{picture}<div class="text">{_rendered(page.markdown)}</div></div>'
    )


def _box(block: Block) -> str:
    """A block's numbered outline, placed over the page's picture."""
    x0, y0, x1, y1 = block.bbox
    colour = "#e03131" if block.error else _COLOURS.get(block.type, "#1971c2")
    style = f"left:{x0:.2%};top:{y0:.2%};width:{x1 - x0:.2%};height:{y1 - y0:.2%};outline-color:{colour}"
    label = html.escape(f"{block.type} from {block.source}" + (f": {block.error.code}" if block.error else ""))
    return (
        f'<div class="box" style="{style}" title="{label}"><b style="background:{colour}">{block.block_index}</b></div>'
    )


def _rendered(markdown: str) -> str:
    """Markdown as safe HTML, without images."""
    # Shown as code, LaTeX keeps its backslashes.
    markdown = re.sub(r"(?m)^\$\$$", "~~~", markdown)
    rendered = MarkdownIt().enable("strikethrough").render(markdown)
    return nh3.clean(rendered, tags=nh3.ALLOWED_TAGS - {"img"}, url_schemes={"http", "https", "mailto"})
