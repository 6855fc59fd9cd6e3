"""Takes values from an e-invoice's XML, cites where the pages print them, and flags where the two disagree."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from mineru_spark.extract.candidates import Candidate
from mineru_spark.extract.citing import locate, place
from mineru_spark.extract.e_invoices import EInvoice
from mineru_spark.extract.meaning import meaning_of
from mineru_spark.extract.pools import Pools
from mineru_spark.extract.records import Alternative, Citation, Citations, ValueSource, split_path
from mineru_spark.extract.schema import Schema, SchemaField
from mineru_spark.extract.terms import LINE_TERMS, TERMS, kind_of, term_of
from mineru_spark.extract.typed import bare, fits, is_same, key_of

# The chance that the XML's value is right: if the page prints it too, if it does not, and if it prints another.
_PRINTED, _NOT_PRINTED, _DISPUTED = 0.995, 0.97, 0.5
# A reading of the page counts against the XML from this confidence: if the page does not print the XML's value at all,
# and if it does so under another label.
_PLAUSIBLE, _SURE = 0.3, 0.8
_DISAGREES = "The invoice's XML and its printed page disagree."
# Terms that are codes, which a page prints in words or signs.
_CODED = ("unit", "type_code", "seller_country", "buyer_country", "payment_terms")
# For each field, or each "list.field", the term that examples showed it to be, or "" for none.
TaughtTerms = dict[str, str]


def embedded_value(wanted: SchemaField, invoice: EInvoice, taught: TaughtTerms) -> Any:
    """A field's whole value in the XML, or None if it has none."""
    if not wanted.items:
        return _value(wanted, invoice.values, _term(wanted, taught))
    terms = {each.name: _term(each, taught, wanted) for each in wanted.items}
    # Any list may have a name or an amount, as one of taxes or of payments does.
    other = meaning_of(wanted).is_about("tax", "payment", "discount", "party", "address", "contact", "bank", "shipping")
    is_taught = any(taught.get(f"{wanted.name}.{name}") for name in terms)
    if 2 * sum(map(bool, terms.values())) < len(terms) or (other and not is_taught):
        return None
    return [{it.name: _value(it, line, terms[it.name]) for it in wanted.items} for line in invoice.lines] or None


def take_embedded(citations: Citations, schema: Schema, pools: Pools, invoice: EInvoice, taught: TaughtTerms) -> None:
    """Replaces the readings of the page by the XML's values."""
    for wanted in schema:
        value, term = embedded_value(wanted, invoice, taught), _term(wanted, taught)
        if value and wanted.items:
            citations[wanted.name] = _cite_lines(wanted, value, citations[wanted.name], pools, invoice, taught)
        elif value:
            citations[wanted.name] = [_cite(wanted, value, citations[wanted.name][0], pools, invoice, term)]
        elif term in invoice.values:
            citations[wanted.name][0].flag(f"The invoice's XML has {invoice.values[term]!r:.60}, which it cannot hold.")
        for citation in citations[wanted.name] if invoice.fault else ():
            citation.flag(str(invoice.fault))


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


def _term(wanted: SchemaField, taught: TaughtTerms, of_list: SchemaField | None = None) -> str:
    key = f"{of_list.name}.{wanted.name}" if of_list else wanted.name
    if of_list and key not in taught and meaning_of(wanted).named == {"description"}:
        if any(meaning_of(each).named in ({"name"}, {"name", "product"}) for each in of_list.items):
            return "details"
    return taught.get(key, term_of(wanted, of_line=bool(of_list)) or "")


def _value(wanted: SchemaField, values: dict[str, str], term: str) -> str | None:
    if not (value := values.get(term)) or not fits(value, wanted):
        return None
    if wanted.type == "integer":
        return key_of(value, wanted)
    return next((each for each in wanted.choices if bare(each) == bare(value)), value)


def _agrees(read: Citation, value: str, wanted: SchemaField, invoice: EInvoice) -> bool:
    if not read.value:
        return False
    if kind_of(wanted) == "number":
        ours, theirs = Decimal(value), Decimal(read.value)
        ours, theirs = (abs(ours), abs(theirs)) if invoice.is_credit_note else (ours, theirs)
        # A page may round a price that has more than two decimals.
        return ours == theirs or (
            "." in read.value[:-2] and abs(ours - theirs) * 2 <= Decimal(1).scaleb(-len(read.value.partition(".")[2]))
        )
    short, long = sorted((bare(value), bare(read.value)), key=len)
    is_name = wanted.type == "string" and sum(map(str.isalpha, short)) > max(3, len(short) / 2)
    return is_same(read.value, value, wanted) or (is_name and short in long) or (read.text == "$" and value[2:] == "D")


