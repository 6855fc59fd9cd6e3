"""What a table's columns hold, going by their headers, their contents and their arithmetic."""

import re
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import permutations

from mineru_spark.extraction.items.tables import ItemTable, Row, figure_in
from mineru_spark.extraction.items.values import EntryReader, date_in
from mineru_spark.extraction.page_text import DocumentText
from mineru_spark.extraction.schema import SchemaField
from mineru_spark.extraction.sums import is_sum_label, multiplies
from mineru_spark.extraction.thesaurus import concepts_of, words_of
from mineru_spark.extraction.typed import bare

# The part that a column plays, with the concepts that name it. The first that fits counts.
_ROLES = {
    "debit": "debit", "credit": "credit", "balance": "balance", "date": "date period", "quantity": "quantity",
    "discount": "discount", "tax": "tax", "price": "price", "amount": "amount total net gross subtotal",
    "description": "description", "code": "number", "unit": "unit", "text": "product name", "position": "line",
    "delivered": "delivery",
}  # fmt: skip
_FLOWS = {"debit": -1, "credit": 1}
NUMERIC_ROLES = frozenset({"debit", "credit", "balance", "quantity", "discount", "tax", "price", "amount"})
_FIRST_POSITIONS = (["1", "2"], ["10", "20"])
_ROWS_SAMPLED, _MOST_FACTORS = 12, 8


@lru_cache(maxsize=1 << 12)
def role_of(name: str) -> str | None:
    """The part that a column or a field with this name plays in a table of items."""
    named = set(concepts_of(name))
    if "price" in named and (named & {"total", "line"} or {"extended", "ext"} & set(words_of(name))):
        return "amount"
    if named >= {"unit", "amount"} or ("price" in named and named.isdisjoint({"tax", "discount", "percent"})):
        return "price"
    return next((role for role, concepts in _ROLES.items() if not named.isdisjoint(concepts.split())), None)


def role_of_field(wanted: SchemaField) -> str | None:
    role = role_of(wanted.name) or role_of(wanted.description)
    if wanted.type == "string" and {"sku", "part"} & set(words_of(wanted.name)):
        return "code"
    return "description" if role == "text" else role


class Columns:
    """The columns of one table, and the values in them."""

    def __init__(self, table: ItemTable, text: DocumentText) -> None:
        self.table, self.reader = table, EntryReader(text)
        rows = [row for row in table.rows[:200] if len(row.entries) > 1 and not row.is_across]
        rows = [row for row in rows if not is_sum_label(self.label_of(row))] or rows
        rows = [row for row in rows if any(figure_in(each.text) for each in row.entries.values())] or rows
        most = max((len(row.entries) for row in rows[:3]), default=0)
        self.sample = [row for row in rows if len(row.entries) >= most - 1][:_ROWS_SAMPLED]
        self.kinds = [self._kind(at) for at in range(len(table.headers))]
        self.roles = [self._role(at) for at in range(len(table.headers))]
        self.factors = self._factors()
        for at, role in zip(self.factors, ("quantity", "price", "amount"), strict=False):
            self.roles[at] = role
        texts = [at for at, kind in enumerate(self.kinds) if kind == "text" and self.roles[at] in (None, "text")]
        if texts and "description" not in self.roles:
            self.roles[max(texts, key=lambda at: sum(map(str.isalpha, "".join(self._texts(at)))))] = "description"
        self.roles = ["code" if role == "text" else role for role in self.roles]

    @staticmethod
    def label_of(row: Row) -> str:
        """A row's text without its figures."""
        return " ".join(each.text for each in row.entries.values() if not figure_in(each.text))

    @cached_property
    def amounts(self) -> dict[int, int]:
        """The columns that give an item's amount, each with its sign: those of debits and credits, or else one."""
        flows = {at: _FLOWS[role] for at, role in enumerate(self.roles) if role in _FLOWS}
        own = [at for at, role in enumerate(self.roles) if role == "amount"]
        if not any(self.table.headers):
            own += [at for at, kind in enumerate(self.kinds) if kind == "number"]
        return dict.fromkeys(self.factors[2:] or own[-1:], 1) or flows

    def key_of(self, at: int) -> str:
        """What a column is known by in other documents: its header, or else its position."""
        return bare(self.table.headers[at]) or f"column {at + 1} of {len(self.roles)}"

    def number(self, row: Row, at: int | None) -> Decimal | None:
        entry = row.entries.get(at) if at is not None else None
        return Decimal(value) if entry and (value := self.reader.number(entry.text)[0]) else None

    def amount(self, row: Row) -> Decimal | None:
        found = (
            sign * abs(number) if sign < 0 else number
            for at, sign in self.amounts.items()
            if (number := self.number(row, at)) is not None
        )
        return max(found, key=abs, default=None)

    def column_with(self, role: str) -> int | None:
        return next((at for at in (*self.factors, *range(len(self.roles))) if self.roles[at] == role), None)

    def _texts(self, at: int) -> list[str]:
        return [row.entries[at].text for row in self.sample if at in row.entries]

    def _kind(self, at: int) -> str | None:
        if not (texts := self._texts(at)):
            return None
        if 2 * sum(bool(len(text) < 24 and date_in(text)[0]) for text in texts) > len(texts):
            return "date"
        return "number" if 2 * sum(bool(figure_in(text)) for text in texts) > len(texts) else "text"

    def _role(self, at: int) -> str | None:
        role, kind, texts = role_of(self.table.headers[at]), self.kinds[at], self._texts(at)
        if kind == "date":
            return "date"
        counts_up = any(
            [each.strip(".").lstrip("0") for each in texts[:2]] == first[: len(texts)] for first in _FIRST_POSITIONS
        )
        if kind == "number" and role in ("code", "text") and counts_up:
            return "position"
        if kind == "number" and role == "unit":
            return "quantity"
        if kind == "number" and all("%" in each for each in texts):
            return role if role in ("tax", "discount") else "percent"
        if role == "tax" and role_of(re.sub(r"(?i)\(.*\)", "", self.table.headers[at])) == "amount":
            return "amount"
        # Elsewhere these words name a credit note and a sum paid in advance.
        if bare(self.table.headers[at]) in ("gutschrift", "gutschriften", "deposit", "deposits"):
            return "credit" if "debit" in map(role_of, self.table.headers) else role
        return None if kind == "text" and role in NUMERIC_ROLES else role

    def _factors(self) -> tuple[int, ...]:
        """The columns of quantity, price and amount, if most rows multiply."""
        own = [at for at, kind in enumerate(self.kinds) if kind == "number"]
        own = [at for at in own if self.roles[at] in (None, "quantity", "price", "amount", "unit", "code")][
            -_MOST_FACTORS:
        ]
        numbers = [{at: self.number(row, at) for at in own} for row in self.sample]
        best: tuple[float, tuple[int, ...]] = (0, ())
        for three in permutations(own, 3):
            rows = [
                (q, p, a) for row in numbers if (q := row[three[0]]) and (p := row[three[1]]) and (a := row[three[2]])
            ]
            if rows and 2 * (right := sum(multiplies(*row) for row in rows)) >= len(rows):
                named = sum(
                    self.roles[at] == role for at, role in zip(three, ("quantity", "price", "amount"), strict=True)
                )
                is_whole, is_in_order = all(row[0] % 1 == 0 for row in rows), three[0] < three[1] < three[2]
                best = max(best, (2 * right / len(rows) + named + 0.4 * is_whole + 0.3 * is_in_order, three))
        return best[1]
