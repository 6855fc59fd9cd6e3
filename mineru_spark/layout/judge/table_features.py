"""Measures a reading of a table: its cells, rows and columns, its rules, and the text around it."""

import re
from bisect import bisect
from itertools import accumulate, pairwise
from statistics import median

from mineru_spark.core.boosted_trees import Features
from mineru_spark.layout.block_types import CAPTION, NOTE, is_prose
from mineru_spark.layout.contents import entry_page_number, is_table_of_contents
from mineru_spark.layout.lines import MARKER
from mineru_spark.layout.parts import Cell, Line, Region
from mineru_spark.layout.tables.columns import is_numeric
from mineru_spark.layout.tables.readings import Proposal
from mineru_spark.layout.tables.rows import breaks_off
from mineru_spark.words.parts import PageContent

_ORIGINS = ("lines", "grid", "boxes", "line items", "given")
_FIGURE = re.compile(r"[-−($€£]*\d[\d.,/:]*[)%]*")
_AMOUNT = re.compile(r"[$€£] ?\(?\d[\d.,]*|\d[.,]\d\d\b")
_SIGNS = "$€£()•/-:"
# Of the words. Tables have a sign or a Greek letter too, but a formula has more.
_FORMULA = 0.3
# In ems: a line further above or below a table than this tells nothing about it.
_NEAR = 5


class _Text:
    """A cell that has words, with their extent and the signs that they are really several cells."""

    def __init__(self, cell: Cell) -> None:
        words, first = cell.words, cell.words[0]
        self.cell, self.text = cell, " ".join([word.text for word in words])
        self.x0, self.x1, self.top, self.bottom = first.x0, first.x1, first.base, words[-1].base
        self.is_numeric, self.gap, self.lines, self.across, self.down = is_numeric(self.text), 0.0, 1, 0, 0
        for at, (before, word) in enumerate(pairwise(words)):
            self.x0, self.x1 = min(self.x0, word.x0), max(self.x1, word.x1)
            are_figures = word.spaced and bool(_FIGURE.fullmatch(before.text) and _FIGURE.fullmatch(word.text))
            # The wide spaces of a justified line, and those beside a sign or a bullet, are no gaps.
            is_space = word.text[0].islower() or before.text.islower() or before.text in _SIGNS or word.text in _SIGNS
            if abs(word.base - before.base) > 0.7 * before.size:
                is_alone = not at or words[at - 1].x1 > before.x0 or words[at - 1].text in _SIGNS
                self.lines, self.down = self.lines + 1, self.down + (are_figures and is_alone)
            elif not is_space:
                self.gap = max(self.gap, (word.x0 - before.x1) / word.size / (2 if word.monospace else 1))
                self.across += are_figures and len(word.text) != 3


def table_features(proposal: Proposal, phrases: list[Line], page: PageContent) -> Features:
    """The features of a reading. `phrases` are all those on the page."""
    table = proposal.table
    texts, em = [_Text(cell) for cell in table.cells if cell.words], median(line.size for line in table.lines)
    rows: dict[int, list[_Text]] = {}
    columns: dict[int, list[_Text]] = {}
    for each in texts:
        rows.setdefault(each.cell.row, []).append(each)
        if not each.cell.is_header:
            columns.setdefault(each.cell.column, []).append(each)
    return {
        "origin": _ORIGINS.index(proposal.origin),
        "weakest_link": proposal.weakest_link,
        "strongest_outside": proposal.strongest_outside,
        "column_certainty": proposal.column_certainty,
        "row_certainty": proposal.row_certainty,
        "filled": len(texts) / len(table.cells),
        "is_contents": len(columns) < 5 and is_table_of_contents(table.lines),
        "like_contents": len(columns) < 5
        and sum(bool(entry_page_number(line)) for line in table.lines) / len(table.lines),
        **_of_cells(texts),
        **_of_rows(list(rows.values()), em),
        **_of_columns([columns[at] for at in sorted(columns)] or [texts], len(rows), em),
        **_of_drawing(table, texts, page),
        **_of_surroundings(table, texts, phrases, em),
    }


