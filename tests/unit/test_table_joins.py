import pytest

from tests.support.assembling import block, document, table
from tests.support.kinds import put, read, tables_of
from tests.support.pdfs import drawn

HEADER = ("Ref", "Place", "Observation")
CUT = "The planks are dry and the seams hold their caulking well, all along the keel"


def two_pages(first, second, top=0.85, **options):
    return document([block("table", first, top)], [block("table", second, 0.1)], **options)


def headed(*rows):
    return table(*rows).replace("td>", "th>", 2 * len(rows[0]))


@pytest.mark.parametrize("header_again", [[], [HEADER]])
@pytest.mark.parametrize(
    ("start", "rest", "whole"),
    [
        (CUT, "and aft.", f"{CUT} and aft."),
        (f"{CUT} in au-", "tumn.", f"{CUT} in autumn."),
        (f"{CUT}.", "So.", f"{CUT}. So."),
    ],
)
def test_a_row_cut_by_the_page_is_one_row(header_again, start, rest, whole):
    second = table(*header_again, ("", "", rest), ("H2", "Aft", "Dry."))
    built = two_pages(table(HEADER, ("H1", "Bow", start)), second, chunk_size=200)
    assert built.markdown == table(HEADER, ("H1", "Bow", whole), ("H2", "Aft", "Dry."))
    assert (built.chunks[0].page_start, built.chunks[0].page_end) == (0, 1)


@pytest.mark.parametrize(
    ("above", "row"),
    [
        ([("H1", "12", CUT)], ("", "14", "and aft")),
        ([("H1", CUT, "12 EUR")], ("", "Total", "14 EUR")),
        ([("H1", "Bow", "dry")], ("", "Aft", "wet")),
        ([("H1", "Bow", "Dry."), ("", "Mid", f"{CUT}.")], ("", "Aft", "Wet.")),
    ],
)
def test_a_row_whose_first_cell_is_merely_blank_stays(above, row):
    assert two_pages(table(HEADER, *above), table(HEADER, row)).markdown == table(HEADER, *above, row)


@pytest.mark.parametrize(("write", "top", "tables"), [(table, 0.2, 2), (headed, 0.85, 2), (table, 0.85, 1)])
def test_a_table_that_had_room_or_another_header_is_another_table(write, top, tables):
    first, second = write(("Boat", "Duty"), ("Tern", "Post")), write(("Term", "Meaning"), ("Berth", "A place"))
    assert two_pages(first, second, top).markdown.count("<table>") == tables


def test_a_first_row_mistaken_for_a_header_joins_the_body():
    built = two_pages(headed(("Port", "Depth"), ("A", 1)), headed(("B", 2), ("C", 3)))
    assert built.markdown == headed(("Port", "Depth"), ("A", 1), ("B", 2), ("C", 3))


@pytest.mark.parametrize(
    ("last", "rest", "whole"),
    [
        ((CUT, "Bow", "7"), ("and aft.", "", ""), (f"{CUT} and aft.", "Bow", "7")),
        (("H3", CUT, ""), ("", "and aft.", "7"), ("H3", f"{CUT} and aft.", "7")),
        (("H3", "4 Quay Road", "7"), ("", "Newport", ""), ("H3", "4 Quay Road Newport", "7")),
    ],
    ids=["first cell", "amount at the foot", "short lines"],
)
def test_other_cuts(last, rest, whole):
    above, below = [("H1", "Bow", "5"), ("H2", "Mid", "6")], ("H4", "Aft", "8")
    built = two_pages(table(HEADER, *above, last), table(HEADER, rest, below))
    assert built.markdown == table(HEADER, *above, whole, below)


def test_a_rest_that_was_read_into_the_repeated_header():
    second = headed(("Ref", "Place", "Observation and aft."), ("H2", "Aft", "Dry."))
    built = two_pages(headed(HEADER, ("H1", "Bow", CUT)), second)
    assert built.markdown == headed(HEADER, ("H1", "Bow", f"{CUT} and aft."), ("H2", "Aft", "Dry."))


def test_the_next_key_is_no_header():
    first, second = [HEADER, ("H1", "Bow", "Dry")], [("H2", "Mid", "Wet"), ("H3", "Aft", "Dry")]
    assert two_pages(headed(*first), headed(*second)).markdown == headed(*first, *second)


EDGES = [72, 290, 350, 540]
LOG = [["Work done", "Hours", "Remarks"], *([f"Scraped plank {n}", str(n), "Sound and dry"] for n in range(1, 5))]


def cut_log(second_page, ruled):
    """A table at the foot of a page, and then these rows with no rules."""

    def draw(canvas, index):
        rows = second_page if index else [*LOG, ["Took out the old caulking and", "9", "The seam was open along the"]]
        top = 760 if index else 300
        if ruled and not index:
            canvas.grid(EDGES, [top + 14 - 20 * row for row in range(len(rows) + 1)])
        for number, row in enumerate(rows):
            for x, text in zip(EDGES, row, strict=False):
                put(canvas, x + 4, top - 20 * number, text, "Helvetica-Bold" if row is LOG[0] else "Helvetica", 10)

    return read(drawn(draw, 2))


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("header", [[], LOG[:1]])
@pytest.mark.parametrize(("work", "remark"), [("drove in new", ""), ("", "whole keel"), ("drove in new", "whole keel")])
def test_a_rest_that_is_a_single_line(ruled, header, work, remark):
    built = cut_log([*header, [work, "", remark]], ruled)
    whole = [f"Took out the old caulking and {work}".strip(), "9", f"The seam was open along the {remark}".strip()]
    assert tables_of(built.markdown) == [[*LOG, whole]] and built.markdown.endswith("</table>")


@pytest.mark.parametrize(
    "text", ["The boat was launched.", "and so the yard closed its books for the year, as it does each autumn."]
)
def test_a_paragraph_on_the_next_page_is_no_rest(text):
    assert cut_log([[text]], ruled=True).markdown.endswith(f"</table>\n\n{text}")
