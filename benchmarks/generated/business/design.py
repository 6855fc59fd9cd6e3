"""The choices that hold for a whole page, and its plain text: paragraphs and headings."""

from dataclasses import dataclass, replace
from html import escape
from random import Random
from typing import Any, Self, TypeVar

from benchmarks.generated.business.fonts import MONOSPACED, Font
from benchmarks.generated.business.parts import Mark, Part, Text, Truth, one_line
from benchmarks.generated.business.values import Values

Option = TypeVar("Option")
TINTS = ("#eeeeee", "#e0e0e0", "#cceeff", "#dde8f5", "#f6f1df", "#e3f0e0", "#f5f5f5")
INKS = ("#1f3864", "#333333", "#7a1f1f", "#14594a", "#000000", "#2b6cb0")


@dataclass(frozen=True)
class Design:
    """The room inside a page's margins, its type, and the source of every further choice."""

    random: Random
    values: Values
    font: Font
    width: float
    height: float
    # The distance between baselines, in ems.
    leading: float
    justified: bool

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def scaled(self, factor: float) -> Self:
        return replace(self, font=self.font.scaled(factor))

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, *options: Option) -> Option:
        return self.random.choice(options)

    def ems(self, least: float, most: float) -> float:
        """A length by chance."""
        return self.random.uniform(least, most) * self.font.size

    def share(self, least: float, most: float) -> Self:
        """The same design in a part of the width."""
        return replace(self, width=self.width * self.random.uniform(least, most))

    @property
    def monospaced(self) -> bool:
        return self.font.family in MONOSPACED

    def text(self, text: str, align: str = "left", *, lead: str = "", bold_lead: bool = True, **face: Any) -> Part:
        """A paragraph, which breaks at each newline. `lead` runs in before it, and `face` changes its font."""
        font = self.font.but(**face)
        lead_font = font.but(bold=bold_lead)
        start = lead_font.width(f"{lead} ") if lead else 0
        lines, pitch = font.wrap(text, self.width, start), font.size * self.leading
        marks: list[Mark] = [Text(0, baseline(font, pitch), lead, lead_font, True)] if lead else []
        for index, line in enumerate(lines):
            x, y = 0 if index else start, index * pitch + baseline(font, pitch)
            slack = self.width - x - font.width(line)
            if align == "justify" and index < len(lines) - 1:
                marks += justified_line(line, x, y, font, slack)
            elif line:
                marks.append(Text(x + slack * {"right": 1, "center": 0.5}.get(align, 0), y, line, font))
        run_in = f'<span style="{lead_font.css}">{escape(lead)}</span> ' if lead else ""
        html = html_paragraph(run_in + html_lines(text), font, pitch, align)
        return Part(self.width, pitch * len(lines), marks, html, Truth([one_line(f"{lead} {text}")]))

    def snug(self, text: str, **face: Any) -> Part:
        """A paragraph that is no wider than its longest line."""
        font = self.font.but(**face)
        width = max(font.width(line) for line in text.split("\n")) * 1.04 + 2
        return self.but(width=min(width, self.width)).text(text, **face)

    def prose(self, least: int = 1, most: int = 4, ending: str = "") -> Part:
        sentences = [self.values.sentence() for _ in range(self.random.randint(least, most))]
        return self.text(" ".join([*sentences, ending]).strip(), "justify" if self.justified else "left")

    def heading(self, text: str, scale: float = 1.2, align: str = "left", level: int = 2) -> Part:
        larger = self if self.monospaced else self.scaled(scale)
        part = larger.text(text, align, bold=True, colour=self.pick("#000000", "#000000", self.pick(*INKS)))
        return part.meaning(Truth([f"{'#' * level} {text}"]))


def baseline(font: Font, pitch: float) -> float:
    """How far below the top of its line a text stands."""
    return pitch / 2 + 0.33 * font.size


def html_lines(text: str) -> str:
    return escape(text).replace("\n", "<br>") or "&nbsp;"


def html_paragraph(inner: str, font: Font, pitch: float, align: str, margins: str = "0pt 0pt 0pt 0pt") -> str:
    return f'<p style="{font.css}; line-height: {pitch:.1f}pt; text-align: {align}; margin: {margins}">{inner}</p>'


def justified_line(line: str, x: float, y: float, font: Font, slack: float) -> list[Mark]:
    words, marks = line.split(), []
    for word in words:
        marks.append(Text(x, y, f"{word} ", font))
        x += font.width(f"{word} ") + slack / max(1, len(words) - 1)
    return marks
