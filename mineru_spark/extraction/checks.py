"""Checks a record's values against each other: its sums, its products, the order of its dates and an IBAN's digits."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import permutations

from mineru_spark.extraction.e_invoices.field_terms import kind_of, term_of
from mineru_spark.extraction.e_invoices.reading import EInvoice
from mineru_spark.extraction.items.columns import role_of_field
from mineru_spark.extraction.meaning import meaning_of
from mineru_spark.extraction.records import Citation, Citations, ValueSource, split_path
from mineru_spark.extraction.schema import Schema, SchemaField
from mineru_spark.extraction.single_values.pools import Pools
from mineru_spark.extraction.sums import ANY_NUMBER, CENT, CHARGES, PrintedSums, is_explained, multiplies

# The share of a value's doubt that is left when it passes. Wrong amounts hardly add up, another party's IBAN has
# right digits too, and wrong dates are often in order.
_AFTER_SUM, _AFTER_IBAN, _AFTER_ORDER = 0.2, 0.5, 0.9
# A value that fails is at most this likely to be right.
_FAILED = 0.5
_MOST_BESIDE = 20


@dataclass
class _Result:
    is_passed: bool
    values: list[Citation]
    # What is wrong if it failed.
    fault: str
    doubt_left: float = _AFTER_SUM


def check_values(citations: Citations, schema: Schema, pools: Pools, invoice: EInvoice | None) -> None:
    """Flags the values that fail a check, and raises the confidence of the others that it covers."""
    results = list(_Checker(citations, schema, pools, invoice or EInvoice()).results())
    for result in sorted(results, key=lambda each: not each.is_passed):
        for citation in (each for each in result.values if each.source != ValueSource.CORRECTION):
            if not result.is_passed:
                citation.confidence = min(citation.confidence, _FAILED)
                citation.flag(f"A check failed: {result.fault}.")
            elif not citation.needs_review:
                odds = citation.confidence / result.doubt_left
                citation.confidence = round(odds / (odds + 1 - citation.confidence), 3)


def has_right_digits(iban: str) -> bool:
    plain = re.sub(r"[\s.-]", "", iban).upper()
    if not re.fullmatch(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}", plain):
        return False
    return int("".join(str(int(each, 36)) for each in plain[4:] + plain[:4])) % 97 == 1


def _number(citation: Citation) -> Decimal:
    return Decimal(citation.value or 0)


class _Checker:
    def __init__(self, citations: Citations, schema: Schema, pools: Pools, invoice: EInvoice) -> None:
        self.citations, self.schema, self.pools, self.invoice = citations, schema, pools, invoice
        self.single = {each: own for each in schema if not each.is_list and (own := citations[each.name][0]).value}
        self.by_term = {term_of(each): own for each, own in reversed(self.single.items())}
        self.sums = PrintedSums(pools) if self.by_term.keys() & {"subtotal", "net", "total", "due"} else None

    def results(self) -> Iterator[_Result]:
        yield from self._net_and_tax()
        yield from self._dates(self.single)
        if (issued := self.by_term.get("date")) and (due := self.by_term.get("due_date")):
            yield _in_order(issued, due)
        for wanted in self.schema:
            if wanted.type == "string" and meaning_of(wanted).is_about("iban"):
                for own in (each for each in self.citations[wanted.name] if each.value):
                    yield _Result(has_right_digits(str(own.value)), [own], "the IBAN's digits are wrong", _AFTER_IBAN)
            if wanted.items:
                yield from self._items(wanted)

    def _adjustments(self, *, with_tax: bool, with_paid: bool) -> list[Decimal]:
        """What the page, the XML and the record say is added or taken off."""
        terms = ["discount", "charges", "rounding"] + ["tax"] * with_tax + ["paid"] * with_paid
        found = [*self.sums.charges, *self.sums.taxes * with_tax, *self.sums.paid * with_paid] if self.sums else []
        found += [abs(Decimal(self.invoice.values[term])) for term in terms if term in self.invoice.values]
        own = (
            own
            for each, own in self.single.items()
            if each.type == "number" and (term_of(each) in terms or meaning_of(each).is_about(*CHARGES))
        )
        return found + [abs(_number(each)) for each in own]

    def _net_and_tax(self) -> Iterator[_Result]:
        net, tax = self.by_term.get("net") or self.by_term.get("subtotal"), self.by_term.get("tax")
        total = self.by_term.get("total") or self.by_term.get("due")
        if not (net and tax and total):
            return
        rest = _number(total) - _number(net) - _number(tax)
        # A subtotal may have the tax in it, as on a till's receipt.
        rests = [rest] + [rest + _number(tax)] * ("net" not in self.by_term)
        adjustments = self._adjustments(with_tax=False, with_paid="total" not in self.by_term)
        is_proof = abs(rest) <= CENT and 0 < abs(_number(tax)) < abs(_number(net))
        fault = f"{net.field} plus {tax.field} is {_number(net) + _number(tax):f}, but {total.field} is {total.value}"
        is_passed = any(is_explained(each, adjustments) for each in rests)
        yield _Result(is_passed, [net, tax, total], fault, _AFTER_SUM if is_proof else 1)

    def _dates(self, values: dict[SchemaField, Citation]) -> Iterator[_Result]:
        dates = [each for each in values if each.type == "date"]
        for first, last in permutations(dates, 2):
            starts, ends = meaning_of(first).named - {"date"}, meaning_of(last).named - {"date"}
            if starts - ends in ({"start"}, {"effective"}) and ends - starts == {"end"}:
                yield _in_order(values[first], values[last])

    def _items(self, wanted: SchemaField) -> Iterator[_Result]:
        fields, rows = {each.name: each for each in wanted.items}, defaultdict[int, dict[SchemaField, Citation]](dict)
        for citation in self.citations[wanted.name]:
            _, at, name = split_path(citation.field)
            if at is not None and citation.value:
                rows[at][fields[name]] = citation
        numbers = [each for each in wanted.items if kind_of(each) == "number"]
        roles = {role_of_field(each): each for each in reversed(numbers)}
        roles |= {term_of(each, of_line=True): each for each in reversed(numbers)}
        for at, row in rows.items():
            yield from self._dates(row)
            three = [row[roles[role]] for role in ("quantity", "price", "amount") if roles.get(role) in row]
            if len(three) == 3:
                yield self._product(three, at)
        amounts = [row[roles["amount"]] for row in rows.values() if roles.get("amount") in row]
        # Only what is sold adds up to a total, and not a list of taxes or of payments.
        is_sold = roles.keys() & {"quantity", "price"} or meaning_of(wanted).is_about("line", "product")
        if amounts and is_sold and not meaning_of(wanted).is_about("tax", "payment", "discount"):
            yield from self._sum(wanted, amounts)

    def _product(self, three: list[Citation], at: int) -> _Result:
        quantity, price, amount = map(_number, three)
        fault = f"{three[0].field} times {three[1].field} is {quantity * price:f}, but {three[2].field} is {amount:f}"
        if multiplies(quantity, price, amount):
            return _Result(True, three, fault, 1 if quantity == 1 else _AFTER_SUM)
        if three[2].source == ValueSource.EMBEDDED and at < len(self.invoice.lines):
            line = self.invoice.lines[at]
            basis = Decimal(line.get("price_basis", 1)) or 1
            return _Result("adjustment" in line or multiplies(quantity, price / basis, amount), three, fault, 1)
        # The row may print a discount or a tax, as an amount or in per cent, or how many units the price is for.
        prices = [price]
        for other in self._beside(three):
            prices += [price * (1 + sign * other / 100) for sign in (1, -1)] + [price - other]
            prices += [price + sign * other / quantity for sign in (1, -1) if quantity]
            prices += [price / other] if other in (10, 100, 1000) else []
        return _Result(any(multiplies(quantity, each, amount) for each in prices), three, fault, 1)

    def _beside(self, row: list[Citation]) -> list[Decimal]:
        """The other numbers that are printed in line with a row's amount."""
        own = [abs(_number(each)) for each in row]
        if own[-1] not in self._rows_with:
            return []
        found = Counter(self._rows_with[own[-1]]) - Counter(own)
        return list(found)[:_MOST_BESIDE]

    @cached_property
    def _rows_with(self) -> dict[Decimal, list[Decimal]]:
        """For each number, all those on the lines that print it."""
        rows, found = defaultdict(list), defaultdict[Decimal, list[Decimal]](list)
        for each in self.pools.of(ANY_NUMBER):
            line = each.line
            while line.left:
                line = line.left
            rows[line].append(abs(Decimal(each.value)))
        for row in rows.values():
            for number in set(row):
                found[number] += row[:_MOST_BESIDE]
        return found

    def _sum(self, wanted: SchemaField, amounts: list[Citation]) -> Iterator[_Result]:
        total, tolerance = sum(map(_number, amounts), Decimal(0)), CENT * max(1, len(amounts) // 2)
        sums = {term: own for term in ("subtotal", "net", "total", "due") if (own := self.by_term.get(term))}
        for own in (own for own in sums.values() if abs(_number(own) - total) <= tolerance):
            yield _Result(True, [own], "", _AFTER_SUM if len(amounts) > 1 and own is next(iter(sums.values())) else 1)
            yield _Result(True, amounts, "", _AFTER_SUM)
            return
        for term, own in list(sums.items())[:1]:
            adjustments = self._adjustments(with_tax=term in ("total", "due"), with_paid=term == "due")
            fault = f"the amounts of {wanted.name} add up to {total:f}, but {own.field} is {own.value}"
            yield _Result(is_explained(_number(own) - total, adjustments, tolerance), [*amounts, own], fault, 1)


def _in_order(first: Citation, last: Citation) -> _Result:
    fault = f"{last.field} is before {first.field}"
    return _Result(str(first.value) <= str(last.value), [first, last], fault, _AFTER_ORDER)
