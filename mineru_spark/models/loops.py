"""Finds a loop in an answer, for the servers that do not stop one and the loops that end by themselves."""

import math
from dataclasses import replace

from mineru_spark.engine.chat import Reply

# A loop is at least this many repeats and this many characters, since a page may itself repeat a little.
MIN_REPEATS = 10
MIN_CHARACTERS = 400
# In characters: the longest repeated text that is found, and the sample that is searched for to find it.
_LONGEST_UNIT = 2000
_PROBE = 24


def marked_if_looping(reply: Reply, prose: str) -> Reply:
    """The reply, marked as cut off if its `prose` loops.

    Callers leave finished tables out of `prose`, since their rows may really repeat.
    """
    return replace(reply, truncated=True, looped=True) if has_loop(prose) else reply


def has_loop(text: str) -> bool:
    """Whether some words repeat many times in a row. Ruled lines and rows of dots or zeros do not count."""
    for start in range(0, len(text) - MIN_CHARACTERS + 1, _PROBE + 1):
        again = text.find(text[start : start + _PROBE], start + 1, start + _LONGEST_UNIT)
        if again > 0:
            unit = text[start:again]
            repeats = max(MIN_REPEATS, math.ceil(MIN_CHARACTERS / len(unit)))
            if text.startswith(unit * repeats, start) and any(map(str.isalpha, unit)):
                return True
    return False
