"""Reads the parts of a file that is a ZIP archive of XML, such as a deck or a book."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from lxml import etree

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.table import Element


class Parts:
    """The archive's entries by name. Case does not count, as it does not for the programs that open such files."""

    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._names = {name.lower(): name for name in self._archive.namelist()}
        # Many slides share a layout, which is parsed once.
        self.opened: dict[str, Part] = {}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._names

    def find(self, name: str) -> bytes | None:
        """Returns a part, or None if there is none of that name."""
        return self.read(name) if name in self else None

    def read(self, name: str) -> bytes:
        """Returns a part. Raises InputError if it is missing or damaged."""
        try:
            return self._archive.read(self._names[name.lower()])
        except (KeyError, EOFError, NotImplementedError, zipfile.BadZipFile, zlib.error):
            raise InputError(Code.CORRUPT, f"The file's part {name[:200]!r} is missing or damaged.") from None

    def xml(self, name: str) -> Element:
        """Returns a part's root element. No entity is loaded."""
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            return etree.fromstring(self.read(name), parser)
        except etree.XMLSyntaxError as error:
            raise InputError(Code.CORRUPT, f"The file's part {name[:200]!r} is damaged: {error.msg[:200]}") from None


def linked_part(origin: str, address: str) -> str:
    """The name of the part that an address in the part `origin` points to."""
    path = posixpath.join("/", posixpath.dirname(origin), unquote(address.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")


@dataclass
class Part:
    """A part of an OOXML file, which refers to others by id. The one with no name stands for the whole file."""

    parts: Parts
    name: str

    @property
    def content(self) -> bytes:
        return self.parts.read(self.name)

    @cached_property
    def root(self) -> Element:
        return self.parts.xml(self.name)

    def related(self, kind: str) -> Iterator["Part"]:
        """Yields the parts of a kind, such as "slideLayout", that this one refers to and that exist."""
        links = (link for link in self._links.values() if link.get("Type", "").endswith(f"/{kind}"))
        return filter(None, map(self._target, links))

    def linked(self, element: Element, name: str = "id") -> "Part | None":
        """Returns the part that an attribute of the element refers to, if it exists."""
        link = self._link(element, name)
        return None if link is None else self._target(link)

    def address(self, element: Element | None) -> str | None:
        """Returns the address that a hyperlink's element refers to."""
        link = None if element is None else self._link(element, "id")
        return None if link is None else link.get("Target")

    @cached_property
    def _links(self) -> dict[str, Element]:
        folder, file = posixpath.split(self.name)
        name = posixpath.join(folder, "_rels", f"{file}.rels")
        return {link.get("Id"): link for link in self.parts.xml(name)} if name in self.parts else {}

    def _link(self, element: Element, name: str) -> Element | None:
        return next((self._links.get(value) for key, value in element.items() if key.endswith(f"}}{name}")), None)

    def _target(self, link: Element) -> "Part | None":
        name = linked_part(self.name, link.get("Target", ""))
        if name not in self.parts:
            return None
        return self.parts.opened.setdefault(name, Part(self.parts, name))


def tag_of(element: Element) -> str:
    """An element's tag without its namespace."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    """The value of an attribute in any namespace. It is empty if that or the element is missing."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), "")


def is_on(element: Element | None, name: str) -> bool:
    """Whether an attribute says yes."""
    return attribute(element, name) in ("1", "true")


def number(element: Element | None, name: str) -> int:
    """The whole number at the start of an attribute, or 0."""
    return int(found[0]) if (found := re.match(r"-?[0-9]{1,15}", attribute(element, name))) else 0
