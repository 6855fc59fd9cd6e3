"""What a language model's answers do to a document's citations.

They never take a value out of review. A page can tell the model what to say, and the same words can mislead our own
ranking, so even their agreement is no proof.
"""

from dataclasses import replace
from typing import Any

from mineru_spark.extraction.asking.quotations import places_of
from mineru_spark.extraction.citing import flag_if_misread, place
from mineru_spark.extraction.page_text import box_of
from mineru_spark.extraction.records import Alternative, Citation, Citations, ValueSource, split_path
from mineru_spark.extraction.schema import Schema, SchemaField
from mineru_spark.extraction.single_values.candidates import Candidate
from mineru_spark.extraction.single_values.pools import Pools
from mineru_spark.extraction.typed import key_of

# Nothing has measured the user's model, so its word alone is an even chance, and its agreement doubles the odds.
_CHANCE_ALONE, _ODDS_OF_AGREEMENT = 0.5, 2
# Confidences have three digits.
_STEP = 0.001


def may_be_asked(citations: list[Citation]) -> bool:
    """Whether a field's value is our own reading, and not a person's word or the file's own data."""
    return not any(each.source in (ValueSource.CORRECTION, ValueSource.EMBEDDED) for each in citations)


def apply_answers(
    citations: Citations, schema: Schema, pools: Pools, answers: dict[str, Any], min_confidence: float
) -> None:
    """Puts the model's values in place of those that are unlikely. `answers` has its quotes, by the field's name."""
    for wanted in (each for each in schema if each.name in answers and may_be_asked(citations[each.name])):
        ours = {each.field: each for each in citations[wanted.name]}
        sure = {path for path, each in ours.items() if _is_sure(each, wanted, pools, min_confidence)}
        if len(sure) == len(ours) or not (theirs := _pointed_at(answers[wanted.name], wanted, pools, ours)):
            continue
        if theirs.keys() == ours.keys():
            for path in ours.keys() - sure:
                if not (found := theirs[path]):
                    continue
                if _is_same(found, ours[path], _field_at(path, wanted)):
                    ours[path].confidence = _agreed(ours[path].confidence, min_confidence)
                elif _is_likely(ours[path]):
                    _offer(found, ours[path])
                else:
                    ours[path] = _cited(path, found, [ours[path]])
            citations[wanted.name] = list(ours.values())
        elif not any(map(_is_likely, ours.values())):  # a list of another length
            citations[wanted.name] = [_cited(path, found, list(ours.values())) for path, found in theirs.items()]


def _is_sure(citation: Citation, wanted: SchemaField, pools: Pools, min_confidence: float) -> bool:
    is_absent = citation.field == wanted.name and citation.value is None
    is_missed = is_absent and (wanted.is_required or pools.text.is_partly_unread)
    return citation.confidence >= min_confidence and not citation.needs_review and not is_missed


def _is_likely(citation: Citation) -> bool:
    """Whether a value of ours has a better chance than the model's word alone."""
    return citation.value is not None and citation.confidence > _CHANCE_ALONE


def _offer(found: Candidate, ours: Citation) -> None:
    """Makes the model's value the first alternative to ours."""
    ours.flag("A language model chose another value.")
    theirs = Alternative(
        found.value, found.text, found.line.page_index, box_of(found.parts), round(1 - ours.confidence, 3)
    )
    ours.alternatives = [theirs, *(each for each in ours.alternatives if each.value != found.value)]


def _field_at(path: str, wanted: SchemaField) -> SchemaField:
    return next((each for each in wanted.items if each.name == split_path(path)[2]), wanted)


def _is_same(found: Candidate, ours: Citation | None, wanted: SchemaField) -> bool:
    return bool(ours and ours.value and key_of(ours.value, wanted) == key_of(found.value, wanted))


def _agreed(confidence: float, min_confidence: float) -> float:
    raised = _ODDS_OF_AGREEMENT * confidence / (_ODDS_OF_AGREEMENT * confidence + 1 - confidence)
    return max(confidence, round(min(raised, min_confidence - _STEP), 3))


def _pointed_at(
    answer: Any, wanted: SchemaField, pools: Pools, ours: dict[str, Citation]
) -> dict[str, Candidate | None]:
    """The places of an answer's values, by a citation's `field`. What the pages lack is left out."""
    if not wanted.is_list:
        places = places_of(answer, wanted, pools)
        # A quotation does not say which of two readings is right, as for 03/04/2026.
        places.sort(key=lambda each: not _is_same(each, ours.get(wanted.name), wanted))
        return {wanted.name: places[0]} if places else {}
    given = answer if isinstance(answer, list) else [answer]
    if wanted.items:
        rows = enumerate(_rows([each for each in given if isinstance(each, dict)], wanted, pools))
        return {f"{wanted.name}[{at}].{it.name}": row.get(it.name) for at, row in rows for it in wanted.items}
    found = (each for quotation in given for each in places_of(quotation, wanted, pools)[:1])
    distinct = sorted({key_of(each.value, wanted): each for each in found}.values(), key=_position)
    return {f"{wanted.name}[{at}]": each for at, each in enumerate(distinct)}


def _rows(given: list[dict[str, Any]], wanted: SchemaField, pools: Pools) -> list[dict[str, Candidate]]:
    """The places of each row's values: near the one that is printed least often. No place serves twice."""
    rows, used = [], set[tuple[int, int]]()
    for item in given:
        places = {each.name: places_of(item.get(each.name), each, pools) for each in wanted.items}
        row: dict[str, Candidate] = {}
        for name in sorted(places, key=lambda name: len(places[name])):
            anchor = next((each.line.number for each in row.values()), 0)
            if free := [each for each in places[name] if _position(each) not in used]:
                row[name] = min(free, key=lambda each: abs(each.line.number - anchor))
                used.add(_position(row[name]))
        rows += [row] if row else []
    return rows


def _position(found: Candidate) -> tuple[int, int]:
    return found.line.number, found.parts[0][1]


def _cited(path: str, found: Candidate | None, replaced: list[Citation]) -> Citation:
    """The citation of a model's value. It keeps the flags of ours, and offers ours as an alternative."""
    citation = Citation(path, found.value if found else None, source=ValueSource.MODEL, confidence=_CHANCE_ALONE)
    citation.flag("A language model chose it.")
    if found:
        place(citation, found.parts, found.text)
        flag_if_misread(citation, found.parts)
    for reason in filter(None, [found.doubt if found else None, *(each.reason for each in replaced)]):
        citation.flag(reason)
    for old in (each for each in replaced if each.field == path):
        own = [Alternative(old.value, old.text or "", old.page_index, old.bbox, old.confidence)] if old.value else []
        others = (each for each in (*own, *old.alternatives) if each.value != citation.value)
        citation.alternatives = [replace(each, confidence=round(each.confidence * _CHANCE_ALONE, 3)) for each in others]
    return citation
