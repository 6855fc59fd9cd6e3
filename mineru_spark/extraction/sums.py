"""The sums that a document prints, and what it adds to them or takes off."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

from mineru_spark.extraction.schema import SchemaField
from mineru_spark.extraction.single_values.candidates import Candidate
from mineru_spark.extraction.single_values.pools import Pools
from mineru_spark.extraction.thesaurus import CONCEPTS, concepts_of

CENT = Decimal("0.01")
# What changes a sum between the lines and the total, apart from tax.
CHARGES = frozenset({"discount", "shipping", "rounding", "tip", "commission"})
_SUMS = frozenset({"total", "subtotal", "carried"})
# These also begin the names of goods, as in "Tax advice", so they name a sum only if no other word is there.
_OTHER_SUMS = frozenset({"balance", "net", "gross", "tax", "due", "cash", "change", "paid", "rounding"})
_NOT_OF_ALL_LINES = frozenset({"quantity", "price", "debit", "credit", "end", "start"})
_CHARGE_WORDS = re.compile(r"(?i)\b(?:fees?|charges?|surcharges?|handling|delivery|zuschl\w+|abschl\w+|frais|gastos)\b")
_FIGURE_OR_CURRENCY = re.compile(r"\S*\d\S*|\b(?:EUR|USD|GBP|CHF|RM)\b")
# More amounts than these could explain any difference.
_MOST_ADJUSTMENTS = 7
ANY_NUMBER = SchemaField("", "number", sql_type="double")


@lru_cache(maxsize=1 << 13)
def label_concepts(label: str) -> tuple[frozenset[str], int]:
    """The concepts that a label names, and how many other words it has."""
    words = set(concepts_of(_FIGURE_OR_CURRENCY.sub(" ", label)))
    return frozenset(words & CONCEPTS), sum(len(each) > 1 for each in words - CONCEPTS)


def is_sum_label(label: str) -> bool:
    """Whether a row with this text gives a total, a tax, a balance or a sum carried forward."""
    known, others = label_concepts(label)
    if known & {"product"} and not known & _SUMS:
        return False
    is_balance = "balance" in known and known & {"start", "end", "original"}
    return bool(others <= 1 and (known & _SUMS or is_balance)) or bool(not others and known & _OTHER_SUMS)


def is_charge_label(label: str) -> bool:
    """Whether a row with this text gives a discount, the cost of shipping or the like."""
    known, others = label_concepts(label)
    return others <= 1 and bool(known & CHARGES or _CHARGE_WORDS.search(label))


class PrintedSums:
    """A document's amounts, by what their labels call them."""

    def __init__(self, pools: Pools) -> None:
        self.all, self.totals, self.balances = set[Decimal](), set[Decimal](), set[Decimal]()
        self.charges, self.taxes, self.paid = list[Decimal](), list[Decimal](), list[Decimal]()
        for each in (each for each in pools.of(ANY_NUMBER) if "%" not in each.text):
            self.all.add(amount := abs(Decimal(each.value)))
            if not amount or not re.search(r"[$€£¥₹]|[.,]\d\d", each.text + each.before[-2:]):
                continue
            known = label_concepts(label := _label_of(each))[0]
            if "balance" in known and "due" not in known and len(self.balances) < _MOST_ADJUSTMENTS:
                self.balances.add(amount)
            if is_charge_label(label) or (known & CHARGES and len(label) < 40):
                self.charges.append(amount)
            elif known & {"paid", "original"}:
                self.paid.append(amount)
            elif "tax" in known and not known & {"net", "gross", "subtotal"}:
                self.taxes.append(amount)
            elif known & (_SUMS | {"due", "net", "gross"}) and is_sum_label(label) and not known & _NOT_OF_ALL_LINES:
                self.totals.add(amount)


def is_explained(difference: Decimal, adjustments: Iterable[Decimal], tolerance: Decimal = CENT) -> bool:
    """Whether some of these amounts, each added or taken off, make up a difference."""
    reachable = {Decimal(0)}
    for amount in list(dict.fromkeys(filter(None, adjustments)))[-_MOST_ADJUSTMENTS:]:
        reachable |= {each + sign * amount for each in reachable for sign in (1, -1)}
    return any(abs(difference - each) <= tolerance for each in reachable)


def multiplies(quantity: Decimal, price: Decimal, amount: Decimal) -> bool:
    """Whether an amount is a quantity times a price, whatever their signs, allowing for a price that was rounded."""
    rounding = min(abs(quantity) * CENT / 2, abs(amount) / 200)
    return abs(abs(quantity * price) - abs(amount)) <= CENT + rounding


def _label_of(number: Candidate) -> str:
    """The nearest words to the left of a number, or else its label in `fields`."""
    line, start, _ = number.parts[0]
    texts = [line.text[:start], *(each.text for each in (line.left, line.left and line.left.left) if each)]
    return next((text for text in texts if label_concepts(text) != (frozenset(), 0)), number.label)
