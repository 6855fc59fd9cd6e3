"""A whole job in mode "text" on all cores, beside docvortex on one, and beside an earlier commit."""

from dataclasses import replace

from benchmarks.speed import workloads
from benchmarks.speed.race import Contender, argument_parser, racing
from benchmarks.trees import export


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--documents", type=int, default=100)
    parser.add_argument("--length", type=int, default=20, help="each document's pages")
    parser.add_argument("--baseline", metavar="COMMIT", help="in the place of docvortex")
    args = parser.parse_args()
    with racing(args) as race:
        folder = workloads.composed(args.pdfs, race.scratch / "pdfs", [args.length] * args.documents)
        ours = Contender("ours", "ours", folder, {"mode": "text"}, {"markdown": True})
        rival = Contender("docvortex", "docvortex_loop", folder)
        if args.baseline:
            rival = replace(ours, name=args.baseline, library=export(args.baseline, race.scratch / "baseline"))
        race.run([ours, rival], [("ours", rival.name)])


if __name__ == "__main__":
    main()
