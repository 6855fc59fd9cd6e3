"""Any model that answers a page with Markdown. Its blocks are typed, but have no boxes."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import nh3
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from PIL import Image

from mineru_spark.core.errors import InputError
from mineru_spark.core.options import Options
from mineru_spark.core.records import Block
from mineru_spark.core.table import TableCell, parse_table, table_html
from mineru_spark.engine.chat import Reply, Request
from mineru_spark.models.loops import marked_if_looping
from mineru_spark.models.protocol import Ask, Reading, bare_latex, truncation

_RETRY_SAMPLING = {"temperature": 0.4, "seed": 0}
_PARSER = MarkdownIt().enable(["table", "strikethrough"])
# A model's thoughts, olmOCR's front matter, and a fence around the whole answer.
_PREAMBLE = re.compile(r"\s*(<think>.*?</think>\s*)?(---\n(\w+: [^\n]*\n)+---\s*)?", re.DOTALL)
_WRAPPED = re.compile(r"(`{3,})(?:markdown|md|html)\n(.*?)(\n\1)?\s*", re.DOTALL)
_FINISHED_TABLE = re.compile(r"<table.*?</table>|^(\|[^\n]*\|\n)+(?=\n)", re.DOTALL | re.MULTILINE)
# Mathematics and HTML tables are set aside, or their signs and blank lines would be read as Markdown.
_VERBATIM = re.compile(
    r"(?P<code>^ *(?P<fence>`{3,}).*?^ *(?P=fence)|`[^`\n]+`)"
    r"|(?P<table><table\b.*?(?:</table>|\Z))"
    r"|(?P<equation>\$\$.+?\$\$|^ *\\\[.+?\\\] *$)"
    r"|\\\((?P<round>.+?)\\\)|(?<!\\)\$(?=\S)(?P<dollars>[^$\n|]+)(?<=\S)\$(?!\d)",
    re.DOTALL | re.MULTILINE,
)
_ASIDE = re.compile("\ufdd0(\\d+)\ufdd1")
_CAPTION = re.compile(r"(Figure|Fig\.|Table) ?[\dIVX]+[\w.-]*[.:]")


def protocol(options: Options) -> "MarkdownProtocol":
    prompt = options.registered.prompt if options.prompt is None else options.prompt
    return MarkdownProtocol(prompt or "", options.max_tokens)


@dataclass
class MarkdownProtocol:
    """Sends a page's image with a prompt, and reads the answer as Markdown."""

    prompt: str
    max_tokens: int | None = None

    async def read_page(self, image: Image.Image, ask: Ask) -> Reading:
        # Only fields of OpenAI's own API, since a hosted model refuses any other.
        sampling = {"temperature": 0.0, **({"max_tokens": self.max_tokens} if self.max_tokens else {})}
        request = Request(image, self.prompt, sampling=sampling, needs_special_tokens=False)
        reply = _check_for_loop(await ask(request))
        if reply.truncated:
            with suppress(InputError):  # the first answer is better than none
                reply = _check_for_loop(await ask(replace(request, sampling=sampling | _RETRY_SAMPLING)))
        return Reading(blocks_of(reply.text), truncation(reply))

    read_layout = read_page

    async def read_region(self, crop: Image.Image, block_type: str, ask: Ask) -> Reading:
        reading = await self.read_page(crop, ask)
        if block_type == "equation":
            for block in reading.blocks:
                if formula := re.fullmatch(r"\\\((((?!\\\)).)+)\\\)", block.content or "", re.DOTALL):
                    block.type, block.content = "equation", formula[1]
        return reading


def _check_for_loop(reply: Reply) -> Reply:
    """The reply, marked as cut off if it loops outside its finished tables."""
    return marked_if_looping(reply, _FINISHED_TABLE.sub("", reply.text + ("" if reply.truncated else "\n\n")))


def blocks_of(answer: str) -> list[Block]:
    """The blocks of a Markdown answer, without the model's thoughts, front matter or a fence around it all."""
    text = _PREAMBLE.sub("", re.sub("[\ufdd0\ufdd1]", "", answer), count=1)
    return _Reader(wrapped[2] if (wrapped := _WRAPPED.fullmatch(text)) else text).blocks


