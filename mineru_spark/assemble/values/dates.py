"""Reads dates as documents print them. One such as "03/04/2026" has no value until the order of its parts is known."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

DAY_FIRST, MONTH_FIRST = "day first", "month first"
# A longer text is more than a date with a weekday and a time.
_MAX_CHARACTERS = 50
# As in POSIX, a year of two digits lies between 1969 and 2068.
_FIRST_SHORT_YEAR = 69
# Outside these, four digits are a code.
_YEARS = range(1800, 2200)

# In English, German, French, Spanish, Italian, Dutch and Portuguese.
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio januari janeiro jan janv ene",
    "february februar février febrero febbraio februari fevereiro feb févr fév",
    "march märz mars marzo maart março mar mär mrz mrt",
    "april avril abril aprile apr avr abr",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho jun",
    "july juli juillet julio luglio julho jul juil",
    "august août agosto augustus aug ago",
    "september septembre septiembre settembre setembro sep sept",
    "october oktober octobre octubre ottobre outubro oct okt",
    "november novembre noviembre novembro nov",
    "december dezember décembre diciembre dicembre dezembro dec dez déc dic",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = r"(?P<month>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|er|\.)?"
_UNAMBIGUOUS = [
    re.compile(each, re.IGNORECASE)
    for each in (
        r"(?P<year>[0-9]{4})(?P<by>[-/.])(?P<month>[0-9]{1,2})(?P=by)(?P<day>[0-9]{1,2})",
        r"(?P<year>[0-9]{4}) ?[年년] ?(?P<month>[0-9]{1,2}) ?[月월] ?(?P<day>[0-9]{1,2}) ?[日일]",
        rf"{_DAY} ?(?:of |de )?{_MONTH},? ?(?:del? )?(?P<year>[0-9]{{4}})",
        rf"{_DAY}(?P<by>[-/ ]){_MONTH}(?P=by)(?P<year>[0-9]{{2}}|[0-9]{{4}})",
        rf"{_MONTH} ?{_DAY}(?:, ?| )(?P<year>[0-9]{{4}})",
    )
]
_DIGITS_ONLY = r"([0-9]{1,2})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{4}|[0-9]{2})"
_IN_PROSE = re.compile(rf"(?<![\w./-]){_DIGITS_ONLY}(?![\w/-]|\.[0-9])")
_WEEKDAY_OR_TIME = re.compile(
    r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |(?:,? |T)[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?: ?[ap]\.?m\.?|Z)?$"
)
_NAMES_DATES = re.compile(r"(?i)\bdate|datum|fecha|\bdata\b|\bdue\b|fällig|échéance|\bstart|\bend\b|\bissued|\bborn\b")
_NAMES_CODES = re.compile(r"(?i)\b(?:no|nr|number|id|code|ref|reference|version|sku|section)\.?$|nummer$|#$")


@dataclass(frozen=True)
class PrintedDate:
    """A date as it is printed, which may mean one day with the day first and another with the month first."""

    # Its value under each order in which it is a valid date.
    values: dict[str, date]
    # What stands between the parts of a date of digits that ends in its year; empty for any other.
    separator: str = ""

    def value(self, order: str | None) -> date | None:
        """The day that it means. None if that depends on the order, and no order is given."""
        meanings = set(self.values.values())
        return meanings.pop() if len(meanings) == 1 else self.values.get(order or "")


def parse_date(text: str, label: str = "") -> PrintedDate | None:
    """Reads a text that is one date, with at most a weekday and a time. `label` is its field's label or its header."""
    if len(text) > _MAX_CHARACTERS or sum(map(str.isdigit, text)) < 3:
        return None
    text, names_dates = _WEEKDAY_OR_TIME.sub("", " ".join(text.split())), bool(_NAMES_DATES.search(label))
    if _NAMES_CODES.search(label) and not names_dates:
        return None
    if digits := re.fullmatch(_DIGITS_ONLY, text):
        # Without such a label, "20-12-34" may be a bank's sort code and "1.2.10" a section.
        return _of_digits(*digits.groups()) if names_dates or _is_surely_a_date(digits) else None
    for found in filter(None, (form.fullmatch(text) for form in _UNAMBIGUOUS)):
        month = int(found["month"]) if found["month"].isdecimal() else _MONTHS.get(found["month"].lower(), 0)
        if day := _valid(found["year"], month, int(found["day"])):
            return PrintedDate(dict.fromkeys((DAY_FIRST, MONTH_FIRST), day))
    return None


def dates_in(text: str) -> Iterator[PrintedDate]:
    """The dates of digits anywhere in a text, which are those that can show the order."""
    for digits in filter(_is_surely_a_date, _IN_PROSE.finditer(text)):
        if found := _of_digits(*digits.groups()):
            yield found


def orders_of(dates: Iterable[PrintedDate]) -> dict[str, str | None]:
    """For each separator, the order that these dates prove; None where some prove one order and some the other."""
    orders: dict[str, str | None] = {}
    for each in dates:
        if len(each.values) == 1:
            (order,) = each.values
            orders[each.separator] = order if orders.get(each.separator, order) == order else None
    return orders


def _is_surely_a_date(digits: re.Match[str]) -> bool:
    return digits[2] == "/" or len(digits[4]) == 4


def _of_digits(first: str, separator: str, second: str, year: str) -> PrintedDate | None:
    readings = {DAY_FIRST: _valid(year, int(second), int(first)), MONTH_FIRST: _valid(year, int(first), int(second))}
    values = {order: day for order, day in readings.items() if day}
    return PrintedDate(values, separator) if values else None


def _valid(year: str, month: int, day: int) -> date | None:
    """The date, if the calendar has it."""
    number = int(year) + (0 if len(year) == 4 else 1900 if int(year) >= _FIRST_SHORT_YEAR else 2000)
    with suppress(ValueError):
        return date(number, month, day) if number in _YEARS else None
    return None
