"""Tells a table's items from its totals, headings and notes, and gives each item its wrapped lines."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from mineru_spark.extraction.items.columns import Columns
from mineru_spark.extraction.items.tables import Row, figure_in
from mineru_spark.extraction.sums import CENT, is_charge_label, is_sum_label, label_concepts, multiplies

# In lines: the most room above a wrapped line, and how much more room shows that another item begins.
_WRAP_GAP, _WIDER = 0.9, 0.12
# In lines: after so much room, a row must show that it still belongs to the table.
_BREAK = 3


@dataclass
class ItemRows:
    """The items of one table, and what else was found among them."""

    items: list[Row] = field(default_factory=list)
    # The rows of totals and balances, each after so many items.
    sums: list[tuple[int, Row]] = field(default_factory=list)
    # How many rows have an amount and were taken neither for items nor for sums.
    passed_over: int = 0
    # The items beside a line of text that may or may not be theirs.
    unsure_texts: set[int] = field(default_factory=set)


class _Sorter:
    """Goes down a table's rows."""

    def __init__(self, columns: Columns, takes_charges: bool) -> None:
        self.columns, self.takes_charges, self.found = columns, takes_charges, ItemRows()
        self.quantity, self.price = columns.column_with("quantity"), columns.column_with("price")
        self.text, self.day = columns.column_with("description"), columns.column_with("date")
        self.figures = [at for at, kind in enumerate(columns.kinds) if kind == "number"]
        self.waiting: list[Row] = []
        self.sum = Decimal(0)
        # Whether something else has come since the last item: a note or a sum, and another table or the total.
        self.is_broken = self.has_ended = self.hangs_above = False

    def sort(self) -> ItemRows:
        for row in self.columns.table.rows:
            label = self.columns.label_of(row)
            if (row.gap or 0) > _BREAK:
                self._interrupt(ends=False)
            if row.is_other_header:
                self._interrupt(ends=True)
            elif self._is_sum(row, label):
                self.found.sums.append((len(self.found.items), row))
                known = label_concepts(label)[0]
                is_final = not known & {"carried", "balance", "subtotal"} and not is_charge_label(label)
                is_listing = self.columns.table.found_by == "listing" and not is_charge_label(label)
                self._interrupt(ends=bool(self.found.items) and (is_listing or (is_final and row.gap is not None)))
            elif self._has_figures(row) and self._belongs(row):
                self._add(row)
            elif self._has_figures(row) or row.is_across:
                self.found.passed_over += not self.has_ended and self.columns.amount(row) is not None
                if (
                    self.found.items
                    and not self.is_broken
                    and self.text in row.entries
                    and (row.gap or 0) < _WRAP_GAP / 2
                ):
                    self.found.unsure_texts.add(len(self.found.items) - 1)
                self._interrupt(ends=False)
            elif not self.is_broken or row.gap is not None:
                self.waiting.append(row)
        self._interrupt(ends=True)
        return self.found

    def _is_sum(self, row: Row, label: str) -> bool:
        number, amount = self.columns.number, self.columns.amount(row)
        if not any(figure_in(each.text) or re.search(r"\d[.,]\d\d\b", each.text) for each in row.entries.values()):
            return False
        if amount is None and self.columns.amounts and number(row, self.columns.column_with("balance")) is not None:
            return True
        if number(row, self.quantity) is not None and number(row, self.price) is not None:
            return False
        if self.day in row.entries and amount is not None and self.text in row.entries and len(row.entries) > 2:
            return is_sum_label(label) and bool(label_concepts(label)[0] & {"balance", "carried", "total"})
        if is_sum_label(label):
            return True
        if self.day in row.entries or number(row, self.quantity) is not None:
            return not label and self.text is not None and amount == self.sum and len(self.found.items) > 1
        is_their_sum = amount is not None and abs(amount - self.sum) < CENT and (len(self.found.items) > 2 or not label)
        return is_their_sum or (is_charge_label(label) and not self.takes_charges and self.day is None)

    def _has_figures(self, row: Row) -> bool:
        """Whether a row has what begins an item."""
        if self.columns.amounts:
            is_counted = self.columns.number(row, self.quantity) is not None and self.text in row.entries
            is_unread = any(re.search(r"\d", row.entries[at].text) for at in self.columns.amounts if at in row.entries)
            return self.columns.amount(row) is not None or is_counted or (is_unread and row.gap is None)
        if row.gap is None:
            typed = [at for at in self.figures if at in row.entries]
            return len(row.entries) > 1 and (not typed or any(self.columns.number(row, at) is not None for at in typed))
        keys = [at for at, kind in enumerate(self.columns.kinds) if kind in ("number", "date")]
        is_typed = any(re.match(r"\W?\d", row.entries[at].text) for at in keys if at in row.entries)
        return len(row.entries) > 1 and (is_typed if keys else 0 in row.entries)

    def _belongs(self, row: Row) -> bool:
        """After a break, an item must have a figure wherever all before it have one."""
        items, number = self.found.items, self.columns.number
        if self.columns.table.found_by == "listing":
            return not self.has_ended
        factors = [number(row, at) or Decimal(0) for at in self.columns.factors]
        if factors and all(factors) and multiplies(*factors):
            return True
        if not items or not (self.is_broken or row.is_across):
            return not self.has_ended and not (row.is_across and len(row.entries) < 3)
        usual = [at for at in self.figures if all(number(each, at) is not None for each in items[-5:])]
        if any(number(row, at) is None for at in usual) or len(row.entries) < min(
            len(each.entries) for each in items[-5:]
        ) - (len(usual) > 2):
            return False
        return not self.has_ended

    def _add(self, row: Row) -> None:
        items, lines = self.found.items, self.waiting
        gaps = [each.gap or 0 for each in (*lines, row)]
        widest = max(range(len(gaps)), key=lambda at: (gaps[at], at))
        lacks_text = self.text is not None and self.text not in row.entries
        if row.gap is None:
            cut = len(lines) - bool(lines and lacks_text)
        elif not items or self.is_broken:
            cut = max((at + 1 for at, gap in enumerate(gaps[1:]) if gap > _WRAP_GAP), default=0)
            is_heading = lines and not lacks_text and _is_bold(lines[-1]) != _is_bold(row)
            cut = len(lines) if is_heading or (items and not (self.hangs_above or lacks_text)) else cut
            self.hangs_above |= not items and cut < len(lines) and not lacks_text
        elif gaps[widest] - min(gaps) > _WIDER:
            cut = widest
        else:
            cut = 0 if self.hangs_above else len(lines) - bool(lines and lacks_text)
            self.found.unsure_texts |= {len(items) - 1, len(items)} if lines and not lacks_text else set()
        self.waiting = lines[:cut]
        self._give_to_last()
        item = Row({}, row.gap)
        for each in (*lines[cut:], row):
            self._extend(item, each)
        item.entries |= {
            at: entry for at, entry in row.entries.items() if self.columns.kinds[at] != "text" and at != self.text
        }
        if cut < len(lines) and not lacks_text and not items:
            self.found.unsure_texts.add(0)
        items.append(item)
        self.sum += self.columns.amount(item) or 0
        self.is_broken = self.has_ended = False

    def _give_to_last(self) -> None:
        """Adds the waiting lines to the last item, as far as they go on from it."""
        items, lines, self.waiting = self.found.items, self.waiting, []
        for row in lines if items and not self.is_broken else ():
            first = next(iter(row.entries.values()), None)
            if not first or (row.gap or 0) > _WRAP_GAP:
                break
            is_indented = any(_is_indented(row, items[-1], at) for at in row.entries)
            if (
                (row.gap is None and not first.text[0].islower())
                or (_is_bold(row) > _is_bold(items[-1]))
                or is_indented
            ):
                self.found.unsure_texts.add(len(items) - 1)
                break
            self._extend(items[-1], row)

    def _extend(self, item: Row, row: Row) -> None:
        for at, entry in row.entries.items():
            if at not in item.entries:
                item.entries[at] = entry
            elif self.columns.kinds[at] == "text" or at == self.text:
                item.entries[at] = item.entries[at].joined(entry)

    def _interrupt(self, *, ends: bool) -> None:
        self._give_to_last()
        self.is_broken = bool(self.found.items)
        self.has_ended |= ends


def _is_bold(row: Row) -> bool:
    return all(entry.parts[0][0].piece.span.bold for entry in row.entries.values())


def _is_indented(row: Row, item: Row, at: int) -> bool:
    """Whether a row has a labelled note, set in from the item's text."""
    own = row.entries[at]
    return (
        at in item.entries and ":" in own.text and own.parts[0][0].piece.x0 > item.entries[at].parts[0][0].piece.x0 + 1
    )


def item_rows(columns: Columns) -> ItemRows:
    """A table's items. Shipping, discounts and the like count among them only if the subtotal holds them."""
    found = _Sorter(columns, takes_charges=False).sort()
    if any(is_charge_label(columns.label_of(row)) for _, row in found.sums):
        other = (sorter := _Sorter(columns, takes_charges=True)).sort()
        nets = (row for _, row in other.sums if label_concepts(columns.label_of(row))[0] & {"subtotal", "net"})
        is_among_items = any(
            0 < count < len(found.items) and is_charge_label(columns.label_of(row)) for count, row in found.sums
        )
        if is_among_items or any(columns.amount(row) == sorter.sum for row in nets):
            return other
    return found
