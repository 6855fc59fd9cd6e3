"""mineru-vl-utils over HTTP, on the schedule of native MinerU."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from loguru import logger
from mineru_vl_utils import MinerUClient

from benchmarks.speed.contenders.pages import drawn_pages
from benchmarks.speed.contenders.timing import hand_in, settings, timed
from mineru_spark.core.pipelines import PIPELINES

MAX_REQUESTS = 256


def native(client: MinerUClient, folder: Path) -> Iterator[tuple[str, str | None]]:
    for path in sorted(folder.iterdir()):
        for page in client.batch_two_step_extract(list(drawn_pages(path))):
            yield from ((str(path), block.content) for block in page)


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
    hand_in(timed(lambda folder: list(native(client, folder))))


if __name__ == "__main__":
    main()
