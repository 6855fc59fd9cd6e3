"""Replaces ligatures, presentation forms and the codes of symbol fonts with ordinary characters."""

import re
import unicodedata

from mineru_spark.words.text_layer.fonts import Font

# A symbol font's codes, as they come without a map or moved into the private-use area.
_SYMBOL = dict(
    zip(
        'ABCDEFGHIKLMNOPQRSTUWXYZabcdefghijklmnopqrstuwxyz-"$@^\xa2\xa3\xa5\xab\xac\xad\xae\xaf\xb3\xb4\xb6\xb7\xb8\xb9'
        "\xba\xbb\xce\xd2\xd3\xd4\xd6\xd7\xde\xe2\xe3\xe4\xe5\xf2\xa7\xa8\xbe",
        "ΑΒΧΔΕΦΓΗΙΚΛΜΝΟΠΘΡΣΤΥΩΞΨΖαβχδεφγηιϕκλμνοπθρστυωξψζ−∀∃≅⊥′≤∞↔←↑→↓≥×∂•÷≠≡≈∈®©™√⋅⇒®©™∑∫♣♦—",
        strict=True,
    )
)
_WINGDINGS = dict(zip("\xfc\xfb\xfe\xfd\xa8oqpr\xe0\xe8\xf0JL", "✓✗☑☒☐☐☐☐☐→→→☺☹", strict=True))
_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+")
_PRIVATE = re.compile("[\uf020-\uf0ff]")


def readable(text: str, font: Font) -> str:
    """The text with such characters replaced by those that its font shows."""
    text = _FORMS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    if font.pictograms:
        return "".join(_pictogram(each, font) for each in text)
    if font.symbol or text in ("\uf0b7", "\uf0b0", "\uf0b1"):
        return _PRIVATE.sub(lambda match: _SYMBOL.get(code := chr(ord(match[0]) - 0xF000), code), text)
    return text


def _pictogram(character: str, font: Font) -> str:
    """The character that a glyph of an icon font shows. One that has none is decoration, and becomes a bullet."""
    if character > "\xff" and unicodedata.category(character) != "Co" and character != "\ufffd":
        return character
    if font.name.lower().removesuffix("-regular") == "wingdings":
        return _WINGDINGS.get(chr(ord(character) & 0xFF), "•")
    return character if "Symbol" in font.name and character.isascii() else "•"
