"""The ticks and the labelled values that are printed on one page."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from mineru_spark.assemble.fields.pairs import Pair, PairChooser
from mineru_spark.assemble.fields.pieces import Piece, placed_pieces
from mineru_spark.assemble.fields.sheet import Sheet
from mineru_spark.assemble.fields.ticks import Tick, ticks_in
from mineru_spark.assemble.fields.typesetting import typeset
from mineru_spark.core.boxes import union
from mineru_spark.core.labels import BlockSource, FieldKind
from mineru_spark.core.records import Block, Cell, Field, Page
from mineru_spark.core.text.line_joins import LineJoin, line_join

_HOLD_NO_FIELDS = ("equation", "page_number", "ref_text")
_A4 = (595.0, 842.0)
_SLASH = re.compile(r" /(?: |$)")


@dataclass
class PrintedFields:
    """A page's printed fields, and once more those of them that are ticks in a grid of answers."""

    fields: list[Field] = field(default_factory=list)
    grid_ticks: list[Field] = field(default_factory=list)


def sheets_of(page: Page, cells: Mapping[str | None, list[Cell]]) -> Iterator[Sheet]:
    """A sheet for the spans of each direction, and one for the blocks without spans.

    `cells` has the cells of each table by its `block_id`.
    """
    placed, unplaced = [], []
    for block in (each for each in page.blocks if each.content and each.type not in _HOLD_NO_FIELDS):
        # The words of a model's table may have been found only in part.
        is_in_part = block.source == BlockSource.VLM and any(
            cell.text and not cell.bbox for cell in cells.get(block.block_id, ())
        )
        if block.spans is None or is_in_part:
            unplaced.append(block)
        else:
            placed += [(block, span) for span in block.spans]
    size = (page.width, page.height) if page.width and page.height else _A4
    return (Sheet(pieces) for pieces in (*placed_pieces(placed, size), typeset(unplaced, cells)) if pieces)


def printed_fields(page: Page, cells: Mapping[str | None, list[Cell]], chooser: PairChooser) -> PrintedFields:
    found = PrintedFields()
    for sheet in sheets_of(page, cells):
        ticks = ticks_in(sheet)
        fields = [(tick.parts[0], _checkbox(tick)) for tick in ticks]
        found.grid_ticks += [each for (_, each), tick in zip(fields, ticks, strict=True) if tick.in_grid]
        for pair in chooser.pairs(sheet, {at for tick in ticks for at in tick.parts}):
            fields += [(sheet.wholes[pair.label], each) for each in _fields_of_pair(sheet, pair)]
        found.fields += [each for _, each in sorted(fields, key=lambda placed: placed[0])]
    return found


def name_of(label: str) -> str:
    """A label as a name to query by: "Total Due:" gives `total_due`."""
    return "_".join(re.findall(r"[^\W_]+", label.casefold()))


def _checkbox(tick: Tick) -> Field:
    block = tick.piece.block
    found = Field(name=name_of(f"{tick.lead} {tick.label}"), label=tick.label, kind=FieldKind.CHECKBOX)
    found.checked, found.bbox = tick.checked, tick.piece.box
    found.block_id, found.confidence = block.block_id, _confidence(1.0, block)
    return found


def _fields_of_pair(sheet: Sheet, pair: Pair) -> Iterator[Field]:
    """A pair's field. "Order / Revision" over "12 / 3" gives two."""
    label, lines = sheet.pieces[pair.label], [sheet.pieces[at] for at in pair.lines]
    labels, slashes = _SLASH.split(label.text), list(_SLASH.finditer(lines[0].text))
    if len(lines) == len(slashes) == 1 and len(labels) == 2 and all(labels):
        ranges = (0, slashes[0].start()), (slashes[0].end(), len(lines[0].text))
        for name, (start, end) in zip(labels, ranges, strict=True):
            if start < end:
                yield _printed(name, [lines[0].part(start, end)], pair.chance)
    else:
        yield _printed(label.text, lines, pair.chance)


def _printed(label: str, lines: list[Piece], chance: float) -> Field:
    value, block = lines[0].text, lines[0].block
    for line in lines[1:]:
        how = line_join(value, line.text)
        value = value[: -1 if how == LineJoin.DROP_HYPHEN else None] + " " * (how == LineJoin.SPACE) + line.text
    found = Field(name=name_of(label), label=label, value=value, kind=FieldKind.PRINTED, block_id=block.block_id)
    found.bbox, found.confidence = union(line.box for line in lines), _confidence(chance, block)
    return found


def _confidence(chance: float, block: Block) -> float:
    """A field is right only if its block is."""
    return round(chance * (1.0 if block.confidence is None else block.confidence), 3)
