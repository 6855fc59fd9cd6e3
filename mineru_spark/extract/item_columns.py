"""What a table's columns hold, going by their headers, their contents and their arithmetic, and which field each is."""

import re
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import permutations

from mineru_spark.assemble.values.dates import DAY_FIRST, PrintedDate, parse_date
from mineru_spark.extract.candidates import date_spans
from mineru_spark.extract.item_tables import Entry, ItemTable, Row, figure_in
from mineru_spark.extract.meaning import meaning_of
from mineru_spark.extract.page_text import DocumentText
from mineru_spark.extract.schema import SchemaField
from mineru_spark.extract.sums import is_sum_label, multiplies
from mineru_spark.extract.thesaurus import concepts_of, words_of
from mineru_spark.extract.typed import TRUTH_OF_WORD, bare, exact, fits

# The part that a column plays, with the concepts that name it. The first that fits counts.
_ROLES = {
    "debit": "debit", "credit": "credit", "balance": "balance", "date": "date period", "quantity": "quantity",
    "discount": "discount", "tax": "tax", "price": "price", "amount": "amount total net gross subtotal",
    "description": "description", "code": "number", "unit": "unit", "text": "product name", "position": "line",
}  # fmt: skip
_FLOWS = {"debit": -1, "credit": 1}
_NUMERIC_ROLES = frozenset({"debit", "credit", "balance", "quantity", "discount", "tax", "price", "amount"})
# A column that fits less is not a field's. One that fits this well needs no review.
_LEAST_FIT, SURE_FIT = 0.3, 0.7
_ROWS_SAMPLED, _MOST_FACTORS = 12, 8
_DAY_AND_MONTH = re.compile(r"\d\d?[ -]?[^\W\d]{3,9}\.?|[^\W\d]{3,9}\.? \d\d?|\d\d?/\d\d?|\d\d\.\d\d\.")
_LEAP_YEAR = 2024


@dataclass
class TaughtColumns:
    """What examples taught about a list of objects. It is stored as JSON."""

    # For each field of an item and each column's key: in how many examples it was that column, less those it was not.
    votes: dict[str, dict[str, int]] = field(default_factory=dict)
    # The share of the lists that seemed sure and were right, when their own example was left out.
    trust: float = 1.0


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


@lru_cache(maxsize=1 << 12)
def _date_in(text: str) -> tuple[PrintedDate | None, bool]:
    """A text's first date, and whether its year is printed."""
    if _DAY_AND_MONTH.fullmatch(text):
        joint = "/" if "/" in text else "" if text[-2:-1].isdigit() and text.endswith(".") else " "
        return parse_date(f"{text.replace('-', ' ')}{joint}{_LEAP_YEAR}", "date"), False
    first = next(date_spans(text), None) if len(text) < 40 else None
    return parse_date(text, "date") or (first and parse_date(text[slice(*first)], "date")), True


