"""`export`: an output's tables as MinerU's folders."""

import os
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.assemble.mineru_folders import LAYOUTS, document_files, folder_names
from mineru_spark.core.errors import UsageError
from mineru_spark.core.labels import Status
from mineru_spark.core.records import Block, Page, PageRow
from mineru_spark.spark.schemas import adapter, field_names
from mineru_spark.spark.storage.file_systems import locate
from mineru_spark.spark.storage.output import Output


@dataclass
class Exported:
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
    files, root = locate(output.spark, target)
    names = folder_names(row[0] for row in output.documents.select("doc_id").collect())
    exported = Exported({}, 0, 0)
    documents = output.documents.where(F.col("status") != Status.FAILED.value).select("doc_id", "markdown")
    for doc_id, markdown, pages_json in documents.join(pages_with_blocks(output), "doc_id").toLocalIterator():
        pages = adapter(list[Page]).validate_json(pages_json)
        folder, texts = document_files(names[doc_id], markdown, pages, str(layout))
        for name, text in texts.items():
            files.write(f"{root}/{folder}/{name}", text.encode())
        for figure in (block for page in pages for block in page.blocks if block.type in ("image", "chart")):
            if figure.image_path and output.files.exists(saved := f"{output.root}/{figure.image_path}"):
                files.write(f"{root}/{folder}/{figure.image_path}", output.files.read(saved))
            else:
                exported.figures_without_image += 1
        exported.folders[doc_id] = folder
    exported.failed_documents = len(names) - len(exported.folders)
    return exported


def pages_with_blocks(output: Output) -> DataFrame:
    """`doc_id`, and its pages in order with their blocks, as JSON."""
    # Both structs begin with their index, by which they sort.
    blocks = F.sort_array(F.collect_list(F.struct(*field_names(Block)))).alias("blocks")
    key = ["doc_id", "page_index"]
    pages = output.pages.join(output.blocks.groupBy(*key).agg(blocks), key, "left")
    in_order = F.sort_array(F.collect_list(F.struct(*field_names(PageRow), "blocks")))
    return pages.groupBy("doc_id").agg(F.to_json(in_order).alias("pages"))
