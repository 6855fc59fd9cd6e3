"""Labels beside their values, and the parts of an invoice."""

from random import Random

from benchmarks.generated import words
from benchmarks.generated.look import Look
from benchmarks.generated.parts import GAP, Part
from benchmarks.generated.tables import Cell, table


def form(random: Random) -> Part:
    fields = {
        "Applicant": f"{words.name(random)} {words.name(random)}",
        "Reference": f"{random.choice('ABKR')}-{random.randint(1000, 9999)}",
        "Date received": words.date(random),
        "Purpose": words.caption(random),
        "Amount requested": words.figure(random, "money"),
        "Officer in charge": words.name(random),
    }
    return _labelled_values(random, random.sample(list(fields.items()), random.randint(3, len(fields))))


def invoice_head(random: Random) -> Part:
    """An address on the left, and the invoice's particulars on the right."""
    address = [
        f"{words.name(random)} and {words.name(random)} Ltd",
        f"{random.randint(1, 200)} {random.choice(words.NOUNS).capitalize()} Road",
        f"{random.randint(10000, 99999)} Port {words.name(random)}",
    ]
    number = f"INV-{random.randint(1, 9999):04}"
    fields = [("Invoice no", number), ("Invoice date", words.date(random)), ("Due date", words.date(random))]
    particulars = _labelled_values(random, fields)
    halves = (f"<p>{'<br>'.join(address)}</p>", particulars.html)
    cells = "".join(f'<td width="50%" valign="top">{half}</td>' for half in halves)
    return Part(
        f'<table width="100%"><tr>{cells}</tr></table>{GAP}', f"{' '.join(address)}\n\n{particulars.markdown}", True
    )


def invoice_items(random: Random, look: Look) -> Part:
    def row(description: str, *figures: str) -> list[Cell]:
        return [Cell(description), *(Cell(text, "right") for text in figures)]

    body, total = [], 0.0
    for _ in range(random.randint(2, 9)):
        count, price = random.randint(1, 40), round(random.uniform(2, 900), 2)
        description = (words.sentence if random.random() < 0.3 else words.caption)(random)
        body.append(row(description, str(count), f"{price:,.2f}", f"{count * price:,.2f}"))
        total += count * price
    body.append(row("Total due", "", "", f"{total:,.2f}"))
    return table(random, look, [row("Description", "Qty", "Unit price", "Amount")], body, wide=True, full_width=True)


def _labelled_values(random: Random, fields: list[tuple[str, str]]) -> Part:
    weight = random.choice(("bold", "normal"))
    line = random.choice(("none", "0.5pt solid #000000"))
    rows = "".join(
        f'<tr><td style="padding: 2pt 8pt 2pt 0"><p style="margin-bottom: 0pt; font-weight: {weight}">{label}:</p></td>'
        f'<td style="padding: 2pt 8pt; border-bottom: {line}"><p style="margin-bottom: 0pt">{value}</p></td></tr>'
        for label, value in fields
    )
    html = f'<table cellspacing="0" cellpadding="8">{rows}</table>{GAP}'
    return Part(html, "\n\n".join(f"{label}: {value}" for label, value in fields), wide=True)
