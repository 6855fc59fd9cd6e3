"""What the benchmark must know of a set of documents, and the arithmetic that the sets share."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import harmonic_mean, mean
from typing import Any

from benchmarks.accuracy.readings import Reading
from benchmarks.scoring.grid import Grid
from mineru_spark.core.records import Cell

# A share is a float, and a count an int.
Scores = dict[str, float]
# Under this, about a fifth of a document is amiss, and nobody would call it right.
WRONG_BELOW = 0.8


@dataclass(frozen=True)
class DocumentSet:
    """Which files a set has, how one is read and scored, and how the scores add up."""

    # Takes the set's folder, one of its files, and the reading of that file.
    score: Callable[[Path, Path, Reading], Scores]
    total: Callable[[list[Scores]], Scores]
    # The document is wrong if one of these is under `wrong_below`. They are compared with a baseline's.
    deciding: tuple[str, ...]
    wrong_below: float = WRONG_BELOW
    also_compared: tuple[str, ...] = ()
    # Takes a file, and a table that was found in it with its typed cells. None is for a table that is not judged.
    is_table_right: Callable[[Path, Grid, list[Cell]], bool | None] | None = None
    # The options that a file must be read with.
    options: Callable[[Path], dict[str, Any]] = lambda _: {}
    pattern: str = "*.pdf"
    # Whether a peer's plain text can be scored, and whether its Markdown can.
    scores_text: bool = True
    scores_markdown: bool = True

    def is_wrong(self, scores: Scores) -> bool:
        return any(scores[name] < self.wrong_below for name in self.deciding if name in scores)


@cache
def json_lines(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text().splitlines() if line.strip()]


def line_about(file: Path, labels: str) -> dict[str, Any]:
    """The line for a file in the JSON Lines of this name beside it."""
    (line,) = (line for line in json_lines(file.with_name(labels)) if line["file"] == file.name)
    return line


def with_f1(scores: Scores) -> Scores:
    precision, recall = scores["precision"], scores["recall"]
    return {"f1": float(harmonic_mean([precision, recall])), "precision": precision, "recall": recall}


def means(documents: list[Scores], *names: str) -> Scores:
    """Of these measures, or else of all. Each is taken over the documents that have it."""
    present = dict.fromkeys(name for scores in documents for name in scores if name in names or not names)
    return {name: float(mean(scores[name] for scores in documents if name in scores)) for name in present}


def sums(documents: list[Scores], *names: str) -> Scores:
    return {name: sum(scores.get(name, 0) for scores in documents) for name in names}
