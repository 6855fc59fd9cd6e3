"""A document's fields: those of its forms, its checkboxes, and each printed label with its value."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from operator import attrgetter

from mineru_spark.assemble.values.cells import names_a_code
from mineru_spark.assemble.values.conventions import Conventions
from mineru_spark.assemble.values.dates import orders_of, parse_date
from mineru_spark.assemble.values.numbers import decimal_sign_of, parse_number
from mineru_spark.core.boxes import gap, share_inside, union
from mineru_spark.core.labels import BlockSource, FieldKind
from mineru_spark.core.records import Block, Cell, Field, Page
from mineru_spark.core.text.labelled import MAX_VALUE_CHARACTERS, TOTAL_LABEL, is_label, name_of, pairs_in

# From this version on, the reader stores the labels and values of the lines that it reads.
_READER_WITH_FIELDS = 3
_TICK = re.compile(r"(\[[x ]\]|[☐☑☒])\s*")
_TOTAL = re.compile(
    rf"({TOTAL_LABEL}) ((?:\S{{1,4}} )?[-−(]?\S{{0,3}}\d[\d.,'’ ]*\d\)?(?: ?[^\w\s]| [A-Z]{{3}}\b)?)(?: |$)"
)
_AMOUNTS = re.compile(r"(?i)amount|total|sum|betrag|gesamt|montant|importe|importo")
_INVOICE_DETAILS = re.compile(
    r"(?i)invoice|\bdate|datum|\bno\b|\bnr\b|number|nummer|#|\bdue\b|terms|^order$|reference|customer"
)
# A longer table of two columns is a list of data.
_MAX_PAIR_ROWS = 30
# How far a value may stand from a label that is a block of its own, as a share of the page.
_MAX_LABEL_GAP = 0.05


def fields_of(pages: list[Page], cells: list[Cell], conventions: Conventions) -> list[Field]:
    """The rows of `fields`, page by page from the top. A printed copy of a form's field is left out."""
    of_tables = defaultdict(list)
    boxes = {block.block_id: block.bbox for page in pages for block in page.blocks if block.type == "table"}
    for _, table in groupby(cells, attrgetter("table_id")):
        for cell, field in _fields_in_table(list(table)):
            of_tables[cell.page_index].append(replace(field, bbox=boxes[cell.block_id], block_id=cell.block_id))
    fields = []
    for page in pages:
        stored = [replace(each) for each in page.form_fields]
        widgets = [each for each in stored if each.name is not None]
        printed = [each for each in stored if each.name is None] + [*_fields_in_text(page), *of_tables[page.page_index]]
        _label_answer_grid(widgets, of_tables[page.page_index])
        found = widgets + [each for each in printed if not any(_is_copy_of(each, widget) for widget in widgets)]
        for index, field in enumerate(sorted(found, key=_reading_position)):
            field.page_index, field.field_index = page.page_index, index
            field.name = name_of(field.label) if field.name is None else field.name
            field.block_id = field.block_id or _block_holding(field, page.blocks)
            fields.append(field)
    _set_numbers(fields, conventions.decimal_sign)
    _set_dates(fields, conventions)
    return fields


def _label_answer_grid(widgets: list[Field], of_tables: list[Field]) -> None:
    """Labels a form's checkboxes that lie in a table with the headers of their row and column."""
    for box, group in groupby((each for each in of_tables if each.checked is not None), attrgetter("bbox")):
        ticks = list(group)
        inside = [each for each in widgets if each.checked is not None and share_inside(each.bbox, box) > 0.5]
        inside.sort(key=_reading_position)
        if [each.checked for each in inside] == [each.checked for each in ticks]:
            for widget, tick in zip(inside, ticks, strict=True):
                widget.label = tick.label


def _reading_position(field: Field) -> tuple[float, float]:
    return round(field.bbox[1], 2), field.bbox[0]


def _set_numbers(fields: list[Field], decimal_sign: str | None) -> None:
    """Sets `number` and `unit` on the fields whose value is a quantity, and not an id or a date."""
    figures = [(each, figure) for each in fields if (figure := parse_number(each.value or ""))]
    decimal_sign = decimal_sign or decimal_sign_of(figure for _, figure in figures)
    for field, figure in figures:
        is_identifier = names_a_code(field.label) or _INVOICE_DETAILS.search(field.label)
        if not is_identifier or re.search(TOTAL_LABEL, field.label):
            field.number = figure.number(decimal_sign)
            field.unit = None if field.number is None else figure.unit


def _set_dates(fields: list[Field], conventions: Conventions) -> None:
    """Sets `date` on the fields whose value is one."""
    dates = [(each, printed) for each in fields if (printed := parse_date(each.value or "", each.label))]
    orders = orders_of(printed for _, printed in dates) | conventions.date_orders
    for field, printed in dates:
        field.date = printed.value(orders.get(printed.separator))


def _block_holding(field: Field, blocks: list[Block]) -> str | None:
    """The id of the block under a field's box. Of several, it is the one that has the value's text."""
    under = [each for each in blocks if each.content and field.bbox and share_inside(field.bbox, each.bbox)]
    text = field.value or field.label
    best = max(
        under, key=lambda each: (text in (each.content or ""), share_inside(field.bbox, each.bbox)), default=None
    )
    return best.block_id if best else None


