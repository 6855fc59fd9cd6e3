"""A request to a model and its reply, and their conversion to and from OpenAI's chat API."""

import io
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pybase64
from PIL import Image

from mineru_spark.core.errors import Code, InputError
from mineru_spark.engine.png import encode_png

# A shorter key, such as "EMPTY" or "password", may well be a word of a document.
SHORTEST_UNMISTAKABLE_KEY = 12
MASK = "***"
# Beyond any page's request, yet low enough that a page's thousands of answers add up within 32 bits.
MOST_CREDIBLE_TOKENS = 250_000


@dataclass(frozen=True)
class Request:
    """A prompt, with an image or without, for a model, with its sampling settings."""

    # Bytes are a PDF, which MinerU 4 takes in place of an image.
    image: Image.Image | bytes | None
    prompt: str
    system: str | None = None
    sampling: Mapping[str, Any] = field(default_factory=dict)
    # Lets an engine of ours cut the image into fewer tiles. Other servers may refuse such a field.
    longest_edge: int | None = None
    needs_special_tokens: bool = True


@dataclass(frozen=True)
class Reply:
    """A model's answer to one request, and the tokens that it cost."""

    text: str
    truncated: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0
    # The model was stopped because it repeated itself. Such a reply is also truncated.
    looped: bool = False
    # Its engine was given a device, but runs on the CPU.
    cpu_fallback: bool = False


def request_body(request: Request, model: str, *, for_our_engine: bool) -> bytes:
    """The JSON body of a chat request, with the image inlined as a data URL."""
    system = [{"role": "system", "content": request.system}] if request.system else []
    if request.image is None:
        # A text model's chat template takes a string, and no list of parts.
        conversation = [*system, {"role": "user", "content": request.prompt}]
        return json.dumps({"messages": conversation, "model": model, **request.sampling}).encode()
    if isinstance(request.image, bytes):
        encoded, media_type = request.image, "application/pdf"
        attachment = {"type": "file", "file": {"file_data": "<image>"}}
    else:
        # Nothing is gained by compressing for a local socket.
        encoded, media_type = (
            (_encode_bmp(request.image), "image/bmp") if for_our_engine else (encode_png(request.image), "image/png")
        )
        attachment = {"type": "image_url", "image_url": {"url": "<image>"}}
    content = [attachment, *([{"type": "text", "text": request.prompt}] if request.prompt else [])]
    messages = [*system, {"role": "user", "content": content}]
    body = {"messages": messages, "model": model, **request.sampling}
    if request.needs_special_tokens:
        body["skip_special_tokens"] = False
    if request.longest_edge and for_our_engine:
        body["mm_processor_kwargs"] = {"size": {"longest_edge": request.longest_edge}}
    # Spliced in afterwards, to spare the JSON encoder megabytes that need no escaping.
    before, _, after = json.dumps(body).encode().partition(b"<image>")
    return b"".join([before, b"data:%b;base64," % media_type.encode(), pybase64.b64encode(encoded), after])


def _encode_bmp(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "bmp")
    return file.getvalue()


def parse_reply(text: str, key: str | None = None) -> Reply:
    """Reads a chat completion, and masks the key in it.

    Raises InputError if a content filter or the model refused the page, and ValueError for any other answer that is
    not a finished completion.
    """
    try:
        answer = json.loads(text)
        choice, usage = answer["choices"][0], answer.get("usage")
        reason = choice["finish_reason"]
        # Gemini adds its reason, as in "content_filter: RECITATION". A filtered answer may have no message.
        if str(reason).startswith("content_filter") or choice["message"].get("refusal"):
            raise InputError(Code.CONTENT_FILTER, "The server's content filter or its model withheld the answer.")
        # A lone surrogate is valid JSON, but no table can store it.
        content = _message_text(choice["message"]).encode(errors="replace").decode()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError(f"The answer is not a chat completion: {mask_key(text, key)[:200]!r}") from None
    if reason not in ("stop", "length", "repetition"):
        raise ValueError(f"The answer ended with finish_reason {mask_key(repr(reason), key)[:200]}.")
    return Reply(
        mask_key_in_answer(content, key),
        truncated=reason != "stop",
        prompt_tokens=_token_count(usage, "prompt_tokens"),
        completion_tokens=_token_count(usage, "completion_tokens"),
        looped=reason == "repetition",
    )


def _message_text(message: dict[str, Any]) -> str:
    """The text of a message, whose content is a string or a list of parts. A model's thinking is left out."""
    content = message.get("content") or ""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] in ("text", "output_text"))
    return content


def _token_count(usage: Any, name: str) -> int:
    """A count from the answer's `usage`, or 0 if it is missing or absurd: the answer itself may be good."""
    try:
        count = int(usage[name])
    except (ValueError, LookupError, TypeError, OverflowError):
        return 0
    return count if 0 <= count <= MOST_CREDIBLE_TOKENS else 0


def mask_key(text: str, key: str | None) -> str:
    """Replaces the API key in a server's text. Call it before shortening the text, or a part of the key would stay."""
    return re.sub(_key_pattern(key), MASK, text) if key else text


def mask_key_in_answer(content: str, key: str | None) -> str:
    """Replaces the API key in a model's answer.

    A short key may also be a word of the document, so it is replaced only in an echoed Authorization header.
    """
    if key and len(key) < SHORTEST_UNMISTAKABLE_KEY:
        return content.replace(f"Bearer {key}", f"Bearer {MASK}")
    return mask_key(content, key)


def _key_pattern(key: str) -> str:
    """A regular expression for the key, plain or with its punctuation escaped as in JSON, URLs or HTML."""
    return "".join(
        each
        if each.isascii() and each.isalnum()
        else rf"(?i:\\{{0,3}}{re.escape(each)}|(?:\\{{1,2}}u|%|&#x)0*{ord(each):x};?|&#{ord(each)};|&[a-z]+;)"
        for each in key
    )
