"""ZIP and tar archives, and files packed with gzip, bzip2 or xz. Nothing is written to disk."""

import bz2
import gzip
import io
import lzma
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from contextlib import suppress

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Error, Source, Split
from mineru_spark.formats.members import Members, damage_reported
from mineru_spark.formats.office.detection import ZIP_SIGNATURE, office_type
from mineru_spark.formats.reader import MAX_MEMBERS, Container, SplitRequest

_SIGNATURES = {
    "zip": re.compile(rb"(?:PK\x07\x08|PK00)?PK(?:\x03\x04|\x05\x06)"),
    "gz": re.compile(rb"\x1f\x8b\x08"),
    "bz2": re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)"),
    "xz": re.compile(rb"\xfd7zXZ\0"),
    "7z": re.compile(rb"7z\xbc\xaf\x27\x1c"),
    "rar": re.compile(rb"Rar!\x1a\x07"),
    "cab": re.compile(rb"MSCF\0{4}"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd"),
}
_UNPACKERS = {"gz": gzip.GzipFile, "bz2": bz2.BZ2File, "xz": lzma.LZMAFile}
_SYSTEM_FILE = re.compile(
    r"(?:^|/)(?:__MACOSX/|(?:\.DS_Store|Thumbs\.db|desktop\.ini|(?:~\$|\._|\.~lock\.)[^/]*)$)", re.I
)
# Documents that are ZIP files, such as Visio's, XPS and Apple's. Their parts are no documents.
_PARTS_OF_A_DOCUMENT = {"[Content_Types].xml", "Index/Document.iwa"}
_LINK = Error.of(Code.NOT_PDF, "It is a link or a device, and is not followed.")
# Folders are no members, but they cost time too.
_MAX_ENTRIES = 5 * MAX_MEMBERS
_CHUNK_BYTES = 1 << 20
# The flags of an entry, the method number of AES, and the id of the field that holds a name in UTF-8.
_IS_ENCRYPTED, _IS_UTF8, _AES, _UNICODE_NAME = 1, 0x800, 99, 0x7075
_GZIP_HAS_EXTRA, _GZIP_HAS_NAME = 4, 8


def identify(content: bytes, extension: str) -> str | None:
    """Goes by the content, whatever the name is."""
    if _is_tar(content):
        return "tar"
    if content.startswith(ZIP_SIGNATURE) and _zip64_entries(content) <= _MAX_ENTRIES and office_type(content):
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
            _unzip(content, request.password, members)
        elif file_type == "tar":
            _untar(content, members)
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


def _check_entries(count: int) -> None:
    if count > _MAX_ENTRIES:
        raise InputError(Code.TOO_LARGE, f"It holds over {_MAX_ENTRIES} files and folders. Unpack it first.")


def _zip64_entries(content: bytes) -> int:
    """The count of entries that a very large ZIP states at its end, or 0. To list them would take minutes."""
    end = re.search(rb"PK\x06\x06.{28}(.{8}).{16}PK\x06\x07", content[-(1 << 17) :], re.DOTALL)
    return int.from_bytes(end[1], "little") if end else 0


def _unzip(content: bytes, password: str | None, members: Members) -> None:
    _check_entries(_zip64_entries(content))
    archive = zipfile.ZipFile(io.BytesIO(content))
    if archive.infolist() and content.startswith(ZIP_SIGNATURE) and min(e.header_offset for e in archive.infolist()):
        # What is left of the archive ends with a ZIP that was stored in it, and that one's list was found.
        raise zipfile.BadZipFile("its list of files is not its own")
    if _PARTS_OF_A_DOCUMENT & (names := set(archive.namelist())) or {"mimetype", "content.xml"} <= names:
        raise InputError(Code.NOT_PDF, "The file is a kind of Office file that is not read. Save it as PDF.")
    files = [entry for entry in archive.infolist() if entry.file_size or not entry.filename.endswith(("/", "\\"))]
    # zipfile gives no more of an entry than its stated size, and an entry that has more fails its checksum.
    members.check_room(count=len(files), size=sum(entry.file_size for entry in files))
    for entry in files:
        data, error = b"", None
        try:
            if stat.S_IFMT(entry.external_attr >> 16) in (stat.S_IFLNK, stat.S_IFBLK, stat.S_IFCHR):
                error = _LINK
            else:
                data = _unzipped(archive, entry, password)
        except InputError as fault:
            error = Error.caught(fault)
        members.add(_zip_name(entry), data, error=error)


