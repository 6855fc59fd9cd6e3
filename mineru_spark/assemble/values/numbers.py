"""Reads numbers as reports print them. One such as "1,234" has no value until the decimal sign is known."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

POINT, COMMA = ".", ","
# A double holds no more digits exactly, and a longer row of them is a code.
_MAX_DIGITS = 15
# A longer text is no number with a unit, and is not worth matching.
_MAX_CHARACTERS = 40
# A few numbers in the other style, such as a version's number, do not change a document's.
_CLEAR_MAJORITY = 0.9

_CURRENCY_CODES = "USD|EUR|GBP|CHF|JPY|CNY|RMB|CAD|AUD|NZD|HKD|SGD|INR|BRL|MXN|ZAR|SEK|NOK|DKK|PLN|CZK|HUF|RUB|TRY|KRW"
_CURRENCY = rf"(?:US|[ACR]|HK|NZ|S)?\$|[€£¥₹₩₽₺₪]|{_CURRENCY_CODES}|(?:kr|Fr|Rs)\.?|zł|Kč|円|元"
# Not "m" or "k", which may be millions and thousands.
_MEASURE = r"[%‰]|[km]?g|[kcm]m|[kMG]Wh?|°[CF]|ha"
_NOTE_MARK = re.compile(
    r"(?<=\S)\s?(?:[*†‡§¶]+|[⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈᵉ⁽⁾]+|\([a-z]\)|\[\(?[a-z\d]{1,2}\)?])$"
    # Set apart from a small number, as in "12 (5)", a digit in brackets may be a second figure.
    r"|(?:(?<=[\d%)])|(?<=[,.]\d{3}) |(?<=\d\)) )(?:\(\d\))+$"
)
_FIGURE = re.compile(
    rf"""(?P<sign>[-+(]?)\ ?(?P<before>{_CURRENCY})?\ ?(?P<inner_sign>[-+(]?)\ ?
    (?P<digits>[.,]?[0-9](?:[0-9.,'\ ]*[0-9])?)(?:[.,]-)?
    (?P<inner_close>\ ?\))?\ ?(?P<after>{_CURRENCY}|{_MEASURE})?(?P<close>\ ?\)|-)?""",
    re.VERBOSE,
)
_SPELLINGS = str.maketrans("−–‒－’＋％，．０１２３４５６７８９", "----'+%,.0123456789")
_IN_PROSE = re.compile(
    rf"(?<![\w.,])(?:(?:{_CURRENCY}) ?)?[0-9]+(?:[.,][0-9]+)+(?: ?(?:%|{_CURRENCY}))?(?![\w]|[.,][0-9])"
)


def _number_pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    """The pattern of a number with this decimal sign and this sign between groups of digits."""
    in_threes = rf"[1-9]\d{{0,2}}(?P<by>[{grouping}' ])\d{{3}}(?:(?P=by)\d{{3}})*"
    as_in_india = rf"[1-9]\d?(?:[{grouping}]\d\d)+[{grouping}]\d{{3}}"
    return re.compile(rf"(?P<whole>{in_threes}|{as_in_india}|[1-9]\d*|0|)(?:[{decimal}](?P<fraction>\d+))?")


_STYLES = {POINT: _number_pattern(POINT, COMMA), COMMA: _number_pattern(COMMA, POINT)}


@dataclass(frozen=True)
class PrintedNumber:
    """A number as it is printed, which may mean different values with a decimal point and a decimal comma."""

    # Its value under each decimal sign that it can be written with. A code such as "007" has none.
    values: dict[str, float]
    unit: str | None
    digits: str

    @property
    def decimal_sign(self) -> str | None:
        """The decimal sign, if the number can be read with only one of the two."""
        return next(iter(self.values)) if len(self.values) == 1 else None

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.values.values())) > 1

    def number(self, decimal_sign: str | None) -> float | None:
        """Its value. None if it is a code, or if it is ambiguous and the decimal sign is not given."""
        return self.values.get(decimal_sign or "") if self.is_ambiguous else next(iter(self.values.values()), None)


def parse_number(text: str) -> PrintedNumber | None:
    """Reads a text that is one number, with at most a sign, a unit and a footnote's mark. None for any other."""
    if len(text) > _MAX_CHARACTERS or not any(map(str.isdigit, text)):
        return None
    text = " ".join(text.translate(_SPELLINGS).split())
    # 10⁵ is a power, not a ten with a footnote's mark.
    if re.fullmatch(r"-?10[⁰¹²³⁴⁵⁶⁷⁸⁹]+", text) or not (found := _FIGURE.fullmatch(_NOTE_MARK.sub("", text))):
        return None
    digits, unit = found["digits"], found["before"] or found["after"]
    signs = (found["sign"] + found["inner_sign"] + (found["inner_close"] or "") + (found["close"] or "")).replace(
        " ", ""
    )
    # Ledgers put a minus behind an amount. Behind a whole number it is a range that is left open.
    if signs not in ("", "+", "-", "()") or (found["close"] == "-" and digits.isdecimal()):
        return None
    if found["before"] and found["after"] and found["after"] not in _CURRENCY_CODES:
        return None
    values = _values_by_decimal_sign(digits, -1 if signs in ("-", "()") else 1)
    # Nobody prices in thousandths of a dollar or a pound with a comma.
    if found["before"] in ("$", "US$", "£") and POINT in values and COMMA in digits:
        values.pop(COMMA, None)
    return PrintedNumber(values, unit, digits)


def _values_by_decimal_sign(digits: str, sign: int) -> dict[str, float]:
    """What the digits mean with a decimal point and with a decimal comma, for each that they can be read with."""
    values = {}
    for decimal, style in _STYLES.items():
        if (parts := style.fullmatch(digits)) and len(whole := re.sub(r"\D", "", parts["whole"])) <= _MAX_DIGITS:
            # Adding zero turns -0.0 into 0.0.
            values[decimal] = float(f"{whole or 0}.{parts['fraction'] or 0}") * sign + 0.0
    return values


def decimal_sign_of(figures: Iterable[PrintedNumber]) -> str | None:
    """The decimal sign of nearly all the numbers that show one, or None if they disagree or none does."""
    votes = Counter(filter(None, (figure.decimal_sign for figure in figures)))
    return next((sign for sign, count in votes.items() if count >= _CLEAR_MAJORITY * votes.total()), None)


def amounts_in(prose: str) -> list[PrintedNumber]:
    """The numbers in prose that cannot be a section's number or a date: those with a unit or several separators."""
    figures = filter(None, map(parse_number, _IN_PROSE.findall(prose)))
    return [each for each in figures if each.unit or sum(map(each.digits.count, ".,")) > 1]
