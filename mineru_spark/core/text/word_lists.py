"""The words of a few languages, from pyspellchecker, and which of them a text is in."""

import gzip
import json
import pkgutil
import re
from functools import cache, lru_cache

# Each language's commonest words, less those that are common in another.
_COMMON_WORDS = {
    "en": "the and of to that with for are this which from by be it not or has have will",
    "de": "der die und das ist nicht mit von den für auf ein eine zu im wird werden sich",
    "fr": "le les et est une du dans pour qui sur pas au avec sont ce",
    "es": "el los las y por con como más su pero sus está",
    "it": "il di che è per della gli sono nel delle dei alla",
    "pt": "os não uma com em ao são dos pelo pela mais",
    "nl": "het een van dat op voor met zijn niet wordt aan ook",
    "ru": "и в не на что с по это как для",
}
_LANGUAGES = {word: language for language, words in _COMMON_WORDS.items() for word in words.split()}
# Prose has about a quarter of its words among its language's commonest. Below this, they are quotations or chance.
MIN_COMMON_SHARE = 0.04


@lru_cache(maxsize=4)
def language_of(text: str) -> str | None:
    """Guesses a text's language from its commonest words. None for a language that has no list here."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    found = [_LANGUAGES[word] for word in words if word in _LANGUAGES]
    language = max(_COMMON_WORDS, key=found.count)
    if found and found.count(language) >= MIN_COMMON_SHARE * len(words):
        return language
    # Labels and lists have no such words. Without accents they are most often English, and in another language few
    # halves of a word are both English words.
    return "en" if "".join(words).isascii() else None


@cache
def known_words(language: str) -> frozenset[str]:
    """A language's words.

    They are read from pyspellchecker's file, since its class also prepares for corrections, which we do not need.
    """
    packed = pkgutil.get_data("spellchecker", f"resources/{language}.json.gz") or b""
    return frozenset(json.loads(gzip.decompress(packed)))
