"""Opens the parts of a document that is a ZIP archive of XML files."""

import io
import posixpath
import re
import zipfile
import zlib
from functools import cache
from urllib.parse import unquote

from lxml import etree

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.table import Element

# Strict OOXML differs from the usual kind in little but the names of its namespaces.
_STRICT = re.compile(rb"(?<=[\"'])http://purl\.oclc\.org/ooxml/(\w+)/")
_USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"


class Package:
    """The archive. As in Word, the case of a part's name does not matter."""

    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._names = {unquote(name).replace("\\", "/").lower(): name for name in self._archive.namelist()}
        self.xml, self.relations = cache(self._xml), cache(self._relations)

    def read(self, name: str) -> bytes | None:
        """The part's bytes, or None if there is no such part."""
        stored = self._names.get(posixpath.normpath(unquote(name)).lstrip("/").lower())
        try:
            return self._archive.read(stored) if stored else None
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
            raise InputError(Code.CORRUPT, f"The part {name} of the file's archive is damaged.") from None

    def _xml(self, name: str) -> Element:
        """The part's root element. That of a missing part is empty."""
        parser = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True)
        try:
            root = etree.fromstring(_STRICT.sub(_USUAL, self.read(name) or b"<missing/>"), parser)
        except etree.XMLSyntaxError as error:
            raise InputError(Code.CORRUPT, f"The part {name} is not well-formed XML: {error}"[:500]) from None
        etree.strip_elements(root, etree.Entity, with_tail=False)
        return root

    def _relations(self, name: str) -> dict[str, tuple[str, str]]:
        """What an OOXML part refers to, by id: the kind, such as "styles", and a part's name or an outside address."""
        folder, file = posixpath.split(name)
        found = {}
        for each in self.xml(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = each.get("Target", "")
            if each.get("TargetMode") != "External":
                target = posixpath.join(folder, target.replace("\\", "/"))
            found[each.get("Id")] = (each.get("Type", "").rpartition("/")[2], target)
        return found

    def related(self, name: str, kind: str) -> str:
        """The name of the first part of this kind that the part `name` refers to. It is empty if there is none."""
        return next((target for each, target in self.relations(name).values() if each == kind), "")

    def target(self, name: str, relation: str | None) -> str:
        """What the part `name` refers to by this id. It is empty if the id is unknown."""
        return self.relations(name).get(relation or "", ("", ""))[1]


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attributes(element: Element | None) -> dict[str, str]:
    """The element's attributes, by their names without a namespace."""
    return {} if element is None else {name.rpartition("}")[2]: value for name, value in element.items()}


def whole_number(text: str | None, default: int = 0) -> int:
    return int(text) if text and re.fullmatch(r"-?[0-9]{1,10}", text) else default
