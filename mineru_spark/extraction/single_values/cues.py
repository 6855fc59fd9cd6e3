"""How well a candidate fits a field by the schema's own words. It is all there is to go by without examples."""

import re
from collections.abc import Iterator
from functools import lru_cache

from mineru_spark.extraction.meaning import Meaning
from mineru_spark.extraction.page_text import Line, is_figure
from mineru_spark.extraction.single_values.candidates import Candidate
from mineru_spark.extraction.thesaurus import CONCEPTS, GENERIC, concepts_of

# In log odds: what each cue adds to a candidate's score before any example. Examples move these.
WEIGHTS = {
    "best label": 10.0,
    "label in line": 0.0,
    "label to the left": 0.0,
    "label above": 0.0,
    "label in fields": 1.0,
    "heading": 0.0,
    "sentence": 0.0,
    "another's label": -4.0,
    "no cue": -4.0,
    "is a label": -6.0,
    "wrong form": -7.0,
    "right form": 1.5,
    "form says it all": 6.0,
    "cut short": -1.5,
    "letterhead": 6.0,
    "legal form": 2.5,
    "largest": 1.5,
    "is sum": 0.5,
    "amid a column": -3.0,
    "right end of range": 2.0,
    "wrong end of range": -4.0,
    "first of its type": 1.0,
    "later page": -0.5,
    "usual order": 2.0,
    "form field": 3.0,
}
_ENOUGH_WITHOUT_A_LABEL = ("form says it all", "letterhead", "first of its type", "largest")
# The score that a value must beat to be likelier than none.
NO_VALUE = 4.0

_LEGAL_FORM = re.compile(
    r"(?i)\b(?:inc|incorporated|ltd|limited|llc|llp|l\.?p|plc|corp|corporation|co|company|gmbh|ag|kg|ohg|ug|e\.k|s\.?a"
    r"|s\.?a\.?s|s\.?a\.?r\.?l|s\.?l|s\.?r\.?l|s\.?p\.?a|b\.?v|n\.?v|ab|oy|pty|pte|bhd)\b\.?$"
)
_STREET = re.compile(
    r"(?i)\b(?:street|st|road|rd|avenue|ave|lane|drive|blvd|way|suite|box|floor|rue|calle|avenida|via|lot|no)\b"
    r"|(?:stra(?:ss|ß)e|str|weg|platz|allee)\b"
)
_POSTCODE = re.compile(r"(?<![\d-])\d{4,5}(?![\d-])|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b")
_BEFORE_REGION = re.compile(r"(?i)\b(?:state|commonwealth|province|republic|laws?) of (?:the )?$")
_CONTACT = re.compile(r"(?i)@|www\.|\b(?:tel|phone|fax)\b|:")
_PARTIES = ("seller", "buyer", "company", "party", "agency", "contact", "bank", "name")
_PATTERNS = ("currency", "iban", "email", "phone", "duration")
# A label ends at an earlier value, or at a separator.
_LABEL_END = re.compile(r"(?:\S*\d\S*(?<!%)(?<!%\))(?<!%:)\s|[|●•\t;]|\.\s+(?=[A-Z]\w+ \w+ \w+))")
_WORDS_IN_A_LABEL, _LINES_UNDER_A_HEADING = 5, 4
_LINES_IN_A_LETTERHEAD = 8


def cues_of(candidate: Candidate, meaning: Meaning) -> dict[str, float]:
    """The strength of each cue that applies, mostly from 0 to 1."""
    fits = dict(_label_fits(candidate, meaning))
    best, worst = max(fits.values(), default=0), min(fits.values(), default=0)
    cues = {name: fit for name, fit in fits.items() if fit > 0}
    cues["best label"], cues["another's label"] = max(best, 0), -min(worst, 0) * (1 - max(best, 0))
    cues["later page"], cues["form field"] = "page 0" not in candidate.traits, best * ("form" in candidate.kinds)
    of_type = {"number": _of_number, "integer": _of_number, "date": _of_date, "string": _of_string}
    if not meaning.field.choices and meaning.field.type in of_type:
        cues.update(of_type[meaning.field.type](candidate, meaning))
    elif meaning.field.type == "string":
        cues["form says it all"], cues["first of its type"] = 0.7, "is first True" in candidate.traits
    if worst < 0:
        cues["first of its type"] = 0
    cues["no cue"] = best <= 0 and not any(map(cues.get, _ENOUGH_WITHOUT_A_LABEL))
    return {name: float(strength) for name, strength in cues.items() if strength}


