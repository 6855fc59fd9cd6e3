"""Values from an e-invoice's XML, and their comparison with its page."""

from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mineru_spark.extraction.e_invoices.field_terms import term_of
from mineru_spark.extraction.e_invoices.reading import e_invoice_in
from mineru_spark.extraction.learned import train
from mineru_spark.extraction.page_text import StoredDocument
from mineru_spark.extraction.schema import SchemaField, load_schema
from tests.support.extracting import extract, rows_pdf, stored

IBAN = "DE89370400440532013000"
CII = f"""<?xml version="1.0" encoding="UTF-8"?>
<r:CrossIndustryInvoice xmlns:r="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100" xmlns="urn:ram">
<r:ExchangedDocument><ID>R-17</ID><IssueDateTime><DateTimeString>20260315</DateTimeString></IssueDateTime>
</r:ExchangedDocument><r:SupplyChainTradeTransaction>
<IncludedSupplyChainTradeLineItem><SpecifiedTradeProduct><Name>Mooring rope</Name></SpecifiedTradeProduct>
<SpecifiedLineTradeAgreement><NetPriceProductTradePrice><ChargeAmount>50.00</ChargeAmount></NetPriceProductTradePrice>
</SpecifiedLineTradeAgreement><SpecifiedLineTradeDelivery><BilledQuantity>2</BilledQuantity>
</SpecifiedLineTradeDelivery><SpecifiedLineTradeSettlement><SpecifiedTradeSettlementLineMonetarySummation>
<LineTotalAmount>100.00</LineTotalAmount></SpecifiedTradeSettlementLineMonetarySummation>
</SpecifiedLineTradeSettlement></IncludedSupplyChainTradeLineItem>
<ApplicableHeaderTradeAgreement><SellerTradeParty><Name>Seilerei Süd GmbH</Name><SpecifiedTaxRegistration>
<ID schemeID="FC">1/2/3</ID></SpecifiedTaxRegistration><SpecifiedTaxRegistration><ID schemeID="VA">DE123456789</ID>
</SpecifiedTaxRegistration></SellerTradeParty><BuyerTradeParty><Name>Island Cargo</Name></BuyerTradeParty>
<BuyerOrderReferencedDocument><IssuerAssignedID>PO-9</IssuerAssignedID></BuyerOrderReferencedDocument>
</ApplicableHeaderTradeAgreement><ApplicableHeaderTradeSettlement><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode>
<SpecifiedTradeSettlementPaymentMeans><PayeePartyCreditorFinancialAccount><IBANID>{IBAN}</IBANID>
</PayeePartyCreditorFinancialAccount></SpecifiedTradeSettlementPaymentMeans><SpecifiedTradePaymentTerms>
<DueDateDateTime><DateTimeString>20260414</DateTimeString></DueDateDateTime></SpecifiedTradePaymentTerms>
<SpecifiedTradeSettlementHeaderMonetarySummation><TaxBasisTotalAmount>100.00</TaxBasisTotalAmount>
<TaxTotalAmount currencyID="GBP">16.00</TaxTotalAmount><TaxTotalAmount currencyID="EUR">19.00</TaxTotalAmount>
<GrandTotalAmount>119.00</GrandTotalAmount><DuePayableAmount>69.00</DuePayableAmount>
</SpecifiedTradeSettlementHeaderMonetarySummation></ApplicableHeaderTradeSettlement>
</r:SupplyChainTradeTransaction></r:CrossIndustryInvoice>"""
UBL = f"""<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"><ID>R-17</ID>
<IssueDate>2026-03-15</IssueDate><DocumentCurrencyCode>EUR</DocumentCurrencyCode>
<OrderReference><ID>PO-9</ID></OrderReference><AccountingSupplierParty><Party><PartyTaxScheme>
<CompanyID>DE123456789</CompanyID><TaxScheme><ID>VAT</ID></TaxScheme></PartyTaxScheme><PartyLegalEntity>
<RegistrationName>Seilerei Süd GmbH</RegistrationName></PartyLegalEntity></Party></AccountingSupplierParty>
<AccountingCustomerParty><Party><PartyName><Name>Island Cargo</Name></PartyName></Party></AccountingCustomerParty>
<PaymentMeans><PaymentDueDate>2026-04-14</PaymentDueDate><PayeeFinancialAccount><ID>{IBAN}</ID>
</PayeeFinancialAccount></PaymentMeans><TaxTotal><TaxAmount currencyID="EUR">19.00</TaxAmount></TaxTotal>
<LegalMonetaryTotal><TaxExclusiveAmount>100.00</TaxExclusiveAmount><TaxInclusiveAmount>119.00</TaxInclusiveAmount>
</LegalMonetaryTotal><InvoiceLine><InvoicedQuantity>2</InvoicedQuantity>
<LineExtensionAmount>100.00</LineExtensionAmount><Item><Name>Mooring rope</Name></Item>
<Price><PriceAmount>50.00</PriceAmount></Price></InvoiceLine></Invoice>"""
CREDIT_NOTE = UBL.replace("Invoiced", "Credited").replace("Invoice", "CreditNote")
RECORD = {
    "invoice_number": "R-17",
    "invoice_date": "2026-03-15",
    "due_date": "2026-04-14",
    "order_number": "PO-9",
    "seller": "Seilerei Süd GmbH",
    "seller_tax_id": "DE123456789",
    "buyer": "Island Cargo",
    "iban": IBAN,
    "currency": "EUR",
    "net_total": "100.00",
    "tax": "19.00",
    "total": "119.00",
    "lines": [{"description": "Mooring rope", "quantity": "2", "unit_price": "50.00", "amount": "100.00"}],
}


