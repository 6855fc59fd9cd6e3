"""Trees that were fitted, stored as JSON and loaded again give the chances that the examples had."""

import json
import random

import pytest

from mineru_spark.core.boosted_trees import BoostedTrees
from training.boosting import fit


def noisy_examples(seed):
    """Right nine times in ten where `a` is over a half and `b` is not, and otherwise once in ten."""
    chance = random.Random(seed)
    examples = [{"a": chance.random(), "b": chance.random()} for _ in range(4000)]
    return examples, [chance.random() < (0.9 if each["a"] > 0.5 >= each["b"] else 0.1) for each in examples]


def test_chances_are_those_of_the_examples():
    stored = fit(*noisy_examples(1), seed=0, trees=200, directions={"a": 1, "b": -1})
    trees = BoostedTrees(json.loads(json.dumps(stored)))
    likely, *unlikely = trees.chances([{"b": 0.2, "a": 0.8}, {"a": 0.2, "b": 0.8}])
    assert likely > 0.8
    assert max(unlikely) < 0.15
    assert trees.chances([]) == []


def test_a_seed_gives_the_same_trees():
    assert fit(*noisy_examples(2), seed=3, trees=5) == fit(*noisy_examples(2), seed=3, trees=5)


def test_a_direction_for_an_unknown_feature_is_refused():
    with pytest.raises(ValueError, match="c"):
        fit(*noisy_examples(2), seed=0, trees=1, directions={"c": 1})
