"""An Office file is read whole when it is split. So its windows hold finished pages, where a PDF's hold a PDF."""

from dataclasses import dataclass, field
from functools import cache

from pydantic import ConfigDict, TypeAdapter

from mineru_spark.core.records import Block

_SIGNATURE = b"mineru-spark pages\n"


@dataclass
class ReadyPage:
    blocks: list[Block] = field(default_factory=list)
    # With `images`: each picture as JPEG, by the position of its block.
    jpegs: dict[int, bytes] = field(default_factory=dict)


def are_ready(window_bytes: bytes) -> bool:
    return window_bytes.startswith(_SIGNATURE)


def packed(pages: list[ReadyPage]) -> bytes:
    return _SIGNATURE + _adapter().dump_json(pages, exclude_defaults=True)


def unpacked(window_bytes: bytes) -> list[ReadyPage]:
    return _adapter().validate_json(window_bytes[len(_SIGNATURE) :])


@cache
def _adapter() -> TypeAdapter[list[ReadyPage]]:
    return TypeAdapter(list[ReadyPage], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
