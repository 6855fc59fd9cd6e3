"""What a reader made of a file, in the form that the measures need."""

import re
from dataclasses import dataclass
from typing import Self

from benchmarks.scoring.grid import Grid, grids
from benchmarks.scoring.markup import plain
from mineru_spark.core.records import Block, Document

# The peers break lines in cells, raise footnote marks and note pictures with these. They should cost no points.
_LINE_BREAK, _PEERS_MARKUP = re.compile(r"<br\s*/?>"), re.compile(r"</?(?:sup|sub|u|mark)>|<!--.*?-->")


@dataclass
class Reading:
    """A file's Markdown and tables, by us or by a peer."""

    markdown: str
    # For each page, a text that holds its tables by themselves, as ICDAR's truth has them.
    pages: list[str]
    # A peer has none: it gives no status, typed cells or fields.
    document: Document | None = None

    @classmethod
    def of_document(cls, document: Document) -> Self:
        pages = [
            "".join(block.content or "" for block in table_blocks(document) if block.page_index == page.page_index)
            for page in document.pages
        ]
        return cls(document.markdown or "", pages, document)

    @classmethod
    def of_pages(cls, pages: list[str]) -> Self:
        """From a peer's Markdown or plain text of each page."""
        pages = [_PEERS_MARKUP.sub("", _LINE_BREAK.sub(" ", page)) for page in pages]
        return cls("\n\n".join(pages), pages)

    @property
    def grids(self) -> list[Grid]:
        return [grid for page in self.pages for grid in grids(plain(page))]


def table_blocks(document: Document) -> list[Block]:
    return [block for block in document.blocks if block.type == "table"]
