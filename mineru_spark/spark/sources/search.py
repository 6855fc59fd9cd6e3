"""Which files `read_pdfs` looks for, and what a look finds: the documents, and the files that it passes over."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property

from mineru_spark.formats.file_types import EXTENSIONS
from mineru_spark.spark.files import listing
from mineru_spark.spark.files.base import Files, Listed
from mineru_spark.spark.sources.globs import Glob, fixed_folder

# macOS leaves a "._name.pdf" beside each file on a foreign disk, and Office a "~$name.docx" beside an open one.
COMPANION = r"(?i)/\._[^/]*$|/~\$[^/]*\.(doc|xls|ppt)[xm]?$"
# "2401.12345" has no extension. Java and Python read this alike.
_NO_EXTENSION = r"/[^/._][^/]*\.([^a-z/][^/.]*|[^/.]{9,})|/[^/._][^/.]*"
# Keeps the summary short where a folder holds files of countless types.
_MOST_TYPES_NAMED = 20


@dataclass
class Search:
    """A file, folder or glob, spelled in full, with the extensions that count as documents there."""

    root: str
    is_glob: bool
    extensions: list[str]

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Search":
        return cls(**json.loads(text))

    @property
    def base(self) -> str:
        """The file or folder at or below which every match lies."""
        return fixed_folder(self.root) if self.is_glob else self.root

    @cached_property
    def name_pattern(self) -> str:
        """A regular expression for a document's path. A file with no extension is most often a PDF."""
        return rf"(?is)(\.({'|'.join(self.extensions)}){f'|{_NO_EXTENSION}' if 'pdf' in self.extensions else ''})$"

    @cached_property
    def _glob(self) -> Glob:
        return Glob(self.root)

    def walk(self, files: Files) -> Iterator[Listed]:
        """Every file at the root, whether it is a document or not."""
        return self._glob.walk(files) if self.is_glob else files.walk(self.root)

    def takes(self, path: str) -> bool:
        """Whether a file that `walk` gave is a document. One that the root names outright always is."""
        if path == self.root:
            return True
        if re.search(COMPANION, path):
            return False
        # In a hidden folder such as .git, only a document's extension counts.
        if "/." in path.removeprefix(self.base):
            return path.rpartition(".")[2].lower() in self.extensions
        return bool(re.search(self.name_pattern, path))

    def covers(self, path: str) -> bool:
        """Whether the search would find and take a file with this path, if there were one."""
        is_within = self._glob.covers(path) if self.is_glob else f"{path}/".startswith(f"{self.root.rstrip('/')}/")
        return is_within and self.takes(path)


@dataclass
class Findings:
    """The files at a search's root at one moment, in the packs of `listing.packed`."""

    documents: list[bytes] = field(default_factory=list)
    document_count: int = 0
    # The path of one of the documents.
    example: str = ""
    others: list[bytes] = field(default_factory=list)
    other_types: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, search: Search, files: Files) -> "Findings":
        """List the files now. Only a pack's worth of them is ever held unpacked."""
        findings = cls()
        others: list[Listed] = []

        def documents() -> Iterator[Listed]:
            for found in search.walk(files):
                if search.takes(found[0]):
                    findings.document_count, findings.example = findings.document_count + 1, found[0]
                    yield found
                    continue
                findings._count_other(found[0])
                others.append(found)
                if len(others) == listing.FILES_PER_PACK:
                    findings.others += listing.packed(others)
                    others.clear()

        findings.documents = list(listing.packed(documents()))
        findings.others += listing.packed(others)
        return findings

    def _count_other(self, path: str) -> None:
        kind = os.path.splitext(path)[1][1:].lower()
        is_named = kind in (*EXTENSIONS, *self.other_types) or len(self.other_types) < _MOST_TYPES_NAMED
        self.other_types[kind if kind and is_named and not re.search(COMPANION, path) else "other"] += 1
