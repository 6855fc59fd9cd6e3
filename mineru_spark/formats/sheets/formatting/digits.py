"""Shows a number by one section of a number format: with fixed decimals, an exponent or as a fraction."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

# It begins each token that is shown as it stands.
QUOTE = '"'
_PADDING = {"0": "0", "#": "", "?": " "}
# A spreadsheet shows no more digits, so the binary noise beyond them never appears.
_DIGITS = 15
_GENERAL_DECIMALS = 10
# 2.675 is stored as a little less, and must still round up. This is too small to change a digit that is shown.
_NUDGE = 1 + 2**-51
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


def literal(token: str) -> str:
    return token.removeprefix(QUOTE)


def general(number: float) -> str:
    """A number as the format "General" shows it in a column that is wide enough."""
    if number.is_integer() and abs(number) < 10**_DIGITS:
        return str(int(number))
    if not 1e-9 <= abs(number) < 10**_DIGITS:
        return f"{number:.{_DIGITS}G}"
    decimals = min(_GENERAL_DECIMALS, _DIGITS - len(str(int(abs(number)))))
    return f"{number:.{decimals}f}".rstrip("0").rstrip(".") if decimals else f"{number:.0f}"


def _rounded(number: float, decimals: int) -> str:
    """A number that is not negative, with so many decimals. Halves go up."""
    if decimals < _DIGITS and number < 10 ** (_DIGITS - 1 - decimals):
        return f"{number * _NUDGE:.{decimals}f}"
    return f"{Decimal(f'{number:.{_DIGITS}g}').quantize(Decimal(1).scaleb(-decimals), context=_EXACT):f}"


def _filled(tokens: list[str], digits: str) -> str:
    """Puts digits in a pattern's places from the right. The first place takes all that are left."""
    places, parts = sum(token in _PADDING for token in tokens), []
    for token in reversed(tokens):
        if token in _PADDING:
            places -= 1
            taken, digits = (digits[-1:], digits[:-1]) if places else (digits, "")
            parts.append(taken or _PADDING[token])
        else:
            parts.append(literal(token))
    return digits + "".join(reversed(parts))


class DigitPattern:
    """A section that is no date. `factor` is what it multiplies a number by, as "%" does by 100."""

    def __init__(self, tokens: list[str]) -> None:
        kinds = "".join("0" if each in _PADDING else each if len(each) == 1 else "x" for each in tokens)
        is_grouping = [kind == "," and "0" in kinds[:at] for at, kind in enumerate(kinds)]
        thousands = sum(len(run) for run in re.findall(r"(?<=0),+(?![,0])", kinds))
        self.factor = 100.0 ** min(2, tokens.count("%")) / 1000.0 ** min(5, thousands)
        self._is_grouped = bool(re.search("0,+0", kinds))
        tokens = [token for token, is_mark in zip(tokens, is_grouping, strict=True) if not is_mark]
        kinds = "".join(kind for kind, is_mark in zip(kinds, is_grouping, strict=True) if not is_mark)
        self._is_general = "general" in tokens or "@" in tokens
        self._fraction = re.search(r"(0+)/(0+|[1-9]\d*)", kinds)
        self._tokens = tokens
        places = [at for at, each in enumerate(tokens) if each in (*_PADDING, "general", "@")]
        start, end = (places[0], places[-1] + 1) if places else (len(tokens), len(tokens))
        start, end = start - (kinds[start - 1 : start] == "." and start < end), end + (kinds[end : end + 1] == ".")
        self._before, self._after = ("".join(map(literal, part)) for part in (tokens[:start], tokens[end:]))
        body = tokens[start:end]
        power = next((at for at, each in enumerate(body) if each.lower() in ("e+", "e-")), len(body))
        body, self._exponent = body[:power], body[power:]
        point = body.index(".") if "." in body else len(body)
        self._whole, self._decimals = body[:point], body[point:]
        self._decimal_count = sum(each in _PADDING for each in self._decimals)
        # As in nearly every format, Python's own formatting gives the same, and much sooner.
        self._is_simple = not self._exponent and bool(re.fullmatch(r"#*0(\.0+)?", "".join(body)))

    def show(self, number: float) -> str:
        """The text of a number that is not negative."""
        number = number * self.factor if number * self.factor < math.inf else number
        if self._is_general:
            return self._before + general(number) + self._after
        if self._fraction:
            return self._as_fraction(number, self._fraction)
        if self._exponent:
            return self._before + self._with_exponent(number) + self._after
        return self._before + (self._fixed(number) if self._whole or self._decimals else "") + self._after

    def _fixed(self, number: float) -> str:
        whole, point, decimals = _rounded(number, self._decimal_count).partition(".")
        if self._is_simple:
            return f"{int(whole):,}{point}{decimals}" if self._is_grouped else whole + point + decimals
        whole = _filled(self._whole, whole.lstrip("0"))
        if self._is_grouped:
            whole = re.sub(r"(?<=\d)(?=(?:\d{3})+(?!\d))", ",", whole)
        digits = iter(decimals.rstrip("0"))
        return whole + "".join(next(digits, _PADDING[at]) if at in _PADDING else literal(at) for at in self._decimals)

    def _with_exponent(self, number: float) -> str:
        # With several places before the point, the exponent is a multiple of their count.
        step = max(1, sum(each in _PADDING for each in self._whole))
        power = Decimal(repr(number)).adjusted() // step * step if number else 0
        if float(_rounded(float(Decimal(number).scaleb(-power)), self._decimal_count)) >= 10**step:
            power += step
        mark, *places = self._exponent
        sign = "-" if power < 0 else mark[1].strip("-")
        return f"{self._fixed(float(Decimal(number).scaleb(-power)))}{mark[0]}{sign}{_filled(places, str(abs(power)))}"

    def _as_fraction(self, number: float, found: re.Match[str]) -> str:
        front, after = self._tokens[: found.start()], "".join(map(literal, self._tokens[found.end() :]))
        if found[2][0] == "0":
            below = Fraction(number).limit_denominator(10 ** len(found[2]) - 1).denominator
        else:
            below = int(found[2])
        above = int(Fraction(number) * below + Fraction(1, 2))
        if not any(each in _PADDING for each in front):
            return f"{self._before}{above}/{below}{after}"
        whole, above = divmod(above, below)
        return _filled(front, str(whole) if whole or not above else "") + (f"{above}/{below}" if above else "") + after
