"""Routes, on pages made here; test_corpus.py has the real ones."""

import io
from pathlib import Path

import numpy as np
import pytest
import reportlab
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, NameObject
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont

from mineru_spark.core.options import Options
from mineru_spark.worker.pages.window_text import read_facts
from tests.support.pdfs import EXAMPLES, PROSE, drawn, picture_of, scan_of, text_pdf, write_lines
from tests.support.running import parse_file
from tests.support.server import Cut, Status, doctags, granite

pdfmetrics.registerFont(TTFont("Vera", Path(reportlab.__file__).parent / "fonts" / "Vera.ttf"))
pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
REPORT = (EXAMPLES / "pump-report.pdf").read_bytes()
FULL_PAGE = picture_of(text_pdf(PROSE * 12))


def set_in(font, lines):
    return drawn(lambda canvas, _: write_lines(canvas, lines, font=font))


def remapped(character_for):
    """A page that shows PROSE, whose layer says something else."""
    writer = PdfWriter(clone_from=io.BytesIO(set_in("Vera", PROSE)))
    pairs = "\n".join(f"<{code:02X}> <{ord(character_for(code)):04X}>" for code in range(33, 127))
    mapping = DecodedStreamObject()
    mapping.set_data(f"1 begincodespacerange <00> <FF> endcodespacerange 94 beginbfchar\n{pairs}\nendbfchar".encode())
    for font in writer.pages[0]["/Resources"]["/Font"].values():
        if "/ToUnicode" in font.get_object():
            font.get_object()[NameObject("/ToUnicode")] = writer._add_object(mapping)
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()


def scan_with(before=None, after=None):
    def draw(canvas, _):
        before and before(canvas)
        canvas.drawImage(ImageReader(FULL_PAGE), 0, 0, 595, 842)
        after and after(canvas)

    return drawn(draw)


