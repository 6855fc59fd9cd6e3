"""Unpacks a ZIP archive. An entry that is damaged or encrypted spares the others."""

import io
import re
import shutil
import stat
import struct
import zipfile
import zlib

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Error
from mineru_spark.formats.archive.entries import CHUNK_BYTES, LINK, check_entries
from mineru_spark.formats.members import Members, damage_reported, name_text
from mineru_spark.formats.office.detection import ZIP_SIGNATURE

# Documents that are ZIP files, such as Visio's, XPS and Apple's. Their parts are no documents.
_PARTS_OF_A_DOCUMENT = {"[Content_Types].xml", "Index/Document.iwa"}
# For these methods zipfile unpacks all that it has read at once, and a kilobyte of bzip2 can hold a gigabyte.
_SMALL_STEP = {zipfile.ZIP_BZIP2: 128, zipfile.ZIP_LZMA: 4096}
# The flags of an entry, the method number of AES, and the id of the field that holds a name in UTF-8.
_IS_ENCRYPTED, _IS_UTF8, _AES, _UNICODE_NAME = 1, 0x800, 99, 0x7075


def zip64_entries(content: bytes) -> int:
    """The count of entries that a very large ZIP states at its end, or 0. To list them would take minutes."""
    end = re.search(rb"PK\x06\x06.{28}(.{8}).{16}PK\x06\x07", content[-(1 << 17) :], re.DOTALL)
    return int.from_bytes(end[1], "little") if end else 0


def unzip(content: bytes, password: str | None, members: Members) -> None:
    """Adds the archive's files to `members`."""
    check_entries(zip64_entries(content))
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
                error = LINK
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
            step, data = _SMALL_STEP.get(entry.compress_type, CHUNK_BYTES), io.BytesIO()
            file.MIN_READ_SIZE = step  # type: ignore[attr-defined]
            shutil.copyfileobj(file, data, step)
            return data.getvalue()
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
    return name_text(stored, "cp437")
