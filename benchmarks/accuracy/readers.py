"""Reads files with this package, with another copy of it, or with a peer, and keeps slow readings in a folder."""

import hashlib
import json
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from benchmarks.accuracy.readings import Reading
from benchmarks.parsing import parse_all
from benchmarks.rival import liteparse
from benchmarks.trees import ROOT, run_module
from mineru_spark.core.records import Document

Options = dict[str, Any]
# A reading as JSON: a document, or a peer's {"pages": [...]}.
Record = dict[str, Any]
_DOCUMENT = TypeAdapter(Document)


@dataclass(frozen=True)
class Cache:
    """Readings of one set, as FOLDER/READER/SET/FILE.json. Without a folder nothing is kept."""

    folder: Path | None = None
    set_name: str = ""

    def records(self, reader: str, files: list[Path], read: Callable[[list[Path]], list[Record]]) -> list[Record]:
        """Calls `read` with the files that have no stored reading, or one of other bytes."""
        if not self.folder:
            return read(files)
        paths = {file: self.folder / reader / self.set_name / f"{file.name}.json" for file in files}
        digests = {file: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
        records = {file: json.loads(path.read_text()) for file, path in paths.items() if path.exists()}
        if missing := [file for file in files if records.get(file, {}).get("content_sha256") != digests[file]]:
            for file, record in zip(missing, read(missing), strict=True):
                records[file] = record | {"content_sha256": digests[file]}
                paths[file].parent.mkdir(parents=True, exist_ok=True)
                paths[file].write_text(json.dumps(records[file]))
        return [records[file] for file in files]


def our_documents(files: dict[Path, Options], tree: Path | None = None) -> list[Document]:
    """Reads each file with its options: here, or in a process that takes the package from `tree`."""
    if tree:
        return [_DOCUMENT.validate_python(record) for record in _tree_records(tree, files)]
    return _by_options(files, lambda some, options: list(parse_all(some, **options)))


def kept_documents(files: dict[Path, Options], tree: Path, name: str, cache: Cache) -> list[Document]:
    """As `our_documents`, but kept in the cache under this name."""
    records = cache.records(name, list(files), lambda some: _tree_records(tree, {file: files[file] for file in some}))
    return [_DOCUMENT.validate_python(record) for record in records]


def liteparse_readings(pdfs: list[Path], output_format: str, cache: Cache) -> list[Reading]:
    def read(some: list[Path]) -> list[Record]:
        parsed = (liteparse(output_format).parse(pdf).pages for pdf in some)
        return [{"pages": [getattr(page, output_format) for page in pages]} for pages in parsed]

    return [Reading.of_pages(record["pages"]) for record in cache.records(f"liteparse-{output_format}", pdfs, read)]


def pymupdf_readings(pdfs: list[Path], python: Path, cache: Cache) -> list[Reading]:
    def read(some: list[Path]) -> list[Record]:
        with tempfile.TemporaryDirectory() as scratch:
            result = Path(scratch, "pages.json")
            # Isolated, so that it sees none of this project's modules.
            command = [python, "-I", ROOT / "benchmarks" / "pymupdf_pages.py", result, *some]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            return [{"pages": pages} for pages in json.loads(result.read_text())]

    return [Reading.of_pages(record["pages"]) for record in cache.records("pymupdf4llm", pdfs, read)]


def _tree_records(tree: Path, files: dict[Path, Options]) -> list[Record]:
    def read(some: list[Path], options: Options) -> list[Record]:
        request = json.dumps({"files": [str(file.resolve()) for file in some], "options": options})
        return [json.loads(line) for line in run_module(tree, "benchmarks.parsing", given=request).splitlines()]

    return _by_options(files, read)


def _by_options(files: dict[Path, Options], read: Callable[[list[Path], Options], list[Any]]) -> list[Any]:
    """Files with the same options are read in one call. The results are in the files' order."""
    groups = defaultdict(list)
    for file, options in files.items():
        groups[json.dumps(options, sort_keys=True)].append(file)
    results = {}
    for group in groups.values():
        results |= zip(group, read(group, files[group[0]]), strict=True)
    return [results[file] for file in files]
