"""Groups blocks into passages: a paragraph, a table or a figure, whole across columns and pages."""

import re
from dataclasses import dataclass, field

from mineru_spark.assemble import table_joins, tables
from mineru_spark.assemble.sentences import ends_sentence
from mineru_spark.core.boxes import share_inside
from mineru_spark.core.records import FIGURE_TYPES, FURNITURE_TYPES, Block, Page
from mineru_spark.core.table import Row

# A table that ends above this share of its page's height was not stopped by the page's end.
ENDS_HIGH = 0.5
# Of the page's height: the most that lies between two lines of a cell.
_LINE_GAP = 0.008
_ATTACHED = ("_caption", "_footnote")
# A paragraph runs on past these, which sit beside the flow of text.
_FLOATING = FIGURE_TYPES | {"table", "page_footnote", "image_block", "caption", "footnote"}
_CONTINUED = re.compile(r"\bcont(inued|inuación|\.|[’']d)|fortsetzung|\(suite\)|续|續|続き|продолжение", re.IGNORECASE)
_LIST_MARKER = re.compile(r"[•·▪■●○◦‣►➢✓\uf0a7\uf0b7]\s*|[-–*]\s+")


@dataclass
class Passage:
    """`parts` are the fragments of one thing. Its captions and notes stand `before` or `after` it."""

    parts: list[Block]
    before: list[Block] = field(default_factory=list)
    after: list[Block] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    # For each row, the blocks that hold it: two if a page break cut it.
    row_sources: list[list[Block]] = field(default_factory=list)

    @property
    def type(self) -> str:
        return self.parts[0].type

    @property
    def last_table(self) -> Block:
        """The last of a table's parts that was read as a table, and not as loose lines."""
        return next(part for part in reversed(self.parts) if part.type == "table")

    @property
    def blocks(self) -> list[Block]:
        return [*self.before, *self.parts, *self.after]


def passage_of(block: Block, parsed: tables.ParsedTables) -> Passage:
    """A passage of one block, with its rows if it is a table."""
    rows = parsed.rows_of(block)
    return Passage([block], rows=rows, row_sources=[[block] for _ in rows])


def passages_of(pages: list[Page], parsed: tables.ParsedTables | None = None, *, join: bool = True) -> list[Passage]:
    """The pages' passages in reading order, without headers and footers.

    With `join`, what continues in the next column or on the next page is one passage. Calls for the same document can
    share `parsed`, so that no table is parsed twice.
    """
    parsed = parsed or tables.ParsedTables()
    passages: list[Passage] = []
    for page in pages:
        for passage in _page_passages(page.blocks, parsed):
            block = passage.parts[0]
            if join and block.stored_cells and block.continues_previous:
                passages[-1].parts.append(block)
                continue
            # Otherwise only a laid-out page can cut a passage in two, so slides and sheets are never joined.
            earlier = _continued(passages, passage) if join and page.has_layout else None
            if earlier is None:
                if not (join and _finishes_row(passages, passage)):
                    passages.append(passage)
            else:
                earlier.parts.append(block)
                earlier.after += passage.after
                if passage.rows:
                    _add_rows(earlier, passage.rows, block)
    return passages


def _add_rows(table: Passage, rows: list[Row], source: Block) -> None:
    """Appends the rows of a table's next part, without its repeated header, and joins a row that was cut."""
    rows = table_joins.body_rows(table.rows, rows)
    if table_joins.is_rest_of_row(table.rows, rows):
        table.rows[-1] = table_joins.whole_row(table.rows[-1], rows.pop(0))
        table.row_sources[-1].append(source)
    table.rows += rows
    table.row_sources += [[source] for _ in rows]


def _finishes_row(passages: list[Passage], passage: Passage) -> bool:
    """Adds a passage to the table before it if it is only the rest of that table's last row. True if it was."""
    table = next((each for each in reversed(passages) if each.type != "page_footnote"), None)
    if not table or table.type != "table" or not table.rows or table.after or passage.before or passage.after:
        return False
    last, block = table.last_table, passage.parts[0]
    past_break = block.page_index == last.page_index + 1 and last.bbox[3] > ENDS_HIGH
    is_just_below = block.page_index == last.page_index and abs(block.bbox[1] - last.bbox[3]) < _LINE_GAP
    if block.type not in ("text", "title", "table") or not (past_break or is_just_below):
        return False
    if rest := table_joins.loose_rest_of_row(table.rows, block, past_break=past_break):
        table.rows[-1] = table_joins.whole_row(table.rows[-1], rest)
        table.row_sources[-1].append(block)
        table.parts.append(block)
    return bool(rest)


