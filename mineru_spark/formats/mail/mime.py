"""Parses a mail into its tree of MIME parts, within limits, and gives a part's bytes."""

from email import message_from_bytes
from email.message import Message
from email.policy import Compat32

from mineru_spark.core.errors import Code, InputError
from mineru_spark.formats.mail.headers import best_text
from mineru_spark.formats.members import Members

# Real mails nest five or six deep, and each level makes every line slower to parse.
MAX_NESTING = 40
# Parts that are no attachments: the texts, and those that hold other parts.
_SPARE_PARTS = 1000
# Longer headers are not sent, and the parameters of one take quadratic time.
_MAX_HEADER_CHARACTERS = 1 << 16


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

        def attach(self, part: "Part") -> None:  # type: ignore[override]
            nonlocal count
            count, part.depth = count + 1, self.depth + 1
            members.check_room(count=count - _SPARE_PARTS)
            if part.depth > MAX_NESTING:
                raise InputError(Code.TOO_LARGE, f"The mail's parts are nested over {MAX_NESTING} deep.")
            super().attach(part)

    return message_from_bytes(content, Part, policy=_RawHeaders())


def children(part: Message) -> list[Message]:
    """Returns the parts directly inside a part."""
    return [each for each in part.get_payload() if isinstance(each, Message)] if part.is_multipart() else []


def payload(part: Message) -> bytes:
    """Returns a part's bytes, without their transfer encoding."""
    if encoding := part.get("content-transfer-encoding"):  # with a space or comment after it, it would be ignored
        part.replace_header("content-transfer-encoding", encoding.replace(";", " ").strip().partition(" ")[0])
    return data if isinstance(data := part.get_payload(decode=True), bytes) else b""
