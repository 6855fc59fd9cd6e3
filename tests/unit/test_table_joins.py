import pytest

from tests.support.assembling import block, document, table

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
