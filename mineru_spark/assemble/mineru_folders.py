"""A document as the files that MinerU writes, in its 2.5 layout or its 4 layout."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Container, Iterable
from typing import Any

from mineru_spark.assemble import tables
from mineru_spark.assemble.passages import Passage, passages_of
from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import FIGURE_TYPES, FURNITURE_TYPES, HEADING_TYPES, Block, Page

LAYOUTS = ("2.5", "4")
_MAX_NAME_BYTES = 120


def shared_names(doc_ids: Iterable[Any]) -> set[str]:
    """The names that several documents would have."""
    return {name for name, uses in Counter(_stem(str(doc_id)).casefold() for doc_id in doc_ids).items() if uses > 1}


def folder_name(doc_id: Any, shared: Container[str]) -> str:
    """The file's own name where it is the only one of that name; otherwise with a hash of the id added."""
    stem = _stem(str(doc_id))
    return f"{stem}-{hashlib.sha256(str(doc_id).encode()).hexdigest()[:12]}" if stem.casefold() in shared else stem


def _stem(doc_id: str) -> str:
    """One path component that is safe on any file system, whatever the id holds."""
    name = re.sub(r"(?i)\.(pdf|png|jpe?g|tiff?)$", "", re.split(r"[/\\]", doc_id.rstrip("/\\"))[-1])
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", name).encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    return name.strip(". ") or "document"


def document_files(name: str, markdown: str, pages: list[Page], layout: str) -> tuple[str, dict[str, str]]:
    """The folder that holds `images/`, and the text of each file in it."""
    if layout == "4":
        return name, {"markdown.md": markdown, "middle_json.json": _middle_json(pages)}
    content_list = json.dumps([each for page in pages for each in _content_list(page)], ensure_ascii=False, indent=2)
    return f"{name}/vlm", {f"{name}.md": markdown, f"{name}_content_list.json": content_list}


def _content_list(page: Page) -> list[dict[str, Any]]:
    passages = passages_of([page], join=False)
    entries = [(passage.parts[0], _entry(passage)) for passage in passages if not _is_all_struck(passage.parts[0])]
    furniture = [block for block in page.blocks if block.type in FURNITURE_TYPES]
    entries += [(block, {"type": block.type, "text": block.content or ""}) for block in furniture]
    return [
        {**entry, "bbox": [round(value * 1000) for value in block.bbox], "page_idx": page.page_index}
        for block, entry in entries
    ]


def _is_all_struck(block: Block) -> bool:
    return bool(block.markdown) and not block.content


def _plain_table(content: str) -> str:
    """As MinerU writes one: with neither styles nor header cells."""
    rows = tables.parse_rows(content)
    return tables.table_html(list(map(tables.as_body, rows))) if rows else content


def _entry(passage: Passage) -> dict[str, Any]:
    block = passage.parts[0]
    text = block.content or ""

    def notes(role: str) -> list[str]:
        return [each.content or "" for each in (*passage.before, *passage.after) if each.type.endswith(role)]

    if block.type in (*FIGURE_TYPES, "image_block", "table"):
        kind = "table" if block.type == "table" else "image"
        entry = {"type": kind, "img_path": block.image_path or ""}
        body = {"table_body": _plain_table(text)} if kind == "table" else {}
        return {**entry, f"{kind}_caption": notes("caption"), f"{kind}_footnote": notes("footnote"), **body}
    if block.type == "equation" and block.source == BlockSource.VLM:
        return {"type": "equation", "text": f"$$\n{text}\n$$", "text_format": "latex"}
    if block.type in ("code", "algorithm"):
        return {"type": "code", "sub_type": block.type, "code_caption": notes("caption"), "code_body": text}
    if block.type in HEADING_TYPES:
        return {"type": "text", "text": text, "text_level": block.level}
    return {"type": "page_footnote" if block.type == "page_footnote" else "text", "text": text}


def _middle_json(pages: list[Page]) -> str:
    """Built by docvortex, MinerU 4's own engine, so that it is what MinerU 4's readers accept."""
    from docvortex.postprocess.document import model_json_to_middle_json
    from docvortex.schema import ModelJson

    model = ModelJson.model_validate(
        {
            "pages": [[entry for entry in map(_model_block, page.blocks) if entry] for page in pages],
            "page_index_map": [page.page_index for page in pages],
            "metadata": {"file_suffix": "pdf", "producer": {"name": "mineru-spark", "version": "1"}},
        }
    )
    return model_json_to_middle_json(model).to_json()


def _model_block(block: Block) -> dict[str, Any] | None:
    x0, y0, x1, y1 = block.bbox
    bbox = [min(x0, 0.999), min(y0, 0.999), min(1.0, max(x1, x0 + 0.001)), min(1.0, max(y1, y0 + 0.001))]
    entry: dict[str, Any] = {"type": block.type, "bbox": bbox, "angle": block.angle}
    if block.type in (*FIGURE_TYPES, "table", "equation", "code"):
        return entry | {"content": block.content or ""} | ({"image_path": block.image_path} if block.image_path else {})
    if not block.content:
        return None
    if block.type in HEADING_TYPES:
        entry |= {"type": "doc_title" if block.level == 1 else "paragraph_title", "level": block.level}
    elif block.type != "page_footnote" and block.type.endswith(("caption", "footnote")):
        entry["type"] = block.type.rpartition("_")[2]
    elif block.type not in (*FURNITURE_TYPES, "page_footnote", "ref_text"):
        entry["type"] = "text"
    return entry | {"content": [{"type": "text", "content": block.content}], "lines": [{"bbox": bbox}]}
