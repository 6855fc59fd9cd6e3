"""The review's page in a real browser."""

import shutil
import time
from contextlib import ExitStack

import pytest

from mineru_spark.extraction.records import Alternative, Citation
from tests.support.invoices import invoice_pdf, invoice_values
from tests.support.pdfs import drawn
from tests.support.reviewing import MemoryStore, reviewing

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed.")
expect = playwright.expect

SCHEMA = "invoice_number STRING, total DECIMAL(12,2), berth STRING, note STRING"
INVOICES = {f"{seed}.pdf": invoice_pdf(seed) for seed in range(3)}


@pytest.fixture(scope="module")
def browser():
    if not (program := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        pytest.skip("Chromium is not installed.")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a store's review. A fault of a script, or a breach of the page's policy, fails the test."""
    faults = []
    with ExitStack() as stack:

        def visit(store):
            url = stack.enter_context(reviewing(store))
            page = stack.enter_context(browser.new_page(viewport={"width": 1280, "height": 800}))
            page.on("pageerror", faults.append)
            page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
            page.goto(url)
            page.wait_for_selector(".word")
            return page

        yield visit
    assert not faults


def press(page, *keys):
    """Presses keys without a pause, and types those that are given in a list."""
    for key in keys:
        page.keyboard.type(key[0]) if isinstance(key, list) else page.keyboard.press(key)
    page.wait_for_selector("body[aria-busy=false]")


def word(page, text):
    return page.locator(f".word[data-text='{text}']").first


def test_values_are_decided_and_undone_by_keyboard_alone(visit):
    store = MemoryStore(INVOICES, SCHEMA, doubts=("invoice_number", "total", "berth", "note"))
    store.records[0].citations[2].alternatives = [Alternative("K1007", "K1007", 0, [0.1, 0.1, 0.2, 0.2], 0.2)]
    page, right = visit(store), invoice_values(0)
    box, printed = page.locator("#box").bounding_box(), word(page, right["invoice_number"]).bounding_box()
    assert box == pytest.approx(printed, abs=2)
    press(page, "Enter", "e", ["a dozen"], "Enter")
    expect(page.locator("#message")).to_have_text("“a dozen” is no number.")
    assert store.decided() == {"invoice_number": right["invoice_number"]}
    press(page, "Escape", "e", ["1,234.50"], "Enter", "1", "x")
    decided = {"invoice_number": right["invoice_number"], "total": "1234.50", "berth": "K1007", "note": None}
    assert store.decided() == decided
    expect(page.locator("#left")).to_have_text("Nothing left in doubt")

    press(page, "u", "u")
    assert store.decided().keys() == {"invoice_number", "total"}
    press(page, "ArrowUp", "ArrowUp", "w", "ArrowDown", "Shift+ArrowRight", "ArrowRight", "Space", "Enter")
    assert store.decided()["invoice_number"] == f"{right['invoice_date']:%d %B %Y}"
    page.reload()
    expect(page.locator("[data-path=total] .value")).to_have_text("1234.50")


def test_the_next_document_shows_within_a_second_and_sure_ones_come_last(visit):
    store = MemoryStore(INVOICES, SCHEMA)
    store.records[2].citations[1].needs_review = False
    page = visit(store)
    expect(page.locator("#progress")).to_have_text("Document 1 of 2")
    page.wait_for_timeout(700)  # a reviewer's glance
    started = time.monotonic()
    page.keyboard.press("Shift+A")
    word(page, invoice_values(1)["invoice_number"]).wait_for()
    assert time.monotonic() - started < 1
    assert store.decided().keys() == {"invoice_number", "total", "berth", "note"}
    press(page, "u")
    assert (page.inner_text("#doc-id"), store.saved) == ("0.pdf", {})
    for key in "nn":
        press(page, key)
    expect(page.locator("#notice-title")).to_have_text("No more documents need review")
    press(page, "s")
    expect(page.locator("#doc-id")).to_have_text("2.pdf")
    page.get_by_role("button", name="Finish").click()
    expect(page.locator("#notice-title")).to_have_text("Finished")


def test_items_are_added_edited_and_removed_with_words_of_any_page(visit):
    def draw(canvas, index):
        canvas.drawString(60, 700, ["Ankerkette kurz 4,90 €", "Tau blau 1.250"][index])

    schema = "lines ARRAY<STRUCT<what: STRING, amount: DECIMAL(12,2)>>, tags ARRAY<STRING>"
    store = MemoryStore({"a.pdf": drawn(draw, pages=2)}, schema, doubts=("lines",))
    store.records[0].citations = [Citation("lines", needs_review=True), Citation("tags")]
    page = visit(store)
    page.get_by_role("button", name="Add item").click()
    word(page, "kurz").click()
    word(page, "Ankerkette").click()
    page.get_by_role("button", name="Use").click()
    press(page, "Escape")
    assert store.extracted_again()["lines[0].amount"].needs_review
    press(page, "e", ["4.9"], "Enter")
    page.click("[data-path='lines[0].what']")
    press(page, "i", "e", ["Fender"], "Enter", "x")
    page.click("[data-path='lines[0].what']")
    press(page, "i", "ArrowRight", "PageDown")
    word(page, "1.250").click()
    press(page, "Enter")
    amounts = [(each["what"], each["amount"]) for each in store.decided()["lines"]]
    assert amounts == [("Ankerkette kurz", "4.9"), (None, "1250"), ("Fender", None)]

    page.click("[data-path='lines[0].amount']")
    press(page, "d")
    moved = store.extracted_again()["lines[0].amount"]
    assert (moved.value, moved.text, moved.page_index, len(store.decided()["lines"])) == ("1250", "1.250", 1, 2)
    page.click("[data-path=tags]")
    press(page, "e", ["red"], "Enter")
    page.click("[data-path='tags[0]']")
    press(page, "i", "e", ["blue"], "Enter")
    page.click("[data-path='tags[0]']")
    press(page, "d")
    assert store.decided()["tags"] == ["blue"]


def test_markup_in_a_document_its_id_and_a_field_stays_text(visit):
    markup = "<img src=x onerror=alert(1)>"
    store = MemoryStore({f"{markup}.txt": f"Total: 5.00\n\nNote {markup}".encode()}, SCHEMA)
    store.schema = (*store.schema, type(store.schema[0])("<b>x</b>", "string", markup))
    page = visit(store)
    expect(page.locator("#page .marked")).to_have_text("5.00")
    page.get_by_text("<b>x</b>").click()
    press(page, "e", ["given up"])
    word(page, "<img").click()
    word(page, "onerror=alert(1)>").click(modifiers=["Shift"])
    press(page, "Enter")
    assert store.decided() == {"<b>x</b>": markup}
    for part in ("#doc-id", "#page", "#fields"):
        expect(page.locator(part)).to_contain_text(markup)
    assert page.locator("img, b").count() == 0
