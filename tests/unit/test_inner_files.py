"""The walk through the files inside a file, and the one document that `parse_file` makes of them."""

from hypothesis import given, settings
from hypothesis import strategies as st

from mineru_spark.core.options import Options
from mineru_spark.worker import inner_files
from mineru_spark.worker.inner_files import MAX_DEPTH, split_documents
from tests.support.containers import mail, pdf_with_attachments, zipped
from tests.support.pdfs import marked_markdown, marked_pdf
from tests.support.running import parse_file


def walked(content, **options):
    return {each.doc_id: each.source for each in split_documents(content, None, Options(**options), "x", "")}


def codes(sources):
    return [source.error and source.error.code for source in sources.values()]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(["a.txt", "a (2).txt", "b.zip", "b.zip!/a.txt", "../a.txt", "/a.txt"]), min_size=1))
def test_every_member_has_an_id_of_its_own(names):
    files = [(name, zipped({"a.txt": "Inner"}) if name == "b.zip" else "Text") for name in names]
    documents = split_documents(zipped(files), None, Options(), "x", "")
    assert len({each.doc_id for each in documents}) == 1 + len(names) + names.count("b.zip")
    assert all(each.doc_id.startswith(f"{each.source.parent_id}!/") for each in documents[1:])


def test_nesting_ends_at_the_limit_with_an_error_row():
    content = zipped({"a.txt": "Deep"})
    for _ in range(MAX_DEPTH + 5):
        content = zipped({"a.zip": content})
    assert codes(walked(content)) == [None] * (MAX_DEPTH + 1) + ["too_large"]


def test_nested_archives_share_the_limits(monkeypatch):
    large = zipped({"a.txt": "word " * 120_000})
    assert codes(walked(zipped({"a.zip": large, "b.zip": large}), max_file_mb=1)) == [None, None, None, "too_large"]
    monkeypatch.setattr(inner_files, "MAX_MEMBERS", 5)
    pair = zipped({"a.txt": "One", "b.txt": "Two"})
    assert codes(walked(zipped({"a.zip": pair, "b.zip": pair}))) == [None] * 4 + ["too_large"]


def test_one_file_gives_the_pages_inside_it_after_its_own_and_each_once(server, model):
    first, second = marked_pdf(1, 2), marked_pdf(2, 1)
    document = parse_file(mail("Hello.", {"a.pdf": first, "b.zip": zipped({"b.pdf": second, "c.pdf": first})}), **model)
    assert (document.status, document.metadata.subject) == ("ok", "Invoice 17")
    assert document.markdown == f"Hello.\n\n{marked_markdown(1, 2)}\n\n{marked_markdown(2, 1)}"
    assert [block.page_index for block in document.blocks] == [0, 1, 2, 3]
    assert [chunk.chunk_index for chunk in document.chunks] == [0, 1, 2]
    assert server.marks().total() == 3


def test_a_bad_member_makes_the_one_document_partial_and_is_named():
    document = parse_file(zipped({"a.txt": "Seven crates.", "b.pdf": "no PDF"}), mode="text")
    assert (document.status, document.markdown) == ("partial", "Seven crates.")
    assert document.error.message.startswith("b.pdf: ")


def test_an_e_invoices_xml_is_a_document_but_no_page_of_the_invoice():
    invoice = pdf_with_attachments({"factur-x.xml": '<?xml version="1.0"?><Invoice><ID>17</ID></Invoice>'})
    assert [source.file_type for source in walked(invoice).values()] == ["pdf", "xml"]
    document = parse_file(invoice, mode="text")
    assert (document.status, document.page_count, document.markdown) == ("ok", 1, "The files are attached.")
