"""A review of a real output, through its server."""

import json
from decimal import Decimal
from pathlib import Path

import httpx
import pytest

import mineru_spark as ms
from mineru_spark.spark.api import review as api
from tests.support.containers import zipped
from tests.support.invoices import invoice_pdf
from tests.support.pdfs import folder_of
from tests.support.reviewing import in_background


@pytest.mark.long
def test_decisions_are_stored_beside_a_writer_and_a_restart_goes_on(spark, tmp_path, monkeypatch):
    inner = invoice_pdf(0)
    files = {"a.zip": zipped({"inner.pdf": inner}), "copy.pdf": inner, "b.pdf": invoice_pdf(1), "bad.pdf": b"no PDF"}
    run = ms.parse(
        ms.read_pdfs(spark, folder_of(tmp_path / "in", files), file_types="all"), tmp_path / "out", mode="text"
    )
    ms.extract(run, "total DECIMAL(12,2)", name="bills", min_confidence=1)

    gather, results = api.gathered, []

    def gathered_from_replaced_files(*arguments):
        """The rows as they were listed just before another run replaced the files of `blocks`."""
        rows = gather(*arguments)
        monkeypatch.undo()
        for file in (tmp_path / "out/blocks").glob("*.parquet"):
            file.rename(file.with_name(f"new-{file.name}"))
        return rows

    def review(announce):
        results.append(api.review(ms.open_output(spark, tmp_path / "out"), "bills", 0, announce))

    monkeypatch.setattr(api, "gathered", gathered_from_replaced_files)
    with (
        run.writing(),
        in_background(review) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=120) as client,
    ):
        shown = [client.get(f"documents/{at}").json()["document"] for at in range(4)]
        names = [Path(each["doc_id"]).name for each in shown[:3]]
        assert (names[0], sorted(names[1:]), shown[3]) == ("bad.pdf", ["b.pdf", "inner.pdf"], None)
        at = names.index("inner.pdf")
        assert client.get(f"documents/{at}/pages/0").json()["picture"]
        for position, text in ((0, "1"), (at, "7.70"), (names.index("b.pdf"), "9")):
            decision = {"action": "type", "path": "total", "text": text, "version": 0}
            client.post(f"documents/{position}", content=json.dumps(decision)).raise_for_status()
        client.post("undo").raise_for_status()
    assert results[0].decisions == 2 and "Another run is writing" in str(results[0])

    with in_background(review) as url:
        view = httpx.get(f"{url}current", trust_env=False, timeout=120).json()
        assert (Path(view["document"]["doc_id"]).name, view["in_doubt"]) == ("b.pdf", 1)
    totals = {Path(row.doc_id).name: row.total for row in run.records("bills").where("NOT needs_review").collect()}
    assert totals == {"bad.pdf": 1, "inner.pdf": Decimal("7.70"), "copy.pdf": Decimal("7.70")}
