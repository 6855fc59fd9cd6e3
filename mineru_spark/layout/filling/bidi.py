"""A line with right-to-left text, from the order in which it is drawn to the order in which it is read."""

from dataclasses import replace
from itertools import pairwise

from mineru_spark.words.parts import Word

_OPENING, _CLOSING = "([{«", ")]}»"
_IN_A_NUMBER = frozenset(".,:/-+%$€₪٪#")


def in_logical_order(words: list[Word], right_to_left: bool) -> list[Word]:
    """`leftwards` is the paragraph's own direction."""
    directions = _directions(words, right_to_left)
    runs: list[list[int]] = []
    for at, direction in enumerate(directions):
        if at and direction == directions[at - 1] and not (direction == "number" and words[at].spaced):
            runs[-1].append(at)
        else:
            runs.append([at])
    runs = [run[::-1] if directions[run[0]] == "left" else run for run in runs]
    if right_to_left:
        runs.reverse()
    else:  # a phrase within the line is turned round as a whole, with its numbers
        inner = [at for at, run in enumerate(runs) if directions[run[0]] == "left"]
        if inner and all(directions[run[0]] != "right" for run in runs[inner[0] : inner[-1]]):
            runs[inner[0] : inner[-1] + 1] = runs[inner[0] : inner[-1] + 1][::-1]
    order = [at for run in runs for at in run]
    ordered = [replace(words[order[0]], spaced=True)]
    for before, at in pairwise(order):
        ordered.append(replace(words[at], spaced=_is_spaced(words, runs, before, at)))
    _face_brackets(ordered)
    return ordered


def _directions(words: list[Word], right_to_left: bool) -> list[str]:
    own = [
        "left"
        if word.right_to_left
        else "right"
        if any(map(str.isalpha, word.text))
        else "number"
        if any(map(str.isdigit, word.text))
        else ""
        for word in words
    ]
    for at, word in enumerate(words):
        after_digit = at > 0 and own[at - 1] == "number" and not word.spaced
        before_digit = at + 1 < len(words) and own[at + 1] == "number" and not words[at + 1].spaced
        if (
            not own[at]
            and word.text in _IN_A_NUMBER
            and ((after_digit and before_digit) or (word.text in "%$€₪٪#" and (after_digit or before_digit)))
        ):
            own[at] = "number"
    directions = list(own)
    for at in range(len(words)):
        before = next((each for each in reversed(directions[:at]) if each in ("left", "right")), None)
        after = next((each for each in own[at + 1 :] if each), None)
        if own[at] == "number" and before == "right":
            directions[at] = "right"
        elif not own[at]:
            between_latin = before == "right" and after in ("right", "number")
            between_others = before == "left" and after in ("left", "number")
            directions[at] = "right" if between_latin or not (right_to_left or between_others) else "left"
    return directions


def _is_spaced(words: list[Word], runs: list[list[int]], before: int, at: int) -> bool:
    """Within a run the space lies between the two words; between runs, where those runs meet on the page."""
    ours, theirs = (next(run for run in runs if index in run) for index in (at, before))
    if ours is theirs:
        return words[max(before, at)].spaced
    return words[max(min(ours), min(theirs))].spaced


def _face_brackets(words: list[Word]) -> None:
    """Files disagree on whether a bracket's code is mirrored too. The side on which it touches a word tells."""
    for at, word in enumerate(words):
        if len(word.text) == 1 and word.text in _OPENING + _CLOSING:
            kind = (_OPENING + _CLOSING).index(word.text) % len(_OPENING)
            touches_next = at + 1 < len(words) and not words[at + 1].spaced
            if word.spaced == touches_next:
                word.text = (_OPENING if touches_next else _CLOSING)[kind]
