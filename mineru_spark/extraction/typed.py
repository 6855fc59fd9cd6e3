"""Values as extraction keeps them: read from what a page prints or a person types, and compared."""

import re
import unicodedata
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from rapidfuzz import fuzz

from mineru_spark.assemble.values.dates import parse_date
from mineru_spark.assemble.values.numbers import PrintedNumber, parse_number
from mineru_spark.extraction.schema import SchemaField

TRUE, FALSE = "true", "false"
TRUTH_OF_WORD = dict.fromkeys(("true", "yes", "ja", "oui", "si", "wahr", "vrai", "verdadero"), TRUE) | dict.fromkeys(
    ("false", "no", "nein", "non", "falsch", "faux", "falso"), FALSE
)
# A name or an address of so many letters counts as the same when it is this alike, since pages abbreviate and clip.
_LONG_TEXT, _ALIKE = 12, 80
_NOT_A_LETTER = re.compile(r"[\W_]+")
_BITS = {"tinyint": 8, "byte": 8, "smallint": 16, "short": 16, "int": 32, "integer": 32, "bigint": 64, "long": 64}


def bare(text: str) -> str:
    """A text's letters and digits in lower case, without accents."""
    return _NOT_A_LETTER.sub("", (text if text.isascii() else unicodedata.normalize("NFKD", text)).casefold())


def key_of(value: str, field: SchemaField) -> str:
    """What two values of a field share if they are the same, whatever their case, punctuation or trailing zeros."""
    if field.type in ("number", "integer"):
        return f"{Decimal(value).normalize() + 0:f}"
    return bare(value) if field.type == "string" else value


def is_alike(found: str, wanted: str) -> bool:
    """Whether two bare texts are long names that differ a little. Codes must be equal."""
    is_name = len(wanted) >= _LONG_TEXT and sum(map(str.isalpha, wanted)) > len(wanted) / 2
    return is_name and fuzz.ratio(found, wanted, score_cutoff=_ALIKE) > 0


def is_same(found: Any, wanted: Any, field: SchemaField) -> bool:
    """Whether a field's whole value is the wanted one. The order counts in a list of objects only."""
    if not found or not wanted:
        return not found and not wanted
    if field.items:
        pairs = zip(found, wanted, strict=False)
        same = (is_same(a.get(it.name), b[it.name], it) for a, b in pairs for it in field.items if it.name in b)
        return len(found) == len(wanted) and all(same)
    if isinstance(wanted, list):
        return len(found) == len(wanted) and all(any(is_same(a, b, field) for a in found) for b in wanted)
    ours, theirs = key_of(found, field), key_of(wanted, field)
    return ours == theirs or (field.type == "string" and not field.choices and is_alike(ours, theirs))


def exact(number: PrintedNumber, decimal_sign: str) -> str:
    """A printed number's value with all its digits, read with one of the signs in its `values`."""
    whole, _, fraction = number.digits.partition(decimal_sign)
    digits = (re.sub(r"\D", "", whole) or "0") + (f".{fraction}" if fraction else "")
    return f"-{digits}" if number.values[decimal_sign] < 0 else digits


def fits(value: str, field: SchemaField) -> bool:
    """Whether a field's column can hold the value without rounding it."""
    if field.choices and key_of(value, field) not in (key_of(each, field) for each in field.choices):
        return False
    if field.type not in ("number", "integer"):
        return True
    whole, _, fraction = key_of(value, field).lstrip("-").partition(".")
    if field.type == "integer":
        return not fraction and int(whole) < 1 << (_BITS.get(field.sql_type, 64) - 1)
    if not field.sql_type.startswith("decimal"):
        return True
    precision, scale = map(int, re.findall(r"\d+", field.sql_type))
    return len(fraction) <= scale and len(whole.lstrip("0")) <= precision - scale


def typed(given: Any, field: SchemaField, decimal_sign: str | None = None, date_order: str | None = None) -> str | None:
    """One value that a person gave, or None for an empty one. Raises ValueError, with a clause that says why not."""
    if given is None or given != given or not (text := " ".join(_as_text(given).split())):  # NaN differs from itself
        return None
    if field.type in ("number", "integer"):
        value = _number(text, decimal_sign if isinstance(given, str) else ".")
    elif field.type == "date":
        if not (printed := parse_date(text, "date")):
            raise ValueError("is no date")
        if not (day := printed.value(date_order)):
            raise ValueError("may have the day or the month first; write it as YYYY-MM-DD")
        value = day.isoformat()
    elif field.type == "boolean":
        if not (value := (TRUTH_OF_WORD | {"1": TRUE, "0": FALSE}).get(bare(text), "")):
            raise ValueError("is neither true nor false")
    else:
        value = next((each for each in field.choices if bare(each) == bare(text)), text)
    if not fits(value, field):
        allowed = f"one of {', '.join(field.choices)}" if field.choices else f"of the type {field.sql_type}"
        raise ValueError(f"is not {allowed}")
    return value


def _as_text(given: Any) -> str:
    if isinstance(given, list | dict):
        raise ValueError("is not a single value")
    if isinstance(given, float | Decimal):
        return f"{Decimal(str(given)):f}"
    if isinstance(given, date):
        return (given.date() if isinstance(given, datetime) else given).isoformat()
    return str(given)


def _number(text: str, decimal_sign: str | None) -> str:
    if not (number := parse_number(text)) or not number.values:
        raise ValueError("is no number")
    # Programs write "1.125" for one and an eighth, and never group with a point.
    sign = (decimal_sign or "." * ("," not in text)) if number.is_ambiguous else next(iter(number.values))
    if not sign:
        raise ValueError("may have a decimal comma or a thousands separator; write it with a decimal point")
    return exact(number, sign)


def typed_whole(given: Any, field: SchemaField, decimal_sign: str | None = None, date_order: str | None = None) -> Any:
    """A field's whole value, which for a list is a list. Raises ValueError as `typed` does."""
    if not field.is_list:
        return typed(given, field, decimal_sign, date_order)
    if not isinstance(given := [] if given is None else given, list):
        raise ValueError("is no list")
    if not field.items:
        return list(filter(None, (typed(each, field, decimal_sign, date_order) for each in given)))
    if not all(isinstance(each, dict) for each in given):
        raise ValueError("is no list of objects")
    return [
        {it.name: typed(item[it.name], it, decimal_sign, date_order) for it in field.items if it.name in item}
        for item in given
    ]
