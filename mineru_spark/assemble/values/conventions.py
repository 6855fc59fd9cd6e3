"""How a document writes its numbers and dates, as far as its own text shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from mineru_spark.assemble.values.dates import MONTH_FIRST, dates_in, orders_of
from mineru_spark.assemble.values.numbers import COMMA, POINT, PrintedNumber, amounts_in, decimal_sign_of

# Signs of a document whose decimal sign is a point. A bare "$" is none, since much of Latin America writes "$1.250".
_AMERICAN_OR_BRITISH = re.compile(
    r"£ ?\d|\bUS\$|\bU\.S\. [Dd]ollars|\b[Ii]n (?:[Tt]housands|[Mm]illions)[),]"
    r"|\b(?:January|February|March|April|May|June|July|August|September|October|November|December) \d\d?, ?\d{4}"
)
# Common words that only English has. It takes a few of them, since any language borrows one.
_ENGLISH = re.compile(
    r"(?i)\b(?:the|and|with|from|that|are|were|this|other|year|amount|invoice|quantity|number|assets|current|income)\b"
)
_LEAST_ENGLISH_WORDS = 3


@dataclass(frozen=True)
class Conventions:
    """What settles a document's ambiguous numbers and dates."""

    decimal_sign: str | None
    # For each separator, whether the day or the month comes first.
    date_orders: dict[str, str | None]
    is_english: bool = False

    def last_resort(self, figures: Sequence[PrintedNumber]) -> str | None:
        """The decimal sign of numbers that nothing else settles: in English, a comma groups thousands."""
        return POINT if self.is_english and all(COMMA in each.digits for each in figures if each.is_ambiguous) else None


def conventions_of(prose: Sequence[str], cell_texts: Sequence[str], figures: list[PrintedNumber]) -> Conventions:
    """The conventions that the text outside tables, the text of cells and the cells' numbers show."""
    everything = "\n".join([*prose, *cell_texts])
    orders = orders_of(dates_in(everything))
    figures = figures + [amount for text in prose for amount in amounts_in(text)]
    if any(figure.decimal_sign for figure in figures):
        return Conventions(decimal_sign_of(figures), orders)
    is_american_or_british = MONTH_FIRST in orders.values() or _AMERICAN_OR_BRITISH.search(everything)
    english = {word[0].lower() for word in islice(_ENGLISH.finditer(everything), 100)}
    return Conventions(POINT if is_american_or_british else None, orders, len(english) >= _LEAST_ENGLISH_WORDS)
