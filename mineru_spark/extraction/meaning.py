"""What a schema's field means, going by its name and description, and how well a printed label fits it."""

import re
from functools import lru_cache

from mineru_spark.extraction.schema import SchemaField
from mineru_spark.extraction.thesaurus import CONCEPTS, GENERIC, RELATED, RIVALS, concepts_of

# How much of a name a generic concept such as "date" is, beside a specific one such as "due".
_GENERIC_WEIGHT = 0.4
# What a concept of the name earns if the label has a related one, or one of the description in its place.
_FOR_RELATED, _FOR_DESCRIBED = 0.55, 0.7
_FOR_BARE_DATE, _FOR_BARE_NUMBER = 0.75, 0.45
# What each word of a label costs that the field lacks: a rival concept, another concept, and an unknown word.
_RIVAL_COST, _CONCEPT_COST, _WORD_COST = 0.7, 0.25, 0.12
# Such a word excludes the next from a description, as in "before commission".
_EXCLUDING = re.compile(r"(?i)\b(?:before|without|excluding|not|except|ohne|sans|hors|sin) (?:the |an? )?(\w+)")
_RATE = re.compile(r"\d[\d.,]* ?%")
_EXAMPLE = re.compile(r"(?i)\b(?:such as|for example|e\.g\.|like|z\. ?B\.),? (.*)")
_DOCUMENTS = frozenset({"invoice", "receipt", "contract", "order", "statement", "quote", "document", "effective"})


class Meaning:
    """The concepts of one field."""

    def __init__(self, field: SchemaField) -> None:
        self.field = field
        example = _EXAMPLE.search(field.description)
        self.example = example[1].strip(" .\"'") if example else ""
        description = _EXAMPLE.sub("", field.description)
        self.named = frozenset(concepts_of(field.name))
        excluded = {each for word in _EXCLUDING.findall(description) for each in concepts_of(word)} - self.named
        self.described = frozenset(concepts_of(description)) - self.named - excluded
        # A description may define the name or offer others "or" it. One that only repeats it adds qualities.
        repeats = not (self.named - GENERIC).isdisjoint(concepts_of(description))
        is_choice = re.search(r"(?i)\b(?:or|oder|ou|o)\b|/", description)
        self._other_names = self.described - GENERIC if is_choice or not repeats else frozenset()
        self.concepts = self.named | self.described
        implied = {"date": {"date"}, "number": {"amount"}, "integer": {"number"}}.get(field.type, set())
        related = {each for pair in RELATED if pair & self.concepts for each in pair}
        self._allowed = self.concepts | related | implied | {"name"}
        groups = [group for group in RIVALS if group & self.concepts]
        if field.type == "number" and "total" in self.concepts:  # a bare total is none of the other sums
            groups.append(RIVALS[0] - {"gross"})
        if field.type == "string" and "number" not in self.concepts and self.concepts & {"company", *RIVALS[2]}:
            groups.append(frozenset({"number", "tax_id", "address"}))
        if field.type == "number" and self.named & {"net", "subtotal", "tax"}:
            groups.append(frozenset({"due", "balance"}))
        if field.type == "date":
            groups.append(RIVALS[-1] - {"issue"})
        self._rivals = (
            frozenset(excluded).union(*groups, ["original"]) - self.concepts - self._standing_for(self.concepts)
        )
        self._fit: dict[str, float] = {}

    @staticmethod
    def _standing_for(concepts: frozenset[str]) -> set[str]:
        return {each for pair in RELATED if pair & concepts - {"total"} for each in pair}

    def fit(self, label: str) -> float:
        """How well a label names this field: 1 if it does so fully, 0 if not at all, and down to -1 for another's."""
        if (known := self._fit.get(label)) is None:
            known = self._fit[label] = self._fit_of(frozenset(concepts_of(_RATE.sub(" ", label))))
        return known

    def _fit_of(self, label: frozenset[str]) -> float:
        if label & {"gross", "net"} and label & {"total", "amount"}:  # as in "Total inclusive of VAT"
            label -= {"tax"}
        if "subtotal" in label and "net" in self.named:
            label = label - {"subtotal"} | self.named & {"net", "total", "amount"}
        if not (share := self.share_in(label)):
            return -0.5 if label & self._rivals else 0.0
        # "Invoice total" and "contract date" say no more than "total" and "date".
        harmless = _DOCUMENTS if self.field.type != "string" and not self.concepts & _DOCUMENTS else frozenset()
        is_final = "total" in self.named and "net" not in self.concepts and bool(label & {"gross", "due"})
        costs = (
            _RIVAL_COST if each in self._rivals else _CONCEPT_COST if each in CONCEPTS else _WORD_COST
            for each in (label - self._allowed - harmless) | (label & self._rivals)
        )
        return max(-1.0, share + 0.1 * bool(label & self.described) + 0.2 * is_final - sum(costs))

    def share_in(self, label: frozenset[str]) -> float:
        """The share of the field's name that these concepts cover."""
        stands_in = _FOR_DESCRIBED if label & self._other_names else 0.0
        earned = total = specific = 0.0
        for concept in self.named:
            weight = _GENERIC_WEIGHT if concept in GENERIC else 1.0
            is_related = any(frozenset((concept, each)) in RELATED for each in label)
            credit = 1.0 if concept in label else max(_FOR_RELATED * is_related, stands_in * (concept not in GENERIC))
            earned, total = earned + weight * credit, total + weight
            specific += credit * (concept not in GENERIC)
        if not total or specific or self.named <= GENERIC:
            return earned / (total or 1)
        # A bare "Date" or "No." is most often the document's own, and says nothing of any other.
        is_own = self.named - GENERIC <= _DOCUMENTS | {"issue"}
        return (_FOR_BARE_DATE if self.field.type == "date" else _FOR_BARE_NUMBER) if is_own and earned else 0.0

    def is_about(self, *concepts: str) -> bool:
        """Whether the field's name has one of these concepts."""
        return not self.named.isdisjoint(concepts)


@lru_cache(maxsize=1024)
def meaning_of(field: SchemaField) -> Meaning:
    return Meaning(field)
