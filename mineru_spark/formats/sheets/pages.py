"""Makes a page of each sheet: its texts and tables from the top, with the drawings between them."""

from collections.abc import Iterable, Iterator

from mineru_spark.core.errors import Code
from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import Block, Error
from mineru_spark.core.text.inline import Span, display_math
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.missing_text import flag_missing_text
from mineru_spark.formats.pictures import add_picture
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.sheets.regions import Region, regions_of
from mineru_spark.formats.sheets.sheet import Budget, Drawing, Sheet, name_of, tidy
from mineru_spark.formats.sheets.tables import cell_spans, table_blocks
from mineru_spark.formats.sheets.visible import visible_grid
from mineru_spark.formats.styled_blocks import text_block

# A sheet, and all the texts that a second and simple reading of the file finds in it.
CheckedSheet = tuple[Sheet, Iterable[str]]
_CELLS_NAMED = 5


def pages_of(sheets: Iterable[CheckedSheet], request: SplitRequest) -> list[FinishedPage]:
    """Returns the pages. If several sheets hold anything, each of those begins with its name."""
    pages, names, budget = [], [], Budget()
    for sheet, texts in sheets:
        pages.append(page := _page(sheet, budget, request))
        names.append(sheet.name)
        request.limits.check_pages(len(pages))
        left_out = [*sheet.left_out, *("".join(span.text for span in spans) for spans in sheet.styled.values())]
        flag_missing_text([page, FinishedPage([Block(content="\n".join(left_out))])], texts)
        page.error = _unsaved_error(sheet) or page.error
    filled = [(page, name) for page, name in zip(pages, names, strict=True) if page.blocks]
    for page, name in filled if len(filled) > 1 else ():
        heading = list(_text("title", [Span(tidy(name))], level=2))
        page.blocks[:0] = heading
        page.jpegs, page.scans = (
            {at + len(heading): data for at, data in each.items()} for each in (page.jpegs, page.scans)
        )
    return pages


def _page(sheet: Sheet, budget: Budget, request: SplitRequest) -> FinishedPage:
    page, grid = FinishedPage(), visible_grid(sheet)
    # A drawing beside or over a table follows it, so that the table stays whole.
    parts: list[tuple[int, Region | Drawing]] = [(each.top, each) for each in regions_of(grid)]
    for _, part in sorted([*parts, *((each.row, each) for each in sheet.drawings)], key=lambda each: each[0]):
        if isinstance(part, Drawing):
            _add_drawing(page, part, budget, request)
        elif part.is_text:
            row = part.rows[0]
            page.blocks += _text("text", cell_spans(sheet, (row.index, row.columns[0]), row.texts))
        else:
            page.blocks += table_blocks(part, sheet, grid, budget)
    for place, comment in sorted(sheet.comments.items()):
        if place[0] in sheet.hidden_rows or place[1] in sheet.hidden_columns:
            sheet.left_out.append(comment)
        elif tidy(comment):
            page.blocks += _text("comment", [Span(f"Comment on {name_of(place)}: {tidy(comment)}")])
    return page


def _add_drawing(page: FinishedPage, drawing: Drawing, budget: Budget, request: SplitRequest) -> None:
    texts = list(filter(None, map(tidy, drawing.texts)))
    if drawing.kind == "image":
        add_picture(page, drawing.picture, " ".join(texts), request)
    elif drawing.kind == "equation":
        page.blocks += [
            Block(type="equation", content=each, markdown=display_math(each), source=BlockSource.TEXT) for each in texts
        ]
    else:
        page.blocks += [block for text in texts for block in _text("text", [Span(text)])]
    if drawing.table and (grid := visible_grid(drawing.table)).rows:
        has_names = not any(value for *_, value in grid.rows[0].cells)
        page.blocks += table_blocks(Region(grid.rows, int(has_names)), drawing.table, grid, budget)


def _text(kind: str, spans: list[Span], level: int | None = None) -> Iterator[Block]:
    return text_block(kind, spans, source=BlockSource.TEXT, level=level)


def _unsaved_error(sheet: Sheet) -> Error | None:
    """The error of a sheet that should show the results of formulas, and does not have them."""
    places = sorted(at for at in sheet.unsaved if at[0] not in sheet.hidden_rows and at[1] not in sheet.hidden_columns)
    if not places:
        return None
    named = ", ".join(map(name_of, places[:_CELLS_NAMED])) + " …" * (len(places) > _CELLS_NAMED)
    advice = "Open the file in a spreadsheet program, recalculate it and save it."
    return Error.of(Code.MISSING_TEXT, f"{len(places)} formulas were saved with no value: {named}. {advice}")
