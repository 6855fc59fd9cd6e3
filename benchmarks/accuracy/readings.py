"""What a reader made of a file, in the form that the measures need."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from benchmarks.rival import liteparse
from mineru_spark.core.records import Document

# Markdown has its headings and tables, but its plain text sometimes has more of the words.
LITEPARSE_FORMATS = ("markdown", "text")


@dataclass
class Reading:
    markdown: str
    # Each page's tables by themselves, as ICDAR's truth has them.
    tables: str
    # liteparse has none: it gives no status.
    document: Document | None = None

    @classmethod
    def of_document(cls, document: Document) -> Self:
        tables = "".join(block.content or "" for block in document.blocks if block.type == "table")
        return cls(document.markdown or "", tables, document)

    @classmethod
    def of_liteparse(cls, pdf: Path, output_format: str) -> Self:
        pages = liteparse(output_format).parse(pdf).pages
        text = "\n\n".join(page.markdown if output_format == "markdown" else page.text for page in pages)
        return cls(text, text)
