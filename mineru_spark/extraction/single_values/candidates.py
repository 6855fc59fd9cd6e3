"""A text on a page that may be a field's value, and the search for those of each type but strings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from mineru_spark.assemble.values.dates import DAY_FIRST, MONTH_FIRST, parse_date
from mineru_spark.assemble.values.numbers import parse_number
from mineru_spark.core.labels import FieldKind
from mineru_spark.core.records import Field
from mineru_spark.extraction.page_text import DocumentText, Line, Part, Passage
from mineru_spark.extraction.typed import FALSE, TRUE, TRUTH_OF_WORD, bare, exact

# In characters: how much of a passage before and after a value can say what it is.
_BEFORE, _AFTER = 110, 60
_MONTH = r"[^\W\d_]{3,10}\.?"
_DATE = re.compile(
    r"(?<![\d./])(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.]) ?\d\d?\2 ?(?:\d{4}|\d\d(?![,.]\d))"
    rf"|\d\d?([-/]){_MONTH}\3(?:\d{{4}}|\d\d)"
    rf"|\d\d? ?(?:st|nd|rd|th|er|\.)? ?(?:day )?(?:of |de )?{_MONTH} ?,? ?(?:del? )?(?:\d{{4}}|\d\d(?![:,.]?\d))"
    rf"|\b{_MONTH} ?\d\d? ?(?:st|nd|rd|th)?(?: ?, ?| |/)(?:\d{{4}}|(?<=/)\d\d)"
    r"|\d{4} ?[年년] ?\d\d? ?[月월] ?\d\d? ?[日일])(?!\d(?!\d:)|/\d)",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    r"(?:(?<![\w.,/:#-])|(?<=[^\W\d][:.])|(?<=\b[A-Z]{2})|(?<=\b[A-Z]{3}))[-−(]?(?:[$€£¥₹] ?)?[-−(]?"
    r"(?:\d{1,3}(?:[ '’]\d{3})+[.,]\d\d|\d+(?:[.,'’]\d+)*|\.\d+)\)?(?: ?[%€]|-(?!\S))?(?![\d/:]|-\w|[.,]\d|[a-z])"
)


@dataclass(slots=True, eq=False)
class Candidate:
    """A possible value, with its place and the text around it."""

    value: str
    text: str
    parts: list[Part]
    # How it was found, such as "line", "code" or "stack".
    kinds: set[str]
    # The text of its passage on each side of it.
    before: str = ""
    after: str = ""
    # The label that it has in `fields`.
    label: str = ""
    # Why it may be misread, as a sentence.
    doubt: str | None = None
    traits: list[str] = field(default_factory=list)

    @property
    def line(self) -> Line:
        return self.parts[0][0]


def candidate_at(passage: Passage, start: int, end: int, kind: str, value: str | None = None) -> Candidate:
    """The candidate for `passage.text[start:end]`."""
    text = passage.text[start:end]
    before, after = passage.text[max(0, start - _BEFORE) : start], passage.text[end : end + _AFTER]
    return Candidate(text if value is None else value, text, passage.parts(start, end), {kind}, before, after)


def date_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where a text has something that is written like a date."""
    return (found.span() for found in _DATE.finditer(text) if parse_date(_plain_date(found[0]), "date"))


def dates_in(text: DocumentText) -> Iterator[Candidate]:
    """Each date. One whose order of day and month the document does not settle is given in both readings."""
    orders = text.conventions.date_orders
    usual = MONTH_FIRST if any("$" in line.text for line in text.lines) else DAY_FIRST
    for passage in text.passages:
        for start, end in date_spans(passage.text):
            printed = parse_date(_plain_date(passage.text[start:end]), "date")
            assert printed
            # Dots are hardly used where the month comes first.
            order = orders.get(printed.separator) or (DAY_FIRST if printed.separator == "." else None)
            if day := printed.value(order):
                yield candidate_at(passage, start, end, "date", day.isoformat())
                continue
            for order, day in printed.values.items():
                found = candidate_at(passage, start, end, order, day.isoformat())
                found.kinds.update(["usual order"] * (order == usual))
                found.doubt = "The document does not show whether the day or the month comes first."
                yield found


def numbers_in(text: DocumentText) -> Iterator[Candidate]:
    """Each number that is no part of a date. One whose decimal sign is not settled is given in both readings."""
    for passage in text.passages:
        dates = list(date_spans(passage.text))
        for found in _NUMBER.finditer(passage.text):
            start, end = found.span()
            if found[0].count("(") != found[0].count(")"):
                start, end = start + found[0].startswith("("), end - found[0].endswith(")")
            number = parse_number(passage.text[start:end])
            if not number or any(start < last and first < end for first, last in dates):
                continue
            sign = text.conventions.decimal_sign or text.conventions.last_resort([number])
            signs = [sign] if sign in number.values else list(number.values)[: 1 + number.is_ambiguous]
            for each in signs:
                candidate = candidate_at(passage, start, end, "number", exact(number, each))
                if len(candidate.parts) > 1:
                    break
                if len(signs) > 1:
                    candidate.kinds.add(f"decimal sign {each}")
                    candidate.doubt = "The document does not show whether this is a decimal sign."
                yield candidate


def booleans_in(text: DocumentText) -> Iterator[Candidate]:
    """Each tick or empty box, and each "yes" or "no" that ends a line."""
    for each in (each for each in text.document.fields if each.checked is not None):
        question, _, answer = each.label.rpartition(": ")
        truth = TRUTH_OF_WORD.get(bare(answer)) if question else None
        if (each.checked or not truth) and (found := candidate_of_field(text, each)):
            found.value, found.label = truth or (TRUE if each.checked else FALSE), question if truth else found.label
            found.text = "[x]" if each.checked else "[ ]"
            yield found
    for passage in text.passages:
        for line, first in zip(passage.lines, passage.starts, strict=True):
            word = re.search(r"(?:^|(?<=[:?] ))\w+$", line.text)
            if word and (truth := TRUTH_OF_WORD.get(bare(word[0]))):
                yield candidate_at(passage, first + word.start(), first + word.end(), "word", truth)


def candidate_of_field(text: DocumentText, stored: Field) -> Candidate | None:
    """A row of `fields` as a candidate, on a line of its own that has the field's box."""
    if not (line := text.line_at(stored.page_index, stored.bbox, stored.value or "")):
        return None
    is_printed = stored.kind == FieldKind.PRINTED
    label = stored.label if is_printed or stored.label else stored.name or ""
    kind = "labelled" if is_printed or not stored.name else "form"
    return Candidate(line.text, line.text, [(line, 0, len(line.text))], {kind}, label=label)


def _plain_date(text: str) -> str:
    """A date without what contracts and OCR add to it, as in "the 1 st day of May , 2026"."""
    text = re.sub(r"(?i)(?<=\d) (?=st\b|nd\b|rd\b|th\b)|(?<= )day | (?=,)", "", text)
    text = re.sub(r"^([^\W\d_]+\.?) ?(\d\d?)/(\d\d(?:\d\d)?)$", r"\2 \1 \3", text)
    return re.sub(r"^(\d\d?) ?([^\W\d_]{3,})\.?,? ?(\d\d)$", r"\1 \2 \3", text)
