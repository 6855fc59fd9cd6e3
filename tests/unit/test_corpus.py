"""Real documents that are easy to get wrong."""

import csv
import re
from statistics import mean

import pypdfium2 as pdfium
import pytest

from benchmarks.accuracy.document_set import json_lines
from benchmarks.accuracy.measuring import our_results
from benchmarks.accuracy.sets import SETS, pdfs_of
from benchmarks.scoring import dpbench, icdar, olmocr
from tests.support.running import parse_file


@pytest.fixture
def awkward(corpus):
    return lambda name: next(corpus.glob(f"*/{name}*.pdf")).read_bytes()


@pytest.mark.parametrize(
    ("name", "route", "reason"),
    [
        ("olmocr_dolma-page-1", "vlm", "broken_encoding"),
        ("olmocr_horribleocr", "vlm", "ocr_layer"),
        ("ocrmypdf_vector", "vlm", "text_as_curves"),
        ("ocrmypdf_truetype_font_nomapping", "vlm", "broken_encoding"),
        ("ocrmypdf_no_contents", "none", "blank"),
        ("blank_book_pg1", "none", "blank"),
        ("pdfplumber_issue-336", "text", "sound_text_layer"),
        ("olmocr_edgar-rotated90", "text", "sound_text_layer"),
    ],
)
def test_routes(awkward, server, model, name, route, reason):
    (page,) = parse_file(awkward(name), **model).pages
    assert (page.route, page.route_reason, len(server.requests)) == (route, reason, route == "vlm")


@pytest.mark.parametrize("mode", ["text", "auto", "vlm"])
def test_form_values(awkward, model, mode):
    markdown = parse_file(awkward("pypdf_libreoffice-form"), **model, mode=mode).markdown
    # Bob's field has no printed label, so it goes by its own name.
    assert "First Name: Alice" in markdown and "First Name_2: Bob" in markdown


def test_equations_are_latex_in_auto_and_flagged_in_text(awkward, model):
    content = awkward("pypdf_GeoTopo")
    auto, text = (parse_file(content, **model, mode=mode, page_range="21") for mode in ("auto", "text"))
    read, flagged = ([block for block in parsed.blocks if block.type == "equation"] for parsed in (auto, text))
    assert len(read) == len(flagged) > 0 and auto.markdown.count("$$\n\\frac") == len(read)
    assert {block.error.code for block in flagged} == {"needs_model"} and text.status == "partial"
    assert "Überdeckung" in text.markdown
    assert parse_file(content, **model, page_range="46").pages[0].route_reason == "inline_math"


def test_a_scan_in_four_orientations_is_shown_to_the_model_alike(awkward, server, model):
    parse_file(awkward("ocrmypdf_cardinal"), **model)
    assert len(server.requests) == 4 and len({request.image.tobytes() for request in server.requests}) == 1


def test_glyph_numbers_are_not_taken_for_letters(awkward):
    assert parse_file(awkward("pypdf_habibi"), mode="text").error.code == "needs_model"
    assert "ϲΒϴΒ" not in (parse_file(awkward("pypdf_habibi"), mode="text").markdown or "")


def test_a_long_table_is_one_table_with_every_row(awkward):
    content = awkward("pdfplumber_WARN-Report")
    layer = "\n".join(page.get_textpage().get_text_range() for page in pdfium.PdfDocument(content))
    date = r"(\d\d/\d\d/\d{4})"
    dates = re.findall(date, layer.replace(" ", ""))
    markdown = parse_file(content, mode="text").markdown
    table = re.search("<table>.*?</table>", markdown)[0].replace(" ", "")
    rows = re.findall("<tr>" + f"<td>{date}</td>" * 3, table)
    # Each row starts with three dates, and the only others are the two in the page's heading.
    assert sorted([*(each for row in rows for each in row), "07/01/2015", "03/25/2016"]) == sorted(dates)
    assert table.count("<tr>") == len(rows) + 1 > 600 and markdown.count("Notice Date") == 1


def test_every_reported_kind_of_fault_is_read_right_or_flagged_where_it_may_be(corpus):
    folder, document_set = corpus / "reported-2", SETS["reported-2"]
    if not folder.is_dir():
        pytest.skip("The corpus has no reported-2.")
    results = our_results(document_set, folder, pdfs_of(folder, document_set.pattern), mode="text")
    expected = {line["file"]: False for line in json_lines(folder / "expected.jsonl")}
    assert {result.pdf.name: result.is_wrong for result in results} == expected and len(expected) >= 34


def test_the_dpbench_scorer_reproduces_the_published_scores(corpus):
    published = corpus / "dpbench-published"
    with (published / "scores.tsv").open() as lines:
        rows = [row for row in csv.DictReader(lines, delimiter="\t") if row["engine"] == "mineru"]
    texts = [
        [(folder / f"{row['document']}.md").read_text() for folder in (corpus / "dpbench", published / "mineru")]
        for row in rows
    ]
    ours = [dpbench.scores(*pair) for pair in texts]
    for name, tolerance in {"overall": 0.004, "nid": 0.001, "teds": 0.001, "mhs": 0.015}.items():
        theirs = mean(float(row[name]) for row in rows if row[name])
        assert mean(page[name] for page in ours if name in page) == pytest.approx(theirs, abs=tolerance)


def test_the_cell_and_check_scorers_can_fail(tmp_path):
    cells = [f'<cell start-row="{n // 2}" start-col="{n % 2}"><content>{n}</content></cell>' for n in range(4)]
    (truth := tmp_path / "truth.xml").write_text(f"<region>{''.join(cells)}</region>")
    right = "<table><tr><td>0</td><td>1</td></tr><tr><td>2</td><td>3</td></tr></table>"
    assert icdar.cell_scores(truth, right) == {"precision": 1, "recall": 1}
    assert icdar.cell_scores(truth, right.replace("3", "9")) == {"precision": 0.5, "recall": 0.5}
    checks = [{"type": "table", "cell": "3", "up": "1"}, {"type": "table", "cell": "3", "left": "1"}]
    assert [olmocr.passes(check, right) for check in checks] == [True, False]
