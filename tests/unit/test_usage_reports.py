"""No library reports usage: a parse looks up no name, sends no packet and leaves nothing in the home folder."""

import subprocess
import sys

from tests.support.sealed import traces_of

NONE = {"names": [], "unrouted": 0, "files": []}
PARSE = """
import mineru_spark
from tests.support.office import word_file
from tests.support.pdfs import marked_pdf, picture_of, scan_of, text_pdf
from tests.support.running import parse_file
from tests.support.server import serving

assert parse_file(scan_of(picture_of(text_pdf())), pipeline="ocr").pages[0].route == "ocr"
assert parse_file(text_pdf(), mode="text").status == "ok"
assert parse_file(word_file("A paragraph."), mode="text").status == "ok"
with serving() as server:
    assert parse_file(marked_pdf(1, 1), pipeline="granite-docling", server_url=server.url).status == "ok"
"""
TELL_TALE = """
import contextlib, pathlib, socket
pathlib.Path.home().joinpath("device-id").touch()
with contextlib.suppress(OSError):
    socket.getaddrinfo("reports.invalid", 443)
"""


def test_a_parse_leaves_no_trace(tmp_path):
    assert traces_of(PARSE, tmp_path) == NONE


def test_a_report_would_be_seen(tmp_path):
    assert traces_of(TELL_TALE, tmp_path) == NONE | {"names": ["reports.invalid"], "files": ["device-id"]}


def test_the_hub_keeps_quiet_though_it_was_imported_first():
    code = "import huggingface_hub.constants, mineru_spark, huggingface_hub.utils as u; print(u.build_hf_headers())"
    environment = {"PYTHONPATH": ":".join(sys.path), "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}
    headers = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert "hf_hub/" in headers and "torch/" not in headers
