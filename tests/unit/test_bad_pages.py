"""Pages that are hard on PDFium. Each costs itself at most."""

import io
import signal

import psutil
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from mineru_spark import Options
from mineru_spark.core.page_facts import SurveyDrawing
from mineru_spark.formats.pdf import render
from mineru_spark.formats.pdf.survey import survey
from mineru_spark.formats.pdf.text_layer import read_text
from mineru_spark.formats.process import SANDBOX
from mineru_spark.sandbox import supervisor
from mineru_spark.sandbox.wire import Limits
from mineru_spark.worker.file_steps import split_file
from mineru_spark.worker.job import Job
from mineru_spark.worker.parser import Parser
from tests.support.kinds import printed
from tests.support.pdfs import PROSE, changed, drawn, marked_pdf, text_pdf, write_lines
from tests.support.running import codes_of, parse_file


def among_good_pages(operators):
    def draw(canvas, index):
        write_lines(canvas, top=500 - 100 * index)
        if index == 1:
            canvas.addLiteral(operators)

    return drawn(draw, pages=3)


def assert_costs_one_page(parsed, code):
    assert (parsed.status, codes_of(parsed)) == ("partial", [None, code, None])
    assert [parsed.pages[index].markdown for index in (0, 2)] == [" ".join(PROSE)] * 2


def pdfium_child():
    return psutil.Process(SANDBOX._wait_until_ready()[0].pid)


def test_a_page_that_hangs():
    endless = among_good_pages("0 0 m 595 842 l 0 842 l 595 0 l f\n" * 100_000)
    assert_costs_one_page(parse_file(endless, mode="text", page_timeout=3), "timeout")


def test_a_page_that_eats_memory():
    greedy = among_good_pages("0 0 1 1 re f\n" * 4_000_000)
    assert_costs_one_page(parse_file(greedy, mode="text", page_memory_mb=600), "too_large")


@pytest.mark.parametrize("crashes", [1, 99])
def test_a_page_that_crashes_gets_one_cheaper_try(monkeypatch, crashes):
    send, tries = supervisor.send, []

    def send_and_crash(connection, call):
        if call.function is survey and call.args[0] == 1:
            tries.append(call.args[1].rough)
            if len(tries) <= crashes:
                pdfium_child().send_signal(signal.SIGSEGV)
        send(connection, call)

    monkeypatch.setattr(supervisor, "send", send_and_crash)
    parsed = parse_file(among_good_pages(""), mode="text")
    assert tries == [False, True]
    if crashes == 1:
        assert (parsed.status, parsed.pages[1].route_reason) == ("ok", "sound_text_layer,drawn_roughly")
    else:
        assert_costs_one_page(parsed, "crashed")


def test_an_interrupted_call_leaves_no_answer_for_the_next(monkeypatch):
    def interrupted(_):
        raise KeyboardInterrupt

    split_file(marked_pdf(1, 1), None, Options())
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(supervisor, "receive", interrupted)
        split_file(marked_pdf(1, 2), None, Options())
    assert split_file(marked_pdf(1, 3), None, Options()).source.page_count == 3


@pytest.mark.parametrize("pipeline", ["granite-docling", "v2.5"])
@pytest.mark.parametrize("size", [(10_800, 10_800), (200, 14_400), (14_400, 4), (3, 3)], ids=str)
def test_a_page_of_any_size_is_capped_and_never_an_empty_success(server, pipeline, size):
    content = changed(marked_pdf(1, 1), lambda writer: writer.pages[0].scale_to(*size))
    (page,) = parse_file(content, pipeline=pipeline, server_url=server.url).pages
    # The scripted answer is DocTags, which MinerU's protocol must flag.
    assert (page.status, bool(page.markdown)) == (("failed", False) if pipeline == "v2.5" else ("ok", True))
    assert 64 <= max(server.requests[0].image.size) <= 3501


def test_a_huge_image_is_read_or_refused_before_it_is_drawn(server, model):
    image = Image.new("1", (12_000, 12_000), 1)
    image.paste(0, (3000, 3000, 9000, 9000))
    image.save(buffer := io.BytesIO(), "pdf", resolution=1200)
    assert codes_of(parse_file(buffer.getvalue(), **model, max_image_megapixels=100)) == ["too_large"]
    assert parse_file(buffer.getvalue(), **model).markdown and max(server.requests[0].image.size) == 2000


@pytest.mark.slow
def test_memory_does_not_grow_with_3000_pages_of_images(server, model):
    def draw(canvas, _):
        Image.effect_noise((300, 300), 60).convert("RGB").save(jpeg := io.BytesIO(), "jpeg")
        canvas.drawImage(ImageReader(jpeg), 0, 0, 6, 72)

    # Kept, the images would take 800 MB once decoded, and the pages drawn for the model 270 MB.
    content, parser, job = drawn(draw, pages=30, size=(6, 72)), Parser(8), Job.of(Options.of(model | {"dpi": 600}))
    used = []
    for document in parser.map(lambda number: parser.document(job, content + b"%" * number), range(100)):
        assert document.status == "ok"
        server.requests.clear()
        used.append([process.memory_info().rss >> 20 for process in (psutil.Process(), pdfium_child())])
    assert len(used) == 100 and all(last - early < 60 for early, last in zip(used[20], used[-1], strict=True))


def test_a_page_can_be_read_again_after_another_was_drawn():
    first, drawing = text_pdf(["The first file."]), SurveyDrawing(100, False)
    before = survey(first, 0, drawing)
    render.figures(text_pdf(["Another file."]), 0, 72, [])
    assert survey(first, 0, drawing) == before


def test_a_page_that_is_read_again_after_another_uses_nothing_that_was_freed(monkeypatch):
    monkeypatch.setenv("MALLOC_PERTURB_", "165")  # glibc then overwrites freed memory
    text = "<p>The trees are planted in <b>March</b>, and watered for a year.</p>" * 20
    pdf = printed(f"<h2>Planting</h2>{text}<div style='break-before:page'>{text}</div>", "chromium", tagged=True)
    child = supervisor.Sandbox("mineru_spark.formats.process:initialize")

    def call(function, index):
        return child.call(Limits(60, 4096), function, pdf, index, SurveyDrawing(1000))

    first = call(read_text, 0)
    call(survey, 1)
    assert call(read_text, 0) == first and first[0].block.content == "Planting"
    child._discard_child()


def test_a_file_that_is_cut_off_after_its_first_revision_is_corrupt():
    """PDFium would give the first revision, or in a linearized file the first page, as if it were all."""
    whole = text_pdf()
    cut_off = whole + b"\n40 0 obj\n<< /Length 900 >>\nstream\nBT (A later revis"
    assert parse_file(cut_off, mode="text").error.code == "corrupt"
    assert parse_file(whole + b"\n<html>Appended by a web server.</html>", mode="text").status == "ok"
