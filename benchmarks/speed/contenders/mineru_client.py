"""mineru-vl-utils over HTTP, on the schedule of native MinerU or of Flash-MinerU."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from loguru import logger
from mineru_vl_utils import MinerUClient

from benchmarks.speed.contenders.pages import drawn_folder, drawn_pages
from benchmarks.speed.contenders.timing import hand_in, settings, timed
from mineru_spark.core.pipelines import PIPELINES

FLASH_BATCH_PAGES = 128
MAX_REQUESTS = 256


def native(client: MinerUClient, folder: Path) -> Iterator[tuple[str, str | None]]:
    for path in sorted(folder.iterdir()):
        for page in client.batch_two_step_extract(list(drawn_pages(path))):
            yield from ((str(path), block.content) for block in page)


def flash(client: MinerUClient, folder: Path) -> Iterator[tuple[str, str | None]]:
    """All layouts of a batch, then all its blocks. The next batch is drawn meanwhile."""
    pages = drawn_folder(folder)
    with ThreadPoolExecutor(1) as drawing:
        upcoming = drawing.submit(list, islice(pages, FLASH_BATCH_PAGES))
        while batch := upcoming.result():
            upcoming = drawing.submit(list, islice(pages, FLASH_BATCH_PAGES))
            read = client.stepping_two_step_extract([image for _, image in batch])
            yield from ((path, block.content) for (path, _), page in zip(batch, read, strict=True) for block in page)


def main() -> None:
    logger.remove()
    given = settings()
    pro = PIPELINES[given["options"]["pipeline"]].describes_figures
    client = MinerUClient(
        "http-client",
        server_url=given["options"]["server_url"],
        image_analysis=pro,
        enable_table_formula_eq_wrap=pro,
        max_concurrency=MAX_REQUESTS,
        executor=ThreadPoolExecutor(os.cpu_count()),
        use_tqdm=False,
    )
    schedule = {"native": native, "flash": flash}[given["schedule"]]
    hand_in(timed(lambda folder: list(schedule(client, folder))))


if __name__ == "__main__":
    main()
