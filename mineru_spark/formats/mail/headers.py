"""Turns a mail's headers, and the bytes of its texts, into text."""

import binascii
import codecs
import re
from contextlib import suppress
from datetime import UTC
from email.message import Message
from email.utils import parsedate_to_datetime

from mineru_spark.core.errors import InputError
from mineru_spark.formats import plain_text
from mineru_spark.formats.members import storable

_KEYS = ("from", "to", "cc", "bcc", "subject", "date", "message-id")
_ENCODED_WORD = re.compile(r"=\?([^?\s*]+)[^?\s]*\?([bq])\?([^?]*)\?=", re.I)
_ENCODED_RUN = re.compile(rf"{_ENCODED_WORD.pattern}(?:\s*{_ENCODED_WORD.pattern})*", re.I)


def metadata(message: Message) -> dict[str, str]:
    """Returns the sender, recipients, subject, date and id, as far as the mail has them."""
    found = {}
    for key in _KEYS:
        values = list(filter(None, (header_text(value) for value in message.get_all(key, []))))
        if values:
            found[key.replace("-", "_")] = ", ".join(values) if key in ("to", "cc", "bcc") else values[0]
    if stated := found.pop("date", None):
        with suppress(ValueError, OverflowError):
            date = parsedate_to_datetime(stated)
            found["date"] = date.replace(tzinfo=date.tzinfo or UTC).isoformat()
    return found


def file_name(part: Message) -> str:
    """Returns the name that a part is to be saved under, or an empty text."""
    name = part.get_param("filename", header="content-disposition") or part.get_param("name") or ""
    if isinstance(name, tuple):
        return header_text(best_text(name[2].encode("latin-1", "replace"), name[0]))
    return header_text(name)


def header_text(value: str) -> str:
    """Returns a header on one line, with its encoded words decoded."""
    return storable(" ".join(_ENCODED_RUN.sub(_decoded_run, value).split()))


def _decoded_run(run: re.Match[str]) -> str:
    """Neighbouring words are joined as bytes, since senders cut them in the middle of a character."""
    pieces: list[tuple[str, bytearray]] = []
    for charset, method, text in _ENCODED_WORD.findall(run[0]):
        try:
            data = binascii.a2b_base64(text + "==") if method in "bB" else binascii.a2b_qp(text, header=True)
        except ValueError:
            return run[0]
        if not pieces or pieces[-1][0] != charset:
            pieces.append((charset, bytearray()))
        pieces[-1][1].extend(data)
    return "".join(best_text(bytes(data), charset) for charset, data in pieces)


def best_text(data: bytes, charset: str | None) -> str:
    """As `decode`, but with a mark for each byte that cannot be read."""
    try:
        return decode(data, charset)
    except InputError:
        return data.decode("cp1252" if charset is None else "utf-8", "replace")


def decode(data: bytes, charset: str | None) -> str:
    """Returns the text in the charset that the mail names. Without a fitting one, it is read as a text file is."""
    # Senders often mislabel UTF-8, and other text is hardly ever valid as that.
    for encoding in ("utf-8",) * (not data.isascii()) + (plain_text.wider_encoding(charset or ""),):
        with suppress(ValueError, LookupError):
            return codecs.decode(data.decode(encoding).encode(), "utf-8-sig")
    return plain_text.decode(data)
