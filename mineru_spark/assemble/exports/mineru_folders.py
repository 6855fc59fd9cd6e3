"""A document as the files that MinerU writes, in its 2.5 layout or its 4 layout."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Container, Iterable
from typing import Any

from mineru_spark.assemble.exports.content_list import content_list, spans_of, with_whole_figures
from mineru_spark.core.records import FIGURE_TYPES, FURNITURE_TYPES, HEADING_TYPES, Block, Page

LAYOUTS = ("2.5", "4")
_MAX_NAME_BYTES = 120


def shared_names(doc_ids: Iterable[Any]) -> set[str]:
    """The folder names, in lower case, that more than one of these documents would have."""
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
    pages = list(map(with_whole_figures, pages))
    if layout == "4":
        return name, {"markdown.md": markdown, **_json_files(pages)}
    entries = json.dumps([each for page in pages for each in content_list(page)], ensure_ascii=False, indent=2)
    return f"{name}/vlm", {f"{name}.md": markdown, f"{name}_content_list.json": entries}


def _json_files(pages: list[Page]) -> dict[str, str]:
    """The JSON files of MinerU 4's layout.

    They are built by docvortex, MinerU 4's own engine, so that its readers accept them.
    """
    from docvortex.postprocess.document import model_json_to_middle_json
    from docvortex.render import render_structured_content
    from docvortex.schema import ModelJson

    model = ModelJson.model_validate(
        {
            "pages": [[entry for entry in map(_model_block, page.blocks) if entry] for page in pages],
            "page_index_map": [page.page_index for page in pages],
            "metadata": {"file_suffix": "pdf", "producer": {"name": "mineru-spark", "version": "1"}},
        }
    )
    middle = model_json_to_middle_json(model)
    structured = json.dumps(render_structured_content(middle), ensure_ascii=False, indent=2)
    return {"middle_json.json": middle.to_json(), "structured_content.json": structured}


def _model_block(block: Block) -> dict[str, Any] | None:
    """A block as an entry of docvortex's input, or None if it has nothing to show."""
    x0, y0, x1, y1 = block.bbox
    bbox = [min(x0, 0.999), min(y0, 0.999), min(1.0, max(x1, x0 + 0.001)), min(1.0, max(y1, y0 + 0.001))]
    entry: dict[str, Any] = {"type": block.type, "bbox": bbox, "angle": block.angle}
    if block.type in (*FIGURE_TYPES, "table", "equation", "code"):
        given = {"image_path": block.image_path, "sub_type": block.sub_type}
        return entry | {"content": block.content or ""} | {name: value for name, value in given.items() if value}
    if not block.content:
        return entry if block.type == "list" else None
    if block.type in HEADING_TYPES:
        entry |= {"type": "doc_title" if block.level == 1 else "paragraph_title", "level": block.level}
    elif block.type != "page_footnote" and block.type.endswith(("caption", "footnote")):
        entry["type"] = block.type.rpartition("_")[2]
    elif block.type not in (*FURNITURE_TYPES, "page_footnote", "ref_text", "algorithm"):
        entry["type"] = "text"
    return entry | {"content": spans_of(block), "lines": [{"bbox": bbox}]}