def _page_passages(blocks: list[Block], parsed: tables.ParsedTables) -> list[Passage]:
    """One page's passages, each of a single block with its captions and notes."""
    passages = {}
    attached = [block for block in blocks if block.parent_index is not None and _is_annotation(block)]
    for block in blocks:
        if block.type not in FURNITURE_TYPES and not (block.parent_index is not None and _is_annotation(block)):
            passages[block.block_index] = passage_of(block, parsed)
    for block in attached:
        owner = passages[block.parent_index or 0]
        box = owner.parts[0].bbox
        # By the height of their middles, and then by their order.
        own_position = (block.bbox[1] + block.bbox[3], block.block_index)
        owners_position = (box[1] + box[3], block.parent_index or 0)
        above = own_position < owners_position and block.type.endswith("caption")
        if owner.type == "image_block" and not above:  # its images follow it, as passages of their own
            owner = [each for each in passages.values() if is_within(each.parts[0], owner.parts[0])][-1]
        (owner.before if above else owner.after).append(block)
    return [passage for passage in passages.values() if passage.type != "list" or passage.parts[0].content]


def is_within(block: Block, container: Block) -> bool:
    """Whether nearly all of a block lies inside the container."""
    return block is container or share_inside(block.bbox, container.bbox) >= 0.8


def _is_annotation(block: Block) -> bool:
    """Whether a block is a caption or a note of a figure, a table or code."""
    return block.type.endswith(_ATTACHED) or block.type == "footnote"


def _continued(passages: list[Passage], passage: Passage) -> Passage | None:
    """The earlier passage that this one carries on, if any."""
    block = passage.parts[0]
    skipped = _FLOATING if block.type == "text" else {"page_footnote"}
    earlier = next((each for each in reversed(passages) if each.type not in skipped), None)
    if earlier is None or block.page_index - earlier.parts[-1].page_index > 1:
        return None
    if block.type == earlier.type == "table" and _table_continues(earlier, passage):
        return earlier
    if block.type == earlier.type == "code" and _code_continues(earlier, passage):
        return earlier
    if block.type == "text" and earlier.type in ("text", "list_item") and _text_continues(earlier.parts[-1], block):
        return earlier
    return None


def _is_past_a_break(last: Block, block: Block) -> bool:
    """Whether a block starts on a later page than `last`, or higher up in the next column."""
    next_column = block.bbox[0] >= last.bbox[2] - 0.01 and block.bbox[3] < last.bbox[3] and block.bbox[1] < last.bbox[1]
    return block.page_index != last.page_index or next_column


def _code_continues(earlier: Passage, later: Passage) -> bool:
    """Whether the later listing is the rest of the earlier one."""
    last, block = earlier.parts[-1], later.parts[0]
    captioned_apart = earlier.after or later.before
    return bool(last.content and block.content) and not captioned_apart and _is_past_a_break(last, block)


def _text_continues(last: Block, block: Block) -> bool:
    """Whether a block is the rest of the paragraph that `last` broke off."""
    before, after = (last.content or "").rstrip(), (block.content or "").lstrip()
    if not before or not after or block.parent_index is not None or _LIST_MARKER.match(after):
        return False
    if block.continues_previous:
        return True
    if not _is_past_a_break(last, block) or ends_sentence(before):
        return False
    if after[0].islower():
        return len(before) > 20 and not re.match(r"\w[.)]\s", after)
    # A capital or a script without case says nothing, so it takes a paragraph's length to join them.
    return len(before.encode()) > 120 and (before[-1].isalpha() or before[-1] in ",，、-\u00ad") and after[0].isalpha()


def _table_continues(earlier: Passage, later: Passage) -> bool:
    """Whether the later table is the rest of the one on the page before, by captions, width and columns."""
    last, block = earlier.last_table, later.parts[0]
    captions = [each.content or "" for each in later.before]
    own_captions = [each.content for each in earlier.before]
    had_room = last.bbox[3] < ENDS_HIGH and not last.angle and not captions
    width, last_width = block.bbox[2] - block.bbox[0], last.bbox[2] - last.bbox[0]
    return (
        block.page_index == last.page_index + 1
        and bool(earlier.rows and later.rows)
        and all(_CONTINUED.search(caption) or caption in own_captions for caption in captions)
        and (bool(captions) or not earlier.after)
        and abs(width - last_width) < 0.1 * max(width, last_width)
        and tables.column_count(earlier.rows[: table_joins.MAX_HEADER_ROWS]) == tables.column_count(later.rows)
        and not table_joins.starts_another_table(earlier.rows, later.rows, had_room=had_room)
    )
