"""The learned judge of headings, on made-up pages that it was not fitted to."""

from collections import Counter

from mineru_spark.core.boosted_trees import BoostedTrees
from mineru_spark.layout.geometry import regions_from_geometry
from training.heading_pages import page_of
from training.headings import made_up_examples, trained

UNSEEN_SEEDS = range(5000, 5060)


def test_most_headings_are_found_and_little_else_and_no_word_is_lost():
    counts = Counter()
    for page, heading_words in map(page_of, UNSEEN_SEEDS):
        regions = regions_from_geometry(page, [])
        assert Counter(word for region in regions for word in region.words) == Counter(page.words)
        counts.update((each.type == "title", each.words[0] in heading_words) for each in regions if each.words)
    # Some made-up headings are set just like the body, so not all can be found.
    assert counts[True, True] > 0.8 * (counts[True, True] + counts[False, True])
    assert counts[True, True] > 0.9 * (counts[True, True] + counts[True, False])


def test_training_gives_the_same_trees_each_time_and_they_fit_their_examples():
    examples = list(made_up_examples(range(30)))
    trees = trained({"made-up": examples})
    assert trees == trained({"made-up": examples})
    chances = BoostedTrees(trees).chances([features for features, _ in examples])
    assert sum((chance > 0.5) == right for chance, (_, right) in zip(chances, examples, strict=True)) > 0.95 * len(
        chances
    )
