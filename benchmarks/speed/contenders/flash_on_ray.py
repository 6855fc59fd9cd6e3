"""The flash-mineru package on Ray: as it is, or with the pages of several documents in one step."""

import os
from pathlib import Path
from typing import Any

import ray
from flash_mineru import MineruEngine, dag_pipeline
from flash_mineru.mineru_core.dispatch_mineru_class import ProcessImagesOp

from benchmarks.speed.contenders.timing import hand_in, settings, timed

# The pages of the batches in flight lie there as pixels. With less, Ray would spill them to disk.
OBJECT_STORE_BYTES = 10 << 30


class AcrossDocuments(ProcessImagesOp):
    step: int

    def run(self, images: list[Any]) -> list[Any]:
        pages = [page["img_pil"] for (document,) in images for page in document]
        steps = max(1, round(len(pages) / self.step))
        lots = (pages[at * len(pages) // steps : (at + 1) * len(pages) // steps] for at in range(steps))
        read = iter([page for lot in lots if lot for page in self.client.batch_two_step_extract(images=lot)])
        return [[[next(read) for _ in document]] for (document,) in images]


def main() -> None:
    given = settings()
    os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "TQDM_DISABLE": "1", "LOGURU_LEVEL": "ERROR"}
    model, output, replicas = Path(given["scratch"], "model"), Path(given["scratch"], "out"), given["devices"]
    model.mkdir()
    (model / "url").write_text(given["url"])
    ray.init(
        address="local",
        _node_ip_address="127.0.0.1",
        include_dashboard=False,
        num_cpus=3 * replicas,
        object_store_memory=OBJECT_STORE_BYTES,
    )
    if given["step"]:
        AcrossDocuments.step = given["step"]
        dag_pipeline.ProcessImagesOp = AcrossDocuments
    # Its default is four batches in flight. Two of the large ones keep a replica fed, and are all that 24 GB hold.
    engine = MineruEngine(
        model=str(model),
        save_dir=str(output),
        batch_size=given["batch_size"],
        replicas=replicas,
        num_gpus_per_replica=0,
        inflight=2 if given["step"] else 4,
    )
    timed(lambda folder: engine.run(sorted(map(str, folder.iterdir()))))
    names = sorted(path.stem for path in Path(given["folder"]).iterdir())
    hand_in((f"{name}.pdf", (output / name / "vlm" / f"{name}.md").read_text()) for name in names)
    ray.shutdown()


if __name__ == "__main__":
    main()
