"""The search for texts that may be a string field's value: lines and their parts, names in prose, and codes."""

import re
from collections.abc import Iterator

from mineru_spark.core.text.line_joins import LineJoin, line_join
from mineru_spark.extraction.page_text import DocumentText, Line, Passage
from mineru_spark.extraction.single_values.candidates import Candidate, candidate_at, date_spans
from mineru_spark.extraction.thesaurus import CONCEPTS, concepts_of

# A longer line is prose, in which only names and the patterns below are looked for.
_WORDS_IN_A_LINE, _WORDS_IN_A_NAME = 12, 8
# An address has up to so many lines, which are less than so many of their heights apart.
_LINES_IN_A_STACK, _STACK_GAP = 5, 0.9
_CURRENCY_OF_SIGN = {"€": "EUR", "£": "GBP", "US$": "USD", "C$": "CAD", "A$": "AUD", "R$": "BRL", "$": "USD"}
_CURRENCY_OF_SIGN |= {"¥": "JPY", "₹": "INR", "zł": "PLN", "Euro": "EUR", "RM": "MYR"}
_CODES = "USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|NZD|HKD|SGD|MYR|INR|BRL|MXN|ZAR|SEK|NOK|DKK|PLN|CZK|HUF|TRY|KRW|AED"
_CURRENCY = re.compile(rf"(?<![^\W\d])(?:{_CODES}|{'|'.join(map(re.escape, _CURRENCY_OF_SIGN))})(?![^\W\d])")
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_DURATION = re.compile(
    rf"(?i)\b(?:(?:[a-z]+(?:-[a-z]+)?[ -])?\((?P<figure>\d{{1,3}})\)|(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}))[ -]"
    r"(?:calendar |business |full )?(?P<unit>year|month|week|day|jahr|monat|woche|tag|an|mois|jour|año|mes|día)"
    r"(?P<plural>s|es|en|e|n)?\b"
)
_PATTERNS = {
    "iban": re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b"),
    "email": re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"),
    "phone": re.compile(r"(?<![\w.,])(?:\+\d|\(\d{2,4}\)|0\d)[\d ()/.-]{6,18}\d(?!\w)"),
    "code": re.compile(r"(?<![\w$€£.,/-])(?=[\w/.-]*\d)\w[\w/.-]+\w(?![\w,])"),
}
_SEPARATOR = re.compile(r"\s*(?::(?!\d\d|//)|#|[|●•·()]| [-–/] )\s*")
# A dot belongs to a name in an initial or a short abbreviation. After a longer word it ends the sentence.
_CAPITALISED = r"(?:(?:[A-Z]\.)+(?!\w)|(?:Corp|CORP|[A-Z][A-Za-z]{1,2})\.(?!\w)|[^\W\da-z_][\w’'&-]*(?:\.\w+)*)"
_NAME = re.compile(rf"(?<![\w’'-]){_CAPITALISED}(?:,? (?:(?:&|of|de|von|van|du|\d+) )?{_CAPITALISED})*")
_AMOUNT_OR_TIME = re.compile(r"[\W\d]*[.,:]\d\d?\W*(?:[apAP][mM]?|\w{3})?|\W*\d{0,2}\W*|[$€£].*")


def strings_in(text: DocumentText) -> list[Candidate]:
    """Each text that may be a value, once, with all the ways in which it was found."""
    found: dict[tuple[object, ...], Candidate] = {}
    stacks = (stack for line in text.lines for stack in _stacks_from(line))
    for each in (*(each for passage in text.passages for each in _in_passage(passage)), *stacks):
        found.setdefault((*each.parts, each.value), each).kinds.update(each.kinds)
    return list(found.values())


def choices_in(text: DocumentText, choices: tuple[str, ...]) -> Iterator[Candidate]:
    """Each place where one of an enum's values is printed."""
    for choice in choices:
        words = re.findall(r"[^\W_]+", choice)
        pattern = re.compile(r"(?<!\w)" + r"\W{0,3}".join(words) + r"(?!\w)", re.IGNORECASE)
        for passage in text.passages if words else ():
            for found in pattern.finditer(passage.text):
                if not passage.text.endswith(("[ ] ", "☐ "), 0, found.start()):
                    yield candidate_at(passage, *found.span(), "choice", choice)


