"""Slides are read with their diagrams, charts, groups, notes and pasted scans."""

import io
import shutil
import subprocess
import zipfile

import pptx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from pptx.chart.data import CategoryChartData
from pptx.enum.shapes import PROG_ID
from pptx.util import Cm, Pt

from mineru_spark.core.errors import InputError
from mineru_spark.formats.slides import ppt, pptx_figures, shapes
from tests.support.decks import OOXML, add_chart, add_smartart, add_text, full_deck, new_slide, saved
from tests.support.finished import pages_of, texts_of
from tests.support.office import workbook
from tests.support.pdfs import PROSE, picture_of, text_pdf

FIRST = ["Harbour review", "• Dredge", "• North quay", "Mention the tides."]
STEPS = ["Steps", "Left box", "Right box", "3. Sound", "4. Moor", "Closing words"]
DEPTHS = 'Quay|Spring|Autumn/North|41.5|38.2/South</td><td colspan="2">17.25'
CARGO = ["Cargo", "Cargo by pier", "Pier name|Coal|Grain/East|42|35/West|1.125|57", "Pier name", "Tonnes landed"]
END = ["End", "Thank you"]


@pytest.fixture
def slide():
    deck = pptx.Presentation()
    slide = new_slide(deck, "Title")
    slide.read = lambda: pages_of(saved(deck))[0]
    return slide


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed.")
    folder = tmp_path_factory.mktemp("decks")
    (folder / "a.pptx").write_bytes(full_deck())
    for kind in ("odp", "ppt"):
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", kind, "a.pptx"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return lambda kind: pages_of((folder / f"a.{kind}").read_bytes())


def rewritten(content, change):
    """`change` gives a part's new bytes from its name and bytes, or None to leave it out."""
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            if (data := change(name, old.read(name))) is not None:
                new.writestr(name, data)
    return file.getvalue()


def test_a_pptx_deck():
    expected = [FIRST, STEPS, ["Depths", DEPTHS, "A buoy"], CARGO, ["Draft prices"], END]
    assert list(map(texts_of, pages_of(full_deck()))) == expected


def test_an_odp_deck_has_the_same_but_its_hidden_slide(converted):
    cargo = [text.replace("Pier name|", "|") for text in CARGO]
    assert list(map(texts_of, converted("odp"))) == [FIRST, STEPS, ["Depths", DEPTHS, "A buoy"], cargo, END]


def test_a_ppt_deck_says_that_its_chart_was_not_read(converted):
    pages = converted("ppt")
    assert "chart" in pages.pop(3).error.message
    assert list(map(texts_of, pages)) == [FIRST, STEPS, ["Depths", DEPTHS], ["Draft prices"], END]


def test_lost_text_is_flagged_in_odp_and_ppt(converted, monkeypatch):
    def without_tables(*arguments, read=ppt.slide_pages):
        pages = read(*arguments)
        del pages[2].blocks[1:]
        return pages

    monkeypatch.setattr(ppt, "slide_pages", without_tables)
    monkeypatch.setattr(shapes, "table", lambda *_: [])
    assert all("quay spring" in converted(kind)[2].error.message.lower() for kind in ("odp", "ppt"))


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 3), min_size=1, max_size=8))
def test_smartart_is_a_list_in_the_order_of_its_tree(wishes):
    parents, path, expected = {}, [None], []
    for number, depth in enumerate(wishes):
        path = [*path[: depth + 1], f"Step {number}"]
        parents[path[-1]] = path[-2]
        expected.append((f"• {path[-1]}", len(path) - 2))
    add_smartart(new_slide(deck := pptx.Presentation(), "Title"), parents)
    (page,) = pages_of(saved(deck))
    assert ([(block.content, block.list_depth) for block in page.blocks[1:]], page.error) == (expected, None)


def test_a_diagram_that_is_lost_is_flagged(slide, monkeypatch):
    add_smartart(slide, {"Pack": None})
    monkeypatch.setattr(pptx_figures, "diagram", lambda part: [])
    assert "Pack" in slide.read().error.message


