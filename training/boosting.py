"""Fits boosted trees with LightGBM, and writes them in the form that `BoostedTrees` reads."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import lightgbm
import numpy as np

from mineru_spark.core.boosted_trees import Features

_SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.08,
    "num_leaves": 12,
    "max_depth": 5,
    "min_data_in_leaf": 15,
    "lambda_l2": 2.0,
    # No one feature is always at hand, so a kind of page on which one misleads is still judged by the others.
    "feature_fraction": 0.5,
    "boost_from_average": False,
    "deterministic": True,
    "force_row_wise": True,
    "num_threads": 1,
    "verbosity": -1,
}
_DIGITS = 5


def fit(examples: Sequence[Features], right: Sequence[bool], **settings: Any) -> dict[str, Any]:
    """Returns the trees as plain data. The settings are those of `fit_rows`."""
    names = list(examples[0])
    return fit_rows(names, np.array([[each[name] for name in names] for each in examples], float), right, **settings)


def fit_rows(
    names: list[str],
    values: np.ndarray,
    right: Sequence[bool],
    *,
    seed: int,
    trees: int,
    weights: Sequence[float] | None = None,
    directions: Mapping[str, int] | None = None,
) -> dict[str, Any]:
    """Returns the trees for examples that are given as rows, with a column for each of the names.

    `directions` has 1 for each feature that may only raise the chance, and -1 for each that may only lower it.
    """
    if unknown := set(directions or ()) - set(names):
        raise ValueError(f"No example has the features {sorted(unknown)}.")
    mean = float(np.average(right, weights=weights))
    bias = math.log(mean / (1 - mean))
    data = lightgbm.Dataset(values, np.array(right, float), weight=weights, init_score=np.full(len(values), bias))
    constraints = [(directions or {}).get(name, 0) for name in names]
    booster = lightgbm.train(_SETTINGS | {"seed": seed, "monotone_constraints": constraints}, data, trees)
    return {
        "features": names,
        "bias": round(bias, _DIGITS),
        "trees": [_nodes(tree["tree_structure"], []) for tree in booster.dump_model()["tree_info"]],
    }


def _nodes(node: dict[str, Any], nodes: list[list[float]]) -> list[list[float]]:
    """Appends a LightGBM node and all below it to `nodes`, and returns that list."""
    if "leaf_value" in node:
        return [*nodes, [round(node["leaf_value"], _DIGITS)]]
    at = len(nodes)
    nodes = _nodes(node["left_child"], [*nodes, []])
    nodes[at] = [node["split_feature"], round(node["threshold"], _DIGITS), at + 1, len(nodes)]
    return _nodes(node["right_child"], nodes)
