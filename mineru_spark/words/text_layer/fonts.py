"""Tells a font's style from its name and flags."""

import ctypes
import re
from dataclasses import dataclass

import pypdfium2.raw as raw

_BOLD = re.compile(r"bold|black|heavy|demi(?!l)|medi(?!um)|[-.,](?:bd|b|bi|sb)(?:cn|it)?$|CMB|[SE][FC][BS]X|TB$", re.I)
_ITALIC = re.compile(r"(?i:ital|obli|slant|CM(?:BX)?TI|CMSL|SF[TB]I)|(?<=[-.,a-z])(?:It|I|BI)$|TI$")
# Whole words, since "ArialUnicodeMS" holds "code", and "MonotypeCorsiva" "Mono".
_MONOSPACE = re.compile(
    r"(?i:courier|consola|menlo|monaco|typewriter|CMTT|SFTT|txtt|LucidaConsole|NimbusMon|LetterGothic)"
    r"|Mono(?!type|ton)|(?<![A-Z])Code(?![a-z0-9])|\bmono\b"
)
_MATH = re.compile(r"CM(?:MI|SY|EX|BSY)|MS[AB]M|Math|MT(?:MI|SY|EX)|EU[FS]M|rsfs|[tp]x(?:mi|sy|ex)|STIXSize", re.I)
_PICTOGRAMS = re.compile(r"dings|Dingbats|Awesome|Icon|Emoji|OpenSymbol|Marlett", re.I)
_ITALIC_FLAG, _FORCED_BOLD_FLAG = 1 << 6, 1 << 18


@dataclass(frozen=True, slots=True)
class Font:
    """A PDF font's name and style. `address` is that of PDFium's handle."""

    address: int
    name: str
    bold: bool
    italic: bool
    monospace: bool
    math: bool
    pictograms: bool
    # Adobe's Symbol, whose letters are Greek.
    symbol: bool


def font_at(address: int) -> Font:
    """Describes the font whose PDFium handle has this address."""
    handle, buffer = ctypes.cast(address, raw.FPDF_FONT), ctypes.create_string_buffer(128)
    raw.FPDFFont_GetBaseFontName(handle, buffer, len(buffer))
    name, flags = buffer.value.decode("latin-1").rpartition("+")[2], max(0, raw.FPDFFont_GetFlags(handle))
    math, pictograms = bool(_MATH.search(name)), bool(_PICTOGRAMS.search(name))
    return Font(
        address,
        name,
        bold=bool(_BOLD.search(name) or flags & _FORCED_BOLD_FLAG) and not math,
        italic=bool(_ITALIC.search(name) or flags & _ITALIC_FLAG) and not math,
        monospace=bool(_MONOSPACE.search(name)),
        math=math,
        pictograms=pictograms,
        symbol="symbol" in name.lower() and not (math or pictograms),
    )
