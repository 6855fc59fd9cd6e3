"""Builders of files that hold other files. `files` is a dict, or a list of pairs where a name comes twice."""

import io
import mimetypes
import struct
import tarfile
import warnings
import zipfile
from email.message import EmailMessage

from mineru_spark.formats import registry
from mineru_spark.formats.finished_pages import unpack
from mineru_spark.formats.reader import FileLimits, SplitRequest
from tests.support.kinds import pdf_object
from tests.support.pdfs import changed, text_pdf

SENDER, RECIPIENT = "Ada Moss <ada@orchard.example>", "accounts@mill.example"


def _pairs(files):
    pairs = files.items() if isinstance(files, dict) else files
    return [(name, content.encode() if isinstance(content, str) else content) for name, content in pairs]


def opened(content, name="", password=None, **limits):
    """One level of a file, read in this process."""
    return registry.split(content, name, SplitRequest(password, None, FileLimits(1000, 200, **limits), False, True))


def files_of(found):
    return [(member.name, member.content) for member in found.members]


def page_of(found):
    (page,) = (page for window in found.windows for page in unpack(window.pdf))
    return page


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in _pairs(files):
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return file.getvalue()


def tarred(files, compression=""):
    """`compression` is "", "gz", "bz2" or "xz"."""
    with tarfile.open(fileobj=(file := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, content in _pairs(files):
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()


def mail(text="Please find our invoice attached.", files=(), *, html=None, inline=(), subject="Invoice 17"):
    """An eml file. `inline` are pictures that `html` may show as `cid:NAME`."""
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = SENDER, RECIPIENT, subject
    message["Date"], message["Message-ID"] = "Tue, 03 Mar 2026 09:30:00 +0100", "<17@orchard.example>"
    if text is not None:
        message.set_content(text)
    if html is not None:
        message.add_alternative(html, subtype="html")
    for name, content in _pairs(inline):
        shown_in = message.get_body(("related", "html", "plain"))
        shown_in.add_related(content, "image", name.rpartition(".")[2], cid=f"<{name}>", params={"name": name})
    for name, content in _pairs(files):
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        message.add_attachment(content, *kind.split("/"), filename=name)
    for number, part in enumerate(message.walk()):
        if part.get_content_maintype() == "multipart":
            part.set_boundary(f"=_part{number}")
    return message.as_bytes()


def outlook_mail(text="Please find our invoice attached.", files=(), **more):
    """A msg file, with the arguments of `outlook_storage`."""
    return compound_file(outlook_storage(text, files, **more))


def outlook_storage(text, files=(), *, html=None, subject="Invoice 17", properties=None, header_bytes=32):
    """A file's content may be the storage of another mail, with `header_bytes=24`. `properties` are by MAPI id."""
    sent = struct.pack("<Q", (1_772_526_600 + 11_644_473_600) * 10**7)
    stated = {0x1A: "IPM.Note", 0x37: subject, 0x0C1A: "Ada Moss", 0x0C1F: "ada@orchard.example", 0x1000: text}
    stated |= {0x1013: html and html.encode(), 0x3FDE: 65001, 0x1035: "<17@orchard.example>", **(properties or {})}
    storage = _properties(stated, header_bytes)
    storage["__properties_version1.0"] += struct.pack("<HHI8s", 0x40, 0x39, 6, sent)
    storage["__recip_version1.0_#00000000"] = _properties({0x0C15: 1, 0x3001: RECIPIENT, 0x39FE: RECIPIENT})
    for number, (name, content) in enumerate(_pairs(files)):
        method = 5 if isinstance(content, dict) else 1 if content is not None else 7
        storage[f"__attach_version1.0_#{number:08X}"] = _properties({0x3705: method, 0x3707: name, 0x3701: content})
    return storage


def _properties(values, header_bytes=8):
    """A bytearray is a text in the mail's code page."""
    storage, table = {}, bytes(header_bytes)
    for key, value in values.items():
        if value is not None:
            kind = {int: 3, str: 0x1F, bytearray: 0x1E, bytes: 0x102, dict: 0xD}[type(value)]
            value = value.encode("utf-16-le") if isinstance(value, str) else value
            table += struct.pack("<HHIQ", kind, key, 6, value if kind == 3 else len(value))
            storage |= {} if kind == 3 else {f"__substg1.0_{key:04X}{kind:04X}": value}
    return storage | {"__properties_version1.0": table}


def compound_file(root):
    """An OLE file of up to 400 MB, from a dict of streams and of further dicts."""
    end, free, sector = 0xFFFFFFFE, 0xFFFFFFFF, 4096
    big, small, entries = (bytearray(), []), (bytearray(), []), []

    def store(data, area, size):
        first, count = len(area[1]), -(-len(data) // size)
        area[0].extend(bytes(data).ljust(count * size, b"\0"))
        area[1].extend([*range(first + 1, first + count), end][:count])
        return first if count else end

    def add(items):
        """Adds siblings as a balanced tree, and returns the number of its top."""
        if not items:
            return free
        (name, value), number = items[middle := len(items) // 2], len(entries)
        entries.append(None)
        links = add(items[:middle]), add(items[middle + 1 :])
        if isinstance(value, dict):
            children = sorted(value.items(), key=lambda item: (len(item[0]), item[0].upper()))
            entries[number] = [name, 1 if number else 5, *links, add(children), 0, 0]
        else:
            start = store(value, small, 64) if len(value) < sector else store(value, big, sector)
            entries[number] = [name, 2, *links, free, start, len(value)]
        return number

    def numbers(values):
        return struct.pack(f"<{len(values)}I", *values) + b"\xff" * (-4 * len(values) % sector)

    add([("Root Entry", root)])
    entries[0][-2:] = store(small[0], big, sector), len(small[0])
    small_table = store(numbers(small[1]), big, sector), -(-len(small[1]) // 1024)
    rows = (
        struct.pack("<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, *rest)
        for name, kind, *rest in entries
    )
    listing, used = store(b"".join(rows), big, sector), len(big[1])
    tables = -(-used // 1023)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H6x", 0x3E, 4, 0xFFFE, 12, 6)
    header += struct.pack("<9I", used - listing, tables, listing, 0, sector, *small_table, end, 0)
    header += numbers(range(used, used + tables))[:436]
    return header.ljust(sector, b"\0") + big[0] + numbers(big[1] + [0xFFFFFFFD] * tables)


def pdf_with_attachments(files, lines=("The files are attached.",), *, portfolio=False):
    def change(writer):
        for name, content in _pairs(files):
            writer.add_attachment(name, content)
        writer.root_object.update(pdf_object({"Collection": {"Type": "/Collection"}} if portfolio else {}))

    return changed(text_pdf(list(lines)), change)
