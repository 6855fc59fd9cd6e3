"""The same answers go through the mineru package's own writers and through ours."""

import json
import re

import pytest
from docvortex.document.pdf.visuals import attach_visual_block_images
from docvortex.postprocess.document import model_json_to_middle_json
from docvortex.schema import ModelJson
from mineru.backend.analysis.pdf import layout, normalization
from mineru.render import render_content_list, render_structured_content
from mineru_vl_utils import MinerUClient

from mineru_spark.assemble.exports.mineru_folders import document_files
from mineru_spark.core.table import parse_table
from tests.support.pdfs import picture_of, scan_of, text_pdf
from tests.support.running import parse_file

PICTURE = picture_of(text_pdf(), 200)


def figure(kind, content, caption=""):
    parts = {"class": kind, "sub_class": "line" * (kind == "chart"), "caption": caption, "content": content}
    return "".join(f"<|{name}_start|>{text}<|{name}_end|>" for name, text in parts.items())


# Each has a width of its own, by which its crop is known. A container holds as many of the following as its number.
BLOCKS = [
    ("header", "Annual report"),
    ("title", "Pumps"),
    ("text", r"The flow \(q_1\) is steady."),
    ("list", 2),
    ("text", "1. Open the valve."),
    ("text", r"2. Read \(h\) twice."),
    ("table_caption", "Table 1: Readings"),
    ("table", r"<fcel>x \(a^2\) y<fcel>b & c<nl><fcel>1<lcel><nl>"),
    ("table_footnote", "In litres."),
    ("equation", r"\[a = b\]"),
    ("code_caption", "Listing 1: A loop"),
    ("code", "```python\nfor x in y:\n    z()\n```"),
    ("phonetic", "Spoken so."),
    ("algorithm", r"Set \(i\) to one."),
    ("text", "Between the figures."),
    ("chart", figure("chart", "| Year | Flow |\n| --- | --- |\n| 2020 | 4 |")),
    ("image_caption", "Figure 1: Flow"),
    ("image_footnote", "Source: the station."),
    ("text", "More between them."),
    ("image", figure("natural_image", "", "A pump.")),
    ("text", "And more."),
    ("image_block", 2),
    ("image", figure("natural_image", "", "The first panel.")),
    ("image", figure("natural_image", "", "The second panel.")),
    ("image_caption", "Figure 2: Two panels"),
    ("ref_text", "Pumps, 1990."),
    ("ref_text", "Valves, 1991."),
    ("page_footnote", "A note."),
    ("aside_text", "Draft"),
    ("footer", "North station"),
    ("page_number", "7"),
]


def laid_out():
    top = 20
    for at, (kind, content) in enumerate(BLOCKS):
        is_container = isinstance(content, int)
        bottom = top + (content * 32 - 4 if is_container else 28)
        yield kind, (100, top, 990 if is_container else 400 + 18 * at, bottom), content
        top += 0 if is_container else 32


def answer(request):
    if "Layout" in request.prompt:
        form = "<|box_start|>{} {} {} {}<|box_end|><|ref_start|>{kind}<|ref_end|><|rotate_up|>\n"
        return "".join(form.format(*box, kind=kind) for kind, box, _ in laid_out())
    width = request.image.width / PICTURE.width * 1000
    found = min(laid_out(), key=lambda each: abs(each[1][2] - 100 - width))[2]
    return figure("natural_image", "", "Both panels.") if isinstance(found, int) else found


@pytest.fixture
def ours(server):
    server.answer = answer
    return parse_file(scan_of(PICTURE, 200), server_url=server.url, images=True)


@pytest.fixture
def theirs(server):
    """MinerU's steps from the model's answers to its document, without those that need its small models."""
    server.answer = answer
    client = MinerUClient("http-client", server_url=server.url, image_analysis=True, enable_table_formula_eq_wrap=True)
    pages = layout._convert_vlm_results_to_model_list([client.two_step_extract(PICTURE)])
    for block in pages[0]:  # MinerU 4 takes no "algorithm" from the model, but makes one of code with mathematics
        block["type"] = block["type"].replace("algorithm", "code")
    layout._normalize_xhigh_vlm_blocks(pages)
    found_title = [[{"label": "doc_title", "bbox": [0, 0, PICTURE.width, PICTURE.height // 10]}]]
    normalization._apply_layout_title_split(pages, found_title, [PICTURE.size])
    attach_visual_block_images(pages, [{"img_pil": PICTURE.convert("RGB"), "scale": 200 / 72}])
    normalization._normalize_pdf_model_list(pages)
    metadata = {"file_suffix": "pdf", "producer": {"name": "mineru", "version": "4"}}
    return model_json_to_middle_json(ModelJson(pages=pages, page_index_map=[0], metadata=metadata))


def alike(value):
    """Images differ in name, texts in their spaces, and boxes in their rounding: all of them are even."""
    if isinstance(value, list):
        return list(map(alike, value))
    if isinstance(value, dict):
        return {
            name: [at + at % 2 * (at > 1) for at in each] if name == "bbox" else alike(each)
            for name, each in value.items()
        }
    if isinstance(value, str):
        return re.sub(r"data:image/[\w;,/+=]+|images/[\w.-]+", "IMAGE", " ".join(value.split()))
    return value


def test_the_content_lists_agree(ours, theirs):
    expected = render_content_list(theirs)
    for entry in expected:
        if entry["type"] == "equation":  # MinerU 2.5, whose layout this is, has delimiters and no image
            entry["text"] = f"$$\n{entry['text']}\n$$"
            del entry["img_path"]
    found = json.loads(document_files("a", ours.markdown, ours.pages, "2.5")[1]["a_content_list.json"])
    assert len(found) == 20
    assert alike(sorted(found, key=lambda each: each["bbox"][1])) == alike(expected)


def test_the_structured_contents_agree(ours, theirs):
    files = document_files("a", ours.markdown, ours.pages, "4")[1]
    (found,), (expected,) = (
        json.loads(files["structured_content.json"])["pages"],
        render_structured_content(theirs)["pages"],
    )
    assert "equation_inline" in files["middle_json.json"]
    for block in expected["blocks"]:
        if block["type"] == "equation":  # we cut no image of one
            del block["image_source"]
    assert alike(found["blocks"]) == alike(expected["blocks"])


def test_the_markdown_keeps_formulas_fences_once_and_puts_a_caption_under_its_panels(ours):
    assert "<td>x $a^2$ y</td>" in ours.markdown and "\n\n```python\nfor x in y:\n    z()\n```\n\n" in ours.markdown
    assert "<tr><td>2020</td><td>4</td></tr>" in ours.markdown
    assert "````" not in ours.markdown and re.search(r"(?s)(!\[\].*){4}Figure 2: Two panels", ours.markdown)


def test_no_tag_takes_a_cells_words_with_it():
    ((cell,),) = parse_table(
        "<table><tr><td><text>a</text> <mi>b</mi> <eq>c<d</eq><script>e</script></td></tr></table>"
    ).rows
    assert cell.html == "a b $c&lt;d$"
