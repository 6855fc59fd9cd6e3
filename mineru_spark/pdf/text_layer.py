"""Blocks from the text layer, by docvortex, in our own record."""

from mineru_spark.core.docvortex_blocks import block_of
from mineru_spark.core.records import Block
from mineru_spark.pdf.opening import open_window
from mineru_spark.pdf.split import cut


def text_blocks(pdf: bytes, span: range) -> list[list[Block]]:
    """The blocks of a run of pages, which are read together so that running headers stand out."""
    # Imported here, so that only the child pays for it.
    from docvortex.analyzers.native import PdfModel
    from docvortex.document.pdf import PDFDocument

    document = PDFDocument(cut(open_window(pdf), pdf, None, span))
    try:
        return [[block_of(entry) for entry in page] for page in PdfModel().predict(document)]
    finally:
        document.close()
