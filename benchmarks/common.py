"""What the benchmarks share: their flags, and their way to take a sample."""

import argparse
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")


def argument_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, help="a folder that holds dpbench/, icdar2013/ and the other sets")
    parser.add_argument("--pipeline", default="granite-docling")
    for flag in ("--backend", "--engine-python", "--server-url"):
        parser.add_argument(flag, help="as for mineru-spark parse")
    return parser


def model_options(args: argparse.Namespace) -> dict[str, str]:
    return {name: getattr(args, name) for name in ("pipeline", "backend", "engine_python", "server_url")}


def evenly(items: list[Item], count: int) -> list[Item]:
    return [items[(2 * index + 1) * len(items) // (2 * count)] for index in range(count)]


def sample(items: list[Item], most: int | None) -> list[Item]:
    return items if most is None else evenly(items, min(most, len(items)))
