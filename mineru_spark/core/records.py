"""The records that flow between stages. Spark's schemas are derived from them."""

import datetime
from dataclasses import dataclass, field
from typing import Self

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import BlockSource, FieldKind, FormatReason, Reason, Route, Status

FORMAT_VERSION = 4
# Raise this when pages are read better, so that `refresh` finds those stored before. It is in no fingerprint.
READER_VERSION = 4
# In the id of a file inside another, this stands between the outer file's id and the inner one's name.
INNER_MARK = "!/"

HEADING_TYPES = frozenset({"title", "doc_title", "paragraph_title"})
FIGURE_TYPES = frozenset({"image", "chart"})
FURNITURE_TYPES = frozenset({"header", "footer", "page_number", "aside_text"})
# With `images`, these get a crop. Only a figure's is linked from the Markdown.
CROPPED_TYPES = FIGURE_TYPES | {"table", "image_block"}
CONTAINER_TYPES = frozenset({"list", "image_block"})


@dataclass
class Error:
    """Why a document, page or block failed: a value of `Code`, and a message for people."""

    code: str
    message: str

    @classmethod
    def of(cls, code: Code, message: str) -> Self:
        return cls(code.value, message)

    @classmethod
    def caught(cls, error: InputError) -> Self:
        return cls.of(error.code, error.message)


@dataclass(slots=True)
class TextSpan:
    """A run of words on one line with no wide gap or rule in it. `bbox` is as in a Block."""

    text: str
    bbox: list[float]
    # In a table: where its cell starts in the block's HTML.
    row: int | None = None
    column: int | None = None
    # Whether it begins in bold type.
    bold: bool = False
    # The direction of its text in degrees clockwise, with a scan's tilt. None for slanted text, such as a watermark.
    angle: float | None = 0.0
    # Where each word starts and ends, in thousandths of the span's length. Empty if it has only one word.
    word_edges: list[int] = field(default_factory=list)
    # In points, to the nearest rule or shaded edge to the left of its text, above, to the right and below.
    rule_distances: list[int | None] | None = None
    # The index of the first word that is bold if the first is not, or the other way round.
    weight_changes_at: int | None = None


@dataclass
class StoredCells:
    """What a sheet or a CSV file stores for the cells of a table block, besides the text that they show."""

    # In the notation of `stored_values.py`.
    values: str = ""
    # The decimal sign to take for a number in a text, where no other number shows one.
    decimal_sign: str | None = None


@dataclass
class Block:
    """A region of a page with its content, such as a paragraph, a table or a figure. It is a row of `blocks`.

    `bbox` is (x0, y0, x1, y1) as shares of the page, from the top left. A table's `content` is HTML.
    """

    page_index: int = 0
    block_index: int = 0
    block_id: str | None = None
    type: str = "text"
    bbox: list[float] = field(default_factory=lambda: [0.0, 0.0, 1.0, 1.0])
    angle: int = 0
    content: str | None = None
    level: int | None = None
    heading_path: list[str] = field(default_factory=list)
    source: BlockSource = BlockSource.VLM
    error: Error | None = None
    image_path: str | None = None
    parent_index: int | None = None
    continues_previous: bool = False
    font_size: float | None = None
    text_agreement: float | None = None
    digits_differ: bool | None = None
    # The content with its links and styles: inline Markdown, or HTML for a table.
    markdown: str | None = None
    # Of a list item: 0 at the outermost level.
    list_depth: int | None = None
    # Of a figure: what kind the model says it is, such as "flowchart" or "line".
    sub_type: str | None = None
    # Of a block that OCR read: the mean over its words, from 0 to 1.
    confidence: float | None = None
    # Its words with their places, in reading order. None where those are not known.
    spans: list[TextSpan] | None = None
    # Of a table in a sheet or a CSV file.
    stored_cells: StoredCells | None = None


@dataclass
class Field:
    """A form's field, a checkbox, or a printed label with its value. It is a row of `fields`."""

    page_index: int = 0
    field_index: int = 0
    # The name in the PDF form. A printed field gets one from its label when the document is assembled.
    name: str | None = None
    label: str = ""
    value: str | None = None
    kind: FieldKind = FieldKind.TEXT
    checked: bool | None = None
    bbox: list[float] = field(default_factory=list)
    number: float | None = None
    unit: str | None = None
    date: datetime.date | None = None
    # The block that holds the value.
    block_id: str | None = None
    # The chance that this value belongs to this label and is read right.
    confidence: float | None = None


