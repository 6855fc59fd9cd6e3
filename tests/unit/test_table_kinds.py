"""Everyday tables, and things that only look like one."""

import re

import pytest

from tests.support.kinds import TICKED, UNTICKED, put, put_lines, read, tables_of, under_body
from tests.support.pdfs import changed, drawn

CROP = [["Variety", "Trees", "Kilos"], ["Russet", "148", "20,716"], ["Pippin", "63", "9,054"], ["Bramley", "7", "811"]]


def table(canvas, rows, edges, top, ruled=True, right=(), size=10, head=True, height=20):
    for number, row in enumerate(rows):
        canvas.setFont("Helvetica-Bold" if head and not number else "Helvetica", size)
        y = top - height * (number + 1) + 6
        for column, cell in enumerate(row):
            if column in right:
                canvas.drawRightString(edges[column + 1] - 5, y, cell)
            else:
                canvas.drawString(edges[column] + 5, y, cell)
    if ruled:
        canvas.grid(edges, [top - height * number for number in range(len(rows) + 1)])


def tables_in(pdf):
    return tables_of(read(pdf).markdown)


def test_an_invoice_keeps_labels_by_values_and_items_under_their_header():
    facts = [("Order number", "PO-55817"), ("Issued", "14 June 2029"), ("Customer code", "K-204")]
    items = [
        ["Item", "Count", "Each", "Sum"],
        ["Pruning shears, long", "4", "38.00", "152.00"],
        ["Grafting tape", "25", "2.20", "55.00"],
        ["Ladder of ash wood", "1", "1,140.00", "1,140.00"],
    ]

    def draw(canvas, _):
        put(canvas, 60, 750, "Tax invoice", "Helvetica-Bold", 20)
        put_lines(canvas, ["Hillside Growers Ltd", "8 Cider Lane", "Much Marcle"], 60, 700, size=10)
        put_lines(canvas, [label for label, _ in facts], 350, 700, size=10)
        put_lines(canvas, [value for _, value in facts], 450, 700, size=10)
        table(canvas, items, [55, 290, 360, 450, 540], 610, ruled=False, right=(1, 2, 3))
        canvas.lines([(55, 590, 540, 590), (55, 528, 540, 528)])
        table(canvas, [["Amount due", "1,347.00"]], [370, 450, 540], 520, ruled=False, right=(1,))

    markdown = read(drawn(draw)).markdown
    assert items in [rows[:4] for rows in tables_of(markdown)], markdown
    words = " ".join(re.sub(r"<[^>]+>|[*:]", " ", markdown).split())
    for phrase in [*map(" ".join, facts), "Amount due 1,347.00", "Hillside Growers Ltd 8 Cider Lane Much Marcle"]:
        assert phrase in words


@pytest.mark.parametrize("size", [8, 11])
def test_a_statement_without_rules_keeps_each_amount_in_its_column(size):
    rows = [
        ["Day", "Details", "Debit", "Credit", "Balance"],
        ["2 Oct", "Brought forward", "", "", "2,310.00"],
        ["4 Oct", "Seed merchant", "86.15", "", "2,223.85"],
        ["9 Oct", "Market takings", "", "1,400.00", "3,623.85"],
        ["17 Oct", "Water rates", "203.00", "", "3,420.85"],
        ["30 Oct", "Tractor hire", "75.50", "", "3,345.35"],
    ]
    edges = [67, 130, 290, 370, 450, 530]
    assert tables_in(under_body(lambda c: table(c, rows, edges, 650, False, (2, 3, 4), size, height=size + 6))) == [
        rows
    ]


@pytest.mark.parametrize(("rows", "columns"), [(2, 2), (2, 3), (4, 2)])
def test_a_small_ruled_grid_is_a_table(rows, columns):
    cells = [row[:columns] for row in CROP[:rows]]
    assert tables_in(under_body(lambda c: table(c, cells, [72, 125, 170, 215][: columns + 1], 650))) == [cells]


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("angle", [90, -90])
def test_a_table_on_its_side_is_read_upright(angle, ruled):
    def draw(canvas):
        canvas.translate(300, 400)
        canvas.rotate(angle)
        table(canvas, CROP, [-150, -40, 50, 150], 40, ruled, (1, 2))

    assert tables_in(under_body(draw)) == [CROP]


def test_a_table_on_a_turned_page_is_read():
    pdf = under_body(lambda canvas: table(canvas, CROP, [72, 180, 280, 380], 650))
    assert tables_in(changed(pdf, lambda writer: writer.pages[0].rotate(270))) == [CROP]


