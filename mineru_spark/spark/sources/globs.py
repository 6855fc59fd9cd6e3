"""Globs in Hadoop's syntax, matched in the same way on a local disk and in a store."""

import re
from collections.abc import Iterator

from wcmatch import glob

from mineru_spark.spark.files.base import Files, Listed
from mineru_spark.spark.files.local import LocalFiles
from mineru_spark.spark.files.paths import local_path

# As in Hadoop, `*` matches a leading dot, case counts, and `**` is no more than `*`.
_FLAGS = glob.DOTGLOB | glob.CASE | glob.FORCEUNIX


def has_wildcard(path: str) -> bool:
    return bool(re.search(r"[*?\[{]", path))


def fixed_folder(pattern: str) -> str:
    """The deepest folder that a pattern names with no wildcard or escape."""
    return re.split(r"[*?\[{\\]", pattern)[0].rpartition("/")[0]


class Glob:
    """A pattern, which stands for the files that match it and all files below the folders that do."""

    def __init__(self, pattern: str) -> None:
        self._pattern, self._choices = pattern, _without_braces(pattern)
        self._depths = {each.count("/") + 1 for each in self._choices}
        self._matcher = glob.compile(self._choices, flags=_FLAGS, limit=0)

    def covers(self, path: str) -> bool:
        """Whether the path, or a folder above it, matches."""
        parts = path.split("/")
        return any(self._matcher.match("/".join(parts[:depth])) for depth in self._depths)

    def walk(self, files: Files) -> Iterator[Listed]:
        """Each file that the pattern covers."""
        if not isinstance(files, LocalFiles):
            return (found for found in files.walk(fixed_folder(self._pattern)) if self.covers(found[0]))
        # Matched first and walked then, as the pattern may name a link to a folder that a walk would meet elsewhere.
        matches = glob.glob([str(local_path(each)) for each in self._choices], flags=_FLAGS, limit=0)
        return iter(dict.fromkeys(files.walk_all(matches)))  # a file may match, and so may its folder


def _without_braces(pattern: str) -> list[str]:
    """A pattern for each choice. wcmatch's braces are a shell's, where `{a}` is no choice and `{1..3}` is a range."""
    if not (choice := re.search(r"(?<!\\)\{([^{}]*)\}", pattern)):
        return [pattern]
    before, after = pattern[: choice.start()], pattern[choice.end() :]
    return [each for word in choice[1].split(",") for each in _without_braces(before + word + after)]
