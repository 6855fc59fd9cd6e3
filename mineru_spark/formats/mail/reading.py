"""Mail as a kind of file. Its body is its one page, and its attachments are files inside it."""

import codecs
import re

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import FormatReason
from mineru_spark.core.records import MailHeaders, Source, Split
from mineru_spark.formats.finished_pages import split_finished
from mineru_spark.formats.members import Members, damage_reported
from mineru_spark.formats.office.detection import OLE_SIGNATURE, compound_type
from mineru_spark.formats.reader import Container, SplitRequest

_TNEF_SIGNATURE = b"\x78\x9f\x3e\x22"
_HEADERS = re.compile(rb"(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)++")
_HEADER_NAME = re.compile(rb"^([a-z-]+):", re.MULTILINE)
# Exchange's headers alone reach some tens of kilobytes.
_HEAD_BYTES = 1 << 18
_TYPED_HEADERS = {b"from", b"to", b"cc", b"subject", b"date"}
_MACHINE_HEADERS = {b"message-id", b"mime-version", b"received", b"return-path", b"content-type"}
# The line that starts each mail of a mailbox, with a header after it.
_MAILBOX_LINE = re.compile(rb"^From \S+ +\w{3} \w{3} [ \d]\d \d\d:\d\d.*\n(?=[!-9;-~]+:)", re.MULTILINE)


def identify(content: bytes, extension: str) -> str | None:
    """Returns "eml", "msg" or "tnef" by the content. A name only settles whether a few headers make a mail."""
    if content.startswith(OLE_SIGNATURE):
        return "msg" if compound_type(content) == "msg" else None
    if content.startswith(_TNEF_SIGNATURE):
        return "tnef"
    if not (headers := _HEADERS.match(_from_first_header(content[:_HEAD_BYTES]))):
        return None
    names = set(_HEADER_NAME.findall(headers[0].lower()))
    typed, by_machine = names & _TYPED_HEADERS, names & _MACHINE_HEADERS
    if extension in ("eml", "msg"):
        return "eml" if typed or by_machine else None
    # A memo starts with From, To and Subject too, and a server's answer has a date and a content type.
    if typed - {b"date"} and by_machine:
        return "eml"
    return "eml" if b"from" in typed and len(typed) > 2 and extension not in ("txt", "md") else None


def split(content: bytes, file_type: str, request: SplitRequest) -> Split:
    """Reads the mail's headers and body, and unpacks its attachments."""
    from mineru_spark.formats.mail import headers, parts

    members = Members(request.limits)
    with damage_reported("The mail"):
        content = _from_first_header(content) if file_type == "eml" else _as_eml(content, file_type, request)
        if _MAILBOX_LINE.match(content) and len(mails := _MAILBOX_LINE.split(content)[1:]) > 1:
            for number, mail in enumerate(mails, 1):
                members.add(f"{number}.eml", mail)
            return Container(Source(), [], members.found)
        message = parts.parse(content, members)
        metadata, page = headers.metadata(message), parts.read(message, members, request)
    found = Split(Source(title=metadata.get("subject")))
    if page.blocks:
        page.reason = FormatReason.MAIL
        found = split_finished([page], file_type, request, metadata.get("subject"))
    elif page.error:
        members.add("body", error=page.error)
    elif not members.found and not metadata:
        raise InputError(Code.EMPTY, "The mail has no text and no attachment.")
    found.source.metadata = MailHeaders(sender=metadata.pop("from", None), **metadata)
    return Container(found.source, found.windows, members.found)


def _from_first_header(content: bytes) -> bytes:
    return content.removeprefix(codecs.BOM_UTF8).lstrip()


def _as_eml(content: bytes, file_type: str, request: SplitRequest) -> bytes:
    raise InputError(Code.UNSUPPORTED, "Outlook's files are not read.")
