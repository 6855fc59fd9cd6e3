"""Speed and score of mode "auto" beside mode "vlm", on DP-Bench pages of which some are turned into scans."""

import shutil
import tempfile
import time
from pathlib import Path
from statistics import mean

import pypdfium2 as pdfium

import mineru_spark as ms
from benchmarks.common import argument_parser, evenly, model_options
from benchmarks.scoring.dpbench import scores
from mineru_spark.spark.api.session import command_session

SCAN_DPI = 200


def save_as_scan(pdf: Path, folder: Path) -> None:
    picture = pdfium.PdfDocument(pdf)[0].render(scale=SCAN_DPI / 72).to_pil().convert("L")
    picture.save(folder / pdf.name, resolution=SCAN_DPI, quality=80)


def markdown_by_name(run: ms.Run) -> dict[str, str]:
    return {Path(row.path).stem: row.markdown or "" for row in run.documents.select("path", "markdown").collect()}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--pages", type=int, default=40)
    parser.add_argument("--scans", type=int, default=2)
    args = parser.parse_args()
    chosen = evenly(sorted((args.corpus / "dpbench").glob("*.pdf")), args.pages)
    options = model_options(args)
    with command_session() as spark, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "pdfs")
        folder.mkdir()
        scans = evenly(chosen, args.scans)
        for pdf in chosen:
            save_as_scan(pdf, folder) if pdf in scans else shutil.copyfile(pdf, folder / pdf.name)
        # Starts the engine and the workers, on pages that are not measured.
        ms.parse(ms.read_pdfs(spark, Path(__file__).parents[1] / "examples/pdfs"), Path(scratch, "warm"), **options)
        seconds = {}
        for mode in ("auto", "vlm"):
            started = time.monotonic()
            run = ms.parse(ms.read_pdfs(spark, folder), Path(scratch, mode), mode=mode, **options)
            seconds[mode] = time.monotonic() - started
            found = markdown_by_name(run)
            overall = mean(scores(pdf.with_suffix(".md").read_text(), found[pdf.stem])["overall"] for pdf in chosen)
            routes, errors = run.summary.pages_by_route, run.summary.pages_by_error
            print(f"{mode:<5}{seconds[mode]:8.1f} s   overall {overall:.3f}   {routes}   errors {errors}", flush=True)
    print(f"auto is {seconds['vlm'] / seconds['auto']:.1f} times as fast as vlm")


if __name__ == "__main__":
    main()
