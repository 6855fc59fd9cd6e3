"""A document's fields: those of its forms, its checkboxes, and each printed label with its value."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from mineru_spark.assemble.fields.page_fields import PrintedFields, name_of, printed_fields
from mineru_spark.assemble.fields.pairs import PairChooser, shipped_chooser
from mineru_spark.assemble.fields.vocabulary import TOTAL_LABEL, meanings_of
from mineru_spark.assemble.values.conventions import Conventions
from mineru_spark.assemble.values.dates import orders_of, parse_date
from mineru_spark.assemble.values.numbers import PrintedNumber, decimal_sign_of, parse_number
from mineru_spark.core.boxes import gap, share_inside
from mineru_spark.core.records import Block, Cell, Field, Page

# A bare row of digits under one of these is that thing's number.
_NUMBERED_THINGS = re.compile(r"(?i)invoice|order|contract|customer|account|estimate|policy|claim|case|job|year")


def fields_of(
    pages: list[Page], cells: list[Cell], conventions: Conventions, chooser: PairChooser | None = None
) -> list[Field]:
    """The rows of `fields`, page by page from the top. `chooser` stands in for the one that we ship."""
    by_block = defaultdict(list)
    # A sheet's table that takes several blocks is a list of records, in which nothing is a label with its value.
    blocks = [block for page in pages for block in page.blocks if block.stored_cells]
    long = {each.block_id for pair in pairwise(blocks) if pair[1].continues_previous for each in pair}
    for cell in (each for each in cells if each.block_id not in long):
        by_block[cell.block_id].append(cell)
    fields = []
    for page in pages:
        found = _with_stored(page, printed_fields(page, by_block, chooser or shipped_chooser()))
        for index, field in enumerate(sorted(found, key=_reading_position)):
            field.page_index, field.field_index = page.page_index, index
            field.name = name_of(field.label) if field.name is None else field.name
            field.block_id = field.block_id or _block_holding(field, page.blocks)
            fields.append(field)
    _set_numbers(fields, conventions)
    _set_dates(fields, conventions)
    _take_stored_values(fields, [cell for block in blocks for cell in by_block[block.block_id]])
    return fields


def _take_stored_values(fields: list[Field], cells: list[Cell]) -> None:
    """Gives each field whose value is one of these cells of a sheet the number or the date that the cell has."""
    by_text = {(cell.block_id, cell.text): cell for cell in cells if cell.number is not None or cell.date}
    for field in fields:
        if cell := by_text.get((field.block_id, field.value or "")):
            field.date, figure = cell.date, parse_number(cell.text)
            if not (figure and _is_identifier(field.label, figure)):
                field.number, field.unit = cell.number, cell.unit


def _with_stored(page: Page, printed: PrintedFields) -> list[Field]:
    """The fields that were stored with a page, and those of the printed ones that are no copies of them.

    A form's own fields are stored, and they have a name. Release fe8fdf4 also stored printed ones, with none.
    """
    widgets = [replace(each, confidence=1.0) for each in page.form_fields if each.name is not None]
    older = [replace(each) for each in page.form_fields if each.name is None]
    _label_answer_grid(widgets, printed.grid_ticks)
    new = [each for each in printed.fields if not any(_is_found_again(each, stored) for stored in older)]
    return widgets + [each for each in older + new if not any(_is_copy_of(each, widget) for widget in widgets)]


def _is_found_again(new: Field, stored: Field) -> bool:
    """Whether a field that is found in a block's text is one that was stored for that block, perhaps cut otherwise."""
    return (
        new.checked is None
        and not gap(new.bbox, stored.bbox)
        and (stored.label in new.label or new.label in stored.label)
    )


def _label_answer_grid(widgets: list[Field], ticks: list[Field]) -> None:
    """Labels a form's checkboxes that lie in a grid with their question and their column's name."""
    boxes = sorted((each for each in widgets if each.checked is not None), key=_reading_position)
    # A tick that has no box of its own has its table's, with the others. Then their order tells which is which.
    by_box = defaultdict(list)
    for tick in ticks:
        by_box[tuple(tick.bbox)].append(tick)
    for box, alike in by_box.items():
        inside = [each for each in boxes if max(share_inside(each.bbox, box), share_inside(box, each.bbox)) > 0.5]
        if [each.checked for each in inside] == [each.checked for each in alike]:
            for widget, tick in zip(inside, alike, strict=True):
                widget.label = tick.label


def _reading_position(field: Field) -> tuple[float, float]:
    return round(field.bbox[1], 2), field.bbox[0]


def _set_numbers(fields: list[Field], conventions: Conventions) -> None:
    """Sets `number` and `unit` on the fields whose value is a quantity, and not an id or a date."""
    figures = [(each, figure) for each in fields if (figure := parse_number(each.value or ""))]
    decimal_sign = conventions.decimal_sign or decimal_sign_of(figure for _, figure in figures)
    for field, figure in figures:
        if not _is_identifier(field.label, figure):
            field.number = figure.number(decimal_sign or conventions.last_resort([figure]))
            field.unit = None if field.number is None else figure.unit


def _is_identifier(label: str, figure: PrintedNumber) -> bool:
    """Whether a number names something, as an order's or a phone's does. "Number of guests" is a count."""
    if figure.unit or TOTAL_LABEL.fullmatch(label):
        return False
    last = meanings_of(label)[-1:]
    is_bare = figure.digits.replace(" ", "").isdecimal()
    return last == ("code",) or (
        is_bare and last != ("sum",) and (last == ("date",) or bool(_NUMBERED_THINGS.search(label)))
    )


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
