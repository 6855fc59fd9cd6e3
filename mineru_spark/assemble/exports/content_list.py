"""A page as the entries of MinerU's content_list.json."""

import re
from dataclasses import replace
from itertools import groupby
from typing import Any

from mineru_spark.assemble import tables
from mineru_spark.assemble.attachments import attach
from mineru_spark.assemble.markdown import code_of
from mineru_spark.assemble.passages import Passage, is_within, passages_of
from mineru_spark.core.boxes import union
from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import FIGURE_TYPES, FURNITURE_TYPES, HEADING_TYPES, Block, Page
from mineru_spark.core.table import parse_table, table_html

# "$5 and $6" is no formula.
_MATH = re.compile(r"\\\(\s*(.+?)\s*\\\)|\$(?=\S)([^$\n]+)(?<=\S)\$(?!\d)", re.DOTALL)


def spans_of(block: Block) -> list[dict[str, str]]:
    """A block's content as MinerU's spans: text and, where a model read it, inline formulas."""
    text, spans, done = block.content or "", [], 0
    for found in _MATH.finditer(text) if block.source == BlockSource.VLM else ():
        spans += [("text", text[done : found.start()]), ("equation_inline", found[1] or found[2])]
        done = found.end()
    return [{"type": kind, "content": part} for kind, part in [*spans, ("text", text[done:])] if part]


def with_whole_figures(page: Page) -> Page:
    """The page with each figure of several panels as one image, as MinerU gives it.

    Without a crop of the whole figure, the panels stay.
    """
    blocks = page.blocks
    for whole in [block for block in blocks if block.type == "image_block"]:
        panels = [block for block in blocks if block.type != "image_block" and is_within(block, whole)]
        if whole.image_path or not panels:
            blocks = [replace(each, type="image") if each is whole else each for each in blocks if each not in panels]
        else:
            blocks = [each for each in blocks if each is not whole]
    if blocks is not page.blocks:
        blocks = [replace(block, parent_index=None) for block in blocks]
        attach(blocks)
    return replace(page, blocks=blocks)


def content_list(page: Page) -> list[dict[str, Any]]:
    """A page's entries in reading order, then its headers and footers. Boxes run from 0 to 1000."""
    passages = [each for each in passages_of([page], join=False) if not _is_all_struck(each.parts[0])]
    lists = {block.block_index: block for block in page.blocks if block.type == "list"}

    def list_of(passage: Passage) -> int | str | None:
        """A key that the items of one list share, or None for a passage that is in no list."""
        block = passage.parts[0]
        if block.type in ("text", "list_item", "ref_text"):
            holders = (index for index, each in lists.items() if is_within(block, each))
            return next(holders, None if block.type == "text" else block.type)
        return None

    entries = []
    for key, group in groupby(passages, list_of):
        if key is None:
            entries += [(each.parts[0].bbox, _entry(each)) for each in group]
        else:
            items = [each.parts[0] for each in group]
            entries.append(
                (lists[key].bbox if isinstance(key, int) else union(each.bbox for each in items), _list_entry(items))
            )
    entries += [
        (each.bbox, {"type": each.type, "text": _text(each)}) for each in page.blocks if each.type in FURNITURE_TYPES
    ]
    return [{**entry, "bbox": [round(at * 1000) for at in box], "page_idx": page.page_index} for box, entry in entries]


def _list_entry(items: list[Block]) -> dict[str, Any]:
    kind = "ref_text" if 2 * sum(each.type == "ref_text" for each in items) > len(items) else "text"
    return {"type": "list", "sub_type": kind, "list_items": [_text(each) for each in items]}


def _is_all_struck(block: Block) -> bool:
    return bool(block.markdown) and not block.content


def _text(block: Block) -> str:
    """A block's text, with its formulas between dollar signs."""
    return "".join(span["content"] if span["type"] == "text" else f"${span['content']}$" for span in spans_of(block))


def _plain_table(content: str) -> str:
    """A table's HTML as MinerU writes it: with neither styles nor header cells."""
    rows = parse_table(content).rows
    return table_html(list(map(tables.as_body, rows))) if rows else content


def _entry(passage: Passage) -> dict[str, Any]:
    """The entry of a passage that is in no list, without its box and page."""
    block = passage.parts[0]
    kind, content = block.type, block.content or ""

    def notes(family: str) -> dict[str, list[str]]:
        beside = (*passage.before, *passage.after)
        roles = ("caption", "footnote")
        return {f"{family}_{role}": [_text(each) for each in beside if each.type.endswith(role)] for role in roles}

    if kind == "table":
        return {"type": kind, "img_path": block.image_path or "", **notes(kind), "table_body": _plain_table(content)}
    if kind in FIGURE_TYPES:
        entry = {"type": kind, "img_path": block.image_path or "", **notes(kind)}
        described = {"content": content} if content or kind == "chart" else {}
        return entry | described | ({"sub_type": block.sub_type} if block.sub_type else {})
    if kind == "equation" and block.source == BlockSource.VLM:
        return {"type": "equation", "text": f"$$\n{content}\n$$", "text_format": "latex"}
    if kind in ("code", "algorithm"):
        body = code_of(block)[0] if kind == "code" else _text(block)
        return {"type": "code", "sub_type": kind, **notes("code"), "code_body": body}
    if kind in HEADING_TYPES:
        return {"type": "text", "text": _text(block), "text_level": block.level}
    return {"type": "page_footnote" if kind == "page_footnote" else "text", "text": _text(block)}
