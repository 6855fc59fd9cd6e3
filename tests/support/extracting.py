"""Extracts from a file with no Spark, and draws pages of rows to extract from."""

from mineru_spark.extraction.extractor import Extractor
from mineru_spark.extraction.learned import Learned
from mineru_spark.extraction.page_text import StoredDocument
from mineru_spark.extraction.schema import load_schema
from tests.support.pdfs import drawn
from tests.support.running import parse_file


def stored(content, *xml):
    parsed = parse_file(content, mode="text")
    return StoredDocument(parsed.pages, parsed.blocks, parsed.cells, parsed.fields, list(xml), parsed.error)


def extract(schema, document, learned=None, known=None):
    """The record, and the citations by their field."""
    extractor = Extractor(load_schema(schema), learned or Learned())
    citations = extractor.extract(document, known)
    return extractor.record_of(citations), {each.field: each for each in citations}


def rows_pdf(*pages, lefts=(60, 300, 380, 470)):
    """Each page is a list of rows, and each row a tuple of texts. A row with only its first wraps from the last."""

    def draw(canvas, index):
        canvas.setFont("Helvetica", 10)
        y = 760
        for row in pages[index]:
            y -= 12 if sum(map(bool, row)) == 1 else 19
            for x, text in zip(lefts, row, strict=False):
                canvas.drawString(x, y, text)

    return drawn(draw, pages=len(pages))
