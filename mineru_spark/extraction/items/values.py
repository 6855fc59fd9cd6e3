"""Reads the text of a table's entry as a value of a field's type."""

import re
from datetime import date
from functools import cached_property, lru_cache

from mineru_spark.assemble.values.dates import DAY_FIRST, PrintedDate, parse_date
from mineru_spark.extraction.items.tables import Entry, figure_in
from mineru_spark.extraction.page_text import DocumentText
from mineru_spark.extraction.schema import SchemaField
from mineru_spark.extraction.single_values.candidates import date_spans
from mineru_spark.extraction.typed import TRUTH_OF_WORD, bare, exact, fits

_DAY_AND_MONTH = re.compile(r"\d\d?[ -]?[^\W\d]{3,9}\.?|[^\W\d]{3,9}\.? \d\d?|\d\d?/\d\d?|\d\d\.\d\d\.")
_LEAP_YEAR = 2024
# In days: a date with no year is taken to be this near to one that has it.
_NEAR = 100


@lru_cache(maxsize=1 << 12)
def date_in(text: str) -> tuple[PrintedDate | None, bool]:
    """A text's first date, and whether its year is printed."""
    if _DAY_AND_MONTH.fullmatch(text):
        joint = "/" if "/" in text else "" if text[-2:-1].isdigit() and text.endswith(".") else " "
        return parse_date(f"{text.replace('-', ' ')}{joint}{_LEAP_YEAR}", "date"), False
    first = next(date_spans(text), None) if len(text) < 40 else None
    return parse_date(text, "date") or (first and parse_date(text[slice(*first)], "date")), True


class EntryReader:
    """Reads numbers and dates as one document writes them."""

    def __init__(self, text: DocumentText) -> None:
        self.text = text

    def value(self, entry: Entry, wanted: SchemaField) -> tuple[str | None, str | None]:
        """An entry's value for a field, or None if it is not of that type, and why it may be misread."""
        value, doubt = entry.text, None
        if wanted.type in ("number", "integer"):
            value, doubt = self.number(entry.text)
        elif wanted.type == "date":
            value, doubt = self._date(entry.text)
        elif wanted.type == "boolean":
            value = TRUTH_OF_WORD.get(bare(entry.text), "")
        elif wanted.choices:
            value = next((each for each in wanted.choices if bare(each) == bare(entry.text)), "")
        return (value if value and fits(value, wanted) else None), doubt

    def number(self, text: str) -> tuple[str, str | None]:
        if not (number := figure_in(text)):
            return "", None
        sign = self.text.conventions.decimal_sign or self.text.conventions.last_resort([number])
        value = exact(number, sign if sign and sign in number.values else next(iter(number.values)))
        doubt = (
            "The document does not show whether this is a decimal sign." if number.is_ambiguous and not sign else None
        )
        return f"-{value.lstrip('-')}" if text.endswith(("DR", "Dr")) else value, doubt

    def _date(self, text: str) -> tuple[str, str | None]:
        printed, has_year = date_in(text)
        if not printed:
            return "", None
        orders = self.text.conventions.date_orders
        day = printed.value(orders.get(printed.separator) or (DAY_FIRST if printed.separator == "." else None))
        doubt = None if day else "The document does not show whether the day or the month comes first."
        day = day or next(iter(printed.values.values()))
        if has_year:
            return day.isoformat(), doubt
        if not self._full_dates or (day.month, day.day) == (2, 29):
            years = [each.year for each in self._full_dates if each.year % 4 == 0]
            return (day.replace(year=years[0]).isoformat(), doubt) if years else ("", None)
        near = (day.replace(year=each.year + step) for each in self._full_dates for step in (0, -1, 1))
        day = min(near, key=lambda own: min(abs(own - each) for each in self._full_dates))
        is_near = min(abs(day - each).days for each in self._full_dates) < _NEAR
        return day.isoformat(), doubt or (None if is_near else "Its year is not printed.")

    @cached_property
    def _full_dates(self) -> list[date]:
        """The document's first dates that have a year."""
        texts = (line.text[start:end] for line in self.text.lines[:200] for start, end in date_spans(line.text))
        return [day for text in texts if (found := parse_date(text, "date")) for day in found.values.values()][:6]
