"""Measures for a whole document: its words in order, and its tree of headings."""

import re
import unicodedata
from collections import Counter

from rapidfuzz.distance import Indel

from benchmarks.scoring.markup import FENCED_CODE, plain

# Neither a table's tags nor LaTeX's other commands are words that the page shows.
_NOT_SHOWN = re.compile(r"</?(?:table|thead|tbody|tr|td|br|sub|sup)\b[^>]*>|\\[A-Za-z]+")
_COMMAND = re.compile(r"\\([A-Za-z]+)")
_HEADING = re.compile(r"(?m)^(#{1,6})[ \t]+(.+)")
# "2.1", "IV.", "II-A1", "B." and "A.2". The true Markdown may have no space after a figure: "1Introduction".
_NUMBERING = re.compile(r"^(?:\d+(?:\.\d+)*[.)]?|(?:[IVX]+(?:-[A-Z]\d*)?|[A-Z](?:\.\d+)*)[.)]?\s)")


def scores(truth: str, found: str) -> dict[str, float]:
    truth, found = plain(truth), plain(found)
    expected, given = _headings_with_parents(truth), _headings_with_parents(found)
    pairs = expected.total() + given.total()
    return {
        "words": Indel.normalized_similarity(_words(truth), _words(found)),
        "headings": 2 * (expected & given).total() / pairs if pairs else 1.0,
    }


def _greek_letter(command: re.Match[str]) -> str:
    """The page shows a Greek letter where the true Markdown has `\\alpha`."""
    name = command[1].removeprefix("var").upper().replace("LAMBDA", "LAMDA")
    try:
        return f" {unicodedata.lookup(f'GREEK SMALL LETTER {name}')} "
    except KeyError:
        return command[0]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", _NOT_SHOWN.sub(" ", _COMMAND.sub(_greek_letter, text)).lower())


def _headings_with_parents(markdown: str) -> Counter[tuple[str, str]]:
    """A heading's parent is the nearest one before it of a higher rank, or "" if there is none."""
    pairs: Counter[tuple[str, str]] = Counter()
    ancestors = [(0, "")]
    for marks, text in _HEADING.findall(FENCED_CODE.sub("", markdown)):
        name = " ".join(_words(_NUMBERING.sub("", text)))
        while ancestors[-1][0] >= len(marks):
            ancestors.pop()
        pairs[name, ancestors[-1][1]] += 1
        ancestors.append((len(marks), name))
    return pairs
