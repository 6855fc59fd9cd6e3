"""One way to read a list's items from a document's tables, and whether its sums bear that out."""

from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import combinations

from mineru_spark.extraction.items.columns import Columns
from mineru_spark.extraction.items.rows import ItemRows
from mineru_spark.extraction.sums import CENT, PrintedSums, is_explained

# No country's tax on sales is a larger share.
_HIGHEST_TAX = Decimal("0.28")
# Rules and markup show where a row ends better than alignment does, and a header says more than none.
_PREFERENCE = {"cells": 0.3, "alignment": 0.1, "listing": -1.5}
# Adding up is worth so many fields that fit.
_FOR_ADDING_UP = 2.5


@dataclass
class Section:
    """The items under one header."""

    columns: Columns
    fields: dict[str, tuple[int, float]]
    rows: ItemRows


@dataclass
class Reading:
    """The items of the tables that were found in one way and have the same fields."""

    sums: PrintedSums
    sections: list[Section] = field(default_factory=list)

    @cached_property
    def amounts(self) -> list[Decimal | None]:
        return [each.columns.amount(row) for each in self.sections for row in each.rows.items]

    @property
    def found_by(self) -> str:
        return self.sections[0].columns.table.found_by

    @cached_property
    def blocks(self) -> set[str | None]:
        rows = (row for each in self.sections for row in each.rows.items)
        return {entry.parts[0][0].piece.block.block_id for row in rows for entry in row.entries.values()}

    @property
    def is_plain_table(self) -> bool:
        """Whether it is a stored table and no form, whose items all begin in one column, unlike nested rows."""
        first = self.sections[0].columns
        # A statement may print each day once.
        starts = {max(min(row.entries), first.kinds[0] == "date") for each in self.sections for row in each.rows.items}
        is_form = any(header.endswith(":") for header in first.table.headers)
        return self.found_by == "cells" and len(starts) == 1 and not is_form

    @cached_property
    def fit(self) -> float:
        return max(sum(min(1, fit) for _, fit in each.fields.values()) for each in self.sections)

    @cached_property
    def adds_up(self) -> bool | None:
        """Whether the document's own sums prove that no row is missing or extra. None if it prints none."""
        if (balances := self._follows_balance()) is not None or not (amounts := list(filter(None, self.amounts))):
            return balances
        total, sums = abs(sum(amounts, Decimal(0))), self.sums
        if len(sums.balances) > 1 and (min(amounts) < 0 or not sums.totals):
            return any(total in (abs(a - b), a + b) for a, b in combinations(sums.balances, 2))
        rows = ((each.columns, row) for each in self.sections for _, row in each.rows.sums)
        totals = sums.totals | {abs(amount) for columns, row in rows if (amount := columns.amount(row))}
        others = sums.all - set(map(abs, amounts))
        if not totals:
            return total in others or None
        # A page's subtotal proves nothing of the rows after it, so the largest total must follow from the sum too.
        rest, most_tax = max(sums.totals, default=total) - total, total * _HIGHEST_TAX
        is_printed = any(abs(total - each) <= CENT for each in totals | others)
        if is_printed and (rest <= CENT or (rest <= most_tax and rest in others)):
            return True
        if not sums.totals or (not is_printed and any(each.rows.passed_over for each in self.sections)):
            return False
        return is_explained(rest, [*sums.paid, *sums.charges, *(each for each in sums.taxes if each <= most_tax)])

    def _follows_balance(self) -> bool | None:
        """Whether each printed balance is the one before it plus the amounts between them."""
        balance, moved, steps = None, Decimal(0), list[tuple[Decimal, Decimal]]()
        for section in (each for each in self.sections if each.columns.column_with("balance") is not None):
            columns = section.columns
            rows = [(count - 0.5, row, False) for count, row in section.rows.sums]
            for _, row, is_item in sorted(
                [*rows, *((at, row, True) for at, row in enumerate(section.rows.items))], key=lambda each: each[0]
            ):
                moved += (columns.amount(row) or 0) if is_item else 0
                if (printed := columns.number(row, columns.column_with("balance"))) is not None:
                    # Some statements begin with the latest, and a card's balance is what is owed.
                    steps += [] if balance is None else [(abs(printed - balance), abs(moved))]
                    balance, moved = printed, Decimal(0)
        amounts = [abs(each or 0) for each in self.amounts]
        is_reversed = [change for change, _ in steps] == amounts[:-1]
        return (is_reversed or all(change == own for change, own in steps)) and not moved if steps else None

    @property
    def score(self) -> float:
        """Above all, a reading should add up and have the fields. Then a longer one is better."""
        entries = self.sections[0].rows.items[0].entries.values()
        is_in_doubt = self.found_by == "cells" and any(each.parts[0][0].piece.block.error for each in entries)
        has_header = any(self.sections[0].columns.table.headers)
        preference = _PREFERENCE["listing"] if not has_header else 0 if is_in_doubt else _PREFERENCE[self.found_by]
        return self.fit + _FOR_ADDING_UP * bool(self.adds_up) + preference + min(len(self.amounts), 50) / 200
