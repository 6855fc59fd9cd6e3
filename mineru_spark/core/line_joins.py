"""How two consecutive lines of a paragraph join."""

import re
from enum import Enum, auto
from functools import lru_cache

from mineru_spark.core.word_lists import language_of, word_counts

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
# Where the word list has both forms or neither, these take a hyphen.
_HYPHENATED_PREFIXES = frozenset({"self", "well", "half", "cross", "quasi", "non"})


class Joint(Enum):
    SPACE = auto()
    NOTHING = auto()
    # The first line loses its last character, and no space is added.
    DROP_HYPHEN = auto()


def joint(before: str, after: str, context: str = "") -> Joint:
    """`context` is the page's whole text. It tells the language, and may spell the broken word elsewhere."""
    before, after = before.rstrip(), after.lstrip()
    if not before or not after:
        return Joint.NOTHING
    end = before[-1]
    if end == SOFT_HYPHEN:
        return Joint.DROP_HYPHEN
    last_word = before.rsplit(None, 1)[-1]
    if _URL.search(last_word) and _url_runs_on(last_word, after):
        return Joint.NOTHING
    if end in _HYPHENS and len(last_word) > 1:
        return _at_hyphen(last_word[:-1], after, context or f"{before}\n{after}")
    if end in "–—/" and len(last_word) > 1 and not _URL.search(last_word):
        return Joint.NOTHING
    if after[0] == "—" and after[1:2].strip():
        return Joint.NOTHING
    return Joint.NOTHING if _UNSPACED.match(end) and _UNSPACED.match(after) else Joint.SPACE


def _url_runs_on(url: str, after: str) -> bool:
    """A URL may also end at a slash or before a full stop, so there the next line has to look like more of it."""
    if url.endswith(("-", "_", "=", "&", "%", "#", "~", "://", "www.", "http:", "https:")):
        return True
    if _URL.match(after):
        return False
    return after[0] == "/" or (url[-1] in "/.?" and bool(_REST_OF_URL.match(after)))


def _at_hyphen(word: str, after: str, context: str) -> Joint:
    head, tail = _letters(word[::-1])[::-1], _letters(after)
    if not head or not tail:
        return Joint.SPACE if tail in _CONJUNCTIONS else Joint.NOTHING
    joined = f"{head}{tail}".lower()
    words, compounds = _spellings(context)
    if (head.lower(), tail.lower()) in compounds:
        return Joint.NOTHING
    if joined in words:
        return Joint.DROP_HYPHEN
    # No typesetter leaves one letter behind, and no word changes its case in the middle.
    same_case = (head + tail).isupper() or (tail == tail.lower() and not head.isupper())
    may_be_one_word = len(head) > 1 and len(tail) > 1 and same_case
    language = language_of(context) if may_be_one_word else None
    known = word_counts(language) if language else {}
    if joined in known:
        return Joint.DROP_HYPHEN
    if tail in _CONJUNCTIONS and after[len(tail) : len(tail) + 1] in " .":
        return Joint.SPACE
    if not may_be_one_word:
        return Joint.NOTHING
    # Typesetters avoid breaking a word that has a hyphen already, unless at one: "state-of-/the-art".
    in_compound = word[: -len(head)].endswith(tuple(_HYPHENS)) or after[len(tail) :].startswith(tuple(_HYPHENS))
    if language == "en":
        is_compound = head.lower() in _HYPHENATED_PREFIXES or in_compound
        is_compound = is_compound or (_is_word(tail, known, words) and _is_word(head, known, words))
        return Joint.NOTHING if is_compound else Joint.DROP_HYPHEN
    # German and Dutch write compounds as one word, so two known halves say nothing there.
    if language not in ("de", "nl") and head.lower() in known and tail.lower() in known:
        return Joint.NOTHING
    return Joint.DROP_HYPHEN


def _is_word(part: str, known: dict[str, int], words: frozenset[str]) -> bool:
    return part.lower() in known or part.lower() in words


def _letters(text: str) -> str:
    match = _LETTERS.match(text)
    return match[0] if match else ""


@lru_cache(maxsize=4)
def _spellings(context: str) -> tuple[frozenset[str], frozenset[tuple[str, str]]]:
    """The context's whole words, and the pairs that it writes with a hyphen inside a line."""
    whole = re.sub(rf"(?<![^\W\d_])[^\W\d_]+[{_HYPHENS}{SOFT_HYPHEN}]\s+[^\W\d_]+", " ", context.lower())
    parts = [re.split(f"[{_HYPHENS}]", word) for word in set(_WORD.findall(whole))]
    pairs = frozenset(pair for each in parts for pair in zip(each, each[1:], strict=False))
    return frozenset(part for each in parts for part in each), pairs
