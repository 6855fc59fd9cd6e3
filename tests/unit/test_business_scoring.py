"""The measures of business documents, on readings whose faults are known."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks import trees
from benchmarks.accuracy import confidence, plot
from benchmarks.accuracy.flags import is_flagged, is_flagged_for_text
from benchmarks.accuracy.measuring import Result, result_of, with_options, worse_than
from benchmarks.accuracy.readers import Cache
from benchmarks.accuracy.readings import Reading
from benchmarks.accuracy.sets import SETS
from benchmarks.scoring import business, reported, statements, tables, values
from benchmarks.scoring.grid import grid_of
from mineru_spark.core.errors import Code
from mineru_spark.core.labels import Status
from mineru_spark.core.records import Block, Cell, Document, Error, Field, PageRow

ROWS = [["", "2031", "2030"], ["Sales", "$1,200", "$ 950"], ["Rent", "(40)", "—"], ["", "1,160", "950"]]
NAMES = "Land Plant Stock Cash Loans Wages Rent Tax Fees Grants Fuel Freight Post Repairs Power Water Travel Audit"
LONG = [["Item", "A", "B", "C"], *([name, f"{n}1", f"{n}2", f"{n}3"] for n, name in enumerate(NAMES.split(), 1))]


def html(rows):
    return f"<table>{''.join('<tr><td>' + '</td><td>'.join(row) + '</td></tr>' for row in rows)}</table>"


def document(rows=(), *, sure=None, code=None, fields=()):
    """One page with one table, whose numbers are all typed."""
    error, status = code and Error.of(code, ""), Status.PARTIAL if code else Status.OK
    blocks = [Block(type="table", block_id="b", content=html(rows), confidence=sure)] if rows else []
    cells = [
        Cell("t", y, x, text=text, number=statements.signed_number(text), block_id="b")
        for y, row in enumerate(rows)
        for x, text in enumerate(row)
    ]
    pages = [PageRow(0, status, error)]
    return Document(None, 1, status, error, "", None, "", None, pages, blocks, [], cells, list(fields))


def labelled(folder, name, **line):
    (folder / name).write_text(json.dumps({"file": "a.pdf", **line}))
    return folder / "a.pdf"


def changed(rows, y, row):
    return [*rows[:y], row, *rows[y + 1 :]]


@pytest.mark.parametrize(
    ("text", "number"),
    [("$ 624", 624), ("$(1,234)", -1234), ("(3.2)%", -3.2), ("-7 %", -7), ("1 2", None), ("1-3", None), ("—", None)],
)
def test_signed_numbers(text, number):
    assert statements.signed_number(text) == number


@pytest.mark.parametrize(
    ("found", "right"),
    [
        (ROWS, [True, True, True]),
        (changed(ROWS, 1, ["Sales", "$", "1,200", "$", "950"]), [True, True, True]),
        (changed(ROWS, 1, ["Sales", "950", "1,200"]), [False, True, True]),
        (changed(ROWS, 2, ["Rent", "40", ""]), [True, False, True]),
        (changed(ROWS, 3, ["Rent", "1,160", "950"]), [True, True, False]),
        ([row[1:] for row in ROWS], [False, False, True]),
    ],
)
def test_a_row_needs_its_label_and_its_signed_numbers_in_order(found, right):
    assert statements.rows_right(ROWS, statements.rows_of_texts(found)) == right


def test_a_statement_is_scored_through_its_typed_cells_and_a_peers_through_markdown(tmp_path):
    pdf, kind = labelled(tmp_path, "tables.jsonl", rows=ROWS), SETS["statements"]
    untyped = document(ROWS)
    untyped.cells[5].number = None
    sound, wrong = (result_of(kind, tmp_path, pdf, each) for each in (document(ROWS), untyped))
    assert (sound.wrong_while_ok, wrong.wrong_while_ok, wrong.scores["f1"]) == (False, True, 1)
    assert worse_than(kind, wrong, sound) == {"rows": (1, 2 / 3)}
    assert not worse_than(kind, sound, wrong)
    markdown = "||2031|2030|\n|-|-|-|\n|**Sales**|$1,200|$<br>950|\n|Rent|(40)|—|\n||1,160|950|"
    assert kind.score(tmp_path, pdf, Reading.of_pages([markdown])) == sound.scores


@pytest.mark.parametrize(
    ("found", "right"),
    [
        (LONG, True),
        (changed(LONG, 0, ["", "A", "B", "C"]), True),
        ([row[1:] for row in LONG], False),
        (changed(changed(LONG, 17, ["Travel", "171", "172", "183"]), 18, ["Audit", "181", "182", "173"]), False),
        (changed(LONG, 18, ["", "181", "182", "183"]), False),
        (LONG[:9], False),
    ],
)
def test_a_table_is_right_if_it_is_close_and_no_number_is_in_a_wrong_row(found, right):
    assert tables.is_right(grid_of(found), [grid_of(ROWS), grid_of(LONG)]) is right


def test_no_table_is_right_where_there_is_none():
    assert not tables.is_right(grid_of(ROWS), [])


@pytest.mark.parametrize(
    ("text", "fused"),
    [("$5.00 $ 10.00", True), ("Terms: Net 30 Buyer:", True), ("Time: 6:30-7:00", False), ("Total: $5.00", False)],
)
def test_fused_cells(text, fused):
    assert values.is_fused(text) is fused


def test_orders_count_fused_cells_only_on_ok_pages_and_forgive_a_clipped_name(tmp_path):
    pdf = labelled(tmp_path, "labels.jsonl", contract_number="12-1", advertiser="Friends of the Harbour")
    fields = [Field(value="12/1"), Field(value="FRIENDS OF THE HARB")]
    documents = [
        document([["$1 $2"]], fields=fields),
        document([["$1", "$2"]], fields=[Field(value="12-1 May")]),
        document([["$1 $2"]], code=Code.NEEDS_MODEL),
        document(code=Code.NEEDS_MODEL),
    ]
    total = SETS["tv-orders"].total([result_of(SETS["tv-orders"], tmp_path, pdf, each).scores for each in documents])
    expected = {"ok_pages_fused": 0.5, "flagged": 0.5, "contract_number": 0.25, "advertiser": 0.25}
    assert {name: total[name] for name in expected} == expected


def test_a_form_read_as_a_table_costs_nothing_but_prose_read_as_one_does():
    form = [["Order no.", "A-17"], ["Terms", "Net 30"]]
    truth = {"tables": [html(ROWS)], "forms": [form]}
    assert business.cell_f1(truth, [grid_of(ROWS), grid_of(form)]) == 1
    assert business.cell_f1(truth, [grid_of(ROWS), grid_of([["Dear Ana", "3 May"], ["Yours", "Tom"]])]) < 0.9
    counts = business.pair_counts(form, [("ORDER NO", "A-17"), ("Terms", "Net"), ("Date", "")])
    assert counts == {"pairs": 2, "pairs_found": 2, "pairs_right": 1}


def test_typed_values_must_be_there_and_others_must_not():
    line = {"values": [-150, "2031-03-04"], "not_values": [150]}
    typed = ([-150.0, "2031-03-04"], [-150.0], [-150.0, 150.0, "2031-03-04"])
    assert [reported.has_values(line, each) for each in typed] == [True, False, False]


def test_a_file_that_names_its_pipeline_is_read_with_that(tmp_path):
    pdf = labelled(tmp_path, "expected.jsonl", options={"pipeline": "ocr"})
    given = {"mode": "text", "pipeline": "granite-docling"}
    assert with_options(SETS["reported-2"], [pdf], given) == {pdf: {"pipeline": "ocr"}}


def test_an_unread_picture_is_a_flag_but_no_doubt_of_the_text():
    documents = [document(code=code) for code in (None, Code.UNREAD_PICTURE, Code.NEEDS_MODEL)]
    assert [is_flagged(each.pages[0]) for each in documents] == [False, True, True]
    assert [is_flagged_for_text(each.pages[0]) for each in documents] == [False, False, True]
    scores = [result_of(SETS["receipts"], Path(), Path(), each).scores for each in documents]
    assert SETS["receipts"].total(scores) == {"text_in_doubt": pytest.approx(1 / 3)}


def test_confidence_is_set_against_what_is_right(tmp_path):
    pdf, kind = labelled(tmp_path, "tables.jsonl", rows=ROWS), SETS["statements"]
    documents = [document(ROWS, sure=0.99), document(ROWS[:2], sure=0.3), document(ROWS[:3], sure=0.96), document()]
    results = [result_of(kind, tmp_path, pdf, each) for each in documents]
    verdicts = [(each.confidence, each.is_right) for each in confidence.table_verdicts(kind, results)]
    assert verdicts == [(0.99, True), (0.3, False), (0.96, False)]
    points = confidence.sweep(results)
    assert list(dict.fromkeys(points)) == [(0, 0.75), (0.25, 0.5), (0.5, 0.25), (0.75, 0.25)]
    doubted = replace(results[3], document=document(code=Code.NEEDS_MODEL))
    assert confidence.shares_at(0, [doubted, Result(pdf, document(code=Code.UNREAD_PICTURE), {}, True)]) == (0.5, 0.5)
    plot.draw([plot.Curve("statements", points, points[1], {"liteparse": 0.5})], tmp_path / "plot.svg")
    assert "liteparse" in (tmp_path / "plot.svg").read_text()


def test_a_cached_reading_serves_until_its_file_changes(tmp_path):
    files, asked = [tmp_path / "a.pdf", tmp_path / "b.pdf"], []

    def read(some):
        asked.extend(file.name for file in some)
        return [{"text": file.read_text()} for file in some]

    for texts in (("one", "two"), ("one", "three")):
        for file, text in zip(files, texts, strict=True):
            file.write_text(text)
        assert tuple(each["text"] for each in Cache(tmp_path / "cache", "set").records("peer", files, read)) == texts
    assert asked == ["a.pdf", "b.pdf", "b.pdf"]


def test_a_module_runs_on_the_copy_that_has_another_judge(tmp_path, monkeypatch):
    root, judge = tmp_path / "root", tmp_path / "other"
    (root / trees.JUDGE).mkdir(parents=True)
    (root / trees.JUDGE / "judge.json").write_text("shipped")
    (root / "mineru_spark" / "__init__.py").touch()
    (root / "show.py").write_text(
        "import mineru_spark as m; print(open(m.__path__[0] + '/layout/judge/judge.json').read())"
    )
    judge.mkdir()
    (judge / "judge.json").write_text("other")
    monkeypatch.setattr(trees, "ROOT", root)
    assert trees.run_module(trees.with_judge(judge, tmp_path / "copy"), "show").strip() == "other"
    assert (root / trees.JUDGE / "judge.json").read_text() == "shipped"
