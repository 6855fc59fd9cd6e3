"""Whether a file of corpus/reported, or of a set like it, came out as its line of expected.jsonl says."""

import math
import re
from typing import Any

from benchmarks.scoring.markup import without_emphasis


def is_right(expected_line: dict[str, Any], markdown: str) -> bool:
    text = without_emphasis(markdown)
    has_all = all(re.search(pattern, text) for pattern in expected_line["present"])
    return has_all and not any(re.search(pattern, text) for pattern in expected_line["absent"])


def has_values(expected_line: dict[str, Any], typed: list[float | str]) -> bool:
    """Whether the cells' numbers and ISO dates include all of `values` and none of `not_values`."""

    def is_there(value: float | str) -> bool:
        if isinstance(value, str):
            return value in typed
        return any(math.isclose(value, each) for each in typed if not isinstance(each, str))

    return all(map(is_there, expected_line.get("values", []))) and not any(
        map(is_there, expected_line.get("not_values", []))
    )
