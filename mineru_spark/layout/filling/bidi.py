"""Reorders a line with right-to-left text from visual order, as it is drawn, to logical order, as it is read."""

from dataclasses import replace
from itertools import pairwise

from mineru_spark.words.parts import Word

# No library serves. python-bidi (LGPL) and FriBiDi (LGPL) go the other way, from logical to visual order. ICU has the
# inverse, but PyICU must be compiled, and reorders characters where we must keep words with their boxes and styles.
_OPENING, _CLOSING = "([{«", ")]}»"
_IN_A_NUMBER = frozenset(".,:/-+%$€₪٪#")


def in_logical_order(words: list[Word], right_to_left: bool) -> list[Word]:
    """Copies of a line's words in reading order. `right_to_left` is the paragraph's base direction."""
    directions = _directions(words, right_to_left)
    runs: list[list[int]] = []
    for at, direction in enumerate(directions):
        if at and direction == directions[at - 1] and not (direction == "number" and words[at].spaced):
            runs[-1].append(at)
        else:
            runs.append([at])
    runs = [run[::-1] if directions[run[0]] == "rtl" else run for run in runs]
    if right_to_left:
        runs.reverse()
    else:  # a phrase within the line is turned round as a whole, with its numbers
        inner = [at for at, run in enumerate(runs) if directions[run[0]] == "rtl"]
        if inner and all(directions[run[0]] != "ltr" for run in runs[inner[0] : inner[-1]]):
            runs[inner[0] : inner[-1] + 1] = runs[inner[0] : inner[-1] + 1][::-1]
    order = [at for run in runs for at in run]
    ordered = [replace(words[order[0]], spaced=True)]
    for before, at in pairwise(order):
        ordered.append(replace(words[at], spaced=_is_spaced(words, runs, before, at)))
    _orient_brackets(ordered)
    return ordered


def _directions(words: list[Word], right_to_left: bool) -> list[str]:
    """Each word's direction in its context: "rtl", "ltr", or "number" for digits that follow no left-to-right text."""
    own = _own_directions(words)
    directions = list(own)
    for at in range(len(words)):
        before = next((each for each in reversed(directions[:at]) if each in ("rtl", "ltr")), None)
        after = next((each for each in own[at + 1 :] if each), None)
        if own[at] == "number" and before == "ltr":
            directions[at] = "ltr"
        elif not own[at]:
            between_ltr = before == "ltr" and after in ("ltr", "number")
            between_rtl = before == "rtl" and after in ("rtl", "number")
            directions[at] = "ltr" if between_ltr or not (right_to_left or between_rtl) else "rtl"
    return directions


def _own_directions(words: list[Word]) -> list[str]:
    """Each word's direction by itself, with the signs that belong to a number counted as part of it."""
    own = list(map(_direction_of, words))
    for at, word in enumerate(words):
        after_digit = at > 0 and own[at - 1] == "number" and not word.spaced
        before_digit = at + 1 < len(words) and own[at + 1] == "number" and not words[at + 1].spaced
        if (
            not own[at]
            and word.text in _IN_A_NUMBER
            and ((after_digit and before_digit) or (word.text in "%$€₪٪#" and (after_digit or before_digit)))
        ):
            own[at] = "number"
    return own


def _direction_of(word: Word) -> str:
    """One of "rtl", "ltr" and "number", or empty for punctuation, which has no direction of its own."""
    if word.right_to_left:
        return "rtl"
    if any(map(str.isalpha, word.text)):
        return "ltr"
    return "number" if any(map(str.isdigit, word.text)) else ""


def _is_spaced(words: list[Word], runs: list[list[int]], before: int, at: int) -> bool:
    """Whether a space goes between the words at `before` and `at`, which are neighbours in logical order.

    Within a run the space lies between the two words; between runs, where those runs meet on the page.
    """
    run_of_word, run_before = (next(run for run in runs if index in run) for index in (at, before))
    if run_of_word is run_before:
        return words[max(before, at)].spaced
    return words[max(min(run_of_word), min(run_before))].spaced


def _orient_brackets(words: list[Word]) -> None:
    """Makes each bracket opening or closing, by the side on which it touches a word.

    Files disagree on whether a mirrored bracket's code is mirrored too.
    """
    for at, word in enumerate(words):
        if len(word.text) == 1 and word.text in _OPENING + _CLOSING:
            kind = (_OPENING + _CLOSING).index(word.text) % len(_OPENING)
            touches_next = at + 1 < len(words) and not words[at + 1].spaced
            if word.spaced == touches_next:
                word.text = (_OPENING if touches_next else _CLOSING)[kind]
