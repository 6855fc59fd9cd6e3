"""The chance that OCR has read a word right, by trees that `training/ocr_words.py` fits for each engine."""

import json
import re
import string
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from statistics import fmean

from mineru_spark.core.boosted_trees import BoostedTrees, Features
from mineru_spark.core.text.word_lists import known_words
from mineru_spark.words.parts import Word

UNREAD = "\ufffd"
_HAN = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")
_NUMBER = re.compile(r"\W?\d[\d.,:/-]+\W?")
_GREEK, _LATIN = re.compile(r"[\u0370-\u03ff]"), re.compile(r"[a-zA-Z]")
# The Latin letters that an engine gives for Cyrillic and Greek ones.
_LOOK_ALIKES = frozenset("ABCEHIKMOPTXYacekmnopruxy")
# A letter's usual width in ems, by its kind.
_NARROW, _WIDE = frozenset("fijlrtI.,:;'!|()[]-/"), frozenset("mwMW%@")


def set_chances(lines: list[list[Word]], engine: str) -> None:
    """Replaces the engine's confidence in each word with the chance that the word is right."""
    words = [word for line in lines for word in line]
    for word, chance in zip(words, chances_of(features_of(lines), _trees(engine)), strict=True):
        if is_judged(word):
            word.confidence = 0.0 if _is_half_greek(word.text) else chance
        else:
            word.confidence = 0.0 if UNREAD in word.text else None


def _is_half_greek(text: str) -> bool:
    """Whether a Greek word was partly read as Latin look-alikes. A unit or a formula has fewer Greek letters."""
    return bool(re.search(r"[\u0370-\u03ff]{3}[a-zA-Z]|[a-zA-Z][\u0370-\u03ff]{3}", text))


def chances_of(features: Sequence[Features], trees: Mapping[str, BoostedTrees]) -> list[float]:
    """For each word, the chance that it is in a script that the engine knows, and that it is then read right."""
    known, right = (trees[name].chances(features) for name in ("known_script", "read_right"))
    return [one * other for one, other in zip(known, right, strict=True)]


def is_judged(word: Word) -> bool:
    """Whether the trees judge a word. Mere punctuation gets no chance, and writing that was not read has none."""
    return UNREAD not in word.text and any(map(str.isalnum, word.text))


@cache
def _trees(engine: str) -> dict[str, BoostedTrees]:
    stored = json.loads((files("mineru_spark.words.ocr") / f"{engine}.json").read_text())
    return {name: BoostedTrees(trees) for name, trees in stored.items()}


def features_of(lines: list[list[Word]]) -> list[dict[str, float]]:
    """What is measured of each word, line by line, while it still has the engine's own confidence."""
    # Plain words and numbers show how good the print is. Where it is good, a doubt has another cause.
    plain = [word for line in lines for word in line if _is_english(word.text) or _NUMBER.fullmatch(word.text)]
    features, page_confidence = [], fmean([word.confidence or 0.0 for word in plain] or [0])
    for line in lines:
        sure = [word.confidence or 0.0 for word in line]
        prose = fmean([word.text.islower() and _is_english(word.text) for word in line])
        stretch = sum(word.x1 - word.x0 for word in line) / sum(map(_usual_width, line))
        for at, word in enumerate(line):
            others = sure[:at] + sure[at + 1 :] or sure
            features.append(
                _of_text(word.text)
                | _of_scores(word)
                | {
                    "page_confidence": page_confidence,
                    "prose_in_line": prose,
                    "line_confidence": fmean(others),
                    "neighbour_confidence": min(sure[max(0, at - 1) : at] + sure[at + 1 : at + 2] or sure),
                    # A word with more ink than its letters need has lost some.
                    "spare_width": (word.x1 - word.x0 - stretch * _usual_width(word)) / word.size,
                }
            )
    return features


def _of_scores(word: Word) -> dict[str, float]:
    """The engine's confidence in the word, and in its letters where it gives that."""
    confidence = word.confidence or 0.0
    scores = sorted(word.letter_scores) or [confidence]
    return {"confidence": confidence, "lowest": scores[0], "second_lowest": scores[:2][-1], "mean": fmean(scores)}


def _of_text(text: str) -> dict[str, float]:
    """What kinds of character a word has. Han characters count as none of them."""
    letters = [each for each in _HAN.sub("", text) if each.isalpha()]
    return {
        "is_english": _is_english(text),
        "length": len(text),
        "letters": len(letters),
        "capitals": sum(map(str.isupper, letters)) / max(1, len(letters)),
        "digits": sum(map(str.isdigit, text)),
        "accents": sum(not each.isascii() for each in letters),
        "look_alikes": sum(each in _LOOK_ALIKES for each in letters) / max(3, len(letters)),
        "mixed_scripts": bool(_GREEK.search(text) and _LATIN.search(text)),
        "inner_capitals": len(re.findall("[a-z][A-Z]", text)),
        "zeros_and_ones": len(re.findall(r"[A-Za-z][01]|[01][A-Za-z]|\d[OIl]|[OIl]\d", text)),
    }


def _is_english(text: str) -> bool:
    """Whether the text is an English word of three letters or more. Shorter ones come about by chance."""
    word = text.strip(string.punctuation).lower()
    return len(word) > 2 and word in known_words("en")


def _usual_width(word: Word) -> float:
    """How wide a word's text is in an ordinary typeface, in points."""
    ems = (
        0.3 if each in _NARROW else 0.85 if each in _WIDE or each >= "\u3000" else 0.67 if each.isupper() else 0.53
        for each in word.text
    )
    return word.size * (sum(ems) or 1)
