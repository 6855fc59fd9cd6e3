"""`export`: an output's tables as MinerU's folders."""

import os
import uuid
from dataclasses import dataclass, field, replace

from pyspark.sql import functions as F

from mineru_spark.assemble.exports.mineru_folders import LAYOUTS, document_files, folder_name, shared_names
from mineru_spark.core.errors import UsageError
from mineru_spark.core.labels import Status
from mineru_spark.core.records import FIGURE_TYPES, Page
from mineru_spark.spark.cluster import task_slots
from mineru_spark.spark.files.access import for_each_row, for_executors, locate
from mineru_spark.spark.files.base import Files
from mineru_spark.spark.schemas import adapter
from mineru_spark.spark.storage.output import Output
from mineru_spark.spark.storage.page_json import pages_with_blocks
from mineru_spark.spark.udfs import plain_errors


@dataclass
class Exported:
    """What `export` wrote: each document's folder, and counts of what it left out."""

    folders: dict[object, str]
    failed_documents: int
    figures_without_image: int

    def __str__(self) -> str:
        lines = [f"{len(self.folders)} documents exported."]
        if self.failed_documents:
            lines.append(
                f"{self.failed_documents} failed documents have no folder; see `error` in the documents table."
            )
        if self.figures_without_image:
            lines.append(
                f"{self.figures_without_image} figures have no image. Parse again with images; no model is needed."
            )
        return "\n".join(lines)


@dataclass
class _Writer:
    """Writes one document's folder at a time, on the driver or in a task."""

    source: Files
    source_root: str
    target: Files
    target_root: str
    layout: str
    shared_names: set[str]
    # A file that the driver has put in the target. Who does not see it would write to a disk of their own.
    _marker_name: str = field(default_factory=lambda: f".export-{uuid.uuid4().hex}")
    _has_seen_marker: bool = False

    @property
    def marker(self) -> str:
        """The path of the file by which a task tells that it sees the same target as the driver."""
        return f"{self.target_root}/{self._marker_name}"

    def write(self, doc_id: object, markdown: str, pages_json: str) -> tuple[object, str, int]:
        """Returns the id, the document's folder, and how many of its figures have no image."""
        if not (self._has_seen_marker or self.target.exists(self.marker)):
            raise UsageError(f"Only some executors see {self.target_root}. Export to storage that all of them share.")
        self._has_seen_marker = True
        pages, missing = adapter(list[Page]).validate_json(pages_json), 0
        folder, texts = document_files(folder_name(doc_id, self.shared_names), markdown, pages, self.layout)
        for name, text in texts.items():
            self.target.write(f"{self.target_root}/{folder}/{name}", text.encode())
        for block in (block for page in pages for block in page.blocks):
            if block.image_path and self.source.exists(saved := f"{self.source_root}/{block.image_path}"):
                self.target.write(f"{self.target_root}/{folder}/{block.image_path}", self.source.read(saved))
            elif block.type in FIGURE_TYPES:
                missing += 1
        return doc_id, folder, missing


def export(output: Output, target: str | os.PathLike[str], *, layout: str = "2.5") -> Exported:
    """Write MinerU's folder for each document.

    Args:
        output: The result of `parse` or `open_output`.
        target: The folder to write into.
        layout: "2.5" or "4", the generation of MinerU to write for.

    Returns:
        Each document's folder, and counts of what was left out.

    Raises:
        UsageError: The layout is unknown.
    """
    if str(layout) not in LAYOUTS:
        raise UsageError(f"layout is one of {', '.join(LAYOUTS)}, not {layout!r}.")
    # An archive has no pages of its own, and so no folder.
    listed = output.documents.where((F.col("page_count") > 0) | F.isnotnull("error"))
    ids = [row[0] for row in listed.select("doc_id").collect()]
    documents = output.documents.where(F.col("status") != Status.FAILED.value).select("doc_id", "markdown")
    rows = documents.join(pages_with_blocks(output.pages, output.blocks), "doc_id").repartition(
        task_slots(output.spark)
    )
    files, root = locate(output.spark, target, own_disk=True)
    writer = _Writer(output.files, output.root, files, root, str(layout), shared_names(ids))
    files.write(writer.marker, b"")
    try:
        source = output.files_on_executors
        on_executors = source and for_executors(output.spark, files, writer.marker)
        if source and on_executors:
            writer = replace(writer, source=source, target=on_executors)
        returns = f"struct<doc_id: {rows.schema['doc_id'].dataType.simpleString()}, folder: string, missing: int>"
        with plain_errors():
            written = for_each_row(rows, writer.write, returns, on_executors=bool(on_executors))
    finally:
        files.delete(writer.marker)
    return Exported({each[0]: each[1] for each in written}, len(ids) - len(written), sum(each[2] for each in written))
