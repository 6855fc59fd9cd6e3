"""Finds a sheet's tick boxes, and what each one answers."""

import re
from dataclasses import dataclass
from itertools import takewhile

from mineru_spark.assemble.fields.pieces import Piece
from mineru_spark.assemble.fields.sheet import ABOVE, BELOW, LEFT, NONE, RIGHT, Sheet

_BOXES = {"[x]": True, "☑": True, "☒": True, "[ ]": False, "☐": False}
# These may also be bullets or letters. They are ticks only in a grid of answers, or beside one of the other state.
_SIGNS = dict.fromkeys([*"●◉⦿■✓✔✅✗✘xX×", "(x)"], True) | dict.fromkeys([*"○◯□❑❏", "( )"], False)
_STATES = _BOXES | _SIGNS
# In ems: how far from a box its own label may stand, and how far apart the lines of a name may be.
_LABEL_GAP, _LINE_GAP = 2.5, 0.5


@dataclass
class Tick:
    """A tick box and its label. In a grid the label has the question and the column's name."""

    piece: Piece
    checked: bool
    label: str
    # The indexes of the pieces that it and its label are made of.
    parts: list[int]
    # The question before the boxes of its line.
    lead: str = ""
    in_grid: bool = False


def ticks_in(sheet: Sheet) -> list[Tick]:
    """The sheet's ticks, line by line."""
    marks = {at for at in range(sheet.count) if sheet.pieces[at].text in _STATES}
    found = [_in_grid(sheet, at, marks) or _beside_its_label(sheet, at, marks) for at in sorted(marks)]
    ticks = [tick for tick in found if tick]
    # One sign under a name makes no grid.
    is_grid = len({round(tick.piece.y0) for tick in ticks if tick.in_grid}) > 1
    return [tick for tick in ticks if is_grid or not tick.in_grid or tick.piece.text in _BOXES]


def _in_grid(sheet: Sheet, at: int, marks: set[int]) -> Tick | None:
    """The tick, if its line is a question followed by bare marks, and a name stands over its column."""
    piece, before, after = sheet.pieces[at], sheet.line_from(at, LEFT), sheet.line_from(at, RIGHT)
    earlier, later = (list(takewhile(marks.__contains__, side)) for side in (before, after))
    row = [*earlier[::-1], at, *later]
    if len(before) == len(earlier) or _has_label_after(sheet, row[-1], marks):
        return None
    question = before[len(earlier)]
    # A sign among figures belongs to a row of data.
    is_data = piece.text in _SIGNS and (len(after) > len(later) + 1 or len(before) > len(earlier) + 2)
    is_apart = (
        len(row) > 1 or piece.x0 - sheet.pieces[question].x1 > _LABEL_GAP * piece.size or piece.span.row is not None
    )
    if is_data or not is_apart or not any(map(str.isalpha, sheet.pieces[question].text)):
        return None
    if (name := _column_name(sheet, at, sheet.pieces[question], marks)) is None:
        return None
    if len(row) == 1 and piece.span.row is not None and sheet.pieces[name].block is not piece.block:
        return None  # the table has no header
    lines, names = _lines_of(sheet, question), _lines_of(sheet, name, downwards=False)
    shares_name = sum(_is_under(sheet.pieces[each], sheet.pieces[name]) for each in row) > 1
    column = _word_over(piece, sheet.pieces[name]) if shares_name else _text(sheet, names)
    return Tick(piece, _STATES[piece.text], f"{_text(sheet, lines)}: {column}", [at, *lines, *names], in_grid=True)


def _has_label_after(sheet: Sheet, at: int, marks: set[int]) -> bool:
    if (right := sheet.neighbours[at][RIGHT]) == NONE or right in marks:
        return False
    piece, label = sheet.pieces[at], sheet.pieces[right]
    return label.x0 - piece.x1 < min(_LABEL_GAP * piece.size, piece.rules[RIGHT])


def _column_name(sheet: Sheet, at: int, question: Piece, marks: set[int]) -> int | None:
    """The nearest piece over a mark that is no mark, and does not start in the column of the questions."""
    piece = sheet.pieces[at]
    for other in range(at - 1, -1, -1):
        name = sheet.pieces[other]
        if (
            other not in marks
            and name.y1 < piece.y0 + 1
            and _is_under(piece, name)
            and name.x0 > question.x0 + piece.size
        ):
            return other
    return None


def _is_under(mark: Piece, name: Piece) -> bool:
    return name.x0 - mark.size < mark.x1 and mark.x0 < name.x1 + mark.size / 2


def _word_over(mark: Piece, names: Piece) -> str:
    """The word that is nearest to a mark, of the names of narrow columns that stand as close as words do."""
    words = [names.part(*word.span()) for word in re.finditer(r"\S+", names.text)]
    return min(words, key=lambda word: abs(word.x0 + word.x1 - mark.x0 - mark.x1)).text


def _lines_of(sheet: Sheet, at: int, *, downwards: bool = True) -> list[int]:
    """The lines of a question or a name that wraps: those of its cell, or with no table those close above a name."""
    piece, lines = sheet.pieces[at], [at]

    def belongs(other: int) -> bool:
        line = sheet.pieces[other]
        if piece.span.row is not None:
            return line.block is piece.block and (line.span.row, line.span.column) == (
                piece.span.row,
                piece.span.column,
            )
        is_close = sheet.pieces[lines[0]].y0 - line.y1 < _LINE_GAP * piece.size
        return not downwards and is_close and line.text.count(" ") < 2

    for other in takewhile(belongs, sheet.line_from(at, ABOVE)):
        lines.insert(0, other)
    return lines + list(takewhile(belongs, sheet.line_from(at, BELOW) if piece.span.row is not None else ()))


def _text(sheet: Sheet, lines: list[int]) -> str:
    return " ".join(sheet.pieces[at].text for at in lines)


def _beside_its_label(sheet: Sheet, at: int, marks: set[int]) -> Tick | None:
    """A box is labelled by the text after it. On a line that ends in a box, each is labelled by the text before it."""
    piece, before, after = sheet.pieces[at], sheet.line_from(at, LEFT), sheet.line_from(at, RIGHT)
    line = [*before[::-1], at, *after]
    states = {_STATES[sheet.pieces[each].text] for each in line if each in marks}
    if piece.text in _SIGNS and len(states) < 2:
        return None
    labels_come_first = line[-1] in marks and line[0] not in marks
    label = [each for each in (before if labels_come_first else after)[:1] if each not in marks]
    if piece.text in _SIGNS and not label:
        return None
    first = next(index for index, each in enumerate(line) if each in marks) - labels_come_first
    lead = line[max(0, first - 1) : first]
    return Tick(piece, _STATES[piece.text], _text(sheet, label), [at, *label, *lead], _text(sheet, lead))
