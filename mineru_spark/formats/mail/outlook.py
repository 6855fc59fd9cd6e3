"""Writes one of Outlook's mails as eml, so that one reader serves every kind of mail."""

import hashlib
import locale
from contextlib import suppress
from datetime import timedelta
from email.parser import HeaderParser
from email.utils import format_datetime
from urllib.parse import quote

from mineru_spark.formats.mail.code_pages import ansi_encoding, encoding_of
from mineru_spark.formats.mail.properties import START_OF_TIME, Item, Key

# The content types that stand for an attachment with no bytes to read.
LINKED, OLE_OBJECT, DAMAGED = "message/external-body", "application/x-ole-object", "application/x-damaged"
_RECIPIENT_HEADERS = {1: ("To", Key.SHOWN_TO), 2: ("Cc", Key.SHOWN_CC), 3: ("Bcc", Key.SHOWN_BCC)}
_BY_VALUE, _EMBEDDED_MAIL, _EMBEDDED_OBJECT = 1, 5, 6
_SHOWN_IN_HTML = 4


def as_eml(mail: Item, outer_encoding: str = "cp1252") -> bytes:
    """Returns the mail in MIME, always as the same bytes. `outer_encoding` is that of the mail which holds it."""
    language = locale.windows_locale.get(mail.number(Key.LOCALE), "")
    encoding = ansi_encoding(mail.number(Key.CODE_PAGE), mail.number(Key.HTML_CODE_PAGE), language) or outer_encoding
    head, kind = _lines(_headers(mail, encoding) | {"MIME-Version": "1.0"}), mail.text(encoding, Key.CLASS).lower()
    if ".smime" in kind and len(mail.attachments) == 1:  # the whole of the mail is then that attachment
        sealed = mail.attachments[0].data(Key.CONTENT)
        is_in_mime = kind.endswith("multipartsigned")
        return head + (sealed if is_in_mime else _part({"Content-Type": "application/pkcs7-mime"}, sealed))
    files = [_attachment(each, encoding) for each in mail.attachments]
    return head + _multipart("mixed", [_multipart("alternative", _bodies(mail, encoding)), *files])


def _headers(mail: Item, encoding: str) -> dict[str, str]:
    """The headers that the mail came with, and for the rest what its properties say."""
    sender = _address(mail, encoding, Key.AUTHOR_NAME, Key.AUTHOR_SMTP_ADDRESS, Key.AUTHOR_ADDRESS)
    sent_by = _address(mail, encoding, Key.SENDER_NAME, Key.SENDER_SMTP_ADDRESS, Key.SENDER_ADDRESS)
    # The author is named, unless that is the sender, whose entry may have the address too.
    found = {"From": sent_by if sent_by.strip('"').startswith(sender.strip('"')) else sender}
    for kind, (header, shown) in _RECIPIENT_HEADERS.items():
        # The higher bits say whether it was sent again.
        people = (each for each in mail.recipients if each.number(Key.RECIPIENT_KIND) & 0xF == kind)
        addresses = (_address(each, encoding, Key.NAME, Key.SMTP_ADDRESS, Key.ADDRESS) for each in people)
        found[header] = ", ".join(filter(None, addresses)) or mail.text(encoding, shown)
    found |= {"Date": "", "Message-ID": mail.text(encoding, Key.MESSAGE_ID)}
    if ticks := mail.number(Key.SENT) or mail.number(Key.DELIVERED):
        with suppress(OverflowError):
            found["Date"] = format_datetime(START_OF_TIME + timedelta(microseconds=ticks // 10))
    # Exchange puts a line of its own first.
    stated = mail.text(encoding, Key.HEADERS).removeprefix("Microsoft Mail Internet Headers Version 2.0").lstrip()
    came_with = {name.lower(): value for name, value in HeaderParser().parsestr(stated).raw_items()}
    found = {name: came_with.get(name.lower()) or value for name, value in found.items()}
    return found | {"Subject": mail.text(encoding, Key.SUBJECT)}


def _address(item: Item, encoding: str, name_key: Key, *address_keys: Key) -> str:
    """A person as "Name <address>". Exchange's inner addresses, which have no @, are left out."""
    name = item.text(encoding, name_key).strip("'\" ")
    address = next((each for each in item.texts(encoding, *address_keys) if "@" in each), "")
    if name in ("", address):
        return address
    name = f'"{name}"' if "," in name else name
    return f"{name} <{address}>" if address else name


def _bodies(mail: Item, encoding: str) -> list[bytes]:
    """The forms of the mail's text, the richest last."""
    html, charset = mail.data(Key.HTML).rstrip(b"\0"), encoding_of(mail.number(Key.HTML_CODE_PAGE))
    if not html:
        html, charset = mail.text(encoding, Key.HTML).encode(errors="replace"), "utf-8"
    forms = {
        "text/plain; charset=utf-8": mail.text(encoding, Key.TEXT).encode(errors="replace"),
        "text/rtf": mail.data(Key.RTF),
        f"text/html; charset={charset}": html,
    }
    return [_part({"Content-Type": kind}, data) for kind, data in forms.items() if data] or [_part({}, b"")]


def _attachment(file: Item, encoding: str) -> bytes:
    name = file.text(encoding, Key.FILE_NAME, Key.SHORT_FILE_NAME, Key.NAME)
    content, how = file.values.get(Key.CONTENT), file.number(Key.ATTACHED_HOW)
    kind = file.text(encoding, Key.CONTENT_TYPE)
    if isinstance(content, Item):
        name = (content.text(encoding, Key.SUBJECT) or name.removesuffix(".msg") or "attachment") + ".eml"
        kind, content = "message/rfc822", as_eml(content, encoding)
    elif not isinstance(content, bytes):
        reasons = {0: DAMAGED, _BY_VALUE: DAMAGED, _EMBEDDED_MAIL: DAMAGED, _EMBEDDED_OBJECT: OLE_OBJECT}
        kind, content = reasons.get(how, LINKED), b""
    elif not kind.lower().startswith(("image/", "text/", "application/")):
        kind = "application/octet-stream"
    is_shown = how == _EMBEDDED_OBJECT or (file.number(Key.ATTACHMENT_FLAGS) & _SHOWN_IN_HTML and "image/" in kind)
    place = f"{'inline' if is_shown else 'attachment'}; filename*=utf-8''{quote(name, '', errors='replace')}"
    headers = {"Content-Type": kind, "Content-Disposition": place, "Content-ID": file.text(encoding, Key.CONTENT_ID)}
    return _part(headers, content)


def _lines(headers: dict[str, str]) -> bytes:
    lines = (f"{name}: {' '.join(value.split())}\r\n" for name, value in headers.items() if value)
    return "".join(lines).encode(errors="replace")


def _part(headers: dict[str, str], content: bytes) -> bytes:
    return _lines(headers | {"Content-Transfer-Encoding": "binary"}) + b"\r\n" + content


def _multipart(kind: str, parts: list[bytes]) -> bytes:
    # No part can hold the hash of them all.
    boundary = hashlib.sha256(b"".join(parts)).hexdigest()
    line = f"\r\n--{boundary}".encode()
    content = b"".join(line + b"\r\n" + part for part in parts) + line + b"--\r\n"
    return _part({"Content-Type": f"multipart/{kind}; boundary={boundary}"}, content)
