"""The pipeline "ocr", with the real engines, on small scans."""

import io
import shutil

import pytest
from PIL import Image
from reportlab.graphics.barcode.code128 import Code128
from reportlab.lib.utils import ImageReader

from benchmarks.accuracy.scans import scanned
from mineru_spark import EngineError, UsageError
from mineru_spark.core.options import Options
from mineru_spark.core.page_facts import OcrSettings
from mineru_spark.formats.pdf import ocr
from mineru_spark.worker.file_steps import split_file
from mineru_spark.worker.pages.forecast import routes
from tests.support.kinds import embedded, put
from tests.support.pdfs import PROSE, drawn, marked_pdf, picture_of, scan_of, text_pdf, write_lines
from tests.support.running import parse_file, parse_files
from tests.support.server import doctags

ROWS = [["Quay", "Spring", "Autumn"], ["North", "41.5", "38.2"], ["South", "17.0", "19.6"]]
TABLE = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in ROWS)
needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed.")


def report(canvas, _):
    canvas.setFont("Helvetica-Bold", 17)
    canvas.drawString(72, 330, "Harbour depths")
    write_lines(canvas, top=300)
    write_lines(canvas, ["• Dredge the channel", "• Sound the quays"], top=240)
    canvas.setFont("Helvetica", 11)
    canvas.grid([72, 172, 272, 372], [190, 165, 140, 115])
    for y, row in enumerate(ROWS):
        for x, cell in enumerate(row):
            canvas.drawString(80 + 100 * x, 173 - 25 * y, cell)


REPORT = drawn(report, size=(595, 400))


def lines_scan(lines, font="Helvetica"):
    return scanned(drawn(lambda canvas, _: write_lines(canvas, lines, 150, font), size=(595, 220)))


@pytest.mark.parametrize("engine", ["rapidocr", pytest.param("tesseract", marks=needs_tesseract)])
def test_a_scan_gets_the_blocks_of_its_original(engine):
    parsed = parse_file(scanned(REPORT), pipeline="ocr", ocr_engine=engine)
    assert (parsed.pipeline, parsed.pages[0].route, parsed.title) == ("ocr", "ocr", "Harbour depths")
    assert [block.content for block in parsed.blocks if block.type == "table"] == [f"<table>{TABLE}</table>"]
    assert " ".join(PROSE) in parsed.markdown
    assert all(block.source == "ocr" and 0.7 < block.confidence <= 1 for block in parsed.blocks)
    if engine == "rapidocr":
        assert (parsed.status, parsed.markdown) == ("ok", parse_file(REPORT, mode="text").markdown)


@pytest.mark.parametrize("degrees", [90, 183, 264])
def test_a_turned_and_skewed_page_is_read_upright_and_boxed_where_it_lies(degrees):
    page = picture_of(REPORT, 200).rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    parsed = parse_file(scan_of(page, 200), pipeline="ocr")
    assert parsed.markdown == parse_file(REPORT, mode="text").markdown
    assert {block.angle for block in parsed.blocks} == {-round(degrees / 90) * 90 % 360}
    box = [round(at * side) for at, side in zip(parsed.blocks[0].bbox, page.size * 2, strict=True)]
    assert sum(page.crop(box).convert("L").histogram()[:128]) > 0.1 * (box[2] - box[0]) * (box[3] - box[1])


def test_what_ocr_cannot_read_is_flagged():
    def equation(canvas, _):
        write_lines(canvas, top=170)
        canvas.setFont("Times-Italic", 12)
        canvas.drawString(250, 110, "y = a x + b z")
        canvas.drawString(470, 110, "(1)")
        write_lines(canvas, top=80)

    smudged = picture_of(lines_scan(PROSE), 38).resize((1650, 610))
    files = lines_scan(["✁✂✃ ✄☎✆ ✇✈✉ ☛☞✌"] * 3, "ZapfDingbats"), scan_of(smudged, 200)
    signs, blurred, formula = parse_files(*files, scanned(drawn(equation, size=(595, 220))), pipeline="ocr")
    assert signs.error and [each.error.code for each in (blurred, formula)] == ["needs_model"] * 2
    assert [block.type for block in formula.blocks if block.error] == ["equation"]


OTHER_SCRIPTS = {
    "Осторожно стекло": "Liberation Serif",
    "Получатель": "DejaVu Sans",
    "Θεσσαλονίκη": "Liberation Sans",
    "םולש םיכורב": "Noto Sans Hebrew",
    "ﻢﻜﺑ ﺎﺒﺣﺮﻣ": "DejaVu Sans",
    "ระวังของแตก": "Noto Sans Thai",
}


@pytest.mark.parametrize("engine", ["rapidocr", pytest.param("tesseract", marks=needs_tesseract)])
def test_only_the_paragraphs_with_another_script_are_in_doubt(engine):
    def draw(canvas, _):
        put(canvas, 30, 270, "Twelve crates came by the morning train.")
        for number, (text, font) in enumerate(OTHER_SCRIPTS.items()):
            y = 235 - 35 * number
            end = put(canvas, put(canvas, 30, y, "The label said "), y, text, embedded(font))
            put(canvas, end, y, " in large letters.")

    drafts = ocr.read(scanned(drawn(draw, size=(340, 300))), 0, OcrSettings(engine, "eng"))
    assert [draft.doubt for draft in drafts] == [None] + ["low_confidence"] * len(OTHER_SCRIPTS)
    assert all((draft.block.confidence < 0.5) == bool(draft.doubt) for draft in drafts)


