"""What a labelled document really holds, in the same form for every set."""

import json
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from benchmarks.scoring import icdar
from benchmarks.scoring.grid import Cell, Grid, grids
from benchmarks.scoring.markup import plain


@cache
def key_of(text: str) -> str:
    """A text's letters and digits in capitals, by which texts are compared."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text))).upper()


def tokens_of(text: str) -> Counter[str]:
    return Counter(filter(None, map(key_of, text.split())))


@dataclass(eq=False)
class TrueTable:
    """A table's grid, or for a form its pairs of a label and a value, which are as right in lines as in a table."""

    grid: Grid
    pairs: list[list[str]] = field(default_factory=list)
    # Its line items have small tables under them, so there is no one right way to put cells under each other.
    is_nested: bool = False
    # It is on a till's narrow roll, where each line says all that its row would.
    reads_as_lines: bool = False

    @cached_property
    def tokens(self) -> Counter[str]:
        texts = [cell.text for cell in dict.fromkeys(self.grid.values())] + [
            each for pair in self.pairs for each in pair
        ]
        return tokens_of(" ".join(texts))


@dataclass
class Truth:
    """A document's tables and forms, and the key of its whole text where that is known."""

    tables: list[TrueTable]
    text: str | None = None


def truth_of(pdf: Path) -> Truth:
    """Reads the labels that lie beside a PDF, in whichever of the sets' forms they are."""
    if (structure := pdf.with_name(f"{pdf.stem}-str.xml")).exists():
        return Truth([TrueTable(grid) for grid in icdar.true_grids(structure)])
    if (listed := pdf.with_name("tables.jsonl")).exists():
        (rows,) = (
            each["rows"] for each in map(json.loads, listed.read_text().splitlines()) if each["file"] == pdf.name
        )
        return Truth([TrueTable({(y, x): Cell(text) for y, row in enumerate(rows) for x, text in enumerate(row)})])
    markdown = plain(pdf.with_suffix(".md").read_text())
    if not pdf.with_suffix(".json").exists():
        return Truth([TrueTable(grid) for grid in grids(markdown)], key_of(markdown))
    labels = json.loads(pdf.with_suffix(".json").read_text())
    tables = [
        TrueTable(grids(html)[0], is_nested='class="nested"' in html, reads_as_lines="receipt" in pdf.name)
        for html in labels["tables"]
    ]
    return Truth(tables + [TrueTable({}, pairs) for pairs in labels["forms"]], key_of(markdown))
