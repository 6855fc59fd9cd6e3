"""Gives a table's cells the names of their columns and rows. Cells that have the same names share one list of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from mineru_spark.core.records import Cell


def names_of_columns(header: Iterable[Cell]) -> dict[int, list[str]]:
    """Makes these cells a header, and returns the names that it gives each column, from the top."""
    names: dict[int, list[str]] = defaultdict(list)
    for cell in header:
        cell.is_header, cell.column_header = True, list(names[cell.column_index])
        for column in range(cell.column_index, cell.column_index + cell.column_span) if cell.text else ():
            names[column].append(cell.text)
    return names


def set_column_headers(cells: Iterable[Cell], names: dict[int, list[str]]) -> None:
    """Sets each cell's `column_header`: the names that all its columns have."""
    for cell in cells:
        cell.column_header = names[cell.column_index]
        for column in (
            range(cell.column_index + 1, cell.column_index + cell.column_span) if cell.column_span > 1 else ()
        ):
            cell.column_header = [name for name in cell.column_header if name in names[column]]


def set_row_headers(body: list[list[Cell]], is_value: Callable[[Cell], bool]) -> None:
    """Sets each cell's `row_header`: the label of its section, if any, and the labels at the left of its row."""
    label_columns = _label_column_count(body, is_value)
    section: list[str] = []
    beside: list[Cell] = []
    for cells in filter(None, body):
        beside = [each for each in beside if each.row_index + each.row_span > cells[0].row_index]
        filled = [cell for cell in cells if cell.text]
        if label_columns and not beside and _is_section_row(cells, filled):
            section = [filled[0].text]
            continue
        beside = sorted(
            beside + [each for each in filled if each.column_index < label_columns], key=lambda each: each.column_index
        )
        names = section + [each.text for each in beside] if beside else section
        for cell in cells:
            if cell.column_index >= label_columns:
                cell.row_header = names
            else:
                left = [each.text for each in beside if each.column_index < cell.column_index]
                cell.row_header = section + left if left else section


def _label_column_count(body: list[list[Cell]], is_value: Callable[[Cell], bool]) -> int:
    """How many columns at the left name the rows.

    The first does, unless it holds numbers. Where one names groups of rows, the next does too.
    """

    def cells_in(column: int) -> list[Cell]:
        return [cell for row in body for cell in row[: column + 1] if cell.column_index == column]

    def is_labels(column: int) -> bool:
        filled = [cell for cell in cells_in(column) if cell.text]
        return 2 * sum(map(is_value, filled)) < len(filled)

    count = int(is_labels(0))
    while count and any(cell.row_span > 1 for cell in cells_in(count - 1)) and is_labels(count):
        count += 1
    return count


def _is_section_row(cells: list[Cell], filled: list[Cell]) -> bool:
    """Whether a row has only a label in its first column, which then heads the rows under it."""
    return len(filled) == 1 and not filled[0].column_index and (len(cells) > 2 or filled[0].column_span > 1)
