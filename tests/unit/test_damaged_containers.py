"""Seeded fuzzing of the readers of files inside files."""

import subprocess
import sys
from pathlib import Path


def test_a_damaged_container_gives_only_errors_within_a_cap_on_memory_and_time():
    command = [sys.executable, "-m", "tests.support.container_fuzzing", "1", "100"]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=300)
    assert (run.returncode, run.stdout.splitlines()[-1:]) == (0, ["1 pdf 99"]), run.stderr
