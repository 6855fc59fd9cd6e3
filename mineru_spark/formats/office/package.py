"""Reads the parts of a file that is a ZIP archive of XML: a text document, a workbook, a deck or a book."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import IO
from urllib.parse import unquote

from lxml import etree

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.table import Element
from mineru_spark.formats.office.elements import SAFE_PARSING

# Strict OOXML differs from the usual kind in little but the names of its namespaces.
_STRICT = re.compile(rb"(?<=[\"'])http://purl\.oclc\.org/ooxml/(\w+)/")
_USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"
_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:")
_MISSING = "missing"


class Package:
    """The archive. The case of a part's name does not matter, as it does not to the programs that open such files."""

    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._names = {_key(name): name for name in self._archive.namelist()}
        # Many slides share a layout, which is parsed once.
        self.xml, self.relations = cache(self._xml), cache(self._relations)

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._names

    def open(self, name: str) -> IO[bytes]:
        """A part that may be huge, as a stream. Raises InputError if it is missing."""
        if name not in self:
            raise _bad_part(name, "is missing.")
        return self._archive.open(self._names[_key(name)])

    def read(self, name: str) -> bytes | None:
        """A part's bytes, or None if there is no such part. Raises InputError if it is damaged."""
        try:
            return self.open(name).read() if name in self else None
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
            raise _bad_part(name, "is damaged.") from None

    def _xml(self, name: str) -> Element:
        """A part's root element. That of a missing part is empty."""
        source = _STRICT.sub(_USUAL, self.read(name) or f"<{_MISSING}/>".encode())
        try:
            root = etree.fromstring(source, etree.XMLParser(**SAFE_PARSING))
        except etree.XMLSyntaxError as error:
            raise _bad_part(name, f"is damaged: {error.msg[:200]}") from None
        etree.strip_elements(root, etree.Entity, with_tail=False)
        return root

    def needed_xml(self, name: str) -> Element:
        """A part's root element. Raises InputError if the part is missing."""
        if (root := self.xml(name)).tag == _MISSING:
            raise _bad_part(name, "is missing.")
        return root

    def _relations(self, name: str) -> dict[str, tuple[str, str]]:
        """What an OOXML part refers to, by id: the kind, such as "styles", and a part's name or an outside address."""
        folder, file = posixpath.split(name)
        found = {}
        for each in self.xml(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = each.get("Target", "")
            if each.get("TargetMode") != "External" and not _SCHEME.match(target):
                target = posixpath.normpath(posixpath.join(folder, target.replace("\\", "/")))
            found[each.get("Id")] = (each.get("Type", "").rpartition("/")[2], target)
        return found

    def all_related(self, name: str, kind: str) -> list[str]:
        """The names of the parts of this kind that the part `name` refers to."""
        return [target for each, target in self.relations(name).values() if each == kind]

    def related(self, name: str, kind: str) -> str:
        """The first of `all_related`. It is empty if there is none."""
        return next(iter(self.all_related(name, kind)), "")

    def target(self, name: str, relation: str | None) -> str:
        """What the part `name` refers to by this id. It is empty if the id is unknown."""
        return self.relations(name).get(relation or "", ("", ""))[1]


@dataclass
class Part:
    """A part of an OOXML file, which refers to others by id. The one with no name stands for the whole file."""

    package: Package
    name: str

    @property
    def content(self) -> bytes:
        return self.package.read(self.name) or b""

    @property
    def root(self) -> Element:
        return self.package.needed_xml(self.name)

    def related(self, kind: str) -> Iterator["Part"]:
        """Yields the parts of a kind, such as "slideLayout", that this one refers to and that exist."""
        return (Part(self.package, name) for name in self.package.all_related(self.name, kind) if name in self.package)

    def linked(self, element: Element | None, name: str = "id") -> "Part | None":
        """Returns the part that an attribute of the element refers to, if it exists."""
        target = self.address(element, name)
        return Part(self.package, target) if target and target in self.package else None

    def address(self, element: Element | None, name: str = "id") -> str | None:
        """Returns the address that an element, such as a hyperlink's, refers to."""
        pairs = () if element is None else element.items()
        relation = next((value for key, value in pairs if key.endswith(f"}}{name}")), None)
        return self.package.target(self.name, relation) or None


def linked_part(origin: str, address: str) -> str:
    """The name of the part that an address in the part `origin` points to."""
    path = posixpath.join("/", posixpath.dirname(origin), unquote(address.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")


def _key(name: str) -> str:
    return posixpath.normpath(unquote(name).replace("\\", "/")).lstrip("/").lower()


def _bad_part(name: str, fault: str) -> InputError:
    return InputError(Code.CORRUPT, f"The file's part {name[:200]!r} {fault}")
