"""Shows a count of days as a date, a time of day or a duration."""

import locale
import re
from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import cache

from mineru_spark.formats.sheets.formatting.digits import literal

_PART = re.compile(r"(?i)y+|m+|d+|h+|s+|a{3,}|\[(?:h+|m+|s+)]")
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}
_DAY_SECONDS = 86_400
_START_1900, _START_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)
# Excel counts a 29 February 1900, so the days before that one are numbered from a day later.
_FALSE_LEAP_DAY = 60
_LAST_DAY = date.max.toordinal()
_ENGLISH = 0x409
# Writes one part of a pattern, given the day, all the whole seconds, and the digits of the second's fraction.
_Writer = Callable[[date, int, str], str]


def is_date_code(tokens: list[str]) -> bool:
    """Whether a section shows a date or a time. A letter beside places for digits, as in `0.0 m`, is a unit."""
    return any(map(_PART.fullmatch, tokens)) and not re.search(
        r"(?<![.0])0|#|general", "".join(each for each in tokens if each == literal(each))
    )


def day_of(serial: float, is_1904: bool) -> date | None:
    """The day that a workbook's number stands for. None if the calendar has none."""
    days = int(serial + 0.5 / _DAY_SECONDS)  # a moment before midnight is shown as the next day
    start = _START_1904.toordinal() if is_1904 else _START_1900.toordinal() + (0 < days < _FALSE_LEAP_DAY)
    is_day = 0 < start + days <= _LAST_DAY and (is_1904 or not 0 <= serial < 1)
    return date.fromordinal(start + days) if is_day else None


def serial_of(iso: str, is_1904: bool) -> float:
    """The number that stands for a moment, or for a time of day, in ISO 8601."""
    if re.match(r"T?\d\d:", iso):
        return serial_of(f"{_START_1904.date()}T{iso.removeprefix('T')}", True)
    moment = datetime.fromisoformat(iso).replace(tzinfo=None)
    days = (moment - (_START_1904 if is_1904 else _START_1900)) / timedelta(days=1)
    return days - (not is_1904 and 1 <= days <= _FALSE_LEAP_DAY)


class DatePattern:
    """A section of a number format that shows a date or a time. `has_day` is false for a time alone."""

    def __init__(self, tokens: list[str], language: int, is_1904: bool) -> None:
        self._is_1904, self._language = is_1904, language
        self._has_halves = any(each.lower() in ("am/pm", "a/p") for each in tokens)
        self._decimals = 0
        self.has_day = False
        self._writers = [self._writer(tokens, at) for at in range(len(tokens))]

    def show(self, serial: float) -> str:
        day = day_of(serial, self._is_1904) or date.min
        seconds, fraction = divmod(round(serial * _DAY_SECONDS * 10**self._decimals), 10**self._decimals)
        digits = str(fraction).zfill(self._decimals)
        return "".join([write(day, seconds, digits) for write in self._writers])

    def _writer(self, tokens: list[str], at: int) -> _Writer:
        token, width = tokens[at].lower(), len(tokens[at])
        if token in ("am/pm", "a/p"):
            halves = (tokens[at].upper() if width > 3 else tokens[at]).split("/")
            return lambda _, seconds, __: halves[seconds % _DAY_SECONDS >= _DAY_SECONDS // 2]
        if token == "0":
            self._decimals += 1
            place = self._decimals - 1
            return lambda _, __, digits: digits[place]
        if not _PART.fullmatch(token) and token not in ("e", "ee"):
            text = literal(tokens[at])
            return lambda *_: text
        if token[0] == "[":
            return lambda _, seconds, __: str(seconds // _SECONDS_IN[token[1]]).zfill(width - 2)
        if token[0] == "h" and self._has_halves:
            return lambda _, seconds, __: str(seconds // 3600 % 12 or 12).zfill(min(2, width))
        if token[0] in "hs" or _is_minutes(tokens, at):
            unit, count = _SECONDS_IN[token[0]], 24 if token[0] == "h" else 60
            return lambda _, seconds, __: str(seconds // unit % count).zfill(min(2, width))
        self.has_day = True
        return self._day_writer(token[0], width)

    def _day_writer(self, letter: str, width: int) -> _Writer:
        if letter in "ye":
            return lambda day, *_: str(day.year)[-2 if letter == "y" and width < 3 else 0 :]
        if width < 3:
            return lambda day, *_: str(day.month if letter == "m" else day.day).zfill(width)
        style = "abbreviated" if width == 3 else "narrow" if (letter, width) == ("m", 5) else "wide"
        months, weekdays = _names(self._language, style)
        return lambda day, *_: months[day.month] if letter == "m" else weekdays[day.weekday()]


def _is_minutes(tokens: list[str], at: int) -> bool:
    """Whether a token is an "m" after hours or before seconds, and so not the month."""
    before, after = (
        [each.lower().lstrip("[")[0] for each in part if _PART.fullmatch(each)]
        for part in (tokens[:at], tokens[at + 1 :])
    )
    return tokens[at].lower() in ("m", "mm") and (before[-1:] == ["h"] or after[:1] == ["s"])


@cache
def _names(language: int, style: str) -> tuple[dict[int, str], dict[int, str]]:
    """The months and the weekdays in a language, or in English if the format names none that is known."""
    from babel import Locale, localedata

    name = locale.windows_locale.get(language, locale.windows_locale[_ENGLISH]).partition("_")[0]
    known = Locale(name if localedata.exists(name) else "en")
    return dict(known.months["format"][style]), dict(known.days["format"][style])
