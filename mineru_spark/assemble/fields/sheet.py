"""A page's pieces with their neighbours, and the measurements by which pairs of them are judged."""

from functools import cached_property
from statistics import median

import numpy as np

from mineru_spark.assemble.fields.cutting import cut_and_join, inner_cut
from mineru_spark.assemble.fields.pieces import Piece
from mineru_spark.assemble.fields.traits import MIXED, Traits, traits_of

# The directions, in the order of a piece's `rules`.
LEFT, ABOVE, RIGHT, BELOW = range(4)
_DIRECTIONS = ("left", "above", "right", "below")
NONE = -1
# In ems: how far above or below a piece its neighbours are looked for, and the distance that stands for none.
_REACH, _FAR = 5, 60
# So many pieces are compared at a time with those near them, to keep a page of many thousands cheap.
_BAND = 64
# A word that is this many times as large as most is a title, or a stamp that lies across other words.
_LARGEST_WORDS = 2.5

_OWN = (
    *Traits._fields,
    *("colon", "runs_on", "bold", "size", "width", "has_inner_label"),
    *(f"rule_{each}" for each in _DIRECTIONS),
    *("in_line", "figures_in_line", "labels_in_line", "alike_in_column", "labels_in_column", "rows_in_column"),
)
_OF_NEIGHBOUR = ("form", "words", "digit_share", "starts_lower", "known_share", "colon", "has_inner_label")
_TO_NEIGHBOUR = ("gap", "ruled_off", "offset", "misalignment", "bolder", "larger")
PIECE_FEATURES = (*_OWN, *(f"{side}_{name}" for side in _DIRECTIONS for name in (*_OF_NEIGHBOUR, *_TO_NEIGHBOUR)))
PAIR_FEATURES = (
    *("gap_x", "gap_y", "offset_left", "offset_centre", "offset_right", "larger", "bolder", "more_known"),
    *("is_mutual", "ruled_off_x", "ruled_off_y", "left_rules_apart", "right_rules_apart", "is_typeset"),
)