def _unzipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, password: str | None) -> bytes:
    """Returns one entry's bytes. Raises InputError if they cannot be had."""
    if entry.compress_type == _AES:
        raise InputError(Code.ENCRYPTED, "The file is encrypted with AES, which is not read in a ZIP. Unpack it first.")
    try:
        with damage_reported("The file"):
            try:
                file = archive.open(entry, pwd=password.encode() if password else None)
            except NotImplementedError as error:
                raise InputError(Code.UNSUPPORTED, f"The file cannot be unpacked. {error}.") from None
            return b"".join(iter(lambda: file.read(_CHUNK_BYTES), b""))
    except InputError as error:
        # One wrong password in 256 passes the first check, and shows only as damage.
        if error.code == Code.CORRUPT and entry.flag_bits & _IS_ENCRYPTED:
            advice = "The password does not open it." if password else "Give password or password_column."
            raise InputError(Code.ENCRYPTED, f"The file is encrypted. {advice}") from None
        raise


def _zip_name(entry: zipfile.ZipInfo) -> str:
    if entry.flag_bits & _IS_UTF8:
        return entry.orig_filename
    stored = entry.orig_filename.encode("cp437")
    # WinZip and WinRAR keep the true name in a field that follows its size, a version and the stored name's checksum.
    mark = re.escape(struct.pack("<BI", 1, zlib.crc32(stored)))
    if field := re.search(struct.pack("<H", _UNICODE_NAME) + b"(..)" + mark, entry.extra, re.DOTALL):
        stored = entry.extra[field.end() : field.end(1) + int.from_bytes(field[1], "little")]
    return _name_text(stored, "cp437")


def _name_text(stored: bytes, old_encoding: str) -> str:
    """macOS and Linux write names in UTF-8 without saying so."""
    try:
        return stored.decode()
    except UnicodeDecodeError:
        return stored.decode(old_encoding)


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
            _check_entries(count)
            if entry.size < 0:
                raise tarfile.ReadError("a file's size is negative")
            name = _name_text(entry.name.encode(errors="surrogateescape"), "latin-1")
            if entry.isreg():
                members.check_room(size=entry.size)
                members.add(name, file.read() if (file := archive.extractfile(entry)) else b"")
            elif not entry.isdir():
                members.add(name, error=_LINK)
        # tarfile stops without a word at a header that is damaged or missing.
        if not (rest := content[archive.offset :]) or rest.strip(b"\0"):
            raise tarfile.ReadError("it does not end as a tar does")


def _decompressed(content: bytes, file_type: str, members: Members) -> bytes:
    packed, inner = io.BytesIO(content), io.BytesIO()
    with gzip.GzipFile(fileobj=packed) if file_type == "gz" else _UNPACKERS[file_type](packed) as file:
        while inner.write(file.read(_CHUNK_BYTES)):
            members.check_room(size=inner.tell())
    return inner.getvalue()


def _packed_name(content: bytes, file_type: str, outer_name: str) -> str:
    """The name of a compressed file: the outer one less its suffix or, if that has no extension, gzip's own."""
    name = re.sub(r"(?i)\.(?:gz|gzip|bz2|xz)$", "", re.split(r"[/\\]", outer_name)[-1])
    if file_type == "gz" and content[3] & _GZIP_HAS_NAME and ("." not in name or outer_name.endswith(name)):
        start = 12 + int.from_bytes(content[10:12], "little") if content[3] & _GZIP_HAS_EXTRA else 10
        name = _name_text(content[start : content.index(0, start)], "latin-1") or name
    return name or "content"
