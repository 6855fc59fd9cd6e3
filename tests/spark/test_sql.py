"""The SQL functions. tests/platforms runs these again on each Spark, and over Spark Connect."""

import pypdfium2 as pdfium
import pytest

import mineru_spark as ms
from tests.support.office import workbook
from tests.support.pdfs import EXAMPLES, marked_markdown, marked_pdf, text_pdf
from tests.support.running import wait_until
from tests.support.server import granite


@pytest.fixture
def sql(spark, model):
    rows = [("a", marked_pdf(1, 3)), ("b", marked_pdf(2, 1)), ("bad", b"<html>"), ("null", None)]
    spark.createDataFrame(rows, "path string, content binary").coalesce(1).createOrReplaceTempView("pdfs")
    ms.register(spark, **model, api_key="hunter2")
    return lambda query: [tuple(row) for row in spark.sql(query).collect()]


def test_null_gives_null_and_a_bad_file_an_error_value(sql, server):
    def answer(request):
        wait_until(lambda: server.most_documents >= 2)
        return granite(request)

    server.answer = answer
    assert sql("SELECT path, mineru_markdown(content) FROM pdfs") == [
        ("a", marked_markdown(1, 3)),
        ("b", marked_markdown(2, 1)),
        ("bad", None),
        ("null", None),
    ]
    assert len(server.requests) == 4 and server.most_documents == 2
    parsed = "SELECT mineru_parse(content, map('mode', 'text')) AS d FROM pdfs"
    assert sql(f"SELECT d IS NULL, d.error.code FROM ({parsed})") == [
        (False, "needs_model"),
        (False, "needs_model"),
        (False, "not_pdf"),
        (True, None),
    ]
    assert len(server.requests) == 4
    assert "hunter2" not in sql("EXPLAIN EXTENDED SELECT mineru_parse(content) FROM pdfs")[0][0]


def test_lateral_functions_keep_rows_with_their_files(sql, server):
    blocks = sql(
        "SELECT p.path, b.content, b.error.code FROM pdfs p, LATERAL mineru_blocks(p.content) b WHERE b.type != 'x'"
    )
    assert sorted(blocks) == [
        *(("a", f"Document 1 page {page}.", None) for page in range(3)),
        ("b", "Document 2 page 0.", None),
        ("bad", None, "not_pdf"),
    ]
    assert len(server.requests) == 4
    pages = sql(
        "SELECT p.path, g.page_index, g.page_pdf FROM pdfs p, LATERAL pdf_pages(p.content, map('page_range', '2-')) g"
    )
    assert [(index, len(pdfium.PdfDocument(bytes(pdf)))) for path, index, pdf in pages if path == "a"] == [
        (1, 1),
        (2, 1),
    ]
    assert sql("SELECT pdf_info(content).page_count FROM pdfs") == [(3,), (1,), (0,), (None,)]
    assert len(sql("SELECT page_index FROM pdfs, LATERAL pdf_pages(content)")) == 5
    assert len(sql("SELECT type FROM pdfs p, LATERAL mineru_blocks(p.content, map('page_range', '1'))")) == 3
    assert sql("SELECT pdf_info(content, map('max_document_pages', 2)).error.code FROM pdfs")[0] == ("too_large",)


def test_the_shape_of_ai_parse_document(sql, server):
    _, (good,), (bad,), (null,) = sql("SELECT mineru_ai_parse_document(content) FROM pdfs")
    (element,) = good.document.elements
    assert (element.type, element.content, tuple(element.bbox[0])) == (
        "text",
        "Document 2 page 0.",
        ([7, 7, 65, 14], 0),
    )
    assert (good.document.pages[0].id, good.error_status, null, len(server.requests)) == (0, None, None, 4)
    assert bad.error_status[0].error_message.startswith("not_pdf")


def test_the_options_of_ai_parse_document(sql):
    call = "SELECT mineru_ai_parse_document(content, map({})) FROM pdfs WHERE path = 'a'".format
    ((parsed,),) = sql(call("'version', '2.0', 'pageRange', '1,3', 'descriptionElementTypes', ''"))
    assert [page.id for page in parsed.document.pages] == [0, 2]
    with pytest.raises(Exception, match="Use parse with images=True"):
        sql(call("'imageOutputPath', '/Volumes/main/pages'"))


def test_options_may_differ_by_row_and_bad_ones_are_refused(spark, sql):
    rows = [(text_pdf(["One."], encrypt="x"), "x"), (text_pdf(["Two."], encrypt="y"), "y")]
    spark.createDataFrame(rows, "content binary, secret string").createOrReplaceTempView("locked")
    assert sql("SELECT mineru_markdown(content, map('password', secret)) FROM locked") == [("One.",), ("Two.",)]
    for key, message in (("mod", "Did you mean"), ("engine_python", "not taken from SQL")):
        with pytest.raises(Exception, match=message):
            sql(f"SELECT mineru_markdown(content, map('{key}', 'text')) FROM pdfs")


def test_every_way_in_gives_the_same_result(spark, sql, model, tmp_path):
    pdfs = ms.read_pdfs(spark, EXAMPLES)
    pdfs.createOrReplaceTempView("examples")
    run = ms.parse(pdfs, tmp_path / "out", **model)
    fields = ["markdown", "status", "title", "blocks"]
    blocks = run.blocks.orderBy("page_index", "block_index").collect()
    expected = sorted(
        (row.markdown, row.status, row.title, [block[1:] for block in blocks if block.doc_id == row.doc_id])
        for row in run.documents.collect()
    )
    for documents in (
        spark.sql("SELECT mineru_parse(content) AS d FROM examples").select("d.*"),
        pdfs.select(ms.parse_document("content", **model).alias("d")).select("d.*"),
        ms.assemble_documents(ms.parse_pages(ms.explode_pages(pdfs), **model)),
    ):
        assert sorted((*row[:3], list(map(tuple, row[3]))) for row in documents.select(*fields).collect()) == expected


def test_cells_of_an_office_file_and_the_error_of_a_bad_one(spark):
    files = [("book", workbook(May=[["Item", "Price"], ["Rope", 12.5], ["Tar", 3]])), ("bad", b"no")]
    spark.createDataFrame(files, "path string, content binary").createOrReplaceTempView("books")
    ms.register(spark, mode="text")
    query = "SELECT path, sum(c.number), max(c.error.code) FROM books b, LATERAL mineru_cells(b.content) c GROUP BY 1"
    assert sorted(map(tuple, spark.sql(query).collect())) == [("bad", None, "not_pdf"), ("book", 15.5, None)]
