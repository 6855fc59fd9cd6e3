"""Finds the scale that a table states for its numbers, such as "in thousands" or "£m"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from mineru_spark.core.records import Cell

_FACTORS = {
    1e3: "thousand thousands 000 000s k tausend tsd milliers miles",
    1e5: "lakh lakhs",
    1e6: "million millions m mm mn mio millionen millones",
    1e7: "crore crores",
    1e9: "billion billions bn mrd milliarden milliards",
}
_FACTOR_OF = {word: factor for factor, words in _FACTORS.items() for word in words.split()}
_CURRENCY = r"[$€£¥₹]|\b(?:USD|EUR|GBP|CHF|JPY|RMB|CNY|CAD|AUD|SEK|NOK|DKK|INR|Rs\.?)"
# In "5 Mio. €" the word belongs to one amount.
_NO_NUMBER_BEFORE = r"(?<![\d.,])(?<!\d )"
_SIZES = "(?:thousand|million|billion|lakh|crore)s?"
# Each pattern needs one of these, which are much quicker to look for.
_HINT = re.compile(rf"(?i)thous|taus|tsd|mil|bil|mio|mrd|lakh|crore|000|{_CURRENCY}")
_STATEMENTS = [
    re.compile(each, re.IGNORECASE)
    for each in (
        r"\b(?:in|en) (thousands|millions|billions|lakhs|crores|milliers|milliards|millones)\b",
        r"\bin (tausend|tsd|mio|millionen|mrd|milliarden)\b",
        r"\ben (miles) de\b",
        rf"{_NO_NUMBER_BEFORE}(?:{_CURRENCY}) ?['’]?(000s?|k|m[mn]?|bn|mio|{_SIZES})\b",
        rf"{_NO_NUMBER_BEFORE}\b(tsd|mio|mrd|{_SIZES})\.? (?:of )?(?:{_CURRENCY}|(?:U\.?S\.? )?dollars)",
        r"(?<![\w.,])(?:['’](000s?)\b|\((000s?|thousands|millions|billions)\))",
    )
]
# In prose, "in thousands" may speak of anything. It is about a table in brackets, or after a word for its contents.
_IN_PROSE = re.compile(
    r"(?i)\([^()]*\)|\b(?:amounts|figures|dollars|values|expressed|stated|presented)\b[^.]*|^.{,12}$"
)
_PER_ITEM = re.compile(
    r"(?i)\bper[ -](?:\w+ ){,3}?(?:share|unit|ADS)\b|\bEPS\b|\b(?:exercise|average|share) price|je aktie"
)
_NO_AMOUNTS = re.compile(r"(?i)%|\bpercent|\(in years\)|\(years\)")
_OF_SHARES = re.compile(r"(?i)\b(?:shares|options|number of)\b")
_LEAVES_OUT_SHARES = re.compile(r"(?i)except (?:for )?(?:the )?(?:number of )?shares?\b")
_SCALES_SHARES = re.compile(r"(?i)\bshares?\b.*\bin (?:thous|mill|bill)")
_OF_MONEY = re.compile(rf"(?i)dollars|{_CURRENCY}")


@dataclass(frozen=True)
class Scale:
    """What a statement such as "(dollars in thousands, except per share)" says."""

    factor: float
    # Whether counts of shares and the like are scaled too.
    covers_counts: bool


@lru_cache(maxsize=4096)
def scale_in(text: str) -> Scale | None:
    """The scale that a header or a label states. None if it states none, or several."""
    if not _HINT.search(text):
        return None
    words = {found[found.lastindex or 0].lower() for each in _STATEMENTS for found in each.finditer(text)}
    if len(factors := {_FACTOR_OF[word] for word in words & _FACTOR_OF.keys()}) != 1:
        return None
    is_of_money_alone = _OF_MONEY.search(text) and not _SCALES_SHARES.search(text)
    return Scale(factors.pop(), not (is_of_money_alone or _LEAVES_OUT_SHARES.search(text)))


def set_scales(table: Sequence[Cell], texts_before: Sequence[str]) -> None:
    """Sets `scale` on a table's numbers. `texts_before` are its captions and the paragraphs above it, nearest first."""
    stated = (scale_in(" ".join(_IN_PROSE.findall(text))) for text in texts_before)
    of_table = next(filter(None, stated), None)
    of_columns: dict[int, Scale] = {}
    row_above: list[Cell] = []
    for row in (list(cells) for _, cells in groupby(table, attrgetter("row_index"))):
        statements = _statements_in(row)
        numbers = [cell for cell in row if cell.number is not None and not _is_year(cell)]
        of_row = next((scale for label, scale in statements if label.column_index == 0), None)
        for cell in numbers:
            cell.scale = _factor_for(cell, of_row or of_columns.get(cell.column_index) or of_table)
        # A statement in a row of numbers holds for that row alone. Any other holds for the rows below.
        for cell, scale in () if numbers else statements:
            if _is_for_all_columns(cell, row, row_above):
                of_table, of_columns = scale, {}
            else:
                of_columns |= dict.fromkeys(range(cell.column_index, cell.column_index + cell.column_span), scale)
        row_above = row


def _is_for_all_columns(statement: Cell, row: Sequence[Cell], row_above: Sequence[Cell]) -> bool:
    """Whether a statement stands in the corner, or alone in its row and not under the name of just its own column."""
    if statement.column_index == 0:
        return True
    names = [each for each in row_above if each.column_index and each.text and not re.search(r"\d", each.text)]
    is_under_a_name = len(names) > 1 and any(each.column_index == statement.column_index for each in names)
    return sum(bool(each.text) for each in row) == 1 and (statement.column_span > 1 or not is_under_a_name)


def _statements_in(row: Sequence[Cell]) -> list[tuple[Cell, Scale]]:
    """The cells of a row that state a scale, each with that scale."""
    return [(cell, scale) for cell in row if cell.number is None and (scale := scale_in(cell.text))]


def _is_year(cell: Cell) -> bool:
    """Whether a cell is a year that heads a column, in a row that also holds the table's scale or nothing else."""
    return bool(re.fullmatch(r"(?:19|20)\d\d", cell.text)) and all(map(scale_in, cell.row_header[-1:]))


def _factor_for(cell: Cell, scale: Scale | None) -> float | None:
    """The factor of one number. Percentages, measures and amounts per share are never scaled."""
    if not scale or (cell.unit and not re.search(rf"{_CURRENCY}|kr|Fr|zł|Kč", cell.unit)):
        return None
    # A header that states the scale may also name its exceptions.
    beside, above = ([each for each in names if not scale_in(each)] for names in (cell.row_header, cell.column_header))
    about = " / ".join([*beside, *above])
    if _OF_SHARES.search(about) and not cell.unit:
        return scale.factor if scale.covers_counts else None
    is_unscaled = _PER_ITEM.search(about) or any(map(_NO_AMOUNTS.search, above[-1:]))
    return None if is_unscaled else scale.factor