class Sheet:
    """The pieces of one page that read in one direction. Pieces are named by their indexes.

    After the page's own come the two halves of each piece that may be a label and its value with no colon between.
    `wholes` has for each piece the index of the page's own piece that it is, or is half of.
    """

    def __init__(self, pieces: list[Piece]) -> None:
        largest = _LARGEST_WORDS * median(piece.size for piece in pieces)
        self.pieces = cut_and_join([each for each in pieces if each.size <= largest or not each.text.isalpha()])
        self.count = len(self.pieces)
        self.wholes = list(range(self.count))
        self.neighbours = _neighbours(self.pieces)
        for at in range(self.count):
            if cut := inner_cut(self.pieces[at]):
                self._add_halves(at, cut)
        self.traits = [traits_of(piece.text) for piece in self.pieces]

    def _add_halves(self, at: int, cut: int) -> None:
        whole, first, (left, above, right, below) = self.pieces[at], len(self.pieces), self.neighbours[at]
        self.pieces += whole.part(0, cut), whole.part(cut + 1, len(whole.text))
        self.neighbours += [left, above, first + 1, below], [first, above, right, below]
        self.wholes += at, at

    def line_from(self, at: int, direction: int) -> list[int]:
        """The pieces that follow one another from this one, without it, in a direction."""
        found = []
        while (at := self.neighbours[at][direction]) != NONE:
            found.append(at)
        return found

    @cached_property
    def _places(self) -> np.ndarray:
        return _places(self.pieces)

    @cached_property
    def line_counts(self) -> np.ndarray:
        """For each piece: how many others its line has, how many of them are figures, and how many look like labels."""
        return self._sums_along(self._counted, LEFT) + self._sums_along(self._counted, RIGHT)

    @cached_property
    def _counted(self) -> np.ndarray:
        """For each piece: 1, whether it is a figure, and whether it looks like a label. A last row is for no piece."""
        own = [
            (1, each.form > MIXED, piece.has_colon or each.known_share > 0.6)
            for piece, each in zip(self.pieces, self.traits, strict=True)
        ]
        return np.array([*own, (0, 0, 0)], float)

    def _sums_along(self, values: np.ndarray, direction: int, stops: np.ndarray | None = None) -> np.ndarray:
        """For each piece, the sum of the values of all that follow it in a direction, unless it is one that `stops`.

        `values` has a last row of zeros, which stands for no piece.
        """
        following = np.append(self._neighbours[:, direction], NONE)
        if stops is not None:
            following[:-1][stops] = NONE
        sums = values[following]
        while (following != NONE).any():  # each round doubles the length of the runs that are summed
            sums, following = sums + sums[following], following[following]
        return sums[:-1]

    @cached_property
    def _neighbours(self) -> np.ndarray:
        return np.array(self.neighbours)

    @cached_property
    def piece_features(self) -> np.ndarray:
        """A row of PIECE_FEATURES for each piece."""
        (x0, y0, x1, y1), rules = self._places[:, :4].T, self._places[:, 4:]
        em, traits = y1 - y0, np.array(self.traits, float)
        styles = np.array([(each.has_colon, each.runs_on, each.span.bold) for each in self.pieces], float)
        has_inner = np.bincount(self.wholes, minlength=len(em)) > 1
        sizes = np.column_stack([em / np.median(em), (x1 - x0) / em, has_inner, np.minimum(rules / em[:, None], _FAR)])
        own = np.hstack([traits, styles, sizes, self.line_counts])
        columns, bold, sides = [_OWN.index(name) for name in _OF_NEIGHBOUR], styles[:, 2], []
        in_column, alike = np.zeros((len(em), 3)), np.zeros(len(em))
        for direction, other in enumerate(self._neighbours.T):
            gap = (x0 - x1[other], y0 - y1[other], x0[other] - x1, y0[other] - y1)[direction]
            offset = x0[other] - x0 if direction % 2 else y1[other] - y1
            misalignment = np.minimum(abs(offset), abs(x1[other] - x1)) if direction % 2 else abs(y0[other] - y0)
            relation = gap / em, rules[:, direction] < gap + 1, offset / em, misalignment / em
            side = np.column_stack([own[other][:, columns], *relation, bold[other] - bold, em[other] / em])
            side[other == NONE] = [*[-1] * len(columns), _FAR, -1, _FAR, _FAR, 0, 1]
            sides.append(side)
            if direction % 2:
                in_column += self._sums_along(self._counted, direction, (misalignment > em / 2) | (gap > 3 * em))
                alike += self._sums_along(self._counted[:, 0], direction, traits[other, 0] != traits[:, 0])
        return np.column_stack([own, alike, in_column[:, 2] / in_column[:, 0].clip(1), in_column[:, 0], *sides])

    def pair_features(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """A row of PAIR_FEATURES for each pair: how the second piece lies from the first, and how they differ."""
        (x0, y0, x1, y1, left, _, right, below), theirs = self._places[first].T, self._places[second].T
        em, gap_x, gap_y = y1 - y0, theirs[0] - x1, theirs[1] - y1
        offsets = theirs[0] - x0, (theirs[0] + theirs[2] - x0 - x1) / 2, theirs[2] - x1
        bold, known = (self.piece_features[:, _OWN.index(name)] for name in ("bold", "known_share"))
        rules_apart = (
            np.where(np.minimum(ours, other) < _FAR * em, abs(apart), _FAR)
            for ours, other, apart in (
                (left, theirs[4], x0 - left - theirs[0] + theirs[4]),
                (right, theirs[6], x1 + right - theirs[2] - theirs[6]),
            )
        )
        return np.column_stack(
            [
                *(each / em for each in (gap_x, gap_y, *offsets, theirs[3] - theirs[1])),
                bold[second] - bold[first],
                known[second] - known[first],
                (self._neighbours[second, :RIGHT] == first[:, None]).any(axis=1),
                right < gap_x + 1,
                np.minimum(below, theirs[5]) < gap_y + 1,
                *rules_apart,
                np.full(len(first), self.pieces[0].known_box is not None),
            ]
        )


def _places(pieces: list[Piece]) -> np.ndarray:
    """A row for each piece: its four sides, and its four distances to rules. No piece is without height."""
    return np.array([(each.x0, each.y0, each.x1, max(each.y1, each.y0 + 1), *each.rules) for each in pieces], float)


def _neighbours(pieces: list[Piece]) -> list[list[int]]:
    """For each piece, the index of the nearest in each direction, or NONE. The pieces come line by line."""
    places, found = _places(pieces), np.full((len(pieces), 4), NONE)
    for start in range(0, len(pieces), _BAND):
        band = places[start : start + _BAND]
        reach = _REACH * (band[:, 3] - band[:, 1]).max()
        near = np.flatnonzero((places[:, 3] > band[:, 1].min() - reach) & (places[:, 1] < band[:, 3].max() + reach))
        for direction, distances in enumerate(_distances(band, places[near])):
            nearest = distances.argmin(axis=1)
            is_found = distances[np.arange(len(band)), nearest] < np.inf
            found[start : start + _BAND, direction] = np.where(is_found, near[nearest], NONE)
    return found.tolist()


def _distances(ours: np.ndarray, others: np.ndarray) -> list[np.ndarray]:
    """For each direction, how far each of our pieces is from each other piece; infinite if that lies elsewhere."""
    (x0, y0, x1, y1, left, _, right, _), (other_x0, other_y0, other_x1, other_y1) = ours.T[:, :, None], others.T[:4]
    em = y1 - y0
    gap_y = np.maximum(other_y0 - y1, y0 - other_y1)
    gap_x = np.maximum(other_x0 - x1, x0 - other_x1)
    on_line = gap_y < -0.45 * np.minimum(em, other_y1 - other_y0)
    # In a ruled box a value may stand anywhere under its label. Elsewhere it may be indented.
    is_boxed = (left + right + x1 - x0 < 30 * em) & (np.maximum(left, right) > em)
    slack_left, slack_right = np.where(is_boxed, left, 0), np.where(is_boxed, right, np.minimum(right, em))
    in_column = ~on_line & (other_x0 < x1 + slack_right) & (other_x1 > x0 - slack_left) & (gap_y < _REACH * em)
    across = np.where(on_line, gap_x + abs(other_y1 - y1), np.inf)
    # Of several on the next line, the one that it overlaps and starts with is nearest.
    down = np.where(in_column, gap_y + 0.05 * gap_x.clip(0, 10 * em) + 0.004 * abs(other_x0 - x0), np.inf)
    is_right, is_lower = other_x0 + other_x1 - (x0 + x1), other_y0 + other_y1 - (y0 + y1)
    sides = ((across, is_right < 0), (down, is_lower < 0), (across, is_right > 0), (down, is_lower > 0))
    return [np.where(is_there, distances, np.inf) for distances, is_there in sides]
