"""Exceptions that stop a run, and the codes of the faults that become rows instead."""

from enum import StrEnum


class MineruSparkError(Exception):
    """A run cannot go on. The message names the cause."""


class UsageError(MineruSparkError, ValueError):
    """An option, a path or a column is wrong."""


class EngineError(MineruSparkError):
    """The model cannot be loaded or reached. It fails the task and is never stored as rows."""


class OutputBusyError(MineruSparkError):
    """Another run is writing to the same output."""


class LedgerError(MineruSparkError):
    """The pages that came back are not the pages that went in."""


class Code(StrEnum):
    """The causes of a failed document, page or block, as stored in `error.code`."""

    EMPTY = "empty"
    NOT_PDF = "not_pdf"
    UNSUPPORTED = "unsupported"
    CORRUPT = "corrupt"
    ENCRYPTED = "encrypted"
    UNREADABLE = "unreadable"
    XFA_FORM = "xfa_form"
    TOO_LARGE = "too_large"
    TIMEOUT = "timeout"
    CRASHED = "crashed"
    NEEDS_MODEL = "needs_model"
    UNREAD_PICTURE = "unread_picture"
    MISSING_TEXT = "missing_text"
    TRUNCATED = "truncated"
    REPETITION = "repetition"
    MODEL_OUTPUT = "model_output"
    REQUEST_FAILED = "request_failed"
    CONTENT_FILTER = "content_filter"


# Causes that may be gone by the next run, which therefore tries again unasked.
TRANSIENT_CODES = tuple(code.value for code in (Code.TIMEOUT, Code.CRASHED, Code.REQUEST_FAILED, Code.UNREADABLE))
# What a run without a model has flagged, and a run with one can settle.
CODES_FOR_A_MODEL = (Code.NEEDS_MODEL.value, Code.UNREAD_PICTURE.value)


class InputError(Exception):
    """One document, page or block is bad. It becomes that row's `error`."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
