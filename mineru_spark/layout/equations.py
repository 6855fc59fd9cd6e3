"""Finds display equations among the lines of a column."""

import re

from mineru_spark.layout.parts import Line, Region
from mineru_spark.words.parts import Word

_RELATION = re.compile(r"[=≤≥≈≠≡∼≃∝∈⊂⊆→↦⇒⇔∑∏∫√<>]")
EQUATION_NUMBER = re.compile(r"\((?:[A-Z]\.?)?\d{1,3}(?:[.-]\d{1,3})*[a-z]?\)[.,]?")
_FUNCTIONS = re.compile(
    r"(?:arc)?(?:sin|cos|tan|cot)h?|log|exp|lim|max|min|sup|inf|arg|det|dim|mod|diag|for|and|with|where"
)
_LETTERS = re.compile(r"[A-Za-zÀ-ÿА-я]{3,}|[\u0590-\u1aff\u3040-\ud7ff]+")


def equations(lines: list[Line]) -> list[Line | Region]:
    """Returns a column's lines, with those of each display equation replaced by one region."""
    seeds = [at for at, line in enumerate(lines) if _may_be_equation(line)]
    if not seeds:
        return list(lines)
    left = sorted(line.x0 for line in lines)[len(lines) // 10]
    parts: list[Line | Region] = []
    done = 0
    for seed in seeds:
        if seed < done or not (lines[seed].x0 > left + 1.8 * lines[seed].size or _is_numbered(lines[seed])):
            continue
        first, stop = seed, seed + 1
        while first > done and _continues_equation(lines[first - 1], lines[first].y0 - lines[first - 1].y1, left):
            first -= 1
        while stop < len(lines) and _continues_equation(lines[stop], lines[stop].y0 - lines[stop - 1].y1, left):
            stop += 1
        if not _is_inline(lines[seed], lines[max(0, first - 1) : first] + lines[stop : stop + 1]):
            parts += [*lines[done:first], Region.of("equation", lines[first:stop])]
            done = stop
    return parts + list(lines[done:])


def _is_ordinary_word(word: Word, size: float) -> bool:
    """Whether a word is prose, and not a variable, an index or a function's name. `size` is its line's."""
    found = _LETTERS.search(word.text)
    return found is not None and not word.math and word.size > 0.85 * size and not _FUNCTIONS.fullmatch(found[0])


def _may_be_equation(line: Line) -> bool:
    """Whether a line has mathematics and few ordinary words."""
    has_math = any(word.math for word in line.words)
    if not (has_math or _RELATION.search(line.text)) or line.share("monospace") > 0.5:
        return False
    ordinary = sum(_is_ordinary_word(word, line.size) for word in line.words)
    has_variables = any(word.text.isalpha() and (word.math or word.italic) for word in line.words)
    if _is_numbered(line):
        return ordinary < 0.5 * len(line.words) or bool(_RELATION.search(line.text))
    is_expression = bool(_RELATION.search(line.text)) or (line.share("math") > 0.4 and len(line.words) > 2)
    return has_variables and is_expression and ordinary <= min(3, 0.25 * len(line.words))


def _is_numbered(line: Line) -> bool:
    return len(line.phrases) > 1 and bool(EQUATION_NUMBER.fullmatch(line.phrases[-1].text))


def _is_inline(line: Line, neighbours: list[Line]) -> bool:
    """Whether a line reaches into a neighbouring one, as a fraction within a line of text does."""
    return any(abs(each.base - line.base) < 0.9 * each.size and each.x0 < line.x0 < each.x1 for each in neighbours)


def _continues_equation(line: Line, distance: float, left: float) -> bool:
    """Whether a line at `distance` above or below an equation is part of it, as a limit or a numerator is."""
    ordinary = sum(_is_ordinary_word(word, line.size) for word in line.words)
    if distance < 0.15 * line.size and line.x0 > left + 1.8 * line.size and ordinary <= 3:
        return True
    is_bare = ordinary <= 0.2 * len(line.words) and (line.x0 > left + line.size or distance < 0)
    return is_bare and distance < (1.5 if _may_be_equation(line) else 0.9) * line.size