def _label_fits(candidate: Candidate, meaning: Meaning) -> Iterator[tuple[str, float]]:
    """How well the field is named in each place where a label may be."""
    line, start, _ = candidate.parts[0]
    inline = _label_in(line.text[:start])
    # A value's own label hides those around its line.
    trust = 0.4 if _has_words(inline) else 1.0
    if inline:
        is_prose = line.text.count(" ") > 2 * _WORDS_IN_A_LABEL and inline[-1].isalpha() and "name" in candidate.kinds
        yield "label in line", meaning.fit(inline) * (0.5 if is_prose else 1)
    if candidate.label:
        yield "label in fields", meaning.fit(candidate.label)
    left, skipped = line.left, 0
    while left and not _has_words(left.text) and skipped < 3:
        left, skipped = left.left, skipped + any(map(str.isdigit, _text_of(left)))
    if left:
        yield "label to the left", trust * 0.95 * 0.7**skipped * meaning.fit(_as_label(left.text))
        trust *= 0.6 if _is_label(left.text) and not skipped else 1
    above = line.above
    if "ends column" in candidate.traits:  # a column's total has the header of the column
        above, trust = _top_of_column(line), trust * 0.9
    if above:
        yield "label above", trust * 0.85 * meaning.fit(_as_label(above.text))
    if meaning.field.type == "string" and (heading := _heading_over(line)):
        yield "heading", trust * 0.6 * meaning.fit(heading.text)
    if candidate.before.count(" ") > 2 * _WORDS_IN_A_LABEL:
        near, far = _concepts_near(candidate.before, candidate.after)
        yield (
            "sentence",
            0.4 * meaning.share_in(near) + 0.25 * meaning.share_in(far) + 0.1 * bool(near & meaning.described),
        )


@lru_cache(maxsize=1 << 14)
def _concepts_near(before: str, after: str) -> tuple[frozenset[str], frozenset[str]]:
    """The concepts just before a value in prose, and those of its whole sentence."""
    sentence = concepts_of(before.rpartition(". ")[2])
    return frozenset(sentence[-4:] + concepts_of(after)[:2] * after.startswith(" (")), frozenset(sentence)


@lru_cache(maxsize=1 << 14)
def _label_in(before: str) -> str:
    """The label in the text before a value on its line. The end of a range has that of its start."""
    pieces = _LABEL_END.split(before)
    label = pieces.pop()
    while pieces and not _has_words(label):
        label = f"{pieces.pop()} {label}"
    return " ".join(label.split()[-_WORDS_IN_A_LABEL:])


def _text_of(line: Line | None) -> str:
    return line.text if line else ""


def _as_label(text: str) -> str:
    """A neighbouring line, unless it has a value of its own."""
    return "" if text.count(" ") > _WORDS_IN_A_LABEL + 1 or re.search(r":\s*\w|\d{3}", text) else text


@lru_cache(maxsize=1 << 14)
def _has_words(text: str) -> bool:
    return any((len(each) > 3 and each not in ("start", "end")) or each == "tax" for each in concepts_of(text))


@lru_cache(maxsize=1 << 14)
def _is_label(text: str) -> bool:
    concepts = concepts_of(text)
    return text.endswith(":") or (bool(concepts) and CONCEPTS.issuperset(concepts) and not re.search(r"\d", text))


def _heading_over(line: Line) -> Line | None:
    """The label of the group of lines that this one is in, such as "Bill to:"."""
    for _ in range(_LINES_UNDER_A_HEADING):
        if not line.above:
            break
        if _is_label((line := line.above).text) and not GENERIC.issuperset(concepts_of(line.text)):
            return line
    return None


def _top_of_column(line: Line) -> Line | None:
    above = line.above
    while above and is_figure(above):
        above = above.above
    return above


