"""A review's decisions, its order of documents and its server, with no browser."""

import logging
import os
import signal
import socket
from contextlib import closing, suppress
from dataclasses import replace
from urllib.parse import urlsplit

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mineru_spark.core.errors import MineruSparkError, UsageError
from mineru_spark.extraction.records import Citation
from mineru_spark.review.decisions import Decision, OpenDocument
from mineru_spark.review.server import serve
from mineru_spark.review.session import BATCH, KEPT_BEHIND, Session
from tests.support.containers import zipped
from tests.support.invoices import invoice_pdf
from tests.support.pdfs import changed, text_pdf
from tests.support.reviewing import MemoryStore, reviewing
from tests.support.running import wait_until

SCHEMA = "total DECIMAL(12,3), day DATE, who STRING, lines ARRAY<STRUCT<name: STRING, amount: DECIMAL(12,2)>>"
INVOICE = invoice_pdf(0)


def opened(content, name="a.pdf"):
    store = MemoryStore({name: content}, SCHEMA)
    return store, OpenDocument(store.records[0], store)


def decide(document, action, path, **more):
    document.decide(Decision(action, document.view()["version"], path, **more))


def choose(document, path, *texts):
    words = [each["text"] for each in document.pages.view(0)["words"]]
    decide(document, "words", path, words=[(0, words.index(each)) for each in texts])


def shown(document):
    rows = (row for field in document.view()["fields"] for row in field["rows"] or [[field["if_empty"]]])
    return {each["field"]: each for row in rows for each in row}


@pytest.mark.parametrize(
    ("text", "path", "word", "value"),
    [
        ("Summe 1.250 Porto 4,90 €", "total", "1.250", "1250"),
        ("Sum 1.250 Postage $4.90", "total", "1.250", "1.250"),
        ("Total:12.50; thanks", "total", "Total:12.50;", "12.50"),
        ("From 03/04/2026 to 25/04/2026", "day", "03/04/2026", "2026-04-03"),
        ("From 03/04/2026, to 04/25/2026", "day", "03/04/2026,", "2026-03-04"),
    ],
)
def test_a_chosen_word_is_read_as_its_document_writes(text, path, word, value):
    store, document = opened(text_pdf([text]))
    choose(document, path, word)
    cited = store.extracted_again()[path]
    assert (cited.value, cited.text, cited.source, len(cited.bbox)) == (value, word, "correction", 4)


@pytest.mark.parametrize(
    ("path", "word", "why"),
    [("total", "1.250", "thousands separator"), ("day", "03/04/2026", "month first"), ("total", "Lot", "no number")],
)
def test_a_word_that_cannot_be_read_for_sure_is_refused(path, word, why):
    store, document = opened(text_pdf(["Lot 1.250 / 03/04/2026"]))
    with pytest.raises(UsageError, match=why):
        choose(document, path, word)
    assert not store.saved


def test_the_values_of_an_xml_file_can_be_chosen():
    store, document = opened(b'<?xml version="1.0"?><a><b c="d">1.250</b><e>R&amp;D Ltd</e></a>', "a.xml")
    words = [each["text"] for each in document.pages.view(0)["words"]]
    choose(document, "total", "1.250")
    choose(document, "who", "Ltd", words[words.index("Ltd") - 1])
    assert store.decided() == {"total": "1.250", "who": "R&D Ltd"}


@pytest.mark.parametrize(
    ("now", "note"),
    [(None, "not found"), (invoice_pdf(1), "has changed"), (zipped({"in/a.pdf": INVOICE}), None), (INVOICE, None)],
    ids=["gone", "changed", "inner", "same"],
)
def test_a_page_has_its_own_picture_or_none(now, note):
    store, document = opened(INVOICE)
    store.files["a.pdf"] = now
    page = document.pages.view(0)
    assert "Subtotal" in [each["text"] for each in page["words"]]
    assert (note in page["note"] and not page["picture"]) if note else page["picture"]


def test_an_encrypted_file_is_shown_as_text():
    store = MemoryStore({"a.pdf": changed(INVOICE, lambda writer: writer.encrypt("secret"))}, SCHEMA)
    assert OpenDocument(store.records[0], store).view()["error"]
    parsed_with_password = replace(store.records[0], document=opened(INVOICE)[0].records[0].document)
    page = OpenDocument(parsed_with_password, store).pages.view(0)
    assert page["words"] and not page["picture"] and "password" in page["note"]


PATHS = ["total", "who", "lines", *(f"lines[{at}].{name}" for at in range(3) for name in ("name", "amount"))]
STEPS = st.tuples(
    st.sampled_from(["accept", "type", "type", "absent", "remove", "alternative", "accept_document", "undo"]),
    st.sampled_from(PATHS),
    st.sampled_from(["7", "12.50", "rope", ""]),
    st.booleans(),
)


