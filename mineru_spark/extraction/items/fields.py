"""Says which column of a table is which field of an item, by the schema's words and by what examples taught."""

import re
from dataclasses import dataclass, field

from mineru_spark.extraction.items.columns import NUMERIC_ROLES, Columns, role_of, role_of_field
from mineru_spark.extraction.items.tables import figure_in
from mineru_spark.extraction.meaning import meaning_of
from mineru_spark.extraction.schema import SchemaField
from mineru_spark.extraction.typed import bare

# A column that fits less is not a field's. One that fits this well needs no review.
_LEAST_FIT, SURE_FIT = 0.3, 0.7
# A fit that examples taught outweighs any other.
_TAUGHT = 3
# The words that a field's name may have beside that of its role, and still mean no more than the role.
_PLAIN_WORDS = frozenset({"number", "unit", "line", "product", "amount", "total", "net", "name"})
# Stands for the column of a signed amount that is printed as a debit or as a credit.
DEBIT_OR_CREDIT = -1


@dataclass
class TaughtColumns:
    """What examples taught about a list of objects. It is stored as JSON."""

    # For each field of an item and each column's key: in how many examples it was that column, less those it was not.
    votes: dict[str, dict[str, int]] = field(default_factory=dict)
    # The share of the lists that seemed sure and were right, when their own example was left out.
    trust: float = 1.0


def names_columns(texts: list[str], wanted: SchemaField, taught: TaughtColumns) -> bool:
    """Whether a row's texts are headers, of which at least two and a third are known."""
    if len(texts) < 2 or any(figure_in(text) or re.search(r"\d{3}|:$", text) for text in texts):
        return False
    short = [text for text in texts if len(text) <= 45]
    known = sum(
        bool(role_of(text))
        or any(
            taught.votes.get(it.name, {}).get(bare(text), 0) > 0 or meaning_of(it).fit(text) > 0.5
            for it in wanted.items
        )
        for text in short
    )
    return known >= max(2, len(texts) / 3) and len(short) >= len(texts) - 1


def columns_of_fields(wanted: SchemaField, columns: Columns, taught: TaughtColumns) -> dict[str, tuple[int, float]]:
    """For each field of an item that has a column: which, and how well it fits."""
    filled = {at for row in columns.table.rows for at in row.entries}
    pairs = [(_fit(each, columns, at, taught), -at, each.name) for each in wanted.items for at in filled]
    found: dict[str, tuple[int, float]] = {}
    for fit, before, name in sorted(pairs, reverse=True):
        if fit >= _LEAST_FIT and name not in found and all(at != -before for at, _ in found.values()):
            found[name] = -before, fit
    if any(columns.roles[at] in ("debit", "credit") for at in columns.amounts):
        return {it.name: (DEBIT_OR_CREDIT, SURE_FIT) for it in wanted.items if role_of_field(it) == "amount"} | found
    return found


def _fit(wanted: SchemaField, columns: Columns, at: int, taught: TaughtColumns) -> float:
    entries = [row.entries[at] for row in columns.sample if at in row.entries]
    if 2 * sum(bool(columns.reader.value(each, wanted)[0]) for each in entries) < len(entries):
        return 0
    meaning, role, own = meaning_of(wanted), columns.roles[at], role_of_field(wanted)
    if votes := taught.votes.get(wanted.name, {}).get(columns.key_of(at)):
        is_signed = own == "amount" and role in ("debit", "credit")
        return _TAUGHT if votes > 0 and not is_signed else 0
    fit = meaning.fit(columns.table.headers[at])
    if wanted.type == "date":
        # A plain "date" is the first of a row's dates, unless its header names another.
        is_plain = meaning.named <= {"date", "issue"} and at == columns.column_with("date")
        return max(fit, 0) + (fit >= 0) * (
            SURE_FIT if is_plain else 0.5 if columns.kinds.count("date") == 1 else _LEAST_FIT
        ) * bool(entries)
    if own and role == own:
        # Two columns may play one part, as "ordered" and "shipped" do, and then only the header tells them apart.
        is_alone = (
            sum(each == role and bool(kind) for each, kind in zip(columns.roles, columns.kinds, strict=True)) == 1
        )
        is_plain = (is_alone or (at in columns.factors and fit >= 0)) and len(meaning.named - _PLAIN_WORDS) <= 1
        return (
            max(fit, 0) / 2
            + (SURE_FIT if is_plain else _LEAST_FIT)
            + 0.2 * (at in columns.factors)
            + 0.05 * bool(entries)
        )
    if own == "amount" and at in columns.amounts and role not in ("debit", "credit"):
        return 0.5
    return 0 if own and role and (role in NUMERIC_ROLES or own in NUMERIC_ROLES or role == "position") else fit
