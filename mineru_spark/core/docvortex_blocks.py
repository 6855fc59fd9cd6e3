"""Converts the blocks of the docvortex library, which MinerU 4 also gives, to our record."""

import html
import re
from typing import Any

from mineru_spark.core.boxes import clamped
from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import Block
from mineru_spark.core.text.exponents import raised_or_lowered

_TYPES = {"doc_title": "title", "paragraph_title": "title"}


def block_of(entry: dict[str, Any]) -> Block:
    """Converts one entry. A table that came without cells keeps its text within <pre>."""
    kind, content = entry["type"], entry.get("content") or ""
    if not isinstance(content, str):
        content = _plain(content)
    elif kind == "table" and content and not content.startswith("<table"):
        content = f"<pre>{html.escape(content, quote=False)}</pre>"
    return Block(
        type=_TYPES.get(kind, kind),
        bbox=clamped(entry["bbox"]),
        angle=entry.get("angle") or 0,
        content=re.sub("[\0\ud800-\udfff]", "\ufffd", content) or None,
        level=1 if kind == "doc_title" else None,
        source=BlockSource.TEXT,
    )


def _plain(spans: list[dict[str, Any]]) -> str:
    """The text of docvortex's spans, with formulas between dollar signs."""
    parts = []
    for span in spans:
        text = span["content"] if isinstance(span["content"], str) else _plain(span["content"])
        if shifted := {"superscript", "subscript"} & set(span.get("styles", ())):
            text = raised_or_lowered(text, raised="superscript" in shifted)
        parts.append(f"${text}$" if span["type"] == "equation_inline" else text)
    return "".join(parts)
