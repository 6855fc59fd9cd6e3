"""The usual terms of an invoice in EN 16931: what people call each, and where CII and UBL have it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    """One value of an invoice. Of its XPaths, which " | " separates, the first that finds something counts."""

    type: str
    # Names for it, separated by ";". The thesaurus gives their synonyms and translations.
    names: str
    cii: str
    ubl: str = ""


def _party(who: str, cii: str, ubl: str, more_names: str) -> dict[str, Term]:
    cii, ubl = f"*/Agreement/{cii}", f"{ubl}/Party"
    post, address, tax = f"{cii}/PostalTradeAddress", f"{ubl}/PostalAddress", f"{cii}/SpecifiedTaxRegistration/ID"

    def lines(parent: str, *names: str) -> str:
        return "|".join(f"{parent}/{name}" for name in names)

    return {
        who: Term(
            "string",
            f"{who}; {who} company",
            f"{cii}/Name",
            f"{ubl}/PartyLegalEntity/RegistrationName | {ubl}/PartyName/Name",
        ),
        f"{who}_trade_name": Term(
            "string", f"{who} trading name", f"{cii}/*/TradingBusinessName", f"{ubl}/PartyName/Name"
        ),
        f"{who}_street": Term(
            "address",
            f"{who} street; {who} address street",
            lines(post, "LineOne", "LineTwo", "LineThree"),
            lines(address, "StreetName", "AdditionalStreetName", "AddressLine/Line"),
        ),
        f"{who}_postcode": Term(
            "string", f"{who} postcode; {who} address postcode", f"{post}/PostcodeCode", f"{address}/PostalZone"
        ),
        f"{who}_city": Term("string", f"{who} city; {who} address city", f"{post}/CityName", f"{address}/CityName"),
        f"{who}_country": Term("string", "", f"{post}/CountryID", f"{address}/Country/IdentificationCode"),
        # It is put together from its parts.
        f"{who}_address": Term("string", f"{who} address", ""),
        f"{who}_tax_id": Term(
            "string",
            f"{who} tax id; {who} tax id number{more_names}",
            f"{tax}[@schemeID='VA'] | {tax}",
            f"{ubl}/PartyTaxScheme[TaxScheme/ID='VAT']/CompanyID | {ubl}/PartyTaxScheme/CompanyID",
        ),
        f"{who}_tax_number": Term(
            "string", "", f"{tax}[@schemeID='FC']", f"{ubl}/PartyTaxScheme[TaxScheme/ID!='VAT']/CompanyID"
        ),
        f"{who}_id": Term("string", f"{who} number", f"{cii}/ID", f"{ubl}/PartyIdentification/ID"),
        f"{who}_email": Term(
            "string",
            f"{who} email; {who} email address",
            f"{cii}/*/EmailURIUniversalCommunication/URIID",
            f"{ubl}/Contact/ElectronicMail",
        ),
    }


def _reference(names: str, cii: str, ubl: str) -> Term:
    return Term("string", names, f"{cii}/IssuerAssignedID | {cii}/ID", ubl)


def _sum(names: str, cii: str, ubl: str) -> Term:
    return Term("number", names, f"*/Settlement/Sums/{cii}", f"LegalMonetaryTotal/{ubl}")


_PAYMENT, _OWN_CURRENCY = (
    "*/Settlement/SpecifiedTradeSettlementPaymentMeans",
    "[not(@currencyID) or @currencyID=$currency]",
)
TERMS = {
    "number": Term("string", "invoice number; number; invoice; receipt number", "ExchangedDocument/ID", "ID"),
    "type_code": Term(
        "string", "invoice type code; type code", "ExchangedDocument/TypeCode", "InvoiceTypeCode | CreditNoteTypeCode"
    ),
    "date": Term("date", "date; issue date; receipt date", "ExchangedDocument/IssueDateTime/*", "IssueDate"),
    "due_date": Term(
        "date",
        "due date; payment due date",
        "*/Settlement/*/DueDateDateTime/*",
        "DueDate | PaymentMeans/PaymentDueDate",
    ),
    "delivery_date": Term(
        "date",
        "delivery date",
        "*/Delivery/ActualDeliverySupplyChainEvent/OccurrenceDateTime/*",
        "Delivery/ActualDeliveryDate",
    ),
    "period_start": Term(
        "date",
        "period start; start date; billing period start; service period start",
        "*/Settlement/BillingSpecifiedPeriod/StartDateTime/*",
        "InvoicePeriod/StartDate",
    ),
    "period_end": Term(
        "date",
        "period end; end date; billing period end; service period end",
        "*/Settlement/BillingSpecifiedPeriod/EndDateTime/*",
        "InvoicePeriod/EndDate",
    ),
    "order": _reference(
        "order number; order; purchase order number; purchase order; po number; po; buyer order number",
        "*/Agreement/BuyerOrderReferencedDocument",
        "OrderReference/ID",
    ),
    "sales_order": _reference(
        "sales order number; seller order number",
        "*/Agreement/SellerOrderReferencedDocument",
        "OrderReference/SalesOrderID",
    ),
    "contract": _reference(
        "contract number; contract", "*/Agreement/ContractReferencedDocument", "ContractDocumentReference/ID"
    ),
    "delivery_note": Term(
        "string",
        "delivery number; delivery note number; delivery note",
        "*/Delivery/DespatchAdviceReferencedDocument/IssuerAssignedID | "
        "*/Delivery/DeliveryNoteReferencedDocument/*[self::ID or self::IssuerAssignedID]",
        "DespatchDocumentReference/ID",
    ),
    "original": _reference(
        "original invoice number; original invoice",
        "*/Settlement/InvoiceReferencedDocument",
        "BillingReference/InvoiceDocumentReference/ID",
    ),
    "buyer_reference": Term("string", "buyer reference; leitweg id", "*/Agreement/BuyerReference", "BuyerReference"),
    "payment_reference": Term("string", "payment reference", "*/Settlement/PaymentReference", "PaymentMeans/PaymentID"),
    "payment_terms": Term(
        "string",
        "payment terms; zahlungsbedingungen",
        "*/Settlement/SpecifiedTradePaymentTerms/Description",
        "PaymentTerms/Note",
    ),
    **_party("seller", "SellerTradeParty", "AccountingSupplierParty", "; tax id; tax id number"),
    **_party("buyer", "BuyerTradeParty", "AccountingCustomerParty", ""),
    "iban": Term(
        "string",
        "iban; iban number; seller iban; bank iban; bank account iban; payment iban",
        f"{_PAYMENT}/PayeePartyCreditorFinancialAccount/IBANID",
        "PaymentMeans/PayeeFinancialAccount/ID[translate(substring(normalize-space(), 1, 2), '0123456789', '') "
        "= substring(normalize-space(), 1, 2)]",
    ),
    "bic": Term(
        "string",
        "bic; bic code; seller bic; bank bic",
        f"{_PAYMENT}/PayeeSpecifiedCreditorFinancialInstitution/BICID",
        "PaymentMeans/PayeeFinancialAccount/FinancialInstitutionBranch//ID",
    ),
    "currency": Term(
        "string",
        "currency; currency code; invoice currency",
        "*/Settlement/InvoiceCurrencyCode",
        "DocumentCurrencyCode",
    ),
    "subtotal": _sum("subtotal; line total; line net total", "LineTotalAmount", "LineExtensionAmount"),
    "discount": _sum("discount; discount total", "AllowanceTotalAmount", "AllowanceTotalAmount"),
    "charges": _sum("surcharge; surcharge total", "ChargeTotalAmount", "ChargeTotalAmount"),
    "net": _sum("net; net total; net subtotal; taxable amount; tax basis", "TaxBasisTotalAmount", "TaxExclusiveAmount"),
    "tax": Term(
        "number",
        "tax; tax total",
        f"*/Settlement/Sums/TaxTotalAmount{_OWN_CURRENCY}",
        f"TaxTotal/TaxAmount{_OWN_CURRENCY}",
    ),
    "tax_rate": Term(
        "number",
        "tax rate; tax percent; tax rate percent",
        "*/Settlement[count(ApplicableTradeTax)=1]/ApplicableTradeTax/RateApplicablePercent",
        "TaxTotal[count(TaxSubtotal)=1]/TaxSubtotal/TaxCategory/Percent",
    ),
    "total": _sum("total; amount; gross; gross total; gross total tax", "GrandTotalAmount", "TaxInclusiveAmount"),
    "paid": _sum("paid; paid total", "TotalPrepaidAmount", "PrepaidAmount"),
    "rounding": _sum("rounding", "RoundingAmount", "PayableRoundingAmount"),
    "due": _sum("due; total due; balance due; balance; payment due; net due", "DuePayableAmount", "PayableAmount"),
}
_PRODUCT = "SpecifiedTradeProduct"
LINE_TERMS = {
    "position": Term("string", "line; line number", "AssociatedDocumentLineDocument/LineID", "ID"),
    "name": Term(
        "string",
        "description; name; product; product description; text; line description",
        f"{_PRODUCT}/Name",
        "Item/Name",
    ),
    "details": Term("string", "long description", f"{_PRODUCT}/Description", "Item/Description"),
    "code": Term(
        "string",
        "product number; code; seller product number",
        f"{_PRODUCT}/SellerAssignedID",
        "Item/SellersItemIdentification/ID",
    ),
    "buyer_code": Term(
        "string", "buyer product number", f"{_PRODUCT}/BuyerAssignedID", "Item/BuyersItemIdentification/ID"
    ),
    "gtin": Term("string", "gtin; ean; barcode", f"{_PRODUCT}/GlobalID", "Item/StandardItemIdentification/ID"),
    "quantity": Term("number", "quantity; product quantity", "Delivery/BilledQuantity", "InvoicedQuantity"),
    "unit": Term(
        "string", "unit; unit code; unit of measure", "Delivery/BilledQuantity/@unitCode", "InvoicedQuantity/@unitCode"
    ),
    "price": Term(
        "number",
        "price; unit price; net price; net unit price; unit amount; product price; price per unit",
        "Agreement/NetPriceProductTradePrice/ChargeAmount",
        "Price/PriceAmount",
    ),
    "list_price": Term(
        "number", "list price", "Agreement/GrossPriceProductTradePrice/ChargeAmount", "Price/AllowanceCharge/BaseAmount"
    ),
    "price_basis": Term(
        "number", "base quantity", "Agreement/NetPriceProductTradePrice/BasisQuantity", "Price/BaseQuantity"
    ),
    "adjustment": Term("number", "", "Settlement/SpecifiedTradeAllowanceCharge/ActualAmount", "AllowanceCharge/Amount"),
    "tax_rate": Term(
        "number",
        "tax rate; tax percent; tax rate percent",
        "Settlement/ApplicableTradeTax/RateApplicablePercent",
        "Item/ClassifiedTaxCategory/Percent",
    ),
    "amount": Term(
        "number",
        "amount; total; net; net total; line amount; line total; line net; line net total; subtotal; total "
        "price; extended price; product total",
        "Settlement/Sums/LineTotalAmount",
        "LineExtensionAmount",
    ),
    "start": Term(
        "date",
        "period start; start date",
        "Settlement/BillingSpecifiedPeriod/StartDateTime/*",
        "InvoicePeriod/StartDate",
    ),
    "end": Term(
        "date", "period end; end date", "Settlement/BillingSpecifiedPeriod/EndDateTime/*", "InvoicePeriod/EndDate"
    ),
}
