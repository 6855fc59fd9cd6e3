"""All candidates of a document for each type of field, with their traits, which no field's name has a part in."""

import math
import re
import sys
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from mineru_spark.core.labels import FieldKind
from mineru_spark.extraction.page_text import DocumentText, Line, is_figure
from mineru_spark.extraction.schema import SchemaField
from mineru_spark.extraction.single_values.candidates import (
    Candidate,
    booleans_in,
    candidate_of_field,
    dates_in,
    numbers_in,
)
from mineru_spark.extraction.single_values.strings import choices_in, strings_in
from mineru_spark.extraction.typed import bare, fits

_TOKEN = re.compile(r"[^\W\d_]+|\d+|[^\w\s]")
_RANGE_SIGN = r"\s*(?:[-–—]|to|thru|through|until|bis|au|al|hasta)\s*"
_STARTS_RANGE, _ENDS_RANGE = re.compile(rf"(?i){_RANGE_SIGN}\w{{0,9}} ?\d"), re.compile(rf"(?i)\d{_RANGE_SIGN}$")
# A contract names a party after "between", and then says what it is, or what it will be called.
_BETWEEN = re.compile(r"(?i)\b(?:between|among|zwischen|entre):? (?:the )?$|[”\"]\)[,;]? (?:and|und|et|y) (?:the )?$")
_DEFINITION = re.compile(
    r",? (?:\((?:the |hereinafter |“|\")(?!.{0,12}(?:Agreement|Date))"
    r"|an? (?:\w+ ){0,3}(?:corp|company|limited|indiv|partner))"
)
# Only the largest amounts are tried as sums of two others.
_LARGEST_AMOUNTS = 12


class Pools:
    """Finds a document's candidates once for all fields of a type."""

    def __init__(self, text: DocumentText) -> None:
        self.text, self._found = text, dict[object, list[Candidate]]()
        self._of_line: dict[Line, list[str]] = {}

    def of(self, field: SchemaField) -> list[Candidate]:
        """The candidates of this field's type."""
        kind = field.choices if field.choices and field.type == "string" else field.type.replace("integer", "number")
        if kind not in self._found:
            self._found[kind] = found = self._search(kind)
            self._add_traits(found, kind)
        pool = self._found[kind]
        is_narrow = kind == "number" and (field.type == "integer" or field.choices)
        return [each for each in pool if fits(each.value, field)] if is_narrow else pool

    def _search(self, kind: str | tuple[str, ...]) -> list[Candidate]:
        if isinstance(kind, tuple):
            signs = (each for each in self.of(SchemaField("", "string")) if "currency" in each.kinds)
            by_sign = [each for each in signs if each.value in kind and each.text != each.value]
            return self._labelled([*choices_in(self.text, kind), *by_sign])
        if kind == "boolean":
            return list(booleans_in(self.text))
        search = {"number": numbers_in, "date": dates_in, "string": strings_in}[kind]
        return self._labelled(list(search(self.text)), adds_fields=kind == "string")

    def _labelled(self, found: list[Candidate], *, adds_fields: bool = False) -> list[Candidate]:
        """Gives each candidate the label of the row of `fields` that it is, or for a number or a date lies in."""
        by_line: dict[Line, list[Candidate]] = {}
        for each in found:
            by_line.setdefault(each.line, []).append(each)
        for stored in (each for each in self.text.document.fields if each.value and each.checked is None):
            own, value = candidate_of_field(self.text, stored), bare(stored.value or "")
            near = (
                each for line in self.text.lines_in(stored.page_index, stored.bbox) for each in by_line.get(line, ())
            )
            inside = [each for each in near if (text := bare(each.text)) and text in value]
            for each in inside:
                each.label = stored.label or stored.name or ""
                each.kinds.add("form" if stored.kind != FieldKind.PRINTED else "in labelled")
                if bare(each.text) == value:
                    each.kinds.add("labelled")
            if own and adds_fields and not any("labelled" in each.kinds for each in inside):
                found.append(own)
        return found

    def _add_traits(self, pool: list[Candidate], kind: object) -> None:
        keys = [bare(each.value) if kind != "number" else Decimal(each.value) for each in pool]
        repeats, seen = Counter(keys), set()
        ranks = _amount_ranks(pool) if kind == "number" else _date_ranks(pool) if kind == "date" else {}
        for each, key in zip(pool, keys, strict=True):
            if each.traits:
                continue
            each.traits = [
                *map(sys.intern, _own_traits(each, kind)),
                *self._line_traits(each.line),
                *ranks.get(key, ()),
            ]
            each.traits += [f"repeats {_bucket(repeats[key])}", f"is first {key not in seen}"]
            each.traits += ["is first printed"] * (each.parts == pool[0].parts)
            seen.add(key)

    def _line_traits(self, line: Line) -> list[str]:
        if line not in self._of_line:
            self._of_line[line] = list(_line_traits(line, self.text))
        return self._of_line[line]