@dataclass(slots=True)
class Cell:
    """A row of `cells`: one cell of a document's table, with its headers and the number that it shows."""

    table_id: str | None = None
    row_index: int = 0
    column_index: int = 0
    row_span: int = 1
    column_span: int = 1
    text: str = ""
    number: float | None = None
    unit: str | None = None
    is_header: bool = False
    row_header: list[str] = field(default_factory=list)
    column_header: list[str] = field(default_factory=list)
    page_index: int = 0
    block_id: str | None = None
    error: Error | None = None
    date: datetime.date | None = None
    # What the table says that `number` is to be multiplied by, such as 1000 under "in thousands".
    scale: float | None = None
    # The box of its words.
    bbox: list[float] | None = None
    confidence: float | None = None


@dataclass
class PageRow:
    """A row of `pages`: how a page was read, what that cost, and its Markdown."""

    page_index: int
    status: Status = Status.OK
    error: Error | None = None
    route: Route = Route.NONE
    route_reason: str = Reason.UNREADABLE.value
    markdown: str = ""
    width: float | None = None
    height: float | None = None
    seconds: float = 0.0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    model_revision: str | None = None
    # Version 1 did not store its number, so None means 1, and the default must not be the current version.
    reader_version: int | None = None
    # The CPU time of the worker and its supervised child. Unlike `seconds`, it can be summed over pages.
    cpu_seconds: float | None = None

    @property
    def has_layout(self) -> bool:
        """Whether the page can be drawn and its blocks have boxes, as in a PDF or a scan."""
        return self.route_reason.partition(",")[0] not in tuple(FormatReason)


@dataclass
class Page(PageRow):
    """A page's whole result, as it is stored once and later assembled."""

    blocks: list[Block] = field(default_factory=list)
    # The fields that need the file itself to find. Assembly finds the others in the blocks.
    form_fields: list[Field] = field(default_factory=list)


@dataclass
class Bookmark:
    """An entry of a PDF's outline."""

    page_index: int
    title: str
    depth: int


@dataclass
class Window:
    """A small PDF of consecutive pages from `first_page` on. `pages` are those to parse; the rest are context."""

    first_page: int
    page_count: int
    pages: list[int]
    pdf: bytes
    bookmarks: list[Bookmark] = field(default_factory=list)
    # One page's share of the CPU time that splitting the file took.
    split_cpu_seconds: float = 0.0
    # The same bytes under another name give other blocks, so a page stored for this content may not be this file's.
    depends_on_name: bool = False


@dataclass
class MailHeaders:
    """Who sent a mail to whom, and when. It is the column `metadata`, and `date` is in ISO 8601 with its offset."""

    sender: str | None = None
    to: str | None = None
    cc: str | None = None
    bcc: str | None = None
    subject: str | None = None
    date: str | None = None
    message_id: str | None = None


@dataclass
class SkippedMember:
    """A file inside another that is no document. `path` is the id that it would have had."""

    path: str
    length: int
    reason: str


@dataclass
class Source:
    """What is known of a file before any page is parsed."""

    content_sha256: str | None = None
    page_count: int = 0
    pages_wanted: int = 0
    title: str | None = None
    error: Error | None = None
    metadata: MailHeaders | None = None
    # The true type, such as "docx".
    file_type: str | None = None
    # The id of the file that holds this one.
    parent_id: str | None = None
    skipped_members: list[SkippedMember] = field(default_factory=list)
    # A loss that leaves the file's own pages readable.
    gap: Error | None = None


@dataclass
class Split:
    """A file cut into the windows that tasks parse."""

    source: Source
    windows: list[Window] = field(default_factory=list)


@dataclass
class PageBox:
    """A place in a document: a page, and a box on it as in a Block."""

    page_index: int
    bbox: list[float]


@dataclass
class Chunk:
    """A row of `chunks`: a piece of a document's Markdown for retrieval, with the pages and blocks it is from."""

    chunk_index: int
    text: str
    heading_path: list[str]
    page_start: int
    page_end: int
    block_ids: list[str]
    chunk_id: str | None = None
    text_sha256: str | None = None
    text_to_embed: str | None = None
    token_count: int | None = None
    complete: bool | None = None
    # For each of its blocks, the part that it holds. None where pages have no layout.
    boxes: list[PageBox] | None = None


@dataclass
class Document:
    """An assembled document, with its rows for every output table."""

    content_sha256: str | None
    page_count: int
    status: Status
    error: Error | None
    markdown: str | None
    title: str | None
    pipeline: str
    model_revision: str | None
    pages: list[PageRow]
    blocks: list[Block]
    chunks: list[Chunk]
    cells: list[Cell]
    fields: list[Field]
    parent_id: str | None = None
    metadata: MailHeaders | None = None


@dataclass
class Figure:
    """A cropped image, and the path within the output where it is saved."""

    image_path: str
    jpeg: bytes | None
