"""ZIP and tar archives, and files that are compressed or signed."""

import bz2
import gzip
import io
import lzma
import shutil
import struct
import subprocess
import tarfile
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.containers import faults_of, files_of, opened, refusal, tarred, zipped
from tests.support.outlook import enveloped, signed
from tests.support.pdfs import text_pdf

PDFS = [("a.pdf", text_pdf(["First."])), ("b.pdf", text_pdf(["Second."]))]
PACKERS = {
    "zip": zipped,
    "stored": lambda files: zipped(files, zipfile.ZIP_STORED),
    "zip with bzip2": lambda files: zipped(files, zipfile.ZIP_BZIP2),
    "zip with lzma": lambda files: zipped(files, zipfile.ZIP_LZMA),
    "tar": tarred,
    "tgz": lambda files: tarred(files, "gz"),
    "txz": lambda files: tarred(files, "xz"),
}
each_packer = pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)


def with_first_entry(archive, offset, data):
    """The ZIP with other bytes at an offset of its first entry's row in the list of files."""
    at = archive.index(b"PK\1\2") + offset
    return archive[:at] + data + archive[at + len(data) :]


@each_packer
@pytest.mark.parametrize("name", ["", "ATT00001.bin", "scan.pdf", "notes.txt"])
def test_the_content_decides_that_a_file_is_an_archive(pack, name):
    found = opened(pack(PDFS), name)
    assert (files_of(found), found.windows) == (PDFS, [])


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(PACKERS.values())),
    st.lists(st.tuples(st.sampled_from(["a", "../a", "/etc/a", "März/請求書.pdf"]), st.binary()), min_size=1),
)
def test_every_file_comes_back_as_it_went_in_even_two_of_one_name(pack, files):
    assert files_of(opened(pack(files))) == files


@pytest.mark.parametrize("encoding", ["cp437", "utf-8"])
def test_a_name_that_is_not_marked_as_utf8_is_read(encoding):
    stored = "Müller.pdf".encode(encoding)
    archive = zipped({"x" * len(stored): "text"}).replace(b"x" * len(stored), stored)
    assert opened(archive).members[0].name == "Müller.pdf"


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_what_a_file_manager_leaves_is_decoration(pack):
    names = ["May/a.pdf", "__MACOSX/May/._a.pdf", "May/.DS_Store", "Thumbs.db", "~$letter.docx", "_a.pdf"]
    found = opened(pack(dict.fromkeys(names, "x")))
    assert [each.name for each in found.members if not each.is_decoration] == ["May/a.pdf", "_a.pdf"]


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, signed])
def test_a_single_packed_file_has_the_outer_name_less_its_suffix(pack):
    name = "in/a.pdf.p7m" if pack is signed else "in/a.pdf.gz"
    assert files_of(opened(pack(PDFS[0][1]), name)) == PDFS[:1]


@pytest.mark.parametrize(
    ("offset", "data", "code"), [(16, b"bad!", "corrupt"), (8, b"\1", "encrypted"), (10, b"\x09", "unsupported")]
)
def test_one_bad_entry_is_one_error(offset, data, code):
    found = opened(with_first_entry(zipped(PDFS), offset, data))
    assert (faults_of(found), files_of(found)[1]) == ([code, None], PDFS[1])


@pytest.mark.skipif(not shutil.which("zip"), reason="The program zip is not installed.")
def test_the_password_opens_an_encrypted_zip():
    command = ["zip", "-q", "-P", "pear", "-", "-"]
    archive = subprocess.run(command, input=b"Seven crates.", capture_output=True, check=True).stdout
    assert opened(archive, password="pear").members[0].content == b"Seven crates."
    assert faults_of(opened(archive, password="plum")) == ["encrypted"]


def test_a_link_is_not_followed():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        link = tarfile.TarInfo("a.pdf")
        link.type, link.linkname = tarfile.SYMTYPE, __file__
        archive.addfile(link)
    found = opened(file.getvalue())
    assert (files_of(found), faults_of(found)) == ([("a.pdf", b"")], ["not_pdf"])


@each_packer
def test_an_archive_that_is_cut_off_is_refused(pack):
    whole = pack(PDFS).rstrip(b"\0")
    assert refusal(whole[: len(whole) * 3 // 4]).code == "corrupt"


@each_packer
def test_an_archive_past_a_limit_is_refused(pack):
    assert refusal(pack(PDFS), max_members=1).code == "too_large"
    assert refusal(pack({"a": bytes(200_000)}), max_unpacked_bytes=100_000).code == "too_large"


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_an_entry_that_understates_its_size_is_not_unpacked(method):
    size = 64 << 20
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a", bytes(size), method, compresslevel=1)
    bomb = with_first_entry(file.getvalue(), 24, struct.pack("<I", 10))
    tracemalloc.start()
    found, peak = opened(bomb), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert faults_of(found) == ["corrupt"] and peak < size


@pytest.mark.parametrize(
    ("content", "code"),
    [(b"7z\xbc\xaf\x27\x1c...", "unsupported"), (zipped({}), "empty"), (enveloped(), "encrypted")],
    ids=["7z", "empty", "enveloped"],
)
def test_what_cannot_be_unpacked_says_why(content, code):
    assert refusal(content).code == code
