"""The pipeline for any model that answers with Markdown."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mineru_spark as ms
from mineru_spark.models.markdown import blocks_of
from tests.support.pdfs import EXAMPLES, marked_pdf
from tests.support.running import parse_file
from tests.support.server import Cut

ANSWER = r"""# Pumps

The **power** is $P_a * q_b$, not $5 or $6, in List<T>.
$$
P = \rho g

H
$$

Table 1: Readings

| Pump | Flow |
|---|---|
| A & B | $x<2$ |

<table><tr><td>a</td>

<td>b</td></tr></table>

1. First
   - Inner
2. Second

```sh
echo $A$B
```

![A pump](pump.png)

Figure 1: The pump
"""
REPORT = (EXAMPLES / "pump-report.pdf").read_bytes()


@pytest.fixture
def parse(server):
    def parse(answer, pdf=marked_pdf(1, 1), **options):  # noqa: B008
        server.answer = answer if callable(answer) else lambda _: answer
        return parse_file(pdf, pipeline="markdown", server_url=server.url, **options)

    return parse


@pytest.mark.parametrize(
    "wrapping", ["{}", "````markdown\n{}\n````", "<think>Hm.</think>\n---\nis_table: False\n---\n{}"]
)
def test_markdown_becomes_typed_blocks(parse, wrapping):
    document = parse(wrapping.replace("{}", ANSWER))
    assert [(block.type, block.content) for block in document.blocks] == [
        ("title", "Pumps"),
        ("text", r"The power is \(P_a * q_b\), not $5 or $6, in List<T>."),
        ("equation", "P = \\rho g\n\nH"),
        ("table_caption", "Table 1: Readings"),
        (
            "table",
            "<table><tr><th>Pump</th><th>Flow</th></tr><tr><td>A &amp; B</td><td><eq>x&lt;2</eq></td></tr></table>",
        ),
        ("table", "<table><tr><td>a</td>\n\n<td>b</td></tr></table>"),
        ("list_item", "1. First"),
        ("list_item", "• Inner"),
        ("list_item", "2. Second"),
        ("code", "echo $A$B"),
        ("image", "A pump"),
        ("image_caption", "Figure 1: The pump"),
    ]
    assert document.status == "ok" and "Readings\n\n<table><tr><th>" in document.markdown
    assert "1. First\n   - Inner\n2. Second" in document.markdown and document.markdown.endswith("The pump")


@given(
    st.lists(st.sampled_from(["word", " ", "\n", "\n\n", "- ", "# ", "> ", "*", "$", "$$", "`", "\\(", "\\)", "    "]))
)
def test_no_word_is_lost(pieces):
    answer = "x " + "".join(pieces).replace("```", "`")
    assert sum((block.content or "").count("word") for block in blocks_of(answer)) == answer.count("word")


def test_a_request_has_the_prompt_and_only_openais_fields(parse, server):
    parse("Text.", prompt="OCR:")
    parse("Text.", prompt="")
    assert [request.prompt for request in server.requests] == ["OCR:", ""]
    assert set(server.requests[0].body) == {"messages", "model", "temperature"}
    fingerprints = {
        ms.Options.of({"pipeline": "markdown", "model": "a/b", "prompt": each}).fingerprint()
        for each in (None, "", "a")
    }
    assert len(fingerprints) == 3


@pytest.mark.parametrize(("answer", "code"), [(Cut("Some"), "truncated"), ("Again and again. " * 60, "repetition")])
def test_an_answer_that_runs_on_is_tried_again_and_flagged(parse, server, answer, code):
    assert (parse(answer).pages[0].error.code, len(server.requests)) == (code, 2)


def test_only_what_is_in_doubt_goes_to_the_model(parse, server):
    document = parse(r"$P = \frac{a}{b}$", REPORT)
    assert (document.status, len(server.requests)) == ("ok", 1) and "$$\nP = \\frac{a}{b}\n$$" in document.markdown


@pytest.mark.parametrize(("flow", "status"), [("42.0", "ok"), ("42.8", "partial")])
def test_a_tables_numbers_are_checked_against_the_page(parse, flow, status):
    document = parse(f"| Pump | Flow |\n|-|-|\n| P-101 | {flow} |", REPORT, mode="vlm", page_range="1")
    assert document.pages[0].status == status and document.blocks[0].text_agreement < 0.2


@pytest.mark.parametrize(
    ("options", "message"), [({"pipeline": "markdown"}, "needs model or"), ({"prompt": "a"}, "takes no")]
)
def test_options_that_do_not_fit_are_refused(options, message):
    with pytest.raises(ms.UsageError, match=message):
        ms.Options.of(options)
