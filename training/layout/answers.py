"""The true answers to the judge's questions, found by matching a page's text with its document's labels."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from benchmarks.scoring.grid import Cell, Grid
from mineru_spark.layout.parts import Line, Region
from mineru_spark.words.parts import Word
from training.layout.truth import TrueTable, key_of, tokens_of

# Of the words of some lines: if so many are a true table's, the lines are a part of it.
_MOSTLY = 0.85
_MAX_ROW_LINES = 12
# As F1 of which cell lies next to which.
_RIGHT, _EXACT = 0.9, 0.99
# So many words may be a title or a unit that is as well inside a table as outside.
_STRAY_WORDS = 4
_FIGURE = re.compile(r"\W*(?!(?:19|20)\d\d$)\d[\d\W]*")
_STRAY_SIGN = re.compile(r".*[$(]|\).*")


class Verdict(NamedTuple):
    """The truth about a reading of a table. The names are those of the judge's questions."""

    is_table: bool = False
    is_grid: bool = False
    table_right: bool = False
    table_exact: bool = False


def lines_of_table(lines: list[Line], table: TrueTable) -> range:
    """The run of lines that has the most of a table's words and few others. It is empty if there is none."""
    tokens = [tokens_of(line.text) for line in lines]
    best, found = 0.25 * table.tokens.total(), range(0)
    for first in (at for at, each in enumerate(tokens) if (each & table.tokens).total() > each.total() / 2):
        left, matched, others = table.tokens.copy(), 0, 0
        for last in range(first, len(lines)):
            shared = tokens[last] & left
            left.subtract(shared)
            matched, others = matched + shared.total(), others + tokens[last].total() - shared.total()
            if others > 0.3 * table.tokens.total():
                break
            score = matched - 2 * others + 0.001 * (last - first)
            if score > best and matched >= _MOSTLY * (matched + others):
                best, found = score, range(first, last + 1)
    return found


def column_gaps(rows: list[list[Line]], ruled: list[float], gaps: list[float], table: TrueTable) -> list[bool]:
    """Whether each gap among the rows' pieces parts two true columns."""
    texts = [cell.text for cell in table.grid.values()] + [text for pair in table.pairs for text in pair]
    keys, bounds = "|".join(map(key_of, texts)), sorted(ruled + gaps)
    columns_with = defaultdict(set)
    for (_, x), cell in table.grid.items():
        for token in tokens_of(cell.text):
            columns_with[token].add(x)
    votes, within = defaultdict(Counter), defaultdict(list)
    for row in rows:
        for piece in (each for each in row if bisect(bounds, each.x0) == bisect(bounds, each.x1)):
            votes[bisect(bounds, piece.x0)].update(x for token in tokens_of(piece.text) for x in columns_with[token])
        for a, b in pairwise(row):
            if bisect(bounds, a.x1) + 1 == bisect(bounds, b.x0) and (key_of(a.text) and key_of(b.text)):
                within[bisect(bounds, a.x1)].append(key_of(a.text) + key_of(b.text) in keys)
    return [
        sum(within[at]) < len(within[at]) / 2 if within[at] else _differ(votes[at], votes[at + 1])
        for at in (bisect(bounds, x) - 1 for x in gaps)
    ]


def _differ(left: Counter[int], right: Counter[int]) -> bool:
    """Whether the texts on the two sides of a gap, which never meet in a line, are mostly of different true columns."""
    return bool(left and right) and left.most_common(1)[0][0] != right.most_common(1)[0][0]


def row_starts(lines: list[Line], table: TrueTable) -> list[bool] | None:
    """Whether each line after the first begins a true row; None if the lines do not match the rows."""
    rows = [tokens_of(" ".join(cell.text for cell in row)) for row in _rows(table.grid)]
    tokens = [tokens_of(line.text) for line in lines]
    # By the lines and the rows that are used up: the words matched, and the lines at which rows begin.
    best: dict[int, dict[int, tuple[float, tuple[int, ...]]]] = defaultdict(dict, {0: {0: (0.0, ())}})
    for first in range(len(lines)):
        reached = (-1.0, ())
        for number, row in enumerate(rows):
            reached = max(reached, best[first].get(number, reached))
            if reached[0] < 0 or (tokens[first] & row).total() < tokens[first].total() / 2:
                continue
            together = Counter[str]()
            for last in range(first, min(len(lines), first + _MAX_ROW_LINES)):
                together += tokens[last]
                if (together - row).total() > max(2, row.total() / 3):
                    break
                # Of two equal matches, that with more rows is the one whose rows repeat.
                option = (reached[0] + (together & row).total() + 0.01, (*reached[1], first))
                best[last + 1][number + 1] = max(option, best[last + 1].get(number + 1, option))
    matched, firsts = max(best[len(lines)].values(), default=(0, ()))
    return [at in firsts for at in range(1, len(lines))] if matched > 0.93 * sum(map(Counter.total, tokens)) else None


