"""What the document of a seed contains."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from benchmarks.generated import forms, words
from benchmarks.generated.look import Look
from benchmarks.generated.parts import Part, code, heading, nested_list, paragraph
from benchmarks.generated.tables import data_table

# Kinds go round by seed, so that any six seeds in a row have them all. None is an invoice.
_COLUMNS_BY_TURN = (1, 2, 1, 3, 2, None)


@dataclass(frozen=True)
class Generated:
    look: Look
    parts: list[Part]
    # For the running header, which is no part of the truth.
    publisher: str

    @property
    def markdown(self) -> str:
        return "\n\n".join(part.markdown for part in self.parts) + "\n"


def document(seed: int) -> Generated:
    random = Random(seed)
    columns = _COLUMNS_BY_TURN[seed % len(_COLUMNS_BY_TURN)]
    look = Look.chosen(random, columns or 1)
    if columns:
        parts = list(_report(random, look, lambda: _mixed_section(random, look)))
    else:
        parts = [
            heading("Invoice", 1),
            forms.invoice_head(random),
            forms.invoice_items(random, look),
            paragraph(random),
        ]
    return Generated(look, parts, _publisher(random))


def prose_document(seed: int) -> Generated:
    random = Random(seed)
    look = Look.chosen(random, columns=1)
    parts = _report(random, look, lambda: [paragraph(random, styled=False) for _ in range(random.randint(3, 6))])
    return Generated(look, list(parts), _publisher(random))


def _publisher(random: Random) -> str:
    return f"{words.name(random)} Institute, bulletin {random.randint(2, 90)}"


def _report(random: Random, look: Look, section: Callable[[], list[Part]]) -> Iterator[Part]:
    def titled(number: str, level: int) -> Part:
        return heading(f"{number} {words.caption(random)}" if look.numbered_headings else words.caption(random), level)

    yield heading(f"{words.caption(random)} and the {words.phrase(random)}", 1)
    yield paragraph(random, styled=False)
    for chapter in range(1, random.randint(3, 4) + 1):
        yield titled(f"{chapter}", 2)
        yield from section()
        for subchapter in range(1, random.choice((0, 0, 2)) + 1):
            yield titled(f"{chapter}.{subchapter}", 3)
            yield from section()


def _mixed_section(random: Random, look: Look) -> list[Part]:
    parts = [paragraph(random) for _ in range(random.randint(1, 2) * look.columns)]
    # In one of three columns, indented words would break in two.
    narrow = look.columns > 2
    match random.choice(("table", "table", "table", "list", "list", "code", "form", "nothing")):
        case "table":
            parts.append(data_table(random, look))
        case "list":
            parts.append(nested_list(random, wide=narrow))
        case "code":
            parts.append(code(random, wide=narrow))
        case "form":
            parts.append(forms.form(random))
    return [*parts, paragraph(random)] if random.random() < 0.5 else parts
