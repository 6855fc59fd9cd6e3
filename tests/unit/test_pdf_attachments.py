"""The files inside a PDF, and XML files."""

import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf.generic import ByteStringObject, StreamObject

from mineru_spark.formats import xml_text
from tests.support.containers import faults_of, files_of, opened, pdf_with_attachments, refusal, texts_of
from tests.support.kinds import pdf_object
from tests.support.pdfs import changed, text_pdf
from tests.support.running import parse_file

INVOICE = '<?xml version="1.0" encoding="{}"?>\r\n<!-- ``` -->\r\n<Invoice>\t<To>Müller  &amp; Co €</To></Invoice>\r\n'


def with_files(files, places):
    """`files` are pairs of a name and a deflated stream. `places` says where each is named."""

    def change(writer):
        described = []
        for name, packed in files:
            stream = StreamObject()
            stream.set_data(packed)
            stream.update(pdf_object({"Filter": "/FlateDecode"}))
            described.append(writer._add_object(pdf_object({"F": name, "EF": {"F": writer._add_object(stream)}})))
        if "tree" in places:
            kids = [{"Names": [f"<0>{number}", each]} for number, each in enumerate(described)]
            writer.root_object.update(pdf_object({"Names": {"EmbeddedFiles": {"Kids": kids}}}))
        if "associated" in places:
            writer.root_object.update(pdf_object({"AF": described}))
        if "page" in places:
            pins = [{"Subtype": "/FileAttachment", "Rect": [0, 0, 9, 9], "FS": each} for each in described]
            writer.pages[0].update(pdf_object({"Annots": pins}))

    return changed(text_pdf(["Cover."]), change)


@pytest.mark.parametrize("places", ["tree", "associated", "page", "tree associated page"])
def test_each_file_comes_once_wherever_it_is_named(places):
    files = [("a.txt", b"One"), ("a.txt", b"Two"), ("請求書.txt", b"One")]
    found = opened(with_files([(name, zlib.compress(data)) for name, data in [*files, files[0]]], places))
    assert (files_of(found), found.source.page_count) == (files, 1)


def test_a_name_in_unmarked_utf8_is_read():
    pdf = with_files([(ByteStringObject("Müller.txt".encode()), zlib.compress(b"One"))], "tree")
    assert files_of(opened(pdf)) == [("Müller.txt", b"One")]


def test_a_portfolios_files_of_any_kind_follow_its_cover():
    pdf = pdf_with_attachments({"a.pdf": text_pdf(["First."]), "b.txt": "Second."}, ["Cover."], portfolio=True)
    document = parse_file(pdf, mode="text")
    assert (document.status, document.markdown) == ("ok", "Cover.\n\nFirst.\n\nSecond.")


def test_the_password_opens_the_attachments_too():
    pdf = changed(pdf_with_attachments({"a.txt": "One"}), lambda writer: writer.encrypt("pear"))
    assert files_of(opened(pdf, password="pear")) == [("a.txt", b"One")]


def test_a_file_that_is_cut_off_is_one_error():
    packed = zlib.compress(bytes(range(256)) * 9)
    files = [("cut", packed[:-20]), ("no checksum", packed[:-4])]
    assert faults_of(opened(with_files(files, "tree"))) == ["corrupt", None]


@pytest.mark.parametrize(("names", "limit"), [("ab", {"max_members": 1}), ("aa", {"max_unpacked_bytes": 1500})])
def test_attachments_past_a_limit_leave_the_pages_readable_and_are_flagged(names, limit):
    found = opened(with_files([(name, zlib.compress(bytes(1000))) for name in names], "tree"), **limit)
    assert (found.source.gap.code, len(found.windows)) == ("too_large", 1)


def test_a_range_past_the_cover_still_reaches_the_files():
    inner = changed(text_pdf(["First."]), lambda writer: writer.add_page(writer.pages[0]))
    assert parse_file(pdf_with_attachments({"a.pdf": inner}), mode="text", page_range="2").markdown == "First."


@pytest.mark.parametrize(
    ("declared", "written"),
    [("UTF-8", "utf-8"), ("UTF-8", "utf-8-sig"), ("UTF-16", "utf-16"), ("utf-16", "utf-8"), ("ISO-8859-15", "l9")],
)
def test_xml_is_decoded_as_it_declares_and_kept_unchanged(declared, written):
    found = opened(INVOICE.format(declared).encode(written), "ATT00001.bin")
    assert (found.source.file_type, texts_of(found)) == ("xml", [INVOICE.format(declared)])


def test_the_documents_block_has_the_xml_unchanged():
    document = parse_file(INVOICE.format("UTF-8").encode(), mode="text")
    assert (document.status, [block.content for block in document.blocks]) == ("ok", [INVOICE.format("UTF-8")])


@settings(max_examples=30, derandomize=True)
@given(st.integers(1, len(INVOICE) - 3))
def test_xml_that_is_cut_off_is_refused(length):
    assert refusal(INVOICE.format("u8")[:length].encode(), "a.xml").code in ("corrupt", "not_pdf")


def test_no_entity_is_loaded_or_expanded(tmp_path):
    (other := tmp_path / "other.txt").write_text("<broken")
    text = f'<!DOCTYPE a [<!ENTITY b SYSTEM "{other.as_uri()}"><!ENTITY c "<broken">]><a>&b;&c;</a>'
    assert texts_of(opened(text.encode(), "a.xml")) == [text]


@pytest.mark.parametrize(
    ("root", "extension"),
    [
        ('<html xmlns="http://www.w3.org/1999/xhtml"/>', "xml"),
        ('<!DOCTYPE svg PUBLIC "a" "b"><svg/>', "xml"),
        ('<?mso-application a?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"/>', "xml"),
        ("<Error><Code>AccessDenied</Code></Error>", ""),
        ("<Fault/>", "pdf"),
    ],
)
def test_pages_drawings_sheets_and_a_servers_errors_are_no_xml_documents(root, extension):
    assert xml_text.identify(b'<?xml version="1.0"?>\n<Invoice/>', "") == "xml"
    assert xml_text.identify(f'<?xml version="1.0"?>\n{root}'.encode(), extension) is None
