"""Reads an area as a table in each way that it may be meant."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, pairwise

from mineru_spark.core.boosted_trees import LIKELY
from mineru_spark.layout.judge.column_features import column_features
from mineru_spark.layout.judge.judge import Judge
from mineru_spark.layout.judge.row_features import row_features
from mineru_spark.layout.parts import Cell, Line, Region
from mineru_spark.layout.tables.areas import Area
from mineru_spark.layout.tables.boxes import cells_by_box
from mineru_spark.layout.tables.columns import possible_bounds, table_pieces
from mineru_spark.layout.tables.grid import Grid, outline_of, rules_in
from mineru_spark.layout.tables.line_items import inner_tables, with_inner_rows
from mineru_spark.words.parts import Graphics, Rule

# A gap parts columns, and a line begins a row, if its chance is above one of these. The first is the best guess.
_COLUMN_CUTS, _ROW_CUTS = (0.5, 0.15), (0.5, 0.2, 0.8)


@dataclass(eq=False)
class Proposal:
    """A reading of a table, and how sure its proposer was of its lines (see Area), its columns and its rows."""

    table: Region
    # "lines", "grid", "boxes", "line items", or "given" by the file's tags or a model.
    origin: str = "given"
    weakest_link: float = 1.0
    strongest_outside: float = 0.0
    column_certainty: float = 1.0
    row_certainty: float = 1.0


def readings(area: Area, graphics: Graphics, judge: Judge) -> Iterator[Proposal]:
    """Yields each reading of an area that has at least two rows and two columns, the likelier ones first."""
    outline = outline_of(area.lines, area.frame)
    rules = rules_in(outline, area.lines, graphics)

    def proposed(cells: list[Cell], origin: str, *certainties: float) -> list[Proposal]:
        table = Region("table", *outline, area.lines, cells)
        is_table = any(cell.row for cell in cells) and any(cell.column for cell in cells)
        return [Proposal(table, origin, area.weakest_link, area.strongest_outside, *certainties)] * is_table

    def by_columns_and_rows(lines: list[Line]) -> Iterator[tuple[Grid, list[Cell], float, float]]:
        pieces = table_pieces(lines, rules.vertical_rules)
        for number, (bounds, column_certainty) in enumerate(_bounds(pieces, rules.vertical_rules, judge)):
            if bounds and len(lines) > 1:
                grid = Grid(lines, pieces, bounds, rules, outline)
                for starts, certainty in _row_starts(grid, judge)[: 1 if number else None]:
                    yield grid, grid.cells(starts), column_certainty, certainty

    if inner := inner_tables(area.lines):
        taken = {line for lines in inner for line in lines}
        parts = [(lines, _bounds(table_pieces(lines, []), [], judge)[-1][0]) for lines in inner]
        for grid, cells, *certainties in by_columns_and_rows([line for line in area.lines if line not in taken]):
            yield from proposed(with_inner_rows(cells, grid.bounds, parts), "line items", *certainties)
    for _, cells, *certainties in by_columns_and_rows(area.lines):
        yield from proposed(cells, "grid" if area.frame else "lines", *certainties)
        if inner:
            break
    if area.frame:
        yield from proposed(cells_by_box(area.lines, area.frame, rules), "boxes")


def _bounds(rows: list[list[Line]], vertical: list[Rule], judge: Judge) -> list[tuple[list[float], float]]:
    """Each likely list of the boundaries between the columns of the rows' pieces, with its certainty."""
    ruled, gaps = possible_bounds(rows, vertical)
    choices = _choices(judge.column_gaps.chances(column_features(rows, ruled, gaps)), _COLUMN_CUTS)
    return [(sorted([*ruled, *compress(gaps, kept)]), certainty) for kept, certainty in choices]


def _row_starts(grid: Grid, judge: Judge) -> list[tuple[tuple[bool, ...], float]]:
    """Each likely choice of the lines that begin rows, with its certainty. A label under a label always does."""
    features = row_features(grid.lines, grid.crossed, grid.is_boxed)
    labels = pairwise({each.first for each in line.entries if each.text.endswith(":")} for line in grid.lines)
    chances = [1.0 if a & b else each for each, (a, b) in zip(judge.row_starts.chances(features), labels, strict=True)]
    choices = dict(_choices(chances, _ROW_CUTS))
    ruled = tuple(each["ruled_entries"] > 0 for each in features)
    if sum(ruled) > max(1, sum(next(iter(choices))) / 2):  # perhaps every row is ruled
        choices.setdefault(ruled, LIKELY)
    return list(choices.items())


def _choices(chances: list[float], cuts: tuple[float, ...]) -> list[tuple[tuple[bool, ...], float]]:
    """The different answers that the cuts make of the chances, each with the chance of its least sure one."""
    return [
        (answers, min((each if yes else 1 - each for each, yes in zip(chances, answers, strict=True)), default=1.0))
        for answers in dict.fromkeys(tuple(chance > cut for chance in chances) for cut in cuts)
    ]
