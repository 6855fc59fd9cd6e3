"""What every reader of a text document gives: for each page, a list of paragraphs, tables, pictures and asides."""

import re
from dataclasses import dataclass, field
from typing import TypeAlias

from mineru_spark.core.text.inline import Span
from mineru_spark.formats.finished_pages import FinishedPage

BULLET = "•"
_CODE_STYLE = re.compile(r"(?:html )?preformatted(?: text)?|(?:source )?code(?: block)?")


@dataclass
class Paragraph:
    """A paragraph, without the text that is hidden or deleted."""

    spans: list[Span] = field(default_factory=list)
    # The type of its block. An equation's one span is LaTeX.
    type: str = "text"
    # Of a heading: 1 for the document's title, 2 for "Heading 1", and so on.
    level: int | None = None
    # The number or bullet that is shown before it, and its level in that list, from 0.
    label: str = ""
    depth: int = 0

    @classmethod
    def in_style(cls, name: str, outline_level: int | None = None) -> "Paragraph":
        """An empty paragraph of the type that its style stands for. Outline levels count from 0; 9 is no heading."""
        name = name.partition(",")[0].lower()  # other names may follow a comma
        if outline_level is None and (heading := re.fullmatch(r"heading ([1-9])", name)):
            outline_level = int(heading[1]) - 1
        if name == "title":
            return cls(type="title", level=1)
        if outline_level is not None and 0 <= outline_level < 9:
            return cls(type="title", level=min(outline_level + 2, 6))
        return cls(type="caption" if name == "caption" else "code" if _CODE_STYLE.fullmatch(name) else "text")


@dataclass
class Picture:
    """A picture. It has no data if the file only links to it."""

    data: bytes | None
    description: str | None = None


@dataclass
class Cell:
    """A table's cell, with its left and right edges in any unit."""

    items: list["Item"]
    left: int = 0
    right: int = 1
    # Whether it is merged into the cell above it, which then covers what it holds.
    is_covered: bool = False
    is_header: bool = False


@dataclass
class Table:
    """A table. Edges that differ by no more than `slack` are the same edge."""

    rows: list[list[Cell]] = field(default_factory=list)
    slack: int = 0


@dataclass
class Aside:
    """Text outside the body: a "footnote", "endnote", "comment", "header" or "footer"."""

    kind: str
    items: list["Item"]
    # A note's mark, or a comment's author.
    label: str = ""


@dataclass
class Unread:
    """Something that the file shows and that cannot be read, named so as to fit in a sentence."""

    what: str


# A finished page is what another reader made of a chart, or of a file that this one includes.
Item: TypeAlias = Paragraph | Picture | Table | Aside | Unread | FinishedPage