def first_version(xml):
    for new, old in {
        "r:CrossIndustryInvoice": "r:CrossIndustryDocument",
        "ExchangedDocument": "HeaderExchangedDocument",
        "r:SupplyChain": "r:SpecifiedSupplyChain",
        "HeaderTrade": "SupplyChainTrade",
        "SpecifiedLineTrade": "SpecifiedSupplyChainTrade",
        "LineMonetary": "Monetary",
        "HeaderMonetary": "Monetary",
        "IssuerAssignedID": "ID",
    }.items():
        xml = xml.replace(new, old)
    return xml


@cache
def page():
    rows = [("Seilerei Süd GmbH",), ("", "", "Invoice no.:", "R-17"), ("", "", "Invoice date:", "15 March 2026")]
    rows += [("IBAN: DE89 3704 0044 0532 0130 00",), ("Description", "Qty", "Price", "Amount")]
    rows += [("Mooring rope", "2", "50.00", "100.00"), ("", "", "Net total", "100.00"), ("", "", "VAT", "19.00")]
    return rows_pdf([*rows, ("", "", "Total", "€119.00")])


@pytest.mark.parametrize("xml", [CII, first_version(CII), UBL, CREDIT_NOTE], ids=["CII", "ZUGFeRD 1", "UBL", "credit"])
def test_an_xml_file_gives_the_whole_record(xml):
    record, cited = extract("invoice", stored(xml.encode()))
    assert record == RECORD
    assert {(each.source, each.needs_review) for each in cited.values()} == {("embedded", False)}


def test_a_page_that_agrees_is_cited_and_raises_no_alarm():
    record, cited = extract("invoice", stored(page(), "<other/>", CII))
    assert (record, [path for path, each in cited.items() if each.needs_review]) == (RECORD, [])
    assert (cited["invoice_date"].text, cited["invoice_date"].page_index) == ("15 March 2026", 0)
    assert cited["lines[0].amount"].bbox[3] < cited["net_total"].bbox[1]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("total", "119.00", "191.00"),
        ("total", "119.00", "100.00"),
        ("invoice_number", "R-17", "R-18"),
        ("lines[0].quantity", ">2<", ">3<"),
    ],
)
def test_the_xml_wins_but_a_disagreement_needs_review(path, old, new):
    own = extract("invoice", stored(page(), CII.replace(old, new)))[1][path]
    assert (own.value, own.source, "disagree" in own.reason) == (new.strip("<>"), "embedded", True)
    assert own.alternatives[0].value.replace(" ", "") == old.strip("<>")


def test_another_account_than_the_printed_one_needs_review():
    _, cited = extract("invoice", stored(page(), CII.replace(IBAN, "GB82WEST12345698765432")))
    assert "disagree" in cited["iban"].reason


def test_damaged_xml_leaves_the_page_and_a_flag():
    record, cited = extract("invoice", stored(page(), CII[:900]))
    assert (record["total"], "damaged" in cited["total"].reason) == ("119.00", True)


def test_no_entity_is_loaded(tmp_path):
    (file := tmp_path / "note.txt").write_text("from the disk")
    invoice = e_invoice_in([f'<!DOCTYPE Invoice [<!ENTITY e SYSTEM "{file.as_uri()}">]>' + UBL.replace("R-17", "&e;")])
    assert ("number" in invoice.values, "entities" in invoice.fault) == (False, True)


@given(st.sampled_from([CII, UBL]), st.integers(0, len(CII)), st.integers(0, 12), st.text("<>/&-.09eN ", max_size=30))
def test_no_damage_to_the_xml_raises_an_error(xml, at, length, text):
    record, _ = extract("invoice", StoredDocument(xml=[xml[:at] + text + xml[at + length :]]))
    assert record.keys() == RECORD.keys()


@pytest.mark.parametrize(
    ("name", "kind", "description", "term"),
    [
        ("Rechnungsnummer", "string", "", "number"),
        ("date_echeance", "date", "", "due_date"),
        ("proveedor", "string", "", "seller"),
        ("vendor.name", "string", "", "seller"),
        ("vendorVatNumber", "string", "", "seller_tax_id"),
        ("customer_address", "string", "", "buyer_address"),
        ("montant_ttc", "number", "", "total"),
        ("Nettobetrag", "number", "", "net"),
        ("amount_due", "number", "", "due"),
        ("total", "number", "The total without tax", "net"),
        ("f1", "string", "The buyer's name", "buyer"),
        ("total_weight", "number", "", None),
        ("seller_phone", "string", "", None),
        ("approval_date", "date", "The date", None),
        ("name", "string", "", None),
    ],
)
def test_a_field_has_the_term_that_it_means(name, kind, description, term):
    assert term_of(SchemaField(name, kind, description)) == term


def test_examples_correct_a_term():
    schema, document = "total double, seller string", StoredDocument(xml=[CII])
    learned, not_found = train(load_schema(schema), [(key, document, {"total": "69", "seller": "S1"}) for key in "ab"])
    assert extract(schema, document, learned)[0] == {"total": "69.00", "seller": None}
    assert (learned.checked["total"], {each.field for each in not_found}) == ((2, 2), {"seller"})
