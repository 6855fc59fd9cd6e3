"""Makes one document of a file and those inside it, for the functions that give one value for each file."""

from dataclasses import replace

from mineru_spark.core.labels import Status
from mineru_spark.core.records import Document, Error, Page


def shift_pages(pages: list[Page], offset: int) -> None:
    """Renumbers a file's pages, which are to follow `offset` others."""
    for page in pages:
        page.page_index += offset
        for part in (*page.blocks, *page.form_fields):
            part.page_index = page.page_index  # type: ignore[attr-defined]


def joined(documents: dict[str, Document]) -> Document:
    """The documents, by name, one after the other. The first is the outer file, and their pages are already shifted."""
    outer, *inner = parts = list(documents.values())
    if not inner:
        return outer
    faults = [
        Error(each.error.code, f"{name}: {each.error.message}" if name else each.error.message)
        for name, each in documents.items()
        if each.error
    ]
    texts = [each.markdown for each in parts if each.markdown]
    chunks = [chunk for each in parts for chunk in each.chunks]
    return replace(
        outer,
        page_count=sum(each.page_count for each in parts),
        status=Status.OK if not faults else Status.PARTIAL if texts else Status.FAILED,
        error=faults[0] if faults else None,
        markdown="\n\n".join(texts) if texts or not faults else None,
        model_revision=next((each.model_revision for each in parts if each.model_revision), None),
        pages=[page for each in parts for page in each.pages],
        blocks=[block for each in parts for block in each.blocks],
        chunks=[replace(chunk, chunk_index=index) for index, chunk in enumerate(chunks)],
        cells=[cell for each in parts for cell in each.cells],
        fields=[field for each in parts for field in each.fields],
    )
