"""The concepts that business papers name, with their words in English, German, French and Spanish."""

import re
import unicodedata
from functools import lru_cache

# Each concept's words and phrases, without accents. A phrase has "_" between its words.
_WORDS = {
    "number": "number n no nr num nbr nro # id identifier identification ref reference code nummer numero codigo "
    "referencia kennung zeichen",
    "date": "date dated day as_of datum tag fecha dia vom le",
    "name": "name named nom nombre razon_social raison_sociale",
    "amount": "amount amt value sum cost charge fee betrag wert kosten montant somme importe monto valor",
    "total": "total grand_total gesamt summe insgesamt endbetrag totaux totale",
    "gross": "gross with_tax including_tax including_vat incl_tax incl_vat incl_gst inclusive incl inc_vat after_tax "
    "brutto inkl inkl_mwst inkl_ust mit_mwst ttc con_iva iva_incluido bruto brut",
    "net": "net nett without_tax before_tax excluding_tax excluding_vat excl_tax excl_vat excl_gst exclusive excl "
    "ex_vat netto ohne_ust ohne_mwst exkl ht hors_taxes hors_taxe sin_iva neto",
    "subtotal": "subtotal sub_total zwischensumme positionssumme warenwert sous_total base_imponible",
    "tax": "tax vat gst hst sst sales_tax mwst ust steuer umsatzsteuer mehrwertsteuer tva taxe iva impuesto",
    "tax_id": "tax_id vat_id vat_number vat_no vat_reg tax_number tax_no gst_id gst_no gst_reg ein tin abn ust_id "
    "ust_idnr ust_id_nr ustid uid steuernummer tva_intracommunautaire n_tva numero_de_tva nif cif rfc",
    "due": "due payable to_pay please_pay owed until_payment pay_by fallig falligkeit zahlbar zu_zahlen "
    "zahlbetrag echeance "
    "a_payer net_a_payer vencimiento a_pagar",
    "balance": "balance outstanding saldo kontostand solde offen pendiente",
    "carried": "carried forward brought c_f b_f ubertrag vortrag a_reporter suma_y_sigue",
    "debit": "debit withdrawal withdrawn paid_out money_out payments_out soll belastung ausgang cargo debe",
    "credit": "credit paid_in money_in payments_in haben eingang abono haber",
    "paid": "paid prepaid deposit received bezahlt anzahlung paye acompte pagado anticipo",
    "cash": "cash tendered tender bar gegeben especes efectivo",
    "change": "change ruckgeld rendu cambio",
    "rounding": "rounding round_off rundung arrondi redondeo",
    "discount": "discount disc rebate saving allowance rabatt skonto nachlass abschlag remise descuento dto",
    "commission": "commission comm provision comision",
    "shipping": "shipping freight postage carriage fracht versand porto frais_de_port portes envio",
    "tip": "tip gratuity trinkgeld pourboire propina",
    "price": "price rate unit_cost preis prix precio tarif tarifa pu",
    "unit": "unit each uom mengeneinheit einzel einheit unitaire unite unitario unidad",
    "percent": "percent percentage % prozent satz taux porcentaje",
    "quantity": "quantity qty count units hours pcs menge anzahl stuck qte quantite cantidad cant unidades",
    "description": "description details particulars narrative memo verwendungszweck buchungstext "
    "bezeichnung beschreibung designation libelle descripcion concepto",
    "product": "product item article goods service sku part produkt artikel leistung produit producto articulo",
    "line": "line row position pos ligne linea",
    "invoice": "invoice inv bill credit_note rechnung gutschrift beleg facture avoir factura",
    "receipt": "receipt ticket quittung bon recu recibo",
    "order": "order bestellung bestell auftrag commande pedido orden",
    "purchase": "purchase po einkauf achat compra",
    "contract": "contract agreement vertrag vereinbarung contrat accord contrato acuerdo",
    "quote": "quote quotation estimate est offer angebot devis presupuesto",
    "statement": "statement auszug releve extracto",
    "account": "account acct konto compte cuenta",
    "policy": "policy police versicherungsschein poliza",
    "payment": "payment remit zahlung paiement reglement pago",
    "delivery": "delivery delivered shipped ship despatch geliefert livre entregado lieferung liefer "
    "lieferschein livraison entrega albaran",
    "issue": "issue issued sale transaction ausstellung ausgestellt emission emise emision expedicion",
    "print": "print printed gedruckt druck imprime impreso",
    "revision": "revision rev revised version amended modified geandert",
    "original": "original previous prior alt alternate ursprung vorherig alter ancien precedent anterior",
    "effective": "effective entered_into made commencing wirksam vigueur vigor",
    "start": "start begin beginning from first since opening beginn anfang von ab debut du depuis inicio desde",
    "end": "end ending to last until through thru closing expiry expiration expire ende bis ablauf fin au jusqu hasta",
    "period": "period dates schedule zeitraum periode periodo",
    "duration": "term duration how_long lasts laufzeit dauer duree duracion plazo",
    "terms": "terms conditions bedingungen konditionen modalites condiciones",
    "birth": "birth born dob geburt geboren naissance nacimiento",
    "seller": "seller vendor supplier merchant shop store issuer sender provider sold_by remit_to bill_from verkaufer "
    "lieferant rechnungssteller absender handler vendeur fournisseur emetteur vendedor proveedor emisor",
    "buyer": "buyer customer client purchaser recipient bill_to billed_to sold_to invoice_to kaufer kunde "
    "rechnungsempfanger empfanger acheteur facture_a destinataire comprador cliente facturar_a",
    "company": "company business firm organization organisation entity firma unternehmen societe entreprise empresa",
    "party": "party parties between partei zwischen partie entre",
    "agency": "agency agent agentur agence agencia",
    "contact": "contact attention attn ansprechpartner contacto",
    "bank": "bank banque banco",
    "address": "address addr anschrift adresse direccion domicilio",
    "street": "street strasse rue calle",
    "city": "city town ort stadt ville ciudad",
    "postcode": "postcode postal_code post_code zip zip_code plz postleitzahl code_postal codigo_postal",
    "region": "state country province land pays etat pais estado",
    "law": "law jurisdiction govern governed governing recht gerichtsstand droit juridiction ley jurisdiccion",
    "currency": "currency iso_4217 wahrung devise monnaie moneda divisa",
    "iban": "iban",
    "bic": "bic swift",
    "email": "email e_mail mail courriel correo",
    "phone": "phone tel telephone mobile fax telefon telefono",
    "page": "page seite pagina",
    "type": "type kind method category art typ tipo mode forma",
}
_CONCEPT_OF = {word: concept for concept, words in _WORDS.items() for word in words.split()}
CONCEPTS = frozenset(_WORDS)
# These only say what type a value has, so a label may well leave them out.
GENERIC = frozenset({"number", "date", "name", "amount"})
# A label with one of a pair may mean the other.
_RELATED = (
    "total~amount total~balance total~due amount~balance net~subtotal total~subtotal gross~total contract~order "
    "order~purchase invoice~receipt description~product name~product name~description company~seller "
    "date~issue invoice~issue date~period start~period end~period start~effective price~unit "
    "due~payment seller~start"
)
RELATED = frozenset(frozenset(pair.split("~")) for pair in _RELATED.split())
# A label with one of a group does not mean another of it.
RIVALS = tuple(
    frozenset(group.split())
    for group in (
        "gross net subtotal tax discount commission shipping tip change rounding cash paid price percent quantity",
        "start end",
        "seller buyer agency contact bank",
        "invoice order quote account policy delivery tax_id phone page iban bic",
        "issue due delivery print revision birth",
    )
)
_FILLER_WORDS = (
    "a an the of for and or in on at by is it its this that which whose as such s our your der die das des dem den und "
    "fur ihr ihre unser unsere de d la l les et votre notre el los del y su"
)
_FILLERS = frozenset(_FILLER_WORDS.split())
_WORD = re.compile(r"[^\W\d_]+|[#%]|4217")
_LONGEST_PHRASE = 3
# In letters. Shorter parts of a German compound would be found in any word.
_SHORTEST_PART, _LONG_PART = 3, 6


