"""Fits the trees for each of the judge's questions, within what is known of the answers beforehand."""

from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from training.boosting import fit_rows
from training.layout.examples import Example

REAL_SETS = ("statements", "icdar2013", "dpbench", "readoc")
# There are few real pages, and they hold what no generator thinks of.
_WEIGHT_OF_REAL = 3.0


class _Question(NamedTuple):
    """How many trees answer a question, and the features that can only count for a yes, or only against it."""

    trees: int
    rising: str
    falling: str
    # If these are named, no feature is used but them and the two kinds above.
    others: str | None = None


_OF_AREAS = _Question(
    80,
    "caption_near rules_at_ends vertical_rules horizontal_rules add_up flush rows",
    "curves like_contents is_contents captions",
)
# Whether a table is read right is judged by signs of faults, and not by its size or shape: a kind of table that was
# never seen is no worse for that.
_OF_READINGS = _Question(
    150,
    "column_certainty row_certainty add_up flush of_one_kind distance_above distance_below prose_above prose_below",
    """widest_gap with_gaps figures_across figures_down two_amounts two_labels captions rules_between_lines break_off
    strongest_outside numbers_in_line left_in_line right_in_line left_inside rules_run_on labels_in_lower_case
    in_columns_above in_columns_below numbers_above numbers_below phrases_above phrases_below spanning_numbers
    columns_that_alternate unruled_rows uneven_space first_row_words last_row_words""",
    """origin horizontal_rules vertical_rules header_rows first_row_filled last_row_filled lone_rows colons
    share_in_line indent_above indent_below drawn_in_order""",
)
_QUESTIONS = {
    "lines_together": _Question(
        150, "upper_keeps_gaps lower_keeps_gaps upper_flush lower_flush", "step upper_caption lower_caption"
    ),
    "column_gaps": _Question(80, "least_width usual_width begins_text share_of_lines", "crossing"),
    "row_starts": _Question(
        150, "step step_to_least step_to_usual ruled_entries covers_several shared_numbers", "breaks_off lower_case"
    ),
    "is_table": _OF_AREAS._replace(rising=f"{_OF_AREAS.rising} page_width"),
    "is_grid": _OF_AREAS,
    "table_right": _OF_READINGS,
    "table_exact": _OF_READINGS._replace(trees=100),
    "text_right": _Question(
        80,
        "",
        """context_shared_gaps context_prose_twice context_jumps context_numbers_level short_phrases their_edges
        page_width""",
    ),
}


def fitted(examples: dict[str, list[Example]], seed: int) -> dict[str, Any]:
    """The trees, as plain data, for each question that the sets have examples of."""
    stored = {}
    for name, question in _QUESTIONS.items():
        if asked := [(of, each) for of, found in examples.items() for each in found if each.question == name]:
            directions = dict.fromkeys(question.rising.split(), 1) | dict.fromkeys(question.falling.split(), -1)
            features = [*directions, *question.others.split()] if question.others else list(asked[0][1].features)
            stored[name] = fit_rows(
                features,
                np.array([itemgetter(*features)(each.features) for _, each in asked], float),
                [each.answer for _, each in asked],
                weights=[each.weight * (_WEIGHT_OF_REAL if of in REAL_SETS else 1) for of, each in asked],
                directions=directions,
                seed=seed,
                trees=question.trees,
            )
    return stored