def test_a_waterfall_chart():
    data = CategoryChartData()
    data.categories = ["a"]
    data.add_series("b", [1])
    add_chart(new_slide(deck := pptx.Presentation(), "Title"), data)
    chart = """<chartSpace><chartData><data id="0"><strDim><lvl><pt idx="0">Start</pt><pt idx="1">Costs</pt></lvl>
    </strDim><numDim><lvl><pt idx="0">90</pt><pt idx="1">-15</pt></lvl></numDim></data></chartData><chart><title><tx>
    <txData><v>Bridge</v></txData></tx></title><series><tx><txData><v>Cash</v></txData></tx><dataId val="0"/></series>
    </chart></chartSpace>"""
    content = rewritten(saved(deck), lambda name, data: chart if name.startswith("ppt/charts/chart") else data)
    assert texts_of(pages_of(content)[0]) == ["Title", "Bridge", "|Cash/Start|90/Costs|-15"]


def test_hidden_shapes_stay_out_and_what_is_written_twice_is_read_once(slide):
    add_text(slide.shapes, "Hidden", 2, 5)._element.nvSpPr.cNvPr.set("hidden", "1")
    choices = etree.SubElement(slide.shapes._spTree, f"{{{OOXML}/markup-compatibility/2006}}AlternateContent")
    for form in ("Choice", "Fallback"):
        etree.SubElement(choices, form).append(add_text(slide.shapes, "Once", 2, 9)._element)
    assert texts_of(slide.read()) == ["Title", "Once"]


def test_a_slide_without_a_title_takes_its_largest_line(slide):
    slide.shapes.title.text = ""
    for text, size, top in [("Details", 14, 9), ("Plan", 32, 2)]:
        add_text(slide.shapes, text, 2, top).text_frame.paragraphs[0].runs[0].font.size = Pt(size)
    assert [(block.type, block.content) for block in slide.read().blocks] == [("title", "Plan"), ("text", "Details")]


def test_an_embedded_workbook_is_read(slide):
    sheet = io.BytesIO(workbook(May=[["Item", "Price"], ["Rope", 12.5]]))
    slide.shapes.add_ole_object(sheet, PROG_ID.XLSX, Cm(2), Cm(5))._element.find(".//{*}oleObj").set("showAsIcon", "0")
    table = "<table><tr><th>Item</th><th>Price</th></tr><tr><td>Rope</td><td>12.5</td></tr></table>"
    assert [block.content for block in slide.read().blocks] == ["Title", table]


def test_a_pasted_scan_is_kept_for_reading(slide):
    picture_of(text_pdf(PROSE * 4)).save(file := io.BytesIO(), "png")
    slide.shapes.add_group_shape().shapes.add_picture(file, Cm(2), Cm(5), Cm(10))
    assert list(slide.read().scans) == [1]


@pytest.mark.parametrize("lost", ["ppt/slides/slide2.xml", "ppt/charts/chart", "ppt/presentation.xml"])
def test_a_deck_that_lacks_a_part_is_corrupt(lost):
    with pytest.raises(InputError, match=r"lacks|missing"):
        pages_of(rewritten(full_deck(), lambda name, data: None if name.startswith(lost) else data))


def test_cards_are_read_one_by_one_and_labels_with_their_values(slide):
    for at in range(3):
        add_text(slide.shapes, f"Head{at}", 1 + 8 * at, 5, 7, 1)
        add_text(slide.shapes, f"Body{at}", 1 + 8 * at, 6.2, 7, 3)
        add_text(slide.shapes, f"Value{at}", 12, 12 + 2 * at, 7, 1)
        add_text(slide.shapes, f"Label{at}", 1, 12 + 2 * at, 5, 1)
    add_text(slide.shapes, "Between", 1, 10, 23, 1)
    cards, pairs = (
        [f"{name}{at}" for at in range(3) for name in names] for names in [("Head", "Body"), ("Label", "Value")]
    )
    assert texts_of(slide.read()) == ["Title", *cards, "Between", *pairs]