@lru_cache(maxsize=1 << 15)
def words_of(text: str) -> tuple[str, ...]:
    """A text's words in lower case and without accents. "dueDate" and "due_date" have two."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", re.sub(r"\b[Nn]\.?[°º]", " no ", text))
    plain = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return tuple(_WORD.findall(plain.casefold()))


@lru_cache(maxsize=1 << 15)
def concepts_of(text: str) -> tuple[str, ...]:
    """The concepts that a text names, in order. A word that names none stands for itself, without its plural."""
    words, found, at = words_of(text), list[str](), 0
    while at < len(words):
        for length in range(min(_LONGEST_PHRASE, len(words) - at), 1, -1):
            if concept := _CONCEPT_OF.get("_".join(words[at : at + length])):
                found.append(concept)
                break
        else:
            length = 1
            found += _concepts_of_word(words[at])
        at += length
    return tuple(found)


@lru_cache(maxsize=1 << 15)
def _concepts_of_word(word: str) -> tuple[str, ...]:
    if word in _FILLERS:
        return ()
    singular = word[:-1] if word.endswith("s") and not word.endswith("ss") else word
    if concept := _CONCEPT_OF.get(word) or _CONCEPT_OF.get(singular):
        return (concept,)
    if parts := _parts_of_compound(word):
        return parts
    # In "Handelsrechnung" and "Rechnungskorrektur", one long part is known.
    for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART):
        head, tail = word[:cut], word[cut:]
        if len(tail) >= _LONG_PART and tail in _CONCEPT_OF and len(word) > 2 * _LONG_PART - 2:
            return head, _CONCEPT_OF[tail]
        if len(head) > _LONG_PART and head[-1] == "s" and head[:-1] in _CONCEPT_OF:
            return _CONCEPT_OF[head[:-1]], tail
    return (singular,)


def _parts_of_compound(word: str) -> tuple[str, ...]:
    """The concepts in a word such as "Rechnungsnummer", or none unless all its parts are known."""
    for cut in range(len(word) - 2, _SHORTEST_PART - 1, -1):
        head, tail = word[:cut], word[cut:]
        first = _CONCEPT_OF.get(head) or (_CONCEPT_OF.get(head[:-1]) if head[-1] in "sn" else None)
        if not first or (len(tail) <= _SHORTEST_PART and tail != "nr"):
            continue
        if rest := (_CONCEPT_OF[tail],) if tail in _CONCEPT_OF else _parts_of_compound(tail):
            return (first, *rest)
    return ()
