"""Loads the judge, which is a set of boosted trees for each question that layout asks."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from mineru_spark.core.boosted_trees import BoostedTrees


@dataclass(frozen=True)
class Judge:
    """The trees for each question. `python -m training.layout` fits them."""

    # Are two lines in one table? Does a gap part two columns? Does a line begin a row?
    lines_together: BoostedTrees
    column_gaps: BoostedTrees
    row_starts: BoostedTrees
    # Of a reading: is it of a table? Is it of a table or a form? If so, is it right, and is it so in every cell?
    is_table: BoostedTrees
    is_grid: BoostedTrees
    table_right: BoostedTrees
    table_exact: BoostedTrees
    # Are a region's lines running text, in their order?
    text_right: BoostedTrees


def confidence_of(chance: float) -> float:
    """Corrects the trees' chance that a reading is right. On sets that they had not seen, 0.35 was an even one."""
    return round(float(np.interp(chance, (0, 0.35, 0.95, 1), (0, 0.5, 0.95, 1))), 3)


@cache
def shipped_judge() -> Judge:
    """The judge that comes with the package."""
    stored = json.loads(files(__package__).joinpath("judge.json").read_bytes())
    return Judge(**{question: BoostedTrees(trees) for question, trees in stored.items()})
