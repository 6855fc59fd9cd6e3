"""A model that loops or runs to its limit, and a server that strips its tokens."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mineru_spark import EngineError
from mineru_spark.models.loops import has_loop
from tests.support.pdfs import PROSE, picture_of, scan_of, text_pdf
from tests.support.running import codes_of, parse_file
from tests.support.server import Cut, doctags

SCAN = scan_of(picture_of(text_pdf()))
LOOP = "and so on, round and round " * 60
LAYOUT = "<|box_start|>100 100 900 300<|box_end|><|ref_start|>{}<|ref_end|><|rotate_up|>"
both_protocols = pytest.mark.parametrize("pipeline", ["granite-docling", "v2.5"])


def answering(pipeline, words):
    """A model that finds one paragraph, with `words(request)` in it."""

    def answer(request):
        if "Layout" in request.prompt:
            return LAYOUT.format("text")
        said = words(request)
        if pipeline == "v2.5":
            return said
        return Cut(doctags(said.text).partition("</text>")[0]) if isinstance(said, Cut) else doctags(said)

    return answer


@both_protocols
@pytest.mark.parametrize("fault", [LOOP, Cut("Cut sh")], ids=["loop", "length"])
def test_other_sampling_is_tried(server, pipeline, fault):
    samplings = []

    def words(request):
        samplings.append((request.body["temperature"], request.body.get("frequency_penalty")))
        return fault if samplings[-1] == samplings[0] else "Right."

    server.answer = answering(pipeline, words)
    parsed = parse_file(SCAN, pipeline=pipeline, server_url=server.url)
    assert (parsed.status, parsed.markdown, len(samplings)) == ("ok", "Right.", 2)


@both_protocols
def test_a_lasting_loop_gives_way_to_a_sound_layer_or_is_flagged(server, pipeline):
    server.answer = answering(pipeline, lambda _: LOOP)
    digital, scan = (
        parse_file(pdf, pipeline=pipeline, server_url=server.url, mode="vlm") for pdf in (text_pdf(), SCAN)
    )
    assert (digital.status, digital.markdown, digital.blocks[0].source) == ("ok", " ".join(PROSE), "text")
    assert (scan.status, codes_of(scan)) == ("partial", ["repetition"])


@both_protocols
def test_a_table_whose_rows_really_repeat_is_kept(server, pipeline):
    rows = "<fcel>Not applicable<fcel>None<nl>" * 80
    start = "<doctag><otsl><loc_50><loc_50><loc_450><loc_450>"

    def answer(request):
        if pipeline == "v2.5":
            return LAYOUT.format("table") if "Layout" in request.prompt else rows
        stopped = "repetition_detection" in request.body
        return Cut(start + rows[:900], "repetition") if stopped else f"{start}{rows}</otsl></doctag>"

    server.answer = answer
    parsed = parse_file(SCAN, pipeline=pipeline, server_url=server.url)
    assert (parsed.status, parsed.markdown.count("Not applicable")) == ("ok", 80)


@both_protocols
def test_a_server_that_strips_special_tokens_stops_the_task(server, pipeline):
    whole = answering(pipeline, lambda _: "Words.")
    server.answer = lambda request: re.sub(r"<(?!loc_).*?>", "", whole(request))
    with pytest.raises(EngineError, match="strips the model's special tokens"):
        parse_file(SCAN, pipeline=pipeline, server_url=server.url)


@given(st.text(max_size=200), st.text(min_size=1, max_size=90), st.text(max_size=200))
def test_words_said_over_and_over_are_a_loop_wherever_they_start(before, unit, after):
    assert has_loop(before + f"a{unit}" * max(40, 500 // len(unit)) + after)
    assert not has_loop((before + unit + after)[:399])


@pytest.mark.parametrize("text", ["." * 900, "0 " * 900, " ".join(f"Item {n} is in stock." for n in range(200))])
def test_rules_zeros_and_lists_are_no_loops(text):
    assert not has_loop(text)