SOUND = {
    "german": set_in("Vera", ["Größere Schiffe müssen während der Überfahrt äußerst vorsichtig fahren."] * 3),
    "chinese": set_in("STSong-Light", ["港务局每年春秋两季测量航道的水深，因为河沙很快就会淤积。"] * 3),
    "code": set_in("Courier", ["for (i = 0; i < n; ++i) { x[i] ^= 0xFF; }", 'grep -vE "^#" /etc/fstab | wc -l']),
    "numbers": set_in("Helvetica", ["12.5  -3,400  0.07%  (88)  2024-01-09"] * 4),
    "pale": drawn(lambda canvas, _: (canvas.setFillGray(0.85), write_lines(canvas))),
    "honest mapping": remapped(chr),
}
UNSOUND = {
    "scan": (scan_of(FULL_PAGE), "scan"),
    "stamped scan": (scan_with(after=lambda canvas: canvas.drawString(400, 20, "EXHIBIT 000417")), "scan"),
    "invisible ocr": (scan_with(after=lambda canvas: write_lines(canvas, mode=3)), "ocr_layer"),
    "ocr under the scan": (scan_with(before=write_lines), "ocr_layer"),
    "shifted": (remapped(lambda code: chr(code + 3)), "broken_encoding"),
    "as cyrillic": (remapped(lambda code: chr(0x430 + code % 32)), "broken_encoding"),
    "as private use": (remapped(lambda code: chr(0xE000 + code)), "broken_encoding"),
    "as rare han": (remapped(lambda code: chr(0x3500 + code)), "broken_encoding"),
    "as mixed scripts": (remapped(lambda code: chr((0x5D0, 0xE01, 0x10D0)[code % 3] + code % 20)), "broken_encoding"),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_layer_is_used_and_no_model_is_asked(server, model, name):
    parsed = parse_file(SOUND[name], **model)
    assert (parsed.pages[0].route, parsed.status, server.requests) == ("text", "ok", [])
    assert parsed.markdown and {block.source for block in parsed.blocks} == {"text"}


@pytest.mark.parametrize("name", UNSOUND)
def test_an_unsound_page_goes_to_the_model_or_is_flagged(model, name):
    content, reason = UNSOUND[name]
    page = parse_file(content, **model).pages[0]
    assert (page.route, page.route_reason) == ("vlm", reason)
    flagged = parse_file(content, mode="text")
    assert (flagged.status, flagged.error.code) == ("failed", "needs_model")


@pytest.mark.parametrize("dpi", [72, 140, 200, 300])
def test_the_survey_finds_the_same_in_the_models_picture_at_any_dpi(dpi):
    options, pages = Options.of({"mode": "vlm", "dpi": dpi}), {**{k: (v, None) for k, v in SOUND.items()}, **UNSOUND}
    for name, (content, reason) in pages.items():
        survey = read_facts(options, content, 0, with_text=False).survey
        assert (name, survey.blank, survey.unsound) == (name, False, reason)
    assert read_facts(options, drawn(lambda *_: None), 0, with_text=False).survey.blank


def test_no_engine_starts_when_no_page_needs_one(vllm):
    assert parse_file(text_pdf(), **vllm.options).status == "ok"
    assert not vllm.starts()


@pytest.mark.parametrize("mode", ["auto", "vlm"])
def test_blank_pages_reach_no_model_but_one_word_does(server, model, mode):
    paper = np.random.default_rng(0).normal(225, 6, (1650, 1275)).clip(0, 255).astype("uint8")
    paper[:, :25], paper[400:402, 300:302] = 30, 0
    white_text = drawn(lambda canvas, _: (canvas.setFillGray(1), write_lines(canvas)))
    for content in (drawn(lambda *_: None), scan_of(Image.fromarray(paper)), white_text):
        page = parse_file(content, **model, mode=mode).pages[0]
        assert (page.status, page.route, server.requests) == ("blank", "none", [])
    assert parse_file(scan_of(picture_of(text_pdf(["Index"]))), **model, mode=mode).pages[0].route == "vlm"


def test_only_the_equation_of_a_page_goes_to_the_model(server, model):
    parsed = parse_file(REPORT, **model)
    assert [(page.route, page.route_reason) for page in parsed.pages] == [
        ("hybrid", "display_equation"),
        ("text", "sound_text_layer"),
    ]
    assert "its efficiency:\n\n$$\n\\frac { a } { b }\n$$" in parsed.markdown
    assert [request.image.height < 200 for request in server.requests] == [True]


@pytest.mark.parametrize(("answer", "code"), [(Status(400), "request_failed"), (Cut("<formula>x x"), "truncated")])
def test_a_region_that_fails_keeps_its_text_layer(server, model, answer, code):
    server.answer = lambda request: granite(request) if request.body["max_tokens"] == 1 else answer
    (equation,) = [block for block in parse_file(REPORT, **model).blocks if block.type == "equation"]
    assert (equation.source, equation.error.code) == ("text", code) and "Q H" in equation.content


def test_a_picture_of_text_is_read_in_its_place(server, model):
    def draw(canvas, _):
        write_lines(canvas, PROSE * 2)
        canvas.drawImage(ImageReader(FULL_PAGE.crop((130, 260, 1100, 400))), 65, 480, 466, 67)
        write_lines(canvas, ["The last paragraph follows the picture."], top=400)

    server.answer = lambda request: doctags("Pictured words.")
    parsed = parse_file(drawn(draw), **model)
    assert parsed.pages[0].route_reason == "picture_of_text"
    assert parsed.markdown.endswith("margin.\n\nPictured words.\n\nThe last paragraph follows the picture.")
    assert all(0.34 < block.bbox[1] < 0.44 for block in parsed.blocks if block.source == "vlm")


def test_running_headers_are_found_at_every_edge_and_in_any_range():
    def draw(canvas, index):
        canvas.drawString(72, 805, "Harbour authority, survey of depths")
        write_lines(canvas, [f"Sounding {'ABCDEFGHIJKLM'[index] * 9} was taken at low tide.", *PROSE], 700 - 9 * index)
        canvas.drawString(290, 30, str(index + 1))

    content = drawn(draw, pages=13)
    whole, last = parse_file(content, mode="text"), parse_file(content, mode="text", page_range="13")
    assert [block.page_index for block in whole.blocks if block.type == "header"] == list(range(13))
    assert "survey of depths" not in whole.markdown and last.markdown == whole.pages[-1].markdown


@pytest.mark.parametrize("mode", ["text", "auto", "vlm"])
def test_form_values_stand_by_their_labels_in_any_window(model, mode):
    def draw(canvas, index):
        canvas.setFont("Helvetica", 11)
        canvas.drawString(72, 700, "Ort der Prüfung:")
        canvas.drawString(95, 604, "Bestanden")
        canvas.acroForm.textfield(f"Kai {index}", name=f"place{index}", x=170, y=695, width=120, height=18)
        canvas.acroForm.checkbox(checked=True, name=f"tick{index}", x=72, y=600, size=14)

    markdown = parse_file(drawn(draw, pages=13), **model, mode=mode, page_range="13").markdown
    assert "Ort der Prüfung: Kai 12" in markdown and "[x] Bestanden" in markdown


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_turned_scan_is_shown_upright_and_its_boxes_lie_on_the_page(server, model, turn):
    (block,) = parse_file(scan_of(FULL_PAGE.rotate(-turn, expand=True)), **model).blocks
    seen = np.asarray(server.requests[0].image.convert("L"))
    assert seen.shape[0] > seen.shape[1] and seen[: len(seen) // 5].min() < 99 < seen[-len(seen) // 5 :].min()
    top_strip = {
        0: [0.1, 0.1, 0.9, 0.2],
        90: [0.8, 0.1, 0.9, 0.9],
        180: [0.1, 0.8, 0.9, 0.9],
        270: [0.1, 0.1, 0.2, 0.9],
    }
    assert (block.angle, block.bbox) == (turn, top_strip[turn])


@pytest.mark.parametrize(
    ("read", "differ"), [("Order part 88-1041 today.", False), ("Order part 88-1047 today.", True)]
)
def test_a_misread_digit_is_marked(server, model, read, differ):
    server.answer = lambda request: doctags(read)
    (block,) = parse_file(text_pdf(["Order part 88-1041 today."]), **model, mode="vlm").blocks
    assert block.digits_differ is differ and (0.9 < block.text_agreement < 1) is differ


def test_a_page_on_which_the_model_loops_falls_back_on_a_sound_layer(server, model):
    server.answer = lambda request: Cut("<doctag><text>again again", "repetition")
    parsed = parse_file(text_pdf(), **model, mode="vlm")
    assert (parsed.markdown, parsed.pages[0].route_reason, len(server.requests)) == (" ".join(PROSE), "model_looped", 2)
    assert (parse_file(scan_of(FULL_PAGE), **model).error.code, len(server.requests)) == ("repetition", 4)


@pytest.mark.parametrize(("stopped", "cure"), [("<text>again", "frequency_penalty"), ("<otsl><fcel>0<nl>", None)])
def test_a_loop_is_tried_again_and_a_table_that_repeats_is_let_finish(server, model, stopped, cure):
    def answer(request):
        cured = cure in request.body if cure else "repetition_detection" not in request.body
        return doctags("Whole.") if cured else Cut(stopped, "repetition")

    server.answer = answer
    assert (parse_file(scan_of(FULL_PAGE), **model).markdown, len(server.requests)) == ("Whole.", 2)
