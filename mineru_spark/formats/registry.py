"""The list of the kinds of file. A kind's reader is imported only when a file is opened, so this is cheap to import."""

from dataclasses import dataclass, replace
from importlib import import_module
from typing import cast

from mineru_spark.core.records import Split
from mineru_spark.formats.reader import FileReader, SplitRequest


@dataclass(frozen=True)
class FileKind:
    """One kind of input file."""

    # The module below `formats` that implements `FileReader`.
    module: str
    extensions: tuple[str, ...]
    # Whether a folder is searched for it when `file_types` is not given.
    is_default: bool = False
    # Its types that a file may be taken for because of its name. Such a file must be one finished page.
    told_by_name: tuple[str, ...] = ()

    @property
    def reader(self) -> FileReader:
        return cast(FileReader, import_module(f"mineru_spark.formats.{self.module}"))


ARCHIVE = FileKind("archive", ("zip", "tar", "gz", "tgz", "bz2", "xz"))
MAIL = FileKind("mail.reading", ("eml", "msg"))
PDF = FileKind("pdf.reading", ("pdf",), is_default=True)
IMAGE = FileKind("image", ("png", "jpg", "jpeg", "tif", "tiff"), is_default=True)
WORD = FileKind("word.reading", ("doc", "docx", "docm", "odt", "rtf"))
SLIDES = FileKind("slides.reading", ("ppt", "pptx", "pptm", "odp"))
SHEETS = FileKind("sheets.reading", ("xls", "xlsx", "xlsm", "ods", "csv", "tsv"), told_by_name=("csv", "tsv"))
WEB = FileKind("web.reading", ("html", "htm", "xhtml", "epub"), told_by_name=("html",))
PLAIN_TEXT = FileKind("plain_text", ("txt",), told_by_name=("txt",))
MARKDOWN = FileKind("markdown", ("md",), told_by_name=("md",))
# The first kind that identifies a file reads it. So those that may hold a PDF as it is come first, and those that
# only a name can tell come last.
KINDS = (ARCHIVE, MAIL, PDF, IMAGE, WORD, SLIDES, WEB, SHEETS, PLAIN_TEXT, MARKDOWN)


def split(content: bytes, name: str, request: SplitRequest) -> Split:
    """Cuts a file of any kind into windows. `name` may be empty. Raises InputError if the file cannot be read."""
    extension = name.rpartition(".")[2].lower() if "." in name else ""
    request = replace(request, name=name)
    for kind in KINDS:
        if file_type := kind.reader.identify(content, extension):
            found = kind.reader.split(content, file_type, request)
            found.source.file_type = file_type
            for window in found.windows:
                window.depends_on_name = file_type in kind.told_by_name
            return found
    # PDFium repairs many a file that hardly looks like a PDF, and this reader says what is wrong with the rest.
    return PDF.reader.split(content, "pdf", request)
