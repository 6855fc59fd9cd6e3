"""Draws the made-up invoices in examples/invoices, and writes two of them into checked.csv.

Run it from the project's root as `python -m examples.make_invoices`.
"""

import csv
from pathlib import Path

from reportlab import rl_config

from tests.support.invoices import invoice_pdf, invoice_values

rl_config.invariant = True
COLUMNS = ("invoice_number", "invoice_date", "seller", "total")

if __name__ == "__main__":
    folder = Path(__file__).parent
    (folder / "invoices").mkdir(exist_ok=True)
    for number in range(1, 5):
        (folder / f"invoices/invoice-{number}.pdf").write_bytes(invoice_pdf(number))
    with (folder / "checked.csv").open("w", newline="") as file:
        rows = [[f"invoice-{number}.pdf", *map(invoice_values(number).get, COLUMNS)] for number in (1, 2)]
        csv.writer(file, lineterminator="\n").writerows([["file", *COLUMNS], *rows])
