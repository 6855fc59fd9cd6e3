"""Opens an input file and, at any depth, the files inside it. Each of them is a document of its own."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from mineru_spark.core.errors import Code, UsageError
from mineru_spark.core.options import Options
from mineru_spark.core.page_range import selected_pages
from mineru_spark.core.records import INNER_MARK, Error, SkippedMember, Source, Split, Window
from mineru_spark.formats.file_types import EXTENSIONS
from mineru_spark.formats.reader import MAX_MEMBERS, Container, Member
from mineru_spark.worker.file_steps import page_pictures, split_file

# A mail that was forwarded as an attachment several times, with an archive in it, is not half as deep.
MAX_DEPTH = 16
# In characters. File systems allow 255 for each part of a path.
_MAX_NAME = 1000
_TOO_DEEP = Error.of(Code.TOO_LARGE, f"The file lies inside more than {MAX_DEPTH} others, which is the limit.")


@dataclass
class SplitDocument:
    """A split file with its document's id."""

    doc_id: str
    source: Source
    windows: list[Window]


@dataclass
class _Walk:
    """The way through one input file. Everything in it shares the limits, so nesting multiplies none of them."""

    password: str | None
    options: Options
    members_left: int
    bytes_left: int
    ids: set[str] = field(default_factory=set)

    def split(self, content: bytes | None, name: str, size: int | None = None) -> Split:
        """Splits one file, and charges its members to the limits."""
        room = (self.members_left, self.bytes_left)
        found = split_file(content, self.password, self.options, name=name, size=size, room=room)
        if isinstance(found, Container):
            self.members_left -= len(found.members)
            self.bytes_left -= sum(len(member.content) for member in found.members)
        return found

    def documents(self, found: Split, doc_id: str, depth: int = 0) -> Iterator[SplitDocument]:
        """Yields a file and then those inside it. Members that are no documents are added to its `skipped_members`."""
        yield SplitDocument(doc_id, found.source, found.windows)
        for member in found.members if isinstance(found, Container) else ():
            inner_id = self._new_id(doc_id, member.name)
            inner = None if member.is_decoration else self._split_member(member, depth + 1)
            if inner is None:
                reason = "decoration" if member.is_decoration else "file_type"
                found.source.skipped_members.append(SkippedMember(inner_id, len(member.content), reason))
            else:
                inner.source.parent_id = doc_id
                yield from self.documents(inner, inner_id, depth + 1)

    def _split_member(self, member: Member, depth: int) -> Split | None:
        """Returns None for a member of a kind that is not read, such as a calendar entry."""
        if member.error or depth > MAX_DEPTH:
            return Split(Source(error=member.error or _TOO_DEEP))
        found = self.split(member.content, member.name)
        is_unknown = found.source.error and found.source.error.code in (Code.NOT_PDF, Code.EMPTY)
        return None if is_unknown and os.path.splitext(member.name)[1][1:].lower() not in EXTENSIONS else found

    def _new_id(self, parent_id: str, name: str) -> str:
        """The id of a member. The second "a.pdf" becomes "a (2).pdf"."""
        stem, extension = os.path.splitext(name[-_MAX_NAME:] or "file")
        names = (f"{stem} ({number}){extension}" if number > 1 else stem + extension for number in count(1))
        self.ids.add(doc_id := next(each for n in names if (each := parent_id + INNER_MARK + n) not in self.ids))
        return doc_id


def split_documents(
    content: bytes | None, password: str | None, options: Options, doc_id: str, name: str, size: int | None = None
) -> list[SplitDocument]:
    """Splits an input file, and every file inside it. A container comes before its members."""
    walk = _Walk(password, options, MAX_MEMBERS, options.max_file_mb << 20)
    return list(walk.documents(walk.split(content, name, size), doc_id))


def printed_documents(documents: list[SplitDocument]) -> list[SplitDocument]:
    """The input file and those inside it, each content once, without the XML that an e-invoice carries."""
    pdfs = {each.doc_id for each in documents if each.source.file_type == "pdf"}
    distinct: dict[str, SplitDocument] = {}
    for each in documents:
        if not (each.source.file_type == "xml" and each.source.parent_id in pdfs):
            distinct.setdefault(each.source.content_sha256 or each.doc_id, each)
    return list(distinct.values())


def without_inner_documents(documents: list[SplitDocument]) -> SplitDocument:
    """The input file alone, flagged if it holds documents. An id that is a number cannot name those."""
    outer, *inner = printed_documents(documents)
    if inner:
        names = ", ".join(repr(each.doc_id.removeprefix(outer.doc_id + INNER_MARK)[:80]) for each in inner[:5])
        advice = "Cast the id column to a string, to have them read."
        outer.source.gap = Error.of(Code.MISSING_TEXT, f"The file holds {len(inner)} others, such as {names}. {advice}")
    return outer


def page_picture(content: bytes, name: str, password: str | None, sha256: str, options: Options) -> bytes | None:
    """Returns a JPEG of the first page in `page_range`, of the file with this hash: this one, or one inside it.

    Raises UsageError if the file has changed or is bad.
    """
    # The range is that of the wanted file, and must not keep the ones around it shut.
    whole = options.model_copy(update={"page_range": None})
    found = [split_file(content, password, options, name=name)]
    if found[0].source.content_sha256 != sha256:
        found = [Split(each.source, each.windows) for each in split_documents(content, password, whole, "", name)]
    if not (wanted := next((each for each in found if each.source.content_sha256 == sha256), None)):
        raise UsageError("The file has changed since it was parsed. Parse it again.")
    if wanted.source.error:
        raise UsageError(wanted.source.error.message)
    index = selected_pages(options.page_range, wanted.source.page_count)[0]
    window = next(each for each in wanted.windows if index in each.pages)
    return next(page_pictures(replace(window, pages=[index]), options))
