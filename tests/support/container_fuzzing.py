"""Opens damaged containers under a cap on memory and time: `python -m tests.support.container_fuzzing SEED COUNT`.

It fails on anything but an InputError or a result, and on a damaged file that a checksum should have caught.
"""

import faulthandler
import gzip
import random
import resource
import sys
import zipfile

import psutil
from compressed_rtf import compress

from mineru_spark.core.errors import InputError
from tests.support import containers as made
from tests.support.outlook import WRAPPED_HTML, signed, winmail

MEMORY_BYTES, SECONDS_A_FILE = 1 << 30, 10
FILES = {"a.txt": b"Seven crates of pears. " * 9, "März/b.bin": bytes(range(256))}
EXTREMES = (
    b"\0\0\0\0",
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"\xfe\xff\xff\xff",
    b"\1\0\0\0",
    b"\r\n\r\n",
    b"9999",
)


def originals():
    inner = made.outlook_storage("Inner.", FILES, header_bytes=24)
    return {
        "zip": made.zipped(FILES),
        "zip with bzip2": made.zipped(FILES, zipfile.ZIP_BZIP2),
        "gz": gzip.compress(FILES["a.txt"], mtime=0),
        "tar": made.tarred(FILES),
        "tar with xz": made.tarred(FILES, "xz"),
        "p7m": signed(FILES["a.txt"]),
        "eml": made.mail("Grüße.", FILES | {"winmail.dat": winmail("Hello.")}, html="<p>Grüße.</p>"),
        "msg": made.outlook_mail("Hello.", FILES | {"c": inner}, properties={0x1009: compress(WRAPPED_HTML)}),
        "tnef": winmail("Hello.", FILES | {"c": winmail("Inner.")}),
        "pdf": made.pdf_with_attachments(FILES),
    }


def damaged(content, chance):
    data = bytearray(content)
    # Most of a tar or a msg is padding, where damage tests nothing.
    places = [at for at in range(0, len(data), 4) if data[at : at + 4].strip(b"\0\xff")]
    for _ in range(chance.choice((1, 1, 2, 8))):
        at, other, size = chance.choice(places), chance.choice(places), chance.randint(1, 60)
        changes = [(4, chance.choice(EXTREMES)), (4, chance.randbytes(4)), (1, bytes([chance.randrange(20)]))] * 3
        changes += [(size, content[other : other + size]), (size, b""), (0, content[other:]), (len(data), b"")]
        replaced, new = chance.choice(changes)
        data[at : at + replaced] = new
    return bytes(data)


def main(seed, count):
    files = originals()
    for content in files.values():  # so that every library is loaded before the cap is set
        made.opened(content)
    cap = psutil.Process().memory_info().vms + MEMORY_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    for kind, content in files.items():
        for number in range(count):
            print(case := f"{seed} {kind} {number}", flush=True)
            faulthandler.dump_traceback_later(SECONDS_A_FILE, exit=True)
            try:
                found = made.opened(damaged(content, random.Random(case)), max_unpacked_bytes=1 << 20)
            except InputError as error:
                assert "memory" not in error.message, error
                continue
            for member in getattr(found, "members", ()):
                member.name.encode()
                if kind.startswith("zip") and not member.error:
                    assert member.content in (*FILES.values(), b"")


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
