"""Proposes pairs of a label and a value, and has learned trees choose among them and find where each value ends."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from mineru_spark.assemble.fields.cutting import MAX_LABEL_WORDS
from mineru_spark.assemble.fields.sheet import ABOVE, BELOW, NONE, PAIR_FEATURES, PIECE_FEATURES, RIGHT, Sheet
from mineru_spark.assemble.fields.traits import AMOUNT, MIXED, WHOLE_NUMBER, WORDS
from mineru_spark.core.boosted_trees import BoostedTrees

# A longer value is a paragraph that begins with a word such as "Note".
MAX_LINE_CHARACTERS, MAX_VALUE_LINES = 120, 7
_MAX_LABEL_CHARACTERS = 60
_WORDS_OF_PROSE = 8
# A further line is taken if it is more likely right than wrong. A pair is taken sooner, since it can be filtered out by
# its confidence, and a missing one cannot be brought back.
_LIKELY, _WORTH_GIVING = 0.5, 0.4
# In ems: how far under its label a value may begin, and how far apart its lines may be.
_UNDER_LABEL, _BETWEEN_LINES = 3, 1.2
# In ems: the most room between two lines of a paragraph. Typeset blocks lie further apart.
_IN_A_PARAGRAPH = 0.55
# A line with this many figures is a row of a table. Only a colon or a label's words make a label there.
_FIGURES_OF_A_ROW = 3
# A label has a letter, opens no bracket that it leaves open, and does not number a part of the document.
_LABEL = re.compile(r"(?i)(?!(?:page|table|figure|fig\.|note|section|chapter) \d|\([^)]*$).*?(?:[^\W\d_]|#)")
_PAGE_NUMBER = re.compile(r"(?i)page \d+(?: ?(?:of|/|sur) ?\d+)?")
_NAMES_AMOUNTS = re.compile(r"(?i)amount|total|sum|betrag|gesamt|montant|importe|importo")
# A total under the column of amounts is taken by rule, so this chance is not learned.
_CHANCE_OF_A_COLUMNS_TOTAL = 0.9


def _named(role: str, names: Sequence[str]) -> list[str]:
    return [f"{role} {name}" for name in names]


FEATURES = {
    "pairs": [*_named("label", PIECE_FEATURES), *_named("value", PIECE_FEATURES), *PAIR_FEATURES],
    "lines": [
        *(name for role in ("label", "last", "next") for name in _named(role, PIECE_FEATURES)),
        *(name for role in ("from label", "from last") for name in _named(role, PAIR_FEATURES)),
        "lines",
    ],
}


@dataclass
class Pair:
    """A label and the lines of its value, as indexes of a sheet's pieces, with the chance that they belong together."""

    label: int
    lines: list[int]
    chance: float = 0.0


def proposed_pairs(sheet: Sheet) -> list[Pair]:
    """Each piece that could be a label, with the piece to its right, and with the piece under it."""
    pairs, repeats = [], Counter(piece.text for piece in sheet.pieces)
    for label in (*range(sheet.count), *range(sheet.count, len(sheet.pieces), 2)):
        traits, (right, below) = sheet.traits[label], sheet.neighbours[label][RIGHT:]
        if traits.form > MIXED or traits.words > MAX_LABEL_WORDS or traits.characters > _MAX_LABEL_CHARACTERS:
            continue
        values = [right] * _may_be_beside(sheet, label, right) + [below] * _may_be_under(sheet, label, below)
        if values and _may_be_label(sheet, label, repeats[sheet.pieces[label].text]):
            pairs += [Pair(label, [value]) for value in values]
    return pairs


def _may_be_label(sheet: Sheet, at: int, repeats: int) -> bool:
    piece, traits = sheet.pieces[at], sheet.traits[at]
    if not _LABEL.match(sheet.pieces[sheet.wholes[at]].text) or (traits.has_comma and traits.known_share < 0.5):
        return False
    if piece.has_colon or traits.known_share:
        return not _is_amid_a_sentence(sheet, at) and not _is_of_a_row(sheet, at, repeats)
    return traits.digit_share < 0.3 and not piece.runs_on and sheet.line_counts[at, 1] < _FIGURES_OF_A_ROW


