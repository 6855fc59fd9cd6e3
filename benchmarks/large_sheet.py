"""What a long sheet costs, from the file to its rows of `cells`: `python -m benchmarks.large_sheet [--kind csv]`.

It reads 20,000 and 200,000 rows of ten columns, each in a new process, and exits with 1 if a target is missed.
With `--spark` it gives the long one to `mineru-spark parse` instead.
"""

import argparse
import csv
import datetime
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

MOST_CPU_SECONDS, MOST_MB, MOST_GROWTH = 60, 1024, 12
COLUMNS = ["Booking", "Date", "Customer", "Country", "Status", "Quantity", "Price", "Discount", "Weight", "Amount"]
FORMATS = {1: "yyyy-mm-dd", 6: "#,##0.00", 7: "0%", 9: '"$"#,##0.00;("$"#,##0.00)'}
_SECONDS_BETWEEN_LOOKS = 0.05
_READ = """
import sys, mineru_spark
from benchmarks.cpu_meter import cpu_seconds_so_far
document = mineru_spark.parse_file(sys.argv[1], mode="text")
assert document.status == "ok", document.error
assert len({cell.table_id for cell in document.cells}) == 1
print(cpu_seconds_so_far(), len(document.cells), sum(cell.number or 0 for cell in document.cells[9::10]))
"""


def bookings(count: int) -> Iterator[list[object]]:
    """A ledger's rows, in which most amounts occur only once."""
    chance = random.Random(0)
    for number in range(count):
        quantity, price = chance.randint(1, 500), round(chance.uniform(1, 2000), 2)
        yield [
            f"B-{number:07}",
            datetime.date(2024, 1, 1) + datetime.timedelta(chance.randrange(730)),
            f"Customer {chance.randrange(5000)}",
            chance.choice(["Germany", "France", "Spain", "Norway"]),
            chance.choice(["open", "paid", "overdue"]),
            quantity,
            price,
            chance.randrange(30) / 100,
            round(chance.uniform(0, 900), 3),
            round(quantity * price * chance.choice([1, 1, -1]), 2),
        ]


def write(path: Path, count: int) -> None:
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([COLUMNS, *bookings(count)])
        return
    import xlsxwriter

    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        formats = {column: book.add_format({"num_format": code}) for column, code in FORMATS.items()}
        sheet.write_row(0, 0, COLUMNS)
        for index, row in enumerate(bookings(count), 1):
            for column, value in enumerate(row):
                sheet.write(index, column, value, formats.get(column))


def cost_of(path: Path, count: int) -> tuple[float, float]:
    """The CPU seconds, and the most MB held at once, of a process that reads the file and of its child together."""
    process = psutil.Popen([sys.executable, "-c", _READ, path], stdout=subprocess.PIPE, text=True)
    peak = _peak_mb(process)
    seconds, cells, total = map(float, process.stdout.read().split())
    _check(path, count, cells, total)
    return seconds, peak


def cost_on_spark(path: Path, count: int, conf: list[str]) -> tuple[float, float]:
    """The seconds that the command takes, and the most MB that it holds at once, with its JVM and workers."""
    output, started = path.with_name("out"), time.monotonic()
    command = ["parse", path, output, "--mode", "text", "--file-types", "all", *(f"--conf={each}" for each in conf)]
    peak = _peak_mb(psutil.Popen([sys.executable, "-m", "mineru_spark", *command]))
    seconds = time.monotonic() - started
    cells = pd.read_parquet(output / "cells", columns=["table_id", "column_index", "number"])
    in_first_table = cells[cells.table_id == cells.table_id.min()]
    _check(path, count, len(in_first_table), cells.number[cells.column_index == len(COLUMNS) - 1].sum())
    return seconds, peak


def _peak_mb(process: psutil.Popen) -> float:
    """Waits for a process, and returns the most that it and its children held at once."""
    peak = 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            # A child that has not yet started its own program reports its parent's memory.
            held = {each.memory_info()[:2] for each in (process, *process.children(recursive=True))}
            peak = max(peak, sum(resident for resident, _ in held))
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return peak / (1 << 20)


def _check(path: Path, count: int, cells: float, total: float) -> None:
    if cells != (count + 1) * len(COLUMNS) or abs(total - sum(row[-1] for row in bookings(count))) > 0.01:
        raise RuntimeError(f"{path} was misread, so its cost would mean nothing.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kind", choices=["xlsx", "csv"], default="xlsx")
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--spark", action="store_true")
    parser.add_argument("--conf", action="append", default=[], help="a setting of Spark, as KEY=VALUE")
    given, costs = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        if given.spark:
            write(path := Path(folder, f"ledger.{given.kind}"), given.rows)
            seconds, peak = cost_on_spark(path, given.rows, given.conf)
            print(f"{given.rows:,} rows on Spark: {seconds:.0f} seconds, {peak:.0f} MB")
            return 0
        for count in (given.rows // 10, given.rows):
            write(path := Path(folder, f"{count}.{given.kind}"), count)
            costs.append(cost_of(path, count))
            print(f"{count:,} rows: {costs[-1][0]:.1f} CPU seconds, {costs[-1][1]:.0f} MB")
    growth = max(large / small for small, large in zip(*costs, strict=True))
    print(f"Ten times the rows cost {growth:.1f} times as much.")
    return int(costs[1][0] > MOST_CPU_SECONDS or costs[1][1] > MOST_MB or growth > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
