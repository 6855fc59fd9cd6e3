"""Makes a page of a slide's shapes, whichever format they came from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

from mineru_spark.core.errors import InputError
from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import Block, Error
from mineru_spark.core.table import Row, place_cells
from mineru_spark.core.text.inline import Span
from mineru_spark.formats import registry
from mineru_spark.formats.finished_pages import FinishedPage, unpack
from mineru_spark.formats.office.detection import office_type
from mineru_spark.formats.pictures import add_picture
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.slides.order import Box, reading_order
from mineru_spark.formats.styled_blocks import block_of_rows, text_block

# In points. A narrower picture is an icon or a rule, unless it has a description.
_LEAST_PICTURE = 40
# A text box stands in for a missing title if its letters are this much larger than all others, and it is short.
_TITLE_RATIO, _TITLE_CHARACTERS = 1.15, 120
_LAST_TYPES = ("header", "footer", "page_number")


@dataclass
class Picture:
    """A picture's file, if the deck holds it, and its description."""

    data: bytes | None
    description: str


# An error stands for something that is shown and could not be read.
Item: TypeAlias = Block | Picture | Error


@dataclass
class Shape:
    """A text box, picture, table, chart or group, with what it shows."""

    box: Box | None
    items: list[Item]
    # In points: the largest size that its text states, or 0.
    letter_size: float = 0


def slide_page(shapes: list[Shape], notes: list[Item], request: SplitRequest) -> FinishedPage:
    """Returns the page of a slide: its title, its other shapes in reading order, and the speaker's notes."""
    _promote_title(shapes)
    page = FinishedPage()
    for item in [*sorted(in_order(shapes), key=_rank), *notes]:
        if isinstance(item, Picture):
            add_picture(page, item.data, item.description, request)
        elif isinstance(item, Error):
            page.error = item
        else:
            page.blocks.append(replace(item, source=BlockSource.TEXT))
    return page


def in_order(shapes: list[Shape]) -> list[Item]:
    """Returns what the shapes show, in the order in which their places are read."""
    shapes = [shape for shape in shapes if not _is_decoration(shape)]
    boxes = {at: shape.box for at, shape in enumerate(shapes) if shape.box}
    # A picture behind text would hide the gaps between the texts, so it follows them, as a shape with no place does.
    pictures = {at for at in boxes if all(isinstance(item, Picture) for item in shapes[at].items)}
    texts = [box for at, box in boxes.items() if at not in pictures]
    placed = {at: box for at, box in boxes.items() if at not in pictures or not any(_covers(box, t) for t in texts)}
    order = [*reading_order(placed), *(at for at in range(len(shapes)) if at not in placed)]
    return [item for at in order for item in shapes[at].items]


def paragraph(kind: str, spans: list[Span], marker: str = "", depth: int = 0) -> Iterator[Block]:
    """Yields a paragraph's block, if it has text. Plain text with a marker, such as "• ", is a list's item."""
    if kind == "title":
        yield from text_block(kind, [replace(span, bold=False, italic=False) for span in spans], level=2)
    elif kind == "text" and marker and any(span.text.strip() for span in spans):
        yield from text_block("list_item", [Span(marker), *spans], list_depth=depth)
    else:
        yield from text_block(kind, spans)


def on_lines(paragraphs: list[list[Span]]) -> list[Span]:
    """Joins the paragraphs of a title or a cell, with a line break between two."""
    return [span for spans in paragraphs if spans for span in (Span("\n"), *spans)][1:]


def table(rows: list[Row], has_header: bool) -> list[Item]:
    """Returns the block of a table, unless it is empty. A first row that is all bold is a header too."""
    if not any(span.text.strip() for row in rows for cell in row for span in cell.words):
        return []
    place_cells(rows)
    if has_header or all(span.bold for cell in rows[0] for span in cell.words if span.text.strip()):
        depth = max((cell.row_span for cell in rows[0]), default=1)
        for cell in (cell for row in rows[: depth if depth < len(rows) else 1] for cell in row):
            cell.is_header = True
    return [block_of_rows(rows)]


def embedded_file(content: bytes, request: SplitRequest) -> list[Item]:
    """Returns the blocks of a workbook or a text document that a slide shows. Other files give none."""
    request = replace(request, page_range=None, wants_windows=True)
    try:
        file_type = office_type(content) or ""
        kinds = (kind for kind in (registry.SHEETS, registry.WORD) if file_type in kind.extensions)
        windows = [window for kind in kinds for window in kind.reader.split(content, file_type, request).windows]
    except InputError as error:
        return [] if error.code == "empty" else [Error.caught(error)]
    pages = [page for window in windows for page in unpack(window.pdf)]
    return [item for page in pages for item in (*page.blocks, page.error) if item]


def _covers(outer: Box, inner: Box) -> bool:
    """Whether the middle of one box lies within another."""
    return outer[0] < (inner[0] + inner[2]) / 2 < outer[2] and outer[1] < (inner[1] + inner[3]) / 2 < outer[3]


def _rank(item: Item) -> int:
    return (item.type in _LAST_TYPES) - (item.type == "title") if isinstance(item, Block) else 0


def _is_decoration(shape: Shape) -> bool:
    if shape.box and min(shape.box[2] - shape.box[0], shape.box[3] - shape.box[1]) < _LEAST_PICTURE:
        return all(isinstance(item, Picture) and not item.description for item in shape.items)
    return not shape.items


def _promote_title(shapes: list[Shape]) -> None:
    """Makes a title of the one short text in the largest letters, on a slide that marks none."""
    sized = sorted((shape for shape in shapes if shape.letter_size and shape.items), key=lambda each: -each.letter_size)
    if len(sized) < 2 or any(_rank(item) < 0 for shape in shapes for item in shape.items):
        return
    (first, *more), stands_out = sized[0].items, sized[0].letter_size >= _TITLE_RATIO * sized[1].letter_size
    if stands_out and not more and isinstance(first, Block) and first.type == "text":
        text = first.content or ""
        if len(text) <= _TITLE_CHARACTERS and sum(map(str.isalpha, text)) > len(text) / 2:  # not a key figure
            sized[0].items = [*paragraph("title", [Span(text)])]
