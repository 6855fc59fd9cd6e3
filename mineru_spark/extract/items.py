"""Reads a list of objects, such as an invoice's lines, from the tables that fit it best."""

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, partial

from mineru_spark.extract.aligned_tables import aligned_tables, printed_rows
from mineru_spark.extract.citing import flag_if_misread, place
from mineru_spark.extract.item_columns import SURE_FIT, Columns, TaughtColumns, names_columns, role_of_field
from mineru_spark.extract.item_rows import ItemRows, item_rows
from mineru_spark.extract.item_tables import Entry, ItemTable, Row, figure_in, tables_of_cells
from mineru_spark.extract.listings import listings
from mineru_spark.extract.page_text import DocumentText
from mineru_spark.extract.pools import Pools
from mineru_spark.extract.records import Citation, ValueSource
from mineru_spark.extract.schema import SchemaField
from mineru_spark.extract.sums import CENT, PrintedSums, is_explained
from mineru_spark.extract.typed import bare

# The chance that a list has all its rows and no others: when its amounts add up to what the document prints, when it is
# a sound table with nothing to add up, when only alignment speaks for it, and when something speaks against it.
_ADDS_UP, _SOUND, _UNPROVEN, _DOUBTFUL = 0.98, 0.93, 0.75, 0.4
# The chance that a part is right although its column or its lines are in doubt.
_UNSURE_PART = 0.7
# No country's tax on sales is a larger share.
_HIGHEST_TAX = Decimal("0.28")
# Rules and markup show where a row ends better than alignment does, and a header says more than none.
_PREFERENCE = {"cells": 0.3, "alignment": 0.1, "listing": -0.9}


@dataclass
class _Section:
    """The items under one header."""

    columns: Columns
    fields: dict[str, tuple[int, float]]
    rows: ItemRows


@dataclass
class _Reading:
    """The items of the tables that were found in one way and have the same fields."""

    sums: PrintedSums
    sections: list[_Section] = field(default_factory=list)

    @cached_property
    def amounts(self) -> list[Decimal | None]:
        return [each.columns.amount(row) for each in self.sections for row in each.rows.items]

    @property
    def found_by(self) -> str:
        return self.sections[0].columns.table.found_by

    @cached_property
    def fit(self) -> float:
        return max(sum(min(1, fit) for _, fit in each.fields.values()) for each in self.sections)

    @cached_property
    def adds_up(self) -> bool | None:
        """Whether the document's own sums prove that no row is missing or extra. None if it prints none."""
        if (balances := self._follows_balance()) is not None or not any(self.amounts):
            return balances
        own = [
            abs(amount) for each in self.sections for _, row in each.rows.sums if (amount := each.columns.amount(row))
        ]
        total, sums = abs(sum(filter(None, self.amounts), Decimal(0))), self.sums
        printed = (
            sums.totals
            | set(own)
            | (sums.all - set(map(abs, filter(None, self.amounts))) if len(self.amounts) > 1 else set())
        )
        if not sums.totals and not own:
            return total in printed or None
        is_printed = any(abs(total - each) <= CENT for each in printed)
        # A page's subtotal proves nothing of the rows after it, so the largest total must follow from the sum too.
        rest = max(sums.totals, default=total) - total
        if is_printed and (rest <= CENT or (rest <= total * _HIGHEST_TAX and rest in sums.all)):
            return True
        return bool(sums.totals) and is_explained(rest, [*sums.paid, *sums.charges, *sums.taxes])

    def _follows_balance(self) -> bool | None:
        """Whether each printed balance is the one before it plus the amounts between them."""
        balance, moved, steps = None, Decimal(0), []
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
        is_misread = any(
            row.entries[at].parts[0][0].piece.block.error
            for row in self.sections[0].rows.items[:1]
            for at in row.entries
        )
        size = min(len(self.amounts), 50) / 100
        return (
            self.fit
            + 2.5 * bool(self.adds_up)
            + _PREFERENCE[self.found_by]
            - 0.3 * (is_misread and self.found_by == "cells")
            + size
        )


def item_tables(wanted: SchemaField, text: DocumentText, taught: TaughtColumns) -> list[ItemTable]:
    """Every table that may hold the items. Most rows are in several."""
    is_header, rows = partial(names_columns, wanted=wanted, taught=taught), printed_rows(text)
    found = (*tables_of_cells(text, is_header), *aligned_tables(rows, is_header), *listings(rows))
    return [table for table in found if table.rows]