def _of_cells(texts: list[_Text]) -> dict[str, float]:
    count, words = len(texts), [word for each in texts for word in each.cell.words]
    several = [each for each in texts if len(each.cell.words) > 1]
    in_order = sum([b.order == a.order + 1 for a, b in pairwise(words)])
    return {
        "words_a_cell": len(words) / count,
        "wrapped": sum(each.lines > 1 for each in several) / count,
        "numeric": sum(each.is_numeric for each in texts) / count,
        "spanning_numbers": sum(each.is_numeric and each.cell.column_span > 1 for each in texts) / count,
        "widest_gap": max((each.gap for each in several), default=0),
        "with_gaps": sum(each.gap > 1 for each in several) / count,
        "figures_across": sum(each.across for each in several),
        "figures_down": sum(each.down for each in several),
        "two_amounts": sum(len(_AMOUNT.findall(each.text)) > 1 for each in several),
        "two_labels": sum(f"{each.text} ".count(": ") > 1 for each in several),
        "colons": sum(each.text[-1] == ":" for each in texts) / count,
        "lower_case": sum(each.text[0].islower() for each in texts) / count,
        "break_off": sum(breaks_off(each.text) for each in several) / count,
        "monospace": sum([word.monospace for word in words]) / len(words),
        "math": sum([word.math for word in words]) > _FORMULA * len(words),
        "drawn_in_order": in_order / len(words) if in_order else -1,
    }


def _of_rows(rows: list[list[_Text]], em: float) -> dict[str, float]:
    fullest, first, last = max(map(len, rows)), rows[0], rows[-1]
    spaces = [(min(each.top for each in b) - max(each.bottom for each in a)) / em for a, b in pairwise(rows)] or [1]
    return {
        "rows": len(rows),
        "fullest_row": fullest,
        "full_rows": sum(len(row) == fullest for row in rows) / len(rows),
        "lone_rows": sum(len(row) == 1 for row in rows) / len(rows),
        "labels_in_lower_case": sum(row[0].text[0].islower() for row in rows) / len(rows),
        "markers": sum(bool(MARKER.fullmatch(row[0].text)) for row in rows) / len(rows),
        "header_rows": sum(row[0].cell.is_header for row in rows),
        "first_row_filled": len(first) / fullest,
        "first_row_bold": sum(each.cell.words[0].bold for each in first) / len(first),
        "first_row_words": len(first[0].cell.words) * (len(first) == 1),
        "last_row_filled": len(last) / fullest,
        "last_row_words": len(last[0].cell.words) * (len(last) == 1),
        "captions": sum(bool(CAPTION.match(row[0].text) or NOTE.match(row[0].text)) for row in rows),
        "uneven_space": max(spaces) - median(spaces),
        "usual_gap": median([(b.x0 - a.x1) / em for row in rows for a, b in pairwise(row)] or [0]),
    }


def _of_columns(columns: list[list[_Text]], rows: int, em: float) -> dict[str, float]:
    count = sum(map(len, columns))
    numeric = [sum(each.is_numeric for each in column) for column in columns]
    flush = []
    for column in columns:
        edges = zip(*[(each.x0, each.x1, (each.x0 + each.x1) / 2) for each in column], strict=True)
        flush.append(max(sum([abs(x - usual) < 0.4 * em for x in xs]) for xs in edges for usual in [median(xs)]))
    in_rows = [{each.cell.row for each in column} for column in columns]
    return {
        "columns": len(columns),
        "of_one_kind": sum(max(n, len(each) - n) for n, each in zip(numeric, columns, strict=True)) / count,
        "flush": sum(flush) / count,
        "columns_that_alternate": sum(a.isdisjoint(b) for a, b in pairwise(in_rows)),
        "columns_of_prose": sum(median(len(each.cell.words) for each in column) > 4 for column in columns),
        "add_up": sum(map(_has_total, columns)) / len(columns),
    }


def _has_total(column: list[_Text]) -> bool:
    """Whether a number is the sum of two or more just above it, and too large to be so by chance."""
    digits = ((each.text, "".join(filter(str.isdecimal, each.text))) for each in column if each.is_numeric)
    values = [int(each) * (-1 if "(" in text or text[0] in "-−" else 1) for text, each in digits if 0 < len(each) < 16]
    sums = [0, *accumulate(values)]
    first_at = {total: at for at, total in reversed(list(enumerate(sums)))}
    return any(abs(value) > 20 and first_at.get(sums[at] - value, at) < at - 1 for at, value in enumerate(values))


