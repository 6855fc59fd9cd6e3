"""Reads CSV and TSV files, with whichever separator they have."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from mineru_spark.core.errors import Code, InputError
from mineru_spark.formats.plain_text import decode
from mineru_spark.formats.sheets.pages import CheckedSheet
from mineru_spark.formats.sheets.sheet import MAX_CHARACTERS, Budget, Sheet

# Of two that fit equally well the earlier is taken, since a comma is the likeliest to be part of a text.
_SEPARATORS = "\t;|,"
_STATED_SEPARATOR = re.compile(r'(?i)"?sep=(.)"?[\t;,]*\n')
_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 200_000, 200
# A name, and under it amounts with a decimal comma, is one column.
_COLUMN_OF_AMOUNTS = re.compile(r"[^,\n]*[^\W\d][^,\n]*\n+(?:-?[\d.]+(?:,\d+)?(?:\n+|\Z))+")
# How programs keep Excel from dropping a code's zeros.
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')
_NO_SEPARATOR = "\0"


def sheets(content: bytes) -> Iterator[CheckedSheet]:
    """Yields the file's one sheet. Raises InputError if a quote leaves it unclear where a row ends."""
    text = decode(content)
    csv.field_size_limit(MAX_CHARACTERS)
    if stated := _STATED_SEPARATOR.match(text):
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = _separator_of(text[:_SAMPLE_CHARACTERS])
    quoting = _quoting_of(text, separator)
    # A semicolon is chosen where the comma is the decimal sign, but also elsewhere, so it proves nothing.
    sheet = Sheet("", Budget(), decimal_sign=None if separator == ";" else ".")
    for index, row in enumerate(_reader(text, separator, quoting=quoting)):
        fields = (kept[1] if each[:1] == "=" and (kept := _KEPT_AS_TEXT.fullmatch(each)) else each for each in row)
        sheet.add_row(index, [(column, field, "") for column, field in enumerate(fields)])
    yield sheet, (line.replace(separator, " ") for line in io.StringIO(text))


def _reader(text: str, separator: str, *, quoting: bool = True, strict: bool = False) -> Iterator[list[str]]:
    quote = '"' if quoting else None
    return csv.reader(io.StringIO(text), delimiter=separator, quotechar=quote, strict=strict, skipinitialspace=True)


def _separator_of(sample: str) -> str:
    """The separator that divides the greatest share of the rows, and divides them most evenly."""
    if _COLUMN_OF_AMOUNTS.fullmatch(sample.rpartition("\n")[0]):
        return _NO_SEPARATOR
    # Beside another separator, a comma between digits is a part of a number.
    lines = (re.sub(r"(?<=\d),(?=\d)", "", line) if re.search("[\t;]", line) else line for line in sample.split("\n"))
    sample = "\n".join(lines)

    def fit(separator: str) -> float:
        widths = [len(row) for row in islice(filter(None, _reader(sample, separator)), _SAMPLE_ROWS)]
        divided = Counter(width for width in widths if width > 1)
        # In a file of one column, a few texts may hold any of the others.
        is_rare = separator != "," and (3 * divided.total() < len(widths) or divided.total() < min(2, len(widths)))
        return -1 if is_rare or not divided else (divided.total() + max(divided.values())) / len(widths)

    best = max(_SEPARATORS, key=fit)
    return best if fit(best) > 0 else "\t" if "\t" in sample.partition("\n")[0] else ","


def _quoting_of(text: str, separator: str) -> bool:
    """Whether quotes enclose fields. It also counts the cells, so that too large a file is refused at once."""
    budget, line = Budget(), 1
    try:
        for row in _reader(text, separator, strict=True):
            budget.spend(len(row) - row.count(""))
            line += 1 + "".join(row).count("\n")
    except csv.Error:
        if separator == "\t":  # most programs that write tabs quote nothing
            return False
        # A stray quote within a line does no harm. One that is left open would swallow the rows below it.
        if any("\n" in field for row in _reader(text.split("\n", line - 1)[-1] + "\n", separator) for field in row):
            message = f'A quote in the row at line {line} is not closed. Within a quoted field, write a quote as "".'
            raise InputError(Code.CORRUPT, message) from None
    return True
