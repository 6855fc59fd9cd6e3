"""Which document a seed gives: its kind, its producer, its paper and its type."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from benchmarks.generated.business.design import Design
from benchmarks.generated.business.fonts import INSTALLED, MONOSPACED, STANDARD, DoesNotFit, Font
from benchmarks.generated.business.kinds import (
    bookings,
    drawings,
    filings,
    forms,
    invoices,
    orders,
    reports,
    statements,
    tableless,
)
from benchmarks.generated.business.parts import Part
from benchmarks.generated.business.values import Values
from benchmarks.generated.business.vocabulary import listed

A4, LETTER = (595.0, 842.0), (612.0, 792.0)
# Pages of HTML are printed many at once, so all have the same paper and margins.
HTML_PAPER, HTML_MARGIN = A4, 48.0
# A producer of HTML breaks lines in its own way, so its pages keep this share of their height free.
_HTML_RESERVE = 0.18
_MOST_TRIES = 200


@dataclass(frozen=True)
class Kind:
    """A kind of document, and the shares of its pages that are unusual in each way."""

    make: Callable[[Design], Part]
    sizes: tuple[float, ...] = (8.5, 9, 9.5, 10, 10.5, 11)
    html: float = 0
    monospaced: float = 0
    foreign: float = 0
    landscape: float = 0
    watermarked: float = 0


KINDS = {
    "statement": Kind(statements.statement, (8, 8.5, 9, 9.5, 10, 10, 11), html=0.35, monospaced=0.03),
    "bank": Kind(invoices.bank_statement, (7.5, 8, 9, 10), html=0.2, monospaced=0.1, foreign=0.3),
    "invoice": Kind(invoices.invoice, (8, 8.5, 9, 10), html=0.25, monospaced=0.08, foreign=0.45, watermarked=0.05),
    "order": Kind(orders.dense_order, (6, 6.5, 7, 7.5, 8, 8.5), monospaced=0.04, landscape=0.25, watermarked=0.25),
    "form": Kind(forms.form, monospaced=0.2, foreign=0.2),
    "receipt": Kind(forms.receipt, (7, 8, 9), monospaced=1, foreign=0.25),
    "letter": Kind(tableless.letter),
    "clauses": Kind(tableless.clauses),
    "contents": Kind(tableless.contents),
    "columns": Kind(tableless.columns, (8, 9, 9.5, 10)),
    "drawings": Kind(drawings.drawings),
    "statistics": Kind(reports.statistics, (6.5, 7, 7.5, 8, 8.5, 9), landscape=0.1),
    "report": Kind(reports.report, (9, 9.5, 10, 10.5, 11, 12)),
    "paper": Kind(reports.paper, (8.5, 9, 9.5, 10)),
    "charts": Kind(reports.charts),
    "booking": Kind(bookings.booking, (6.5, 7, 7.5, 8, 8.5, 9), landscape=0.2, watermarked=0.12),
    "filing": Kind(filings.filing, (8, 9, 9.5, 10, 10, 11)),
}
# Kinds go round by seed. The count of turns is a prime, so that every second or fifth seed still has them all.
_TURNS = listed(
    "statement; invoice; order; form; statement; letter; bank; statement; order; drawings; invoice; statement; form; "
    "clauses; order; statement; invoice; receipt; contents; statement; order; form; invoice; statement; columns; "
    "bank; statement; order; invoice; drawings; statement"
)
# The second thousand of every five, as 1000-1999 and 6000-6999, has the harder kinds.
_HARDER_TURNS = listed(
    "booking; report; booking; statistics; booking; paper; filing; booking; report; booking; charts; booking; "
    "statistics; booking; report; filing; booking; paper; booking; report; booking; statistics; booking; charts; "
    "filing; booking; report; booking; paper"
)


@dataclass(frozen=True)
class BusinessDocument:
    """A page that is ready to print."""

    seed: int
    kind: str
    producer: str
    paper: tuple[float, float]
    margin: float
    part: Part

    @property
    def name(self) -> str:
        return f"{self.seed:04}-{self.kind}-{self.producer}"


def business_document(seed: int) -> BusinessDocument:
    turns = _HARDER_TURNS if seed // 1000 % 5 == 1 else _TURNS
    random, name = Random(seed), turns[seed % len(turns)]
    kind = KINDS[name]
    by_html = random.random() < kind.html
    producer = random.choice(("chromium", "chromium", "libreoffice")) if by_html else "reportlab"
    if random.random() < kind.monospaced:
        family = random.choice(MONOSPACED[by_html:])
    else:
        family = random.choice(INSTALLED if by_html else INSTALLED + STANDARD * 3)
    language = random.choice(("de", "de", "fr", "es")) if random.random() < kind.foreign else "en"
    for _ in range(_MOST_TRIES):
        font = Font(family, random.choice(kind.sizes))
        paper, margin = (HTML_PAPER, HTML_MARGIN) if by_html else _paper(random, name, font)
        width, height = paper[0] - 2 * margin, (paper[1] - 2 * margin) * (1 - _HTML_RESERVE * by_html)
        leading, justified = random.choice((1.15, 1.2, 1.25, 1.4)), random.random() < 0.3 and family not in MONOSPACED
        design = Design(random, Values(random, language), font, width, height, leading, justified)
        try:
            part = kind.make(design)
        except DoesNotFit:
            continue
        if part.height > height or part.width > width + 0.1:
            continue
        if not by_html and random.random() < kind.watermarked:
            part.marks.insert(0, orders.watermark(design))
        paper = (paper[0], part.height + 2 * margin) if name == "receipt" else paper
        return BusinessDocument(seed, name, producer, paper, margin, part)
    raise DoesNotFit(f"No page of seed {seed} fits its paper.")


def _paper(random: Random, kind: str, font: Font) -> tuple[tuple[float, float], float]:
    """The paper's size and its margin."""
    if kind == "receipt":
        return (random.randint(32, 44) * font.width("0") + 20.5, A4[1]), 10
    width, height = random.choice((A4, LETTER))
    paper = (height, width) if random.random() < KINDS[kind].landscape else (width, height)
    return paper, random.uniform(16, 36) if kind in ("order", "booking") else random.uniform(36, 72)
