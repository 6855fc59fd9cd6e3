"""Other copies of the package, such as an earlier commit's, and how to run a benchmark's module on one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
JUDGE = Path("mineru_spark/layout/judge")


def commit_id(name: str) -> str:
    return subprocess.check_output(["git", "rev-parse", "--short=7", f"{name}^{{commit}}"], cwd=ROOT, text=True).strip()


def export(commit: str, folder: Path) -> Path:
    """Puts a commit's package in a new folder."""
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", commit, "mineru_spark"], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder


def with_judge(judge: Path, folder: Path) -> Path:
    """Puts the working tree's package in a new folder, with the files of the folder `judge` over its own."""
    shutil.copytree(ROOT / "mineru_spark", folder / "mineru_spark")
    shutil.copytree(judge, folder / JUDGE, dirs_exist_ok=True)
    return folder


def run_module(tree: Path, module: str, *arguments: str, given: str = "") -> str:
    """Its output. The package comes from `tree`, for the PDFium process too, and the module from the working tree."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tree), str(ROOT)])}
    command = [sys.executable, "-m", module, *arguments]
    return subprocess.check_output(command, input=given, cwd=tree, env=environment, text=True)
