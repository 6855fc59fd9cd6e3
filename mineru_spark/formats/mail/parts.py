"""Sorts the MIME parts of a mail into its body and its attachments."""

import mimetypes
from collections.abc import Iterator
from email import errors, message_from_bytes
from email.message import Message
from email.policy import Compat32

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Error
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.mail import body
from mineru_spark.formats.mail.headers import best_text, file_name
from mineru_spark.formats.mail.logos import is_logo
from mineru_spark.formats.members import Members
from mineru_spark.formats.reader import SplitRequest

# Real mails nest five or six deep, and each level makes every line slower to parse.
MAX_NESTING = 40
# Parts that are no attachments: the texts, and those that hold other parts.
_SPARE_PARTS = 1000
# Longer headers are not sent, and the parameters of one take quadratic time.
_MAX_HEADER_CHARACTERS = 1 << 16
_SIGNATURES = {"application/pkcs7-signature", "application/pgp-signature", "application/applefile"}
_BAD_BASE64 = (errors.InvalidBase64LengthDefect, errors.InvalidBase64PaddingDefect)
_CUT_OFF = Error.of(Code.CORRUPT, "The mail is cut off or damaged here.")
_ELSEWHERE = Error.of(Code.UNSUPPORTED, "The mail has only a link to this file, which is not followed.")


class _RawHeaders(Compat32):
    """Gives headers as plain text. The newer policy raises on many a header that real senders write."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        value = value[:_MAX_HEADER_CHARACTERS].replace("\r", "").replace("\n", "")
        return value if value.isascii() else best_text(value.encode("utf-8", "surrogateescape"), None)


def parse(content: bytes, members: Members) -> Message:
    """Returns the tree of parts. An attached mail stays one part, with the bytes that it came with."""
    count = 0

    class Part(Message):
        depth = 0

        def get_content_type(self) -> str:
            stated = super().get_content_type().replace("/x-pkcs7", "/pkcs7")
            return stated.replace("message/", "attached/")

        def attach(self, payload: "Part") -> None:  # type: ignore[override]
            nonlocal count
            count, payload.depth = count + 1, self.depth + 1
            members.check_room(count=count - _SPARE_PARTS)
            if payload.depth > MAX_NESTING:
                raise InputError(Code.TOO_LARGE, f"The mail's parts are nested over {MAX_NESTING} deep.")
            super().attach(payload)

    return message_from_bytes(content, Part, policy=_RawHeaders())


def read(message: Message, members: Members, request: SplitRequest) -> FinishedPage:
    """Adds the attachments to `members`, and returns the body."""
    if message.get_content_type() in ("multipart/encrypted", "application/pkcs7-mime"):
        error = _sealed(message)
        raise InputError(Code(error.code), error.message)
    leaves = [part for part in message.walk() if not part.is_multipart()]
    is_cut_off = any(isinstance(defect, errors.CloseBoundaryNotFoundDefect) for defect in message.defects)
    page = _body(message, request)
    markup = b"".join(_payload(part) for part in leaves if part.get_content_type() == "text/html")
    for part in _attachments(message):
        content, kind = _payload(part), part.get_content_type()
        error = _CUT_OFF if is_cut_off and part is leaves[-1] else _fault(part)
        # Senders give a content id to real attachments too, so it counts only where the body shows it.
        content_id = part.get("content-id", "").strip("<> ").encode()
        is_shown = part.get_content_disposition() == "inline" or bool(content_id and b"cid:" + content_id in markup)
        is_decoration = kind in _SIGNATURES or (not error and is_logo(content, kind, file_name(part), is_shown))
        name = file_name(part) or f"attachment{_extension(kind)}"
        members.add(name, b"" if error else content, error=error, is_decoration=is_decoration)
    if is_cut_off and _is_text(leaves[-1]):
        page.error = _CUT_OFF
    return page


def _children(part: Message) -> list[Message]:
    return [each for each in part.get_payload() if isinstance(each, Message)] if part.is_multipart() else []


def _payload(part: Message) -> bytes:
    if encoding := part.get("content-transfer-encoding"):  # with a space or comment after it, it would be ignored
        part.replace_header("content-transfer-encoding", encoding.replace(";", " ").strip().partition(" ")[0])
    return data if isinstance(data := part.get_payload(decode=True), bytes) else b""


def _is_text(part: Message) -> bool:
    """Whether a part is the mail's own text, and not an attached text file."""
    is_attached = part.get_content_disposition() == "attachment" or file_name(part)
    return part.get_content_type() in body.TYPES and not is_attached


def _body(part: Message, request: SplitRequest) -> FinishedPage:
    if not part.is_multipart():
        page = body.read(part, _payload(part), request) if _is_text(part) else FinishedPage()
        page.error = page.error or (_fault(part) if _is_text(part) else None)
        return page
    if part.get_content_type() != "multipart/alternative":
        return body.joined([_body(child, request) for child in _children(part)])
    # The richest form has the tables, and is the one that people see. It should come last, but not always does.
    tried = []
    for child in sorted(_children(part), key=lambda each: each.get_content_type() != "text/plain")[::-1]:
        tried.append(page := _body(child, request))
        if any(block.type != "image" for block in page.blocks) or page.scans:
            return page
    return next((page for page in tried if page.blocks or page.error), FinishedPage())


def _attachments(part: Message) -> Iterator[Message]:
    """Yields the parts that are files. One that several alternatives of the body repeat comes once."""
    if not part.is_multipart() or part.get_content_type() == "multipart/encrypted":
        yield from [] if _is_text(part) else [part]
        return
    seen: set[bytes] = set()
    for child in _children(part):
        found = list(_attachments(child))
        if part.get_content_type() == "multipart/alternative":
            found = [each for each in found if _payload(each) not in seen]
            seen.update(map(_payload, found))
        yield from found


def _fault(part: Message) -> Error | None:
    """Why a part, whose payload has been decoded, cannot be read."""
    kind = part.get_content_type()
    if kind in ("multipart/encrypted", "application/pkcs7-mime"):
        return _sealed(part)
    if kind == "attached/external-body":
        return _ELSEWHERE
    if kind == "attached/partial":
        return Error.of(Code.UNSUPPORTED, "It is one piece of a mail that was sent in several.")
    is_damaged = kind.startswith("multipart/") or any(isinstance(defect, _BAD_BASE64) for defect in part.defects)
    return _CUT_OFF if is_damaged else None


def _sealed(part: Message) -> Error:
    if part.get_param("smime-type") == "signed-data":
        return Error.of(Code.UNSUPPORTED, "It is wrapped in an opaque S/MIME signature. Save it without that.")
    return Error.of(Code.ENCRYPTED, "It is encrypted or sealed with S/MIME or PGP. Save it without that.")


def _extension(content_type: str) -> str:
    # Python's own table, so that a name does not depend on the machine.
    known = mimetypes.MimeTypes(filenames=()).guess_extension(content_type) if "attached/" not in content_type else None
    return {"attached/rfc822": ".eml", "attached/global": ".eml", "text/calendar": ".ics"}.get(
        content_type, known or ""
    )
