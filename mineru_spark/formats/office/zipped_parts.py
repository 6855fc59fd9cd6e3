"""Reads the parts of a file that is a ZIP archive of XML, such as a deck or a book."""

import io
import posixpath
import zipfile
import zlib
from urllib.parse import unquote

from lxml import etree

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.table import Element


class Parts:
    """The archive's entries by name. Case does not count, as it does not for the programs that open such files."""

    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._names = {name.lower(): name for name in self._archive.namelist()}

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
