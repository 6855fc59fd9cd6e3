"""The words of business documents. A list by language has English, German, French and Spanish, in that order."""

LANGUAGES = ("en", "de", "fr", "es")


def listed(text: str) -> list[str]:
    return text.split("; ")


def _by_language(text: str) -> dict[str, list[str]]:
    """English stands in for a language that is left out."""
    lists = [listed(each) for each in text.split(" | ")]
    return {language: lists[index if index < len(lists) else 0] for index, language in enumerate(LANGUAGES)}


_WORDS = {
    "invoice": "Invoice; Tax Invoice; Credit Note; Pro forma invoice | Rechnung; Gutschrift | Facture; Avoir | Factura",
    "order": "Purchase Order; Order Confirmation; Quotation | Bestellung; Angebot | Bon de commande; Devis | Pedido",
    "delivery": "Delivery Note; Packing Slip | Lieferschein | Bon de livraison | Albarán",
    "bank": "Account Statement; Your transactions | Kontoauszug | Relevé de compte | Extracto de cuenta",
    "bill to": "Bill to; Sold to; Invoice address; Buyer | Rechnungsadresse; Käufer | Facturé à; Client | Facturar a",
    "ship to": "Ship to; Deliver to; Remit to; Vendor | Lieferadresse; Verkäufer | Livré à; Fournisseur | Enviar a",
    "position": "#; No.; Line; Item | Pos.; Nr. | N°; Ligne | N.º; Línea",
    "article": "SKU; Part no.; Item code; Ref | Art.-Nr.; Artikelnummer | Réf.; Code article | Código; Referencia",
    "description": "Description; Details; Product or service; Particulars | Bezeichnung; Leistung; Beschreibung | "
    "Désignation; Libellé | Descripción; Concepto",
    "quantity": "Qty; Quantity; Units; Hours; Qty ordered | Menge; Anzahl | Qté; Quantité | Cant.; Cantidad",
    "shipped": "Shipped; Qty delivered; Back order | Geliefert; Offen | Livré; Reliquat | Entregado; Pendiente",
    "unit": "Unit; UOM; Per | Einheit; ME | Unité | Unidad",
    "units": "pcs; ea; kg; box; h; m; set | Stk.; kg; Std.; m; Pck. | pce; kg; h; lot | ud.; kg; h; caja",
    "price": "Unit price; Price; Rate; Price each | Einzelpreis; Preis je Einheit | Prix unitaire; P.U. HT | Precio",
    "discount": "Discount; Disc. | Rabatt; Nachlass | Remise | Descuento; Dto.",
    "tax": "VAT; Tax; Sales tax; GST | MwSt.; USt.; Umsatzsteuer | TVA | IVA",
    "amount": "Amount; Total; Line total; Extended price | Betrag; Gesamtpreis | Montant; Total HT | Importe",
    "subtotal": "Subtotal; Net total; Total before tax; Gross amount | Zwischensumme; Nettobetrag; Summe netto | "
    "Sous-total; Total HT | Subtotal; Base imponible",
    "carriage": "Shipping; Freight; Handling fee | Versandkosten; Fracht | Frais de port | Gastos de envío",
    "total": "Total; Total due; Amount due; Balance due; Grand total; Please pay | Gesamtbetrag; Rechnungsbetrag; "
    "Zu zahlen | Total TTC; Net à payer | Total; Total a pagar",
    "day": "Date; Posted; Trans. date | Datum; Buchung | Date | Fecha",
    "value day": "Value date; Effective | Valuta; Wert | Valeur | F. valor",
    "paid out": "Paid out; Debit; Withdrawals; Money out | Soll; Belastung | Débit | Cargo",
    "paid in": "Paid in; Credit; Deposits; Money in | Haben; Gutschrift | Crédit | Abono",
    "balance": "Balance; Running balance | Saldo; Kontostand | Solde | Saldo",
    "opening": "Opening balance; Balance brought forward | Alter Saldo | Ancien solde | Saldo anterior",
    "closing": "Closing balance; Balance carried forward | Neuer Saldo | Nouveau solde | Saldo final",
    "payments": "Card payment; Direct debit; Transfer from; Standing order; ATM; Cheque; POS purchase | Lastschrift; "
    "Überweisung; Kartenzahlung; Dauerauftrag | Prélèvement; Virement; Carte; Chèque | Recibo; Transferencia; Tarjeta",
    "goods": "Steel bracket; Copy paper; Toner; Site survey; Hex bolts; Oak shelf; Cable drum; Support plan; Gasket; "
    "Safety gloves; Floor paint; Consulting; Pallet wrap; LED panel; Coffee beans; Pump repair; Licence renewal | "
    "Stahlwinkel; Druckerpapier; Wartung; Schrauben; Kabeltrommel; Beratung; Dichtungssatz; Montage; Regalboden | "
    "Équerre en acier; Papier; Entretien; Vis à bois; Câble; Conseil; Joint; Peinture; Étagère | "
    "Soporte de acero; Papel; Mantenimiento; Tornillos; Cable; Asesoría; Junta; Pintura; Estantería",
    "qualities": "galvanised; pack of 50; 120 x 80 mm; for outdoor use; with fittings; second floor; grade B; white; "
    "as agreed by telephone; including travel; 2.5 kg; heavy duty | verzinkt; 50 Stück; 120 x 80 mm; für außen; "
    "mit Zubehör; wie vereinbart; weiß | galvanisé; lot de 50; 120 x 80 mm; pour extérieur; avec accessoires; blanc | "
    "galvanizado; caja de 50; 120 x 80 mm; para exterior; con accesorios; blanco",
    "terms": "Goods remain our property until they are paid for in full.; Please quote the number with your payment.; "
    "Interest of 1.5% a month is charged on overdue sums.; Tell us of any shortage within 7 days of delivery.; "
    "Thank you for your business. | Die Ware bleibt bis zur Bezahlung unser Eigentum.; Bitte geben Sie bei der Zahlung "
    "die Nummer an.; Mängel sind binnen 7 Tagen zu melden.; Vielen Dank für Ihren Auftrag. | Les biens restent notre "
    "propriété jusqu'au paiement.; Tout retard entraîne des intérêts de 1,5 % par mois.; Merci de votre confiance. | "
    "La mercancía es nuestra hasta su pago.; Indique el número al pagar.; Gracias por su confianza.",
    "months": "January; February; March; April; May; June; July; August; September; October; November; December | "
    "Januar; Februar; März; April; Mai; Juni; Juli; August; September; Oktober; November; Dezember | janvier; "
    "février; mars; avril; mai; juin; juillet; août; septembre; octobre; novembre; décembre | enero; febrero; marzo; "
    "abril; mayo; junio; julio; agosto; septiembre; octubre; noviembre; diciembre",
    "firms": "Ltd; Inc.; LLC; & Sons; Group; plc | GmbH; AG; KG | SARL; SAS | S.L.; S.A.",
    "trades": "Supplies; Logistics; Media; Foods; Engineering; Print | Technik; Handel; Bau | Services; Bois | Obras",
    "streets": "{n} {name} Road; {n} {name} Street, Suite {m}; PO Box {n}{m}; Unit {m}, {name} Park | "
    "{name}straße {n}; {name}weg {m} | {n} rue {name}; {m}, avenue {name} | Calle {name} {n}; Avda. {name}, {m}",
    "choices": "Net 30; Cash; Yes; No; Standard; Monthly; N/A; Ground freight; Due on receipt; National; USD; Open | "
    "14 Tage netto; Ja; Nein; Vorkasse; frei Haus; EUR | 30 jours; Oui; Non; Virement; EUR | 30 días; Sí; Contado",
}
WORDS = {meaning: _by_language(text) for meaning, text in _WORDS.items()}

