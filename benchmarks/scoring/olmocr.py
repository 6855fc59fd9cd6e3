"""olmOCR-bench's pass/fail checks. Formulas are compared as normalised LaTeX, not as rendered pictures."""

import re
from typing import Any

from benchmarks.scoring.grid import Grid, grids
from benchmarks.scoring.markup import plain

_LOOK_ALIKES = str.maketrans("‘’“”–—−", "''\"\"---")
_STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def passes(check: dict[str, Any], markdown: str) -> bool:
    text = _folded(plain(markdown))
    match check["type"]:
        case "present" | "absent":
            searched = text[-check["last_n"] :] if "last_n" in check else text
            return (_folded(check["text"]) in searched) == (check["type"] == "present")
        case "order":
            return 0 <= text.find(_folded(check["before"])) < text.rfind(_folded(check["after"]))
        case "math":
            formulas = re.findall(r"\$\$?([^$]+)\$", markdown)
            return any(_latex(check["math"]) in _latex(formula) for formula in formulas)
        case "table":
            return any(_cell_fits(check, grid, place) for grid in grids(plain(markdown)) for place in grid)
        case "baseline":
            return sum(map(str.isalnum, text)) <= check["max_length"] if "max_length" in check else bool(text)
    raise ValueError(f"Unknown kind of check: {check['type']}")


def _folded(text: str) -> str:
    return " ".join(text.translate(_LOOK_ALIKES).split())


def _latex(formula: str) -> str:
    return re.sub(r"\\(?:left|right|math(?:bf|rm)|text|quad|[,;! ])|[\s{}&]", "", formula)


def _cell_fits(check: dict[str, Any], grid: Grid, place: tuple[int, int]) -> bool:
    y, x = place
    candidates = {
        "cell": [place],
        **{name: [(y + down, x + across)] for name, (down, across) in _STEPS.items()},
        "top_heading": [(row, x) for row in range(y)],
        "left_heading": [(y, column) for column in range(x)],
    }
    return all(
        any(each in grid and _folded(grid[each].text) == _folded(check[name]) for each in places)
        for name, places in candidates.items()
        if name in check
    )