@pytest.mark.parametrize("mark", ["letter", "box", "radio"])
def test_an_answer_grid_ties_each_question_to_its_column(mark):
    head, answers = ["Task", "Daily", "Weekly", "Never"], {"Water the beds": 1, "Burn the leaves": 3, "Oil tools": 2}
    edges = [72, 260, 330, 400, 470]

    def draw(canvas):
        table(canvas, [head, *([task] for task in answers)], edges, 650, ruled=mark == "letter")
        for row, chosen in enumerate(answers.values()):
            for column in (1, 2, 3):
                x, y, on = edges[column] + 14, 615 - 20 * row, column == chosen
                if mark == "radio":
                    canvas.acroForm.radio(name=f"q{row}", value=f"v{column}", selected=on, x=x, y=y, size=10)
                elif mark == "box":
                    canvas.rect(x, y, 9, 9)
                    canvas.lines([(x, y, x + 9, y + 9), (x, y + 9, x + 9, y)] if on else [])
                elif on:
                    put(canvas, x, y, "X")

    markdown = read(under_body(draw)).markdown
    found = tables_of(re.sub(UNTICKED, "", re.sub(TICKED, "X", markdown)))
    rows = [[task, *("X" * (column == chosen) for column in (1, 2, 3))] for task, chosen in answers.items()]
    assert found == [[head, *rows]], markdown


LOG = [["Plot", "Remark", "Hours"], *([f"P{n}", f"Weeded bed {n} by hand", str(n + 2)] for n in range(1, 33))]
LOG_EDGES = [72, 140, 420, 520]


@pytest.mark.parametrize("repeats_header", [True, False])
@pytest.mark.parametrize("cut", [True, False])
def test_a_table_goes_on_over_a_page_break_and_a_cut_row_is_one_row(cut, repeats_header):
    last, rest = ["P33", "Cleared the ditch and then", "6"], [["P40", "Mown", "1"], ["P41", "Sown", "3"]]

    def draw(canvas, index):
        second = [LOG[0]] * repeats_header + [["", "mended the fence beside it", ""]] * cut + rest
        table(canvas, second if index else [*LOG, last], LOG_EDGES, 760, head=repeats_header or not index)

    whole = ["P33", last[1] + " mended the fence beside it" * cut, "6"]
    assert tables_in(drawn(draw, 2)) == [[*LOG, whole, *rest]]


@pytest.mark.parametrize("first", [LOG[:4], LOG], ids=["ends high", "ends low"])
def test_tables_with_other_headers_on_two_pages_stay_apart(first):
    pdf = drawn(lambda canvas, index: table(canvas, CROP if index else first, LOG_EDGES, 760), 2)
    assert tables_in(pdf) == [first, CROP]


@pytest.mark.parametrize("place", [(0, -120), (250, 0)], ids=["below", "beside"])
def test_two_grids_on_one_page_stay_apart(place):
    other = [["Shed", "Keys", "Lamps"], ["North", "2", "5"], ["South", "1", "8"], ["West", "4", "3"]]

    def draw(canvas):
        table(canvas, CROP, [72, 150, 210, 280], 650)
        canvas.translate(*place)
        table(canvas, other, [72, 150, 210, 280], 650)

    assert tables_in(under_body(draw)) == [CROP, other]


@pytest.mark.parametrize("kind", ["bars", "line"])
def test_a_chart_is_no_table(kind):
    def draw(canvas):
        values, xs = [45, 130, 95, 170, 60], range(130, 430, 60)
        canvas.grid([100, 400] if kind == "bars" else list(range(100, 401, 60)), list(range(400, 601, 40)))
        for step in range(6):
            put(canvas, 78, 397 + 40 * step, str(20 * step), size=8)
        for x, value in zip(xs, values, strict=True):
            put(canvas, x - 9, 386, str(2000 + x // 60), size=8)
            put(canvas, x - 5, 405 + value, str(value // 2), size=8)
        canvas.setFillColorRGB(0.2, 0.5, 0.3)
        for n, x in enumerate(xs):
            if kind == "bars":
                canvas.rect(x - 15, 400, 30, values[n], fill=1)
            elif n:
                canvas.line(x - 60, 400 + values[n - 1], x, 400 + values[n])

    types = {block.type for block in read(under_body(draw)).blocks}
    assert "table" not in types and types & {"image", "chart"}


def test_markdown_has_header_cells_and_content_has_only_plain_ones():
    document = read(under_body(lambda canvas: table(canvas, CROP, [72, 180, 280, 380], 650)))
    (content,) = [block.content for block in document.blocks if block.type == "table"]
    assert re.findall(r"<th>(.*?)</th>", document.markdown) == CROP[0]
    assert set(re.findall(r"<(\w+)", content)) == {"table", "tr", "td"}
    assert tables_of(content) == [CROP]
