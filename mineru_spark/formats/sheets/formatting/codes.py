"""Reads a number format's code, such as `#,##0.00;(#,##0.00)`, and shows values by it."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

from mineru_spark.core.stored_values import DATE, NUMBER, RESCALED
from mineru_spark.formats.sheets.formatting.dates import DatePattern, day_of, is_date_code
from mineru_spark.formats.sheets.formatting.digits import QUOTE, DigitPattern, general, literal

_TOKEN = re.compile(r'(?is)"[^"]*"?|[\\_*].|\[[^\]]*]|general|g/標準|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|e+|a{3,}|.')
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
# Days, rates and counts recur, and a few years have so many days.
_REMEMBERED = 2048
# Excel takes no longer code.
_LONGEST_CODE = 255
# These follow the settings of whoever opens the file. We take ISO 8601, which nobody misreads.
_SHORT_DATE = "yyyy-mm-dd"
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    22: f"{_SHORT_DATE} h:mm",
    41: '#,##0;(#,##0);"-"',
    42: '#,##0;(#,##0);"-"',
    43: '#,##0.00;(#,##0.00);"-"',
    44: '#,##0.00;(#,##0.00);"-"',
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    **dict.fromkeys((5, 6, 37, 38), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40), "#,##0.00;(#,##0.00)"),
    **dict.fromkeys((20, 32), "h:mm"),
    **dict.fromkeys((21, 33), "h:mm:ss"),
    **dict.fromkeys((14, *range(27, 32), *range(34, 37), *range(50, 59)), _SHORT_DATE),
}


@dataclass
class _Section:
    """A part of a code between semicolons. A token that is shown as it stands begins with QUOTE."""

    tokens: list[str] = field(default_factory=list)
    applies: Callable[[float], bool] | None = None
    # Windows' number for the language of months and weekdays.
    language: int = 0

    def add(self, token: str) -> None:
        if condition := _CONDITION.fullmatch(token):
            compare, bound = _COMPARISONS[condition[1]], float(condition[2])
            self.applies = lambda number: compare(number, bound)
        elif token.startswith("[$"):
            currency, _, locale = token[2:-1].partition("-")
            self.tokens.append(QUOTE + currency)
            self.language = int(locale, 16) & 0xFFFF if re.fullmatch("[0-9A-Fa-f]+", locale) else 0
        elif token[0] in '"\\_':
            self.tokens.append(QUOTE + {'"': token.strip('"'), "\\": token[1:], "_": " "}[token[0]])
        elif token[0] not in "*[" or re.fullmatch(r"(?i)\[(h+|m+|s+)]", token):  # not padding, and not a colour
            self.tokens.append("general" if token.lower() in ("general", "g/標準") else token)


class NumberFormat:
    """A compiled code. `is_1904` says that the workbook counts its days from that year."""

    def __init__(self, code: str, is_1904: bool) -> None:
        sections = [_Section()]
        for token in _TOKEN.findall(code if 0 < len(code.strip()) <= _LONGEST_CODE else "General"):
            if token == ";":
                sections.append(_Section())
            else:
                sections[-1].add(token)
        self._for_text = sections.pop().tokens if len(sections) > 3 or "@" in sections[-1].tokens else None
        self._sections = sections or [_Section(["general"])]
        self._has_conditions = any(each.applies for each in sections)
        self._is_1904 = is_1904
        self._patterns = [
            DatePattern(each.tokens, each.language, is_1904) if is_date_code(each.tokens) else DigitPattern(each.tokens)
            for each in self._sections
        ]

        self.show = lru_cache(_REMEMBERED)(self._show)

    def _show(self, number: float) -> tuple[str, str]:
        """The text that a number shows, and its stored value as a block notes it."""
        if not math.isfinite(number):
            return "#NUM!", ""
        position, is_signed = self._section_for(number) if number <= 0 or self._has_conditions else (0, False)
        pattern, sign = self._patterns[position], "-" if is_signed else ""
        if isinstance(pattern, DigitPattern):
            text = pattern.show(abs(number))
            # What is rounded to zero has no sign.
            text = sign + text.lstrip() if sign and re.search("[1-9]", text) else text
            return text, f"{RESCALED if pattern.factor != 1 else NUMBER}{number!r}"
        day = day_of(number, self._is_1904)
        if pattern.has_day:
            return (pattern.show(number), f"{DATE}{day}") if day else (general(number), f"{NUMBER}{number!r}")
        return sign + pattern.show(abs(number)) if day_of(abs(number) + 1, True) else general(
            number
        ), f"{RESCALED}{number!r}"

    def show_text(self, text: str) -> str:
        """What a text shows, which may be more than it or nothing."""
        if self._for_text is None:
            return text
        return "".join(text if token in ("@", "general") else literal(token) for token in self._for_text)

    def _section_for(self, number: float) -> tuple[int, bool]:
        """The position of the section that shows a number, and whether a minus goes before it."""
        count = len(self._sections)
        if not self._has_conditions:
            return (min(1, count - 1), count == 1) if number < 0 else (2 if count > 2 else 0, False)
        for position, section in enumerate(self._sections):
            if section.applies and section.applies(number):
                # A section that only negative numbers reach writes its own sign.
                return position, number < 0 and (section.applies(0) or section.applies(math.inf))
            if position == 1 and count > 2 and not section.applies and number < 0:
                return position, False
        return count - 1, number < 0


@lru_cache(maxsize=256)
def number_format(code: str = "General", is_1904: bool = False) -> NumberFormat:
    return NumberFormat(code, is_1904)
