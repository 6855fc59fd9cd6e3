"""Rows that a release's lazy steps gave, and the caller saved, go through the remaining steps."""

import pytest

import mineru_spark as ms
from tests.support.page_rows import RUNNING_HEADER, SAVED


@pytest.mark.parametrize("release", sorted(folder.name for folder in SAVED.iterdir()))
def test_saved_rows_become_documents(spark, release):
    exploded, parsed = (
        spark.read.parquet(str(SAVED / release / f"{step}.parquet")) for step in ("explode_pages", "parse_pages")
    )
    for pages, is_timed in ((ms.parse_pages(exploded, mode="text"), True), (parsed, False)):
        documents = {row.doc_id: row for row in ms.assemble_documents(pages).collect()}
        report = documents["report.pdf"]
        assert (len(documents), report.status, documents["bad.pdf"].error.code) == (6, "ok", "not_pdf")
        assert "after dusk" in report.markdown and RUNNING_HEADER not in report.markdown
        assert "950" in report.blocks[-1].content
        assert [page.cpu_seconds is not None for page in report.pages] == [is_timed] * 3
