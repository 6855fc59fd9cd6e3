"""A field's value in an e-invoice's XML: that of the term which it means, unless examples show another."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from mineru_spark.extraction.e_invoices.field_terms import kind_of, term_of
from mineru_spark.extraction.e_invoices.reading import EInvoice
from mineru_spark.extraction.e_invoices.terms import LINE_TERMS, TERMS
from mineru_spark.extraction.meaning import meaning_of
from mineru_spark.extraction.schema import SchemaField
from mineru_spark.extraction.typed import bare, fits, is_same, key_of

# For each field, or each "list.field", the term that examples showed it to be, or "" for none.
TaughtTerms = dict[str, str]


def embedded_value(wanted: SchemaField, invoice: EInvoice, taught: TaughtTerms) -> Any:
    """A field's whole value in the XML, or None if it has none."""
    if not wanted.items:
        return _value(wanted, invoice.values, term_in_use(wanted, taught))
    terms = {each.name: term_in_use(each, taught, wanted) for each in wanted.items}
    # Any list may have a name or an amount, as one of taxes or of payments does.
    other = meaning_of(wanted).is_about("tax", "payment", "discount", "party", "address", "contact", "bank", "shipping")
    is_taught = any(taught.get(f"{wanted.name}.{name}") for name in terms)
    if 2 * sum(map(bool, terms.values())) < len(terms) or (other and not is_taught):
        return None
    return [{it.name: _value(it, line, terms[it.name]) for it in wanted.items} for line in invoice.lines] or None


def learn_terms(wanted: SchemaField, examples: Sequence[tuple[EInvoice, Any]]) -> TaughtTerms:
    """The terms that the examples show in place of those that the schema's words suggest."""
    if not wanted.items:
        pairs = [(invoice.values, value) for invoice, value in examples]
        return {} if wanted.is_list else _better_term(wanted.name, wanted, pairs, of_line=False)
    taught: TaughtTerms = {}
    rows = [
        pair
        for invoice, items in examples
        if items and len(items) == len(invoice.lines)
        for pair in zip(invoice.lines, items, strict=True)
    ]
    for each in wanted.items:
        pairs = [(line, item[each.name]) for line, item in rows if each.name in item]
        taught |= _better_term(f"{wanted.name}.{each.name}", each, pairs, of_line=True)
    return taught


def _better_term(
    key: str, wanted: SchemaField, pairs: list[tuple[dict[str, str], Any]], *, of_line: bool
) -> TaughtTerms:
    terms = [name for name, term in (LINE_TERMS if of_line else TERMS).items() if kind_of(term) == kind_of(wanted)]
    pairs, usual = [(values, value) for values, value in pairs if value], term_of(wanted, of_line=of_line)
    right = Counter(
        name for values, value in pairs for name in terms if is_same(_value(wanted, values, name), value, wanted)
    )
    wrong = Counter(name for values, _ in pairs for name in terms if name in values) - right
    if usual and not wrong[usual]:
        return {}
    best = max(terms, key=lambda name: (right[name] - wrong[name], name == usual), default="")
    # One value may be a term's by chance, which counts only where the usual term was shown to be wrong.
    is_shown = right[best] > wrong[best] and (usual or len({key_of(value, wanted) for _, value in pairs}) > 1)
    return {key: best if is_shown else ""} if is_shown or usual else {}


def term_in_use(wanted: SchemaField, taught: TaughtTerms, of_list: SchemaField | None = None) -> str:
    """The name of the term that a field takes its value from, or "" for none."""
    key = f"{of_list.name}.{wanted.name}" if of_list else wanted.name
    has_name = of_list and any(meaning_of(each).named in ({"name"}, {"name", "product"}) for each in of_list.items)
    if has_name and meaning_of(wanted).named == {"description"}:
        return taught.get(key, "details")
    return taught.get(key, term_of(wanted, of_line=bool(of_list)) or "")


def _value(wanted: SchemaField, values: dict[str, str], term: str) -> str | None:
    if not (value := values.get(term)) or not fits(value, wanted):
        return None
    if wanted.type == "integer":
        return key_of(value, wanted)
    return next((each for each in wanted.choices if bare(each) == bare(value)), value)
