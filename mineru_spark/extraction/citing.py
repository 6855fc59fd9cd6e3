"""Makes citations: of a ranker's choices, and of values that are known and only need their place on the page."""

from typing import Any

from mineru_spark.core.errors import Code
from mineru_spark.extraction.meaning import meaning_of
from mineru_spark.extraction.page_text import Part, box_of, find_text
from mineru_spark.extraction.records import Alternative, Citation, ValueSource, paths_of, split_path
from mineru_spark.extraction.schema import SchemaField
from mineru_spark.extraction.single_values.candidates import Candidate
from mineru_spark.extraction.single_values.pools import Pools
from mineru_spark.extraction.single_values.ranking import Choice, Ranker, ranked
from mineru_spark.extraction.typed import is_alike, key_of

_ALTERNATIVES = 3
# A value with a smaller share of the odds is not worth a reviewer's glance.
_LEAST_CHANCE = 0.002
# A label with no value may be an empty field, or have a value that was not recognised.
_ABSENT_BESIDE_ITS_LABEL = 0.6
_LONGEST_LABEL = 100


def cite_best(wanted: SchemaField, pools: Pools, ranker: Ranker) -> list[Citation]:
    """The citations of the value that the ranker finds likeliest, or of a list's items."""
    pool = pools.of(wanted)
    choices = ranked(pool, ranker.scores(pool, wanted), ranker.no_value, wanted)
    chosen = ranker.items_of(choices) if wanted.is_list else choices[:1]
    # A list is right only if all its items are, and none is missing.
    confidence = ranker.confidence(min(each.chance for each in chosen))
    found = [each.candidate for each in chosen if each.candidate]
    if not found and not ranker.examples and _has_label_of(wanted, pools):
        confidence = min(confidence, _ABSENT_BESIDE_ITS_LABEL)
    others = [each for each in choices if each.candidate not in found and each.chance >= _LEAST_CHANCE]
    alternatives = [each for choice in others[: _ALTERNATIVES + 1] if (each := _alternative(choice, confidence))]
    source = ValueSource.EXAMPLES if ranker.examples else ValueSource.SCHEMA
    citations = []
    for at, candidate in enumerate(found):
        path = f"{wanted.name}[{at}]" if wanted.is_list else wanted.name
        own_source = ValueSource.EMBEDDED if "form" in candidate.kinds else source
        citations.append(citation := Citation(path, candidate.value, source=own_source))
        place(citation, candidate.parts, candidate.text)
        flag_if_misread(citation, candidate.parts)
        if candidate.doubt and not ranker.examples:  # examples show how such a value is meant
            citation.flag(candidate.doubt)
    for citation in (citations := citations or [Citation(wanted.name, source=source)]):
        citation.confidence, citation.alternatives = confidence, alternatives[:_ALTERNATIVES]
    return citations


def cite_known(wanted: SchemaField, value: Any, pools: Pools, source: ValueSource) -> list[Citation]:
    """The citations of a field's known value. A part that the pages do not print has no `text`."""
    if wanted.items:
        value = [{each.name: item.get(each.name) for each in wanted.items} for item in value]
    citations, near = [], None
    for path, part in paths_of(wanted.name, value).items():
        citations.append(citation := Citation(path, part, source=source, confidence=1.0))
        own = next((each for each in wanted.items if each.name == split_path(path)[2]), wanted)
        if part and (found := locate(part, own, pools, near)):
            place(citation, found.parts, found.text)
            near = found if wanted.items else None
    return citations


def locate(value: str, wanted: SchemaField, pools: Pools, after: Candidate | None = None) -> Candidate | None:
    """Where the pages print a value: at the place that fits its field best, or else the first place `after` another."""
    key, pool = key_of(value, wanted), pools.of(wanted)
    same = [each for each in pool if key_of(each.value, wanted) == key]
    if not same and wanted.type == "string":
        if parts := find_text(pools.text, value):
            return Candidate(value, " ".join(line.text[start:end] for line, start, end in parts), parts, set())
        same = [each for each in pool if is_alike(key_of(each.value, wanted), key)]
    if after and (later := [each for each in same if each.line.number >= after.line.number and each is not after]):
        return min(later, key=lambda each: each.line.number)
    scores = Ranker().scores(same, wanted)
    return same[scores.index(max(scores))] if same else None


def place(citation: Citation, parts: list[Part], text: str) -> None:
    citation.text, citation.page_index, citation.bbox = text, parts[0][0].page_index, box_of(parts)


def flag_if_misread(citation: Citation, parts: list[Part]) -> None:
    """Sends a value to review if the text that it is from may be wrong."""
    for error in (line.piece.block.error for line, _, _ in parts):
        if error and error.code != Code.UNREAD_PICTURE:
            citation.flag(f"Its block has the error {error.code}.")


def _has_label_of(wanted: SchemaField, pools: Pools) -> bool:
    """Whether some line, or its start before a colon, names the field in full."""
    fit = meaning_of(wanted).fit
    return any(fit(line.text.partition(":")[0]) >= 1 for line in pools.text.lines if len(line.text) < _LONGEST_LABEL)


def _alternative(choice: Choice, confidence_of_best: float) -> Alternative | None:
    if not (found := choice.candidate):
        return None
    chance = round(min(choice.chance, 1 - confidence_of_best), 3)
    return Alternative(found.value, found.text, found.line.page_index, box_of(found.parts), chance)