def _find(
    value: str, wanted: SchemaField, pools: Pools, invoice: EInvoice, after: Candidate | None = None
) -> Candidate | None:
    found = locate(value, wanted, pools, after)
    if not found and kind_of(wanted) == "number" and invoice.is_credit_note:
        return locate(f"{-Decimal(value):f}", wanted, pools, after)
    return found


def _cite(wanted: SchemaField, value: str, read: Citation, pools: Pools, invoice: EInvoice, term: str) -> Citation:
    if _agrees(read, value, wanted, invoice):
        return _confirmed(read, value)
    citation = Citation(read.field, value, source=ValueSource.EMBEDDED, confidence=_NOT_PRINTED)
    # A page sets an address in its own order.
    street = invoice.values.get(term.replace("_address", "_street"), value)
    if found := _find(value, wanted, pools, invoice) or _find(street, wanted, pools, invoice):
        place(citation, found.parts, found.text)
        citation.confidence = _PRINTED
    if read.value and term not in _CODED:
        # The page's reading may be another of the XML's values, as the amount due is when the total is wanted.
        is_other_term = any(
            _agrees(read, own, wanted, invoice)
            for name, own in invoice.values.items()
            if kind_of(TERMS[name]) == kind_of(wanted)
        )
        if (
            read.confidence >= _SURE and not is_other_term
            if found
            else read.confidence >= _PLAUSIBLE or not is_other_term
        ):
            _dispute(citation, read)
    return citation


def _confirmed(read: Citation, value: str) -> Citation:
    return Citation(read.field, value, read.text, read.page_index, read.bbox, ValueSource.EMBEDDED, _PRINTED)


def _dispute(citation: Citation, read: Citation | None) -> None:
    citation.confidence = _DISPUTED
    citation.flag(_DISAGREES)
    if read and read.value:
        citation.alternatives = [
            Alternative(read.value, read.text or "", read.page_index, read.bbox, min(read.confidence, _DISPUTED))
        ]
        if not citation.text:
            citation.page_index, citation.bbox = read.page_index, read.bbox


def _cite_lines(
    wanted: SchemaField,
    items: list[dict[str, str | None]],
    read: list[Citation],
    pools: Pools,
    invoice: EInvoice,
    taught: TaughtTerms,
) -> list[Citation]:
    by_path, count = (
        {each.field: each for each in read},
        (split_path(read[-1].field)[1] or 0) + (read[-1].field != wanted.name),
    )
    is_sure, citations, near = max(each.confidence for each in read) >= _SURE, [], None
    for at, (item, line) in enumerate(zip(items, invoice.lines, strict=True)):
        for each in wanted.items:
            path, value, term = f"{wanted.name}[{at}].{each.name}", item[each.name], _term(each, taught, wanted)
            own = by_path[path] if count == len(items) else None
            citation = Citation(path, value, source=ValueSource.EMBEDDED, confidence=_NOT_PRINTED)
            if not value:
                citation = own or replace(
                    citation, confidence=_DISPUTED if pools.text.lines and not term else _NOT_PRINTED
                )
                if term in line:
                    citation.flag(f"The invoice's XML has {line[term]!r:.60}, which it cannot hold.")
            elif own and _agrees(own, value, each, invoice):
                citation = _confirmed(own, value)
            elif term not in _CODED and pools.text.lines:
                if found := _find(value, each, pools, invoice, near):
                    place(citation, (near := found).parts, found.text)
                if _is_disputed(term, line, own, bool(found), each, invoice):
                    _dispute(citation, own)
            citations.append(citation)
    if is_sure and count != len(items) and not (count > len(items) and _has_charges(invoice)):
        for citation in citations:
            citation.confidence = _DISPUTED
            citation.flag(f"The invoice's XML has {len(items)} lines, but its pages have {count}.")
    return citations


def _has_charges(invoice: EInvoice) -> bool:
    """Whether the invoice has charges or discounts of its own, which a page may list among the lines."""
    return any(Decimal(invoice.values.get(name, 0)) for name in ("charges", "discount"))


def _is_disputed(
    term: str, line: dict[str, str], read: Citation | None, is_printed: bool, wanted: SchemaField, invoice: EInvoice
) -> bool:
    """Whether the page has something else than the XML for a part of a line."""
    if not read or not read.value:
        return term == "amount" and not is_printed and bool(Decimal(line[term]))
    if term == "price" and "list_price" in line and _agrees(read, line["list_price"], wanted, invoice):
        return False
    if wanted.type == "string":  # a page adds to a name, and sets its words in another order
        words = [bare(word) for word in line[term].split()]
        return not is_printed and 2 * sum(word in bare(read.value) for word in words) <= len(words)
    return not is_printed or read.confidence >= _PLAUSIBLE