def _of_number(candidate: Candidate, meaning: Meaning) -> Iterator[tuple[str, float]]:
    is_rate = "%" in candidate.text
    is_money = not is_rate and re.search(r"[$€£¥₹]|[.,]\d\d\b", candidate.text)
    if meaning.is_about("percent") or {"tax", "price"} <= meaning.named:
        yield "right form" if is_rate else "wrong form", 1 if is_rate else 0.5
    elif meaning.field.type == "number" and meaning.concepts & {"total", "amount", "price", "tax", "net", "gross"}:
        yield "right form" if is_money else "wrong form", 1 if is_money or is_rate else 0.5
    if meaning.is_about("total", "gross") and not meaning.is_about("net", "tax", "discount"):
        yield from (("largest", "rank 0" in candidate.traits), ("is sum", "is sum True" in candidate.traits))
        yield "amid a column", "over a figure" in candidate.traits and not _is_label(_text_of(candidate.line.left))


def _of_date(candidate: Candidate, meaning: Meaning) -> Iterator[tuple[str, float]]:
    for concept, own, other in (("start", "starts range", "ends range"), ("end", "ends range", "starts range")):
        if meaning.is_about(concept):
            yield from (
                ("right end of range", own in candidate.traits),
                ("wrong end of range", other in candidate.traits),
            )
    if meaning.named <= {"date", "invoice", "receipt", "issue", "order", "statement", "contract", "effective"}:
        yield "first of its type", 4.5 * ("is first printed" in candidate.traits)
        yield "wrong end of range", "starts range" in candidate.traits or "ends range" in candidate.traits
    yield "usual order", "usual order" in candidate.kinds


def _of_string(candidate: Candidate, meaning: Meaning) -> Iterator[tuple[str, float]]:
    text, kinds = candidate.text, candidate.kinds
    letters, digits = sum(map(str.isalpha, text)), sum(map(str.isdigit, text))
    yield "is a label", _is_label(text) or ":" in text
    if pattern := next((each for each in _PATTERNS if each in meaning.named), None):
        wrong = 1 if "labelled" in kinds else 2
        # A contract has many durations, of which only the words around one say that it is meant.
        yield ("form says it all", 0.5 if pattern == "duration" else 1) if pattern in kinds else ("wrong form", wrong)
        return
    is_whole = not kinds.isdisjoint(("line", "labelled", "after colon", "after label", "name", "form"))
    if meaning.is_about("number", "tax_id", "bic"):
        is_code = digits > 0 and text.count(" ") < 3 and not re.search(r"[a-z]{3}| [-/] ", text)
        yield "right form" if is_code or meaning.is_about("bic") else "wrong form", 1
        yield "cut short", not is_whole and "part" not in kinds
    elif meaning.concepts & {"region", "law"} and not meaning.is_about("address"):
        yield "form says it all", 0.6 * bool(_BEFORE_REGION.search(candidate.before)) * ("start of name" not in kinds)
        yield (
            "cut short",
            "start of name" in kinds or 2 * bool(_BEFORE_REGION.search(text + " ") or " of " in text[:16]),
        )
    elif meaning.is_about("party"):
        is_party = not {"is defined", "follows between"}.isdisjoint(candidate.traits) or "line" in kinds
        yield (
            "form says it all",
            0.7 * ("is defined" in candidate.traits) + 0.4 * ("follows between" in candidate.traits),
        )
        yield from (("cut short", 3 * ("name" not in kinds)), ("wrong form", " " not in text or not is_party))
    elif meaning.is_about("address"):
        yield "form says it all", 0.5 * bool(_STREET.search(candidate.line.text)) + 0.5 * bool(_POSTCODE.search(text))
        yield "wrong form", bool(_CONTACT.search(text) or _LEGAL_FORM.search(candidate.line.text))
        yield "right form", min(len(candidate.parts), 4) / 2
        if meaning.concepts & {"seller", "company"} and candidate.line.number < _LINES_IN_A_LETTERHEAD:
            yield "letterhead", 0.3
        yield "cut short", 2 * (not is_whole and "stack" not in kinds)
    else:
        yield "cut short", not is_whole or "currency" in kinds
        if meaning.concepts.intersection(_PARTIES):
            yield "wrong form", letters < 3 or digits > letters / 3 or bool(_LEGAL_FORM.fullmatch(text))
            yield "legal form", bool(_LEGAL_FORM.search(text)) and len(candidate.parts) == 1 and " " in text
    if meaning.concepts & {"seller", "company"} and not meaning.is_about("number", "tax_id") and is_whole:
        is_other = len(candidate.parts) > 1 or _STREET.search(text) or not (" " in text or candidate.line.size > 1.2)
        if not is_other and not meaning.is_about("address"):
            yield "letterhead", max(0, 1 - candidate.line.number / _LINES_IN_A_LETTERHEAD)
