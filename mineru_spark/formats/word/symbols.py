"""The characters that the fonts Symbol, Wingdings and Webdings show."""

from functools import cache

# Where Word keeps the 256 codes of such a font.
_PRIVATE_USE = 0xF000
# Unicode has many ticks and boxes. These are the ones that most fonts have, and that are taken for ticks elsewhere.
_USUAL = {
    **dict.fromkeys("✓🗸", "✔"),
    **dict.fromkeys("🗶🗴🗙", "✗"),
    **dict.fromkeys("🗷🗵⮽⌧", "☒"),
    **dict.fromkeys("🞎🞏🞐❑❒□⬜", "☐"),
    **dict(zip("🗹🡨🡪🡩🡫", "☑←→↑↓", strict=True)),
}


def shown_in_font(text: str, font: str) -> str:
    """The text as this font shows it. In an ordinary font it stays as it is."""
    return text.translate(table) if (table := _tables().get(font.lower())) else text


def is_symbol_font(font: str) -> bool:
    return font.lower() in _tables()


@cache
def _tables() -> dict[str, dict[int, str]]:
    from mammoth.docx.dingbats import dingbats

    tables: dict[str, dict[int, str]] = {}
    for (font, code), character in dingbats.items():
        shown = _USUAL.get(chr(character), chr(character))
        tables.setdefault(font.lower(), {}).update({code: shown, code + _PRIVATE_USE: shown})
    return tables
