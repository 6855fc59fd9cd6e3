"""The choices of design that hold for a whole document."""

from dataclasses import dataclass
from random import Random
from typing import Self

_FONTS = ("Liberation Serif", "Liberation Sans", "DejaVu Serif", "DejaVu Sans", "Noto Serif", "Noto Sans")
# Points above the body's size for the title and two ranks of heading. The last sets its lowest rank in bold alone.
_HEADING_STEPS = ((14, 6, 3), (10, 4, 2), (8, 3, 1), (7, 2, 0))


@dataclass(frozen=True)
class Look:
    font: str
    heading_font: str
    code_font: str
    size: float
    heading_steps: tuple[int, int, int]
    line_percent: int
    paper: str
    margin_mm: int
    columns: int
    justified: bool
    # Paragraphs are told apart by an indent, else by space between them.
    indented: bool
    centred_title: bool
    numbered_headings: bool
    running_header: bool
    page_numbers: bool
    tagged: bool

    @classmethod
    def chosen(cls, random: Random, columns: int) -> Self:
        font = random.choice(_FONTS)
        return cls(
            font=font,
            heading_font=random.choice((font, random.choice(_FONTS))),
            code_font=random.choice(("Liberation Mono", "DejaVu Sans Mono")),
            size=random.choice((9, 10, 10.5, 11, 12) if columns == 1 else (8.5, 9, 10)),
            heading_steps=random.choice(_HEADING_STEPS),
            line_percent=random.choice((115, 125, 140)),
            paper=random.choice(("210mm 297mm", "8.5in 11in")),
            margin_mm=random.randint(16, 26),
            columns=columns,
            justified=random.random() < 0.5,
            indented=random.random() < 0.3,
            centred_title=random.random() < 0.5,
            numbered_headings=random.random() < 0.5,
            running_header=random.random() < 0.6,
            page_numbers=random.random() < 0.8,
            tagged=random.random() < 0.5,
        )
