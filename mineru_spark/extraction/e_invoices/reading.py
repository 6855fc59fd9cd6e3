"""Reads the terms of EN 16931 from an e-invoice's XML: CII, as in ZUGFeRD 1 and 2 and Factur-X, or UBL."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cache, lru_cache

from lxml import etree

from mineru_spark.extraction.e_invoices.terms import LINE_TERMS, TERMS, Term
from mineru_spark.formats.office.elements import SAFE_PARSING

_CII_ROOTS, _UBL_ROOTS = ("CrossIndustryInvoice", "CrossIndustryDocument"), ("Invoice", "CreditNote")
_NAMES_AN_INVOICE = re.compile(r"CrossIndustry(?:Invoice|Document)|ubl:schema:xsd:(?:Invoice|CreditNote)-2")
# Elements that have several names, in ZUGFeRD 1 and 2 or in UBL's invoices and credit notes.
_OLD_NAMES = {
    "HeaderExchangedDocument": "ExchangedDocument",
    "SpecifiedSupplyChainTradeTransaction": "SupplyChainTradeTransaction",
    "SpecifiedTradeSettlementHeaderMonetarySummation": "Sums",
    "SpecifiedTradeSettlementLineMonetarySummation": "Sums",
    "SpecifiedTradeSettlementMonetarySummation": "Sums",
    "ApplicablePercent": "RateApplicablePercent",
    "CreditNoteLine": "InvoiceLine",
    "CreditedQuantity": "InvoicedQuantity",
}
_SECTION = re.compile(r"(?:Applicable|Specified)(?:Header|Line|SupplyChain)Trade(Agreement|Delivery|Settlement)")
_CREDIT_NOTE_CODES = ("81", "83", "261", "381", "396", "532")
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,18}(?:\.[0-9]{0,18})?|\.[0-9]{1,18})")
_DATE = re.compile(r"([0-9]{4})-?([0-9]{2})-?([0-9]{2})")


@dataclass
class EInvoice:
    """An invoice's values by the names of their terms, as extraction keeps values."""

    values: dict[str, str] = field(default_factory=dict)
    lines: list[dict[str, str]] = field(default_factory=list)
    # A credit note's page may print its amounts with the other sign.
    is_credit_note: bool = False
    # What is wrong with the XML, as a sentence.
    fault: str | None = None


def e_invoice_in(xml_texts: Iterable[str]) -> EInvoice | None:
    """The first invoice among these XML files. Other XML is passed over."""
    found = [_read(text) for text in xml_texts if _NAMES_AN_INVOICE.search(text)]
    if not (sound := [each for each in found if each and each.values]):
        return next(filter(None, found), None)
    if any(each.values.get(name) != sound[0].values.get(name) for each in sound for name in ("number", "total")):
        sound[0].fault = "The file holds the XML of several invoices."
    return sound[0]


def _read(text: str) -> EInvoice | None:
    try:
        parser = etree.XMLParser(encoding="utf-8", **SAFE_PARSING)
        root = etree.fromstring(text.lstrip("\ufeff \t\r\n").encode(errors="replace"), parser)
    except etree.XMLSyntaxError:
        return EInvoice(fault="The invoice's XML is damaged, so the page was not checked against it.")
    # An envelope, such as Peppol's, may lie around it.
    tops = (each for each in (root, *root) if isinstance(each.tag, str) and _NAMES_AN_INVOICE.search(each.tag))
    if (top := next((each for each in tops if _name(each.tag) in _CII_ROOTS + _UBL_ROOTS), None)) is None:
        return None
    for element in top.iter(etree.Element):
        element.tag = _name(element.tag)
    is_ubl, invoice = top.tag in _UBL_ROOTS, EInvoice()
    if next(top.iter(etree.Entity), None) is not None:
        invoice.fault = "The invoice's XML has entities, which are not read."
    currency = top.findtext("DocumentCurrencyCode" if is_ubl else "*/Settlement/InvoiceCurrencyCode") or ""
    invoice.values = _values(top, TERMS, is_ubl, currency.strip(), invoice)
    for who in ("seller", "buyer"):
        street, postcode, city = (invoice.values.get(f"{who}_{part}", "") for part in ("street", "postcode", "city"))
        if street or city:
            invoice.values[f"{who}_address"] = f"{street}, {postcode} {city}".strip(", ").replace("  ", " ")
    lines = top.findall("InvoiceLine" if is_ubl else "*/IncludedSupplyChainTradeLineItem")
    read = (_values(line, LINE_TERMS, is_ubl, currency.strip(), invoice) for line in lines)
    # A line with neither is only a note.
    invoice.lines = [line for line in read if line.keys() & {"amount", "quantity"}]
    invoice.is_credit_note = top.tag == "CreditNote" or invoice.values.get("type_code") in _CREDIT_NOTE_CODES
    invoice.is_credit_note |= invoice.values.get("total", "").startswith("-")
    return invoice


@lru_cache(maxsize=1024)
def _name(tag: str) -> str:
    """An element's name without its namespace, and the same in all versions."""
    name = tag.rpartition("}")[2]
    return section[1] if (section := _SECTION.fullmatch(name)) else _OLD_NAMES.get(name, name)


def _values(
    top: etree._Element, terms: dict[str, Term], is_ubl: bool, currency: str, invoice: EInvoice
) -> dict[str, str]:
    values = {}
    for name, term in terms.items():
        for path in filter(None, (term.ubl if is_ubl else term.cii).split(" | ")):
            found = _search(path)(top, currency=currency)
            assert isinstance(found, list)
            texts = [
                text
                for each in found
                if (text := " ".join((each if isinstance(each, str) else each.text or "").split()))
            ]
            if not texts:
                continue
            if value := ", ".join(texts) if term.type == "address" else _typed(texts[0], term.type):
                values[name] = value
            elif term.type == "number":  # a date may well be only a week or a month
                invoice.fault = f"The invoice's XML has {texts[0]!r:.40} where a number belongs."
            break
    return values


@cache
def _search(path: str) -> etree.XPath:
    return etree.XPath(path)


def _typed(text: str, kind: str) -> str | None:
    if kind == "number":
        return text.lstrip("+").rstrip(".") if _NUMBER.fullmatch(text) else None
    if kind != "date":
        return text
    if found := _DATE.match(text):
        with suppress(ValueError):
            return date(*map(int, found.groups())).isoformat()
    return None
