"""Takes values from an e-invoice's XML, cites where the pages print them, and flags where the two disagree."""

from dataclasses import replace
from decimal import Decimal

from mineru_spark.extraction.citing import locate, place
from mineru_spark.extraction.e_invoices.field_terms import kind_of
from mineru_spark.extraction.e_invoices.reading import EInvoice
from mineru_spark.extraction.e_invoices.taught_terms import TaughtTerms, embedded_value, term_in_use
from mineru_spark.extraction.e_invoices.terms import TERMS
from mineru_spark.extraction.records import Alternative, Citation, Citations, ValueSource, split_path
from mineru_spark.extraction.schema import Schema, SchemaField
from mineru_spark.extraction.single_values.candidates import Candidate
from mineru_spark.extraction.single_values.pools import Pools
from mineru_spark.extraction.sums import CENT
from mineru_spark.extraction.typed import bare, is_same, key_of

# The chance that the XML's value is right: if the page prints it too, if it does not, and if it prints another.
_PRINTED, _NOT_PRINTED, _DISPUTED = 0.995, 0.97, 0.5
# A reading of the page counts against the XML from this confidence: if the page does not print the XML's value at all,
# and if it does so under another label.
_PLAUSIBLE, _SURE = 0.5, 0.8
# A page that lacks one of these disagrees, however unsure its reading is. It need not print an account at all.
_ALWAYS_PRINTED = ("number", "date", "total", "iban")
_DISAGREES = "The invoice's XML and its printed page disagree."
# Terms that are codes, which a page prints in words or signs.
_CODED = ("unit", "type_code", "seller_country", "buyer_country", "payment_terms")


def take_embedded(citations: Citations, schema: Schema, pools: Pools, invoice: EInvoice, taught: TaughtTerms) -> None:
    """Replaces the readings of the page by the XML's values."""
    for wanted in schema:
        value, term = embedded_value(wanted, invoice, taught), term_in_use(wanted, taught)
        if value and wanted.items:
            citations[wanted.name] = _cite_lines(wanted, value, citations[wanted.name], pools, invoice, taught)
        elif value:
            citations[wanted.name] = [_cite(wanted, value, citations[wanted.name][0], pools, invoice, term)]
        elif term in invoice.values:
            citations[wanted.name][0].flag(f"The invoice's XML has {invoice.values[term]!r:.60}, which it cannot hold.")
        for citation in citations[wanted.name] if invoice.fault else ():
            citation.flag(str(invoice.fault))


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
    if read.value and key_of(read.value, wanted) == key_of(value, wanted):
        return _confirmed(read, value)
    # A page sets an address in its own order.
    street = invoice.values.get(term.replace("_address", "_street"), value) if "_address" in term else value
    found, agrees = _find(street, wanted, pools, invoice), _agrees(read, street, wanted, invoice)
    if agrees and not (found and wanted.type == "string"):
        return _confirmed(read, value)
    citation = Citation(read.field, value, source=ValueSource.EMBEDDED, confidence=_NOT_PRINTED)
    if found:
        place(citation, found.parts, found.text)
        citation.confidence = _PRINTED
    if agrees or term in _CODED:
        return citation
    # The page's reading may be another of the XML's values, as the amount due is when the total is wanted.
    own = (each for name, each in invoice.values.items() if kind_of(TERMS[name]) == kind_of(wanted))
    is_known = any(_agrees(read, each, wanted, invoice) for each in own)
    if found:
        is_disputed = bool(read.value) and read.confidence >= _SURE and not is_known
    elif term in _ALWAYS_PRINTED and pools.text.lines and bare(value).strip("0"):
        is_disputed = term != "iban" or _has_other_iban(value, read, pools)
    else:
        is_disputed = bool(read.value) and read.confidence >= (_SURE if is_known else _PLAUSIBLE)
    if is_disputed:
        _dispute(citation, read)
    return citation


def _has_other_iban(iban: str, read: Citation, pools: Pools) -> bool:
    """Whether the pages give an account, and not this one. Its groups of digits may lie in several cells."""
    printed = " ".join(line.text for line in pools.text.lines)
    return bool(read.value or "IBAN" in printed) and bare(iban) not in bare(printed)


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
    by_path, last = {each.field: each for each in read}, split_path(read[-1].field)[1]
    count = 0 if last is None else last + 1
    is_sure, citations, near = bool(count) and max(each.confidence for each in read) >= _SURE, [], None
    for at, (item, line) in enumerate(zip(items, invoice.lines, strict=True)):
        for each in wanted.items:
            path, value, term = f"{wanted.name}[{at}].{each.name}", item[each.name], term_in_use(each, taught, wanted)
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
            elif own and term == "price" and _is_before_discount(own, line):
                citation.page_index, citation.bbox = own.page_index, own.bbox
            elif term not in _CODED and pools.text.lines:
                if found := _find(value, each, pools, invoice, near):
                    place(citation, (near := found).parts, found.text)
                if _is_disputed(term, line, own, bool(found), each):
                    _dispute(citation, own)
            citations.append(citation)
    if is_sure and count != len(items) and not (count > len(items) and _has_charges(invoice)):
        for citation in citations:
            citation.confidence = _DISPUTED
            citation.flag(f"The invoice's XML has {len(items)} lines, but its pages have {count}.")
    return citations


def _is_before_discount(read: Citation, line: dict[str, str]) -> bool:
    """Whether a page's price is the XML's before a discount: its list price, or so many whole per cent more."""
    if not read.value or not (printed := abs(Decimal(read.value))):
        return False
    net = abs(Decimal(line["price"]))
    is_reduced = net < printed and abs(printed * round(net / printed, 2) - net) <= CENT / 2
    return printed == Decimal(line.get("list_price", 0)) or (
        is_reduced and read.confidence >= _SURE and not read.needs_review
    )


def _has_charges(invoice: EInvoice) -> bool:
    """Whether the invoice has charges or discounts of its own, which a page may list among the lines."""
    return any(Decimal(invoice.values.get(name, 0)) for name in ("charges", "discount"))


def _is_disputed(term: str, line: dict[str, str], read: Citation | None, is_printed: bool, wanted: SchemaField) -> bool:
    """Whether the page has something else than the XML for a part of a line."""
    if not read or not read.value:
        return term == "amount" and not is_printed and bool(Decimal(line[term]))
    if wanted.type == "string":  # a page adds to a name, and sets its words in another order
        words = [bare(word) for word in line[term].split()]
        return (
            not is_printed
            and bare(read.value) not in bare(line[term])
            and 2 * sum(word in bare(read.value) for word in words) <= len(words)
        )
    return not is_printed or read.confidence >= _SURE