# Labels, by the kind of value that each takes.
_LABELS = {
    "code": "Invoice no.; Invoice number; Invoice #; Order #; Order number; PO number; Customer ID; Account no.; "
    "Reference; Our ref; Your reference; Contract; Contract no.; Job; Quote #; Policy number; Claim ID; Tracking; "
    "Cost centre; Agreement #; Batch; Vendor code; Case; Serial no.; Booking ref.; Tax ID; Document; Revision | "
    "Rechnungsnummer; Rechnungs-Nr.; Kundennummer; Auftrag; Bestell-Nr.; Ihr Zeichen; USt-IdNr.; Steuernummer; Beleg | "
    "N° de facture; Référence; Code client; N° de commande; SIRET; N° TVA; Contrat | "
    "N.º de factura; Referencia; Código de cliente; Pedido; NIF; Contrato; Expediente",
    "date": "Date; Invoice date; Due date; Order date; Ship date; Issued; Date of birth; Valid until; Printed on; "
    "Delivery date; Start; Last changed; Effective date; Received | Datum; Rechnungsdatum; Lieferdatum; Fällig am | "
    "Date; Date de facture; Échéance; Livré le | Fecha; Fecha de emisión; Vencimiento; Entrega",
    "period": "Period; Billing period; Service dates; Term; Run dates | Leistungszeitraum | Période | Periodo",
    "person": "Name; Contact; Sales rep; Prepared by; Attention; Approved by; Account manager; Applicant; Driver; "
    "Employee; Requested by | Ansprechpartner; Bearbeiter; Name | Contact; Vendeur; Nom | Contacto; Nombre; Vendedor",
    "company": "Customer; Supplier; Client; Company; Carrier; Agency; Employer; Insured; Account name; Sponsor | "
    "Kunde; Lieferant; Firma | Client; Société; Transporteur | Cliente; Proveedor; Empresa",
    "money": "Amount; Credit limit; Deposit; Premium; Budget; Amount paid; Order value; Fee | Betrag; Anzahlung | "
    "Montant; Acompte | Importe; Anticipo",
    "choice": "Terms; Payment terms; Ship via; Status; Type; Currency; Method; Billing; Priority; Class | "
    "Zahlungsziel; Versandart; Währung | Conditions; Règlement; Devise | Forma de pago; Estado; Moneda",
    "count": "Quantity; Packages; Weight (kg); Pages; Days; No. of items | Anzahl; Gewicht | Colis; Poids | Bultos",
    "phone": "Phone; Tel.; Fax; Mobile; Telephone | Telefon; Tel.; Fax | Tél.; Téléphone | Teléfono; Tel.",
    "mail": "Email; E-mail | E-Mail | Courriel; E-mail | Correo",
    "place": "City; Branch; Region; Office; Location; Destination | Ort; Filiale | Ville; Agence | Ciudad; Oficina",
    "phrase": "Project; Product; Subject; Department; Campaign; Purpose | Projekt; Betreff | Objet; Projet | Asunto",
    "address": "Address; Site; Postal address; Registered office | Anschrift | Adresse | Dirección",
    "remark": "Notes; Comments; Instructions; Reason for request | Bemerkung; Hinweis | Remarques | Observaciones",
    "iban": "IBAN",
    "bic": "BIC; SWIFT; SWIFT/BIC",
    "bank": "Bank; Bank name | Bank; Kreditinstitut | Banque | Banco",
}
LABELS = {kind: _by_language(text) for kind, text in _LABELS.items()}