def _in_passage(passage: Passage) -> Iterator[Candidate]:
    dates = list(date_spans(passage.text))
    for start, end, kind in _stretches(passage):
        is_date = any((first <= start and end <= last) or start <= first < end <= last for first, last in dates)
        if end > start and not is_date and not _AMOUNT_OR_TIME.fullmatch(passage.text, start, end):
            yield candidate_at(passage, start, end, kind)
    for found in _CURRENCY.finditer(passage.text):
        yield candidate_at(passage, *found.span(), "currency", _CURRENCY_OF_SIGN.get(found[0], found[0]))
    for found in _DURATION.finditer(passage.text):
        count = found["figure"] or found["count"].lower()
        number = _COUNTS.index(count) + 1 if count in _COUNTS else int(count)
        plural = found["plural"] or "s" * (number > 1)
        yield candidate_at(passage, *found.span(), "duration", f"{number} {found['unit']}{plural}".lower())


def _stretches(passage: Passage) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each stretch of a passage that may be a value as it stands."""
    is_prose = False
    for line, first in zip(passage.lines, passage.starts, strict=True):
        if line.text.count(" ") >= _WORDS_IN_A_LINE:
            is_prose = True
        elif not line.text.endswith(":"):
            yield from ((first + start, first + end, kind) for start, end, kind in _of_line(line.text))
    if 1 < len(passage.lines) <= _LINES_IN_A_STACK and "\t" not in passage.text and not is_prose:
        yield 0, len(passage.text), "paragraph"
    for kind, pattern in _PATTERNS.items():
        yield from ((*found.span(), kind) for found in pattern.finditer(passage.text))
    if is_prose or re.search(r"\b[a-z]+ [a-z]+\b", passage.text):
        for name in _NAME.finditer(passage.text):
            yield from _of_name(name)


def _of_line(text: str) -> Iterator[tuple[int, int, str]]:
    """A line, its parts between separators, and what follows a label that has no colon."""
    yield 0, len(text), "line"
    cuts = [found.span() for found in _SEPARATOR.finditer(text)]
    for (_, start), (end, _) in zip([(0, 0), *cuts], [*cuts, (len(text), 0)], strict=True) if cuts else ():
        if not text.startswith(":", end):
            yield start, end, "part"
    for start, end in cuts:
        if ":" in text[start:end]:
            yield end, len(text), "after colon"
    for space in list(re.finditer(" ", text))[:3]:
        if (concepts := concepts_of(text[: space.start()])) and CONCEPTS.issuperset(concepts):
            yield space.end(), len(text), "after label"


def _of_name(name: re.Match[str]) -> Iterator[tuple[int, int, str]]:
    """A run of capitalised words, and its beginnings and ends, since a title or a place may adjoin a name."""
    words = [(each.start() + name.start(), each.end() + name.start()) for each in re.finditer(r"[^ ,]+", name[0])]
    if len(words) <= _WORDS_IN_A_NAME:
        yield *name.span(), "name"
    for word in words[:-1][:_WORDS_IN_A_NAME]:
        yield name.start(), word[1], "start of name"
    for word in words[1:][-_WORDS_IN_A_NAME:]:
        yield word[0], name.end(), "end of name"


def _stacks_from(line: Line) -> Iterator[Candidate]:
    """A line with the next one, two and more that stand close under it, as those of an address do."""
    parts, text = [(line, 0, len(line.text))], line.text
    while _may_stack(line) and len(parts) < _LINES_IN_A_STACK and (below := line.below) and _may_stack(below):
        upper, lower = line.piece, below.piece
        in_line = min(abs(upper.x0 - lower.x0), abs(upper.x0 + upper.x1 - lower.x0 - lower.x1) / 2) < 3 * upper.size
        is_other_cell = upper.span.row is not None and upper.span.row != lower.span.row
        if lower.y0 - upper.y1 > _STACK_GAP * upper.size or not in_line or is_other_cell:
            return
        joint = " " * (line_join(text, below.text) == LineJoin.SPACE)
        line, parts, text = below, [*parts, (below, 0, len(below.text))], text + joint + below.text
        yield Candidate(text, text, parts, {"stack"})


def _may_stack(line: Line) -> bool:
    text = line.text
    return text.count(" ") < _WORDS_IN_A_LINE and not text.endswith(":") and not _AMOUNT_OR_TIME.fullmatch(text)