def _is_amid_a_sentence(sheet: Sheet, at: int) -> bool:
    """Whether what looks like a label goes on with the prose before it."""
    traits, above = sheet.traits[at], sheet.neighbours[at][ABOVE]
    if traits.ends_known and not traits.starts_lower:
        return False
    if traits.starts_lower and traits.words > 1 and traits.known_share < 1:
        return True
    if above == NONE or sheet.pieces[above].runs_on or _gap(sheet, above, at) > _IN_A_PARAGRAPH:
        return False
    before = sheet.traits[above]
    return before.words > _WORDS_OF_PROSE and before.lower_word_share > 0.5 and not before.ends_with_stop


def _may_be_beside(sheet: Sheet, label: int, at: int) -> bool:
    """Whether the piece right of a label could be its value, and is not the first of several figures in a row."""
    if not _may_be_value(sheet, at):
        return False
    value, after = sheet.pieces[at], sheet.neighbours[at][RIGHT]
    if sheet.pieces[label].has_colon or value.span.row is None or after == NONE:
        return True
    is_same_row = sheet.pieces[after].block is value.block and sheet.pieces[after].span.row == value.span.row
    return not is_same_row or any(map(str.isalpha, value.text + sheet.pieces[after].text))


def _may_be_under(sheet: Sheet, label: int, at: int) -> bool:
    """Whether the piece under a label could be its value, and is no paragraph under a heading, nor a column's name."""
    if label >= sheet.count or not _may_be_value(sheet, at) or _gap(sheet, label, at) > _UNDER_LABEL:
        return False
    if sheet.pieces[label].has_colon:
        return True
    if sheet.traits[at].words > _WORDS_OF_PROSE or sheet.pieces[label].text.endswith(" of"):
        return False
    under = sheet.neighbours[at][BELOW]
    return sheet.traits[at].form != WORDS or under == NONE or sheet.traits[under].form not in (WHOLE_NUMBER, AMOUNT)


def _is_of_a_row(sheet: Sheet, at: int, repeats: int) -> bool:
    """Whether what looks like a label belongs to a line item, or begins a row's name, as in "Less: reserves  (12)"."""
    if repeats > 2 and sheet.line_counts[at, 1] >= _FIGURES_OF_A_ROW:
        return True
    rest = sheet.neighbours[at][RIGHT]
    if rest == NONE or not sheet.pieces[rest].runs_on or sheet.traits[rest].form != WORDS:
        return False
    figure = sheet.neighbours[rest][RIGHT]
    return figure != NONE and sheet.traits[figure].form in (WHOLE_NUMBER, AMOUNT)


def _may_be_value(sheet: Sheet, at: int) -> bool:
    if at == NONE or (piece := sheet.pieces[at]).has_colon:
        return False
    traits = sheet.traits[at]
    is_a_label = traits.form == WORDS and traits.known_share == 1 and traits.words > 1 and not traits.lower_word_share
    # A line that ends in a slash is the top of a column's name.
    if not piece.runs_on and (is_a_label or (piece.text[-1] == "/" and traits.form == WORDS)):
        return False
    is_page_number = piece.text[0] in "Pp" and _PAGE_NUMBER.fullmatch(piece.text)
    return len(piece.text) <= MAX_LINE_CHARACTERS and not is_page_number and any(map(str.isalnum, piece.text))


def _gap(sheet: Sheet, upper: int, lower: int) -> float:
    """How far one piece lies under another, in ems."""
    above, below = sheet.pieces[upper], sheet.pieces[lower]
    return (below.y0 - above.y1) / max(above.size, below.size, 1)


def next_line(sheet: Sheet, pair: Pair) -> int | None:
    """The piece that could be the next line of a value. One that follows its label may go on under that."""
    last = pair.lines[-1]
    for upper in (last, pair.label) if sheet.pieces[last].runs_on and len(pair.lines) == 1 else (last,):
        below = sheet.neighbours[upper][BELOW]
        if below != NONE and below not in pair.lines and _gap(sheet, last, below) < _BETWEEN_LINES:
            return below if _may_be_value(sheet, below) else None
    return None


def pair_rows(sheet: Sheet, pairs: Sequence[Pair]) -> np.ndarray:
    """The FEATURES of "pairs" for each pair of a label and a first line."""
    labels, values = np.array([(pair.label, pair.lines[0]) for pair in pairs]).T
    return np.hstack([sheet.piece_features[labels], sheet.piece_features[values], sheet.pair_features(labels, values)])


