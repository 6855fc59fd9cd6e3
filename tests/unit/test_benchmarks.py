import asyncio

import pytest

from benchmarks.generated.documents import document
from benchmarks.scoring import dpbench, figures, generated, readoc, reported
from benchmarks.scoring.markup import plain
from benchmarks.speed import simulator
from benchmarks.speed.agreement import agreement
from mineru_spark.core.records import Block


def test_agreement_counts_repeats_and_missing_files():
    assert agreement({"a": r"x \frac y"}, {"a": r"y \frac x"}) == (1, 1)
    assert agreement({"a": "x x x y"}, {"a": "x y"}) == (1, pytest.approx(2 / 3))
    assert agreement({"a": "x", "b": "y"}, {"a": "x"}) == (0.5, 0.5)


def test_the_simulator_lets_a_request_join_a_running_batch():
    async def order_of_answers():
        accelerator, answered = simulator.Accelerator(scale=0.01), []

        async def ask(name, tokens):
            await accelerator.generate(100, tokens)
            answered.append(name)

        working, long = asyncio.create_task(accelerator.work()), asyncio.create_task(ask("long", 1000))
        await ask("short", 5)
        await ask("late", 5)
        await long
        working.cancel()
        return answered

    assert asyncio.run(order_of_answers()) == ["short", "late", "long"]


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("**bold** *thin* _thin_ ***both*** **a *b* c**", "bold thin thin both a b c"),
        (r"[the **map**](https://example.org/a_(b)) and 2\*3\*4", "the map and 2*3*4"),
        ('<tr><th><b>a</b></th><th><a href="x">b</a></th></tr>', "<tr><td>a</td><td>b</td></tr>"),
        ("| **a** | b |\n|---|---|", "<table><tr><td>a</td><td>b</td></tr></table>"),
    ],
)
def test_marks_are_removed(markdown, expected):
    assert plain(markdown) == expected


@pytest.mark.parametrize("text", ["a_b_c, 2 * 3 * 4", "<td>*8</td><td>*6</td>", "```\n*a* \\.\n```", "~~struck~~"])
def test_what_only_looks_like_a_mark_stays(text):
    assert plain(text) == text


def test_styles_cost_no_points_on_dpbench():
    truth = "# Tides\n\nHigh water\n\n<table><tr><td>Port</td></tr></table>"
    styled = "# Tides\n\n**High** [water](https://example.org)\n\n<table><tr><th><i>Port</i></th></tr></table>"
    assert dpbench.scores(truth, styled)["overall"] == 1


def test_the_readoc_scorer_sees_order_and_parents_but_not_numbering_or_code():
    truth = "# Tides\n\n## 1Springs\n\none two\n\n### Neaps"
    assert readoc.scores(truth, truth) == {"words": 1, "headings": 1}
    assert readoc.scores(truth, "## Tides\n### I. SPRINGS\n```\n# comment\n```\n#### 1.1 Neaps")["headings"] == 1
    assert readoc.scores(truth, truth.replace("###", "##"))["headings"] == pytest.approx(2 / 3)
    assert readoc.scores(truth, truth.replace("one two", "two one"))["words"] == pytest.approx(0.8)


def test_a_reported_file_needs_all_that_is_present_and_nothing_absent():
    line = {"present": ["fare is 16", "example.org"], "absent": ["14"]}
    right = "The [fare is **16**](https://example.org)"
    assert [reported.is_right(line, text) for text in (right, "fare is 16", f"{right} 14")] == [True, False, False]


def test_a_seed_gives_one_document_whose_scores_fall_when_its_cells_fuse():
    truth = document(5).markdown
    assert truth == document(5).markdown != document(11).markdown
    form = "<table><tr><td>Due date:</td><td>soon</td></tr></table>"
    assert generated.scores(truth, truth + form)["cells"] == 1
    assert generated.scores(truth, truth.replace("</td><td>", " "))["cells"] < 0.5


@pytest.mark.parametrize(
    ("ours", "theirs", "extra", "lacking"),
    [
        ("291,09954,425", "291,099  54,425", ["291,09954,425"], ["291,099", "54,425"]),
        ("37 499 96", "37,499.96", ["37", "499", "96"], ["37,499.96"]),
        ("7", "7 7", [], ["7"]),
        ("by 0.42", "by −0.42", [], ["-0.42"]),
        ("in 2019¹ and 2019<sup>2</sup>, H₂O", "in 20191 and 2019 2, H2O", [], []),
        ("2010-11, - 5.", "2010-\n11, −5", [], []),
    ],
)
def test_numbers_that_differ(ours, theirs, extra, lacking):
    assert [list(side) for side in figures.differences(ours, theirs)] == [extra, lacking]


def test_numbers_come_from_cells_and_struck_words_but_not_from_markup():
    table = Block(type="table", content='<table><tr><td colspan="9">1</td><td>2&#x27;</td></tr></table>')
    text = Block(content="4", markdown="~~3~~ [4](https://example.org/8)")
    assert not any(figures.differences(figures.text_of([table, text]), "1 2 3 4"))