def _own_traits(candidate: Candidate, kind: object) -> Iterator[str]:
    text, (line, start, _), (last, _, end) = candidate.text, candidate.parts[0], candidate.parts[-1]
    how, shape = "+".join(sorted(candidate.kinds)), _shape(text)
    yield from (f"found as {each}" for each in candidate.kinds)
    yield from (f"found as {how} in {len(candidate.parts)} lines", f"shape {shape}", f"length {_bucket(len(text))}")
    if kind == "date":
        yield from ["starts range"] * bool(_STARTS_RANGE.match(candidate.after))
        yield from ["ends range"] * bool(_ENDS_RANGE.search(candidate.before))
    elif kind != "number":
        words = _tokens(text)
        yield from (f"is {bare(candidate.value)[:40]}", f"words {min(len(words), 12)}")
        yield from (f"starts {words[0]}", f"ends {words[-1]}", f"last word {_last_word(words)}") if words else ()
        if "name" in candidate.kinds or candidate.after.startswith((" (", ", a")):
            yield from ["is defined"] * bool(_DEFINITION.match(candidate.after))
            yield from ["follows between"] * bool(_BETWEEN.search(candidate.before))
        yield from (f"has {each}" for each in set(words[:16]))
    before, after = _tokens(candidate.before), _tokens(candidate.after)
    yield from (f"before {' '.join(before[-count:])}" for count in (1, 2, 3))
    yield from (f"after {' '.join(after[:count])}" for count in (1, 2, 3))
    yield from (f"earlier {each}" for each in set(before[-16:]) if len(each) > 2)
    yield from (f"later {each}" for each in set(after[:8]) if len(each) > 2)
    # These tie a value to its place in a known layout.
    within = f"{_plain(line.text[:start][-24:])} _ {_plain(last.text[end:][:12])}"
    yield from (f"within {within}", f"left of {_plain_line(line.left)} | {within}")
    yield f"under {_plain_line(line.above)} | {within}"
    yield from (f"label {_plain(candidate.label)}", f"label {_plain(candidate.label)} | {within}") * bool(
        candidate.label
    )
    if last is not line:
        yield from (f"stack over {each}" for each in _tokens(last.below.text if last.below else "")[:2])


def _line_traits(line: Line, text: DocumentText) -> Iterator[str]:
    page = min(line.page_index - text.lines[0].page_index, 2)
    block, left, above = line.piece.block, line.left, line.above
    yield from (f"page {page}", f"is last page {line.page_index == text.lines[-1].page_index}")
    yield from (
        f"at {page} {int(line.x * 10)} {int(line.y * 25)}",
        f"x {int(line.x * 6)}",
        f"y {page} {int(line.y * 8)}",
    )
    yield from (f"line {_bucket(line.number)}", f"share {10 * line.number // len(text.lines)}", f"in {block.type}")
    yield from (f"bold {line.piece.span.bold}", f"size {round(4 * min(line.size, 2.5))}")
    if is_figure(line) and line.below and is_figure(line.below):
        yield "over a figure"
    elif is_figure(line) and above and is_figure(above):
        yield "ends column"
    for side, near in (("left", left), ("above", above), ("right", line.right), ("below", line.below)):
        yield f"{side} {_plain_line(near)}"
        if near:
            yield from (f"{side} has {each}" for each in set(_tokens(near.text)[:6]) if len(each) > 1)
    yield from (f"second left {_plain_line(left.left)}", f"above left {_plain_line(left.above)}") if left else ()
    if left and left.left:
        while left.left:
            left = left.left
        yield f"row starts {_plain_line(left)}"
    yield from (f"second above {_plain_line(above.above)}",) if above else ()
    yield f"between {_plain_line(line.left)} | {_plain_line(above)}"


def _amount_ranks(pool: list[Candidate]) -> dict[object, list[str]]:
    """The traits of a document's largest amounts of money."""
    amounts = {abs(Decimal(each.value)) for each in pool if re.search(r"[$€£]|[.,]\d\d(?!\d| ?%)", each.text)}
    largest = sorted(amounts - {0}, reverse=True)[:_LARGEST_AMOUNTS]
    ranks: dict[object, list[str]] = {}
    for rank, amount in enumerate(largest):
        is_sum = any(amount - part in amounts for part in largest[rank + 1 :])
        ranks[amount] = ranks[-amount] = [f"rank {min(rank, 5)}", f"is sum {is_sum}"]
    return ranks


def _date_ranks(pool: list[Candidate]) -> dict[object, list[str]]:
    days = sorted({bare(each.value) for each in pool})
    printed = list(dict.fromkeys(bare(each.value) for each in pool))
    return {
        day: [f"earliest {min(at, 3)}", f"latest {min(len(days) - at, 4)}", f"printed {min(printed.index(day), 4)}"]
        for at, day in enumerate(days)
    }


@lru_cache(maxsize=1 << 14)
def _tokens(text: str) -> list[str]:
    """A text's words and signs in lower case, with "0" for each number."""
    return ["0" if each[0].isdigit() else each for each in _TOKEN.findall(text.lower())]


def _last_word(tokens: list[str]) -> str:
    return next((each for each in reversed(tokens) if each.isalpha()), "")


def _plain(text: str) -> str:
    return "".join(_tokens(text))[:32]


def _plain_line(line: Line | None) -> str:
    return _plain(line.text) if line else ""


@lru_cache(maxsize=1 << 14)
def _shape(text: str) -> str:
    """The kinds of a text's characters, as in "Aa 0-0"."""
    kinds = "".join("0" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text[:40])
    return re.sub(r"(.)\1+", r"\1", kinds)[:12]


def _bucket(count: int) -> int:
    return int(2 * math.log2(count + 1))
