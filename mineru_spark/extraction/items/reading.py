"""Reads a list of objects, such as an invoice's lines, from the tables that fit it best."""

import re
from collections import defaultdict
from decimal import Decimal
from functools import partial

from mineru_spark.core.labels import BlockSource
from mineru_spark.extraction.citing import flag_if_misread, place
from mineru_spark.extraction.items.aligned_tables import aligned_tables, printed_rows
from mineru_spark.extraction.items.columns import Columns, role_of_field
from mineru_spark.extraction.items.fields import (
    DEBIT_OR_CREDIT,
    SURE_FIT,
    TaughtColumns,
    columns_of_fields,
    names_columns,
)
from mineru_spark.extraction.items.listings import listings
from mineru_spark.extraction.items.readings import Reading, Section
from mineru_spark.extraction.items.rows import item_rows
from mineru_spark.extraction.items.tables import Entry, ItemTable, Row, figure_in, tables_of_cells
from mineru_spark.extraction.page_text import DocumentText
from mineru_spark.extraction.records import Citation, ValueSource
from mineru_spark.extraction.schema import SchemaField
from mineru_spark.extraction.single_values.pools import Pools
from mineru_spark.extraction.sums import PrintedSums
from mineru_spark.extraction.typed import bare

# The chance that a list has all its rows and no others: when its amounts add up to what the document prints, when it is
# a sound table with nothing to add up, when only alignment speaks for it, and when something speaks against it.
_ADDS_UP, _SOUND, _UNPROVEN, _DOUBTFUL = 0.98, 0.93, 0.75, 0.4
# The chance that a part is right although its column or its lines are in doubt.
_UNSURE_PART = 0.7
# An item with nothing in such a column may have it in another.
_USUALLY_FILLED = ("quantity", "price", "amount")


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
    # Where a table has more columns than a listing knows, they end up in the listing's text.
    rivals = (
        it.columns.table.headers
        for each in readings
        if each.found_by != "listing" and each.fit >= 0.7 * best.fit
        for it in each.sections
    )
    is_guessed = best.found_by == "listing" and any(sum(map(bool, headers)) > 2 for headers in rivals)
    citations, count = [], 0
    for section in best.sections:
        for at in range(len(section.rows.items)):
            for each in wanted.items:
                citation = Citation(f"{wanted.name}[{count}].{each.name}", source=source, confidence=1.0)
                _fill(citation, each, section, at, is_proven=bool(best.adds_up))
                if is_guessed and role_of_field(each) != "amount":
                    citation.confidence = min(citation.confidence, _UNSURE_PART)
                citation.confidence = round(min(citation.confidence, chance, taught.trust), 3)
                if reason:
                    citation.flag(reason)
                citations.append(citation)
            count += 1
    return citations


def _readings(wanted: SchemaField, pools: Pools, taught: TaughtColumns) -> list[Reading]:
    sums = PrintedSums(pools)
    readings: dict[object, Reading] = defaultdict(lambda: Reading(sums))
    for table in item_tables(wanted, pools.text, taught):
        fields = columns_of_fields(wanted, columns := Columns(table, pools.text), taught)
        labels = [each for row in columns.sample[:3] for each in row.entries.values() if each.text.endswith(":")]
        is_form = not any(table.headers) and table.found_by == "cells" and bool(labels)
        if not is_form and len(fields) >= min(2, len(wanted.items)) and (rows := item_rows(columns)).items:
            readings[table.found_by, frozenset(fields)].sections.append(Section(columns, fields, rows))
    found = list(readings.values())
    # Tables with the same fields need not be one list, as when a summary follows the items.
    return found + [
        Reading(sums, each.sections[:1]) for each in found if len(each.sections) > 1 and each.adds_up is False
    ]


def _completeness(best: Reading, readings: list[Reading], text: DocumentText) -> tuple[float, str | None]:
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
    is_shared = any(each.found_by == "cells" and each.blocks & best.blocks for each in readings if each is not best)
    return _SOUND if best.is_plain_table and not is_shared else _UNPROVEN, None


def _fill(citation: Citation, wanted: SchemaField, section: Section, index: int, *, is_proven: bool) -> None:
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
    is_sure_column = fit >= SURE_FIT or (is_proven and at in columns.amounts and role_of_field(wanted) == "amount")
    citation.confidence = 1 if is_sure_column and not is_unsure_text else _UNSURE_PART
    if not (entry := _entry(row, at, section, index)):
        has_figures = any(figure_in(word) for word in columns.label_of(row).split() if word[-1].isdigit())
        if (
            at == DEBIT_OR_CREDIT
            or (columns.roles[at] in _USUALLY_FILLED and (columns.table.found_by != "listing" or has_figures))
            or columns.roles[at] == "description"
        ):
            citation.confidence = _UNSURE_PART
        return
    citation.value, doubt = columns.reader.value(entry, wanted)
    if at == DEBIT_OR_CREDIT and citation.value:
        citation.value = f"{columns.amount(row):f}"
    if citation.value or bare(entry.text):
        place(citation, entry.parts, entry.text)
        flag_if_misread(citation, entry.parts)
        if wanted.type == "string" and _may_be_miscut(entry, columns.table):
            citation.confidence = _UNSURE_PART
        if doubt := doubt if citation.value else f"Its column has {entry.text!r:.60}, which the field cannot hold.":
            citation.flag(doubt)


def _may_be_miscut(entry: Entry, table: ItemTable) -> bool:
    """Whether a text may be misread, or hold too much or too little. No sum shows that."""
    if entry.parts[0][0].piece.block.source == BlockSource.OCR:
        return True
    is_words = 2 * sum(map(str.isalpha, entry.text)) > len(entry.text) and not re.search(r"\d[.,]\d\d", entry.text)
    return table.found_by == "listing" and not is_words


def _entry(row: Row, at: int, section: Section, index: int) -> Entry | None:
    """What a row has in a column."""
    columns = section.columns
    if at == DEBIT_OR_CREDIT:
        own = [each for each in columns.amounts if each in row.entries]
        return row.entries[max(own, key=lambda each: abs(columns.number(row, each) or Decimal(0)))] if own else None
    if at == 0 and columns.kinds[0] == "date":  # a statement may print each day once
        earlier = (section.rows.items[each] for each in range(index, -1, -1))
        return next((each.entries[at] for each in earlier if at in each.entries), None)
    return row.entries.get(at)
