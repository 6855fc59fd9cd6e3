"""How two consecutive lines of a paragraph join."""

import re
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from mineru_spark.core.text.word_lists import known_words, language_of

SOFT_HYPHEN = "\u00ad"
_HYPHENS = "-\u2010\u2011"
# Thai, Lao, Myanmar, Khmer, and Chinese and Japanese with their punctuation. Korean has spaces between its words.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]"
)
_URL = re.compile(r"https?:|www\.", re.IGNORECASE)
_REST_OF_URL = re.compile(r"[!-~]*?(?:[/=_#%?][!-~]|\w\.[a-z])|(?:com|org|net|edu|gov|html?|pdf|php)\b")
_WORD = re.compile(rf"[^\W\d_]+(?:[{_HYPHENS}][^\W\d_]+)*")
_LETTERS = re.compile(r"[^\W\d_]*")
# After these a hyphen stands for a part that is left out: "pre- and post-war".
_CONJUNCTIONS = frozenset({"and", "or", "to", "und", "oder", "bzw", "sowie", "och", "og", "eller"})
# In English these take a hyphen, unless the word list has the word without one.
_HYPHENATED_PREFIXES = frozenset({"self", "well", "half", "cross", "quasi", "non"})


class LineJoin(Enum):
    """What goes between two lines when they become one."""

    SPACE = auto()
    NOTHING = auto()
    # The first line loses its last character, and no space is added.
    DROP_HYPHEN = auto()


def line_join(before: str, after: str, context: str = "") -> LineJoin:
    """Decides how a line joins the next.

    `context` is the page's whole text, which tells the language and may spell a broken word elsewhere.
    """
    before, after = before.rstrip(), after.lstrip()
    if not before or not after:
        return LineJoin.NOTHING
    end = before[-1]
    if end == SOFT_HYPHEN:
        return LineJoin.DROP_HYPHEN
    last_word = before.rsplit(None, 1)[-1]
    if _URL.search(last_word) and _url_continues(last_word, after):
        return LineJoin.NOTHING
    if end in _HYPHENS and len(last_word) > 1:
        return _at_hyphen(last_word[:-1], after, context or f"{before}\n{after}")
    if end in "–—/" and len(last_word) > 1 and not _URL.search(last_word):
        return LineJoin.NOTHING
    if after[0] == "—" and after[1:2].strip():
        return LineJoin.NOTHING
    return LineJoin.NOTHING if _UNSPACED.match(end) and _UNSPACED.match(after) else LineJoin.SPACE


def _url_continues(url: str, after: str) -> bool:
    """Whether the next line holds more of a URL.

    A URL may also end at a slash or before a full stop, so there the next line has to look like part of one.
    """
    if url.endswith(("-", "_", "=", "&", "%", "#", "~", "://", "www.", "http:", "https:")):
        return True
    if _URL.match(after):
        return False
    return after[0] == "/" or (url[-1] in "/.?" and bool(_REST_OF_URL.match(after)))


def _at_hyphen(word: str, after: str, context: str) -> LineJoin:
    """Decides whether a hyphen at a line's end only breaks a word. `word` is what stands before the hyphen."""
    head, tail = _letters(word[::-1])[::-1], _letters(after)
    if not head or not tail:
        return LineJoin.SPACE if tail in _CONJUNCTIONS else LineJoin.NOTHING
    joined = f"{head}{tail}".lower()
    words, compounds = _spellings(context)
    if (head.lower(), tail.lower()) in compounds:
        return LineJoin.NOTHING
    if joined in words:
        return LineJoin.DROP_HYPHEN
    # No typesetter leaves one letter behind, and no word changes its case in the middle.
    same_case = (head + tail).isupper() or (tail == tail.lower() and not head.isupper())
    may_be_one_word = len(head) > 1 and len(tail) > 1 and same_case
    language = language_of(context) if may_be_one_word else None
    if language and joined in known_words(language):
        return LineJoin.DROP_HYPHEN
    if tail in _CONJUNCTIONS and after[len(tail) : len(tail) + 1] in " .":
        return LineJoin.SPACE
    if not may_be_one_word:
        return LineJoin.NOTHING
    return LineJoin.NOTHING if _is_compound(word, after, language, words) else LineJoin.DROP_HYPHEN


def _is_compound(word: str, after: str, language: str | None, page_words: frozenset[str]) -> bool:
    """Whether the hyphen between `word` and `after` belongs to the spelling, where no list has the joined word."""
    head, tail = _letters(word[::-1])[::-1], _letters(after)
    # Typesetters avoid breaking a word that has a hyphen already, unless at one: "state-of-/the-art".
    in_compound = word[: -len(head)].endswith(tuple(_HYPHENS)) or after[len(tail) :].startswith(tuple(_HYPHENS))
    if language == "en" and (in_compound or head.lower() in _HYPHENATED_PREFIXES):
        return True
    # German and Dutch write compounds as one word, so there two known halves say nothing.
    if language is None or language in ("de", "nl"):
        return False
    return all(half in known_words(language) or half in page_words for half in (head.lower(), tail.lower()))


def _letters(text: str) -> str:
    """The letters at the start of a text."""
    match = _LETTERS.match(text)
    return match[0] if match else ""


@lru_cache(maxsize=4)
def _spellings(context: str) -> tuple[frozenset[str], frozenset[tuple[str, str]]]:
    """The context's whole words, and the pairs that it writes with a hyphen inside a line."""
    whole = re.sub(rf"(?<![^\W\d_])[^\W\d_]+[{_HYPHENS}{SOFT_HYPHEN}]\s+[^\W\d_]+", " ", context.lower())
    parts = [re.split(f"[{_HYPHENS}]", word) for word in set(_WORD.findall(whole))]
    pairs = frozenset(pair for each in parts for pair in pairwise(each))
    return frozenset(part for each in parts for part in each), pairs
