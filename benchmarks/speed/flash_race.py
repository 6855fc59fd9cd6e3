"""Ours beside the flash-mineru package, on simulated accelerators. scripts/flash-race sets it up."""

import math
import os
import random
from itertools import cycle
from pathlib import Path

import pypdfium2 as pdfium

from benchmarks.speed import workloads
from benchmarks.speed.plot import draw_race
from benchmarks.speed.race import Contender, argument_parser, racing
from benchmarks.speed.simulator import STAND_IN_LIBRARY, simulating

SETS = ("dpbench", "icdar2013", "olmocr", "readoc")
NAMES = ["vlm", "auto", "flash", "flash-across"]
PAGES_PER_STEP = 128
# From flash-mineru's README.
DOCUMENTS_PER_BATCH = 16
# As docs/speed.md advises for one GPU. With more, each task has more pages, since two cores bear no more tasks.
TASK_SLOTS, PAGES_IN_FLIGHT_PER_DEVICE = 4, 48


def mixed(corpus: Path, folder: Path, pages: int) -> Path:
    """Whole documents of every set, in a seeded order and round again, until there are that many pages."""
    files = sorted(file for name in SETS for file in (corpus / name).glob("*.pdf"))
    folder.mkdir()
    for number, file in enumerate(cycle(random.Random(0).sample(files, len(files)))):
        if pages <= 0:
            break
        # No two are equal, since a duplicate would cost us nothing.
        (folder / f"{number:04}.pdf").write_bytes(file.read_bytes() + b"\n%%%d\n" % number)
        pages -= len(pdfium.PdfDocument(file))
    return folder


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--flash-python", required=True)
    parser.add_argument("--devices", type=int, default=1)
    parser.add_argument("--scale", type=float, help="multiplies the simulator's costs; default: the number of devices")
    parser.add_argument("--pages", type=int, default=319, help="default: the sets once")
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the first lap of each, as .svg or .png")
    args = parser.parse_args()
    args.conf.insert(0, f"spark.master=local[{TASK_SLOTS}]")
    devices, scale = args.devices, args.scale or args.devices
    if devices > 1:
        os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(map(str, range(devices)))
    with racing(args, warm_up_pages=2 * devices) as race, simulating(scale, race.scratch, devices) as (url, resident):
        folder = mixed(args.pdfs, race.scratch / "pdfs", args.pages)
        documents, pages = len(list(folder.iterdir())), workloads.page_count(folder)
        print(f"{documents} documents of {pages} pages; {devices} simulated devices at scale {scale:g}")
        options = {"pipeline": "v2.5", "max_in_flight": PAGES_IN_FLIGHT_PER_DEVICE * devices, **resident}
        contenders = [
            Contender(mode, "ours", folder, options | {"mode": mode}, {"markdown": True}, library=STAND_IN_LIBRARY)
            for mode in NAMES[:2]
        ]
        # Equal batches that give each replica about one step's pages.
        for_steps = math.ceil(documents / math.ceil(pages / PAGES_PER_STEP / devices))
        for name, batch_size in zip(NAMES[2:], (DOCUMENTS_PER_BATCH, for_steps), strict=True):
            given = {
                "url": url,
                "devices": devices,
                "batch_size": batch_size,
                "step": PAGES_PER_STEP * (name != "flash"),
            }
            library = STAND_IN_LIBRARY.with_name("stand_in_llm")
            contenders.append(Contender(name, "flash_on_ray", folder, {}, given, args.flash_python, library))
        pairs = [(ours, theirs) for ours in NAMES[:2] for theirs in NAMES[2:]]
        race.run([each for each in contenders if each.name in args.only], pairs, url)
        if args.plot:
            draw_race({name: laps[0] for name, laps in race.laps.items()}, args.plot)


if __name__ == "__main__":
    main()
