"""Fonts and their measures."""

import subprocess
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

_ITALIC, _OBLIQUE = ("-Regular", "-Bold", "-Italic"), ("", "-Bold", "-Oblique")
# For each family, the stem of its fonts' names, and the endings for regular, bold and italic.
_FAMILIES = {
    "Helvetica": ("Helvetica", _OBLIQUE),
    "Times": ("Times", ("-Roman", "-Bold", "-Italic")),
    "Courier": ("Courier", _OBLIQUE),
    "Liberation Sans": ("LiberationSans", _ITALIC),
    "Liberation Sans Narrow": ("LiberationSansNarrow", _ITALIC),
    "Liberation Serif": ("LiberationSerif", _ITALIC),
    "Liberation Mono": ("LiberationMono", _ITALIC),
    "DejaVu Sans": ("DejaVuSans", _OBLIQUE),
    "DejaVu Serif": ("DejaVuSerif", ("", "-Bold", "-Italic")),
    "DejaVu Sans Mono": ("DejaVuSansMono", _OBLIQUE),
    "Noto Sans": ("NotoSans", _ITALIC),
    "Noto Serif": ("NotoSerif", _ITALIC),
}
MONOSPACED = ("Courier", "Liberation Mono", "DejaVu Sans Mono")
# Every PDF reader has these, but a browser does not.
STANDARD = ("Helvetica", "Times")
INSTALLED = tuple(family for family in _FAMILIES if family not in MONOSPACED + STANDARD)


class DoesNotFit(Exception):
    """What was drawn by chance is too large for its place, so the page is drawn again."""


@dataclass(frozen=True)
class Font:
    """A family at a size in points, with its weight and colour."""

    family: str
    size: float
    bold: bool = False
    italic: bool = False
    colour: str = "#000000"

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def scaled(self, factor: float) -> Self:
        return replace(self, size=round(self.size * factor, 1))

    @property
    def name(self) -> str:
        """The name by which reportlab knows it."""
        return _registered(self.family, 1 if self.bold else 2 if self.italic else 0)

    @property
    def css(self) -> str:
        weight, slant = "bold" if self.bold else "normal", "italic" if self.italic and not self.bold else "normal"
        face = f"font-family: '{self.family}'; font-size: {self.size}pt"
        return f"{face}; font-weight: {weight}; font-style: {slant}; color: {self.colour}"

    def width(self, text: str) -> float:
        return _unit_width(self.name, text) * self.size

    def wrap(self, text: str, width: float, first_indent: float = 0) -> list[str]:
        """Breaks the text at each newline, and at spaces where it is too wide."""
        lines, space = [], self.width(" ")
        for given in text.split("\n"):
            line: list[str] = []
            used = 0 if lines else first_indent
            for word in given.split():
                needed = self.width(word)
                if needed > width + 0.01:
                    raise DoesNotFit(word)
                if used + needed > width + 0.01:
                    lines.append(" ".join(line))
                    line, used = [], 0
                line.append(word)
                used += needed + space
            lines.append(" ".join(line))
        return lines


@cache
def _unit_width(font_name: str, text: str) -> float:
    return pdfmetrics.stringWidth(text, font_name, 1)


@cache
def _registered(family: str, face: int) -> str:
    """A standard font stands in for one that the machine lacks."""
    stem, endings = _FAMILIES[family]
    name = stem + endings[face]
    if name in pdfmetrics.standardFonts:
        return name
    if name not in _font_files():
        return _registered("Courier" if family in MONOSPACED else "Helvetica", face)
    pdfmetrics.registerFont(TTFont(name, _font_files()[name]))
    return name


@cache
def _font_files() -> dict[str, str]:
    try:
        listed = subprocess.run(["fc-list", "--format", "%{file}\n"], capture_output=True, text=True, check=True)
    except FileNotFoundError:
        return {}
    return {Path(file).stem: file for file in listed.stdout.splitlines() if file.endswith(".ttf")}
