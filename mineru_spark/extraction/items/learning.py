"""Learns from examples which column is which field of a list's items."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mineru_spark.extraction.citing import locate
from mineru_spark.extraction.items.columns import Columns
from mineru_spark.extraction.items.fields import TaughtColumns
from mineru_spark.extraction.items.reading import cite_items, item_tables
from mineru_spark.extraction.items.tables import figure_in
from mineru_spark.extraction.records import values_of
from mineru_spark.extraction.schema import SchemaField
from mineru_spark.extraction.single_values.pools import Pools
from mineru_spark.extraction.typed import bare, is_same, key_of

Items = list[dict[str, str | None]]
# A list at this confidence seems sure. Before any was checked, so many are taken to have been right.
_SURE, _PRESUMED_RIGHT = 0.9, 2
_MOST_HEADERS_TRIED = 6


def learn_columns(wanted: SchemaField, examples: Sequence[tuple[Pools, Items]]) -> tuple[TaughtColumns, list[bool]]:
    """What the examples teach, and for each whether its list was got right by what the others teach."""
    votes = [_votes(wanted, pools, items) for pools, items in examples]
    total: Counter[tuple[str, str]] = Counter()
    for own in votes:
        total.update(own)
    are_right, sure = [], []
    for (pools, items), own in zip(examples, votes, strict=True):
        citations = cite_items(wanted, pools, _taught({key: count - own.get(key, 0) for key, count in total.items()}))
        found = values_of((wanted,), {each.field: each.value for each in citations})[wanted.name]
        are_right.append(is_same(found, items, wanted))
        if all(each.confidence >= _SURE and not each.needs_review for each in citations):
            sure.append(are_right[-1])
    trust = (sum(sure) + _PRESUMED_RIGHT) / (len(sure) + _PRESUMED_RIGHT)
    return replace(_taught(total), trust=round(trust, 3)), are_right


def not_printed(wanted: SchemaField, pools: Pools, items: Items) -> Iterator[tuple[str, str]]:
    """The path and the value of each part of an example's list that its document does not print."""
    found = {each.field: each.value for each in cite_items(wanted, pools, TaughtColumns())}
    for at, item in enumerate(items):
        for each in wanted.items:
            path, value = f"{wanted.name}[{at}].{each.name}", item.get(each.name)
            if value and not is_same(found.get(path), value, each) and not locate(value, each, pools):
                yield path, value


def _taught(votes: dict[tuple[str, str], int]) -> TaughtColumns:
    taught = TaughtColumns()
    for (name, key), count in sorted(votes.items()):
        if count:
            taught.votes.setdefault(name, {})[key] = count
    return taught


def _votes(wanted: SchemaField, pools: Pools, items: Items) -> dict[tuple[str, str], int]:
    """For each field and each column of the table that has the example's values: 1 if they are in it, else -1."""
    best: tuple[float, dict[tuple[str, str], int]] = (0, {})
    for table in item_tables(wanted, pools.text, _trying_headers(wanted, pools, items)):
        columns, votes, score = Columns(table, pools.text), dict[tuple[str, str], int](), 0.0
        for each in (each for each in wanted.items if any(each.name in item for item in items)):
            right = [key_of(value, each) for item in items if (value := item.get(each.name))]
            shares = [_share(right, each, columns, at) for at in range(len(table.headers))]
            if not right or max(shares) > 0.5:
                # Of two columns with the same values, the example says nothing.
                top = [at for at, share in enumerate(shares) if right and share == max(shares)]
                votes |= {(each.name, columns.key_of(at)): -1 for at in range(len(shares)) if at not in top}
                votes |= {(each.name, columns.key_of(top[0])): 1} if len(top) == 1 else {}
                score += max(shares)
        best = max(best, (score, votes), key=lambda each: each[0])
    return best[1]


def _share(right: list[str], wanted: SchemaField, columns: Columns, at: int) -> float:
    """The share of these values that a column has. A text may be there only with its first line."""
    values = (columns.reader.value(row.entries[at], wanted)[0] for row in columns.table.rows if at in row.entries)
    own = {key_of(value, wanted) for value in values if value}
    starts = tuple(each for each in own if len(each) > 7) if wanted.type == "string" else ()
    return sum(each in own or each.startswith(starts) for each in right) / max(1, len(right))


def _trying_headers(wanted: SchemaField, pools: Pools, items: Items) -> TaughtColumns:
    """Takes the words above the first item's values for headers, so that a table with unknown ones is found too."""
    votes: dict[str, dict[str, int]] = {}
    for each in wanted.items if items else ():
        if (value := items[0].get(each.name)) and (found := locate(value, each, pools)):
            line = found.line.above
            for _ in range(_MOST_HEADERS_TRIED):
                line = line.above if line and (figure_in(line.text) or not bare(line.text)) else line
            votes[each.name] = {bare(line.text): 1} if line else {}
    return TaughtColumns(votes)
