"""Mail in eml, msg and winmail.dat files."""

import base64
import binascii
import io

import numpy as np
import pytest
from compressed_rtf import compress
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from mineru_spark.core.records import MailHeaders
from tests.support.containers import (
    RECIPIENT,
    SENDER,
    faults_of,
    files_of,
    mail,
    opened,
    outlook_mail,
    outlook_storage,
    page_of,
    refusal,
    texts_of,
)
from tests.support.outlook import WRAPPED_HTML, enveloped, signed, winmail
from tests.support.pdfs import text_pdf

PDF = text_pdf(["Seven crates."])
HEAD = b"From: ada@orchard.example\r\nSubject: Invoice\r\nMIME-Version: 1.0\r\n"
TABLE = "<table><tr><th>Item</th><th>Price</th></tr><tr><td>Pears</td><td>12.50</td></tr></table>"
each_kind = pytest.mark.parametrize("make", [mail, outlook_mail])


def multipart(kind, *parts):
    line = b"\r\n--" + kind.encode()
    body = b"".join(line + b"\r\n" + part for part in parts) + line + b"--\r\n"
    return f"Content-Type: multipart/{kind}; boundary={kind}\r\n".encode() + body


def sealed(content):
    kind = b"Content-Type: application/x-pkcs7-mime; name=smime.p7m\r\nContent-Transfer-Encoding: base64\r\n\r\n"
    return HEAD + kind + base64.encodebytes(content)


def picture(size, text, paper="white", ink="black", letters=16, noise=0):
    drawn = Image.new("RGB", size, paper)
    ImageDraw.Draw(drawn).text((12, 12), text, ink, ImageFont.load_default(letters))
    grain = np.random.default_rng(0).integers(-noise, noise + 1, (*size[::-1], 3))
    Image.fromarray((np.asarray(drawn) + grain).clip(0, 255).astype("uint8")).save(file := io.BytesIO(), "png")
    return file.getvalue()


@each_kind
@pytest.mark.parametrize("name", ["", "ATT00001.bin", "mail.pdf"])
def test_a_mail_gives_its_text_headers_and_attachments_whatever_its_name(make, name):
    found = opened(make("Grüße.", {"Rechnung März.pdf": PDF}, subject="Счёт 17"), name)
    assert (texts_of(found), files_of(found)) == (["Grüße."], [("Rechnung März.pdf", PDF)])
    date = "2026-03-03T09:30:00+01:00" if make is mail else "2026-03-03T08:30:00+00:00"
    assert found.source.metadata == MailHeaders(SENDER, RECIPIENT, None, None, "Счёт 17", date, "<17@orchard.example>")


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.sampled_from([mail, outlook_mail]),
    st.lists(st.tuples(st.sampled_from(["a.pdf", "../a.bin", "ü; 'b'%20.pdf"]), st.binary(min_size=1)), max_size=4),
    st.sampled_from([b"", b"\r", b"\n", b"\r\n", b"\0"]),
)
def test_every_attachment_comes_back_as_it_went_in_even_two_of_one_name(make, files, end):
    files = [(name, content + end) for name, content in files]
    assert files_of(opened(make("Hello.", files))) == files


@each_kind
def test_the_html_form_is_read_and_not_the_plain_one_too(make):
    (block,) = page_of(opened(make("Item Price Pears 12.50", html=TABLE))).blocks
    assert block.type == "table" and "12.50" in block.content


def test_a_mail_that_holds_a_pdf_as_it_is_stays_a_mail():
    content = HEAD + b"Content-Type: application/pdf\r\nContent-Transfer-Encoding: binary\r\n\r\n" + PDF
    found = opened(content)
    assert (found.source.file_type, files_of(found)) == ("eml", [("attachment.pdf", PDF)])


@pytest.mark.parametrize(
    ("part", "text"),
    [
        (b"\r\nNo charset.", "No charset."),
        (b"Content-Type: text/plain; charset=unknown-8bit\r\n\r\nGr\xc3\xbc\xc3\x9fe", "Grüße"),
        (b"Content-Type: text/plain; charset=iso-8859-1\r\n\r\n\x805", "€5"),
        (b"Content-Type: text/html\r\n\r\n<meta charset=koi8-r><p>\xf3\xde\xc5\xd4", "Счет"),
        (b"Content-Type: text/plain; format=flowed\r\n\r\nOne \r\nline.", "One line."),
    ],
)
def test_a_text_is_decoded_as_a_mail_program_does(part, text):
    assert texts_of(opened(HEAD + part)) == [text]


