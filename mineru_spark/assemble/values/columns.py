"""What a whole column tells about the texts in it: whether its digits are codes, and in which order its dates are."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from mineru_spark.assemble.values.conventions import Conventions
from mineru_spark.assemble.values.dates import orders_of, parse_date
from mineru_spark.assemble.values.numbers import PrintedNumber
from mineru_spark.core.records import Cell

YEAR = re.compile(r"(?:19|20)\d\d")
_NAMES_CODES = re.compile(
    r"(?i)(?:^|\s)(?:id|code|zip|postcode|plz|phone|tel\.?|telephone|fax|iban|isbn|ean|sku|(?<!to )date|datum)$"
    r"|^(?:invoice|order|account|customer|item|part|article|serial|ref\w*\.?)\s*(?:no\.?|nr\.?|number|#)$"
    r"|^(?:(?:fiscal|calendar)\s)?(?:year|jahr|année|año)$"
)


def _names_a_code(label: str) -> bool:
    """Whether a label names something made of digits that is no quantity, such as an id, a date or a phone number."""
    return bool(_NAMES_CODES.search(label))


def holds_codes(cells: list[Cell], figures: Iterable[PrintedNumber]) -> bool:
    """Whether a column's figures are identifiers or years, which get no `number`, since no one adds them up."""
    if not all(figure.digits.replace(" ", "").isdecimal() and not figure.unit for figure in figures):
        return False
    texts = [cell.text for cell in cells]
    is_years = all(map(YEAR.fullmatch, texts)) and len(texts) > 1 and not cells[0].column_index
    has_leading_zero = any(len(text) > 1 and text[0] == "0" for text in texts)
    return is_years or has_leading_zero or any(map(_names_a_code, cells[0].column_header[-1:]))


def set_dates(table: Iterable[Cell], conventions: Conventions, *, by_row_names: bool = True) -> None:
    """Sets `date` on a table's cells. The order of day and month is that of the column, or else of the document.

    Without `by_row_names`, only its column's name says whether a cell holds a date, so each day is parsed once.
    """
    by_column, parse = defaultdict(list), lru_cache(maxsize=None)(parse_date)
    for cell in table:
        label = " ".join([*(cell.row_header[-1:] if by_row_names else ()), *cell.column_header[-1:]])
        if printed := parse(cell.text, label):
            by_column[cell.column_index].append((cell, printed))
    for column in by_column.values():
        orders = conventions.date_orders | orders_of(printed for _, printed in column)
        for cell, printed in column:
            cell.date = printed.value(orders.get(printed.separator))
