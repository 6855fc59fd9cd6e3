"""Makes workbooks, and reads them without the child process."""

import io

import xlsxwriter

from mineru_spark.assemble.document import assemble
from mineru_spark.core.options import Options
from mineru_spark.formats import registry
from mineru_spark.formats.finished_pages import unpack
from mineru_spark.formats.reader import FileLimits, SplitRequest
from mineru_spark.worker.pages.finished import page_of


def read(content, name=""):
    """The document of a file. Raises InputError if the file is refused."""
    found = registry.split(content, name, SplitRequest(None, None, FileLimits(1000, 100), False, True))
    finished = [page for window in found.windows for page in unpack(window.pdf)]
    return assemble(found.source, [page_of(at, page, {}) for at, page in enumerate(finished)], Options(mode="text"))


def xlsx(rows=(), change=None, **options):
    """A workbook with these rows. `change` is called with the book and its sheet before it is saved."""
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True, **options}) as book:
        sheet = book.add_worksheet("Data")
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)
        if change:
            change(book, sheet)
    return file.getvalue()


def tables(document):
    """Each table as lines of its cells' texts between bars. A header's line starts with "#"."""
    found = {}
    for cell in document.cells:
        rows = found.setdefault(cell.table_id, {})
        start = f"{rows[cell.row_index]}|" if cell.row_index in rows else "#" * cell.is_header
        rows[cell.row_index] = start + cell.text
    return [list(rows.values()) for rows in found.values()]


def texts(document):
    return [block.content for block in document.blocks if block.type != "table"]


def values(document):
    """The number or ISO date of each cell that has one, by its text."""
    typed = (cell for cell in document.cells if cell.date or cell.number is not None)
    return {cell.text: cell.date.isoformat() if cell.date else cell.number for cell in typed}
