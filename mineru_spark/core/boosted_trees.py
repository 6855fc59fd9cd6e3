"""Evaluates boosted decision trees that are stored as JSON, so that loading a learned model runs no code."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

# Named measurements of one thing that is to be judged.
Features = Mapping[str, float]
# Above this chance, a thing is more likely than not.
LIKELY = 0.5


class BoostedTrees:
    """Gives the chance that something is right, from its features.

    `stored` has the names of the `features`, the `bias` in log odds, and the `trees`. A tree is a list of nodes, of
    which the first is its root. A leaf is [value], and any other [feature, threshold, node if at most, node if over].
    """

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self.features: list[str] = stored["features"]
        self._bias: float = stored["bias"]
        nodes: list[tuple[float, ...]] = []
        roots = []
        for tree in stored["trees"]:
            roots.append(root := len(nodes))
            for at, node in enumerate(tree, root):
                # A leaf leads to itself, so that all trees can be walked in step.
                nodes.append((0, node[0], at, at) if len(node) == 1 else (*node[:2], root + node[2], root + node[3]))
        feature, number, low, high = zip(*nodes, strict=True)
        self._roots, self._feature, self._number = np.array(roots), np.array(feature), np.array(number, float)
        self._low, self._high, self._children = np.array(low), np.array(high), np.column_stack([low, high]).ravel()
        self._depth, level = 0, self._roots
        while len(level := level[self._low[level] != level]):
            self._depth, level = self._depth + 1, np.concatenate([self._low[level], self._high[level]])

    def chances(self, examples: Sequence[Features]) -> list[float]:
        """The chance, from 0 to 1, for each example. Raises KeyError if one lacks a feature that the trees know."""
        if not examples:
            return []
        values = chain.from_iterable(map(example.__getitem__, self.features) for example in examples)
        return self.chances_of_rows(np.fromiter(values, float).reshape(len(examples), -1))

    def chances_of_rows(self, values: np.ndarray) -> list[float]:
        """The same for examples that are given as rows, with a column for each of `features`."""
        # `take` on flat arrays is several times as fast as indexing by rows and columns.
        flat, at = values.ravel(), self._roots[None]
        if len(values) == 1:  # deciding every node at once takes fewer calls than deciding those on the way
            following = np.where(flat.take(self._feature) <= self._number, self._low, self._high)
            for _ in range(self._depth):
                at = following.take(at)
        else:
            at, starts = at.repeat(len(values), axis=0), np.arange(len(values))[:, None] * values.shape[1]
            for _ in range(self._depth):
                is_low = flat.take(starts + self._feature.take(at)) <= self._number.take(at)
                at = self._children.take(2 * at + 1 - is_low)
        return (1 / (1 + np.exp(-self._bias - self._number.take(at).sum(axis=1)))).tolist()
