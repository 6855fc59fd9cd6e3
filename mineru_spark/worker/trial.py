"""The test of `doctor --deep`: draws pages with known words, and has the run's model read them."""

import io
import re
import time
from collections.abc import Sequence

from PIL import Image, ImageDraw

from mineru_spark.core.errors import EngineError
from mineru_spark.core.options import Options
from mineru_spark.worker.job import Job
from mineru_spark.worker.parser import Parser

LINES = (
    "The harbour office counted the barrels on the morning ferry,",
    "and found that the cargo agreed with the papers of the captain.",
)
# A model may slip on a word and still be the right one, running well.
LEAST_SHARE_OF_WORDS = 0.8
# Where one page takes longer than this, as on a CPU, a whole batch is not waited for.
SECONDS_TO_TIME = 5


def read_pages(options: Options, addresses: Sequence[str]) -> tuple[float, float]:
    """Returns the seconds to the first page, with the engine's start, and the pages a second after it."""
    job = Job.of(options.model_copy(update={"mode": "vlm", "page_range": None}))
    first, alone = (_seconds_for(job, addresses, [number]) for number in (1, 2))
    if alone > SECONDS_TO_TIME:
        return first, 1 / alone
    return first, options.max_in_flight / _seconds_for(job, addresses, range(3, 3 + options.max_in_flight))


def _seconds_for(job: Job, addresses: Sequence[str], numbers: Sequence[int]) -> float:
    """Times the parsing of these test pages. Raises EngineError if one fails or is misread."""
    pages, parser = list(map(_page, numbers)), Parser(job.options.max_in_flight, addresses)
    started, wanted = time.monotonic(), _words(" ".join(LINES))
    for document in list(parser.map(lambda page: parser.document(job, page), pages)):
        if document.error:
            raise EngineError(f"The test page failed. {document.error.message}")
        if len(wanted & _words(document.markdown or "")) < LEAST_SHARE_OF_WORDS * len(wanted):
            raise EngineError(f"The test page was misread as {(document.markdown or '')[:200]!r}.")
    return time.monotonic() - started


def _words(text: str) -> set[str]:
    return set(re.findall("[a-z]+", text.lower()))


def _page(number: int) -> bytes:
    """Draws a test page as a PNG. Its number makes it differ, so that no server answers from a cache."""
    image, file = Image.new("L", (1654, 2339), "white"), io.BytesIO()
    draw = ImageDraw.Draw(image)
    draw.text((180, 200), f"Delivery note {number}", "black", font_size=56)
    draw.multiline_text((180, 320), "\n".join(LINES), "black", font_size=36, spacing=16)
    image.save(file, "png", dpi=(200, 200), compress_level=1)
    return file.getvalue()