class Columns:
    """The columns of one table, and the values in them."""

    def __init__(self, table: ItemTable, text: DocumentText) -> None:
        self.table, self.text = table, text
        rows = [row for row in table.rows[:200] if len(row.entries) > 1 and not row.is_across]
        rows = [row for row in rows if not is_sum_label(self.label_of(row))] or rows
        rows = [row for row in rows if any(figure_in(each.text) for each in row.entries.values())] or rows
        most = max((len(row.entries) for row in rows[:3]), default=0)
        self._sample = [row for row in rows if len(row.entries) >= most - 1][:_ROWS_SAMPLED]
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
        return Decimal(value) if entry and (value := self._number(entry.text)[0]) else None

    def amount(self, row: Row) -> Decimal | None:
        found = (
            sign * abs(number) if sign < 0 else number
            for at, sign in self.amounts.items()
            if (number := self.number(row, at)) is not None
        )
        return max(found, key=abs, default=None)

    def column_with(self, role: str) -> int | None:
        return next((at for at in (*self.factors, *range(len(self.roles))) if self.roles[at] == role), None)

    def value(self, entry: Entry, wanted: SchemaField) -> tuple[str | None, str | None]:
        """An entry's value for a field, or None if it is not of that type, and why it may be misread."""
        value, doubt = entry.text, None
        if wanted.type in ("number", "integer"):
            value, doubt = self._number(entry.text)
        elif wanted.type == "date":
            value, doubt = self._date(entry.text)
        elif wanted.type == "boolean":
            value = TRUTH_OF_WORD.get(bare(entry.text), "")
        elif wanted.choices:
            value = next((each for each in wanted.choices if bare(each) == bare(entry.text)), "")
        return (value if value and fits(value, wanted) else None), doubt

    def _number(self, text: str) -> tuple[str, str | None]:
        if not (number := figure_in(text)):
            return "", None
        sign = self.text.conventions.decimal_sign or self.text.conventions.last_resort([number])
        value = exact(number, sign if sign and sign in number.values else next(iter(number.values)))
        doubt = (
            "The document does not show whether this is a decimal sign." if number.is_ambiguous and not sign else None
        )
        return f"-{value.lstrip('-')}" if text.endswith(("DR", "Dr")) else value, doubt

    def _date(self, text: str) -> tuple[str, str | None]:
        printed, has_year = _date_in(text)
        if not printed:
            return "", None
        orders = self.text.conventions.date_orders
        day = printed.value(orders.get(printed.separator) or (DAY_FIRST if printed.separator == "." else None))
        doubt = None if day else "The document does not show whether the day or the month comes first."
        day = day or next(iter(printed.values.values()))
        if has_year:
            return day.isoformat(), doubt
        if not self._full_dates or (day.month, day.day) == (2, 29):
            years = [each.year for each in self._full_dates if each.year % 4 == 0]
            return (day.replace(year=years[0]).isoformat(), doubt) if years else ("", None)
        near = (day.replace(year=each.year + step) for each in self._full_dates for step in (0, -1, 1))
        day = min(near, key=lambda own: min(abs(own - each) for each in self._full_dates))
        is_near = min(abs(day - each).days for each in self._full_dates) < 100
        return day.isoformat(), doubt or (None if is_near else "Its year is not printed.")

    @cached_property
    def _full_dates(self) -> list[date]:
        """The document's first dates that have a year."""
        texts = (line.text[start:end] for line in self.text.lines[:200] for start, end in date_spans(line.text))
        return [day for text in texts if (found := parse_date(text, "date")) for day in found.values.values()][:6]

    def _texts(self, at: int) -> list[str]:
        return [row.entries[at].text for row in self._sample if at in row.entries]

    def _kind(self, at: int) -> str | None:
        if not (texts := self._texts(at)):
            return None
        if 2 * sum(bool(len(text) < 24 and _date_in(text)[0]) for text in texts) > len(texts):
            return "date"
        return "number" if 2 * sum(bool(figure_in(text)) for text in texts) > len(texts) else "text"

    def _role(self, at: int) -> str | None:
        role, kind, texts = role_of(self.table.headers[at]), self.kinds[at], self._texts(at)
        if kind == "date":
            return "date"
        if kind == "number" and role not in _NUMERIC_ROLES and all(re.fullmatch(r"\d{1,3}\.?", each) for each in texts):
            return "position" if at == 0 and role else "quantity" if role == "unit" else role
        if kind == "number" and all("%" in each for each in texts):
            return role if role in ("tax", "discount") else "percent"
        if role == "tax" and role_of(re.sub(r"(?i)\(.*\)", "", self.table.headers[at])) == "amount":
            return "amount"
        if (
            role is None
            and "credit" not in self.table.headers
            and bare(self.table.headers[at]) in ("gutschrift", "deposits")
        ):
            return "credit"
        return None if kind == "text" and role in _NUMERIC_ROLES else role

    def _factors(self) -> tuple[int, ...]:
        """The columns of quantity, price and amount, if most rows multiply."""
        own = [at for at, kind in enumerate(self.kinds) if kind == "number"]
        own = [at for at in own if self.roles[at] in (None, "quantity", "price", "amount", "unit")][-_MOST_FACTORS:]
        numbers = [{at: self.number(row, at) for at in own} for row in self._sample]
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

    def fields(self, wanted: SchemaField, taught: TaughtColumns) -> dict[str, tuple[int, float]]:
        """For each field of an item that has a column: which, and how well it fits."""
        pairs = [
            (self._fit(each, at, taught), -at, each.name) for each in wanted.items for at in range(len(self.roles))
        ]
        found: dict[str, tuple[int, float]] = {}
        for fit, before, name in sorted(pairs, reverse=True):
            if fit >= _LEAST_FIT and name not in found and all(at != -before for at, _ in found.values()):
                found[name] = -before, fit
        return found

    def _fit(self, wanted: SchemaField, at: int, taught: TaughtColumns) -> float:
        entries = [row.entries[at] for row in self._sample if at in row.entries]
        if 2 * sum(bool(self.value(each, wanted)[0]) for each in entries) < len(entries):
            return 0
        if votes := taught.votes.get(wanted.name, {}).get(self.key_of(at)):
            return 3 if votes > 0 else 0
        meaning, role, own = meaning_of(wanted), self.roles[at], role_of_field(wanted)
        fit = meaning.fit(self.table.headers[at])
        if own is None and wanted.type == "date" or own in ("date", None) and role == "date" == wanted.type:
            return max(fit, 0) + (
                _LEAST_FIT if self.kinds.count("date") > 1 else 0.5 + 0.2 * (meaning.named == {"date"})
            ) * (fit >= 0)
        if own and role == own:
            # Two columns may play one part, as "ordered" and "shipped" do, and then only the header tells them apart.
            is_alone = self.roles.count(role) == 1 or (at in self.factors and fit >= 0)
            says_more = len(meaning.named - {"number", "unit", "line", "product", "amount", "total", "net", "name"}) > 1
            return max(fit, 0) / 2 + (0.75 if is_alone and not says_more else 0.35) + 0.2 * (at in self.factors)
        if own == "amount" and at in self.amounts and role not in _FLOWS:
            return 0.5
        return 0 if own and role and (role in _NUMERIC_ROLES or own in _NUMERIC_ROLES or role == "position") else fit
