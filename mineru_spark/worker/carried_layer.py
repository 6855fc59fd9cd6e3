"""The hidden column `_text_layer`: a page's text layer as it was read among its neighbours, as JSON.

Users save these rows and parse them with a later release. So the facts are used only if their version is this
release's. Otherwise the page is read again from its own PDF, with the marks that only its neighbours and the file's
bookmarks could give. The keys `version`, `marks` and `cpu_seconds`, and those of a mark, must therefore never change.
"""

import json
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any, get_args, get_origin

from pydantic import TypeAdapter

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.options import Options, digest
from mineru_spark.core.page_facts import Draft, PageFacts
from mineru_spark.core.records import FURNITURE_TYPES, READER_VERSION, Block, Bookmark, Error
from mineru_spark.worker.pages.furniture import mark_furniture
from mineru_spark.worker.pages.window_text import apply_bookmarks, read_facts


def shape_of(hint: Any) -> object:
    """Describes the names, types and labels in a type's JSON. A class's own name and module are left out."""
    if is_dataclass(hint):
        return [[field.name, shape_of(field.type)] for field in fields(hint)]
    if origin := get_origin(hint):
        return [origin.__name__ if origin in (list, dict, tuple) else "union", *map(shape_of, get_args(hint))]
    return [member.value for member in hint] if issubclass(hint, Enum) else hint.__name__


_FACTS: TypeAdapter[PageFacts | Error] = TypeAdapter(PageFacts | Error)
# It follows from the records and the reader, so that nobody has to remember to raise it.
VERSION = digest(READER_VERSION, shape_of(PageFacts | Error))[:12]


def layer_json(facts: PageFacts | Error, cpu_seconds: float) -> str:
    """Returns the column's value for a page, whose reading has cost `cpu_seconds` so far."""
    blocks = [draft.block for draft in facts.drafts] if isinstance(facts, PageFacts) else []
    marks = [
        {"type": block.type, "content": block.content, "bbox": block.bbox, "level": block.level}
        for block in blocks
        if block.type in (*FURNITURE_TYPES, "title")
    ]
    plain = _FACTS.dump_python(facts, mode="json")
    return json.dumps({"version": VERSION, "marks": marks, "cpu_seconds": round(cpu_seconds, 3), "facts": plain})


class CarriedLayer:
    """Reads the column's value in one row, whichever release wrote it."""

    def __init__(self, text: str | None) -> None:
        self._saved = _upgrade(json.loads(text or "{}"))
        self.cpu_seconds: float = self._saved.get("cpu_seconds", 0.0)

    def facts(self, options: Options, pdf: bytes) -> PageFacts:
        """Returns the facts of the row's page, which is `pdf`. Raises InputError if the page could not be read."""
        if self._saved.get("version") != VERSION:
            return self._read_again(options, pdf)
        facts = _FACTS.validate_python(self._saved["facts"])
        if isinstance(facts, Error):
            raise InputError(Code(facts.code), facts.message)
        return facts

    def _read_again(self, options: Options, pdf: bytes) -> PageFacts:
        """Reads the page anew, and restores the running headers and headings that the row's marks name."""
        facts, marks = read_facts(options, pdf, 0, with_text=options.mode != "vlm"), self._saved.get("marks", [])
        repeated = [
            Draft(Block(content=mark["content"], bbox=mark["bbox"]), in_margin=True)
            for mark in marks
            if mark["type"] in FURNITURE_TYPES
        ]
        mark_furniture(facts.drafts, lambda: [(0, repeated)])
        headings = [mark for mark in marks if mark["type"] == "title" and mark["level"]]
        apply_bookmarks(facts.drafts, [Bookmark(0, mark["content"] or "", mark["level"] - 1) for mark in headings])
        return facts


def _upgrade(saved: Any) -> dict[str, Any]:
    """Converts a value that an earlier release saved to the present form.

    d75e703 wrote a list of blocks, and fe8fdf4 the bare facts. Both wrote a bare error, which is tried again.
    """
    if isinstance(saved, list):
        return {"marks": [block for block in saved if block["type"] in FURNITURE_TYPES]}
    if "drafts" in saved:
        return {"marks": [draft["block"] for draft in saved["drafts"]]}
    return saved
