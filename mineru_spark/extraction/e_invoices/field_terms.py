"""Which term of an invoice a schema's field means, by its name and its description."""

from collections.abc import Iterator
from functools import lru_cache

from mineru_spark.extraction.e_invoices.terms import LINE_TERMS, TERMS, Term
from mineru_spark.extraction.schema import SchemaField
from mineru_spark.extraction.thesaurus import concepts_of

# Words that leave the meaning of a name as it is.
_IDLE = frozenset(
    {
        "document",
        "dokument",
        "documento",
        "full",
        "legal",
        "unique",
        "printed",
        "was",
        "be",
        "info",
        "header",
        "summary",
        "all",
    }
)
_IDLE_BY_TYPE = {"string": {"name"}, "number": {"amount", "invoice", "receipt"}, "date": {"date", "invoice", "receipt"}}
# Such a name says so little that a description may say which of several terms is meant.
_VAGUE = (None, "total", "subtotal", "date", "number", "amount", "price")


def kind_of(field_or_term: SchemaField | Term) -> str:
    return {"integer": "number", "address": "string"}.get(field_or_term.type, field_or_term.type)


@lru_cache(maxsize=1024)
def term_of(wanted: SchemaField, *, of_line: bool = False) -> str | None:
    """The term that a field means by its name or else its description. Every word must fit, or it has none."""
    if wanted.is_list:
        return None
    terms = LINE_TERMS if of_line else TERMS
    if of_line and wanted.name.lower() == "sku":
        return "code"
    by_name, by_description = (_named(text, kind_of(wanted), terms) for text in (wanted.name, wanted.description))
    if by_name in ("buyer_reference", "buyer_id"):  # the thesaurus takes a reference for a number
        return "buyer_reference" if "ref" in wanted.name.lower() or "leitweg" in wanted.name.lower() else "buyer_id"
    if (
        by_name is None
        and by_description in ("number", "date", "total")
        and not _essence(wanted.description, kind_of(wanted)) - {"number"}
    ):
        return by_description if "invoice" in concepts_of(wanted.description) else None
    return by_description or by_name if by_name in _VAGUE else by_name


def _named(text: str, kind: str, terms: dict[str, Term]) -> str | None:
    if not concepts_of(text):
        return None
    own = _essence(text, kind)
    return next((name for name, term in terms.items() if kind_of(term) == kind and own in _essences(term)), None)


def _essences(term: Term) -> Iterator[frozenset[str]]:
    return (_essence(name, kind_of(term)) for name in term.names.split(";") if name)


def _essence(text: str, kind: str) -> frozenset[str]:
    return frozenset(concepts_of(text)) - _IDLE - _IDLE_BY_TYPE.get(kind, set())
