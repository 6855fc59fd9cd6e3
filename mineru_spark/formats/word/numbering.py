"""Counts the items of lists and the notes, and writes their numbers as Word does."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from mineru_spark.formats.word.model import BULLET
from mineru_spark.formats.word.symbols import shown_in_font

# OOXML's names for the formats that RTF and .doc give by number.
FORMAT_OF_CODE = {
    **dict(enumerate(["decimal", "upperRoman", "lowerRoman", "upperLetter", "lowerLetter", "ordinal"])),
    **{6: "cardinalText", 7: "ordinalText", 9: "chicago", 10: "chineseCounting", 11: "chineseCounting"},
    **{18: "decimalEnclosedCircle", 22: "decimalZero", 23: "bullet", 37: "chineseCounting", 39: "chineseCounting"},
    **{58: "russianLower", 59: "russianUpper", 255: "none"},
}
_LATIN, _RUSSIAN = "abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшщыэюя"
# After the last sign these start again with each sign twice: y, z, aa, bb.
_ALPHABETS = {
    **{"lowerLetter": _LATIN, "upperLetter": _LATIN.upper(), "chicago": "*†‡§"},
    **{"russianLower": _RUSSIAN, "russianUpper": _RUSSIAN.upper()},
}
_ROMAN = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40}
_ROMAN |= {"X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}
_SMALL = re.findall(
    r"\w+",
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINAL_ENDS = {"one": "first", "two": "second", "three": "third", "ve": "fth", "ht": "hth", "ne": "nth", "y": "ieth"}
# Letters and Roman numerals grow with the number, so a greater one is written in digits.
_MOST_IN_LETTERS = 4000


def written(number: int, form: str) -> str:
    """The number in a format that OOXML names. One that is not known here gives digits."""
    if form in ("none", "bullet"):
        return ""
    if form == "decimalZero":
        return f"{number:02}"
    if form.startswith("0"):  # a sample, such as "001"
        return str(number).zfill(len(form))
    if not 0 < number < _MOST_IN_LETTERS:
        return str(number)
    if letters := _ALPHABETS.get(form):
        repeats, at = divmod(number - 1, len(letters))
        return letters[at] * (repeats + 1)
    if form in ("upperRoman", "lowerRoman"):
        roman = ""
        for sign, value in _ROMAN.items():
            roman, number = roman + sign * (number // value), number % value
        return roman if form == "upperRoman" else roman.lower()
    if form == "ordinal":
        return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    if form.startswith("decimalEnclosedCircle") and number <= 20:
        return chr(ord("①") + number - 1)
    return _in_words(number, form) if number < 100 else str(number)


def _in_words(number: int, form: str) -> str:
    tens, units = divmod(number, 10)
    if "Counting" in form:
        digits = " 一二三四五六七八九"
        return (digits[tens] * (tens > 1) + "十" * (tens > 0) + digits[units]).strip()
    if form not in ("cardinalText", "ordinalText"):
        return str(number)
    words = _SMALL[number] if number < 20 else _TENS[tens - 2] + f"-{_SMALL[units]}" * (units > 0)
    if form == "ordinalText":
        end = next((end for end in _ORDINAL_ENDS if words.endswith(end)), "")
        words = words.removesuffix(end) + _ORDINAL_ENDS.get(end, "th")
    return words.capitalize()


def pattern_of(text: str) -> str:
    """A level's pattern, from the text of RTF or .doc, where the characters 0 to 8 stand for the levels' numbers."""
    return re.sub("[\0-\x08]", lambda level: f"%{ord(level[0]) + 1}", text)


def bullet_for(sign: str) -> str:
    """The label of an item with this bullet. A box that is ticked or crossed says something, so it stays."""
    return sign if sign in ("☑", "☒") else BULLET


@dataclass(frozen=True)
class Level:
    """How one level of a list is numbered."""

    # "%1" stands for the number at the outermost level, "%2" for the next, and so on.
    pattern: str = ""
    form: str = "decimal"
    start: int = 1
    # It starts again after an item at one of this many outermost levels. None is after any level above it.
    restarts_after: int | None = None
    # Whether the levels above are written in digits here, as "Section 4.01" is under "Article IV".
    is_legal: bool = False
    font: str = ""


@dataclass
class Numbering:
    """A list as a paragraph refers to it. Those with the same `series` count on from each other."""

    series: Hashable
    levels: Mapping[int, Level]
    # By level: the number of the first item that refers to this, where it breaks the series.
    restarts: dict[int, int] = field(default_factory=dict)


class Counters:
    """The numbers that a document's lists and notes have reached."""

    def __init__(self) -> None:
        self._lists: dict[Hashable, dict[int, int]] = {}
        self.notes: Counter[str] = Counter()
        # The format and the first number of each kind of note.
        self.note_levels = {"footnote": Level(), "endnote": Level(form="lowerRoman")}

    def next_label(self, numbering: Numbering | None, depth: int) -> str:
        """Counts an item, and returns its number or bullet. It is empty if the list shows none."""
        if not numbering or not (level := numbering.levels.get(depth)):
            return ""
        levels, counts = numbering.levels, self._lists.setdefault(numbering.series, {})
        for above in range(depth):  # a level that was skipped counts as begun
            if above in numbering.restarts or above not in counts:
                counts[above] = numbering.restarts.pop(above, levels.get(above, Level()).start)
        counts[depth] = numbering.restarts.pop(depth, counts.get(depth, level.start - 1) + 1)
        for below in [each for each in counts if each > depth]:
            if (after := levels.get(below, Level()).restarts_after) is None or depth < after:
                del counts[below]
        if level.form == "bullet":
            return bullet_for(shown_in_font(level.pattern, level.font))

        def number(match: re.Match[str]) -> str:
            named = levels.get(at := int(match[1]) - 1, Level())
            form = "decimal" if level.is_legal and named.form != "decimalZero" else named.form
            return written(counts.get(at, named.start), form)

        return re.sub(r"%([1-9])", number, level.pattern).strip()

    def next_mark(self, kind: str) -> str:
        """Counts a "footnote" or an "endnote", and returns its mark."""
        level = self.note_levels[kind]
        self.notes[kind] += 1
        return written(level.start + self.notes[kind] - 1, level.form)
