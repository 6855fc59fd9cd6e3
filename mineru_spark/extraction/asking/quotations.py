"""Finds on the pages what a language model quoted. The value is then read from the page, and not from the quotation."""

import re
from collections.abc import Iterator
from contextlib import suppress

from mineru_spark.extraction.page_text import DocumentText
from mineru_spark.extraction.schema import SchemaField
from mineru_spark.extraction.single_values.candidates import Candidate, candidate_at
from mineru_spark.extraction.single_values.pools import Pools
from mineru_spark.extraction.single_values.ranking import Ranker
from mineru_spark.extraction.typed import key_of, typed

# In characters: a longer quotation is no value.
_LONGEST = 2_000


def places_of(quotation: object, wanted: SchemaField, pools: Pools) -> list[Candidate]:
    """The values of the field's type that a quotation may mean, the likeliest first. Empty if the pages lack it."""
    if not isinstance(quotation, str | int | float) or not 0 < len(quoted := _squeezed(str(quotation))) <= _LONGEST:
        return []
    pool = pools.of(wanted)
    found = [each for each in pool if _squeezed(each.text) == quoted]
    if not found and wanted.type == "string" and not wanted.choices:
        found = list(_printed(quoted, pools.text))
    if not found:
        with suppress(ValueError):  # models write 1234.5 for "1,234.50", whatever they are told
            key = key_of(typed(quotation, wanted) or "", wanted)
            found = [each for each in pool if key and key_of(each.value, wanted) == key]
    if not found:  # it may have come with its label or its unit
        around = [part for each in _printed(quoted, pools.text) for part in each.parts]
        found = [each for each in pool if any(_lies_in(each, *part) for part in around)]
        found = found if len({each.text for each in found}) == 1 else []
    scores = Ranker().scores(found, wanted)
    return [found[at] for at in sorted(range(len(found)), key=scores.__getitem__, reverse=True)]


def _squeezed(text: str) -> str:
    return "".join(text.lower().split())


def _printed(quoted: str, text: DocumentText) -> Iterator[Candidate]:
    """Each place where the document prints these characters, with any spaces, and not inside a word or a number."""
    letters = r"\s*".join(map(re.escape, quoted))
    # Scripts without spaces have no word boundaries to keep.
    joined = r"[^\W\u0e00-\u0eff\u2e80-\ud7ff]"
    pattern = re.compile(rf"(?<!{joined})(?<!\d[.,](?=\d)){letters}(?!{joined}|(?<=\d)[.,]\d)", re.IGNORECASE)
    for passage in text.passages:
        for found in pattern.finditer(passage.text):
            yield candidate_at(passage, *found.span(), "quoted", " ".join(found[0].split()))


def _lies_in(candidate: Candidate, line: object, start: int, end: int) -> bool:
    """Whether a candidate's letters and digits lie within this part of a line."""
    own, first, last = candidate.parts[0]
    overlaps = own is line and first < end and start < last
    return overlaps and not any(map(str.isalnum, own.text[first:start] + own.text[end:last]))