def cite_items(wanted: SchemaField, pools: Pools, taught: TaughtColumns) -> list[Citation]:
    """The citations of each part of each item, or one for a list with no items."""
    source = ValueSource.EXAMPLES if taught.votes else ValueSource.SCHEMA
    if not (readings := _readings(wanted, pools, taught)):
        has_figures = sum(bool(figure_in(line.text)) for line in pools.text.lines) > 2 or pools.text.document.cells
        return [Citation(wanted.name, source=source, confidence=_DOUBTFUL if has_figures else _SOUND)]
    best = max(readings, key=lambda each: each.score)
    chance, reason = _completeness(best, readings, pools.text)
    citations, count = [], 0
    for section in best.sections:
        for at in range(len(section.rows.items)):
            for each in wanted.items:
                citation = Citation(f"{wanted.name}[{count}].{each.name}", source=source, confidence=1.0)
                _fill(citation, each, section, at)
                citation.confidence = round(min(citation.confidence, chance, taught.trust), 3)
                if reason:
                    citation.flag(reason)
                citations.append(citation)
            count += 1
    return citations


def _readings(wanted: SchemaField, pools: Pools, taught: TaughtColumns) -> list[_Reading]:
    sums = PrintedSums(pools)
    readings: dict[object, _Reading] = defaultdict(lambda: _Reading(sums))
    for table in item_tables(wanted, pools.text, taught):
        fields = (columns := Columns(table, pools.text)).fields(wanted, taught)
        if len(columns.amounts) > 1:  # debits and credits make one signed amount
            fields = {it.name: (-1, SURE_FIT) for it in wanted.items if role_of_field(it) == "amount"} | fields
        if len(fields) >= min(2, len(wanted.items)) and (rows := item_rows(columns)).items:
            readings[table.found_by, frozenset(fields)].sections.append(_Section(columns, fields, rows))
    found = list(readings.values())
    # Tables with the same fields need not be one list, as when a summary follows the items.
    return found + [
        _Reading(sums, each.sections[:1]) for each in found if len(each.sections) > 1 and each.adds_up is False
    ]


def _completeness(best: _Reading, readings: list[_Reading], text: DocumentText) -> tuple[float, str | None]:
    """The chance that no row is missing or extra, and the reason for a doubt."""
    if best.adds_up:
        return _ADDS_UP, None
    if best.adds_up is False:
        return _DOUBTFUL, "Rows may be missing or extra: the amounts do not add up to the sums that are printed."
    others = [
        each for each in readings if each is not best and each.fit >= 0.75 * best.fit and each.found_by != "listing"
    ]
    is_rivalled = any(each.found_by == best.found_by or len(each.amounts) != len(best.amounts) for each in others)
    if is_rivalled or text.is_partly_unread or any(each.rows.passed_over for each in best.sections):
        return _DOUBTFUL, "Rows may be missing or extra, and no sum is printed to check them by."
    return _SOUND if best.found_by == "cells" else _UNPROVEN, None


def _fill(citation: Citation, wanted: SchemaField, section: _Section, index: int) -> None:
    """Gives one part of an item its value and place, and the confidence that its column and its text earn."""
    columns, row = section.columns, section.rows.items[index]
    if wanted.name not in section.fields:
        taken = {at for at, _ in section.fields.values()}
        kind = {"integer": "number", "number": "number", "date": "date"}.get(wanted.type, "text")
        spare = (at for at, own in enumerate(columns.kinds) if own == kind and at not in taken)
        citation.confidence = (
            _UNSURE_PART if any(columns.roles[at] in (None, role_of_field(wanted)) for at in spare) else 1
        )
        return
    at, fit = section.fields[wanted.name]
    is_unsure_text = columns.kinds[at] == "text" and index in section.rows.unsure_texts
    citation.confidence = _UNSURE_PART if fit < SURE_FIT or is_unsure_text else 1
    if not (entry := _entry(row, at, section, index)):
        return
    citation.value, doubt = columns.value(entry, wanted)
    if at < 0 and citation.value:
        citation.value = f"{columns.amount(row):f}"
    if citation.value or bare(entry.text):
        place(citation, entry.parts, entry.text)
        flag_if_misread(citation, entry.parts)
        if doubt := doubt if citation.value else f"Its column has {entry.text!r:.60}, which the field cannot hold.":
            citation.flag(doubt)


def _entry(row: Row, at: int, section: _Section, index: int) -> Entry | None:
    """What a row has in a column, where -1 stands for its debit or credit."""
    columns = section.columns
    if at < 0:
        own = [each for each in columns.amounts if each in row.entries]
        return row.entries[max(own, key=lambda each: abs(columns.number(row, each) or 0))] if own else None
    if at == 0 and columns.kinds[0] == "date":  # a statement may print each day once
        earlier = (section.rows.items[each] for each in range(index, -1, -1))
        return next((each.entries[at] for each in earlier if at in each.entries), None)
    return row.entries.get(at)