@settings(max_examples=40)
@given(st.lists(STEPS, max_size=8))
def test_what_is_shown_is_what_is_stored_and_all_can_be_undone(steps):
    store = MemoryStore({"a.txt": b"Total 5.00"}, SCHEMA)
    record = store.records[0]
    record.citations = [each for each in record.citations if not each.field.startswith("lines")]
    record.citations += [Citation(path, str(at), needs_review=at % 2 == 0) for at, path in enumerate(PATHS[3:7])]
    document = OpenDocument(record, store)
    at_first = shown(document)
    for action, path, text, is_new in steps:
        with suppress(UsageError):
            if action != "undo":
                decide(document, action, path, text=text, is_new=is_new)
            elif store.saved:
                document.undo()
    after_restart = OpenDocument(replace(record, corrections=store.corrections_of(record)), store)
    now, later = (
        {at: (it["value"], it["needs_review"]) for at, it in shown(of).items()} for of in (document, after_restart)
    )
    assert now == later
    while store.saved:
        document.undo()
    assert shown(document) == at_first


def test_documents_are_loaded_ahead_in_batches_and_leave_the_memory():
    store = MemoryStore({"a.txt": b"Total 5.00"}, SCHEMA)
    store.records = [replace(store.records[0], doc_id=str(at), content_sha256=str(at)) for at in range(200)]
    with closing(Session(store)) as session:
        assert session.show()["in_doubt"] == 200
        session.decide(0, Decision("accept_document", 0))
        session.show(1)
        wait_until(lambda: store.batches == 2)
        seen = [session.show(at)["document"]["doc_id"] for at in range(KEPT_BEHIND + 10)]
        assert seen == [str(at) for at in range(len(seen))] and store.batches <= len(seen) / BATCH + 2
        assert (session.show(0)["position"], session.show()["can_undo"], session.decisions) == (9, False, 1)


def test_a_failed_load_or_save_is_told_and_can_be_tried_again(monkeypatch):
    def fail(*_):
        raise MineruSparkError("No space left.")

    store = MemoryStore({"a.pdf": INVOICE}, SCHEMA)
    monkeypatch.setattr(store, "least_sure", fail)
    with reviewing(store) as url, httpx.Client(base_url=url, trust_env=False) as client:
        assert client.get("current").json() == {"error": "No space left."}
        monkeypatch.undo()
        before = client.get("current").json()
        monkeypatch.setattr(store, "save", fail)
        decision = {"action": "absent", "path": "total", "version": 0}
        assert client.post("documents/0", json=decision).status_code == 503
        assert client.get("current").json() == before
        monkeypatch.undo()
        assert client.post("documents/0", json=decision).status_code == 200
        assert "another window" in client.post("documents/0", json=decision).json()["error"]


def test_only_the_own_page_with_the_token_is_served(caplog):
    caplog.set_level(logging.DEBUG, "aiohttp")
    store, decision = MemoryStore({"a.pdf": INVOICE}, SCHEMA), {"action": "accept_document", "version": 0}
    with reviewing(store) as url, httpx.Client(trust_env=False) as client:
        address = urlsplit(url)
        token = address.path.strip("/")
        assert address.hostname == "127.0.0.1"
        assert "default-src 'none'" in client.get(url).headers["Content-Security-Policy"]
        for start, headers in (
            (url.replace(token, token[:-1]), {}),
            (url.replace(f"{token}/", ""), {}),
            (url, {"Host": f"other.example:{address.port}"}),
            (url, {"Origin": "http://other.example"}),
            (url, {"Origin": "null"}),
        ):
            assert client.get(start, headers=headers).status_code == 403
            assert client.get(f"{start}current", headers=headers).status_code == 403
            assert client.post(f"{start}documents/0", headers=headers, json=decision).status_code == 403
        assert client.post(f"{url}documents/0", content=b"{").status_code == 400
        assert client.get(f"{url}server.py").status_code == 404
        with socket.create_connection((address.hostname, address.port)) as connection:
            connection.sendall(f"GET {address.path} HTTP/9\r\n\r\n".encode())
            assert b" 400 " in connection.recv(100)
        with closing(Session(store)) as second, pytest.raises(UsageError, match="Cannot listen on port"):
            serve(second, address.port, print)
    assert not store.saved and token not in caplog.text


def test_ctrl_c_ends_the_serving_without_an_exception():
    before = signal.getsignal(signal.SIGINT)
    with closing(Session(MemoryStore({}, SCHEMA))) as session:
        serve(session, 0, lambda _: os.kill(os.getpid(), signal.SIGINT))
    signal.signal(signal.SIGINT, before)
