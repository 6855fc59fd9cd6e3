"""Invoices made for the tests of extraction, with their right values."""

import random
from datetime import date, timedelta
from decimal import Decimal

from tests.support.pdfs import drawn

SELLERS = ["Harbour Supplies Ltd", "Northern Ropeworks Inc", "Quayside Marine LLC"]
BUYERS = ["Westport Ferries Ltd", "Island Cargo Inc"]
GOODS = ["Mooring rope", "Anchor chain", "Deck paint", "Signal flares", "Fender set", "Bilge pump"]


def invoice_values(seed):
    """The values of the shipped schema, and a `berth` whose label no schema would guess."""
    chance = random.Random(seed)
    lines = []
    for description in chance.sample(GOODS, 3):
        quantity, price = chance.randint(2, 9), Decimal(chance.randint(100, 9000)) / 10
        lines.append(
            {"description": description, "quantity": quantity, "unit_price": price, "amount": quantity * price}
        )
    net, day = sum(each["amount"] for each in lines), date(2026, 1, 1) + timedelta(chance.randrange(300))
    return {
        "invoice_number": f"INV-{chance.randrange(10000, 99999)}",
        "invoice_date": day,
        "due_date": day + timedelta(30),
        "seller": chance.choice(SELLERS),
        "buyer": chance.choice(BUYERS),
        "currency": "GBP",
        "net_total": net,
        "tax": net / 5,
        "total": net * 6 / 5,
        "berth": f"K{chance.randrange(100, 999)}",
        "lines": lines,
    }


def invoice_pdf(seed, **changed):
    values = invoice_values(seed) | changed

    def draw(canvas, _):
        canvas.setFont("Helvetica-Bold", 16)
        canvas.drawString(60, 780, values["seller"])
        canvas.setFont("Helvetica", 10)
        pairs = {
            "Invoice No:": values["invoice_number"],
            "Date:": f"{values['invoice_date']:%d %B %Y}",
            "Due date:": f"{values['due_date']:%d %B %Y}",
            "Quay:": values["berth"],
            "Gate:": f"K{seed + 100}7",
        }
        for at, (label, value) in enumerate(pairs.items()):
            canvas.drawString(350, 740 - 15 * at, label)
            canvas.drawString(430, 740 - 15 * at, value)
        for at, text in enumerate(["Bill to:", values["buyer"], "12 Dock Road", "Leith EH6 6JJ"]):
            canvas.drawString(60, 740 - 13 * at, text)
        rows = [("Description", "Qty", "Unit price", "Amount")]
        rows += [
            (it["description"], it["quantity"], f"{it['unit_price']:,.2f}", f"{it['amount']:,.2f}")
            for it in values["lines"]
        ]
        for at, (first, *figures) in enumerate(rows):
            canvas.drawString(60, 620 - 18 * at, first)
            for x, figure in zip((330, 430, 530), figures, strict=True):
                canvas.drawRightString(x, 620 - 18 * at, str(figure))
        canvas.line(60, 614, 530, 614)
        for at, (label, name) in enumerate({"Subtotal": "net_total", "VAT 20%": "tax", "Total due": "total"}.items()):
            canvas.drawString(380, 520 - 16 * at, label)
            canvas.drawRightString(530, 520 - 16 * at, f"£{values[name]:,.2f}")

    return drawn(draw)
