"""Measures of labels and values: cells that fuse two of them, and values that `fields` should hold."""

import re

from rapidfuzz import fuzz

from benchmarks.scoring.icdar import key_of

_DOLLAR_AMOUNT = re.compile(r"\$\s?\d")
# Not the colon of a time or of a web address.
_LABEL_END = re.compile(r"[A-Za-z#.]:(?!//)")
# A name with at least this many letters and digits is long, and is right if it is this many percent alike.
_LONG, _ALIKE = 10, 80


def is_fused(cell_text: str) -> bool:
    """Whether it holds two dollar amounts, or two labels that end in a colon."""
    return any(len(pattern.findall(cell_text)) > 1 for pattern in (_DOLLAR_AMOUNT, _LABEL_END))


def is_among(true_value: str, values: list[str], *, is_name: bool = False) -> bool:
    """Whether one of the values equals it, ignoring case and punctuation, or is much like a long name."""
    wanted, keys = key_of(true_value), [key_of(value) for value in values]
    if is_name and len(wanted) >= _LONG:
        return any(fuzz.ratio(wanted, key) >= _ALIKE for key in keys)
    return wanted in keys
