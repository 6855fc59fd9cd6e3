"""Evaluates boosted decision trees that are stored as JSON, so that loading a learned model runs no code."""

from collections.abc import Mapping, Sequence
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
        self._children = np.column_stack([low, high]).ravel()

    def chances(self, examples: Sequence[Features]) -> list[float]:
        """The chance, from 0 to 1, for each example. Raises KeyError if one lacks a feature that the trees know."""
        if not examples:
            return []
        return self.chances_of_rows(
            np.array([[example[name] for name in self.features] for example in examples], float)
        )

    def chances_of_rows(self, values: np.ndarray) -> list[float]:
        """The same for examples that are given as rows, with a column for each of `features`."""
        # `take` on flat arrays is several times as fast as indexing by rows and columns.
        flat, at = values.ravel(), np.tile(self._roots, (len(values), 1))
        starts = np.arange(len(values))[:, None] * values.shape[1]
        while True:
            is_low = flat.take(starts + self._feature.take(at)) <= self._number.take(at)
            below = self._children.take(2 * at + 1 - is_low)
            if np.array_equal(below, at):
                return (1 / (1 + np.exp(-self._bias - self._number[at].sum(axis=1)))).tolist()
            at = below
