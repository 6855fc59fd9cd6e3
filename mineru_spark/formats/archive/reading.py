"""ZIP and tar archives, files packed with gzip, bzip2 or xz, and signed ones. Nothing is written to disk."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
from contextlib import suppress

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Source, Split
from mineru_spark.formats import signed
from mineru_spark.formats.archive.entries import CHUNK_BYTES, LINK, MAX_ENTRIES, check_entries
from mineru_spark.formats.archive.zip_files import unzip, zip64_entries
from mineru_spark.formats.members import Members, damage_reported, name_text
from mineru_spark.formats.office.detection import ZIP_SIGNATURE, office_type
from mineru_spark.formats.reader import Container, SplitRequest

_SIGNATURES = {
    "zip": re.compile(rb"(?:PK\x07\x08|PK00)?PK(?:\x03\x04|\x05\x06)"),
    "gz": re.compile(rb"\x1f\x8b\x08"),
    "bz2": re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)"),
    "xz": re.compile(rb"\xfd7zXZ\0"),
    "p7m": signed.SIGNATURE,
    "7z": re.compile(rb"7z\xbc\xaf\x27\x1c"),
    "rar": re.compile(rb"Rar!\x1a\x07"),
    "cab": re.compile(rb"MSCF\0{4}"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd"),
}
_UNPACKERS = {"gz": gzip.GzipFile, "bz2": bz2.BZ2File, "xz": lzma.LZMAFile}
_SYSTEM_FILE = re.compile(
    r"(?:^|/)(?:__MACOSX/|(?:\.DS_Store|Thumbs\.db|desktop\.ini|(?:~\$|\._|\.~lock\.)[^/]*)$)", re.I
)
_GZIP_HAS_EXTRA, _GZIP_HAS_NAME = 4, 8


def identify(content: bytes, extension: str) -> str | None:
    """Goes by the content, whatever the name is."""
    if _is_tar(content):
        return "tar"
    if content.startswith(ZIP_SIGNATURE) and zip64_entries(content) <= MAX_ENTRIES and office_type(content):
        return None
    if content.startswith(b"MZ"):  # a program that unpacks itself
        with suppress(zipfile.BadZipFile):
            return "zip" if zipfile.is_zipfile(io.BytesIO(content)) else None
    return next((file_type for file_type, start in _SIGNATURES.items() if start.match(content)), None)


def split(content: bytes, file_type: str, request: SplitRequest) -> Split:
    """Unpacks the archive's files. One that is cut off is refused whole, as nobody can tell what it lacks."""
    members = Members(request.limits)
    with damage_reported(f"The {file_type} archive"):
        if file_type == "zip":
            unzip(content, request.password, members)
        elif file_type == "tar":
            _untar(content, members)
        elif file_type == "p7m":
            members.add(_packed_name(content, file_type, request.name), signed.signed_content(content))
        elif file_type not in _UNPACKERS:
            raise InputError(Code.UNSUPPORTED, f"The file is a {file_type} archive. Unpack it, or pack it as ZIP.")
        elif _is_tar(inner := _decompressed(content, file_type, members)):
            _untar(inner, members)
        elif inner:
            members.add(_packed_name(content, file_type, request.name), inner)
    if not members.found:
        raise InputError(Code.EMPTY, "The archive holds no file.")
    for member in members.found:
        member.name = member.name.replace("\\", "/").removeprefix("./")
        member.is_decoration = bool(_SYSTEM_FILE.search(member.name))
    return Container(Source(), [], members.found)


def _is_tar(content: bytes) -> bool:
    """Whether it starts with a header whose checksum is right, or is the zeros that make an empty tar."""
    try:
        tarfile.TarInfo.frombuf(content[: tarfile.BLOCKSIZE], "utf-8", "replace")
    except tarfile.HeaderError:
        return len(content) == tarfile.RECORDSIZE and not any(content)
    return True


def _untar(content: bytes, members: Members) -> None:
    with tarfile.open(fileobj=io.BytesIO(content), mode="r:", encoding="utf-8", errors="surrogateescape") as archive:
        for count, entry in enumerate(archive, 1):
            check_entries(count)
            if entry.size < 0:
                raise tarfile.ReadError("a file's size is negative")
            name = name_text(entry.name.encode(errors="surrogateescape"), "latin-1")
            if entry.isreg():
                members.check_room(size=entry.size)
                members.add(name, file.read() if (file := archive.extractfile(entry)) else b"")
            elif not entry.isdir():
                members.add(name, error=LINK)
        # tarfile stops without a word at a header that is damaged or missing.
        if not (rest := content[archive.offset :]) or rest.strip(b"\0"):
            raise tarfile.ReadError("it does not end as a tar does")


def _decompressed(content: bytes, file_type: str, members: Members) -> bytes:
    packed, inner = io.BytesIO(content), io.BytesIO()
    with gzip.GzipFile(fileobj=packed) if file_type == "gz" else _UNPACKERS[file_type](packed) as file:
        while inner.write(file.read(CHUNK_BYTES)):
            members.check_room(size=inner.tell())
    return inner.getvalue()


def _packed_name(content: bytes, file_type: str, outer_name: str) -> str:
    """The name of a compressed file: the outer one less its suffix or, if that has no extension, gzip's own."""
    name = re.sub(r"(?i)\.(?:gz|gzip|bz2|xz|p7m)$", "", re.split(r"[/\\]", outer_name)[-1])
    if file_type == "gz" and content[3] & _GZIP_HAS_NAME and ("." not in name or outer_name.endswith(name)):
        start = 12 + int.from_bytes(content[10:12], "little") if content[3] & _GZIP_HAS_EXTRA else 10
        name = name_text(content[start : content.index(0, start)], "latin-1") or name
    return name or "content"
