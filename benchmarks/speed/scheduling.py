"""MinerU's protocol on one accelerator, simulated unless you name a server: ours beside mineru-vl-utils."""

from contextlib import nullcontext

from benchmarks.speed import workloads
from benchmarks.speed.race import Contender, argument_parser, racing
from benchmarks.speed.simulator import STAND_IN_LIBRARY, simulating

LENGTHS = [12, 1, 40, 3, 500, 1, 20, 8, 100, 2, 5, 1, 7]
NAMES = ["ours", "ours-http", "native"]
PAIRS = [(ours, baseline) for ours in NAMES[:2] for baseline in NAMES[2:]]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--lengths", type=int, nargs="+", default=LENGTHS, help="the documents' page counts")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the simulator's costs")
    parser.add_argument("--server-url", help="a vLLM server with MinerU's weights, in the simulator's place")
    parser.add_argument("--pipeline", default="v2.5-pro-2605")
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES)
    args = parser.parse_args()
    with (
        racing(args) as race,
        nullcontext((args.server_url, {})) if args.server_url else simulating(args.scale, race.scratch) as found,
    ):
        url, resident = found
        print(f"Real server at {url}" if args.server_url else f"Simulated accelerator, scale {args.scale:g}")
        folder = workloads.composed(args.pdfs, race.scratch / "pdfs", args.lengths)
        options = {"pipeline": args.pipeline, "mode": "vlm"}
        remote = options | {"server_url": url}
        contenders = [
            *([Contender("ours", "ours", folder, options | resident, library=STAND_IN_LIBRARY)] if resident else []),
            Contender("ours-http", "ours", folder, remote),
            Contender("native", "mineru_client", folder, remote),
        ]
        race.run([each for each in contenders if each.name in args.only], PAIRS, url)


if __name__ == "__main__":
    main()
