"""`cpu_seconds` adds up to the CPU time that the system counted, and falls on the pages that used it."""

import time

import psutil
import pytest

from tests.support.office import workbook
from tests.support.pdfs import PROSE, drawn, marked_pdf, text_pdf, write_lines
from tests.support.running import parse_file, parse_files
from tests.support.server import granite

STROKES = "0 0 m 595 842 l 0 842 l 595 0 l f\n"


def cpu_so_far():
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in (own, *own.children()))


@pytest.fixture(autouse=True)
def _warm_child():
    parse_file(text_pdf(), mode="text")


@pytest.mark.parametrize(
    "make",
    [
        lambda: drawn(lambda canvas, _: write_lines(canvas, PROSE * 12), pages=12),
        lambda: workbook(Sheet=[[row, "rope", 2.5] for row in range(400)]),
    ],
    ids=["pdf", "office"],
)
def test_the_sum_is_what_the_system_counted(make):
    content = make()
    before = cpu_so_far()
    documents = parse_files(content, content, mode="text")
    used = cpu_so_far() - before
    # Assembling is in no page's cost, and the system counts in hundredths.
    assert used / 2 < sum(page.cpu_seconds for each in documents for page in each.pages) < used + 0.05


def test_waiting_for_the_model_costs_nothing(server, model):
    server.answer = lambda request: time.sleep(1.5) or granite(request)
    pages = parse_file(marked_pdf(1, 6), **model).pages
    assert 0 < sum(page.cpu_seconds for page in pages) < sum(page.seconds for page in pages) / 3


def test_a_page_that_is_killed_pays_for_itself_though_its_neighbour_read_it():
    def draw(canvas, index):
        canvas.drawString(72, 810, "A line in the margin, which is looked for on the other pages")
        write_lines(canvas)
        if index == 1:
            canvas.addLiteral(STROKES * 100_000)

    content = drawn(draw, pages=2)
    good, slow = parse_file(content, mode="text", page_timeout=2).pages
    assert slow.error.code == "timeout" and slow.cpu_seconds > 3 * good.cpu_seconds
