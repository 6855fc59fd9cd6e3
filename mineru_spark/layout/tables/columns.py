"""Cuts a table's lines into pieces that each belong to one cell, and finds the boundaries between its columns."""

import re
from bisect import bisect
from itertools import pairwise

import numpy as np

from mineru_spark.layout.parts import Line
from mineru_spark.words.parts import Rule, Word

_NUMERIC = re.compile(r"[-+−–(<>≤≥~±$€£¥\s]*[.,]?\d[\d.,\s/:’']*[)%‰*†a-zKMB€\s]{0,3}[*†)]*|[-–—]+|n[./]?a\.?|\[[x ]\]")
_PLAIN_NUMBER = re.compile(r"[-−–$]?[\d.,]*\d%?")
_LEADS = re.compile(r"[$€£¥•▪■●○◦±<>≤≥(]|[-–−+]")
_TRAILS = re.compile(r"[%‰)*†€]+")
_LEADER = re.compile(r"(?:\s?[.·…_]){4,}\s*$")
# In ems. A wider gap than this may part two cells.
_PIECE_GAP, _MONOSPACE_PIECE_GAP = 0.55, 0.9


def is_numeric(text: str) -> bool:
    """Whether the text is a number as tables print them, or a dash, "n/a" or a tick box in place of one."""
    return bool(_NUMERIC.fullmatch(text))


def pieces_of(line: Line, vertical: list[Rule]) -> list[Line]:
    """Splits a line wherever a cell may end: at the `vertical` rules, at gaps, and between numbers."""
    rules = sorted(rule.at for rule in vertical if rule.start - 1 < line.middle < rule.end + 1)
    groups = [[line.words[0]]]
    for before, word in pairwise(line.words):
        is_ruled_off = rules and bisect(rules, before.x0 + before.size / 5) != bisect(rules, word.x0 + word.size / 5)
        if is_ruled_off or (word.spaced and _stands_apart(before, word, len(groups[-1]) == 1)):
            groups.append([word])
        else:
            groups[-1].append(word)
    return [_without_leader(Line(group)) for group in groups]


def _stands_apart(before: Word, word: Word, before_is_alone: bool) -> bool:
    """Whether two neighbouring words may be in different cells. `before_is_alone` if it begins its piece."""
    gap = (word.x0 - before.x1) / max(before.size, word.size)
    if gap > 0.3 and word.text in "$€£¥":
        return word.text != "€" or gap > _PIECE_GAP
    if re.fullmatch(r"\(\w\)", word.text) and before.text[-1].isdigit():  # a note's mark
        return gap > 2
    if before_is_alone and _LEADS.fullmatch(before.text):  # a currency stands at its column's left edge
        return gap > (12 if before.text in "$€£¥" else 2 if before.text in "•▪■●○◦" else _PIECE_GAP)
    if _TRAILS.fullmatch(word.text) or word.text.startswith("....") or word.text == ".":
        return gap > 1.2
    if _PLAIN_NUMBER.fullmatch(word.text) and (_PLAIN_NUMBER.fullmatch(before.text) or before.text.endswith("...")):
        in_thousands = re.fullmatch(r"\d{3}([.,]\d+)?%?", word.text) and not re.search("[.,%]", before.text)
        if not in_thousands and not before.text.endswith(","):
            return True
    return gap > (_MONOSPACE_PIECE_GAP if word.monospace else _PIECE_GAP)


def _without_leader(piece: Line) -> Line:
    """Cuts from a piece the dots that lead the eye to the next column, so that they take up no room."""
    if piece.text[-1] in ".·…_" and (leader := _LEADER.search(piece.text)) and leader.start():
        piece.x1 = min(piece.x1, piece.x0 + 0.45 * piece.size * leader.start())
        piece.text = piece.text[: leader.start()]
    return piece


def column_bounds(rows: list[list[Line]], vertical: list[Rule]) -> list[float]:
    """The x of each boundary between columns: at rules, and at gaps that most rows of pieces keep to."""
    pieces = [piece for row in rows for piece in row]
    left, right, em = min(each.x0 for each in pieces), max(each.x1 for each in pieces), pieces[0].size
    ruled: list[float] = []
    for rule in sorted(vertical):
        beside_text = any(rule.start < row[0].middle < rule.end for row in rows)
        if beside_text and left < rule.at < right:
            is_double = ruled and rule.at - ruled[-1] < 1.2 * em
            if not is_double or any(ruled[-1] < (each.x0 + each.x1) / 2 < rule.at for each in pieces):
                ruled.append(rule.at)
    bounds = list(ruled)
    for start, end in pairwise([left - 1, *ruled, right + 1]):
        within = [[each for each in row if start < (each.x0 + each.x1) / 2 <= end] for row in rows]
        bounds += _gaps(list(filter(None, within)), is_ruled=bool(ruled))
    return sorted(bounds)


def _gaps(rows: list[list[Line]], *, is_ruled: bool) -> list[float]:
    """The x of each column boundary that white space alone shows.

    `is_ruled` if the table has vertical rules elsewhere.
    """
    if sum(len(row) > 1 for row in rows) < 2:
        return []
    x0, x1 = np.array([(piece.x0, piece.x1) for row in rows for piece in row]).T
    gaps = np.array([(a.x1, b.x0, b.size) for row in rows for a, b in pairwise(row)])
    edges = np.unique(np.concatenate([x0, x1]))
    at, width = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    crossing = np.searchsorted(np.sort(x0), at) - np.searchsorted(np.sort(x1), at)
    keeping = np.searchsorted(np.sort(gaps[:, 0]), at) - np.searchsorted(np.sort(gaps[:, 1]), at)
    possible = np.flatnonzero((keeping >= 2) & (crossing <= 0.67 * keeping))
    found: list[float] = []
    for index in possible[np.lexsort((-width[possible], crossing[possible]))].tolist():
        x, place = float(at[index]), bisect(found, at[index])
        before, after = found[place - 1] if place else -np.inf, found[place] if place < len(found) else np.inf
        if not (((x0 > before) & (x1 < x)).any() and ((x0 > x) & (x1 < after)).any()):
            continue
        pairs = [(a, b) for row in rows for a, b in pairwise(row) if a.x1 < x < b.x0]
        if _separates_columns(pairs, int(crossing[index]), len(rows), is_ruled):
            found.insert(place, x)
    return found


def _separates_columns(pairs: list[tuple[Line, Line]], crossing: int, rows: int, is_ruled: bool) -> bool:
    """Whether a gap is a column boundary. `pairs` are the pieces beside it, and `crossing` counts those over it.

    The wide spaces of justified text line up by chance, but not often, and their words are not flush.
    """
    numbers = sum(is_numeric(a.text) or is_numeric(b.text) for a, b in pairs)
    wide = sum(b.x0 - a.x1 > 1.2 * b.size for a, b in pairs)
    starts = sorted(b.x0 for _, b in pairs)
    is_flush = len(pairs) >= 3 and sum(b - a < 0.5 for a, b in pairwise(starts)) >= 0.6 * len(pairs)
    if is_ruled:  # whoever rules columns seldom leaves one out
        is_plain = wide >= 0.8 * len(pairs) and not crossing
        return len(pairs) >= max(3, (0.25 if is_flush and is_plain else 0.5) * rows) and (
            numbers >= 0.7 * len(pairs) or is_plain
        )
    return wide >= 0.5 * len(pairs) or numbers >= 0.7 * len(pairs) or is_flush
