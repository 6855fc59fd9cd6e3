"""Cuts a table's lines into pieces that each belong to one cell, and finds the boundaries between its columns."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mineru_spark.layout.parts import Line
from mineru_spark.words.parts import Rule, Word

_NUMERIC = re.compile(
    r"[-+−–(<>≤≥~±$€£¥\s]*[.,]?\d[\d.,\s/:’']*[)%‰*†a-zKMB€\s]{0,3}[*†)]*|[$€£¥]?\s?[-–—]+\s?%?|n[./]?a\.?|\[[x ]\]"
)
_PLAIN_NUMBER = re.compile(r"[-−–$]?[\d.,]*\d%?")
_LEADS = re.compile(r"[$€£¥]\(?|[•▪■●○◦±<>≤≥(]|[-–−+]")
_TRAILS = re.compile(r"[%‰)*†€]+")
_LEADER = re.compile(r"(?:\s?[.·…_]){4,}\s*$")
# In ems. A wider gap than this may part two cells. OCR's boxes are only the ink, so its spaces look wider.
_PIECE_GAP, _OCR_PIECE_GAP, _MONOSPACE_PIECE_GAP = 0.38, 0.55, 0.75


def is_numeric(text: str) -> bool:
    """Whether the text is a number as tables print them, or a dash, "n/a" or a tick box in place of one."""
    return bool(_NUMERIC.fullmatch(text))


def pieces_of(line: Line, vertical: Sequence[Rule] = ()) -> list[Line]:
    """Splits a line wherever a cell may end: at the `vertical` rules, at gaps, and between numbers."""
    middle = line.middle
    rules = tuple(
        sorted(rule.at for rule in vertical if rule.start - 1 < middle < rule.end + 1 and line.x0 < rule.at < line.x1)
    )
    if rules not in line.pieces:
        line.pieces[rules] = _split(line, rules)
    return line.pieces[rules]


def _split(line: Line, rules: tuple[float, ...]) -> list[Line]:
    groups = [[line.words[0]]]
    for before, word in pairwise(line.words):
        is_ruled_off = rules and bisect(rules, before.x0 + before.size / 5) != bisect(rules, word.x0 + word.size / 5)
        if is_ruled_off or (word.spaced and _stands_apart(groups[-1], word)):
            groups.append([word])
        else:
            groups[-1].append(word)
    return [_without_leader(Line(group)) for group in groups]


def table_pieces(lines: list[Line], vertical: Sequence[Rule]) -> list[list[Line]]:
    """The pieces of each line of a table.

    The names in a tight header have only spaces between them, but each begins just where a column's cells do.
    """
    rows = [pieces_of(line, vertical) for line in lines]
    starts = {round(piece.x0, 1) for row in rows[1:] for piece in row[1:]}
    if len(rows[0]) == 1 and len(flush := [word for word in lines[0].words[1:] if round(word.x0, 1) in starts]) > 1:
        rows[0] = _split(lines[0], tuple(word.x0 for word in flush))
    return rows


def _stands_apart(piece: list[Word], word: Word) -> bool:
    """Whether a word may be in another cell than the piece before it."""
    before = piece[-1]
    gap = (word.x0 - before.x1) / max(before.size, word.size)
    if ":" in (word.text, before.text):  # colons that are set under each other still end their labels
        return before.text == ":"
    if gap > 0.3 and word.text in "$€£¥":
        return word.text != "€" or gap > _OCR_PIECE_GAP
    if re.fullmatch(r"\(\w\)", word.text) and before.text[-1].isdigit():  # a note's mark
        return gap > 2
    if len(piece) < 3 and all(_LEADS.fullmatch(each.text) for each in piece):
        is_amount = piece[0].text[0] in "$€£¥(" and (word.text == "(" or is_numeric(word.text))
        # A currency stands at its column's left edge, however far that is from its amount.
        return not is_amount and gap > (2 if before.text in "•▪■●○◦" else _PIECE_GAP)
    if _TRAILS.fullmatch(word.text) or word.text.startswith("....") or word.text == ".":
        return gap > 1.2
    if _PLAIN_NUMBER.fullmatch(word.text) and (_PLAIN_NUMBER.fullmatch(before.text) or before.text.endswith("...")):
        in_thousands = re.fullmatch(r"\d{3}([.,]\d+)?%?", word.text) and not re.search("[.,%]", before.text)
        if not in_thousands and not before.text.endswith(","):
            return True
    usual = _PIECE_GAP if word.confidence is None else _OCR_PIECE_GAP
    return word.begins_text or gap > (_MONOSPACE_PIECE_GAP if word.monospace else usual)


def _without_leader(piece: Line) -> Line:
    """Cuts from a piece the dots that lead the eye to the next column, so that they take up no room."""
    if piece.text[-1] in ".·…_" and (leader := _LEADER.search(piece.text)) and leader.start():
        piece.x1 = min(piece.x1, piece.x0 + 0.45 * piece.size * leader.start())
        piece.text = piece.text[: leader.start()]
    return piece


def possible_bounds(rows: list[list[Line]], vertical: list[Rule]) -> tuple[list[float], list[float]]:
    """The x of the rules that part the rows' pieces into columns, and of the gaps that may do so."""
    pieces = [piece for row in rows for piece in row]
    left, right, em = min(each.x0 for each in pieces), max(each.x1 for each in pieces), pieces[0].size
    ruled: list[float] = []
    for rule in sorted(vertical):
        beside_text = any(rule.start < row[0].middle < rule.end for row in rows)
        if beside_text and left < rule.at < right:
            is_double = ruled and rule.at - ruled[-1] < 1.2 * em
            if not is_double or any(ruled[-1] < (each.x0 + each.x1) / 2 < rule.at for each in pieces):
                ruled.append(rule.at)
    return ruled, sorted(set(_with_gaps(rows, ruled)) - set(ruled))


def _with_gaps(rows: list[list[Line]], ruled: list[float]) -> list[float]:
    """The ruled boundaries, and one in each run of white space that has text of its own on both sides."""
    found, gaps = list(ruled), np.array([(a.x1, b.x0) for row in rows for a, b in pairwise(row)]).reshape(-1, 2)
    # A line of one piece may be a remark across the columns.
    x0, x1 = np.array([(each.x0, each.x1) for row in rows for each in row if len(row) > 1 or not len(gaps)]).T
    edges = np.unique(np.concatenate([x0, x1]))
    at, width = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    crossing = np.searchsorted(np.sort(x0), at) - np.searchsorted(np.sort(x1), at)
    keeping = np.searchsorted(np.sort(gaps[:, 0]), at) - np.searchsorted(np.sort(gaps[:, 1]), at)
    padded = np.pad(crossing, 1, constant_values=len(x0))
    is_low = (crossing <= padded[:-2]) & (crossing <= padded[2:])
    possible = np.flatnonzero(is_low & (keeping > 0) & (crossing <= 2 * (keeping - 1)))
    for index in possible[np.lexsort((-width[possible], crossing[possible]))].tolist():
        # In the middle of the gap, unless a line of one piece reaches further into it from the left.
        start, end = edges[index : index + 2].tolist()
        x = (max([start, *(row[0].x1 for row in rows if start < row[0].x1 < end)]) + end) / 2
        place = bisect(found, x)
        before, after = found[place - 1] if place else -np.inf, found[place] if place < len(found) else np.inf
        if ((x0 > before - 1) & (x1 < x)).any() and ((x0 > x) & (x1 < after + 1)).any():
            found.insert(place, x)
    return found
