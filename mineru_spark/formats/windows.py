"""One interface to a window's pages and pictures, whatever kind of file the window was cut from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from mineru_spark.core.boxes import Box
from mineru_spark.core.errors import InputError
from mineru_spark.core.records import FIGURE_TYPES, Block
from mineru_spark.formats import finished_pages
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.pdf import render, split

# Takes a function, and returns one that runs it in the child process.
InChild = Callable[[Callable[..., Any]], Callable[..., Any]]


class WindowContent(Protocol):
    """What a window holds. A `position` counts from the window's first page."""

    @property
    def is_pdf(self) -> bool:
        """Whether its pages are PDF, which still have to be read. If not, they are `finished`."""

    @property
    def finished(self) -> Sequence[FinishedPage]:
        """Its pages, if they were read when the file was split; otherwise none."""

    def single_page(self, position: int) -> bytes:
        """Returns a window of this page alone. Raises InputError if it cannot be cut out."""

    def picture(self, position: int, dpi: float) -> bytes | None:
        """Returns the whole page as a JPEG, or None if it cannot be drawn."""

    def crops(self, position: int, blocks: Sequence[Block], dpi: float) -> Sequence[bytes | None]:
        """Returns a JPEG for each of the page's figures, or None where there is no picture to be had."""


def content_of(data: bytes, in_child: InChild) -> WindowContent:
    """Opens a window's bytes, which tell by their signature what they hold."""
    return _FinishedWindow(data) if data.startswith(finished_pages.SIGNATURE) else _PdfWindow(data, in_child)


@dataclass
class _PdfWindow:
    """A window that is a small PDF. PDFium cuts and draws it in the child process."""

    pdf: bytes
    in_child: InChild
    is_pdf = True
    finished = ()

    def single_page(self, position: int) -> bytes:
        return self.in_child(split.extract_pages)(self.pdf, [position])

    def picture(self, position: int, dpi: float) -> bytes | None:
        return self._draw(position, dpi, [((0, 0, 1, 1), 0)])[0]

    def crops(self, position: int, blocks: Sequence[Block], dpi: float) -> Sequence[bytes | None]:
        return self._draw(position, dpi, [(block.bbox, block.angle) for block in blocks])

    def _draw(self, position: int, dpi: float, places: Sequence[tuple[Box, int]]) -> Sequence[bytes | None]:
        try:
            return self.in_child(render.figures)(self.pdf, position, dpi, places)
        except InputError:
            return [None] * len(places)


@dataclass
class _FinishedWindow:
    """A window of finished pages. They cannot be drawn, and their only pictures are those that the file held."""

    data: bytes
    is_pdf = False

    @cached_property
    def finished(self) -> Sequence[FinishedPage]:
        return finished_pages.unpack(self.data)

    def single_page(self, position: int) -> bytes:
        return finished_pages.pack([self.finished[position]])

    def picture(self, position: int, dpi: float) -> bytes | None:
        return None

    def crops(self, position: int, blocks: Sequence[Block], dpi: float) -> Sequence[bytes | None]:
        # Figures are matched by their order, since the text of pasted scans has come between the file's blocks.
        page = self.finished[position]
        places = (at for at, block in enumerate(page.blocks) if block.type in FIGURE_TYPES)
        place_of = dict(zip(sorted(block.block_index for block in blocks), places, strict=False))
        return [page.jpegs.get(place_of.get(block.block_index, -1)) for block in blocks]