def verdict_on(reading: Region, tables: list[TrueTable], on_page: Counter[str]) -> Verdict | None:
    """What is true of a reading; None if it is of a table that is not whole on the page, whose words are `on_page`."""
    found: Grid = {}
    for each in reading.cells:
        cell = Cell(_text(each.words))
        found |= {(each.row + y, each.column + x): cell for y in range(each.row_span) for x in range(each.column_span)}
    tokens = tokens_of(" ".join(line.text for line in reading.lines))
    nearest = sorted(tables, key=lambda each: -(each.tokens & tokens).total() / (each.tokens | tokens).total())
    if not nearest or not tokens:
        return Verdict()
    true = nearest[0]
    if true.pairs:
        in_forms = sum((each.tokens for each in nearest if each.pairs), Counter[str]())
        is_form = (in_forms & tokens).total() >= 0.7 * tokens.total()
        right = _keeps_pairs(
            found,
            [
                pair
                for each in nearest
                if (each.tokens & tokens).total() > each.tokens.total() / 2
                for pair in each.pairs
            ],
        )
        return Verdict(False, is_form, right, right and (true.tokens & tokens).total() == true.tokens.total())
    in_tables = sum((each.tokens for each in nearest[:3] if each.grid), Counter[str]())
    if (in_tables & tokens).total() < 0.5 * tokens.total() or (
        true.tokens & tokens
    ).total() < 0.1 * true.tokens.total():
        return Verdict()
    if (true.tokens & on_page).total() < 0.9 * true.tokens.total():
        return None
    # Totals may as well be the last rows of their table.
    totals = {tuple(map(key_of, pair)) for each in tables for pair in each.pairs} - _records(true.grid)
    extra = {cell for row in _rows(found) if tuple(key_of(each.text) for each in row) in totals for cell in row}
    found = {place: cell for place, cell in found.items() if cell not in extra}
    expected, given = (_neighbours(grid, across_only=true.is_nested) for grid in (true.grid, found))
    f1 = 2 * (expected & given).total() / max(1, expected.total() + given.total())
    lost = _records(true.grid) - _records(found)
    is_sound = not any(not tokens_of(" ".join(texts)) - on_page for texts in _spelled(lost, true.grid))
    is_sound = is_sound and not any(_STRAY_SIGN.fullmatch(cell.text) for (y, _), cell in found.items() if y > 2)
    missing, foreign = (true.tokens & on_page) - tokens, tokens - sum((each.tokens for each in tables), Counter[str]())
    is_sound = (
        is_sound and missing.total() <= _STRAY_WORDS and foreign.total() <= 2 * _STRAY_WORDS + 0.03 * tokens.total()
    )
    return Verdict(not true.reads_as_lines, True, is_sound and f1 >= _RIGHT, is_sound and f1 >= _EXACT)


def _text(words: list[Word]) -> str:
    return "".join(" " * word.spaced + word.text for word in words).strip()


def _rows(grid: Grid) -> list[list[Cell]]:
    """The cells with text in each row, from the left."""
    rows: dict[int, dict[Cell, None]] = defaultdict(dict)
    for (y, _), cell in sorted(grid.items(), key=lambda each: each[0]):
        if key_of(cell.text):
            rows[y][cell] = None
    return [list(row) for row in rows.values()]


def _neighbours(grid: Grid, *, across_only: bool = False) -> Counter[tuple[int, str, str]]:
    """Counts the texts that lie next to each other, across (0) and down (1)."""
    # Whether a row that has only a label spans the columns is a matter of taste.
    alone = {row[0] for row in _rows(grid) if len(row) == 1}
    down = {(x, y): cell for (y, x), cell in grid.items() if not (cell in alone and grid.get((y, x - 1)) is cell)}
    ways = [grid] if across_only else [grid, down]
    pairs = {(way, a, b) for way, turned in enumerate(ways) for row in _rows(turned) for a, b in pairwise(row)}
    return Counter((way, key_of(a.text), key_of(b.text)) for way, a, b in pairs)


def _records(grid: Grid) -> set[tuple[str, ...]]:
    """The rows that have a figure, each as the keys of its cells."""
    rows = (row for row in _rows(grid) if any(_FIGURE.fullmatch(cell.text) for cell in row))
    return {tuple(key_of(cell.text) for cell in row) for row in rows}


def _spelled(records: set[tuple[str, ...]], grid: Grid) -> list[list[str]]:
    """The texts of those records."""
    return [[cell.text for cell in row] for row in _rows(grid) if tuple(key_of(cell.text) for cell in row) in records]


def _keeps_pairs(found: Grid, pairs: list[list[str]]) -> bool:
    """Whether a grid has little else than a form's pairs, and each value is with its label or next to it."""
    keys = [(key_of(label), key_of(value)) for label, value in pairs]
    cells = [key_of(cell.text) for row in _rows(found) for cell in row]
    allowed = {each for label, value in keys for each in (label, value, label + value)}
    together = {a + b for _, a, b in _neighbours(found)}.union(cells)
    are_paired = all(label + value in together for label, value in keys if value)
    return bool(keys) and are_paired and sum(cell not in allowed for cell in cells) <= len(cells) / 8


def misread_texts(regions: list[Region], in_tables: set[Word], true_text: str | None) -> list[bool]:
    """Whether each region of text is a part of a table, or among lines of prose that are out of their order."""
    breaks, last = [], None
    for region in regions:
        phrases = [each for line in region.lines for each in line.phrases]
        is_beside = last is not None and abs(last.base - phrases[0].base) < last.size
        breaks.append(sum(_is_break(a, b, true_text or "") for a, b in pairwise([last] * is_beside + phrases)))
        last = phrases[-1]
    return [
        2 * len(in_tables.intersection(region.words)) > len(region.words)
        or (breaks[at] > 0.3 * len(region.lines) and sum(breaks[max(0, at - 2) : at + 3]) > 2)
        for at, region in enumerate(regions)
    ]


def _is_break(before: Line, after: Line, true_text: str) -> bool:
    """Whether two phrases of several words are both in the true text, but not one after the other."""
    a, b = key_of(before.text), key_of(after.text)
    return min(len(before.words), len(after.words)) > 3 and a in true_text and b in true_text and a + b not in true_text
