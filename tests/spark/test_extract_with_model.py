"""A language model's answers in an output: each is paid for once, and goes with its document."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

import mineru_spark as ms
from tests.support.invoices import invoice_pdf, invoice_values
from tests.support.pdfs import folder_of
from tests.support.server import Status

KEY = "sk-0123456789abcdef"


@pytest.mark.slow
def test_answers_are_paid_for_once_and_failures_are_tried_again(spark, tmp_path, server):
    files = {"a.pdf": invoice_pdf(0), "copy.pdf": invoice_pdf(0), "b.pdf": invoice_pdf(1)}
    run = ms.parse(ms.read_pdfs(spark, folder_of(tmp_path / "in", files)), tmp_path / "out", mode="text")
    a, b = (invoice_values(seed)["berth"] for seed in (0, 1))
    answers, server.key = tmp_path / "out/_extractions/records/answers", KEY

    def point(request):
        return json.dumps({"berth": "".join(re.findall(r"Quay:\s+(\w+)", request.prompt))})

    def extract():
        schema = "berth STRING, total DOUBLE"
        return ms.extract(run, schema, server_url=server.url, api_key=KEY, min_confidence=1).summary

    def cited():
        rows = run.citations("records").where("field = 'berth'").collect()
        return {Path(row.doc_id).name: (row.value, row.source) for row in rows}

    server.answer = lambda request: Status(400, body=f"No, {KEY}.") if b in request.prompt else point(request)
    with pytest.warns(RuntimeWarning, match="1 requests failed"):
        summary = extract()
    assert (summary.requests, summary.requests_failed, summary.prompt_tokens) == (2, 1, 10)
    assert KEY not in summary.to_json()

    server.answer, server.requests = point, []
    ms.correct(run, "records", [{"file": "a.pdf", "total": "5.55"}])
    assert not server.requests and cited()["a.pdf"] == (a, "model") and cited()["b.pdf"][1] != "model"
    assert (extract().requests, len(server.requests)) == (1, 1)
    assert cited() == {"a.pdf": (a, "model"), "copy.pdf": (a, "model"), "b.pdf": (b, "model")}

    assert len(list(answers.glob("*.parquet"))) == 2
    ms.maintain(spark, tmp_path / "out")
    assert len(list(answers.glob("*.parquet"))) == 1
    (tmp_path / "in/b.pdf").unlink()
    ms.forget(spark, tmp_path / "out", str(tmp_path / "in/b.pdf"))
    assert sorted(pd.read_parquet(answers).answer) == [json.dumps(a), "null"]
    assert not any(KEY.encode() in each.read_bytes() for each in (tmp_path / "out").rglob("*.json"))
