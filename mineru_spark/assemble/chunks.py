"""Chunks for retrieval: cut along headings to a size limit, each citing its pages and blocks."""

from collections.abc import Iterator
from dataclasses import dataclass

from mineru_spark.assemble import lists, markdown, tables
from mineru_spark.assemble.cuts import cut_passage
from mineru_spark.assemble.passages import Passage
from mineru_spark.assemble.table_joins import MAX_HEADER_ROWS
from mineru_spark.core.records import HEADING_TYPES, Block, Chunk


@dataclass
class _Piece:
    text: str
    blocks: list[Block]
    is_heading: bool = False
    list_depth: int | None = None


def chunks(passages: list[Passage], size: int) -> list[Chunk]:
    groups: list[list[_Piece]] = []
    for passage in passages:
        # Headings with nothing under them yet are kept with the text that follows.
        waiting = groups[-1] if groups and groups[-1][-1].is_heading else []
        taken = _length(waiting) + 2 if waiting else 0
        for piece in _pieces(passage, size - taken if taken < size / 2 else size, size):
            last = groups[-1] if groups else []
            starts_section = piece.is_heading and last and not last[-1].is_heading
            if not last or starts_section or _length([*last, piece]) > size:
                groups.append([piece])
            else:
                last.append(piece)
    return [_chunk(index, group) for index, group in enumerate(groups)]


def _length(pieces: list[_Piece]) -> int:
    return sum(len(piece.text) + 2 + lists.MAX_INDENT * (piece.list_depth or 0) for piece in pieces) - 2


def _chunk(index: int, pieces: list[_Piece]) -> Chunk:
    blocks = [block for piece in pieces for block in piece.blocks]
    return Chunk(
        chunk_index=index,
        text=lists.join([(piece.text, piece.list_depth) for piece in pieces]),
        heading_path=pieces[-1].blocks[0].heading_path,
        page_start=min(block.page_index for block in blocks),
        page_end=max(block.page_index for block in blocks),
        block_ids=list(dict.fromkeys(block.block_id or "" for block in blocks)),
    )


def _pieces(passage: Passage, room: int, size: int) -> Iterator[_Piece]:
    text = markdown.render_passage(passage)
    if len(text) > size and passage.type == "table" and passage.rows:
        yield from _table_pieces(passage, room)
        return
    depth = markdown.list_depth(passage)
    for part in filter(None, [text] if len(text) <= size else cut_passage(passage, room)):
        yield _Piece(part, passage.blocks, passage.type in HEADING_TYPES, depth)


def _table_pieces(passage: Passage, size: int) -> Iterator[_Piece]:
    """Whole rows under the caption and the header. A row too long for a chunk is not cut."""
    header, *groups = tables.row_groups(passage.rows)
    if groups and any(cell.colspan > 1 for cell in header[-1]):  # its columns are named in the next row
        header += groups.pop(0)
    while len(groups) > 1 and len(header) < MAX_HEADER_ROWS and tables.is_header(groups[0][0]):
        header += groups.pop(0)
    captioned = Passage(passage.parts, before=passage.before)
    frame = len(markdown.with_annotations(captioned, tables.table_html(header)))
    batches: list[list[tables.Row]] = [[]]
    used = frame
    for group in groups:
        length = sum(len(tables.row_html(row)) for row in group)
        if batches[-1] and used + length > size:
            batches.append([])
            used = frame
        batches[-1] += group
        used += length
    position = len(header)
    for batch in batches:
        text = markdown.with_annotations(captioned, tables.table_html(header + batch))
        of_rows = passage.row_sources[position : position + len(batch)]
        sources = [block for blocks in of_rows for block in blocks] or passage.parts[:1]
        yield _Piece(text, [*(passage.before if position == len(header) else []), *sources])
        position += len(batch)
    for note in passage.after:
        yield from _pieces(Passage([note]), size, size)
