"""MinerU's protocol, checked against its own library on the same scripted server."""

import hashlib
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mineru_vl_utils import MinerUClient

from mineru_spark.engine.chat import Reply
from mineru_spark.models.mineru import MinerUProtocol
from mineru_spark.models.protocol import bare_latex
from tests.support.pdfs import EXAMPLES, picture_of, scan_of
from tests.support.running import parse_file
from tests.support.server import Cut, Status

REPORT = (EXAMPLES / "pump-report.pdf").read_bytes()
# With no text layer, the scripted table has nothing to give way to.
SCAN = scan_of(picture_of(REPORT, 200), 200)


def entry(kind, box, turn="up", tail=""):
    return f"<|box_start|>{box}<|box_end|><|ref_start|>{kind}<|ref_end|><|rotate_{turn}|>{tail}\n"


LAYOUT = "".join(
    [
        entry("header", "120 030 400 050"),
        entry("title", "120 090 520 130"),
        entry("text", "120 170 880 210"),
        entry("text", "120 400 880 420", tail="txt_contd_tgt"),
        entry("table_caption", "330 215 670 235"),
        entry("table", "190 240 810 330"),
        entry("table", "100 500 300 800", "left"),
        entry("image", "120 520 200 600"),
        entry("equation", "420 395 880 440"),
        entry("equation_block", "400 600 900 700"),
        entry("equation", "410 605 890 645"),
        entry("equation", "410 650 890 695"),
        entry("text", "100 080 160 400", "right"),
        entry("text", "120 135 400 160", "down"),
        entry("image", "400 720 900 900"),
        entry("page_number", "490 940 510 965"),
    ]
)


def pixels(image):
    return hashlib.sha256(repr(image.size).encode() + image.convert("RGB").tobytes()).hexdigest()[:12]


def mineru(request):
    """Each answer depends on the pixels, so a wrong crop gives a wrong block."""
    seen = pixels(request.image)
    return {
        "\nLayout Detection:": LAYOUT,
        "\nTable Recognition:": rf"<fcel>{seen}<lcel><nl><fcel>\(x^2\)<fcel>a & b<nl>",
        "\nFormula Recognition:": rf"\[\left( x_{{{seen}}} \]",
        "\nImage Analysis:": f"<|class_start|>natural_image<|class_end|><|caption_start|>{seen}<|caption_end|>",
    }.get(request.prompt, f"Text {seen}.<|im_end|>")


def sent(server):
    requests, server.requests = server.requests, []
    return sorted((json.dumps(request.body, sort_keys=True), pixels(request.image)) for request in requests)


def first_page(server, pipeline="v2.5", pdf=REPORT):
    return parse_file(pdf, pipeline=pipeline, mode="vlm", server_url=server.url, page_range="1")


@pytest.mark.parametrize(("pipeline", "pro"), [("v2.5", False), ("v2.5-pro-2604", True), ("v2.5-pro-2605", True)])
def test_same_requests_and_blocks_as_two_step_extract(server, pipeline, pro):
    server.answer = mineru
    client = MinerUClient(
        "http-client", server_url=server.url, use_tqdm=False, image_analysis=pro, enable_table_formula_eq_wrap=pro
    )
    # A picture inside a table is masked with a random label.
    random.seed(0)
    theirs = client.two_step_extract(picture_of(SCAN, 200))
    their_requests = sent(server)
    random.seed(0)
    ours = first_page(server, pipeline, SCAN).blocks
    assert sent(server) == their_requests
    assert len(their_requests) == 14 + pro
    assert [(block.type, block.bbox, block.angle, block.content) for block in ours] == [
        (block.type, block.bbox, block.angle, bare_latex(block.content) if block.type == "equation" else block.content)
        for block in theirs
    ]
    assert {block.angle for block in ours} == {0, 90, 180, 270}


def test_truncated_failed_and_empty_blocks_are_told_apart(server):
    layout = entry("text", "100 100 900 200") + entry("table", "100 300 900 400") + entry("title", "100 500 300 600")
    layout += entry("equation_block", "100 700 900 900") + entry("equation", "100 700 900 790")
    layout += entry("equation", "100 800 900 900")

    def answer(request):
        if request.body.get("max_tokens") == 1 or "Layout" in request.prompt:
            return layout
        if "Table" in request.prompt:
            return Status(400)
        return Cut("Cut sh") if request.image.width > 1000 else ""

    server.answer = answer
    document = first_page(server, pdf=scan_of(picture_of(REPORT)))
    outcomes = [(block.type, block.content, block.error and block.error.code) for block in document.blocks]
    assert outcomes[:3] == [("text", "Cut sh", "truncated"), ("table", None, "request_failed"), ("title", "", None)]
    assert outcomes[3][::2] == ("equation", "truncated")
    assert (document.status, document.pages[0].status) == ("partial", "partial")


@pytest.mark.parametrize(
    ("layout", "status", "code"),
    [
        ("I cannot see a page.", "failed", "model_output"),
        ("", "failed", "model_output"),
        (entry("text", "100 100 900 200") + entry("text", "1 1 2000 5"), "partial", "model_output"),
        (Cut(entry("text", "100 100 900 200") + "<|box_start|>10"), "partial", "truncated"),
    ],
)
def test_a_bad_layout_is_not_a_blank_page(server, layout, status, code):
    server.answer = lambda request: layout if "Layout" in request.prompt else "Words."
    page = first_page(server, pdf=scan_of(picture_of(REPORT))).pages[0]
    assert (page.status, page.error.code) == (status, code)


def test_a_region_is_read_with_one_request(server):
    server.answer = mineru
    document = parse_file(REPORT, pipeline="v2.5", server_url=server.url)
    assert [request.prompt for request in server.requests] == ["\nFormula Recognition:"]
    assert [block.type for block in document.blocks if block.source == "vlm"] == ["equation"]


@given(st.lists(st.sampled_from([*LAYOUT.splitlines(), "<|box_start|>", "9"]) | st.text(max_size=8)).map("".join))
def test_any_layout_gives_blocks_or_an_error(text):
    layout, error = MinerUProtocol(pro=True).parse_layout(Reply(text))
    assert layout or error or not text.strip()
