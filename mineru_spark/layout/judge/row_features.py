"""Measures each line of a table with the one above, to tell whether it begins a row or continues one."""

from bisect import bisect
from itertools import pairwise
from statistics import median

from mineru_spark.core.boosted_trees import Features
from mineru_spark.layout.tables.rows import Entry, TableLine, breaks_off, header_length


def row_features(lines: list[TableLine], rules: list[tuple[float, set[int]]], is_boxed: bool) -> list[Features]:
    """The features of each line after the first.

    `rules` has each horizontal rule's y, and the columns that it crosses. A table `is_boxed` if vertical rules part at
    least half of its columns.
    """
    columns = 1 + max(line.entries[-1].last for line in lines)
    steps = [max(1.0, b.line.base - a.line.base) for a, b in pairwise(lines)]
    # Two numbers in one column are nearly always two rows, so their distance shows that of rows.
    between_rows = [step for step, (a, b) in zip(steps, pairwise(lines), strict=True) if a.numbers & b.numbers]
    least, usual = min([step for step in steps if step > 0.8 * lines[0].line.size] or steps), median(steps)
    middles = [line.line.middle for line in lines]
    crossed: list[set[int]] = [set() for _ in range(len(lines) + 1)]
    for y, found in rules:
        crossed[bisect(middles, y)] |= found
    room, header = _column_widths(lines, columns), header_length(lines, rules, columns)
    interleaved = [a.line.words[-1].order > b.line.words[0].order for a, b in pairwise(lines)]
    whole = {
        "is_boxed": is_boxed,
        "share_ruled": sum(len(each) > columns / 2 for each in crossed[1:-1]) / len(steps),
        "rules": sum(len(each) > columns / 2 for each in crossed[1:-1]),
        "share_interleaved": sum(interleaved) / len(steps),
        "share_with_numbers": sum(bool(line.numbers) for line in lines) / len(lines),
        "share_labelled": sum(bool(line.label) for line in lines) / len(lines),
        "spread_of_steps": sorted(steps)[int(0.8 * len(steps))] / least,
    }
    return [
        whole
        | _text_features(above, line, room)
        | {
            "step": steps[at] / line.line.size,
            "step_to_least": steps[at] / least,
            "step_to_usual": steps[at] / usual,
            "step_to_rows": steps[at] / min(between_rows) if between_rows else -1,
            "step_to_last": steps[at] / steps[max(0, at - 1)],
            "step_to_next": steps[at] / steps[min(len(steps) - 1, at + 1)],
            "ruled_columns": len(crossed[at + 1]) / columns,
            "ruled_entries": sum(each.first in crossed[at + 1] for each in line.entries) / len(line.entries),
            "drawn_interleaved": interleaved[at],
            "lines_past_header": max(-3, min(3, at + 1 - header)),
            "upper_entries": len(above.entries) / columns,
            "lower_entries": len(line.entries) / columns,
            "last_numbers": len(lines[at - 1].numbers) / columns if at else -1,
            "upper_numbers": len(above.numbers) / columns,
            "lower_numbers": len(line.numbers) / columns,
            "next_numbers": len(lines[at + 2].numbers) / columns if at + 2 < len(lines) else -1,
            "shared_numbers": len(above.numbers & line.numbers),
        }
        for at, (above, line) in enumerate(pairwise(lines))
    ]


def _column_widths(lines: list[TableLine], columns: int) -> list[float]:
    """The width of the widest text in each column."""
    widths = [1.0] * columns
    for entry in (entry for line in lines for entry in line.entries if entry.first == entry.last):
        widths[entry.first] = max(widths[entry.first], entry.x1 - entry.x0)
    return widths


def _text_features(above: TableLine, line: TableLine, room: list[float]) -> dict[str, float]:
    """How far the texts of a line read as the rest of those above them. `room` is each column's width."""
    pairs = [(a, b) for b in line.entries for a in above.entries if a.first <= b.last and b.first <= a.last]
    needed = [_width_with_next_word(a, b) / room[a.first] for a, b in pairs] or [-1]
    upper, lower, count = above.label, line.label, max(1, len(pairs))
    return {
        "under_text": len(pairs) / len(line.entries),
        "over_text": len(pairs) / len(above.entries),
        "least_room_needed": min(needed),
        "most_room_needed": max(needed),
        "lower_case": sum(b.text[0].islower() for _, b in pairs) / count,
        "breaks_off": sum(breaks_off(a.text) for a, _ in pairs) / count,
        "single_words_above": sum(len(a.words) == 1 for a, _ in pairs) / count,
        "figures": sum(a.text[-1].isdigit() and b.text[-1].isdigit() for a, b in pairs) / count,
        "narrows": any(b.last - b.first < a.last - a.first for a, b in pairs),
        "covers_several": len(pairs) - len({b for _, b in pairs}),
        "changes_weight": sum(a.words[0].bold != b.words[0].bold for a, b in pairs) / count,
        "upper_label": -1 if not upper else 1 + ".:".find(upper.text[-1]),
        "lower_label": -1 if not lower else 1 + ".:".find(lower.text[-1]),
        "label_in_lower_case": bool(lower and lower.text[0].islower()),
        "label_indent": (lower.x0 - upper.x0) / line.line.size if upper and lower else 0,
    }


def _width_with_next_word(above: Entry, below: Entry) -> float:
    """How wide the upper text would be with the first word of the lower one."""
    word = below.words[0]
    return above.x1 - above.x0 + word.x1 - word.x0 + 0.3 * word.size
