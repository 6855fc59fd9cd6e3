"""Whether a file of corpus/reported came out as its line of expected.jsonl says."""

import re
from typing import Any

from benchmarks.scoring.markup import without_emphasis


def is_right(expected_line: dict[str, Any], markdown: str) -> bool:
    text = without_emphasis(markdown)
    has_all = all(re.search(pattern, text) for pattern in expected_line["present"])
    return has_all and not any(re.search(pattern, text) for pattern in expected_line["absent"])