def test_min_confidence_decides_what_is_in_doubt():
    scan = scanned(drawn(lambda canvas, _: put(canvas, 20, 30, "Berth K7-2093 costs 41.50"), size=(200, 70)))
    doubts = [ocr.read(scan, 0, OcrSettings("rapidocr", "eng", min_confidence=each))[0].doubt for each in (0.5, 1.01)]
    assert doubts[0] is None and doubts[1]


def test_a_barcode_and_a_scribble_put_no_text_in_doubt():
    def draw(canvas, _):
        put(canvas, 20, 120, "Thank you for your visit.")
        Code128("5012345678900", barHeight=16, barWidth=0.9).drawOn(canvas, 5, 75)
        for x in range(30, 150, 14):
            canvas.bezier(x, 25, x + 25, 60 - x % 17, x - 12, 50, x + 14, 25)

    drafts = ocr.read(scanned(drawn(draw, size=(200, 150))), 0, OcrSettings("rapidocr", "eng"))
    assert drafts[0].block.content == "Thank you for your visit." and not drafts[0].doubt
    assert {draft.doubt for draft in drafts} <= {None, "picture_of_text"}


def test_a_fraction_of_plain_words_is_flagged_too():
    def draw(canvas, _):
        write_lines(canvas, top=170)
        canvas.drawCentredString(300, 110, "cargo weight")
        canvas.line(265, 105, 335, 105)
        canvas.drawCentredString(300, 92, "draught")

    assert "display_equation" in parse_file(scanned(drawn(draw, size=(595, 220))), pipeline="ocr").pages[0].route_reason


def test_a_footnotes_mark_stays_out_of_its_figure():
    def draw(canvas, _):
        text = canvas.beginText(72, 150)
        for words, size, rise in (
            ("The channel was last dredged in 2019", 12, 0),
            ("4", 8, 4.5),
            (" by 30 men.", 12, 0),
        ):
            text.setFont("Times-Roman", size)
            text.setRise(rise)
            text.textOut(words)
        canvas.drawText(text)

    assert "2019⁴ by 30 men" in parse_file(scanned(drawn(draw, size=(595, 220))), pipeline="ocr").markdown


def test_only_what_the_text_layer_cannot_give_goes_to_ocr():
    def draw(canvas, _):
        write_lines(canvas)
        pasted = picture_of(lines_scan([line.replace("harbour", "canal") for line in PROSE]), 200)
        canvas.drawImage(ImageReader(pasted.crop((150, 130, 1500, 330))), 60, 540, 486, 72)

    files = text_pdf(), drawn(draw), lines_scan(PROSE), drawn(lambda canvas, _: None)
    parsed = parse_files(*files, pipeline="ocr")
    assert [each.pages[0].route for each in parsed] == ["text", "hybrid", "ocr", "none"]
    options = Options.of({"pipeline": "ocr"})
    assert [routes(split_file(file, None, options).windows[0], options) for file in files] == [
        [each.pages[0].route] for each in parsed
    ]
    assert {each.status for each in parsed} == {"ok"} and parsed[0].blocks[0].confidence > 0.9
    assert [block.source for block in parsed[1].blocks if block.content] == ["text", "ocr"]
    assert "The canal authority" in parsed[1].markdown


def test_a_page_with_ink_and_no_words_is_not_ok():
    assert parse_file(marked_pdf(1, 1), pipeline="ocr").error.code == "needs_model"


@pytest.mark.parametrize(("figure", "differ"), [("417", False), ("477", True)])
def test_ocr_checks_the_model_on_a_scan(server, model, figure, differ):
    answer = doctags(f"The barge carried {figure} barrels.").replace(
        "<loc_50><loc_450><loc_100>", "<loc_50><loc_450><loc_400>"
    )
    server.answer, scan = lambda request: answer, lines_scan(["The barge carried 417 barrels."])
    (block,) = parse_file(scan, **model, ocr_check=True).blocks
    assert (block.source, block.digits_differ, block.text_agreement == 1) == ("vlm", differ, not differ)
    assert parse_file(scan, **model).blocks[0].digits_differ is None


@needs_tesseract
def test_a_language_that_is_not_installed_stops_the_run():
    picture_of(text_pdf(), 30).save(file := io.BytesIO(), "png")
    with pytest.raises(EngineError, match="lacks the languages"):
        parse_file(file.getvalue(), pipeline="ocr", ocr_engine="tesseract", ocr_languages="eng, nolang")
    with pytest.raises(UsageError, match="needs ocr_engine"):
        Options.of({"pipeline": "ocr", "ocr_languages": "deu"})


def test_the_cost_of_a_model_on_a_cpu_is_told_once(vllm, caplog, monkeypatch):
    monkeypatch.setenv("FAKE_TORCH", "")
    for _ in range(2):
        parse_file(marked_pdf(1, 2), **vllm.options, backend="vllm")
    assert caplog.text.count('pipeline="ocr"') == 1
