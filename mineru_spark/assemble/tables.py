"""A block's table as rows of cells, and what assembly needs to know of rows."""

from collections import defaultdict
from collections.abc import Iterator

from markdown_it import MarkdownIt

from mineru_spark.core.boxes import union
from mineru_spark.core.records import Block
from mineru_spark.core.table import Row, parse_table, written_cells, written_rows


class ParsedTables:
    """The tables of one document's blocks. Each is parsed when it is first asked for, and only then."""

    def __init__(self) -> None:
        self._rows: dict[tuple[int, int, str | None], list[Row]] = {}

    def rows_of(self, block: Block) -> list[Row]:
        """The rows of a table or of a chart's data, in a new list. It is empty if the block has no table.

        A sheet's table has none either, since it may have millions of cells. `sheet_rows` reads that.
        """
        if block.type not in ("table", "chart") or block.stored_cells:
            return []
        # With the place, since two tables that read alike must not share their cells.
        key = block.page_index, block.block_index, block.content
        if key not in self._rows:
            self._rows[key] = _with_boxes(_parse(block), block)
        return list(self._rows[key])


def _with_boxes(rows: list[Row], block: Block) -> list[Row]:
    """Gives each cell of a block's table the box of its spans."""
    boxes = defaultdict(list)
    for span in block.spans or ():
        boxes[span.row, span.column].append(span.bbox)
    for cell in (cell for row in rows for cell in row) if boxes else ():
        if found := boxes.get((cell.row, cell.column)):
            cell.bbox = union(found) if len(found) > 1 else found[0]
    return rows


def _parse(block: Block) -> list[Row]:
    # Only the text layer knows styles and links. In a model's answer they would be the page's text, copied.
    if block.markdown and block.markdown.startswith("<table"):
        return parse_table(block.markdown, styled=True).rows
    if block.type == "chart" and _is_pipe_table(block.content or ""):  # as MinerU gives a chart's figures
        return parse_table(MarkdownIt("zero").enable("table").render(block.content or "")).rows
    return parse_table(block.content or "").rows


def _is_pipe_table(text: str) -> bool:
    """Whether a text is a Markdown table that can be read whole.

    Markdown drops the cells that a row has beyond its header's.
    """
    lines = text.strip().splitlines()
    return len(lines) > 2 and all(line.startswith("|") and line.count("|") <= lines[0].count("|") for line in lines)


def sheet_rows(block: Block) -> tuple[list[str], list[str]]:
    """The HTML of each row in a block of a sheet's table: those of its header, and the others."""
    rows = written_rows(block.markdown or block.content or "")
    count = next((at for at, row in enumerate(rows) if not row.startswith("<tr><th")), len(rows))
    return rows[:count], rows[count:]


def sheet_html(blocks: list[Block]) -> str:
    """The blocks of a sheet's table as one table, without the header that each of them repeats."""
    if len(blocks) == 1:
        return blocks[0].markdown or blocks[0].content or ""
    return "".join(
        ["<table>", *sheet_rows(blocks[0])[0], *("".join(sheet_rows(each)[1]) for each in blocks), "</table>"]
    )


def sheet_row_groups(rows: list[str]) -> Iterator[str]:
    """Yields the HTML of the rows in the smallest groups that no cell spans out of."""
    start = end = 0
    for at, row in enumerate(rows):
        end = max(end, at + (max(cell[1] for cell in written_cells(row)) if ' rowspan="' in row else 1))
        if end == at + 1:
            yield "".join(rows[start:end])
            start = end


def column_count(rows: list[Row]) -> int:
    return max((sum(cell.column_span for cell in row) for row in rows), default=0)


def row_groups(rows: list[Row]) -> list[list[Row]]:
    """The rows in the smallest groups that no cell spans out of."""
    groups: list[list[Row]] = []
    end = 0
    for index, row in enumerate(rows):
        if index >= end:
            groups.append([])
        groups[-1].append(row)
        end = max([end, *(index + cell.row_span for cell in row)])
    return groups


def is_header(row: Row) -> bool:
    """Whether a row has header cells, and no other cell with text."""
    return any(cell.is_header for cell in row) and all(cell.is_header or not cell.text for cell in row)


def as_body(row: Row) -> Row:
    """The row with no cell marked as a header."""
    return [cell.with_html(cell.html) for cell in row]