def _is_copy_of(printed: Field, widget: Field) -> bool:
    """Whether a printed field only shows a form's field, whose value is in the page's text too."""
    if not share_inside(widget.bbox, printed.bbox) and gap(widget.bbox, printed.bbox) > 0.01:
        return False
    return (
        printed.checked is not None
        if widget.checked is not None
        else bool(widget.value) and (widget.value or "") in (printed.value or "")
    )


def _printed_field(label: str, value: str, bbox: list[float] | None = None) -> Field:
    return Field(label=label.rstrip(":： "), value=value, kind=FieldKind.PRINTED, bbox=bbox or [])


def _checkbox(label: str, mark: str, bbox: list[float] | None = None) -> Field:
    return Field(label=label.strip(), kind=FieldKind.CHECKBOX, checked=mark in ("[x]", "☑", "☒"), bbox=bbox or [])


def _fields_in_text(page: Page) -> Iterator[Field]:
    """The checkboxes, totals and labelled values in a page's text blocks."""
    has_pairs = (page.reader_version or 1) >= _READER_WITH_FIELDS and page.has_layout
    texts = [
        (block, block.content)
        for block in page.blocks
        if block.type in ("text", "list_item", "title") and block.content
    ]
    for block, text in texts:
        if _TICK.search(text):
            yield from _checkboxes_in(text, block.bbox)
        # `match` spares prose a search at every letter.
        elif _TOTAL.match(text) and not _TOTAL.sub("", text):
            yield from (_printed_field(label, value, block.bbox) for label, value in _TOTAL.findall(text))
        elif block.type != "title" and (block.source == BlockSource.VLM or not has_pairs):
            yield from (
                _printed_field(*pair[2:], block.bbox) for line in text.splitlines() for pair in pairs_in([line])
            )
    for (block, label), (following, value) in pairwise(texts):
        if _is_value_of(label, value) and following.type == "text" and _are_neighbours(block, following):
            yield _printed_field(label, value, union([block.bbox, following.bbox]))


def _checkboxes_in(text: str, bbox: list[float]) -> Iterator[Field]:
    """A box is labelled by the text after it. A lone box at the end is labelled by the text before it."""
    lead, *ticks = _TICK.split(text)
    for mark, label in zip(ticks[::2], ticks[1::2], strict=True):
        tick = _checkbox(label if label.strip() or len(ticks) > 2 else lead, mark, bbox)
        yield replace(tick, name=name_of(f"{lead} {label}"))


def _is_value_of(label: str, value: str) -> bool:
    """Whether one block's text is a label, and the next block's text can be its value."""
    if re.fullmatch(TOTAL_LABEL, label):
        return bool(parse_number(value))
    is_plain = (
        len(value) < MAX_VALUE_CHARACTERS / 2 and not re.search(r"[:：](?:\s|$)", value) and not _TICK.search(value)
    )
    return label[-1] in ":：" and label.count(":") < 2 and is_label(label) and is_plain


def _are_neighbours(label: Block, value: Block) -> bool:
    is_beside = value.bbox[1] < label.bbox[3] and value.bbox[3] > label.bbox[1]
    return label.block_index + 1 == value.block_index and (is_beside or gap(label.bbox, value.bbox) < _MAX_LABEL_GAP)


def _fields_in_table(cells: list[Cell]) -> Iterator[tuple[Cell, Field]]:
    """The fields in one table, each with the cell that holds its value."""
    rows = [[cell for cell in row if cell.text] for _, row in groupby(cells, attrgetter("row_index"))]
    columns = max(cell.column_index + cell.column_span for cell in cells)
    is_list_of_pairs = columns == 2 and len(rows) <= _MAX_PAIR_ROWS
    if len(rows) == 2 and columns > 2 and 2 * sum(map(_names_invoice_detail, rows[0])) >= columns:
        labels = {cell.column_index: cell.text for cell in rows[0]}
        yield from (
            (cell, _printed_field(labels[cell.column_index], cell.text))
            for cell in rows[1]
            if cell.column_index in labels
        )
        return
    for row in rows:
        yield from _fields_in_row(row, is_list_of_pairs)


def _names_invoice_detail(cell: Cell) -> bool:
    return bool(_INVOICE_DETAILS.search(cell.text))


def _fields_in_row(row: list[Cell], in_list_of_pairs: bool) -> Iterator[tuple[Cell, Field]]:
    """The checkboxes and the labelled values among a row's filled cells."""
    for cell in (each for each in row if _TICK.fullmatch(each.text)):
        yield cell, _checkbox(": ".join([*cell.row_header, *cell.column_header]), cell.text)
    row = [each for each in row if not _TICK.fullmatch(each.text)]
    pairs = [(a, b) for a, b in pairwise(row) if a.text[-1] in ":：" and b.text[-1] not in ":："]
    if not pairs and len(row) > 1 and _is_pair(row, in_list_of_pairs):
        pairs = [(row[0], row[-1])]
    for label, value in pairs:
        if is_label(label.text) and len(value.text) <= MAX_VALUE_CHARACTERS:
            yield value, _printed_field(label.text, value.text)


def _is_pair(row: list[Cell], in_list_of_pairs: bool) -> bool:
    """Whether a row's first cell labels its last, though it has no colon."""
    label, value = row[0], row[-1]
    if re.fullmatch(TOTAL_LABEL, label.text) and parse_number(value.text):
        # Of several sums in a row, only the one under "Amount" is the total.
        return len(row) == 2 or any(map(_AMOUNTS.search, value.column_header[-1:]))
    return in_list_of_pairs and (not label.is_header or _names_invoice_detail(label))
