"""The words that business documents use in their labels, in English, German, French and Spanish."""

import re
from functools import lru_cache

# Each list is split at its spaces.
_DATES = (
    "date dates dated due issued printed created modified received expires expiry period month year week start end "
    "valid effective born birth datum fällig zeitraum échéance période validité fecha vencimiento periodo emisión"
)
_CODES = (
    "# no nr num number n° nº id code ref reference po sku serial version revision rev iban bic swift isbn zip "
    "postcode phone tel telephone mobile fax nummer zeichen telefon plz idnr blz numéro référence réf siret "
    "siren téléphone tél número núm código referencia nif cif teléfono"
)
_PARTIES = (
    "name address customer client buyer seller supplier vendor company firm employer employee applicant owner tenant "
    "landlord holder payee payer recipient sender consignee shipper carrier contact attention attn agent agency "
    "advertiser sponsor manager executive representative rep salesperson cashier author patient insured bill billed "
    "ship sold remit deliver bank kunde käufer verkäufer lieferant firma empfänger absender anschrift adresse "
    "ansprechpartner bearbeiter inhaber nom société fournisseur acheteur vendeur destinataire facturé livré nombre "
    "dirección domicilio cliente empresa proveedor comprador vendedor contacto facturar enviar"
)
_SUMS = (
    "total totals subtotal sub grand net gross balance amount payable pay paid tax vat gst hst discount shipping "
    "freight handling commission deposit change tip rounding summe gesamt betrag netto brutto saldo zahlen mwst ust "
    "steuer rabatt skonto fracht sous montant solde payer ttc ht tva remise frais acompte importe pagar iva base "
    "imponible descuento gastos totale totaal"
)
# These head the columns of line items, though some label a value too.
_COLUMNS = (
    "qty quantity units unit price rate description item items line pos details particulars debit credit hours each "
    "menge anzahl einheit preis einzelpreis bezeichnung beschreibung artikel soll haben qté quantité unité prix "
    "désignation libellé débit crédit cant cantidad unidad precio descripción concepto"
)
_OTHERS = (
    "invoice inv order quote estimate contract agreement account acct policy claim case job project document receipt "
    "statement purchase sales payment terms method type status currency billing delivery tracking product service "
    "brand model category class department division office branch region location place site city state country "
    "street email e-mail mail web website subject re cc title position role signature note notes remarks comments "
    "instructions purpose reason time duration weight size cost fee charge credit limit registration licence license "
    "original previous current first last full your our prepared approved requested signed authorized via sex gender "
    "age nationality occupation rechnung auftrag bestellung vertrag beleg konto zahlung lieferung währung betreff ort "
    "land ihr ihre unser unsere bemerkung hinweis facture commande contrat devis compte paiement règlement livraison "
    "conditions mode devise objet lieu ville pays votre notre factura pedido contrato cuenta pago entrega forma "
    "condiciones moneda asunto lugar ciudad país"
)
# German joins these to the end of other words.
_ENDINGS = {
    "date": ("datum", "termin", "zeitraum", "frist"),
    "code": ("nummer", "nr", "referenz", "kennung"),
    "party": ("name", "adresse", "anschrift", "empfänger", "inhaber"),
    "sum": ("betrag", "summe", "steuer", "kosten"),
    "other": ("art", "bedingungen", "ziel", "weise", "zweck"),
}
_LISTS = {"other": _OTHERS, "column": _COLUMNS, "sum": _SUMS, "party": _PARTIES, "code": _CODES, "date": _DATES}
_MEANINGS = {word: meaning for meaning, words in _LISTS.items() for word in words.split()}
# These may stand between the words of a label.
_LINKS = "of to by on for from until am vom bis zu der de du à le a del / & -"
LINKING_WORDS = frozenset(_LINKS.split())
_WORD = re.compile(r"n\.?[°º]|[^\W\d_]+|#")
_TOTALS = (
    r"(?:grand |sub-? ?|sous-|net |gross |invoice |order )?totals?"
    r"(?: (?:due|amount|payable|to pay|a pagar|ttc|ht|(?:in|ex)cl\w*\.? \w+|before \w+))?"
    r"|(?:(?:net|gross|total) )?(?:amount|balance)(?: due| paid| payable)|(?:net|gross) amount|net à payer|zu zahlen"
    r"|(?:sales )?tax|vat|gst|tva|iva|mwst\.?|ust\.?|discount|shipping|base imponible"
    r"|(?:gesamt|rechnungs|netto|brutto|end|zahl)(?:betrag|summe)|(?:zwischen)?summe|gesamt|totale|totaal"
)
# What an invoice labels its sums with. A rate or a currency may follow.
TOTAL_LABEL = re.compile(rf"(?i:{_TOTALS})(?: \(?\d+(?:[.,]\d+)? ?%\)?| \([^()]{{1,12}}\)| [A-Z]{{3}}\b)?")


@lru_cache(maxsize=8192)
def meanings_of(text: str) -> tuple[str | None, ...]:
    """For each word of a text but the linking ones, what it names in a label, or None if it is not of a label.

    That is one of "date", "code", "party", "sum", "column" and "other".
    """
    words = (word.replace(".", "") for word in _WORD.findall(text.lower()))
    return tuple(_MEANINGS.get(word) or _meaning_by_ending(word) for word in words if word not in LINKING_WORDS)


def is_known(text: str) -> bool:
    """Whether a text has words, and all of them are words of labels."""
    meanings = meanings_of(text)
    return bool(meanings) and all(meanings)


def _meaning_by_ending(word: str) -> str | None:
    # A short word such as "part" only happens to end like one.
    return next((each for each, ends in _ENDINGS.items() if word.endswith(ends)), None) if len(word) > 7 else None
