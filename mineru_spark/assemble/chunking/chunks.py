"""Chunks for retrieval: cut along headings to a size limit, each citing its pages and blocks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from mineru_spark.assemble import lists, markdown, tables
from mineru_spark.assemble.chunking.chunk_boxes import Place, lines_with, page_boxes, rows_in, whole
from mineru_spark.assemble.chunking.chunk_columns import heading_context
from mineru_spark.assemble.chunking.cuts import cut_passage, tail_of
from mineru_spark.assemble.chunking.measure import Measure
from mineru_spark.assemble.passages import Passage
from mineru_spark.assemble.table_joins import MAX_HEADER_ROWS
from mineru_spark.core.records import HEADING_TYPES, Block, Chunk
from mineru_spark.core.table import row_html, table_html

# The blank line between two pieces. In tokens it is ample, and covers what joining two texts may change.
_SEPARATOR_SIZE = 2
_Group = TypeVar("_Group")


@dataclass
class _Piece:
    """A passage's Markdown, or a part of it that fits a chunk, with its size and the blocks that it is from."""

    text: str
    size: int
    blocks: list[Block]
    places: list[Place]
    is_heading: bool = False
    list_depth: int | None = None
    # Running text, whose end the next chunk may repeat.
    is_prose: bool = False


@dataclass
class Chunker:
    """Packs passages into chunks of at most `size`, counted by `measure`. A heading starts a new chunk."""

    size: int
    overlap: int
    measure: Measure
    title: str | None

    def chunks(self, passages: list[Passage]) -> list[Chunk]:
        groups: list[list[_Piece]] = []
        for passage in passages:
            size = self._size_under(passage.parts[0].heading_path)
            # Headings with nothing under them yet are kept with the text that follows.
            waiting = groups[-1] if groups and groups[-1][-1].is_heading else []
            taken = _length(waiting) + _SEPARATOR_SIZE if waiting else 0
            for piece in self._pieces(passage, size - taken if taken < size / 2 else size, size):
                last = groups[-1] if groups else []
                if not last or (piece.is_heading and not last[-1].is_heading):
                    groups.append([piece])
                elif _length([*last, piece]) > size:
                    groups.append(
                        [*self._overlap_from(last, min(self.overlap, size - _length([piece]) - _SEPARATOR_SIZE)), piece]
                    )
                else:
                    last.append(piece)
        return [
            _chunk(index, _merge_paragraph_parts(group) if self.overlap else group)
            for index, group in enumerate(groups)
        ]

    def _size_under(self, headings: list[str]) -> int:
        """The room for text in a chunk under these headings.

        A limit in tokens is an embedding model's, so the headings that are embedded with the text count too.
        """
        if not self.measure.in_tokens:
            return self.size
        above = heading_context(self.title, headings, self.measure, self.size)
        return self.size - self.measure.count(above) - self.measure.special_tokens - _SEPARATOR_SIZE

    def _overlap_from(self, before: list[_Piece], room: int) -> list[_Piece]:
        """The end of the last chunk that the next one repeats: whole pieces, and then words, that fit the room."""
        repeated: list[_Piece] = []
        for piece in reversed(before):
            if not piece.is_prose or room <= 0:
                break
            if _length([piece]) > room:
                tail = tail_of(piece.text, piece.blocks[0], room, self.measure)
                return (
                    [self._piece(tail, piece.blocks, lines_with(tail, piece.blocks)), *repeated] if tail else repeated
                )
            repeated, room = [piece, *repeated], room - _length([piece]) - _SEPARATOR_SIZE
        return repeated

    def _piece(self, text: str, blocks: list[Block], places: list[Place]) -> _Piece:
        return _Piece(text, self.measure.count(text), blocks, places)

    def _pieces(self, passage: Passage, room: int, size: int) -> Iterator[_Piece]:
        """A passage as one piece if it fits `size`, and else cut into pieces that fit `room`."""
        if passage.parts[0].stored_cells:
            yield from self._sheet_pieces(passage.parts, room)
            return
        text = markdown.render_passage(passage)
        length, depth = self.measure.count(text), markdown.list_depth(passage)
        if length > size and passage.rows:
            yield from self._table_pieces(passage, room)
            return
        is_heading = passage.type in HEADING_TYPES
        is_prose = depth is not None and not is_heading
        if length > size:
            room = (
                min(room, size - min(self.overlap + _SEPARATOR_SIZE, size // 2)) if is_prose and self.overlap else room
            )
            parts = [(part, self.measure.count(part)) for part in cut_passage(passage, room, self.measure)]
        else:
            parts = [(text, length)]
        for part, count in (each for each in parts if each[0]):
            places = lines_with(part, passage.blocks) if length > size else whole(passage.blocks)
            yield _Piece(part, count, passage.blocks, places, is_heading, depth, is_prose)

    def _sheet_pieces(self, blocks: list[Block], size: int) -> Iterator[_Piece]:
        """Cuts a sheet's table between rows, block by block, and repeats its header in each piece."""
        for block in blocks:
            header, body = tables.sheet_rows(block)
            opening = "".join(["<table>", *header])
            room = size - self.measure.count(f"{opening}</table>")
            for batch in _batches(tables.sheet_row_groups(body), self.measure.count, room):
                yield self._piece("".join([opening, *batch, "</table>"]), [block], whole([block]))

    def _table_pieces(self, passage: Passage, size: int) -> Iterator[_Piece]:
        """Cuts a table between rows, and repeats its caption and header in each piece.

        A row too long for a chunk is not cut.
        """
        header, *groups = tables.row_groups(passage.rows)
        if groups and any(cell.column_span > 1 for cell in header[-1]):  # its columns are named in the next row
            header += groups.pop(0)
        while len(groups) > 1 and len(header) < MAX_HEADER_ROWS and tables.is_header(groups[0][0]):
            header += groups.pop(0)
        captioned = Passage(passage.parts, before=passage.before)
        frame = self.measure.count(markdown.with_annotations(captioned, table_html(header)))
        batches = _batches(groups, lambda group: sum(self.measure.count(row_html(row)) for row in group), size - frame)
        position = len(header)
        for batch in ([row for group in each for row in group] for each in batches):
            text = markdown.with_annotations(captioned, table_html(header + batch))
            of_rows = passage.row_sources[position : position + len(batch)]
            sources = [block for blocks in of_rows for block in blocks] or passage.parts[:1]
            # The caption and the header are cited by the first piece, under which they are printed.
            captions, start = (passage.before, 0) if position == len(header) else ([], position)
            rows = slice(start, position + len(batch))
            places = [*whole(captions), *rows_in(passage.rows[rows], passage.row_sources[rows])]
            yield self._piece(text, [*captions, *sources], places or whole(sources))
            position += len(batch)
        for note in passage.after:
            yield from self._pieces(Passage([note]), size, size)


def _batches(groups: Iterable[_Group], size_of: Callable[[_Group], int], room: int) -> Iterator[list[_Group]]:
    """Yields groups of rows in batches that fit the room, and one batch even of none. A larger group stands alone."""
    batch: list[_Group] = []
    used = 0
    for group in groups:
        size = size_of(group)
        if batch and used + size > room:
            yield batch
            batch, used = [], 0
        batch.append(group)
        used += size
    yield batch


def _length(pieces: list[_Piece]) -> int:
    """The most that the pieces can measure once they are joined and indented."""
    return (
        sum(piece.size + _SEPARATOR_SIZE + lists.MAX_INDENT * (piece.list_depth or 0) for piece in pieces)
        - _SEPARATOR_SIZE
    )


def _merge_paragraph_parts(pieces: list[_Piece]) -> list[_Piece]:
    """Joins neighbouring pieces of one paragraph, such as a repeated end and the part that follows it."""
    joined = pieces[:1]
    for piece in pieces[1:]:
        if piece.is_prose and piece.blocks[0] is joined[-1].blocks[0]:
            joined[-1] = replace(
                joined[-1], text=f"{joined[-1].text} {piece.text}", places=joined[-1].places + piece.places
            )
        else:
            joined.append(piece)
    return joined


def _chunk(index: int, pieces: list[_Piece]) -> Chunk:
    blocks = [block for piece in pieces for block in piece.blocks]
    return Chunk(
        chunk_index=index,
        text=lists.join([(piece.text, piece.list_depth) for piece in pieces]),
        heading_path=pieces[-1].blocks[0].heading_path,
        page_start=min(block.page_index for block in blocks),
        page_end=max(block.page_index for block in blocks),
        block_ids=list(dict.fromkeys(block.block_id or "" for block in blocks)),
        boxes=page_boxes(place for piece in pieces for place in piece.places),
    )
