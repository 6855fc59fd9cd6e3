"""Finds items that have no header, as on a till's receipt: each is a text and then an amount, above the total."""

import re
from collections.abc import Iterator
from functools import reduce

from mineru_spark.extraction.items.aligned_tables import PrintedRow
from mineru_spark.extraction.items.tables import Entry, ItemTable, Row, figure_in
from mineru_spark.extraction.sums import is_sum_label

_TEXT, _QUANTITY, _PRICE, _AMOUNT = range(4)
_HEADERS = ("Description", "Quantity", "Unit price", "Amount")
_MONEY = r"-?(?:[$€£]|[A-Z]{2,3})? ?-?\d[\d,.']{0,12}[.,]\d\d"
_ENDS_IN_AMOUNT = re.compile(rf"(?<!\S)((?:{_MONEY})-?(?: ?€)?)(?: ?[A-Za-z*#]{{1,3}}| [12])?$")
_TIMES = re.compile(
    rf"(?<!\S)(?:(\d{{1,4}}(?:[.,]\d{{1,3}})?) ?(?:[^\W\d]{{1,4}}\.? )?[xX×*@]|@) ?({_MONEY})(?: ?€)?(?:/\w+)?"
)
_LEADING_COUNT = re.compile(r"(\d\d?) ?[xX×]?\s(?=\S*[^\W\d])")
_COLUMNS_BEFORE_AMOUNT = re.compile(rf"(?<!\S)(\d{{1,3}})\s({_MONEY})\s*$")
_LONGEST_ROW = 160


def listings(rows: list[PrintedRow]) -> Iterator[ItemTable]:
    """The rows from the first that ends in an amount, if a total follows them."""
    read = [_row(row) for row in rows]
    labels = [row.entries[_TEXT].text if _TEXT in row.entries else "" for row in read]
    priced = [at for at, row in enumerate(read) if _AMOUNT in row.entries]
    first = next((at for at in priced if not is_sum_label(labels[at]) and not labels[at].endswith(":")), None)
    if first is None or not any(is_sum_label(labels[at]) for at in priced if at > first):
        return
    # Its text, or its quantity and price, may be on the line above.
    first -= first > 0 and (_TEXT not in read[first].entries or _PRICE in read[first - 1].entries)
    for at in range(first, len(read) - 1):
        if read[at].entries.keys() == {_QUANTITY, _PRICE} and _multiplies_to(read[at], read[at + 1]):
            read[at + 1].entries |= read[at].entries
            read[at].entries = {}
    yield ItemTable(list(_HEADERS), "listing", [row for row in read[first:] if row.entries])


def _multiplies_to(times: Row, item: Row) -> bool:
    if _AMOUNT not in item.entries or _PRICE in item.entries:
        return False
    figures = [
        figure_in(each.text) for each in (times.entries[_QUANTITY], times.entries[_PRICE], item.entries[_AMOUNT])
    ]
    quantity, price, amount = (min(each.values.values()) if each else 0 for each in figures)
    return abs(quantity * price - amount) < 0.01


def _row(printed: PrintedRow) -> Row:
    text = " ".join(run.text for run in printed.runs)
    if len(text) > _LONGEST_ROW:
        return Row({_TEXT: printed.runs[0].entry}, printed.gap, is_across=True)
    spans, start, end = {}, 0, len(text)
    times, amount = _TIMES.search(text), _ENDS_IN_AMOUNT.search(text)
    if amount and not figure_in(amount[1]):  # the letters before it are no currency
        amount = _ENDS_IN_AMOUNT.search(text, amount.start() + 1)
    if amount and not (times and amount.start() < times.end()):
        spans[_AMOUNT], end = amount.span(1), amount.start()
        times = times or _COLUMNS_BEFORE_AMOUNT.search(text[:end])
    if times:
        spans |= {_PRICE: times.span(2)} | ({_QUANTITY: times.span(1)} if times[1] else {})
        start, end = (times.end(), end) if times.start() == 0 else (0, times.start())
    if _AMOUNT in spans and _QUANTITY not in spans and not start and (count := _LEADING_COUNT.match(text[:end])):
        spans[_QUANTITY], start = count.span(1), count.end()
    if re.search(r"[^\W_]", text[start:end]):
        spans[_TEXT] = start, end
    return Row({at: _entry(printed, *span) for at, span in sorted(spans.items())}, printed.gap)


def _entry(printed: PrintedRow, start: int, end: int) -> Entry:
    """The entry for a range of the row's runs, joined by spaces."""
    entries, first = [], 0
    for run in printed.runs:
        low, high = max(0, start - first), min(len(run.text), end - first)
        if high > low and (text := run.text[low:high].strip(" .")):
            low = run.text.index(text, low)
            entries.append(Entry(text, [(run.line, low, low + len(text))]))
        first += len(run.text) + 1
    return reduce(Entry.joined, entries)