def test_a_saved_web_page_and_a_memo_are_no_mails():
    related = multipart("related", b"Content-Type: text/html\r\n\r\n<p>Hello.")
    assert opened(HEAD + related).source.file_type == "eml"
    assert opened(b"MIME-Version: 1.0\r\n" + related, "export.doc").source.file_type == "mhtml"
    assert opened(b"From: Ada\nTo: All\nSubject: Pears\n\nThey are ripe.", "memo.txt").source.file_type == "txt"


def test_a_uuencoded_file_is_an_attachment():
    lines = b"".join(binascii.b2a_uu(PDF[at : at + 45], backtick=True) for at in range(0, len(PDF), 45))
    found = opened(HEAD + b"\r\nHello.\n\nbegin 644 a.pdf\n" + lines + b"`\nend\n")
    assert (texts_of(found), files_of(found)) == (["Hello."], [("a.pdf", PDF)])


def test_an_attached_mail_keeps_its_bytes():
    inner = mail("Inner.", {"a.pdf": PDF})
    found = opened(HEAD + multipart("mixed", b"\r\nOuter.", b"Content-Type: message/rfc822\r\n\r\n" + inner))
    assert (texts_of(found), files_of(found)) == (["Outer."], [("attachment.eml", inner)])


def test_a_mail_that_is_cut_off_flags_its_last_part():
    assert faults_of(opened(mail("Hello.", {"a.pdf": PDF, "b.pdf": PDF})[:-200])) == [None, "corrupt"]


@pytest.mark.parametrize("make", [mail, outlook_mail, winmail])
def test_a_mail_past_a_limit_is_refused(make):
    content = make("Hello.", {"a.pdf": PDF, "b.pdf": PDF})
    assert refusal(content, max_members=1).code == refusal(content, max_unpacked_bytes=len(PDF)).code == "too_large"


def test_parts_or_mails_nested_without_end_are_refused():
    parts, storage, packed = b"\r\nDeep.", outlook_storage("Deep.", header_bytes=24), winmail("Deep.")
    for depth in range(50):
        parts, packed = multipart(f"level{depth}x", parts), winmail(None, {"a": packed})
        storage = outlook_storage(None, {"a": storage}, header_bytes=24)
    assert {refusal(each).code for each in (HEAD + parts, outlook_mail(None, {"a": storage}), packed)} == {"too_large"}


def test_logos_are_decoration_and_pasted_documents_are_not():
    receipt = "\n".join(["CORNER SHOP", "Pears 2 kg 4.80", "Bread 2.10", "Total 6.90", "Thank you"])
    logos = {
        "icon.png": picture((32, 32), "f", "blue"),
        "name.png": picture((220, 70), "Orchard Ltd", letters=30),
        "banner.png": picture((600, 120), "Orchard Ltd\nThe best pears since 1921", "darkgreen", "white", 30),
        "large.png": picture((1200, 630), "Orchard", "darkgreen", "white", 200),
    }
    documents = {
        "scan.png": picture((260, 300), receipt),
        "photo.png": picture((900, 700), "6.90", "burlywood", noise=12),
        "row.png": picture((600, 110), "Invoice 17 of 3 March, total due 1,250.00 EUR"),
    }
    html = "<p>Hello.</p>" + "".join(f'<img src="cid:{name}">' for name in logos | documents)
    found = opened(mail("Hello.", {"attached.png": logos["name.png"]}, html=html, inline=logos | documents))
    assert [each.name for each in found.members if each.is_decoration] == list(logos)
    assert len(found.members) == len(logos) + len(documents) + 1


@pytest.mark.parametrize(
    ("rtf", "text"),
    [
        (WRAPPED_HTML, "Grüße & Счет €5 😀"),
        (rb"{\rtf1\ansi\ansicpg1250\fromtext{\fonttbl{\f0 Arial;}}\f0 Z\'b3oty \{5\}\par}", "Złoty {5}"),
        (rb"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\f0 Written as RTF.\par}", "Written as RTF."),
    ],
    ids=["html", "text", "rtf"],
)
def test_a_msg_with_only_rtf_is_read(rtf, text):
    assert texts_of(opened(outlook_mail(None, properties={0x1009: compress(rtf)}))) == [text]


