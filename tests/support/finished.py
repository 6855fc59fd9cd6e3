"""Reads a file that states its own structure in the test's process, which is quicker than a whole parse."""

from mineru_spark.formats import registry
from mineru_spark.formats.finished_pages import unpack
from mineru_spark.formats.reader import FileLimits, SplitRequest

REQUEST = SplitRequest(None, None, FileLimits(100, 100), keeps_pictures=False, wants_windows=True)


def pages_of(content, name=""):
    return [page for window in registry.split(content, name, REQUEST).windows for page in unpack(window.pdf)]


def texts_of(page):
    """Each block's text, and for a table its rows, as in "a|b/1|2". The page must not be flagged."""
    assert page.error is None
    return [_short(block.content) if block.type == "table" else block.content for block in page.blocks]


def _short(table):
    table = table.removeprefix("<table><tr><td>").removesuffix("</td></tr></table>")
    return table.replace("</td></tr><tr><td>", "/").replace("</td><td>", "|")
