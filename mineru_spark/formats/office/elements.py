"""Reads the XML of Office files without regard to namespaces, and piece by piece where it may be huge."""

import re
from collections.abc import Iterator
from typing import IO, Any

from lxml import etree

from mineru_spark.core.table import Element

# No entity is loaded.
SAFE_PARSING: dict[str, Any] = {
    "resolve_entities": False,
    "remove_comments": True,
    "remove_pis": True,
    "huge_tree": True,
}
_PIECE_BYTES = 1 << 20
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,15}")


def local_name(element: Element) -> str:
    """An element's name without its namespace. That of an entity, which is never resolved, is empty."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attributes(element: Element | None) -> dict[str, str]:
    """An element's attributes, by their names without a namespace."""
    return {} if element is None else {name.rpartition("}")[2]: value for name, value in element.items()}


def attribute(element: Element | None, name: str) -> str:
    """The value of an attribute in any namespace. It is empty if that or the element is missing."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), "")


def is_on(value: str | None) -> bool:
    """Whether an attribute's value says yes."""
    return value in ("1", "true", "True")


def whole_number(text: str | None, default: int = 0) -> int:
    return int(text) if text and _WHOLE_NUMBER.fullmatch(text) else default


def number(element: Element | None, name: str) -> int:
    """The whole number at the start of an attribute, such as "30%", or 0."""
    return int(found[0]) if (found := _WHOLE_NUMBER.match(attribute(element, name))) else 0


def streamed(source: IO[bytes], *names: str) -> Iterator[Element]:
    """Yields each element with one of these names once it has ended, and then frees it."""
    previous = None
    for _, element in etree.iterparse(source, tag=[f"{{*}}{name}" for name in names], **SAFE_PARSING):
        yield element
        element.clear()
        if previous is not None and (parent := previous.getparent()) is not None:
            parent.remove(previous)
        previous = element


def pieces(source: IO[bytes], ending: bytes) -> Iterator[bytes]:
    """Yields a part's bytes in pieces, each of which but the last stops after an `ending`."""
    rest = bytearray()
    while more := source.read(_PIECE_BYTES):
        before, found, after = more.rpartition(ending)
        if found:
            yield bytes(rest + before + found)
            rest.clear()
        rest += after
    yield bytes(rest)
