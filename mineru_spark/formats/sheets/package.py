"""Reads the XML of a workbook: whole where a part is small, and row by row where it may be huge."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from typing import IO, Any
from urllib.parse import unquote

from lxml import etree

from mineru_spark.core.table import Element

_SAFELY: dict[str, Any] = {"resolve_entities": False, "remove_comments": True, "remove_pis": True, "huge_tree": True}
_PIECE_BYTES = 1 << 20


class Package:
    """A workbook that is a ZIP archive. The case of a part's name does not matter."""

    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._names = {_key(name): name for name in self._archive.namelist()}

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._names

    def open(self, name: str) -> IO[bytes]:
        """Raises KeyError if there is no such part."""
        return self._archive.open(self._names.get(_key(name), name))

    def read(self, name: str) -> bytes | None:
        return self.open(name).read() if name in self else None

    def xml(self, name: str) -> Element:
        """The part's root element. That of a missing part is empty."""
        return etree.fromstring(self.read(name) or b"<missing/>", etree.XMLParser(**_SAFELY))

    def relations(self, name: str) -> dict[str, tuple[str, str]]:
        """What a part refers to, by id: the kind, such as "styles", and a part's name or an outside address."""
        folder, file = posixpath.split(name)
        return {
            each.get("Id"): (
                each.get("Type", "").rpartition("/")[2],
                posixpath.join("" if each.get("TargetMode") == "External" else folder, each.get("Target", "")),
            )
            for each in self.xml(posixpath.join(folder, "_rels", f"{file}.rels"))
        }

    def related(self, name: str, kind: str) -> list[str]:
        return [target for each, target in self.relations(name).values() if each == kind]


def _key(name: str) -> str:
    return posixpath.normpath(unquote(name).replace("\\", "/")).lstrip("/").lower()


def streamed(source: IO[bytes], *names: str) -> Iterator[Element]:
    """Yields each element with one of these names once it has ended, and then frees it."""
    previous = None
    for _, element in etree.iterparse(source, tag=[f"{{*}}{name}" for name in names], **_SAFELY):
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


def local_name(element: Element) -> str:
    """An element's name without its namespace. That of an entity, which is never resolved, is empty."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attributes(element: Element | None) -> dict[str, str]:
    """An element's attributes, by their names without a namespace."""
    return {} if element is None else {name.rpartition("}")[2]: value for name, value in element.items()}


def is_on(value: str | None) -> bool:
    return value in ("1", "true", "True")
