"""Takes the API key out of what a server says. Call it before cutting a text, or a part of the key would stay."""

import re

# A shorter key, such as "EMPTY" or "password", may well be a word of a document.
SHORTEST_UNMISTAKABLE_KEY = 12
MASK = "***"


def without_key(text: str, key: str | None) -> str:
    return re.sub(_spellings(key), MASK, text) if key else text


def answer_without_key(content: str, key: str | None) -> str:
    """Spares a document's own words: a short key counts only as part of an echoed header."""
    if key and len(key) < SHORTEST_UNMISTAKABLE_KEY:
        return content.replace(f"Bearer {key}", f"Bearer {MASK}")
    return without_key(content, key)


def _spellings(key: str) -> str:
    """A pattern for the key as it is, and as JSON, URLs and HTML escape its signs."""
    return "".join(
        each
        if each.isascii() and each.isalnum()
        else rf"(?i:\\{{0,3}}{re.escape(each)}|(?:\\{{1,2}}u|%|&#x)0*{ord(each):x};?|&#{ord(each)};|&[a-z]+;)"
        for each in key
    )
