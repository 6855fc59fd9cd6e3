"""Opens an xlsx workbook, and reads its visible sheets."""

from collections.abc import Iterator

from mineru_spark.core.errors import Code, InputError
from mineru_spark.formats.office.elements import attributes, is_on, pieces
from mineru_spark.formats.office.package import Package, Part
from mineru_spark.formats.sheets.pages import CheckedSheet
from mineru_spark.formats.sheets.sheet import Budget, Sheet
from mineru_spark.formats.sheets.xlsx.cells import SheetReader
from mineru_spark.formats.sheets.xlsx.controls import add_controls
from mineru_spark.formats.sheets.xlsx.drawings import add_drawings, add_pictures_in_cells
from mineru_spark.formats.sheets.xlsx.second_reading import texts_in
from mineru_spark.formats.sheets.xlsx.shared import Shared, cell_styles, shared_strings


def sheets(content: bytes) -> Iterator[CheckedSheet]:
    """Yields the sheets that are not hidden. Raises InputError if they have too many cells, before reading any."""
    package = Package(content)
    main = package.related("", "officeDocument") or "xl/workbook.xml"
    if main.endswith(".bin"):
        raise InputError(Code.UNSUPPORTED, "The workbook is in Excel's binary format, xlsb. Save it as xlsx.")
    if main not in package:
        raise InputError(Code.CORRUPT, "The xlsx file has no list of its sheets.")
    root, relations = package.xml(main), package.relations(main)
    listed = [attributes(each) for each in root.iterfind("{*}sheets/{*}sheet")]
    parts = [(each["name"], relations[each["id"]][1]) for each in listed if each.get("state", "visible") == "visible"]
    _check_size(package, [part for _, part in parts])
    is_1904 = is_on(attributes(root.find("{*}workbookPr")).get("date1904"))
    shared = Shared(
        shared_strings(package, package.all_related(main, "sharedStrings")),
        cell_styles(package.xml(package.related(main, "styles")), is_1904),
        is_1904,
        is_on(attributes(root.find("{*}calcPr")).get("fullCalcOnLoad")),
    )
    budget = Budget()
    readers = [SheetReader(Sheet(name, budget), shared, package.relations(part)) for name, part in parts]
    for reader, (_, part) in zip(readers, parts, strict=True):
        reader.read(package.open(part))
    # A chart may draw on the cells of a later sheet.
    by_name = {reader.sheet.name: reader.sheet for reader in readers}
    # Programs that cannot calculate write 0 for every result, and ask Excel to work them out.
    are_zeros_false = shared.wants_recalculation and not any(reader.has_results for reader in readers)
    if holder := next((reader.sheet for reader in readers if reader.has_pictures_in_cells), None):
        add_pictures_in_cells(holder, package)
    for reader, (_, part) in zip(readers, parts, strict=True):
        reader.sheet.unsaved.update(reader.zero_results if are_zeros_false else ())
        add_drawings(reader.sheet, package, part, by_name)
        add_controls(reader.sheet, Part(package, part), by_name)
        yield reader.sheet, texts_in(package, part, shared.strings)


def _check_size(package: Package, parts: list[str]) -> None:
    """Counts the tags around values, which takes a fiftieth of the time that reading them does."""
    budget = Budget()
    for piece in (piece for part in parts for piece in pieces(package.open(part), b">")):
        budget.spend((piece.count(b"v>") + piece.count(b"is>")) // 2)
