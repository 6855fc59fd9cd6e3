"""Groups words into phrases, which have no wide gap, and phrases into lines."""

import re
from collections import Counter
from itertools import groupby, pairwise
from operator import attrgetter

from mineru_spark.layout.parts import Line
from mineru_spark.words.parts import NOT_DRAWN, Word

# In ems. Columns of text stand at least 0.9 apart, and ordinary spaces stay under 0.7; a typewriter's have 0.6.
_PHRASE_GAP = 0.8
_MONOSPACE_PHRASE_GAP = 1.1
_SPACE, _WIDEST_SPACE = 0.15, 5
BULLETS = "•·∙▪▫■□●○◦‣⁃►▸▶➢➤➔→✓✔❖◆◇♦✦★❑"
_COUNTER = r"\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,4}|[IVX]{1,4})[.)]"
MARKER = re.compile(rf"[{BULLETS}]|(?:[-–—*](?! [-–—*])|{_COUNTER}|\[\d{{1,3}}\]|\[[x ]\])(?=\s|$)")
_FROM_LEFT = attrgetter("x0")


def body_size(words: list[Word]) -> float:
    """The font size of the body text: the largest size that a good share of the letters have."""
    sizes: Counter[float] = Counter()
    for size, alike in groupby(words, attrgetter("size")):
        sizes[round(size, 1)] += sum([len(word.text) for word in alike])
    # Notes and tables may have more letters than the body, but they are smaller.
    most = max(sizes.values(), default=0)
    return max(
        1.0, max((size for size, count in sizes.items() if count >= max(0.4 * most, min(most, 200))), default=10.0)
    )


def phrases_of(words: list[Word]) -> list[Line]:
    """Groups words into runs on one baseline with no wide gap, in whatever order they were drawn."""
    runs: list[list[Word]] = []
    last, base, size = None, 0.0, 0.0
    for word in words:
        em = size if size > word.size else word.size
        # An index may be drawn under an exponent, and so begin before that one ends.
        if (
            last
            and abs(word.base - base) < (0.6 if word.size > 0.87 * size else 0.72) * em
            and word.x0 > last.x0 - 0.3 * em
            and _is_near(last, word, em)
        ):
            runs[-1].append(word)
            if word.size >= size:
                base, size = word.base, word.size
        else:
            runs.append([word])
            base, size = word.base, word.size
        last = word
    phrases = []
    for row in _group_by_baseline(_with_justified_joined([Line(run) for run in runs])):
        group, end = [row[0]], row[0].x1
        for run in row[1:]:
            before, after = group[-1].words[-1], run.words[0]
            if run.x0 < end or _is_near(before, after, 0.8 * min(group[-1].size, run.size)):
                group.append(run)
            else:
                phrases.append(_merged(group))
                group = [run]
            end = max(end, run.x1) if len(group) > 1 else run.x1
        phrases.append(_merged(group))
    return phrases


def _with_justified_joined(runs: list[Line]) -> list[Line]:
    """Joins single words that equal gaps separate.

    In a narrow column a justified line's spaces are as wide as a table's gaps, but they are all the same.
    """
    joined, at = [], 0
    while at < len(runs):
        stop, space = at + 1, None
        while (
            stop < len(runs)
            and abs(runs[stop].base - runs[at].base) < 0.5
            and " " not in runs[stop].text + runs[at].text
        ):
            gap = runs[stop].x0 - runs[stop - 1].x1
            if not 0 < gap < _WIDEST_SPACE * runs[at].size or (space and abs(gap - space) > 0.12 * runs[at].size):
                break
            stop, space = stop + 1, space or gap
        if stop - at > 2 and sum(each.text[0].islower() for each in runs[at:stop]) >= 0.4 * (stop - at):
            joined.append(Line([word for each in runs[at:stop] for word in each.words]))
            at = stop
        else:
            joined.append(runs[at])
            at += 1
    return joined


def lines_of(phrases: list[Line]) -> list[Line]:
    """Groups phrases by baseline into lines, from the top, each with its phrases from the left."""
    lines = []
    for row in _group_by_baseline(phrases):
        for phrase in row[1:]:
            phrase.words[0].spaced = True
        lines.append(row[0] if len(row) == 1 else Line([word for phrase in row for word in phrase.words], row))
    return lines


def _is_near(before: Word, after: Word, em: float) -> bool:
    """Whether the gap between two words is narrow enough for one phrase."""
    return (
        after.x0 - before.x1 < 2 * before.tracking + (_MONOSPACE_PHRASE_GAP if before.monospace else _PHRASE_GAP) * em
    )


def _group_by_baseline(phrases: list[Line]) -> list[list[Line]]:
    """The phrases of each baseline, from the top and from the left. Superscripts stay with their line."""
    rows: list[list[Line]] = []
    main = None
    for phrase in sorted(phrases, key=attrgetter("base")):
        # An exponent or a footnote's mark is smaller than its line, and lies further off it.
        is_script = main and min(phrase.size, main.size) < 0.87 * max(phrase.size, main.size)
        reach = 0.7 * min(phrase.size, main.size) if main and is_script else 0.36 * phrase.size
        if main and phrase.base - main.base < reach and not any(_is_under(phrase, each) for each in rows[-1]):
            rows[-1].append(phrase)
            if phrase.size > 1.1 * main.size or (phrase.size > 0.9 * main.size and phrase.width > 3 * main.width):
                main = phrase
        else:
            rows.append([phrase])
            main = phrase
    return [sorted(row, key=_FROM_LEFT) for row in rows]


def _is_under(phrase: Line, other: Line) -> bool:
    """Whether a phrase lies on a line below the other.

    Large type beside two lines of small type is near to both, but they are not one line.
    """
    is_lower = phrase.base - other.base > 0.75 * max(phrase.size, other.size)
    return is_lower and min(phrase.x1, other.x1) - max(phrase.x0, other.x0) > 2 * phrase.size


def _merged(runs: list[Line]) -> Line:
    """Joins runs into one phrase, and decides anew on the space between words that were not drawn in turn."""
    if len(runs) == 1:
        return runs[0]
    in_turn = [word for run in runs for word in run.words]
    words = sorted(in_turn, key=_FROM_LEFT)
    # Texts that run over each other stay whole, one after the other.
    if any(_are_two_texts(before, word) and word.x0 < before.x1 - 0.3 * word.size for before, word in pairwise(words)):
        words = in_turn
    for before, word in pairwise(words):
        if word.order != before.order + 1 or word.order == NOT_DRAWN:
            is_value = any(each.order == NOT_DRAWN and each.text not in "−\ufffd" for each in (before, word))
            # The box of a word that is not drawn is only its ink.
            reach = 0.27 if before.order == NOT_DRAWN else 0.2 if word.order == NOT_DRAWN else _SPACE
            gap = (word.x0 - before.x1) / max(word.size, before.size)
            word.spaced = is_value or gap > reach or _are_two_texts(before, word)
    return Line(words)


def _are_two_texts(before: Word, word: Word) -> bool:
    """Whether two words that were drawn apart are not parts of one, which would meet exactly or differ in style."""
    alike = abs(word.size - before.size) < 0.1 * word.size and not (before.math or word.math or before.italic)
    meet = abs(word.x0 - before.x1) < 0.03 * word.size or word.order == before.order + 1
    return alike and not meet and before.text[-1].isalnum() and word.text[0].isalnum()
