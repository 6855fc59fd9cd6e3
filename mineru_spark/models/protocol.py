"""What every model protocol offers. Each file that the registry names has a `protocol(options)` that makes one."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any, Protocol

from PIL import Image, ImageDraw

from mineru_spark.core.errors import Code, EngineError
from mineru_spark.core.labels import Reason
from mineru_spark.core.options import Options
from mineru_spark.core.records import Block, Error
from mineru_spark.engine.chat import Reply, Request

Ask = Callable[[Request], Awaitable[Reply]]


@dataclass
class Reading:
    """The blocks of an image in reading order. `error` is a fault of the whole, such as a cut-off layout."""

    blocks: list[Block] = field(default_factory=list)
    error: Error | None = None


class ModelProtocol(Protocol):
    """How a model that takes images is asked. `ask` sends one request to the engine and gives its reply."""

    async def read_page(self, image: Image.Image, ask: Ask) -> Reading:
        """Reads a whole page. An answer that loops or is cut off is asked for once more, with other sampling."""
        ...

    async def read_layout(self, image: Image.Image, ask: Ask) -> Reading:
        """The blocks' types and boxes, as cheaply as the model gives them. Their content is not used."""
        ...

    async def read_region(self, crop: Image.Image, block_type: str, ask: Ask) -> Reading:
        """Read an upright crop of an "equation", a "table", or of anything else, which is read as a "page"."""
        ...


class PackageProtocol(Protocol):
    """How a parser package, which takes several pages as a PDF, is asked."""

    # The reason given for a page that it reads with the text layer.
    reason: Reason

    async def read_pages(self, pdf: bytes, use_text_layer: bool, ask: Ask) -> list[list[Block]]:
        """The blocks of each page of a PDF."""
        ...


def protocol_for(options: Options) -> Any:
    """A PackageProtocol where the options have a parser package, and else a ModelProtocol."""
    return import_module(f"{__package__}.{options.registered.protocol}").protocol(options)


def truncation(reply: Reply) -> Error | None:
    """The error of a reply that looped or reached its length limit, or None for a whole one."""
    if reply.looped:
        return Error.of(Code.REPETITION, "The model fell into a loop.")
    return Error.of(Code.TRUNCATED, "The answer stopped at the model's length limit.") if reply.truncated else None


def is_cut_off(error: Error | None) -> bool:
    """Whether an error says that the model looped or reached its length limit."""
    return error is not None and error.code in (Code.REPETITION, Code.TRUNCATED)


async def refuse_stripped_tokens(request: Request, reply: Reply, ask: Ask, stripped: Callable[[str], object]) -> None:
    """Raises EngineError if the server removes the model's special tokens, which `stripped` tells from an answer.

    One odd answer must not stop a run, so a test page has to come back stripped too.
    """
    if stripped(reply.text) and isinstance(request.image, Image.Image):
        page = Image.new("RGB", request.image.size, "white")
        ImageDraw.Draw(page).text((page.width / 10, page.height / 10), "A test page", "black", font_size=32)
        if stripped((await ask(replace(request, image=page))).text):
            raise EngineError(
                f"The server strips the model's special tokens: it answered {reply.text[:80]!r}. "
                "It must honour skip_special_tokens=false, also through any proxy."
            )


def unparseable(reply: Reply, expected: str) -> Error:
    """The error of a reply that is not in the expected format."""
    return Error.of(Code.MODEL_OUTPUT, f"The answer is not {expected}: {reply.text[:200]!r}")


def bare_latex(text: str) -> str:
    """A formula without the delimiters of display mathematics around it."""
    text = text.strip()
    for opening, closing in (("\\[", "\\]"), ("$$", "$$")):
        if text.startswith(opening) and text.endswith(closing):
            return text[2:-2].strip()
    return text