class _Reader:
    """Converts Markdown to `blocks`. Formulas and HTML tables are swapped for placeholders while it is parsed."""

    def __init__(self, markdown: str) -> None:
        self._aside: list[re.Match[str]] = []
        self.blocks = list(self._read(SyntaxTreeNode(_PARSER.parse(_VERBATIM.sub(self._set_aside, markdown)))))

    def _set_aside(self, found: re.Match[str]) -> str:
        """Keeps a formula or an HTML table for later, and gives its placeholder."""
        if found["code"]:
            return found[0]
        self._aside.append(found)
        indent = found[0][: len(found[0]) - len(found[0].lstrip(" "))]
        return f"{indent}\ufdd0{len(self._aside) - 1}\ufdd1"

    def _read(self, parent: SyntaxTreeNode, depth: int = 0) -> Iterator[Block]:
        """The blocks of a node's children. `depth` is the number of lists around them."""
        for node in parent.children:
            if node.type in ("bullet_list", "ordered_list"):
                for item in node.children:
                    blocks = list(self._read(item, depth + 1))
                    if blocks and blocks[0].type == "text":
                        marker = f"{item.info}." if item.info else "•"
                        blocks[0] = Block(type="list_item", content=f"{marker} {blocks[0].content}", list_depth=depth)
                    yield from blocks
            elif node.type == "heading":
                yield Block(type="title", content=self._with_math(_plain(node)), level=int(node.tag[1]))
            elif node.type in ("fence", "code_block"):
                code = _ASIDE.sub(lambda at: self._aside[int(at[1])][0].lstrip(" "), node.content).rstrip("\n")
                yield Block(type="code", content=code)
            elif node.type == "table":
                yield Block(type="table", content=self._table(node))
            elif node.type == "html_block":
                yield from self._prose(
                    html.unescape(nh3.clean(re.sub(r"<br|</(p|div|li|h\d)", r"\n\g<0>", node.content), tags=set()))
                )
            elif node.type == "paragraph":
                pictures = [each for each in node.walk() if each.type == "image"]
                yield from (Block(type="image", content=self._with_math(each.content) or None) for each in pictures)
                yield from self._prose(_plain(node))
            else:
                yield from self._read(node, depth)

    def _prose(self, text: str) -> Iterator[Block]:
        """The blocks of a paragraph. A table or a display equation in it becomes a block between its parts."""
        done, parts = 0, []
        for place in _ASIDE.finditer(text):
            if kind := next((name for name in ("table", "equation") if self._aside[int(place[1])][name]), None):
                parts += [("text", text[done : place.start()]), (kind, self._aside[int(place[1])][kind])]
                done = place.end()
        for kind, part in [*parts, ("text", text[done:])]:
            if kind == "table":
                # A table's own caption is in none of its cells.
                if "<caption" in part and (caption := parse_table(part).caption) is not None:
                    yield Block(type="table_caption", content=caption)
                yield Block(type=kind, content=part)
            elif kind == "equation":
                yield Block(type=kind, content=bare_latex(part))
            elif content := self._with_math(part).strip():
                yield Block(type="caption" if _CAPTION.match(content) else "text", content=content)

    def _with_math(self, text: str, form: str = "\\({}\\)", escape: bool = False) -> str:
        """Puts the formulas back in place of their placeholders, each written in `form`."""

        def restored(place: re.Match[str]) -> str:
            found = self._aside[int(place[1])]
            latex = found["round"] or found["dollars"] or bare_latex(found[0])
            return form.format(html.escape(latex, quote=False) if escape else latex)

        return _ASIDE.sub(restored, html.escape(text, quote=False) if escape else text)

    def _table(self, table: SyntaxTreeNode) -> str:
        """A Markdown table as HTML."""
        return table_html(
            [
                TableCell(is_header=cell.tag == "th", html=self._with_math(_plain(cell), "<eq>{}</eq>", True))
                for cell in row.children
            ]
            for part in table.children
            for row in part.children
        )


def _plain(node: SyntaxTreeNode) -> str:
    """A node's text without styles, as every model's is stored.

    Struck text keeps its marks, or it would read as valid.
    """
    if node.type in ("text", "code_inline"):
        return node.content
    if node.type in ("softbreak", "hardbreak"):
        return " "
    if node.type == "html_inline":
        is_style = re.match(r"</?(b|i|u|em|strong|span|a|img)\b", node.content)
        return " " if node.content.startswith("<br") else "" if is_style else node.content
    inner = "" if node.type == "image" else "".join(map(_plain, node.children))
    return f"~~{inner}~~" if node.type == "s" else inner
