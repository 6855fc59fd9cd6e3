"""Sorts the MIME parts of a mail into its body and its attachments."""

import mimetypes
from collections.abc import Iterator
from email import errors
from email.message import Message

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Error
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.mail import body, outlook, tnef
from mineru_spark.formats.mail.headers import file_name
from mineru_spark.formats.mail.logos import is_logo
from mineru_spark.formats.mail.mime import children, parse, payload
from mineru_spark.formats.mail.reading import TNEF_SIGNATURE
from mineru_spark.formats.members import Members, damage_reported
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.signed import signed_content

_SIGNATURES = {"application/pkcs7-signature", "application/pgp-signature", "application/applefile"}
_BAD_BASE64 = (errors.InvalidBase64LengthDefect, errors.InvalidBase64PaddingDefect)
_CUT_OFF = Error.of(Code.CORRUPT, "The mail is cut off or damaged here.")
_ENCRYPTED = Error.of(Code.ENCRYPTED, "The mail is encrypted. Save it without that.")
_FAULT_OF_TYPE = {
    "multipart/encrypted": _ENCRYPTED,
    "application/x-microsoft-rpmsg-message": _ENCRYPTED,
    "attached/external-body": Error.of(
        Code.UNSUPPORTED, "The mail has only a link to this file, which is not followed."
    ),
    "attached/partial": Error.of(Code.UNSUPPORTED, "It is one piece of a mail that was sent in several."),
    outlook.OLE_OBJECT: Error.of(Code.UNSUPPORTED, "It is an object in the mail's text. Save it from Outlook."),
    outlook.DAMAGED: _CUT_OFF,
}
# The sender may sign, and then a gateway or two.
_MAX_SIGNATURES = 3


def read(message: Message, members: Members, request: SplitRequest) -> FinishedPage:
    """Adds the attachments to `members`, and returns the body. Raises InputError if the mail is encrypted."""
    for _ in range(_MAX_SIGNATURES):
        if _is_sealed(message):
            message = parse(signed_content(payload(message)), members)
    if message.get_content_type() == "multipart/encrypted":
        raise InputError(Code.ENCRYPTED, _ENCRYPTED.message)
    leaves = [part for part in message.walk() if not part.is_multipart()]
    is_cut_off = any(isinstance(defect, errors.CloseBoundaryNotFoundDefect) for defect in message.defects)
    page = _body(message, members, request)
    markup = b"".join(payload(part) for part in leaves if part.get_content_type() == "text/html")
    for part in _attachments(message):
        content, kind = payload(part), part.get_content_type()
        name = file_name(part) or f"attachment{_extension(kind)}"
        if error := _CUT_OFF if is_cut_off and part is leaves[-1] else _fault(part):
            members.add(name, error=error)
        elif content.startswith(TNEF_SIGNATURE):
            page = body.merged(page, _unpack_winmail(content, name, members, request))
        else:
            is_decoration = kind in _SIGNATURES or is_logo(content, kind, name, _is_shown(part, markup))
            members.add(name, content, is_decoration=is_decoration)
    if is_cut_off and _is_text(leaves[-1]):
        page.error = _CUT_OFF
    return page


def _is_sealed(message: Message) -> bool:
    """Whether all of the mail is wrapped by S/MIME. A signed file with a name of its own is an attachment."""
    is_mail = file_name(message).lower() in ("", "smime.p7m")
    return is_mail and (message.get_content_type() == "application/pkcs7-mime" or bool(file_name(message)))


def _unpack_winmail(content: bytes, name: str, members: Members, request: SplitRequest) -> FinishedPage:
    """Adds the attachments that Outlook has packed into a winmail.dat, and returns the text in it."""
    try:
        with damage_reported("The file"):
            return read(parse(outlook.as_eml(tnef.read(content, members)), members), members, request)
    except InputError as error:
        members.add_failed(name, error)
        return FinishedPage()


def _is_shown(part: Message, markup: bytes) -> bool:
    """Whether an attachment stands in the body, whose HTML is `markup`."""
    content_id, place = part.get("content-id", "").strip("<> "), part.get_content_disposition()
    if place == "attachment":  # senders give a content id to real attachments too
        return bool(content_id) and f"cid:{content_id}".encode() in markup
    return place == "inline" or bool(content_id) or "content-location" in part


def _is_text(part: Message) -> bool:
    """Whether a part is the mail's own text, and not an attached text file."""
    is_attached = part.get_content_disposition() == "attachment" or file_name(part)
    return part.get_content_type() in body.TYPES and not is_attached


def _body(part: Message, members: Members, request: SplitRequest) -> FinishedPage:
    if not part.is_multipart():
        if not _is_text(part):
            return FinishedPage()
        page = body.read(part, payload(part), members, request)
        page.error = page.error or _fault(part)
        return page
    if part.get_content_type() != "multipart/alternative":
        return body.joined([_body(child, members, request) for child in children(part)])
    # The richest form has the tables, and is the one that people see. It should come last, but not always does.
    tried = []
    for child in sorted(children(part), key=lambda each: each.get_content_type() != "text/plain")[::-1]:
        tried.append(page := _body(child, members, request))
        if any(block.type != "image" for block in page.blocks) or page.scans:
            return page
    return next((page for page in tried if page.blocks or page.error), FinishedPage())


def _attachments(part: Message) -> Iterator[Message]:
    """Yields the parts that are files. One that several alternatives of the body repeat comes once."""
    if not part.is_multipart() or part.get_content_type() == "multipart/encrypted":
        yield from [] if _is_text(part) else [part]
        return
    seen: set[bytes] = set()
    for child in children(part):
        found = list(_attachments(child))
        if part.get_content_type() == "multipart/alternative":
            found = [each for each in found if payload(each) not in seen]
            seen.update(map(payload, found))
        yield from found


def _fault(part: Message) -> Error | None:
    """Why a part, whose payload has been decoded, cannot be read."""
    if fault := _FAULT_OF_TYPE.get(kind := part.get_content_type()):
        return fault
    is_damaged = kind.startswith("multipart/") or any(isinstance(defect, _BAD_BASE64) for defect in part.defects)
    return _CUT_OFF if is_damaged else None


def _extension(content_type: str) -> str:
    # Python's own table, so that a name does not depend on the machine.
    known = mimetypes.MimeTypes(filenames=()).guess_extension(content_type) if "attached/" not in content_type else None
    return {"attached/rfc822": ".eml", "attached/global": ".eml", "text/calendar": ".ics"}.get(
        content_type, known or ""
    )