def line_rows(sheet: Sheet, pairs: Sequence[Pair], following: Sequence[int]) -> np.ndarray:
    """The FEATURES of "lines" for each pair and the piece that could be its next line."""
    labels, lasts, counts = np.array([(pair.label, pair.lines[-1], len(pair.lines)) for pair in pairs]).T
    nexts = np.array(following)
    pieces = (sheet.piece_features[each] for each in (labels, lasts, nexts))
    return np.column_stack([*pieces, sheet.pair_features(labels, nexts), sheet.pair_features(lasts, nexts), counts])


class PairChooser:
    """Finds a sheet's pairs. `stored` has the trees for "pairs" and for "lines", as training/fields.py writes them."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self._trees = {name: BoostedTrees(stored[name]) for name in FEATURES}
        self._columns = {name: list(map(FEATURES[name].index, stored[name]["features"])) for name in FEATURES}

    def pairs(self, sheet: Sheet, taken: Collection[int] = ()) -> list[Pair]:
        """The likely pairs, of which no two share a piece. They have none of the pieces that are `taken`."""
        if not (proposed := proposed_pairs(sheet)):
            return []
        for pair, chance in zip(proposed, self._chances("pairs", pair_rows(sheet, proposed)), strict=True):
            pair.chance = chance
        _raise_by_parallels(sheet, proposed)
        chosen, used = [], set(taken)
        likely = sorted((pair for pair in proposed if pair.chance > _WORTH_GIVING), key=lambda pair: -pair.chance)
        for pair in (*_totals_of_columns(sheet), *likely):
            if used.isdisjoint(wholes := (sheet.wholes[pair.label], sheet.wholes[pair.lines[0]])):
                chosen.append(pair)
                used.update(wholes)
        self._add_lines(sheet, chosen, used)
        return sorted(
            (pair for pair in chosen if len(pair.lines) <= MAX_VALUE_LINES), key=lambda pair: sheet.wholes[pair.label]
        )

    def _add_lines(self, sheet: Sheet, pairs: list[Pair], used: set[int]) -> None:
        """Adds to each value the lines under it that are likely to go on with it."""
        for _ in range(MAX_VALUE_LINES):
            steps = [(pair, at) for pair in pairs if (at := next_line(sheet, pair)) is not None and at not in used]
            if not steps:
                return
            chances = self._chances("lines", line_rows(sheet, *zip(*steps, strict=True)))
            pairs = []
            for (pair, at), chance in zip(steps, chances, strict=True):
                # Whether the value goes on or ends here, it is whole only if that is decided right.
                pair.chance *= max(chance, 1 - chance)
                if chance > _LIKELY and at not in used:
                    pair.lines.append(at)
                    pairs.append(pair)
                    used.add(at)

    def _chances(self, name: str, rows: np.ndarray) -> list[float]:
        return self._trees[name].chances_of_rows(rows[:, self._columns[name]])


def _raise_by_parallels(sheet: Sheet, pairs: list[Pair]) -> None:
    """A form sets its pairs alike. So a pair gains if its label and its value lie next to those of a surer one."""
    chances = {(pair.label, pair.lines[0]): pair.chance for pair in pairs}
    for pair in pairs:
        beside = zip(sheet.neighbours[pair.label], sheet.neighbours[pair.lines[0]], strict=True)
        others = (each for each in beside if pair.lines[0] != each[0] and pair.label != each[1])
        surest = max((chances.get(each, 0.0) for each in others), default=0.0)
        pair.chance = max(pair.chance, (pair.chance * surest) ** 0.5)


def _totals_of_columns(sheet: Sheet) -> Iterator[Pair]:
    """A row of several totals gives the last one, if its column is that of the amounts."""
    for label in (at for at in range(sheet.count) if sheet.traits[at].is_total):
        sums = sheet.line_from(label, RIGHT)
        if len(sums) > 1 and all(sheet.traits[at].form in (WHOLE_NUMBER, AMOUNT) for at in sums):
            above = (at for at in sheet.line_from(sums[-1], ABOVE) if sheet.traits[at].form <= MIXED)
            if (name := next(above, None)) is not None and _NAMES_AMOUNTS.search(sheet.pieces[name].text):
                yield Pair(label, sums[-1:], _CHANCE_OF_A_COLUMNS_TOTAL)


@cache
def shipped_chooser() -> PairChooser:
    return PairChooser(json.loads(files(__package__).joinpath("pairs.json").read_text(encoding="utf-8")))