def test_damaged_rtf_is_one_error_and_spares_the_attachments():
    found = opened(outlook_mail(None, {"a.pdf": PDF}, properties={0x1009: compress(WRAPPED_HTML)[:-9]}))
    assert faults_of(found) == [None, "corrupt"]


@pytest.mark.parametrize("sign", [{0x3FFD: 1251}, {0x3FDE: 20866}, {0x3FF1: 0x419}], ids=["own", "sent in", "locale"])
def test_a_msg_that_is_not_in_unicode_is_read_in_its_code_page(sign):
    text = bytearray("Счёт 17\0".encode("cp1251"))
    found = opened(outlook_mail(text, subject=text, properties=sign))
    assert (texts_of(found), found.source.metadata.subject) == (["Счёт 17"], "Счёт 17")


def test_a_msg_gives_a_mail_inside_it_and_names_a_file_that_is_only_linked():
    inner = outlook_storage("Inner.", {"a.pdf": PDF}, subject="Order 5", header_bytes=24)
    found = opened(outlook_mail("Outer.", {"Order 5": inner, "cloud.pdf": None}))
    assert (found.members[0].name, faults_of(found)) == ("Order 5.eml", [None, "unsupported"])
    again = opened(found.members[0].content)
    assert (texts_of(again), files_of(again)) == (["Inner."], [("a.pdf", PDF)])


def test_a_winmail_gives_its_text_files_and_mails():
    found = opened(winmail("Grüße.", {"Rechnung März.pdf": PDF, "Order": winmail("Inner.")}), "winmail.dat")
    assert (texts_of(found), files_of(found)[0]) == (["Grüße."], ("Rechnung März.pdf", PDF))
    assert texts_of(opened(found.members[1].content)) == ["Inner."]


@pytest.mark.parametrize(
    ("plain", "types"),
    [
        ("Item Price Pears 12.50", ["table"]),
        ("Below.", ["text", "table"]),
        ("Item Price Pears 12.50 Bye", ["text"]),
    ],
)
def test_a_winmail_is_part_of_its_mail_and_their_text_comes_once(plain, types):
    found = opened(mail(plain, {"winmail.dat": winmail(None, {"a.pdf": PDF}, html=TABLE)}))
    assert ([block.type for block in page_of(found).blocks], files_of(found)) == (types, [("a.pdf", PDF)])


def test_a_damaged_winmail_is_one_error():
    found = opened(mail("Hello.", {"winmail.dat": winmail(None, {"a.pdf": PDF})[:-99], "b.pdf": PDF}))
    assert (texts_of(found), faults_of(found)) == (["Hello."], ["corrupt", None])


def test_signed_mail_is_read_in_each_form():
    inner = multipart("mixed", b"\r\nSigned.", b"Content-Type: application/pdf; name=a.pdf\r\n\r\n" + PDF)
    clear = multipart("signed", inner, b"Content-Type: application/pkcs7-signature; name=smime.p7s\r\n\r\nMIIB")
    for content in (
        HEAD + clear,
        sealed(signed(inner)),
        outlook_mail(None, {"smime.p7m": clear}, properties={0x1A: "IPM.Note.SMIME.MultipartSigned"}),
        outlook_mail(None, {"smime.p7m": signed(inner)}, properties={0x1A: "IPM.Note.SMIME"}),
    ):
        found = opened(content)
        assert texts_of(found) == ["Signed."]
        assert [(each.name, each.content) for each in found.members if not each.is_decoration] == [("a.pdf", PDF)]


def test_encrypted_mail_is_refused():
    with_pgp = HEAD + multipart("encrypted", b"Content-Type: application/pgp-encrypted\r\n\r\nVersion: 1")
    from_outlook = outlook_mail(None, {"smime.p7m": enveloped()}, properties={0x1A: "IPM.Note.SMIME"})
    assert {refusal(each).code for each in (sealed(enveloped()), with_pgp, from_outlook)} == {"encrypted"}
