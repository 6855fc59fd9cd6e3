"""Gives a paragraph's large first letter, which drops beside several lines or rises above one, back to its word."""

import re

from mineru_spark.core.text.word_lists import known_words, language_of
from mineru_spark.words.parts import Word

_LETTER = re.compile(r"[\"“„‘«¿¡]?[^\W\d_]['’]?")
# The capitals that are a word by themselves in a language that has a word list.
_WORDS_OF_ONE_LETTER = tuple("AIOYEÀÈÉАВИКОСУЯ")
# In points. A smaller letter cannot stand beside two lines.
_MIN_SIZE = 14


def join_drop_caps(words: list[Word]) -> None:
    """Changes each drop cap into an ordinary letter on its paragraph's first line. The words all have one direction."""
    for cap in [word for word in words if len(word.text) < 4 and word.text.isupper() and word.size > _MIN_SIZE]:
        if not _LETTER.fullmatch(cap.text) or not (starts := _line_starts_beside(cap, words)):
            continue
        first = starts[0]
        is_rest = first.text[0].islower() or first.text.isupper()  # the "Q" before a question begins no word
        if not is_rest or (len(starts) == 1 and first.spaced):
            continue
        first.spaced = first.x0 > starts[-1].x0 + 0.15 * first.size or _is_own_word(cap, first, words)
        cap.x1, cap.y0, cap.y1 = first.x0 - 0.3 * first.size * first.spaced, first.y0, first.y1
        cap.base, cap.size, cap.bold, cap.italic = first.base, first.size, first.bold, first.italic
        for start in starts[1:]:  # or the end of their indent would look like the end of the paragraph
            start.x0 = cap.x0


def _line_starts_beside(cap: Word, words: list[Word]) -> list[Word]:
    """The first word of each line of much smaller type that begins just right of a letter, from the top."""
    starts: dict[int, Word] = {}
    for word in words:
        is_level = cap.base - 0.8 * cap.size < word.base < cap.base + 1.1 * word.size
        if is_level and word.size < 0.6 * cap.size and -0.5 < (word.x0 - cap.x1) / word.size < 1.5:
            starts[round(word.base)] = min(word, starts.get(round(word.base), word), key=lambda each: each.x0)
    return [starts[base] for base in sorted(starts)]


def _is_own_word(cap: Word, following: Word, words: list[Word]) -> bool:
    """Whether a capital such as "A" or "I" makes no word with the letters that follow, which are one already."""
    if not cap.text.endswith(_WORDS_OF_ONE_LETTER) or not (language := language_of(" ".join(w.text for w in words))):
        return False
    rest = following.text.strip(".,;:").lower()
    return rest in known_words(language) and cap.text[-1].lower() + rest not in known_words(language)
