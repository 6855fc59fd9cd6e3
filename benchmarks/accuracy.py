"""Accuracy on DP-Bench, the ICDAR 2013 tables and the olmOCR checks: whichever of them the corpus folder has."""

import json
import tempfile
from pathlib import Path
from statistics import harmonic_mean, mean

import mineru_spark as ms
from benchmarks.common import argument_parser, markdown_by_name, model_options
from benchmarks.scoring import dpbench, icdar, olmocr
from mineru_spark.spark.api.session import command_session


def score_dpbench(folder: Path, run: ms.Run) -> str:
    found = markdown_by_name(run)
    pages = [dpbench.scores((folder / f"{name}.md").read_text(), markdown) for name, markdown in found.items()]
    measured = {name: [page[name] for page in pages if name in page] for name in ("overall", "nid", "teds", "mhs")}
    return "  ".join(f"{name} {mean(values):.3f}" for name, values in measured.items() if values)


def score_icdar(folder: Path, run: ms.Run) -> str:
    tables = dict.fromkeys(markdown_by_name(run), "")
    for path, content in run.blocks.where("type = 'table'").select("doc_id", "content").collect():
        tables[Path(path).stem] += content or ""
    documents = [icdar.cell_scores(folder / f"{name}-str.xml", found) for name, found in tables.items()]
    precision, recall = (mean(document[name] for document in documents) for name in ("precision", "recall"))
    return f"F1 {harmonic_mean([precision, recall]):.3f}  precision {precision:.3f}  recall {recall:.3f}"


def score_olmocr(folder: Path, run: ms.Run) -> str:
    found = markdown_by_name(run)
    checks = [json.loads(line) for line in (folder / "tests.jsonl").read_text().splitlines() if line.strip()]
    failed = [check["id"] for check in checks if not olmocr.passes(check, found[Path(check["pdf"]).stem])]
    return f"{len(checks) - len(failed)} of {len(checks)} pass; failed: {' '.join(failed) or 'none'}"


SETS = {"dpbench": score_dpbench, "icdar2013": score_icdar, "olmocr": score_olmocr}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--mode", default="auto")
    parser.add_argument("--keep", type=Path, help="keep the tables here, so that another run reuses them")
    args = parser.parse_args()
    present = [name for name in SETS if (args.corpus / name).is_dir()]
    if not present:
        parser.error(f"{args.corpus} holds none of {', '.join(SETS)}")
    with command_session() as spark, tempfile.TemporaryDirectory() as scratch:
        for name in present:
            output = (args.keep or Path(scratch)) / f"{name}-{args.mode}"
            run = ms.parse(ms.read_pdfs(spark, args.corpus / name), output, mode=args.mode, **model_options(args))
            print(f"{name}: {SETS[name](args.corpus / name, run)}\n  routes {run.summary.pages_by_route}", flush=True)


if __name__ == "__main__":
    main()