FIRST_NAMES = listed("Ana; Tom; Ingrid; Luc; Priya; Omar; Mei; Carlos; J.; Ruth; Kofi; Elena; Sam; Dr. Eva")
SURNAMES = listed(
    "Alder; Brandt; Castillo; Dufour; Eriksen; Fontaine; Okafor; Haddad; Ishida; Novák; Müller; Whitcombe; Lee; "
    "Marsh; O'Dell; Quintana; Rossi; Thorne; Vance; Yilmaz; Harbour; Linden; Kestrel; Oakfield"
)
TOWNS = listed("Eastmere; Port Alder; Lindau; Saint-Clair; Newbury Falls; Villanueva; Ashby; Westhaven; Bad Orlach")
ACCOUNTS = listed(
    "Revenue; Cost of sales; Salaries and benefits; Depreciation; Amortization of intangibles; Interest expense; "
    "Interest income; Other; Other, net; Trade receivables; Inventories; Prepayments; Goodwill; Land; Buildings; "
    "Plant and machinery; Accrued liabilities; Deferred revenue; Lease liabilities; Income taxes; Federal; State; "
    "Foreign; Europe; Americas; Asia Pacific; Services; Licences; Cash at bank; Borrowings; Provisions; Additions; "
    "Disposals; Exchange differences; Granted; Forfeited; Impairment; Dividends paid; Marketing; Rent; Audit fees; "
    "Research and development; Pension costs; Share-based payments; Restructuring; Less: allowances; Tax credits"
)
QUALIFIERS = listed(
    "net of tax; from continuing operations; due within one year; attributable to owners of the parent; at fair "
    "value through profit or loss; before exceptional items; and other similar charges; held for sale; (Note 12); "
    "recognised in other comprehensive income; net of allowances of $412 and $388; arising on acquisitions in the "
    "year; not yet billed to customers; (1); under the 2016 plan; excluding amounts owed by related parties"
)
SECTIONS = listed(
    "Current assets; Non-current assets; Liabilities; Operating expenses; Current; Deferred; Income; Equity; "
    "Investing activities; Financing activities; Numerator; Denominator; Cost; Adjustments for items that do not "
    "involve cash; Amounts recognised in the statement of financial position"
)
MEASURES = listed(
    "Gross carrying amount; Accumulated amortization; Net; Level 1; Level 2; Level 3; Less than 1 year; 1-3 years; "
    "3-5 years; More than 5 years; Number of shares; Weighted average exercise price; Fair value; Cost; Retail; "
    "Wholesale; Corporate and other; Share capital; Retained earnings; Unrealized gains; Budget; Actual; Q1; Q2; "
    "As previously reported; Adjustments; Balance at beginning of period; Charged to costs and expenses"
)