def _of_drawing(table: Region, texts: list[_Text], page: PageContent) -> dict[str, float]:
    (x0, y0, x1, y1), graphics, em = table.rect, page.graphics, page.em
    across = [r for r in graphics.horizontal_rules if y0 - em < r.at < y1 + em and r.start < x1 and r.end > x0]
    down = [r for r in graphics.vertical_rules if x0 - em < r.at < x1 + em and r.start < y1 and r.end > y0]
    drawings = [d for d in graphics.drawings if d.rect[0] < x1 and d.rect[2] > x0 and d.rect[1] < y1 and d.rect[3] > y0]
    tops = {each.cell.row: each.top for each in texts}.values()
    bands = len({sum(r.at < top for r in across) for top in tops})
    wrapped = [each for each in texts if each.lines > 1]
    ruled_down = (t.top + 2 < r.at < t.bottom and r.start < t.x0 - 2 and t.x1 < r.end for t in wrapped for r in across)
    return {
        "horizontal_rules": sum(min(x1, r.end) - max(x0, r.start) for r in across)
        / (x1 - x0 + 1)
        / (texts[-1].cell.row + 1),
        "vertical_rules": sum(min(y1, r.end) - max(y0, r.start) for r in down) / (y1 - y0 + 1),
        "rules_at_ends": sum(
            any(abs(r.at - y) < em and 0.9 < (r.end - r.start) / (x1 - x0 + 1) < 1.6 for r in across) for y in (y0, y1)
        ),
        "unruled_rows": 1 - bands / len(tops) if bands > max(2, len(tops) / 2) else 0,
        "rules_between_lines": sum(ruled_down) / len(texts),
        "rules_run_on": max((max(y0 - r.start, r.end - y1) for r in down if x0 + em < r.at < x1 - em), default=0) / em,
        "curves": sum(d.curves for d in drawings if max(d.width, d.height) > 3 * em) / (x1 - x0 + y1 - y0 + 1),
        "drawings": len(drawings) / len(table.lines),
        "page_width": page.size[0] / em,
        "size_to_page": table.lines[-1].size / em,
    }


def _of_surroundings(table: Region, texts: list[_Text], phrases: list[Line], em: float) -> dict[str, float]:
    """What lies beside, above and below the table, and so may be a part of it that was left out."""
    own, bases, reach = set(table.words), [line.base for line in table.lines], _NEAR * em
    near = [each for each in phrases if table.y0 - reach < each.base < table.y1 + reach and each.words[0] not in own]
    beside = [each for each in near if table.y0 < each.middle < table.y1]
    in_line = [each for each in beside if abs(bases[max(0, bisect(bases, each.base + 1) - 1)] - each.base) < 1]
    features = {
        "left_in_line": sum(each.x0 < table.x0 for each in in_line) / len(bases),
        "right_in_line": sum(each.x0 >= table.x0 for each in in_line) / len(bases),
        "share_in_line": len(in_line) / len(beside) if beside else -1,
        "numbers_in_line": sum(is_numeric(each.text) for each in in_line) / len(bases),
        "left_inside": sum(table.x0 < each.x0 < table.x1 for each in beside),
    }
    ends = {round(each.x1) for each in texts if each.is_numeric}
    features["caption_near"] = any(CAPTION.match(each.text) and each.text[0] in "Tt" for each in near)
    over = [each for each in near if each.x1 > table.x0 and each.x0 < table.x1]
    for side, sign, edge in (("above", -1, bases[0]), ("below", 1, bases[-1])):
        distances = [(sign * (each.base - edge) / em, each) for each in over if sign * (each.base - edge) > 0.5 * em]
        least = min((distance for distance, _ in distances), default=_NEAR + 1)
        line = [each for distance, each in distances if distance < least + 0.4]
        rest = [each for _, each in distances if each.text[-1].isdigit()]
        features |= {
            f"in_columns_{side}": len(ends.intersection(round(each.x1) for each in rest)),
            f"distance_{side}": least,
            f"phrases_{side}": len(line),
            f"numbers_{side}": sum(is_numeric(each.text) for each in line),
            f"prose_{side}": any(is_prose(each) or CAPTION.match(each.text) or NOTE.match(each.text) for each in line),
            f"indent_{side}": min((each.x0 - table.x0 for each in line), default=0) / em,
        }
    return features
