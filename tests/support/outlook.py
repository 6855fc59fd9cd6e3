"""Builders of what only Outlook and mail gateways write: winmail.dat, wrapped HTML, and S/MIME."""

import struct

from asn1crypto import cms

WRAPPED_HTML = (
    rb"{\rtf1\ansi\ansicpg1252\fromhtml1 \deff0{\fonttbl{\f0\fswiss Arial;}{\f4\fswiss\fcharset204 Arial;}}"
    rb"{\*\htmltag19 <html>}{\*\htmltag241 <style>p \{margin:0\}</style>}{\*\htmltag64 <p>}\htmlrtf {\htmlrtf0 "
    rb"Gr\'fc\'dfe {\*\htmltag84 &amp;}\htmlrtf &\htmlrtf0  \htmlrtf{\f4\htmlrtf0 \'d1\'f7\'e5\'f2\htmlrtf}\htmlrtf0 "
    rb" \u8364?5 \u-10179?\u-8704?{\*\mhtmltag84 <b>twice</b>}\htmlrtf\par}\htmlrtf0 {\*\htmltag72 </p>}}"
)


def winmail(text=None, files=(), *, html=None):
    """A winmail.dat. A file's content may be another one."""

    def attribute(level, number, data):
        return struct.pack("<BHHI", level, number, 6, len(data)) + data + struct.pack("<H", sum(data) % 0x10000)

    def listed(*values):
        rows = (struct.pack("<HHII", kind, key, 1, len(v)) + v + bytes(-len(v) % 4) for kind, key, v in values)
        named = struct.pack("<HH16xIII", 3, 0x8001, 0, 7, 1)
        return struct.pack("<I", len(values) + 1) + named + b"".join(rows)

    content = b"\x78\x9f\x3e\x22\1\0" + attribute(1, 0x9007, struct.pack("<Q", 1252))
    content += attribute(1, 0x800C, text.encode("cp1252") + b"\0") if text else b""
    content += attribute(1, 0x9003, listed((0x102, 0x1013, html.encode()))) if html else b""
    for name, data in dict(files).items():
        values = [(0x1F, 0x3707, f"{name}\0".encode("utf-16-le"))]
        content += attribute(2, 0x9002, bytes(14)) + attribute(2, 0x8010, b"SHORT~1\0")
        if data.startswith(content[:4]):
            values.append((0xD, 0x3701, bytes(16) + data))
        else:
            content += attribute(2, 0x800F, data)
        content += attribute(2, 0x9005, listed(*values))
    return content


def signed(content):
    """The content wrapped as S/MIME wraps what is signed."""
    inner = {"content_type": "data", "content": content}
    data = {"version": "v1", "digest_algorithms": [], "encap_content_info": inner, "signer_infos": []}
    return cms.ContentInfo({"content_type": "signed_data", "content": data}).dump()


def enveloped():
    """What S/MIME makes of an encrypted mail."""
    inner = {"content_type": "data", "content_encryption_algorithm": {"algorithm": "aes128_cbc"}}
    data = {"version": "v0", "recipient_infos": [], "encrypted_content_info": inner}
    return cms.ContentInfo({"content_type": "enveloped_data", "content": data}).dump()
