"""Paths as Spark spells them."""

import os
import re
from pathlib import Path

_SCHEME = re.compile(r"^([a-zA-Z][\w+.-]+):(?=/)")
# What Java and Unicode put for a byte that is no text.
_REPLACEMENT = "\ufffd"


def scheme_of(path: str) -> str:
    """A path's scheme, such as `s3a`; `file` if it has none."""
    return found[1] if (found := _SCHEME.match(path)) else "file"


def local_path(path: str) -> Path:
    """A `file:` path as the operating system knows it."""
    text = re.sub(r"^file:/*", "/", path)
    if _REPLACEMENT in text and not os.path.lexists(text):  # it may come from `as_text`
        text = re.sub(f"{_REPLACEMENT}([89A-F][0-9A-F])", lambda byte: os.fsdecode(bytes.fromhex(byte[1])), text)
    return Path(text)


def as_text(path: str) -> str:
    """A file name as valid text. A byte that is not UTF-8 is spelled in hex, so that such names stay apart."""
    return re.sub("[\udc80-\udcff]", lambda byte: f"{_REPLACEMENT}{os.fsencode(byte[0]).hex().upper()}", path)


def literal(path: str) -> str:
    """A path as Spark's readers must be given it, since they take it for a glob."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path)


def renames_atomically(path: str) -> bool:
    """Whether a rename replaces its target in one step. An object store deletes first, and its readers cache."""
    return scheme_of(path) in ("file", "hdfs", "viewfs")
